//! Runs the steps of bundling in order, inside the one loop that retries them.

use std::rc::Rc;

use super::compiler::builds::Builds;
use super::compiler::graph::{CrateGraph, CrateOwner};
use super::compiler::target::Targets;
use super::conclusion::{self, Conclusion};
use super::context::{BINARY, CrateId};
use super::edition::Dialect;
use super::edition::lints::DENIED_SINCE_2024;
use super::emit::{self, Emitted, Minify};
use super::expand::load::LoadOptions;
use super::expand::repair::Repairs;
use super::expand::repair::write_out::WriteOut;
use super::expand::resolve::ResolvedProgram;
use super::expand::{ExpandedProgram, Expander, Snapshot};
use super::link::{self, AllowedLints, LinkOutcome, Linked};
use super::shake::{self, Dropped, Liveness, Trimming};
use super::smallest::{self, MissingItems, SmallestSearch};
use super::syntax::lex::lex;
use super::syntax::use_tree::SimplePath;
use super::verify::check::Finding;
use super::verify::{Attempt, Examiner, Outlook, Proof, debugging, portability};
use super::{Bundle, Options, Purpose, Shaking};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::host::toolchain::Edition;
use crate::project::Project;

/// The limit on retries. Each retry handles one level of nested includes, or of macro calls that must be written out.
const MAX_ROUNDS: usize = 256;

/// Why an attempt was given up, and what to change for the next one.
enum Retry {
    /// The source lacks something, such as a crate or an included file, or a macro call must be written out.
    Repair(Repairs),
    /// Some macro calls in libraries generate items that nothing uses, so their input can be trimmed.
    Trim(Repairs, Dropped),
    /// Trimming the input of macro calls removed an item that other code needs.
    Untrim,
    /// Crates break lints that Cargo silences for them, or that are only warnings in their own edition.
    AllowLints(Vec<(CrateId, String)>),
    /// rustc has reported which functions it instantiates, so the search for the smallest bundle can start.
    Guide(Box<SmallestSearch>),
    /// The smallest bundle lacks an impl or a method that never runs, but that the program needs all the same.
    PutBack(MissingItems),
    /// The bundle does not compile or differs from Cargo's build, perhaps because it lacks an impl that only type
    /// inference finds.
    KeepImpls,
    /// The bundle is still faulty after `KeepImpls`, or its difference from Cargo's build has a known cause that may
    /// hide a real fault. The next attempt removes no code.
    KeepAll(Box<Attempt>),
}

enum Interruption {
    Retry(Retry),
    Failed(Diagnostic),
}

impl From<Retry> for Interruption {
    fn from(retry: Retry) -> Self {
        Self::Retry(retry)
    }
}

impl From<Diagnostic> for Interruption {
    fn from(error: Diagnostic) -> Self {
        Self::Failed(error)
    }
}

/// How aggressively the current attempt removes unused code.
enum Pruning {
    Untried,
    /// The input of macro calls has been trimmed. Holds the source from before that, and what was removed.
    Trimmed(Snapshot, Dropped),
    /// Unused items are removed, but macro calls keep their whole input.
    Untrimmed,
    /// Macro calls keep their whole input, and every trait that is used stays whole, with all its impls.
    Cautious,
    /// No code is removed.
    Off,
}

/// The inputs that all runs of the pipeline share while one bundle is being made.
pub struct PipelineInputs<'a> {
    pub project: &'a Project,
    pub builds: &'a Builds<'a>,
    pub examiner: &'a Examiner<'a>,
    pub options: &'a Options,
    /// The edition that the bundle is written in.
    pub edition: Edition,
    /// This machine's target and the judge's, if they are different operating systems.
    pub cross_system_targets: Option<&'a Targets>,
}

struct Pipeline<'a> {
    inputs: &'a PipelineInputs<'a>,
    expander: Expander<'a>,
    /// The paths of the items to keep even if `main` does not use them.
    entry: Vec<SimplePath>,
    pruning: Pruning,
    /// The search for the smallest bundle. It is set once rustc has reported which functions the current source
    /// instantiates.
    search: Option<Box<SmallestSearch>>,
    allowed_lints: AllowedLints,
    /// The last attempt that removed unused code. It is set once the pipeline falls back to keeping all the code.
    pruned: Option<Box<Attempt>>,
}

