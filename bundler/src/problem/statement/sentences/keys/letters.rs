//! Writes the metadata keys `alphabet` and `words`, which say what a string may contain.

use super::super::facts::Fact;
use super::super::logic::negated;
use super::{Parts, Writer};
use crate::problem::constraints::format::{self, Piece};
use crate::problem::constraints::{Alphabet, End, Span};
use crate::problem::formula::Kind;
use crate::problem::formula::term::{Head, Relation, Term};

/// Matches `x in "ab"`, `x == 'a'` or a disjunction of those, and returns `x` with the characters that it may be.
fn letters_of(condition: &Term) -> Option<(Parts, Vec<u8>)> {
    let Term::Node(head, sides) = condition else { return None };
    match (head, &sides[..]) {
        (Head::In, [value, Term::Text(letters)]) => Some((Parts::of(value)?, letters.clone().into_bytes())),
        (Head::Compare(Relation::Equal), [value, Term::Letter(letter)]) => Some((Parts::of(value)?, vec![*letter])),
        (Head::Or, _) => {
            let (parts, letters): (Vec<_>, Vec<_>) = sides.iter().map(letters_of).collect::<Option<_>>()?;
            parts.iter().all(|other| *other == parts[0]).then(|| (parts[0].clone(), letters.concat()))
        }
        _ => None,
    }
}

impl Writer<'_> {
    pub(super) fn write_letters(&mut self) {
        self.take(|writer, fact| {
            let (parts, letters) = letters_of(&fact.0)?;
            writer.narrow(&parts, Some(Alphabet::printable()), |letter| letters.contains(letter))
        });
        self.take(|writer, fact| {
            let (parts, letters) = letters_of(&negated(&fact.0))?;
            writer.narrow(&parts, None, |letter| !letters.contains(letter))
        });
        self.take(Self::words);
    }

    fn narrow(&mut self, parts: &Parts, otherwise: Option<Alphabet>, keeps: impl Fn(&u8) -> bool) -> Option<()> {
        if self.known.kind_of(&parts.term())? != Kind::Letter {
            return None;
        }
        let keys = self.keys(parts)?;
        let wider = keys.alphabet.as_deref().and_then(|spelling| Alphabet::read(spelling).ok()).or(otherwise)?;
        keys.alphabet = Some(Alphabet::of(wider.letters.into_iter().filter(keeps)).spelling());
        Some(())
    }

    fn words(&mut self, fact: &Fact) -> Option<()> {
        let Term::Node(Head::In, sides) = &fact.0 else { return None };
        let [value, Term::Node(Head::List, options)] = &sides[..] else { return None };
        let word = |option: &Term| if let Term::Text(word) = option { Some(word.clone()) } else { None };
        let words = options.iter().map(word).collect::<Option<Vec<_>>>()?;
        let parts = Parts::of(value).filter(|_| self.known.kind_of(value) == Some(Kind::Text))?;
        self.keys(&parts).filter(|keys| keys.words.is_none() && keys.format.is_none())?.words = Some(words);
        Some(())
    }

    /// Gives each text field of a formatted string a default alphabet and length. The alphabet is the whole string's,
    /// without the format's punctuation, and the field may be as long as the string.
    pub(super) fn complete_fields(&mut self) {
        for declared in &mut self.declared {
            let pieces = declared.format.as_deref().and_then(|it| format::pieces(it).ok()).unwrap_or_default();
            let literals = pieces.iter().filter_map(|it| if let Piece::Literal(text) = it { Some(text) } else { None });
            let taken: String = literals.chain(&declared.separator).map(String::as_str).collect();
            let outer = declared.alphabet.as_deref().and_then(|spelling| Alphabet::read(spelling).ok());
            let is_free = |letter: &u8| letter.is_ascii_alphanumeric() || !taken.contains(char::from(*letter));
            let alphabet = outer.map(|outer| Alphabet::of(outer.letters.into_iter().filter(is_free)).spelling());
            let widest = match declared.element_length.as_ref().or(declared.length.as_ref()) {
                Some(Span::Between(ends)) => ends.last().filter(|end| matches!(end, End::Int(1..))).cloned(),
                _ => None,
            };
            for field in declared.fields.values_mut().filter(|field| field.ty.is_some()) {
                if field.words.is_none() {
                    field.alphabet = field.alphabet.take().or(alphabet.clone());
                    field.length =
                        field.length.take().or(widest.clone().map(|it| Span::Between(vec![End::Int(1), it])));
                }
                if field.words.is_some() || field.alphabet.is_some() {
                    field.ty = None;
                }
            }
        }
    }
}
