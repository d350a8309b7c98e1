//! Collects the lower and upper bounds found so far for each metadata key that takes a range.

use super::super::facts::Fact;
use super::PartsAtDepth;
use crate::problem::formula::term::Term;

#[derive(Clone, Copy, PartialEq)]
pub enum BoundingKey {
    Range,
    Length,
    ElementLength,
    Items,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RangeEnd {
    Low,
    High,
}

/// The number or length that one metadata key bounds.
#[derive(Clone, PartialEq)]
pub struct Quantity {
    pub parts: PartsAtDepth,
    pub key: BoundingKey,
}

impl Quantity {
    pub fn term(&self) -> Term {
        if self.key == BoundingKey::Range { self.parts.term() } else { self.parts.term().length() }
    }
}

pub struct KeySlot {
    pub quantity: Quantity,
    pub ends: [Option<Term>; 2],
    /// The parameter that this list must have the same length as.
    pub same_length_as: Option<String>,
    /// The facts that `ends` came from. A key needs both ends, so these go back to `require` if one is missing.
    pub facts: Vec<Fact>,
}

impl KeySlot {
    /// Returns whether either bound is a formula rather than a constant.
    pub fn has_formula(&self) -> bool {
        self.ends.iter().flatten().any(|end| as_constant(end).is_none())
    }
}

#[derive(Default)]
pub struct KeySlots(pub Vec<KeySlot>);

pub fn as_constant(term: &Term) -> Option<f64> {
    match term {
        Term::Int(number) => Some(*number as f64),
        Term::Real(number) => Some(*number),
        _ => None,
    }
}

impl KeySlots {
    pub fn of(&mut self, quantity: &Quantity) -> &mut KeySlot {
        let place = self.0.iter().position(|slot| slot.quantity == *quantity).unwrap_or(self.0.len());
        if place == self.0.len() {
            self.0.push(KeySlot {
                quantity: quantity.clone(),
                ends: [None, None],
                same_length_as: None,
                facts: Vec::new(),
            });
        }
        &mut self.0[place]
    }

    /// Returns the variables that the bounds of `variable` refer to. A formatted parameter is printed from its fields,
    /// so their bounds count too.
    fn named_by(&self, variable: &str) -> Vec<&str> {
        let is_own = |parts: &PartsAtDepth| parts.variable == variable || parts.param_and_field().0 == variable;
        let slots = self.0.iter().filter(|slot| is_own(&slot.quantity.parts));
        let names = slots.flat_map(|slot| {
            slot.ends
                .iter()
                .flatten()
                .flat_map(Term::walk)
                .filter_map(Term::as_name)
                .chain(slot.same_length_as.as_deref())
        });
        names.collect()
    }

    /// Returns whether bounding `quantity` by `value` would make a variable depend on itself. A bound on elements may
    /// use the length of their own list, as `a[i] < len(a)` does.
    pub fn would_cycle(&self, quantity: &Quantity, value: &Term) -> bool {
        let own = quantity.parts.param_and_field().0;
        let is_inner = quantity.parts.depth > 0;
        let value = if is_inner { value.replaced(&Term::name(own).length(), &Term::Int(0)) } else { value.clone() };
        let mut reached: Vec<&str> = value.walk().filter_map(Term::as_name).collect();
        let mut next = 0;
        while let Some(&name) = reached.get(next) {
            let unseen: Vec<&str> = self.named_by(name).into_iter().filter(|it| !reached.contains(it)).collect();
            reached.extend(unseen);
            next += 1;
        }
        reached.iter().any(|name| name.split('.').next() == Some(own))
    }
}
