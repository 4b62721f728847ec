//! What the user sees on stderr while a run lasts.

use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

/// Set this to see each stage's start, the errors of woven builds, and each rebuilt mutant.
const TRACE: &str = "PLAYPROOF_TRACE";

/// How often progress is printed when stderr is no terminal. Some CI services end a silent job.
const LOG_INTERVAL: Duration = Duration::from_secs(30);

/// A bar on a terminal, and elsewhere a line now and then.
pub struct Progress {
    bar: ProgressBar,
    traces_since: Option<Instant>,
}

impl Progress {
    pub fn new(mutants: usize) -> Self {
        let style =
            ProgressStyle::with_template("{spinner} {msg:26} {wide_bar} {pos}/{len} {elapsed}");
        let bar =
            ProgressBar::new(mutants as u64).with_style(style.expect("the template is valid"));
        if bar.is_hidden() {
            let bar = bar.downgrade();
            thread::spawn(move || {
                thread::sleep(LOG_INTERVAL);
                while let Some(line) = bar.upgrade().as_ref().map(log_line) {
                    eprintln!("{line}");
                    thread::sleep(LOG_INTERVAL);
                }
            });
        } else {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Progress { bar, traces_since: std::env::var_os(TRACE).map(|_| Instant::now()) }
    }

    pub fn say(&self, doing: &'static str) {
        self.trace(|| doing.to_owned());
        self.bar.set_message(doing);
    }

    pub fn trace(&self, text: impl FnOnce() -> String) {
        if let Some(start) = self.traces_since {
            self.bar.suspend(|| eprintln!("[{:7.3} s] {}", start.elapsed().as_secs_f64(), text()));
        }
    }

    pub fn advance(&self) {
        self.bar.inc(1);
    }

    pub fn extend(&self, more: usize) {
        self.bar.inc_length(more as u64);
    }
}

fn log_line(bar: &ProgressBar) -> String {
    let (done, all, seconds) = (bar.position(), bar.length().unwrap_or(0), bar.elapsed().as_secs());
    format!("{}: {done} of {all} mutants judged after {seconds} s", bar.message())
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.trace(|| "Done".to_owned());
        self.bar.finish_and_clear();
    }
}