/// Runs the pipeline and returns the bundle. With `Shaking::Smallest`, a bundle that cannot be proven is an error.
pub fn run<'a>(inputs: &'a PipelineInputs<'a>, shaking: Shaking) -> Result<Bundle> {
    let PipelineInputs { project, builds, examiner, options, edition, .. } = *inputs;
    let targets = match shaking {
        Shaking::Smallest => Some(Rc::new(Targets::of(builds.graph, options.judge.rust_target())?)),
        Shaking::ByName | Shaking::Off => None,
    };
    let load_options = LoadOptions {
        dialect: Dialect { edition, minor_version: options.judge.rust_version().map(|version| version.minor) },
        commented: match options.purpose {
            Purpose::Translate => &[CrateOwner::Solution, CrateOwner::User],
            _ if options.style.minify == Some(Minify::All) => &[],
            _ => &[CrateOwner::Solution],
        },
        targets,
        final_targets: match options.purpose {
            Purpose::Translate => Some(Rc::new(Targets::of(builds.graph, None)?)),
            Purpose::Submit | Purpose::Run => None,
        },
    };
    let mut expander = Expander::new(builds, load_options)?;
    let mut pipeline = Pipeline {
        entry: entry_path(project, builds.graph, &mut expander)?,
        inputs,
        expander,
        pruning: match shaking {
            Shaking::Off => Pruning::Off,
            Shaking::ByName => Pruning::Untried,
            Shaking::Smallest => Pruning::Untrimmed,
        },
        search: None,
        allowed_lints: AllowedLints::new(),
        pruned: None,
    };
    let last = pipeline.run();
    let mut conclusion = Conclusion::new(pipeline.expander.expanded().sources, examiner, options);
    let attempt = match pipeline.pruned {
        Some(pruned) => conclusion.choose(*pruned, last),
        None => last?,
    };
    let mut bundle = conclusion.deliver(attempt)?;
    bundle.notes.extend(pipeline.search.and_then(|search| search.note));
    Ok(bundle)
}

