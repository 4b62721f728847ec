//! Looks inside views and inputs, knowing only that they are `Serialize`.
//!
//! serde_json alone would not do: it turns NaN into `null`, refuses a map keyed by position, and
//! is too slow to compare views at every step.

mod outline;
mod walk;

use serde::Serialize;
use serde_json::{Error, Value};

use crate::dice::scramble;
pub(crate) use outline::{Kind, Leaf, Outline};
use walk::{Shape, walk};

/// A value as JSON for people to read, with NaN and infinities by name and hash sets sorted.
pub(crate) fn json(value: &impl Serialize) -> Value {
    walk(value).unwrap_or_else(|error| format!("<not shown: {error}>").into())
}

/// A hash of a value, the same on every platform. Floats count bit for bit, except that the two
/// zeros are equal and so are all NaNs. The order of maps and hash sets does not count.
pub(crate) fn fingerprint(value: &impl Serialize) -> Result<u64, Error> {
    walk(value).map(|Fingerprint(print)| print)
}

/// A value's innermost fields, each as a hash of its path and a number that stands for it.
pub(crate) fn leaves(value: &impl Serialize) -> Vec<(u64, f64)> {
    walk(value).map_or_else(|_| Vec::new(), |Leaves(leaves)| leaves)
}

impl Shape for Value {
    type Parts = Vec<(String, Value)>;

    fn nothing() -> Self {
        Value::Null
    }

    fn flag(flag: bool) -> Self {
        flag.into()
    }

    fn integer(number: i128) -> Self {
        serde_json::to_value(number).unwrap_or_else(|_| number.to_string().into())
    }

    fn float(number: f64) -> Self {
        if number.is_finite() { number.into() } else { number.to_string().into() }
    }

    fn short_float(number: f32) -> Self {
        // By way of its text, so that 0.1 does not become 0.10000000149011612.
        Self::float(number.to_string().parse().unwrap_or(number.into()))
    }

    fn text(text: &str) -> Self {
        text.into()
    }

    fn add_item(parts: &mut Self::Parts, item: Self) {
        parts.push((String::new(), item));
    }

    fn add_entry(parts: &mut Self::Parts, key: Self, value: Self) {
        parts.push((key.as_str().map_or_else(|| key.to_string(), str::to_owned), value));
    }

    fn add_member(parts: &mut Self::Parts, member: Self) {
        parts.push((member.to_string(), member));
    }

    fn list(parts: Self::Parts) -> Self {
        parts.into_iter().map(|(_, item)| item).collect()
    }

    fn map(parts: Self::Parts) -> Self {
        parts.into_iter().collect()
    }

    fn set(mut parts: Self::Parts) -> Self {
        parts.sort_by(|(one, _), (other, _)| (one.len(), one).cmp(&(other.len(), other)));
        Self::list(parts)
    }
}

/// A lone number is not scrambled: the list or map that takes it in does that.
struct Fingerprint(u64);

/// Folds `part` into `hash`, so that their order matters.
#[inline(always)]
pub(crate) fn chain(hash: u64, part: u64) -> u64 {
    scramble(hash.wrapping_mul(0x2545_f491_4f6c_dd1d) ^ part ^ 0x9e37_79b9_7f4a_7c15)
}

impl Shape for Fingerprint {
    type Parts = u64;

    fn nothing() -> Self {
        Fingerprint(chain(1, 0))
    }

    #[inline(always)]
    fn flag(flag: bool) -> Self {
        Fingerprint(0xa076_1d64_78bd_642f ^ flag as u64)
    }

    #[inline(always)]
    fn integer(number: i128) -> Self {
        let high = (number >> 64) as u64;
        Fingerprint(if high == 0 { number as u64 } else { chain(high, number as u64) })
    }

    #[inline(always)]
    fn float(number: f64) -> Self {
        let bits = if number.is_nan() { u64::MAX } else { (number + 0.0).to_bits() };
        Fingerprint(0xe703_7ed1_a0b4_28db ^ bits)
    }

    #[inline(always)]
    fn text(text: &str) -> Self {
        // FNV-1a, by a slice pattern: an iterator costs several times as much in a dev build.
        let (mut hash, mut bytes) = (0xcbf2_9ce4_8422_2325_u64, text.as_bytes());
        while let [byte, rest @ ..] = bytes {
            (hash, bytes) = ((hash ^ *byte as u64).wrapping_mul(0x100_0000_01b3), rest);
        }
        Fingerprint(hash)
    }

    #[inline(always)]
    fn add_item(parts: &mut u64, item: Self) {
        // Unlike `chain`, this scrambles an item without waiting for the one before it.
        let mixed = parts.rotate_left(23) ^ scramble(item.0 ^ 0x9e37_79b9_7f4a_7c15);
        *parts = mixed.wrapping_mul(0x2545_f491_4f6c_dd1d);
    }

