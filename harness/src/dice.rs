//! The harness's random numbers.

use std::ops::Range;

/// A seeded source of randomness. A seed gives the same numbers on every platform.
///
/// This is SplitMix64, kept here so that no dependency's upgrade changes what a seed means.
#[derive(Clone, Debug)]
pub struct Dice(u64);

/// Spreads every bit of a number over all 64. No two numbers give the same result.
#[inline(always)]
pub(crate) fn scramble(bits: u64) -> u64 {
    let mixed = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}

impl Dice {
    /// Dice that always roll the same numbers for this seed.
    pub fn new(seed: u64) -> Self {
        Dice(seed)
    }

    /// Independent dice for the `index`th run under one seed.
    pub(crate) fn stream(seed: u64, index: u64) -> Self {
        Dice(Dice(Dice(seed).bits() ^ index).bits())
    }

    /// 64 random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        scramble(self.0)
    }

    /// A whole number from 0 up to, but not including, `count`.
    ///
    /// # Panics
    /// If `count` is 0.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        assert!(count > 0, "there is nothing to choose from");
        ((self.bits() as u128 * count as u128) >> 64) as usize
    }

    /// A number in the range, evenly spread.
    #[inline]
    pub fn between(&mut self, range: Range<f64>) -> f64 {
        let share = (self.bits() >> 11) as f64 / (1u64 << 53) as f64;
        range.start + share * (range.end - range.start)
    }

    /// True with the given probability.
    pub fn chance(&mut self, probability: f64) -> bool {
        self.between(0.0..1.0) < probability
    }

    /// One of the items, or `None` if there are none.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        (!items.is_empty()).then(|| &items[self.below(items.len())])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_gives_the_published_splitmix_sequence() {
        let mut dice = Dice::new(1_234_567);
        assert_eq!(
            [dice.bits(), dice.bits()],
            [6_457_827_717_110_365_317, 3_203_168_211_198_807_973]
        );
    }

    #[test]
    fn below_reaches_every_value_and_no_other() {
        let mut dice = Dice::new(1);
        let seen: std::collections::BTreeSet<_> = (0..200).map(|_| dice.below(5)).collect();
        assert_eq!(Vec::from_iter(seen), [0, 1, 2, 3, 4]);
    }
}
