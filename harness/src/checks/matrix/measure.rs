//! Named measurements, and when two of them agree.

use std::fmt;

use super::timeline::{Clock, SLACK_SECONDS};

pub(super) type Condition<V> = Box<dyn Fn(&V) -> bool + Send + Sync>;
pub(super) type Quantity<V> = Box<dyn Fn(&V) -> f64 + Send + Sync>;

/// What a matrix can measure: any primitive number, or a `bool` as 0 or 1.
pub trait Number {
    /// The nearest `f64`. A whole number beyond 2⁵³ is rounded.
    fn to_f64(self) -> f64;
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Number for $type {
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self as f64
            }
        }
    )*};
}

numbers!(f32, f64, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

impl Number for bool {
    fn to_f64(self) -> f64 {
        self.into()
    }
}

/// What a measurement must come to in every cell. It is exact until a tolerance is added.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Expect {
    pub(super) designed: Option<f64>,
    tolerance: f64,
    percent: f64,
}

impl Expect {
    /// The same as at a steady 60 fps, or in the cell nearest to that.
    pub fn same() -> Self {
        Expect { designed: None, tolerance: 0.0, percent: 0.0 }
    }

    /// The value that the game was designed for. Prefer this: the run at 60 fps can be wrong too.
    pub fn value(designed: impl Number) -> Self {
        Expect { designed: Some(designed.to_f64()), ..Expect::same() }
    }

    /// Allows this much either way, in the measurement's own unit. Default: 0.
    pub fn within(self, tolerance: impl Number) -> Self {
        Expect { tolerance: tolerance.to_f64(), ..self }
    }

    /// Allows this percentage of the expected value either way, on top of `within`. Default: 0.
    pub fn within_percent(self, percent: impl Number) -> Self {
        Expect { percent: percent.to_f64(), ..self }
    }

    pub(super) fn is_valid(&self) -> bool {
        let is_tolerance = |amount: f64| amount.is_finite() && amount >= 0.0;
        self.designed.is_none_or(f64::is_finite)
            && is_tolerance(self.tolerance)
            && is_tolerance(self.percent)
    }

    /// How far a reading may be from `expected`.
    pub(super) fn allowance(&self, expected: f64) -> f64 {
        self.tolerance + expected.abs() * self.percent / 100.0
    }

    /// The reading's value, if it agrees with `expected`.
    pub(super) fn agreeing_value(&self, reading: &Reading, expected: &Reading) -> Option<f64> {
        let allowed = self.allowance(expected.value);
        let gap = (reading.lowest - expected.highest).max(expected.lowest - reading.highest);
        let agrees_just_after = (reading.just_after - expected.just_after).abs() <= allowed;
        match reading.value.is_finite() {
            true if gap <= allowed => Some(reading.value),
            true if agrees_just_after => Some(reading.just_after),
            _ => None,
        }
    }
}

impl fmt::Display for Expect {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.designed {
            Some(value) => write!(out, "{value}")?,
            None => write!(out, "the same")?,
        }
        for (amount, unit) in [(self.tolerance, ""), (self.percent, "%")] {
            if amount != 0.0 {
                write!(out, " within {amount}{unit}")?;
            }
        }
        Ok(())
    }
}

/// How a measurement is taken.
pub(super) enum Probe<V> {
    AtEnd(Quantity<V>),
    Highest(Quantity<V>),
    TimeUntil(Condition<V>),
}

pub(super) struct Measure<V> {
    pub name: String,
    pub probe: Probe<V>,
    pub expect: Expect,
}

/// Something that must reach a threshold, or the run has stalled.
pub(super) struct Progress<V> {
    pub name: String,
    pub read: Quantity<V>,
    pub threshold: f64,
}

/// One run's measurement, with the uncertainty that the length of a frame adds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    pub value: f64,
    lowest: f64,
    highest: f64,
    /// The value a moment after the end. Where a fixed step or a timer is due at the very end,
    /// rounding decides whether a run has played it; a moment later, all have.
    pub just_after: f64,
    /// When it was taken.
    pub clock: Clock,
}

impl Reading {
    pub fn exact(value: f64, clock: Clock) -> Self {
        Reading { value, lowest: value, highest: value, just_after: value, clock }
    }

    /// The time of something first seen at `clock`, when it had not happened at `was_seconds`.
    /// Inputs that came early may have moved it as well.
    pub fn of_event(was_seconds: f64, clock: Clock) -> Self {
        let error = clock.input_lead_seconds + SLACK_SECONDS;
        let (lowest, highest) = (was_seconds - error, clock.seconds + error);
        Reading { lowest, highest, ..Reading::exact(clock.seconds, clock) }
    }
}

/// `value` with few digits, yet enough to tell it from `other`.
pub(super) fn rounded_beside(value: f64, other: f64) -> f64 {
    let round =
        |number: f64, digits: usize| format!("{number:.digits$e}").parse().unwrap_or(number);
    let whole_digits = value.abs().log10().clamp(3.0, 16.0) as usize;
    let digits = (whole_digits..17).find(|&digits| round(value, digits) != round(other, digits));
    digits.map_or(value, |digits| round(value, digits))
}

/// `value` with few digits.
pub(super) fn rounded(value: f64) -> f64 {
    rounded_beside(value, f64::NAN)
}
