//! When a method or an associated item is needed. Without types, a call keeps every member that it could mean: the
//! same name, the same number of arguments, visible from there, and of a type or trait that is itself needed.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Marker;
use super::impls::Impls;
use super::standard::{self, Methods};
use crate::rust::resolve::{Namespace, NodeId, Program, ScopeId, Target, What};
use crate::rust::syntax::item::{FnHeader, ItemKind, split_typed};
use crate::rust::syntax::token::Name;

/// For each method name, the traits in scope that have it: the member if it is ours, and the imports that bring it.
type InScope = FxHashMap<Name, Vec<(Option<NodeId>, Rc<[NodeId]>)>>;

#[derive(Default)]
pub struct Members {
    /// The members of inherent impls that no call has asked for yet.
    inherent: FxHashMap<Name, Vec<NodeId>>,
    of_type: FxHashMap<(NodeId, Name), Vec<NodeId>>,
    /// The members of traits that no call has asked for yet.
    declared: FxHashMap<Name, Vec<NodeId>>,
    /// Their associated types, likewise.
    types: FxHashMap<Name, Vec<NodeId>>,
    of_trait: FxHashMap<NodeId, Vec<NodeId>>,
    own_trait_names: FxHashMap<ScopeId, Vec<Name>>,
    in_scope: FxHashMap<ScopeId, Rc<InScope>>,
    asked: FxHashSet<(ScopeId, Name, Shape, bool, bool)>,
}

/// How a member is used.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shape {
    /// With a dot, and this many arguments if they could be counted.
    Method(Option<usize>),
    Path,
}

impl Members {
    pub fn index(program: &Program<'_>, impls: &Impls) -> Self {
        let mut members = Self::default();
        for (id, node) in program.nodes.iter().enumerate().filter(|(_, node)| matches!(node.what, What::Member)) {
            let owner = program.owner(id);
            match impls.headers.get(&owner) {
                None => {
                    let by_name =
                        if node.item().kind == ItemKind::Alias { &mut members.types } else { &mut members.declared };
                    by_name.entry(node.name).or_default().push(id);
                    members.of_trait.entry(owner).or_default().push(id);
                }
                Some(header) if header.is_inherent() => {
                    members.inherent.entry(node.name).or_default().push(id);
                    header
                        .self_type
                        .iter()
                        .flatten()
                        .for_each(|&ty| members.of_type.entry((ty, node.name)).or_default().push(id));
                }
                Some(_) => {}
            }
        }
        members
    }

    fn declared_in(&self, program: &Program<'_>, own: NodeId, name: Name) -> Vec<NodeId> {
        self.of_trait
            .get(&own)
            .into_iter()
            .flatten()
            .copied()
            .filter(|&member| program.nodes[member].name == name)
            .collect()
    }
}

fn fits(program: &Program<'_>, member: NodeId, shape: Shape) -> bool {
    let (item, Shape::Method(arguments)) = (program.nodes[member].item(), shape) else { return true };
    let Some(header) = FnHeader::parse(item.header()).filter(|_| item.kind == ItemKind::Fn) else {
        return item.kind == ItemKind::Fn;
    };
    let parameters = header.parameters.inner();
    let is_fixed = !parameters.iter().any(|token| matches!(token.text, "#" | "!"));
    header.has_receiver()
        && arguments.filter(|_| is_fixed).is_none_or(|count| count + 1 == split_typed(parameters).count())
}

fn receiver_of(program: &Program<'_>, method: NodeId) -> Vec<Name> {
    let parameters =
        FnHeader::parse(program.nodes[method].item().header()).map_or(&[][..], |header| header.parameters.inner());
    let first = split_typed(parameters).next().unwrap_or_default().iter().map(|token| token.text);
    first.skip_while(|&text| text == "mut").collect()
}

/// The members directly in an impl or a trait, and those that its macro calls define.
fn members_of(program: &Program<'_>, owner: NodeId) -> Vec<NodeId> {
    let within = |&child: &NodeId| match program.nodes[child].what {
        What::Member => vec![child],
        What::Call(_) => members_of(program, child),
        _ => Vec::new(),
    };
    program.nodes[owner].children.iter().flat_map(within).collect()
}