    #[inline(always)]
    fn add_entry(parts: &mut u64, key: Self, value: Self) {
        *parts = parts.wrapping_add(chain(key.0, value.0));
    }

    #[inline(always)]
    fn list(parts: u64) -> Self {
        Fingerprint(chain(6, parts))
    }

    #[inline(always)]
    fn map(parts: u64) -> Self {
        Fingerprint(chain(7, parts))
    }
}

struct Leaves(Vec<(u64, f64)>);

impl Leaves {
    fn nest(self, key: u64, into: &mut (u64, Vec<(u64, f64)>)) {
        into.0 += 1;
        into.1.extend(self.0.into_iter().map(|(path, number)| (chain(path, key), number)));
    }
}

impl Shape for Leaves {
    /// The number of parts, and their leaves.
    type Parts = (u64, Vec<(u64, f64)>);

    fn nothing() -> Self {
        Self::text("")
    }

    fn flag(flag: bool) -> Self {
        Self::integer(flag.into())
    }

    fn integer(number: i128) -> Self {
        Self::float(number as f64)
    }

    fn float(number: f64) -> Self {
        Leaves(vec![(0, number + 0.0)])
    }

    fn text(text: &str) -> Self {
        Self::float((Fingerprint::text(text).0 >> 16) as f64)
    }

    fn add_item(parts: &mut Self::Parts, item: Self) {
        item.nest(parts.0, parts);
    }

    fn add_entry(parts: &mut Self::Parts, key: Self, value: Self) {
        value.nest(key.0.iter().fold(0, |hash, (_, part)| chain(hash, part.to_bits())), parts);
    }

    fn list(parts: Self::Parts) -> Self {
        Leaves(parts.1)
    }

    fn map(parts: Self::Parts) -> Self {
        Leaves(parts.1)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, HashSet};

    use serde_json::json;

    use super::*;

    #[derive(Serialize)]
    enum Thing {
        Unit,
        Left(u8),
        Down(u8),
        Pair(i8, char),
        Named { at: Option<f64> },
    }

    fn things() -> Vec<Thing> {
        use Thing::*;
        let named = [None, Some(0.5), Some(-0.5)].map(|at| Named { at });
        [Unit, Left(1), Down(1), Pair(1, 'a'), Pair(-1, 'a')].into_iter().chain(named).collect()
    }

    #[test]
    fn what_json_can_hold_is_shown_as_serde_json_shows_it() {
        let value = (things(), "text", u64::MAX, true, ());
        assert_eq!(json(&value), serde_json::to_value(&value).unwrap());
    }

    #[test]
    fn what_json_cannot_hold_is_still_shown() {
        let value = (f64::NAN, f32::NEG_INFINITY, 0.1f32, HashMap::from([((1, 2), 3)]));
        assert_eq!(json(&value), json!(["NaN", "-inf", 0.1, {"[1,2]": 3}]));
        assert_eq!(json(&HashSet::from([10, 9, 8])), json!([8, 9, 10]));
    }

    #[test]
    fn different_values_have_different_fingerprints() {
        let mut prints: Vec<_> = things().iter().map(fingerprint).collect();
        prints.extend([f64::NAN, f64::INFINITY, 1.0, 1.0f64.next_up()].iter().map(fingerprint));
        prints
            .extend([vec![], vec![0], vec![0, 0], vec![0, 1], vec![1, 0]].iter().map(fingerprint));
        prints.extend([[vec![1], vec![]], [vec![], vec![1]]].iter().map(fingerprint));
        let distinct: HashSet<_> = prints.iter().map(|print| print.as_ref().unwrap()).collect();
        assert_eq!(distinct.len(), prints.len());
    }

    #[test]
    fn no_bit_of_a_number_or_a_text_is_lost_wherever_it_stands() {
        fn assert_distinct<T: Serialize>(values: impl Iterator<Item = T>) {
            let prints = Vec::from_iter(values.map(|value| fingerprint(&value).unwrap()));
            assert_eq!(HashSet::<_>::from_iter(&prints).len(), prints.len());
        }
        assert_distinct((0..64).map(|bit| f64::from_bits(1.5f64.to_bits() ^ 1 << bit)));
        assert_distinct((0..128).map(|bit| 1i128 << bit).chain([0, -1, u64::MAX.into()]));
        assert_distinct((0..1000).map(|number| number.to_string()));
        let with_bit = |at: usize| {
            let mut list = vec![0u64; 100];
            list[at / 64] = 1 << (at % 64);
            list
        };
        assert_distinct((0..6400).map(with_bit));
    }

    #[test]
    fn hash_order_and_the_sign_of_zero_leave_a_fingerprint_alone() {
        let print = |zero: f64| {
            let map: HashMap<_, _> = (0..50).map(|key| ((key, key), zero)).collect();
            fingerprint(&(map, HashSet::<i32>::from_iter(0..50))).unwrap()
        };
        assert_eq!(print(0.0), print(-0.0));
    }
}
