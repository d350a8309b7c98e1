//! Compiles each attempt at a bundle, and tries to prove it the same program that Cargo builds.

use std::path::PathBuf;

use semver::Version;

use super::check::{Compilation, Finding, RequestedOutput};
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

/// One attempt at a bundle: its text, rustc's diagnostics for it, and the outcome of its proof.
pub struct Attempt {
    pub linked: Linked,
    pub emitted: Emitted,
    pub findings: Vec<Finding>,
    /// The outcome of the proof, or `None` if the proof was skipped or the text does not compile.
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

/// Whether an attempt at a bundle is expected to compile.
#[derive(Clone, Copy, PartialEq)]
pub enum Outlook {
    /// The text probably compiles, so the proof is prepared while rustc runs.
    ShouldCompile,
    /// The text may well not compile, so it is type-checked before any work on the proof.
    MayNotCompile,
}

pub struct Examiner<'a> {
    builds: &'a Builds<'a>,
    /// A second build of the project, for compiling the bundle as the judge would. It exists if the judge's rustc is
    /// older and installed, or if the bundle is to be run or translated, which needs linkable dependencies.
    judges_builds: Option<Builds<'a>>,
    /// The prover, or `None` if the proof is skipped.
    prover: Option<Prover<'a>>,
    edition: Edition,
    purpose: Purpose,
    pub notes: Vec<String>,
}

impl<'a> Examiner<'a> {
    pub fn new(builds: &'a Builds<'a>, edition: Edition, options: &Options) -> Result<Self> {
        let (mut notes, mut older, mut prover) = (Vec::new(), None, None);
        if !options.skip_check {
            // Cargo builds the project in the background while the bundle is being made.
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

    /// Creates an examiner that skips the proof and starts no build in the background.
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
            // Only rustc can tell whether code of a newer edition is valid in the bundle's edition, so that check runs
            // even under `--no-check`.
            if has_newer {
                let rustc = LoneRustc::with_crates(self.builds, self.edition, &provided)?.command();
                let lints = [&DROP_ORDER_LINTS[..], &MEANING_LINTS].concat();
                attempt.findings =
                    Compilation::start(rustc, text, RequestedOutput::Nothing, &lints)?.finish()?.findings(graph, map);
            }
            return Ok(attempt);
        };
        // A cached proof has no IR. Only the search for the smallest bundle needs the IR, and a bundle for translation
        // never runs that search.
        let can_reuse = self.purpose == Purpose::Translate;
        if can_reuse && prover.recalls_same(text, &provided)? {
            attempt.proof = Some(Proof::Same);
            return Ok(attempt);
        }
        if outlook == Outlook::MayNotCompile || self.judges_version() != &self.builds.rustc.version {
            let compilation =
                Compilation::start(self.judges_rustc(&provided)?.command(), text, RequestedOutput::Nothing, &[])?;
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

    /// Returns the version of the rustc that stands in for the judge's.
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

/// Returns the rustc of the judge's version, if that is older than the local one and is installed. For an older
/// version, adds a note on whether it was found.
fn judges_compiler(judge: &Judge, local: &Rustc, notes: &mut Vec<String>) -> Option<Rustc> {
    let theirs = judge.rust_version().filter(|theirs| theirs.minor < local.version.minor)?;
    let (installed, short) = (Rustc::installed(theirs), format!("{}.{}", theirs.major, theirs.minor));
    notes.push(match &installed {
        Some(_) => format!("checked with Rust {short}, which {} has", judge.name),
        None => format!("{} has Rust {short}: not checked (`rustup install {short}`)", judge.name),
    });
    installed
}
