//! Uses the list of functions that rustc compiled to remove code that is reachable by name but never runs. Such impls
//! and methods are withheld from the bundle, and other such functions lose their bodies.

use super::presumed::Presumed;
use super::{Guide, Marker};
use crate::rust::expand::resolve::{Node, NodeId, NodeKind};
use crate::rust::shake::headers::members_of;
use crate::rust::shake::{Evidence, standard};
use crate::rust::syntax::item::{FnHeader, split_typed};
use crate::rust::syntax::token::{Token, TokenSlice};

impl<'a> Marker<'a> {
    fn compiled_functions(&self) -> impl Iterator<Item = NodeId> + use<'a> {
        self.guide.as_ref().map(|guide| guide.evidence).into_iter().flat_map(|evidence| &evidence.compiled).copied()
    }

    pub fn study_evidence(&mut self) {
        if self.guide.is_none() {
            return;
        }
        let declarations = self.compiled_functions().flat_map(|function| self.declarations(function)).collect();
        let presumed = Presumed::new(self, self.compiled_functions());
        if let Some(guide) = &mut self.guide {
            (guide.declarations, guide.presumed) = (declarations, presumed);
        }
    }

    /// Keeps each function that rustc compiled, except those from macro expansions. Following names from `main` is not
    /// enough, since the only code that led to such a function by name may have been removed as never running.
    pub fn keep_compiled_functions(&mut self) {
        for function in self.compiled_functions() {
            if self.program.nodes[function].expansion.is_none() {
                self.keep(function);
                self.follow_pending();
            }
        }
    }

    /// Leaves out an impl, a derive or a method that rustc did not compile, until a compile error asks for it. Returns
    /// whether the node is left out.
    pub fn withhold(&mut self, id: NodeId) -> bool {
        let is_withheld = self.guide.as_ref().is_some_and(|guide| self.may_stay_out(guide, id));
        if is_withheld && self.live.withheld.insert(id) {
            self.leave_out(id);
        }
        is_withheld
    }

    fn may_stay_out(&self, guide: &Guide<'_>, id: NodeId) -> bool {
        let node = &self.program.nodes[id];
        let is_candidate = match node.what {
            NodeKind::Impl => {
                let header = &self.headers[id];
                !header.is_inherent()
                    && !header.outside_trait.is_some_and(standard::acts_by_existing)
                    && !self.has_compiled_member(guide, id)
            }
            NodeKind::Derive => !self.derive_has_other_uses(id),
            // A `const fn` is never withheld: it may run only at compile time, and so leave no compiled code.
            NodeKind::Member if node.is_function() && !is_const(node) => {
                !guide.declarations.contains(&id) && self.is_optional(id) && !self.is_presumed(guide, id)
            }
            _ => false,
        };
        is_candidate && self.is_unused(guide, id) && !guide.evidence.put_back.has(id)
    }

    fn derive_has_other_uses(&self, derive: NodeId) -> bool {
        let (program, ty) = (self.program, &self.program.nodes[self.program.owner(derive)]);
        match program.nodes[derive].name {
            "Clone" => ty.children.iter().any(|&sibling| program.nodes[sibling].name == "Copy"),
            // `derive(Default)` on an enum has to stay, because it defines the attribute `#[default]`.
            "Default" => matches!(ty.what, NodeKind::Enum(_)),
            name => standard::acts_by_existing(name),
        }
    }

    fn is_unused(&self, guide: &Guide<'_>, id: NodeId) -> bool {
        let Evidence { compiled, exempt, .. } = guide.evidence;
        let mut traits = self.headers.around(self.program, id).into_iter().flat_map(|header| &header.traits);
        !compiled.contains(&id)
            && !exempt.contains(&id.krate)
            && !traits.any(|own| exempt.contains(&own.krate))
            && !self.program.ancestry(id).any(|node| self.program.nodes[node].item().has_macro_attribute())
    }

    pub(super) fn has_compiled_member(&self, guide: &Guide<'_>, owner: NodeId) -> bool {
        members_of(self.program, owner).iter().any(|member| guide.evidence.compiled.contains(member))
    }

    /// Whether the impl or trait that contains this method would still compile with the method removed.
    pub fn is_optional(&self, member: NodeId) -> bool {
        let Some(header) = self.headers.get(self.program.owner(member)) else { return true };
        match header.outside_trait {
            Some(name) => standard::has_default(name, self.program.nodes[member].name),
            None => self.declarations(member).iter().all(|&declared| self.can_have_default(declared)),
        }
    }

    /// Whether a trait's method has a default body or can be given a stub. One stub in the trait then replaces that
    /// method in each of its impls.
    fn can_have_default(&self, declared: NodeId) -> bool {
        let (node, own) = (&self.program.nodes[declared], &self.program.nodes[self.program.owner(declared)]);
        let Some(header) = FnHeader::parse(node.item().header()).filter(|_| !has_body(node)) else {
            return has_body(node);
        };
        let mut supertraits =
            own.item().header()[1 + own.item().generics().len()..].iter().take_while(|token| token.text != "where");
        let is_sized = supertraits.any(|token| matches!(token.text, "Sized" | "Copy" | "Clone"));
        let has_self_by_value = |ty: &[Token]| {
            !ty.iter().any(|token| token.text == "&") && ty.any_deep(|token| token.text.eq_ignore_ascii_case("self"))
        };
        let needs_size = split_typed(header.parameters.inner()).chain([header.output]).any(has_self_by_value);
        (is_sized || !needs_size) && self.can_be_emptied(declared)
    }

    /// Gives a trait's required method a stub body if some impl's version of that method is withheld.
    pub fn supply_defaults(&mut self) {
        let declarations: Vec<NodeId> = self
            .live
            .withheld()
            .filter(|&id| self.program.nodes[id].is_function())
            .flat_map(|member| self.declarations(member))
            .collect();
        for declared in declarations {
            if self.live.has(declared) && !has_body(&self.program.nodes[declared]) {
                self.live.hollow.insert(declared);
            }
        }
    }

    /// Marks a live function that rustc did not compile as losing its body, if that is safe. Returns whether it does.
    pub fn hollow_out(&mut self, id: NodeId) -> bool {
        let (node, Some(guide)) = (&self.program.nodes[id], &self.guide) else { return false };
        if !node.is_function() || !has_body(node) || !self.is_unused(guide, id) {
            return false;
        }
        if self.is_presumed(guide, id) {
            self.presume_callees(id);
            return false;
        }
        self.leave_out(id);
        let is_hollow = self.can_be_emptied(id);
        if is_hollow {
            self.live.hollow.insert(id);
        }
        is_hollow
    }

    fn can_be_emptied(&self, function: NodeId) -> bool {
        let node = &self.program.nodes[function];
        let is_opaque = |header: FnHeader<'_>| header.output.any_deep(|token| token.text == "impl");
        let returns_opaque_type = FnHeader::parse(node.item().header()).is_none_or(is_opaque);
        !is_const(node) && !returns_opaque_type && node.expansion.is_none() && !self.has_outside_effects(function)
    }

    /// Whether a function contains something that affects code outside it: an impl, an exported macro, an item with an
    /// attribute macro, or a symbol for the linker.
    fn has_outside_effects(&self, id: NodeId) -> bool {
        self.program.nodes[id].children.iter().any(|&child| {
            let node = &self.program.nodes[child];
            matches!(node.what, NodeKind::Impl | NodeKind::Export(_))
                || node.item().has_macro_attribute()
                || self.is_for_linker(child)
                || self.has_outside_effects(child)
        })
    }
}

fn has_body(function: &Node) -> bool {
    function.item().last().text != ";"
}

fn is_const(function: &Node) -> bool {
    let item = function.item();
    item.tokens[item.start..item.anchor].iter().any(|token| token.text == "const")
}
