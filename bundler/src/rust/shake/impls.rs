//! When an impl is needed. Nothing names an impl: it is needed as soon as its trait and its type both exist.

use rustc_hash::{FxHashMap, FxHashSet};

use super::headers::types_in;
use super::marker::Marker;
use super::standard;
use crate::rust::context::{BINARY, CrateId, Name};
use crate::rust::expand::resolve::{Found, Namespace, NodeId, Target};
use crate::rust::syntax::item::{ImplHeader, generic_names};
use crate::rust::syntax::use_tree::Path;

/// Impls of standard traits that wait for a sign that the trait is used.
#[derive(Default)]
pub struct Dormant {
    by_trait: FxHashMap<Name, Vec<NodeId>>,
    /// The signs so far, each with the crate that gave it.
    signs: FxHashSet<(Name, CrateId)>,
}

impl Marker<'_> {
    pub fn watch_impl(&mut self, id: NodeId) {
        let header = &self.headers[id];
        let waits_for = match header.outside_trait {
            // Its members mark it.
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
        let path = Path::at_start_of(ImplHeader::parse(node.item().header()).self_type);
        self.program.resolve_path(node.scope, &path, Namespace::Type).targets == [Target::Outside(None, "Wrapping")]
    }

    /// An impl of one of the bundle's traits waits only for that, and any other only for its type.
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
        // With only one impl to choose from, the compiler infers type arguments that no other code names.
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

    /// Takes note of a name that may be a standard trait's.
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

    /// A bound lets generic code use the impls of crates that it cannot see. An impl's own header is no such use.
    fn note_named(&mut self, id: NodeId, name: Name) {
        let is_own_header = self.headers.get(id).is_some_and(|header| {
            let header_tokens = self.program.nodes[id].item().header();
            header.outside_trait == Some(name) && header_tokens.iter().filter(|token| token.text == name).count() <= 1
        });
        if !is_own_header {
            self.wake(name, BINARY);
        }
    }

    /// An operator or a method reaches only the impls for types that its crate can see.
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

    /// Code that the judge provides may use any trait.
    pub fn wake_all(&mut self) {
        for id in std::mem::take(&mut self.dormant.by_trait).into_values().flatten() {
            self.await_types(id);
        }
    }
}
