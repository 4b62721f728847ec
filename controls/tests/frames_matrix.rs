//! What a matrix promises: its schedules, its verdicts, its messages and its refusals.

use std::sync::{Arc, Mutex};

use playproof::matrix::{Expect, Frames, Matrix, Outcome, Plan, Recording};
use playproof::{CheckResult, Game, Start, Step, Suite};
use playproof_controls::frames::fixed_step::Accumulator;
use serde::Serialize;

/// A game that only notes what it is given. An input is its own time in the script.
#[derive(Clone, Debug, Default, Serialize)]
struct Notes {
    seconds: f64,
    frame: f64,
    longest: f64,
    inputs: u32,
    last_input: f64,
}

impl Game for Notes {
    type Input = f64;
    type View = Notes;

    fn input(&mut self, at: &f64) {
        (self.inputs, self.last_input) = (self.inputs + 1, *at);
    }

    fn tick(&mut self, seconds: f64) {
        assert!(seconds != 7.0, "seven");
        self.seconds += seconds;
        (self.frame, self.longest) = (seconds, self.longest.max(seconds));
    }

    fn view(&mut self) -> Notes {
        self.clone()
    }
}

type NotesPlan = Plan<f64, Notes>;

fn notes() -> Suite<f64, Notes> {
    Suite::new("notes", |_| Notes::default()).runs(1)
}

fn last<V: Serialize + 'static>(suite: Suite<f64, V>) -> CheckResult {
    suite.results().pop().unwrap()
}

fn play(plan: impl FnOnce(NotesPlan) -> NotesPlan) -> CheckResult {
    last(notes().frame_rates("check", plan))
}

#[track_caller]
fn passed(result: CheckResult) -> Matrix {
    assert_eq!(result.outcome, playproof::Outcome::Passed, "{}", result.message);
    result.evidence.matrix.unwrap()
}

fn summaries(result: &CheckResult) -> Vec<String> {
    let rows = &result.evidence.matrix.as_ref().unwrap().rows;
    rows.iter().map(|row| format!("{}: {}", row.name, row.summary())).collect()
}

#[test]
fn the_default_covers_every_schedule_and_every_run_ends_at_the_same_instant() {
    let suite = Suite::new("notes", |start| {
        start.clock_seconds();
        Notes::default()
    });
    let matrix = passed(last(suite.frame_rates("check", |plan| {
        let plan = plan.repeat(3, |plan| plan.wait(0.37).input(0.0));
        plan.at_end("seconds", |now| now.seconds, Expect::value(1.11).within(2e-9)).at_end(
            "inputs",
            |now| now.inputs,
            Expect::value(3),
        )
    })));
    assert_eq!(matrix.name, "notes::check");
    let shape =
        matrix.rows.iter().map(|row| (row.name.as_str(), row.cells.len(), row.cells[0].runs));
    assert_eq!(
        Vec::from_iter(shape),
        [
            ("shipped steady", 135, 1),
            ("shipped wobble", 135, 3),
            ("shipped fast", 9, 1),
            ("shipped dropped", 3, 3),
            ("shipped spikes", 3, 6),
            ("shipped zero length", 3, 1),
            ("shipped old clock", 3, 1),
        ]
    );
    for cell in matrix.rows.iter().flat_map(|row| &row.cells) {
        assert!((cell.measurements["seconds"] - 1.11).abs() < 2e-9, "{cell:?}");
    }
}

#[test]
fn a_pass_says_what_it_left_out() {
    let result = play(|plan| {
        let plan = plan.only([Frames::Steady, Frames::Spikes, Frames::OldClock]).rates([10, 20]);
        plan.spikes([0.25]).wait(1.0).highest(
            "peak",
            |now| now.seconds,
            Expect::same().within(1e-6),
        )
    });
    assert_eq!(
        result.message,
        "3 cells, 6 runs, 214 frames; peak is not measured across a spike; \
         no old clock, since the game does not read `start.clock_seconds()`"
    );
}

#[test]
fn an_input_comes_just_before_the_frame_during_which_it_happens() {
    let suite = notes().each_step("on_time", |was, now| {
        let is_not_late = now.inputs == was.inputs || now.seconds <= now.last_input + 1e-9;
        let is_not_early = now.seconds == was.seconds || now.last_input < now.seconds;
        is_not_late && is_not_early
    });
    passed(last(suite.frame_rates("check", |plan| {
        let inputs = (1..=40).map(|count| f64::from(count) * 0.025);
        inputs.fold(plan, |plan, at| plan.wait(0.025).input(at))
    })));
}

