//! Works out from rustc's errors which of the impls and methods that were left out have to be restored.
//!
//! A wrong guess costs only bytes or another compile. If no error is understood, everything is restored.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::Liveness;
use super::bounds::ImplBounds;
use super::candidate::Candidate;
use super::clues::{Clue, Complaint};
use super::headers::{Headers, nominal_types};
use crate::rust::context::Name;
use crate::rust::expand::resolve::{Namespace, NodeId, NodeKind, ResolvedProgram};
use crate::rust::syntax::use_tree::SimplePath;

/// How closely a withheld impl or method has to match the names that an error quotes, from strictest to loosest.
#[derive(Clone, Copy)]
enum Closeness {
    Exact,
    NameAndType,
    Name,
    Type,
}

impl Liveness {
    /// Returns the withheld impls and methods that rustc's errors appear to ask for. One error often causes others, so
    /// a loose match is used only if its error recurs or nothing matches better.
    pub fn wanted_by(&self, program: &ResolvedProgram<'_>, complaints: &[Complaint<'_>]) -> BTreeSet<NodeId> {
        let headers = Headers::index(program);
        let describe = |id: NodeId| Candidate::of(program, &headers, id);
        let (candidates, bounds) =
            (Vec::from_iter(self.withheld().map(describe)), ImplBounds::index(program, &headers));
        let present: Vec<_> = self
            .nodes(program)
            .filter(|(_, node)| matches!(node.what, NodeKind::Impl))
            .map(|(id, _)| describe(id))
            .collect();
        let answer = |complaint: &Complaint<'_>, fits: &[Closeness]| {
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
                let fits: &[Closeness] = if complaint.is_repeated {
                    &[Closeness::Exact, Closeness::NameAndType, Closeness::Name]
                } else {
                    &[Closeness::Exact]
                };
                wanted.extend(answer(complaint, fits).unwrap_or_default());
            }
        }
        for fit in [Closeness::Exact, Closeness::NameAndType, Closeness::Name, Closeness::Type] {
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

    /// Adds, for each wanted derive, the same derive on the types of its fields, transitively. Each level of nesting
    /// would otherwise cost another compile.
    fn with_derives_of_fields(&self, program: &ResolvedProgram<'_>, mut wanted: BTreeSet<NodeId>) -> BTreeSet<NodeId> {
        let mut pending: Vec<_> =
            wanted.iter().copied().filter(|&id| matches!(program.nodes[id].what, NodeKind::Derive)).collect();
        while let Some(derive) = pending.pop() {
            let ty = &program.nodes[program.owner(derive)];
            let paths = SimplePath::all_in(&ty.item().tokens[ty.item().anchor..]);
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
    /// Returns the withheld impls that could satisfy an unmet bound. For each trait that the bound depends on, it picks
    /// the impls closest to the bound's type, unless an impl in `present` matches as well.
    fn impls_behind(&self, bounds: &ImplBounds, candidates: &[Candidate], present: &[Candidate]) -> Vec<NodeId> {
        let mut traits = bounds.closure(|name| self.has(name));
        traits.extend(candidates.iter().map(|candidate| candidate.name).filter(|name| self.has(name)));
        let mut wanted = Vec::new();
        for name in traits {
            // The error does not show the arguments of a trait that the bound needs only indirectly, so any match with
            // the quoted words would be chance. An impl of such a trait fits only if its arguments occur in its self
            // type.
            let arguments_fit = |Candidate { self_type, trait_arguments, .. }: &Candidate| {
                if self.has(name) {
                    self.has_all(trait_arguments)
                } else {
                    trait_arguments.iter().all(|argument| self_type.contains(argument))
                }
            };
            let fits = |candidate: &&Candidate| {
                candidate.name == name && self.has_all(&candidate.self_type) && arguments_fit(candidate)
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

    fn best_of(&self, candidates: &[Candidate], fit: Closeness) -> Vec<NodeId> {
        let fits = |candidate: &&Candidate| {
            let is_named = self.has(candidate.name) || self.methods_of(candidate).next().is_some();
            match fit {
                Closeness::Exact => {
                    is_named && self.has_all(&candidate.self_type) && self.has_all(&candidate.trait_arguments)
                }
                Closeness::NameAndType => is_named && self.has_all(&candidate.self_type),
                Closeness::Name => is_named,
                Closeness::Type => candidate.is_for_own_type && self.has_all(&candidate.self_type),
            }
        };
        let distance = |candidate: &Candidate| matches!(fit, Closeness::Exact).then(|| self.distance_to(candidate));
        let fitting: Vec<&Candidate> = candidates.iter().filter(fits).collect();
        let least = fitting.iter().map(|candidate| distance(candidate)).min();
        let mut best = Vec::new();
        for candidate in fitting.into_iter().filter(|candidate| Some(distance(candidate)) == least) {
            best.push(candidate.id);
            best.extend(self.methods_of(candidate).flatten());
        }
        best
    }

    /// Ranks how well a candidate matches this clue, the lowest value being the best. A candidate whose own name is
    /// quoted beats one matched only by a method, and after that, one that accounts for more types wins.
    fn distance_to(&self, candidate: &Candidate) -> impl Ord + use<> {
        let Candidate { self_type, trait_arguments, references, .. } = candidate;
        // rustc prints `Add<T>` for the type `T` as plain `Add`, so the type is counted only once.
        let types =
            if self_type == trait_arguments { self_type.clone() } else { [&self_type[..], trait_arguments].concat() };
        let distinct = BTreeSet::from_iter(&types);
        let miscount = |name: &&Name| types.iter().filter(|other| other == name).count().abs_diff(self.count(name));
        let is_blanket = self_type.is_empty() && *references == 0;
        let references_apart = if is_blanket { 0 } else { references.abs_diff(self.references) };
        let counts_apart = distinct.iter().map(miscount).sum::<usize>();
        (!self.has(candidate.name), Reverse(distinct.len()), references_apart, counts_apart, trait_arguments.is_empty())
    }

    /// Iterates over the candidate's methods that this clue quotes, yielding each one's trait declaration if it has
    /// one.
    fn methods_of(&self, candidate: &Candidate) -> impl Iterator<Item = Option<NodeId>> {
        candidate.methods.iter().filter(|(name, _)| self.has(name)).map(|&(_, declaration)| declaration)
    }
}
