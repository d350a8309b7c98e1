//! Rewrites the first segment of paths for a bundle, in which crates have become modules.

use rustc_hash::FxHashSet;

use super::CrateLinker;
use crate::host::toolchain::Edition;
use crate::rust::context::{BINARY, Name, TokenId};
use crate::rust::expand::resolve::{Namespace, Node, NodeId, ResolvedProgram, Route, ScopeId, Target};
use crate::rust::syntax::lex::code;
use crate::rust::syntax::token::{Token, TokenKind};
use crate::rust::syntax::use_tree::SimplePath;

impl CrateLinker<'_> {
    pub(super) fn link_mention(&mut self, id: NodeId, scope: ScopeId, path: &SimplePath) {
        let Some(head) = path.segments.first() else { return };
        let route = match self.program.crates[self.program.nodes[id].krate].prelude.get(head.name()) {
            Some(_) if path.single().is_none() => self.program.resolve_path(scope, path, Namespace::Value).route,
            _ => Route::Scope,
        };
        self.link_path(id, scope, path, route);
        for segment in &path.segments {
            self.supply_prelude(id, scope, segment.name());
        }
    }

    /// Links a path outside a `use`. If it starts with a crate's name, that name is imported and not rewritten, so the
    /// code reads as it was written.
    pub(super) fn link_path(&mut self, id: NodeId, scope: ScopeId, path: &SimplePath, route: Route) {
        let Some(head) = path.segments.first() else { return };
        match (route, path.global) {
            (Route::Prelude(target), Some(colons)) => {
                self.make_absolute(id, Some(colons), head, self.new_path(head.name(), target))
            }
            (Route::Prelude(target), None) => self.import_crate(scope, head, target),
            _ => self.link_root(id, scope, path),
        }
    }

    /// Rewrites a leading `crate` or `$crate` to the path of that crate's module.
    pub(super) fn link_root(&mut self, id: NodeId, scope: ScopeId, path: &SimplePath) {
        let Some(head) = path.segments.first() else { return };
        let krate = match head.kind {
            TokenKind::CrateRoot(krate) => krate,
            _ if head.text == "crate" => id.krate,
            _ => return,
        };
        let depth = self.program.scopes[scope].depth;
        let new_head = match self.names.module(krate) {
            None => (head.text == "$crate").then(|| "crate".into()),
            Some(module) if self.picked_roots.contains(&head.id) => {
                self.insert(scope, format!("use crate::{module} as __{module};"), head.at);
                Some(format!("__{module}"))
            }
            Some(_) if depth < 2 && self.may_be_relative(id, path) => Some(["self", "super"][depth].into()),
            Some(_) => Some(self.names.root(krate)),
        };
        self.rewrite(id, std::slice::from_ref(head), new_head.map(|path| code(&path, head.at)));
    }

    /// Returns whether a leading `crate` may become the shorter `self` or `super`. It may not inside a macro, nor in
    /// `use crate::{self as top, a}`, where the first import has no relative form and the others share its `crate`.
    fn may_be_relative(&self, id: NodeId, path: &SimplePath) -> bool {
        let node = &self.program.nodes[id];
        let siblings = node.imported().and(node.parent).map_or(&[][..], |parent| &self.program.nodes[parent].children);
        let sibling_paths =
            siblings.iter().filter_map(|&sibling| Some(&self.program.nodes[sibling].imported()?.import.path));
        path.segments[0].text == "crate"
            && self.program.written_call(id).is_none()
            && sibling_paths.chain([path]).all(|path| path.segments.len() > 1)
    }

    /// Returns the bundle's absolute path for a crate that the source calls `name`, or `None` if that name still works.
    pub(super) fn new_path(&self, name: Name, target: Target) -> Option<String> {
        let is_2015 = self.edition == Edition::E2015;
        match target {
            // `alloc`, and `core` in edition 2015, cannot be named without an `extern crate`. `std` replaces them,
            // since it has all their items at the same paths.
            Target::Standard(_) if name == "std" || (name == "core" && !is_2015) => None,
            Target::Standard("std" | "core" | "alloc") => Some("::std".into()),
            Target::Standard(other) => (other != name).then(|| format!("::{other}")),
            Target::Crate(krate) => {
                Some(self.program.graph.crates[krate].name).filter(|own| *own != name).map(|own| format!("::{own}"))
            }
            Target::Node(root) => Some(self.names.root(self.program.nodes[root].krate)),
            Target::Outside(..) => None,
        }
    }

    pub(super) fn is_already_named(&self, scope: ScopeId, name: Name, target: Target) -> bool {
        let is_root = self.program.crates[BINARY].root == Some(self.program.scopes[scope].module);
        let is_its_module = matches!(target, Target::Node(root) if self.names.module(root.krate) == Some(name));
        is_root && (name == "std" || is_its_module)
    }

    pub(super) fn import_crate(&mut self, scope: ScopeId, name: &Token, target: Target) {
        // In edition 2015, a crate is known by its bare name only at the root, so other modules must import even a
        // crate whose name has not changed.
        let by_root = || (self.edition == Edition::E2015).then(|| format!("::{}", name.name()));
        let Some(path) = self.new_path(name.name(), target).or_else(by_root) else { return };
        if !self.is_already_named(scope, name.name(), target) {
            self.insert(scope, format!("use {};", bound_as(&path, name.text)), name.at);
        }
    }

    /// Replaces the first segment of a path by the absolute `path`, if one is given. `colons` is the old path's leading
    /// `::`, which several paths share in `use ::{a, b}`.
    pub(super) fn make_absolute(&mut self, id: NodeId, colons: Option<TokenId>, head: &Token, path: Option<String>) {
        let is_shared = colons.is_some_and(|colons| !head.id.follows(colons));
        let path = path.or(is_shared.then(|| format!("::{}", head.text)));
        if let Some(colons) = colons {
            self.rewrite_range(id, colons, colons, path.as_ref().map(|_| Vec::new()));
        }
        self.rewrite(id, std::slice::from_ref(head), path.map(|path| code(&path, head.at)));
    }

    /// Narrows a library's `pub(crate)` to the library's module. In the bundle it would otherwise expose the item to
    /// glob imports and method calls in the other crates.
    pub(super) fn link_visibility(&mut self, id: NodeId, keyword: TokenId, restriction: &Token) {
        let node = &self.program.nodes[id];
        let is_written_here = self.program.written_call(id).is_none();
        let narrowed = self.names.module(node.krate).map(|module| match self.program.scopes[node.scope].depth {
            0 if is_written_here => "self".to_owned(),
            1 if is_written_here => "super".to_owned(),
            _ => format!("in crate::{module}"),
        });
        if narrowed.as_deref() == Some("self") {
            self.rewrite_range(id, keyword, restriction.id, Some(Vec::new()));
        } else {
            self.rewrite(id, restriction.inner(), narrowed.map(|narrowed| code(&narrowed, restriction.at)));
        }
    }
}

/// Returns the text to put after `use` to import `path` under `name`, with `as` only if it is needed.
pub fn bound_as(path: &str, name: &str) -> String {
    if path.rsplit("::").next() == Some(name) { path.to_owned() } else { format!("{path} as {name}") }
}

/// Returns the `crate` tokens that some macro matches on their own, and that must therefore stay one token.
pub fn picked_roots(program: &ResolvedProgram<'_>) -> FxHashSet<TokenId> {
    program
        .nodes
        .values()
        .flat_map(Node::paths)
        .filter_map(|path| path.segments.first())
        .filter(|head| head.picked && head.text.ends_with("crate"))
        .map(|head| head.id)
        .collect()
}
