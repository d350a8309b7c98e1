//! Resolves the names that are not parameters: indices, fields, and sizes such as an `N` that several sentences share.

use super::super::facts::{self, Fact};
use super::super::indices::is_index;
use super::super::knowledge::NamedSize;
use super::super::logic::{self, offset, plus};
use super::SentenceInterpreter;
use crate::problem::formula::FREE_INDICES;
use crate::problem::formula::term::{Arithmetic, Relation, Term, TermHead};

/// Returns the name in a term of the form `symbol("N")` or `field("N")`.
pub fn symbol(term: &Term) -> Option<&str> {
    match term.as_call()? {
        ("symbol" | "field", [Term::Text(name)]) => Some(name),
        _ => None,
    }
}

/// Builds the term that stands for a named size until its value is solved for.
fn placeholder(name: &str) -> Term {
    Term::call("unknown", [Term::Text(name.to_owned())])
}

/// Returns the size's name, if `term` was built by `placeholder`.
fn unknown(term: &Term) -> Option<&str> {
    match term.as_call()? {
        ("unknown", [Term::Text(name)]) => Some(name),
        _ => None,
    }
}

/// Returns whether a word could name a size: it is one letter or all capitals. That rules out the "several" of "a will
/// contain several elements".
fn looks_like_a_size(name: &str) -> bool {
    name != "a" && (name.len() == 1 || !name.contains(char::is_lowercase))
}

impl SentenceInterpreter<'_, '_> {
    pub(super) fn symbol(&mut self, name: &str) -> Option<Term> {
        if let Some(value) = self.field(name) {
            return Some(value);
        }
        let sizes = &self.known.sizes;
        if let Some(size) = sizes.get(name) {
            return Some(size.value.clone());
        }
        if FREE_INDICES.contains(&name) {
            return Some(Term::Name(format!("${name}")));
        }
        let param = self.known.params.iter().find(|param| param.name.eq_ignore_ascii_case(name));
        let size = sizes.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        let in_another_case = param.map(|param| Term::name(&param.name)).or(size.map(|(_, size)| size.value.clone()));
        Some(in_another_case.unwrap_or(placeholder(name)))
    }

    /// Resets to unknown each size that the sentence defines, as with "where N is", so that it is solved for again. An
    /// earlier definition is simply replaced. An earlier use, as in "a will contain N elements", must still hold, so
    /// the equation `len(a) == N` is returned for it.
    pub(super) fn forget_redefined(&mut self, reading: &Term) -> Vec<Term> {
        let mut kept = Vec::new();
        for (_, arguments) in reading.walk().filter_map(Term::as_call).filter(|(function, _)| *function == "define") {
            let Some(name) = symbol(&arguments[0]).filter(|name| self.field(name).is_none()) else { continue };
            let value = placeholder(name);
            let old = self.known.sizes.insert(name.to_owned(), NamedSize { value: value.clone(), is_defined: true });
            kept.extend(old.filter(|old| !old.is_defined).map(|old| old.value.compared(Relation::Equal, value)));
        }
        kept
    }

    /// Solves for each unknown size and substitutes its value into the facts. Returns `None` if one cannot be solved.
    pub(super) fn with_sizes_known(&mut self, mut facts: Vec<Fact>) -> Option<Vec<Fact>> {
        while facts.iter().any(|fact| fact.0.walk().any(|part| unknown(part).is_some())) {
            // Prefer an equation with no index, such as a whole list's length over a row's, and then one with the
            // unknown on the left, as in a definition.
            let solutions = facts.iter().filter_map(|fact| Some((self.solved(fact)?, fact)));
            let rank = |fact: &Fact| (fact.0.walk().any(is_index), unknown(&fact.0.parts()[0]).is_none());
            let ((name, value), _) = solutions.min_by_key(|(_, fact)| rank(fact))?;
            let solved_for = placeholder(&name);
            let known = |fact: &Fact| facts::of(&logic::simplified(&fact.0.replaced(&solved_for, &value)));
            facts = facts.iter().flat_map(known).collect();
            let is_defined = self.known.sizes.get(&name).is_some_and(|size| size.is_defined);
            self.known.sizes.insert(name, NamedSize { value, is_defined });
        }
        Some(facts)
    }

    fn solved(&self, fact: &Fact) -> Option<(String, Term)> {
        let (left, _, right) = fact.as_comparison().filter(|(_, relation, _)| *relation == Relation::Equal)?;
        [(left, right), (right, left)].into_iter().find_map(|(side, other)| {
            let (side, added) = offset(side);
            let (name, factor) = match side {
                Term::Node(TermHead::Arithmetic(Arithmetic::Multiply), pair) => (unknown(&pair[1])?, Some(&pair[0])),
                _ => (unknown(side)?, None),
            };
            let is_defined = self.known.sizes.get(name).is_some_and(|size| size.is_defined);
            let names_a_length = looks_like_a_size(name) && matches!(other.as_call(), Some(("len", _)));
            let mut value = plus(other.clone(), -added);
            if names_a_length {
                for index in other.walk().filter(|part| is_index(part)) {
                    value = value.replaced(index, &Term::Int(0));
                }
            }
            if let Some(factor) = factor {
                value = value.with(Arithmetic::Divide, factor.clone());
            }
            let is_known = !value.walk().any(|part| unknown(part).is_some());
            ((is_defined || names_a_length) && is_known).then(|| (name.to_owned(), value))
        })
    }
}
