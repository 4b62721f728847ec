//! How long each tester takes over 2,000 runs of 200 inputs, on a game that costs almost nothing.

use std::time::{Duration, Instant};

use playproof::Outcome;
use playproof_controls::sweeps::level::Move;

use crate::games::{Counted, Subject, Walker};
use crate::testers::{Job, Tester, suite};

const JOB: Job = Job { runs: 2000, steps: 200, seed: 1, shrinks: false };

/// Each figure is the best of this many rounds, or of as many as fit in `TIME_PER_ROW`.
const ROUNDS: usize = 25;
const TIME_PER_ROW: Duration = Duration::from_secs(2);

pub fn run() {
    let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
    println!("\nThroughput: {} runs of {} inputs, {profile} profile\n", JOB.runs, JOB.steps);
    println!("| | Threads | ms | Times flat proptest | Times flat state machine |");
    println!("|---|---|---|---|---|");
    let (flat, machine) = (time(Tester::Proptest), time(Tester::StateMachine));
    let print = |name: &str, threads: usize, seconds: f64| {
        let (ms, flat, machine) = (seconds * 1e3, flat / seconds, machine / seconds);
        println!("| {name} | {threads} | {ms:.1} | {flat:.2} | {machine:.1} |");
    };
    let mut thread_counts = vec![1, rayon::current_num_threads()];
    thread_counts.dedup();
    for threads in thread_counts {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            for tester in [Tester::Ours, Tester::OursOnStrategy, Tester::OursByReplay] {
                print(tester.name(), threads, time(tester));
            }
            print("Playproof, 10 rules", threads, best(ten_rules));
        });
    }
    print(Tester::Proptest.name(), 1, flat);
    print(Tester::StateMachine.name(), 1, machine);
    for tester in [Tester::StateMachineOneOf, Tester::Hegel] {
        print(tester.name(), 1, time(tester));
    }
}

fn time(tester: Tester) -> f64 {
    // A tester that plays fewer steps must not look faster, so its time is scaled up.
    let counted = Counted::new(Walker::default());
    tester.test(&counted, JOB);
    let share = counted.tally().steps as f64 / (JOB.runs * JOB.steps) as f64;
    assert!((0.9..=1.01).contains(&share), "{} played {share} of the steps", tester.name());
    best(|| tester.test(&std::hint::black_box(Walker::default()), JOB)) / share
}

fn ten_rules() {
    let suite = suite(&Walker::default(), JOB).inputs(Move::ALL);
    let suite = (0..10).fold(suite, |suite, rule| suite.always(&rule.to_string(), Walker::holds));
    assert!(suite.results().iter().all(|result| result.outcome == Outcome::Passed));
}

fn best(work: impl Fn()) -> f64 {
    let began = Instant::now();
    let rounds = (0..ROUNDS).take_while(|&round| round == 0 || began.elapsed() < TIME_PER_ROW);
    let times = rounds.map(|_| {
        let began = Instant::now();
        work();
        began.elapsed().as_secs_f64()
    });
    times.fold(f64::INFINITY, f64::min)
}
