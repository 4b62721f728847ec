//! Solutions in LURD: a letter for each step left, up, right or down, and a capital for a push.

use playproof_core::puzzle::{Direction, Position};

use crate::puzzles::Puzzle;
use crate::run_length;

/// The most steps in a solution. The longest published ones have a few million.
const STEPS_MAX: usize = 50_000_000;

/// In the order of [`Direction::ALL`].
const LETTERS: &str = "lurd";

/// Why a solution does not win.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadSolution {
    /// It is not LURD, for this reason.
    #[error("cannot be read: {0}")]
    Unreadable(String),
    /// The game refuses the move with this number, counted from 1.
    #[error("is blocked at move {0}")]
    Blocked(usize),
    /// All its moves are made, and the level is not won.
    #[error("ends without winning")]
    Unfinished,
}

/// Reads steps in either case, run-length encoded or not, and wrapped anywhere.
pub fn read(text: &str) -> Result<Vec<Direction>, BadSolution> {
    let unwrapped: String = text.split_whitespace().collect();
    let letters = run_length::expand(&unwrapped, STEPS_MAX)
        .map_err(|bad| BadSolution::Unreadable(bad.to_string()))?;
    let step = |letter: char| match LETTERS.find(letter.to_ascii_lowercase()) {
        Some(index) => Ok(Direction::ALL[index]),
        None => Err(BadSolution::Unreadable(format!("{letter:?} is none of l, u, r and d"))),
    };
    letters.chars().map(step).collect()
}

/// Writes down the steps that the game takes, up to a win or the first that it refuses.
pub fn write(puzzle: &impl Puzzle, steps: &[Direction]) -> String {
    walk(puzzle, steps).0
}

/// Like [`write()`], for steps that must win.
pub fn play(puzzle: &impl Puzzle, steps: &[Direction]) -> Result<String, BadSolution> {
    match walk(puzzle, steps) {
        (written, true) => Ok(written),
        (written, false) if written.len() == steps.len() => Err(BadSolution::Unfinished),
        (written, false) => Err(BadSolution::Blocked(written.len() + 1)),
    }
}

/// The steps taken, and whether they won.
fn walk(puzzle: &impl Puzzle, steps: &[Direction]) -> (String, bool) {
    let mut position = puzzle.room().start().clone();
    let mut written = String::new();
    for &step in steps {
        let next = puzzle.step(&position, step).filter(|_| !puzzle.is_won(&position));
        let Some(next) = next else { break };
        let letter = char::from(LETTERS.as_bytes()[step as usize]);
        let is_push = position.has_box(next.player());
        written.push(if is_push { letter.to_ascii_uppercase() } else { letter });
        position = next;
    }
    (written, puzzle.is_won(&position))
}

/// Whether a line of a file could be part of a solution.
pub(crate) fn is_line_of_steps(line: &str) -> bool {
    line.chars().all(|letter| "lurdLURD0123456789() ".contains(letter))
}
