//! From a graph of crates to all of their code, with every name resolved: load, resolve, and repair what is missing.

pub mod load;
pub mod repair;
pub mod resolve;

use super::compiler::builds::Builds;
use super::context::CrateId;
use super::syntax::token::Token;
use crate::diagnostic::Result;
use load::{LoadOptions, Sources};
use repair::Repairs;
use resolve::Program;

/// The whole program. The later steps read it, and ask for any change by way of the pipeline.
#[derive(Clone, Copy)]
pub struct Expanded<'a> {
    pub sources: &'a Sources<'a>,
    pub program: &'a Program<'a>,
}

/// Each crate's code at some moment.
pub struct Snapshot(Vec<(CrateId, Token)>);

pub struct Expander<'g> {
    sources: Sources<'g>,
    program: Program<'g>,
}

impl<'g> Expander<'g> {
    /// Reads the binary.
    pub fn new(builds: &'g Builds<'g>, load_options: LoadOptions) -> Result<Self> {
        Ok(Self { sources: Sources::read(builds, load_options)?, program: Program::empty(builds.graph) })
    }

    pub fn read_crate(&mut self, krate: CrateId) -> Result<()> {
        self.sources.read_crate(krate)
    }

    /// Resolves what has changed, and returns the repairs that the source needs before it is whole.
    pub fn resolve(&mut self) -> Result<Repairs> {
        self.program.resolve(&self.sources)?;
        repair::find(&self.program, &mut self.sources)
    }

    /// The result of a `resolve` that asked for no repairs.
    pub fn expanded(&self) -> Expanded<'_> {
        Expanded { sources: &self.sources, program: &self.program }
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
