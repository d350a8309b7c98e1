//! Evaluates the grammar's functions that do not depend on the variables' types. The result is a condition on
//! unresolved names, in which `given(guard, claim)` marks a guarded claim.

use super::chains;
use super::conditions::{between, ends, for_each, guarded_by, one_of};
use super::facts::conjuncts;
use crate::problem::formula::term::{RELATIONS, Relation, Term};
use crate::problem::statement::input::notation::dots;
use crate::problem::statement::input::terms::{DOTS, DotsRun, as_list, as_reference, list, reference};
use crate::problem::statement::sentences::IT;
use crate::problem::statement::sentences::logic::{all_of, folded, plus, truth};

/// Lowers a parse, which is a tree of calls to the grammar's functions, by evaluating the calls that do not depend on
/// the variables' types. Returns `None` if the parse makes no sense.
pub fn lowered(term: &Term) -> Option<Term> {
    if let Some(("chain", _)) = term.as_call() {
        return lowered_chain(term);
    }
    let Term::Node(head, parts) = term else { return Some(term.clone()) };
    let term = folded(Term::Node(head.clone(), parts.iter().map(lowered).collect::<Option<_>>()?));
    let Some((function, arguments)) = term.as_call() else { return Some(term) };
    Some(match (function, arguments) {
        ("dots", _) => Term::name(DOTS),
        ("given", [guard, claim]) => guarded_by(guard.clone(), claim.clone()),
        ("remark", [remark, claim]) => with_remark(claim, remark),
        ("say", [subjects, predicate]) => say(&items(subjects)?, predicate),
        ("each", [subjects, measure]) => {
            list(items(subjects)?.iter().map(|it| applied(measure, it)).collect::<Vec<_>>())
        }
        ("together", [subjects, quality]) => together(&items(subjects)?, quality)?,
        ("sum_of" | "total_of" | "count_of", [subjects]) => Term::call(function, [list(items(subjects)?)]),
        ("overall", [claim]) => over_all_tests(claim),
        ("one_of", [subject, options]) => one_of(subject, &items(options)?)?,
        ("member", [subject, set]) => one_of(subject, &members(set)?)?,
        ("made_of" | "places", [_, absent]) if *absent == truth(true) => truth(true),
        ("made_of", [subject, letters]) => {
            Term::call("among", [Term::call("letter", [subject.clone()]), letters.clone()])
        }
        ("appended", [options, last]) => list(
            options
                .parts()
                .iter()
                .chain([last].into_iter().filter(|it| **it != truth(true)))
                .cloned()
                .collect::<Vec<_>>(),
        ),
        ("or_zero", [absent]) if *absent == truth(true) => Term::Text("0".into()),
        ("or_zero", [letter]) => letter.clone(),
        _ => term,
    })
}

/// Lowers a chain of comparisons, which the grammar nests as `chain(chain(a, "<", b), "<", c)`.
fn lowered_chain(mut chain: &Term) -> Option<Term> {
    let (mut sides, mut relations) = (Vec::new(), Vec::new());
    while let Some(("chain", [before, Term::Text(symbol), side])) = chain.as_call() {
        sides.insert(0, side);
        relations.insert(0, RELATIONS.iter().find(|(known, _)| known == symbol)?.1);
        chain = before;
    }
    sides.insert(0, chain);
    let single = |side: &&Term| if let [only] = side.parts() { lowered(only) } else { None };
    if sides.iter().filter_map(single).any(|item| dots::is_dots(&item)) {
        return chains::with_dots(&sides.iter().map(single).collect::<Option<Vec<_>>>()?, &relations);
    }
    let sides: Vec<Vec<Term>> = sides.into_iter().map(items).collect::<Option<_>>()?;
    chains::links(&sides, &relations)
}

/// Combines a claim with the remark in brackets after it. A remark on indices, such as `(1 <= i <= N)`, is a guard: it
/// says where the claim applies. A remark on values, such as `(u_i != v_i)`, is more often a further claim, so it is
/// taken as a guard only if a sample violates it as a claim.
fn with_remark(claim: &Term, remark: &Term) -> Term {
    let (on_indices, on_values): (Vec<Term>, Vec<Term>) =
        conjuncts(remark).into_iter().cloned().partition(has_bare_index);
    if on_values.is_empty() {
        return guarded_by(remark.clone(), claim.clone());
    }
    let both = guarded_by(all_of(on_indices), all_of([vec![claim.clone()], on_values].concat()));
    Term::call("either", [both, guarded_by(remark.clone(), claim.clone())])
}

