//! Splits one parse of a constraint line into its claims, resolves their names, and makes a fact of each.

use super::facts::{InputFact, conjuncts};
use super::resolve::{IndexBinding, Resolver};
use super::{FactContext, graphs};
use crate::problem::formula::term::{Relation, Term, TermHead};
use crate::problem::statement::input::terms::{list, minus};
use crate::problem::statement::sentences::logic::all_of;

/// Turns a lowered parse into facts. Returns `None` if part of it refers to nothing in the layout.
pub(super) fn facts(meaning: &Term, context: &FactContext<'_>) -> Option<Vec<InputFact>> {
    let (resolver, mut facts) = (Resolver { outline: context.outline }, Vec::new());
    for (guards, claim) in claims(meaning, &[]) {
        if let Some(("graph", arguments)) = claim.as_call() {
            let known = [context.known, &facts].concat();
            facts.extend(
                graphs::facts(arguments, &FactContext { known: &known, ..*context }).filter(|_| guards.is_empty())?,
            );
            continue;
        }
        let whole = list([claim].into_iter().chain(guards).cloned().collect::<Vec<_>>());
        let meanings = resolver.expand(&whole, &IndexBinding::default());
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
                let fact = InputFact { loops: binding.loops.clone(), guard: guard.clone(), body };
                facts.extend(fact.with_plain_guard().map(|fact| fact.of_pairs().unwrap_or(fact)));
            }
        }
    }
    Some(facts)
}

/// Splits a condition into its separate claims, each with the guards that enclose it.
fn claims<'t>(term: &'t Term, guards: &[&'t Term]) -> Vec<(Vec<&'t Term>, &'t Term)> {
    let split = |claim: &'t Term| match claim.as_call() {
        Some(("given", [guard, claim])) => claims(claim, &[guards, &conjuncts(guard)].concat()),
        _ => vec![(guards.to_vec(), claim)],
    };
    conjuncts(term).into_iter().flat_map(split).collect()
}

/// Returns the left operand of a comparison with a string literal, such as the `s` of `s = "text"`.
fn equated_with_text(claim: &Term) -> Option<&Term> {
    let Term::Node(TermHead::Compare(Relation::Equal), sides) = claim else { return None };
    matches!(sides[1], Term::Text(_)).then_some(&sides[0])
}

/// Splits a condition into simpler ones. `|x| <= c` and `x <= min(a, b)` each become two bounds, and
/// `s = "a" or s = "b"` becomes `s in ["a", "b"]`.
fn split(body: &Term) -> Vec<Term> {
    let one = |body: &Term| {
        if let Term::Node(TermHead::Or, options) = body
            && options.iter().all(|it| equated_with_text(it).is_some_and(|subject| *subject == options[0].parts()[0]))
        {
            let values: Vec<Term> = options.iter().map(|option| option.parts()[1].clone()).collect();
            return vec![Term::Node(TermHead::In, vec![options[0].parts()[0].clone(), list(values)])];
        }
        let (low, relation, high) = match body {
            Term::Node(TermHead::Compare(relation @ (Relation::Less | Relation::AtMost)), sides) => {
                (&sides[0], *relation, &sides[1])
            }
            Term::Node(TermHead::Compare(relation @ (Relation::Greater | Relation::AtLeast)), sides) => {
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
