//! Finds the traits that are in scope in each module or block, whose methods its code can call without naming the
//! trait.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::standard::{self, Methods};
use crate::rust::context::Name;
use crate::rust::expand::resolve::{Found, Namespace, Node, NodeId, NodeKind, ResolvedProgram, ScopeId, Target};

/// A method of a trait that is in scope, with the imports that put it there.
pub struct MethodInScope {
    /// The method's declaration, if the bundle defines the trait.
    pub member: Option<NodeId>,
    /// The imports that bring the trait into scope.
    pub imports: Vec<NodeId>,
}

/// The identity of a trait, whatever name it is imported under: its node in the bundle, or its name in the standard
/// library.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Trait {
    Own(NodeId),
    Standard(Name),
}

#[derive(Default)]
pub struct TraitsInScope {
    /// For each method name, the traits that have such a method, each with the declaration if the bundle defines the
    /// trait.
    by_method: FxHashMap<Name, Vec<(Trait, Option<NodeId>)>>,
    /// For each trait, every name under which it is declared or imported anywhere in the program.
    names: FxHashMap<Trait, BTreeSet<Name>>,
    /// For each scope, the names that may refer to a trait whose methods are not known.
    unknown: FxHashMap<ScopeId, BTreeSet<Name>>,
    /// A cache, for each scope, of the names that may refer to a trait with unknown methods and that come from the
    /// globs in the scope's `GlobIndex`.
    unknown_by_globs: FxHashMap<ScopeId, BTreeSet<Name>>,
}

impl TraitsInScope {
    pub fn index(program: &ResolvedProgram<'_>) -> Self {
        let mut traits = Self::default();
        for (id, node) in program.nodes.iter() {
            match &node.what {
                NodeKind::Trait => traits.add_name(program, node, Target::Node(id)),
                NodeKind::Member if matches!(program.nodes[program.owner(id)].what, NodeKind::Trait) => {
                    traits.by_method.entry(node.name).or_default().push((Trait::Own(program.owner(id)), Some(id)));
                }
                NodeKind::Import(imported) if imported.import.is_glob => {}
                NodeKind::Import(imported) if imported.found.is_unresolved() => {
                    traits.unknown.entry(node.scope).or_default().insert(node.name);
                }
                NodeKind::Import(imported) => {
                    for &target in &imported.found[Namespace::Type].targets {
                        traits.add_name(program, node, target);
                    }
                }
                _ => {}
            }
        }
        traits
    }

    /// Records that the declaration or import `node` makes `target`, which may be a trait, available under the node's
    /// name.
    fn add_name(&mut self, program: &ResolvedProgram<'_>, node: &Node, target: Target) {
        if has_unknown_methods(program, target) {
            self.unknown.entry(node.scope).or_default().insert(node.name);
        }
        let known = match target {
            Target::Node(own) if matches!(program.nodes[own].what, NodeKind::Trait) => Trait::Own(own),
            Target::Outside(None, name) => {
                let Methods::Only(methods) = standard::methods_of(name) else { return };
                if !self.names.contains_key(&Trait::Standard(name)) {
                    for method in methods.split_ascii_whitespace() {
                        self.by_method.entry(method).or_default().push((Trait::Standard(name), None));
                    }
                }
                Trait::Standard(name)
            }
            _ => return,
        };
        self.names.entry(known).or_default().insert(node.name);
    }

    /// Returns the methods called `method` of the traits that `scope` itself declares or imports. Enclosing scopes are
    /// not searched.
    pub fn methods_in(&self, program: &ResolvedProgram<'_>, scope: ScopeId, method: Name) -> Vec<MethodInScope> {
        let mut methods = Vec::new();
        for &(known, member) in self.by_method.get(method).into_iter().flatten() {
            let target = match known {
                Trait::Own(own) => Target::Node(own),
                Trait::Standard(name) => Target::Outside(None, name),
            };
            for found in self.names[&known].iter().map(|name| program.lookup_here(scope, name)) {
                if found.targets.contains(&target) {
                    methods.push(MethodInScope { member, imports: imports_in(program, &found) });
                }
            }
        }
        methods
    }

    /// Returns the imports that may bring a trait with unknown methods into `scope` itself. Enclosing scopes are not
    /// searched.
    pub fn unknown_imports(&mut self, program: &ResolvedProgram<'_>, scope: ScopeId) -> Vec<NodeId> {
        let mut imports = Vec::new();
        // No item has the empty name, so looking it up finds exactly the glob imports of modules that were not read.
        for name in self.unknown_names(program, scope).into_iter().chain([""]) {
            let found = program.lookup_here(scope, name);
            if found.targets.is_empty() || found.targets.iter().any(|&target| has_unknown_methods(program, target)) {
                imports.extend(imports_in(program, &found));
            }
        }
        imports
    }

    /// Collects the names that may refer to a trait with unknown methods, in `scope` and in every scope that its glob
    /// imports lead to.
    fn unknown_names(&mut self, program: &ResolvedProgram<'_>, scope: ScopeId) -> BTreeSet<Name> {
        let (mut names, mut opened, mut pending) = (BTreeSet::new(), FxHashSet::default(), vec![scope]);
        while let Some(scope) = pending.pop() {
            if !opened.insert(scope) {
                continue;
            }
            let (globs, own) =
                (program.glob_index(scope), |scope: &ScopeId| self.unknown.get(scope).into_iter().flatten().copied());
            names.extend(own(&scope));
            names.extend(
                &*self.unknown_by_globs.entry(scope).or_insert_with(|| globs.shallow.keys().flat_map(own).collect()),
            );
            pending.extend(
                globs
                    .deep
                    .iter()
                    .flat_map(|&glob| program.opened_by(glob))
                    .filter_map(|&target| program.scope_of(target)),
            );
        }
        names
    }
}

fn imports_in(program: &ResolvedProgram<'_>, found: &Found) -> Vec<NodeId> {
    found.uses.iter().copied().filter(|&node| program.nodes[node].imported().is_some()).collect()
}

fn has_unknown_methods(program: &ResolvedProgram<'_>, target: Target) -> bool {
    let is_unfollowed = |&child: &NodeId| program.nodes[child].call().is_some_and(|call| !call.is_followed);
    match target {
        Target::Node(own) => {
            matches!(program.nodes[own].what, NodeKind::Trait) && program.nodes[own].children.iter().any(is_unfollowed)
        }
        Target::Outside(None, name) => matches!(standard::methods_of(name), Methods::Unknown),
        Target::Outside(Some(_), name) => name.starts_with(char::is_uppercase),
        Target::Standard(_) | Target::Crate(_) => false,
    }
}
