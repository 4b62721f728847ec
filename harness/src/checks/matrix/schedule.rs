//! The frame schedules: which cells a matrix has, and how long each of their frames lasts.

use std::sync::Arc;

use super::recording::Recording;
use super::timeline::{SLACK_SECONDS, Timeline};
use crate::dice::Dice;

/// The rate that cells are compared with, and the usual one between spikes and frames of no length.
pub(super) const REFERENCE_FPS: f64 = 60.0;

const FAST_RATES: [f64; 9] = [165.0, 200.0, 240.0, 300.0, 360.0, 480.0, 540.0, 750.0, 1000.0];
const DROPPING_RATES: [f64; 3] = [30.0, 60.0, 144.0];
const DROPPED_SHARE: f64 = 0.1;

/// By then an `f32` of seconds has drifted, then stopped, and a `u32` of milliseconds has wrapped.
const CLOCK_DAYS: [(&str, f64); 3] = [("1 day", 1.0), ("7 days", 7.0), ("50 days", 50.0)];

const NEVER_AGAIN: usize = usize::MAX;

/// A recorded frame this long is treated as a spike is.
const RECORDED_HITCH_SECONDS: f64 = 0.2;

/// A kind of frame schedule. Each is a row of the matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Frames {
    /// Frames of equal length, at each of the plan's rates.
    Steady,
    /// The same rates, with each frame randomly longer or shorter.
    Wobble,
    /// Steady frames at nine rates from 165 to 1,000 fps.
    Fast,
    /// 30, 60 and 144 fps, where one frame in ten lasts two or three refreshes.
    Dropped,
    /// 60 fps with one very long frame, tried at several moments.
    Spikes,
    /// 60 fps with frames of no length: the first, every tenth, and every other.
    ZeroLength,
    /// 60 fps on a clock that is 1, 7 and 50 days old. It is played only by a game that reads
    /// [`Start::clock_seconds`](crate::Start::clock_seconds).
    OldClock,
}

impl Frames {
    const ALL: [Frames; 7] = {
        use Frames::*;
        [Steady, Wobble, Fast, Dropped, Spikes, ZeroLength, OldClock]
    };

    fn name(self) -> &'static str {
        match self {
            Frames::Steady => "steady",
            Frames::Wobble => "wobble",
            Frames::Fast => "fast",
            Frames::Dropped => "dropped",
            Frames::Spikes => "spikes",
            Frames::ZeroLength => "zero length",
            Frames::OldClock => "old clock",
        }
    }
}

/// The source of one run's frame times.
#[derive(Clone, Debug)]
pub(super) enum Pace {
    Steady(f64),
    Wobble {
        shortest: f64,
        longest: f64,
        dice: Dice,
    },
    Dropped {
        seconds: f64,
        dice: Dice,
    },
    /// The reference rate, with an odd frame now and then.
    Odd {
        seconds: f64,
        frames_before: usize,
        every: usize,
    },
    Recorded {
        seconds: Arc<[f64]>,
        next: usize,
    },
}

impl Pace {
    /// Draws the lengths of the next frames.
    pub fn fill(&mut self, mut frames: &mut [f64]) {
        while let [frame, rest @ ..] = frames {
            *frame = self.next_frame();
            frames = rest;
        }
    }

    #[inline(always)]
    fn next_frame(&mut self) -> f64 {
        match self {
            Pace::Steady(seconds) => *seconds,
            Pace::Wobble { shortest, longest, dice } => dice.between(*shortest..*longest),
            Pace::Dropped { seconds, dice } => match dice.chance(DROPPED_SHARE) {
                true => *seconds * (2 + dice.below(2)) as f64,
                false => *seconds,
            },
            Pace::Odd { seconds, frames_before, every } => match frames_before {
                0 => {
                    *frames_before = *every - 1;
                    *seconds
                }
                _ => {
                    *frames_before -= 1;
                    1.0 / REFERENCE_FPS
                }
            },
            Pace::Recorded { seconds, next } => {
                let frame = seconds[*next];
                *next = (*next + 1) % seconds.len();
                frame
            }
        }
    }

    /// The length from which a frame is a hitch, rather than this cell's usual pace.
    pub fn hitch_seconds(&self) -> f64 {
        match self {
            Pace::Odd { seconds, .. } if *seconds > 1.0 / REFERENCE_FPS => *seconds,
            Pace::Recorded { .. } => RECORDED_HITCH_SECONDS,
            _ => f64::INFINITY,
        }
    }
}

/// One cell of a row, before it is crossed with the situations.
pub(super) struct CellSchedule {
    pub label: String,
    pub fps: Option<f64>,
    /// The usual rate, even for a cell that is not labelled by its rate.
    pub mean_fps: f64,
    pub clock_seconds: Option<f64>,
    /// One for each run.
    pub paces: Vec<Pace>,
}

impl CellSchedule {
    fn at_rate(fps: f64, paces: Vec<Pace>) -> Self {
        let label = format!("{fps} fps");
        CellSchedule { label, fps: Some(fps), mean_fps: fps, clock_seconds: None, paces }
    }

