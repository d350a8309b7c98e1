//! Writes the metadata keys that bound a number or a length: `range`, `length`, `element-length` and `items`.

use super::super::facts::{self, Fact};
use super::super::indices::{index, is_index};
use super::super::logic::{self, offset, plus};
use super::implied::consequences;
use super::slots::{Key, Quantity, Side, Slot, Slots, as_constant};
use super::{Parts, Writer};
use crate::problem::constraints::{End, Span};
use crate::problem::formula::term::{Arithmetic, Head, Relation, Term};
use crate::problem::formula::{FREE_INDICES, Kind};

/// A comparison, viewed as a lower bound, an upper bound or both on one quantity.
pub struct Bound {
    pub quantity: Quantity,
    pub sides: Vec<Side>,
    pub value: Term,
    /// Whether the inclusive bound is equivalent to the comparison. It is not for a real `x < 0.5`, whose bound is 0.5.
    says_it_all: bool,
}

impl Writer<'_> {
    pub(super) fn write_bounds(&mut self) {
        let mut slots = Slots::default();
        self.take(|writer, fact| writer.constant(fact, &mut slots));
        // Handle facts like `len(a) == len(b)` first, so that the lists stay tied whatever else determines their
        // length.
        let is_length = |side: &Term| matches!(side.as_call(), Some(("len", [Term::Name(_)])));
        let is_tie = |fact: &Fact| {
            fact.as_comparison().is_some_and(|(left, relation, right)| {
                relation == Relation::Equal && is_length(left) && is_length(right)
            })
        };
        self.facts.sort_by_key(|fact| !is_tie(fact));
        while let Some(place) = (0..self.facts.len()).find(|&place| self.pin(place, &mut slots).is_some()) {
            self.facts.remove(place);
            self.facts = self.facts.iter().flat_map(|fact| facts::of(&logic::simplified(&fact.0))).collect();
            self.take(|writer, fact| writer.constant(fact, &mut slots));
        }
        for way in 0..2 {
            self.take(|writer, fact| writer.formula(writer.bounds(fact).into_iter().nth(way)??, fact, &mut slots));
        }
        for condition in self.known.facts.iter().flat_map(|fact| consequences(&fact.0)) {
            self.implied(&condition, &mut slots);
        }
        for slot in slots.0 {
            if self.write(&slot).is_none() {
                self.facts.extend(slot.facts);
            }
        }
    }

    pub(super) fn quantity(&self, term: &Term) -> Option<Quantity> {
        let Some(("len", [sequence])) = term.as_call() else {
            let parts = Parts::of(term).filter(|_| self.known.kind_of(term).is_some_and(|kind| kind.is_number()))?;
            return Some(Quantity { parts, key: Key::Range });
        };
        // In a rectangular grid, `len(g[0])` is the length of every row.
        let is_rectangle =
            |list: &Term| self.declared.iter().any(|it| it.rectangular && it.name.as_deref() == list.as_name());
        let parts = match sequence {
            Term::Node(Head::At, pair) if pair[1] == Term::Int(0) && is_rectangle(&pair[0]) => {
                Parts::of(&pair[0].clone().at(index(0)))?
            }
            _ => Parts::of(sequence)?,
        };
        let (param, field) = parts.param_and_field();
        let key = match (field, parts.depth, self.known.kind_of(sequence)?) {
            (None, 0, _) | (Some(_), _, Kind::Text) => Key::Length,
            (None, ..) => Key::ElementLength,
            (Some(_), _, Kind::List(item)) if !matches!(*item, Kind::List(_)) => Key::Items,
            _ => return None,
        };
        let has_items = self.declared[self.known.param(param)?].separator.is_some();
        (key != Key::Items || has_items).then_some(Quantity { parts, key })
    }

    /// Views a comparison as a bound on its left operand, and as a bound on its right operand.
    pub(super) fn bounds(&self, fact: &Fact) -> [Option<Bound>; 2] {
        let Some((left, relation, right)) = fact.as_comparison() else { return [None, None] };
        [self.bound(left, relation, right), self.bound(right, relation.mirrored(), left)]
    }

    fn bound(&self, side: &Term, relation: Relation, other: &Term) -> Option<Bound> {
        let Fact(turned) = Fact::new(&side.clone().compared(relation, other.clone()));
        let ((side, added), other) = (offset(&turned.parts()[0]), &turned.parts()[1]);
        let quantity = self.quantity(side)?;
        let is_own_index = |part: &Term| {
            (0..quantity.parts.depth)
                .any(|depth| *part == index(depth) && self.known.param(FREE_INDICES[depth]).is_none())
        };
        let is_shared_index = |part: &Term| side.walk().any(|it| it == part) && is_own_index(part);
        if !other.walk().filter(|part| is_index(part)).all(is_shared_index) {
            return None;
        }
        let is_whole = self.known.kind_of(side)? == Kind::Whole;
        if is_whole && self.known.kind_of(other)? != Kind::Whole {
            return None;
        }
        let (sides, step) = match relation {
            Relation::Equal => (vec![Side::Low, Side::High], 0),
            Relation::AtLeast => (vec![Side::Low], 0),
            Relation::Greater => (vec![Side::Low], 1),
            Relation::AtMost => (vec![Side::High], 0),
            Relation::Less => (vec![Side::High], -1),
            Relation::Unequal => return None,
        };
        let value = match (relation, other, other.parts()) {
            // Integer division rounds down, but "at least n / 2" must round up.
            (Relation::AtLeast, Term::Node(Head::Arithmetic(Arithmetic::Divide), _), [all, Term::Int(by)])
                if is_whole =>
            {
                plus(all.clone(), by - 1).with(Arithmetic::Divide, Term::Int(*by))
            }
            _ => other.clone(),
        };
        let value = plus(value, if is_whole { step - added } else { -added });
        Some(Bound { quantity, sides, value, says_it_all: is_whole || step == 0 })
    }

    fn constant(&self, fact: &Fact, slots: &mut Slots) -> Option<()> {
        let bound = self.bounds(fact).into_iter().flatten().find(|bound| as_constant(&bound.value).is_some())?;
        let (slot, value) = (slots.of(&bound.quantity), as_constant(&bound.value)?);
        if slot.has_formula() {
            return None;
        }
        for side in bound.sides {
            let end = &mut slot.ends[side as usize];
            let is_looser = |old: f64| if side == Side::Low { old < value } else { old > value };
            if end.as_ref().and_then(as_constant).is_none_or(is_looser) {
                *end = Some(bound.value.clone());
            }
        }
        slot.facts.push(fact.clone());
        bound.says_it_all.then_some(())
    }

    /// Uses the fact at `place`, if it fixes a length exactly, as `len(a) == n` does. The other facts about that length
    /// are rewritten to be about its value, here `n`.
    fn pin(&mut self, place: usize, slots: &mut Slots) -> Option<()> {
        let mut bounds: Vec<Bound> = self.bounds(&self.facts[place]).into_iter().flatten().collect();
        bounds.retain(|Bound { quantity, sides, value, .. }| {
            let slot = slots.of(quantity);
            let is_free = slot.model.is_none() && !slot.has_formula();
            quantity.key != Key::Range && sides.len() == 2 && is_free && !slots.would_circle(quantity, value)
        });
        // When two lengths are equal, define a row's by a whole list's, and an unbounded list's by a bounded one's.
        let rank = |it: &Bound| (it.quantity.key == Key::Length, !slots.of(&it.quantity).facts.is_empty());
        let Bound { quantity, value, .. } = bounds.into_iter().min_by_key(rank)?;
        let (length, slot) = (quantity.term(), slots.of(&quantity));
        let model = self.quantity(&value).filter(|other| other.key == Key::Length && other.parts.depth == 0);
        let is_param = |quantity: &Quantity| quantity.parts.param_and_field().1.is_none();
        let mut stated = slot.facts.clone();
        match model.filter(|model| quantity.key == Key::Length && is_param(&quantity) && is_param(model)) {
            Some(model) => slot.model = Some(model.parts.variable),
            None => {
                (slot.ends, slot.facts) = ([Some(value.clone()), Some(value.clone())], vec![self.facts[place].clone()])
            }
        }
        let first_row = length.replaced(&index(0), &Term::Int(0));
        self.facts.append(&mut stated);
        for fact in &mut self.facts {
            let is_side = |side: &Term| *offset(side).0 == length || *offset(side).0 == first_row;
            if fact.as_comparison().is_some_and(|(left, _, right)| is_side(left) || is_side(right))
                && !value.walk().any(is_index)
            {
                fact.0 = fact.0.replaced(&length, &value).replaced(&first_row, &value);
            }
        }
        Some(())
    }

    fn formula(&self, bound: Bound, fact: &Fact, slots: &mut Slots) -> Option<()> {
        if slots.would_circle(&bound.quantity, &bound.value) || as_constant(&bound.value).is_some() {
            return None;
        }
        let slot = slots.of(&bound.quantity);
        let is_open = slot.model.is_none() && bound.sides.iter().all(|&side| slot.ends[side as usize].is_none());
        if !is_open {
            return None;
        }
        for side in bound.sides {
            slot.ends[side as usize] = Some(bound.value.clone());
        }
        slot.facts.push(fact.clone());
        bound.says_it_all.then_some(())
    }

    fn write(&mut self, slot: &Slot) -> Option<()> {
        let Quantity { parts, key } = &slot.quantity;
        if slot.model.is_some() {
            self.keys(parts)?.same_length_as.clone_from(&slot.model);
        }
        let least_length = Some(Term::Int(if parts.param_and_field().1.is_some() { 1 } else { 0 }));
        let low = slot.ends[0].clone().or(least_length.filter(|_| *key != Key::Range));
        let Some((low, high)) = low.zip(slot.ends[1].clone()) else { return slot.model.as_ref().map(drop) };
        let span =
            Some(if low == high { Span::Exactly(end(&low)) } else { Span::Between(vec![end(&low), end(&high)]) });
        match key {
            Key::Range => self.keys(parts)?.range = span,
            Key::Length => self.keys(parts)?.length = span,
            Key::ElementLength => self.keys(parts)?.element_length = span,
            Key::Items => self.param(&Term::name(parts.param_and_field().0))?.items = span,
        }
        Some(())
    }
}

fn end(value: &Term) -> End {
    let named =
        (0..).zip(FREE_INDICES).fold(value.clone(), |it, (depth, name)| it.replaced(&index(depth), &Term::name(name)));
    match *value {
        Term::Int(number) => i64::try_from(number).map_or(End::Real(number as f64), End::Int),
        Term::Real(number) => End::Real(number),
        _ => End::Formula(named.to_string()),
    }
}
