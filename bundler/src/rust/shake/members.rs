//! When a method or an associated item is needed. Without types, a call keeps every member that it could mean: the
//! same name, the same number of arguments, visible from there, and of a type or trait that is itself needed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::headers::{Headers, field_type};
use super::marker::Marker;
use crate::rust::context::Name;
use crate::rust::expand::resolve::{MethodCall, Namespace, NodeId, Program, ScopeId, What};
use crate::rust::syntax::item::{FnHeader, ItemKind, split_typed};
use crate::rust::syntax::use_tree::Path;

#[derive(Default)]
pub struct Members {
    /// The members of inherent impls that no call has asked for yet.
    inherent: FxHashMap<Name, Vec<NodeId>>,
    of_type: FxHashMap<(NodeId, Name), Vec<NodeId>>,
    /// Those of impls such as `impl ty!()`, which may be any type's.
    unplaced: FxHashMap<Name, Vec<NodeId>>,
    /// The members of traits that no call has asked for yet.
    declared: FxHashMap<Name, Vec<NodeId>>,
    /// Their associated types, likewise.
    types: FxHashMap<Name, Vec<NodeId>>,
    of_trait: FxHashMap<NodeId, Vec<NodeId>>,
    asked: FxHashSet<(Question, OwnerKind)>,
    /// The traits that are used with `dyn`, and their supertraits.
    objects: FxHashSet<NodeId>,
}

/// A use of a member.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Question {
    scope: ScopeId,
    name: Name,
    shape: Shape,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shape {
    /// With a dot, and this many arguments if they could be counted.
    Method(Option<usize>),
    Path,
}

/// What is known of the type whose member is used.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum OwnerKind {
    Unknown,
    Trait,
    Concrete,
}

