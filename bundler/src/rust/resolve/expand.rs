//! Resolves imports and expands macro calls in turn, since each can supply what the other waits for.

use super::collect::Site;
use super::{Found, Namespace, NodeId, Position, Program, Target, What};
use crate::diagnostic::{Result, fault};
use crate::rust::load::Source;
use crate::rust::load::cfg::{Decisions, Truth};
use crate::rust::syntax::grammar;
use crate::rust::syntax::macro_rules::dissolve;
use crate::rust::syntax::token::{Token, TokenSlice};
use crate::wording::Words;

/// Eight times the compiler's default.
const MAX_DEPTH: usize = 1024;
const MAX_EXPANDED_TOKENS: usize = 12_000_000;
const MAX_IMPORT_PASSES: usize = 500;

/// Macros of the standard library whose input is ordinary code.
static TAKES_CODE: Words = Words::new(
    "addr_of addr_of_mut assert assert_eq assert_ne compile_error concat dbg debug_assert \
    debug_assert_eq debug_assert_ne env eprint eprintln format format_args include include_bytes include_str matches \
    option_env panic pin print println thread_local todo try unimplemented unreachable vec write writeln",
);

pub fn is_standard_macro(name: &str) -> bool {
    TAKES_CODE.has(name)
        || matches!(
            name,
            "stringify" | "cfg" | "cfg_select" | "line" | "column" | "file" | "module_path" | "asm" | "offset_of"
        )
        || name.ends_with("_feature_detected")
}

impl Program<'_> {
    /// `first` is the crate's first node.
    pub(super) fn expand_calls(&mut self, first: NodeId, source: &Source) -> Result<()> {
        let (mut imports, mut seen) = (Vec::new(), first);
        let mut waiting: Vec<NodeId> = Vec::new();
        loop {
            let declares = |node: &super::Node| !matches!(node.what, What::Call(_) | What::Impl | What::Member);
            if self.nodes[seen..].iter().any(declares) {
                imports.extend((seen..self.nodes.len()).filter(|&node| self.nodes[node].imported().is_some()));
                self.resolve_imports(&imports);
            }
            seen = self.nodes.len();
            // A stack, so that calls are expanded in the order of the text.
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
            let mut changed = false;
            for &node in imports {
                let found = Namespace::ALL.map(|namespace| self.resolve_import(node, namespace));
                if let What::Import(imported) = &mut self.nodes[node].what {
                    changed |= imported.found.iter().zip(&found).any(|(old, new)| {
                        old.targets.len() != new.targets.len()
                            || old.targets.iter().any(|target| !new.targets.contains(target))
                    });
                    imported.found = found;
                }
            }
            if !changed {
                return;
            }
        }
    }

    fn expand(&mut self, node: NodeId, callee: Found, source: &Source) -> Result<()> {
        let macros: Vec<_> = self.macros_in(&callee).map(|(id, rules)| (id, rules.clone())).collect();
        let What::Call(call) = &mut self.nodes[node].what else { return Ok(()) };
        let (input, position, depth) = (call.input.clone(), call.position, call.depth);
        call.callee = callee;
        if depth > MAX_DEPTH || self.expanded_tokens > MAX_EXPANDED_TOKENS {
            let limit =
                if depth > MAX_DEPTH { format!("{MAX_DEPTH} levels") } else { format!("{MAX_EXPANDED_TOKENS} tokens") };
            return Err(fault!("macros expand past the limit of {limit}")
                .at(self.written_at(node).place())
                .help("check that this macro's recursion ends"));
        }
        let (scope, is_conditional) = (self.nodes[node].scope, self.nodes[node].is_conditional || macros.len() > 1);
        let site = Site { scope, parent: node, expansion: Some(node), is_conditional, is_shapeless: false };
        let mut decisions = Decisions::default();
        let expansions: Vec<_> = macros.iter().map(|(_, rules)| rules.expand(input.inner())).collect();
        let is_followed = !macros.is_empty() && expansions.iter().all(Option::is_some);
        if is_followed {
            for (_, expansion) in expansions.iter().flatten() {
                let tokens = source.flags.configure(&dissolve(expansion), &mut decisions);
                self.expanded_tokens += tokens.iter().map(|token| 1 + token.inner().len()).sum::<usize>();
                self.collect(&tokens, site, position);
            }
        } else {
            self.read_input(node, &input, site, source, &mut decisions);
            // Whatever the rules mention stays, in case they do match.
            for (id, rules) in macros {
                if self.unfollowed.insert((id, scope)) {
                    rules.each().iter().for_each(|rule| {
                        self.scan(rule.transcriber.inner(), Site { is_shapeless: true, ..site }, false)
                    });
                }
            }
        }
        if let What::Call(call) = &mut self.nodes[node].what {
            call.rules_used = expansions.iter().flatten().map(|(rule, _)| *rule).collect();
            (call.is_followed, call.decisions) = (is_followed, decisions);
        }
        Ok(())
    }

    /// Stands in for the expansion of a macro whose rules are not known.
    fn read_input(&mut self, node: NodeId, input: &Token, site: Site, source: &Source, decisions: &mut Decisions) {
        let name = self.standard_macro(node).unwrap_or_default();
        let tokens = dissolve(input.inner());
        match name {
            "stringify" => input.inner().walk(&mut |token| self.stringified.push((node, token.clone()))),
            "cfg" => drop(source.flags.evaluate(&tokens, decisions)),
            "cfg_select" => self.read_cfg_select(node, &tokens, site, source, decisions),
            _ => {
                let tokens = source.flags.configure(&tokens, decisions);
                for pair in tokens.windows(2).filter(|pair| name == "thread_local" && pair[0].text == "static") {
                    self.declare(site.scope, pair[1].name(), node);
                }
                let is_procedural = |target: &Target| matches!(target, Target::Outside(Some(id), _) if !self.crates[*id].procedural.is_empty());
                if !self.nodes[node].call().is_some_and(|call| call.callee.targets.iter().any(is_procedural)) {
                    self.scan(&tokens, Site { is_shapeless: !TAKES_CODE.has(name), ..site }, false);
                }
            }
        }
    }

    fn read_cfg_select(
        &mut self,
        node: NodeId,
        mut arms: &[Token],
        site: Site,
        source: &Source,
        decisions: &mut Decisions,
    ) {
        let position = self.nodes[node].call().map_or(Position::Expression, |call| call.position);
        while let Some(arrow) = arms.iter().position(|token| token.text == "=>") {
            let (predicate, rest) = (&arms[..arrow], &arms[arrow + 1..]);
            let (length, body) = match rest.first() {
                Some(braces) if braces.text == "{" => (1, braces.inner()),
                _ => grammar::expr(rest).map_or((rest.len(), rest), |length| (length, &rest[..length])),
            };
            if predicate.iter().any(|token| token.text == "_")
                || !matches!(source.flags.evaluate(predicate, decisions), Truth::Known(false))
            {
                self.collect(&source.flags.configure(body, decisions), Site { is_conditional: true, ..site }, position);
            }
            arms = &rest[length..];
        }
    }
}
