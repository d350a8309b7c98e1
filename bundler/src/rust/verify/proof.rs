//! Proves that a Rust source text is the program that Cargo builds, by comparing the LLVM IR of the two.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::caveats;
use super::check::{Compilation, CompiledBundle, RequestedOutput};
use super::edition_copy::{self, PendingCopy, Uncached};
use super::ir::{self, Image, IrMismatch, Module, NotUnderstood, Sharing, Strictness};
use super::reference::ReferenceBuild;
use super::{BUNDLE_FILE, Difference};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::host::cache::{self, Key};
use crate::host::toolchain::Edition;
use crate::judge::Judge;
use crate::rust::Assurance;
use crate::rust::compiler::builds::Builds;
use crate::rust::compiler::executable::LoneRustc;
use crate::rust::context::CrateId;
use crate::rust::edition::crosses_2024;

pub enum Proof {
    Same,
    /// The programs differ. The list is never empty, and starts with the difference nearest to `main`.
    Differs(Vec<Difference>),
    Unknown(Diagnostic),
}

impl From<Result<Vec<Difference>>> for Proof {
    fn from(differences: Result<Vec<Difference>>) -> Self {
        match differences {
            Ok(differences) if differences.is_empty() => Self::Same,
            Ok(differences) => Self::Differs(differences),
            Err(why) => Self::Unknown(why),
        }
    }
}

pub struct Prover<'a> {
    builds: &'a Builds<'a>,
    /// The edition that the bundle is written in.
    edition: Edition,
    reference: OnceCell<Result<ReferenceBuild>>,
}

impl From<NotUnderstood> for Diagnostic {
    fn from(NotUnderstood(why): NotUnderstood) -> Self {
        fault!("{why}")
    }
}

impl<'a> Prover<'a> {
    /// Creates a prover. `builds` must have been created with `Depth::Ir`.
    pub fn new(builds: &'a Builds<'a>, edition: Edition) -> Self {
        Self { builds, edition, reference: OnceCell::new() }
    }

    /// Compiles `text` with the flags of the project's crates, and compares it with the project. `crates` are the
    /// crates whose code the text may hold. The proof is `None` if the text does not compile.
    pub fn prove(
        &self,
        text: &str,
        crates: &BTreeSet<CrateId>,
        provided: &[CrateId],
        lints: &[&'static str],
    ) -> Result<(CompiledBundle, Option<Proof>)> {
        let mut rustc = LoneRustc::with_crates(self.builds, self.edition, provided)?.command();
        rustc.args(self.builds.graph.workspace.config.codegen_flags());
        let compilation = Compilation::start(rustc, text, RequestedOutput::Ir, lints)?;
        let baseline = self.baseline(crates);
        let compiled = compilation.finish()?;
        let proof = compiled.ir.as_ref().map(|ir| {
            let ir = ir.as_ref().map_err(Diagnostic::clone)?;
            baseline?.differences(ir)
        });
        Ok((compiled, proof.map(Proof::from)))
    }

    /// Returns whether the cache has a proof of this text from a time when the project compiled to the same IR as now.
    pub fn recalls_same(&self, text: &str, provided: &[CrateId]) -> Result<bool> {
        let Some(then) = cache::recall::<Key>("proof", self.key_of(text, provided)?)? else { return Ok(false) };
        Ok(self.reference().is_ok_and(|now| now.key() == then))
    }

    pub fn remember_same(&self, text: &str, provided: &[CrateId]) -> Result<()> {
        cache::remember("proof", self.key_of(text, provided)?, &self.reference()?.key())
    }

    fn key_of(&self, text: &str, provided: &[CrateId]) -> Result<Key> {
        let rustc = LoneRustc::with_crates(self.builds, self.edition, provided)?;
        Ok(Key::of((rustc.key, self.builds.graph.workspace.config.codegen_flags(), text)))
    }

    /// Prepares the project's side of the proof, which can be done while the bundle is still being compiled.
    fn baseline(&self, crates: &BTreeSet<CrateId>) -> Result<Baseline<'_>> {
        let (builds, reference) = (self.builds, self.reference()?);
        let (mut strictness, mut destinations) = (Strictness::Exact, BTreeMap::new());
        for &id in crates.difference(&reference.shared) {
            let own = builds.graph.crates[id].edition;
            if crosses_2024(own, self.edition) {
                strictness = Strictness::FreesMayMove;
            }
            destinations.extend(edition_copy::destination(own, self.edition).map(|edition| (id, edition)));
        }
        // A bundle that does not match the project is compared with a copy of the project in another edition. If
        // the cache has that copy's libraries, an earlier proof needed it. This one probably will too, so the build of
        // the copy's binary starts now.
        let mut pending_copy = None;
        if !destinations.is_empty() {
            pending_copy = PendingCopy::start(builds, reference, &destinations, Uncached::GiveUp).ok();
        }
        Ok(Baseline {
            builds,
            reference,
            original: reference.image(builds.graph)?,
            strictness,
            destinations,
            pending_copy,
        })
    }

