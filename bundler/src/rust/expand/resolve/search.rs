//! Looks up a name in one scope, and in the scopes that its glob imports lead to.

use rustc_hash::FxHashMap;

use super::collect::ANONYMOUS;
use super::{Found, Namespace, Node, NodeId, NodeKind, ResolvedProgram, ScopeId, Target};
use crate::rust::compiler::graph::CrateSupply;
use crate::rust::context::Name;
use crate::text::WordSet;

impl ResolvedProgram<'_> {
    pub(super) fn in_scope(&self, scope: ScopeId, name: Name, namespace: Namespace, ignored: Option<NodeId>) -> Found {
        let (opened, found) = (FxHashMap::default(), Found::default());
        let mut search = NameSearch { program: self, name, namespace, ignored, viewer: scope, opened, found };
        search.visit(scope, scope);
        search.found
    }

    /// Returns the scope whose names a glob import of `target` brings, if `target` is a module or an enum in the
    /// bundle.
    pub fn scope_of(&self, target: Target) -> Option<ScopeId> {
        let Target::Node(node) = target else { return None };
        match self.nodes[node].what {
            NodeKind::Module(scope) | NodeKind::Enum(scope) => Some(scope),
            _ => None,
        }
    }

    /// Returns what the path of a glob import resolves to. The result is empty until the import has been resolved.
    pub fn opened_by(&self, glob: NodeId) -> &[Target] {
        self.nodes[glob].imported().map_or(&[], |imported| &imported.found[Namespace::Type].targets)
    }
}

struct NameSearch<'p> {
    program: &'p ResolvedProgram<'p>,
    name: Name,
    namespace: Namespace,
    /// The import that is being resolved, which the search skips so that it cannot resolve to itself.
    ignored: Option<NodeId>,
    /// The scope in which the search started, and from which the results must be visible.
    viewer: ScopeId,
    /// For each scope already reached through a glob import, whether it has the name. This also stops cycles of globs.
    opened: FxHashMap<ScopeId, bool>,
    found: Found,
}

/// The result of looking up a name among a scope's own items and named imports, before its globs are tried.
#[derive(Default)]
struct LocalLookup {
    is_there: bool,
    hides_globs: bool,
}

impl NameSearch<'_> {
    /// Adds the meanings of the name in `scope` that are visible from `importer`, and returns whether there were any.
    fn visit(&mut self, scope: ScopeId, importer: ScopeId) -> bool {
        let (program, LocalLookup { mut is_there, hides_globs }) = (self.program, self.visit_items(scope, importer));
        if hides_globs || program.scopes[scope].globs.is_empty() {
            return is_there;
        }
        self.opened.insert(scope, is_there);
        for &glob in program.globs_that_may_bring(scope, self.name).iter() {
            if Some(glob) != self.ignored && self.is_visible(glob, scope, importer) && self.visit_glob(glob, scope) {
                self.found.uses.push(glob);
                is_there = true;
            }
        }
        self.opened.insert(scope, is_there);
        is_there
    }

    fn visit_items(&mut self, scope: ScopeId, importer: ScopeId) -> LocalLookup {
        let (program, mut declared) = (self.program, LocalLookup::default());
        let is_enum =
            matches!(program.nodes[program.scopes[scope].node].what, NodeKind::Enum(variants) if variants == scope);
        for &id in program.scopes[scope].names.get(self.name).into_iter().flatten() {
            if Some(id) == self.ignored {
                continue;
            }
            let (node, itself) = (&program.nodes[id], [Target::Node(id)]);
            let targets: &[Target] = match &node.what {
                NodeKind::Import(imported) => &imported.found[self.namespace].targets,
                NodeKind::ExternCrate(target) if self.namespace == Namespace::Type => std::slice::from_ref(target),
                _ if declares(node, self.namespace) || (is_enum && self.namespace != Namespace::Macro) => &itself,
                _ => &[],
            };
            // A named import shadows what a glob import brings. But one from a crate whose source was not read may have
            // no meaning in this namespace, so it is not certain to.
            let is_certain = targets.iter().any(|target| !matches!(target, Target::Outside(..)));
            declared.hides_globs |= is_certain && !node.is_conditional && !self.name.starts_with(ANONYMOUS);
            let may_mean_it =
                !targets.is_empty() || node.imported().is_some_and(|imported| imported.found.is_unresolved());
            if may_mean_it && (is_enum || self.is_visible(id, scope, importer)) {
                self.found.add_targets(targets);
                self.found.uses.push(id);
                declared.is_there = true;
            }
        }
        declared
    }

    fn visit_glob(&mut self, glob: NodeId, importer: ScopeId) -> bool {
        let opened = self.program.opened_by(glob);
        let mut is_there = opened.is_empty();
        for &target in opened {
            is_there |= match (target, self.program.scope_of(target)) {
                (_, Some(scope)) => match self.opened.get(&scope) {
                    Some(&known) => known,
                    None => self.visit(scope, importer),
                },
                (Target::Node(_), None) => false,
                (Target::Crate(krate), _) if self.program.graph.crates[krate].supply == CrateSupply::Expanded => {
                    let found = self.program.in_unread_crate(krate, self.name, self.namespace);
                    self.found.absorb(&found);
                    !found.targets.is_empty()
                }
                _ => {
                    if self.namespace == Namespace::Type && is_standard_module(target, self.name) {
                        self.found.add_targets(&[Target::Outside(None, self.name)]);
                    }
                    self.found.maybe_outside = true;
                    true
                }
            };
        }
        is_there
    }

    /// Whether a node of `scope` is visible both to the scope that glob-imports it and to the one where the search
    /// began.
    fn is_visible(&self, node: NodeId, scope: ScopeId, importer: ScopeId) -> bool {
        scope == self.viewer || [importer, self.viewer].iter().all(|&from| self.program.is_visible_from(node, from))
    }
}

fn declares(node: &Node, namespace: Namespace) -> bool {
    match node.what {
        NodeKind::Module(_) | NodeKind::Enum(_) | NodeKind::Trait | NodeKind::Alias => namespace == Namespace::Type,
        NodeKind::Struct => {
            namespace == Namespace::Type || (namespace == Namespace::Value && node.item().body().is_none())
        }
        NodeKind::Value | NodeKind::Call(_) => namespace == Namespace::Value,
        NodeKind::Export(_) => namespace == Namespace::Macro,
        _ => false,
    }
}

/// Whether a glob import of the standard module `parent` brings a module called `name`. Such a module shadows a crate
/// of the same name.
fn is_standard_module(parent: Target, name: &str) -> bool {
    static IN_CORE: WordSet = WordSet::new(
        "alloc any arch array ascii borrow cell char clone cmp convert default error ffi fmt future hash hint iter \
        marker mem net num ops option panic pin prelude primitive ptr result slice str sync task time",
    );
    static ONLY_IN_STD: WordSet =
        WordSet::new("backtrace boxed collections env fs io os path process rc string thread vec");
    match parent {
        Target::Standard("std") => IN_CORE.has(name) || ONLY_IN_STD.has(name),
        Target::Standard("core") => IN_CORE.has(name),
        Target::Outside(None, "collections") => {
            matches!(
                name,
                "binary_heap" | "btree_map" | "btree_set" | "hash_map" | "hash_set" | "linked_list" | "vec_deque"
            )
        }
        Target::Outside(None, "sync") => matches!(name, "atomic" | "mpsc"),
        Target::Outside(None, "io") => name == "prelude",
        Target::Outside(None, "f32" | "f64") => name == "consts",
        _ => false,
    }
}
