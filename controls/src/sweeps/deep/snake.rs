//! Snake: past twelve segments, the food may appear under the snake.

use playproof::{Dice, Game};
use serde::{Deserialize, Serialize};

use super::{DeepGame, Version};

const SIDE: i8 = 10;
const MOVE_SECONDS: f64 = 0.1;

/// The broken version tests only this many segments when it places the food.
const SEGMENTS_TESTED: usize = 12;

type Tile = (i8, i8);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heading(i8, i8);

/// A snake in a walled field.
#[derive(Clone, Serialize)]
pub struct Snake {
    seconds: f64,
    head: Tile,
    heading: Heading,
    body: Vec<Tile>,
    food: Tile,
    score: u32,
    is_over: bool,
    #[serde(skip)]
    owed_seconds: f64,
    #[serde(skip)]
    dice: Dice,
    #[serde(skip)]
    version: Version,
}

impl Snake {
    fn towards(&self, Heading(across, down): Heading) -> Option<Tile> {
        let to = (self.head.0 + across, self.head.1 + down);
        let is_inside = (0..SIDE).contains(&to.0) && (0..SIDE).contains(&to.1);
        (is_inside && !self.body.contains(&to)).then_some(to)
    }

    fn advance(&mut self) {
        let Some(to) = self.towards(self.heading) else { return self.is_over = true };
        self.body.insert(0, std::mem::replace(&mut self.head, to));
        if to != self.food {
            self.body.pop();
            return;
        }
        self.score += 10;
        let tested = if self.version == Version::Broken { SEGMENTS_TESTED } else { usize::MAX };
        let tiles = (0..SIDE * SIDE).map(|tile| (tile % SIDE, tile / SIDE));
        let free =
            tiles.filter(|&it| it != to && !self.body.iter().take(tested).any(|&part| part == it));
        match self.dice.pick(&Vec::from_iter(free)) {
            Some(&tile) => self.food = tile,
            None => self.is_over = true,
        }
    }
}

impl Game for Snake {
    type Input = Heading;
    type View = Snake;

    fn input(&mut self, heading: &Heading) {
        if self.body[0] != (self.head.0 + heading.0, self.head.1 + heading.1) {
            self.heading = *heading;
        }
    }

    fn tick(&mut self, seconds: f64) {
        (self.seconds, self.owed_seconds) = (self.seconds + seconds, self.owed_seconds + seconds);
        while self.owed_seconds >= MOVE_SECONDS && !self.is_over {
            self.owed_seconds -= MOVE_SECONDS;
            self.advance();
        }
    }

    fn view(&mut self) -> Snake {
        self.clone()
    }
}

impl DeepGame for Snake {
    const NAME: &str = "snake";
    const IS_TURN_BASED: bool = false;

    fn new(version: Version, seed: u64) -> Self {
        let (seconds, score, is_over, owed_seconds) = Default::default();
        let (head, heading, body, dice) = ((4, 4), Heading(1, 0), vec![(3, 4)], Dice::new(seed));
        Snake {
            seconds,
            head,
            heading,
            body,
            food: (7, 4),
            score,
            is_over,
            owed_seconds,
            dice,
            version,
        }
    }

    fn inputs() -> Vec<Heading> {
        vec![Heading(1, 0), Heading(-1, 0), Heading(0, 1), Heading(0, -1)]
    }

    fn holds(_: &Snake, now: &Snake) -> bool {
        !now.body.contains(&now.food)
    }

    fn expert(&self) -> Option<Heading> {
        let distance = |heading: &Heading| {
            let to = self.towards(*heading)?;
            Some(to.0.abs_diff(self.food.0) + to.1.abs_diff(self.food.1))
        };
        let headings = [self.heading].into_iter().chain(Self::inputs());
        let best = headings.min_by_key(|heading| distance(heading).unwrap_or(u8::MAX));
        best.filter(|best| *best != self.heading && !self.is_over && distance(best).is_some())
    }
}
