//! Parses a constraint line that is written in the formula language of the metadata's `require`, such as
//! `sum(A) % 2 == 0`.

use crate::problem::formula::FREE_INDICES;
use crate::problem::formula::term::{Term, TermHead};
use crate::problem::statement::input::notation::math::{self, Brackets, LayoutNames};
use crate::problem::statement::input::terms::{list, reference};
use crate::problem::statement::pattern;
use crate::problem::statement::sentences::logic;

const GRAPH_PROPERTIES: [&str; 5] = ["tree", "forest", "connected", "acyclic", "simple"];

/// Returns whether a line has syntax that marks it as code, such as `==` or `&&`. Such a line is parsed as a formula in
/// preference to mathematical notation, so its `/` rounds down.
pub fn is_code(line: &str) -> bool {
    pattern!(r"==|%|&&|\|\||\(.* for ").is_match(line)
}

pub fn reading(line: &str, names: &LayoutNames) -> Option<Term> {
    let term: Term = line.parse().ok()?;
    Some(converted(&without_outer_loop(&term), names, &[]))
}

/// Rewrites `all(x > 0 for x in a)` as `a[i] > 0`, a form that can become a bound on the generated elements.
fn without_outer_loop(term: &Term) -> Term {
    if let Some(("all", [Term::Node(TermHead::For(name), parts)])) = term.as_call()
        && let [body, sequence] = &parts[..]
        && !matches!(body, Term::Node(TermHead::For(_) | TermHead::If, _))
        && !term.mentions(FREE_INDICES[0])
    {
        return body.replaced(&Term::name(name), &sequence.clone().at(Term::name(FREE_INDICES[0])));
    }
    term.clone()
}

/// Converts a formula's names to references to the layout's variables. `looped` lists the names that enclosing loops
/// bind, which are left alone.
fn converted(term: &Term, names: &LayoutNames, looped: &[&str]) -> Term {
    let variable = |term: &Term| {
        term.as_name().filter(|name| names.variables.contains_key(*name) && !looped.contains(name)).map(str::to_owned)
    };
    if let Some(name) = variable(term) {
        return Term::call("whole", [Term::Text(name)]);
    }
    let inner = |part: &Term| converted(part, names, looped);
    match (term, term.as_call()) {
        (Term::Name(name), _) if !looped.contains(&name.as_str()) => {
            math::formula(name, names).filter(|(_, rest)| rest.is_empty()).map_or(term.clone(), |(term, _)| term)
        }
        (Term::Real(number), _) => {
            let exact = math::formula(&format!("{number:e}"), names).map(|(term, _)| term);
            exact.unwrap_or(term.clone())
        }
        (Term::Node(TermHead::For(name), _), _) => {
            term.map_parts(|part| converted(part, names, &[looped, &[name]].concat()))
        }
        (Term::Node(TermHead::At, pair), _) if !looped.iter().any(|name| pair[1].mentions(name)) => {
            let (list, position) = (inner(&pair[0]), inner(&pair[1]));
            let function = if names.brackets == Brackets::Subscript { "ref" } else { "position" };
            match list.as_call() {
                Some(("whole" | "position" | "ref", parts)) => Term::call(function, [parts, &[position]].concat()),
                _ => list.at(position),
            }
        }
        (_, Some(("distinct", [only]))) if variable(only).is_some() => {
            Term::call("distinct_of", [list(Vec::from_iter(variable(only).map(|name| reference(&name, Vec::new()))))])
        }
        (_, Some((property, [from, to]))) if GRAPH_PROPERTIES.contains(&property) => {
            let ends = [from, to].map(|end| Term::Text(variable(end).unwrap_or_default()));
            Term::call("graph", [&[Term::Text(property.into())][..], &ends].concat())
        }
        _ => logic::folded(term.map_parts(inner)),
    }
}
