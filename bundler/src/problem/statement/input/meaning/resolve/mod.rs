//! Resolves the names in a condition to the layout's variables. One condition can give several, one for each
//! combination of variables that its names can mean.

mod gathers;
mod references;

pub use references::{IndexBinding, ReferenceStyle};

use super::facts::{FactLoop, InputFact, LoopOrigin};
use super::hints::digits_below;
use crate::problem::formula::term::{Relation, Term, TermHead};
use crate::problem::statement::input::linear::normal;
use crate::problem::statement::input::outline::{InputOutline, VariableKind};
use crate::problem::statement::input::terms::{as_element, as_reference, index_at, list, placed, reference};
use crate::problem::statement::sentences::logic::{all_of, any_of, negated, truth};

/// The most conditions that one line may resolve to. A line that needs more is reported as unread.
const MAX_MEANINGS: usize = 2000;

pub struct Resolver<'a> {
    pub outline: &'a InputOutline,
}

/// Whether a resolved term is text, and of what kind.
#[derive(Clone, Copy, PartialEq)]
enum TextKind {
    Letter,
    /// A string that the layout writes as one name, such as `S`.
    Word,
    /// A string that the layout writes character by character, such as `c_1c_2 ... c_N`.
    Row,
    /// An integer that is too large for 64 bits, and so is held as a string.
    Digits,
    Other,
}

/// Resolves a count or a first subscript in the layout itself, such as the `N` or the `1` of `A_1 ... A_N`, inside the
/// repetitions `axes`. It may refer only to the variables that the layout has defined so far.
pub fn resolve_in_layout(term: &Term, outline: &InputOutline, axes: &[usize]) -> Option<Term> {
    let open = |(depth, &axis): (usize, &usize)| FactLoop {
        index: index_at(depth).to_string(),
        count: Term::Int(0),
        origin: LoopOrigin::Hidden(axis),
    };
    let binding =
        IndexBinding { loops: axes.iter().enumerate().map(open).collect(), forms: axes.to_vec(), indices: Vec::new() };
    let resolver = Resolver { outline };
    let mut meanings = resolver.expand(term, &binding).into_iter().filter(|(after, _)| after.loops.len() == axes.len());
    meanings
        .next_back()
        .map(|(_, term)| normal(&term))
        .filter(|term| !term.walk().any(|part| resolver.is_free_index(part)))
}

/// Returns the implicit facts about integers too large for 64 bits: each is a string of digits with no leading zero.
pub fn of_digit_strings(outline: &InputOutline) -> Vec<InputFact> {
    let mut facts = Vec::new();
    for variable in outline.variables.iter().filter(|variable| variable.kind == VariableKind::Digits) {
        let number = reference(&variable.stem, Vec::new());
        let digits = Term::call("among", [Term::call("letter", [number.clone()]), Term::Text("0123456789".into())]);
        let start =
            Term::call("letter_at", [number.clone(), Term::Int(0)]).compared(Relation::Unequal, Term::Text("0".into()));
        for claim in [digits, any_of(vec![start, number.length().compared(Relation::Equal, Term::Int(1))])] {
            let meanings = Resolver { outline }.expand(&claim, &IndexBinding::default());
            facts.extend(meanings.into_iter().map(|(binding, body)| InputFact {
                loops: binding.loops,
                guard: truth(true),
                body,
            }));
        }
    }
    facts
}