impl Marker<'_> {
    /// For a newly marked trait or impl.
    pub(super) fn follow_members(&mut self, id: NodeId) {
        let program = self.program;
        for member in members_of(program, id) {
            match self.impls.headers.get(&id) {
                None => {}
                Some(header) if header.is_inherent() => {}
                Some(header) => match self.declarations(member) {
                    declared if declared.is_empty() || header.outside_trait.is_some() => self.mark(member),
                    declared => self.mark_when(vec![declared], vec![member]),
                },
            }
        }
    }

    /// An associated type is named in many ways, so any use of its name counts.
    pub(super) fn follow_type_name(&mut self, name: Name) {
        for member in self.members.types.remove(name).unwrap_or_default() {
            self.mark_when(vec![vec![self.program.owner(member)]], vec![member]);
        }
    }

    /// A member that an impl has, its trait must have too.
    pub(super) fn follow_member(&mut self, id: NodeId) {
        self.declarations(id).into_iter().for_each(|declared| self.mark(declared));
    }

    fn declarations(&self, member: NodeId) -> Vec<NodeId> {
        let traits = self.impls.headers.get(&self.program.owner(member)).into_iter().flat_map(|header| &header.traits);
        traits.flat_map(|&own| self.members.declared_in(self.program, own, self.program.nodes[member].name)).collect()
    }

    pub(super) fn follow_method(
        &mut self,
        id: NodeId,
        scope: ScopeId,
        name: Name,
        arguments: Option<usize>,
        own_fields: Option<&[Name]>,
    ) {
        let program = self.program;
        // In a trait, `self.name()` is the trait's own method if that takes `self` just as this one does.
        let method = program
            .ancestry(id)
            .find(|&node| matches!(program.nodes[node].what, What::Member))
            .filter(|_| own_fields == Some(&[]));
        let is_exact = |method: NodeId| {
            let own = self.members.declared_in(program, program.owner(method), name);
            matches!(own[..], [only] if !program.nodes[only].is_conditional && receiver_of(program, only) == receiver_of(program, method))
        };
        if method
            .filter(|&method| is_exact(method))
            .is_some_and(|method| self.follow_in_trait(&[program.owner(method)], name))
        {
            return;
        }
        let field_types = |types: Vec<NodeId>, field: &Name| {
            let each: Option<Vec<_>> = types.iter().map(|&ty| self.impls.field_type(program, ty, field)).collect();
            each.map(|types| types.concat())
        };
        let receiver =
            own_fields.and_then(|fields| fields.iter().try_fold(self.impls.self_type(program, id)?, field_types));
        // Through `Deref`, the method may be any type's.
        let receiver = receiver.filter(|types| !types.iter().any(|ty| self.impls.with_deref.contains(ty)));
        self.ask(id, scope, name, Shape::Method(arguments), receiver.as_deref());
    }

    /// Marks the member that `Trait::name` means, or `Self::name` inside the trait, and says whether there is one.
    pub(super) fn follow_in_trait(&mut self, traits: &[NodeId], name: Name) -> bool {
        let declared: Vec<Vec<NodeId>> =
            traits.iter().map(|&own| self.members.declared_in(self.program, own, name)).collect();
        declared.iter().flatten().for_each(|&member| self.mark(member));
        !declared.is_empty()
            && declared.iter().all(|members| members.iter().any(|&member| !self.program.nodes[member].is_conditional))
    }

    /// `owner` is the type before the `::`, if it is known.
    pub(super) fn follow_associated(&mut self, id: NodeId, scope: ScopeId, name: Name, owner: Option<&[NodeId]>) {
        self.note_use(id, name);
        self.follow_type_name(name);
        self.ask(id, scope, name, Shape::Path, owner);
    }

    fn ask(&mut self, id: NodeId, scope: ScopeId, name: Name, shape: Shape, owner: Option<&[NodeId]>) {
        let (program, krate) = (self.program, self.program.nodes[id].krate);
        self.activate(scope);
        for &ty in owner.unwrap_or_default() {
            let own = self.members.of_type.get(&(ty, name)).into_iter().flatten();
            let own: Vec<NodeId> = own.copied().filter(|&member| fits(program, member, shape)).collect();
            own.into_iter().for_each(|member| self.mark(member));
        }
        // Inside a trait or its impl, the trait is in scope without an import.
        let around =
            program.ancestry(id).filter_map(|node| self.impls.headers.get(&node)).flat_map(|header| &header.traits);
        let traits: Vec<NodeId> = owner.into_iter().flatten().chain(around).copied().collect();
        traits
            .into_iter()
            .flat_map(|own| self.members.declared_in(program, own, name))
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|member| self.mark(member));
        let is_concrete =
            owner.is_some_and(|types| !types.iter().any(|&ty| matches!(program.nodes[ty].what, What::Trait)));
        if !self.members.asked.insert((scope, name, shape, owner.is_some(), is_concrete)) {
            return;
        }
        let reaches = |impls: &Impls, member: NodeId| {
            impls.sees(krate, program.nodes[member].krate) && fits(program, member, shape)
        };
        if let Some(candidates) = self.members.inherent.get_mut(name).filter(|_| owner.is_none()) {
            let asked: Vec<_> = candidates
                .extract_if(.., |member| reaches(&self.impls, *member) && program.is_visible_from(*member, scope))
                .collect();
            for member in asked {
                self.mark_when(
                    self.impls.headers[&program.owner(member)].self_type.iter().cloned().collect(),
                    vec![member],
                );
            }
        }
        // A trait that is needed may be reached through a bound, without being in scope.
        if let Some(candidates) = self.members.declared.get_mut(name).filter(|_| !is_concrete) {
            let asked: Vec<_> = candidates.extract_if(.., |member| reaches(&self.impls, *member)).collect();
            asked.into_iter().for_each(|member| self.mark_when(vec![vec![program.owner(member)]], vec![member]));
        }
        for scope in program.lexical_scopes(scope) {
            for (member, imports) in self.traits_in(scope).get(name).into_iter().flatten() {
                if member.is_none_or(|member| fits(program, member, shape)) {
                    member.iter().chain(imports.iter()).for_each(|&node| self.mark(node));
                }
            }
        }
    }

    /// Code in this scope calls something, so the imports that may bring unknown traits stay.
    fn activate(&mut self, scope: ScopeId) {
        for scope in self.program.lexical_scopes(scope) {
            if self.active_scopes.insert(scope) {
                let imports = self.traits_in(scope).get("").cloned().unwrap_or_default();
                imports.iter().flat_map(|(_, imports)| imports.iter()).for_each(|&import| self.mark(import));
            }
        }
    }

    /// Traits whose methods are not known are under the empty name.
    fn traits_in(&mut self, scope: ScopeId) -> Rc<InScope> {
        if let Some(known) = self.members.in_scope.get(&scope) {
            return known.clone();
        }
        let (program, mut traits) = (self.program, InScope::default());
        // No item has the empty name, so it leads through exactly the globs of other crates' modules.
        for name in trait_names(program, scope, &mut self.members.own_trait_names).into_iter().chain([""]) {
            let found = program.lookup_here(scope, name);
            let imports: Rc<[NodeId]> =
                found.uses.iter().copied().filter(|&node| program.nodes[node].imported().is_some()).collect();
            let mut add = |method: Name, member: Option<NodeId>| {
                traits.entry(method).or_default().push((member, imports.clone()))
            };
            for target in &found.targets {
                match *target {
                    Target::Node(own) => self
                        .members
                        .of_trait
                        .get(&own)
                        .into_iter()
                        .flatten()
                        .for_each(|&member| add(program.nodes[member].name, Some(member))),
                    Target::Outside(None, name) => match standard::methods_of(name) {
                        Methods::None => {}
                        Methods::Only(methods) => methods.split_ascii_whitespace().for_each(|method| add(method, None)),
                        Methods::Unknown => add("", None),
                    },
                    Target::Outside(Some(_), _) => add("", None),
                    Target::Standard(_) | Target::Crate(_) => {}
                }
            }
            let has_unknown_members = |own: NodeId| {
                program.nodes[own]
                    .children
                    .iter()
                    .any(|&child| program.nodes[child].call().is_some_and(|call| !call.is_followed))
            };
            if found.targets.is_empty() || found.nodes().any(has_unknown_members) {
                add("", None);
            }
        }
        self.members.in_scope.entry(scope).or_insert(Rc::new(traits)).clone()
    }
}

