//! Brings into the source whatever the resolver has shown to be missing from it: other crates, included files, the
//! output of procedural macros, and the expansions of calls that cannot stay calls.

pub mod builtin;
mod hygiene;
mod include;
mod procedural;
mod splice;
mod transfer;
pub mod write_out;

use std::collections::{BTreeMap, BTreeSet};

use super::load::Sources;
use super::resolve::{Mention, Namespace, Node, Program, Route, Target, What};
use crate::diagnostic::Result;
use crate::rust::compiler::graph::Supply;
use crate::rust::context::CrateId;
use crate::rust::syntax::edit::Edits;

/// Changes to the source.
#[derive(Default)]
pub struct Repairs {
    unread: BTreeSet<CrateId>,
    edits: BTreeMap<CrateId, Edits>,
}

impl Repairs {
    pub fn of(&mut self, krate: CrateId) -> &mut Edits {
        self.edits.entry(krate).or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.unread.is_empty() && self.edits.values().all(Edits::is_empty)
    }

    pub(super) fn apply(self, sources: &mut Sources<'_>) -> Result<()> {
        for krate in self.unread {
            sources.read_crate(krate)?;
        }
        for (krate, edits) in self.edits {
            let source = sources.get_mut(krate);
            source.root = edits.apply(&source.root);
            source.read_new_modules()?;
        }
        Ok(())
    }
}

/// One level of repairs. What they bring in may need more.
pub(super) fn find(program: &Program<'_>, sources: &mut Sources<'_>) -> Result<Repairs> {
    let mut repairs = Repairs { unread: unread_crates(program), ..Repairs::default() };
    if repairs.unread.is_empty() {
        include::include_files(program, sources, &mut repairs)?;
        write_out::where_needed(program, &mut repairs)?;
        procedural::expand(program, sources, &mut repairs)?;
    }
    Ok(repairs)
}

/// Crates that are named only by a macro, or in some other way that reading did not foresee.
fn unread_crates(program: &Program<'_>) -> BTreeSet<CrateId> {
    let mut wanted = BTreeSet::new();
    for node in program.nodes.values() {
        let named = match &node.what {
            What::ExternCrate(target) => Route::Prelude(*target),
            What::Import(imported) => imported.found[Namespace::Type].route,
            What::Call(call) => call.callee.route,
            _ => Route::Scope,
        };
        for route in mentioned_crates(program, node).chain([named]) {
            if let Route::Prelude(target) = route {
                wanted.extend(unread(program, target));
            }
        }
    }
    wanted
}

/// How each path that starts with the name of an unread crate is found. Something nearer may hide the crate.
fn mentioned_crates(program: &Program<'_>, node: &Node) -> impl Iterator<Item = Route> {
    node.mentions.iter().filter_map(|mention| {
        let (Mention::Path(scope, path) | Mention::Macro(scope, path)) = mention else { return None };
        let target = program.crates[node.krate].prelude.get(path.segments.first()?.name())?;
        unread(program, *target)?;
        Some(program.resolve_path(*scope, path, Namespace::Macro).route)
    })
}

fn unread(program: &Program<'_>, target: Target) -> Option<CrateId> {
    match target {
        Target::Crate(krate) if program.graph.crates[krate].supply == Supply::Bundled => Some(krate),
        _ => None,
    }
}
