//! Describes a script as numbered steps, with what each changed in the view.

use std::fmt::Write;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use crate::game::{Input, Script, Step, View};
use crate::play::Player;
use crate::shape::json;

/// How many steps a failure shows. The last ones matter most.
const STEPS_SHOWN_MAX: usize = 40;

/// How many changed fields one step shows.
const CHANGES_SHOWN_MAX: usize = 6;

/// Replays the script and describes it, each line starting with a line break.
pub(crate) fn tell<I: Input, V: View>(player: &Arc<Player<I, V>>, script: &Script<I>) -> String {
    describe(script, &player.views(script, hidden_steps(script)..script.steps.len() + 1, json))
}

/// Like [`tell`], for a script whose last step never returns and so must not be played.
pub(crate) fn tell_hang<I: Input, V: View>(
    player: &Arc<Player<I, V>>,
    script: &Script<I>,
) -> String {
    describe(script, &player.views(script, hidden_steps(script)..script.steps.len(), json))
}

fn hidden_steps<I>(script: &Script<I>) -> usize {
    script.steps.len().saturating_sub(STEPS_SHOWN_MAX)
}

/// The last steps, each with what it changed as far as `views` reach.
pub(crate) fn describe<I: Input>(script: &Script<I>, views: &[Value]) -> String {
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
    differences("", was, now).into_iter().map(describe).collect()
}

/// A field that differs between two views. The path is empty if the view has no fields.
pub(crate) struct Difference<'a> {
    pub path: String,
    pub was: &'a Value,
    pub now: &'a Value,
}

pub(crate) fn differences<'a>(path: &str, was: &'a Value, now: &'a Value) -> Vec<Difference<'a>> {
    match (was, now) {
        _ if was == now => Vec::new(),
        (Value::Object(was), Value::Object(now))
            if was.len() == now.len() && was.keys().all(|key| now.contains_key(key)) =>
        {
            let dot = if path.is_empty() { "" } else { "." };
            let inner = |(key, was)| differences(&format!("{path}{dot}{key}"), was, &now[key]);
            was.iter().flat_map(inner).collect()
        }
        (Value::Array(was), Value::Array(now)) if was.len() == now.len() => {
            let inner = |at| differences(&format!("{path}[{at}]"), &was[at], &now[at]);
            (0..was.len()).flat_map(inner).collect()
        }
        _ => vec![Difference { path: path.to_owned(), was, now }],
    }
}