    fn reference(&self) -> Result<&ReferenceBuild> {
        self.reference.get_or_init(|| ReferenceBuild::read(self.builds)).as_ref().map_err(Diagnostic::clone)
    }

    /// Returns the files that rustc read for the project, or none if the project has not been built.
    pub fn files_read(&self) -> Vec<PathBuf> {
        self.reference
            .get()
            .into_iter()
            .flatten()
            .flat_map(|reference| &reference.units)
            .flat_map(|unit| unit.sources.clone())
            .collect()
    }

    /// Returns the assurance to report for a proven text, with the build settings that qualify it.
    pub fn assurance(&self, judge: &Judge) -> Assurance {
        Assurance::Proven {
            settings_left_out: caveats::settings_left_out(self.builds, judge.rust_flags()),
            judges_cfgs: self.builds.graph.judges_cfgs.clone(),
        }
    }
}

/// Prepares the project's side of the proof for a bundle of `crates`, in order to fill the cache.
pub fn prepare_proof(builds: &Builds<'_>, edition: Edition, crates: &BTreeSet<CrateId>) -> Result<()> {
    let prover = Prover::new(builds, edition);
    let mut baseline = prover.baseline(crates)?;
    if !baseline.destinations.is_empty() {
        baseline.build_copy()?;
    }
    Ok(())
}

/// The project's side of a proof: its IR, and how strictly a bundle must match that.
struct Baseline<'a> {
    builds: &'a Builds<'a>,
    reference: &'a ReferenceBuild,
    original: Image<'a>,
    strictness: Strictness,
    destinations: BTreeMap<CrateId, Edition>,
    pending_copy: Option<PendingCopy>,
}

impl Baseline<'_> {
    fn differences(mut self, ir: &str) -> Result<Vec<Difference>> {
        let mismatches = self.mismatches(&bundle_image(ir)?)?;
        Ok(Difference::list(mismatches, self.builds.graph, self.reference))
    }

    fn mismatches(&mut self, bundle: &Image<'_>) -> Result<Vec<IrMismatch>> {
        if !self.destinations.is_empty() {
            if ir::agree(&self.original, bundle, self.strictness) {
                return Ok(Vec::new());
            }
            // The mismatches may come from the change of edition, so the bundle is compared with a copy of the project
            // in another edition. If that copy cannot be built, the mismatches with the original are reported.
            if let Ok(copy) = self.build_copy() {
                return self.mismatches_by_way_of(&copy.image(self.builds.graph)?, bundle);
            }
        }
        Ok(ir::compare(&self.original, bundle, self.strictness)?)
    }

    fn mismatches_by_way_of(&self, copy: &Image<'_>, bundle: &Image<'_>) -> Result<Vec<IrMismatch>> {
        let original = &self.original;
        let (of_bundle, of_copy) = std::thread::scope(|scope| {
            let of_copy = scope.spawn(|| ir::compare(original, copy, Strictness::Outline));
            (ir::compare(copy, bundle, self.strictness), of_copy.join().expect("a comparison does not panic"))
        });
        let mut mismatches = of_bundle?;
        // These mismatches are between the project and its copy in the other edition, so they have no line in the
        // bundle.
        mismatches.extend(of_copy?.into_iter().map(|mismatch| IrMismatch { found_at: None, ..mismatch }));
        Ok(mismatches)
    }

    fn build_copy(&mut self) -> Result<ReferenceBuild> {
        let pending_copy = match self.pending_copy.take() {
            Some(pending_copy) => pending_copy,
            None => PendingCopy::start(self.builds, self.reference, &self.destinations, Uncached::Compile)?,
        };
        pending_copy.finish(self.reference)
    }
}

/// Returns whether the IR of two bundles is the same program, apart from file names and line numbers.
pub fn are_same(ir: &str, other: &str) -> bool {
    let compared = || ir::compare(&bundle_image(ir)?, &bundle_image(other)?, Strictness::Exact);
    compared().is_ok_and(|mismatches| mismatches.iter().all(|mismatch| mismatch.cause == ir::Cause::Position))
}

fn bundle_image(ir: &str) -> Result<Image<'_>, NotUnderstood> {
    Ok(Image::new("main", vec![Module::read(ir, Sharing::Own)?], "".as_ref(), [BUNDLE_FILE.into()]))
}
