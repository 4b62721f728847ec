//! Films of failures and solutions.

use playproof::search::Level;
use playproof::{Game, Suite};
use playproof_reports::film::Film;

/// A walker on a line, who falls off past `edge`.
struct Walker {
    at: usize,
    edge: usize,
}

impl Game for Walker {
    type Input = usize;
    type View = usize;

    fn input(&mut self, stride: &usize) {
        self.at += stride;
        assert!(self.at <= self.edge, "fell off");
    }

    fn tick(&mut self, _seconds: f64) {}

    fn view(&mut self) -> usize {
        self.at
    }
}

fn suite(at: usize, edge: usize) -> Suite<usize, usize> {
    Suite::new("walk", move |_| Walker { at, edge }).draw(|&at| ".".repeat(at) + "@")
}

fn films(suite: Suite<usize, usize>) -> Vec<Option<Film>> {
    suite.results().into_iter().map(|result| result.evidence.film).collect()
}

fn pictures(film: &Option<Film>) -> Vec<&str> {
    film.iter().flat_map(|film| &film.frames).map(|frame| frame.picture.as_str()).collect()
}

fn reaching(goal: usize) -> Level<usize, usize, usize> {
    Level::new([1], |&at: &usize| at, move |&at| at == goal)
}

#[test]
fn a_solution_is_filmed_and_a_control_with_its_own_game() {
    let suite = suite(0, 9).level("two", reaching(2).par(2));
    let films = films(suite.control("head_start", "two", |_| Walker { at: 1, edge: 9 }));
    assert_eq!(pictures(&films[0]), ["@", ".@", "..@"]);
    assert_eq!(pictures(&films[1]), [".@", "..@"]);
}

#[test]
fn a_shrunk_failure_is_filmed_and_a_rule_that_holds_is_not() {
    let sweep = || suite(0, usize::MAX).inputs([1]).turn_based().runs(5);
    assert_eq!(pictures(&films(sweep().always("near", |&at| at < 2))[0]), ["@", ".@", "..@"]);
    assert_eq!(films(sweep().always("anywhere", |_| true)), [None]);
}

#[test]
fn a_film_stops_before_the_step_that_panics() {
    assert_eq!(pictures(&films(suite(0, 1).level("far", reaching(5)))[0]), ["@", ".@"]);
}

#[test]
fn a_long_film_keeps_its_end() {
    let film = films(suite(0, 999).level("far", reaching(503))).remove(0).unwrap();
    assert_eq!((film.steps_skipped, film.frames.len()), (3, 501));
    assert_eq!(film.frames[0].picture, "...@");
}

#[test]
fn a_picture_that_panics_fails_no_check() {
    let results = suite(0, 9).draw(|_| panic!("no ink")).level("two", reaching(2)).results();
    assert_eq!(results[0].message, "solved in 2 moves, 1 shortest solution, 3 states, 0 dead");
    assert_eq!(results[0].evidence.film, None);
}