impl Pipeline<'_> {
    fn run(&mut self) -> Result<Attempt> {
        for _ in 0..MAX_ROUNDS {
            match self.attempt() {
                Ok(attempt) => return Ok(attempt),
                Err(Interruption::Retry(retry)) => self.prepare_for(retry)?,
                Err(Interruption::Failed(error)) => return Err(error),
            }
        }
        Err(fault!("includes and macros nest deeper than the limit of {MAX_ROUNDS}")
            .help("check that their recursion ends"))
    }

    fn attempt(&mut self) -> Result<Attempt, Interruption> {
        self.expand()?;
        let live = self.shake()?;
        self.write_out_for_translation(&live)?;
        let linked = self.link(&live)?;
        let emitted = self.emit(&live, &linked)?;
        let outlook = self.search.as_ref().map_or(Outlook::ShouldCompile, |search| search.outlook());
        let mut attempt = self.inputs.examiner.examine(linked, emitted, outlook)?;
        self.review(&attempt, &live)?;
        let program = self.expander.expanded().program;
        attempt.explanation = self.inputs.options.why.as_ref().map(|name| live.explain(program, name));
        if let Some(targets) = self.inputs.cross_system_targets {
            attempt.portability = portability::examine(program, &live, targets);
        }
        if self.inputs.options.purpose != Purpose::Translate {
            attempt.dbg_left = debugging::dbg_left(program, &live, &self.inputs.options.judge)?;
        }
        self.keep_more_if_in_doubt(attempt)
    }

    fn prepare_for(&mut self, retry: Retry) -> Result<()> {
        match retry {
            Retry::Repair(repairs) => {
                self.search = None;
                self.expander.apply(repairs)?;
            }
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
            Retry::Guide(search) => self.search = Some(search),
            Retry::PutBack(more) => {
                if let Some(search) = &mut self.search {
                    search.put_back(more);
                }
            }
            Retry::KeepImpls => self.back_off_to(Pruning::Cautious),
            Retry::KeepAll(pruned) => {
                self.pruned = Some(pruned);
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

    fn expand(&mut self) -> Result<(), Interruption> {
        // The source does not change during the search for the smallest bundle, so its names are already resolved.
        if self.search.is_some() {
            return Ok(());
        }
        let repairs = self.expander.resolve()?;
        if repairs.is_empty() { Ok(()) } else { Err(Retry::Repair(repairs).into()) }
    }

    fn shake(&mut self) -> Result<Liveness, Retry> {
        let program = self.expander.expanded().program;
        let evidence = self.search.as_ref().map(|search| &search.evidence);
        let live = match self.pruning {
            Pruning::Off => Liveness::complete(program),
            Pruning::Cautious => Liveness::cautious(program, &self.entry, evidence),
            _ => Liveness::of(program, &self.entry, evidence),
        };
        read_named_crates(program, &live)?;
        match &self.pruning {
            Pruning::Untried => {
                let Trimming { inputs, write_out, dropped } = shake::plan_trimming(program, &live, &self.entry);
                let mut repairs = Repairs::default();
                for (krate, input) in inputs {
                    repairs.of(krate).replace(input.id, input.id, vec![input]);
                }
                for call in write_out {
                    WriteOut::new(program).to_save_space(call, &mut repairs);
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

    fn write_out_for_translation(&self, live: &Liveness) -> Result<(), Interruption> {
        if self.inputs.options.purpose != Purpose::Translate {
            return Ok(());
        }
        let program = self.expander.expanded().program;
        let (mut write_out, mut repairs) = (WriteOut::renaming(program), Repairs::default());
        let calls = || live.nodes(program).map(|(id, _)| id).filter(|&id| program.written_call(id) == Some(id));
        // Hygiene keeps a caller's variables from shadowing the names in a macro, and a written-out call loses that. So
        // all such variables are renamed before any call is written out.
        if !calls().any(|id| write_out.rename_shadows(id, &mut repairs)) {
            for id in calls() {
                write_out.require(id, "is to be translated", &mut repairs)?;
            }
        }
        if repairs.is_empty() { Ok(()) } else { Err(Retry::Repair(repairs).into()) }
    }

    fn link(&self, live: &Liveness) -> Result<Linked, Interruption> {
        let expanded = self.expander.expanded();
        let conflicts = match link::link(expanded, live, &self.allowed_lints)? {
            LinkOutcome::Linked(linked) => return Ok(*linked),
            LinkOutcome::Conflicts(conflicts) => conflicts,
        };
        let (mut write_out, mut repairs) = (WriteOut::new(expanded.program), Repairs::default());
        for conflict in conflicts {
            write_out.require(conflict.node, conflict.reason, &mut repairs)?;
        }
        Err(Retry::Repair(repairs).into())
    }

    /// Returns this machine's target and the judge's, if this run makes the smallest bundle and has not yet asked rustc
    /// which functions it instantiates.
    fn targets_to_probe(&self) -> Option<&Targets> {
        self.expander.expanded().sources.load_options.targets.as_deref().filter(|_| self.search.is_none())
    }

    fn emit(&self, live: &Liveness, linked: &Linked) -> Result<Emitted, Interruption> {
        let (options, program) = (self.inputs.options, self.expander.expanded().program);
        if let Some(targets) = self.targets_to_probe() {
            let repairs = smallest::write_out_items(program, live, linked, targets);
            return if repairs.is_empty() { Ok(emit::probe(linked)) } else { Err(Retry::Repair(repairs).into()) };
        }
        // If the search runs only to fit the size limit, it can stop once even the minified text is too large, since
        // later rounds only add code.
        let searches_only_to_fit = self.search.is_some() && options.shaking != Shaking::Smallest;
        if searches_only_to_fit && let Some(excess) = options.judge.excess(&emit::probe(linked).text) {
            return Err(fault!("minified, it would be at least {}", excess.0).into());
        }
        Ok(emit::emit(linked, program.graph, options.style, &options.judge)?)
    }

    fn review(&self, attempt: &Attempt, live: &Liveness) -> Result<(), Interruption> {
        let lints: Vec<_> = attempt.errors().filter_map(|error| self.lint_to_allow(error)).collect();
        if !lints.is_empty() {
            return Err(Retry::AllowLints(lints).into());
        }
        let ExpandedProgram { sources, program } = self.expander.expanded();
        // Cargo links a crate even if only unused code names it, and with it the crate's global allocator and
        // `#[no_mangle]` items. The bundler skips such crates at first, so it reads them if a linker symbol is in only
        // one of the bundle and Cargo's build.
        if conclusion::faults(sources, attempt).iter().any(|fault| fault.is_one_sided()) {
            read_named_crates(program, &Liveness::complete(program))?;
        }
        let may_keep_impls = matches!(self.pruning, Pruning::Untried | Pruning::Trimmed(..) | Pruning::Untrimmed);
        let is_faulty = attempt.errors().next().is_some() || !conclusion::faults(sources, attempt).is_empty();
        if let Some(search) = &self.search {
            return match search.missing_items(program, live, attempt)? {
                Some(more) => Err(Retry::PutBack(more).into()),
                None => Ok(search.remember(program)?),
            };
        }
        if is_faulty && may_keep_impls && !self.inputs.options.skip_check {
            return Err(Retry::KeepImpls.into());
        }
        if let Some(targets) = self.targets_to_probe() {
            let search = SmallestSearch::start(program, live, attempt, &self.entry, targets)?;
            return Err(Retry::Guide(Box::new(search)).into());
        }
        Ok(())
    }

    fn keep_more_if_in_doubt(&self, attempt: Attempt) -> Result<Attempt, Interruption> {
        let is_in_doubt = attempt.errors().next().is_some() || matches!(attempt.proof, Some(Proof::Differs(_)));
        if is_in_doubt && !self.inputs.options.skip_check && !matches!(self.pruning, Pruning::Off) {
            return Err(Retry::KeepAll(Box::new(attempt)).into());
        }
        Ok(attempt)
    }

    fn lint_to_allow(&self, error: &Finding) -> Option<(CrateId, String)> {
        let (krate, _) = error.origin.as_ref()?;
        let is_lint = error.code.starts_with(char::is_lowercase);
        let is_new = self.allowed_lints.get(krate).is_none_or(|allowed| !allowed.contains(&error.code));
        let written = &self.inputs.builds.graph.crates[*krate];
        let was_a_warning = written.edition < Edition::E2024 && DENIED_SINCE_2024.contains(&error.code.as_str());
        let cargo_accepts_it = written.owner == CrateOwner::ThirdParty || was_a_warning;
        (is_lint && is_new && cargo_accepts_it).then(|| (*krate, error.code.clone()))
    }
}

fn read_named_crates(program: &ResolvedProgram<'_>, live: &Liveness) -> Result<(), Retry> {
    let unread = live.unread_crates(program);
    if unread.is_empty() { Ok(()) } else { Err(Retry::Repair(Repairs::reading(unread))) }
}

/// Returns the path, from the binary's root, of the solution function that the package's metadata names, if any.
fn entry_path(project: &Project, graph: &CrateGraph<'_>, expander: &mut Expander<'_>) -> Result<Vec<SimplePath>> {
    let Some(function) = project.metadata.function() else { return Ok(Vec::new()) };
    let own = graph.crates[BINARY].dependencies.iter().find(|&&(_, id)| graph.crates[id].owner == CrateOwner::Solution);
    let prefix = own.map_or("crate".into(), |(name, _)| format!("::{name}"));
    // A malformed path is ignored here, because the check of the metadata reports it.
    let Ok(tokens) = lex(&format!("{prefix}::{function}"), graph.start_of("Cargo.toml".as_ref(), BINARY)) else {
        return Ok(Vec::new());
    };
    if let Some(&(_, library)) = own {
        expander.read_crate(library)?;
    }
    Ok(vec![SimplePath::of(&tokens)])
}
