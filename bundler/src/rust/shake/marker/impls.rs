//! Decides when an impl is live. No code names an impl, so it is needed as soon as its trait and its type both are.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Marker;
use crate::rust::context::{BINARY, CrateId, Name};
use crate::rust::expand::resolve::{Found, Namespace, NodeId, Target};
use crate::rust::shake::headers::types_in;
use crate::rust::shake::standard;
use crate::rust::syntax::item::{ImplHeader, generic_names};
use crate::rust::syntax::use_tree::SimplePath;

/// The impls of standard traits that are dormant: they stay dead until live code shows a sign of using the trait, as a
/// call of `parse` does for `FromStr`.
#[derive(Default)]
pub struct DormantImpls {
    by_trait: FxHashMap<Name, Vec<NodeId>>,
    /// The trait and method names that live code has used so far, each with the crate whose impls and dependencies it
    /// can reach.
    signs: FxHashSet<(Name, CrateId)>,
}

impl Marker<'_> {
    pub fn watch_impl(&mut self, id: NodeId) {
        let header = &self.headers[id];
        let waits_for = match header.outside_trait {
            // An inherent impl becomes live when one of its members does.
            _ if header.is_inherent() => return,
            _ if self.is_cautious() => return self.await_trait_or_type(id),
            _ if self.is_for_wrapping(id) => "Wrapping",
            Some(name) if standard::needs_sign(name) && header.self_type.is_some() => name,
            _ => return self.await_types(id),
        };
        self.dormant.by_trait.entry(waits_for).or_default().push(id);
    }

    fn is_for_wrapping(&self, id: NodeId) -> bool {
        let node = &self.program.nodes[id];
        let path = SimplePath::at_start_of(ImplHeader::parse(node.item().header()).self_type);
        self.program.resolve_path(node.scope, &path, Namespace::Type).targets == [Target::Outside(None, "Wrapping")]
    }

    /// Marks an impl of a bundled trait once that trait is live, and any other impl once its self type is live.
    fn await_trait_or_type(&mut self, id: NodeId) {
        let header = &self.headers[id];
        let when = if header.outside_trait.is_none() { Some(header.traits.clone()) } else { header.self_type.clone() };
        self.mark_when(Vec::from_iter(when), id);
    }

    fn await_types(&mut self, id: NodeId) {
        let (node, header) = (&self.program.nodes[id], &self.headers[id]);
        let parts = ImplHeader::parse(node.item().header());
        let written = |tokens| types_in(self.program, node.scope, tokens, &generic_names(parts.generics));
        let mut when: Vec<Vec<NodeId>> = header.self_type.iter().cloned().collect();
        // An impl is normally needed only once the types in its header are live. But if it is the trait's only impl for
        // a type, rustc may infer type arguments from it that no other code names, so it cannot wait for those.
        let needs_its_arguments = header.self_type.is_none() || self.headers.has_rivals(self.program, header);
        if needs_its_arguments {
            when.extend(written(parts.self_type));
        }
        match header.outside_trait {
            None => when.push(header.traits.clone()),
            Some(name) if needs_its_arguments || name == "From" => when.extend(written(parts.trait_arguments())),
            Some(_) => {}
        }
        self.mark_when(when, id);
    }

    /// Records that live code uses a name from outside the bundle, which may be a standard trait whose impls are then
    /// needed.
    pub fn note_outside(&mut self, id: NodeId, found: &Found, written: Name) {
        for target in &found.targets {
            if let Target::Outside(krate, name) = *target {
                self.note_named(id, name);
                if krate.is_some() {
                    self.wake_all();
                }
            }
        }
        if found.nodes().next().is_none() {
            self.note_named(id, written);
        }
    }

    /// Wakes the impls that were waiting for live code to use the standard trait `name`, in every crate: a bound lets
    /// generic code use the impls of crates that it cannot see. Naming the trait in the header of its own impl does not
    /// count.
    fn note_named(&mut self, id: NodeId, name: Name) {
        let is_own_header = self.headers.get(id).is_some_and(|header| {
            let header_tokens = self.program.nodes[id].item().header();
            header.outside_trait == Some(name) && header_tokens.iter().filter(|token| token.text == name).count() <= 1
        });
        if !is_own_header {
            self.wake(name, BINARY);
        }
    }

    /// Wakes the impls of standard traits that were waiting for live code to use this operator or method name. Only
    /// impls in the calling crate and its dependencies can be reached that way.
    pub fn note_use(&mut self, id: NodeId, sign: Name) {
        self.wake(sign, id.krate);
    }

    fn wake(&mut self, sign: Name, viewer: CrateId) {
        if !self.dormant.signs.insert((sign, viewer)) {
            return;
        }
        for name in standard::traits_behind(sign) {
            let Some(dormant) = self.dormant.by_trait.get_mut(name) else { continue };
            let woken: Vec<NodeId> = dormant.extract_if(.., |id| self.headers.sees(viewer, id.krate)).collect();
            for id in woken {
                self.await_types(id);
            }
        }
    }

    /// Wakes every impl that was waiting for live code to use its standard trait. This is for uses of code that was not
    /// read, such as a crate that the judge provides, which may use any trait.
    pub fn wake_all(&mut self) {
        for id in std::mem::take(&mut self.dormant.by_trait).into_values().flatten() {
            self.await_types(id);
        }
    }
}
