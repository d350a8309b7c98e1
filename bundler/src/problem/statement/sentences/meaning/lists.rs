//! Interprets what sentences say about lists: their sizes, their order and their duplicates.

use super::super::facts;
use super::super::indices::is_index;
use super::super::logic::{self, all_of, gathered, plus};
use super::SentenceInterpreter;
use super::formats::unjoined;
use crate::problem::formula::FormulaType;
use crate::problem::formula::term::{Arithmetic, Relation, Term, TermHead};

/// Builds the condition that a tuple such as `(x[i], y[i])` is different for each value of its index.
pub fn all_differ(tuple: Term) -> Option<Term> {
    let index = tuple.walk().find(|it| is_index(it))?.to_string();
    Some(gathered("distinct", tuple, &[index]))
}

impl SentenceInterpreter<'_, '_> {
    /// Returns the parameter that the current subject is part of, or else the only parameter that is a list.
    pub(super) fn own_list(&self) -> Option<Term> {
        let is_param = |part: &&Term| part.as_name().is_some_and(|name| self.known.param(name).is_some());
        let root = self.it.iter().flat_map(Term::walk).find(is_param).cloned();
        root.or_else(|| self.only_param(|it| it.ty.is_some_and(|ty| ty.is_list)))
    }

    /// Interprets "the corresponding element of `list`", by subscripting it with the index of the current subject.
    pub(super) fn corresponding(&self, list: Term) -> Option<Term> {
        let own = self.it.iter().flat_map(Term::walk).find(|part| is_index(part)).cloned();
        Some(list.at(self.quantified().first().cloned().or(own)?))
    }

    pub(super) fn pairwise_different(&mut self, names: &Term) -> Option<Term> {
        let members = self.members(names).filter(|members| members.len() > 1)?;
        // Reject lists: "a and b will be distinct" may be about their elements rather than the lists as wholes.
        if members.iter().any(|member| matches!(self.kind(member), None | Some(FormulaType::List(_)))) {
            return None;
        }
        let pairs = (0..members.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        Some(all_of(pairs.map(|[a, b]| members[a].clone().compared(Relation::Unequal, members[b].clone())).collect()))
    }

    pub(super) fn how_many(&self, value: Term, noun: &str) -> Option<Term> {
        match self.kind(&value) {
            _ if self.format_of(&value).is_some() => self.count_of(noun, &value),
            Some(FormulaType::List(element)) if element.is_number() == (noun == "numbers") => Some(value.length()),
            _ => None,
        }
    }

    pub(super) fn occurrences(&self, list: Term, wanted: &Term) -> Option<Term> {
        let mut list = self.sequence(list)?;
        if self.format_of(&list).is_some() && self.kind(wanted)? == FormulaType::Whole {
            list = self.only_column(&list)?;
        }
        matches!(self.kind(&list)?, FormulaType::List(_)).then(|| Term::call("count", [list, wanted.clone()]))
    }

    /// Builds the "number of elements" of a value. For a string with a format, that is its number of items. For any
    /// other string it is the length, unless an example has a space in it, since "elements" may then mean words.
    pub(super) fn element_count(&mut self, value: Term) -> Option<Term> {
        if self.kind(&value).is_some_and(|kind| kind != FormulaType::Text) {
            return Some(value.length());
        }
        if self.format_of(&value).is_some() {
            return self.count_of("items", &value);
        }
        let is_one_word = logic::negated(&Term::Node(TermHead::In, vec![Term::Letter(b' '), value.clone()]));
        self.known.check(&facts::of(&is_one_word)).ok().map(|()| value.length())
    }

    pub(super) fn character_count(&mut self, text: Term) -> Option<Term> {
        let text = unjoined(text);
        match self.kind(&text)? {
            FormulaType::List(element) if *element == FormulaType::Text => Some(self.total_length(text)),
            kind => (kind.element()? == FormulaType::Letter).then(|| text.length()),
        }
    }

    /// Returns the sequence that "sorted" or "distinct" applies to: the items of a string that is a separated list, or
    /// else the value itself.
    pub(super) fn sequence(&self, value: Term) -> Option<Term> {
        if self.format_of(&value).is_none_or(|format| format.separator.is_none()) {
            return Some(value);
        }
        match &self.field_values("items", &value)?[..] {
            [only] if only.indices.len() > 1 => Some(value),
            [only] if matches!(only.term, Term::Node(TermHead::At, _)) => Some(only.term.parts()[0].clone()),
            _ => None,
        }
    }

    /// Returns the sequence whose order a sentence describes. In "the elements of a will be in order", the subject is
    /// each element, but the sequence is the list.
    pub(super) fn ordered(&self, value: Term) -> Option<Term> {
        let is_element = matches!(value.parts(), [_, index] if self.quantified().last() == Some(index));
        let has_own_order = self.kind(&value).is_some_and(|kind| kind == FormulaType::Text);
        match self.sequence(value.clone())? {
            items if items != value => Some(items),
            // In "each element of a will be sorted", a string element may itself be what is sorted, rather than the
            // list. Reject the parse as ambiguous.
            _ if is_element && has_own_order => None,
            _ if is_element => Some(value.parts()[0].clone()),
            _ => Some(value),
        }
    }

    pub(super) fn permutation(&mut self, list: Term, first: &Term, last: &Term) -> Option<Term> {
        let (list, index) = (self.sequence(list)?, self.new_index());
        let element = list.clone().at(Term::name(&index));
        let ends = [(Relation::AtLeast, first), (Relation::AtMost, last)];
        let is_within = all_of(ends.map(|(relation, end)| element.clone().compared(relation, end.clone())).into());
        let count = plus(logic::folded(last.clone().with(Arithmetic::Subtract, first.clone())), 1);
        let has_all = list.clone().length().compared(Relation::Equal, count);
        Some(all_of(vec![has_all, gathered("all", is_within, &[index]), Term::call("distinct", [list])]))
    }
}
