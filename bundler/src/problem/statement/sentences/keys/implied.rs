//! Derives the bounds that no sentence states but that follow from the conditions.

use super::super::facts::Fact;
use super::super::indices::index;
use super::super::logic::{self, offset, plus};
use super::KeyWriter;
use super::slots::{KeySlots, Quantity, RangeEnd, as_constant};
use crate::problem::formula::term::{Arithmetic, Relation, Term, TermHead};

impl KeyWriter<'_> {
    /// Fills in missing bounds that follow from `condition`: from `x <= y` with `y <= 9`, or from `x in [2, 7]`.
    pub(super) fn implied(&self, condition: &Term, slots: &mut KeySlots) {
        for side in [RangeEnd::Low, RangeEnd::High] {
            for (quantity, mut value) in self.extremes(condition, side) {
                if slots.would_cycle(&quantity, &value) {
                    let (other, added) = offset(&value);
                    let further = self.quantity(other).and_then(|other| slots.of(&other).ends[side as usize].clone());
                    let Some(further) = further else { continue };
                    value = plus(further, added);
                }
                if !slots.would_cycle(&quantity, &value) && slots.of(&quantity).same_length_as.is_none() {
                    slots.of(&quantity).ends[side as usize].get_or_insert(value);
                }
            }
        }
    }

    fn extremes(&self, condition: &Term, side: RangeEnd) -> Vec<(Quantity, Term)> {
        let options = match (condition, condition.parts()) {
            (Term::Node(TermHead::And, parts), _) => {
                return parts.iter().flat_map(|it| self.extremes(it, side)).collect();
            }
            (Term::Node(TermHead::Or, options), _) => options.clone(),
            (Term::Node(TermHead::In, _), [value, Term::Node(TermHead::List, options)]) => {
                options.iter().map(|option| value.clone().compared(Relation::Equal, option.clone())).collect()
            }
            _ => {
                let bounds = self.bounds(&Fact(condition.clone())).into_iter().flatten();
                return bounds.filter(|it| it.sides.contains(&side)).map(|it| (it.quantity, it.value)).collect();
            }
        };
        let extremes = options.iter().map(|option| self.extremes(option, side).into_iter().next());
        let Some((quantities, mut values)) = extremes.collect::<Option<(Vec<_>, Vec<_>)>>() else { return Vec::new() };
        let sign = if side == RangeEnd::Low { 1.0 } else { -1.0 };
        let key = |value: &Term| as_constant(value).map_or(f64::NEG_INFINITY, |number| sign * number);
        values.sort_by(|a, b| key(a).total_cmp(&key(b)));
        values.truncate(values.iter().filter(|value| as_constant(value).is_none()).count() + 1);
        let outermost =
            if let [only] = &values[..] { only.clone() } else { Term::call(["min", "max"][side as usize], values) };
        let are_of_one = quantities.iter().all(|quantity| *quantity == quantities[0]);
        are_of_one.then(|| (quantities[0].clone(), outermost)).into_iter().collect()
    }
}

/// Returns the condition together with the bounds on single numbers that follow from it. The terms of a sum are assumed
/// to be non-negative, so `x + y <= 9` gives `x <= 9`.
pub fn consequences(condition: &Term) -> Vec<Term> {
    let mut found = vec![condition.clone()];
    if let Some(("prime", [number])) = condition.as_call() {
        found.push(number.clone().compared(Relation::AtLeast, Term::Int(2)));
    }
    let Term::Node(TermHead::Compare(Relation::AtMost | Relation::Less), sides) = condition else { return found };
    let at_most = |term: Term| term.compared(Relation::AtMost, sides[1].clone());
    match (&sides[0], sides[0].as_call()) {
        (_, Some(("abs", [number]))) => {
            let least = logic::folded(Term::Int(0).with(Arithmetic::Subtract, sides[1].clone()));
            found.extend([at_most(number.clone()), number.clone().compared(Relation::AtLeast, least)]);
        }
        (_, Some(("sum", [list @ Term::Name(_)]))) => found.push(at_most(list.clone().at(index(0)))),
        (Term::Node(TermHead::Arithmetic(Arithmetic::Add), terms), _) => {
            found.extend(terms.iter().flat_map(|term| consequences(&at_most(term.clone()))));
        }
        _ => {}
    }
    found
}
