//! The other searches. Each visits every state of a level through the same `step` and `is_won` as
//! ours, keeps enough to give a shortest solution, and returns the number of states.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::fmt::Debug;

use playproof_core::puzzle::{Direction, Position};
use playproof_suites::puzzles::Puzzle;
use rustc_hash::FxHashMap;
use stateright::{Checker, Model, Property};

pub fn pathfinding<P: Position>(level: &impl Puzzle, start: &P) -> usize {
    let mut states = 0;
    let successors = |position: &P| {
        states += 1;
        let directions = if level.is_won(position) { &[][..] } else { &Direction::ALL };
        let position = position.clone();
        directions.iter().filter_map(move |&direction| level.step(&position, direction))
    };
    let _ = pathfinding::prelude::bfs(start, successors, |_| false);
    states
}

pub fn hand_written<P: Position>(level: &impl Puzzle, start: &P) -> usize {
    let mut parents = FxHashMap::from_iter([(start.clone(), 0u32)]);
    let mut queue = VecDeque::from([start.clone()]);
    let mut number = 0;
    while let Some(position) = queue.pop_front() {
        if !level.is_won(&position) {
            for direction in Direction::ALL {
                if let Some(next) = level.step(&position, direction)
                    && let Entry::Vacant(entry) = parents.entry(next)
                {
                    queue.push_back(entry.key().clone());
                    entry.insert(number);
                }
            }
        }
        number += 1;
    }
    parents.len()
}

struct Checked<L, P>(L, P);

impl<L: Puzzle, P: Position> Model for Checked<L, P> {
    type State = P;
    type Action = Direction;

    fn init_states(&self) -> Vec<P> {
        vec![self.1.clone()]
    }

    fn actions(&self, position: &P, actions: &mut Vec<Direction>) {
        if !self.0.is_won(position) {
            actions.extend(Direction::ALL);
        }
    }

    fn next_state(&self, position: &P, direction: Direction) -> Option<P> {
        self.0.step(position, direction)
    }

    // A checker with nothing left to discover stops.
    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::always("goes on", |_, _| true)]
    }
}

pub fn stateright<L, P>(level: &L, start: &P) -> usize
where
    L: Puzzle + Clone + Send + 'static,
    P: Position + Debug + 'static,
{
    let checker = Checked(level.clone(), start.clone()).checker();
    checker.threads(2).spawn_bfs().join().unique_state_count()
}
