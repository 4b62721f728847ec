//! What an exhaustive search proved about a level.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The three answers of a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LevelVerdict {
    /// The level can be won.
    Solved,
    /// Every reachable state was visited, and none is won.
    Unsolvable,
    /// A limit ended the search first.
    GaveUp,
}

/// The facts that a search established about one level. What it did not establish is `None`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LevelProof {
    /// Whether the level can be won.
    pub verdict: LevelVerdict,
    /// The length of a shortest solution.
    pub moves: Option<usize>,
    /// How many solutions have that length. `u64::MAX` stands for that many or more.
    pub shortest_solutions: Option<u64>,
    /// How many states the search visited. These are all that can be reached if `dead_states` is
    /// known.
    pub states: usize,
    /// How many reachable states there are from which the level cannot be won.
    pub dead_states: Option<usize>,
    /// The fewest moves that lead into a dead state, if there is one.
    pub moves_to_dead_state: Option<usize>,
}

impl LevelProof {
    /// A verdict after visiting `states`, with nothing else known.
    pub fn new(verdict: LevelVerdict, states: usize) -> Self {
        LevelProof {
            verdict,
            moves: None,
            shortest_solutions: None,
            states,
            dead_states: None,
            moves_to_dead_state: None,
        }
    }
}

/// One line, such as `solved in 18 moves, 4 shortest solutions, 201 states, 38 dead`.
impl fmt::Display for LevelProof {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let states = counted(self.states as u64, "state");
        match self.verdict {
            LevelVerdict::Solved => write!(out, "solved")?,
            LevelVerdict::Unsolvable => return write!(out, "unsolvable, {states}"),
            LevelVerdict::GaveUp => return write!(out, "gave up after {states}"),
        }
        if let Some(moves) = self.moves {
            write!(out, " in {}", counted(moves as u64, "move"))?;
        }
        if let Some(solutions) = self.shortest_solutions {
            let bound = if solutions == u64::MAX { "at least " } else { "" };
            write!(out, ", {bound}{}", counted(solutions, "shortest solution"))?;
        }
        match self.dead_states {
            Some(dead) => write!(out, ", {states}, {dead} dead"),
            None => write!(out, " after {states}"),
        }
    }
}

/// A count and its noun, such as `1 move` or `18 moves`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proof_reads_as_one_line_that_claims_only_what_is_known() {
        let mut proof = LevelProof { moves: Some(1), ..LevelProof::new(LevelVerdict::Solved, 201) };
        assert_eq!(proof.to_string(), "solved in 1 move after 201 states");
        (proof.moves, proof.shortest_solutions, proof.dead_states) = (Some(18), Some(4), Some(38));
        assert_eq!(
            proof.to_string(),
            "solved in 18 moves, 4 shortest solutions, 201 states, 38 dead"
        );
        proof.shortest_solutions = Some(u64::MAX);
        assert!(proof.to_string().contains(", at least 18446744073709551615 shortest"));
        let line = |verdict| LevelProof::new(verdict, 7).to_string();
        assert_eq!(line(LevelVerdict::Unsolvable), "unsolvable, 7 states");
        assert_eq!(line(LevelVerdict::GaveUp), "gave up after 7 states");
    }
}
