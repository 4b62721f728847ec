//! A proof of each level: its par, the mechanic that it needs, and the rules of every move in it.

use playproof::Suite;
use playproof::search::{Level, Rules};
use playproof_core::puzzle::switches::{self, Colour, Input, Phase, Tile};
use playproof_core::puzzle::{Cell, Direction, Position};
use playproof_suites::puzzles::Searched;

use crate::adapter::{STEPS, Seen, State, levels};

pub fn prove(suite: Suite<Input, Seen>) -> Suite<Input, Seen> {
    let first_door = level(0)
        .par(18)
        .shortest_solutions(4)
        .states(201)
        .dead_states(38)
        .needs("a box on the switch", in_level(0, |at| at.has_box_on(switch('a'))));
    let special_delivery =
        level(1).par(23).needs("a box in the doorway", in_level(1, |at| at.has_box_on(door('a'))));
    let own_weight = level(2).par(27).needs(
        "the player holding a door for a box",
        in_level(2, |at| at.has_box_on(door('a')) && !at.has_box_on(switch('a'))),
    );
    let second_shift = level(3)
        .par(33)
        .needs("the box on the first switch", in_level(3, |at| at.has_box_on(switch('a'))))
        .needs("the same box on the second", in_level(3, |at| at.has_box_on(switch('b'))));
    let airlock = level(4)
        .par(43)
        .needs("fetching a box through the door", in_level(4, |at| at.has_box_on(door('a'))))
        .needs(
            "two colours at once",
            in_level(4, |at| at.has_box_on(switch('a')) && at.has_box_on(switch('b'))),
        );
    let there_and_back = level(5)
        .par(58)
        .needs_move("a box going east through the door", through_door(5, |was, now| was < now))
        .needs_move("a box coming back", through_door(5, |was, now| was > now));
    suite
        .level("first_door", first_door)
        .level("special_delivery", special_delivery)
        .level("own_weight", own_weight)
        .level("second_shift", second_shift)
        .level("airlock", airlock)
        .level("there_and_back", there_and_back)
}

/// What holds in every level.
fn level(index: usize) -> Level<Input, Seen, State> {
    Level::new(STEPS, |seen: &Seen| seen.state, |seen| seen.phase == Phase::LevelWon)
        .index(index)
        .rules(|start| {
            let searched = Searched::new(levels()[start.level].clone());
            Steps(searched.expect("the level is too large for one word").0)
        })
        .states_max(20_000)
        .recorded_in("tests/switches/solutions")
        .always("nothing_in_a_shut_doorway", in_level(index, |at| at.doorways_are_open()))
        .each_move("a_push_takes_one_box_one_tile_on", move |was, now| {
            let levels = levels();
            let room = levels[index].room();
            let mut arrived = now.boxes().filter(|&cell| !was.has_box(cell));
            if !was.has_box(now.player()) {
                return arrived.next().is_none();
            }
            let mut ways = Direction::ALL.into_iter();
            let way = ways.find(|&way| room.neighbour(was.player(), way) == Some(now.player()));
            let ahead = way.and_then(|way| room.neighbour(now.player(), way));
            ahead.is_some() && arrived.eq(ahead) && !now.has_box(now.player())
        })
}

/// The program's rules for the search, with the playable game's inputs.
struct Steps(Searched<switches::Level, State>);

impl Rules for Steps {
    type State = State;
    type Input = Input;

    fn moves(&self, state: &State, mut play: impl FnMut(Input, State)) {
        self.0.moves(state, |direction, next| play(Input::Step(direction), next));
    }

    fn is_won(&self, state: &State) -> bool {
        self.0.is_won(state)
    }
}

/// A state, with the ground under it.
struct Situation<'a>(&'a switches::Level, &'a State);

impl Situation<'_> {
    fn has_box_on(&self, tile: Tile) -> bool {
        self.1.boxes().any(|cell| self.0.ground(cell) == tile)
    }

    fn doorways_are_open(&self) -> bool {
        let covered = || self.1.boxes().chain([self.1.player()]).map(|cell| self.0.ground(cell));
        covered().all(|tile| match tile {
            Tile::Door(colour) => covered().any(|other| other == Tile::Switch(colour)),
            _ => true,
        })
    }
}

fn in_level(index: usize, is_it: fn(Situation<'_>) -> bool) -> impl Fn(&State) -> bool {
    move |state| is_it(Situation(&levels()[index], state))
}

/// A push into a door of colour A, by a player who goes from one cell to another in this way.
fn through_door(index: usize, is_way: fn(Cell, Cell) -> bool) -> impl Fn(&State, &State) -> bool {
    let in_doorway = in_level(index, |at| at.has_box_on(door('a')));
    move |was, now| !in_doorway(was) && in_doorway(now) && is_way(was.player(), now.player())
}

fn switch(letter: char) -> Tile {
    Tile::Switch(Colour::of(letter).expect("a colour"))
}

fn door(letter: char) -> Tile {
    Tile::Door(Colour::of(letter).expect("a colour"))
}
