//! Brings into the source whatever the resolver has shown to be missing from it: other crates, included files, the
//! output of procedural macros, and the expansions of calls that cannot stay calls.

pub mod builtin;
mod hygiene;
pub mod inline;
mod procedural;
mod transfer;

use std::collections::BTreeMap;

use super::graph::Supply;
use super::load::Sources;
use super::resolve::{Mention, Program, Route, Target, What};
use super::syntax::edit::Edits;
use super::syntax::token::CrateId;
use crate::diagnostic::{Result, fault};

/// Each round takes one level of includes or of macros that must be written out.
pub const MAX_ROUNDS: usize = 200;

/// Changes to the source of each crate.
#[derive(Default)]
pub struct Repairs(BTreeMap<CrateId, Edits>);

impl Repairs {
    pub fn of(&mut self, krate: CrateId) -> &mut Edits {
        self.0.entry(krate).or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.0.values().all(Edits::is_empty)
    }

    pub fn apply(self, sources: &mut Sources<'_>) -> Result<()> {
        self.0.into_iter().try_for_each(|(krate, edits)| {
            let source = sources.get_mut(krate);
            source.root = edits.apply(&source.root);
            source.read_new_modules()
        })
    }
}

/// Resolves the program, repairing the source until nothing is missing.
pub fn settle<'g>(sources: &mut Sources<'g>) -> Result<Program<'g>> {
    for _ in 0..MAX_ROUNDS {
        let program = Program::resolve(sources)?;
        let unread = unread_crates(&program);
        if !unread.is_empty() {
            unread.into_iter().try_for_each(|krate| sources.read_crate(krate))?;
            continue;
        }
        let mut repairs = Repairs::default();
        builtin::include_files(&program, sources, &mut repairs)?;
        inline::where_needed(&program, &mut repairs)?;
        procedural::expand(&program, sources, &mut repairs)?;
        if repairs.is_empty() {
            return Ok(program);
        }
        repairs.apply(sources)?;
    }
    Err(fault!("includes and macros nest deeper than the limit of {MAX_ROUNDS}")
        .help("check that their recursion ends"))
}

/// Crates that are named only by a macro, or in some other way that reading did not foresee.
fn unread_crates(program: &Program<'_>) -> Vec<CrateId> {
    let unread = |target: Target| match target {
        Target::Crate(krate) if program.graph.crates[krate].supply == Supply::Bundled => Some(krate),
        _ => None,
    };
    let by_route = |route: Route| if let Route::Prelude(target) = route { unread(target) } else { None };
    let mut wanted = Vec::new();
    for node in &program.nodes {
        wanted.extend(match &node.what {
            What::ExternCrate(target) => unread(*target),
            What::Import(imported) => by_route(imported.found[0].route),
            What::Call(call) => by_route(call.callee.route),
            _ => None,
        });
        for mention in &node.mentions {
            if let Mention::Path(scope, path) | Mention::Macro(scope, path) = mention
                && path
                    .segments
                    .first()
                    .and_then(|head| program.crates[node.krate].prelude.get(head.name()))
                    .is_some_and(|t| unread(*t).is_some())
            {
                wanted.extend(by_route(program.resolve_path(*scope, path, super::resolve::Namespace::Macro).route));
            }
        }
    }
    wanted
}
