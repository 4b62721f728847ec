//! Measures how each number in the view behaves during a sweep's first runs.

use super::table::Table;
use crate::game::{Input, Step, View};
use crate::shape::{Kind, Leaf, Outline, fingerprint};

/// Inputs are told apart by their hash, in this many classes.
const CLASSES: usize = 32;

/// Totals are read once in this many steps.
const TOTALS_STEPS: usize = 32;

/// A count for each class of input: of the steps that are that input, and of the frames just after.
type ByInput = [[u32; CLASSES]; 2];

#[derive(Default)]
pub(in crate::sweep) struct Sample {
    outline: Outline,
    by_path: Table,
    pub(super) numbers: Vec<Number>,
    pub(super) views: usize,
    /// The most values that went into one view's totals.
    pub(super) summed: usize,
    trials: ByInput,
    last_input: Option<u64>,
    /// The class of the last step, if that was an input other than the one before it.
    pressed: Option<usize>,
    /// How many such inputs there have been, and the class of the last.
    presses: (usize, usize),
}

/// What was seen of one number.
pub(super) struct Number {
    /// As it was first seen.
    pub first: Leaf,
    pub reads: usize,
    pub range: (f64, f64),
    pub rises: usize,
    pub falls: usize,
    /// The sum of the sizes of its changes.
    pub travel: f64,
    /// A bit for each of its values, by their hash.
    pub values: u64,
    value: f64,
    /// Its change in the last frame, for each second.
    speed: f64,
    /// How often it rose and fell after each input, and how often its speed did.
    responses: [[ByInput; 2]; 2],
    /// How often its first change after each input was a rise and a fall, however late it came.
    first_changes: ByInput,
    /// The number of presses at its last change.
    presses_seen: usize,
}

impl Sample {
    /// Takes the view after `step`, or that of a fresh game.
    pub fn see<I: Input>(&mut self, step: Option<&Step<I>>, view: &impl View) {
        // A held input says little, since whatever moves by itself keeps its direction too.
        let (trial, seconds) = match step {
            Some(Step::Input(input)) => {
                let print = fingerprint(&(input,)).ok();
                let is_new = std::mem::replace(&mut self.last_input, print) != print;
                self.pressed = print.filter(|_| is_new).map(|print| print as usize % CLASSES);
                self.presses = self.pressed.map_or(self.presses, |it| (self.presses.0 + 1, it));
                (self.pressed.map(|class| (0, class)), None)
            }
            Some(Step::Frame(seconds)) => (self.pressed.take().map(|it| (1, it)), Some(*seconds)),
            None => (None, None),
        };
        if let Some((moment, class)) = trial {
            self.trials[moment][class] += 1;
        }
        self.outline.read(view, self.views.is_multiple_of(TOTALS_STEPS));
        (self.views, self.summed) = (self.views + 1, self.summed.max(self.outline.summed));
        let mut leaves = &self.outline.leaves[..];
        while let [leaf, rest @ ..] = leaves {
            leaves = rest;
            let Some(index) = self.by_path.get(leaf.place.path) else {
                self.by_path.add(leaf.place.path);
                self.numbers.push(Number::new(*leaf));
                continue;
            };
            let number = &mut self.numbers[index];
            number.reads += 1;
            if number.value != leaf.value && number.presses_seen < self.presses.0 {
                number.presses_seen = self.presses.0;
                number.first_changes[(leaf.value < number.value) as usize][self.presses.1] += 1;
            }
            if number.value != leaf.value || number.speed != 0.0 {
                number.change_to(leaf.value, trial, seconds);
            }
        }
    }

    /// Adds the sample of another run.
    pub fn add(&mut self, other: &Sample) {
        (self.views, self.summed) = (self.views + other.views, self.summed.max(other.summed));
        add_counts(self.trials.as_flattened_mut(), other.trials.as_flattened());
        for theirs in &other.numbers {
            let index = self.by_path.get(theirs.first.place.path).unwrap_or_else(|| {
                self.numbers.push(Number { reads: 0, ..Number::new(theirs.first) });
                self.by_path.add(theirs.first.place.path)
            });
            let ours = &mut self.numbers[index];
            ours.range = (ours.range.0.min(theirs.range.0), ours.range.1.max(theirs.range.1));
            (ours.rises, ours.falls) = (ours.rises + theirs.rises, ours.falls + theirs.falls);
            (ours.reads, ours.travel) = (ours.reads + theirs.reads, ours.travel + theirs.travel);
            ours.values |= theirs.values;
            if theirs.changes() > 0 {
                let counts = theirs.responses.as_flattened().as_flattened().as_flattened();
                let sums = ours.responses.as_flattened_mut().as_flattened_mut().as_flattened_mut();
                add_counts(sums, counts);
                add_counts(
                    ours.first_changes.as_flattened_mut(),
                    theirs.first_changes.as_flattened(),
                );
            }
        }
    }

