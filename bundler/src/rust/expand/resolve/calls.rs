//! Alternates between resolving imports and expanding macro calls, since an import can name a macro and an expansion
//! can define what an import names.

use super::collect::Site;
use super::{CallPosition, Found, Meanings, Namespace, Node, NodeId, NodeKind, ResolvedProgram, Target};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::rust::expand::load::CrateSource;
use crate::rust::expand::load::cfg::Decisions;
use crate::rust::syntax::macro_rules::{MAX_EXPANSION_TOKENS, dissolve};
use crate::rust::syntax::predicate::Truth;
use crate::rust::syntax::token::{Token, TokenSlice};
use crate::rust::syntax::{grammar, standard_macros};
use crate::text::wording::grouped;

/// The limit on nested macro expansions, which is eight times rustc's default `recursion_limit`.
const MAX_DEPTH: usize = 1024;
/// The memory limit for all the macro expansions that are kept. The one being built comes on top of it, and is bounded
/// by `MAX_EXPANSION_TOKENS`.
const MAX_EXPANDED_BYTES: usize = 500 << 20;
/// Estimates of the memory that an expansion takes: for a token with the names recorded for it, and for a node.
const BYTES_PER_TOKEN_OF_CODE: usize = 160;
const BYTES_PER_NODE: usize = 1000;
const MAX_IMPORT_PASSES: usize = 500;

