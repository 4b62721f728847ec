//! The builder in which a suite describes one matrix.

use serde::Serialize;

use super::layout::{Axis, Choice};
use super::measure::{Condition, Expect, Measure, Number, Probe, Progress};
use super::recording::Recording;
use super::schedule::{Frames, Schedules};
use super::timeline::Timeline;
use crate::game::{Input, Script, Start, Step, View};

/// One matrix: a script, what must be true of it, and the schedules and situations to play it in.
///
/// The script is written with [`input`](Plan::input) and [`wait`](Plan::wait). Every run ends at the
/// same instant, when the last wait does. A bad setting fails the check with a message.
#[must_use = "return the plan to `frame_rates`"]
pub struct Plan<I, V> {
    pub(super) start: Start,
    pub(super) timeline: Timeline<I>,
    pub(super) measures: Vec<Measure<V>>,
    pub(super) endings: Vec<(String, Condition<V>)>,
    pub(super) progress: Vec<Progress<V>>,
    pub(super) schedules: Schedules,
    pub(super) axes: Vec<Axis>,
    /// The first bad setting.
    fault: Option<String>,
}

/// The script.
impl<I: Input, V: View> Plan<I, V> {
    pub(crate) fn new() -> Self {
        Plan {
            start: Start::default(),
            timeline: Timeline {
                inputs: Vec::new(),
                seconds: 0.0,
                frame_cap_seconds: f64::INFINITY,
            },
            measures: Vec::new(),
            endings: Vec::new(),
            progress: Vec::new(),
            schedules: Schedules::default(),
            axes: Vec::new(),
            fault: None,
        }
    }

    /// Fails unless the settings are valid and something is checked, counting the suite's `rules`.
    pub(super) fn validate(&self, rules: usize) -> Result<(), String> {
        match (&self.fault, rules + self.measures.len() + self.endings.len() + self.progress.len())
        {
            (Some(fault), _) => Err(fault.clone()),
            (None, 0) => Err("it checks nothing, so add a measurement or a rule".to_owned()),
            _ => Ok(()),
        }
    }

    fn require(mut self, is_valid: bool, fault: impl FnOnce() -> String) -> Self {
        if !is_valid {
            self.fault.get_or_insert_with(fault);
        }
        self
    }

    /// An input at this point of the script. As in a real loop, the game gets it just before the
    /// frame during which it happens.
    pub fn input(mut self, input: I) -> Self {
        self.timeline.inputs.push((self.timeline.seconds, Step::Input(input)));
        self
    }

    /// Lets `seconds` of game time pass, in whatever frames each cell has.
    pub fn wait(mut self, seconds: f64) -> Self {
        self.timeline.seconds += seconds;
        self.require(is_duration(seconds), || format!("a wait cannot last {seconds} seconds"))
    }

    /// Adds a part of the script several times over.
    pub fn repeat(self, times: usize, mut part: impl FnMut(Self) -> Self) -> Self {
        (0..times).fold(self, |plan, _| part(plan))
    }

    /// Adds a recorded script, such as a level's solution. It keeps its start and the time of each
    /// input, and its frames are cut anew.
    pub fn script(mut self, script: Script<I>) -> Self {
        self.start = script.start;
        script.steps.into_iter().fold(self, |plan, step| match step {
            Step::Input(input) => plan.input(input),
            Step::Frame(seconds) => plan.wait(seconds),
        })
    }

    /// Says that the game counts no frame as longer than `seconds`, and so runs in slow motion on a
    /// slow computer. Frames are still given whole, but the script keeps to the game's time, so
    /// measurements agree in those cells too. Default: no cap.
    pub fn frame_cap(mut self, seconds: f64) -> Self {
        self.timeline.frame_cap_seconds = seconds;
        self.require(seconds > 0.0, || format!("frames cannot be capped at {seconds} seconds"))
    }
}

/// The checks, beside the suite's own `always` and `each_step` rules.
impl<I: Input, V: View> Plan<I, V> {
    /// Measures something when the run ends, such as a position or a count of events.
    pub fn at_end<N: Number>(
        self,
        name: &str,
        read: impl Fn(&V) -> N + Send + Sync + 'static,
        expect: Expect,
    ) -> Self {
        self.measure(name, Probe::AtEnd(Box::new(move |view| read(view).to_f64())), expect)
    }

    /// Measures the highest value that any frame shows, such as the height of a jump. A spike can
    /// hide the peak of a correct game, so runs with one are not measured.
    pub fn highest<N: Number>(
        self,
        name: &str,
        read: impl Fn(&V) -> N + Send + Sync + 'static,
        expect: Expect,
    ) -> Self {
        self.measure(name, Probe::Highest(Box::new(move |view| read(view).to_f64())), expect)
    }

    /// Measures the seconds from the start until something first happens. A cell in which it never
    /// does fails. The time is known only to within a frame, and the comparison allows for that.
    pub fn time_until(
        self,
        name: &str,
        has_happened: impl Fn(&V) -> bool + Send + Sync + 'static,
        expect: Expect,
    ) -> Self {
        self.measure(name, Probe::TimeUntil(Box::new(has_happened)), expect)
    }

    fn measure(mut self, name: &str, probe: Probe<V>, expect: Expect) -> Self {
        let is_new = self.measures.iter().all(|measure| measure.name != name);
        self.measures.push(Measure { name: name.to_owned(), probe, expect });
        self.require(is_new, || format!("two measurements are named {name}"))
            .require(expect.is_valid(), || format!("{name} cannot be expected to be {expect}"))
    }

