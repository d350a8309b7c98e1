//! The traits that each scope has, whose methods its code can call without naming them.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::members::Members;
use super::standard::{self, Methods};
use crate::rust::context::Name;
use crate::rust::expand::resolve::{Namespace, NodeId, Program, ScopeId, Target, What};

/// A method of a trait that is in scope.
pub struct Offer {
    /// If the trait is one of the bundle's.
    pub member: Option<NodeId>,
    /// The imports that bring the trait.
    pub imports: Rc<[NodeId]>,
}

#[derive(Default)]
pub struct InScope {
    pub by_method: FxHashMap<Name, Vec<Offer>>,
    /// The imports that may bring a trait whose methods are not known.
    pub unknown_imports: Vec<NodeId>,
}

#[derive(Default)]
pub struct TraitsInScope {
    known: FxHashMap<ScopeId, Rc<InScope>>,
    /// The names that may stand for a trait among each scope's own items.
    own_names: FxHashMap<ScopeId, Vec<Name>>,
}

impl TraitsInScope {
    pub fn of(&mut self, program: &Program<'_>, members: &Members, scope: ScopeId) -> Rc<InScope> {
        if let Some(known) = self.known.get(&scope) {
            return known.clone();
        }
        let mut traits = InScope::default();
        // No item has the empty name, so it leads through exactly the globs of other crates' modules.
        for name in self.names(program, scope).into_iter().chain([""]) {
            traits.add(program, members, scope, name);
        }
        self.known.entry(scope).or_insert(Rc::new(traits)).clone()
    }

    /// The names that may stand for a trait in a scope, with those that its globs bring.
    fn names(&mut self, program: &Program<'_>, scope: ScopeId) -> FxHashSet<Name> {
        let (mut names, mut opened, mut pending) = (FxHashSet::default(), FxHashSet::default(), vec![scope]);
        while let Some(scope) = pending.pop() {
            if opened.insert(scope) {
                names.extend(self.own_names.entry(scope).or_insert_with(|| own_names(program, scope)).iter().copied());
                let targets = program.scopes[scope].globs.iter().flat_map(|&glob| program.opened_by(glob));
                pending.extend(targets.filter_map(|&target| program.scope_of(target)));
            }
        }
        names
    }
}

impl InScope {
    fn add(&mut self, program: &Program<'_>, members: &Members, scope: ScopeId, name: Name) {
        let found = program.lookup_here(scope, name);
        let imports: Rc<[NodeId]> =
            found.uses.iter().copied().filter(|&node| program.nodes[node].imported().is_some()).collect();
        let mut offer = |method: Name, member: Option<NodeId>| {
            self.by_method.entry(method).or_default().push(Offer { member, imports: imports.clone() });
        };
        let mut is_unknown = found.targets.is_empty();
        for target in &found.targets {
            match *target {
                Target::Node(own) => {
                    is_unknown |= has_unknown_members(program, own);
                    for &member in members.of_trait(own) {
                        offer(program.nodes[member].name, Some(member));
                    }
                }
                Target::Outside(None, name) => match standard::methods_of(name) {
                    Methods::None => {}
                    Methods::Only(methods) => {
                        for method in methods.split_ascii_whitespace() {
                            offer(method, None);
                        }
                    }
                    Methods::Unknown => is_unknown = true,
                },
                Target::Outside(Some(_), _) => is_unknown = true,
                Target::Standard(_) | Target::Crate(_) => {}
            }
        }
        if is_unknown {
            self.unknown_imports.extend(imports.iter());
        }
    }
}

fn has_unknown_members(program: &Program<'_>, own: NodeId) -> bool {
    program.nodes[own].children.iter().any(|&child| program.nodes[child].call().is_some_and(|call| !call.is_followed))
}

fn own_names(program: &Program<'_>, scope: ScopeId) -> Vec<Name> {
    let is_trait = |target: &Target| match *target {
        Target::Node(node) => matches!(program.nodes[node].what, What::Trait),
        Target::Outside(_, name) => name.starts_with(char::is_uppercase),
        _ => false,
    };
    let may_be_trait = |&node: &NodeId| match program.nodes[node].imported() {
        Some(imported) => {
            imported.found[Namespace::Type].targets.iter().any(is_trait) || imported.found.is_unresolved()
        }
        None => is_trait(&Target::Node(node)),
    };
    program.scopes[scope]
        .names
        .iter()
        .filter(|(_, nodes)| nodes.iter().any(may_be_trait))
        .map(|(name, _)| *name)
        .collect()
}
