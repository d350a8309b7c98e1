//! The steps of bundling in order, and the only loop that goes back over them.

use cargo_metadata::Target;

use super::compiler::builds::{Builds, Depth};
use super::compiler::executable::LoneRustc;
use super::compiler::graph::{Graph, Owner, Supply};
use super::compiler::provided;
use super::context::{BINARY, CrateId};
use super::edition::lints::{DROP_ORDER_LINTS, MEANING_LINTS};
use super::emit::{self, Emitted, Minify};
use super::expand::load::Settings;
use super::expand::repair::Repairs;
use super::expand::repair::write_out::WriteOut;
use super::expand::{Expander, Snapshot};
use super::link::{self, AllowedLints, Linked, Outcome};
use super::shake::{self, Dropped, Liveness, Trimming};
use super::syntax::lex::lex;
use super::syntax::token::TokenSlice;
use super::syntax::use_tree::Path;
use super::verify::check::{self, Finding};
use super::verify::{editions, local};
use super::{Bundle, Options};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::judge::Judge;
use crate::project::Project;
use crate::toolchain::{Edition, Rustc};

/// A round takes one level of includes, or of macros that must be written out.
const MAX_ROUNDS: usize = 256;

/// Why an attempt was given up, and what to change for the next one.
enum Retry {
    /// Something is missing from the source, or a macro call has to be written out.
    Repair(Repairs),
    /// Library macro calls make items that nothing uses.
    Trim(Repairs, Dropped),
    /// Trimming took out something that other code needs.
    Untrim,
    /// Registry crates break lints that Cargo silences for them.
    AllowLints(Vec<(CrateId, String)>),
    /// The bundle without its unused code is faulty.
    KeepAll(Box<Attempt>),
}

enum Stop {
    Retry(Retry),
    Failed(Diagnostic),
}

impl From<Retry> for Stop {
    fn from(retry: Retry) -> Self {
        Self::Retry(retry)
    }
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        Self::Failed(error)
    }
}

/// How far the attempts have gone in taking code out.
enum Pruning {
    Untried,
    /// With the source as it was before.
    Trimmed(Snapshot, Dropped),
    /// Macro calls stay whole.
    Untrimmed,
    /// Nothing is taken out.
    Off,
}

/// A bundle's text, with what the compiler said about it.
struct Attempt {
    linked: Linked,
    emitted: Emitted,
    findings: Vec<Finding>,
}

impl Attempt {
    fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_error)
    }
}

struct Pipeline<'a> {
    graph: &'a Graph<'a>,
    options: &'a Options,
    edition: Edition,
    /// With the judge's compiler, if that is older and installed.
    judges_builds: &'a Builds<'a>,
    expander: Expander<'a>,
    /// What stays although `main` may not use it.
    entry: Vec<Path>,
    pruning: Pruning,
    allowed_lints: AllowedLints,
    /// The pruned attempt, once the complete bundle is being tried instead.
    faulty: Option<Box<Attempt>>,
}

pub fn bundle(project: &Project, target: &Target, options: &Options) -> Result<Bundle> {
    let judge = &options.judge;
    let mut graph = Graph::of(&project.workspace, &project.package, target)?;
    provided::mark(&mut graph, judge, &options.exclude)?;
    let edition = options.edition.unwrap_or(judge.edition_for(graph.crates[BINARY].edition));
    let (local, mut notes) = (&project.workspace.rustc, Vec::new());
    let builds = Builds::new(&graph, local, Depth::Metadata);
    let judges_rustc = if options.skip_check { None } else { judges_compiler(judge, local, &mut notes) };
    let depth = if options.will_run { Depth::Code } else { Depth::Metadata };
    let judges_builds = Builds::new(&graph, judges_rustc.as_ref().unwrap_or(local), depth);
    let mut expander =
        Expander::new(&builds, Settings { edition, keeps_docs: options.style.minify != Some(Minify::All) })?;
    let mut pipeline = Pipeline {
        entry: entry_path(project, &graph, &mut expander)?,
        graph: &graph,
        options,
        edition,
        judges_builds: &judges_builds,
        expander,
        pruning: if options.keep_unused { Pruning::Off } else { Pruning::Untried },
        allowed_lints: AllowedLints::new(),
        faulty: None,
    };
    let last = pipeline.run();
    pipeline.conclude(last, notes)
}

