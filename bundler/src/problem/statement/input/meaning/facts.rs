//! Facts: conditions on the layout's variables, each with the loops that quantify it, and their simplification.

use crate::problem::formula::term::{Relation, Term, TermHead};
use crate::problem::statement::input::linear::{Linear, normal};
use crate::problem::statement::input::terms::{as_element, elements, list, without_fractions};
use crate::problem::statement::sentences::logic::{all_of, any_of, folded, negated, plus, truth};

/// A condition whose `body` holds for each iteration of `loops` in which `guard` is true.
#[derive(Clone, Debug, PartialEq)]
pub struct InputFact {
    pub loops: Vec<FactLoop>,
    pub guard: Term,
    pub body: Term,
}

/// A loop of a fact, whose `index` runs over `0..count`.
#[derive(Clone, Debug, PartialEq)]
pub struct FactLoop {
    pub index: String,
    pub count: Term,
    pub origin: LoopOrigin,
}

/// The part of a constraint or of the layout that gave rise to a loop.
#[derive(Clone, Debug, PartialEq)]
pub enum LoopOrigin {
    /// The loop is for this index in the statement, such as the `i` of `A_i`.
    Index(String),
    /// The loop runs over a list that was named without its subscript.
    WholeList,
    /// The loop runs over the repetition with this index in the outline's `axes`. The name repeats there without a
    /// subscript, as the `N` of each test case does.
    Hidden(usize),
}

pub(super) fn conjuncts(term: &Term) -> Vec<&Term> {
    match term {
        Term::Node(TermHead::And, parts) => parts.iter().flat_map(conjuncts).collect(),
        _ if *term == truth(true) => Vec::new(),
        _ => vec![term],
    }
}

impl InputFact {
    pub fn always(loops: Vec<FactLoop>, body: Term) -> Self {
        Self { loops, guard: truth(true), body }
    }

    pub fn is_guarded(&self) -> bool {
        self.guard != truth(true)
    }

    /// Returns the index and the count of each loop, outermost first.
    pub fn loop_counts(&self) -> Vec<(&str, &Term)> {
        self.loops.iter().map(|it| (it.index.as_str(), &it.count)).collect()
    }

    /// Returns the fact as a single condition in the formula language.
    pub fn term(&self) -> Term {
        let term = if self.loops.is_empty() {
            any_of(vec![negated(&self.guard), self.body.clone()])
        } else {
            self.gathered("all")
        };
        without_fractions(&term)
    }

    pub(super) fn gathered(&self, function: &str) -> Term {
        let mut term = self.body.clone();
        if self.is_guarded() {
            term = Term::Node(TermHead::If, vec![term, self.guard.clone()]);
        }
        let once = [("$once", Term::Int(1))].into_iter().filter(|_| self.loops.is_empty());
        for (index, count) in self.loops.iter().rev().map(|it| (it.index.as_str(), it.count.clone())).chain(once) {
            term = Term::Node(TermHead::For(index.into()), vec![term, Term::Int(0), count]);
        }
        Term::call(function, [term])
    }

    pub(super) fn with_other_indices(&self) -> Self {
        let renamed = |term: &Term| {
            self.loops.iter().fold(term.clone(), |term, it| {
                term.replaced(&Term::name(&it.index), &Term::Name(format!("{}'", it.index)))
            })
        };
        let loops = self.loops.iter().map(|it| FactLoop {
            index: format!("{}'", it.index),
            count: renamed(&it.count),
            origin: it.origin.clone(),
        });
        Self { loops: loops.collect(), guard: renamed(&self.guard), body: renamed(&self.body) }
    }

    /// Removes the guards that hold wherever the body's elements exist, such as `1 <= i <= N`. Returns `None` if a
    /// guard is never true.
    pub(super) fn with_plain_guard(mut self) -> Option<Self> {
        let mut guards = Vec::new();
        for guard in conjuncts(&self.guard).into_iter().map(constant_folded) {
            let is_always_so = |gap: &Linear| self.least(gap).is_some_and(|least| least >= 0);
            if !Linear::of_comparison(&guard).is_some_and(|gaps| gaps.iter().all(is_always_so)) {
                guards.push(guard);
            }
        }
        self.guard = all_of(guards);
        (self.guard != truth(false)).then_some(self)
    }

