//! The functions that the meanings in the grammar may call, beside those of formulas. Each fails where its words do
//! not suit the types.

use super::super::facts::{self, is_index};
use super::super::logic::{self, all_of, gathered, plus, truth};
use super::Interpreter;
use crate::problem::formula::Kind;
use crate::problem::formula::term::{Arithmetic, Head, Relation, Term};
use crate::problem::signature::Scalar;

/// "A letter will appear once" does not say that each of them does.
const MOST_COUNTED: usize = 8;

impl Interpreter<'_, '_> {
    /// These take their arguments as the grammar wrote them.
    pub(super) fn call(&mut self, whole: &Term, function: &str, arguments: &[Term]) -> Option<Term> {
        match (function, arguments) {
            ("known", [term]) => Some(term.clone()),
            ("symbol", [Term::Text(name)]) => self.symbol(name),
            ("say", [subject, predicate]) => self.say(subject, predicate),
            ("tally", [parts, predicate]) => self.tally(parts, predicate),
            ("total", [subject]) => self.combined("sum", subject),
            ("greatest", [subject]) => self.combined("max", subject),
            ("least", [subject]) => self.combined("min", subject),
            ("zipped", [lists, predicate]) => self.zipped(lists, predicate),
            ("uniform", [value]) => self.meaning(value).map(|value| self.uniform(whole, value)),
            ("pairwise_different", [names]) => {
                let members = self.members(names).filter(|members| members.len() > 1)?;
                // Of two lists, "distinct" may be about their elements.
                members.iter().all(|it| !matches!(self.kind(it), None | Some(Kind::List(_)))).then_some(())?;
                let pairs = (0..members.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
                Some(all_of(
                    pairs.map(|[a, b]| members[a].clone().compared(Relation::Unequal, members[b].clone())).collect(),
                ))
            }
            ("guarded", [guard, subject]) => self.meaning(guard).and_then(|_| self.meaning(subject)),
            ("tuple", [names]) => Some(Term::Node(Head::List, self.members(names)?)),
            ("each_letter", [Term::Text(letters), text, amount]) if letters.len() <= MOST_COUNTED => {
                let text = self.meaning(text)?;
                let count = |letter| Term::call("count", [text.clone(), Term::Letter(letter)]);
                letters.bytes().map(|letter| self.of(count(letter), amount)).collect::<Option<_>>().map(all_of)
            }
            ("digit_string", [text, sort]) => {
                let text = self.meaning(text).filter(|text| self.format_of(text).is_none())?;
                self.digit_string(text, sort)
            }
            ("list_of", [text, Term::Node(Head::List, item), Term::Text(separator), amount]) => {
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

    fn call_on_values(&mut self, function: &str, arguments: &[Term]) -> Option<Term> {
        let first = arguments.first()?.clone();
        let kind = self.kind(&first);
        match (function, &arguments[1..]) {
            ("define", [value]) => Some(first.compared(Relation::Equal, value.clone())),
            ("index", []) => Some(first).filter(|it| it.walk().any(is_index)),
            ("list", []) => matches!(kind?, Kind::List(_)).then_some(first),
            ("string", []) => (kind? == Kind::Text).then_some(first),
            ("whole", []) => kind.is_none_or(|kind| kind == Kind::Whole).then_some(first),
            ("number", []) => kind.is_none_or(|kind| kind.is_number()).then_some(first),
            ("last", []) => Some(first.clone().at(plus(first.length(), -1))),
            ("corresponding", []) => {
                let own = self.it.iter().flat_map(Term::walk).find(|part| is_index(part)).cloned();
                Some(first.at(self.quantified().first().cloned().or(own)?))
            }
            ("element_count", []) => self.element_count(first),
            ("character_count", []) => self.character_count(first),
            ("one_of", [Term::Text(letters)]) => one_of(first, &kind?, letters),
            ("unique", []) => self.unique(first),
            ("sequence", []) => self.sequence(first),
            ("leading_zeros", []) => self.leading_zeros(first),
            ("has_part", [part]) => self.has_part(first, part),
            ("outer_spaces", []) => self.outer_spaces(first),
            ("as_number", []) => self.as_number(first),
            ("formatted", [Term::Text(quoted)]) => self.declare_quoted(&first, quoted, None),
            ("whole_list", []) => match first.parts() {
                [list, index] if is_index(index) => Some(list.clone()),
                _ => None,
            },
            ("is_index", []) => is_index(&first).then(|| truth(true)),

            ("first" | "outer", []) => first.parts().first().cloned(),
            ("second" | "position", []) => first.parts().get(1).cloned(),
            ("occurrences", [wanted]) => {
                let list = self.sequence(first)?;
                let list = if self.format_of(&list).is_some() && self.kind(wanted)? == Kind::Whole {
                    self.only_column(&list)?
                } else {
                    list
                };
                matches!(self.kind(&list)?, Kind::List(_)).then(|| Term::call("count", [list, wanted.clone()]))
            }
            ("among_first", [count, Term::Text(letters)])
                if letters.as_bytes().windows(2).all(|pair| pair[0] + 1 == pair[1]) =>
            {
                let place = Term::call("code", [first])
                    .with(Arithmetic::Subtract, Term::call("code", [Term::Letter(*letters.as_bytes().first()?)]));
                Some(place.compared(Relation::Less, count.clone()))
            }
            ("field", []) => {
                if let Term::Text(name) = first {
                    self.field(&name)
                } else {
                    None
                }
            }
            ("padded", [Term::Int(digits)]) => self.pad(&first, *digits),
            ("quoted_list", [Term::Text(quoted), Term::Text(separator)]) => {
                self.declare_quoted(&first, quoted, Some(separator))
            }
            ("own_list", []) => {
                let root = self.it.iter().flat_map(Term::walk).find_map(|part| self.known.param(part.as_name()?));
                root.map(|param| Term::name(&self.known.params[param].name))
                    .or_else(|| self.only_param(|it| it.ty.is_some_and(|ty| ty.is_list)))
            }
            ("ordered", []) => self.ordered(first),
            ("all_differ", []) => {
                let indices: Vec<String> =
                    first.walk().filter(|it| is_index(it)).take(1).map(Term::to_string).collect();
                (!indices.is_empty()).then(|| gathered("distinct", first, &indices))
            }
            ("permutation", [Term::Node(Head::List, ends)]) => self.permutation(first, &ends[0], &ends[1]),
            ("has_format", []) => self.format_of(&first).map(|_| truth(true)),
            ("how_many", [Term::Text(noun)]) if self.format_of(&first).is_some() => self.count_of(noun, &first),
            ("how_many", [Term::Text(noun)]) => match kind? {
                Kind::List(element) if element.is_number() == (noun == "numbers") => Some(first.length()),
                _ => None,
            },
            ("the_text", []) => self.only_param(|it| it.ty.is_some_and(|ty| ty.scalar == Scalar::String)),
            ("the_format", []) => self.only_param(|it| it.format.is_some()),
            ("written_number", []) => self.format_of(&first).is_some().then(|| self.as_number(first))?,
            ("digit", []) => (kind? == Kind::Letter).then(|| plus(Term::call("code", [first]), -i128::from(b'0'))),
            ("the_list", []) => self.only_param(|it| it.ty.is_some_and(|ty| ty.is_list)),
            _ => Some(Term::call(function, arguments)),
        }
    }

    /// The elements of a string are its items, or its characters if nothing parts it into words.
    fn element_count(&mut self, value: Term) -> Option<Term> {
        if self.kind(&value).is_some_and(|kind| kind != Kind::Text) {
            return Some(value.length());
        }
        if self.format_of(&value).is_some() {
            return self.count_of("items", &value);
        }
        let is_one_word = logic::negated(&Term::Node(Head::In, vec![Term::Letter(b' '), value.clone()]));
        self.known.check(&facts::of(&is_one_word)).ok().map(|()| value.length())
    }

    fn character_count(&mut self, text: Term) -> Option<Term> {
        let text = if let Some(("joined", [list])) = text.as_call() { list.clone() } else { text };
        match self.kind(&text)? {
            Kind::List(element) if *element == Kind::Text => Some(self.total_length(text)),
            kind => (kind.element()? == Kind::Letter).then(|| text.length()),
        }
    }

    /// What can be in order or have repeats: the items of a string that has some, or else the value itself.
    fn sequence(&self, value: Term) -> Option<Term> {
        if self.format_of(&value).is_none_or(|format| format.separator.is_none()) {
            return Some(value);
        }
        match &self.field_values("items", &value)?[..] {
            [only] if only.indices.len() > 1 => Some(value),
            [only] if matches!(only.term, Term::Node(Head::At, _)) => Some(only.term.parts()[0].clone()),
            _ => None,
        }
    }

    /// "The elements of a will be in order" is said of each element, and means the list.
    fn ordered(&self, value: Term) -> Option<Term> {
        let is_element = matches!(value.parts(), [_, index] if self.quantified().last() == Some(index));
        let has_own_order = self.kind(&value).is_some_and(|kind| kind == Kind::Text);
        match self.sequence(value.clone())? {
            items if items != value => Some(items),
            // Of a string, it may be about the characters.
            _ if is_element && has_own_order => None,
            _ if is_element => Some(value.parts()[0].clone()),
            _ => Some(value),
        }
    }

    fn permutation(&mut self, list: Term, first: &Term, last: &Term) -> Option<Term> {
        let (list, index) = (self.sequence(list)?, self.new_index());
        let element = list.clone().at(Term::name(&index));
        let ends = [(Relation::AtLeast, first), (Relation::AtMost, last)];
        let is_within = all_of(ends.map(|(relation, end)| element.clone().compared(relation, end.clone())).into());
        let count = plus(logic::folded(last.clone().with(Arithmetic::Subtract, first.clone())), 1);
        let has_all = list.clone().length().compared(Relation::Equal, count);
        Some(all_of(vec![has_all, gathered("all", is_within, &[index]), Term::call("distinct", [list])]))
    }

    /// A string that stands for a number of any size.
    fn digit_string(&mut self, text: Term, sort: &Term) -> Option<Term> {
        let (index, it) = (self.new_index(), Term::name(super::IT));
        let letter = Some(text.clone().at(Term::name(&index))).filter(|it| self.kind(it) == Some(Kind::Letter))?;
        let are_digits =
            gathered("all", one_of(letter.clone(), &Kind::Letter, "0123456789")?, std::slice::from_ref(&index));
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

    /// Numbers are never printed with any.
    fn leading_zeros(&mut self, value: Term) -> Option<Term> {
        if self.format_of(&value).is_some() || self.kind(&value).is_none_or(|kind| kind == Kind::Whole) {
            return Some(truth(false));
        }
        let starts_with_zero = value.clone().at(Term::Int(0)).compared(Relation::Equal, Term::Letter(b'0'));
        let is_long = value.clone().length().compared(Relation::Greater, Term::Int(1));
        // A string with other characters may hold several numbers.
        let index = self.new_index();
        let are_digits = Term::Node(Head::In, vec![value.at(Term::Name(index)), Term::Text("0123456789".into())]);
        self.known.check(&facts::of(&are_digits)).ok()?;
        Some(all_of(vec![starts_with_zero, is_long]))
    }

    /// Whether its fields are all numbers, so that it has only the spaces of its format.
    fn is_all_numbers(&self, text: &Term) -> bool {
        self.format_of(text).is_some_and(|format| format.fields.values().all(|field| field.ty.is_none()))
    }

    fn outer_spaces(&mut self, text: Term) -> Option<Term> {
        if self.is_all_numbers(&text) {
            return Some(truth(false));
        }
        self.in_any_row(text, |row| {
            let ends = [Term::Int(0), plus(row.clone().length(), -1)];
            logic::any_of(ends.map(|end| row.clone().at(end).compared(Relation::Equal, Term::Letter(b' '))).into())
        })
    }

    fn has_part(&mut self, text: Term, part: &Term) -> Option<Term> {
        if self.is_all_numbers(&text) && *part == Term::Text("  ".into()) {
            return Some(truth(false));
        }
        self.in_any_row(text, |row| Term::Node(Head::In, vec![part.clone(), row]))
    }

    fn in_any_row(&mut self, text: Term, condition: impl Fn(Term) -> Term) -> Option<Term> {
        if self.kind(&text)? == Kind::Text {
            return Some(condition(text));
        }
        let index = self.new_index();
        Some(gathered("any", condition(text.at(Term::name(&index))), &[index]))
    }
}

/// A string that is one of some characters has just that one.
fn one_of(value: Term, kind: &Kind, letters: &str) -> Option<Term> {
    let options = match (kind, letters.as_bytes()) {
        (Kind::Letter, &[only]) => return Some(value.compared(Relation::Equal, Term::Letter(only))),
        (Kind::Whole, &[digit @ b'0'..=b'9']) => {
            return Some(value.compared(Relation::Equal, Term::Int((digit - b'0').into())));
        }
        (Kind::Letter, _) => Term::Text(letters.to_owned()),
        (Kind::Text, _) => Term::Node(Head::List, letters.chars().map(|letter| Term::Text(letter.into())).collect()),
        (Kind::Whole, digits) if digits.iter().all(u8::is_ascii_digit) => {
            Term::Node(Head::List, digits.iter().map(|digit| Term::Int((digit - b'0').into())).collect())
        }
        _ => return None,
    };
    Some(Term::Node(Head::In, vec![value, options]))
}
