//! Which of the withheld impls and methods the compiler's errors ask for.
//!
//! A wrong guess costs bytes or another round, and where nothing is understood everything is put back.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::Liveness;
use super::bounds::Bounds;
use super::clues::{Clue, Complaint, SHAPES};
use super::headers::{Headers, nominal_types};
use super::members::members_of;
use crate::rust::context::Name;
use crate::rust::expand::resolve::{Namespace, NodeId, Program, ScopeId, Target, What};
use crate::rust::syntax::grammar;
use crate::rust::syntax::item::{ImplHeader, generic_names};
use crate::rust::syntax::standard_macros::derived_method;
use crate::rust::syntax::token::{Kind, Token, TokenSlice};
use crate::rust::syntax::use_tree::Path;

const MAX_ALIAS_DEPTH: usize = 8;

struct Candidate {
    id: NodeId,
    /// A method's name, or an impl's trait's.
    name: Name,
    /// The methods that an impl supplies, each with its declaration if that is in the bundle.
    methods: Vec<(Name, Option<NodeId>)>,
    self_type: Vec<Name>,
    trait_arguments: Vec<Name>,
    references: usize,
    is_for_own_type: bool,
}

/// How closely a candidate has to fit a clue.
#[derive(Clone, Copy)]
enum Fit {
    Exact,
    NameAndType,
    Name,
    Type,
}

const FITS: [Fit; 4] = [Fit::Exact, Fit::NameAndType, Fit::Name, Fit::Type];

impl Liveness {
    /// One error often causes others. So a loose fit waits until its error comes again, or there is nothing better.
    pub fn wanted_by(&self, program: &Program<'_>, complaints: &[Complaint<'_>]) -> BTreeSet<NodeId> {
        let headers = Headers::index(program);
        let describe = |id: NodeId| Candidate::of(program, &headers, id);
        let (candidates, bounds) = (Vec::from_iter(self.withheld().map(describe)), Bounds::index(program, &headers));
        let present: Vec<_> = self
            .nodes(program)
            .filter(|(_, node)| matches!(node.what, What::Impl))
            .map(|(id, _)| describe(id))
            .collect();
        let answer = |complaint: &Complaint<'_>, fits: &[Fit]| {
            let clues = complaint.clues();
            let mut answers = fits.iter().flat_map(|&fit| clues.iter().map(move |clue| (clue, fit)));
            answers.find_map(|(clue, fit)| Some(clue.best_of(&candidates, fit)).filter(|best| !best.is_empty()))
        };
        let mut wanted = BTreeSet::new();
        for complaint in complaints {
            for bound in complaint.unmet_bounds() {
                wanted.extend(bound.impls_behind(&bounds, &candidates, &present));
            }
            if complaint.is_direct() {
                wanted
                    .extend(answer(complaint, &FITS[..if complaint.is_repeated { 3 } else { 1 }]).unwrap_or_default());
            }
        }
        for fit in FITS {
            if wanted.is_empty() {
                wanted.extend(complaints.iter().filter_map(|complaint| answer(complaint, &[fit])).flatten());
            }
        }
        if wanted.is_empty() {
            let clues: Vec<_> = complaints.iter().flat_map(Complaint::clues).collect();
            let traits = bounds.closure(|name| clues.iter().any(|clue| clue.has(name)));
            wanted.extend(
                candidates.iter().filter(|candidate| traits.contains(candidate.name)).map(|candidate| candidate.id),
            );
        }
        if wanted.is_empty() {
            return self.withheld().collect();
        }
        self.with_derives_of_fields(program, wanted)
    }

    /// A derive needs the same one on the types of its fields, which would otherwise take a round for each level.
    fn with_derives_of_fields(&self, program: &Program<'_>, mut wanted: BTreeSet<NodeId>) -> BTreeSet<NodeId> {
        let mut pending: Vec<_> =
            wanted.iter().copied().filter(|&id| matches!(program.nodes[id].what, What::Derive)).collect();
        while let Some(derive) = pending.pop() {
            let ty = &program.nodes[program.owner(derive)];
            let paths = Path::all_in(&ty.item().tokens[ty.item().anchor..]);
            let found = paths.iter().map(|path| program.resolve_path(ty.scope, path, Namespace::Type));
            let types: Vec<NodeId> = found.filter_map(|found| nominal_types(program, &found)).flatten().collect();
            for &sibling in types.iter().flat_map(|&field| &program.nodes[field].children) {
                let is_same =
                    program.nodes[sibling].name == program.nodes[derive].name && self.withheld.contains(&sibling);
                if is_same && !self.has(sibling) && wanted.insert(sibling) {
                    pending.push(sibling);
                }
            }
        }
        wanted
    }
}

