//! Tells a script as numbered steps, with what each changed in the view.

use std::fmt::Write;

use playproof_reports::script::{Script, Step};
use serde::Serialize;
use serde_json::Value;

use crate::check::{Finding, Status};
use crate::game::{Factory, Input, View, play_step};
use crate::guard::guarded;
use crate::mutation;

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
    let hidden = script.steps.len().saturating_sub(STEPS_SHOWN_MAX);
    let mut views = Vec::new();
    // A panic ends the views early, and the headline has already told of it.
    let _ = guarded(|| {
        let mut game = factory(&script.start);
        for step in &script.steps[..hidden] {
            play_step(&mut game, step);
        }
        views.push(json(&game.view()));
        for step in &script.steps[hidden..] {
            views.push(json(&play_step(&mut game, step)));
        }
    });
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

fn json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_else(|error| format!("<not shown: {error}>").into())
}

fn action<I: Serialize>(step: &Step<I>) -> String {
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
    let mut found = Vec::new();
    collect_changes("", was, now, &mut found);
    found
}

fn collect_changes(path: &str, was: &Value, now: &Value, found: &mut Vec<String>) {
    match (was, now) {
        _ if was == now => {}
        (Value::Object(was), Value::Object(now)) if was.keys().eq(now.keys()) => {
            for ((key, was), now) in was.iter().zip(now.values()) {
                let dot = if path.is_empty() { "" } else { "." };
                collect_changes(&format!("{path}{dot}{key}"), was, now, found);
            }
        }
        (Value::Array(was), Value::Array(now)) if was.len() == now.len() => {
            for (index, (was, now)) in was.iter().zip(now).enumerate() {
                collect_changes(&format!("{path}[{index}]"), was, now, found);
            }
        }
        _ if path.is_empty() => found.push(format!("{was} -> {now}")),
        _ => found.push(format!("{path}: {was} -> {now}")),
    }
}
