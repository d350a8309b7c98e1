//! Compiles a bundle on its own, and maps rustc's diagnostics back to the original files.

use std::path::Path;
use std::process::Command;

use cargo_metadata::diagnostic::DiagnosticLevel;
use semver::Version;

use super::{BUNDLE_FILE, read_ir};
use crate::diagnostic::{Diagnostic, Result, SourceLocation, fault};
use crate::host::cache;
use crate::host::toolchain::INSTALL_RUST;
use crate::process::Background;
use crate::rust::compiler::cargo::IR_FLAGS;
use crate::rust::compiler::graph::{CrateGraph, CrateOwner};
use crate::rust::compiler::messages::{self, RustcOutput, code_of};
use crate::rust::context::CrateId;
use crate::rust::edition::inexpressible;
use crate::rust::emit::SourceMap;
use crate::rust::expand::load::Sources;

/// How many errors are listed after the first.
const MORE_SHOWN: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum RequestedOutput {
    /// rustc only checks that the text compiles.
    Nothing,
    Ir,
}

/// A rustc process that is compiling a bundle in the background.
pub struct Compilation {
    running: Background,
    output: RequestedOutput,
    lints: Vec<&'static str>,
    scratch: tempfile::TempDir,
}

pub struct CompiledBundle {
    unmapped: Vec<UnmappedFinding>,
    /// The LLVM IR, if it was requested and the text compiles.
    pub ir: Option<Result<String>>,
}

/// One diagnostic of rustc's, whose positions still refer to the bundle.
struct UnmappedFinding {
    finding: Finding,
    /// The line and column of the primary span, and then those of each macro call that led there.
    trail: Vec<(u32, u32)>,
}

/// An error or a lint that rustc reported for a bundle.
#[derive(Clone)]
pub struct Finding {
    pub is_error: bool,
    /// The error code, such as `E0308`, or the lint's name.
    pub code: String,
    pub text: String,
    pub label: Option<String>,
    /// The text of every label, note and help in the diagnostic.
    pub details: Vec<String>,
    pub origin: Option<(CrateId, SourceLocation)>,
}

impl Compilation {
    /// Starts rustc on `text` in the background. The result will have the compile errors and the warnings of `lints`.
    pub fn start(mut rustc: Command, text: &str, output: RequestedOutput, lints: &[&'static str]) -> Result<Self> {
        let scratch = cache::scratch()?;
        let folder = scratch.path();
        fs_err::write(folder.join(BUNDLE_FILE), text)?;
        match output {
            RequestedOutput::Nothing => rustc.args(["--emit=metadata", "-Cdebug-assertions=off"]),
            RequestedOutput::Ir => rustc.args(IR_FLAGS),
        };
        rustc.args(lints.iter().flat_map(|lint| ["--force-warn", lint]));
        // The diagnostic width is large because rustc abbreviates the names of types to fit it.
        rustc
            .args(["-Awarnings", "--diagnostic-width=4000", "--out-dir"])
            .arg(folder)
            .arg(messages::remap(folder, ""))
            .arg(folder.join(BUNDLE_FILE));
        Ok(Self {
            running: Background::start(&mut rustc, INSTALL_RUST, folder)?,
            output,
            lints: lints.to_vec(),
            scratch,
        })
    }

    pub fn finish(self) -> Result<CompiledBundle> {
        let compiled = RustcOutput::read(&self.running.finish()?);
        if !compiled.succeeded && compiled.errors().next().is_none() {
            return Err(fault!("rustc stopped without an error message").detail(&compiled.other));
        }
        let linted = compiled.messages.iter().filter(|message| self.lints.contains(&code_of(message)));
        let unmapped = compiled.errors().chain(linted).map(|message| UnmappedFinding {
            finding: Finding {
                is_error: message.level == DiagnosticLevel::Error,
                code: code_of(message).to_owned(),
                text: message.message.clone(),
                label: message.spans.iter().find(|span| span.is_primary).and_then(|span| span.label.clone()),
                details: messages::details(message),
                origin: None,
            },
            trail: messages::trail(message)
                .filter(|span| span.file_name.ends_with(BUNDLE_FILE))
                .map(|span| (span.line_start as u32, span.column_start as u32 - 1))
                .collect(),
        });
        let has_ir = compiled.succeeded && self.output == RequestedOutput::Ir;
        let ir = has_ir.then(|| read_ir(&self.scratch.path().join("main.ll")));
        Ok(CompiledBundle { unmapped: unmapped.collect(), ir })
    }
}

impl CompiledBundle {
    pub fn findings(&self, graph: &CrateGraph<'_>, map: &SourceMap) -> Vec<Finding> {
        let traced = |UnmappedFinding { finding, trail }: &UnmappedFinding| {
            let origins: Vec<_> = trail.iter().filter_map(|&position| map.origin(position)).collect();
            // An error inside a library's macro is best shown at the user's call.
            let users = origins
                .iter()
                .find(|(krate, _)| finding.is_error && graph.crates[*krate].owner != CrateOwner::ThirdParty);
            Finding { origin: users.or(origins.first()).map(|(krate, at)| (*krate, at.place())), ..finding.clone() }
        };
        self.unmapped.iter().map(traced).collect()
    }

    /// Returns the first error, located in `file`. The compiled text must be that file's content.
    pub fn error_in(&self, file: &Path) -> Diagnostic {
        let Some(UnmappedFinding { finding, trail }) = self.unmapped.first() else {
            return fault!("rustc wrote nothing");
        };
        let place = |&(line, column): &(u32, u32)| SourceLocation {
            column: Some(column as usize + 1),
            ..SourceLocation::line(file, line as usize)
        };
        fault!("{}", finding.text).at(trail.last().map(place))
    }
}

impl Finding {
    /// Returns whether the diagnostic points into a crate of a newer edition than the bundle's.
    pub fn is_in_newer_crate(&self, sources: &Sources<'_>) -> bool {
        self.origin
            .as_ref()
            .is_some_and(|(krate, _)| sources.graph.crates[*krate].edition > sources.load_options.dialect.edition)
    }
}

/// Returns one report for a bundle's compile errors: the first in full, and a line for each of the next few.
pub fn failure(errors: &[&Finding], sources: &Sources<'_>, checked_with: &Version) -> Option<Diagnostic> {
    let (first, more) = errors.split_first()?;
    let mut error = match &first.origin {
        Some((krate, place)) if first.is_in_newer_crate(sources) && sources.builds.compiles(*krate) => inexpressible(
            &sources.graph.crates[*krate],
            sources.load_options.dialect.edition,
            place.clone(),
            &first.text,
        ),
        origin => {
            let mut error = fault!("{}", first.text).at(origin.clone().map(|(_, place)| place));
            if let Some(label) = &first.label {
                error = error.note(label);
            }
            if sources.builds.cargo_output().is_ok_and(|output| !output.succeeded) {
                error.help("fix it: Cargo cannot build the project either")
            } else if *checked_with == sources.builds.rustc.version {
                error.help("Cargo builds the project, and the bundle does not compile: this is a bug in cargo-arena")
            } else {
                error.help(format!("the bundle does not compile with the judge's Rust {checked_with}"))
            }
        }
    };
    for other in more.iter().take(MORE_SHOWN) {
        let place = other.origin.as_ref().map(|(_, place)| format!("{place}: ")).unwrap_or_default();
        error = error.note(format!("also {place}{}", other.text));
    }
    Some(if more.len() > MORE_SHOWN { error.note(format!("and {} more", more.len() - MORE_SHOWN)) } else { error })
}
