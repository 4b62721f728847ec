//! Stackup: a tower seen from the side, with a camera that follows its top.

use macroquad::color::hsl_to_rgb;
use macroquad::prelude::{Color, Rect, Vec2, draw_rectangle_lines, vec2};
use playproof_core::keys::{self, Keys};
use playproof_core::stackup::{Block, Shipped, Tap, Tower};
use playproof_reports::script::Start;
use serde_json::{Value, json};

use super::{Cabinet, Title};
use crate::options::Options;
use crate::paint::{self, AMBER, BOARD, INK, MUTED, PANEL};

const PIXELS_PER_UNIT: f32 = 1.55;
const FLOOR_PIXELS: f32 = 30.0;

/// How many floors are in view below the top one.
const FLOORS_IN_VIEW: f32 = 9.0;

/// In floors a second, each second.
const GRAVITY: f32 = 40.0;

/// A slice on its way down.
struct Offcut {
    block: Block,
    floor: usize,
    seconds: f32,
}

pub struct Stackup {
    tower: Tower,
    /// The base, then every block that has landed.
    floors: Vec<Block>,
    offcuts: Vec<Offcut>,
    /// The floor at the foot of the board.
    camera: f32,
    /// Fades from 1 after a perfect drop.
    praise: f32,
}

fn colour(floor: usize) -> Color {
    hsl_to_rgb((0.5 + floor as f32 * 0.028).fract(), 0.72, 0.62)
}

impl Stackup {
    fn area(&self, block: Block, floor: f32) -> Rect {
        let middle = (self.floors[0].left + self.floors[0].right) / 2.0;
        let x = BOARD.center().x + (block.left - middle) as f32 * PIXELS_PER_UNIT;
        let y = BOARD.bottom() - 12.0 - (floor - self.camera + 1.0) * FLOOR_PIXELS;
        Rect::new(x, y, (block.width() as f32 * PIXELS_PER_UNIT).max(1.0), FLOOR_PIXELS - 1.0)
    }

    /// Draws a block, fading it out at the board's upper and lower edges.
    fn draw_block(&self, block: Block, floor: f32, colour: Color) {
        let area = self.area(block, floor);
        let room = (BOARD.bottom() - area.bottom()).min(area.top() - BOARD.top());
        paint::tile(area, 3.0, colour.with_alpha((room / 12.0).clamp(0.0, 1.0)));
    }
}

impl Cabinet for Stackup {
    type Input = Tap;

    const TITLE: Title = Title::Stackup;
    const NAME: &str = "Stackup";
    const BLURB: &str = "Drop the block.\nWhat hangs over\nis sliced off.";
    const HELP: &str = "Space or a tap drops";
    const KEYS: Keys<Tap> = keys::STACKUP;

    fn new(start: &Start) -> Option<Self> {
        let base = Tower::numbered_base(start.level)?;
        let tower = Tower::with_rules(Shipped, base);
        Some(Stackup { tower, floors: vec![base], offcuts: Vec::new(), camera: 0.0, praise: 0.0 })
    }

    fn posed() -> Self {
        let mut game = Self::on_level(0).expect("there is a first level");
        let offsets = [0.0, 7.0, 0.0, -9.0, 0.0, 6.0, -5.0, 0.0, 8.0, 0.0];
        offsets.into_iter().for_each(|offset| game.input(Tap::DropAt(offset)));
        game.tick(0.45);
        game
    }

    fn input(&mut self, tap: Tap) {
        let Some(landing) = self.tower.apply(tap) else { return };
        let (dropped, floor) = (landing.dropped, self.floors.len());
        let slices = landing.kept.map_or(vec![dropped], |kept| {
            vec![Block { right: kept.left, ..dropped }, Block { left: kept.right, ..dropped }]
        });
        let slices = slices.into_iter().filter(|block| block.width() > 0.0);
        self.offcuts.extend(slices.map(|block| Offcut { block, floor, seconds: 0.0 }));
        self.floors.extend(landing.kept);
        self.praise = f32::from(landing.is_perfect);
    }

    fn tick(&mut self, seconds: f64) {
        self.tower.advance(seconds);
    }

    fn is_running(&self) -> bool {
        !self.tower.is_over()
    }

    fn ending(&self) -> Option<(&'static str, String)> {
        let detail = || format!("Height {}, score {}", self.tower.height(), self.tower.score());
        self.tower.is_over().then(|| ("Missed", detail()))
    }

    fn animate(&mut self, seconds: f32) {
        let wanted = (self.tower.height() as f32 - FLOORS_IN_VIEW).max(0.0);
        self.camera = wanted + (self.camera - wanted) * (-6.0 * seconds).exp();
        self.praise = (self.praise - seconds / 0.8).max(0.0);
        self.offcuts.retain_mut(|offcut| {
            offcut.seconds += seconds;
            offcut.seconds < 1.0
        });
    }

    fn tap(&self, _at: Vec2, _options: &Options) -> Option<Tap> {
        Some(Tap::Drop)
    }

    fn draw_board(&self, _options: &Options) {
        paint::rounded(BOARD, 16.0, PANEL);
        for &Offcut { block, floor, seconds } in &self.offcuts {
            let fallen = GRAVITY * seconds * seconds / 2.0;
            self.draw_block(
                block,
                floor as f32 - fallen,
                paint::mix(colour(floor), PANEL, seconds),
            );
        }
        for (floor, &block) in self.floors.iter().enumerate().skip(self.camera as usize) {
            self.draw_block(block, floor as f32, colour(floor));
        }
        let (top, above) = (self.tower.top(), self.floors.len());
        if !self.tower.is_over() {
            self.draw_block(top.shifted(self.tower.offset()), above as f32, colour(above));
        }
        let halo = paint::inset(self.area(top, above as f32 - 1.0), -14.0 * (1.0 - self.praise));
        draw_rectangle_lines(halo.x, halo.y, halo.w, halo.h, 4.0, INK.with_alpha(self.praise));
    }

    fn draw_figures(&self, _options: &Options, is_in_control: bool) {
        let middle = BOARD.center().x;
        paint::centred(&self.tower.score().to_string(), vec2(middle, 124.0), 64.0, INK);
        paint::figure("HEIGHT", self.tower.height(), vec2(70.0, 110.0));
        paint::figure("STREAK", self.tower.streak(), vec2(890.0, 110.0));
        paint::centred("Perfect!", vec2(middle, 180.0), 32.0, AMBER.with_alpha(self.praise));
        if is_in_control && self.tower.height() == 0 {
            paint::centred(
                "Drop the block squarely on the tower",
                vec2(middle, 300.0),
                16.0,
                MUTED,
            );
        }
    }

    fn describe(&self) -> Value {
        let tower = &self.tower;
        json!({
            "height": tower.height(),
            "score": tower.score(),
            "offset": tower.offset(),
            "top": tower.top(),
            "is_over": tower.is_over(),
        })
    }

    fn exact(&self) -> String {
        format!("{:?}", self.tower)
    }
}
