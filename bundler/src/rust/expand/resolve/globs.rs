//! Indexes a scope's glob imports, so that a scope with thousands of them is not searched through all for every name.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{NodeId, ResolvedProgram, ScopeId};
use crate::rust::context::{CrateId, Name};

/// With up to this many glob imports in a scope, trying each one is as fast as using an index.
const FEW_GLOBS: usize = 8;
/// A glob import that leads through more than this many globs is not indexed, and is tried for every name.
const MAX_SHALLOW_GLOBS: usize = 64;

#[derive(Default)]
pub struct GlobIndex {
    /// Maps a scope to the glob imports that bring its items. Only globs that lead to few scopes are listed here.
    pub shallow: FxHashMap<ScopeId, Vec<NodeId>>,
    /// The crates of the scopes that are keys of `shallow`.
    crates: BTreeSet<CrateId>,
    /// The glob imports that could not be indexed, and so may bring any name.
    pub deep: Vec<NodeId>,
}

impl ResolvedProgram<'_> {
    /// Returns the glob imports of `scope` that may bring `name`, in source order.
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
        chosen.dedup();
        chosen.into()
    }

    pub fn glob_index(&self, scope: ScopeId) -> Rc<GlobIndex> {
        self.glob_indexes.borrow_mut().entry(scope).or_insert_with(|| Rc::new(self.index_globs(scope))).clone()
    }

    fn index_globs(&self, scope: ScopeId) -> GlobIndex {
        let mut index = GlobIndex::default();
        for &glob in &self.scopes[scope].globs {
            let Some(reached) = self.reach_of(glob, scope) else {
                index.deep.push(glob);
                continue;
            };
            for opened in reached {
                index.shallow.entry(opened).or_default().push(glob);
                index.crates.insert(opened.krate);
            }
        }
        index
    }

    /// Returns the scopes whose items a glob import in `home` may bring, directly or through further globs. Returns
    /// `None` if there are too many, or if any is ambiguous or outside the bundle.
    fn reach_of(&self, glob: NodeId, home: ScopeId) -> Option<BTreeSet<ScopeId>> {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![(glob, home)]);
        let mut followed = BTreeSet::from([glob]);
        while let Some((glob, importer)) = pending.pop() {
            let [only] = self.opened_by(glob) else { return None };
            let opened = self.scope_of(*only)?;
            // A glob that leads back to `home`, such as a child's `pub use super::*`, brings no new names.
            if opened == home && importer != home {
                continue;
            }
            reached.insert(opened);
            for &inner in &self.scopes[opened].globs {
                if self.is_visible_from(inner, importer) && followed.insert(inner) {
                    pending.push((inner, opened));
                }
                if followed.len() > MAX_SHALLOW_GLOBS {
                    return None;
                }
            }
        }
        Some(reached)
    }
}