impl Clue<'_> {
    /// Of each trait behind a bound, the impl that fits its type, unless one that is `present` fits as well.
    fn impls_behind(&self, bounds: &Bounds, candidates: &[Candidate], present: &[Candidate]) -> Vec<NodeId> {
        let mut traits = bounds.closure(|name| self.has(name));
        traits.extend(candidates.iter().map(|candidate| candidate.name).filter(|name| self.has(name)));
        let mut wanted = Vec::new();
        for name in traits {
            let fits = |candidate: &&Candidate| {
                candidate.name == name && self.has_all(&candidate.self_type) && self.has_all(&candidate.trait_arguments)
            };
            let nearest =
                |among: &[Candidate]| among.iter().filter(fits).map(|candidate| self.distance_to(candidate)).min();
            let (withheld, present) = (nearest(candidates), nearest(present));
            if present.is_none() || withheld < present {
                let is_nearest = |candidate: &&Candidate| Some(self.distance_to(candidate)) == withheld;
                wanted.extend(candidates.iter().filter(fits).filter(is_nearest).map(|candidate| candidate.id));
            }
        }
        wanted
    }

    fn has_all(&self, names: &[Name]) -> bool {
        names.iter().all(|name| self.has(name))
    }

    fn best_of(&self, candidates: &[Candidate], fit: Fit) -> Vec<NodeId> {
        let fits = |candidate: &&Candidate| {
            let is_named = self.has(candidate.name) || self.methods_of(candidate).next().is_some();
            match fit {
                Fit::Exact => {
                    is_named && self.has_all(&candidate.self_type) && self.has_all(&candidate.trait_arguments)
                }
                Fit::NameAndType => is_named && self.has_all(&candidate.self_type),
                Fit::Name => is_named,
                Fit::Type => candidate.is_for_own_type && self.has_all(&candidate.self_type),
            }
        };
        let distance = |candidate: &Candidate| matches!(fit, Fit::Exact).then(|| self.distance_to(candidate));
        let fitting: Vec<&Candidate> = candidates.iter().filter(fits).collect();
        let least = fitting.iter().map(|candidate| distance(candidate)).min();
        let mut best = Vec::new();
        for candidate in fitting.into_iter().filter(|candidate| Some(distance(candidate)) == least) {
            best.push(candidate.id);
            best.extend(self.methods_of(candidate).flatten());
        }
        best
    }

    /// A candidate is nearer if it is named itself, and not just a method of it; then if it accounts for more types.
    fn distance_to(&self, candidate: &Candidate) -> impl Ord + use<> {
        let Candidate { self_type, trait_arguments, references, .. } = candidate;
        // The compiler writes `Add<T> for T` as `Add`.
        let types =
            if self_type == trait_arguments { self_type.clone() } else { [&self_type[..], trait_arguments].concat() };
        let distinct = BTreeSet::from_iter(&types);
        let miscount = |name: &&Name| types.iter().filter(|other| other == name).count().abs_diff(self.count(name));
        let is_blanket = self_type.is_empty() && *references == 0;
        let references_apart = if is_blanket { 0 } else { references.abs_diff(self.references) };
        let counts_apart = distinct.iter().map(miscount).sum::<usize>();
        (!self.has(candidate.name), Reverse(distinct.len()), references_apart, counts_apart, trait_arguments.is_empty())
    }

    /// The declaration of each method of the candidate that is named here.
    fn methods_of(&self, candidate: &Candidate) -> impl Iterator<Item = Option<NodeId>> {
        candidate.methods.iter().filter(|(name, _)| self.has(name)).map(|&(_, declaration)| declaration)
    }
}

impl Candidate {
    fn of(program: &Program<'_>, headers: &Headers, id: NodeId) -> Self {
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
        if let What::Derive = program.nodes[id].what {
            candidate.is_for_own_type = true;
            candidate.self_type.push(program.nodes[program.owner(id)].name);
            candidate
                .methods
                .extend(derived_method(candidate.name).filter(|name| !name.is_empty()).map(|name| (name, None)));
            return candidate;
        }
        let owner = if headers.get(id).is_some() { id } else { program.owner(id) };
        let (node, Some(header)) = (&program.nodes[owner], headers.get(owner)) else { return candidate };
        let ImplHeader { generics, trait_path, self_type } = ImplHeader::parse(node.item().header());
        let path = trait_path.unwrap_or_default();
        let arguments = &path[grammar::simple_path(path).unwrap_or(0)..];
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
            _ => Path::at_start_of(path).segments.last().map_or("", Token::name),
        };
        let declared = header.traits.iter().flat_map(|&own| members_of(program, own));
        candidate.methods.extend(declared.map(|member| (program.nodes[member].name, Some(member))));
        let own = members_of(program, id).into_iter().filter(|&member| program.nodes[member].is_function());
        candidate.methods.extend(own.map(|member| (program.nodes[member].name, None)));
        candidate
    }
}

/// The types in `tokens`, by the names that the compiler prints.
fn type_names(program: &Program<'_>, scope: ScopeId, tokens: &[Token], generics: &[Token], depth: usize) -> Vec<Name> {
    let (parameters, mut names) = (generic_names(generics), Vec::new());
    // A macro may make any type.
    if tokens.any_deep(|token| token.text == "!") {
        return names;
    }
    tokens.walk(&mut |token| {
        if token.kind == Kind::Literal || SHAPES.contains(&token.text) {
            names.push(token.text);
        }
    });
    for path in Path::all_in(tokens) {
        let (Some(first), Some(last)) = (path.segments.first(), path.segments.last()) else { continue };
        if first.text == "Self" || parameters.iter().any(|parameter| parameter.text == first.text) {
            continue;
        }
        match program.resolve_path(scope, &path, Namespace::Type).targets.first() {
            Some(&Target::Node(id)) if matches!(program.nodes[id].what, What::Alias) && depth < MAX_ALIAS_DEPTH => {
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
