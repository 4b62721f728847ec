//! Cuts a list of mutants into shards, and joins the parts again.

use anyhow::Result;
use playproof_reports::report::Shard;

use crate::exit::usage;

/// Reads `k/n`. The fingerprint of the run is left empty.
pub fn parse(text: &str, sharding: Option<&String>) -> Result<Shard> {
    let numbers = text.split_once('/').and_then(|(index, count)| {
        index
            .trim()
            .parse()
            .ok()
            .zip(count.trim().parse().ok())
            .filter(|(index, count)| index < count)
    });
    let (index, count) = numbers.ok_or_else(|| {
        usage(format!(
            "--shard must be K/N with K counted from 0 and below N, such as 0/4, not {text}"
        ))
    })?;
    let is_round_robin = sharding.is_some_and(|way| way == "round-robin");
    Ok(Shard { index, count, is_round_robin, run: String::new() })
}

/// The shard's part of a list.
pub fn part(shard: &Shard, all: &[usize]) -> Vec<usize> {
    let size = all.len().div_ceil(shard.count);
    let owner = |at: usize| if shard.is_round_robin { at % shard.count } else { at / size };
    (0..all.len()).filter(|&at| owner(at) == shard.index).map(|at| all[at]).collect()
}

/// The inverse of [`part`].
pub fn join<T>(parts: Vec<Vec<T>>, is_round_robin: bool) -> Vec<T> {
    let mut all = Vec::from_iter(parts.into_iter().flat_map(|part| part.into_iter().enumerate()));
    all.sort_by_key(|(turn, _)| if is_round_robin { *turn } else { 0 });
    all.into_iter().map(|(_, item)| item).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_parts_join_into_the_whole(length in 0..40usize, count in 1..9usize, is_round_robin: bool) {
            let all = Vec::from_iter(0..length);
            let parts = (0..count).map(|index| part(&Shard { index, count, is_round_robin, run: String::new() }, &all));
            prop_assert_eq!(join(parts.collect(), is_round_robin), all);
        }
    }
}
