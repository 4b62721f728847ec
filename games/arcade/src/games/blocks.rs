//! Falling blocks: the well, a shadow where the piece will land, and the next piece.

use macroquad::prelude::{Color, Rect, Vec2, vec2};
use playproof_core::blocks::{self, Board, HEIGHT, Input, Piece, Shape, Shipped, WIDTH};
use playproof_core::keys::{self, Keys};
use playproof_reports::script::Start;
use serde_json::{Value, json};

use super::{Cabinet, Title};
use crate::button::Button;
use crate::options::Options;
use crate::paint::{
    self, AMBER, BOARD, COBALT, CORAL, LILAC, MINT, MUTED, PANEL, RAISED, SKY, TANGERINE,
};

const CELL_PIXELS: f32 = 25.0;

/// The middles of the columns of figures on either side of the well.
const LEFT_COLUMN: f32 = 236.0;
const RIGHT_COLUMN: f32 = 724.0;

pub struct Blocks {
    game: blocks::Blocks,
    /// The cleared lines that have already been shown.
    lines_seen: u32,
    /// How many were last cleared at once.
    cleared: u32,
    /// Fades from 1 after that.
    glow: f32,
}

fn colour(shape: Shape) -> Color {
    match shape {
        Shape::I => SKY,
        Shape::O => AMBER,
        Shape::T => LILAC,
        Shape::S => MINT,
        Shape::Z => CORAL,
        Shape::J => COBALT,
        Shape::L => TANGERINE,
    }
}

fn well() -> Rect {
    paint::around(BOARD.center(), vec2(WIDTH as f32, HEIGHT as f32) * CELL_PIXELS)
}

fn cell_area(corner: Vec2, [x, y]: [i32; 2]) -> Rect {
    let middle = corner + (vec2(x as f32, y as f32) + 0.5) * CELL_PIXELS;
    paint::around(middle, Vec2::splat(CELL_PIXELS - 2.0))
}

impl Blocks {
    /// The areas of a piece's cells, less those still above the well.
    fn areas(&self, piece: Piece) -> impl Iterator<Item = Rect> {
        let cells = self.game.cells(piece).into_iter().filter(|&[_, y]| y >= 0);
        cells.map(|cell| cell_area(well().point(), cell))
    }

    fn draw_next(&self) {
        let (shape, card) =
            (self.game.next(), paint::around(vec2(RIGHT_COLUMN, 150.0), vec2(140.0, 116.0)));
        paint::rounded(card, 12.0, PANEL);
        paint::centred("NEXT", vec2(RIGHT_COLUMN, card.y + 20.0), 16.0, MUTED);
        let areas = shape.offsets(0).map(|cell| cell_area(Vec2::ZERO, cell));
        let whole = areas.iter().fold(areas[0], |whole, area| whole.combine_with(*area));
        for area in areas {
            let shift = card.center() + vec2(0.0, 12.0) - whole.center();
            paint::tile(area.offset(shift), 4.0, colour(shape));
        }
    }
}

impl Cabinet for Blocks {
    type Input = Input;

    const TITLE: Title = Title::Blocks;
    const NAME: &str = "Falling blocks";
    const BLURB: &str = "Fill rows before\nthe pile reaches\nthe top.";
    const HELP: &str = "Left, Right move   Up or X, Z turn   Down lowers   Space drops";
    const KEYS: Keys<Input> = keys::BLOCKS;

    fn new(start: &Start) -> Option<Self> {
        let game = blocks::Blocks::with_rules(Shipped, start.seed, Board::numbered(start.level)?);
        Some(Blocks { game, lines_seen: 0, cleared: 0, glow: 0.0 })
    }

    fn posed() -> Self {
        let mut game = Self::on_level(1).expect("there is a board with a well");
        game.tick(6.0);
        game
    }

    fn input(&mut self, input: Input) {
        self.game.apply(input);
    }

    fn tick(&mut self, seconds: f64) {
        self.game.advance(seconds);
    }

    fn is_running(&self) -> bool {
        !self.game.is_over()
    }

    fn ending(&self) -> Option<(&'static str, String)> {
        let detail = || format!("Lines {}, score {}", self.game.lines(), self.game.score());
        self.game.is_over().then(|| ("Game over", detail()))
    }

    fn animate(&mut self, seconds: f32) {
        self.glow = (self.glow - seconds).max(0.0);
        if self.game.lines() > self.lines_seen {
            (self.cleared, self.glow) = (self.game.lines() - self.lines_seen, 1.0);
            self.lines_seen = self.game.lines();
        }
    }

    fn buttons(&self, _options: &Options) -> Vec<Button<Input>> {
        let pads = [
            (
                LEFT_COLUMN,
                [("Left", Input::Left), ("Right", Input::Right), ("Down", Input::SoftDrop)],
            ),
            (
                RIGHT_COLUMN,
                [("Turn back", Input::TurnBack), ("Turn", Input::Turn), ("Drop", Input::HardDrop)],
            ),
        ];
        let places = [(-92.0, 450.0, 88.0), (4.0, 450.0, 88.0), (-92.0, 522.0, 184.0)];
        let buttons = pads.into_iter().flat_map(|(middle, pad)| {
            pad.into_iter().zip(places).map(move |((label, input), (x, y, width))| {
                Button::play(Rect::new(middle + x, y, width, 64.0), label, input)
            })
        });
        buttons.collect()
    }

    fn draw_board(&self, _options: &Options) {
        paint::rounded(paint::inset(well(), -8.0), 12.0, paint::mix(RAISED, AMBER, self.glow));
        paint::rounded(paint::inset(well(), -4.0), 8.0, PANEL);
        for cell in (0..HEIGHT).flat_map(|y| (0..WIDTH).map(move |x| [x, y])) {
            let area = cell_area(well().point(), cell);
            match self.game.board().shape_at(cell) {
                Some(shape) => paint::tile(area, 4.0, colour(shape)),
                None => paint::fill(paint::around(area.center(), Vec2::splat(3.0)), RAISED),
            }
        }
        if let Some((piece, landing)) = self.game.piece().zip(self.game.landing()) {
            let colour = colour(piece.shape);
            for area in self.areas(landing) {
                paint::rounded(area, 4.0, paint::mix(PANEL, colour, 0.6));
                paint::rounded(paint::inset(area, 2.0), 3.0, PANEL);
            }
            self.areas(piece).for_each(|area| paint::tile(area, 4.0, colour));
        }
    }

    fn draw_figures(&self, _options: &Options, _is_in_control: bool) {
        let game = &self.game;
        paint::figure("SCORE", game.score(), vec2(LEFT_COLUMN, 112.0));
        paint::figure("LINES", game.lines(), vec2(LEFT_COLUMN, 192.0));
        paint::figure("LEVEL", game.level(), vec2(LEFT_COLUMN, 272.0));
        self.draw_next();
        let cheer =
            if self.cleared == 1 { "Line!".to_owned() } else { format!("{} lines!", self.cleared) };
        paint::centred(&cheer, vec2(RIGHT_COLUMN, 290.0), 32.0, AMBER.with_alpha(self.glow));
    }

    fn describe(&self) -> Value {
        let game = &self.game;
        json!({
            "piece": game.piece(),
            "pieces_locked": game.pieces_locked(),
            "lines": game.lines(),
            "score": game.score(),
        })
    }

    fn exact(&self) -> String {
        format!("{:?}", self.game)
    }
}
