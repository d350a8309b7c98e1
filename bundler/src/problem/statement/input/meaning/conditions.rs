//! Builds the conditions that both worded claims and chains of comparisons need: guards, ranges and lists of options.

use crate::problem::formula::term::{Relation, Term, TermHead};
use crate::problem::statement::input::linear::normal;
use crate::problem::statement::input::terms::{DotsRun, list};
use crate::problem::statement::sentences::logic::{all_of, any_of, plus, truth};

/// Builds a claim that applies only where `guard` holds.
pub fn guarded_by(guard: Term, claim: Term) -> Term {
    if guard == truth(true) { claim } else { Term::call("given", [guard, claim]) }
}

/// Builds the guard `0 <= index < count` for the index that steps through a run such as `A_1, ..., A_N`.
pub fn within(run: &DotsRun, count: Term) -> Term {
    let index = Term::name(&run.index);
    all_of(vec![Term::Int(0).compared(Relation::AtMost, index.clone()), index.compared(Relation::Less, count)])
}

/// Applies `claim` to a subject, or to each of its items if the subject is a run such as `A_1, ..., A_N`.
pub fn for_each(subject: &Term, claim: &dyn Fn(&Term) -> Term) -> Term {
    match DotsRun::of(subject) {
        Some(run) => guarded_by(within(&run, run.count.clone()), all_of(run.period.iter().map(claim).collect())),
        None => claim(subject),
    }
}

/// Returns the first and the last of the options, if they are consecutive integers.
pub fn ends(options: &[Term]) -> Option<[Term; 2]> {
    let (first, last) = (options.first()?, options.last()?);
    if let ([_], Some(("interval", [low, high]))) = (options, first.as_call()) {
        return Some([low.clone(), high.clone()]);
    }
    if let ([_], Some(run)) = (options, DotsRun::of(first)) {
        let [low, second, high] =
            [Term::Int(0), Term::Int(1), plus(run.count.clone(), -1)].map(|at| normal(&run.at(&at)[0]));
        return (run.period.len() == 1 && normal(&plus(low.clone(), 1)) == second).then_some([low, high]);
    }
    let are_consecutive =
        options.windows(2).all(|pair| matches!(pair, [Term::Int(one), Term::Int(next)] if one + 1 == *next));
    (are_consecutive && options.len() > 1).then(|| [first.clone(), last.clone()])
}

pub fn between(subject: &Term, [low, high]: [Term; 2]) -> Term {
    all_of(vec![low.compared(Relation::AtMost, subject.clone()), subject.clone().compared(Relation::AtMost, high)])
}

pub fn one_of(subject: &Term, options: &[Term]) -> Option<Term> {
    if let Some(ends) = ends(options) {
        return Some(between(subject, ends));
    }
    if options.iter().all(|option| matches!(option, Term::Int(_) | Term::Text(_))) {
        return Some(Term::Node(TermHead::In, vec![subject.clone(), list(options)]));
    }
    let equals = options
        .iter()
        .map(|option| DotsRun::of(option).is_none().then(|| subject.clone().compared(Relation::Equal, option.clone())));
    equals.collect::<Option<_>>().map(any_of)
}
