//! Simplifies conditions to a normal form, which makes it easy to recognise those that a metadata key can express.

use super::indices::is_index;
use crate::problem::formula;
use crate::problem::formula::term::{Arithmetic, Relation, Term, TermHead};

pub fn truth(value: bool) -> Term {
    Term::Name(value.to_string())
}

pub fn all_of(parts: Vec<Term>) -> Term {
    folded(Term::Node(TermHead::And, parts))
}

pub fn any_of(parts: Vec<Term>) -> Term {
    folded(Term::Node(TermHead::Or, parts))
}

pub fn plus(term: Term, number: i128) -> Term {
    folded(term.with(Arithmetic::Add, Term::Int(number)))
}

/// Splits a term into a base and a constant offset, so `n - 1` gives `(n, -1)`.
pub fn offset(term: &Term) -> (&Term, i128) {
    match (term, term.parts()) {
        (Term::Node(TermHead::Arithmetic(Arithmetic::Add), _), [rest, Term::Int(number)]) => (rest, *number),
        (Term::Node(TermHead::Arithmetic(Arithmetic::Subtract), _), [rest, Term::Int(number)]) => (rest, -number),
        _ => (term, 0),
    }
}

/// Builds `function(body for i for j ..)` over `indices`. With no indices, it returns the body alone.
pub fn gathered(function: &str, body: Term, indices: &[String]) -> Term {
    if indices.is_empty() {
        return body;
    }
    Term::call(function, [indices.iter().rev().fold(body, |inner, index| inner.over(index))])
}

/// Strips the outer `for` clauses that have no explicit range, and returns the body and their indices.
pub fn unlooped(mut term: &Term) -> (&Term, Vec<String>) {
    let mut indices = Vec::new();
    while let (Term::Node(TermHead::For(index), _), [body]) = (term, term.parts()) {
        indices.push(index.clone());
        term = body;
    }
    (term, indices)
}

pub fn negated(term: &Term) -> Term {
    match term {
        Term::Name(name) if name == "true" || name == "false" => truth(name == "false"),
        Term::Node(TermHead::Not, inner) => inner[0].clone(),
        Term::Node(TermHead::And, parts) => any_of(parts.iter().map(negated).collect()),
        Term::Node(TermHead::Or, parts) => all_of(parts.iter().map(negated).collect()),
        Term::Node(TermHead::Compare(relation), sides) => {
            Term::Node(TermHead::Compare(relation.negated()), sides.clone())
        }
        _ => match term.as_call() {
            Some((function @ ("all" | "any"), [looped @ Term::Node(TermHead::For(_), parts)])) if parts.len() == 1 => {
                let (body, indices) = unlooped(looped);
                gathered(if function == "all" { "any" } else { "all" }, negated(body), &indices)
            }
            _ => Term::Node(TermHead::Not, vec![term.clone()]),
        },
    }
}

pub fn simplified(term: &Term) -> Term {
    let term = folded(term.map_parts(simplified));
    match (&term, term.parts()) {
        (Term::Node(TermHead::Not, _), [inner]) => negated(inner),
        (Term::Node(TermHead::Call(function), _), [looped @ Term::Node(TermHead::For(_), _)]) if function == "all" => {
            let (body, mut indices) = unlooped(looped);
            indices.retain(|index| body.mentions(index));
            if matches!(body, Term::Node(TermHead::For(_) | TermHead::If, _)) {
                term
            } else {
                gathered("all", body.clone(), &indices)
            }
        }
        _ => term,
    }
}

/// Constant-folds the root of a term whose operands are already folded.
pub fn folded(term: Term) -> Term {
    let Term::Node(head, parts) = &term else { return term };
    let result = match (head, &parts[..]) {
        (TermHead::And | TermHead::Or, _) => Some(junction(head, parts)),
        (TermHead::Call(function), [_, _, ..]) if function == "min" || function == "max" => {
            let numbers = parts.iter().map(|part| if let Term::Int(number) = part { Some(*number) } else { None });
            let numbers = numbers.collect::<Option<Vec<_>>>().unwrap_or_default().into_iter();
            if function == "min" { numbers.min() } else { numbers.max() }.map(Term::Int)
        }
        (TermHead::In, [number @ Term::Int(_), Term::Node(TermHead::List, options)]) if options.contains(number) => {
            Some(truth(true))
        }
        (TermHead::Arithmetic(operator), [left, right]) => arithmetic(*operator, left, right),
        (TermHead::Compare(relation), [Term::Int(left), Term::Int(right)]) => Some(truth(relation.holds(left, right))),
        (TermHead::Compare(Relation::Equal), [left, right]) if left == right && !left.walk().any(is_index) => {
            Some(truth(true))
        }
        _ => None,
    };
    result.unwrap_or(term)
}

fn junction(head: &TermHead, parts: &[Term]) -> Term {
    let (neutral, deciding) = (truth(*head == TermHead::And), truth(*head == TermHead::Or));
    let mut kept: Vec<Term> = Vec::new();
    for part in parts {
        let inner =
            if matches!(part, Term::Node(own, _) if own == head) { part.parts() } else { std::slice::from_ref(part) };
        for part in inner {
            if *part != neutral && !kept.contains(part) {
                kept.push(part.clone());
            }
        }
    }
    match &kept[..] {
        _ if kept.contains(&deciding) => deciding,
        [] => neutral,
        [only] => only.clone(),
        _ => Term::Node(head.clone(), kept),
    }
}

fn arithmetic(operator: Arithmetic, left: &Term, right: &Term) -> Option<Term> {
    // Constants are kept below 2^120, so that adding two of them cannot overflow.
    let small = |number: i128| (number.unsigned_abs() < 1 << 120).then_some(number);
    match (operator, left, right) {
        (Arithmetic::Power, Term::Int(10), Term::Int(power @ -99..0)) => {
            format!("1e{power}").parse().ok().map(Term::Real)
        }
        (Arithmetic::Subtract, Term::Int(0), Term::Real(number)) => Some(Term::Real(-number)),
        (Arithmetic::Multiply, Term::Real(factor), Term::Int(number)) => {
            formula::number(&format!("{:e}", factor * *number as f64))
        }
        (_, &Term::Int(left), &Term::Int(right)) => match operator {
            Arithmetic::Add => left.checked_add(right),
            Arithmetic::Subtract => left.checked_sub(right),
            Arithmetic::Multiply => left.checked_mul(right),
            Arithmetic::Divide => left.checked_div(right).filter(|quotient| quotient * right == left),
            Arithmetic::Remainder => left.checked_rem_euclid(right),
            Arithmetic::Power => left.checked_pow(right.try_into().ok()?),
        }
        .and_then(small)
        .map(Term::Int),
        (Arithmetic::Add, Term::Int(_), _) => arithmetic(operator, right, left),
        (Arithmetic::Add | Arithmetic::Subtract, _, &Term::Int(number)) => {
            let (rest, earlier) = offset(left);
            let number = small(if operator == Arithmetic::Add { number } else { -number })?;
            Some(match small(small(earlier)? + number)? {
                0 => rest.clone(),
                sum @ 1.. => rest.clone().with(Arithmetic::Add, Term::Int(sum)),
                sum => rest.clone().with(Arithmetic::Subtract, Term::Int(-sum)),
            })
        }
        _ => None,
    }
}
