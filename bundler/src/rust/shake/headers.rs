//! Works out which trait and which type each impl is for, as far as name resolution can tell without type inference.

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::rust::context::{CrateId, Name};
use crate::rust::expand::resolve::{Found, Namespace, Node, NodeId, NodeKind, ResolvedProgram, ScopeId, Target};
use crate::rust::syntax::grammar;
use crate::rust::syntax::item::{ImplHeader, generic_names, split_typed};
use crate::rust::syntax::token::{Token, TokenKind, TokenSlice, is_primitive};
use crate::rust::syntax::use_tree::SimplePath;

const MAX_ALIAS_DEPTH: usize = 32;

/// The trait and the self type of one impl, after name resolution.
pub struct ResolvedHeader {
    /// The struct, enum or trait of the bundle that the impl is for, or `None` for any other type. There are several if
    /// undecided `cfg`s choose among definitions.
    pub self_type: Option<Vec<NodeId>>,
    /// Whether the impl is for a primitive type, such as `u8`.
    pub is_standard_type: bool,
    /// The implemented trait, if the bundle defines it. There are several if undecided `cfg`s choose among definitions.
    pub traits: Vec<NodeId>,
    /// The name of the implemented trait, if the bundle does not define it. The name is `""` for a trait of an unread
    /// crate.
    pub outside_trait: Option<Name>,
}

impl ResolvedHeader {
    fn of(program: &ResolvedProgram<'_>, node: &Node) -> Self {
        let ImplHeader { generics, trait_path, self_type } = ImplHeader::parse(node.item().header());
        let is_hidden = |name: Name| program.lookup(node.scope, name, Namespace::Type).nodes().next().is_some();
        let mut header = Self {
            self_type: head_type(program, node.scope, self_type, &generic_names(generics), 0),
            is_standard_type: matches!(self_type, [only] if is_primitive(only.text) && !is_hidden(only.text)),
            traits: Vec::new(),
            outside_trait: None,
        };
        let Some(path) = trait_path.map(SimplePath::at_start_of) else { return header };
        let found = program.resolve_path(node.scope, &path, Namespace::Type);
        let is_own = |target: &Target| matches!(target, Target::Node(node) if matches!(program.nodes[*node].what, NodeKind::Trait));
        header.traits = found.nodes().collect();
        if found.targets.is_empty() || !found.targets.iter().all(is_own) {
            header.outside_trait = Some(match found.targets[..] {
                [Target::Outside(None, name)] => name,
                [Target::Outside(Some(_), _)] => "",
                _ => path.last_name(),
            });
        }
        header
    }

    pub fn is_inherent(&self) -> bool {
        self.traits.is_empty() && self.outside_trait.is_none()
    }

    /// Returns the trait's name and the self type. Impls that share both are rivals, among which rustc has to choose.
    fn rivalry(&self, program: &ResolvedProgram<'_>) -> (Name, Option<NodeId>) {
        let name = self.outside_trait.or(self.traits.first().map(|&own| program.nodes[own].name));
        (name.unwrap_or_default(), self.self_type.as_ref().map(|types| types[0]))
    }
}

pub struct Headers {
    of_impl: FxHashMap<NodeId, ResolvedHeader>,
    rivals: FxHashMap<(Name, Option<NodeId>), usize>,
    /// The types that implement `Deref`, and so may have the methods of other types.
    with_deref: FxHashSet<NodeId>,
    /// Whether some `Deref` impl has an unknown self type, as `impl Deref for ty!()` has. Any type may then implement
    /// `Deref`.
    has_unplaced_deref: bool,
    /// For each crate, the crates whose items it can reach: itself and its transitive dependencies.
    sees: IndexVec<CrateId, FxHashSet<CrateId>>,
}

impl Headers {
    pub fn index(program: &ResolvedProgram<'_>) -> Self {
        let seen_by = |krate| program.root_of(krate).into_iter().flat_map(|_| program.graph.closure(krate)).collect();
        let mut headers = Self {
            of_impl: FxHashMap::default(),
            rivals: FxHashMap::default(),
            with_deref: FxHashSet::default(),
            has_unplaced_deref: false,
            sees: program.crates.indices().map(seen_by).collect(),
        };
        for (id, node) in program.nodes.iter().filter(|(_, node)| matches!(node.what, NodeKind::Impl)) {
            let header = ResolvedHeader::of(program, node);
            *headers.rivals.entry(header.rivalry(program)).or_default() += 1;
            if header.outside_trait == Some("Deref") {
                headers.with_deref.extend(header.self_type.iter().flatten());
                headers.has_unplaced_deref |= header.self_type.is_none();
            }
            headers.of_impl.insert(id, header);
        }
        headers
    }

    pub fn get(&self, node: NodeId) -> Option<&ResolvedHeader> {
        self.of_impl.get(&node)
    }

    /// Returns the header of the innermost impl around a node, which determines what `Self` means there.
    pub fn around(&self, program: &ResolvedProgram<'_>, node: NodeId) -> Option<&ResolvedHeader> {
        self.get(program.impl_or_trait_around(node)?)
    }

    pub fn has_rivals(&self, program: &ResolvedProgram<'_>, header: &ResolvedHeader) -> bool {
        self.rivals[&header.rivalry(program)] > 1
    }

