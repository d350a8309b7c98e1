//! Collects what the constraints reveal about each name's type. The samples alone cannot tell the string `101` from the
//! number.

use std::collections::{BTreeMap, BTreeSet};

use super::ParsedLine;
use crate::problem::formula::term::{Arithmetic, Relation, Term, TermHead};
use crate::problem::statement::input::terms::as_reference;

#[derive(Default)]
pub struct Hints {
    /// Every word that occurs in a constraint line.
    pub mentioned: BTreeSet<String>,
    /// The names that are compared with, or made of, characters other than digits.
    pub lettered: BTreeSet<String>,
    /// The names that are called strings, have a `len` or are made of digits, which leaves open whether they hold
    /// letters.
    pub made_of_digits: BTreeSet<String>,
    /// The names whose length is given with bars, as in `1 <= |S|`.
    pub measured: BTreeSet<String>,
    pub real: BTreeSet<String>,
    pub places: BTreeMap<String, u32>,
    /// The names in a constraint that has a number too large for 64 bits.
    pub huge: BTreeSet<String>,
}

fn stem(term: &Term) -> Option<String> {
    match term.as_call()? {
        ("letter" | "letter_at", [string, ..]) => stem(string),
        ("ref" | "position" | "whole", [Term::Text(name), ..]) => Some(name.clone()),
        _ => None,
    }
}

fn has_letters(term: &Term) -> bool {
    let is_lettered = |part: &Term| match part {
        Term::Text(text) => !text.bytes().all(|byte| byte.is_ascii_digit()),
        other => matches!(other, Term::Letter(_)),
    };
    is_lettered(term) || matches!(term, Term::Node(TermHead::List, options) if options.iter().any(is_lettered))
}

/// Returns the exponent of a bound of 10^19 or more, which is how many digits the numbers below it may have. Returns
/// `None` for a smaller bound. Numbers near 10^19 do not fit in an `i64`, so they are held as strings of digits.
pub fn digits_below(bound: &Term) -> Option<i128> {
    match (bound, bound.parts()) {
        (&Term::Int(number), _) if number >= 10_i128.pow(19) => Some(number.ilog10().into()),
        (Term::Node(TermHead::Arithmetic(Arithmetic::Power), _), [Term::Int(10), Term::Int(exponent @ 19..)]) => {
            Some(*exponent)
        }
        _ => None,
    }
}

impl Hints {
    pub fn of(sentences: &[ParsedLine<'_>]) -> Self {
        let mut hints = Self::default();
        for sentence in sentences {
            hints.mentioned.extend(sentence.words.iter().cloned());
            let Some(reading) = sentence.readings.first() else { continue };
            for term in reading.walk() {
                hints.note(term);
            }
            if reading.walk().any(|term| digits_below(term).is_some()) {
                hints.huge.extend(reading.walk().filter_map(as_reference).map(|(name, _)| name.to_owned()));
            }
        }
        hints
    }

    fn note(&mut self, term: &Term) {
        match (term, term.as_call()) {
            (_, Some(("among", [subject, letters]))) if has_letters(letters) => self.lettered.extend(stem(subject)),
            (_, Some(("among", [subject, _]))) if as_reference(subject).is_none() => {
                self.made_of_digits.extend(stem(subject))
            }
            (_, Some(("string" | "letter_at", [subject, ..]))) => self.made_of_digits.extend(stem(subject)),
            (_, Some(("len", [subject]))) => self.made_of_digits.extend(stem(subject)),
            (_, Some(("real", [subject]))) => self.real.extend(stem(subject)),
            (_, Some(("places", [subject, Term::Int(count @ 0..=17)]))) => {
                self.places.extend(stem(subject).zip(Some(*count as u32)))
            }
            (Term::Node(TermHead::Compare(_) | TermHead::In, sides), _) if has_letters(&sides[1]) => {
                self.lettered.extend(stem(&sides[0]))
            }
            // In `1 <= |S|` or `|S| = N`, the bars mean a length. An absolute value is seldom bounded from below or
            // given exactly.
            (Term::Node(TermHead::Compare(relation), sides), _) => {
                let side = if *relation == Relation::Equal { 0 } else { 1 };
                if let Some(("bars", [subject])) = sides[side].as_call() {
                    self.measured.extend(stem(subject).filter(|name| "STst".contains(name.as_str())));
                }
            }
            _ => {}
        }
    }
}
