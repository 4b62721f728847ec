//! Our side of the runtime's protocol: what a woven program is told, and what it logs.

use std::ffi::CStr;
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, Result};
use cargo_metadata::camino::Utf8Path;

use crate::build::runtime;

/// A test that takes this many times its unmutated steps is suspected of hanging.
const STEPS_FACTOR: u64 = 30;

/// The least budget, for tests that take next to no steps.
const STEPS_FLOOR: u64 = 1_000_000;

/// The runtime's files, its root first.
pub const RUNTIME_FILES: [(&str, &str); 2] = [
    ("runtime.rs", include_str!("runtime/mod.rs")),
    ("repetition.rs", include_str!("runtime/repetition.rs")),
];

/// The number of a switch in woven code.
pub type Site = u32;

/// What a woven program does.
#[derive(Clone, Copy, Debug)]
pub enum Switch<'a> {
    /// No mutant is on.
    Off,
    /// No mutant is on, and sites and steps are logged.
    Record,
    /// These mutants are on, each at a different site. Unless `ignores_budget`, the program stops
    /// when it has used up its step budget.
    On { mutants: &'a [On], unmutated: Steps, ignores_budget: bool },
}

/// A mutant's index, and its site.
#[derive(Clone, Copy, Debug)]
pub struct On {
    pub site: Site,
    pub mutant: usize,
}

impl Switch<'_> {
    pub fn set(self, command: &mut Command) {
        let budget = |steps: u64| steps.saturating_mul(STEPS_FACTOR).max(STEPS_FLOOR);
        let value = match self {
            Switch::Off => format!("{0} {0} 1 0 0", u64::MAX),
            Switch::Record => "record".to_owned(),
            Switch::On { mutants, unmutated: Steps { total, longest_unit }, ignores_budget } => {
                let pairs =
                    mutants.iter().map(|on| format!(" {} {}", on.site, arm_number(on.mutant)));
                let (thread, unit) = (budget(total), budget(longest_unit));
                format!("{thread} {unit} {}{}", u8::from(ignores_budget), String::from_iter(pairs))
            }
        };
        command.env(name(runtime::SWITCH_VARIABLE), value);
    }

    /// Keeps an outer run's switch from reaching the command.
    pub fn clear(command: &mut Command) {
        command.env_remove(name(runtime::SWITCH_VARIABLE));
    }
}

/// What `pick` returns for the mutant with this index. 0 means that none is on.
pub fn arm_number(mutant: usize) -> usize {
    mutant + 1
}

/// The expression that gives the number of the mutant that is on at a site.
pub fn pick(site: Site) -> String {
    format!("__playproof::pick({:#x})", runtime::key(site))
}

fn name(variable: &CStr) -> &str {
    variable.to_str().unwrap_or_default()
}

/// Upper bounds on the steps that a program took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Steps {
    pub total: u64,
    pub longest_unit: u64,
}

/// What woven programs logged.
#[derive(Debug, Default)]
pub struct Log {
    /// In order, each once.
    pub sites: Vec<Site>,
    pub steps: Steps,
    /// How far a thread's stack grew.
    pub stack_bytes: u64,
    /// Whether a process stopped (`is_over_budget`) or continued (`has_overspent`) after using up
    /// its step budget.
    pub is_over_budget: bool,
    pub has_overspent: bool,
    /// The id of a process that would never have ended.
    pub endless: Option<u32>,
    /// Whether a unit of the harness's work ended after a budget had run out.
    pub has_recovered: bool,
    pub is_in_doubt: bool,
}

impl Log {
    pub fn send_to(path: &Utf8Path, command: &mut Command) {
        command.env(name(runtime::LOG_VARIABLE), path);
    }

    /// Reads the log and removes it.
    pub fn take(path: &Utf8Path) -> Result<Log> {
        let log = Log::read(path)?;
        crate::files::remove(path).with_context(|| format!("cannot remove {path}"))?;
        Ok(log)
    }

    /// A program with nothing to say writes no log.
    pub fn read(path: &Utf8Path) -> Result<Log> {
        let mut log = Log::default();
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(log),
            read => read.with_context(|| format!("cannot read {path}"))?,
        };
        for event in bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes) {
            let value = event >> 8;
            match event as u8 {
                runtime::REACHED => log.sites.push(value as Site),
                runtime::STEPS => log.steps.total += value,
                runtime::UNIT_STEPS => log.steps.longest_unit = log.steps.longest_unit.max(value),
                runtime::STACK => log.stack_bytes = log.stack_bytes.max(value),
                runtime::OVER_BUDGET => log.is_over_budget = true,
                runtime::OVERSPENT => log.has_overspent = true,
                runtime::ENDLESS => log.endless = log.endless.or(Some(value as u32)),
                runtime::RECOVERED => log.has_recovered = true,
                _ => log.is_in_doubt = true,
            }
        }
        log.sites.sort_unstable();
        log.sites.dedup();
        Ok(log)
    }
}
