//! Finds the functions that the local rustc did not compile, but that must keep their bodies because they may run at
//! the judge.
//!
//! The judge's standard library may call other methods of an impl than the local one does: `Ord::max` has called `cmp`
//! in some versions and `lt` in others. Such methods are presumed to run, and so is whatever they may call.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Guide, Marker};
use crate::rust::context::Name;
use crate::rust::expand::resolve::{NodeId, NodeKind};
use crate::rust::shake::operators;
use crate::rust::syntax::token::{Token, TokenSlice};

#[derive(Default)]
pub struct Presumed {
    /// The types for which rustc compiled some method of `PartialEq`, `PartialOrd` or `Ord`. The judge's standard
    /// library may call another of their comparison methods instead.
    compared: FxHashSet<NodeId>,
    /// The `Copy` types, whose `clone` some versions of the standard library call and others do not.
    copied: FxHashSet<NodeId>,
    /// The names of the functions that may be called by a function that is presumed to run.
    names: FxHashSet<Name>,
    /// The functions, by name, that were emptied or withheld. They are restored if a function presumed to run may call
    /// that name.
    left_out: FxHashMap<Name, Vec<NodeId>>,
}

impl Presumed {
    pub fn new(marker: &Marker<'_>, compiled: impl Iterator<Item = NodeId>) -> Self {
        let types_if = |id: NodeId, is_wanted: fn(Name) -> bool| {
            marker.standard_impl(id).filter(|(name, _)| is_wanted(name)).map(|(_, types)| types).unwrap_or_default()
        };
        let impls =
            marker.program.nodes.iter().filter(|(_, node)| matches!(node.what, NodeKind::Impl | NodeKind::Derive));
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
    /// Returns the trait's name and the bundle's self types, if the node is a derive, an impl of a trait from outside
    /// the bundle, or a member of such an impl.
    fn standard_impl(&self, id: NodeId) -> Option<(Name, Vec<NodeId>)> {
        let (node, owner) = (&self.program.nodes[id], self.program.owner(id));
        if let NodeKind::Derive = node.what {
            return Some((node.name, vec![owner]));
        }
        let header = self.headers.get(id).or(self.headers.get(owner))?;
        Some((header.outside_trait?, header.self_type.clone().unwrap_or_default()))
    }

    pub(super) fn is_presumed(&self, guide: &Guide<'_>, function: NodeId) -> bool {
        let (name, Presumed { compared, copied, names, .. }) = (self.program.nodes[function].name, &guide.presumed);
        if names.contains(name) {
            return true;
        }
        let Some((implemented, types)) = self.standard_impl(function) else { return false };
        let is_among = |set: &FxHashSet<NodeId>| types.iter().any(|ty| set.contains(ty));
        let is_in_use = self.has_compiled_member(guide, self.program.owner(function))
            || (is_comparison(implemented) && is_among(compared))
            || (implemented == "Clone" && is_among(copied));
        // A method that has a default in its trait can be left out. `size_hint` is an exception, since the default
        // `ExactSizeIterator::len` panics without the impl's own version.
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
