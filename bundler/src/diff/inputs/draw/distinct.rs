//! Draws the elements of a list whose values must be distinct.

use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;

use super::{DrawStyle, Drawer, Fill, Spot};
use crate::diff::inputs::{simplest, width};
use crate::problem::constraints::Range;
use crate::problem::value::{Value, fingerprint};

/// If a range has fewer than this many values for each distinct one that is wanted, random draws would collide too
/// often, so the whole range is shuffled instead.
const CROWDED: u128 = 3;

/// The values that a list of distinct elements already holds.
#[derive(Default)]
pub struct UsedValues {
    fingerprints: FxHashSet<u64>,
    /// A duplicate is replaced by a spare number, whose rank is its place in order of distance from zero. Each rank
    /// below this one has been tried, or is waiting in `spare_ranks`.
    next_rank: u64,
    spare_ranks: Vec<u64>,
}

impl UsedValues {
    /// Records a value, and returns whether it is new.
    pub fn insert(&mut self, value: &Value) -> bool {
        self.fingerprints.insert(fingerprint(value))
    }
}

impl Drawer {
    pub(super) fn distinct_numbers(&mut self, range: Range, count: usize, fill: Fill) -> Option<Vec<i64>> {
        if count == 0 || width(range) < count as u128 {
            return (count == 0).then(Vec::new);
        }
        // Widen the capped range if it holds fewer than `count` distinct numbers.
        let ((low, high), span) = (self.cap.numbers(range), count as i64 - 1);
        let high = high.max(low.saturating_add(span)).min(range.1);
        let low = low.min(high - span);
        let ranks = 0..count as i64;
        let mut numbers: Vec<i64> = match fill {
            Fill::Rising | Fill::Falling => {
                return (0..count).map(|index| self.whole((low, high), fill, (index, count))).collect();
            }
            Fill::Alternating => {
                return Some(ranks.map(|rank| if rank % 2 == 0 { low + rank / 2 } else { high - rank / 2 }).collect());
            }
            Fill::Least => ranks.map(|rank| low + rank).collect(),
            Fill::Most => ranks.map(|rank| high - rank).collect(),
            Fill::Few => ranks.map(|rank| simplest((low, high), rank as u64)).collect(),
            _ if width((low, high)) < CROWDED * count as u128 => (low..=high).collect(),
            _ => {
                let (mut used, mut numbers) = (FxHashSet::default(), Vec::new());
                while numbers.len() < count {
                    let mut number = self.whole((low, high), fill, (0, 1))?;
                    while !used.insert(number) {
                        number = self.whole((low, high), Fill::Uniform, (0, 1))?;
                    }
                    numbers.push(number);
                }
                numbers
            }
        };
        numbers.shuffle(&mut self.rng);
        numbers.truncate(count);
        Some(numbers)
    }

    /// Returns `item` if the list does not hold it yet, or else a replacement. A duplicate is redrawn a few times, and
    /// an integer then falls back to an unused number near zero. Returns `None` if no new value is found.
    pub fn make_distinct(&mut self, mut item: Value, spot: &Spot<'_>, used: &mut UsedValues) -> Option<Value> {
        for _ in 0..if spot.domain.is_whole() { 3 } else { 20 } {
            if used.insert(&item) {
                return Some(item);
            }
            item = self.part(spot, DrawStyle::ANY)?;
        }
        if !spot.domain.is_whole() {
            return None;
        }
        let range = spot.domain.ints(spot.variables, spot.path);
        loop {
            // Shuffle the spare numbers, or one that a condition forbids would be chosen again in every round of
            // mending.
            if used.spare_ranks.is_empty() {
                let end = width(range).min(u128::from(used.next_rank) + 2 * used.fingerprints.len() as u128) as u64;
                used.spare_ranks.extend(used.next_rank..end);
                used.spare_ranks.shuffle(&mut self.rng);
                used.next_rank = used.next_rank.max(end);
            }
            let rank = used.spare_ranks.pop()?;
            let spare = Value::Int(simplest(range, rank));
            if u128::from(rank) < width(range) && used.insert(&spare) {
                return Some(spare);
            }
        }
    }
}
