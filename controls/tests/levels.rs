//! Each claim about a level, on a vault that breaks it and on one that does not.

use std::fs;

use playproof::search::{Level, LevelVerdict, Rules};
use playproof::{CheckResult, Game, Outcome, Start, Suite};
use serde::Serialize;

/// A corridor: `@` the start, `k` a key, `D` a door that needs it, `E` the exit, `>` a ledge that
/// cannot be climbed from the right, `!` a crash, `~` ice that breaks when crossed twice.
#[derive(Clone)]
struct Vault {
    plan: &'static str,
    hero: Hero,
    crossings: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
struct Hero {
    at: usize,
    has_key: bool,
}

fn step(plan: &str, hero: Hero, step: i8) -> Hero {
    let at = hero.at.wrapping_add_signed(step.into());
    match plan.as_bytes().get(at) {
        None => hero,
        Some(b'D') if !hero.has_key => hero,
        Some(b'>') if step < 0 => hero,
        Some(b'!') => panic!("the floor is missing"),
        Some(&tile) => Hero { at, has_key: hero.has_key || tile == b'k' },
    }
}

impl Game for Vault {
    type Input = i8;
    type View = Hero;

    fn input(&mut self, &input: &i8) {
        let next = step(self.plan, self.hero, input);
        self.crossings += u8::from(self.plan.as_bytes()[next.at] == b'~');
        if self.crossings < 2 {
            self.hero = next;
        }
        self.crossings = self.crossings.min(2);
    }

    fn tick(&mut self, _seconds: f64) {}