impl Pipeline<'_> {
    fn run(&mut self) -> Result<Attempt> {
        for _ in 0..MAX_ROUNDS {
            match self.attempt() {
                Ok(attempt) => return Ok(attempt),
                Err(Stop::Retry(retry)) => self.prepare_for(retry)?,
                Err(Stop::Failed(error)) => return Err(error),
            }
        }
        Err(fault!("includes and macros nest deeper than the limit of {MAX_ROUNDS}")
            .help("check that their recursion ends"))
    }

    fn attempt(&mut self) -> Result<Attempt, Stop> {
        self.expand()?;
        let live = self.shake()?;
        let linked = self.link(&live)?;
        let emitted = emit::emit(&linked, self.graph, self.options.style)?;
        self.verify(linked, emitted)
    }

    fn prepare_for(&mut self, retry: Retry) -> Result<()> {
        match retry {
            Retry::Repair(repairs) => self.expander.apply(repairs)?,
            Retry::Trim(repairs, dropped) => {
                self.pruning = Pruning::Trimmed(self.expander.snapshot(), dropped);
                self.expander.apply(repairs)?;
            }
            Retry::Untrim => self.back_off_to(Pruning::Untrimmed),
            Retry::AllowLints(lints) => {
                for (krate, lint) in lints {
                    self.allowed_lints.entry(krate).or_default().insert(lint);
                }
            }
            Retry::KeepAll(faulty) => {
                self.faulty = Some(faulty);
                self.back_off_to(Pruning::Off);
            }
        }
        Ok(())
    }

    fn back_off_to(&mut self, pruning: Pruning) {
        if let Pruning::Trimmed(before, _) = std::mem::replace(&mut self.pruning, pruning) {
            self.expander.restore(before);
        }
    }

    fn expand(&mut self) -> Result<(), Stop> {
        let repairs = self.expander.resolve()?;
        if repairs.is_empty() { Ok(()) } else { Err(Retry::Repair(repairs).into()) }
    }

    fn shake(&mut self) -> Result<Liveness, Retry> {
        let program = self.expander.expanded().program;
        if let Pruning::Off = self.pruning {
            return Ok(Liveness::complete(program));
        }
        let live = Liveness::of(program, &self.entry);
        match &self.pruning {
            Pruning::Untried => {
                let Trimming { inputs, write_out, dropped } = shake::plan_trimming(program, &live, &self.entry);
                let mut repairs = Repairs::default();
                for (krate, input) in inputs {
                    repairs.of(krate).replace(input.id, input.id, vec![input]);
                }
                for call in write_out {
                    WriteOut::new(program).items_if_possible(call, &mut repairs);
                }
                if !repairs.is_empty() {
                    return Err(Retry::Trim(repairs, dropped));
                }
                self.pruning = Pruning::Untrimmed;
            }
            Pruning::Trimmed(_, dropped) if dropped.is_missed(program, &live) => return Err(Retry::Untrim),
            _ => {}
        }
        Ok(live)
    }

    fn link(&self, live: &Liveness) -> Result<Linked, Stop> {
        let expanded = self.expander.expanded();
        let conflicts = match link::link(expanded, live, &self.allowed_lints)? {
            Outcome::Linked(linked) => return Ok(linked),
            Outcome::Conflicts(conflicts) => conflicts,
        };
        let (mut write_out, mut repairs) = (WriteOut::new(expanded.program), Repairs::default());
        for conflict in conflicts {
            write_out.require(conflict.node, conflict.reason, &mut repairs)?;
        }
        Err(Retry::Repair(repairs).into())
    }

    fn verify(&self, linked: Linked, emitted: Emitted) -> Result<Attempt, Stop> {
        // Only the compiler can tell whether a newer edition's code keeps its meaning, so that check cannot be skipped.
        let has_newer =
            linked.parts.iter().any(|part| self.graph.crates[part.krate].edition > self.edition.max(Edition::E2018));
        let mut findings = Vec::new();
        if has_newer || !self.options.skip_check {
            let rustc =
                LoneRustc::with_crates(self.judges_builds, self.edition, &provided_crates(self.graph, &linked))?;
            let lints = if has_newer { [&DROP_ORDER_LINTS[..], &MEANING_LINTS].concat() } else { Vec::new() };
            findings = check::check(&rustc, self.graph, &emitted, &lints)?;
        }
        let attempt = Attempt { linked, emitted, findings };
        let lints: Vec<_> = attempt.errors().filter_map(|error| self.lint_to_allow(error)).collect();
        if !lints.is_empty() {
            return Err(Retry::AllowLints(lints).into());
        }
        let may_keep_more = !matches!(self.pruning, Pruning::Off) && !self.options.skip_check;
        if may_keep_more && attempt.errors().next().is_some() {
            return Err(Retry::KeepAll(Box::new(attempt)).into());
        }
        Ok(attempt)
    }

    fn lint_to_allow(&self, error: &Finding) -> Option<(CrateId, String)> {
        let (krate, _) = error.origin.as_ref()?;
        let is_lint = error.code.starts_with(char::is_lowercase);
        let is_new = self.allowed_lints.get(krate).is_none_or(|allowed| !allowed.contains(&error.code));
        (is_lint && is_new && self.graph.crates[*krate].owner == Owner::ThirdParty)
            .then(|| (*krate, error.code.clone()))
    }

    fn conclude(&mut self, last: Result<Attempt>, notes: Vec<String>) -> Result<Bundle> {
        let (judge, graph, edition) = (&self.options.judge, self.graph, self.edition);
        let mut warnings = Vec::new();
        if !judge.accepts_edition(edition) {
            warnings.push(fault!("{} does not list edition {edition}", judge.name));
        }
        if !judge.accepts_rust() {
            warnings.push(fault!("{} does not take Rust", judge.name).help("submit the C++ port"));
        }
        let attempt = match (self.faulty.take(), last) {
            (None, last) => last?,
            (Some(pruned), Ok(complete)) if complete.errors().next().is_none() => {
                let why = pruned.errors().next().map(|error| error.text.clone()).unwrap_or_default();
                warnings.push(
                    fault!("the bundle did not compile without its unused code, so this one keeps it all")
                        .note(why)
                        .help("this is a bug in cargo-arena; the bundle is safe to submit"),
                );
                complete
            }
            // The errors that both have are the real ones.
            (Some(mut pruned), Ok(complete)) => {
                let is_shared = |error: &Finding| complete.errors().any(|other| other.text == error.text);
                if pruned.errors().any(is_shared) {
                    pruned.findings.retain(is_shared);
                }
                *pruned
            }
            (Some(pruned), Err(_)) => *pruned,
        };
        let sources = self.expander.expanded().sources;
        let blocking: Vec<_> =
            attempt.errors().filter(|error| !self.options.skip_check || error.is_in_newer_crate(sources)).collect();
        if let Some(error) = check::failure(&blocking, sources, &self.judges_builds.rustc) {
            return Err(error);
        }
        let Attempt { mut linked, emitted, findings } = attempt;
        let provided = provided_crates(graph, &linked);
        warnings.extend(editions::review(sources, &linked, &findings)?);
        warnings.extend(provided.iter().filter_map(|&id| provided::warn_if_newer(judge, &graph.crates[id])));
        warnings.extend(local::local_only_behaviour(&linked, graph));
        warnings.append(&mut linked.warnings);
        let library =
            linked.parts.iter().find(|part| part.krate != BINARY && graph.crates[part.krate].owner == Owner::Solution);
        let last_resort = if self.options.keep_unused {
            "leave out `--keep-unused`"
        } else {
            "no flag makes it fit; use less of the largest crate"
        };
        Ok(Bundle {
            edition,
            provided: provided.iter().map(|&id| graph.crates[id].label()).collect(),
            too_large: emit::too_large(&emitted, &linked, graph, self.options.style, judge, last_resort),
            library_module: library.and_then(|part| part.module).map(str::to_owned),
            files_read: sources.loaded().flat_map(|source| source.files.clone()).collect(),
            rustc: LoneRustc::with_crates(
                self.judges_builds,
                edition,
                if self.options.will_run { &provided } else { &[] },
            )?,
            warnings: warnings.into_iter().chain(emitted.warnings).collect(),
            notes,
            text: emitted.text,
            shares: emitted.shares,
        })
    }
}

