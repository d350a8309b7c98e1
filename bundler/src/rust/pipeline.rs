//! The steps of bundling in order, and the only loop that goes back over them.

use std::rc::Rc;

use super::compiler::builds::Builds;
use super::compiler::graph::{Graph, Owner};
use super::compiler::target::Targets;
use super::conclusion::{self, Conclusion};
use super::context::{BINARY, CrateId};
use super::edition::Dialect;
use super::edition::lints::DENIED_SINCE_2024;
use super::emit::{self, Emitted, Minify};
use super::expand::load::LoadOptions;
use super::expand::repair::Repairs;
use super::expand::repair::write_out::WriteOut;
use super::expand::resolve::Program;
use super::expand::{Expanded, Expander, Snapshot};
use super::link::{self, AllowedLints, Linked, Outcome};
use super::shake::{self, Dropped, Liveness, Trimming};
use super::smallest::{self, Lack, Search};
use super::syntax::lex::lex;
use super::syntax::use_tree::Path;
use super::verify::check::Finding;
use super::verify::{Attempt, Examiner, Outlook, Proof, debugging, portability};
use super::{Bundle, Options, Purpose, Shaking};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::host::toolchain::Edition;
use crate::project::Project;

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
    /// Crates break lints that Cargo silences for them, or that are only warnings in their own edition.
    AllowLints(Vec<(CrateId, String)>),
    /// The compiler has said which functions are used.
    Guide(Box<Search>),
    /// The smallest bundle lacks something that never runs.
    PutBack(Lack),
    /// The bundle is faulty, perhaps for want of an impl that only inference finds.
    KeepImpls,
    /// It is faulty with those too, or it differs for a reason that may hide a fault.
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
    /// So does every trait that is used, with all its impls.
    Cautious,
    /// Nothing is taken out.
    Off,
}

/// What the runs of one bundling share.
pub struct PipelineInputs<'a> {
    pub project: &'a Project,
    pub builds: &'a Builds<'a>,
    pub examiner: &'a Examiner<'a>,
    pub options: &'a Options,
    /// The bundle's.
    pub edition: Edition,
    /// If the judge runs another system than this machine.
    pub targets_apart: Option<&'a Targets>,
}

struct Pipeline<'a> {
    inputs: &'a PipelineInputs<'a>,
    expander: Expander<'a>,
    /// What stays although `main` may not use it.
    entry: Vec<Path>,
    pruning: Pruning,
    /// For the smallest bundle, once the source as it stands has been probed.
    search: Option<Box<Search>>,
    allowed_lints: AllowedLints,
    /// The last attempt that left code out, once the complete bundle is being tried instead.
    pruned: Option<Box<Attempt>>,
}

