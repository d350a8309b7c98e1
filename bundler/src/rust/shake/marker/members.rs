//! Decides when a method or an associated item is live. Types are not inferred, so a call keeps every member that it
//! could mean: one with the same name and number of arguments, visible from the call, and of a type or trait that is
//! itself live.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Marker;
use crate::rust::context::Name;
use crate::rust::expand::resolve::{MethodCall, Namespace, NodeId, NodeKind, ResolvedProgram, ScopeId};
use crate::rust::shake::headers::{Headers, field_type, members_of};
use crate::rust::syntax::item::{FnHeader, ItemKind, split_typed};
use crate::rust::syntax::use_tree::SimplePath;

#[derive(Default)]
pub struct MemberIndex {
    /// The members of inherent impls, by name, that no call on an unknown type has matched yet.
    inherent: FxHashMap<Name, Vec<NodeId>>,
    of_type: FxHashMap<(NodeId, Name), Vec<NodeId>>,
    /// The members, by name, of inherent impls with an unknown self type, such as `impl ty!()`. They may belong to any
    /// type.
    unplaced: FxHashMap<Name, Vec<NodeId>>,
    /// The methods and constants of traits, by name, that no call has matched yet.
    declared: FxHashMap<Name, Vec<NodeId>>,
    /// The associated types of traits, by name, that no live code has named yet.
    types: FxHashMap<Name, Vec<NodeId>>,
    of_trait: FxHashMap<NodeId, Vec<NodeId>>,
    asked: FxHashSet<(MemberQuery, OwnerKind)>,
    /// The traits that are used in `dyn` types, and their supertraits.
    objects: FxHashSet<NodeId>,
}

/// One use of a method or an associated item: its name, its syntax, and the scope in which it occurs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct MemberQuery {
    scope: ScopeId,
    name: Name,
    syntax: MemberSyntax,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum MemberSyntax {
    /// A method call with a dot, and its number of arguments if they could be counted.
    Method(Option<usize>),
    Path,
}

/// What is known of the type on which a member is looked up: nothing, that it is a trait, or that it is a concrete
/// type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum OwnerKind {
    Unknown,
    Trait,
    Concrete,
}

impl MemberIndex {
    pub fn index(program: &ResolvedProgram<'_>, headers: &Headers) -> Self {
        let mut members = Self::default();
        for (id, node) in program.nodes.iter().filter(|(_, node)| matches!(node.what, NodeKind::Member)) {
            let owner = program.owner(id);
            match headers.get(owner) {
                None => {
                    let by_name =
                        if node.item().kind == ItemKind::Alias { &mut members.types } else { &mut members.declared };
                    by_name.entry(node.name).or_default().push(id);
                    members.of_trait.entry(owner).or_default().push(id);
                }
                Some(header) if header.is_inherent() => {
                    members.inherent.entry(node.name).or_default().push(id);
                    if header.self_type.is_none() {
                        members.unplaced.entry(node.name).or_default().push(id);
                    }
                    for &ty in header.self_type.iter().flatten() {
                        members.of_type.entry((ty, node.name)).or_default().push(id);
                    }
                }
                Some(_) => {}
            }
        }
        members
    }

    pub fn of_trait(&self, own: NodeId) -> &[NodeId] {
        self.of_trait.get(&own).map_or(&[], Vec::as_slice)
    }

    fn declared_in(&self, program: &ResolvedProgram<'_>, own: NodeId, name: Name) -> Vec<NodeId> {
        self.of_trait(own).iter().copied().filter(|&member| program.nodes[member].name == name).collect()
    }
}

fn fits(program: &ResolvedProgram<'_>, member: NodeId, syntax: MemberSyntax) -> bool {
    let (item, MemberSyntax::Method(arguments)) = (program.nodes[member].item(), syntax) else { return true };
    if item.kind != ItemKind::Fn {
        return false;
    }
    let Some(header) = FnHeader::parse(item.header()) else { return true };
    let parameters = header.parameters.inner();
    let is_fixed = !parameters.iter().any(|token| matches!(token.text, "#" | "!"));
    header.has_receiver()
        && arguments.filter(|_| is_fixed).is_none_or(|count| count + 1 == split_typed(parameters).count())
}

