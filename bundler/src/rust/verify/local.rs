//! The user's code that does one thing under `cargo run` and another in any bundle.

use crate::diagnostic::{Diagnostic, fault};
use crate::project::Workspace;
use crate::rust::compiler::graph::{Graph, Owner};
use crate::rust::link::Linked;
use crate::rust::syntax::token::TokenSlice;

pub fn local_only_behaviour(linked: &Linked, graph: &Graph<'_>) -> Vec<Diagnostic> {
    let rustflags = Workspace::rustflags();
    let local_flags: Vec<&str> = rustflags
        .split("--cfg")
        .skip(1)
        .filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').find(|word| !word.is_empty()))
        .collect();
    let mut warnings = std::collections::BTreeMap::new();
    for part in linked.parts.iter().filter(|part| graph.crates[part.krate].owner != Owner::ThirdParty) {
        part.tokens.walk_lists(&mut |list| {
            for (index, token) in list.iter().enumerate() {
                if matches!(token.text, "type_name" | "type_name_of_val")
                    && matches!(list.text(index + 1), "::" | "(")
                    && linked.parts.len() > 1
                {
                    warnings.entry(token.text).or_insert_with(|| {
                        fault!("the names of types change in a bundle, where crates are modules").at(token.at.place())
                    });
                }
                let condition = list[index + 1..]
                    .iter()
                    .take(2)
                    .find(|next| next.text == "(")
                    .filter(|_| matches!(token.text, "cfg" | "cfg_attr"));
                for flag in local_flags
                    .iter()
                    .filter(|flag| condition.is_some_and(|group| group.inner().any_deep(|token| token.text == **flag)))
                {
                    warnings.entry(graph.context.intern(flag)).or_insert_with(|| {
                        fault!("your rustflags set `--cfg {flag}`, and the judge's do not").at(token.at.place())
                    });
                }
            }
        });
    }
    warnings.into_values().collect()
}