/// The smallest bundle is proven, or else an error.
pub fn run<'a>(inputs: &'a PipelineInputs<'a>, shaking: Shaking) -> Result<Bundle> {
    let PipelineInputs { project, builds, examiner, options, edition, .. } = *inputs;
    let targets = match shaking {
        Shaking::Smallest => Some(Rc::new(Targets::of(builds.graph, options.judge.rust_target())?)),
        Shaking::ByName | Shaking::Off => None,
    };
    let load_options = LoadOptions {
        dialect: Dialect { edition, minor_version: options.judge.rust_version().map(|version| version.minor) },
        commented: match options.purpose {
            Purpose::Translate => &[Owner::Solution, Owner::User],
            _ if options.style.minify == Some(Minify::All) => &[],
            _ => &[Owner::Solution],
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
        self.write_out_for_translation(&live)?;
        let linked = self.link(&live)?;
        let emitted = self.emit(&live, &linked)?;
        let outlook = self.search.as_ref().map_or(Outlook::ShouldCompile, |search| search.outlook());
        let mut attempt = self.inputs.examiner.examine(linked, emitted, outlook)?;
        self.review(&attempt, &live)?;
        let program = self.expander.expanded().program;
        attempt.explanation = self.inputs.options.why.as_ref().map(|name| live.explain(program, name));
        if let Some(targets) = self.inputs.targets_apart {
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

    fn expand(&mut self) -> Result<(), Stop> {
        // The source is then as it was for the probe.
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
        read_what_is_named(program, &live)?;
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

    fn write_out_for_translation(&self, live: &Liveness) -> Result<(), Stop> {
        if self.inputs.options.purpose != Purpose::Translate {
            return Ok(());
        }
        let program = self.expander.expanded().program;
        let (mut write_out, mut repairs) = (WriteOut::renaming(program), Repairs::default());
        let calls = || live.nodes(program).map(|(id, _)| id).filter(|&id| program.written_call(id) == Some(id));
        // The names have to settle before any call is replaced.
        if !calls().any(|id| write_out.rename_shadows(id, &mut repairs)) {
            for id in calls() {
                write_out.require(id, "is to be translated", &mut repairs)?;
            }
        }
        if repairs.is_empty() { Ok(()) } else { Err(Retry::Repair(repairs).into()) }
    }

    fn link(&self, live: &Liveness) -> Result<Linked, Stop> {
        let expanded = self.expander.expanded();
        let conflicts = match link::link(expanded, live, &self.allowed_lints)? {
            Outcome::Linked(linked) => return Ok(*linked),
            Outcome::Conflicts(conflicts) => conflicts,
        };
        let (mut write_out, mut repairs) = (WriteOut::new(expanded.program), Repairs::default());
        for conflict in conflicts {
            write_out.require(conflict.node, conflict.reason, &mut repairs)?;
        }
        Err(Retry::Repair(repairs).into())
    }

    /// For the smallest bundle, until the compiler has been asked.
    fn targets_to_probe(&self) -> Option<&Targets> {
        self.expander.expanded().sources.load_options.targets.as_deref().filter(|_| self.search.is_none())
    }

    fn emit(&self, live: &Liveness, linked: &Linked) -> Result<Emitted, Stop> {
        let (options, program) = (self.inputs.options, self.expander.expanded().program);
        if let Some(targets) = self.targets_to_probe() {
            let repairs = smallest::write_out_items(program, live, linked, targets);
            return if repairs.is_empty() { Ok(emit::probe(linked)) } else { Err(Retry::Repair(repairs).into()) };
        }
        // Each round of a search only adds code, so this one need not go on.
        let searches_only_to_fit = self.search.is_some() && options.shaking != Shaking::Smallest;
        if searches_only_to_fit && let Some(excess) = options.judge.excess(&emit::probe(linked).text) {
            return Err(fault!("minified, it would be at least {}", excess.0).into());
        }
        Ok(emit::emit(linked, program.graph, options.style, &options.judge)?)
    }

    fn review(&self, attempt: &Attempt, live: &Liveness) -> Result<(), Stop> {
        let lints: Vec<_> = attempt.errors().filter_map(|error| self.lint_to_allow(error)).collect();
        if !lints.is_empty() {
            return Err(Retry::AllowLints(lints).into());
        }
        let Expanded { sources, program } = self.expander.expanded();
        // Cargo links a crate that only unused code names, with its allocator or its `#[no_mangle]` items.
        if conclusion::faults(sources, attempt).iter().any(|fault| fault.is_one_sided()) {
            read_what_is_named(program, &Liveness::complete(program))?;
        }
        let may_keep_impls = matches!(self.pruning, Pruning::Untried | Pruning::Trimmed(..) | Pruning::Untrimmed);
        let is_faulty = attempt.errors().next().is_some() || !conclusion::faults(sources, attempt).is_empty();
        if let Some(search) = &self.search {
            return match search.wants(program, live, attempt)? {
                Some(more) => Err(Retry::PutBack(more).into()),
                None => Ok(search.remember(program)?),
            };
        }
        if is_faulty && may_keep_impls && !self.inputs.options.skip_check {
            return Err(Retry::KeepImpls.into());
        }
        if let Some(targets) = self.targets_to_probe() {
            let search = Search::start(program, live, attempt, &self.entry, targets)?;
            return Err(Retry::Guide(Box::new(search)).into());
        }
        Ok(())
    }

    fn keep_more_if_in_doubt(&self, attempt: Attempt) -> Result<Attempt, Stop> {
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
        let cargo_accepts_it = written.owner == Owner::ThirdParty || was_a_warning;
        (is_lint && is_new && cargo_accepts_it).then(|| (*krate, error.code.clone()))
    }
}

fn read_what_is_named(program: &Program<'_>, live: &Liveness) -> Result<(), Retry> {
    let unread = live.unread_crates(program);
    if unread.is_empty() { Ok(()) } else { Err(Retry::Repair(Repairs::reading(unread))) }
}

/// The arena-typed function, as a path from the binary's root.
fn entry_path(project: &Project, graph: &Graph<'_>, expander: &mut Expander<'_>) -> Result<Vec<Path>> {
    let Some(function) = project.metadata.function() else { return Ok(Vec::new()) };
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