    /// Returns the minimum of `number` over the iterations in which the body's elements exist, if that is a constant.
    fn least(&self, number: &Linear) -> Option<i128> {
        let mut number = number.clone();
        for FactLoop { index, count, .. } in self.loops.iter().rev() {
            let index = Term::name(index);
            let Some((factor, rest)) = number.isolate(&index) else { continue };
            let positions =
                elements(&self.body).into_iter().filter_map(as_element).flat_map(|(_, positions)| positions);
            let offsets: Vec<i128> =
                positions.filter_map(|position| Linear::difference(position, &index)?.as_whole()).collect();
            let first = -offsets.iter().min().copied().unwrap_or(0).min(0);
            let last = plus(count.clone(), -1 - offsets.iter().max().copied().unwrap_or(0).max(0));
            number = rest.plus(&Linear::of(&if factor > 0 { Term::Int(first) } else { last })?, factor)?;
        }
        number.as_whole()
    }

    /// Rewrites a fact about all pairs of elements, which would take quadratic time to check, in a linear form. "If i
    /// != j, then A_i != A_j" becomes `distinct`, and "A_i < A_j (i < j)" compares only neighbours.
    pub(super) fn of_pairs(&self) -> Option<Self> {
        let links = if let Term::Node(TermHead::Or, links) = &self.body {
            &links[..]
        } else {
            std::slice::from_ref(&self.body)
        };
        let sides = |link: &Term| {
            if let Term::Node(TermHead::Compare(relation), sides) = link {
                Some((*relation, (normal(&sides[0]), normal(&sides[1]))))
            } else {
                None
            }
        };
        let (relations, (lefts, rights)): (Vec<_>, (Vec<_>, Vec<_>)) =
            links.iter().map(sides).collect::<Option<_>>()?;
        let only_in = |own: &[Term], other: &[Term]| -> Vec<&FactLoop> {
            let has = |side: &[Term], it: &FactLoop| side.iter().any(|term| term.mentions(&it.index));
            self.loops.iter().filter(|it| has(own, it) && !has(other, it)).collect()
        };
        let (firsts, seconds) = (only_in(&lefts, &rights), only_in(&rights, &lefts));
        if firsts.is_empty() || firsts.len() != seconds.len() || !elements(&self.guard).is_empty() {
            return None;
        }
        let moved = |term: &Term| {
            normal(&firsts.iter().zip(&seconds).fold(term.clone(), |term, (first, second)| {
                term.replaced(&Term::name(&first.index), &Term::name(&second.index))
            }))
        };
        let mut images: Vec<Term> = lefts.iter().map(moved).collect();
        let outer: Vec<FactLoop> =
            self.loops.iter().filter(|it| !firsts.contains(it) && !seconds.contains(it)).cloned().collect();
        let own: Vec<FactLoop> = firsts.iter().copied().cloned().collect();
        if let ([relation], [first], [second]) = (&relations[..], &firsts[..], &seconds[..])
            && *relation != Relation::Unequal
        {
            let (one, other) = (Term::name(&first.index), Term::name(&second.index));
            let is_before = Linear::of_comparison(&self.guard)
                == Linear::of_comparison(&one.clone().compared(Relation::Less, other));
            let body = lefts[0].clone().compared(*relation, normal(&lefts[0].replaced(&one, &plus(one.clone(), 1))));
            return (is_before && images == rights).then(|| Self::always([outer, own].concat(), body));
        }
        let is_apart = |guard: &Term| match guard {
            Term::Node(TermHead::Compare(Relation::Unequal | Relation::Less | Relation::Greater), sides) => {
                moved(&sides[0]) == moved(&sides[1])
            }
            _ => false,
        };
        let guards = if let Term::Node(TermHead::Or, guards) = &self.guard {
            guards.iter().collect()
        } else {
            conjuncts(&self.guard)
        };
        if relations.iter().any(|&relation| relation != Relation::Unequal) || !guards.into_iter().all(is_apart) {
            return None;
        }
        let key = if images == rights {
            if let [only] = &lefts[..] { only.clone() } else { list(lefts) }
        } else {
            // `(A_i, B_i) != (B_j, A_j)` is treated as distinctness of unordered pairs, but only under a guard such as
            // `i != j`. Without one, the fact covers `i = j` too, and so also forbids `A_i = B_i`.
            images.reverse();
            (images == rights && lefts.len() == 2 && self.is_guarded())
                .then(|| list([Term::call("min", lefts.clone()), Term::call("max", lefts)]))?
        };
        Some(Self::always(outer, Self::always(own, key).gathered("distinct")))
    }
}

fn constant_folded(term: &Term) -> Term {
    folded(normal(term).map_parts(constant_folded))
}
