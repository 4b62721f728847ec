//! A block, and the one piece of arithmetic that the game rests on.

use serde::Serialize;

/// A block is its two edges. `min` and `max` return an edge untouched, so an aligned drop is exact;
/// a centre and a width would be rounded on every drop.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Block {
    /// The smaller coordinate.
    pub left: f64,
    /// The larger coordinate.
    pub right: f64,
}

impl Block {
    /// The distance between the edges.
    pub fn width(self) -> f64 {
        self.right - self.left
    }

    /// The same block, `offset` further right.
    pub fn shifted(self, offset: f64) -> Block {
        Block { left: self.left + offset, right: self.right + offset }
    }

    /// The part that both blocks cover. Edges that only meet cover nothing.
    pub fn overlap(self, other: Block) -> Option<Block> {
        let shared = Block { left: self.left.max(other.left), right: self.right.min(other.right) };
        (shared.left < shared.right).then_some(shared)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Edges are whole eighths, so that every reference is exact.
    const CELL: f64 = 0.125;

    fn pairs() -> impl Iterator<Item = (Block, Block)> {
        let mut random = fastrand::Rng::with_seed(1);
        let mut block = move || {
            let left = f64::from(random.i32(-32..32)) * CELL;
            Block { left, right: left + f64::from(random.i32(1..=32)) * CELL }
        };
        std::iter::repeat_with(move || (block(), block())).take(20_000)
    }

    fn by_counting_cells(a: Block, b: Block) -> f64 {
        let cells = |block: Block| {
            let (first, count) =
                ((block.left / CELL) as i32 + 32, ((block.right - block.left) / CELL) as u32);
            (u128::MAX >> (128 - count)) << first
        };
        f64::from((cells(a) & cells(b)).count_ones()) * CELL
    }

    fn by_sorting_edges(a: Block, b: Block) -> Option<Block> {
        let mut edges = [a.left, a.right, b.left, b.right];
        edges.sort_by(f64::total_cmp);
        (a.right > b.left && b.right > a.left).then_some(Block { left: edges[1], right: edges[2] })
    }

    fn by_centres_without_min(a: Block, b: Block) -> f64 {
        let apart = ((a.left + a.right) / 2.0 - (b.left + b.right) / 2.0).abs();
        ((a.right - a.left + b.right - b.left) / 2.0 - apart).max(0.0)
    }

    fn by_centres(a: Block, b: Block) -> f64 {
        by_centres_without_min(a, b).min(a.right - a.left).min(b.right - b.left)
    }

    #[test]
    fn overlap_agrees_with_three_references() {
        for (a, b) in pairs() {
            let width = a.overlap(b).map_or(0.0, Block::width);
            assert_eq!(width, by_counting_cells(a, b), "{a:?} {b:?}");
            assert_eq!(width, by_centres(a, b), "{a:?} {b:?}");
            assert_eq!(a.overlap(b), by_sorting_edges(a, b), "{a:?} {b:?}");
        }
    }

    #[test]
    fn the_centre_formula_without_its_min_is_wrong_on_nested_pairs_and_only_on_those() {
        let is_inside =
            |inner: Block, outer: Block| outer.left < inner.left && inner.right < outer.right;
        let mut nested = 0;
        for (a, b) in pairs() {
            let is_nested = is_inside(a, b) || is_inside(b, a);
            assert_eq!(
                by_centres_without_min(a, b) != by_counting_cells(a, b),
                is_nested,
                "{a:?} {b:?}"
            );
            nested += usize::from(is_nested);
        }
        assert!(nested > 1000, "only {nested} pairs were nested");
    }

    #[test]
    fn fifty_overlaps_with_itself_leave_an_awkward_block_bit_for_bit() {
        let start = Block { left: 1.0 / 3.0, right: 1.0 / 3.0 + 100.1 };
        let end = (0..50).try_fold(start, |block, _| block.overlap(block));
        assert_eq!(end.map(|block| block.width().to_bits()), Some(start.width().to_bits()));
    }
}