    pub fn may_deref(&self, ty: NodeId) -> bool {
        self.has_unplaced_deref || self.with_deref.contains(&ty)
    }

    pub fn sees(&self, viewer: CrateId, krate: CrateId) -> bool {
        self.sees[viewer].contains(&krate)
    }
}

impl std::ops::Index<NodeId> for Headers {
    type Output = ResolvedHeader;

    fn index(&self, node: NodeId) -> &ResolvedHeader {
        &self.of_impl[&node]
    }
}

/// Returns the type of a struct's field, if it is a type that the bundle defines or a reference to one.
pub fn field_type(program: &ResolvedProgram<'_>, owner: NodeId, field: Name) -> Option<Vec<NodeId>> {
    let node = &program.nodes[owner];
    let fields = node.item().body().filter(|_| matches!(node.what, NodeKind::Struct))?;
    let generics = generic_names(node.item().generics());
    let mut types = Vec::new();
    for declaration in split_typed(fields.inner()) {
        let start = grammar::attributes(declaration);
        let declaration = &declaration[start + grammar::visibility(&declaration[start..])..];
        if declaration.first().is_some_and(|name| name.name() == field) {
            types.extend(head_type(program, node.scope, declaration.get(2..)?, &generics, 0)?);
        }
    }
    Some(types).filter(|types| !types.is_empty())
}

/// Whether `name` is a generic parameter of the node or of an item around it, and so shadows any type of that name.
pub fn is_generic_parameter(program: &ResolvedProgram<'_>, id: NodeId, name: Name) -> bool {
    let mut parameters = program.ancestry(id).flat_map(|node| generic_names(program.nodes[node].item().generics()));
    parameters.any(|parameter| parameter.text == name)
}

/// Resolves the outermost named type of `ty` to the bundle's definitions, such as `Graph` for `&'a mut Graph<N, E>`.
fn head_type(
    program: &ResolvedProgram<'_>,
    scope: ScopeId,
    ty: &[Token],
    generics: &[&Token],
    depth: usize,
) -> Option<Vec<NodeId>> {
    let is_prefix =
        |token: &Token| matches!(token.text, "&" | "&&" | "mut" | "dyn") || token.kind == TokenKind::Lifetime;
    let ty = &ty[ty.iter().position(|token| !is_prefix(token))?..];
    let length = grammar::simple_path(ty).filter(|&length| matches!(ty.text(length), "" | "<" | "<<" | "+"))?;
    let path = SimplePath::of(&ty[..length]);
    let is_generic = generics.iter().any(|name| name.text == path.segments[0].text);
    let found = program.resolve_path(scope, &path, Namespace::Type);
    if is_generic || found.associated.is_some() { None } else { through_aliases(program, &found, depth) }
}

/// Returns the structs, enums and traits that a resolved path means, following aliases. Returns `None` if it may also
/// mean anything that the bundle does not define.
pub fn nominal_types(program: &ResolvedProgram<'_>, found: &Found) -> Option<Vec<NodeId>> {
    through_aliases(program, found, 0)
}

fn through_aliases(program: &ResolvedProgram<'_>, found: &Found, depth: usize) -> Option<Vec<NodeId>> {
    let mut types = Vec::new();
    for target in &found.targets {
        let Target::Node(id) = *target else { return None };
        let node = &program.nodes[id];
        match node.what {
            NodeKind::Struct | NodeKind::Enum(_) | NodeKind::Trait => types.push(id),
            NodeKind::Alias if depth < MAX_ALIAS_DEPTH => {
                let generics = node.item().generics();
                let rest = node.item().header().get(1 + generics.len()..)?;
                let aliased = rest.get(1..).filter(|_| rest.text(0) == "=")?;
                types.extend(head_type(program, node.scope, aliased, &generic_names(generics), depth + 1)?);
            }
            _ => return None,
        }
    }
    Some(types).filter(|types| !types.is_empty())
}

/// Returns the possible definitions of each type in `tokens` that the bundle defines.
pub fn types_in(
    program: &ResolvedProgram<'_>,
    scope: ScopeId,
    tokens: &[Token],
    generics: &[&Token],
) -> Vec<Vec<NodeId>> {
    // An impl is kept only once the returned types are live. `<A as B>::C` and `m!(A)` may be any type at all, and may
    // be used while `A` is not, so nothing is returned for them.
    if tokens.any_deep(|token| matches!(token.text, "as" | "!" | "{" | ";")) {
        return Vec::new();
    }
    let mut types = Vec::new();
    tokens.walk_lists(&mut |list| {
        for start in (0..list.len()).filter(|&start| list.before(start) != "::") {
            if let Some(length) =
                grammar::simple_path(&list[start..]).filter(|&length| list.text(start + length) != "=")
            {
                types.extend(head_type(program, scope, &list[start..start + length], generics, 0));
            }
        }
    });
    types
}

/// Returns the members written directly in an impl or a trait, and those that its macro calls define.
pub fn members_of(program: &ResolvedProgram<'_>, owner: NodeId) -> Vec<NodeId> {
    let within = |&child: &NodeId| match program.nodes[child].what {
        NodeKind::Member => vec![child],
        NodeKind::Call(_) => members_of(program, child),
        _ => Vec::new(),
    };
    program.nodes[owner].children.iter().flat_map(within).collect()
}
