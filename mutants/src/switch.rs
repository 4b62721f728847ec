//! Our side of the runtime's protocol: what a woven program is told, and what it logs.

use std::ffi::CStr;
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, Result};
use cargo_metadata::camino::Utf8Path;

use crate::runtime;

/// A test may take this many times its unmutated steps, so that a merely slow mutant survives.
const STEPS_FACTOR: u64 = 1000;

/// The least budget, for tests that take next to no steps.
const STEPS_FLOOR: u64 = 2_000_000;

/// The number of a switch in woven code.
pub type Site = u32;

/// What a woven program does.
#[derive(Clone, Copy, Debug)]
pub enum Switch<'a> {
    /// No mutant is on.
    Off,
    /// No mutant is on, and sites and steps are logged.
    Record,
    /// These mutants are on, each at a site of its own.
    On { mutants: &'a [On], unmutated: Steps },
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
            Switch::Off => format!("{0} {0} 0 0", u64::MAX),
            Switch::Record => "record".to_owned(),
            Switch::On { mutants, unmutated: Steps { total, longest_unit } } => {
                let pairs =
                    mutants.iter().map(|on| format!(" {} {}", on.site, arm_number(on.mutant)));
                format!("{} {}{}", budget(total), budget(longest_unit), String::from_iter(pairs))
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
    pub has_hung: bool,
    pub is_in_doubt: bool,
}

impl Log {
    pub fn send_to(path: &Utf8Path, command: &mut Command) {
        command.env(name(runtime::LOG_VARIABLE), path);
    }

    /// Reads the log and removes it.
    pub fn take(path: &Utf8Path) -> Result<Log> {
        let log = Log::read(path)?;
        crate::scratch::remove(path).with_context(|| format!("cannot remove {path}"))?;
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
                runtime::HUNG => log.has_hung = true,
                _ => log.is_in_doubt = true,
            }
        }
        log.sites.sort_unstable();
        log.sites.dedup();
        Ok(log)
    }
}
