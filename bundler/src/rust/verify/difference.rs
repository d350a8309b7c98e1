//! Describes where a bundle differs from Cargo's build, by the user's functions, files and lines.

use std::collections::BTreeSet;

use super::ir::{Cause, IrMismatch};
use super::reference::ReferenceBuild;
use crate::diagnostic::{Diagnostic, SourceLocation, fault};
use crate::rust::compiler::graph::CrateGraph;
use crate::rust::context::CrateId;

/// How many differences are listed after the first.
const MORE_SHOWN: usize = 4;

pub struct Difference {
    pub function: String,
    pub place: Option<SourceLocation>,
    pub line_in_bundle: Option<usize>,
    /// The crates whose code or types the difference involves.
    pub crates: BTreeSet<CrateId>,
    cause: Cause,
}

impl Difference {
    /// Converts mismatches in the IR to differences, one for each source line and cause. A generic function would
    /// otherwise be reported once for each of its instances.
    pub(super) fn list(mismatches: Vec<IrMismatch>, graph: &CrateGraph<'_>, reference: &ReferenceBuild) -> Vec<Self> {
        let (mut differences, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
        for IrMismatch { function, expected_at, found_at, cause, crates: names } in mismatches {
            if !seen.insert((expected_at.clone().ok_or(function.clone()), cause)) {
                continue;
            }
            let mut crates: BTreeSet<_> =
                graph.crates.indices().filter(|&id| names.iter().any(|name| name == graph.crates[id].name)).collect();
            crates.extend(expected_at.as_ref().and_then(|at| reference.crate_of(&at.file)));
            let place = expected_at.map(|at| SourceLocation::line(&at.file, at.line));
            differences.push(Self { function, place, line_in_bundle: found_at.map(|at| at.line), crates, cause });
        }
        differences
    }

    /// Returns whether every bundle of the project would have this difference, as with the names of types.
    pub fn is_unavoidable(&self) -> bool {
        matches!(self.cause, Cause::TypeName | Cause::Position | Cause::FloatMethod)
    }

    /// Returns whether the difference is a symbol that only one of the two programs gives the linker.
    pub fn is_one_sided(&self) -> bool {
        self.cause == Cause::OneSided
    }

    /// Returns one report with the first difference in full, and a line for each of the next few. `subject` names the
    /// text that differs from Cargo's build.
    pub fn describe(differences: &[&Self], subject: &str) -> Diagnostic {
        let (first, more) = (&differences[0], &differences[1..]);
        let mut report =
            fault!("{subject} differs from `cargo run --release` in `{}`", first.function).at(first.place.clone());
        report = match first.cause {
            Cause::Code => report,
            Cause::TypeName => report.note("the names of types change in a bundle, where crates are modules"),
            Cause::Position => report.note("the names of files and the numbers of lines change in a bundle"),
            Cause::FloatMethod => report
                .note("in a bundle, a `no_std` crate gets the standard library's float method in place of a trait's")
                .help("if they may give different results, call the trait's by its path, as in `Trait::sqrt(x)`"),
            Cause::OneSided => report.note("only one of the two programs has it"),
        };
        for other in more.iter().take(MORE_SHOWN) {
            let place = other.place.as_ref().map(|place| format!(", at {place}")).unwrap_or_default();
            report = report.note(format!("also in `{}`{place}", other.function));
        }
        if more.len() > MORE_SHOWN { report.note(format!("and in {} more", more.len() - MORE_SHOWN)) } else { report }
    }
}
