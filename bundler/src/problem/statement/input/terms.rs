//! Builds and matches the terms that `format.txt` needs beyond the formula language, such as subscripted names, exact
//! fractions and ellipses, and the terms for a variable's elements.

use crate::problem::formula::term::{Arithmetic, Term, TermHead};

/// The name of the term for an ellipsis in a list, before it is folded into a run.
pub const DOTS: &str = "...";

/// Builds a reference: a name with its subscripts as the statement writes it, such as `A_{i,j}`, not yet resolved to a
/// variable.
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
    Term::Node(TermHead::List, items.into())
}

pub fn as_list(term: &Term) -> Option<&[Term]> {
    if let Term::Node(TermHead::List, items) = term { Some(items) } else { None }
}

/// Builds an exact quotient, unlike the formula language's `/`, which rounds down.
pub fn fraction(numerator: Term, denominator: Term) -> Term {
    Term::call("fraction", [numerator, denominator])
}

pub fn minus(left: Term, right: Term) -> Term {
    left.with(Arithmetic::Subtract, right)
}

/// The sequence that an ellipsis such as `A_1 ... A_N` stands for: the items of `period`, repeated for each value of
/// `index` in `0..count`.
#[derive(Clone)]
pub struct DotsRun {
    pub period: Vec<Term>,
    pub index: String,
    pub count: Term,
}

impl DotsRun {
    /// Returns the index name for a run over `period`. It depends only on how deeply runs nest inside, so that two rows
    /// of the same shape compare equal.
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

/// Returns the placeholder for a variable's index at list depth `depth`, as used in counts and bounds.
pub fn index_at(depth: usize) -> Term {
    Term::Name(format!("${depth}"))
}

/// Substitutes `positions` for the index placeholders (see `index_at`) in a term.
pub fn placed(term: &Term, positions: &[Term]) -> Term {
    match (0..positions.len()).find(|&depth| *term == index_at(depth)) {
        Some(depth) => positions[depth].clone(),
        None => term.map_parts(|part| placed(part, positions)),
    }
}

pub fn element(variable: &str, positions: impl IntoIterator<Item = Term>) -> Term {
    positions.into_iter().fold(Term::name(variable), Term::at)
}

/// Splits an element access such as `a[i][j]` into the variable's name and its subscripts.
pub fn as_element(term: &Term) -> Option<(&str, Vec<&Term>)> {
    match term {
        Term::Name(name) if !name.starts_with('$') && !["true", "false"].contains(&name.as_str()) => {
            Some((name, Vec::new()))
        }
        Term::Node(TermHead::At, pair) => {
            let (name, mut positions) = as_element(&pair[0])?;
            positions.push(&pair[1]);
            Some((name, positions))
        }
        _ => None,
    }
}

/// Returns the variables and element accesses in a term, including those in subscripts. `a[i][j]` is listed without its
/// prefixes `a[i]` and `a`.
pub fn elements(term: &Term) -> Vec<&Term> {
    match as_element(term) {
        Some((_, positions)) => [term].into_iter().chain(positions.into_iter().flat_map(elements)).collect(),
        None => term.parts().iter().flat_map(elements).collect(),
    }
}

/// Rewrites each exact fraction as `1.0 * a / b`, since the formula language divides exactly only when an operand is
/// real.
pub fn without_fractions(term: &Term) -> Term {
    let term = term.map_parts(without_fractions);
    match term.as_call() {
        Some(("fraction", [numerator, denominator])) => {
            Term::Real(1.0).with(Arithmetic::Multiply, numerator.clone()).with(Arithmetic::Divide, denominator.clone())
        }
        _ => term,
    }
}
