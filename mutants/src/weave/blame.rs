//! Reads the compiler's diagnostics on woven code, and demotes the mutants that caused them to a
//! later [`Placement`].

use std::collections::BTreeSet;

use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};

use super::{Label, Placement, Weaver, Woven};
use crate::build::cargo::is_slow_constant;
use crate::build::shim::RUNTIME_CRATE;

/// Errors that say an operator does not exist for its operands, or a name in its scope, whatever
/// switch surrounds it.
const NO_SUCH_THING: [&str; 4] = ["E0368", "E0369", "E0425", "E0600"];

/// A path begins with a name that is not in scope.
const UNKNOWN_PATH: &str = "E0433";

/// Computing a constant overflowed or panicked.
const FAILED_CONSTANT: &str = "E0080";

/// How E0277 begins when the missing trait is an operator's.
const OPERATOR_TRAIT: [&str; 7] = [
    "can't compare",
    "cannot add",
    "cannot calculate",
    "cannot divide",
    "cannot multiply",
    "cannot subtract",
    "no implementation for",
];

/// Name, type and borrow errors. In a mutant's own copy of a function body, these are the mutant's
/// fault and not the switch's.
const FAULTS_OF_A_BODY: [&str; 30] = [
    "E0004", "E0061", "E0080", "E0107", "E0271", "E0277", "E0282", "E0283", "E0284", "E0308",
    "E0317", "E0381", "E0382", "E0423", "E0425", "E0433", "E0499", "E0502", "E0505", "E0507",
    "E0509", "E0515", "E0533", "E0571", "E0599", "E0605", "E0609", "E0624", "E0689", "E0790",
];

/// The file of a span, if it lies in the workspace.
fn file_of(root: &Utf8Path, span: &DiagnosticSpan) -> Option<Utf8PathBuf> {
    Some(crate::files::normalise(&root.join(&span.file_name)).strip_prefix(root).ok()?.to_owned())
}

fn all_spans(diagnostic: &Diagnostic) -> impl Iterator<Item = &DiagnosticSpan> {
    diagnostic.spans.iter().chain(diagnostic.children.iter().flat_map(|note| &note.spans))
}

impl Woven {
    /// The labels at a span, from the inside out. A span inside a macro counts where that is called.
    fn labels(&self, root: &Utf8Path, span: &DiagnosticSpan) -> Vec<&Label> {
        let calls = std::iter::successors(Some(span), |span| {
            span.expansion.as_ref().map(|call| &call.span)
        });
        let labels = calls.filter_map(|span| {
            Some(self.files.get(&file_of(root, span)?)?.labels_at(span.byte_start as usize))
        });
        labels.into_iter().find(|labels| !labels.is_empty()).unwrap_or_default()
    }

    fn primary_labels(&self, root: &Utf8Path, diagnostic: &Diagnostic) -> Vec<&Label> {
        let primary = diagnostic.spans.iter().find(|span| span.is_primary);
        primary.map(|span| self.labels(root, span)).unwrap_or_default()
    }

    /// The mutants whose switches lie within the code that a diagnostic points at.
    fn switches_within(&self, root: &Utf8Path, diagnostic: &Diagnostic) -> Vec<usize> {
        let primary = diagnostic.spans.iter().filter(|span| span.is_primary);
        let labels = primary.filter_map(|span| {
            let file = self.files.get(&file_of(root, span)?)?;
            Some(file.labels_within(span.byte_start as usize..span.byte_end as usize))
        });
        let switches = labels.flatten().filter(|label| matches!(label, Label::Around(_)));
        switches.flat_map(Label::mutants).copied().collect()
    }

    /// The mutant whose own copy of a constant the compiler is stuck on.
    pub fn slow_to_compile(&self, root: &Utf8Path, diagnostic: &Diagnostic) -> Option<usize> {
        let mut spans = all_spans(diagnostic).filter(|_| is_slow_constant(diagnostic));
        spans.find_map(|span| match self.labels(root, span).first() {
            Some(Label::Arm(mutant) | Label::Value(mutant)) => Some(*mutant),
            _ => None,
        })
    }

    /// The mutants whose markers the compiler never saw in a successful build.
    pub fn unseen(&self, root: &Utf8Path, diagnostics: &[Diagnostic]) -> Vec<usize> {
        let mut is_built = vec![false; self.sites.len()];
        for warning in
            diagnostics.iter().filter(|warning| warning.message.ends_with("playproof: built"))
        {
            match self.primary_labels(root, warning).first() {
                Some(Label::Marker(mutants)) => {
                    mutants.iter().for_each(|&mutant| is_built[mutant] = true)
                }
                // A macro lost the marker's place, so any silent marker may be this one.
                _ => return Vec::new(),
            }
        }
        self.marked.iter().copied().filter(|&mutant| !is_built[mutant]).collect()
    }
}

