//! Compiles a bundle alone, and traces what the compiler says back to the original files.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::graph::{Owner, Supply};
use super::link::Linked;
use super::prepare::Builds;
use super::prepare::messages::{self, code_of};
use super::prepare::migrate::DROP_ORDER_LINTS;
use super::syntax::lex::lex;
use super::syntax::token::{CrateId, Kind, Origin, Token, TokenSlice};
use crate::cache::{self, Key, Watched};
use crate::diagnostic::{Place, Result};
use crate::toolchain::Edition;

/// In an older edition, these calls iterate by reference and not by value.
pub const MEANING_LINTS: [&str; 2] = ["array_into_iter", "boxed_slice_into_iter"];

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

/// rustc with no trace of a Cargo build around it, and with only the crates that the judge provides.
pub fn bare_rustc(builds: &Builds<'_>, edition: Edition, provided: &[CrateId]) -> Result<(std::process::Command, Key)> {
    let mut rustc = builds.rustc.command();
    for (name, _) in
        std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("CARGO_") && name != "CARGO_HOME")
    {
        rustc.env_remove(name);
    }
    rustc.args(["--edition", &edition.to_string(), "--crate-name=main", "--crate-type=bin", "--error-format=json"]);
    rustc.args(builds.externs(provided.iter().map(|&id| (builds.graph.crates[id].name, id)))?);
    Ok((rustc, Key::of((&builds.rustc, edition, builds.externs_key(provided.iter().copied())?))))
}

/// The provided crates that the bundle's code may name.
pub fn provided_crates(builds: &Builds<'_>, linked: &Linked) -> Vec<CrateId> {
    let crates = &builds.graph.crates;
    let mut provided: Vec<CrateId> =
        linked.parts.iter().flat_map(|part| &crates[part.krate].dependencies).map(|&(_, id)| id).collect();
    provided.retain(|&id| {
        crates[id].supply == Supply::Provided
            && linked.parts.iter().any(|part| part.tokens.any_deep(|token| token.name() == crates[id].name))
    });
    provided.sort_unstable();
    provided.dedup();
    provided
}

/// With `edition_lints`, it also reports code whose meaning depends on the edition.
pub fn check(
    builds: &Builds<'_>,
    linked: &Linked,
    text: &str,
    edition: Edition,
    edition_lints: bool,
) -> Result<Vec<Finding>> {
    let (mut rustc, setup) = bare_rustc(builds, edition, &provided_crates(builds, linked))?;
    let said: Vec<Said> = cache::record("checked", Key::of((setup, text, edition_lints)), || {
        let scratch = cache::scratch()?;
        let file = scratch.path().join("main.rs");
        fs_err::write(&file, text)?;
        rustc
            .args(["--emit=metadata", "-Cdebug-assertions=off", "-Awarnings", "--out-dir"])
            .arg(scratch.path())
            .arg(&file);
        for lint in DROP_ORDER_LINTS.iter().chain(&MEANING_LINTS).filter(|_| edition_lints) {
            rustc.args(["--force-warn", lint]);
        }
        Ok((what_was_said(&messages::compile(&mut rustc)?, &file)?, Watched::default()))
    })?;
    if said.is_empty() {
        return Ok(Vec::new());
    }
    let tracer = Tracer::new(linked, text)?;
    let findings = said.into_iter().map(|Said { is_error, code, text, label, trail }| {
        let origins: Vec<_> = trail.into_iter().filter_map(|position| tracer.origin(position)).collect();
        // An error inside a library's macro is best shown at the user's call.
        let users =
            origins.iter().find(|(krate, _)| is_error && builds.graph.crates[*krate].owner != Owner::ThirdParty);
        Finding {
            is_error,
            code,
            text,
            label,
            origin: users.or(origins.first()).map(|(krate, at)| (*krate, at.place())),
        }
    });
    Ok(findings.collect())
}

fn what_was_said(compiled: &messages::Compiled, file: &Path) -> Result<Vec<Said>> {
    if !compiled.succeeded && compiled.errors().next().is_none() {
        return Err(crate::diagnostic::fault!("rustc stopped without an error message").detail(&compiled.other));
    }
    let lints = compiled
        .messages
        .iter()
        .filter(|message| DROP_ORDER_LINTS.iter().chain(&MEANING_LINTS).any(|lint| *lint == code_of(message)));
    let said = compiled.errors().map(|error| (true, error)).chain(lints.map(|lint| (false, lint))).map(
        |(is_error, message)| Said {
            is_error,
            code: code_of(message).to_owned(),
            text: message.message.clone(),
            label: message.spans.iter().find(|span| span.is_primary).and_then(|span| span.label.clone()),
            trail: messages::trail(message, file)
                .map(|span| (span.line_start as u32, span.column_start as u32 - 1))
                .collect(),
        },
    );
    Ok(said.collect())
}

/// Printing changes only punctuation, so the nth word of the text is the nth word of the tokens.
struct Tracer {
    printed: Vec<(u32, u32)>,
    written: Vec<(CrateId, Origin)>,
}

impl Tracer {
    fn new(linked: &Linked, text: &str) -> Result<Self> {
        let is_word = |token: &Token| matches!(token.kind, Kind::Ident | Kind::Literal | Kind::Lifetime);
        let (mut printed, mut written) = (Vec::new(), Vec::new());
        lex(text, Origin::start_of("bundle".as_ref()), 0)?
            .walk(&mut |token| printed.extend(is_word(token).then_some((token.at.line, token.at.column))));
        let parts = linked.parts.iter().map(|part| (part.krate, &part.tokens));
        for (krate, tokens) in [(super::graph::BINARY, &linked.attributes)].into_iter().chain(parts) {
            tokens.walk(&mut |token| written.extend(is_word(token).then_some((krate, token.at))));
        }
        Ok(Self { printed, written })
    }

    fn origin(&self, position: (u32, u32)) -> Option<(CrateId, Origin)> {
        let next = self.printed.partition_point(|&word| word < position);
        let is_on_line = self.printed.get(next).is_some_and(|word| word.0 == position.0);
        self.written.get(if is_on_line { next } else { next.saturating_sub(1) }).copied()
    }
}
