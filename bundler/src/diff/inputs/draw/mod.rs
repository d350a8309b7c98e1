//! Draws a random value from a variable's domain. Uniform draws seldom find bugs, so sizes and values come in several
//! distributions.

mod distinct;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use distinct::UsedValues;

use super::caps::Cap;
use super::{UNCHOSEN, simplest, width};
use crate::problem::constraints::{Domain, LONG_LIST, Leaf, MAX_LENGTH, Range, VariableRole};
use crate::problem::formula::Formula;
use crate::problem::value::Value;

/// How a length or a size is chosen from its range.
#[derive(Clone, Copy, PartialEq)]
pub enum SizeStyle {
    Least,
    Most,
    /// About the square root of twice the maximum: the number of vertices at which a graph with that many edges is
    /// complete.
    Root,
    Short,
    Any,
}

/// The shape of a generated tree.
#[derive(Clone, Copy, PartialEq)]
pub enum TreeShape {
    Path,
    /// A path whose vertices are numbered along it.
    OrderedPath,
    Star,
    Caterpillar,
    Binary,
    Random,
}

/// What mending an input aims at, besides meeting the conditions.
#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    Variety,
    /// Meet each condition as narrowly as possible, as `a + b == c` meets `a + b <= c`, and give trees this shape.
    Limit(TreeShape),
}

/// How the values of a variable are chosen from their range.
#[derive(Clone, Copy, PartialEq)]
pub enum Fill {
    Least,
    Most,
    Alternating,
    Rising,
    Falling,
    Uniform,
    /// Values from the few that are nearest to zero, so that they repeat.
    Few,
    /// Values at or next to the ends of the range, or zero.
    Edges,
    /// Values in the eighth of the range that is furthest from zero.
    Large,
    /// Values of every order of magnitude equally often.
    Magnitudes,
}

#[derive(Clone, Copy)]
pub struct DrawStyle {
    pub size: SizeStyle,
    pub fill: Fill,
}

impl DrawStyle {
    pub const ANY: Self = Self { size: SizeStyle::Any, fill: Fill::Uniform };
}

/// An element's index in its list, and the length of that list.
type ListPosition = (usize, usize);

/// The part of a variable that is being drawn: the whole of it, or the element that a path of indices leads to.
pub struct Spot<'a> {
    pub domain: &'a Domain,
    pub variables: &'a [Value],
    pub path: &'a [usize],
    pub place: ListPosition,
    /// The length that this part must have, if its siblings fix it, as the rows of a rectangular grid do.
    pub length: Option<usize>,
}

impl<'a> Spot<'a> {
    pub fn alone(domain: &'a Domain, variables: &'a [Value], path: &'a [usize]) -> Self {
        Self { domain, variables, path, place: (0, 1), length: None }
    }

    fn lengths(&self) -> Range {
        let (low, high) = self.domain.lengths(self.variables, self.path);
        let room = (MAX_LENGTH / self.place.1.max(1)) as i64;
        self.length.map_or((low, high.min(room)), |length| (length as i64, length as i64))
    }
}

/// A seeded source of random values, with the settings for the current draw.
pub struct Drawer {
    pub(super) rng: Xoshiro256PlusPlus,
    /// The caps on the variable that is being drawn.
    pub(super) cap: Cap,
    pub(super) aim: Aim,
}

impl Drawer {
    /// Makes a random source for one `stream` of a seed. Streams are independent, so the number of inputs drawn for one
    /// kind does not change the next kind's inputs.
    pub fn new(seed: u64, stream: u64) -> Self {
        let rng = Xoshiro256PlusPlus::seed_from_u64(xxh3_64_with_seed(&stream.to_le_bytes(), seed));
        Self { rng, cap: Cap::default(), aim: Aim::Variety }
    }

    fn length(&mut self, lengths: Range, size: SizeStyle) -> Option<usize> {
        self.size(self.cap.lengths(lengths), size).map(|length| length as usize)
    }

    fn size(&mut self, (low, high): Range, size: SizeStyle) -> Option<i64> {
        (low <= high).then(|| match size {
            SizeStyle::Least => low,
            SizeStyle::Most => high,
            SizeStyle::Root => high.max(0).saturating_mul(2).isqrt().clamp(low, high),
            SizeStyle::Short => self.rng.random_range(low..=high.min(low.saturating_add(10))),
            SizeStyle::Any if width((low, high)) > 200 => {
                low.saturating_add(self.magnitude(width((low, high))) as i64).clamp(low, high)
            }
            SizeStyle::Any => self.rng.random_range(low..=high),
        })
    }

