//! Records which functions rustc compiled for a trial bundle, so that `--smallest` can remove the others.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::Liveness;
use crate::host::cache::Key;
use crate::rust::context::{CrateId, TokenId};
use crate::rust::expand::resolve::{Node, NodeId, NodeKind, ResolvedProgram};
use crate::rust::syntax::standard_macros::derived_method;
use crate::rust::syntax::write::on_one_line;

/// The functions that rustc compiled for a bundle.
#[derive(Default)]
pub struct Instances {
    /// Each compiled function, as the id of its `fn` keyword and its name. A derived method has the id of its type's
    /// keyword.
    pub written: FxHashSet<(TokenId, String)>,
    pub names: FxHashSet<String>,
}

impl Instances {
    fn include(&self, program: &ResolvedProgram<'_>, id: NodeId) -> bool {
        let node = &program.nodes[id];
        let is_written = |item: &Node, name: &str| self.written.contains(&(item.anchor().id, name.to_owned()));
        match node.what {
            NodeKind::Derive => {
                derived_method(node.name).is_some_and(|name| is_written(&program.nodes[program.owner(id)], name))
            }
            _ if !node.is_function() => false,
            // Functions from a macro's expansions share one source position, so they are matched by name alone.
            _ if node.expansion.is_some() => self.names.contains(node.name),
            _ => is_written(node, node.name),
        }
    }
}

/// What compiling the bundle has shown about which of its functions and impls are needed.
pub struct Evidence {
    pub compiled: BTreeSet<NodeId>,
    pub put_back: PutBack,
    /// The crates in which a function that rustc did not compile may still be needed, because code that only the judge
    /// compiles, such as that under an undecided `cfg`, may call it.
    pub exempt: BTreeSet<CrateId>,
}

/// The impls and methods that never run, but that must be restored for the bundle to compile and be the same program.
pub enum PutBack {
    These(BTreeSet<NodeId>),
    All,
}

impl PutBack {
    pub(super) fn has(&self, id: NodeId) -> bool {
        match self {
            Self::These(nodes) => nodes.contains(&id),
            Self::All => true,
        }
    }
}

impl Evidence {
    /// Matches the functions that rustc compiled to nodes. `instances` must come from a bundle of all the code in
    /// `live`.
    pub fn new(program: &ResolvedProgram<'_>, live: &Liveness, instances: &Instances) -> Self {
        let compiled = live.nodes(program).map(|(id, _)| id).filter(|&id| instances.include(program, id)).collect();
        Self { compiled, put_back: PutBack::These(BTreeSet::new()), exempt: BTreeSet::new() }
    }
}

/// Returns a cache key for a function or an impl. It is built from the item's path, so edits to other code do not
/// change it.
pub fn lasting_key(program: &ResolvedProgram<'_>, id: NodeId) -> Key {
    let part = |id: NodeId| match &program.nodes[id] {
        node @ Node { what: NodeKind::Impl, .. } => on_one_line(node.item().header()),
        node => node.name.to_owned(),
    };
    Key::of((program.graph.crates[id.krate].label(), Vec::from_iter(program.ancestry(id).map(part))))
}