impl Members {
    pub fn index(program: &Program<'_>, headers: &Headers) -> Self {
        let mut members = Self::default();
        for (id, node) in program.nodes.iter().filter(|(_, node)| matches!(node.what, What::Member)) {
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

    fn declared_in(&self, program: &Program<'_>, own: NodeId, name: Name) -> Vec<NodeId> {
        self.of_trait(own).iter().copied().filter(|&member| program.nodes[member].name == name).collect()
    }
}

fn fits(program: &Program<'_>, member: NodeId, shape: Shape) -> bool {
    let (item, Shape::Method(arguments)) = (program.nodes[member].item(), shape) else { return true };
    if item.kind != ItemKind::Fn {
        return false;
    }
    let Some(header) = FnHeader::parse(item.header()) else { return true };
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

/// The members directly in an impl, and those that its macro calls define.
pub fn members_of(program: &Program<'_>, owner: NodeId) -> Vec<NodeId> {
    let within = |&child: &NodeId| match program.nodes[child].what {
        What::Member => vec![child],
        What::Call(_) => members_of(program, child),
        _ => Vec::new(),
    };
    program.nodes[owner].children.iter().flat_map(within).collect()
}

impl Marker<'_> {
    /// An impl of a trait has each member that the trait keeps.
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

    /// Each method of a trait object has a place in its table, so taking one out would move the others.
    pub fn follow_object(&mut self, scope: ScopeId, path: &Path) {
        let program = self.program;
        for own in program.resolve_path(scope, path, Namespace::Type).nodes() {
            let node = &program.nodes[own];
            if !matches!(node.what, What::Trait) || !self.members.objects.insert(own) {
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
            for bound in Path::all_in(node.item().header()) {
                self.follow_object(node.scope, &bound);
            }
        }
    }

    /// An associated type is named in many ways, so any use of its name counts.
    pub fn follow_type_name(&mut self, name: Name) {
        for member in self.members.types.remove(name).unwrap_or_default() {
            self.ask_when(vec![vec![self.program.owner(member)]], member);
        }
    }

    /// Where its trait declares a member of an impl.
    pub fn declarations(&self, member: NodeId) -> Vec<NodeId> {
        let traits = self.headers.get(self.program.owner(member)).into_iter().flat_map(|header| &header.traits);
        traits.flat_map(|&own| self.members.declared_in(self.program, own, self.program.nodes[member].name)).collect()
    }

    pub fn follow_method(&mut self, id: NodeId, call: &MethodCall) {
        if let Some(member) = self.own_trait_method(id, call) {
            return self.mark(member);
        }
        let question = Question { scope: call.scope, name: call.name, shape: Shape::Method(call.arguments) };
        self.ask(id, question, self.receiver_types(id, call).as_deref());
    }

    /// In a trait, `self.name()` is the trait's own method if that takes `self` just as the caller does.
    fn own_trait_method(&self, id: NodeId, call: &MethodCall) -> Option<NodeId> {
        let program = self.program;
        if call.own_fields.as_deref() != Some(&[]) {
            return None;
        }
        let caller = program.ancestry(id).find(|&node| matches!(program.nodes[node].what, What::Member))?;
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
        // Through `Deref`, the method may be any type's.
        Some(types).filter(|types| !types.iter().any(|&ty| self.headers.may_deref(ty)))
    }

    /// Marks the member that `Trait::name` means, or `Self::name` inside the trait, and says whether there is one.
    pub fn follow_in_trait(&mut self, traits: &[NodeId], name: Name) -> bool {
        let mut is_certain = !traits.is_empty();
        for &own in traits {
            let members = self.members.declared_in(self.program, own, name);
            is_certain &= members.iter().any(|&member| !self.program.nodes[member].is_conditional);
            self.mark_all(members);
        }
        is_certain
    }

    /// `owner` is the type before the `::`, if it is known.
    pub fn follow_associated(&mut self, id: NodeId, scope: ScopeId, name: Name, owner: Option<&[NodeId]>) {
        self.note_use(id, name);
        self.follow_type_name(name);
        self.ask(id, Question { scope, name, shape: Shape::Path }, owner);
    }

    fn ask(&mut self, id: NodeId, question: Question, types: Option<&[NodeId]>) {
        let program = self.program;
        self.activate(question.scope);
        self.ask_named_owners(id, question, types.unwrap_or_default());
        let owner = match types {
            None => OwnerKind::Unknown,
            Some(types) if types.iter().any(|&ty| matches!(program.nodes[ty].what, What::Trait)) => OwnerKind::Trait,
            Some(_) => OwnerKind::Concrete,
        };
        if !self.members.asked.insert((question, owner)) {
            return;
        }
        if owner == OwnerKind::Unknown {
            self.ask_every_type(question);
        }
        // A trait that is needed may be reached through a bound, without being in scope.
        if owner != OwnerKind::Concrete {
            self.ask_every_trait(question);
        }
        self.ask_traits_in_scope(question);
    }

    fn ask_named_owners(&mut self, id: NodeId, Question { name, shape, .. }: Question, types: &[NodeId]) {
        let (program, mut members) = (self.program, Vec::new());
        for &ty in types {
            let own =
                self.members.of_type.get(&(ty, name)).into_iter().chain(self.members.unplaced.get(name)).flatten();
            members.extend(own.filter(|&&member| fits(program, member, shape)));
        }
        // Inside an impl, its trait is in scope without an import.
        let around = program.ancestry(id).filter_map(|node| self.headers.get(node)).flat_map(|header| &header.traits);
        for &own in types.iter().chain(around) {
            members.extend(self.members.declared_in(program, own, name));
        }
        self.mark_all(members);
    }

    fn ask_every_type(&mut self, Question { scope, name, shape }: Question) {
        let (program, Some(candidates)) = (self.program, self.members.inherent.get_mut(name)) else { return };
        let may_be_meant = |&mut member: &mut NodeId| {
            self.headers.sees(scope.krate, member.krate)
                && fits(program, member, shape)
                && program.is_visible_from(member, scope)
        };
        for member in candidates.extract_if(.., may_be_meant).collect::<Vec<_>>() {
            self.ask_when(Vec::from_iter(self.headers[program.owner(member)].self_type.clone()), member);
        }
    }

    fn ask_every_trait(&mut self, Question { scope, name, shape }: Question) {
        let (program, Some(candidates)) = (self.program, self.members.declared.get_mut(name)) else { return };
        let may_be_meant =
            |&mut member: &mut NodeId| self.headers.sees(scope.krate, member.krate) && fits(program, member, shape);
        for member in candidates.extract_if(.., may_be_meant).collect::<Vec<_>>() {
            self.ask_when(vec![vec![program.owner(member)]], member);
        }
    }

    fn ask_traits_in_scope(&mut self, Question { scope, name, shape }: Question) {
        let program = self.program;
        for scope in program.lexical_scopes(scope) {
            for offer in self.traits.offers(program, scope, name) {
                if offer.member.is_none_or(|member| fits(program, member, shape)) {
                    self.mark_all(offer.member);
                    for import in offer.imports {
                        self.ask_when(Vec::from_iter(offer.member.map(|member| vec![member])), import);
                    }
                }
            }
        }
    }

    /// Code in this scope calls something, so the imports that may bring unknown traits stay.
    fn activate(&mut self, scope: ScopeId) {
        for scope in self.program.lexical_scopes(scope) {
            if self.active_scopes.insert(scope) {
                let imports = self.traits.unknown_imports(self.program, scope);
                self.mark_all(imports);
            }
        }
    }
}
