//! The search against a plain reference, on random graphs and any number of threads.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Mutex;

use playproof::proptest::prelude::*;
use playproof::proptest::test_runner::{Config, RngSeed};
use playproof::search::{Answer, GaveUp, Limit, Replay, Rules, Search};
use playproof::{Dice, Game};

/// State `n` has the moves `moves[n]`. An input is a place in that list.
#[derive(Debug)]
struct Web {
    moves: Vec<Vec<usize>>,
    wins: Vec<bool>,
}

impl Web {
    /// Most moves stay near, so that there are depth, repeats, cycles and dead ends.
    fn random(seed: u64, states: usize) -> Web {
        let mut dice = Dice::new(seed);
        let reach = 2 + states / 8;
        let mut moves_from = |from: usize| {
            let count = if from < 9 { 3 } else { dice.below(6) };
            (0..count)
                .map(|_| (from + dice.below(reach)).saturating_sub(reach / 3) % states)
                .collect()
        };
        let moves = (0..states).map(&mut moves_from).collect();
        let wins = (0..states).map(|state| state >= states / 2 && dice.below(states) < 6).collect();
        Web { moves, wins }
    }

    fn end_of(&self, script: &[usize]) -> usize {
        script.iter().fold(0, |state, &input| self.moves[state][input])
    }

    /// Each state in the order of a sequential search, with its first script and how many are as
    /// short.
    fn reference(&self, avoided: Option<usize>) -> Vec<(usize, Vec<usize>, u64)> {
        let mut found = vec![(0, Vec::new(), 1)];
        let mut places = vec![None; self.moves.len()];
        places[0] = Some(0);
        let mut queue = VecDeque::from([0]);
        while let Some((state, script, ways)) = queue.pop_front().map(|at| found[at].clone()) {
            for (input, &next) in self.moves[state].iter().enumerate() {
                match places[next] {
                    _ if self.wins[state] || Some(next) == avoided => {}
                    Some(at) if found[at].1.len() > script.len() => found[at].2 += ways,
                    Some(_) => {}
                    None => {
                        places[next] = Some(found.len());
                        queue.push_back(found.len());
                        found.push((next, [&script[..], &[input]].concat(), ways));
                    }
                }
            }
        }
        found
    }

    fn can_win(&self) -> Vec<bool> {
        let mut can_win = self.wins.clone();
        loop {
            let before = can_win.clone();
            for (state, moves) in self.moves.iter().enumerate() {
                can_win[state] |= moves.iter().any(|&next| can_win[next]);
            }
            if can_win == before {
                return can_win;
            }
        }
    }
}

impl Rules for Web {
    type State = usize;
    type Input = usize;

    fn moves(&self, &state: &usize, mut play: impl FnMut(usize, usize)) {
        self.moves[state].iter().enumerate().for_each(|(input, &next)| play(input, next));
    }

