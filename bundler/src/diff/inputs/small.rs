//! Every small input, smallest first. Level `k` has lengths up to `k`, over about `k` of the simplest values.

use super::{Input, sets_a_length};
use crate::problem::constraints::{Constraints, Domain};
use crate::problem::signature::Scalar;
use crate::problem::value::Value;
use crate::wording::grouped;

/// What a choice decides.
#[derive(Clone, Copy)]
enum Choice {
    Length,
    Value,
}

/// The number in a range that is `rank`th nearest to zero: 0, 1, -1, 2, ...
pub fn simplest((low, high): (i64, i64), rank: u64) -> i64 {
    let (start, rank) = (i128::from(0.clamp(low, high.max(low))), i128::from(rank));
    let (below, above) = (start - i128::from(low), i128::from(high) - start);
    let both_ways = below.min(above);
    let offset = match rank {
        _ if rank <= 2 * both_ways => {
            if rank % 2 == 1 {
                rank / 2 + 1
            } else {
                -rank / 2
            }
        }
        _ if above > below => rank - both_ways,
        _ => both_ways - rank,
    };
    (start + offset) as i64
}

/// What a level left out.
#[derive(Default)]
struct Omitted {
    lengths: bool,
    values: bool,
}

/// Counts through every sequence of choices that building an input can make, like an odometer.
pub struct Small<'c> {
    constraints: &'c Constraints,
    sizers: Vec<bool>,
    has_sequences: bool,
    level: u64,
    /// Each choice of the current input, with how many options it had.
    digits: Vec<(u64, u64)>,
    position: usize,
    /// Whether the current input made a choice that the level before did not offer.
    is_new: bool,
    omitted: Omitted,
    is_exhausted: bool,
    /// The number of each finished level, and whether it left out values.
    finished: Vec<(u64, bool)>,
}

impl<'c> Small<'c> {
    pub fn new(constraints: &'c Constraints) -> Self {
        Self {
            constraints,
            sizers: (0..constraints.domains.len()).map(|index| sets_a_length(constraints, index)).collect(),
            has_sequences: constraints.domains.iter().any(|domain| domain.ty.is_sequence()),
            level: 0,
            digits: Vec::new(),
            position: 0,
            is_new: false,
            omitted: Omitted::default(),
            is_exhausted: false,
            finished: Vec::new(),
        }
    }

    /// Whether the last candidate ended a level.
    pub fn is_between_levels(&self) -> bool {
        self.digits.is_empty()
    }

    /// How many levels have been given out whole.
    pub fn levels_finished(&self) -> usize {
        self.finished.len()
    }

    /// Whether the first `levels` levels hold every legal input.
    pub fn covers_everything(&self, levels: usize) -> bool {
        self.is_exhausted && levels == self.finished.len()
    }

    /// What the first `levels` levels amount to.
    pub fn coverage(&self, levels: usize) -> String {
        match self.finished[..levels].last() {
            _ if self.covers_everything(levels) => "every legal input".into(),
            None | Some((0, _)) => "the smallest inputs".into(),
            Some((level, false)) => format!("every input up to length {level}"),
            Some((level, true)) if self.has_sequences => {
                format!("every input up to length {level}, over the {} simplest values", level + 1)
            }
            Some((level, true)) => format!("every input of the {} simplest values", grouped(1 << level.min(&62))),
        }
    }

    /// The next candidate, which is `Some(None)` if it is not legal or was given before.
    pub fn advance(&mut self) -> Option<Option<Input>> {
        if self.is_exhausted {
            return None;
        }
        (self.position, self.is_new) = (0, self.level == 0);
        let input = self.build().filter(|input| self.is_new && self.constraints.allow(input));
        while self.digits.pop_if(|(digit, count)| *digit + 1 >= *count).is_some() {}
        match self.digits.last_mut() {
            Some((digit, _)) => *digit += 1,
            None => {
                let Omitted { lengths, values } = std::mem::take(&mut self.omitted);
                self.finished.push((self.level, values));
                self.is_exhausted = !lengths && !values;
                self.level += 1;
            }
        }
        Some(input)
    }

