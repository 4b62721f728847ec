//! The harness as a user meets it, through `Suite::results`.

mod checks;
mod cloning;
mod controls;
mod drawing;
mod exits;
mod exploring;
mod hangs;
mod levels;
mod pairs;
mod playing;
mod shrinking;
mod toy;