    fn is_won(&self, &state: &usize) -> bool {
        self.wins[state]
    }
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

fn assert_agrees_with_reference(web: &Web) {
    let (expected, can_win) = (web.reference(None), web.can_win());
    let first = |found: &[(usize, Vec<usize>, u64)], is_it: &dyn Fn(usize) -> bool| {
        found.iter().find(|(state, ..)| is_it(*state)).map(|(_, script, _)| script.clone())
    };
    let shortest = first(&expected, &|state| web.wins[state]);
    let script_of = |answer| match answer {
        Answer::Solved { shortest, .. } => Some(shortest),
        Answer::Unsolvable { .. } => None,
        Answer::GaveUp(why) => panic!("{why}"),
    };
    let graph = Search::new(web, 0).explore().unwrap();
    assert!(graph.states().eq(expected.iter().map(|(state, ..)| state)));
    assert!(graph.states().eq(Search::new(web, 0).visit().unwrap().states()));
    assert_eq!(script_of(graph.answer()), shortest);
    assert_eq!(script_of(Search::new(web, 0).solve()), shortest);

    let nearest_wins = expected.iter().filter(|(state, script, _)| {
        web.wins[*state] && Some(script.len()) == shortest.as_ref().map(Vec::len)
    });
    assert_eq!(graph.shortest_solutions(), nearest_wins.map(|(.., ways)| ways).sum::<u64>());
    assert_eq!(graph.dead_states(), expected.iter().filter(|(state, ..)| !can_win[*state]).count());
    assert_eq!(graph.way_to_dead_state(), first(&expected, &|state| !can_win[state]));

    if let Some(script) = shortest.filter(|script| script.len() > 1) {
        let avoided = web.end_of(&script[..script.len() - 1]);
        let detour = first(&web.reference(Some(avoided)), &|state| web.wins[state]);
        assert_eq!(graph.solution_avoiding(|_, &now| now == avoided), detour);
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn small_graphs_agree_with_a_plain_search(seed: u64, states in 1..120usize) {
        assert_agrees_with_reference(&Web::random(seed, states));
    }
}

#[test]
fn a_large_graph_agrees_on_any_number_of_threads() {
    let web = Web::random(5, 70_000);
    assert!(web.reference(None).len() > 40_000);
    for threads in [1, 2, 5] {
        on_threads(threads, || assert_agrees_with_reference(&web));
    }
}

/// A tree without end, whose states are made by `state`.
struct Endless<S>(fn(u64) -> S, fn(&S) -> u64);

impl<S: playproof::search::State> Rules for Endless<S> {
    type State = S;
    type Input = ();

    fn moves(&self, state: &S, mut play: impl FnMut((), S)) {
        [1, 2].into_iter().for_each(|child| play((), self.0(self.1(state) * 2 + child)));
    }
}

#[test]
fn a_search_gives_up_at_the_same_state_on_any_number_of_threads() {
    let tree = Endless(|number| number, |&number| number);
    let gave_up = |threads| {
        on_threads(threads, || {
            let search = || Search::new(&tree, 0);
            [search().states_max(50_001).visit().err(), search().bytes_max(3 << 20).explore().err()]
        })
    };
    let [states, bytes] = gave_up(1);
    assert_eq!(states, Some(GaveUp { limit: Limit::States(50_001), states: 50_001, depth: 15 }));
    assert_eq!(bytes.unwrap().limit, Limit::Bytes(3 << 20));
    assert_eq!(gave_up(4), [states, bytes]);
}

#[test]
fn the_limit_on_memory_counts_what_states_own() {
    let tree = Endless(|number| vec![number; 1000], |numbers| numbers[0]);
    let gave_up = Search::new(&tree, vec![0; 1000]).bytes_max(8_000_000).visit().err().unwrap();
    assert!((800..=1000).contains(&gave_up.states), "{gave_up:?}");
}

#[test]
fn states_with_one_hash_stay_apart() {
    #[derive(Clone, PartialEq, Eq)]
    struct Colliding(u64);
    impl Hash for Colliding {
        fn hash<H: Hasher>(&self, _: &mut H) {}
    }
    let tree = Endless(|number| Colliding(number % 700), |state| state.0);
    assert_eq!(Search::new(&tree, Colliding(0)).visit().unwrap().state_count(), 700);
}

/// From one corner of a square to the other, never left or up. Its upper half is called hopeless.
struct Square(u8);

impl Rules for Square {
    type State = (u8, u8);
    type Input = char;

    fn moves(&self, &(x, y): &(u8, u8), mut play: impl FnMut(char, (u8, u8))) {
        play('r', (self.0.min(x + 1), y));
        play('d', (x, self.0.min(y + 1)));
    }

    fn is_won(&self, &corner: &(u8, u8)) -> bool {
        corner == (self.0, self.0)
    }

    fn is_hopeless(&self, _was: &(u8, u8), &(x, y): &(u8, u8)) -> bool {
        x > y
    }
}

#[test]
fn counting_solutions_saturates_instead_of_wrapping() {
    let count = |side| Search::new(&Square(side), (0, 0)).explore().unwrap().shortest_solutions();
    assert_eq!(count(33), 7_219_428_434_016_265_740);
    assert_eq!(count(34), u64::MAX);
}

#[test]
fn only_solving_skips_hopeless_moves() {
    let solved =
        |shortest: &str, states| Answer::Solved { shortest: shortest.chars().collect(), states };
    assert_eq!(Search::new(&Square(2), (0, 0)).solve(), solved("drdr", 6));
    assert_eq!(Search::new(&Square(2), (0, 0)).visit().unwrap().answer(), solved("rrdd", 9));
    assert_eq!(Search::new(&Square(0), (0, 0)).solve(), solved("", 1));
}

#[test]
#[should_panic(expected = "the game panicked at depth 3 of a search: no such floor")]
fn a_panic_in_the_game_is_passed_on() {
    let tree = Endless(|number| number, |&it| if it == 9 { panic!("no such floor") } else { it });
    let _ = Search::new(&tree, 0).visit();
}

#[test]
fn a_long_search_reports_its_progress() {
    let slow = |&number: &u64| {
        std::thread::sleep(std::time::Duration::from_millis(30));
        number
    };
    let (tree, told) = (Endless(|number| number, slow), Mutex::new(Vec::new()));
    let watcher = |progress| told.lock().unwrap().push(progress);
    let _ = Search::new(&tree, 0).states_max(30).on_progress(watcher).solve();
    assert!(told.into_inner().unwrap().iter().any(|it| it.states > 1 && it.depth > 0));
}

#[test]
fn a_game_that_is_neither_clone_nor_send_is_searched_by_replay() {
    struct Jugs([u8; 2], std::marker::PhantomData<Rc<()>>);
    impl Game for Jugs {
        type Input = String;
        type View = [u8; 2];
        fn input(&mut self, input: &String) {
            let [small, large] = self.0;
            let poured = large.min(3 - small);
            self.0 = match input.as_str() {
                "fill" => [small, 5],
                "pour" => [small + poured, large - poured],
                _ => [0, large],
            };
        }
        fn tick(&mut self, _seconds: f64) {}
        fn view(&mut self) -> [u8; 2] {
            self.0
        }
    }
    let inputs = ["fill", "pour", "empty"].map(String::from);
    let jugs = Replay::new(|| Jugs([0, 0], Default::default()), inputs, |it| *it, |it| it[1] == 4);
    let Answer::Solved { shortest, .. } = Search::new(&jugs, jugs.start()).solve() else {
        panic!()
    };
    assert_eq!(shortest, ["fill", "pour", "empty", "pour", "fill", "pour"]);
}
