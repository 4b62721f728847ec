//! Sokoban: push every box onto a goal.

mod deadlock;

use super::room::Space;
use super::{BadLevel, CellSet, Fault, Position, Room};
use crate::tile_map::GROUND;

/// A Sokoban level. Its only rule for moving is [`Room::push`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Level {
    room: Room,
    goals: CellSet,
    /// The cells from which a box could reach a goal in an otherwise empty room.
    live: CellSet,
    /// Whether a box that is on no goal lies walled off from the player.
    has_stranded_box: bool,
}

/// What a character stands for, and whether there is a goal under it.
fn legend(letter: char) -> Option<(Space, bool)> {
    Some(match letter {
        '#' => (Space::Wall, false),
        ' ' | '-' | '_' => (Space::Floor, false),
        '.' => (Space::Floor, true),
        '$' | 'b' => (Space::Box, false),
        '*' | 'B' => (Space::Box, true),
        '@' | 'p' => (Space::Player, false),
        '+' | 'P' => (Space::Player, true),
        _ => return None,
    })
}

/// Whether a board may hold this character.
pub fn is_in_legend(letter: char) -> bool {
    legend(letter).is_some()
}

impl Level {
    /// Reads a board: `#` wall, `@` or `p` player, `+` or `P` player on a goal, `$` or `b` box,
    /// `*` or `B` box on a goal, `.` goal, and a space, `-` or `_` floor. Rows may be ragged, and
    /// walls and boxes on goals may stand outside the room. Spare goals may stay empty.
    pub fn from_rows(rows: &[impl AsRef<str>]) -> Result<Level, BadLevel> {
        let (room, is_goal) = Room::read(rows, legend, false)?;
        let drawn = || rows.iter().flat_map(|row| row.as_ref().chars()).filter_map(legend);
        let boxes = drawn().filter(|&(space, _)| space == Space::Box).count();
        let goal_count = drawn().filter(|&(_, is_goal)| is_goal).count();
        if boxes == 0 {
            return Err(Fault::NoBox.into());
        }
        if boxes > goal_count {
            return Err(Fault::TooFewGoals { boxes, goals: goal_count }.into());
        }
        let on_goals = (0..).zip(room.tiles()).filter(|&(_, &tile)| is_goal[GROUND][tile]);
        let goal_cells: Vec<_> = on_goals.map(|(cell, _)| cell).collect();
        let goals = CellSet::from_iter(goal_cells.iter().copied());
        let loose_in_room = room.start().boxes().filter(|&cell| !goals.contains(cell)).count();
        let loose = drawn().filter(|&meaning| meaning == (Space::Box, false)).count();
        let live = deadlock::live_cells(&room, goal_cells);
        Ok(Level { room, goals, live, has_stranded_box: loose > loose_in_room })
    }

    /// The floor, the start and the pushing rule.
    #[inline(always)]
    pub fn room(&self) -> &Room {
        &self.room
    }

    /// Whether every box is on a goal.
    #[inline(always)]
    pub fn is_won(&self, position: &impl Position) -> bool {
        position.has_boxes_only_on(&self.goals) && !self.has_stranded_box
    }
}
