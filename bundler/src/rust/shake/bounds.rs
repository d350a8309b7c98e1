//! Finds the traits that a trait's impls depend on, such as `B` for the trait `A` given `impl<T: B> A for T`. Only
//! impls for types that the bundle does not define are considered.
//!
//! Supertraits are not included, since rustc's errors name those once an impl has been restored.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::headers::Headers;
use crate::rust::context::Name;
use crate::rust::expand::resolve::ResolvedProgram;
use crate::rust::syntax::token::TokenSlice;

/// Maps a trait's name to every identifier in the headers of its impls for generic or foreign types. That includes the
/// traits in their bounds.
pub struct ImplBounds(FxHashMap<Name, Vec<Name>>);

impl ImplBounds {
    pub fn index(program: &ResolvedProgram<'_>, headers: &Headers) -> Self {
        let mut behind: FxHashMap<Name, Vec<Name>> = FxHashMap::default();
        for (id, node) in program.nodes.iter() {
            let Some(header) = headers.get(id).filter(|header| header.self_type.is_none()) else { continue };
            for &own in &header.traits {
                let names = behind.entry(program.nodes[own].name).or_default();
                node.item().header().walk(&mut |token| names.extend(token.is_name().then(|| token.name())));
            }
        }
        Self(behind)
    }

    /// Returns the names of the bundle's traits that satisfy `is_wanted`, and every name that their impls' headers lead
    /// to, transitively.
    pub fn closure(&self, is_wanted: impl Fn(Name) -> bool) -> BTreeSet<Name> {
        let mut pending: Vec<Name> = self.0.keys().copied().filter(|name| is_wanted(name)).collect();
        let mut reached = BTreeSet::new();
        while let Some(name) = pending.pop() {
            if reached.insert(name) {
                pending.extend(self.0.get(name).into_iter().flatten());
            }
        }
        reached
    }
}
