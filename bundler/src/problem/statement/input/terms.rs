//! The parts of a term that only a statement has, and those that stand for a variable's elements.

use crate::problem::formula::term::{Arithmetic, Head, Term};

/// The `...` of a list, before it is folded.
pub const DOTS: &str = "...";

/// A name as the statement writes it, with its subscripts: `A_{i,j}`.
pub fn reference(name: &str, subscripts: Vec<Term>) -> Term {
    Term::call("ref", [vec![Term::Text(name.into())], subscripts].concat())
}

pub fn as_reference(term: &Term) -> Option<(&str, &[Term])> {
    match term.as_call()? {
        ("ref", [Term::Text(name), subscripts @ ..]) => Some((name, subscripts)),
        _ => None,
    }
}

pub fn list(items: impl Into<Vec<Term>>) -> Term {
    Term::Node(Head::List, items.into())
}

pub fn as_list(term: &Term) -> Option<&[Term]> {
    if let Term::Node(Head::List, items) = term { Some(items) } else { None }
}

/// An exact quotient. The `/` of a formula rounds down.
pub fn fraction(numerator: Term, denominator: Term) -> Term {
    Term::call("fraction", [numerator, denominator])
}

pub fn minus(left: Term, right: Term) -> Term {
    left.with(Arithmetic::Subtract, right)
}

/// What dots stand for: the `period`, for each value of `index` from 0 to below `count`.
#[derive(Clone)]
pub struct Run {
    pub period: Vec<Term>,
    pub index: String,
    pub count: Term,
}

impl Run {
    /// Runs that are nested equally deep get the same index, so that two rows can be compared.
    pub fn index_around(period: &[Term]) -> String {
        let inner = period.iter().flat_map(Term::walk).filter_map(Self::of).map(|run| run.index.len()).max();
        "#".repeat(inner.unwrap_or(0) + 1)
    }

    pub fn of(term: &Term) -> Option<Self> {
        match term.as_call()? {
            ("run", [period, Term::Text(index), count]) => {
                Some(Self { period: period.parts().to_vec(), index: index.clone(), count: count.clone() })
            }
            _ => None,
        }
    }

    pub fn term(self) -> Term {
        Term::call("run", [list(self.period), Term::Text(self.index), self.count])
    }

    pub fn at(&self, position: &Term) -> Vec<Term> {
        self.period.iter().map(|item| item.replaced(&Term::name(&self.index), position)).collect()
    }
}

/// The index of a variable's list at this depth, in a count or in a bound.
pub fn index_at(depth: usize) -> Term {
    Term::Name(format!("${depth}"))
}

/// A term in `index_at`, for the element at these positions.
pub fn placed(term: &Term, positions: &[Term]) -> Term {
    match (0..positions.len()).find(|&depth| *term == index_at(depth)) {
        Some(depth) => positions[depth].clone(),
        None => term.map_parts(|part| placed(part, positions)),
    }
}

pub fn element(variable: &str, positions: impl IntoIterator<Item = Term>) -> Term {
    positions.into_iter().fold(Term::name(variable), Term::at)
}

/// The name and the positions of `a[i][j]`.
pub fn as_element(term: &Term) -> Option<(&str, Vec<&Term>)> {
    match term {
        Term::Name(name) if !name.starts_with('$') && !["true", "false"].contains(&name.as_str()) => {
            Some((name, Vec::new()))
        }
        Term::Node(Head::At, pair) => {
            let (name, mut positions) = as_element(&pair[0])?;
            positions.push(&pair[1]);
            Some((name, positions))
        }
        _ => None,
    }
}

/// Those that are in a term, without the lists that they are taken from.
pub fn elements(term: &Term) -> Vec<&Term> {
    match as_element(term) {
        Some((_, positions)) => [term].into_iter().chain(positions.into_iter().flat_map(elements)).collect(),
        None => term.parts().iter().flat_map(elements).collect(),
    }
}

/// In the language of `require`, where a quotient is exact if a real number takes part in it.
pub fn without_fractions(term: &Term) -> Term {
    let term = term.map_parts(without_fractions);
    match term.as_call() {
        Some(("fraction", [numerator, denominator])) => {
            Term::Real(1.0).with(Arithmetic::Multiply, numerator.clone()).with(Arithmetic::Divide, denominator.clone())
        }
        _ => term,
    }
}
