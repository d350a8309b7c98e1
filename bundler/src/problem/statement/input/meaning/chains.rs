//! Splits a chain such as `1 <= A, B <= N` or `1 <= x_1 < ... < x_N <= L` into its separate comparisons.

use super::conditions::{for_each, guarded_by, one_of, within};
use crate::problem::formula::term::{Relation, Term};
use crate::problem::statement::input::notation::dots;
use crate::problem::statement::input::terms::{DotsRun, as_list, as_reference, list};
use crate::problem::statement::sentences::logic::{all_of, any_of, plus};

/// Builds one comparison. For `==` and `!=`, tuples are compared componentwise, and the set `{a, b}` equals `{b, a}`.
pub fn link(left: &Term, relation: Relation, right: &Term) -> Term {
    let parts = |term: &Term| match term.as_call() {
        Some(("braces", pair @ [_, _])) => Some(vec![Term::call("min", pair), Term::call("max", pair)]),
        _ => as_list(term).map(<[Term]>::to_vec),
    };
    let Some((lefts, rights)) = parts(left).zip(parts(right)).filter(|(lefts, rights)| lefts.len() == rights.len())
    else {
        return left.clone().compared(relation, right.clone());
    };
    let links = lefts.into_iter().zip(rights).map(|(left, right)| left.compared(relation, right)).collect();
    match relation {
        Relation::Equal => all_of(links),
        Relation::Unequal => any_of(links),
        _ => left.clone().compared(relation, right.clone()),
    }
}

fn is_rising(relation: Relation) -> Option<bool> {
    match relation {
        Relation::Less | Relation::AtMost => Some(true),
        Relation::Greater | Relation::AtLeast => Some(false),
        Relation::Equal | Relation::Unequal => None,
    }
}

fn is_constant(term: &Term) -> bool {
    !term.walk().any(|part| as_reference(part).is_some() || part.as_name().is_some())
}

/// Splits a chain into comparisons. Each of `sides` is a comma list, and `relations` holds the operators between them.
pub fn links(sides: &[Vec<Term>], relations: &[Relation]) -> Option<Term> {
    if let ([subjects, options], [Relation::Equal]) = (sides, relations)
        && (options.len() > 1 || DotsRun::of(&options[0]).is_some())
    {
        return subjects.iter().map(|subject| one_of(subject, options)).collect::<Option<_>>().map(all_of);
    }
    // Accept a comma list only if it is distinct variables that share their bounds, as in `1 <= A, B <= N`. In
    // `1 <= N <= 9, 1 <= M <= 9`, the comma separates two chains, and another parse handles that.
    let all = sides.concat();
    for (at, side) in sides.iter().enumerate().filter(|(_, side)| side.len() > 1) {
        let around = at.checked_sub(1).map(|before| relations[before]).zip(relations.get(at).copied());
        let is_between =
            around.is_none_or(|(before, after)| is_rising(before).is_some() && is_rising(before) == is_rising(after));
        if !is_between
            || side.iter().any(|item| is_constant(item) || all.iter().filter(|other| *other == item).count() > 1)
        {
            return None;
        }
    }
    let linked = |pick: fn(&[Vec<Term>]) -> [&[Term]; 2]| {
        let mut links = Vec::new();
        for (pair, &relation) in sides.windows(2).zip(relations) {
            let [lefts, rights] = pick(pair);
            for (left, right) in lefts.iter().flat_map(|left| rights.iter().map(move |right| (left, right))) {
                links.push(for_each(left, &|left| for_each(right, &|right| link(left, relation, right))));
            }
        }
        all_of(links)
    };
    let whole = linked(|pair| [&pair[0], &pair[1]]);
    // `a != b != c` is often meant to say `a != c` too. `either` assumes that it does, unless a sample violates that.
    if all.len() > 2 && relations.len() + 1 == all.len() && relations.iter().all(|&it| it == Relation::Unequal) {
        return Some(Term::call("either", [Term::call("distinct_of", [list(all)]), whole]));
    }
    // With no constant in it, `l <= r, a <= b` may be two chains, or one that puts both `r` and `a` between `l` and
    // `b`. `either` takes it as one, which is stricter, unless a sample violates that.
    let may_be_two =
        sides.len() > 2 && sides[1..sides.len() - 1].iter().any(|side| side.len() == 2) && !all.iter().any(is_constant);
    Some(if may_be_two {
        Term::call("either", [whole, linked(|pair| [&pair[0][pair[0].len() - 1..], &pair[1][..1]])])
    } else {
        whole
    })
}

/// Splits a chain with an ellipsis, such as `0 < x_1 < ... < x_N < L`. Neighbours are compared with each other, and
/// since the run is sorted, a bound on its first or last element is applied to all of them.
pub fn with_dots(sides: &[Term], relations: &[Relation]) -> Option<Term> {
    let folded = dots::fold(sides).ok()?;
    let (start, run) = folded.iter().enumerate().find_map(|(at, item)| Some((at, DotsRun::of(item)?)))?;
    let (period, after) = (run.period.len(), &folded[start + 1..]);
    let (inner, outer) = (relations.get(start..start + period)?, &relations[relations.len() - after.len()..]);
    let direction = is_rising(inner[0])?;
    if relations.iter().any(|&it| it != Relation::Equal && is_rising(it) != Some(direction))
        || after.iter().any(|it| DotsRun::of(it).is_some())
    {
        return None;
    }
    let loose = if direction { Relation::AtMost } else { Relation::AtLeast };
    let next = run.at(&plus(Term::name(&run.index), 1)).remove(0);
    let mut links = vec![guarded_by(
        within(&run, plus(run.count.clone(), -1)),
        link(&run.period[period - 1], inner[period - 1], &next),
    )];
    for (pair, &relation) in run.period.windows(2).zip(inner) {
        links.push(guarded_by(within(&run, run.count.clone()), link(&pair[0], relation, &pair[1])));
    }
    let all = relations[..start].iter().chain(outer);
    for (pair, &relation) in folded.windows(2).zip(all) {
        let shared = if relation == Relation::Equal { loose } else { relation };
        links.push(for_each(&pair[0], &|left| for_each(&pair[1], &|right| link(left, shared, right))));
        if relation == Relation::Equal {
            let left = DotsRun::of(&pair[0]).and_then(|run| run.at(&plus(run.count.clone(), -1)).pop());
            let right = DotsRun::of(&pair[1]).map(|run| run.at(&Term::Int(0)).remove(0));
            links.push(link(left.as_ref().unwrap_or(&pair[0]), relation, right.as_ref().unwrap_or(&pair[1])));
        }
    }
    Some(all_of(links))
}
