//! Chooses the names that the bundle adds: one for each library's module, and one for each exported macro.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::rust::compiler::graph::CrateSupply;
use crate::rust::context::{BINARY, Context, CrateId, Name};
use crate::rust::expand::resolve::{Namespace, NodeId, NodeKind, ResolvedProgram, Route, ScopeId, Target};
use crate::rust::shake::Liveness;
use crate::rust::syntax::token::is_keyword;
use crate::text::WordSet;

static RESERVED: WordSet = WordSet::new(
    "std core alloc gen try bool char str u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 \
    abstract become box do final macro override priv typeof unsized virtual",
);

pub struct BundleNames {
    modules: FxHashMap<CrateId, Name>,
    /// The new name of each exported macro, keyed by its definition. All exported macros share the bundle's root.
    pub macros: FxHashMap<NodeId, Name>,
}

impl BundleNames {
    pub fn choose(program: &ResolvedProgram<'_>, live: &Liveness) -> Self {
        let modules = module_names(program);
        Self { macros: macro_names(program, live, &modules), modules }
    }

    pub fn module(&self, krate: CrateId) -> Option<Name> {
        self.modules.get(&krate).copied()
    }

    /// Returns the absolute path of a crate's root module in the bundle.
    pub fn root(&self, krate: CrateId) -> String {
        self.module(krate).map_or("crate".into(), |module| format!("crate::{module}"))
    }
}

fn module_names(program: &ResolvedProgram<'_>) -> FxHashMap<CrateId, Name> {
    let graph = program.graph;
    let mut used_names: FxHashSet<Name> =
        graph.crates.iter().filter(|krate| krate.supply == CrateSupply::Provided).map(|krate| krate.name).collect();
    let solution: Vec<ScopeId> =
        program.scopes.of_crate(BINARY).filter(|(id, scope)| scope.module == *id).map(|(id, _)| id).collect();
    let path_heads: FxHashSet<Name> = program
        .nodes
        .of_crate(BINARY)
        .flat_map(|(_, node)| node.paths())
        .filter_map(|path| Some(path.segments.first()?.name()))
        .collect();
    let mut modules = FxHashMap::default();
    for krate in graph.libraries() {
        let Some(root) = program.root_of(krate) else { continue };
        // Naming the module as the solution names the crate lets the solution's code stay as it was written.
        let direct = graph.crates[BINARY].dependencies.iter().find(|&&(_, id)| id == krate);
        let wanted = direct.map_or(graph.crates[krate].name, |&(name, _)| name);
        let means_another = |name: Name| {
            solution.iter().any(|&scope| {
                let found = program.lookup(scope, name, Namespace::Type);
                // If a path in the solution starts with this name and no dependency has it, the name may come from a
                // glob import of a crate whose source was not read. A module of that name would then shadow it.
                let may_be_globbed = found.may_be_outside()
                    && path_heads.contains(name)
                    && !program.crates[BINARY].prelude.contains_key(name);
                may_be_globbed
                    || (found.route == Route::Scope && found.targets.iter().any(|&target| target != Target::Node(root)))
            })
        };
        let is_free =
            |name| !is_keyword(name) && !RESERVED.has(name) && !used_names.contains(name) && !means_another(name);
        let name = first_free(graph.context, wanted, is_free);
        used_names.insert(name);
        modules.insert(krate, name);
    }
    modules
}

fn macro_names(
    program: &ResolvedProgram<'_>,
    live: &Liveness,
    modules: &FxHashMap<CrateId, Name>,
) -> FxHashMap<NodeId, Name> {
    let mut used_names: FxHashSet<Name> = program.nodes.values().map(|node| node.name).collect();
    let (mut macros, mut shared) = (FxHashMap::default(), FxHashMap::default());
    for (_, node) in live.nodes(program) {
        let (NodeKind::Export(definition), Some(module)) = (&node.what, modules.get(&node.krate)) else { continue };
        // Definitions of one macro under different `cfg`s get the same new name.
        let name = *shared.entry((node.krate, node.name)).or_insert_with(|| {
            first_free(program.graph.context, &format!("{module}_{}", node.name), |name| !used_names.contains(name))
        });
        used_names.insert(name);
        macros.insert(*definition, name);
    }
    macros
}

fn first_free(context: &Context, wanted: &str, is_free: impl Fn(Name) -> bool) -> Name {
    let numbered = (2..).map(|number| context.intern(&format!("{wanted}_{number}")));
    [context.intern(wanted)].into_iter().chain(numbered).find(|name| is_free(name)).unwrap_or_default()
}
