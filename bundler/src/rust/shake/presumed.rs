//! The functions that are not compiled here, and that keep their bodies all the same.
//!
//! The judge's standard library may reach an impl by other methods than this one does: `Ord::max` has called `cmp` in
//! some versions and `lt` in others. So such methods are presumed to run, and so is whatever they may call.

use rustc_hash::{FxHashMap, FxHashSet};

use super::guided::Guide;
use super::marker::Marker;
use super::operators;
use crate::rust::context::Name;
use crate::rust::expand::resolve::{NodeId, What};
use crate::rust::syntax::token::{Token, TokenSlice};

#[derive(Default)]
pub struct Presumed {
    /// The types whose values are compared in some way.
    compared: FxHashSet<NodeId>,
    /// The types that are `Copy`, which some versions clone and others do not.
    copied: FxHashSet<NodeId>,
    /// What presumed functions may call.
    names: FxHashSet<Name>,
    /// The functions that are hollow or withheld unless their name comes to be among those.
    left_out: FxHashMap<Name, Vec<NodeId>>,
}

impl Presumed {
    pub fn new(marker: &Marker<'_>, compiled: impl Iterator<Item = NodeId>) -> Self {
        let types_if = |id: NodeId, is_wanted: fn(Name) -> bool| {
            marker.standard_impl(id).filter(|(name, _)| is_wanted(name)).map(|(_, types)| types).unwrap_or_default()
        };
        let impls = marker.program.nodes.iter().filter(|(_, node)| matches!(node.what, What::Impl | What::Derive));
        Self {
            compared: compiled.flat_map(|id| types_if(id, is_comparison)).collect(),
            copied: impls.flat_map(|(id, _)| types_if(id, |name| name == "Copy")).collect(),
            ..Self::default()
        }
    }
}

fn is_comparison(name: Name) -> bool {
    matches!(name, "PartialEq" | "PartialOrd" | "Ord")
}

impl Marker<'_> {
    /// For an impl of a trait from outside, a member of one or a derive: the trait's name, and the bundle's types.
    fn standard_impl(&self, id: NodeId) -> Option<(Name, Vec<NodeId>)> {
        let (node, owner) = (&self.program.nodes[id], self.program.owner(id));
        if let What::Derive = node.what {
            return Some((node.name, vec![owner]));
        }
        let header = self.headers.get(id).or(self.headers.get(owner))?;
        Some((header.outside_trait?, header.self_type.clone().unwrap_or_default()))
    }

    pub fn is_presumed(&self, guide: &Guide<'_>, function: NodeId) -> bool {
        let (name, Presumed { compared, copied, names, .. }) = (self.program.nodes[function].name, &guide.presumed);
        if names.contains(name) {
            return true;
        }
        let Some((implemented, types)) = self.standard_impl(function) else { return false };
        let is_among = |set: &FxHashSet<NodeId>| types.iter().any(|ty| set.contains(ty));
        let is_in_use = self.has_compiled_member(guide, self.program.owner(function))
            || (is_comparison(implemented) && is_among(compared))
            || (implemented == "Clone" && is_among(copied));
        // The default of `len` panics without the impl's own `size_hint`.
        is_in_use && (name == "size_hint" || !self.is_optional(function))
    }

    pub fn leave_out(&mut self, id: NodeId) {
        let node = &self.program.nodes[id];
        if let Some(guide) = self.guide.as_mut().filter(|_| node.is_function()) {
            guide.presumed.left_out.entry(node.name).or_default().push(id);
        }
    }

    pub fn presume_callees(&mut self, function: NodeId) {
        let program = self.program;
        let mut code = vec![std::slice::from_ref(program.nodes[function].item().last())];
        let mut inside = program.nodes[function].children.clone();
        while let Some(node) = inside.pop().map(|id| &program.nodes[id]) {
            inside.extend(&node.children);
            let macros = node.call().into_iter().flat_map(|call| program.macros_in(&call.callee));
            code.extend(macros.map(|(definition, _)| program.nodes[definition].item().tokens));
        }
        for tokens in code {
            tokens.walk_lists(&mut |list| {
                for (index, token) in list.iter().enumerate() {
                    let may_be_function = matches!(list.text(index + 1), "(" | "::") || list.before(index) == "::";
                    let named = Some(token).filter(|token| token.is_name() && may_be_function).map(Token::name);
                    for name in operators::methods_behind(token.text).chain(named) {
                        self.presume(name);
                    }
                }
            });
        }
    }

    fn presume(&mut self, name: Name) {
        let Some(guide) = &mut self.guide else { return };
        guide.presumed.names.insert(name);
        for function in guide.presumed.left_out.remove(name).unwrap_or_default() {
            self.live.hollow.remove(&function);
            if self.live.has(function) {
                self.pending.push_back(function);
            } else {
                self.keep(function);
            }
        }
    }
}
