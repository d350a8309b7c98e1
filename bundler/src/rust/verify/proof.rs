//! Whether a text is the program that Cargo builds.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::check::{Compilation, Compiled, Output};
use super::ir::{self, Image, Mismatch, Module, NotUnderstood, Sharing, Strictness};
use super::reference::Reference;
use super::{BUNDLE_FILE, Difference, moved};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::rust::compiler::builds::Builds;
use crate::rust::compiler::executable::LoneRustc;
use crate::rust::context::{BINARY, CrateId};
use crate::toolchain::Edition;

pub enum Proof {
    Same,
    /// Nearest to `main` first, and never none.
    Differs(Vec<Difference>),
    Unknown(Diagnostic),
}

pub struct Prover<'a> {
    builds: &'a Builds<'a>,
    /// The bundle's.
    edition: Edition,
    reference: OnceCell<Result<Reference>>,
}

impl From<NotUnderstood> for Diagnostic {
    fn from(NotUnderstood(why): NotUnderstood) -> Self {
        fault!("{why}")
    }
}

impl<'a> Prover<'a> {
    /// `builds` writes IR.
    pub fn new(builds: &'a Builds<'a>, edition: Edition) -> Self {
        Self { builds, edition, reference: OnceCell::new() }
    }

    /// Compiles a text as the project's crates are compiled for the proof.
    pub fn compile(&self, text: &str, provided: &[CrateId], lints: &[&'static str]) -> Result<Compiled> {
        let mut rustc = LoneRustc::with_crates(self.builds, self.edition, provided)?.command();
        rustc.args(self.builds.graph.workspace.config.codegen_flags());
        let compilation = Compilation::start(rustc, text, Output::Ir, lints)?;
        // Meanwhile. A failure is reported when the reference is needed.
        let _ = self.reference();
        compilation.finish()
    }

    fn reference(&self) -> Result<&Reference> {
        self.reference.get_or_init(|| Reference::read(self.builds)).as_ref().map_err(Diagnostic::clone)
    }

    /// The files that rustc read for the project, if it was built.
    pub fn files_read(&self) -> Vec<PathBuf> {
        self.reference
            .get()
            .into_iter()
            .flatten()
            .flat_map(|reference| &reference.units)
            .flat_map(|unit| unit.sources.clone())
            .collect()
    }

    /// `ir` is the bundle's, and `crates` are those whose code it may hold.
    pub fn prove(&self, ir: &str, crates: &BTreeSet<CrateId>) -> Proof {
        match self.differences(ir, crates) {
            Ok(differences) if differences.is_empty() => Proof::Same,
            Ok(differences) => Proof::Differs(differences),
            Err(why) => Proof::Unknown(why),
        }
    }

    fn differences(&self, ir: &str, crates: &BTreeSet<CrateId>) -> Result<Vec<Difference>> {
        let (graph, reference) = (self.builds.graph, self.reference()?);
        let (original, bundle) = (reference.image(graph)?, bundle_image(ir)?);
        let editions =
            || crates.iter().filter(|id| !reference.shared.contains(id)).map(|&id| (id, graph.crates[id].edition));
        let crosses_2024 = editions().any(|(_, own)| (own < Edition::E2024) != (self.edition < Edition::E2024));
        let strictness = if crosses_2024 { Strictness::FreesMayMove } else { Strictness::Exact };
        let mut mismatches = ir::compare(&original, &bundle, strictness)?;
        let destinations: BTreeMap<_, _> =
            editions().filter_map(|(id, own)| Some((id, moved::destination(own, self.edition)?))).collect();
        // A copy that cannot be built leaves the mismatches as they are.
        if !mismatches.is_empty()
            && !destinations.is_empty()
            && let Ok(moved) = moved::build(self.builds, reference, &destinations)
        {
            let moved = moved.image(graph)?;
            mismatches = ir::compare(&moved, &bundle, strictness)?;
            // The move is checked too. Its second program is not the bundle, so it has no line there.
            let of_move = ir::compare(&original, &moved, Strictness::Outline)?;
            mismatches.extend(of_move.into_iter().map(|mismatch| Mismatch { found_at: None, ..mismatch }));
        }
        Ok(Difference::list(mismatches, graph, reference))
    }

    /// The settings of the release profile that are on, and that a judge and the proof leave off.
    pub fn checks_left_off(&self) -> Vec<&'static str> {
        let Ok(Some(binary)) = self.builds.artifact(BINARY) else { return Vec::new() };
        let settings = [
            ("debug-assertions", binary.profile.debug_assertions),
            ("overflow-checks", binary.profile.overflow_checks),
        ];
        settings.into_iter().filter(|&(_, is_on)| is_on).map(|(name, _)| name).collect()
    }
}

/// Whether two bundles are one program.
pub fn are_same(ir: &str, other: &str) -> bool {
    let compared = || ir::compare(&bundle_image(ir)?, &bundle_image(other)?, Strictness::Exact);
    compared().is_ok_and(|mismatches| mismatches.iter().all(|mismatch| mismatch.cause == ir::Cause::Position))
}

fn bundle_image(ir: &str) -> Result<Image<'_>, NotUnderstood> {
    Ok(Image::new("main", vec![Module::read(ir, Sharing::Own)?], "".as_ref(), [BUNDLE_FILE.into()]))
}