fn receiver_of(program: &ResolvedProgram<'_>, method: NodeId) -> Vec<Name> {
    let parameters =
        FnHeader::parse(program.nodes[method].item().header()).map_or(&[][..], |header| header.parameters.inner());
    let first = split_typed(parameters).next().unwrap_or_default().iter().map(|token| token.text);
    first.skip_while(|&text| text == "mut").collect()
}

impl Marker<'_> {
    /// Arranges for a live trait impl to keep each member that its trait keeps. For a trait from outside the bundle,
    /// that is every member.
    pub fn follow_impl(&mut self, id: NodeId) {
        if self.headers[id].is_inherent() {
            return;
        }
        for member in members_of(self.program, id) {
            let declared = self.declarations(member);
            if declared.is_empty() || self.headers[id].outside_trait.is_some() {
                self.mark(member);
            } else {
                self.mark_when(vec![declared], member);
            }
        }
    }

    /// Keeps every vtable method of a trait that is used as `dyn Trait`, and of its supertraits. Removing one would
    /// move the others' slots in the vtable.
    pub fn follow_object(&mut self, scope: ScopeId, path: &SimplePath) {
        let program = self.program;
        for own in program.resolve_path(scope, path, Namespace::Type).nodes() {
            let node = &program.nodes[own];
            if !matches!(node.what, NodeKind::Trait) || !self.members.objects.insert(own) {
                continue;
            }
            let is_in_table = |&member: &NodeId| {
                let item = program.nodes[member].item();
                let needs_size = item
                    .header()
                    .windows(3)
                    .any(|three| (three[0].text, three[1].text, three[2].text) == ("Self", ":", "Sized"));
                item.kind == ItemKind::Fn && !needs_size
            };
            self.keep_all(self.members.of_trait(own).iter().copied().filter(is_in_table).collect::<Vec<_>>());
            for bound in SimplePath::all_in(node.item().header()) {
                self.follow_object(node.scope, &bound);
            }
        }
    }

    /// Keeps the associated types called `name` of every live trait. An associated type can be referred to in many
    /// ways, so any use of its name counts.
    pub fn follow_type_name(&mut self, name: Name) {
        for member in self.members.types.remove(name).unwrap_or_default() {
            self.ask_when(vec![vec![self.program.owner(member)]], member);
        }
    }

    /// Returns the declarations in the implemented trait that correspond to a member of an impl.
    pub fn declarations(&self, member: NodeId) -> Vec<NodeId> {
        let traits = self.headers.get(self.program.owner(member)).into_iter().flat_map(|header| &header.traits);
        traits.flat_map(|&own| self.members.declared_in(self.program, own, self.program.nodes[member].name)).collect()
    }

    pub fn follow_method(&mut self, id: NodeId, call: &MethodCall) {
        if let Some(member) = self.own_trait_method(id, call) {
            return self.mark(member);
        }
        let query = MemberQuery { scope: call.scope, name: call.name, syntax: MemberSyntax::Method(call.arguments) };
        self.ask(id, query, self.receiver_types(id, call).as_deref());
    }

    /// Resolves `self.name()` inside a trait to that trait's own method. This is certain only if the callee takes
    /// `self` exactly as the caller does.
    fn own_trait_method(&self, id: NodeId, call: &MethodCall) -> Option<NodeId> {
        let program = self.program;
        if call.own_fields.as_deref() != Some(&[]) {
            return None;
        }
        let caller = program.ancestry(id).find(|&node| matches!(program.nodes[node].what, NodeKind::Member))?;
        let [only] = self.members.declared_in(program, program.owner(caller), call.name)[..] else { return None };
        let is_exact =
            !program.nodes[only].is_conditional && receiver_of(program, only) == receiver_of(program, caller);
        is_exact.then_some(only)
    }

    fn receiver_types(&self, id: NodeId, call: &MethodCall) -> Option<Vec<NodeId>> {
        let fields = call.own_fields.as_ref()?;
        let mut types = self.headers.around(self.program, id)?.self_type.clone()?;
        for field in fields {
            types = types.iter().map(|&ty| field_type(self.program, ty, field)).collect::<Option<Vec<_>>>()?.concat();
        }
        // If the receiver's type implements `Deref`, the method may belong to any type.
        Some(types).filter(|types| !types.iter().any(|&ty| self.headers.may_deref(ty)))
    }

    /// Marks the member that `Trait::name` means, or `Self::name` inside the trait. Returns whether the trait certainly
    /// has such a member.
    pub fn follow_in_trait(&mut self, traits: &[NodeId], name: Name) -> bool {
        let mut is_certain = !traits.is_empty();
        for &own in traits {
            let members = self.members.declared_in(self.program, own, name);
            is_certain &= members.iter().any(|&member| !self.program.nodes[member].is_conditional);
            self.mark_all(members);
        }
        is_certain
    }

    /// Marks every associated item that a path `Type::name` may mean. `owner` has the definitions of `Type`, if they
    /// are known.
    pub fn follow_associated(&mut self, id: NodeId, scope: ScopeId, name: Name, owner: Option<&[NodeId]>) {
        self.note_use(id, name);
        self.follow_type_name(name);
        self.ask(id, MemberQuery { scope, name, syntax: MemberSyntax::Path }, owner);
    }

    fn ask(&mut self, id: NodeId, query: MemberQuery, types: Option<&[NodeId]>) {
        let program = self.program;
        self.activate(query.scope);
        self.ask_named_owners(id, query, types.unwrap_or_default());
        let owner = match types {
            None => OwnerKind::Unknown,
            Some(types) if types.iter().any(|&ty| matches!(program.nodes[ty].what, NodeKind::Trait)) => {
                OwnerKind::Trait
            }
            Some(_) => OwnerKind::Concrete,
        };
        if !self.members.asked.insert((query, owner)) {
            return;
        }
        if owner == OwnerKind::Unknown {
            self.ask_every_type(query);
        }
        // Generic code can reach any live trait's member through a bound, without the trait being in scope.
        if owner != OwnerKind::Concrete {
            self.ask_every_trait(query);
        }
        self.ask_traits_in_scope(query);
    }

    fn ask_named_owners(&mut self, id: NodeId, MemberQuery { name, syntax, .. }: MemberQuery, types: &[NodeId]) {
        let (program, mut members) = (self.program, Vec::new());
        for &ty in types {
            let own =
                self.members.of_type.get(&(ty, name)).into_iter().chain(self.members.unplaced.get(name)).flatten();
            members.extend(own.filter(|&&member| fits(program, member, syntax)));
        }
        // Inside an impl, the implemented trait is in scope without an import.
        let around = program.ancestry(id).filter_map(|node| self.headers.get(node)).flat_map(|header| &header.traits);
        for &own in types.iter().chain(around) {
            members.extend(self.members.declared_in(program, own, name));
        }
        self.mark_all(members);
    }

    fn ask_every_type(&mut self, MemberQuery { scope, name, syntax }: MemberQuery) {
        let (program, Some(candidates)) = (self.program, self.members.inherent.get_mut(name)) else { return };
        let may_be_meant = |&mut member: &mut NodeId| {
            self.headers.sees(scope.krate, member.krate)
                && fits(program, member, syntax)
                && program.is_visible_from(member, scope)
        };
        for member in candidates.extract_if(.., may_be_meant).collect::<Vec<_>>() {
            self.ask_when(Vec::from_iter(self.headers[program.owner(member)].self_type.clone()), member);
        }
    }

    fn ask_every_trait(&mut self, MemberQuery { scope, name, syntax }: MemberQuery) {
        let (program, Some(candidates)) = (self.program, self.members.declared.get_mut(name)) else { return };
        let may_be_meant =
            |&mut member: &mut NodeId| self.headers.sees(scope.krate, member.krate) && fits(program, member, syntax);
        for member in candidates.extract_if(.., may_be_meant).collect::<Vec<_>>() {
            self.ask_when(vec![vec![program.owner(member)]], member);
        }
    }

    fn ask_traits_in_scope(&mut self, MemberQuery { scope, name, syntax }: MemberQuery) {
        let program = self.program;
        for scope in program.lexical_scopes(scope) {
            for method in self.traits.methods_in(program, scope, name) {
                if method.member.is_none_or(|member| fits(program, member, syntax)) {
                    self.mark_all(method.member);
                    for import in method.imports {
                        self.ask_when(Vec::from_iter(method.member.map(|member| vec![member])), import);
                    }
                }
            }
        }
    }

    /// Records that code in `scope` uses a member, and keeps the imports in scope that may bring a trait whose methods
    /// are not known.
    fn activate(&mut self, scope: ScopeId) {
        for scope in self.program.lexical_scopes(scope) {
            if self.active_scopes.insert(scope) {
                let imports = self.traits.unknown_imports(self.program, scope);
                self.mark_all(imports);
            }
        }
    }
}