#[test]
fn a_busy_script_still_meets_long_frames_and_whole_spikes() {
    let suite = notes().always("short", |now| now.frame < 0.1).frame_rates("check", |plan| {
        let plan = plan.only([Frames::Steady, Frames::Spikes]).rates([10, 11]);
        plan.repeat(50, |plan| plan.input(0.0).wait(0.01))
    });
    assert_eq!(
        summaries(&last(suite)),
        ["shipped steady: breaks at 10 fps", "shipped spikes: breaks at 0.25 s, 1 s and 5 s"]
    );
}

#[test]
fn frames_wobble_by_a_fifth_and_drop_whole_refreshes() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let frames_of = |kind| {
        let noted = Arc::clone(&seen);
        passed(play(|plan| {
            let note = move |now: &Notes| {
                // Before the frame that is cut short to end on time.
                noted.lock().unwrap().extend((now.seconds < 19.0).then_some(now.frame));
                0
            };
            plan.only([kind]).rates([100]).wait(20.0).highest("noted", note, Expect::value(0))
        }));
        let mut frames = std::mem::take(&mut *seen.lock().unwrap());
        frames.retain(|frame| *frame > 0.0);
        frames.sort_by(f64::total_cmp);
        frames.dedup();
        frames
    };
    let wobble = frames_of(Frames::Wobble);
    assert!((0.008..0.00801).contains(&wobble[0]));
    assert!((0.01199..0.012).contains(wobble.last().unwrap()));
    assert!(wobble.len() > 5000, "each seed has frames of its own");
    let dropped = frames_of(Frames::Dropped);
    assert_eq!(dropped[..3], [1.0 / 144.0, 2.0 / 144.0, 1.0 / 60.0]);
    assert_eq!(dropped.last(), Some(&0.1));
}

#[test]
fn the_worst_seed_decides_and_broke_outranks_stalled() {
    let suite = notes().always("short", |now| now.frame < 0.118).frame_rates("check", |plan| {
        let plan = plan.only([Frames::Wobble]).rates([10, 11]).seeds_per_cell(20);
        plan.wait(1.0).progress("inputs", |now| now.inputs, 1.0)
    });
    let result = last(suite);
    assert_eq!(summaries(&result), ["shipped wobble: breaks at 10 fps; stalls at 11"]);
    let cell = &result.evidence.matrix.unwrap().rows[0].cells[0];
    assert_eq!((cell.outcome, cell.runs, cell.runs_failed), (Outcome::Broke, 20, 20));
}

