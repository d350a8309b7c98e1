//! Keeps each crate's meaning in a bundle of another edition, in the cases that need resolved names and macros.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::CrateLinker;
use crate::diagnostic::{Diagnostic, Result, SourceLocation, fault};
use crate::host::toolchain::Edition;
use crate::rust::compiler::graph::CrateOwner;
use crate::rust::context::{CrateId, Name, TokenOrigin};
use crate::rust::edition::{inexpressible, prelude};
use crate::rust::expand::resolve::{Namespace, NodeId, NodeKind, ScopeId};
use crate::rust::syntax::grammar;
use crate::rust::syntax::lex::template;
use crate::rust::syntax::token::{Token, TokenSlice};

impl CrateLinker<'_> {
    fn edition_of(&self, node: NodeId) -> Edition {
        self.program.graph.crates[node.krate].edition
    }

    /// Maps each crate that holds code of another edition than the bundle's to the crate which that code came from.
    pub(super) fn mixed_editions(&self) -> BTreeMap<CrateId, CrateId> {
        let mut mixed = BTreeMap::new();
        for (id, node) in self.live.nodes(self.program) {
            // Code from a macro has the edition of the macro's crate, whether the call was written out or kept.
            let macros = node.call().into_iter().flat_map(|call| self.program.macros_in(&call.callee));
            let mut authors = [id.krate, node.at().file.krate]
                .into_iter()
                .chain(macros.map(|(definition, _)| definition.krate))
                .chain(self.sources.get(id.krate).co_authors.iter().copied());
            if let Some(author) = authors.find(|&author| self.program.graph.crates[author].edition != self.edition) {
                mixed.entry(id.krate).or_insert(author);
            }
        }
        mixed
    }

    /// Imports the trait that `word` may refer to, if the prelude of the crate's own edition has it and the bundle's
    /// prelude does not.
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

    /// Rewrites `panic!("{x}")` as `panic!("{}", format_args!("{x}"))` for a bundle older than edition 2021, where a
    /// panic's only argument is not a format string.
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

    /// Refuses a macro call that would match another rule in the bundle's older edition, and so could compile with
    /// another meaning. `$e:expr` and `$p:pat` match more in newer editions.
    pub(super) fn refuse_newer_fragments(&self) -> Result<()> {
        for (id, node) in self.live.nodes(self.program) {
            let Some(call) = node.call() else { continue };
            for (definition, rules) in self.program.macros_in(&call.callee) {
                if self.edition_of(definition) > self.edition
                    && rules.picks_another_rule_in(self.edition, call.input.inner())
                {
                    let (krate, place) =
                        (&self.program.graph.crates[definition.krate], self.program.written_at(id).place());
                    let why = "its macro takes `_` or `const { .. }` as an `expr`, or `a | b` as a `pat`, \
                               as older editions do not";
                    return Err(inexpressible(krate, self.edition, place, why));
                }
            }
        }
        Ok(())
    }

    /// Returns warnings for code that edition 2021 may change and that no rustc lint finds: `move` closures that use
    /// fields, and `into_iter` calls in macros from older crates.
    pub(super) fn guess_at_edition_changes(&self) -> Vec<Diagnostic> {
        let (mut changes, mut seen) = (BTreeMap::new(), FxHashSet::default());
        let is_bundle_old = self.edition < Edition::E2021;
        for (id, node) in self.live.nodes(self.program) {
            let is_function = matches!(node.what, NodeKind::Value | NodeKind::Member);
            if is_function && is_bundle_old && self.edition_of(id) >= Edition::E2021 {
                let change = "this closure may hold whole variables where it held their fields";
                changes.extend(
                    closures_moving_fields(node.item().tokens).into_iter().map(|at| (at.place(), (id.krate, change))),
                );
            }
            // Edition 2021 made `into_iter` on an array yield values. rustc's migration fixes such a call in a macro's
            // rule only if the macro's own crate uses the rule, so the rules that other crates use are checked here.
            let Some(call) = node.call().filter(|_| !is_bundle_old) else { continue };
            let is_old_export =
                |definition: NodeId| definition.krate != id.krate && self.edition_of(definition) < Edition::E2021;
            for (definition, rules) in
                self.program.macros_in(&call.callee).filter(|(definition, _)| is_old_export(*definition))
            {
                let used = rules
                    .each()
                    .iter()
                    .map(|rule| &rule.transcriber)
                    .filter(|rule| call.rules_used.contains(&rule.id) && seen.insert(rule.id));
                let change = "on an array, this call gives values and not references";
                changes.extend(
                    used.flat_map(|rule| into_iter_calls(rule.inner()))
                        .map(|at| (at.place(), (definition.krate, change))),
                );
            }
        }
        let warning = |(place, (krate, change)): (SourceLocation, (CrateId, &str))| {
            let (krate, bundle) = (&self.program.graph.crates[krate], self.edition);
            fault!(
                "`{}` was written for edition {}, and in the bundle's {bundle}, {change}",
                krate.label(),
                krate.edition
            )
            .at((krate.owner != CrateOwner::ThirdParty).then_some(place))
        };
        changes.into_iter().map(warning).collect()
    }
}

fn into_iter_calls(tokens: &[Token]) -> Vec<TokenOrigin> {
    let mut places = Vec::new();
    tokens.walk_lists(&mut |list| {
        places.extend(
            list.windows(2).filter(|pair| (pair[0].text, pair[1].text) == (".", "into_iter")).map(|pair| pair[1].at),
        )
    });
    places
}

fn closures_moving_fields(tokens: &[Token]) -> Vec<TokenOrigin> {
    fn has_field(tokens: &[Token]) -> bool {
        let is_field = |index: usize| tokens.before(index) == "." && !matches!(tokens.text(index + 1), "(" | "::");
        (0..tokens.len()).any(|index| is_field(index) || has_field(tokens[index].inner()))
    }
    let mut places = Vec::new();
    tokens.walk_lists(&mut |list| {
        for (index, token) in list.iter().enumerate().filter(|(_, token)| token.text == "move") {
            if grammar::expr(&list[index..]).is_some_and(|length| has_field(&list[index..index + length])) {
                places.push(token.at);
            }
        }
    });
    places
}
