//! Turns the result of dead code analysis into the edits that remove unused code from the source.

use rustc_hash::FxHashSet;

use super::{Liveness, Retention, templates};
use crate::rust::context::TokenId;
use crate::rust::expand::resolve::{Node, NodeKind, ResolvedProgram};
use crate::rust::syntax::edit::Edits;
use crate::rust::syntax::item::Item;
use crate::rust::syntax::lex::code;

impl Liveness {
    pub fn removals(&self, program: &ResolvedProgram<'_>) -> Edits {
        let mut edits = Edits::default();
        for (id, node) in program.nodes.iter() {
            let goes_with_parent = !node.parent.is_some_and(|parent| self.has(parent));
            match &node.what {
                NodeKind::Import(_) | NodeKind::Export(_) => {}
                NodeKind::Use if self.has(id) => self.remove_imports(program, node, &mut edits),
                NodeKind::Call(call) if self.has(id) => {
                    for item in call.decisions.removed.iter().filter_map(|tokens| Item::parse(tokens)) {
                        if let Some((first, last)) = self.extent_in_macro(item) {
                            edits.remove(first, last);
                        }
                    }
                }
                _ if self.hollow.contains(&id) => empty_function(node.item(), &mut edits),
                _ if self.has(id) || goes_with_parent => {}
                _ => self.remove_item(program, node, &mut edits),
            }
        }
        if self.retention != Retention::Complete {
            templates::remove_unused_rules(program, self, &mut edits);
        }
        edits
    }

    /// Removes the unused entries from the braces of a `use` declaration. An entry goes only if every import in it is
    /// unused.
    fn remove_imports(&self, program: &ResolvedProgram<'_>, declaration: &Node, edits: &mut Edits) {
        let (mut needed, mut unused) = (FxHashSet::default(), Vec::new());
        for &child in &declaration.children {
            let Some(imported) = program.nodes[child].imported() else { continue };
            if self.has(child) {
                needed.extend(imported.import.entries.iter().copied());
            } else {
                unused.extend(imported.import.entries.iter().copied());
            }
        }
        for (first, last) in unused.into_iter().filter(|entry| !needed.contains(entry)) {
            edits.remove(first, last);
        }
    }

    fn remove_item(&self, program: &ResolvedProgram<'_>, node: &Node, edits: &mut Edits) {
        let item = node.item();
        let extent = if node.expansion.is_some() {
            self.extent_in_macro(item)
        } else {
            Some((item.tokens[0].id, item.last().id))
        };
        let Some((first, last)) = extent else { return };
        let owner = node
            .parent
            .and_then(|parent| program.ancestry(parent).find(|&outer| program.nodes[outer].call().is_none()));
        if owner.is_some_and(|owner| matches!(program.nodes[owner].what, NodeKind::Value | NodeKind::Member)) {
            edits.remove_from_block(first, last);
        } else {
            edits.remove(first, last);
        }
    }

    /// Returns the first and last token to cut from a macro's rule to remove `item`. Returns `None` if the item cannot
    /// be cut, or if another expansion needs it.
    fn extent_in_macro(&self, item: Item<'_>) -> Option<(TokenId, TokenId)> {
        self.templates.extent(item).filter(|_| !self.needed_anchors.contains(&item.tokens[item.anchor].id))
    }
}

fn empty_function(function: Item<'_>, edits: &mut Edits) {
    let body = function.last();
    edits.replace(body.id, body.id, code("{ unreachable!() }", body.at));
    for hint in function.attributes().filter(|attribute| matches!(attribute.name(), "inline" | "cold")) {
        edits.remove(hint.0[0].id, hint.brackets().id);
    }
}