    /// Picks one of `all` options, of which a level offers the first `offered(level)`.
    fn pick(&mut self, all: u128, choice: Choice, offered: impl Fn(u64) -> u64) -> Option<u64> {
        let count = u128::from(offered(self.level).max(1)).min(all) as u64;
        let leaves_some_out = u128::from(count) < all;
        match choice {
            Choice::Length => self.omitted.lengths |= leaves_some_out,
            Choice::Value => self.omitted.values |= leaves_some_out,
        }
        if count == 0 {
            return None;
        }
        if self.position == self.digits.len() {
            self.digits.push((0, count));
        }
        let (digit, _) = self.digits[self.position];
        self.position += 1;
        self.is_new |= digit >= offered(self.level.saturating_sub(1)).max(1);
        Some(digit)
    }

    fn length(&mut self, (low, high): (i64, i64)) -> Option<usize> {
        let extra = self.pick(width(low, high), Choice::Length, |level| level.saturating_sub(low as u64) + 1)?;
        Some((low as u64 + extra) as usize)
    }

    fn build(&mut self) -> Option<Input> {
        let mut args = vec![Value::Bool(false); self.constraints.domains.len()];
        for &index in &self.constraints.order {
            let domain = &self.constraints.domains[index];
            args[index] = if domain.ty.is_list {
                let length = self.length(domain.lengths(&args))?;
                args[index] = Value::List(vec![Value::Bool(false); length]);
                let mut items: Vec<Value> = Vec::with_capacity(length);
                for _ in 0..length {
                    let row = items
                        .first()
                        .and_then(Value::length)
                        .filter(|_| domain.rectangular)
                        .map(|row| (row as i64, row as i64));
                    let item = self.element(domain, &args, row.unwrap_or(domain.element_lengths(&args)))?;
                    // Giving up here skips every list with this beginning.
                    let is_misplaced = (domain.sorted && items.last().is_some_and(|last| *last > item))
                        || (domain.distinct && items.contains(&item));
                    items.push((!is_misplaced).then_some(item)?);
                }
                Value::List(items)
            } else if self.sizers[index] && domain.ty.scalar != Scalar::Double {
                let (low, high) = domain.ints(&args);
                let rank =
                    self.pick(width(low, high), Choice::Length, |level| level.saturating_sub(low.max(0) as u64) + 1)?;
                Value::Int(simplest((low, high), rank))
            } else {
                self.element(domain, &args, domain.lengths(&args))?
            };
        }
        Some(args)
    }

    fn element(&mut self, domain: &Domain, args: &[Value], lengths: (i64, i64)) -> Option<Value> {
        let has_sequences = self.has_sequences;
        let offered = move |level: u64| if has_sequences { level + 1 } else { 1 << level.min(62) };
        let letter = |small: &mut Self| {
            small.pick(domain.alphabet.len() as u128, Choice::Value, offered).map(|rank| domain.alphabet[rank as usize])
        };
        Some(match domain.ty.scalar {
            Scalar::Bool => Value::Bool(self.pick(2, Choice::Value, offered)? == 1),
            Scalar::Char => Value::Char(letter(self)?.into()),
            Scalar::String => Value::Text((0..self.length(lengths)?).map(|_| letter(self)).collect::<Option<_>>()?),
            Scalar::Int | Scalar::Long => {
                let (low, high) = domain.ints(args);
                Value::Int(simplest((low, high), self.pick(width(low, high), Choice::Value, offered)?))
            }
            Scalar::Double => {
                // Whole numbers first, then ever finer fractions of the range.
                let (low, high) = domain.reals(args);
                let whole = (low.ceil() as i64, high.floor() as i64);
                let rank =
                    self.pick(if low < high { u128::MAX } else { (low == high).into() }, Choice::Value, offered)?;
                Value::Double(match u128::from(rank).checked_sub(width(whole.0, whole.1)) {
                    None => simplest(whole, rank) as f64,
                    Some(beyond) => low + (high - low) * ((beyond as u64 + 1).reverse_bits() as f64 / 2f64.powi(64)),
                })
            }
        })
    }
}

pub fn width(low: i64, high: i64) -> u128 {
    (i128::from(high) - i128::from(low) + 1).max(0) as u128
}