    /// Draws a number below `count`, with each bit length equally likely.
    fn magnitude(&mut self, count: u128) -> u64 {
        let bits = self.rng.random_range(0..=count.ilog2() + 1);
        self.rng.random_range(0..count.min(1 << bits)) as u64
    }

    fn whole(&mut self, (low, high): Range, fill: Fill, (index, count): ListPosition) -> Option<i64> {
        let (all, steps) = (width((low, high)), count.max(2) as u128 - 1);
        let along = |step: usize| (i128::from(low) + ((all - 1) * step as u128 / steps) as i128) as i64;
        (low <= high).then(|| match fill {
            Fill::Least => low,
            Fill::Most => high,
            Fill::Alternating => [low, high][index % 2],
            Fill::Rising => along(index),
            Fill::Falling => along(count - 1 - index),
            Fill::Uniform => self.rng.random_range(low..=high),
            Fill::Few => simplest((low, high), self.rng.random_range(0..all.min(5)) as u64),
            Fill::Edges => [low, high, low.saturating_add(1), high.saturating_sub(1), 0][self.rng.random_range(0..5)]
                .clamp(low, high),
            Fill::Large => simplest((low, high), (all - 1 - self.rng.random_range(0..=all / 8)) as u64),
            Fill::Magnitudes => simplest((low, high), self.magnitude(all)),
        })
    }

