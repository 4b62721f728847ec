//! The ways in which nextest's configuration passes or fails a test, whatever its exit code.

use std::time::Duration;

use anyhow::Result;
use toml::{Table, Value};

use crate::exit::usage;
use crate::project::Project;
use crate::project::config::read_toml;
use crate::project::options::TestTool;

/// A mutant that adds less than this to a test's time cannot be told from noise.
const NOISE: Duration = Duration::from_millis(20);

/// The strictest rules of all profiles and overrides, since we do not work out which one applies.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NextestRules {
    time_limit: Option<Duration>,
    fails_leaks: bool,
    pub passes_timeouts: bool,
}

impl NextestRules {
    pub fn of(project: &Project) -> Result<Self> {
        let mut rules = NextestRules::default();
        if project.tool != TestTool::Nextest {
            return Ok(rules);
        }
        let arguments = project.build_arguments.iter().chain(&project.test_arguments);
        let words = Vec::from_iter(arguments.flat_map(|argument| argument.splitn(2, '=')));
        let given = words.array_windows().find(|[flag, _]| *flag == "--config-file");
        let path = project.root.join(given.map_or(".config/nextest.toml", |[_, path]| path));
        if path.is_file() {
            let added = rules.add(&read_toml::<Table>(&path)?.into());
            added
                .map_err(|error| usage(format!("in {path}: a timeout is no duration: {error}")))?;
        }
        Ok(rules)
    }

    fn add(&mut self, value: &Value) -> Result<(), humantime::DurationError> {
        let text = |key| value.get(key).and_then(Value::as_str);
        let periods = value.get("terminate-after").and_then(Value::as_integer);
        let limit = match (text("period").zip(periods), text("global-timeout")) {
            (Some((period, count)), _) => Some(humantime::parse_duration(period)? * count as u32),
            (None, whole_run) => whole_run.map(humantime::parse_duration).transpose()?,
        };
        self.time_limit = self.time_limit.into_iter().chain(limit).min();
        self.passes_timeouts |= text("on-timeout") == Some("pass");
        self.fails_leaks |= text("period").is_some() && text("result") == Some("fail");
        match value {
            Value::Array(items) => items.iter().try_for_each(|item| self.add(item)),
            Value::Table(table) => table.values().try_for_each(|inner| self.add(inner)),
            _ => Ok(()),
        }
    }

    /// Whether nextest might fail a test that passed in `time`, and may take `real_time` in the
    /// real build.
    pub fn may_fail(&self, unmutated: Duration, time: Duration, real_time: Duration) -> bool {
        let is_slowed = time > unmutated + unmutated / 10 + NOISE;
        self.fails_leaks
            || (is_slowed && self.time_limit.is_some_and(|limit| real_time > limit / 2))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortest_limit_of_any_profile_or_override_counts() {
        let config = "[profile.default]\nslow-timeout = '1ms'\nglobal-timeout = '1h'
            [[profile.ci.overrides]]\nslow-timeout = { period = '1m 5s', terminate-after = 2 }";
        let mut rules = NextestRules::default();
        rules.add(&config.parse::<Table>().unwrap().into()).unwrap();
        let time_limit = Some(Duration::from_secs(130));
        assert_eq!(rules, NextestRules { time_limit, ..NextestRules::default() });
    }
}
