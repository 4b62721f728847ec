//! The four games, each with a small picture of itself.

use macroquad::prelude::{Rect, vec2};
use playproof_core::keys::{Choice, MENU};

use crate::button::is_under_mouse;
use crate::events::Event;
use crate::games::{Blocks, Cabinet, Maze, Puzzle, Stackup, Title};
use crate::options::Options;
use crate::paint::{self, AMBER, INK, MUTED, NIGHT, PANEL, RAISED, STAGE};

struct Card {
    title: Title,
    name: &'static str,
    blurb: &'static str,
    draw_board: Box<dyn Fn()>,
}

impl Card {
    fn of<C: Cabinet>() -> Self {
        let mut cabinet = C::posed();
        cabinet.animate(60.0);
        let draw_board = Box::new(move || cabinet.draw_board(&Options::default()));
        Card { title: C::TITLE, name: C::NAME, blurb: C::BLURB, draw_board }
    }
}

pub struct Menu {
    cards: [Card; 4],
    selected: usize,
}

fn card_area(place: usize) -> Rect {
    Rect::new(24.0 + 464.0 * (place % 2) as f32, 120.0 + 244.0 * (place / 2) as f32, 448.0, 228.0)
}

impl Menu {
    pub fn new() -> Self {
        let cards =
            [Card::of::<Stackup>(), Card::of::<Maze>(), Card::of::<Puzzle>(), Card::of::<Blocks>()];
        Menu { cards, selected: 0 }
    }

    /// The game that the event starts, if any.
    pub fn handle(&mut self, event: &Event) -> Option<Title> {
        let count = self.cards.len();
        let choice = match event {
            Event::Press(name) => MENU.find(name)?,
            Event::Tap(at) => Choice::Game((0..count).find(|&it| card_area(it).contains(*at))?),
            _ => return None,
        };
        self.selected = match choice {
            Choice::Previous => (self.selected + count - 1) % count,
            Choice::Next => (self.selected + 1) % count,
            Choice::Play => self.selected,
            Choice::Game(place) => place,
        };
        matches!(choice, Choice::Play | Choice::Game(_)).then(|| self.cards[self.selected].title)
    }

    pub fn draw(&self) {
        let middle = STAGE.center().x;
        paint::centred("Playproof arcade", vec2(middle, 52.0), 64.0, INK);
        paint::centred("Four small games, tested hard", vec2(middle, 94.0), 16.0, MUTED);
        paint::centred("Arrows and Enter, 1 to 4, or tap a game", vec2(middle, 618.0), 16.0, MUTED);
        for (place, card) in self.cards.iter().enumerate() {
            let area = card_area(place);
            let rim = if place == self.selected { AMBER } else { RAISED };
            paint::rounded(area, 16.0, rim);
            let face = if is_under_mouse(area) { RAISED } else { PANEL };
            paint::rounded(paint::inset(area, 2.0), 14.0, face);
            let screen = Rect::new(area.x + 12.0, area.y + 12.0, 260.0, 204.0);
            paint::rounded(screen, 8.0, NIGHT);
            let left = screen.right() + 16.0;
            paint::text(&(place + 1).to_string(), vec2(left, area.y + 30.0), 16.0, AMBER);
            for (row, word) in card.name.split(' ').enumerate() {
                paint::text(word, vec2(left, area.y + 60.0 + 28.0 * row as f32), 32.0, INK);
            }
            for (row, line) in card.blurb.lines().enumerate() {
                paint::text(line, vec2(left, area.y + 160.0 + 20.0 * row as f32), 16.0, MUTED);
            }
            paint::look(screen.center() - vec2(0.0, 4.0), 0.37);
            (card.draw_board)();
            paint::look(STAGE.center(), 1.0);
        }
    }
}
