//! Tells a script as numbered steps, with what each changed in the view.

use std::fmt::Write;

use playproof_reports::script::{Script, Step};
use serde::Serialize;
use serde_json::Value;

use crate::check::{Finding, Status};
use crate::game::{Factory, Input, View, play_step};
use crate::guard::guarded;
use crate::mutation;
pub(crate) use crate::shape::json;

/// How many steps a failure shows. The last ones matter most.
const STEPS_SHOWN_MAX: usize = 40;

/// How many changed fields one step shows.
const CHANGES_SHOWN_MAX: usize = 6;

/// A failure that shows `script` below its headline.
pub(crate) fn finding<I: Input, V: View>(
    status: Status,
    headline: &str,
    factory: &Factory<I, V>,
    script: &Script<I>,
) -> Finding {
    let mut found = Finding::new(status, headline);
    if !mutation::is_on() {
        found.message += &tell(factory, script);
        found.evidence.script = script.to_json().ok();
    }
    found
}

/// Replays the script and describes it, each line starting with a line break.
pub(crate) fn tell<I: Input, V: View>(factory: &Factory<I, V>, script: &Script<I>) -> String {
    describe(script, &shown_views(factory, script, script.steps.len()))
}

/// Like [`tell`], for a script whose last step never returns and so must not be played.
pub(crate) fn tell_hang<I: Input, V: View>(factory: &Factory<I, V>, script: &Script<I>) -> String {
    match script.steps.len() {
        0 => String::new(),
        length => describe(script, &shown_views(factory, script, length - 1)),
    }
}

/// Like [`tell`], without playing anything.
pub(crate) fn tell_steps<I: Input>(script: &Script<I>) -> String {
    describe(script, &[])
}

fn hidden_steps<I>(script: &Script<I>) -> usize {
    script.steps.len().saturating_sub(STEPS_SHOWN_MAX)
}

/// The views around the steps that are shown, as far as the first `played` steps reach.
fn shown_views<I: Input, V: View>(
    factory: &Factory<I, V>,
    script: &Script<I>,
    played: usize,
) -> Vec<Value> {
    let hidden = hidden_steps(script);
    let mut views = Vec::new();
    // A panic ends the views early, and the headline has already told of it.
    let _ = guarded(|| {
        let mut game = factory(&script.start);
        let mut view = game.view();
        for step in &script.steps[..hidden] {
            view = play_step(&mut game, step);
        }
        views.push(json(&view));
        for step in &script.steps[hidden..played] {
            views.push(json(&play_step(&mut game, step)));
        }
    });
    views
}

fn describe<I: Input>(script: &Script<I>, views: &[Value]) -> String {
    let hidden = hidden_steps(script);
    let mut text = String::new();
    match (hidden, views.first()) {
        (0, Some(fresh)) if script.steps.is_empty() => {
            _ = write!(text, "\n  at the start: {fresh}")
        }
        (0, _) => {}
        _ => _ = write!(text, "\n  ({hidden} earlier steps)"),
    }
    let actions: Vec<_> = script.steps[hidden..].iter().map(action).collect();
    let width = actions.iter().map(|action| action.chars().count()).max().unwrap_or(0);
    for (index, action) in actions.iter().enumerate() {
        let changed = match views.get(index..index + 2) {
            Some([was, now]) => summary(changes(was, now)),
            _ => String::new(),
        };
        let line = format!("\n{:>3}. {action:width$}    {changed}", hidden + index + 1);
        text += line.trim_end();
    }
    text
}

/// A step in words.
pub(crate) fn action<I: Serialize>(step: &Step<I>) -> String {
    match step {
        Step::Frame(seconds) => format!("frame of {seconds} s"),
        Step::Input(input) => match json(input) {
            Value::String(name) => name,
            other => other.to_string(),
        },
    }
}

fn summary(mut changes: Vec<String>) -> String {
    if changes.len() > CHANGES_SHOWN_MAX {
        let more = changes.drain(CHANGES_SHOWN_MAX..).count();
        changes.push(format!("and {more} more"));
    }
    changes.join(", ")
}

/// The fields that differ, each as `path: was -> now`.
pub(crate) fn changes(was: &Value, now: &Value) -> Vec<String> {
    let describe = |Difference { path, was, now }| match path.is_empty() {
        true => format!("{was} -> {now}"),
        false => format!("{path}: {was} -> {now}"),
    };
    differences(was, now).into_iter().map(describe).collect()
}

/// A field that differs between two views. The path is empty if the view has no fields.
pub(crate) struct Difference<'a> {
    pub path: String,
    pub was: &'a Value,
    pub now: &'a Value,
}

pub(crate) fn differences<'a>(was: &'a Value, now: &'a Value) -> Vec<Difference<'a>> {
    let mut found = Vec::new();
    collect_differences("", was, now, &mut found);
    found
}

fn collect_differences<'a>(
    path: &str,
    was: &'a Value,
    now: &'a Value,
    found: &mut Vec<Difference<'a>>,
) {
    match (was, now) {
        _ if was == now => {}
        (Value::Object(was), Value::Object(now))
            if was.len() == now.len() && was.keys().all(|key| now.contains_key(key)) =>
        {
            let dot = if path.is_empty() { "" } else { "." };
            for (key, was) in was {
                collect_differences(&format!("{path}{dot}{key}"), was, &now[key], found);
            }
        }
        (Value::Array(was), Value::Array(now)) if was.len() == now.len() => {
            for (index, (was, now)) in was.iter().zip(now).enumerate() {
                collect_differences(&format!("{path}[{index}]"), was, now, found);
            }
        }
        _ => found.push(Difference { path: path.to_owned(), was, now }),
    }
}
