//! Which traits stand behind a trait: the bounds of its impls for types that are not the bundle's.
//!
//! Supertraits are not among them, since the compiler names those itself once an impl is back.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::headers::Headers;
use crate::rust::context::Name;
use crate::rust::expand::resolve::Program;
use crate::rust::syntax::token::TokenSlice;

/// By name, and with whatever else the headers say.
pub struct Bounds(FxHashMap<Name, Vec<Name>>);

impl Bounds {
    pub fn index(program: &Program<'_>, headers: &Headers) -> Self {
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

    /// The bundle's traits that are `wanted`, and all that stands behind them.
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
