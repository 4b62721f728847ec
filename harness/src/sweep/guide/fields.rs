//! Gives each number in the view a role, and says how finely its values are told apart.

use rustc_hash::FxHashMap;

use super::sample::{Number, Sample};
use crate::shape::{Kind, Leaf};

/// A number that changes in fewer steps than this is slow. Totals are read too seldom to tell that.
const SLOW_RATE: f64 = 0.05;
const SLOW_TOTAL_RATE: f64 = 0.01;

/// A position's range holds at least this many of its usual changes.
const POSITION_SPAN_MIN: f64 = 4.0;

/// A text with more values than this is a message, and not a state.
const CHOICES_MAX: u32 = 32;

/// Whole numbers within a range of this size are tiles, each of which counts.
const TILES_MAX: f64 = 128.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Where the player is: the two or three numbers that inputs move furthest, in small steps.
    Position,
    /// Anything else that inputs change often, such as a speed or the current screen.
    Steered,
    /// What changes seldom, such as a key, a level or the length of a list.
    Progress,
    /// What changes often by itself, such as an enemy's position. It is combined with nothing.
    Noise,
    /// A clock, or an item of a list whose items come and go.
    Ignored,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Field {
    pub role: Role,
    /// The difference between two values that counts. 0 for choices, which all count.
    unit: f64,
    /// How many binary digits of a value count, after its first. So large values get wide buckets.
    bits: u32,
    /// Its value in a fresh game.
    pub first: f64,
}

/// What the first runs showed of the view.
#[derive(Default)]
pub(in crate::sweep) struct Fields {
    known: FxHashMap<u64, Field>,
    /// A view is read once in this many steps, and its totals once in this many reads. That keeps
    /// the cost of reading in proportion to the cost of making a view.
    pub stride: usize,
    pub(super) totals_stride: usize,
}

impl Fields {
    pub fn learn(sample: &Sample, has_frames: bool) -> Fields {
        let mut roles = Vec::from_iter(sample.numbers.iter().map(|it| role(sample, it)));
        choose_position(&sample.numbers, &mut roles);
        let known = sample.numbers.iter().zip(roles);
        let known = known.map(|(number, role)| (number.first.place.path, field(number, role)));
        let reads: usize = sample.numbers.iter().map(|number| number.reads).sum();
        let leaves = reads / sample.views.max(1);
        let stride = if has_frames { 2 + leaves / 3 } else { 1 + leaves / 32 };
        Fields { known: known.collect(), stride, totals_stride: 1 + 2 * sample.summed / stride }
    }

    /// A number that the first runs did not show is rare, and so counts as progress.
    pub(super) fn of(&self, leaf: &Leaf) -> Field {
        let role = if leaf.place.is_in_list { Role::Ignored } else { Role::Progress };
        let unknown = Field { role, unit: default_unit(leaf.kind), bits: 4, first: f64::NAN };
        self.known.get(&leaf.place.path).copied().unwrap_or(unknown)
    }
}

impl Field {
    /// Equal for values that count as the same.
    #[inline(always)]
    pub fn bucket(&self, value: f64) -> u64 {
        self.bucket_to(value, self.bits)
    }

    /// The same with few buckets, for combining with many other fields.
    #[inline(always)]
    pub fn coarse_bucket(&self, value: f64) -> u64 {
        self.bucket_to(value, if self.role == Role::Position { self.bits } else { 1 })
    }

    #[inline(always)]
    fn bucket_to(&self, value: f64, bits: u32) -> u64 {
        if self.unit == 0.0 {
            return value as u64;
        }
        // The top bits of a float are its sign, its size and its first binary digits.
        ((value / self.unit) as i64 as f64).to_bits() >> (52 - bits)
    }
}

fn default_unit(kind: Kind) -> f64 {
    if kind == Kind::Choice { 0.0 } else { 1.0 }
}

fn usual_change(number: &Number) -> f64 {
    number.travel / number.changes().max(1) as f64
}

fn range(number: &Number) -> f64 {
    number.range.1 - number.range.0
}

/// How many of its usual changes fit in its range.
fn span(number: &Number) -> f64 {
    range(number) / usual_change(number)
}

