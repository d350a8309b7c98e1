//! Infers a parameter's overall range or alphabet when the statement only constrains single elements. For example,
//! "a[0] will be 500" and "a[1] will be 700" give the range 500 to 700.

use super::facts::Fact;
use super::indices::{index, is_index};
use super::knowledge::Knowledge;
use super::logic::{folded, plus};
use crate::problem::constraints::Declared;
use crate::problem::formula::term::{Relation, Term, TermHead};
use crate::problem::signature::Scalar;

/// Adds a fact for each missing range or alphabet, wide enough for every value that the conditions mention. That is a
/// guess, since the conditions may not cover every element, so it is added only if the examples satisfy it.
pub fn add(known: &mut Knowledge<'_>, declared: &[Declared]) {
    for (param, keys) in known.params.iter().zip(declared).filter(|(param, _)| param.ty.is_sequence()) {
        let element = Term::name(&param.name).at(index(0));
        let named = named_values(&known.facts, &param.name);
        let hull = match param.ty.scalar {
            Scalar::String if keys.alphabet.is_some() || keys.words.is_some() || keys.format.is_some() => None,
            Scalar::String => text_hull(element, param.ty.is_list, &named),
            Scalar::Int | Scalar::Long if keys.range.is_none() => range_hull(&element, &named),
            _ => None,
        };
        known.facts.extend(hull.filter(|hull| known.check(hull).is_ok()).unwrap_or_default());
    }
}

/// Returns each value that the facts compare an element of `param` with, and the relation. `!=` is left out.
fn named_values(facts: &[Fact], param: &str) -> Vec<(Relation, Term)> {
    fn is_part(term: &Term, param: &str) -> bool {
        matches!(term, Term::Node(TermHead::At, pair) if pair[0].as_name() == Some(param) || is_part(&pair[0], param))
    }
    let mut named = Vec::new();
    for term in facts.iter().flat_map(|fact| fact.0.walk()) {
        match (term, term.parts()) {
            (Term::Node(TermHead::Compare(relation), _), [part, value])
                if is_part(part, param) && !value.mentions(param) =>
            {
                named.push((*relation, value.clone()));
            }
            (Term::Node(TermHead::In, _), [part, Term::Text(letters)]) if is_part(part, param) => {
                named.extend(letters.bytes().map(|letter| (Relation::Equal, Term::Letter(letter))));
            }
            (Term::Node(TermHead::In, _), [part, Term::Node(TermHead::List, options)]) if is_part(part, param) => {
                named.extend(options.iter().map(|option| (Relation::Equal, option.clone())));
            }
            (Term::Node(TermHead::Call(count), _), [whole, value])
                if count == "count" && whole.as_name() == Some(param) =>
            {
                named.push((Relation::Equal, value.clone()));
            }
            _ => {}
        }
    }
    named.retain(|(relation, _)| *relation != Relation::Unequal);
    named
}

fn text_hull(element: Term, is_list: bool, named: &[(Relation, Term)]) -> Option<Vec<Fact>> {
    let letter =
        |(_, value): &(Relation, Term)| if let Term::Letter(it) = value { Some(char::from(*it)) } else { None };
    let sides = match named.iter().map(letter).collect::<Option<String>>() {
        Some(letters) => vec![if is_list { element.at(index(1)) } else { element }, Term::Text(letters)],
        None => vec![element, Term::Node(TermHead::List, named.iter().map(|(_, word)| word.clone()).collect())],
    };
    (!named.is_empty()).then(|| vec![Fact(Term::Node(TermHead::In, sides))])
}

fn range_hull(element: &Term, named: &[(Relation, Term)]) -> Option<Vec<Fact>> {
    let end = |own: Relation, strict: Relation, step: i128, function: &str| {
        let mut ends = Vec::new();
        for (relation, value) in named.iter().filter(|(relation, _)| [own, strict, Relation::Equal].contains(relation))
        {
            let end = plus(value.clone(), if *relation == strict { step } else { 0 });
            if !ends.contains(&end) && end.walk().all(|part| !is_index(part) || *part == index(0)) {
                ends.push(end);
            }
        }
        let outermost = if ends.len() > 1 { folded(Term::call(function, ends)) } else { ends.pop()? };
        Some(Fact(element.clone().compared(own, outermost)))
    };
    Some(vec![end(Relation::AtLeast, Relation::Greater, 1, "min")?, end(Relation::AtMost, Relation::Less, -1, "max")?])
}
