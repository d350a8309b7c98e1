//! The entry points of bundling. They run the pipeline again with other settings if the first bundle fails, is too
//! large or cannot be proven.

use std::collections::BTreeSet;
use std::path::PathBuf;

use cargo_metadata::Target;

use super::compiler::builds::Builds;
use super::compiler::cargo::Depth;
use super::compiler::executable::LoneRustc;
use super::compiler::graph::{self, CrateGraph, CrateOwner, CrateSupply};
use super::compiler::provided::{self, Remedy};
use super::compiler::target::Targets;
use super::context::BINARY;
use super::edition::migrate::migrate;
use super::pipeline::{self, PipelineInputs};
use super::verify::{self, Examiner};
use super::{Bundle, Options, Purpose, Shaking};
use crate::diagnostic::{Result, fault};
use crate::files::journal;
use crate::host::toolchain::Edition;
use crate::judge::Judge;
use crate::platform::system::System;
use crate::project::{Project, member};
use crate::text::wording::grouped;

/// Roughly the size of the `#[cfg(..)] compile_error!(..)` that a `--smallest` bundle carries to reject other targets.
/// The ordinary bundle has none, so it is chosen instead only if it is smaller by more than this.
const GUARD_BYTES: usize = 500;

pub fn bundle(project: &Project, target: &Target, options: &Options) -> Result<Bundle> {
    let mut graph = CrateGraph::of(&project.workspace, &project.package, target, &options.judge)?;
    provided::mark(&mut graph, &options.judge, &options.exclude)?;
    provided::mark_modelled(&mut graph, &options.modelled);
    let (mut outcome, mut warnings) = (bundle_graph(project, &graph, options), Vec::new());
    for remedy in Remedy::IN_ORDER {
        if outcome.is_err() && remedy.apply(&mut graph, &options.judge, &options.exclude, &mut warnings) {
            // The failure may come from a crate that is both bundled and used by a provided crate, which the remedy has
            // just changed. So if the retry fails too, its error replaces the earlier one.
            outcome = bundle_graph(project, &graph, options);
        }
    }
    let mut bundle = outcome?;
    warnings.retain(|(label, _)| bundle.provided.contains(label));
    bundle.warnings.extend(warnings.into_iter().map(|(_, warning)| warning));
    Ok(bundle)
}

/// Fills the caches with what a bundle needs of each dependency, whether or not the solution uses it yet.
pub fn prepare_dependencies(project: &Project, target: &Target, options: &Options) -> Result<()> {
    let mut graph = CrateGraph::of(&project.workspace, &project.package, target, &options.judge)?;
    provided::mark(&mut graph, &options.judge, &options.exclude)?;
    let edition = options.edition_for(graph.crates[BINARY].edition);
    let builds = Builds::new(&graph, &project.workspace.config.rustc, Depth::Ir);
    builds.cargo_output()?;
    let (mut bundled, mut pending) = (BTreeSet::from([BINARY]), vec![BINARY]);
    while let Some(user) = pending.pop() {
        for &(_, id) in &graph.crates[user].dependencies {
            // A crate that cannot be prepared matters only once it is used, and is reported then.
            match graph.crates[id].supply {
                CrateSupply::Expanded => drop(builds.runner(id)),
                CrateSupply::Bundled if bundled.insert(id) => {
                    pending.push(id);
                    drop(migrate(&builds, id, edition.max(Edition::E2018)));
                }
                CrateSupply::Bundled | CrateSupply::Provided => {}
            }
        }
    }
    verify::prepare_proof(&builds, edition, &bundled)
}

/// Builds the program as `cargo build --release` does, under the judge's `cfg`s, and returns the executable's path.
/// This is faster than making a bundle and compiling that.
pub fn build_with_cargo(project: &Project, target: &Target, judge: &Judge, stack_bytes: u64) -> Result<PathBuf> {
    let graph = CrateGraph::of(&project.workspace, &project.package, target, judge)?;
    let output = Builds::new(&graph, &project.workspace.config.rustc, Depth::Program(stack_bytes)).run_cargo()?;
    if let Some(program) = output.binary.and_then(|binary| binary.executable) {
        return Ok(program.into());
    }
    // `watch` must know which files to watch after a failed build. The bundler will not run to record them, and the fix
    // may be in any of the user's crates.
    note_sources(&graph);
    for place in output.errors.lines().filter_map(|line| line.trim_start().strip_prefix("--> ")) {
        journal::note(&project.workspace.root().join(place.rsplitn(3, ':').last().unwrap_or(place)));
    }
    Err(fault!("`{}` does not compile", target.name).detail(&output.errors))
}

