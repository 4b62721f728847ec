//! The tables. A game's own comes first, and [`COMMANDS`] has the keys that it leaves.

use super::Keys;
use crate::puzzle::{Direction, switches};
use crate::{blocks, maze, stackup};

const LEFT: &[&str] = &["left", "a"];
const RIGHT: &[&str] = &["right", "d"];
const UP: &[&str] = &["up", "w"];
const DOWN: &[&str] = &["down", "s"];

/// Stackup's one key.
pub const STACKUP: Keys<stackup::Tap> =
    Keys { once: &[(&["space"], stackup::Tap::Drop)], held: &[] };

/// The maze's keys. It remembers the way last asked for, so none repeats.
pub const MAZE: Keys<maze::Direction> = Keys {
    once: &[
        (LEFT, maze::Direction::Left),
        (RIGHT, maze::Direction::Right),
        (UP, maze::Direction::Up),
        (DOWN, maze::Direction::Down),
    ],
    held: &[],
};

/// The switch puzzle's keys.
pub const PUZZLE: Keys<switches::Input> = Keys {
    once: &[(&["r"], switches::Input::Restart), (&["enter", "space"], switches::Input::Next)],
    held: &[
        (LEFT, switches::Input::Step(Direction::Left)),
        (RIGHT, switches::Input::Step(Direction::Right)),
        (UP, switches::Input::Step(Direction::Up)),
        (DOWN, switches::Input::Step(Direction::Down)),
        (&["backspace", "z", "u"], switches::Input::Undo),
    ],
};

/// The keys of falling blocks.
pub const BLOCKS: Keys<blocks::Input> = Keys {
    once: &[
        (&["space"], blocks::Input::HardDrop),
        (&["up", "w", "x"], blocks::Input::Turn),
        (&["z"], blocks::Input::TurnBack),
    ],
    held: &[
        (LEFT, blocks::Input::Left),
        (RIGHT, blocks::Input::Right),
        (DOWN, blocks::Input::SoftDrop),
    ],
};

/// Something done to a game rather than in it. No replay holds these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// Stops the clock, or starts it again.
    Pause,
    /// Begins a new game, or a replay from its start.
    Restart,
    /// Leaves the game.
    Menu,
    /// Saves what has been played.
    SaveReplay,
    /// Asks for a replay to watch.
    OpenReplay,
    /// Plays one step of a replay, and pauses.
    Step,
    /// Runs the maze as a computer would that draws this many frames a second, or as this one does.
    Computer(Option<u32>),
    /// Shows the maze's wrong rules beside the shipped ones, or hides them.
    Compare,
}

/// The keys around every game.
pub const COMMANDS: Keys<Command> = Keys {
    once: &[
        (&["escape", "p"], Command::Pause),
        (&["r"], Command::Restart),
        (&["m"], Command::Menu),
        (&["f2"], Command::SaveReplay),
        (&["f3"], Command::OpenReplay),
        (&["0"], Command::Computer(None)),
        (&["1"], Command::Computer(Some(12))),
        (&["2"], Command::Computer(Some(24))),
        (&["3"], Command::Computer(Some(60))),
        (&["4"], Command::Computer(Some(120))),
        (&["5"], Command::Computer(Some(144))),
        (&["c"], Command::Compare),
    ],
    held: &[(&["."], Command::Step)],
};

/// Something done in the menu of games.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// Selects the game before.
    Previous,
    /// Selects the game after.
    Next,
    /// Starts the selected game.
    Play,
    /// Starts the game at this place, from 0.
    Game(usize),
}

/// The menu's keys.
pub const MENU: Keys<Choice> = Keys {
    once: &[
        (&["left", "a", "up", "w"], Choice::Previous),
        (&["right", "d", "down", "s"], Choice::Next),
        (&["enter", "space"], Choice::Play),
        (&["1"], Choice::Game(0)),
        (&["2"], Choice::Game(1)),
        (&["3"], Choice::Game(2)),
        (&["4"], Choice::Game(3)),
    ],
    held: &[],
};
