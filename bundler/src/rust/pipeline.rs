//! The steps of bundling in order, and the only loop that goes back over them.

use cargo_metadata::Target;

use super::compiler::builds::Builds;
use super::compiler::cargo::Depth;
use super::compiler::graph::{Graph, Owner};
use super::compiler::provided;
use super::conclusion::{self, Conclusion};
use super::context::{BINARY, CrateId};
use super::edition::Dialect;
use super::emit::{self, Emitted, Minify};
use super::expand::load::Settings;
use super::expand::repair::Repairs;
use super::expand::repair::write_out::WriteOut;
use super::expand::resolve::Program;
use super::expand::{Expanded, Expander, Snapshot};
use super::link::{self, AllowedLints, Linked, Outcome};
use super::shake::{self, Dropped, Liveness, Trimming};
use super::syntax::lex::lex;
use super::syntax::use_tree::Path;
use super::verify::check::Finding;
use super::verify::{Attempt, Examiner, Proof};
use super::{Bundle, Options};
use crate::diagnostic::{Diagnostic, Result, fault};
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
    /// Registry crates break lints that Cargo silences for them.
    AllowLints(Vec<(CrateId, String)>),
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

struct Pipeline<'a> {
    graph: &'a Graph<'a>,
    options: &'a Options,
    expander: Expander<'a>,
    examiner: &'a Examiner<'a>,
    /// What stays although `main` may not use it.
    entry: Vec<Path>,
    pruning: Pruning,
    allowed_lints: AllowedLints,
    /// The last attempt that left code out, once the complete bundle is being tried instead.
    pruned: Option<Box<Attempt>>,
}

pub fn bundle(project: &Project, target: &Target, options: &Options) -> Result<Bundle> {
    let mut graph = Graph::of(&project.workspace, &project.package, target)?;
    provided::mark(&mut graph, &options.judge, &options.exclude)?;
    let error = match bundle_graph(project, &graph, options) {
        Ok(bundle) => return Ok(bundle),
        Err(error) => error,
    };
    // A copy of what a provided crate depends on is another crate, whose types and statics are not that one's.
    let warnings = provided::mark_dependencies(&mut graph);
    if warnings.is_empty() {
        return Err(error);
    }
    let mut bundle = bundle_graph(project, &graph, options).map_err(|_| error)?;
    bundle
        .warnings
        .extend(warnings.into_iter().filter(|(label, _)| bundle.provided.contains(label)).map(|(_, warning)| warning));
    Ok(bundle)
}

fn bundle_graph(project: &Project, graph: &Graph<'_>, options: &Options) -> Result<Bundle> {
    let edition = options.edition_for(graph.crates[BINARY].edition);
    let builds = Builds::new(graph, &project.workspace.config.rustc, Depth::Ir);
    let examiner = Examiner::new(&builds, edition, options)?;
    let dialect = Dialect { edition, minor_version: options.judge.rust_version().map(|version| version.minor) };
    let settings = Settings { dialect, keeps_docs: options.style.minify != Some(Minify::All) };
    let mut expander = Expander::new(&builds, settings)?;
    let mut pipeline = Pipeline {
        entry: entry_path(project, graph, &mut expander)?,
        graph,
        options,
        expander,
        examiner: &examiner,
        pruning: if options.keep_unused { Pruning::Off } else { Pruning::Untried },
        allowed_lints: AllowedLints::new(),
        pruned: None,
    };
    let last = pipeline.run();
    let mut conclusion = Conclusion::new(pipeline.expander.expanded().sources, &examiner, options);
    let attempt = match pipeline.pruned {
        Some(pruned) => conclusion.choose(*pruned, last),
        None => last?,
    };
    conclusion.deliver(attempt)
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
        let repairs = self.expander.resolve()?;
        if repairs.is_empty() { Ok(()) } else { Err(Retry::Repair(repairs).into()) }
    }

    fn shake(&mut self) -> Result<Liveness, Retry> {
        let program = self.expander.expanded().program;
        let live = match self.pruning {
            Pruning::Off => Liveness::complete(program),
            Pruning::Cautious => Liveness::cautious(program, &self.entry),
            _ => Liveness::of(program, &self.entry),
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
        let attempt = self.examiner.examine(linked, emitted)?;
        let lints: Vec<_> = attempt.errors().filter_map(|error| self.lint_to_allow(error)).collect();
        if !lints.is_empty() {
            return Err(Retry::AllowLints(lints).into());
        }
        let Expanded { sources, program } = self.expander.expanded();
        // Cargo links a crate that only unused code names, with its allocator or its `#[no_mangle]` items.
        if conclusion::faults(sources, &attempt).iter().any(|fault| fault.is_one_sided()) {
            read_what_is_named(program, &Liveness::complete(program))?;
        }
        let is_faulty = attempt.errors().next().is_some() || !conclusion::faults(sources, &attempt).is_empty();
        let is_in_doubt = is_faulty || matches!(attempt.proof, Some(Proof::Differs(_)));
        match self.pruning {
            _ if !is_in_doubt || self.options.skip_check => Ok(attempt),
            Pruning::Off => Ok(attempt),
            Pruning::Untried | Pruning::Trimmed(..) | Pruning::Untrimmed if is_faulty => Err(Retry::KeepImpls.into()),
            _ => Err(Retry::KeepAll(Box::new(attempt)).into()),
        }
    }

    fn lint_to_allow(&self, error: &Finding) -> Option<(CrateId, String)> {
        let (krate, _) = error.origin.as_ref()?;
        let is_lint = error.code.starts_with(char::is_lowercase);
        let is_new = self.allowed_lints.get(krate).is_none_or(|allowed| !allowed.contains(&error.code));
        (is_lint && is_new && self.graph.crates[*krate].owner == Owner::ThirdParty)
            .then(|| (*krate, error.code.clone()))
    }
}

fn read_what_is_named(program: &Program<'_>, live: &Liveness) -> Result<(), Retry> {
    let unread = live.unread_crates(program);
    if unread.is_empty() { Ok(()) } else { Err(Retry::Repair(Repairs::reading(unread))) }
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