/// The names that may stand for a trait in a scope, with those that its globs bring.
fn trait_names(program: &Program<'_>, scope: ScopeId, own: &mut FxHashMap<ScopeId, Vec<Name>>) -> FxHashSet<Name> {
    let is_trait = |target: &Target| match *target {
        Target::Node(node) => matches!(program.nodes[node].what, What::Trait),
        Target::Outside(_, name) => name.starts_with(char::is_uppercase),
        _ => false,
    };
    let may_be_trait = |&node: &NodeId| match program.nodes[node].imported() {
        Some(imported) => {
            imported.found[Namespace::Type as usize].targets.iter().any(is_trait)
                || imported.found.iter().all(|found| found.targets.is_empty())
        }
        None => is_trait(&Target::Node(node)),
    };
    let (mut names, mut opened, mut pending) = (FxHashSet::default(), FxHashSet::default(), vec![scope]);
    while let Some(scope) = pending.pop() {
        if opened.insert(scope) {
            let declared = program.scopes[scope].names.iter().filter(|(_, nodes)| nodes.iter().any(may_be_trait));
            names.extend(own.entry(scope).or_insert_with(|| declared.map(|(name, _)| *name).collect()).iter().copied());
            let modules = program.scopes[scope]
                .globs
                .iter()
                .filter_map(|&glob| program.nodes[glob].imported())
                .flat_map(|glob| glob.found[0].nodes());
            pending.extend(modules.filter_map(|module| {
                if let What::Module(inner) = program.nodes[module].what { Some(inner) } else { None }
            }));
        }
    }
    names
}
