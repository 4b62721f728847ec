//! The maze, alone or beside the `Zone` control, which plays the same frames.

use std::f32::consts::TAU;

use macroquad::prelude::{Color, Rect, Vec2, draw_poly, draw_poly_lines, vec2};
use playproof_core::keys::{self, Command, Keys};
#[cfg(feature = "controls")]
use playproof_core::maze::controls::Zone;
use playproof_core::maze::{self, Direction, Level, Phase, Rules, Shipped, Square, Walker};
use playproof_reports::script::Start;
use serde_json::{Value, json};

use super::{Cabinet, Title};
use crate::button::Button;
use crate::options::Options;
use crate::paint::{self, AMBER, COBALT, CORAL, INK, MINT, MUTED, NIGHT};

/// Where the board goes when it is alone, and where each of a pair does.
const ALONE: Rect = Rect { x: 160.0, y: 104.0, w: 640.0, h: 436.0 };
#[cfg(feature = "controls")]
const ZONE_SIDE: Rect = Rect { x: 16.0, y: 150.0, w: 456.0, h: 360.0 };
const SHIPPED_SIDE: Rect = Rect { x: 488.0, y: 150.0, w: 456.0, h: 360.0 };

/// How many of the latest checks keep their ring.
const RINGS_MAX: usize = 12;

pub struct Maze {
    shipped: Run<Shipped>,
    /// It is always played too, so that it can be shown at any moment.
    #[cfg(feature = "controls")]
    zone: Run<Zone>,
}

/// A game under one set of rules, and where its player last checked for walls and turns.
struct Run<R> {
    game: maze::Maze<R>,
    checks: Vec<Square>,
}

/// Where a level's squares lie on the stage.
#[derive(Clone, Copy)]
struct Grid {
    area: Rect,
    square_pixels: f32,
}

impl Grid {
    fn fit(level: &Level, room: Rect) -> Self {
        let squares = vec2(level.width() as f32, level.height() as f32);
        let square_pixels = (room.size() / squares).min_element().floor().min(64.0);
        Grid { area: paint::around(room.center(), squares * square_pixels), square_pixels }
    }

    fn middle(self, Square { x, y }: Square) -> Vec2 {
        self.area.point() + (vec2(x as f32, y as f32) + 0.5) * self.square_pixels
    }

    /// Half way through a tunnel, a walker comes out on the other side.
    fn place(self, walker: &Walker) -> Vec2 {
        let (x, y) = walker.position();
        let from_corner = (vec2(x as f32, y as f32) + 0.5) * self.square_pixels;
        self.area.point() + from_corner.rem_euclid(self.area.size())
    }
}

fn unit(direction: Direction) -> Vec2 {
    match direction {
        Direction::Up => Vec2::NEG_Y,
        Direction::Left => Vec2::NEG_X,
        Direction::Down => Vec2::Y,
        Direction::Right => Vec2::X,
    }
}

fn squares(level: &Level) -> impl Iterator<Item = Square> {
    (0..level.height()).flat_map(|y| (0..level.width()).map(move |x| Square { x, y }))
}

/// Draws each straight run of walls as one bar, `share` of a square thick.
fn draw_walls(level: &Level, grid: Grid, share: f32, colour: Color) {
    let is_wall = |x, y| x < level.width() && y < level.height() && level.is_wall(Square { x, y });
    let thickness = grid.square_pixels * share;
    let post = |x, y| paint::around(grid.middle(Square { x, y }), Vec2::splat(thickness));
    for Square { x, y } in squares(level).filter(|&square| level.is_wall(square)) {
        for (dx, dy) in [(1, 0), (0, 1)] {
            if !is_wall(x.wrapping_sub(dx), y.wrapping_sub(dy)) {
                let more = (1..).take_while(|step| is_wall(x + dx * step, y + dy * step)).count();
                let bar = post(x, y).combine_with(post(x + dx * more, y + dy * more));
                paint::rounded(bar, thickness * 0.35, colour);
            }
        }
        if is_wall(x + 1, y) && is_wall(x, y + 1) && is_wall(x + 1, y + 1) {
            let between = post(x, y).combine_with(post(x + 1, y + 1));
            paint::fill(paint::inset(between, thickness / 2.0), colour);
        }
    }
}

