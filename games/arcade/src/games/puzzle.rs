//! The switch puzzle, seen from above.

use macroquad::prelude::{Color, Rect, Vec2, vec2};
use macroquad::rand::RandGenerator;
use playproof_core::keys::{self, Keys};
use playproof_core::puzzle::switches::{self, Colour, Input, Phase, Tile, built_in_levels};
use playproof_core::tile_map::{GROUND, TilePos};
use playproof_reports::script::Start;
use serde_json::{Value, json};

use super::{Cabinet, Title};
use crate::button::Button;
use crate::options::Options;
use crate::paint::{
    self, AMBER, BANNER_BUTTON, CORAL, INK, LILAC, MINT, MUTED, NIGHT, PANEL, RAISED, SKY,
    TANGERINE,
};

const ROOM: Rect = Rect { x: 140.0, y: 124.0, w: 680.0, h: 416.0 };
const WALL: Color = Color::from_hex(0x566089);
const WOOD: Color = Color::from_hex(0xc89560);
const DOOR_SECONDS: f32 = 0.2;

pub struct Puzzle {
    game: switches::Puzzle,
    /// Decides which floor tiles are lighter, and nothing else.
    seed: u64,
    /// How far the doors of each colour have slid open, from 0 to 1.
    doors: [f32; 26],
    /// Where the player is drawn, in tiles. It glides after the real one.
    figure: Vec2,
}

fn tint(colour: Colour) -> Color {
    let tints = [CORAL, SKY, LILAC, TANGERINE];
    tints[colour.index() % tints.len()]
}

fn point(TilePos { x, y }: TilePos) -> Vec2 {
    vec2(x as f32, y as f32)
}

impl Puzzle {
    /// The top left corner of the board, and the size of a tile.
    fn layout(&self) -> (Vec2, f32) {
        let map = self.game.level().map();
        let tiles = vec2(map.width() as f32, map.height() as f32);
        let size = (ROOM.size() / tiles).min_element().floor();
        (ROOM.center() - tiles * size / 2.0, size)
    }

    fn area(&self, tile: Vec2) -> Rect {
        let (corner, size) = self.layout();
        paint::around(corner + (tile + 0.5) * size, Vec2::splat(size))
    }

    /// Every tile of the ground, and whether it is one of the lighter ones.
    fn ground(&self) -> impl Iterator<Item = (TilePos, Tile, bool)> {
        let shades = RandGenerator::new();
        shades.srand(self.seed.wrapping_add(self.game.level_index() as u64));
        let tiles = self.game.level().map()[GROUND].cells();
        tiles.map(move |(at, &tile)| (at, tile, shades.rand().is_multiple_of(3)))
    }

    fn draw_ground(&self, area: Rect, tile: Tile, is_lighter: bool) {
        let (size, floor) =
            (area.w, paint::mix(PANEL, RAISED, if is_lighter { 0.65 } else { 0.3 }));
        if tile != Tile::Void {
            paint::fill(paint::inset(area, 0.5), floor);
        }
        match tile {
            Tile::Wall => paint::tile(paint::inset(area, 1.0), 4.0, WALL),
            Tile::Switch(colour) => {
                let light = if self.game.is_open(colour) { 1.0 } else { 0.35 };
                paint::rounded(
                    paint::inset(area, 2.0),
                    8.0,
                    paint::mix(floor, tint(colour), light),
                );
                paint::rounded(paint::inset(area, 5.0), 6.0, floor);
                paint::disc(area.center(), size * 0.22, tint(colour));
            }
            Tile::Door(colour) => {
                paint::fill(paint::inset(area, 0.5), paint::mix(floor, tint(colour), 0.15));
                let leaf = size * (0.48 - 0.42 * self.doors[colour.index()]);
                for x in [area.left(), area.right() - leaf] {
                    paint::tile(Rect::new(x, area.y + 1.0, leaf, size - 2.0), 3.0, tint(colour));
                }
            }
            Tile::Exit => {
                paint::rounded(paint::inset(area, 4.0), 8.0, MINT);
                paint::centred("EXIT", area.center(), 16.0, NIGHT);
            }
            Tile::Void | Tile::Floor | Tile::Box | Tile::Player => {}
        }
    }
}

impl Cabinet for Puzzle {
    type Input = Input;

    const TITLE: Title = Title::Switches;
    const NAME: &str = "Switch puzzle";
    const BLURB: &str = "Push boxes onto\nswitches to open\nthe way out.";
    const HELP: &str = "Arrows, WASD or taps walk   Backspace, Z or U undoes   Enter goes on";
    const KEYS: Keys<Input> = keys::PUZZLE;
    const REPEAT_SECONDS: f64 = 0.12;

