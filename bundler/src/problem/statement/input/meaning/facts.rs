//! Facts: conditions on the layout's variables, each with the loops that quantify it, and their simplification.

use super::references::{Binding, Loop};
use super::resolve::Resolver;
use super::{Context, graphs};
use crate::problem::formula::term::{Head, Relation, Term};
use crate::problem::statement::input::linear::{Linear, normal};
use crate::problem::statement::input::terms::{as_element, elements, list, minus, without_fractions};
use crate::problem::statement::sentences::logic::{all_of, any_of, folded, negated, plus, truth};

/// A condition whose `body` holds for each iteration of `loops` in which `guard` is true.
#[derive(Clone, Debug, PartialEq)]
pub struct Fact {
    pub loops: Vec<Loop>,
    pub guard: Term,
    pub body: Term,
}

pub(super) fn conjuncts(term: &Term) -> Vec<&Term> {
    match term {
        Term::Node(Head::And, parts) => parts.iter().flat_map(conjuncts).collect(),
        _ if *term == truth(true) => Vec::new(),
        _ => vec![term],
    }
}

/// Splits a condition into its separate claims, each with the guards that enclose it.
fn claims<'t>(term: &'t Term, guards: &[&'t Term]) -> Vec<(Vec<&'t Term>, &'t Term)> {
    let split = |claim: &'t Term| match claim.as_call() {
        Some(("given", [guard, claim])) => claims(claim, &[guards, &conjuncts(guard)].concat()),
        _ => vec![(guards.to_vec(), claim)],
    };
    conjuncts(term).into_iter().flat_map(split).collect()
}

/// Turns a lowered parse into facts. Returns `None` if part of it refers to nothing in the layout.
pub(super) fn of(meaning: &Term, context: &Context<'_>) -> Option<Vec<Fact>> {
    let (resolver, mut facts) = (Resolver { outline: context.outline }, Vec::new());
    for (guards, claim) in claims(meaning, &[]) {
        if let Some(("graph", arguments)) = claim.as_call() {
            let known = [context.known, &facts].concat();
            facts.extend(
                graphs::facts(arguments, &Context { known: &known, ..*context }).filter(|_| guards.is_empty())?,
            );
            continue;
        }
        let whole = list([claim].into_iter().chain(guards).cloned().collect::<Vec<_>>());
        let meanings = resolver.expand(&whole, &Binding::default());
        if meanings.is_empty() {
            return None;
        }
        for (binding, term) in meanings {
            let parts: Vec<Term> = term.parts().iter().map(|part| binding.substituted(part)).collect();
            // Drop a guard whose index this claim does not use. In `A_i > 0, N > 1 (1 <= i <= N)`, the guard is only
            // for the first claim.
            let guards = parts[1..].iter().filter(|guard| !guard.walk().any(|part| resolver.is_free_index(part)));
            let guard = all_of(guards.cloned().collect());
            for body in split(&parts[0]) {
                let fact = Fact { loops: binding.loops.clone(), guard: guard.clone(), body };
                facts.extend(fact.with_plain_guard().map(|fact| fact.of_pairs().unwrap_or(fact)));
            }
        }
    }
    Some(facts)
}

/// Returns the left operand of a comparison with a string literal, such as the `s` of `s = "text"`.
fn equated_with_text(claim: &Term) -> Option<&Term> {
    let Term::Node(Head::Compare(Relation::Equal), sides) = claim else { return None };
    matches!(sides[1], Term::Text(_)).then_some(&sides[0])
}

