//! A grappling hook slips between two walls that meet at a corner, and takes a gem from a shut room.

use playproof::Game;
use serde::{Deserialize, Serialize};

use super::{DeepGame, Version};

/// `h` is the hook, `*` the gem, and `l` the lever that opens the gate `G`.
const MAP: [&[u8; 16]; 9] = [
    b"################",
    b"#.........#....#",
    b"#.........#..*.#",
    b"#..........#...#",
    b"#...##......#G##",
    b"#...##.........#",
    b"#hh............#",
    b"#hh...........l#",
    b"################",
];
const TILE_PIXELS: f64 = 32.0;
const HALF_WIDTH: f64 = 10.0;

/// The expert's way to the nook from which the hook gets through.
const ROUTE: [([i8; 2], usize); 3] = [([0, 1], 10), ([1, 0], 17), ([1, -1], 8)];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Control {
    Across(i8),
    Down(i8),
    /// In sixteenths of a turn.
    Hook(u8),
}

/// A thief in a hall.
#[derive(Clone, Serialize)]
pub struct Heist {
    at: [f64; 2],
    has_hook: bool,
    is_open: bool,
    has_gem: bool,
    #[serde(skip)]
    way: [i8; 2],
    #[serde(skip)]
    frames: usize,
    #[serde(skip)]
    version: Version,
}

fn tile([x, y]: [f64; 2]) -> u8 {
    MAP[(y / TILE_PIXELS) as usize][(x / TILE_PIXELS) as usize]
}

impl Heist {
    fn is_solid(&self, at: [f64; 2]) -> bool {
        tile(at) == b'#' || (tile(at) == b'G' && !self.is_open)
    }

    fn throw(&mut self, aim: u8) {
        let (down, across) = (f64::from(aim) * std::f64::consts::FRAC_PI_8).sin_cos();
        let mut tip = self.at;
        for _ in 0..80 {
            let next = [tip[0] + 2.0 * across, tip[1] + 2.0 * down];
            let cuts_a_corner = self.version == Version::Fixed && self.is_solid([next[0], tip[1]]);
            if self.is_solid(next) || cuts_a_corner {
                return;
            }
            tip = next;
            self.has_gem |= tile(tip) == b'*';
        }
    }
}

impl Game for Heist {
    type Input = Control;
    type View = Heist;

    fn input(&mut self, control: &Control) {
        match *control {
            Control::Across(way) => self.way[0] = way,
            Control::Down(way) => self.way[1] = way,
            Control::Hook(aim) if self.has_hook => self.throw(aim),
            Control::Hook(_) => {}
        }
    }

    fn tick(&mut self, seconds: f64) {
        let way = self.way.map(f64::from);
        let pixels = 160.0 * seconds / way[0].hypot(way[1]).max(1.0);
        for axis in [0, 1].into_iter().cycle().take(2 * pixels.ceil() as usize) {
            let mut to = self.at;
            to[axis] += way[axis] * pixels / pixels.ceil();
            let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]];
            let is_free =
                |[x, y]: [f64; 2]| !self.is_solid([to[0] + x * HALF_WIDTH, to[1] + y * HALF_WIDTH]);
            if way[axis] != 0.0 && corners.into_iter().all(is_free) {
                self.at = to;
            }
        }
        self.frames += 1;
        self.has_hook |= tile(self.at) == b'h';
        self.is_open |= tile(self.at) == b'l';
        self.has_gem |= tile(self.at) == b'*';
    }

    fn view(&mut self) -> Heist {
        self.clone()
    }
}

impl DeepGame for Heist {
    const NAME: &str = "heist";
    const IS_TURN_BASED: bool = false;

    fn new(version: Version, _seed: u64) -> Self {
        let (has_hook, is_open, has_gem, way, frames) = Default::default();
        Heist { at: [48.0; 2], has_hook, is_open, has_gem, way, frames, version }
    }

    fn inputs() -> Vec<Control> {
        let moves = (-1..=1).flat_map(|way| [Control::Across(way), Control::Down(way)]);
        moves.chain((0..16).map(Control::Hook)).collect()
    }

    fn holds(_: &Heist, now: &Heist) -> bool {
        now.is_open || !now.has_gem
    }

    fn expert(&self) -> Option<Control> {
        let mut ways = ROUTE.iter().flat_map(|&(way, frames)| std::iter::repeat_n(way, frames));
        match ways.nth(self.frames) {
            None => Some(Control::Hook(14)),
            Some([across, _]) if across != self.way[0] => Some(Control::Across(across)),
            Some([_, down]) if down != self.way[1] => Some(Control::Down(down)),
            Some(_) => None,
        }
    }
}
