//! Turns one parse of a sentence into facts about the problem's parameters, or rejects it if it does not suit them.

mod formats;
mod functions;
mod lists;
mod quantifiers;
mod symbols;
mod text;

use std::collections::HashSet;

use super::facts::{self, Fact};
use super::knowledge::{Knowledge, UnreadReason};
use super::logic;
use crate::problem::formula::FormulaType;
use crate::problem::formula::term::{Term, TermHead};
use quantifiers::QuantifierFrame;

/// The placeholder for the subject in a predicate. Grammar rules write it as `it`.
pub const IT: &str = "$it";

struct SentenceInterpreter<'a, 'k> {
    known: &'k mut Knowledge<'a>,
    /// The words that the constraints use outside quotations.
    spoken_of: &'k HashSet<String>,
    it: Option<Term>,
    /// The quantifiers that enclose the current term, outermost first.
    frames: Vec<QuantifierFrame>,
    next_index: usize,
    /// Whether the current term is asserted outright, rather than under a negation or in one branch of an "or". Only an
    /// asserted term may declare a string format.
    is_asserted: bool,
    /// The parameter that a field name refers to, when several parameters have a field of that name.
    owner: Option<usize>,
    samenesses: Vec<Sameness>,
}

/// A set of elements: the values of `term` for every value of `indices`.
struct PartSelection {
    term: Term,
    indices: Vec<String>,
}

/// The value that a phrase such as "the same length" compares all its subjects with.
struct Sameness {
    /// The term that the phrase was parsed to, which identifies it.
    words: Term,
    /// The value for the phrase's first subject.
    first: Term,
    /// Whether the phrase was applied to any other subject. If not, it compares nothing and the parse is rejected.
    has_others: bool,
}

/// Returns whether a parse declares the format of a string.
pub fn gives_a_format(reading: &Term) -> bool {
    let mut functions = reading.walk().filter_map(Term::as_call).map(|(function, _)| function);
    functions.any(|function| ["formatted", "list_of", "quoted_list"].contains(&function))
}

/// Substitutes `subject` for `it` in a predicate, or in a quantity such as "the length of `it`". A nested predicate
/// binds its own `it`, and is left alone.
pub fn applied(term: &Term, subject: &Term) -> Term {
    match term.as_call() {
        Some((function @ ("say" | "tally"), [first, inner])) => {
            Term::call(function, [applied(first, subject), inner.clone()])
        }
        _ if term.as_name() == Some(IT) => subject.clone(),
        _ => term.map_parts(|part| applied(part, subject)),
    }
}

/// Adds the facts of one parse to `known`. After an error, `known` may be half updated and must be discarded.
pub fn learn(reading: &Term, known: &mut Knowledge<'_>, spoken_of: &HashSet<String>) -> Result<(), UnreadReason> {
    let (frames, samenesses) = (Vec::new(), Vec::new());
    let mut interpreter = SentenceInterpreter {
        known,
        spoken_of,
        it: None,
        frames,
        next_index: 0,
        is_asserted: true,
        owner: None,
        samenesses,
    };
    let facts = interpreter.sentence(reading).ok_or(UnreadReason::Senseless)?;
    known.check(&facts)?;
    for fact in facts {
        if !known.facts.contains(&fact) {
            known.facts.push(fact);
        }
    }
    Ok(())
}

impl SentenceInterpreter<'_, '_> {
    fn sentence(&mut self, reading: &Term) -> Option<Vec<Fact>> {
        let mut conditions = self.forget_redefined(reading);
        let claims =
            if let Term::Node(TermHead::And, claims) = reading { claims } else { std::slice::from_ref(reading) };
        for claim in claims {
            for owner in self.owners(claim) {
                self.owner = owner;
                conditions.push(self.meaning(claim)?);
                if self.samenesses.drain(..).any(|model| !model.has_others) {
                    return None;
                }
            }
        }
        let facts = facts::of(&logic::simplified(&logic::all_of(conditions)));
        // Reject a tautology such as "g[i][j] will be equal to g[i][j]", which must be a typo for something else.
        let is_tautology = |fact: &Fact| fact.as_comparison().is_some_and(|(left, _, right)| left == right);
        if facts.iter().any(is_tautology) { None } else { self.with_sizes_known(facts) }
    }

    fn meaning(&mut self, term: &Term) -> Option<Term> {
        match term {
            Term::Name(name) if name == IT => self.it.clone(),
            Term::Node(TermHead::Call(function), arguments) => self.call(term, function, arguments),
            Term::Node(TermHead::For(index), body) => {
                let own = self.new_index();
                let body = body[0].replaced(&Term::name(index), &Term::name(&own));
                Some(self.unasserted(|inner| inner.meaning(&body))?.over(&own))
            }
            Term::Node(head @ (TermHead::Or | TermHead::Not), parts) => {
                Some(Term::Node(head.clone(), self.unasserted(|inner| inner.meanings(parts))?))
            }
            Term::Node(head, parts) => Some(logic::folded(Term::Node(head.clone(), self.meanings(parts)?))),
            _ => Some(term.clone()),
        }
    }

    fn meanings(&mut self, terms: &[Term]) -> Option<Vec<Term>> {
        terms.iter().map(|term| self.meaning(term)).collect()
    }

    /// Interprets `predicate` with `subject` as its `it`.
    fn of(&mut self, subject: Term, predicate: &Term) -> Option<Term> {
        let outer = self.it.replace(subject);
        let meaning = self.meaning(predicate);
        self.it = outer;
        meaning
    }

    /// Runs `work` on terms that are not asserted outright, such as the operands of "not" and "or".
    fn unasserted<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_asserted, false);
        let result = work(self);
        self.is_asserted = outer;
        result
    }

    fn kind(&self, term: &Term) -> Option<FormulaType> {
        self.known.kind_of(term)
    }

    /// Builds the sum of the lengths of a list's rows. The term has no free index, so it can be used in a bound.
    fn total_length(&self, list: Term) -> Term {
        let mut row = "row".to_owned();
        while self.known.param(&row).is_some() {
            row.push('_');
        }
        Term::call("sum", [Term::Node(TermHead::For(row.clone()), vec![Term::Name(row).length(), list])])
    }

    fn new_index(&mut self) -> String {
        self.next_index += 1;
        format!("$n{}", self.next_index)
    }
}
