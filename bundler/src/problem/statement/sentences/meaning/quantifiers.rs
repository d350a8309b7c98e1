//! Interprets the quantifiers "each", "some", "no" and "both". A subject may nest them, as "the length of each element
//! of a and b" does.

use heck::ToSnakeCase;

use super::super::logic::{self, all_of, any_of, gathered};
use super::formats::unjoined;
use super::{PartSelection, Sameness, SentenceInterpreter};
use crate::problem::formula::FormulaType;
use crate::problem::formula::term::{Arithmetic, Relation, Term, TermHead};
use crate::problem::signature::Scalar;

#[derive(Clone)]
pub enum QuantifierFrame {
    Indices(Vec<String>),
    /// One of several subjects that are listed together, as in "a and b".
    Branch,
}

/// Finds the quantifier with the widest scope in a subject. In "each character of each element", that is "each
/// element", which is nested deeper in the term.
fn widest(subject: &Term) -> Option<&Term> {
    match subject.as_call() {
        Some(("both" | "either" | "neither", _)) => Some(subject),
        Some(("each" | "some" | "no" | "several", [parts, ..])) => widest(parts).or(Some(subject)),
        Some(("say" | "total" | "greatest" | "least" | "known", _)) => None,
        Some(("tally", [parts, _])) => widest(parts),
        Some(("guarded", [_, subject])) => widest(subject),
        _ => subject.parts().iter().find_map(widest),
    }
}

/// Wraps a term that has already been interpreted, so that it is not interpreted again.
fn known(term: Term) -> Term {
    Term::call("known", [term])
}

fn sum_of(terms: Vec<Term>) -> Option<Term> {
    terms.into_iter().reduce(|sum, next| sum.with(Arithmetic::Add, next))
}

impl SentenceInterpreter<'_, '_> {
    /// Applies a predicate to a subject, expanding the subject's quantifiers from the widest inwards.
    pub(super) fn say(&mut self, subject: &Term, predicate: &Term) -> Option<Term> {
        let Some(quantifier) = widest(subject) else {
            let subject = self.meaning(subject)?;
            return self.of(subject, predicate);
        };
        let mut rest = |inner: &mut Self, chosen: &Term| inner.say(&subject.replaced(quantifier, chosen), predicate);
        Some(match quantifier.as_call()? {
            ("both", branches) => all_of(self.branches(branches, &mut rest)?),
            ("either", branches) => any_of(self.unasserted(|inner| inner.branches(branches, &mut rest))?),
            ("neither", branches) => {
                let found = any_of(self.unasserted(|inner| inner.branches(branches, &mut rest))?);
                logic::negated(&logic::simplified(&found))
            }
            ("each", [parts]) => all_of(self.over("all", parts, &mut rest)?),
            ("some", [parts]) => any_of(self.unasserted(|inner| inner.over("any", parts, &mut rest))?),
            ("no", [parts]) => {
                let found = any_of(self.unasserted(|inner| inner.over("any", parts, &mut rest))?);
                logic::negated(&logic::simplified(&found))
            }
            (_, [parts, amount]) => {
                let count = sum_of(self.unasserted(|inner| inner.over("count", parts, &mut rest))?)?;
                self.of(count, amount)?
            }
            _ => return None,
        })
    }

    /// Builds the sum, minimum or maximum (as `function` says) of all the values that a subject refers to.
    pub(super) fn combined(&mut self, function: &str, subject: &Term) -> Option<Term> {
        let Some(quantifier) = widest(subject) else {
            let value = self.meaning(subject)?;
            let is_list = matches!(self.kind(&value)?, FormulaType::List(_));
            return Some(if is_list { Term::call(function, [value]) } else { value });
        };
        let mut rest =
            |inner: &mut Self, chosen: &Term| inner.combined(function, &subject.replaced(quantifier, chosen));
        let mut terms = match quantifier.as_call()? {
            ("both", branches) => self.branches(branches, &mut rest)?,
            ("each", [parts]) => self.over(function, parts, &mut rest)?,
            _ => return None,
        };
        match function {
            "sum" => sum_of(terms),
            _ if terms.len() == 1 => terms.pop(),
            _ => Some(Term::call(function, terms)),
        }
    }

    /// Builds the number of the elements in `parts` that satisfy `predicate`.
    pub(super) fn tally(&mut self, parts: &Term, predicate: &Term) -> Option<Term> {
        let mut test = |inner: &mut Self, chosen: &Term| inner.say(chosen, predicate);
        sum_of(self.unasserted(|inner| inner.over("count", parts, &mut test))?)
    }

    fn branches(
        &mut self,
        branches: &[Term],
        rest: &mut dyn FnMut(&mut Self, &Term) -> Option<Term>,
    ) -> Option<Vec<Term>> {
        self.frames.push(QuantifierFrame::Branch);
        let meanings = branches.iter().map(|branch| rest(self, branch)).collect();
        self.frames.pop();
        meanings
    }

    fn over(
        &mut self,
        function: &str,
        parts: &Term,
        rest: &mut dyn FnMut(&mut Self, &Term) -> Option<Term>,
    ) -> Option<Vec<Term>> {
        let selections = self.select(parts).filter(|selections| !selections.is_empty())?;
        let (outside, mut meanings) = (self.frames.len(), Vec::new());
        if selections.len() > 1 {
            self.frames.push(QuantifierFrame::Branch);
        }
        for PartSelection { term, indices } in selections {
            self.frames.push(QuantifierFrame::Indices(indices.clone()));
            let body = logic::simplified(&rest(self, &known(term))?);
            self.frames.pop();
            let is_settled = indices.is_empty() || (function == "any" && body == logic::truth(false));
            if function == "count" && is_settled {
                return None;
            }
            meanings.push(if is_settled { body } else { gathered(function, body, &indices) });
        }
        self.frames.truncate(outside);
        Some(meanings)
    }