    /// Something that must be true when the run ends, such as that the level is won.
    pub fn ends(mut self, name: &str, holds: impl Fn(&V) -> bool + Send + Sync + 'static) -> Self {
        self.endings.push((name.to_owned(), Box::new(holds)));
        self
    }

    /// A measure of progress that must reach `threshold` at some point, or the cell is stalled.
    /// A frozen player breaks no rule, so only this shows one.
    pub fn progress<N: Number>(
        mut self,
        name: &str,
        read: impl Fn(&V) -> N + Send + Sync + 'static,
        threshold: f64,
    ) -> Self {
        let read = Box::new(move |view: &V| read(view).to_f64());
        self.progress.push(Progress { name: name.to_owned(), read, threshold });
        self.require(threshold.is_finite(), || format!("{name} cannot reach {threshold}"))
    }
}

/// The schedules.
impl<I: Input, V: View> Plan<I, V> {
    /// Plays these kinds of schedule and no others, apart from recordings. Default: all.
    pub fn only(mut self, kinds: impl IntoIterator<Item = Frames>) -> Self {
        self.schedules.kinds = kinds.into_iter().collect();
        self
    }

    /// Leaves out these kinds of schedule.
    pub fn except(mut self, kinds: impl IntoIterator<Item = Frames>) -> Self {
        for left_out in kinds {
            self.schedules.kinds.retain(|kind| *kind != left_out);
        }
        self
    }

    /// The rates of the steady and wobble rows, in frames a second. Default: `10..=144`.
    pub fn rates<N: Number>(mut self, rates: impl IntoIterator<Item = N>) -> Self {
        const RATES_MAX: usize = 100_000;
        let mut rates = Vec::from_iter(rates.into_iter().take(RATES_MAX + 1).map(N::to_f64));
        let count = rates.len();
        rates.sort_by(f64::total_cmp);
        rates.dedup();
        let bad = rates.iter().copied().find(|fps| !(fps.is_normal() && *fps > 0.0));
        self.schedules.rates = rates;
        self.require(count > 0, || "the list of rates is empty".to_owned())
            .require(count <= RATES_MAX, || format!("there are more than {RATES_MAX} rates"))
            .require(bad.is_none(), || format!("a rate cannot be {} fps", bad.unwrap_or_default()))
    }

    /// The share by which a wobbling frame may be longer or shorter. Default: 0.2.
    pub fn wobble(mut self, share: f64) -> Self {
        self.schedules.wobble_share = share;
        self.require((0.0..=1.0).contains(&share), || {
            format!("frames cannot wobble by {share}: give a share from 0 to 1")
        })
    }

    /// How many random runs each wobble and dropped cell gets. The worst decides. Default: 3.
    pub fn seeds_per_cell(mut self, seeds: u16) -> Self {
        self.schedules.seeds_per_cell = seeds;
        self.require(seeds > 0, || "0 seeds a cell would play nothing".to_owned())
    }

    /// The lengths of the spikes, in seconds. Default: 0.25, 1 and 5.
    pub fn spikes(mut self, seconds: impl IntoIterator<Item = f64>) -> Self {
        let seconds = Vec::from_iter(seconds);
        let (count, bad) = (seconds.len(), seconds.iter().copied().find(|s| !is_duration(*s)));
        self.schedules.spike_seconds = seconds;
        self.require(count > 0, || "the list of spikes is empty".to_owned())
            .require(bad.is_none(), || {
                format!("a spike cannot last {} seconds", bad.unwrap_or_default())
            })
    }

    /// Also plays frame times recorded on a real computer, as a cell of the row `recorded`.
    pub fn recorded(mut self, recording: Recording) -> Self {
        self.schedules.recordings.push(recording);
        self
    }
}

/// The situations. The matrix crosses every axis with the others and with the schedules.
/// Measurements are compared within one situation.
impl<I: Input, V: View> Plan<I, V> {
    /// An axis of your own, such as the network being on or off. The game reads its value with
    /// [`Start::situation`] while it is being built; if it does not, the check fails.
    pub fn across<T: Serialize>(self, name: &str, values: impl IntoIterator<Item = T>) -> Self {
        let values = values.into_iter().map(serde_json::to_value);
        match values.collect::<Result<Vec<_>, _>>() {
            Ok(values) => self.axis(name, values.into_iter().map(Choice::Situation)),
            Err(error) => self.require(false, || format!("a value of {name} is unusable: {error}")),
        }
    }

    /// The levels to play, as [`Start::level`]. Default: 0.
    pub fn levels(self, levels: impl IntoIterator<Item = usize>) -> Self {
        self.axis("level", levels.into_iter().map(Choice::Level))
    }

    /// The seeds of the game's own randomness, as [`Start::seed`]. Default: 0.
    pub fn game_seeds(self, seeds: impl IntoIterator<Item = u64>) -> Self {
        self.axis("seed", seeds.into_iter().map(Choice::Seed))
    }

    fn axis(mut self, name: &str, choices: impl Iterator<Item = Choice>) -> Self {
        const CHOICES_MAX: usize = 10_000;
        let choices = Vec::from_iter(choices.take(CHOICES_MAX + 1));
        let (count, is_new) = (choices.len(), self.axes.iter().all(|axis| axis.name != name));
        self.axes.push(Axis { name: name.to_owned(), choices });
        self.require(is_new, || format!("two axes are named {name}"))
            .require(count > 0, || format!("the axis {name} has no values"))
            .require(count <= CHOICES_MAX, || {
                format!("the axis {name} has over {CHOICES_MAX} values")
            })
    }
}

pub(super) fn is_duration(seconds: f64) -> bool {
    seconds.is_finite() && seconds >= 0.0
}
