//! Questions about a level that need its moves as well as its states.

use std::ops::Deref;
use std::sync::OnceLock;

use playproof_reports::level::LevelProof;

use super::{Rules, Visited};

/// Every state that can be reached in a level, and every move between two of them.
/// It has the methods of [`Visited`] too.
pub struct Graph<'a, R: Rules> {
    visited: Visited<'a, R>,
    can_win: OnceLock<Vec<bool>>,
}

impl<'a, R: Rules> Deref for Graph<'a, R> {
    type Target = Visited<'a, R>;

    fn deref(&self) -> &Visited<'a, R> {
        &self.visited
    }
}

impl<'a, R: Rules> Graph<'a, R> {
    pub(crate) fn new(visited: Visited<'a, R>) -> Self {
        Graph { visited, can_win: OnceLock::new() }
    }

    /// All the level's numbers, as data for a report.
    pub fn proof(&self) -> LevelProof {
        LevelProof {
            shortest_solutions: Some(self.shortest_solutions()),
            dead_states: Some(self.dead_states()),
            moves_to_dead_state: self.first_dead_state().map(|id| self.depth_of(id)),
            ..self.answer().proof()
        }
    }

    /// How many different scripts win in the fewest moves. `u64::MAX` stands for that many or more.
    pub fn shortest_solutions(&self) -> u64 {
        let Some(&first_win) = self.store.wins.first() else { return 0 };
        // The states at one depth have consecutive numbers, and `ways` counts the scripts to each.
        let (mut layer, mut ways) = (0..1, vec![1u64]);
        while !layer.contains(&first_win) {
            let mut next_ways = Vec::new();
            for (id, ways_here) in layer.clone().zip(ways) {
                for &target in self.targets(id) {
                    match target.checked_sub(layer.end).map(|place| place as usize) {
                        None => {}
                        Some(place) if place == next_ways.len() => next_ways.push(ways_here),
                        Some(place) => {
                            next_ways[place] = ways_here.saturating_add(next_ways[place])
                        }
                    }
                }
            }
            (layer, ways) = (layer.end..layer.end + next_ways.len() as u32, next_ways);
        }
        let nearest_wins = self.store.wins.iter().take_while(|win| layer.contains(win));
        nearest_wins.map(|win| ways[(win - layer.start) as usize]).fold(0, u64::saturating_add)
    }

    /// How many states there are from which the level cannot be won.
    pub fn dead_states(&self) -> usize {
        self.can_win().iter().filter(|&&can_win| !can_win).count()
    }

    /// A shortest script after which the level cannot be won, or `None` if a player cannot get
    /// stuck.
    pub fn way_to_dead_state(&self) -> Option<Vec<R::Input>> {
        self.first_dead_state().map(|id| self.script_to(id))
    }

    /// A shortest script whose last move, given as the states before and after it, is wanted.
    /// A move that changes nothing does not count.
    pub fn way_to_move(
        &self,
        mut is_wanted: impl FnMut(&R::State, &R::State) -> bool,
    ) -> Option<Vec<R::Input>> {
        let states = &self.store.states;
        (0..self.state_count() as u32).find_map(|id| {
            let mut targets = self.targets(id).iter();
            let target = targets.find(|&&target| is_wanted(states.get(id), states.get(target)))?;
            let mut route = self.store.parents.route_to(id);
            route.push(*target);
            Some(self.script_along(&route))
        })
    }

    /// A shortest solution without any move for which `is_avoided` holds, given the states before
    /// and after it. `None` means that every solution, however long, has such a move.
    pub fn solution_avoiding(
        &self,
        mut is_avoided: impl FnMut(&R::State, &R::State) -> bool,
    ) -> Option<Vec<R::Input>> {
        const UNSEEN: u32 = u32::MAX;
        let (states, can_win) = (&self.store.states, self.can_win());
        let mut parents = vec![UNSEEN; self.state_count()];
        parents[0] = 0;
        let mut queue = std::collections::VecDeque::from([0]);
        while let Some(id) = queue.pop_front() {
            if self.store.wins.binary_search(&id).is_ok() {
                let parent = |&id: &u32| (id != 0).then(|| parents[id as usize]);
                let mut route: Vec<_> = std::iter::successors(Some(id), parent).collect();
                route.reverse();
                return Some(self.script_along(&route));
            }
            for &target in self.targets(id) {
                if can_win[target as usize]
                    && parents[target as usize] == UNSEEN
                    && !is_avoided(states.get(id), states.get(target))
                {
                    parents[target as usize] = id;
                    queue.push_back(target);
                }
            }
        }
        None
    }

    fn targets(&self, id: u32) -> &[u32] {
        run_of(&self.store.starts, &self.store.targets, id)
    }

    fn first_dead_state(&self) -> Option<u32> {
        self.can_win().iter().position(|can_win| !can_win).map(|id| id as u32)
    }

    fn can_win(&self) -> &[bool] {
        let store = &self.store;
        self.can_win.get_or_init(|| reaching(&store.wins, &store.starts, &store.targets))
    }
}

#[inline(always)]
fn run_of<'a>(starts: &[u32], items: &'a [u32], id: u32) -> &'a [u32] {
    &items[starts[id as usize] as usize..starts[id as usize + 1] as usize]
}

/// For each state, whether one of `goals` can be reached from it.
fn reaching(goals: &[u32], starts: &[u32], targets: &[u32]) -> Vec<bool> {
    let count = starts.len() - 1;
    let mut reaches = vec![false; count];
    if goals.is_empty() {
        return reaches;
    }
    // A counting sort by target turns the moves around.
    let mut source_starts = vec![0u32; count + 1];
    for &target in targets {
        source_starts[target as usize] += 1;
    }
    let mut total = 0;
    for start in &mut source_starts {
        total += *start;
        *start = total;
    }
    let mut sources = vec![0u32; targets.len()];
    for id in 0..count as u32 {
        for &target in run_of(starts, targets, id) {
            source_starts[target as usize] -= 1;
            sources[source_starts[target as usize] as usize] = id;
        }
    }
    let mut open = goals.to_vec();
    goals.iter().for_each(|&goal| reaches[goal as usize] = true);
    while let Some(id) = open.pop() {
        for &source in run_of(&source_starts, &sources, id) {
            if !reaches[source as usize] {
                reaches[source as usize] = true;
                open.push(source);
            }
        }
    }
    reaches
}
