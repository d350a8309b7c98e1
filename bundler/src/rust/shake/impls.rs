//! When an impl is needed. Nothing names an impl: it is needed as soon as its trait and its type both exist.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Marker, standard};
use crate::rust::resolve::{Call, Found, Namespace, NodeId, Program, ScopeId, Target, What};
use crate::rust::syntax::grammar;
use crate::rust::syntax::item::{ImplHeader, generic_names, split_typed};
use crate::rust::syntax::token::{CrateId, Name, Token, TokenSlice, is_primitive};
use crate::rust::syntax::use_tree::Path;

const MAX_ALIAS_DEPTH: usize = 32;

pub struct Header {
    /// The bundle's own struct, enum or trait that the impl is for. There are several under conditions.
    pub self_type: Option<Vec<NodeId>>,
    /// Whether it is for a primitive type instead.
    pub is_standard_type: bool,
    /// The bundle's own trait that it implements.
    pub traits: Vec<NodeId>,
    /// Or the name of a trait from outside.
    pub outside_trait: Option<Name>,
}

impl Header {
    pub fn is_inherent(&self) -> bool {
        self.traits.is_empty() && self.outside_trait.is_none()
    }
}

pub struct Impls {
    pub headers: FxHashMap<NodeId, Header>,
    /// How many impls there are of each trait for each type.
    counts: FxHashMap<(Name, Option<NodeId>), usize>,
    /// The types that can be dereferenced, and so have other types' methods.
    pub with_deref: FxHashSet<NodeId>,
    /// Whether one crate can name another's items, by index.
    sees: Vec<FxHashSet<CrateId>>,
    /// Impls of standard traits that wait for a sign that the trait is used.
    dormant: FxHashMap<Name, Vec<NodeId>>,
    signs: FxHashSet<(Name, CrateId)>,
}

impl Impls {
    pub fn index(program: &Program<'_>) -> Self {
        let sees = (0..program.crates.len())
            .map(|krate| program.root_of(krate).map(|_| program.graph.closure(krate)).into_iter().flatten().collect())
            .collect();
        let mut impls = Self {
            headers: FxHashMap::default(),
            counts: FxHashMap::default(),
            with_deref: FxHashSet::default(),
            sees,
            dormant: FxHashMap::default(),
            signs: FxHashSet::default(),
        };
        for (id, node) in program.nodes.iter().enumerate().filter(|(_, node)| matches!(node.what, What::Impl)) {
            let ImplHeader { generics, trait_path, self_type } = ImplHeader::parse(node.item().header());
            let is_standard_type = matches!(self_type, [only] if is_primitive(only.text) && program.lookup(node.scope, only.text, Namespace::Type).nodes().next().is_none());
            let self_type = head_type(program, node.scope, self_type, &generic_names(generics), 0);
            let path = trait_path.map(|path| Path::of(&path[..grammar::simple_path(path).unwrap_or(0)]));
            let found =
                path.as_ref().map(|path| program.resolve_path(node.scope, path, Namespace::Type)).unwrap_or_default();
            let is_own = |target: &Target| matches!(target, Target::Node(node) if matches!(program.nodes[*node].what, What::Trait));
            let name = path.map(|path| match found.targets[..] {
                [Target::Outside(None, name)] => name,
                [Target::Outside(Some(_), _)] => "",
                _ => path.segments.last().map_or("", Token::name),
            });
            let outside_trait = name.filter(|_| found.targets.is_empty() || !found.targets.iter().all(is_own));
            *impls.counts.entry((name.unwrap_or_default(), self_type.as_ref().map(|types| types[0]))).or_default() += 1;
            if outside_trait == Some("Deref") {
                impls.with_deref.extend(self_type.iter().flatten());
            }
            impls
                .headers
                .insert(id, Header { self_type, is_standard_type, traits: found.nodes().collect(), outside_trait });
        }
        impls
    }

    pub fn sees(&self, viewer: CrateId, krate: CrateId) -> bool {
        self.sees[viewer].contains(&krate)
    }

    /// What `Self` is in this node, if it is one of the bundle's own types.
    pub fn self_type(&self, program: &Program<'_>, id: NodeId) -> Option<Vec<NodeId>> {
        let around = program.ancestry(id).find(|&node| matches!(program.nodes[node].what, What::Impl | What::Trait))?;
        self.headers.get(&around)?.self_type.clone()
    }

    /// The bundle's own types that a path means, if that is all that it means.
    pub fn nominal(&self, program: &Program<'_>, found: &Found) -> Option<Vec<NodeId>> {
        nominal(program, found, 0)
    }