/// Returns whether an index occurs outside any subscript, as the last `i` of `P_i < i` does.
fn has_bare_index(term: &Term) -> bool {
    as_reference(term).is_none() && (term.as_name().is_some() || term.parts().iter().any(has_bare_index))
}

/// Lowers the items of a comma list, and turns each ellipsis with the items around it into a `DotsRun`. A sequence in
/// brackets, such as `(p_1, ..., p_N)`, is spliced in.
fn items(list: &Term) -> Option<Vec<Term>> {
    let parts: Vec<Term> = as_list(list)?.iter().map(lowered).collect::<Option<_>>()?;
    let is_sequence = |item: &Term| as_list(item).is_some_and(|inner| inner.iter().any(|it| DotsRun::of(it).is_some()));
    let flat = parts.iter().flat_map(|item| if is_sequence(item) { item.parts() } else { std::slice::from_ref(item) });
    dots::fold(&flat.cloned().collect::<Vec<_>>()).ok()
}

fn say(subjects: &[Term], predicate: &Term) -> Term {
    all_of(subjects.iter().map(|subject| for_each(subject, &|one| applied(predicate, one))).collect())
}

fn applied(measure: &Term, subject: &Term) -> Term {
    match DotsRun::of(subject) {
        Some(run) => DotsRun { period: run.period.iter().map(|one| applied(measure, one)).collect(), ..run }.term(),
        None => measure.replaced(&Term::name(IT), subject),
    }
}

fn over_all_tests(claim: &Term) -> Term {
    match claim.as_call() {
        Some(("sum_of", arguments)) => Term::call("total_of", arguments),
        _ => claim.map_parts(over_all_tests),
    }
}

/// Returns the members of a set that is written as `{1, 2}`, `(1, ..., N)` or `[1, N]`. An interval stays one item.
fn members(set: &Term) -> Option<Vec<Term>> {
    match set.as_call() {
        Some(("braces", items)) => Some(items.to_vec()),
        Some(("interval", _)) => Some(vec![set.clone()]),
        _ => as_list(set).map(<[Term]>::to_vec),
    }
}

fn together(subjects: &[Term], quality: &Term) -> Option<Term> {
    let distinct = |group: &[Term]| Term::call("distinct_of", [list(group)]);
    let pairs =
        || subjects.iter().enumerate().flat_map(|(at, one)| subjects[at + 1..].iter().map(move |other| (one, other)));
    let are_plain = subjects.len() > 1 && subjects.iter().all(|subject| DotsRun::of(subject).is_none());
    let Term::Text(quality) = quality else {
        let options = items(quality)?;
        let ends = ends(&options).or_else(|| ends(&members(options.first().filter(|_| options.len() == 1)?)?))?;
        // "p and q are permutations" describes two permutations, but "p_1, p_2, p_3 is a permutation" describes one.
        let is_sequence = |subject: &Term| {
            DotsRun::of(subject).is_some() || as_reference(subject).is_some_and(|(_, subscripts)| subscripts.is_empty())
        };
        let size = if subjects.iter().all(is_sequence) && subjects.len() < 3 { 1 } else { subjects.len() };
        let bounds = subjects.iter().map(|subject| for_each(subject, &|one| between(one, ends.clone())));
        return Some(all_of(bounds.chain(subjects.chunks(size).map(distinct)).collect()));
    };
    Some(match (quality.as_str(), subjects) {
        // "a_i and b_i are different" may mean that all the values are distinct, or only that a_i != b_i.
        ("distinct", _) if are_plain => {
            let apart = all_of(pairs().map(|(one, other)| chains::link(one, Relation::Unequal, other)).collect());
            Term::call("either", [distinct(subjects), apart])
        }
        ("distinct", _) => distinct(subjects),
        ("coprime", [one, other]) => {
            Term::call("gcd", [one.clone(), other.clone()]).compared(Relation::Equal, Term::Int(1))
        }
        ("equally long", _) if are_plain => all_of(
            pairs()
                .map(|(one, other)| one.clone().length().compared(Relation::Equal, other.clone().length()))
                .collect(),
        ),
        (symbol, [only]) => {
            let &(_, relation) = RELATIONS.iter().find(|(known, _)| *known == symbol)?;
            let one = DotsRun::of(only).map_or(only.clone(), |run| run.at(&Term::name("i")).remove(0));
            let (name, subscripts) = as_reference(&one)?;
            let outer = &subscripts[..subscripts.len().saturating_sub(1)];
            let [one, next] = [0, 1].map(|step| reference(name, [outer, &[plus(Term::name("#"), step)]].concat()));
            one.compared(relation, next)
        }
        _ => return None,
    })
}