    fn new(start: &Start) -> Option<Self> {
        let game = switches::Puzzle::on_levels(built_in_levels(), start.level)?;
        Some(Puzzle { figure: point(game.player()), game, seed: start.seed, doors: [0.0; _] })
    }

    fn posed() -> Self {
        Self::on_level(1).expect("there is a second level")
    }

    fn input(&mut self, input: Input) {
        if self.game.apply(input) && matches!(input, Input::Next | Input::Restart) {
            (self.figure, self.doors) = (point(self.game.player()), [0.0; _]);
        }
    }

    fn tick(&mut self, _seconds: f64) {}

    fn is_running(&self) -> bool {
        false
    }

    /// Going on and starting again are inputs of this game, so it never ends.
    fn ending(&self) -> Option<(&'static str, String)> {
        None
    }

    fn animate(&mut self, seconds: f32) {
        for colour in ('a'..='z').filter_map(Colour::of) {
            let way = if self.game.is_open(colour) { 1.0 } else { -1.0 };
            let door = &mut self.doors[colour.index()];
            *door = (*door + way * seconds / DOOR_SECONDS).clamp(0.0, 1.0);
        }
        self.figure = point(self.game.player()).lerp(self.figure, (-30.0 * seconds).exp());
    }

    fn buttons(&self, _options: &Options) -> Vec<Button<Input>> {
        let area = |x| Rect::new(x, 552.0, 140.0, 44.0);
        let mut buttons = vec![
            Button::play(area(334.0), "Undo", Input::Undo),
            Button::play(area(486.0), "Restart", Input::Restart),
        ];
        buttons.extend(match self.game.phase() {
            Phase::Playing => None,
            Phase::LevelWon => Some(Button::play(BANNER_BUTTON, "Next", Input::Next).lit(true)),
            Phase::Finished => Some(Button::play(BANNER_BUTTON, "Again", Input::Next).lit(true)),
        });
        buttons
    }

    fn tap(&self, at: Vec2, _options: &Options) -> Option<Input> {
        let ((corner, size), map) = (self.layout(), self.game.level().map());
        let world = (at - corner) / size * map.tile_size() as f32;
        let tile = map.world_to_tile(world.x.into(), world.y.into());
        map.is_inside(tile).then_some(Input::Tap(tile))
    }

    fn draw_board(&self, _options: &Options) {
        for (at, tile, is_lighter) in self.ground() {
            self.draw_ground(self.area(point(at)), tile, is_lighter);
        }
        for area in self.game.boxes().map(|at| self.area(point(at))) {
            paint::tile(paint::inset(area, area.w * 0.13), 5.0, WOOD);
            let lid = paint::inset(area, area.w * 0.28).offset(vec2(0.0, area.w * -0.05));
            paint::rounded(lid, 3.0, paint::mix(WOOD, NIGHT, 0.2));
        }
        let area = self.area(self.figure);
        paint::disc(area.center(), area.w * 0.34, AMBER);
        for side in [-0.12, 0.12] {
            paint::disc(area.center() + vec2(side, -0.05) * area.w, area.w * 0.05, NIGHT);
        }
    }

    fn draw_figures(&self, _options: &Options, is_in_control: bool) {
        let (game, middle) = (&self.game, ROOM.center().x);
        let place = format!("LEVEL {} OF {}", game.level_index() + 1, game.levels().len());
        paint::centred(&place, vec2(middle, 76.0), 16.0, MUTED);
        paint::centred(game.level().title(), vec2(middle, 102.0), 32.0, INK);
        paint::figure("MOVES", game.moves(), vec2(70.0, 76.0));
        paint::figure("TOTAL", game.total_moves(), vec2(890.0, 76.0));
        match game.phase() {
            Phase::LevelWon if is_in_control => {
                paint::banner("Way out!", &format!("{} moves", game.moves()));
            }
            Phase::Finished if is_in_control => {
                paint::banner("All done!", &format!("{} moves in all", game.total_moves()));
            }
            _ => {}
        }
    }

    fn describe(&self) -> Value {
        let game = &self.game;
        json!({
            "level": game.level_index() + 1,
            "phase": game.phase(),
            "player": [game.player().x, game.player().y],
            "moves": game.moves(),
            "total_moves": game.total_moves(),
            "doors": self.doors[..4],
            "floor": String::from_iter(self.ground().map(|(.., light)| if light { '1' } else { '0' })),
        })
    }

    fn exact(&self) -> String {
        format!("{:?}", self.game)
    }
}
