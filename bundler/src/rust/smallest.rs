//! The search for the smallest bundle. It removes what rustc never instantiates, puts back what the program turns out
//! to need, and caches the result across edits.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::compiler::graph::{CrateGraph, CrateOwner};
use super::compiler::target::Targets;
use super::context::{BINARY, CrateId};
use super::expand::repair::Repairs;
use super::expand::repair::write_out::WriteOut;
use super::expand::resolve::{Namespace, NodeId, NodeKind, ResolvedProgram};
use super::link::Linked;
use super::shake::{self, Complaint, Evidence, Liveness, PutBack, lasting_key};
use super::syntax::use_tree::SimplePath;
use super::verify::check::Finding;
use super::verify::{Attempt, Difference, Outlook, Proof};
use crate::diagnostic::{Result, SourceLocation, fault};
use crate::host::cache::{self, Key};

/// The number of failed attempts after which the search gives up and puts back every impl.
const MAX_ROUNDS: usize = 48;

pub struct SmallestSearch {
    pub evidence: Evidence,
    /// A note for the user on why some crates keep all the code that is reachable by name, instantiated or not.
    pub note: Option<String>,
    rounds: usize,
    last_errors: FxHashSet<String>,
}

/// The items to put back after a failed attempt, and that attempt's compile errors.
pub struct MissingItems {
    pub wanted: PutBack,
    errors: FxHashSet<String>,
}

/// The cached result of an earlier search. It only saves rounds, since the bundle that comes of it is still compiled
/// and proven.
#[derive(Serialize, Deserialize)]
struct CachedSearch {
    /// The library functions that rustc instantiated in that search. The result is reused only if rustc still
    /// instantiates them all, since a program with fewer functions may need fewer items put back.
    compiled: FxHashSet<Key>,
    put_back: FxHashSet<Key>,
}

impl SmallestSearch {
    /// Starts a search from `probe`, a compiled bundle of everything that name resolution finds `live`. Fails if the
    /// probe is not proven, since no smaller bundle would be.
    pub fn start(
        program: &ResolvedProgram<'_>,
        live: &Liveness,
        probe: &Attempt,
        entry: &[SimplePath],
        targets: &Targets,
    ) -> Result<Self> {
        require_proof(probe)?;
        let mut search = Self {
            evidence: Evidence::new(program, live, &probe.instances()?),
            note: None,
            rounds: 0,
            last_errors: FxHashSet::default(),
        };
        let mut causes = exemptions(program.graph, &probe.linked, targets);
        if !entry.iter().all(|path| search.is_compiled(program, path)) {
            causes.push(Exemption { user: BINARY, reason: "`main` does not call the arena's function".into() });
        }
        search.exempt(program.graph, &causes);
        let cached = cache::recall::<CachedSearch>("smallest", cache_key(program))?;
        if let Some(cached) = cached.filter(|cached| cached.compiled.is_subset(&search.library_functions(program))) {
            let candidates = live
                .nodes(program)
                .filter(|(_, node)| matches!(node.what, NodeKind::Impl | NodeKind::Member | NodeKind::Derive));
            let known = candidates.map(|(id, _)| id).filter(|&id| cached.put_back.contains(&lasting_key(program, id)));
            search.evidence.put_back = PutBack::These(known.collect());
        }
        Ok(search)
    }

    fn exempt(&mut self, graph: &CrateGraph<'_>, causes: &[Exemption]) {
        self.evidence.exempt = exempt_crates(graph, causes);
        let widest = causes.iter().max_by_key(|cause| graph.closure(cause.user).len());
        self.note = widest.map(|Exemption { user, reason }| match *user {
            BINARY => format!("unused code was found by name alone, since {reason}"),
            krate => format!("{} was trimmed by name alone, since {reason}", graph.crates[krate].label()),
        });
    }

    fn is_compiled(&self, program: &ResolvedProgram<'_>, path: &SimplePath) -> bool {
        let Some(root) = program.crates[BINARY].root else { return false };
        let found = program.resolve_path(root, path, Namespace::Value);
        let matches_path = |&id: &NodeId| match found.associated {
            Some(_) => path.segments.last().is_some_and(|last| last.name() == program.nodes[id].name),
            None => found.nodes().any(|function| function == id),
        };
        self.evidence.compiled.iter().any(matches_path)
    }

    fn library_functions(&self, program: &ResolvedProgram<'_>) -> FxHashSet<Key> {
        let in_libraries =
            self.evidence.compiled.iter().filter(|id| program.graph.crates[id.krate].owner != CrateOwner::Solution);
        in_libraries.map(|&id| lasting_key(program, id)).collect()
    }