fn draw_player(middle: Vec2, radius: f32, heading: Direction, along: f32) {
    let gape = 0.08 + 0.6 * (along * TAU / 2.0).cos().abs();
    let rim = (0..=24).map(|point| {
        let angle = gape + (TAU - 2.0 * gape) * point as f32 / 24.0;
        middle + Vec2::from_angle(angle).rotate(unit(heading)) * radius
    });
    paint::fan(middle, rim, AMBER);
}

fn draw_ghost(middle: Vec2, radius: f32, heading: Direction) {
    paint::disc(middle, radius, CORAL);
    paint::fill(Rect::new(middle.x - radius, middle.y, 2.0 * radius, radius * 0.7), CORAL);
    for foot in [-2.0, 0.0, 2.0] {
        paint::disc(middle + vec2(foot / 3.0, 0.7) * radius, radius / 3.0, CORAL);
    }
    for side in [-0.4, 0.4] {
        let eye = middle + vec2(side, -0.15) * radius;
        paint::disc(eye, radius * 0.3, INK);
        paint::disc(eye + unit(heading) * radius * 0.14, radius * 0.16, NIGHT);
    }
}

impl<R: Rules> Run<R> {
    fn new(level: Level, rules: R) -> Self {
        Run { game: maze::Maze::with_rules(level, rules), checks: Vec::new() }
    }

    fn tick(&mut self, seconds: f64) {
        self.game.advance(seconds);
        let player = self.game.player();
        if player.decisions == 0 {
            self.checks.clear();
        } else if self.checks.last() != Some(&player.decided_at) {
            self.checks.push(player.decided_at);
            self.checks.drain(..self.checks.len().saturating_sub(RINGS_MAX));
        }
    }

    fn is_in_a_wall(&self) -> bool {
        self.game.level().is_wall(self.game.player().square)
    }

    fn draw(&self, room: Rect, has_rings: bool) {
        let level = self.game.level();
        let grid = Grid::fit(level, room);
        let size = grid.square_pixels;
        draw_walls(level, grid, 0.72, COBALT);
        draw_walls(level, grid, 0.56, paint::mix(NIGHT, COBALT, 0.22));
        for square in squares(level).filter(|&square| level.has_pellet(square)) {
            let at = grid.middle(square);
            draw_poly(at.x, at.y, 8, size * 0.1, 22.5, paint::mix(INK, AMBER, 0.4));
        }
        for (age, &square) in self.checks.iter().rev().enumerate().filter(|_| has_rings) {
            let (at, alpha) = (grid.middle(square), 1.0 - age as f32 / RINGS_MAX as f32);
            draw_poly_lines(at.x, at.y, 24, size * 0.36, 0.0, 2.0, MINT.with_alpha(alpha));
        }
        let player = self.game.player();
        draw_player(grid.place(player), size * 0.46, player.heading, player.along as f32);
        if let Some(ghost) = self.game.ghost() {
            draw_ghost(grid.place(ghost), size * 0.44, ghost.heading);
        }
    }

    fn draw_figures(&self, room: Rect) {
        let board = Grid::fit(self.game.level(), room).area;
        let y = board.top() - 18.0;
        paint::text(&self.game.score().to_string(), vec2(board.left() + 4.0, y), 32.0, INK);
        for life in 0..self.game.lives() {
            let at = vec2(board.right() - 14.0 - 24.0 * life as f32, y);
            draw_player(at, 9.0, Direction::Right, 0.0);
        }
        if self.is_in_a_wall() {
            paint::centred("In a wall!", vec2(board.center().x, y), 32.0, CORAL);
        }
    }

    fn describe(&self) -> Value {
        let game = &self.game;
        json!({
            "player": game.player().position(),
            "gait": game.player().gait,
            "is_in_a_wall": self.is_in_a_wall(),
            "rings": Vec::from_iter(self.checks.iter().map(|square| [square.x, square.y])),
            "phase": game.phase(),
            "lives": game.lives(),
            "score": game.score(),
        })
    }
}

fn shipped_room(options: &Options) -> Rect {
    if options.compare { SHIPPED_SIDE } else { ALONE }
}

impl Cabinet for Maze {
    type Input = Direction;

    const TITLE: Title = Title::Maze;
    const NAME: &str = "Maze";
    const BLURB: &str = "Eat every pellet,\non a slow computer\nor a fast one.";
    const HELP: &str = "Arrows, WASD or taps steer   0 to 5 pick the computer";
    const KEYS: Keys<Direction> = keys::MAZE;
    const PICKS_COMPUTER: bool = true;