    fn select(&mut self, parts: &Term) -> Option<Vec<PartSelection>> {
        let (noun, arguments) = parts.as_call()?;
        if noun == "instances" {
            return self.instances(arguments);
        }
        let whole = self.meaning(arguments.first()?)?;
        let is_wanted: fn(&FormulaType) -> bool = match noun {
            "elements" => |_| true,
            "characters" => |kind| *kind == FormulaType::Letter,
            "leaves" => |kind| kind.element().is_none(),
            _ if self.format_of(&whole).is_some() && noun != "strings" => return self.field_values(noun, &whole),
            "numbers" => FormulaType::is_number,
            "strings" | "words" => |kind| *kind == FormulaType::Text,
            "values" => |kind| *kind != FormulaType::Letter,
            _ => return None,
        };
        let (mut term, mut indices) = (unjoined(whole), Vec::new());
        // "Each character of c" is `c` itself when `c` is a `char`.
        let is_own_part = noun == "characters" && self.kind(&term)? == FormulaType::Letter;
        while (indices.is_empty() && !is_own_part) || !is_wanted(&self.kind(&term)?) {
            let index = self.new_index();
            term = term.at(Term::name(&index));
            indices.push(index);
        }
        Some(vec![PartSelection { term, indices }])
    }

    /// Builds the condition that `value` is different for each element that the innermost quantifier ranges over.
    pub(super) fn unique(&mut self, value: Term) -> Option<Term> {
        // Reject "the elements of a and b will be distinct", which may mean within each list or across both.
        let indices = match &self.frames[..] {
            [.., QuantifierFrame::Branch, _] => return None,
            [.., QuantifierFrame::Indices(indices)] if !indices.is_empty() => indices.clone(),
            _ => return None,
        };
        let own: Vec<String> = indices.iter().map(|_| self.new_index()).collect();
        let renamed =
            indices.iter().zip(&own).fold(value, |it, (old, new)| it.replaced(&Term::name(old), &Term::name(new)));
        Some(gathered("distinct", renamed, &own))
    }

    /// Builds the condition that `value` is the same for everything that the enclosing quantifiers range over.
    pub(super) fn uniform(&mut self, words: &Term, value: Term) -> Term {
        let first = self.quantified().iter().fold(value.clone(), |it, index| it.replaced(index, &Term::Int(0)));
        let place = self.samenesses.iter().position(|model| model.words == *words).unwrap_or(self.samenesses.len());
        if place == self.samenesses.len() {
            self.samenesses.push(Sameness { words: words.clone(), first, has_others: false });
        }
        let model = &mut self.samenesses[place];
        if model.first == value {
            return logic::truth(true);
        }
        model.has_others = true;
        value.compared(Relation::Equal, model.first.clone())
    }

    pub(super) fn quantified(&self) -> Vec<Term> {
        let indices = self
            .frames
            .iter()
            .flat_map(|it| if let QuantifierFrame::Indices(indices) = it { &indices[..] } else { &[] });
        indices.map(|index| Term::name(index)).collect()
    }

    /// Interprets a list of names such as "a, b and c", and returns one term for each.
    pub(super) fn members(&mut self, names: &Term) -> Option<Vec<Term>> {
        match names.as_call() {
            Some(("both", branches)) => {
                Some(branches.iter().map(|it| self.members(it)).collect::<Option<Vec<_>>>()?.concat())
            }
            Some(("coordinates", _)) => self.coordinates(),
            _ => Some(vec![self.meaning(names)?]),
        }
    }

    /// Returns the parameters that hold the coordinates of points, if their names (x, y, z, or row and column) leave no
    /// doubt.
    fn coordinates(&self) -> Option<Vec<Term>> {
        let lists_for = |axis: &str| {
            let is_named_for_it =
                |name: &str| name.to_snake_case().split('_').any(|word| word.trim_end_matches('s') == axis);
            let lists = self.known.params.iter().filter(|it| it.ty.is_list && it.ty.scalar != Scalar::String);
            lists.filter(|it| is_named_for_it(&it.name)).map(|it| Term::name(&it.name)).collect::<Vec<_>>()
        };
        let axes = [["x", "y", "z"], ["row", "column", "col"]].map(|axes| axes.map(lists_for));
        let are_one_each = |lists: &[Vec<Term>; 3]| lists[0].len() == 1 && lists.iter().all(|it| it.len() <= 1);
        axes.into_iter().filter(are_one_each).map(|lists| lists.concat()).find(|lists| lists.len() > 1)
    }

    /// Builds the condition that `predicate` holds for the tuple `(a[i], b[i], ..)` of the lists' elements at each
    /// index.
    pub(super) fn zipped(&mut self, lists: &Term, predicate: &Term) -> Option<Term> {
        let (index, lists) = (self.new_index(), self.members(lists)?);
        let tuple = Term::Node(TermHead::List, lists.into_iter().map(|list| list.at(Term::name(&index))).collect());
        let outer = std::mem::replace(&mut self.frames, vec![QuantifierFrame::Indices(vec![index.clone()])]);
        let meaning = self.of(tuple, predicate)?;
        self.frames = outer;
        Some(gathered("all", meaning, &[index]))
    }
}
