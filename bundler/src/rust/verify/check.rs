//! Compiles a bundle alone, and traces what the compiler says back to the original files.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::cache::{self, Key, Watched};
use crate::diagnostic::{Diagnostic, Place, Result, fault};
use crate::rust::compiler::executable::LoneRustc;
use crate::rust::compiler::graph::{Graph, Owner};
use crate::rust::compiler::messages::{self, code_of};
use crate::rust::context::CrateId;
use crate::rust::edition::inexpressible;
use crate::rust::emit::{Emitted, SourceMap};
use crate::rust::expand::load::Sources;
use crate::toolchain::Rustc;

/// How many errors are listed after the first.
const MORE_SHOWN: usize = 4;

/// One thing that the compiler said, with positions in the bundle.
#[derive(Serialize, Deserialize)]
struct Said {
    is_error: bool,
    code: String,
    text: String,
    label: Option<String>,
    /// Line and column, then those of each macro call that led there.
    trail: Vec<(u32, u32)>,
}

pub struct Finding {
    pub is_error: bool,
    /// An error's number, or a lint's name.
    pub code: String,
    pub text: String,
    pub label: Option<String>,
    pub origin: Option<(CrateId, Place)>,
}

impl Finding {
    /// Whether it is about code of a newer edition than the bundle's.
    pub fn is_in_newer_crate(&self, sources: &Sources<'_>) -> bool {
        self.origin.as_ref().is_some_and(|(krate, _)| sources.graph.crates[*krate].edition > sources.settings.edition)
    }
}

/// The errors, and what `lints` find.
pub fn check(rustc: &LoneRustc, graph: &Graph<'_>, emitted: &Emitted, lints: &[&str]) -> Result<Vec<Finding>> {
    let said: Vec<Said> = cache::record("checked", Key::of((rustc.key, &emitted.text, lints)), || {
        let scratch = cache::scratch()?;
        let file = scratch.path().join("main.rs");
        fs_err::write(&file, &emitted.text)?;
        let mut command = rustc.command();
        command
            .args(["--emit=metadata", "-Cdebug-assertions=off", "-Awarnings", "--out-dir"])
            .arg(scratch.path())
            .arg(&file);
        for lint in lints {
            command.args(["--force-warn", lint]);
        }
        Ok((what_was_said(&messages::compile(&mut command)?, &file, lints)?, Watched::default()))
    })?;
    Ok(said.into_iter().map(|said| traced(said, graph, &emitted.map)).collect())
}

fn what_was_said(compiled: &messages::Compiled, file: &Path, lints: &[&str]) -> Result<Vec<Said>> {
    if !compiled.succeeded && compiled.errors().next().is_none() {
        return Err(fault!("rustc stopped without an error message").detail(&compiled.other));
    }
    let linted = compiled.messages.iter().filter(|message| lints.contains(&code_of(message)));
    let said = compiled.errors().chain(linted).map(|message| Said {
        is_error: message.level == cargo_metadata::diagnostic::DiagnosticLevel::Error,
        code: code_of(message).to_owned(),
        text: message.message.clone(),
        label: message.spans.iter().find(|span| span.is_primary).and_then(|span| span.label.clone()),
        trail: messages::trail(message, file)
            .map(|span| (span.line_start as u32, span.column_start as u32 - 1))
            .collect(),
    });
    Ok(said.collect())
}

fn traced(Said { is_error, code, text, label, trail }: Said, graph: &Graph<'_>, map: &SourceMap) -> Finding {
    let origins: Vec<_> = trail.into_iter().filter_map(|position| map.origin(position)).collect();
    // An error inside a library's macro is best shown at the user's call.
    let users = origins.iter().find(|(krate, _)| is_error && graph.crates[*krate].owner != Owner::ThirdParty);
    let origin = users.or(origins.first()).map(|(krate, at)| (*krate, at.place()));
    Finding { is_error, code, text, label, origin }
}

/// The first error in full, and a line for each of the next few.
pub fn failure(errors: &[&Finding], sources: &Sources<'_>, rustc: &Rustc) -> Option<Diagnostic> {
    let (first, more) = errors.split_first()?;
    let mut error = match &first.origin {
        Some((krate, place)) if first.is_in_newer_crate(sources) && sources.builds.compiles(*krate) => {
            inexpressible(&sources.graph.crates[*krate], sources.settings.edition, place.clone(), &first.text)
        }
        origin => {
            let error = fault!("{}", first.text).at(origin.clone().map(|(_, place)| place));
            let error = first.label.iter().fold(error, Diagnostic::note);
            if rustc.version == sources.builds.rustc.version {
                error.help(
                    "the bundle does not compile; if `cargo check --release` passes, this is a bug in cargo-arena",
                )
            } else {
                error.help(format!("the bundle does not compile with the judge's Rust {}", rustc.version))
            }
        }
    };
    for other in more.iter().take(MORE_SHOWN) {
        let place = other.origin.as_ref().map(|(_, place)| format!("{place}: ")).unwrap_or_default();
        error = error.note(format!("also {place}{}", other.text));
    }
    Some(if more.len() > MORE_SHOWN { error.note(format!("and {} more", more.len() - MORE_SHOWN)) } else { error })
}