    fn new(start: &Start) -> Option<Self> {
        let level = Level::numbered(start.level)?;
        Some(Maze {
            #[cfg(feature = "controls")]
            zone: Run::new(level.clone(), Zone),
            shipped: Run::new(level, Shipped),
        })
    }

    fn posed() -> Self {
        let mut game = Self::on_level(0).expect("there is a first level");
        game.input(Direction::Down);
        (0..28).for_each(|_| game.tick(0.05));
        game
    }

    fn input(&mut self, direction: Direction) {
        self.shipped.game.steer(direction);
        #[cfg(feature = "controls")]
        self.zone.game.steer(direction);
    }

    fn tick(&mut self, seconds: f64) {
        self.shipped.tick(seconds);
        #[cfg(feature = "controls")]
        self.zone.tick(seconds);
    }

    fn is_running(&self) -> bool {
        #[cfg(feature = "controls")]
        if self.zone.game.phase() == Phase::Playing {
            return self.ending().is_none();
        }
        self.shipped.game.phase() == Phase::Playing
    }

    fn ending(&self) -> Option<(&'static str, String)> {
        let title = match self.shipped.game.phase() {
            Phase::Won => "All eaten!",
            Phase::Lost => "Caught",
            Phase::Ready | Phase::Playing => return None,
        };
        Some((title, format!("Score {}", self.shipped.game.score())))
    }

    fn animate(&mut self, _seconds: f32) {}

    fn buttons(&self, options: &Options) -> Vec<Button<Direction>> {
        let area = |place: u8| Rect::new(112.0 + 104.0 * f32::from(place), 556.0, 96.0, 36.0);
        let computers = (0..=5).filter_map(|digit: u8| {
            let command @ Command::Computer(fps) = keys::COMMANDS.find(&digit.to_string())? else {
                return None;
            };
            let label = fps.map_or("This one".to_owned(), |fps| format!("{fps} fps"));
            Some(Button::command(area(digit), &label, command).lit(options.fps == fps))
        });
        let compare =
            Button::command(area(7), "Compare (C)", Command::Compare).lit(options.compare);
        computers.chain(cfg!(feature = "controls").then_some(compare)).collect()
    }

    /// Steers towards the tap, along whichever axis it is further from the player.
    fn tap(&self, at: Vec2, options: &Options) -> Option<Direction> {
        let game = &self.shipped.game;
        let towards = at - Grid::fit(game.level(), shipped_room(options)).place(game.player());
        let reach = |way: &Direction| unit(*way).dot(towards);
        Direction::ALL.into_iter().max_by(|a, b| reach(a).total_cmp(&reach(b)))
    }

    fn draw_board(&self, options: &Options) {
        self.shipped.draw(shipped_room(options), options.compare);
        #[cfg(feature = "controls")]
        if options.compare {
            self.zone.draw(ZONE_SIDE, true);
        }
    }

    fn draw_figures(&self, options: &Options, is_in_control: bool) {
        let room = shipped_room(options);
        self.shipped.draw_figures(room);
        paint::text("Computer", vec2(40.0, 574.0), 16.0, MUTED);
        if is_in_control && self.shipped.game.phase() == Phase::Ready {
            let top = Grid::fit(self.shipped.game.level(), room).area.top();
            paint::centred("Steer to start", vec2(room.center().x, top - 18.0), 32.0, AMBER);
        }
        #[cfg(feature = "controls")]
        if options.compare {
            self.zone.draw_figures(ZONE_SIDE);
            for (side, label, colour) in [
                (ZONE_SIDE, "Wrong: checks when a frame ends near a middle", CORAL),
                (SHIPPED_SIDE, "Shipped: checks at every middle that it passes", MINT),
            ] {
                paint::centred(label, vec2(side.center().x, 92.0), 16.0, colour);
            }
            let note = "Both get the same keys and the same frames. A ring marks each check.";
            paint::centred(note, vec2(paint::STAGE.center().x, 530.0), 16.0, MUTED);
        }
    }

    fn describe(&self) -> Value {
        #[cfg(feature = "controls")]
        let zone = self.zone.describe();
        #[cfg(not(feature = "controls"))]
        let zone = Value::Null;
        json!({ "shipped": self.shipped.describe(), "zone": zone })
    }

    fn exact(&self) -> String {
        format!("{:?}", self.shipped.game)
    }
}
