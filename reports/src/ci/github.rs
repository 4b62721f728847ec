//! GitHub's workflow commands.

use crate::problem::Place;
use crate::report::Report;

/// GitHub shows ten errors of a step and drops the rest. The last one says how many are left.
const ANNOTATIONS_MAX: usize = 9;

impl Report {
    /// The lines that, printed in a workflow, mark each problem in the pull request's diff.
    pub fn to_github_annotations(&self) -> String {
        let mut problems = self.problems();
        let mut lines = String::new();
        for problem in problems.by_ref().take(ANNOTATIONS_MAX) {
            let mut properties = Vec::new();
            if let Some(Place { file, start, end }) = problem.place {
                properties.push(format!("file={}", property(&format!("{}{file}", self.folder))));
                properties.push(format!("line={},endLine={}", start.line, end.line));
                // GitHub takes columns only within one line.
                let has_columns = start.line == end.line && start.column < end.column;
                properties.extend(
                    has_columns.then(|| format!("col={},endColumn={}", start.column, end.column)),
                );
            }
            properties.push(format!("title={}", property(&problem.title)));
            lines += &format!("::error {}::{}\n", properties.join(","), data(&problem.message()));
        }
        match problems.count() {
            0 => lines,
            more => format!("{lines}::error title=Playproof::And {more} more: see the summary.\n"),
        }
    }
}

/// The text, changed as little as needed for GitHub's runner to find no command in it.
pub fn without_commands(text: &str) -> String {
    let lines = text.split_inclusive(['\n', '\r']).map(|line| {
        let mark = if line.trim_start().starts_with("::") { "| " } else { "" };
        // The older form of a command may stand anywhere in a line.
        format!("{mark}{}", line.replace("##[", "## ["))
    });
    lines.collect()
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
