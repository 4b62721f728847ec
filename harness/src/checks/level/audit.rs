//! Compares the search's states with the playable game, on a sample of scripts.
//!
//! A proof is worth nothing if the state leaves out something that matters, or if the fast rules
//! have drifted from the game. Either shows as a walk on which the two disagree.

use super::prover::Prover;
use crate::dice::Dice;
use crate::game::{Input, View};
use crate::play::{AnyGame, raise};
use crate::solver::{Rules, State, Visited};

/// The walks begin at states that are spread evenly over the level.
const WALKS: usize = 24;
const WALK_MOVES: usize = 12;

impl<I: Input, V: View, S: State, R: Rules<Input = I>> Prover<'_, I, V, S, R> {
    /// A script after which the game and the search are in different states, if one is found. The
    /// shortest solution is always among those tried.
    pub(super) fn audit(&self, visited: &Visited<'_, R>, win: Option<u32>) -> Option<Vec<I>> {
        let count = visited.state_count();
        let spread = (0..count as u32).step_by(count.div_ceil(WALKS));
        spread.chain(win).find_map(|id| {
            let walk = |game| self.walk(game, visited, id).err();
            self.subject
                .player
                .with_game(&self.level.plan.start, walk)
                .unwrap_or_else(|it| raise(it))
        })
    }

    fn walk(
        &self,
        mut game: AnyGame<I, V>,
        visited: &Visited<'_, R>,
        mut id: u32,
    ) -> Result<(), Vec<I>> {
        let (driver, store, rules) = (&self.level.driver, &visited.store, visited.rules);
        let is_seen = |view: &V, searched: &R::State| {
            (driver.state_of)(view) == *(self.state_in)(searched)
                && (driver.is_won)(view) == rules.is_won(searched)
        };
        let route = store.parents.route_to(id);
        let mut script = visited.script_along(&route);
        let mut view = game.view();
        for (played, &passed) in route.iter().enumerate() {
            if !is_seen(&view, store.states.get(passed)) {
                return Err(script[..played].to_vec());
            }
            if let Some(input) = script.get(played) {
                view = driver.play(&mut game, input);
            }
        }
        let mut dice = Dice::new(id.into());
        for _ in 0..WALK_MOVES {
            let state = store.states.get(id);
            if rules.is_won(state) {
                break;
            }
            let mut moves = Vec::new();
            rules.moves(state, |input, next| moves.push((input, next)));
            // One of the rules' moves may be missing from the game, and any input from the rules.
            let (input, expected): (_, Vec<_>) =
                match dice.pick(&moves).filter(|_| dice.chance(0.5)) {
                    Some((input, next)) => (input, vec![next]),
                    None => {
                        let nexts = moves.iter().map(|(_, next)| next).chain([state]);
                        (&driver.inputs[dice.below(driver.inputs.len())], nexts.collect())
                    }
                };
            script.push(input.clone());
            let view = driver.play(&mut game, input);
            let Some(next) = expected.into_iter().find(|next| is_seen(&view, next)) else {
                return Err(script);
            };
            // A search that stopped early has not found every state.
            let Some(next_id) = store.number_of(next) else { break };
            id = next_id;
        }
        Ok(())
    }
}
