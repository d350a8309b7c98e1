//! Writes the metadata keys that bound a number or a length: `range`, `length`, `element-length` and `items`.

use super::super::facts::{self, Fact};
use super::super::indices::{index, is_index};
use super::super::logic::{self, offset, plus};
use super::implied::consequences;
use super::slots::{BoundingKey, KeySlot, KeySlots, Quantity, RangeEnd, as_constant};
use super::{KeyWriter, PartsAtDepth};
use crate::problem::constraints::{DeclaredRange, End};
use crate::problem::formula::term::{Arithmetic, Relation, Term, TermHead};
use crate::problem::formula::{FREE_INDICES, FormulaType};

/// A comparison, viewed as a lower bound, an upper bound or both on one quantity.
pub struct KeyBound {
    pub quantity: Quantity,
    pub sides: Vec<RangeEnd>,
    pub value: Term,
    /// Whether the inclusive bound is equivalent to the comparison. It is not for a real `x < 0.5`, whose bound is 0.5.
    is_exact: bool,
}

impl KeyWriter<'_> {
    pub(super) fn write_bounds(&mut self) {
        let mut slots = KeySlots::default();
        self.consume_facts(|writer, fact| writer.constant(fact, &mut slots));
        // Handle facts like `len(a) == len(b)` first, so that they become the key `same-length-as`. Handling
        // `len(a) == n` first would replace `len(a)` with `n` in them, and lose the tie between the lists.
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
            self.consume_facts(|writer, fact| writer.constant(fact, &mut slots));
        }
        for way in 0..2 {
            self.consume_facts(|writer, fact| {
                writer.formula(writer.bounds(fact).into_iter().nth(way)??, fact, &mut slots)
            });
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
            let parts =
                PartsAtDepth::of(term).filter(|_| self.known.kind_of(term).is_some_and(|kind| kind.is_number()))?;
            return Some(Quantity { parts, key: BoundingKey::Range });
        };
        // In a rectangular grid, `len(g[0])` is the length of every row.
        let is_rectangle =
            |list: &Term| self.declared.iter().any(|it| it.rectangular && it.name.as_deref() == list.as_name());
        let parts = match sequence {
            Term::Node(TermHead::At, pair) if pair[1] == Term::Int(0) && is_rectangle(&pair[0]) => {
                PartsAtDepth::of(&pair[0].clone().at(index(0)))?
            }
            _ => PartsAtDepth::of(sequence)?,
        };
        let (param, field) = parts.param_and_field();
        let key = match (field, parts.depth, self.known.kind_of(sequence)?) {
            (None, 0, _) | (Some(_), _, FormulaType::Text) => BoundingKey::Length,
            (None, ..) => BoundingKey::ElementLength,
            (Some(_), _, FormulaType::List(item)) if !matches!(*item, FormulaType::List(_)) => BoundingKey::Items,
            _ => return None,
        };
        let has_items = self.declared[self.known.param(param)?].separator.is_some();
        (key != BoundingKey::Items || has_items).then_some(Quantity { parts, key })
    }

    /// Views a comparison as a bound on its left operand, and as a bound on its right operand.
    pub(super) fn bounds(&self, fact: &Fact) -> [Option<KeyBound>; 2] {
        let Some((left, relation, right)) = fact.as_comparison() else { return [None, None] };
        [self.bound(left, relation, right), self.bound(right, relation.mirrored(), left)]
    }

    fn bound(&self, side: &Term, relation: Relation, other: &Term) -> Option<KeyBound> {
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
        let is_whole = self.known.kind_of(side)? == FormulaType::Whole;
        if is_whole && self.known.kind_of(other)? != FormulaType::Whole {
            return None;
        }
        let (sides, step) = match relation {
            Relation::Equal => (vec![RangeEnd::Low, RangeEnd::High], 0),
            Relation::AtLeast => (vec![RangeEnd::Low], 0),
            Relation::Greater => (vec![RangeEnd::Low], 1),
            Relation::AtMost => (vec![RangeEnd::High], 0),
            Relation::Less => (vec![RangeEnd::High], -1),
            Relation::Unequal => return None,
        };
        let value = match (relation, other, other.parts()) {
            // Integer division rounds down, but "at least n / 2" must round up.
            (Relation::AtLeast, Term::Node(TermHead::Arithmetic(Arithmetic::Divide), _), [all, Term::Int(by)])
                if is_whole =>
            {
                plus(all.clone(), by - 1).with(Arithmetic::Divide, Term::Int(*by))
            }
            _ => other.clone(),
        };
        let value = plus(value, if is_whole { step - added } else { -added });
        Some(KeyBound { quantity, sides, value, is_exact: is_whole || step == 0 })
    }

    fn constant(&self, fact: &Fact, slots: &mut KeySlots) -> Option<()> {
        let bound = self.bounds(fact).into_iter().flatten().find(|bound| as_constant(&bound.value).is_some())?;
        let (slot, value) = (slots.of(&bound.quantity), as_constant(&bound.value)?);
        if slot.has_formula() {
            return None;
        }
        for side in bound.sides {
            let end = &mut slot.ends[side as usize];
            let is_looser = |old: f64| if side == RangeEnd::Low { old < value } else { old > value };
            if end.as_ref().and_then(as_constant).is_none_or(is_looser) {
                *end = Some(bound.value.clone());
            }
        }
        slot.facts.push(fact.clone());
        bound.is_exact.then_some(())
    }

    /// Uses the fact at `place`, if it fixes a length exactly, as `len(a) == n` does. The other facts about that length
    /// are rewritten to be about its value, here `n`.
    fn pin(&mut self, place: usize, slots: &mut KeySlots) -> Option<()> {
        let mut bounds: Vec<KeyBound> = self.bounds(&self.facts[place]).into_iter().flatten().collect();
        bounds.retain(|KeyBound { quantity, sides, value, .. }| {
            let slot = slots.of(quantity);
            let is_free = slot.same_length_as.is_none() && !slot.has_formula();
            quantity.key != BoundingKey::Range && sides.len() == 2 && is_free && !slots.would_cycle(quantity, value)
        });
        // An equation of two lengths can set the key of either one. Prefer to set a row's length from a whole list's,
        // and then a length that has no bounds yet from one that has.
        let rank = |it: &KeyBound| (it.quantity.key == BoundingKey::Length, !slots.of(&it.quantity).facts.is_empty());
        let KeyBound { quantity, value, .. } = bounds.into_iter().min_by_key(rank)?;
        let (length, slot) = (quantity.term(), slots.of(&quantity));
        let other_list =
            self.quantity(&value).filter(|other| other.key == BoundingKey::Length && other.parts.depth == 0);
        let is_param = |quantity: &Quantity| quantity.parts.param_and_field().1.is_none();
        let mut stated = slot.facts.clone();
        match other_list.filter(|other| quantity.key == BoundingKey::Length && is_param(&quantity) && is_param(other)) {
            Some(other) => slot.same_length_as = Some(other.parts.variable),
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

    fn formula(&self, bound: KeyBound, fact: &Fact, slots: &mut KeySlots) -> Option<()> {
        if slots.would_cycle(&bound.quantity, &bound.value) || as_constant(&bound.value).is_some() {
            return None;
        }
        let slot = slots.of(&bound.quantity);
        let is_open =
            slot.same_length_as.is_none() && bound.sides.iter().all(|&side| slot.ends[side as usize].is_none());
        if !is_open {
            return None;
        }
        for side in bound.sides {
            slot.ends[side as usize] = Some(bound.value.clone());
        }
        slot.facts.push(fact.clone());
        bound.is_exact.then_some(())
    }

    fn write(&mut self, slot: &KeySlot) -> Option<()> {
        let Quantity { parts, key } = &slot.quantity;
        if slot.same_length_as.is_some() {
            self.keys(parts)?.same_length_as.clone_from(&slot.same_length_as);
        }
        let least_length = Some(Term::Int(if parts.param_and_field().1.is_some() { 1 } else { 0 }));
        let low = slot.ends[0].clone().or(least_length.filter(|_| *key != BoundingKey::Range));
        let Some((low, high)) = low.zip(slot.ends[1].clone()) else { return slot.same_length_as.as_ref().map(drop) };
        let span = Some(if low == high {
            DeclaredRange::Exactly(end(&low))
        } else {
            DeclaredRange::Between(vec![end(&low), end(&high)])
        });
        match key {
            BoundingKey::Range => self.keys(parts)?.range = span,
            BoundingKey::Length => self.keys(parts)?.length = span,
            BoundingKey::ElementLength => self.keys(parts)?.element_length = span,
            BoundingKey::Items => self.param(&Term::name(parts.param_and_field().0))?.items = span,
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