    /// The type of a field, if it is one of the bundle's own or a reference to one.
    pub fn field_type(&self, program: &Program<'_>, owner: NodeId, field: Name) -> Option<Vec<NodeId>> {
        let node = &program.nodes[owner];
        let (item, mut found) = (node.item(), None);
        let generics =
            item.header().get(1..).and_then(|rest| Some(&rest[..grammar::angles(rest)?])).unwrap_or_default();
        for declaration in split_typed(item.body().filter(|_| matches!(node.what, What::Struct))?.inner()) {
            let start = grammar::attributes(declaration);
            let declaration = &declaration[start + grammar::visibility(&declaration[start..])..];
            if declaration.first().is_some_and(|name| name.name() == field) {
                let types = head_type(program, node.scope, declaration.get(2..)?, &generic_names(generics), 0)?;
                found.get_or_insert_with(Vec::new).extend(types);
            }
        }
        found
    }
}

/// A generic parameter hides any type of the same name.
pub fn is_generic_parameter(program: &Program<'_>, id: NodeId, name: Name) -> bool {
    program.ancestry(id).map(|node| program.nodes[node].item()).any(|item| {
        let rest = item.header().get(usize::from(item.name().is_some())..).unwrap_or_default();
        generic_names(&rest[..grammar::angles(rest).unwrap_or(0)]).iter().any(|parameter| parameter.text == name)
    })
}

/// `Graph` for `&'a mut Graph<N, E>`.
fn head_type(
    program: &Program<'_>,
    scope: ScopeId,
    ty: &[Token],
    generics: &[&Token],
    depth: usize,
) -> Option<Vec<NodeId>> {
    let is_prefix = |token: &Token| matches!(token.text, "&" | "&&" | "mut" | "dyn") || token.text.starts_with('\'');
    let ty = &ty[ty.iter().position(|token| !is_prefix(token))?..];
    let length = grammar::simple_path(ty).filter(|&length| matches!(ty.text(length), "" | "<" | "<<" | "+"))?;
    let path = Path::of(&ty[..length]);
    let is_generic = generics.iter().any(|name| name.text == path.segments[0].text);
    let found = program.resolve_path(scope, &path, Namespace::Type);
    if is_generic || found.associated.is_some() { None } else { nominal(program, &found, depth) }
}

fn nominal(program: &Program<'_>, found: &Found, depth: usize) -> Option<Vec<NodeId>> {
    let mut types = Vec::new();
    for target in &found.targets {
        let Target::Node(id) = *target else { return None };
        let node = &program.nodes[id];
        match node.what {
            What::Struct | What::Enum(_) | What::Trait => types.push(id),
            What::Alias if depth < MAX_ALIAS_DEPTH => {
                let header = node.item().header().get(1..)?;
                let (generics, rest) = header.split_at(grammar::angles(header).unwrap_or(0));
                let aliased = rest.get(1..).filter(|_| rest.text(0) == "=")?;
                types.extend(head_type(program, node.scope, aliased, &generic_names(generics), depth + 1)?);
            }
            _ => return None,
        }
    }
    Some(types).filter(|types| !types.is_empty())
}

/// Each of the bundle's own types that is written in `tokens`.
fn types_in(program: &Program<'_>, scope: ScopeId, tokens: &[Token], generics: &[&Token]) -> Vec<Vec<NodeId>> {
    // `<A as B>::C` and `m!(A)` may be any type at all.
    if tokens.any_deep(|token| matches!(token.text, "as" | "!" | "{" | ";")) {
        return Vec::new();
    }
    let mut types = Vec::new();
    tokens.walk_lists(&mut |list| {
        for start in (0..list.len()).filter(|&start| list.before(start) != "::") {
            let length = grammar::simple_path(&list[start..]).filter(|&length| list.text(start + length) != "=");
            types
                .extend(length.and_then(|length| head_type(program, scope, &list[start..start + length], generics, 0)));
        }
    });
    types
}

