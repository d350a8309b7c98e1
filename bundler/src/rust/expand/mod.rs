//! Turns a graph of crates into their complete code with every name resolved. `load` reads the files, `resolve`
//! resolves names, and `repair` adds what the source still lacks, such as included files and macro output.

pub mod load;
pub mod repair;
pub mod resolve;

use super::compiler::builds::Builds;
use super::context::CrateId;
use super::syntax::token::Token;
use crate::diagnostic::Result;
use load::{LoadOptions, Sources};
use repair::Repairs;
use resolve::ResolvedProgram;

/// The whole program, loaded and resolved. Later steps only read it, and ask the pipeline for any change.
#[derive(Clone, Copy)]
pub struct ExpandedProgram<'a> {
    pub sources: &'a Sources<'a>,
    pub program: &'a ResolvedProgram<'a>,
}

/// A saved copy of each loaded crate's token tree, with which later edits can be undone.
pub struct Snapshot(Vec<(CrateId, Token)>);

pub struct Expander<'g> {
    sources: Sources<'g>,
    program: ResolvedProgram<'g>,
}

impl<'g> Expander<'g> {
    /// Reads the binary crate. Its dependencies are read later, when code is found to need them.
    pub fn new(builds: &'g Builds<'g>, load_options: LoadOptions) -> Result<Self> {
        Ok(Self { sources: Sources::read(builds, load_options)?, program: ResolvedProgram::empty(builds.graph) })
    }

    pub fn read_crate(&mut self, krate: CrateId) -> Result<()> {
        self.sources.read_crate(krate)
    }

    /// Resolves the crates that have changed, and returns the edits and further crates that the source still needs.
    pub fn resolve(&mut self) -> Result<Repairs> {
        self.program.resolve(&self.sources)?;
        repair::find(&self.program, &mut self.sources)
    }

    /// Returns the resolved program. It is complete only if the last call of `resolve` returned no repairs.
    pub fn expanded(&self) -> ExpandedProgram<'_> {
        ExpandedProgram { sources: &self.sources, program: &self.program }
    }

    pub fn apply(&mut self, repairs: Repairs) -> Result<()> {
        repairs.apply(&mut self.sources)
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot(self.sources.loaded().map(|source| (source.id, source.root.clone())).collect())
    }

    pub fn restore(&mut self, Snapshot(roots): Snapshot) {
        for (id, root) in roots {
            self.sources.get_mut(id).root = root;
        }
    }
}