    fn view(&mut self) -> Hero {
        self.hero
    }
}

struct Compact(&'static str);

impl Rules for Compact {
    type State = Hero;
    type Input = i8;

    fn moves(&self, hero: &Hero, mut play: impl FnMut(i8, Hero)) {
        [-1, 1].into_iter().for_each(|input| play(input, step(self.0, *hero, input)));
    }

    fn is_won(&self, hero: &Hero) -> bool {
        self.0.as_bytes()[hero.at] == b'E'
    }
}

type Claims = Level<i8, Hero, Hero>;

fn vault(plan: &'static str) -> impl Fn(&Start) -> Vault {
    let hero = Hero { at: plan.find('@').unwrap(), has_key: false };
    move |_| Vault { plan, hero, crossings: 0 }
}

fn replayed(plan: &'static str) -> Claims {
    Level::new([-1, 1], |hero| *hero, move |hero| Compact(plan).is_won(hero))
}

fn run(plan: &'static str, level: Claims) -> CheckResult {
    Suite::new("vault", vault(plan)).level("cellar", level).results().remove(0)
}

/// The result, which must be the same by replay, by clone and on the fast path.
fn check(plan: &'static str, claims: impl Fn(Claims) -> Claims) -> CheckResult {
    let result = run(plan, claims(replayed(plan)));
    assert_eq!(run(plan, claims(replayed(plan).clones::<Vault>())), result);
    assert_eq!(run(plan, claims(replayed(plan).rules(move |_| Compact(plan)))), result);
    result
}

#[track_caller]
fn failure(result: CheckResult) -> String {
    assert_eq!(result.outcome, Outcome::Failed, "{}", result.message);
    result.message
}

#[track_caller]
fn headline(result: CheckResult) -> String {
    failure(result).lines().next().unwrap().to_owned()
}

#[track_caller]
fn pass(result: CheckResult) -> String {
    assert_eq!(result.outcome, Outcome::Passed, "{}", result.message);
    result.message
}

const SOUND: &str = "k@DE";

#[test]
fn a_sound_level_passes_with_its_numbers() {
    let result = check(SOUND, |it| it.par(4).shortest_solutions(1).states(5).never_stuck());
    assert_eq!(result.evidence.level.as_ref().unwrap().to_string(), result.message);
    assert_eq!(pass(result), "solved in 4 moves, 1 shortest solution, 5 states, 0 dead");
}

#[test]
fn a_key_behind_its_door_makes_the_level_unsolvable() {
    let result = check(".@DkE", |it| it.par(4).states(5));
    assert_eq!(result.evidence.level.as_ref().unwrap().verdict, LevelVerdict::Unsolvable);
    assert_eq!(failure(result), "cellar is unsolvable: no win among its 2 states");
}

#[test]
fn a_level_can_be_meant_to_be_unsolvable() {
    assert_eq!(pass(check(".@DkE", Level::unsolvable)), "unsolvable, 2 states");
    assert_eq!(
        headline(check(SOUND, Level::unsolvable)),
        "cellar must be unsolvable, but is won in 4 moves"
    );
}

#[test]
fn a_ledge_before_the_key_is_a_soft_lock() {
    assert_eq!(
        failure(check("k@>.DE", Level::never_stuck)),
        "cellar can no longer be won after 2 moves (1 of 9 states are dead)
  1. 1    at: 1 -> 2
  2. 1    at: 2 -> 3"
    );
    pass(check("@k>.DE", Level::never_stuck));
}

#[test]
fn a_par_must_be_the_optimum() {
    assert_eq!(
        failure(check("k@.E", |it| it.par(4))),
        "cellar has a shortcut: 2 moves, where its par is 4
  1. 1    at: 1 -> 2
  2. 1    at: 2 -> 3"
    );
    assert_eq!(
        headline(check("k.@DE", |it| it.par(4).stop_at_first_win())),
        "cellar cannot be won in its par of 4: it takes 6 moves"
    );
    pass(check(SOUND, |it| it.par(4).stop_at_first_win()));
}

#[test]
fn every_wrong_count_is_named() {
    assert_eq!(
        failure(check("E@E", |it| it.shortest_solutions(1).states(2).dead_states(3))),
        "cellar has 2 shortest solutions, not 1
cellar has 3 states, not 2
cellar has 0 dead states, not 3"
    );
}

#[test]
fn an_invariant_fails_with_its_shortest_counterexample() {
    let claims = |it: Claims| it.always("door_needs_key", |hero| hero.at < 2 || hero.has_key);
    assert_eq!(
        failure(check("k@.E", claims)),
        "door_needs_key broke in cellar after 1 move\n  1. 1    at: 1 -> 2"
    );
    pass(check(SOUND, claims));
}

#[test]
fn a_rule_for_moves_also_sees_those_that_lead_back() {
    let claims = |it: Claims| it.each_move("no_way_back", |was, now| was.at < now.at);
    assert_eq!(headline(check("@.E", claims)), "no_way_back broke in cellar on move 2");
    pass(check("@E", claims));
}

#[test]
fn an_idea_must_be_in_every_solution_not_only_the_shortest() {
    let by_state = |it: Claims| it.needs("the key", |hero| hero.has_key);
    let by_move = |it: Claims| it.needs_move("the key", |was, now| was.has_key != now.has_key);
    for claims in [by_state, by_move] {
        assert_eq!(
            headline(check("Ek@..E", claims)),
            "cellar can be won without the key, in 3 moves"
        );
        pass(check("Ek@.DE", claims));
    }
    assert_eq!(
        failure(check(SOUND, |it| it.needs("empty hands", |hero| !hero.has_key))),
        "empty hands holds at the start of cellar, so every solution would pass `needs`"
    );
}

#[test]
fn giving_up_is_never_a_pass_even_after_a_win_was_found() {
    let plan = "......@E";
    let result = check(plan, |it| it.states_max(7));
    assert_eq!(result.evidence.level.as_ref().unwrap().verdict, LevelVerdict::GaveUp);
    assert_eq!(
        failure(result),
        "the search of cellar gave up at the limit of 7 states, 5 moves deep, so nothing is \
         proved: raise the limit, or take counters and history out of the state"
    );
    pass(check(plan, |it| it.states_max(8)));
    assert!(failure(check(plan, |it| it.bytes_max(100))).contains("the limit of 100 bytes"));
    assert!(failure(check("@......", |it| it.unsolvable().states_max(3))).contains("gave up"));
}

#[test]
fn a_panic_comes_with_the_moves_that_cause_it() {
    let message = failure(check("!.@E", |it| it));
    assert!(message.starts_with("the game panicked in cellar: the floor is missing (at "));
    assert!(message.ends_with("\n  1. -1    at: 2 -> 1\n  2. -1"), "{message}");
}

#[test]
fn a_state_that_leaves_something_out_is_not_believed() {
    let plan = "@~..E";
    assert_eq!(
        headline(run(plan, replayed(plan).never_stuck())),
        "the search of cellar and the game disagree, so its state leaves out something that matters"
    );
}

#[test]
fn rules_that_have_drifted_from_the_game_are_not_believed() {
    // The rules lack a door that the game has, and then have a ledge that it lacks.
    for (game, rules) in [(SOUND, "k@.E"), ("@...E", "@.>.E")] {
        assert_eq!(
            headline(run(game, replayed(game).rules(move |_| Compact(rules)))),
            "the search of cellar and the game disagree, so its state leaves something out, or \
             its rules are not the game's"
        );
    }
}

#[test]
fn a_game_that_differs_between_builds_is_not_believed() {
    let builds = std::sync::atomic::AtomicUsize::new(0);
    let build = move |start: &Start| {
        let is_odd = builds.fetch_add(1, std::sync::atomic::Ordering::Relaxed) % 2 == 1;
        vault(if is_odd { ".@.E" } else { "@..E" })(start)
    };
    let result = Suite::new("vault", build).level("cellar", replayed("@..E")).results().remove(0);
    assert!(failure(result).contains("the game is not deterministic"));
}

#[test]
fn settings_that_could_prove_nothing_fail() {
    let no_inputs = Level::new([], |hero: &Hero| *hero, |_| false).unsolvable();
    assert_eq!(failure(run(SOUND, no_inputs)), "cellar has no inputs to try");
    let claims: [fn(Claims) -> Claims; _] = [
        |it| it.never_stuck(),
        |it| it.states(5),
        |it| it.shortest_solutions(1),
        |it| it.always("anything", |_| true),
        |it| it.each_move("anything", |_, _| true),
        |it| it.needs("the key", |hero| hero.has_key),
    ];
    for claim in claims {
        assert_eq!(
            failure(check(SOUND, |it| claim(it.stop_at_first_win()))),
            "cellar stops at the first win, but makes a claim about every state"
        );
    }
    assert_eq!(
        failure(check("@DE", |it| it.unsolvable().par(2))),
        "cellar is meant to be unsolvable, but makes a claim about its solutions"
    );
}

#[test]
fn a_control_is_searched_through_its_own_game_and_must_be_seen_to_break() {
    let level = replayed(SOUND).rules(|_| Compact(SOUND)).clones::<Vault>().par(4);
    let results = Suite::new("vault", vault(SOUND))
        .level("cellar", level)
        .control("no_door", "cellar", vault("k@.E"))
        .control("same", "cellar", vault(SOUND))
        .control("crashes", "cellar", vault("!@DE"))
        .results();
    let outcomes: Vec<_> = results.iter().map(|result| result.outcome).collect();
    assert_eq!(outcomes, [Outcome::Passed, Outcome::Passed, Outcome::Failed, Outcome::Failed]);
    assert_eq!(results[1].message, "cellar has a shortcut: 2 moves, where its par is 4");
}

#[test]
fn a_game_that_acts_in_its_update_gets_a_frame_after_each_input() {
    struct Queued(Vault, Option<i8>);
    impl Game for Queued {
        type Input = i8;
        type View = Hero;
        fn input(&mut self, input: &i8) {
            self.1 = Some(*input);
        }
        fn tick(&mut self, _seconds: f64) {
            self.1.take().inspect(|input| self.0.input(input));
        }
        fn view(&mut self) -> Hero {
            self.0.hero
        }
    }
    let suite = Suite::new("vault", |start| Queued(vault(SOUND)(start), None));
    pass(suite.level("cellar", replayed(SOUND).frame_seconds(0.1).par(4)).results().remove(0));
}

#[test]
fn a_recorded_solution_tells_what_an_edit_did() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("cellar.replay");
    let told = |plan| {
        let message = headline(check(plan, |it| it.recorded_in(folder.path())));
        message.replace(&file.to_string_lossy().replace('\\', "/"), "FILE")
    };
    let record = "run the test with PLAYPROOF_RECORD=1";
    assert_eq!(told(SOUND), format!("no solution is recorded in FILE: {record}"));
    assert!(!file.exists());

    fs::write(&file, "playproof replay 1\ninput -1\ninput 1 x3\nend\n").unwrap();
    pass(check(SOUND, |it| it.recorded_in(folder.path())));
    assert_eq!(told(".@DE"), "cellar is unsolvable: no win among its 2 states");
    assert_eq!(
        told("k@.E"),
        format!("cellar has a shortcut: 2 moves, where FILE has 4; if that is meant, {record}")
    );
    assert_eq!(
        told("k.@DE"),
        format!(
            "cellar is no longer won by FILE, and now takes 6 moves; if that is meant, {record}"
        )
    );

    let shown = |plan| failure(check(plan, |it| it.recorded_in(folder.path()))).lines().count();
    assert_eq!(shown("k@.E"), 3, "the news, and the two moves of the shortcut");

    fs::write(&file, "playproof replay 1\ninput -1\ninput 3\nend\n").unwrap();
    assert_eq!(told(SOUND), "FILE wins in 2 moves, with steps that the search does not try");
    fs::write(&file, "playproof replay 1\nstart {\"level\":3}\nend\n").unwrap();
    assert_eq!(told(SOUND), format!("FILE has another start than cellar: {record}"));
    fs::write(&file, "playproof replay 1\ninput \"Left\"\nend\n").unwrap();
    assert!(told(SOUND).starts_with("FILE:2: "));
    fs::remove_file(&file).and_then(|()| fs::create_dir(&file)).unwrap();
    assert!(told(SOUND).starts_with("cannot read FILE: "));
}
