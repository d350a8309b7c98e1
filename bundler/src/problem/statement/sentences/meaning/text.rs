//! Interprets what sentences say about characters, digits and spaces.

use super::super::facts;
use super::super::logic::{self, all_of, gathered, plus, truth};
use super::{IT, SentenceInterpreter};
use crate::problem::formula::FormulaType;
use crate::problem::formula::term::{Arithmetic, Relation, Term, TermHead};

/// The largest set for which "s is one of these characters" becomes the key `words`, with one word for each character.
/// A larger set becomes an `alphabet` and a length of 1.
const MOST_WORDS: usize = 6;

/// Builds the condition that `letter` is among the first `count` of `letters`, which must have consecutive codes.
pub fn among_first(letter: Term, count: &Term, letters: &[u8]) -> Option<Term> {
    let first = letters.first().filter(|_| letters.windows(2).all(|pair| pair[0] + 1 == pair[1]))?;
    let [own, first] = [letter, Term::Letter(*first)].map(|letter| Term::call("code", [letter]));
    Some(own.with(Arithmetic::Subtract, first).compared(Relation::Less, count.clone()))
}

impl SentenceInterpreter<'_, '_> {
    /// Builds the condition that `value` is one of `letters`. A string must then be that single character, and a number
    /// must be that digit.
    pub(super) fn one_of(&mut self, value: Term, letters: &str) -> Option<Term> {
        let as_digit = |digit: &u8| Term::Int((digit - b'0').into());
        let options = match (self.kind(&value)?, letters.as_bytes()) {
            (FormulaType::Letter, &[only]) => return Some(value.compared(Relation::Equal, Term::Letter(only))),
            (FormulaType::Whole, [only @ b'0'..=b'9']) => return Some(value.compared(Relation::Equal, as_digit(only))),
            (FormulaType::Text, _) if letters.len() > MOST_WORDS => {
                let index = self.new_index();
                let are_among = gathered("all", self.one_of(value.clone().at(Term::name(&index)), letters)?, &[index]);
                return Some(all_of(vec![value.length().compared(Relation::Equal, Term::Int(1)), are_among]));
            }
            (FormulaType::Letter, _) => Term::Text(letters.to_owned()),
            (FormulaType::Text, _) => {
                Term::Node(TermHead::List, letters.chars().map(|it| Term::Text(it.into())).collect())
            }
            (FormulaType::Whole, digits) if digits.iter().all(u8::is_ascii_digit) => {
                Term::Node(TermHead::List, digits.iter().map(as_digit).collect())
            }
            _ => return None,
        };
        Some(Term::Node(TermHead::In, vec![value, options]))
    }

    /// Builds the condition that a string is the decimal digits of a number of any size. `sort` must be the predicate
    /// for "positive" or "non-negative".
    pub(super) fn digit_string(&mut self, text: Term, sort: &Term) -> Option<Term> {
        let (index, it) = (self.new_index(), Term::name(IT));
        let letter =
            Some(text.clone().at(Term::name(&index))).filter(|it| self.kind(it) == Some(FormulaType::Letter))?;
        let are_digits = gathered("all", self.one_of(letter, "0123456789")?, std::slice::from_ref(&index));
        let has_sort = match sort {
            _ if *sort == it.clone().compared(Relation::AtLeast, Term::Int(0)) => truth(true),
            _ if *sort == it.compared(Relation::Greater, Term::Int(0)) => {
                let index = self.new_index();
                gathered(
                    "any",
                    text.clone().at(Term::name(&index)).compared(Relation::Unequal, Term::Letter(b'0')),
                    &[index],
                )
            }
            _ => return None,
        };
        Some(all_of(vec![are_digits, text.length().compared(Relation::AtLeast, Term::Int(1)), has_sort]))
    }

    /// Builds the condition that `value` has a leading zero. It is false for numbers and formatted strings, whose
    /// numbers are printed without extra zeros.
    pub(super) fn leading_zeros(&mut self, value: Term) -> Option<Term> {
        if self.format_of(&value).is_some() || self.kind(&value).is_none_or(|kind| kind == FormulaType::Whole) {
            return Some(truth(false));
        }
        let starts_with_zero = value.clone().at(Term::Int(0)).compared(Relation::Equal, Term::Letter(b'0'));
        let is_long = value.clone().length().compared(Relation::Greater, Term::Int(1));
        // Only the start of the string is tested for a zero, which is not enough if it holds several numbers. So reject
        // the parse unless the string is all digits in every example.
        let index = self.new_index();
        let are_digits = Term::Node(TermHead::In, vec![value.at(Term::Name(index)), Term::Text("0123456789".into())]);
        self.known.check(&facts::of(&are_digits)).ok()?;
        Some(all_of(vec![starts_with_zero, is_long]))
    }

    /// Returns whether `text` has a format whose fields are all numbers, so that its only spaces are those of the
    /// format.
    fn is_all_numbers(&self, text: &Term) -> bool {
        self.format_of(text).is_some_and(|format| format.fields.values().all(|field| field.ty.is_none()))
    }

    pub(super) fn outer_spaces(&mut self, text: Term) -> Option<Term> {
        if self.is_all_numbers(&text) {
            return Some(truth(false));
        }
        self.in_any_row(text, |row| {
            let ends = [Term::Int(0), plus(row.clone().length(), -1)];
            logic::any_of(ends.map(|end| row.clone().at(end).compared(Relation::Equal, Term::Letter(b' '))).into())
        })
    }

    pub(super) fn has_part(&mut self, text: Term, part: &Term) -> Option<Term> {
        if self.is_all_numbers(&text) && *part == Term::Text("  ".into()) {
            return Some(truth(false));
        }
        self.in_any_row(text, |row| Term::Node(TermHead::In, vec![part.clone(), row]))
    }

    fn in_any_row(&mut self, text: Term, condition: impl Fn(Term) -> Term) -> Option<Term> {
        if self.kind(&text)? == FormulaType::Text {
            return Some(condition(text));
        }
        let index = self.new_index();
        Some(gathered("any", condition(text.at(Term::name(&index))), &[index]))
    }
}
