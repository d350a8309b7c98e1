//! Resolves names and paths. A name can have several meanings, if its definitions are under `cfg` conditions that are
//! left to the judge's compiler.

use std::rc::Rc;

use super::{Namespace, NodeId, NodeKind, ResolvedProgram, ScopeId, Target};
use crate::rust::compiler::graph::CrateSupply;
use crate::rust::context::{CrateId, Name};
use crate::rust::syntax::token::TokenKind;
use crate::rust::syntax::use_tree::SimplePath;

/// How a path's first segment was found.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Route {
    /// The name is declared or imported in an enclosing scope, or was not found at all.
    #[default]
    Scope,
    /// The name is that of a `macro_rules!` defined earlier in the source text.
    Textual,
    /// The name is that of a crate in the extern prelude, which no scope has to declare.
    Prelude(Target),
    /// The name is that of a macro imported by `#[macro_use] extern crate`.
    MacroUse,
}

/// The result of resolving a name or a path.
#[derive(Clone, Default)]
pub struct Found {
    pub targets: Vec<Target>,
    /// Every import, module and item that the path goes through. All must stay for the path to keep its meaning.
    pub uses: Vec<NodeId>,
    pub route: Route,
    /// Whether a glob import from code that was not read, such as `use std::io::*`, may also supply the name.
    pub(super) maybe_outside: bool,
    /// The index of the first segment that is an associated item, such as `new` in `Dsu::new`.
    pub associated: Option<usize>,
}

impl Found {
    fn of(target: Target) -> Self {
        let uses = if let Target::Node(node) = target { vec![node] } else { Vec::new() };
        Self { targets: vec![target], uses, ..Self::default() }
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.targets.iter().filter_map(|target| if let Target::Node(node) = target { Some(*node) } else { None })
    }

    pub fn may_be_outside(&self) -> bool {
        self.maybe_outside
    }

    pub(super) fn has_same_targets(&self, other: &Self) -> bool {
        self.targets.len() == other.targets.len() && self.targets.iter().all(|target| other.targets.contains(target))
    }

    pub(super) fn add_targets(&mut self, targets: &[Target]) {
        for target in targets {
            if !self.targets.contains(target) {
                self.targets.push(*target);
            }
        }
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        self.add_targets(&other.targets);
        self.uses.extend(&other.uses);
        self.maybe_outside |= other.maybe_outside;
    }
}