impl Marker<'_> {
    pub(super) fn watch_impl(&mut self, id: NodeId) {
        match self.impls.headers[&id].outside_trait {
            // Its members mark it.
            _ if self.impls.headers[&id].is_inherent() => {}
            _ if self.is_for_wrapping(id) => self.impls.dormant.entry("Wrapping").or_default().push(id),
            Some(name) if standard::needs_sign(name) && self.impls.headers[&id].self_type.is_some() => {
                self.impls.dormant.entry(name).or_default().push(id)
            }
            _ => self.await_types(id),
        }
    }

    fn is_for_wrapping(&self, id: NodeId) -> bool {
        let node = &self.program.nodes[id];
        let ty = ImplHeader::parse(node.item().header()).self_type;
        let path = Path::of(&ty[..grammar::simple_path(ty).unwrap_or(0)]);
        self.program.resolve_path(node.scope, &path, Namespace::Type).targets == [Target::Outside(None, "Wrapping")]
    }

    fn await_types(&mut self, id: NodeId) {
        let (node, header) = (&self.program.nodes[id], &self.impls.headers[&id]);
        let ImplHeader { generics, trait_path, self_type } = ImplHeader::parse(node.item().header());
        let written = |tokens| types_in(self.program, node.scope, tokens, &generic_names(generics));
        let mut when: Vec<Vec<NodeId>> = header.self_type.iter().cloned().collect();
        let name =
            header.outside_trait.or(header.traits.first().map(|&own| self.program.nodes[own].name)).unwrap_or_default();
        // With only one impl to choose from, the compiler infers type arguments that no other code names.
        let has_rivals = self
            .impls
            .counts
            .get(&(name, header.self_type.as_ref().map(|types| types[0])))
            .is_some_and(|&count| count > 1);
        if header.self_type.is_none() || has_rivals {
            when.extend(written(self_type));
        }
        match header.outside_trait {
            None => when.push(header.traits.clone()),
            Some(name) if has_rivals || header.self_type.is_none() || name == "From" => {
                let path = trait_path.unwrap_or_default();
                when.extend(written(&path[grammar::simple_path(path).unwrap_or(0)..]));
            }
            Some(_) => {}
        }
        self.mark_when(when, vec![id]);
    }

    /// Takes note of a name that may be a standard trait's.
    pub(super) fn note_outside(&mut self, id: NodeId, found: &Found, written: Name) {
        let names = found
            .targets
            .iter()
            .filter_map(|target| if let Target::Outside(_, name) = target { Some(*name) } else { None });
        for name in names.chain(found.nodes().next().is_none().then_some(written)) {
            self.note_named(id, name);
        }
        if found.targets.iter().any(|target| matches!(target, Target::Outside(Some(_), _))) {
            self.wake_all();
        }
    }

    /// A bound lets generic code use the impls of crates that it cannot see. An impl's own header is no such use.
    fn note_named(&mut self, id: NodeId, name: Name) {
        let is_own_header = self.impls.headers.get(&id).is_some_and(|header| {
            let header_tokens = self.program.nodes[id].item().header();
            header.outside_trait == Some(name) && header_tokens.iter().filter(|token| token.text == name).count() <= 1
        });
        if !is_own_header {
            self.wake(name, crate::rust::graph::BINARY);
        }
    }

    /// An operator or a method reaches only the impls for types that its crate can see.
    pub(super) fn note_use(&mut self, id: NodeId, sign: Name) {
        self.wake(sign, self.program.nodes[id].krate);
    }

    fn wake(&mut self, sign: Name, viewer: CrateId) {
        if !self.impls.signs.insert((sign, viewer)) {
            return;
        }
        for name in standard::traits_behind(sign) {
            let dormant = self.impls.dormant.remove(name).unwrap_or_default();
            let (woken, left): (Vec<_>, Vec<_>) =
                dormant.into_iter().partition(|&id| self.impls.sees(viewer, self.program.nodes[id].krate));
            self.impls.dormant.insert(name, left);
            woken.into_iter().for_each(|id| self.await_types(id));
        }
    }

    /// Code that the judge provides may use any trait.
    fn wake_all(&mut self) {
        let dormant: Vec<NodeId> = self.impls.dormant.drain().flat_map(|(_, impls)| impls).collect();
        dormant.into_iter().for_each(|id| self.await_types(id));
    }

    pub(super) fn follow_call(&mut self, id: NodeId, call: &Call) {
        if !call.is_followed {
            // Pieces of a placeholder may add up to any format.
            let is_piece = |token: &Token| {
                token.text.matches('{').count() != token.text.matches('}').count() && !token.has_inner()
            };
            if self.program.standard_macro(id) == Some("concat") && call.input.inner().any_deep(is_piece) {
                self.note_use(id, "fmt");
            }
            // `write!` calls a method that it does not name.
            self.follow_associated(id, self.program.nodes[id].scope, "write_fmt", None);
            if !self.program.standard_macro(id).is_some_and(crate::rust::resolve::is_standard_macro) {
                self.wake_all();
            }
        }
    }
}