/// Splits a condition into simpler ones. `|x| <= c` and `x <= min(a, b)` each become two bounds, and
/// `s = "a" or s = "b"` becomes `s in ["a", "b"]`.
fn split(body: &Term) -> Vec<Term> {
    let one = |body: &Term| {
        if let Term::Node(Head::Or, options) = body
            && options.iter().all(|it| equated_with_text(it).is_some_and(|subject| *subject == options[0].parts()[0]))
        {
            let values: Vec<Term> = options.iter().map(|option| option.parts()[1].clone()).collect();
            return vec![Term::Node(Head::In, vec![options[0].parts()[0].clone(), list(values)])];
        }
        let (low, relation, high) = match body {
            Term::Node(Head::Compare(relation @ (Relation::Less | Relation::AtMost)), sides) => {
                (&sides[0], *relation, &sides[1])
            }
            Term::Node(Head::Compare(relation @ (Relation::Greater | Relation::AtLeast)), sides) => {
                (&sides[1], relation.mirrored(), &sides[0])
            }
            _ => return vec![body.clone()],
        };
        let (lows, highs) = match (low.as_call(), high.as_call()) {
            (Some(("abs", [number])), _) => {
                (vec![number.clone(), minus(Term::Int(0), number.clone())], vec![high.clone()])
            }
            (Some(("max", lows @ [_, _, ..])), _) => (lows.to_vec(), vec![high.clone()]),
            (_, Some(("min", highs @ [_, _, ..]))) => (vec![low.clone()], highs.to_vec()),
            _ => return vec![body.clone()],
        };
        lows.iter()
            .flat_map(|low| highs.iter().flat_map(|high| split(&low.clone().compared(relation, high.clone()))))
            .collect()
    };
    conjuncts(body).into_iter().flat_map(one).collect()
}

impl Fact {
    pub fn always(loops: Vec<Loop>, body: Term) -> Self {
        Self { loops, guard: truth(true), body }
    }

    pub fn is_guarded(&self) -> bool {
        self.guard != truth(true)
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
            term = Term::Node(Head::If, vec![term, self.guard.clone()]);
        }
        let once = [("$once", Term::Int(1))].into_iter().filter(|_| self.loops.is_empty());
        for (index, count) in self.loops.iter().rev().map(|it| (it.index.as_str(), it.count.clone())).chain(once) {
            term = Term::Node(Head::For(index.into()), vec![term, Term::Int(0), count]);
        }
        Term::call(function, [term])
    }

    pub(super) fn with_other_indices(&self) -> Self {
        let renamed = |term: &Term| {
            self.loops.iter().fold(term.clone(), |term, it| {
                term.replaced(&Term::name(&it.index), &Term::Name(format!("{}'", it.index)))
            })
        };
        let loops = self.loops.iter().map(|it| Loop {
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
        for guard in conjuncts(&self.guard).into_iter().map(worked_out) {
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
        for Loop { index, count, .. } in self.loops.iter().rev() {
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
    fn of_pairs(&self) -> Option<Self> {
        let links =
            if let Term::Node(Head::Or, links) = &self.body { &links[..] } else { std::slice::from_ref(&self.body) };
        let sides = |link: &Term| {
            if let Term::Node(Head::Compare(relation), sides) = link {
                Some((*relation, (normal(&sides[0]), normal(&sides[1]))))
            } else {
                None
            }
        };
        let (relations, (lefts, rights)): (Vec<_>, (Vec<_>, Vec<_>)) =
            links.iter().map(sides).collect::<Option<_>>()?;
        let only_in = |own: &[Term], other: &[Term]| -> Vec<&Loop> {
            let has = |side: &[Term], it: &Loop| side.iter().any(|term| term.mentions(&it.index));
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
        let outer: Vec<Loop> =
            self.loops.iter().filter(|it| !firsts.contains(it) && !seconds.contains(it)).cloned().collect();
        let own: Vec<Loop> = firsts.iter().copied().cloned().collect();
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
            Term::Node(Head::Compare(Relation::Unequal | Relation::Less | Relation::Greater), sides) => {
                moved(&sides[0]) == moved(&sides[1])
            }
            _ => false,
        };
        let guards = if let Term::Node(Head::Or, guards) = &self.guard {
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
            // `(A_i, B_i) != (B_j, A_j)` is treated as distinctness of unordered pairs. That needs a guard: without
            // one, the fact covers `i = j` too, and so says more.
            images.reverse();
            (images == rights && lefts.len() == 2 && self.is_guarded())
                .then(|| list([Term::call("min", lefts.clone()), Term::call("max", lefts)]))?
        };
        Some(Self::always(outer, Self::always(own, key).gathered("distinct")))
    }
}

fn worked_out(term: &Term) -> Term {
    folded(normal(term).map_parts(worked_out))
}
