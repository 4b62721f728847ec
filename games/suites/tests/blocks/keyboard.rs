//! From a key as the browser spells it to what happens in the game. The arcade uses these tables.

use std::fmt::Debug;

use playproof::{Game, Start, Suite};
use playproof_core::blocks::Blocks;
use playproof_core::keys::controls::name_by_length_first;
use playproof_core::keys::{self, Keys, name_of};

type Namer = fn(&str) -> Option<String>;

/// Falling blocks, played by keys. The view is the number of pieces locked.
struct Typed(Blocks, Namer);

impl Game for Typed {
    type Input = String;
    type View = u32;

    fn input(&mut self, key: &String) {
        if let Some(input) = self.1(key).and_then(|name| keys::BLOCKS.find(&name)) {
            self.0.apply(input);
        }
    }

    fn tick(&mut self, seconds: f64) {
        self.0.advance(seconds);
    }

    fn view(&mut self) -> u32 {
        self.0.pieces_locked()
    }
}

fn named_by(namer: Namer) -> impl Fn(&Start) -> Typed {
    move |start| Typed(Blocks::new(start.seed), namer)
}

/// What every key of a keyboard does, as `keys=input`, with a `*` on those that repeat.
fn layout<I: Copy + Debug>(table: Keys<I>) -> String {
    let named = "ArrowLeft ArrowRight ArrowUp ArrowDown Enter Escape Backspace Shift Tab F1 F2 F3";
    let keyboard = named.split(' ').map(str::to_owned).chain((' '..='`').map(String::from));
    let mut rows: Vec<(Vec<String>, String)> = Vec::new();
    for name in keyboard.filter_map(|key| name_of(&key)) {
        let Some(input) = table.find(&name) else { continue };
        let input = format!("{input:?}{}", if table.repeats(&name) { "*" } else { "" });
        match rows.iter_mut().find(|row| row.1 == input) {
            Some((names, _)) => names.push(name),
            None => rows.push((vec![name], input)),
        }
    }
    let rows = rows.iter().map(|(names, input)| format!("{}={input}", names.join(",")));
    Vec::from_iter(rows).join(" ")
}

pub fn suite() -> Suite<String, u32> {
    Suite::new("keyboard", named_by(name_of))
        .scenario("space_hard_drops", |play| assert_eq!(play.input(" ".to_owned()), 1))
        .scenario("a_character_is_its_own_name_in_either_case", |_| {
            let names = ["a", "A", "É", "Shift", ""].map(name_of);
            let expected = [Some("a"), Some("a"), Some("é"), None, None];
            assert_eq!(names.each_ref().map(Option::as_deref), expected);
        })
        .scenario("each_game_has_its_keys", |_| {
            assert_eq!(layout(keys::STACKUP), "space=Drop");
            assert_eq!(layout(keys::MAZE), "left,a=Left right,d=Right up,w=Up down,s=Down");
            assert_eq!(
                layout(keys::PUZZLE),
                "left,a=Step(Left)* right,d=Step(Right)* up,w=Step(Up)* down,s=Step(Down)* \
                 enter,space=Next backspace,u,z=Undo* r=Restart"
            );
            assert_eq!(
                layout(keys::BLOCKS),
                "left,a=Left* right,d=Right* up,w,x=Turn down,s=SoftDrop* space=HardDrop z=TurnBack"
            );
        })
        .scenario("the_arcade_has_its_keys", |_| {
            assert_eq!(
                layout(keys::MENU),
                "left,up,a,w=Previous right,down,d,s=Next enter,space=Play \
                 1=Game(0) 2=Game(1) 3=Game(2) 4=Game(3)"
            );
            assert_eq!(
                layout(keys::COMMANDS),
                "escape,p=Pause f2=SaveReplay f3=OpenReplay .=Step* 0=Computer(None) \
                 1=Computer(Some(12)) 2=Computer(Some(24)) 3=Computer(Some(60)) \
                 4=Computer(Some(120)) 5=Computer(Some(144)) c=Compare m=Menu r=Restart"
            );
        })
        .control("length_before_lookup", "space_hard_drops", named_by(name_by_length_first))
}
