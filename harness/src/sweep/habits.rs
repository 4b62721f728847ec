//! The statistics of a run: when frames come, and which inputs are likely.
//!
//! Evenly random steps undo each other and never do one thing for long. So each run draws a style:
//! a few favourite inputs, how long it holds one, how often it taps between two frames, how long
//! it idles, and how its frames come.

use std::ops::Range;

use crate::dice::{Dice, scramble};

/// How many steps are decided at once. A style lasts a whole number of these.
pub(super) const BLOCK_STEPS: usize = 16;

/// The most favourite inputs that a style has.
const FAVOURITES_MAX: u64 = 16;

/// A chance, in 256ths.
type Odds = u64;

/// The odds of a frame after an input, and after a frame.
const RHYTHMS: [[Odds; 2]; 8] = [
    [256, 0],   // one input in every frame, as from a key that is held
    [256, 128], // quick presses
    [224, 208], // unhurried presses
    [192, 248], // long idling
    [128, 128], // anything
    [128, 32],  // taps shorter than a frame
    [64, 224],  // a flurry, then a pause
    [16, 0],    // hardly any time
];

const BUSY_RHYTHMS: [[Odds; 2]; 3] = [[128, 128], [64, 128], [128, 192]];

/// What one step will be, before it is turned into an input or a frame.
#[derive(Clone, Copy, Default)]
pub(super) struct Decision {
    pub is_frame: bool,
    /// Whether the input is the last one again.
    pub is_held: bool,
    /// Picks the input, as a share of 2^32 of all that there are.
    pub choice: u32,
}

#[derive(Clone)]
pub(super) struct Style {
    rhythm: [Odds; 2],
    /// The odds that an input is the last one again.
    hold: Odds,
    /// The odds that a new input is any at all, and not a favourite.
    stray: Odds,
    /// Choices, some of them several times over.
    favourites: [u32; FAVOURITES_MAX as usize],
    /// The other choices lie in this stretch: where it begins, and its width in 256ths. It wraps around.
    window: (u64, Odds),
    frame_seconds: Range<f64>,
}

impl Style {
    fn roll(frames: Option<&Range<f64>>, dice: &mut Dice) -> Self {
        let steady = |seconds: f64| seconds..seconds;
        let frame_seconds = frames.map_or(0.0..0.0, |range| match dice.below(8) {
            0 => steady(range.start),
            1 => steady(range.end),
            2 => steady((1.0_f64 / 60.0).clamp(range.start, range.end)),
            3 => steady(dice.between(range.clone())),
            _ => range.clone(),
        });
        let (count, salt) = ([1, 2, 2, 3, 4, 6, 8, FAVOURITES_MAX][dice.below(8)], dice.bits());
        let (mut favourites, mut slot) = ([0; FAVOURITES_MAX as usize], 0);
        while slot < FAVOURITES_MAX {
            favourites[slot as usize] = scramble(salt ^ (slot * count / FAVOURITES_MAX)) as u32;
            slot += 1;
        }
        Style {
            rhythm: frames.map_or([0, 0], |_| RHYTHMS[dice.below(RHYTHMS.len())]),
            hold: [0, 0, 0, 64, 128, 192, 230, 248][dice.below(8)],
            stray: [0, 0, 8, 32, 128, 256, 256, 256][dice.below(8)],
            favourites,
            window: (0, 256),
            frame_seconds,
        }
    }

    /// Mostly a style that tries many inputs in many places, and often with long frames.
    fn roving(frames: Option<&Range<f64>>, dice: &mut Dice) -> Self {
        let mut style = Style::roll(frames, dice);
        if dice.chance(0.7) {
            (style.hold, style.stray) = (0, 256);
            style.rhythm = frames.map_or([0, 0], |_| BUSY_RHYTHMS[dice.below(BUSY_RHYTHMS.len())]);
            // Inputs of one kind stand together in a list, and one kind may undo all progress.
            if dice.chance(0.4) {
                style.window = (dice.bits() >> 32, 128 + dice.below(96) as u64);
            }
        }
        if let Some(range) = frames.filter(|_| dice.chance(0.5)) {
            style.frame_seconds = f64::midpoint(range.start, range.end)..range.end;
        }
        style
    }
}

pub(super) struct Habits {
    pub dice: Dice,
    frames: Option<Range<f64>>,
    pub style: Style,
    /// The odds that the style changes before a block.
    restyle: Odds,
    last: Decision,
}

impl Habits {
    /// `frames` is how long a frame may last, or `None` in a turn-based game.
    pub fn new(frames: Option<Range<f64>>, mut dice: Dice) -> Self {
        Habits {
            style: Style::roll(frames.as_ref(), &mut dice),
            restyle: [0, 0, 32, 96][dice.below(4)],
            last: Decision {
                is_frame: dice.chance(0.5),
                is_held: false,
                choice: dice.bits() as u32,
            },
            frames,
            dice,
        }
    }

    /// Keeps this style, or a new one that is made for getting about, until it is told otherwise.
    pub fn adopt(&mut self, style: Option<Style>) {
        self.style = style.unwrap_or_else(|| Style::roving(self.frames.as_ref(), &mut self.dice));
        self.restyle = 0;
    }

    /// Decides the next few steps.
    ///
    /// This is most of what a sweep costs. It has no branches, which would be mispredicted at every
    /// step, and no iterators, which are slow in a dev build.
    pub fn fill(&mut self, block: &mut [Decision; BLOCK_STEPS]) {
        if self.dice.bits() & 255 < self.restyle {
            self.style = Style::roll(self.frames.as_ref(), &mut self.dice);
        }
        let Style {
            rhythm: [after_input, after_frame],
            hold,
            stray,
            ref favourites,
            window: (first, width),
            ..
        } = self.style;
        let (mut is_frame, mut choice, mut at) = (self.last.is_frame, self.last.choice as u64, 0);
        let mut counter = self.dice.bits();
        while at < BLOCK_STEPS {
            // wyrand: half the work of `Dice`.
            counter = counter.wrapping_add(0x2d35_8dcc_aa6c_78a5);
            let wide = (counter as u128).wrapping_mul((counter ^ 0x8bb8_4b93_962e_acc9) as u128);
            let roll = (wide >> 64) as u64 ^ wide as u64;
            let favourite = favourites[((roll >> 24) % FAVOURITES_MAX) as usize] as u64;
            let any = (first + (((roll >> 32) * width) >> 8)) & 0xffff_ffff;
            let new = either((roll >> 16) & 255 < stray, any, favourite);
            let is_held = (roll >> 8) & 255 < hold;
            is_frame = roll & 255 < either(is_frame, after_frame, after_input);
            choice = either(is_frame | is_held, choice, new);
            block[at] = Decision { is_frame, is_held, choice: choice as u32 };
            at += 1;
        }
        self.last = block[BLOCK_STEPS - 1];
    }

    #[inline]
    pub fn has_frames(&self) -> bool {
        self.frames.is_some()
    }

    /// How long the next frame lasts.
    #[inline]
    pub fn frame_seconds(&mut self) -> f64 {
        let Range { start, end } = self.style.frame_seconds;
        let seconds = self.dice.between(start..end);
        // Rounding must not carry a frame out of its range.
        if seconds < end { seconds } else { end }
    }
}

/// `if condition { yes } else { no }`, without a branch.
#[inline(always)]
fn either(condition: bool, yes: u64, no: u64) -> u64 {
    no ^ ((yes ^ no) & (condition as u64).wrapping_neg())
}