    fn named(label: impl Into<String>, paces: Vec<Pace>) -> Self {
        CellSchedule {
            label: label.into(),
            fps: None,
            mean_fps: REFERENCE_FPS,
            clock_seconds: None,
            paces,
        }
    }
}

/// The schedules that a plan asks for.
pub(super) struct Schedules {
    pub kinds: Vec<Frames>,
    /// Slowest first.
    pub rates: Vec<f64>,
    pub wobble_share: f64,
    pub seeds_per_cell: u16,
    pub spike_seconds: Vec<f64>,
    pub recordings: Vec<Recording>,
}

impl Default for Schedules {
    fn default() -> Self {
        Schedules {
            kinds: Frames::ALL.into(),
            rates: (10..=144).map(f64::from).collect(),
            wobble_share: 0.2,
            seeds_per_cell: 3,
            spike_seconds: vec![0.25, 1.0, 5.0],
            recordings: Vec::new(),
        }
    }
}

impl Schedules {
    /// Each row's name and cells.
    pub fn rows<I>(
        &self,
        timeline: &Timeline<I>,
        has_clock: bool,
    ) -> Result<Vec<(&'static str, Vec<CellSchedule>)>, String> {
        let is_played =
            |kind: &Frames| self.kinds.contains(kind) && (has_clock || *kind != Frames::OldClock);
        let kinds = Frames::ALL.into_iter().filter(is_played);
        let mut rows = Vec::from_iter(kinds.map(|kind| (kind.name(), self.row(kind, timeline))));
        if !self.recordings.is_empty() {
            let schedules = self.recordings.iter().map(|recording| recorded(recording, timeline));
            rows.push(("recorded", schedules.collect::<Result<_, _>>()?));
        }
        Ok(rows)
    }

    fn row<I>(&self, kind: Frames, timeline: &Timeline<I>) -> Vec<CellSchedule> {
        let steady = |&fps: &f64| CellSchedule::at_rate(fps, vec![Pace::Steady(1.0 / fps)]);
        // A cell's dice depend on its own rate alone, so that adding a rate changes no other cell.
        let seeded = |fps: f64, pace: &dyn Fn(Dice) -> Pace| {
            let seeds = 0..u64::from(self.seeds_per_cell);
            CellSchedule::at_rate(
                fps,
                seeds.map(|seed| pace(Dice::stream(seed, fps.to_bits()))).collect(),
            )
        };
        match kind {
            Frames::Steady => self.rates.iter().map(steady).collect(),
            Frames::Fast => FAST_RATES.iter().map(steady).collect(),
            Frames::Wobble => Vec::from_iter(self.rates.iter().map(|&fps| {
                let [shortest, longest] =
                    [-1.0, 1.0].map(|by| (1.0 + by * self.wobble_share) / fps);
                seeded(fps, &|dice| Pace::Wobble { shortest, longest, dice })
            })),
            Frames::Dropped => Vec::from(
                DROPPING_RATES
                    .map(|fps| seeded(fps, &|dice| Pace::Dropped { seconds: 1.0 / fps, dice })),
            ),
            Frames::Spikes => Vec::from_iter(self.spike_seconds.iter().map(|&seconds| {
                let moments = timeline.spike_moments().into_iter();
                let frames =
                    moments.map(|at| ((at - SLACK_SECONDS) * REFERENCE_FPS).ceil() as usize);
                let paces = frames.map(|frames_before| Pace::Odd {
                    seconds,
                    frames_before,
                    every: NEVER_AGAIN,
                });
                CellSchedule::named(format!("{seconds} s"), paces.collect())
            })),
            Frames::ZeroLength => Vec::from(
                [("the first frame", NEVER_AGAIN), ("every tenth", 10), ("every other", 2)].map(
                    |(label, every)| {
                        CellSchedule::named(
                            label,
                            vec![Pace::Odd { seconds: 0.0, frames_before: 0, every }],
                        )
                    },
                ),
            ),
            Frames::OldClock => Vec::from(CLOCK_DAYS.map(|(label, days)| CellSchedule {
                clock_seconds: Some(days * 86_400.0),
                ..CellSchedule::named(label, vec![Pace::Steady(1.0 / REFERENCE_FPS)])
            })),
        }
    }
}

/// A recording is usually far longer than the script, and its worst frame may be anywhere. So the
/// script is played again and again, each run starting at the frame that the last did not finish.
fn recorded<I>(recording: &Recording, timeline: &Timeline<I>) -> Result<CellSchedule, String> {
    let (label, seconds) = recording.load()?;
    let seconds = Arc::<[f64]>::from(seconds);
    let (mut firsts, mut played, mut total) = (vec![0], 0.0, 0.0);
    for (index, frame) in seconds.iter().enumerate() {
        let frame = frame.min(timeline.frame_cap_seconds);
        if played > 0.0 && (played + frame > timeline.seconds || played >= timeline.seconds) {
            firsts.push(index);
            played = 0.0;
        }
        played += frame;
        total += frame;
    }
    let paces = firsts.into_iter().map(|next| Pace::Recorded { seconds: seconds.clone(), next });
    Ok(CellSchedule {
        mean_fps: seconds.len() as f64 / total,
        ..CellSchedule::named(label, paces.collect())
    })
}