/// Returns a rustc that compiles a standalone file against the package's library and dependencies, or `None` if the
/// package has neither.
pub fn rustc_in_package(project: &Project, judge: &Judge, edition: Edition) -> Result<Option<LoneRustc>> {
    let Some(target) = graph::library_of(&project.package).or(project.target().ok()) else { return Ok(None) };
    let graph = CrateGraph::of(&project.workspace, &project.package, target, judge)?;
    let crates = &graph.crates[BINARY].dependencies;
    if crates.is_empty() {
        return Ok(None);
    }
    note_sources(&graph);
    LoneRustc::with_named_crates(&Builds::new(&graph, &project.workspace.config.rustc, Depth::Code), edition, crates)
        .map(Some)
}

/// Records the source files of the user's crates in the journal of files read. Call it when Cargo reads them and the
/// bundler does not.
fn note_sources(graph: &CrateGraph<'_>) {
    for krate in graph.crates.iter().filter(|krate| krate.owner != CrateOwner::ThirdParty) {
        for file in member::sources(krate.package, krate.target) {
            journal::note(&file);
        }
    }
}

fn bundle_graph(project: &Project, graph: &CrateGraph<'_>, options: &Options) -> Result<Bundle> {
    let (config, edition) = (&project.workspace.config, options.edition_for(graph.crates[BINARY].edition));
    let builds = Builds::new(graph, &config.rustc, Depth::Ir);
    let examiner = Examiner::new(&builds, edition, options)?;
    // The judge's target is looked up even if it is not needed, so that one which rustc does not know is reported.
    let targets = options.judge.rust_target().map(|triple| Targets::of(graph, Some(triple))).transpose()?;
    let is_cross_system = options.judge.system() != System::HERE && options.purpose != Purpose::Translate;
    let inputs = PipelineInputs {
        project,
        builds: &builds,
        examiner: &examiner,
        options,
        edition,
        cross_system_targets: targets.as_ref().filter(|_| is_cross_system),
    };
    match options.shaking {
        Shaking::Off => pipeline::run(&inputs, Shaking::Off),
        Shaking::ByName => smallest_if_too_large(&inputs),
        Shaking::Smallest => smallest_or_else_plain(&inputs),
    }
}

fn smallest_or_else_plain(inputs: &PipelineInputs<'_>) -> Result<Bundle> {
    let smallest = match pipeline::run(inputs, Shaking::Smallest) {
        Ok(smallest) => smallest,
        Err(why) => {
            let mut plain = pipeline::run(inputs, Shaking::ByName)?;
            plain.warnings.push(why.demoted_under("`--smallest` could not be proven, so this is the ordinary bundle"));
            return Ok(plain);
        }
    };
    // `--smallest` writes out macro calls, which can add more bytes than its removal of unused code saves.
    let is_smaller = |plain: &Bundle| plain.usual_bytes + GUARD_BYTES < smallest.usual_bytes;
    if unchecked_plain(inputs).is_ok_and(|plain| is_smaller(&plain)) {
        let mut plain = pipeline::run(inputs, Shaking::ByName)?;
        if is_smaller(&plain) && plain.is_proven() {
            plain.notes.push("`--smallest` came out larger, so this is the ordinary bundle".into());
            return Ok(plain);
        }
    }
    Ok(smallest)
}

fn unchecked_plain(inputs: &PipelineInputs<'_>) -> Result<Bundle> {
    let options = Options { skip_check: true, purpose: Purpose::Submit, ..inputs.options.clone() };
    let examiner = Examiner::idle(inputs.builds, inputs.edition);
    pipeline::run(&PipelineInputs { options: &options, examiner: &examiner, ..*inputs }, Shaking::ByName)
}

fn smallest_if_too_large(inputs: &PipelineInputs<'_>) -> Result<Bundle> {
    let mut plain = pipeline::run(inputs, Shaking::ByName)?;
    if plain.too_large.is_none() || !plain.is_proven() {
        return Ok(plain);
    }
    match pipeline::run(inputs, Shaking::Smallest) {
        Ok(smallest) if smallest.text.len() >= plain.text.len() && smallest.too_large.is_some() => Ok(plain),
        Ok(mut smallest) => {
            let note =
                format!("at {} bytes it was over the limit, so `--smallest` was used", grouped(plain.text.len()));
            smallest.notes.insert(0, note);
            Ok(smallest)
        }
        Err(why) => {
            plain.warnings.push(why.demoted_under("`--smallest` was tried, and does not make it fit"));
            Ok(plain)
        }
    }
}