/// The provided crates that the bundle's code may name.
fn provided_crates(graph: &Graph<'_>, linked: &Linked) -> Vec<CrateId> {
    let crates = &graph.crates;
    let mut provided: Vec<CrateId> =
        linked.parts.iter().flat_map(|part| &crates[part.krate].dependencies).map(|&(_, id)| id).collect();
    provided.sort_unstable();
    provided.dedup();
    let is_named =
        |id: CrateId| linked.parts.iter().any(|part| part.tokens.any_deep(|token| token.name() == crates[id].name));
    provided.retain(|&id| crates[id].supply == Supply::Provided && is_named(id));
    provided
}

/// The judge's own Rust, if it is older than the local one and installed.
fn judges_compiler(judge: &Judge, local: &Rustc, notes: &mut Vec<String>) -> Option<Rustc> {
    let theirs = judge.rust_version().filter(|theirs| theirs.minor < local.version.minor)?;
    let (installed, short) = (Rustc::installed(theirs), format!("{}.{}", theirs.major, theirs.minor));
    notes.push(match &installed {
        Some(_) => format!("checked with Rust {short}, which {} has", judge.name),
        None => format!(
            "{} has Rust {short}, and that version was not checked; `rustup toolchain install {short}` adds it",
            judge.name
        ),
    });
    installed
}

/// The arena-typed function, as a path from the binary's root.
fn entry_path(project: &Project, graph: &Graph<'_>, expander: &mut Expander<'_>) -> Result<Vec<Path>> {
    let Some(function) = project.settings.function() else { return Ok(Vec::new()) };
    let own = graph.crates[BINARY].dependencies.iter().find(|&&(_, id)| graph.crates[id].owner == Owner::Solution);
    let prefix = own.map_or("crate".into(), |(name, _)| format!("::{name}"));
    // A faulty path is reported where the metadata is checked.
    let Ok(tokens) = lex(&format!("{prefix}::{function}"), graph.start_of("Cargo.toml".as_ref(), BINARY)) else {
        return Ok(Vec::new());
    };
    if let Some(&(_, library)) = own {
        expander.read_crate(library)?;
    }
    Ok(vec![Path::of(&tokens)])
}
