//! Writes the metadata keys `alphabet` and `words`, which say what a string may contain.

use super::super::facts::Fact;
use super::super::logic::negated;
use super::{KeyWriter, PartsAtDepth};
use crate::problem::constraints::format::{self, StringPiece};
use crate::problem::constraints::{Alphabet, DeclaredRange, End};
use crate::problem::formula::FormulaType;
use crate::problem::formula::term::{Relation, Term, TermHead};

/// Matches `x in "ab"`, `x == 'a'` or a disjunction of those, and returns `x` with the characters that it may be.
fn letters_of(condition: &Term) -> Option<(PartsAtDepth, Vec<u8>)> {
    let Term::Node(head, sides) = condition else { return None };
    match (head, &sides[..]) {
        (TermHead::In, [value, Term::Text(letters)]) => Some((PartsAtDepth::of(value)?, letters.clone().into_bytes())),
        (TermHead::Compare(Relation::Equal), [value, Term::Letter(letter)]) => {
            Some((PartsAtDepth::of(value)?, vec![*letter]))
        }
        (TermHead::Or, _) => {
            let (parts, letters): (Vec<_>, Vec<_>) = sides.iter().map(letters_of).collect::<Option<_>>()?;
            parts.iter().all(|other| *other == parts[0]).then(|| (parts[0].clone(), letters.concat()))
        }
        _ => None,
    }
}

impl KeyWriter<'_> {
    pub(super) fn write_letters(&mut self) {
        self.consume_facts(|writer, fact| {
            let (parts, letters) = letters_of(&fact.0)?;
            writer.narrow(&parts, Some(Alphabet::printable()), |letter| letters.contains(letter))
        });
        self.consume_facts(|writer, fact| {
            let (parts, letters) = letters_of(&negated(&fact.0))?;
            writer.narrow(&parts, None, |letter| !letters.contains(letter))
        });
        self.consume_facts(Self::words);
    }

    fn narrow(&mut self, parts: &PartsAtDepth, otherwise: Option<Alphabet>, keeps: impl Fn(&u8) -> bool) -> Option<()> {
        if self.known.kind_of(&parts.term())? != FormulaType::Letter {
            return None;
        }
        let keys = self.keys(parts)?;
        let wider = keys.alphabet.as_deref().and_then(|spelling| Alphabet::read(spelling).ok()).or(otherwise)?;
        keys.alphabet = Some(Alphabet::of(wider.letters.into_iter().filter(keeps)).spelling());
        Some(())
    }

    fn words(&mut self, fact: &Fact) -> Option<()> {
        let Term::Node(TermHead::In, sides) = &fact.0 else { return None };
        let [value, Term::Node(TermHead::List, options)] = &sides[..] else { return None };
        let word = |option: &Term| if let Term::Text(word) = option { Some(word.clone()) } else { None };
        let words = options.iter().map(word).collect::<Option<Vec<_>>>()?;
        let parts = PartsAtDepth::of(value).filter(|_| self.known.kind_of(value) == Some(FormulaType::Text))?;
        self.keys(&parts).filter(|keys| keys.words.is_none() && keys.format.is_none())?.words = Some(words);
        Some(())
    }

    /// Gives each text field of a formatted string a default alphabet and length. The alphabet is the whole string's,
    /// without the format's punctuation, and the field may be as long as the string.
    pub(super) fn complete_fields(&mut self) {
        for declared in &mut self.declared {
            let pieces = declared.format.as_deref().and_then(|it| format::pieces(it).ok()).unwrap_or_default();
            let literals =
                pieces.iter().filter_map(|it| if let StringPiece::Literal(text) = it { Some(text) } else { None });
            let reserved: String = literals.chain(&declared.separator).map(String::as_str).collect();
            let outer = declared.alphabet.as_deref().and_then(|spelling| Alphabet::read(spelling).ok());
            let is_free = |letter: &u8| letter.is_ascii_alphanumeric() || !reserved.contains(char::from(*letter));
            let alphabet = outer.map(|outer| Alphabet::of(outer.letters.into_iter().filter(is_free)).spelling());
            let widest = match declared.element_length.as_ref().or(declared.length.as_ref()) {
                Some(DeclaredRange::Between(ends)) => ends.last().filter(|end| matches!(end, End::Int(1..))).cloned(),
                _ => None,
            };
            for field in declared.fields.values_mut().filter(|field| field.ty.is_some()) {
                if field.words.is_none() {
                    field.alphabet = field.alphabet.take().or(alphabet.clone());
                    field.length =
                        field.length.take().or(widest.clone().map(|it| DeclaredRange::Between(vec![End::Int(1), it])));
                }
                if field.words.is_some() || field.alphabet.is_some() {
                    field.ty = None;
                }
            }
        }
    }
}
