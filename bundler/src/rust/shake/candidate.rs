//! Describes an impl, a derive or a method by the names that rustc's error would quote if it were missing.

use super::clues::SHAPES;
use super::headers::{Headers, members_of};
use crate::rust::context::Name;
use crate::rust::expand::resolve::{Namespace, NodeId, NodeKind, ResolvedProgram, ScopeId, Target};
use crate::rust::syntax::item::{ImplHeader, generic_names};
use crate::rust::syntax::standard_macros::derived_method;
use crate::rust::syntax::token::{Token, TokenKind, TokenSlice};
use crate::rust::syntax::use_tree::SimplePath;

const MAX_ALIAS_DEPTH: usize = 8;

pub struct Candidate {
    pub id: NodeId,
    /// The name of the method, or of the trait that the impl or derive implements.
    pub name: Name,
    /// The methods that an impl supplies, each with its declaration in the trait if that trait is in the bundle.
    pub methods: Vec<(Name, Option<NodeId>)>,
    pub self_type: Vec<Name>,
    pub trait_arguments: Vec<Name>,
    pub references: usize,
    pub is_for_own_type: bool,
}

impl Candidate {
    pub fn of(program: &ResolvedProgram<'_>, headers: &Headers, id: NodeId) -> Self {
        let (self_type, trait_arguments, methods) = Default::default();
        let mut candidate = Self {
            id,
            name: program.nodes[id].name,
            methods,
            self_type,
            trait_arguments,
            references: 0,
            is_for_own_type: false,
        };
        if let NodeKind::Derive = program.nodes[id].what {
            candidate.is_for_own_type = true;
            candidate.self_type.push(program.nodes[program.owner(id)].name);
            candidate
                .methods
                .extend(derived_method(candidate.name).filter(|name| !name.is_empty()).map(|name| (name, None)));
            return candidate;
        }
        let owner = if headers.get(id).is_some() { id } else { program.owner(id) };
        let (node, Some(header)) = (&program.nodes[owner], headers.get(owner)) else { return candidate };
        let written = ImplHeader::parse(node.item().header());
        let (generics, self_type, arguments) = (written.generics, written.self_type, written.trait_arguments());
        candidate.self_type = type_names(program, node.scope, self_type, generics, 0);
        if owner != id {
            return candidate;
        }
        candidate.is_for_own_type = header.self_type.is_some();
        candidate.trait_arguments = type_names(program, node.scope, arguments, generics, 0);
        candidate.references = self_type.iter().chain(arguments).filter(|token| token.text == "&").count();
        candidate.name = match (header.traits.first(), header.outside_trait) {
            (Some(&own), _) => program.nodes[own].name,
            (None, Some(name)) if !name.is_empty() => name,
            _ => SimplePath::at_start_of(written.trait_path.unwrap_or_default()).last_name(),
        };
        let declared = header.traits.iter().flat_map(|&own| members_of(program, own));
        candidate.methods.extend(declared.map(|member| (program.nodes[member].name, Some(member))));
        let own = members_of(program, id).into_iter().filter(|&member| program.nodes[member].is_function());
        candidate.methods.extend(own.map(|member| (program.nodes[member].name, None)));
        candidate
    }
}

/// Returns the names of the types in `tokens` as rustc prints them, with aliases and renamed imports resolved.
fn type_names(
    program: &ResolvedProgram<'_>,
    scope: ScopeId,
    tokens: &[Token],
    generics: &[Token],
    depth: usize,
) -> Vec<Name> {
    let (parameters, mut names) = (generic_names(generics), Vec::new());
    // A macro in type position may expand to any type, so no name is certain.
    if tokens.any_deep(|token| token.text == "!") {
        return names;
    }
    tokens.walk(&mut |token| {
        if token.kind == TokenKind::Literal || SHAPES.contains(&token.text) {
            names.push(token.text);
        }
    });
    for path in SimplePath::all_in(tokens) {
        let (Some(first), Some(last)) = (path.segments.first(), path.segments.last()) else { continue };
        if first.text == "Self" || parameters.iter().any(|parameter| parameter.text == first.text) {
            continue;
        }
        match program.resolve_path(scope, &path, Namespace::Type).targets.first() {
            Some(&Target::Node(id)) if matches!(program.nodes[id].what, NodeKind::Alias) && depth < MAX_ALIAS_DEPTH => {
                let alias = &program.nodes[id];
                let aliased = alias.item().header().rsplit(|token| token.text == "=").next().unwrap_or_default();
                names.extend(type_names(program, alias.scope, aliased, alias.item().generics(), depth + 1));
            }
            Some(&Target::Node(id)) => names.push(program.nodes[id].name),
            Some(&Target::Outside(_, name)) => names.push(name),
            _ => names.push(last.name()),
        }
    }
    names
}
