//! The functions that a grammar rule's meaning may call, in addition to those of the formula language. Each returns
//! `None` if the wording does not suit the parameters' types.

use super::super::indices::is_index;
use super::super::logic::{all_of, plus, truth};
use super::SentenceInterpreter;
use super::lists::all_differ;
use super::text::among_first;
use crate::problem::formula::FormulaType;
use crate::problem::formula::term::{Relation, Term, TermHead};
use crate::problem::signature::Scalar;

/// The largest set of characters for which a count applies to each member. "'S' and 'E' will appear once" counts each,
/// but "a letter will appear once" does not mean each of 26 letters.
const MOST_COUNTED: usize = 8;

impl SentenceInterpreter<'_, '_> {
    /// Interprets a call. The functions matched here take their arguments uninterpreted, like macros, and the rest go
    /// to `call_on_values`.
    pub(super) fn call(&mut self, whole: &Term, function: &str, arguments: &[Term]) -> Option<Term> {
        match (function, arguments) {
            ("known", [term]) => Some(term.clone()),
            ("symbol", [Term::Text(name)]) => self.symbol(name),
            ("field", [Term::Text(name)]) => self.field(name),
            ("say", [subject, predicate]) => self.say(subject, predicate),
            ("tally", [parts, predicate]) => self.tally(parts, predicate),
            ("total", [subject]) => self.combined("sum", subject),
            ("greatest", [subject]) => self.combined("max", subject),
            ("least", [subject]) => self.combined("min", subject),
            ("zipped", [lists, predicate]) => self.zipped(lists, predicate),
            ("uniform", [value]) => self.meaning(value).map(|value| self.uniform(whole, value)),
            ("pairwise_different", [names]) => self.pairwise_different(names),
            ("guarded", [guard, subject]) => self.meaning(guard).and_then(|_| self.meaning(subject)),
            ("each_letter", [Term::Text(letters), text, amount]) if letters.len() <= MOST_COUNTED => {
                let text = self.meaning(text)?;
                let count = |letter| Term::call("count", [text.clone(), Term::Letter(letter)]);
                letters.bytes().map(|letter| self.of(count(letter), amount)).collect::<Option<_>>().map(all_of)
            }
            ("digit_string", [text, sort]) => {
                let text = self.meaning(text).filter(|text| self.format_of(text).is_none())?;
                self.digit_string(text, sort)
            }
            ("list_of", [text, Term::Node(TermHead::List, item), Term::Text(separator), amount]) => {
                let text = self.meaning(text)?;
                self.list_of(text, item, separator, amount)
            }
            ("graph", [Term::Text(property), names]) => Some(Term::call(property, self.members(names)?)),
            ("each" | "some" | "no" | "several" | "both" | "either" | "neither", _) => None,
            _ => {
                let arguments = self.meanings(arguments)?;
                self.call_on_values(function, &arguments)
            }
        }
    }

    /// Interprets a call of a function whose arguments have already been interpreted.
    fn call_on_values(&mut self, function: &str, arguments: &[Term]) -> Option<Term> {
        let first = arguments.first()?.clone();
        let kind = self.kind(&first);
        match (function, &arguments[1..]) {
            // These functions are type guards, which reject the parse unless their argument has the kind that the
            // wording needs.
            ("index", []) => Some(first).filter(|it| it.walk().any(is_index)),
            ("list", []) => matches!(kind?, FormulaType::List(_)).then_some(first),
            ("string", []) => (kind? == FormulaType::Text).then_some(first),
            ("whole", []) => kind.is_none_or(|kind| kind == FormulaType::Whole).then_some(first),
            ("number", []) => kind.is_none_or(|kind| kind.is_number()).then_some(first),
            ("is_index", []) => is_index(&first).then(|| truth(true)),
            ("has_format", []) => self.format_of(&first).map(|_| truth(true)),

            // These functions take apart a pair, or an element access such as `a[i]`.
            ("first" | "outer", []) => first.parts().first().cloned(),
            ("second" | "position", []) => first.parts().get(1).cloned(),
            ("whole_list", []) => first.parts().get(1).filter(|it| is_index(it)).and(first.parts().first()).cloned(),

            // Most of these functions supply the parameter when a sentence names none. They have a dummy argument,
            // because the formula syntax has no empty calls.
            ("the_text", []) => self.only_param(|it| it.ty.is_some_and(|ty| ty.scalar == Scalar::String)),
            ("the_format", []) => self.only_param(|it| it.format.is_some()),
            ("the_list", []) => self.only_param(|it| it.ty.is_some_and(|ty| ty.is_list)),
            ("own_list", []) => self.own_list(),
            ("define", [value]) => Some(first.compared(Relation::Equal, value.clone())),

            // These functions are about lists.
            ("last", []) => Some(first.clone().at(plus(first.length(), -1))),
            ("corresponding", []) => self.corresponding(first),
            ("element_count", []) => self.element_count(first),
            ("character_count", []) => self.character_count(first),
            ("how_many", [Term::Text(noun)]) => self.how_many(first, noun),
            ("occurrences", [wanted]) => self.occurrences(first, wanted),
            ("sequence", []) => self.sequence(first),
            ("ordered", []) => self.ordered(first),
            ("unique", []) => self.unique(first),
            ("all_differ", []) => all_differ(first),
            ("permutation", [Term::Node(TermHead::List, ends)]) => self.permutation(first, &ends[0], &ends[1]),

            // These functions are about characters and strings.
            ("one_of", [Term::Text(letters)]) => self.one_of(first, letters),
            ("among_first", [count, Term::Text(letters)]) => among_first(first, count, letters.as_bytes()),
            ("digit", []) => {
                (kind? == FormulaType::Letter).then(|| plus(Term::call("code", [first]), -i128::from(b'0')))
            }
            ("leading_zeros", []) => self.leading_zeros(first),
            ("has_part", [part]) => self.has_part(first, part),
            ("outer_spaces", []) => self.outer_spaces(first),

            // These functions declare or use the format of a string.
            ("formatted", [Term::Text(quoted)]) => self.declare_quoted(&first, quoted, None),
            ("quoted_list", [Term::Text(quoted), Term::Text(by)]) => self.declare_quoted(&first, quoted, Some(by)),
            ("as_number", []) => self.as_number(first),
            ("written_number", []) => self.format_of(&first).is_some().then(|| self.as_number(first))?,
            ("padded", [Term::Int(digits)]) => self.pad(&first, *digits),
            _ => Some(Term::call(function, arguments)),
        }
    }
}
