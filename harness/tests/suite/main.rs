//! The harness as a user meets it, through `Suite::results`.

mod checks;
mod controls;
mod drawing;
mod exploring;
mod hangs;
mod playing;
mod shrinking;
mod toy;
mod twins;
