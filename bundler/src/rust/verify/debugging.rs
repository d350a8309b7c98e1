//! Finds a `dbg!` that the judge would run.

use super::inactive::Inactive;
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::judge::Judge;
use crate::rust::compiler::graph::CrateOwner;
use crate::rust::compiler::target::Targets;
use crate::rust::expand::resolve::ResolvedProgram;
use crate::rust::shake::Liveness;

/// Returns a warning at the first `dbg!` in the user's live code. A `dbg!` under a `cfg` counts only if the condition
/// is known to hold on the judge.
pub fn dbg_left(program: &ResolvedProgram<'_>, live: &Liveness, judge: &Judge) -> Result<Option<Diagnostic>> {
    let mut calls: Vec<_> = live.nodes(program).map(|(id, _)| id).collect();
    calls.retain(|&id| {
        program.graph.crates[id.krate].owner != CrateOwner::ThirdParty && program.standard_macro(id) == Some("dbg")
    });
    if calls.is_empty() {
        return Ok(None);
    }
    let platform = Targets::of(program.graph, judge.rust_target())?.judge;
    let inactive = Inactive::of(program, |condition| platform.meets(condition) != Some(true));
    Ok(calls.into_iter().find(|&id| !inactive.has_node(id)).map(|id| {
        fault!("a `dbg!` is left in the submission")
            .at(program.nodes[id].at().place())
            .help("it prints in a release build too, and in a loop that costs the time limit; take it out")
    }))
}