#[test]
fn a_failure_shows_the_strip_the_first_bad_frame_and_a_script_of_that_cell() {
    let suite = notes().always("early", |now| now.frame != 0.125 || now.seconds < 0.2);
    let result = last(suite.frame_rates("check", |plan| {
        let plan = plan.only([Frames::Steady]).rates([4, 8, 16, 32]);
        plan.input(0.0).wait(1.0).progress("stride", |now| now.longest, 0.1)
    }));
    let (told, story) = result.message.split_once(" s in)\n").unwrap();
    assert_eq!(
        told,
        "check failed in 3 of 4 cells (steady: breaks at 8 fps; stalls from 16)
notes::check  (. ok, ~ stalled, X broke)
  shipped steady    4 .X~~ 32 fps  breaks at 8 fps; stalls from 16
[steady, 8 fps] early broke on frame 2 (0.125 s long, 0.25"
    );
    assert!(story.contains("seconds: 0.125 -> 0.25"), "{story}");
    assert!(story.contains("\n[steady, 16 fps] stride reached 0.0625 of 0.1 in 1 s"), "{story}");
    assert_eq!(result.evidence.script.unwrap().steps, [Step::Frame(0.125), Step::Frame(0.125)]);
    let failure = result.evidence.matrix.unwrap().rows[0].cells[1].failure.clone().unwrap();
    assert_eq!((failure.frame, failure.frame_seconds, failure.at_seconds), (2, 0.125, 0.25));
}

#[test]
fn a_failed_cell_is_shrunk_and_keeps_its_start() {
    let suite = notes().each_step("calm", |was, now| was.last_input != 2.0 || now.frame < 1.0);
    let result = last(suite.frame_rates("check", |plan| {
        let plan = plan.only([Frames::Spikes]).spikes([1.0]).levels([3]);
        plan.input(1.0).wait(0.5).input(2.0).wait(2.0)
    }));
    assert_eq!(
        result.message.split_once("breaks at 1 s\n").unwrap().1,
        "[spikes, 1 s] calm broke on frame 1 (1 s long, 1 s in)
  shrunk from 3 steps to 2
  1. 2.0             inputs: 0 -> 1, last_input: 0.0 -> 2.0
  2. frame of 1 s    frame: 0.0 -> 1.0, longest: 0.0 -> 1.0, seconds: 0.0 -> 1.0"
    );
    let script = result.evidence.script.unwrap();
    assert_eq!(script.steps, [Step::Input(2.0.into()), Step::Frame(1.0)]);
    assert_eq!(script.start.level, 3);
}

#[test]
fn a_cell_that_panics_is_shrunk_to_the_same_panic() {
    let result = play(|plan| {
        let plan = plan.only([]).recorded(Recording::seconds("lag", [0.1, 0.1, 7.0]));
        plan.input(0.0).wait(8.0).ends("ran", |_| true)
    });
    assert!(result.message.ends_with("shrunk from 4 steps to 1\n  1. frame of 7 s"), "{result:?}");
    assert_eq!(result.evidence.script.unwrap().steps, [Step::Frame(7.0)]);
}

#[test]
fn a_cell_whose_measurement_is_off_keeps_its_whole_script() {
    let result = play(|plan| {
        let plan = plan.only([Frames::Steady]).rates([2]).input(0.0).wait(1.0);
        plan.at_end("seconds", |now| now.seconds, Expect::value(2))
    });
    let steps = [Step::Input(0.0.into()), Step::Frame(0.5), Step::Frame(0.5)];
    assert_eq!(result.evidence.script.unwrap().steps, steps);
}

#[test]
fn a_rule_that_an_input_breaks_says_so() {
    let suite = notes().always("idle", |now| now.inputs == 0);
    let result = last(suite.frame_rates("check", |plan| plan.rates([4]).wait(0.5).input(0.5)));
    let line = "[steady, 4 fps] idle broke on an input after frame 2 (0.25 s long, 0.5 s in)";
    assert!(result.message.contains(line), "{}", result.message);
}

#[test]
fn a_panic_breaks_its_cell_but_satisfies_no_control() {
    let suite = notes().frame_rates("check", |plan| {
        plan.only([Frames::Spikes])
            .spikes([1.0, 7.0])
            .wait(1.0)
            .ends("ran", |now| now.seconds > 0.0)
    });
    let results = suite.control("same", "check", |_| Notes::default()).results();
    assert_eq!(summaries(&results[0]), ["shipped spikes: breaks at 7 s"]);
    assert!(results[0].message.contains("[spikes, 7 s] a panic: seven"), "{}", results[0].message);
    assert!(results[1].message.starts_with("check could not be carried out on the control same"));
    assert_eq!(summaries(&results[1]), ["same spikes: breaks at 7 s"]);
}

#[test]
fn a_measurement_that_is_not_a_number_or_never_comes_is_broke() {
    let nan_once = |now: &Notes| if now.seconds == 0.25 { f64::NAN } else { 0.0 };
    let few = |plan: NotesPlan| plan.only([Frames::Steady]).rates([4, 8]).wait(1.0);
    for (result, line) in [
        (play(|plan| few(plan).at_end("x", |_| f64::NAN, Expect::same())), "x is NaN"),
        (play(|plan| few(plan).at_end("x", |_| f64::INFINITY, Expect::same())), "x is inf"),
        (play(|plan| few(plan).highest("x", nan_once, Expect::same())), "x is NaN"),
        (
            play(|plan| few(plan).time_until("x", |_| false, Expect::same())),
            "x never happened in 1 s",
        ),
    ] {
        assert_eq!(summaries(&result), ["shipped steady: breaks at every rate"]);
        assert!(result.message.contains(&format!("[steady, 4 fps] {line}")), "{}", result.message);
    }
}

#[test]
fn an_exact_measurement_notices_the_last_bit_and_shows_it() {
    let result = play(|plan| {
        let plan = plan.only([Frames::Steady]).rates([16, 64]).wait(1.0);
        plan.at_end("x", |now| 1.0 + f64::EPSILON * f64::from(now.longest > 0.05), Expect::same())
    });
    let line = "[steady, 16 fps] x is 1.0000000000000002, not 1 as in [steady, 64 fps]";
    assert!(result.message.contains(line), "{}", result.message);
}

#[test]
fn the_time_of_an_event_is_allowed_its_frame_and_no_more() {
    let late_by = |seconds: f64| {
        summaries(&play(|plan| {
            let plan = plan.only([Frames::Steady]).rates([10, 100, 1000]).wait(2.0);
            plan.time_until("bell", move |now| now.seconds > 1.0 + seconds, Expect::value(1))
        }))
    };
    assert_eq!(late_by(0.0), ["shipped steady: ok"]);
    assert_eq!(late_by(0.05), ["shipped steady: breaks from 100 fps"]);
}

/// A correct game, as engines write them: a step of 1/60 s, and perhaps a cap on the frame.
struct Runner {
    accumulator: Accumulator,
    cap_seconds: f64,
    speed: f64,
    steps: u32,
    x: f64,
}

impl Game for Runner {
    type Input = f64;
    type View = (u32, f64);

    fn input(&mut self, speed: &f64) {
        self.speed = *speed;
    }

    fn tick(&mut self, seconds: f64) {
        for _ in 0..self.accumulator.due(f64::from(seconds.min(self.cap_seconds) as f32)) {
            self.steps += 1;
            self.x += self.speed / 60.0;
        }
    }

    fn view(&mut self) -> (u32, f64) {
        (self.steps, self.x)
    }
}

fn run(cap_seconds: f64, declared_cap_seconds: f64) -> CheckResult {
    let runner = move |_: &Start| Runner {
        accumulator: Accumulator::new(1.0 / 60.0),
        cap_seconds,
        speed: 0.0,
        steps: 0,
        x: 0.0,
    };
    last(Suite::new("runner", runner).frame_rates("check", |plan| {
        let plan = plan.frame_cap(declared_cap_seconds);
        let plan = plan.wait(0.5).input(5.0).wait(2.0).input(0.0).wait(0.5);
        plan.at_end("steps", |now| now.0, Expect::same())
            .at_end("designed steps", |now| now.0, Expect::value(180))
            .at_end("x", |now| now.1, Expect::same().within(0.7))
            .time_until("halfway", |now| now.1 >= 5.0, Expect::same().within(1.0 / 60.0))
    }))
}

#[test]
fn a_correct_fixed_step_game_passes_every_schedule() {
    passed(run(f64::INFINITY, f64::INFINITY));
    passed(run(0.25, 0.25));
    passed(run(0.05, 0.05));
}

#[test]
fn a_cap_that_the_plan_does_not_know_of_is_named_as_the_likely_cause() {
    let result = run(0.25, f64::INFINITY);
    let hint = "only very long frames fail: if the game drops their time on purpose, say so with \
                `.frame_cap(seconds)`";
    assert!(result.message.contains(hint), "{}", result.message);
}

#[test]
fn situations_are_crossed_and_each_is_compared_with_itself() {
    let build = |start: &Start| {
        let is_deaf = start.situation("network") == Some("5G".to_owned())
            && start.situation("mobile data") == Some(false);
        Notes { inputs: u32::from(!is_deaf), last_input: start.level as f64, ..Notes::default() }
    };
    let result = last(Suite::new("phone", build).frame_rates("check", |plan| {
        plan.across("network", ["wifi", "5G"])
            .across("mobile data", [true, false])
            .levels([3, 4])
            .game_seeds([9])
            .only([Frames::Fast])
            .wait(0.1)
            .at_end("level", |now| now.last_input, Expect::same())
            .ends("is_heard", |now| now.inputs == 1)
    }));
    let rows = summaries(&result);
    assert_eq!(rows[0], "shipped fast, network=wifi, mobile data=true, level=3: ok");
    assert_eq!(rows.iter().filter(|row| row.ends_with(": ok")).count(), 6);
    assert_eq!(
        rows[7],
        "shipped fast, network=5G, mobile data=false, level=4: breaks at every rate"
    );
    let start = result.evidence.script.unwrap().start;
    assert_eq!((start.level, start.seed, start.situation("mobile data")), (3, 9, Some(false)));
}

#[test]
fn a_plan_that_could_show_nothing_is_refused_with_the_value() {
    type Change = fn(NotesPlan) -> NotesPlan;
    let refusals: [(Change, &str); 25] = [
        (|plan| plan.rates([0, 60]), "a rate cannot be 0 fps"),
        (|plan| plan.rates([-30]), "a rate cannot be -30 fps"),
        (|plan| plan.rates([f64::NAN]), "a rate cannot be NaN fps"),
        (|plan| plan.rates(0..0), "the list of rates is empty"),
        (|plan| plan.rates(1..), "there are more than 100000 rates"),
        (
            |plan| plan.rates([1e9]),
            "1 s at 1000000000 fps is over the limit of 100000000 frames a run",
        ),
        (|plan| plan.wait(-1.0), "a wait cannot last -1 seconds"),
        (|plan| plan.wait(f64::INFINITY), "a wait cannot last inf seconds"),
        (|plan| plan.spikes([-0.5]), "a spike cannot last -0.5 seconds"),
        (|plan| plan.wobble(20.0), "frames cannot wobble by 20: give a share from 0 to 1"),
        (|plan| plan.seeds_per_cell(0), "0 seeds a cell would play nothing"),
        (|plan| plan.frame_cap(0.0), "frames cannot be capped at 0 seconds"),
        (|plan| plan.only([]), "the matrix is empty: every schedule is left out"),
        (
            |plan| plan.only([Frames::OldClock]),
            "the matrix is empty: the game does not read `start.clock_seconds()`",
        ),
        (
            |plan| plan.recorded(Recording::seconds("typed", [0.1, f64::NAN])),
            "typed: frame 2 cannot last NaN seconds",
        ),
        (|plan| plan.levels([]), "the axis level has no values"),
        (|plan| plan.levels([0]).levels([1]), "two axes are named level"),
        (
            |plan| plan.levels(0..200).game_seeds(0..200),
            "with the axis seed there are over 10000 situations",
        ),
        (
            |plan| plan.across("netwrok", [true, false]),
            "the game does not read `start.situation(\"netwrok\")` while it is built",
        ),
        (
            |plan| plan.at_end("x", |_| 0, Expect::same().within(-1)),
            "x cannot be expected to be the same within -1",
        ),
        (
            |plan| plan.at_end("x", |_| 0, Expect::same()).highest("x", |_| 0, Expect::same()),
            "two measurements are named x",
        ),
        (
            |plan| plan.only([Frames::Steady]).rates([60]).at_end("x", |_| 0, Expect::same()),
            "x was measured in one run only, so nothing was compared",
        ),
        (
            |plan| plan.only([Frames::Spikes]).highest("x", |_| 0, Expect::same()),
            "x was not measured: the matrix has only runs with spikes, which can skip over a peak",
        ),
        (|plan| plan.progress("x", |_| 5, 1.0), "x starts at 5, so reaching 1 shows nothing"),
        (
            |plan| plan.time_until("x", |_| true, Expect::same()),
            "x has happened before the script begins",
        ),
    ];
    let sound = |plan: NotesPlan| plan.wait(1.0).ends("ran", |now| now.seconds > 0.0);
    let results = refusals.map(|(change, cause)| (play(|plan| change(sound(plan))), cause));
    let bare = [
        (play(|plan| plan.wait(1.0)), "it checks nothing, so add a measurement or a rule"),
        (play(|plan| plan.ends("x", |_| true)), "its script lasts 0 seconds, so add a `wait`"),
    ];
    for (result, cause) in results.into_iter().chain(bare) {
        assert_eq!(result.outcome, playproof::Outcome::Failed, "{cause}");
        assert_eq!(result.message, format!("check cannot run: {cause}"));
    }
}

#[test]
fn a_length_and_a_flag_can_be_measured() {
    let counts = |expected: usize| {
        play(|plan| {
            let plan = plan.rates([30_usize]).only([Frames::Steady]).input(0.0).wait(0.1);
            plan.at_end("inputs", |now| now.inputs as usize, Expect::value(expected)).at_end(
                "has_input",
                |now| now.inputs > 0,
                Expect::value(1),
            )
        })
    };
    passed(counts(1));
    assert_eq!(counts(2).outcome, playproof::Outcome::Failed);
}
