//! Rules of the switch puzzle that are wrong on purpose.

use super::switches::{Level, Rules, Tile, UNDO_MAX};
use super::{Direction, Position};

/// The player pushes two boxes in a row.
#[derive(Clone, Copy, Debug)]
pub struct PushesTwo;

impl Rules for PushesTwo {
    fn push<P: Position>(&self, level: &Level, position: &P, direction: Direction) -> Option<P> {
        let room = level.room();
        room.push(position, direction).or_else(|| {
            let first = room.neighbour(position.player(), direction)?;
            let second_pushed = room.push(&position.with_player(first), direction)?;
            room.push(&second_pushed.with_player(position.player()), direction)
        })
    }
}

/// The player swaps places with a box that cannot be pushed.
#[derive(Clone, Copy, Debug)]
pub struct SqueezesPast;

impl Rules for SqueezesPast {
    fn push<P: Position>(&self, level: &Level, position: &P, direction: Direction) -> Option<P> {
        level.room().push(position, direction).or_else(|| {
            let target = level.room().neighbour(position.player(), direction)?;
            let mut next = position.with_player(target);
            next.move_box(target, position.player());
            Some(next)
        })
    }
}

/// Doors are judged by the switches before the step, so that they shut on whoever leaves one.
#[derive(Clone, Copy, Debug)]
pub struct DoorsLag;

impl Rules for DoorsLag {
    fn doors_allow<P: Position>(&self, level: &Level, was: &P, now: &P) -> bool {
        now.boxes().chain([now.player()]).all(|cell| match level.ground(cell) {
            Tile::Door(colour) => level.pressed(was).contains(colour),
            _ => true,
        })
    }
}

/// Any switch opens every door.
#[derive(Clone, Copy, Debug)]
pub struct ColourBlind;

impl Rules for ColourBlind {
    fn doors_allow<P: Position>(&self, level: &Level, _was: &P, now: &P) -> bool {
        level.doors_hold(now) || level.pressed(now) != Default::default()
    }
}

/// The player is too light to press a switch.
#[derive(Clone, Copy, Debug)]
pub struct OnlyBoxesPress;

impl Rules for OnlyBoxesPress {
    fn doors_allow<P: Position>(&self, level: &Level, _was: &P, now: &P) -> bool {
        now.boxes().chain([now.player()]).all(|cell| match level.ground(cell) {
            Tile::Door(colour) => now.boxes().any(|at| level.ground(at) == Tile::Switch(colour)),
            _ => true,
        })
    }
}

/// A move that was taken back still counts.
#[derive(Clone, Copy, Debug)]
pub struct UndoKeepsCount;

impl Rules for UndoKeepsCount {
    fn moves_after_undo(&self, moves: u32) -> u32 {
        moves
    }
}

/// The history is one move too short.
#[derive(Clone, Copy, Debug)]
pub struct ShortUndo;

impl Rules for ShortUndo {
    fn undo_max(&self) -> usize {
        UNDO_MAX - 1
    }
}
