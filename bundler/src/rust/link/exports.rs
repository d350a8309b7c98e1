//! Links exported macros. `#[macro_export]` puts a macro at the bundle's root, so each gets a unique name there, and is
//! imported under its old name wherever that name was in scope.

use super::CrateLinker;
use crate::rust::context::Name;
use crate::rust::expand::resolve::{Call, Found, Namespace, NodeId, Route};
use crate::rust::syntax::lex::code;
use crate::rust::syntax::token::Token;
use crate::rust::syntax::use_tree::Import;
use crate::rust::syntax::write::on_one_line;

impl CrateLinker<'_> {
    pub(super) fn link_macro(&mut self, id: NodeId) {
        let node = &self.program.nodes[id];
        let (item, Some(export)) = (node.item(), node.item().attribute("macro_export")) else { return };
        match (self.names.macros.get(&id).copied(), item.name(), self.program.crates[node.krate].root) {
            (Some(new_name), Some(name), Some(root)) => {
                self.rewrite(id, std::slice::from_ref(name), Some(code(new_name, name.at)));
                self.insert(
                    root,
                    format!("{}pub use crate::{new_name} as {};", self.conditions(id), name.text),
                    name.at,
                );
            }
            // No live code names this library macro by its path, so its `#[macro_export]` is removed.
            _ if self.names.module(node.krate).is_some() => self.rewrite(id, export.0, Some(Vec::new())),
            _ => {}
        }
    }

    /// Returns the `#[cfg]` attributes on a node and its ancestors, as source text.
    fn conditions(&self, id: NodeId) -> String {
        let items = self.program.ancestry(id).map(|node| self.program.nodes[node].item());
        items
            .flat_map(|item| item.attributes_with_inner())
            .filter(|attribute| attribute.name() == "cfg")
            .map(|cfg| format!("#[cfg({})] ", on_one_line(cfg.arguments())))
            .collect()
    }

    fn renamed(&self, found: &Found) -> Option<Name> {
        self.program.macros_in(found).find_map(|(definition, _)| self.names.macros.get(&definition).copied())
    }

    pub(super) fn link_callee(&mut self, id: NodeId, call: &Call) {
        let Some(name) = call.path.single() else { return };
        match (call.callee.route, self.renamed(&call.callee)) {
            (Route::Textual, Some(new_name)) => {
                // Inside a macro's rules, only an absolute path is sure to resolve at every call site.
                let needs_path = self.program.written_call(id).is_some_and(|written| written != id) && !name.picked;
                let path = if needs_path { format!("crate::{new_name}") } else { new_name.to_owned() };
                self.rewrite(id, std::slice::from_ref(name), Some(code(&path, name.at)));
            }
            (Route::MacroUse, _) => self.import_used_macro(id, name, &call.callee),
            (_, None) if self.program.nodes[id].expansion.is_some() => {
                self.rewrite(id, std::slice::from_ref(name), None)
            }
            _ => {}
        }
    }

    /// Imports a macro that `#[macro_use] extern crate` had put in scope, since that has no counterpart once the crate
    /// is a module.
    fn import_used_macro(&mut self, id: NodeId, name: &Token, found: &Found) {
        for (definition, _) in self.program.macros_in(found) {
            if let Some(path) = self.path_of_export(definition) {
                self.insert(
                    self.program.nodes[id].scope,
                    format!("{}use {path} as {};", self.conditions(definition), name.text),
                    name.at,
                );
            }
        }
    }

    fn path_of_export(&self, definition: NodeId) -> Option<String> {
        self.names.macros.get(&definition).map(|name| format!("crate::{name}"))
    }

    /// Rewrites `use name;` where `name` is a renamed macro that is in scope textually or through `#[macro_use]`, and
    /// not as a member of a module.
    pub(super) fn link_macro_import(&mut self, id: NodeId, import: &Import, found: &Found) {
        let (Some(name), Some(new_name)) = (import.path.single(), self.renamed(found)) else { return };
        if matches!(found.route, Route::Textual | Route::MacroUse) {
            let scope = self.program.nodes[id].scope;
            let alias = if import.rename.is_none() { format!(" as {}", name.text) } else { String::new() };
            let has_other_meaning = [Namespace::Type, Namespace::Value]
                .iter()
                .any(|&n| !self.program.lookup(scope, name.name(), n).targets.is_empty());
            if has_other_meaning && import.rename.is_some() {
                // The `use` also imports a function or a module of that name, so it stays, and the macro gets a
                // separate import.
                let binding = import.binding().map_or("_", |binding| binding.text);
                self.insert(scope, format!("pub use crate::{new_name} as {binding};"), name.at);
            } else {
                self.rewrite(id, std::slice::from_ref(name), Some(code(&format!("crate::{new_name}{alias}"), name.at)));
            }
        }
    }
}
