//! The grammar's functions that depend only on their arguments. They are evaluated during parsing, so that a
//! nonsensical parse is dropped early. A set of characters is represented as a sorted string.

use super::logic;
use super::meaning::{IT, applied};
use super::powers::unflattened;
use crate::problem::constraints::Alphabet;
use crate::problem::formula::term::{Relation, Term, TermHead};

fn set(letters: impl IntoIterator<Item = u8>) -> Option<Term> {
    let letters = Alphabet::of(letters).letters;
    let is_usable = !letters.is_empty() && Alphabet::printable().has_all(&letters);
    String::from_utf8(letters).ok().filter(|_| is_usable).map(Term::Text)
}

/// Evaluates a call of one of these functions, and constant-folds any other term. Returns `None` to reject the parse.
pub fn evaluate(term: Term) -> Option<Term> {
    let Some((function, arguments)) = term.as_call() else { return Some(logic::folded(term)) };
    match (function, arguments) {
        ("set", [Term::Text(letters)]) => set(letters.bytes()),
        ("span", [Term::Text(first), Term::Text(last)]) => match (first.as_bytes(), last.as_bytes()) {
            (&[first], &[last]) if first < last => set(first..=last),
            _ => None,
        },
        // Unquoted characters could mean anything, so "A-F" is a range only between two digits or two letters of one
        // case.
        ("bare_span", [Term::Text(first), Term::Text(last)]) => {
            set(Alphabet::read(&format!("{first}-{last}")).ok().filter(|alphabet| !alphabet.has(b'-'))?.letters)
        }
        // A range of ASCII codes stops at 126, because a case file cannot hold DEL (127).
        ("codes", [Term::Int(first), Term::Int(last)]) => {
            set(u8::try_from(*first).ok()?..=u8::try_from(*last).ok()?.min(b'~'))
        }
        // Reject a union of overlapping sets. In "digits, '1'-'6'", the second set narrows the first instead of adding
        // to it.
        ("union", [Term::Text(left), Term::Text(right)]) if !left.contains(|letter| right.contains(letter)) => {
            set(left.bytes().chain(right.bytes()))
        }
        ("within", [Term::Text(narrow), Term::Text(wide)]) if narrow.chars().all(|letter| wide.contains(letter)) => {
            set(narrow.bytes())
        }
        ("without", [Term::Text(all), Term::Text(out)]) => set(all.bytes().filter(|&it| !out.contains(char::from(it)))),
        ("single", [Term::Text(only)]) if only.len() == 1 => set(only.bytes()),
        ("set_of_both", [Term::Text(left), Term::Text(right)]) => set(left.bytes().chain(right.bytes())),
        ("capitals", [word]) => match word.as_call()? {
            (_, [name @ Term::Text(text)]) if text.len() > 1 && !text.contains(char::is_lowercase) => {
                Some(name.clone())
            }
            _ => None,
        },
        ("twice", [Term::Text(only)]) if only.len() == 1 => Some(Term::Text(only.repeat(2))),
        ("noun", [noun]) => Some(if *noun == logic::truth(true) { Term::Text("numbers".into()) } else { noun.clone() }),
        ("at_least_one", [amount]) if *amount == logic::truth(true) => {
            Some(Term::name(IT).compared(Relation::AtLeast, Term::Int(1)))
        }
        ("at_least_one", [amount]) => Some(amount.clone()),
        ("applied", [subject, measure]) => Some(applied(measure, subject)),
        ("several_letters", [letters @ Term::Text(text)]) if text.len() > 1 => Some(letters.clone()),
        ("same", [first, second]) if is_restated(first, second) => Some(first.clone()),
        ("agree", [first, second]) => (first == second).then(|| logic::truth(true)),
        // In "in each element of g, W will be even", `W` is a field of g's strings, and stands for its values in all of
        // them. So reject a claim that aggregates, such as a sum or "distinct": it would not stay within one string.
        ("of_one_item", [claim]) => {
            let gathers =
                |function: &str| ["unique", "uniform", "some", "several", "total", "tally"].contains(&function);
            (!claim.walk().filter_map(Term::as_call).any(|(function, _)| gathers(function))).then(|| claim.clone())
        }
        ("constant", [number @ (Term::Int(_) | Term::Real(_))]) => Some(number.clone()),
        ("listing", [first, Term::Node(TermHead::List, rest)]) => {
            Some(Term::Node(TermHead::List, [first].into_iter().chain(rest).cloned().collect()))
        }
        ("set" | "span" | "bare_span" | "codes" | "union" | "within" | "without", _) => None,
        ("single" | "twice" | "several_letters" | "same" | "constant" | "listing", _) => None,
        _ => Some(logic::folded(term)),
    }
}

/// Returns whether `second` is `first` written another way, as in "1,000,000 (10^6)". A browser copies that as
/// "1,000,000 (106)", which is accepted too.
fn is_restated(first: &Term, second: &Term) -> bool {
    match (first, second) {
        (Term::Int(whole), Term::Real(real)) | (Term::Real(real), Term::Int(whole)) => *whole as f64 == *real,
        (Term::Int(number), Term::Int(again)) => {
            number == again || unflattened(*again).is_some_and(|power| power == *number)
        }
        _ => first == second,
    }
}