    /// The outermost fields of the view in which a number changed.
    pub fn changed_fields(&self) -> impl Iterator<Item = &'static str> {
        self.numbers.iter().filter(|it| it.changes() > 0).map(|it| it.first.place.field)
    }

    /// Whether the input decides which way the number, or its speed, goes next. That tells the
    /// player from clocks, particles and wandering enemies. It is a G-test of independence.
    pub(super) fn is_steered(&self, number: &Number) -> bool {
        let tables = number.responses.iter().flat_map(|[rises, falls]| {
            [0, 1].map(|moment| [&self.trials[moment], &rises[moment], &falls[moment]])
        });
        let [rises, falls] = &number.first_changes;
        let first_changes = std::array::from_fn(|class| rises[class] + falls[class]);
        let is_dependent = |[trials, rises, falls]: [&[u32; CLASSES]; 3]| {
            let row = |class: usize| {
                let (rose, fell) = (rises[class], falls[class]);
                [rose, fell, trials[class] - rose - fell].map(f64::from)
            };
            let rows = Vec::from_iter((0..CLASSES).filter(|&class| trials[class] > 0).map(row));
            let columns = [0, 1, 2].map(|way| rows.iter().map(|row| row[way]).sum());
            let spread: f64 = rows.iter().map(surprise).sum();
            // Chance alone gives about 2 for each class.
            2.0 * (surprise(&columns) - spread) > 4.0 * rows.len() as f64 + 20.0
        };
        tables.chain([[&first_changes, rises, falls]]).any(is_dependent)
    }
}

/// The entropy of some counts, times their sum.
fn surprise(counts: &[f64; 3]) -> f64 {
    let all: f64 = counts.iter().sum();
    counts.iter().filter(|count| **count > 0.0).map(|count| count * (all / count).ln()).sum()
}

fn add_counts(sums: &mut [u32], counts: &[u32]) {
    let mut at = 0;
    while at < sums.len() {
        sums[at] += counts[at];
        at += 1;
    }
}

impl Number {
    fn new(first: Leaf) -> Self {
        let (value, (responses, first_changes, presses_seen)) = (first.value, Default::default());
        let (range, travel, speed) = ((value, value), 0.0, 0.0);
        Number {
            first,
            reads: 1,
            range,
            rises: 0,
            falls: 0,
            travel,
            values: 0,
            value,
            speed,
            responses,
            first_changes,
            presses_seen,
        }
    }

    pub fn changes(&self) -> usize {
        self.rises + self.falls
    }

    /// The share of steps that change it.
    pub fn rate(&self) -> f64 {
        let steps_per_read = if self.first.kind == Kind::Total { TOTALS_STEPS } else { 1 };
        self.changes() as f64 / (self.reads * steps_per_read) as f64
    }

    fn change_to(&mut self, value: f64, trial: Option<(usize, usize)>, seconds: Option<f64>) {
        let change = value - std::mem::replace(&mut self.value, value);
        if !change.is_finite() {
            return;
        }
        self.range = (self.range.0.min(value), self.range.1.max(value));
        (self.rises, self.falls) =
            (self.rises + (change > 0.0) as usize, self.falls + (change < 0.0) as usize);
        self.travel += change.abs();
        self.values |= 1 << (value as u64 % 64);
        let mut speed_change = 0.0;
        if let Some(seconds) = seconds.filter(|seconds| *seconds > 0.0) {
            let speed = change / seconds;
            speed_change = speed - std::mem::replace(&mut self.speed, speed);
            // Rounding makes even a clock's speed vary a little.
            speed_change *= f64::from(speed_change.abs() > 1e-3 * speed.abs());
        }
        let Some((moment, class)) = trial else { return };
        for (responses, change) in self.responses.iter_mut().zip([change, speed_change]) {
            responses[(change < 0.0) as usize][moment][class] += (change != 0.0) as u32;
        }
    }
}
