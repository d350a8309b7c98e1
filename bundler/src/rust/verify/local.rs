//! Warns about code that does one thing under `cargo run` and another in any bundle.

use crate::diagnostic::{Diagnostic, fault};
use crate::rust::compiler::graph::{CrateGraph, CrateOwner};
use crate::rust::expand::load::Sources;
use crate::rust::link::Linked;
use crate::rust::syntax::token::TokenSlice;

/// Returns a warning for each `--cfg` that the user's rustflags set, the judge's do not, and a bundled crate tests.
pub fn unset_flags(sources: &Sources<'_>, linked: &Linked) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for part in &linked.parts {
        let reader = sources.graph.crates[part.krate].label();
        for ((name, value), at) in sources.get(part.krate).flags.local_uses.borrow().iter() {
            let flag = value.as_ref().map_or(name.clone(), |value| format!("{name}={value:?}"));
            warnings.push(
                fault!("your rustflags set `--cfg {flag}`, which `{reader}` reads, and the judge's do not")
                    .at(at.place()),
            );
        }
    }
    warnings
}

/// Returns a warning at the first call of `type_name` in the user's code, since type names change in a bundle.
pub fn type_names(graph: &CrateGraph<'_>, linked: &Linked) -> Option<Diagnostic> {
    let mut first = None;
    for part in linked.parts.iter().filter(|part| graph.crates[part.krate].owner != CrateOwner::ThirdParty) {
        part.tokens.walk_lists(&mut |list| {
            let is_call = |pair: &&[_]| {
                matches!(pair.text(0), "type_name" | "type_name_of_val") && matches!(pair.text(1), "::" | "(")
            };
            first = first.or(list.windows(2).find(is_call).map(|pair| pair[0].at));
        });
    }
    let at = first.filter(|_| linked.parts.len() > 1)?;
    Some(fault!("the names of types change in a bundle, where crates are modules").at(at.place()))
}