impl ResolvedProgram<'_> {
    /// Resolves a single name as code in `scope` sees it. The result is cached, so call this only once every name has
    /// been declared.
    pub fn lookup(&self, scope: ScopeId, name: Name, namespace: Namespace) -> Rc<Found> {
        let mut lookups = self.lookups.borrow_mut();
        lookups
            .entry((scope, name, namespace))
            .or_insert_with(|| Rc::new(self.lexical(scope, name, namespace, None)))
            .clone()
    }

    /// Resolves a name in the type namespace of `scope` alone, without looking in the scopes around it.
    pub fn lookup_here(&self, scope: ScopeId, name: Name) -> Found {
        self.in_scope(scope, name, Namespace::Type, None)
    }

    /// Resolves a path as code in `scope` sees it. It uses cached lookups, so call this only once every name has been
    /// declared.
    pub fn resolve_path(&self, scope: ScopeId, path: &SimplePath, namespace: Namespace) -> Found {
        self.follow(scope, path, namespace, None, |name, namespace| (*self.lookup(scope, name, namespace)).clone())
    }

    /// Resolves the path of a macro call or an import, which can also name a `macro_rules!` defined earlier in the
    /// text.
    pub(super) fn resolve_from(&self, node: NodeId, path: &SimplePath, namespace: Namespace) -> Found {
        let scope = self.nodes[node].scope;
        let textual =
            path.single().filter(|_| namespace == Namespace::Macro).map(|name| self.textual(node, name.name()));
        let by_path = || {
            self.follow(scope, path, namespace, Some(node), |name, namespace| {
                self.lexical(scope, name, namespace, Some(node))
            })
        };
        match textual.filter(|found| !found.targets.is_empty()) {
            // If every earlier `macro_rules!` of this name is under an undecided `cfg`, the name may also mean the
            // macro that path lookup finds.
            Some(mut found) if found.nodes().all(|node| self.nodes[node].is_conditional) => {
                let otherwise = by_path();
                let known: Vec<_> = found.nodes().collect();
                if self.macros_in(&otherwise).any(|(other, _)| !known.contains(&other)) {
                    found.absorb(&otherwise);
                }
                found
            }
            Some(found) => found,
            None => by_path(),
        }
    }

    pub(super) fn resolve_import(&self, node: NodeId, namespace: Namespace) -> Found {
        let Some(import) = self.nodes[node].imported().map(|imported| &imported.import) else {
            return Found::default();
        };
        if namespace != Namespace::Type && (import.is_glob || import.is_self) {
            return Found::default();
        }
        let mut found = self.resolve_from(node, &import.path, namespace);
        let last = import.path.last_name();
        if found.maybe_outside && found.targets.is_empty() {
            found.targets.push(Target::Outside(None, last));
        }
        // `use alloc::alloc::alloc` imports a function, which must not shadow the crate `alloc` as a type name.
        let names_crate = self.crates[self.nodes[node].krate].prelude.contains_key(last);
        let is_deep_item = import.path.segments.len() > 2 && !import.is_glob && !import.is_self;
        if namespace == Namespace::Type && names_crate && is_deep_item {
            found.targets.retain(|target| !matches!(target, Target::Outside(..)));
        }
        found
    }

    fn follow(
        &self,
        scope: ScopeId,
        path: &SimplePath,
        namespace: Namespace,
        ignored: Option<NodeId>,
        lexical: impl Fn(Name, Namespace) -> Found,
    ) -> Found {
        let Some(head) = path.segments.first() else { return Found::default() };
        let namespace_of = |index: usize| if index + 1 == path.segments.len() { namespace } else { Namespace::Type };
        let here = Target::Node(self.scopes[self.scopes[scope].module].node);
        let krate = self.nodes[self.scopes[scope].node].krate;
        let mut found = match (head.text, head.kind) {
            ("crate" | "$crate" | "self" | "super", _) if namespace_of(0) != Namespace::Type => Found::default(),
            (_, TokenKind::CrateRoot(id)) => Found::of(self.crate_target(id)),
            ("crate", _) => self.root_of(krate).map(Target::Node).map(Found::of).unwrap_or_default(),
            ("self", _) => Found::of(here),
            ("super", _) => self.inside(here, "super", Namespace::Type, ignored),
            _ if path.global.is_some() => self.in_prelude(krate, head.name(), namespace_of(0)),
            _ => lexical(head.name(), namespace_of(0)),
        };
        for (index, segment) in path.segments.iter().enumerate().skip(1) {
            let outer = std::mem::take(&mut found.targets);
            let was_outside = std::mem::take(&mut found.maybe_outside) && outer.is_empty();
            for &target in &outer {
                found.absorb(&self.inside(target, segment.name(), namespace_of(index), ignored));
            }
            let is_variant = found.nodes().next().is_some();
            if !is_variant && (outer.is_empty() || !outer.iter().all(|&target| self.is_module(target))) {
                found.associated = found.associated.or(Some(index));
                if found.targets.is_empty() {
                    // A path to an associated item, such as `Dsu::new`, resolves to the type that owns the item.
                    found.targets = if ignored.is_none() { outer } else { Vec::new() };
                    found.maybe_outside = was_outside;
                    return found;
                }
            }
        }
        found
    }

    fn inside(&self, target: Target, name: Name, namespace: Namespace, ignored: Option<NodeId>) -> Found {
        let scope = match target {
            Target::Standard(_) => return Found::of(Target::Outside(None, name)),
            Target::Outside(krate, _) => return Found::of(Target::Outside(krate, name)),
            Target::Crate(krate) => return self.in_unread_crate(krate, name, namespace),
            Target::Node(node) => match self.nodes[node].what {
                NodeKind::Module(scope) | NodeKind::Enum(scope) => scope,
                _ => return Found::default(),
            },
        };
        if name == "super" {
            let parent = self.scopes[scope].parent.map(|parent| self.scopes[self.scopes[parent].module].node);
            return parent.map(Target::Node).map(Found::of).unwrap_or_default();
        }
        self.in_scope(scope, name, namespace, ignored)
    }

    pub(super) fn in_unread_crate(&self, krate: CrateId, name: Name, namespace: Namespace) -> Found {
        let is_there = self.graph.crates[krate].supply != CrateSupply::Expanded
            || (namespace == Namespace::Macro && self.crates[krate].procedural.contains(&name));
        if is_there { Found::of(Target::Outside(Some(krate), name)) } else { Found::default() }
    }

    fn lexical(&self, scope: ScopeId, name: Name, namespace: Namespace, ignored: Option<NodeId>) -> Found {
        let mut found = Found::default();
        for scope in self.lexical_scopes(scope) {
            let here = self.in_scope(scope, name, namespace, ignored);
            found.absorb(&here);
            if here.nodes().next().is_some() && here.uses.iter().all(|&node| !self.nodes[node].is_conditional) {
                return found;
            }
        }
        if found.targets.is_empty() {
            let prelude = self.in_prelude(self.nodes[self.scopes[scope].node].krate, name, namespace);
            found.absorb(&prelude);
            found.route = prelude.route;
        }
        found
    }

    fn in_prelude(&self, krate: CrateId, name: Name, namespace: Namespace) -> Found {
        let krate = &self.crates[krate];
        let by_macro_use = |&node: &NodeId| {
            let NodeKind::ExternCrate(target) = self.nodes[node].what else { return None };
            let listed = self.nodes[node].item().attribute("macro_use")?.arguments();
            let is_listed = listed.is_empty() || listed.iter().any(|token| token.name() == name);
            // The macros of the standard library and of crates that the judge provides are not known here, so a
            // `#[macro_use]` of such a crate is not taken to supply the name.
            let is_known = |target: &Target| match *target {
                Target::Outside(krate, _) => {
                    krate.is_some_and(|krate| self.graph.crates[krate].supply == CrateSupply::Expanded)
                }
                _ => true,
            };
            Some(self.inside(target, name, namespace, None))
                .filter(|found| is_listed && found.targets.iter().any(is_known))
        };
        let found = match namespace {
            Namespace::Type => {
                krate.prelude.get(name).map(|&target| Found { route: Route::Prelude(target), ..Found::of(target) })
            }
            Namespace::Macro => krate
                .macro_uses
                .iter()
                .rev()
                .find_map(by_macro_use)
                .map(|found| Found { route: Route::MacroUse, ..found }),
            Namespace::Value => None,
        };
        found.unwrap_or_default()
    }

    pub fn is_module(&self, target: Target) -> bool {
        matches!(target, Target::Node(node) if matches!(self.nodes[node].what, NodeKind::Module(_)))
    }

    pub fn is_within(&self, scope: ScopeId, module: ScopeId) -> bool {
        self.enclosing_scopes(scope).any(|outer| outer == module)
    }

    pub fn is_visible_from(&self, node: NodeId, scope: ScopeId) -> bool {
        self.nodes[node].visible_in.is_none_or(|module| self.is_within(scope, module))
    }

    /// Finds the latest `macro_rules!` of this name before `node`. If that is under an undecided `cfg`, earlier
    /// definitions are included too, back to the first unconditional one.
    fn textual(&self, node: NodeId, name: Name) -> Found {
        let scopes = self.enclosing_scopes(self.nodes[node].scope);
        let definitions = scopes.flat_map(|scope| self.scopes[scope].macros.get(name)).flatten();
        // Nodes are numbered in source order, but a node from an expansion is ordered by where its macro call is.
        let position = |node: NodeId| {
            let mut chain: Vec<_> = std::iter::successors(Some(node), |&node| self.nodes[node].expansion).collect();
            chain.reverse();
            chain
        };
        let written = std::iter::successors(Some(node), |&node| self.nodes[node].expansion).last().unwrap_or(node);
        let is_before = |&definition: &NodeId| match self.nodes[definition].expansion {
            None => definition < written,
            Some(_) => position(definition) < position(node),
        };
        let mut earlier: Vec<NodeId> = definitions.copied().filter(is_before).collect();
        earlier.sort_by_cached_key(|&definition| std::cmp::Reverse(position(definition)));
        let count = earlier
            .iter()
            .position(|&definition| !self.nodes[definition].is_conditional)
            .map_or(earlier.len(), |last| last + 1);
        earlier.truncate(count);
        Found {
            targets: earlier.iter().copied().map(Target::Node).collect(),
            uses: earlier,
            route: Route::Textual,
            ..Found::default()
        }
    }
}
