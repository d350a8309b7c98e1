//! Keeps each crate's meaning in a bundle of another edition, where that takes knowing what names and macros mean.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Linker;
use crate::diagnostic::{Result, fault};
use crate::rust::compiler::graph::Owner;
use crate::rust::context::Name;
use crate::rust::edition::{inexpressible, prelude};
use crate::rust::expand::resolve::{Namespace, NodeId, ScopeId};
use crate::rust::syntax::grammar;
use crate::rust::syntax::lex::template;
use crate::rust::syntax::token::{Token, TokenSlice};
use crate::toolchain::Edition;

impl Linker<'_> {
    fn edition_of(&self, node: NodeId) -> Edition {
        self.program.graph.crates[node.krate].edition
    }

    /// Imports what a library's own edition has in its prelude and the bundle's has not.
    pub(super) fn supply_prelude(&mut self, id: NodeId, scope: ScopeId, word: Name) {
        if let Some(missing) = prelude::missing_trait(word, self.edition_of(id), self.edition)
            && self.program.lookup(scope, missing.name, Namespace::Type).targets.is_empty()
        {
            self.insert(
                scope,
                format!("use ::std::{}::{};", missing.module, missing.name),
                self.program.nodes[id].at(),
            );
        }
    }

    /// Before 2021, a panic's lone literal is not a format string.
    pub(super) fn keep_panic_format(&mut self, id: NodeId, input: &[Token]) {
        if self.edition >= Edition::E2021 || self.edition_of(id) < Edition::E2021 {
            return;
        }
        let before_message = match self.program.standard_macro(id) {
            Some("panic" | "unreachable") => 0,
            Some("assert" | "debug_assert") => grammar::expr(input).map_or(input.len(), |condition| condition + 1),
            _ => return,
        };
        if let [[message]] =
            grammar::split_commas(input.get(before_message..).unwrap_or_default()).collect::<Vec<_>>()[..]
            && message.string_value().is_some_and(|text| text.contains(['{', '}']))
        {
            let message = std::slice::from_ref(message);
            self.rewrite(id, message, Some(template("\"{}\", format_args!(@)", &[message], message[0].at)));
        }
    }

    /// In 2024 `$e:expr` also matches `_` and `const {}`. An older bundle would pick another rule, and still compile.
    pub(super) fn refuse_newer_fragments(&self) -> Result<()> {
        if self.edition >= Edition::E2024 {
            return Ok(());
        }
        let starts_newer = |text: &str| matches!(text, "_" | "const");
        for (id, node) in self.live.nodes(self.program) {
            let Some(call) = node.call() else { continue };
            for (definition, rules) in self.program.macros_in(&call.callee) {
                if self.edition_of(definition) >= Edition::E2024
                    && call.input.inner().any_deep(|token| starts_newer(token.text))
                    && rules.matches_as_expression(call.input.inner(), starts_newer)
                {
                    let (krate, place) =
                        (&self.program.graph.crates[definition.krate], self.program.written_at(id).place());
                    let why = "its macro takes `_` or `const { .. }` as an `expr`, which only 2024 does";
                    return Err(inexpressible(krate, self.edition, place, why));
                }
            }
        }
        Ok(())
    }

    /// Migration does not see a macro's rule until something calls it, and a call from another crate is too late.
    pub(super) fn review_exported_rules(&mut self) {
        let (mut warnings, mut seen) = (BTreeMap::new(), FxHashSet::default());
        for (id, node) in self.live.nodes(self.program) {
            let Some(call) = node.call() else { continue };
            for (definition, rules) in
                self.program.macros_in(&call.callee).filter(|(definition, _)| definition.krate != id.krate)
            {
                let krate = &self.program.graph.crates[definition.krate];
                for rule in rules.each().iter().map(|rule| &rule.transcriber) {
                    if !call.rules_used.contains(&rule.id) || !seen.insert(rule.id) {
                        continue;
                    }
                    for (token, change) in changes_in(rule.inner(), krate.edition, self.edition) {
                        let (own, bundle) = (krate.edition, self.edition);
                        let warning = fault!(
                            "`{}` was written for edition {own}, and in the bundle's {bundle}, {change}",
                            krate.label()
                        );
                        warnings.insert(
                            token.at.place(),
                            warning.at((krate.owner != Owner::ThirdParty).then(|| token.at.place())),
                        );
                    }
                }
            }
        }
        self.warnings.extend(warnings.into_values());
    }
}

/// The places in code of edition `own` that may do something else in the newer edition `bundle`.
fn changes_in(tokens: &[Token], own: Edition, bundle: Edition) -> Vec<(&Token, &'static str)> {
    let crosses = |edition: Edition| own < edition && edition <= bundle;
    let mut changes = Vec::new();
    tokens.walk_lists(&mut |list| {
        for (index, token) in list.iter().enumerate() {
            let has_else = || list[index..].iter().any(|later| later.text == "else");
            match (list.before(index), token.text) {
                (".", "into_iter") if crosses(Edition::E2021) => {
                    changes.push((token, "on an array, this call gives values and not references"))
                }
                ("if", "let") if crosses(Edition::E2024) && has_else() => {
                    changes.push((token, "drop order may differ, since temporaries go before the `else`"))
                }
                _ => {}
            }
        }
    });
    changes
}