/// Every candidate for the position gets that role, for now.
fn role(sample: &Sample, number: &Number) -> Role {
    let Leaf { place, kind, .. } = number.first;
    let is_slow = number.rate() < if kind == Kind::Total { SLOW_TOTAL_RATE } else { SLOW_RATE };
    let is_one_way = number.rises.min(number.falls) * 8 < number.changes();
    let is_stepwise = kind == Kind::Whole && usual_change(number) < 1.5 && range(number) >= 3.0;
    let is_wide = kind != Kind::Choice && (span(number) >= POSITION_SPAN_MIN || is_stepwise);
    match number.changes() {
        _ if place.is_in_list && number.reads < sample.views => Role::Ignored,
        _ if kind == Kind::Choice && number.values.count_ones() > CHOICES_MAX => Role::Ignored,
        // It is the same throughout a run, and differs between seeds.
        0 if range(number) > 0.0 => Role::Noise,
        0 => Role::Progress,
        _ if kind != Kind::Total && sample.is_steered(number) => match is_slow {
            true if is_wide && !is_one_way => Role::Position,
            true => Role::Progress,
            false if is_wide => Role::Position,
            false => Role::Steered,
        },
        _ if is_slow => Role::Progress,
        _ if kind == Kind::Choice || number.rises.min(number.falls) == 0 => Role::Ignored,
        _ => Role::Noise,
    }
}

/// Keeps the candidate with the most room to move, and its other coordinates. In a view those
/// nearly always stand beside it.
fn choose_position(numbers: &[Number], roles: &mut [Role]) {
    let candidates = Vec::from_iter((0..roles.len()).filter(|&it| roles[it] == Role::Position));
    let top_rate = candidates.iter().map(|&it| numbers[it].rate()).fold(0.0, f64::max);
    // A count of moves only rises, and a purse changes far less often than a position.
    let is_two_way = |index: usize| numbers[index].rises.min(numbers[index].falls) > 0;
    let is_likely = |index: usize| is_two_way(index) && numbers[index].rate() * 4.0 >= top_rate;
    // A third number is more often a speed than a coordinate, unless it is a `z` or in one field.
    let are_akin = |one: usize, other: usize| {
        let [one, other] = [one, other].map(|it| numbers[it].first.place.field);
        one == other || one.len().max(other.len()) == 1
    };
    let mut kept: Vec<usize> = Vec::new();
    while kept.len() < 3 {
        let is_beside = |index: usize| kept.iter().any(|it| it.abs_diff(index) == 1);
        let fits = |&&index: &&usize| match kept[..] {
            _ if kept.contains(&index) => false,
            [] => true,
            [_] => is_likely(index) || (is_beside(index) && is_two_way(index)),
            [first, ..] => is_likely(index) && is_beside(index) && are_akin(first, index),
        };
        let merit =
            |&&index: &&usize| (is_beside(index), is_likely(index), span(&numbers[index]) as u64);
        let Some(&best) = candidates.iter().filter(fits).max_by_key(merit) else { break };
        kept.push(best);
    }
    for index in candidates.into_iter().filter(|index| !kept.contains(index)) {
        roles[index] = match numbers[index].rate() < SLOW_RATE {
            true => Role::Progress,
            false if is_two_way(index) => Role::Steered,
            false => Role::Noise,
        };
    }
}

fn field(number: &Number, role: Role) -> Field {
    let Leaf { kind, value: first, .. } = number.first;
    let (range, change) = (range(number), usual_change(number));
    let is_countable = kind != Kind::Float && (range <= TILES_MAX || change <= 1.0);
    let unit = match role {
        _ if kind == Kind::Choice || number.changes() == 0 => default_unit(kind),
        Role::Position if kind != Kind::Float && range <= TILES_MAX => 1.0,
        Role::Position => (range / 12.0).min(8.0 * change).max(range / 64.0),
        _ if is_countable => 1.0,
        _ if kind == Kind::Float => range / 8.0,
        _ => change,
    };
    let bits = match role {
        Role::Position => 10,
        _ if is_countable && change <= 2.0 => 6,
        _ => 3,
    };
    Field { role, unit, bits, first }
}
