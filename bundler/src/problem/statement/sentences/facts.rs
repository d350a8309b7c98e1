//! Splits the meaning of a sentence into facts: normalised conditions that each hold on their own.

use super::indices::is_index;
use super::logic::{self, gathered, unlooped};
use crate::problem::formula::term::{Relation, Term, TermHead};
use crate::problem::formula::{FREE_INDICES, FormulaScope};

/// A condition that holds for every value of its free indices. The indices are numbered in order of first use as a
/// subscript, so that equal facts are spelled alike.
#[derive(Clone, Debug, PartialEq)]
pub struct Fact(pub Term);

/// Splits a condition into facts at each `&&`, and drops the `all(..)` around each.
pub fn of(condition: &Term) -> Vec<Fact> {
    match (condition, condition.as_call()) {
        (Term::Node(TermHead::And, parts), _) => parts.iter().flat_map(of).collect(),
        (_, Some(("all", [looped])))
            if !matches!(unlooped(looped).0, Term::Node(TermHead::For(_) | TermHead::If, _)) =>
        {
            of(unlooped(looped).0)
        }
        _ if *condition == logic::truth(true) => Vec::new(),
        _ => vec![Fact::new(condition)],
    }
}

fn index_names(term: &Term, names: &mut Vec<String>) {
    for part in term.parts() {
        index_names(part, names);
    }
    if let Term::Node(TermHead::At, pair) = term {
        for name in pair[1].walk().filter(|part| is_index(part)).filter_map(Term::as_name) {
            if !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
        }
    }
}

fn renamed(term: &Term, new_name: &dyn Fn(&str) -> Option<String>) -> Term {
    let name = |old: &str| new_name(old).unwrap_or_else(|| old.to_owned());
    match term.map_parts(|part| renamed(part, new_name)) {
        Term::Name(old) => Term::Name(name(&old)),
        Term::Node(TermHead::For(old), parts) => Term::Node(TermHead::For(name(&old)), parts),
        other => other,
    }
}

/// Strips the trailing subscripts `indices` from `term`, so `a[i][j]` with `[j]` gives `a[i]`. Returns `None` if the
/// subscripts differ, or if the rest still uses one of them.
pub fn base<'t>(term: &'t Term, indices: &[String]) -> Option<&'t Term> {
    let base = indices.iter().rev().try_fold(term, |term, index| match term {
        Term::Node(TermHead::At, pair) if pair[1].as_name() == Some(index) => Some(&pair[0]),
        _ => None,
    })?;
    (!indices.iter().any(|index| base.mentions(index))).then_some(base)
}

/// Rewrites aggregates in their short forms: `sum(a[i] for i)` as `sum(a)`, and `count(s[i] == 'x' for i)` as
/// `count(s, 'x')`.
fn shortened(term: &Term) -> Term {
    let term = term.map_parts(shortened);
    let Some((function, [looped @ Term::Node(TermHead::For(_), _)])) = term.as_call() else { return term };
    let (body, indices) = unlooped(looped);
    if indices.is_empty() {
        return term;
    }
    let short = match (function, body) {
        ("sum" | "min" | "max", _) => base(body, &indices).map(|base| vec![base.clone()]),
        ("distinct", _) if indices.len() == 1 => base(body, &indices).map(|base| vec![base.clone()]),
        ("count", Term::Node(TermHead::Compare(Relation::Equal), sides)) if !sides[1].walk().any(is_index) => {
            base(&sides[0], &indices).map(|base| vec![base.clone(), sides[1].clone()])
        }
        _ => None,
    };
    short.map_or(term.clone(), |arguments| Term::call(function, arguments))
}

impl Fact {
    pub fn new(condition: &Term) -> Self {
        let (condition, mut names) = (shortened(condition), Vec::new());
        index_names(&condition, &mut names);
        let place = |old: &str| names.iter().position(|name| name == old);
        Self(renamed(&condition, &|old| place(old).map(|place| format!("${place}"))))
    }

    pub fn as_comparison(&self) -> Option<(&Term, Relation, &Term)> {
        let Term::Node(TermHead::Compare(relation), sides) = &self.0 else { return None };
        Some((&sides[0], *relation, &sides[1]))
    }

    /// Returns the fact as a condition for the metadata's `require` list, with its indices renamed to `i`, `j`, `k` and
    /// so on.
    pub fn written(&self, scope: &FormulaScope) -> Term {
        let mut names = Vec::new();
        index_names(&self.0, &mut names);
        let spare = FREE_INDICES.into_iter().map(str::to_owned).chain((2..).map(|number| format!("i{number}")));
        let spare: Vec<String> = spare.filter(|name| scope.find(name).is_none()).take(names.len()).collect();
        let term = renamed(&self.0, &|old| names.iter().position(|name| name == old).map(|place| spare[place].clone()));
        let is_bound =
            |name: &String| term.walk().any(|part| matches!(part, Term::Node(TermHead::For(it), _) if it == name));
        let free: Vec<String> = spare.into_iter().filter(|name| !is_bound(name)).collect();
        if free.iter().all(|name| FREE_INDICES.contains(&name.as_str())) { term } else { gathered("all", term, &free) }
    }
}