impl ResolvedProgram<'_> {
    /// Resolves a crate's imports and expands its macro calls until no call is left. `root` is the crate's first node.
    pub(super) fn expand_calls(&mut self, root: NodeId, source: &CrateSource) -> Result<()> {
        let (mut imports, mut first_new) = (Vec::new(), root);
        let mut waiting: Vec<NodeId> = Vec::new();
        loop {
            let declares = |node: &Node| !matches!(node.what, NodeKind::Call(_) | NodeKind::Impl | NodeKind::Member);
            if self.nodes.since(first_new).any(|(_, node)| declares(node)) {
                imports.extend(
                    self.nodes.since(first_new).filter(|(_, node)| node.imported().is_some()).map(|(id, _)| id),
                );
                self.resolve_imports(&imports);
            }
            first_new = self.nodes.next_id(root.krate);
            // The calls go on a stack, so that they and their nested calls are expanded in source order.
            let mut stack: Vec<NodeId> = waiting.drain(..).chain(self.pending_calls.drain(..)).rev().collect();
            if stack.is_empty() {
                return Ok(());
            }
            let mut progressed = false;
            while let Some(node) = stack.pop() {
                let callee = self.callee(node);
                if self.macros_in(&callee).next().is_some() {
                    self.expand(node, callee, source)?;
                    stack.extend(self.pending_calls.drain(..).rev());
                    progressed = true;
                } else {
                    waiting.push(node);
                }
            }
            if !progressed {
                for node in std::mem::take(&mut waiting) {
                    self.expand(node, self.callee(node), source)?;
                }
            }
        }
    }

    fn callee(&self, node: NodeId) -> Found {
        let path = self.nodes[node].call().map(|call| &call.path);
        path.map(|path| self.resolve_from(node, path, Namespace::Macro)).unwrap_or_default()
    }

    fn resolve_imports(&mut self, imports: &[NodeId]) {
        for _ in 0..MAX_IMPORT_PASSES {
            self.glob_indexes.get_mut().clear();
            let mut changed = false;
            for &node in imports {
                let found = Meanings::new(|namespace| self.resolve_import(node, namespace));
                if let NodeKind::Import(imported) = &mut self.nodes[node].what {
                    changed |= imported.found.iter().zip(found.iter()).any(|(old, new)| !old.has_same_targets(new));
                    imported.found = found;
                }
            }
            if !changed {
                return;
            }
        }
    }

    fn expand(&mut self, node: NodeId, callee: Found, source: &CrateSource) -> Result<()> {
        let macros: Vec<_> = self.macros_in(&callee).map(|(id, rules)| (id, rules.clone())).collect();
        let NodeKind::Call(call) = &mut self.nodes[node].what else { return Ok(()) };
        let (input, position, depth) = (call.input.clone(), call.position, call.depth);
        call.callee = callee;
        if depth > MAX_DEPTH {
            return Err(self.past_limit(node, &format!("{MAX_DEPTH} levels")));
        }
        let (scope, is_conditional) = (self.nodes[node].scope, self.nodes[node].is_conditional || macros.len() > 1);
        let site = Site { scope, parent: node, expansion: Some(node), is_conditional, is_shapeless: false };
        let mut decisions = Decisions::default();
        let call_site = self.nodes[node].call_site();
        let expansions: Vec<_> = macros.iter().map(|(_, rules)| rules.expand(input.inner(), call_site)).collect();
        let is_followed = !macros.is_empty() && expansions.iter().all(Option::is_some);
        let first_produced = self.nodes.next_id(node.krate);
        if is_followed {
            for expansion in expansions.iter().flatten() {
                if expansion.tokens_created.max(expansion.tokens.size()) > MAX_EXPANSION_TOKENS {
                    return Err(
                        self.past_limit(node, &format!("{} tokens for one call", grouped(MAX_EXPANSION_TOKENS)))
                    );
                }
                self.charge(node, expansion.tokens_created * size_of::<Token>() + cost_of_code(&expansion.tokens))?;
                self.collect(&source.flags.configure(&dissolve(&expansion.tokens), &mut decisions), site, position);
            }
        } else {
            if depth > 0 {
                self.charge(node, cost_of_code(input.inner()))?;
            }
            self.read_input(node, &input, site, source, &mut decisions);
            // The call could not be expanded here, but rustc may still match any of the macro's rules. So every name in
            // those rules counts as used.
            for (id, rules) in macros {
                if self.crates[node.krate].unfollowed.insert((id, scope)) {
                    for rule in rules.each() {
                        self.scan(rule.transcriber.inner(), Site { is_shapeless: true, ..site });
                    }
                }
            }
        }
        if let NodeKind::Call(call) = &mut self.nodes[node].what {
            call.rules_used = expansions.iter().flatten().map(|expansion| expansion.rule).collect();
            (call.is_followed, call.decisions) = (is_followed, decisions);
        }
        self.charge(node, (self.nodes.next_id(node.krate).index() - first_produced.index()) * BYTES_PER_NODE)
    }

    /// Adds the memory of a call's expansion to the running total, and fails if the total exceeds the limit.
    fn charge(&mut self, call: NodeId, bytes: usize) -> Result<()> {
        self.crates[call.krate].expanded_bytes += bytes;
        if self.crates.iter().map(|krate| krate.expanded_bytes).sum::<usize>() > MAX_EXPANDED_BYTES {
            return Err(self.past_limit(call, &format!("{} MiB", MAX_EXPANDED_BYTES >> 20)));
        }
        Ok(())
    }

    fn past_limit(&self, call: NodeId, limit: &str) -> Diagnostic {
        fault!("macros expand past the limit of {limit}")
            .at(self.written_at(call).place())
            .help("check that this macro's recursion ends")
    }

    fn calls_procedural_macro(&self, node: NodeId) -> bool {
        let is_procedural = |target: &Target| match *target {
            Target::Outside(Some(krate), _) => !self.crates[krate].procedural.is_empty(),
            _ => false,
        };
        self.nodes[node].call().is_some_and(|call| call.callee.targets.iter().any(is_procedural))
    }

    /// Scans the input of a macro call in place of its expansion, for a call that cannot be expanded here.
    fn read_input(&mut self, node: NodeId, input: &Token, site: Site, source: &CrateSource, decisions: &mut Decisions) {
        let name = self.standard_macro(node).unwrap_or_default();
        let tokens = dissolve(input.inner());
        if !standard_macros::exists(name) {
            self.crates[node.krate].literals_in_use.extend(input.inner().ids());
        }
        match name {
            "stringify" => {
                input.inner().walk(&mut |token| self.crates[node.krate].stringified.push((node, token.clone())))
            }
            "cfg" => drop(source.flags.evaluate(&tokens, decisions)),
            "cfg_select" => self.read_cfg_select(node, &tokens, site, source, decisions),
            _ => {
                let tokens = source.flags.configure(&tokens, decisions);
                for pair in tokens.windows(2).filter(|pair| name == "thread_local" && pair[0].text == "static") {
                    self.declare(site.scope, pair[1].name(), node);
                }
                if !self.calls_procedural_macro(node) {
                    self.scan(&tokens, Site { is_shapeless: !standard_macros::takes_code(name), ..site });
                }
            }
        }
    }

    fn read_cfg_select(
        &mut self,
        node: NodeId,
        mut arms: &[Token],
        site: Site,
        source: &CrateSource,
        decisions: &mut Decisions,
    ) {
        let position = self.nodes[node].call().map_or(CallPosition::Expression, |call| call.position);
        while let Some(arrow) = arms.iter().position(|token| token.text == "=>") {
            let (predicate, rest) = (&arms[..arrow], &arms[arrow + 1..]);
            let (length, body) = match rest.first() {
                Some(braces) if braces.text == "{" => (1, braces.inner()),
                _ => grammar::expr(rest).map_or((rest.len(), rest), |length| (length, &rest[..length])),
            };
            let is_fallback = predicate.iter().any(|token| token.text == "_");
            if is_fallback || !matches!(source.flags.evaluate(predicate, decisions), Truth::Known(false)) {
                self.collect(&source.flags.configure(body, decisions), Site { is_conditional: true, ..site }, position);
            }
            arms = &rest[length..];
        }
    }
}

/// Estimates the memory, in bytes, that resolving `tokens` takes. The input of a nested macro call is shared, and costs
/// nothing until that call is expanded.
fn cost_of_code(tokens: &[Token]) -> usize {
    let mut cost = 0;
    for (index, token) in tokens.iter().enumerate() {
        cost += BYTES_PER_TOKEN_OF_CODE + token.text.len();
        if !tokens.is_macro_input(index) {
            cost += cost_of_code(token.inner());
        }
    }
    cost
}