    /// Returns the items to put back after an attempt, or `None` if the attempt is proven. An error says why no later
    /// attempt can be proven either.
    pub fn missing_items<'a>(
        &self,
        program: &ResolvedProgram<'_>,
        live: &Liveness,
        attempt: &'a Attempt,
    ) -> Result<Option<MissingItems>> {
        let Err(why) = require_proof(attempt) else { return Ok(None) };
        if live.withheld().next().is_none() {
            return Err(why);
        }
        let complaint = |error: &'a Finding| Complaint {
            headline: &error.text,
            details: &error.details,
            is_repeated: self.last_errors.contains(&error.text),
        };
        let complaints: Vec<_> = attempt.errors().map(complaint).collect();
        // A bundle can compile and still differ, when a missing impl changes how a method call resolves or which type
        // is inferred. No error then points to the impl, so all of them are put back.
        let wanted = if complaints.is_empty() || self.rounds >= MAX_ROUNDS {
            PutBack::All
        } else {
            PutBack::These(live.wanted_by(program, &complaints))
        };
        Ok(Some(MissingItems { wanted, errors: attempt.errors().map(|error| error.text.clone()).collect() }))
    }

    pub fn outlook(&self) -> Outlook {
        if self.rounds == 0 { Outlook::ShouldCompile } else { Outlook::MayNotCompile }
    }

    pub fn put_back(&mut self, missing: MissingItems) {
        self.rounds += 1;
        self.last_errors = missing.errors;
        match (&mut self.evidence.put_back, missing.wanted) {
            (PutBack::These(known), PutBack::These(more)) => known.extend(more),
            (known, _) => *known = PutBack::All,
        }
    }

    pub fn remember(&self, program: &ResolvedProgram<'_>) -> Result<()> {
        let PutBack::These(put_back) = &self.evidence.put_back else { return Ok(()) };
        if self.rounds == 0 {
            return Ok(());
        }
        let put_back = put_back.iter().map(|&id| lasting_key(program, id)).collect();
        cache::remember(
            "smallest",
            cache_key(program),
            &CachedSearch { compiled: self.library_functions(program), put_back },
        )
    }
}

/// A reason to keep all the code of a crate and its dependencies that is reachable by name, even the functions that
/// rustc did not instantiate.
struct Exemption {
    user: CrateId,
    reason: String,
}

/// Returns the reasons why the judge may compile other code than this machine does, such as a `cfg` that only the judge
/// can evaluate. A function that is never instantiated here may then still run there.
fn exemptions(graph: &CrateGraph<'_>, linked: &Linked, targets: &Targets) -> Vec<Exemption> {
    let mut causes = Vec::new();
    for (&krate, at) in &linked.left_open {
        // The code that a third-party crate's `cfg` may select is assumed to use only that crate and its dependencies.
        let user = if graph.crates[krate].owner == CrateOwner::ThirdParty { krate } else { BINARY };
        let reason = format!("the judge decides the condition at {}", SourceLocation { column: None, ..at.place() });
        causes.push(Exemption { user, reason });
    }
    if targets.shared("target_pointer_width").is_none() {
        causes.push(Exemption { user: BINARY, reason: "the judge's pointers have another width".into() });
    }
    causes
}

fn exempt_crates(graph: &CrateGraph<'_>, causes: &[Exemption]) -> BTreeSet<CrateId> {
    causes.iter().flat_map(|cause| graph.closure(cause.user)).collect()
}

/// Returns the edits that write out the libraries' item-generating macro calls. All calls of a macro share the text of
/// its rules, so the items that they generate cannot be removed one by one until then.
pub fn write_out_items(program: &ResolvedProgram<'_>, live: &Liveness, linked: &Linked, targets: &Targets) -> Repairs {
    let exempt = exempt_crates(program.graph, &exemptions(program.graph, linked, targets));
    let (write_out, mut repairs) = (WriteOut::new(program), Repairs::default());
    for call in shake::item_calls(program, live) {
        if call.krate != BINARY && !exempt.contains(&call.krate) {
            write_out.to_save_space(call, &mut repairs);
        }
    }
    repairs
}

fn require_proof(attempt: &Attempt) -> Result<()> {
    match &attempt.proof {
        Some(Proof::Same) => Ok(()),
        Some(Proof::Unknown(why)) => Err(why.clone()),
        Some(Proof::Differs(differences)) => Err(Difference::describe(&[&differences[0]], "it")),
        None => {
            let (text, origin) =
                attempt.errors().next().map(|error| (&*error.text, error.origin.clone())).unwrap_or_default();
            Err(fault!("it did not compile: {text}").at(origin.map(|(_, place)| place)))
        }
    }
}

fn cache_key(program: &ResolvedProgram<'_>) -> Key {
    let crates: BTreeSet<_> = program.graph.crates.iter().map(|krate| (krate.root_file(), &krate.features)).collect();
    Key::of(crates)
}
