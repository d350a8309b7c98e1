//! Compiles and proves each attempt at a bundle.

use std::path::PathBuf;

use semver::Version;

use super::check::{Compilation, Finding, Output};
use super::portability::Portability;
use super::proof::{self, Proof, Prover};
use crate::diagnostic::{Diagnostic, Result};
use crate::host::toolchain::{Edition, Rustc};
use crate::judge::Judge;
use crate::rust::compiler::builds::Builds;
use crate::rust::compiler::cargo::Depth;
use crate::rust::compiler::executable::LoneRustc;
use crate::rust::context::CrateId;
use crate::rust::edition::lints::{DROP_ORDER_LINTS, MEANING_LINTS};
use crate::rust::emit::Emitted;
use crate::rust::link::Linked;
use crate::rust::shake::Explanation;
use crate::rust::{Assurance, Options, Purpose};

/// A bundle's text, with what the compiler said about it.
pub struct Attempt {
    pub linked: Linked,
    pub emitted: Emitted,
    pub findings: Vec<Finding>,
    /// There is none if it was not asked for, or the text does not compile.
    pub proof: Option<Proof>,
    pub portability: Portability,
    pub dbg_left: Option<Diagnostic>,
    pub explanation: Option<Explanation>,
    pub(super) ir: Option<String>,
}

impl Attempt {
    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_error)
    }

    pub fn is_same_program_as(&self, other: &Self) -> bool {
        self.ir.as_ref().zip(other.ir.as_ref()).is_some_and(|(ours, theirs)| proof::are_same(ours, theirs))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Outlook {
    /// The proof is prepared while the text is compiled.
    ShouldCompile,
    /// That waits until it is known to compile.
    MayNotCompile,
}

pub struct Examiner<'a> {
    builds: &'a Builds<'a>,
    /// Another build, if the judge's rustc is older and installed, or the bundle is to be linked.
    judges_builds: Option<Builds<'a>>,
    /// Unless the proof is skipped.
    prover: Option<Prover<'a>>,
    edition: Edition,
    purpose: Purpose,
    pub notes: Vec<String>,
}

impl<'a> Examiner<'a> {
    pub fn new(builds: &'a Builds<'a>, edition: Edition, options: &Options) -> Result<Self> {
        let (mut notes, mut older, mut prover) = (Vec::new(), None, None);
        if !options.skip_check {
            // Cargo builds the project while it is being flattened.
            builds.start()?;
            prover = Some(Prover::new(builds, edition));
            older = judges_compiler(&options.judge, &builds.rustc, &mut notes);
        }
        let judges_builds = match options.purpose {
            Purpose::Submit => older.map(|older| Builds::new(builds.graph, &older, Depth::Metadata)),
            Purpose::Run | Purpose::Translate => {
                Some(Builds::new(builds.graph, older.as_ref().unwrap_or(&builds.rustc), Depth::Dependencies))
            }
        };
        Ok(Self { builds, judges_builds, prover, edition, purpose: options.purpose, notes })
    }

    /// One that proves nothing.
    pub fn idle(builds: &'a Builds<'a>, edition: Edition) -> Self {
        Self { builds, judges_builds: None, prover: None, edition, purpose: Purpose::Submit, notes: Vec::new() }
    }

    pub fn examine(&self, linked: Linked, emitted: Emitted, outlook: Outlook) -> Result<Attempt> {
        let graph = self.builds.graph;
        let provided = linked.provided_crates(graph);
        let has_newer =
            linked.parts.iter().any(|part| graph.crates[part.krate].edition > self.edition.max(Edition::E2018));
        let mut attempt = Attempt {
            linked,
            emitted,
            findings: Vec::new(),
            proof: None,
            portability: Portability::default(),
            dbg_left: None,
            explanation: None,
            ir: None,
        };
        let Emitted { text, map, .. } = &attempt.emitted;
        let Some(prover) = &self.prover else {
            // Only the compiler can tell whether a newer edition's code can be said at all, so that is never skipped.
            if has_newer {
                let rustc = LoneRustc::with_crates(self.builds, self.edition, &provided)?.command();
                let lints = [&DROP_ORDER_LINTS[..], &MEANING_LINTS].concat();
                attempt.findings =
                    Compilation::start(rustc, text, Output::Nothing, &lints)?.finish()?.findings(graph, map);
            }
            return Ok(attempt);
        };
        // A proof that is recalled comes without the IR, which only the search for a smaller bundle needs.
        let can_reuse = self.purpose == Purpose::Translate;
        if can_reuse && prover.recalls_same(text, &provided)? {
            attempt.proof = Some(Proof::Same);
            return Ok(attempt);
        }
        if outlook == Outlook::MayNotCompile || self.judges_version() != &self.builds.rustc.version {
            let compilation = Compilation::start(self.judges_rustc(&provided)?.command(), text, Output::Nothing, &[])?;
            attempt.findings = compilation.finish()?.findings(graph, map);
            if !attempt.findings.is_empty() {
                return Ok(attempt);
            }
        }
        let lints: &[_] = if has_newer { &MEANING_LINTS } else { &[] };
        let (compiled, proof) = prover.prove(text, &attempt.linked.crates_read, &provided, lints)?;
        attempt.findings = compiled.findings(graph, map);
        if can_reuse && attempt.findings.is_empty() && matches!(proof, Some(Proof::Same)) {
            prover.remember_same(text, &provided)?;
        }
        attempt.proof = proof;
        attempt.ir = compiled.ir.and_then(Result::ok);
        Ok(attempt)
    }

    fn judges_builds(&self) -> &Builds<'a> {
        self.judges_builds.as_ref().unwrap_or(self.builds)
    }

    pub fn judges_rustc(&self, provided: &[CrateId]) -> Result<LoneRustc> {
        LoneRustc::with_crates(self.judges_builds(), self.edition, provided)
    }

    /// That of the compiler which stands for the judge's.
    pub fn judges_version(&self) -> &Version {
        &self.judges_builds().rustc.version
    }

    pub fn files_read(&self) -> Vec<PathBuf> {
        self.prover.as_ref().map(Prover::files_read).unwrap_or_default()
    }

    pub fn assurance_if_same(&self, judge: &Judge) -> Assurance {
        self.prover.as_ref().map_or(Assurance::Unchecked, |prover| prover.assurance(judge))
    }
}

/// The judge's own Rust, if it is older than the local one and installed.
fn judges_compiler(judge: &Judge, local: &Rustc, notes: &mut Vec<String>) -> Option<Rustc> {
    let theirs = judge.rust_version().filter(|theirs| theirs.minor < local.version.minor)?;
    let (installed, short) = (Rustc::installed(theirs), format!("{}.{}", theirs.major, theirs.minor));
    notes.push(match &installed {
        Some(_) => format!("checked with Rust {short}, which {} has", judge.name),
        None => format!("{} has Rust {short}: not checked (`rustup install {short}`)", judge.name),
    });
    installed
}
