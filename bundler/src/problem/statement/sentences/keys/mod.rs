//! Writes facts as metadata keys such as `range` and `sorted`, from which inputs can be generated directly. A fact that
//! no key can express becomes a condition in `require`.

mod bounds;
mod implied;
mod letters;
mod slots;

use super::facts::Fact;
use super::indices::{index, is_index};
use super::knowledge::Knowledge;
use super::logic::plus;
use crate::problem::constraints::Declared;
use crate::problem::formula::term::{Relation, Term, TermHead};

struct KeyWriter<'a> {
    known: &'a Knowledge<'a>,
    declared: Vec<Declared>,
    /// The facts that have not been expressed as a key yet.
    facts: Vec<Fact>,
}

/// All the elements of a variable at one depth: `a` is depth 0, `a[i]` is depth 1, and so on.
#[derive(Clone, PartialEq)]
struct PartsAtDepth {
    variable: String,
    depth: usize,
}

impl PartsAtDepth {
    fn of(term: &Term) -> Option<Self> {
        match term {
            Term::Name(name) if !is_index(term) => Some(Self { variable: name.clone(), depth: 0 }),
            Term::Node(TermHead::At, pair) => {
                let outer = Self::of(&pair[0]).filter(|outer| pair[1] == index(outer.depth))?;
                Some(Self { depth: outer.depth + 1, ..outer })
            }
            _ => None,
        }
    }

    fn term(&self) -> Term {
        (0..self.depth).fold(Term::name(&self.variable), |term, depth| term.at(index(depth)))
    }

    fn param_and_field(&self) -> (&str, Option<&str>) {
        self.variable.split_once('.').map_or((&self.variable, None), |(param, field)| (param, Some(field)))
    }
}

/// Returns the metadata for the known facts: each parameter's keys, and the conditions for `require`.
pub fn write(known: &Knowledge<'_>) -> (Vec<Declared>, Vec<String>) {
    let mut writer = KeyWriter { known, declared: known.declared.clone(), facts: known.facts.clone() };
    writer.consume_facts(KeyWriter::flag);
    writer.write_letters();
    writer.write_bounds();
    writer.complete_fields();
    let mut conditions: Vec<String> = Vec::new();
    for condition in writer.facts.iter().map(|fact| fact.written(&known.scope).to_string()) {
        if !conditions.contains(&condition) {
            conditions.push(condition);
        }
    }
    (writer.declared, conditions)
}

impl KeyWriter<'_> {
    /// Offers each remaining fact to `write`, and removes those for which it returns `Some`.
    fn consume_facts(&mut self, mut write: impl FnMut(&mut Self, &Fact) -> Option<()>) {
        for fact in std::mem::take(&mut self.facts) {
            if write(self, &fact).is_none() {
                self.facts.push(fact);
            }
        }
    }

    fn param(&mut self, term: &Term) -> Option<&mut Declared> {
        Some(&mut self.declared[self.known.param(term.as_name()?)?])
    }

    /// Returns the metadata keys of the parameter or format field that `parts` belongs to.
    fn keys(&mut self, parts: &PartsAtDepth) -> Option<&mut Declared> {
        let (param, field) = parts.param_and_field();
        let declared = self.param(&Term::name(param))?;
        match field {
            Some(field) => declared.fields.get_mut(field),
            None => Some(declared),
        }
    }

    /// Sets `distinct`, `rectangular` or `sorted`, if the fact says exactly that.
    fn flag(&mut self, fact: &Fact) -> Option<()> {
        if let Some(("distinct", [list])) = fact.0.as_call() {
            self.param(list)?.distinct = true;
            return Some(());
        }
        let (left, relation, right) = fact.as_comparison()?;
        let list = left.walk().find(|part| part.as_name().is_some())?;
        let element = |index: Term| list.clone().at(index);
        let declared = self.param(list).filter(|declared| declared.format.is_none())?;
        match relation {
            Relation::Equal if *left == element(index(0)).length() && *right == element(Term::Int(0)).length() => {
                declared.rectangular = true;
            }
            Relation::Less | Relation::AtMost if *left == element(index(0)) && *right == element(plus(index(0), 1)) => {
                declared.sorted = true;
                declared.distinct |= relation == Relation::Less;
            }
            _ => return None,
        }
        Some(())
    }
}
