//! Keeps a scope with thousands of globs from being searched through all of them for every name.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{NodeId, Program, ScopeId};
use crate::rust::context::{CrateId, Name};

/// Up to this many, trying each is as fast.
const FEW_GLOBS: usize = 8;

#[derive(Default)]
pub struct GlobIndex {
    /// The globs that bring only the own items of a scope, by that scope.
    pub shallow: FxHashMap<ScopeId, Vec<NodeId>>,
    /// The crates of those scopes.
    crates: BTreeSet<CrateId>,
    /// The globs that may bring anything.
    pub deep: Vec<NodeId>,
}

impl Program<'_> {
    /// In the order of the text.
    pub(super) fn globs_that_may_bring(&self, scope: ScopeId, name: Name) -> Cow<'_, [NodeId]> {
        let globs = &self.scopes[scope].globs;
        if globs.len() <= FEW_GLOBS {
            return globs.into();
        }
        let index = self.glob_index(scope);
        let mut chosen = index.deep.clone();
        for declarers in index.crates.iter().filter_map(|&krate| self.crates[krate].declarers.get(name)) {
            if declarers.len() > globs.len() {
                return globs.into();
            }
            chosen.extend(declarers.iter().filter_map(|declarer| index.shallow.get(declarer)).flatten());
        }
        chosen.sort_unstable();
        chosen.into()
    }

    pub fn glob_index(&self, scope: ScopeId) -> Rc<GlobIndex> {
        self.glob_indexes.borrow_mut().entry(scope).or_insert_with(|| Rc::new(self.index_globs(scope))).clone()
    }

    fn index_globs(&self, scope: ScopeId) -> GlobIndex {
        let only_scope_of = |glob: NodeId| if let [only] = self.opened_by(glob) { self.scope_of(*only) } else { None };
        // A private `use super::*` gives nothing back, and a public one only what is here already.
        let passes_nothing_on = |opened: &ScopeId| {
            let mut globs = self.scopes[*opened].globs.iter();
            globs.all(|&inner| !self.is_visible_from(inner, scope) || only_scope_of(inner) == Some(scope))
        };
        let mut index = GlobIndex::default();
        for &glob in &self.scopes[scope].globs {
            match only_scope_of(glob).filter(passes_nothing_on) {
                Some(opened) => {
                    index.shallow.entry(opened).or_default().push(glob);
                    index.crates.insert(opened.krate);
                }
                None => index.deep.push(glob),
            }
        }
        index
    }
}
