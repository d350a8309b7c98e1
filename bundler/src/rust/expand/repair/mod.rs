//! Adds to the source whatever name resolution has shown to be missing: other crates, included files, the output of
//! procedural macros, and the expansions of `macro_rules!` calls that cannot stay calls in a bundle.

pub mod builtin;
mod hygiene;
mod include;
mod mention;
mod procedural;
mod scopes;
mod shadows;
mod splice;
mod transfer;
pub mod unread;
pub mod write_out;

use std::collections::{BTreeMap, BTreeSet};

use super::load::Sources;
use super::resolve::ResolvedProgram;
use crate::diagnostic::Result;
use crate::rust::context::CrateId;
use crate::rust::syntax::edit::Edits;

/// The changes that the source needs before it is resolved again: crates to read, and edits to each crate's tokens.
#[derive(Default)]
pub struct Repairs {
    unread: BTreeSet<CrateId>,
    edits: BTreeMap<CrateId, Edits>,
}

impl Repairs {
    pub fn reading(unread: BTreeSet<CrateId>) -> Self {
        Self { unread, ..Self::default() }
    }

    pub fn of(&mut self, krate: CrateId) -> &mut Edits {
        self.edits.entry(krate).or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.unread.is_empty() && self.edits.values().all(Edits::is_empty)
    }

    pub(super) fn apply(self, sources: &mut Sources<'_>) -> Result<()> {
        for krate in self.unread {
            sources.read_crate(krate)?;
        }
        for (krate, edits) in self.edits {
            let source = sources.get_mut(krate);
            source.root = edits.apply(&source.root);
            source.read_new_modules()?;
        }
        Ok(())
    }
}

/// Finds the repairs that the program needs now. The code that they bring in may need another round of repairs.
pub(super) fn find(program: &ResolvedProgram<'_>, sources: &mut Sources<'_>) -> Result<Repairs> {
    let mut repairs = Repairs::reading(unread::with_effects(program));
    if repairs.unread.is_empty() {
        include::include_files(program, sources, &mut repairs)?;
        write_out::where_needed(program, &mut repairs)?;
        procedural::expand(program, sources, &mut repairs)?;
    }
    Ok(repairs)
}
