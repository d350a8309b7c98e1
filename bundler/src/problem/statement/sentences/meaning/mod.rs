//! Turns one reading of a sentence into facts about this problem's parameters, or finds that it makes no sense of them.

mod formats;
mod functions;
mod lists;
mod quantifiers;
mod symbols;
mod text;

use std::collections::HashSet;

use super::facts::{self, Fact};
use super::knowledge::{Knowledge, Refusal};
use super::logic;
use crate::problem::formula::Kind;
use crate::problem::formula::term::{Head, Term};
use quantifiers::Frame;

/// What a predicate is said of.
pub const IT: &str = "$it";

struct Interpreter<'a, 'k> {
    known: &'k mut Knowledge<'a>,
    /// The words that the statement has outside its quotations.
    spoken_of: &'k HashSet<String>,
    it: Option<Term>,
    /// The quantifiers around the current term, from the outside in.
    frames: Vec<Frame>,
    next_index: usize,
    /// Whether the current term is claimed outright, and not denied or offered as one case. Only then can it declare.
    is_asserted: bool,
    /// The parameter that a field belongs to, when several have one of that name.
    owner: Option<usize>,
    models: Vec<Model>,
}

/// What "the same" is the same as.
struct Model {
    /// The words that say it.
    words: Term,
    /// The first thing that they were said of.
    first: Term,
    /// Whether they were said of any other.
    has_others: bool,
}

/// Whether a reading gives a string its format.
pub fn gives_a_format(reading: &Term) -> bool {
    let mut functions = reading.walk().filter_map(Term::as_call).map(|(function, _)| function);
    functions.any(|function| ["formatted", "list_of", "quoted_list"].contains(&function))
}

/// A predicate or a measure with `subject` for its `it`. A predicate inside it has an `it` of its own.
pub fn applied(term: &Term, subject: &Term) -> Term {
    match term.as_call() {
        Some((function @ ("say" | "tally"), [first, inner])) => {
            Term::call(function, [applied(first, subject), inner.clone()])
        }
        _ if term.as_name() == Some(IT) => subject.clone(),
        _ => term.map_parts(|part| applied(part, subject)),
    }
}

/// Adds what the reading says to `known`, which is of no use after a refusal.
pub fn learn(reading: &Term, known: &mut Knowledge<'_>, spoken_of: &HashSet<String>) -> Result<(), Refusal> {
    let (frames, models) = (Vec::new(), Vec::new());
    let mut interpreter =
        Interpreter { known, spoken_of, it: None, frames, next_index: 0, is_asserted: true, owner: None, models };
    let facts = interpreter.sentence(reading).ok_or(Refusal::Senseless)?;
    known.check(&facts)?;
    for fact in facts {
        if !known.facts.contains(&fact) {
            known.facts.push(fact);
        }
    }
    Ok(())
}

impl Interpreter<'_, '_> {
    fn sentence(&mut self, reading: &Term) -> Option<Vec<Fact>> {
        let mut said = self.forget_redefined(reading);
        let claims = if let Term::Node(Head::And, claims) = reading { claims } else { std::slice::from_ref(reading) };
        for claim in claims {
            for owner in self.owners(claim) {
                self.owner = owner;
                said.push(self.meaning(claim)?);
                if self.models.drain(..).any(|model| !model.has_others) {
                    return None;
                }
            }
        }
        let facts = facts::of(&logic::simplified(&logic::all_of(said)));
        // "g[i][j] will be equal to g[i][j]" is a slip for something else.
        let is_empty_talk = |fact: &Fact| fact.as_comparison().is_some_and(|(left, _, right)| left == right);
        if facts.iter().any(is_empty_talk) { None } else { self.with_sizes_known(facts) }
    }

    fn meaning(&mut self, term: &Term) -> Option<Term> {
        match term {
            Term::Name(name) if name == IT => self.it.clone(),
            Term::Node(Head::Call(function), arguments) => self.call(term, function, arguments),
            Term::Node(Head::For(index), body) => {
                let own = self.new_index();
                let body = body[0].replaced(&Term::name(index), &Term::name(&own));
                Some(self.supposing(|inner| inner.meaning(&body))?.over(&own))
            }
            Term::Node(head @ (Head::Or | Head::Not), parts) => {
                Some(Term::Node(head.clone(), self.supposing(|inner| inner.meanings(parts))?))
            }
            Term::Node(head, parts) => Some(logic::folded(Term::Node(head.clone(), self.meanings(parts)?))),
            _ => Some(term.clone()),
        }
    }

    fn meanings(&mut self, terms: &[Term]) -> Option<Vec<Term>> {
        terms.iter().map(|term| self.meaning(term)).collect()
    }

    /// The meaning of a predicate, said of `subject`.
    fn of(&mut self, subject: Term, predicate: &Term) -> Option<Term> {
        let outer = self.it.replace(subject);
        let meaning = self.meaning(predicate);
        self.it = outer;
        meaning
    }

    fn supposing<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_asserted, false);
        let result = work(self);
        self.is_asserted = outer;
        result
    }

    fn kind(&self, term: &Term) -> Option<Kind> {
        self.known.kind_of(term)
    }

    /// Of all the rows of a list. It has no index, so it can be a bound.
    fn total_length(&self, list: Term) -> Term {
        let mut row = "row".to_owned();
        while self.known.param(&row).is_some() {
            row.push('_');
        }
        Term::call("sum", [Term::Node(Head::For(row.clone()), vec![Term::Name(row).length(), list])])
    }

    fn new_index(&mut self) -> String {
        self.next_index += 1;
        format!("$n{}", self.next_index)
    }
}
