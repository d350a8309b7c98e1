//! Rewrites `use` and `extern crate` items for a bundle, in which the crates that they name have become modules.

use super::CrateLinker;
use super::paths::bound_as;
use crate::host::toolchain::Edition;
use crate::rust::compiler::graph::CrateSupply;
use crate::rust::context::BINARY;
use crate::rust::expand::resolve::{Imported, Meanings, Namespace, NodeId, Route, ScopeId, Target};
use crate::rust::syntax::lex::code;
use crate::rust::syntax::token::{Token, is_keyword};
use crate::rust::syntax::use_tree::Import;
use crate::rust::syntax::write::on_one_line;

impl CrateLinker<'_> {
    pub(super) fn link_import(&mut self, id: NodeId, Imported { import, found }: &Imported) {
        let scope = self.program.nodes[id].scope;
        let Some(head) = import.path.segments.first() else { return };
        let is_redundant = binds_crate(import)
            && head.text != "std"
            && found[Namespace::Type].targets.iter().any(|&target| self.is_declared_here(scope, head.name(), target));
        if is_redundant || self.is_left_behind(found) {
            return self.remove_import(id, import);
        }
        let is_global = import.path.global.is_some();
        match found[Namespace::Type].route {
            Route::Prelude(target) if head.picked && !is_global && !binds_crate(import) => {
                self.import_crate(scope, head, target)
            }
            Route::Prelude(target) if is_global || !self.is_already_named(scope, head.name(), target) => {
                self.import_from_module(id, import, target)
            }
            _ if self.needs_self(scope, head, found) => {
                self.rewrite(id, std::slice::from_ref(head), Some(code(&format!("self::{}", head.text), head.at)));
            }
            _ => {
                self.link_root(id, scope, &import.path);
                self.link_macro_import(id, import, &found[Namespace::Macro]);
            }
        }
    }

    /// Returns whether `scope` itself already has the crate under this name, so that an import would define the name
    /// twice.
    fn is_declared_here(&self, scope: ScopeId, name: &'static str, target: Target) -> bool {
        self.program.scopes[scope].module == scope && self.is_already_named(scope, name, target)
    }

    /// Returns whether an import names only procedural macros or their crate. Those macros are expanded, and their
    /// crate is not in the bundle.
    fn is_left_behind(&self, found: &Meanings) -> bool {
        let is_procedural = |target: &Target| match *target {
            Target::Crate(krate) | Target::Outside(Some(krate), _) => {
                self.program.graph.crates[krate].supply == CrateSupply::Expanded
            }
            _ => false,
        };
        !found.is_unresolved() && found.targets().all(is_procedural)
    }

    /// Returns whether an import needs `self::` in front, because in edition 2015 a `use` path starts at the crate
    /// root.
    fn needs_self(&self, scope: ScopeId, head: &Token, found: &Meanings) -> bool {
        let is_local = found[Namespace::Type].route == Route::Scope && found[Namespace::Macro].route == Route::Scope;
        self.edition == Edition::E2015 && head.is_name() && is_local && self.program.crates[BINARY].root != Some(scope)
    }

    /// Rewrites an import that starts with a crate's name, so that it starts with the crate's path in the bundle.
    fn import_from_module(&mut self, id: NodeId, import: &Import, target: Target) {
        let (node, head) = (&self.program.nodes[id], &import.path.segments[0]);
        let mut path = self.new_path(head.name(), target);
        if binds_crate(import)
            && let Some(path) = &mut path
        {
            let bound = bound_as(path, head.text);
            if !import.is_self {
                *path = bound;
            } else if bound != *path {
                // In `use old::{self, a}`, rewriting the shared path would also change the name that `self` binds. So
                // `self` is removed, and the name `old` gets a separate `use`.
                self.remove_import(id, import);
                let visibility = if node.item().visibility().is_empty() { "" } else { "pub " };
                self.insert(node.scope, format!("{visibility}use {bound};"), head.at);
            }
        }
        self.make_absolute(id, import.path.global, head, path);
    }

    fn remove_import(&mut self, id: NodeId, import: &Import) {
        let declaration = self.program.nodes[self.program.nodes[id].parent.unwrap_or(id)].item();
        let (first, last) = import.entries.last().copied().unwrap_or((declaration.tokens[0].id, declaration.last().id));
        match self.program.written_call(id) {
            Some(_) => self.conflict(id, "imports something that the bundle does not have"),
            None => self.edits.remove(first, last),
        }
    }

    pub(super) fn link_extern_crate(&mut self, id: NodeId, target: Target) {
        let node = &self.program.nodes[id];
        let item = node.item();
        let unread = if let Target::Crate(krate) = target { Some(&self.program.graph.crates[krate]) } else { None };
        if let Some(macro_use) = item.attribute("macro_use") {
            self.rewrite(id, macro_use.0, Some(Vec::new()));
            if let Some(krate) = unread.filter(|krate| krate.supply == CrateSupply::Provided) {
                self.hoisted.insert(format!("{} extern crate {} as _;", on_one_line(macro_use.0), krate.name));
            }
        }
        let is_left_behind = unread.is_some_and(|krate| krate.supply == CrateSupply::Expanded);
        if is_left_behind || node.name == "_" || self.is_declared_here(node.scope, node.name, target) {
            return self.edits.remove(item.tokens[0].id, item.last().id);
        }
        let name = if is_keyword(node.name) { format!("r#{}", node.name) } else { node.name.to_owned() };
        let replacement = match (target, unread) {
            (Target::Node(root), _) => format!("use {};", bound_as(&self.names.root(root.krate), &name)),
            (_, Some(krate)) => format!("extern crate {} as {name};", krate.name),
            _ => return,
        };
        self.rewrite(id, &item.tokens[item.anchor..], Some(code(&replacement, node.at())));
    }
}

/// Returns whether an import is a single name with no rename, as in `use some_crate;`.
fn binds_crate(import: &Import) -> bool {
    import.path.segments.len() == 1 && import.rename.is_none() && !import.is_glob
}