impl Resolver<'_> {
    /// Resolves the names in a term. Returns each possible result with the indices and loops that it needs, or nothing
    /// if the term makes no sense.
    pub fn expand(&self, term: &Term, binding: &IndexBinding) -> Vec<(IndexBinding, Term)> {
        match term.as_call() {
            Some((function @ ("ref" | "position" | "whole"), [Term::Text(stem), written @ ..])) => {
                let notation = match function {
                    "ref" => ReferenceStyle::Subscripts,
                    "position" => ReferenceStyle::Positions,
                    _ => ReferenceStyle::Whole,
                };
                return self.reference(stem, written, notation, binding);
            }
            Some((function @ ("sum_of" | "total_of" | "count_of" | "distinct_of"), [items])) => {
                return self.gather(function, items.parts(), binding);
            }
            Some(("every_number", _)) => {
                let numbers = self.outline.variables.iter().filter(|it| it.kind == VariableKind::Whole);
                return numbers
                    .flat_map(|it| self.reference(&it.stem, &[], ReferenceStyle::Subscripts, binding))
                    .collect();
            }
            _ => {}
        }
        let Term::Node(head, parts) = term else { return vec![(binding.clone(), term.clone())] };
        let wants_string = matches!(term.as_call(), Some(("len" | "bars" | "string", _)));
        let mut meanings = vec![(binding.clone(), Vec::new())];
        for part in parts {
            let mut longer = Vec::new();
            for (binding, done) in &meanings {
                let next = match as_reference(part).filter(|_| wants_string) {
                    Some((stem, written)) => self.reference(stem, written, ReferenceStyle::SubscriptsOfString, binding),
                    None => self.expand(part, binding),
                };
                longer.extend(next.into_iter().map(|(binding, part)| (binding, [&done[..], &[part]].concat())));
                if longer.len() > MAX_MEANINGS {
                    return Vec::new();
                }
            }
            meanings = longer;
        }
        let finished = meanings.into_iter().map(|(mut binding, parts)| {
            let term = self.typed(Term::Node(head.clone(), parts), &mut binding)?;
            Some((binding, term))
        });
        finished.collect::<Option<_>>().unwrap_or_default()
    }

    fn text_kind(&self, term: &Term) -> TextKind {
        match self.outline.root(term).filter(|(variable, _)| variable.is_text()) {
            Some((variable, depth)) if depth > variable.axes.len() => TextKind::Letter,
            Some((variable, depth)) if depth == variable.axes.len() => match variable.kind {
                VariableKind::Letters(_) => TextKind::Row,
                VariableKind::Digits => TextKind::Digits,
                _ => TextKind::Word,
            },
            _ => TextKind::Other,
        }
    }

    fn length(&self, string: &Term) -> Term {
        match (self.outline.root(string), as_element(string), self.text_kind(string)) {
            (Some((variable, _)), Some((_, positions)), TextKind::Row) => match &variable.kind {
                VariableKind::Letters(count) => placed(count, &positions.into_iter().cloned().collect::<Vec<_>>()),
                _ => string.clone().length(),
            },
            _ => string.clone().length(),
        }
    }

    /// For a string, opens a loop over its characters and returns the current one. Any other term is returned
    /// unchanged.
    fn letter(&self, term: &Term, binding: &mut IndexBinding) -> Term {
        match self.text_kind(term) {
            TextKind::Letter | TextKind::Other => term.clone(),
            _ => term.clone().at(binding.open("$letter".into(), self.length(term), LoopOrigin::WholeList)),
        }
    }

    /// Evaluates the functions and comparisons whose meaning depends on their operands' types, such as `|x|`.
    fn typed(&self, term: Term, binding: &mut IndexBinding) -> Option<Term> {
        Some(match (&term, term.as_call()) {
            (_, Some(("integer" | "real" | "places", _))) => truth(true),
            (_, Some(("string", [subject]))) => truth(self.outline.root(subject).is_some()),
            (_, Some(("given", [guard, claim]))) => any_of(vec![negated(guard), claim.clone()]),
            (_, Some(("bars", [number]))) if matches!(self.text_kind(number), TextKind::Other) => {
                Term::call("abs", [number.clone()])
            }
            (_, Some(("bars" | "len", [string]))) => self.length(string),
            (_, Some(("letter", [string]))) => self.letter(string, binding),
            (_, Some(("letter_at", [string, position]))) => string.clone().at(position.clone()),
            (_, Some(("among", [subject, Term::Text(letters)]))) => self.one_of(
                subject,
                &letters.chars().map(|letter| Term::Text(letter.into())).collect::<Vec<_>>(),
                binding,
            )?,
            (Term::Node(TermHead::In, sides), _) if matches!(sides[1], Term::Node(TermHead::List, _)) => {
                self.one_of(&sides[0], sides[1].parts(), binding)?
            }
            (Term::Node(TermHead::Compare(relation), sides), _) => match (&sides[0], self.text_kind(&sides[1])) {
                (Term::Int(_) | Term::Text(_), kind) if kind != TextKind::Other => {
                    self.compared(&sides[1], relation.mirrored(), &sides[0])?
                }
                _ => self.compared(&sides[0], *relation, &sides[1])?,
            },
            _ => term,
        })
    }

    fn one_of(&self, subject: &Term, options: &[Term], binding: &mut IndexBinding) -> Option<Term> {
        let text = |option: &Term| match option {
            Term::Int(number) => Some(number.to_string()),
            Term::Letter(letter) => Some(char::from(*letter).to_string()),
            Term::Text(text) => Some(text.clone()),
            _ => None,
        };
        let Some(texts) = options.iter().map(text).collect::<Option<Vec<String>>>() else {
            return Some(Term::Node(TermHead::In, vec![subject.clone(), list(options)]));
        };
        let are_letters = texts.iter().all(|text| text.len() == 1);
        let (subject, among) = match self.text_kind(subject) {
            TextKind::Letter | TextKind::Row if are_letters => {
                (self.letter(subject, binding), Term::Text(texts.concat()))
            }
            TextKind::Other => (
                subject.clone(),
                list(texts.iter().map(|text| text.parse().ok().map(Term::Int)).collect::<Option<Vec<_>>>()?),
            ),
            _ => (subject.clone(), list(texts.into_iter().map(Term::Text).collect::<Vec<_>>())),
        };
        Some(Term::Node(TermHead::In, vec![subject, among]))
    }

    fn compared(&self, left: &Term, relation: Relation, right: &Term) -> Option<Term> {
        Some(match (self.text_kind(left), right) {
            // A character of a row such as `a_1a_2...a_N` may be compared with a number, as in `0 <= a_i <= 1`.
            (TextKind::Letter, &Term::Int(number)) => {
                let digits: String =
                    (0..10).filter(|&digit| relation.holds(digit, number)).map(|digit| digit.to_string()).collect();
                Term::Node(TermHead::In, vec![left.clone(), Term::Text(digits)])
            }
            (TextKind::Other, Term::Text(digits)) if self.outline.root(left).is_some() => {
                left.clone().compared(relation, Term::Int(digits.parse().ok()?))
            }
            (TextKind::Digits, _) => self.compared_as_digits(left, relation, right)?,
            _ => left.clone().compared(relation, right.clone()),
        })
    }

    /// Builds a comparison for an integer that is held as a string of digits, where the longer string is the greater.
    /// `X <= 10^k` is tightened to exclude `10^k` itself, so that it is only a bound on the length.
    fn compared_as_digits(&self, number: &Term, relation: Relation, other: &Term) -> Option<Term> {
        let length = || number.clone().length();
        Some(match (relation, other, digits_below(other)) {
            (Relation::Less | Relation::AtMost, _, Some(digits)) => {
                length().compared(Relation::AtMost, Term::Int(digits))
            }
            (Relation::AtLeast, Term::Int(..=0), _) => truth(true),
            (Relation::AtLeast | Relation::Greater, &Term::Int(digit), _) if (0..=9).contains(&digit) => {
                let is_digit_enough = number.clone().compared(relation, Term::Text(digit.to_string()));
                any_of(vec![length().compared(Relation::Greater, Term::Int(1)), is_digit_enough])
            }
            (Relation::Less | Relation::AtMost, _, None) if self.text_kind(other) == TextKind::Digits => {
                let by_length = |relation| length().compared(relation, other.clone().length());
                all_of(vec![
                    by_length(Relation::AtMost),
                    any_of(vec![by_length(Relation::Less), number.clone().compared(relation, other.clone())]),
                ])
            }
            _ => return None,
        })
    }
}
