//! Chooses the names that the bundle adds: one for each library's module, and one for each exported macro.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::rust::graph::{BINARY, Supply};
use crate::rust::resolve::{Namespace, NodeId, Program, Route, Target, What};
use crate::rust::shake::Liveness;
use crate::rust::syntax::token::{CrateId, Name, intern, is_keyword};
use crate::wording::Words;

static RESERVED: Words = Words::new(
    "std core alloc gen try bool char str u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 \
    abstract become box do final macro override priv typeof unsized virtual",
);

pub struct Names {
    modules: FxHashMap<CrateId, Name>,
    /// By the macro's definition. Exported macros all live at the bundle's root.
    pub macros: FxHashMap<NodeId, Name>,
}

impl Names {
    pub fn choose(program: &Program<'_>, live: &Liveness) -> Self {
        let provided =
            program.graph.crates.iter().filter(|krate| krate.supply == Supply::Provided).map(|krate| krate.name);
        let mut taken: FxHashSet<Name> = provided.collect();
        let solution = (0..program.scopes.len()).filter(|&scope| {
            program.scopes[scope].module == scope && program.nodes[program.scopes[scope].node].krate == BINARY
        });
        let solution: Vec<_> = solution.collect();
        let mut modules = FxHashMap::default();
        for (krate, root) in (1..program.crates.len()).filter_map(|krate| Some((krate, program.root_of(krate)?))) {
            // The solution's own name for the crate leaves its code as it was written.
            let direct = program.graph.crates[BINARY].dependencies.iter().find(|&&(_, id)| id == krate);
            let wanted = direct.map_or(program.graph.crates[krate].name, |&(name, _)| name);
            let means_another = |name: Name| {
                solution.iter().any(|&scope| {
                    let found = program.lookup(scope, name, Namespace::Type);
                    found.route == Route::Scope && found.targets.iter().any(|&target| target != Target::Node(root))
                })
            };
            let name = first_free(wanted, |name| {
                !is_keyword(name) && !RESERVED.has(name) && !taken.contains(name) && !means_another(name)
            });
            taken.insert(name);
            modules.insert(krate, name);
        }

        let mut taken: FxHashSet<Name> = program.nodes.iter().map(|node| node.name).collect();
        let (mut macros, mut shared) = (FxHashMap::default(), FxHashMap::default());
        for node in (0..program.nodes.len()).filter(|&id| live.has(id)).map(|id| &program.nodes[id]) {
            if let (What::Export(definition), Some(module)) = (&node.what, modules.get(&node.krate)) {
                // Definitions under different conditions share their name.
                let name = *shared
                    .entry((node.krate, node.name))
                    .or_insert_with(|| first_free(&format!("{module}_{}", node.name), |name| !taken.contains(name)));
                taken.insert(name);
                macros.insert(*definition, name);
            }
        }
        Self { modules, macros }
    }

    pub fn module(&self, krate: CrateId) -> Option<Name> {
        self.modules.get(&krate).copied()
    }

    /// The path of a crate's root module.
    pub fn root(&self, krate: CrateId) -> String {
        self.module(krate).map_or("crate".into(), |module| format!("crate::{module}"))
    }
}

fn first_free(wanted: &str, is_free: impl Fn(Name) -> bool) -> Name {
    let mut candidates =
        (1..).map(|number| intern(&if number == 1 { wanted.to_owned() } else { format!("{wanted}_{number}") }));
    candidates.find(|name| is_free(name)).unwrap_or_default()
}