    fn one_of<'t, T>(&mut self, options: &'t [T], fill: Fill, place: ListPosition) -> Option<&'t T> {
        options.get(self.whole((0, options.len() as i64 - 1), fill, place)? as usize)
    }

    fn real(&mut self, (low, high): (f64, f64), fill: Fill, place: ListPosition) -> Option<f64> {
        const STEPS: i64 = 1 << 52;
        let is_rounded = matches!(fill, Fill::Few | Fill::Magnitudes);
        let quarters = ((low * 4.0).ceil() as i64, (high * 4.0).floor() as i64);
        let rounded = if is_rounded { self.whole(quarters, fill, place) } else { None };
        let share = self.whole((0, STEPS), if is_rounded { Fill::Uniform } else { fill }, place)? as f64 / STEPS as f64;
        Some(rounded.map_or(low * (1.0 - share) + high * share, |quarters| quarters as f64 / 4.0).max(low).min(high))
    }

    pub(super) fn letters(&mut self, alphabet: &[u8], length: usize, fill: Fill) -> Option<Vec<u8>> {
        let Some(last) = alphabet.len().checked_sub(1) else { return (length == 0).then(Vec::new) };
        let along = |step: usize| alphabet[last * step / (length.max(2) - 1)];
        let edges = [alphabet[0], alphabet[last], alphabet[last.min(1)], alphabet[last.saturating_sub(1)]];
        Some(match fill {
            Fill::Least => vec![edges[0]; length],
            Fill::Most => vec![edges[1]; length],
            Fill::Alternating => (0..length).map(|index| edges[index % 2]).collect(),
            Fill::Rising => (0..length).map(along).collect(),
            Fill::Falling => (0..length).rev().map(along).collect(),
            Fill::Uniform | Fill::Magnitudes | Fill::Large => self.random_letters(alphabet, length),
            Fill::Few => self.random_letters(&alphabet[..=last.min(2)], length),
            Fill::Edges => self.random_letters(&edges, length),
        })
    }

    /// Drawing letters would dominate a run's time, so each 64-bit random number makes four of them.
    fn random_letters(&mut self, choices: &[u8], length: usize) -> Vec<u8> {
        let mut text = vec![0; length.next_multiple_of(4)];
        for four in text.as_chunks_mut::<4>().0 {
            let mut bits = self.rng.random::<u64>();
            for letter in four {
                *letter = choices[(usize::from(bits as u16) * choices.len()) >> 16];
                bits >>= 16;
            }
        }
        text.truncate(length);
        text
    }

    /// Draws a scalar, a string or a nested list. A whole variable that is a list is drawn by `list` instead.
    pub(super) fn part(&mut self, spot: &Spot<'_>, style: DrawStyle) -> Option<Value> {
        let &Spot { domain, variables, path, place, .. } = spot;
        if path.len() < domain.depth() {
            let count = self.length(spot.lengths(), style.size)?;
            return self.items(spot, count, style).map(Value::List);
        }
        Some(match &domain.leaf {
            Leaf::Whole { .. } => Value::Int(self.number(domain.role, domain.ints(variables, path), style, place)?),
            Leaf::Real(_) => Value::Double(self.real(domain.reals(variables, path), style.fill, place)?),
            Leaf::Truth => Value::Bool(self.whole((0, 1), style.fill, place)? == 1),
            Leaf::Letter(alphabet) => Value::Char((*self.one_of(&alphabet.letters, style.fill, place)?).into()),
            Leaf::Text { words, .. } if !words.is_empty() => {
                Value::Text(self.one_of(words, style.fill, place)?.clone())
            }
            Leaf::Text { alphabet, .. } if domain.distinct && path.is_empty() => {
                let (low, high) = spot.lengths();
                let length = self.length((low, high.min(alphabet.letters.len() as i64)), style.size)?;
                Value::Text(alphabet.letters.sample(&mut self.rng, length).copied().collect())
            }
            Leaf::Text { alphabet, .. } => {
                let length = self.length(spot.lengths(), style.size)?;
                Value::Text(self.letters(&alphabet.letters, length, style.fill)?)
            }
        })
    }

    pub(super) fn list(
        &mut self,
        domain: &Domain,
        own: usize,
        variables: &mut [Value],
        style: DrawStyle,
    ) -> Option<Value> {
        let (low, mut high) = domain.lengths(variables, &[]);
        let has_fixed_range = !domain.names(own) && !domain.range().iter().any(Formula::has_index);
        if domain.distinct && domain.is_whole() && has_fixed_range {
            high = width(domain.ints(variables, &[0])).min(high.max(0) as u128) as i64;
        }
        let count = self.length((low, high), style.size)?;
        // The elements' bounds may refer to the list's own length, as in `a[i] < len(a)`, so store a placeholder list.
        if domain.names(own) {
            variables[own] = Value::List(vec![UNCHOSEN; count]);
        }
        self.items(&Spot::alone(domain, variables, &[]), count, style).map(Value::List)
    }

    fn number(&mut self, role: VariableRole, range: Range, style: DrawStyle, place: ListPosition) -> Option<i64> {
        match role {
            VariableRole::Value => self.whole(self.cap.numbers(range), style.fill, place),
            VariableRole::Size => self.size(self.cap.numbers(range), style.size),
            VariableRole::Form => self.whole(range, style.fill, place),
        }
    }

    /// Draws `count` elements for a list. Returns fewer if they must be distinct and the values run out.
    fn items(&mut self, list: &Spot<'_>, count: usize, style: DrawStyle) -> Option<Vec<Value>> {
        let &Spot { domain, variables, .. } = list;
        let is_distinct = domain.distinct && list.path.len() + 1 == domain.depth();
        let mut items = Vec::with_capacity(count);
        match (is_distinct || count > LONG_LIST).then(|| domain.shared_ints(variables, list.path)).flatten() {
            Some(range) if is_distinct => {
                items.extend(self.distinct_numbers(range, count, style.fill)?.into_iter().map(Value::Int))
            }
            Some(range) => {
                for index in 0..count {
                    items.push(Value::Int(self.number(domain.role, range, style, (index, count))?));
                }
            }
            None => {
                let (mut path, mut length, mut used) = ([list.path, &[0]].concat(), None, UsedValues::default());
                if count > 0 && domain.is_even_at(path.len()) {
                    let first = Spot { place: (0, count), ..Spot::alone(domain, variables, &path) };
                    length = Some(self.length(first.lengths(), style.size)?);
                }
                for index in 0..count {
                    path[list.path.len()] = index;
                    // Where queries have several forms, each field is stored as one list per query, of at most one
                    // element. That element takes its query's position, so that values can rise or alternate from query
                    // to query.
                    let place = if count == 1 { list.place } else { (index, count) };
                    let spot = Spot { domain, variables, path: &path, place, length };
                    let item = self.part(&spot, style)?;
                    items.extend(if is_distinct { self.make_distinct(item, &spot, &mut used) } else { Some(item) });
                }
            }
        }
        Some(items)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn text(alphabet: &str, length: usize, fill: Fill) -> String {
        String::from_utf8(Drawer::new(1, 0).letters(alphabet.as_bytes(), length, fill).unwrap()).unwrap()
    }

    #[test]
    fn a_patterned_string_runs_between_the_ends_of_its_alphabet() {
        let fills = [Fill::Least, Fill::Most, Fill::Alternating, Fill::Rising, Fill::Falling];
        assert_eq!(fills.map(|fill| text("abcde", 3, fill)), ["aaa", "eee", "aea", "ace", "eca"]);
    }

    #[test]
    fn a_random_string_uses_all_the_letters_of_its_fill() {
        let used = |fill| String::from_iter(BTreeSet::from_iter(text("abcdefg", 201, fill).chars()));
        assert_eq!([Fill::Uniform, Fill::Few, Fill::Edges].map(used), ["abcdefg", "abc", "abfg"]);
    }
}