impl Weaver<'_> {
    /// Acts on a build's diagnostics. Returns whether weaving again would give something new.
    pub fn blame(&mut self, woven: &Woven, root: &Utf8Path, diagnostics: &[Diagnostic]) -> bool {
        if self.leave_files_without_runtime(root, diagnostics) {
            return true;
        }
        let (mut moves, mut doubts) = (Vec::new(), Vec::new());
        for diagnostic in diagnostics {
            let code = diagnostic.code.as_ref().map_or("", |code| &code.code);
            let is_error = diagnostic.level == DiagnosticLevel::Error;
            moves
                .extend(woven.slow_to_compile(root, diagnostic).map(|it| (it, Placement::Rebuild)));
            if !is_error && !diagnostic.message.ends_with("playproof: no default") {
                continue;
            }
            let primary = woven.primary_labels(root, diagnostic);
            if let Some(&&Label::Arm(mutant)) = primary.first() {
                let is_own = !is_error
                    || NO_SUCH_THING.contains(&code)
                    || (code == "E0277"
                        && OPERATOR_TRAIT
                            .iter()
                            .any(|start| diagnostic.message.starts_with(start)))
                    || (self.placements[mutant] == Placement::Body
                        && FAULTS_OF_A_BODY.contains(&code));
                moves.push((
                    mutant,
                    if is_own { Placement::Unviable } else { self.next_placement(mutant) },
                ));
            } else if let (Some(&&Label::Value(mutant)), FAILED_CONSTANT) = (primary.first(), code)
            {
                moves.push((mutant, Placement::Unviable));
            } else if is_error {
                let spans = all_spans(diagnostic);
                let others: Vec<_> =
                    spans.filter_map(|span| woven.labels(root, span).first().copied()).collect();
                let arms = others.iter().copied().filter(|label| matches!(label, Label::Arm(_)));
                let suspects =
                    arms.chain(primary).chain(others.iter().copied()).map(Label::mutants);
                let suspects =
                    suspects.into_iter().find(|mutants| !mutants.is_empty()).unwrap_or_default();
                // Prefer the switches inside the error's span. Otherwise one bad switch would
                // demote every mutant of its function.
                let within = woven.switches_within(root, diagnostic);
                let is_closer = (1..suspects.len()).contains(&within.len());
                let suspects = if is_closer { within } else { suspects.to_vec() };
                // A switch within an expression is a likelier cause than a copied body, so it is
                // demoted first.
                let nearest = suspects.iter().map(|&mutant| self.placements[mutant]).min();
                doubts.push((suspects, nearest));
            }
        }
        // If one suspect is already blamed for another error, demoting it may fix this error too.
        let blamed = BTreeSet::from_iter(moves.iter().map(|(mutant, _)| *mutant));
        doubts.retain(|(suspects, _)| !suspects.iter().any(|mutant| blamed.contains(mutant)));
        for (suspects, nearest) in doubts {
            let suspects =
                suspects.iter().filter(|&&mutant| Some(self.placements[mutant]) == nearest);
            moves.extend(suspects.map(|&mutant| (mutant, self.next_placement(mutant))));
        }
        moves.into_iter().fold(false, |has_moved, (mutant, placement)| {
            self.demote(mutant, placement) | has_moved
        })
    }

    /// Stops weaving files under `no_implicit_prelude`, which cannot name the runtime. Returns
    /// whether there were any.
    fn leave_files_without_runtime(&mut self, root: &Utf8Path, diagnostics: &[Diagnostic]) -> bool {
        let lacks_runtime = |said: &&Diagnostic| {
            said.code.as_ref().is_some_and(|code| code.code == UNKNOWN_PATH)
                && said.message.contains(&format!("`{RUNTIME_CRATE}`"))
        };
        let spans = diagnostics.iter().filter(lacks_runtime).flat_map(|error| &error.spans);
        let left = spans.filter_map(|span| self.files.remove(&file_of(root, span)?)).count();
        if left > 0 {
            // They may read constants that are woven elsewhere.
            self.undo_nonlocal_weaving();
        }
        left > 0
    }

    fn next_placement(&self, mutant: usize) -> Placement {
        if self.placements[mutant] == Placement::Near {
            Placement::Body
        } else {
            Placement::Rebuild
        }
    }
}

impl Label {
    fn mutants(&self) -> &[usize] {
        match self {
            Label::Arm(mutant) | Label::Value(mutant) => std::slice::from_ref(mutant),
            Label::Around(mutants) | Label::Marker(mutants) => mutants,
        }
    }
}
