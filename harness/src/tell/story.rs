//! Describes a script as numbered steps, with what each changed in the view.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::Value;

use crate::game::{Input, Script, Step, View};
use crate::play::Player;
use crate::shape::json;

/// The most lines that a script takes. The last ones matter most.
const LINES_MAX: usize = 2000;

/// Frames in a row share one line if there are at least this many.
const FOLDED_FRAMES_MIN: usize = 4;

/// How many changed fields one line shows, and how many items that a list gained or lost.
const CHANGES_SHOWN_MAX: usize = 6;
const ITEMS_SHOWN_MAX: usize = 4;

/// Replays the script and describes it, each line starting with a line break.
pub(crate) fn tell<I: Input, V: View>(player: &Arc<Player<I, V>>, script: &Script<I>) -> String {
    tell_up_to(player, script, script.steps.len())
}

/// Like [`tell`], for a script whose last step never returns and so must not be played.
pub(crate) fn tell_hang<I: Input, V: View>(
    player: &Arc<Player<I, V>>,
    script: &Script<I>,
) -> String {
    match script.steps.len() {
        0 => String::new(),
        steps => tell_up_to(player, script, steps - 1),
    }
}

fn tell_up_to<I: Input, V: View>(
    player: &Arc<Player<I, V>>,
    script: &Script<I>,
    played: usize,
) -> String {
    let lines = lines(&script.steps);
    let first = lines.first().map_or(0, |line| line.start);
    let moments = [first].into_iter().chain(lines.iter().map(|line| line.end));
    describe(script, &player.views(script, moments.filter(|&it| it <= played).collect(), json))
}

/// The steps of each line that is shown. The last step, at which a failure shows, has its own.
fn lines<I>(steps: &[Step<I>]) -> Vec<Range<usize>> {
    let Some((_, before)) = steps.split_last() else { return Vec::new() };
    let (mut lines, mut start) = (Vec::new(), 0);
    for run in
        before.chunk_by(|one, other| matches!((one, other), (Step::Frame(_), Step::Frame(_))))
    {
        let length = if run.len() >= FOLDED_FRAMES_MIN { run.len() } else { 1 };
        lines.extend((start..start + run.len()).step_by(length).map(|at| at..at + length));
        start += run.len();
    }
    lines.push(start..start + 1);
    lines.split_off(lines.len().saturating_sub(LINES_MAX))
}

/// Each line with what it changed, as far as `views` reach. They are from before the first line and
/// after each.
pub(crate) fn describe<I: Input>(script: &Script<I>, views: &[Value]) -> String {
    let lines = lines(&script.steps);
    let mut text = match (lines.first(), views.first()) {
        (None, Some(fresh)) => format!("\n  at the start: {fresh}"),
        (Some(line), _) if line.start > 0 => format!("\n  ({} earlier steps)", line.start),
        _ => String::new(),
    };
    let actions = Vec::from_iter(lines.iter().map(|line| actions(&script.steps[line.clone()])));
    let width = actions.iter().map(|action| action.chars().count()).max().unwrap_or(0);
    let digits = script.steps.len().to_string().len().max(3);
    for (index, (line, action)) in lines.iter().zip(&actions).enumerate() {
        let changed = match views.get(index..index + 2) {
            Some([was, now]) => first_few(changes(was, now), CHANGES_SHOWN_MAX),
            _ => String::new(),
        };
        _ = write!(text, "\n{:>digits$}. {action:width$}    {changed}", line.start + 1);
        text.truncate(text.trim_end().len());
    }
    text
}

/// One step, or several frames, in words.
fn actions<I: Serialize>(steps: &[Step<I>]) -> String {
    let frames = steps.iter().filter_map(|step| match step {
        Step::Frame(seconds) => Some(*seconds),
        Step::Input(_) => None,
    });
    let frames = Vec::from_iter(frames);
    match frames[..] {
        [] | [_] => action(&steps[0]),
        [first, ..] if frames.iter().all(|&it| it == first) => {
            format!("{} frames of {first} s", frames.len())
        }
        _ => format!("{} frames, {:.3} s in all", frames.len(), frames.iter().sum::<f64>()),
    }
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

fn first_few(mut texts: Vec<String>, count: usize) -> String {
    if texts.len() > count {
        let more = texts.drain(count..).count();
        texts.push(format!("and {more} more"));
    }
    texts.join(", ")
}

/// The fields that differ, each as `path: was -> now`, or with what a list or a map gained and lost.
pub(crate) fn changes(was: &Value, now: &Value) -> Vec<String> {
    let describe = |Difference { path, was, now }| {
        let change = gains_and_losses(was, now).unwrap_or_else(|| format!("{was} -> {now}"));
        if path.is_empty() { change } else { format!("{path}: {change}") }
    };
    differences("", was, now).into_iter().map(describe).collect()
}

/// `None` unless both are lists, or both are maps that are more than one variant of an enum.
fn gains_and_losses(was: &Value, now: &Value) -> Option<String> {
    let [was, now]: [Vec<String>; 2] = match (was, now) {
        (Value::Array(was), Value::Array(now)) => {
            [was, now].map(|items| items.iter().map(Value::to_string).collect())
        }
        (Value::Object(was), Value::Object(now)) if (was.len(), now.len()) != (1, 1) => {
            [was, now].map(|map| map.iter().map(|(key, value)| format!("{key}: {value}")).collect())
        }
        _ => return None,
    };
    let parts = [("removed", only_in(&was, &now)), ("added", only_in(&now, &was))];
    let parts = parts.into_iter().filter(|(_, items)| !items.is_empty());
    let parts =
        parts.map(|(verb, items)| format!("{verb} [{}]", first_few(items, ITEMS_SHOWN_MAX)));
    Some(Vec::from_iter(parts).join(" and "))
}

/// The items that are left when each of `others` has cancelled one that equals it.
fn only_in(items: &[String], others: &[String]) -> Vec<String> {
    let mut unmatched = FxHashMap::<&str, usize>::default();
    others.iter().for_each(|other| *unmatched.entry(other).or_default() += 1);
    let is_left = |item: &&String| match unmatched.get_mut(item.as_str()) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => true,
    };
    items.iter().filter(is_left).cloned().collect()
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
