//! Seeded random inputs, and inputs at the limits. Uniform ones seldom find anything, so sizes and values are drawn
//! in several styles.

use std::collections::HashSet;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::small::{simplest, width};
use super::{Input, sets_a_length};
use crate::problem::constraints::{Constraints, MAX_LENGTH, Rule, sort};
use crate::problem::signature::Scalar;
use crate::problem::value::Value;

#[derive(Clone, Copy, PartialEq)]
enum Size {
    Least,
    Most,
    Short,
    Any,
}

#[derive(Clone, Copy, PartialEq)]
enum Fill {
    Least,
    Most,
    Alternating,
    Rising,
    Falling,
    Uniform,
    /// A few of the simplest values, so that they repeat.
    Few,
    /// At or next to the ends of the range, or zero.
    Edges,
    /// Every order of magnitude equally often.
    Magnitudes,
}

#[derive(Clone, Copy)]
struct Style {
    size: Size,
    fill: Fill,
    /// Whether to make the argument an edit of an earlier one.
    is_edit: bool,
}

pub struct Random<'c> {
    constraints: &'c Constraints,
    rng: ChaCha8Rng,
    /// For each argument, those before it that it can be an edit of.
    models: Vec<Vec<usize>>,
    sizers: Vec<bool>,
}

/// The largest and smallest sizes, each with extreme, ordered and random values. The most telling come first.
pub fn limit_cases(constraints: &Constraints, seed: u64) -> impl Iterator<Item = Input> {
    let count = constraints.rules.len();
    let all = move |size, fill, is_edit| vec![Style { size, fill, is_edit }; count];
    let mut plans = vec![
        all(Size::Most, Fill::Uniform, false),
        all(Size::Most, Fill::Most, false),
        all(Size::Least, Fill::Least, false),
    ];
    let fills = [Fill::Least, Fill::Alternating, Fill::Rising, Fill::Falling, Fill::Edges, Fill::Few];
    plans.extend(fills.map(|fill| all(Size::Most, fill, false)));
    plans.push(all(Size::Least, Fill::Most, false));
    for index in 0..count.min(8) {
        let contrasts = [
            (Size::Most, Fill::Most, Fill::Least),
            (Size::Most, Fill::Least, Fill::Most),
            (Size::Most, Fill::Alternating, Fill::Least),
            (Size::Least, Fill::Most, Fill::Uniform),
        ];
        for (size, own, others) in contrasts {
            let mut plan = all(Size::Most, others, false);
            plan[index] = Style { size, fill: own, is_edit: false };
            plans.push(plan);
        }
    }
    plans.extend(std::iter::repeat_n(all(Size::Most, Fill::Uniform, true), 8));
    let (mut random, mut seen) = (Random::new(constraints, seed, 0), HashSet::new());
    let built = plans.into_iter().filter_map(move |plan| (0..4).find_map(|_| random.build(&plan)));
    built.filter(move |input| seen.insert(crate::cache::Key::of(crate::problem::value::lines(input))))
}

impl<'c> Random<'c> {
    /// Each `stream` of a seed is independent, so that one kind of input does not shift the next.
    pub fn new(constraints: &'c Constraints, seed: u64, stream: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(stream);
        let Constraints { rules, order, .. } = constraints;
        let models = |index: usize| {
            order
                .iter()
                .copied()
                .take_while(|&other| other != index)
                .filter(|&other| rules[other].ty == rules[index].ty)
                .collect()
        };
        let sizers = (0..rules.len()).map(|index| sets_a_length(constraints, index)).collect();
        Self { constraints, rng, models: (0..rules.len()).map(models).collect(), sizers }
    }

    pub fn can_edit(&self) -> bool {
        self.models.iter().any(|models| !models.is_empty())
    }

    /// `None` if the draw broke a constraint.
    pub fn draw(&mut self, is_edit: bool) -> Option<Input> {
        use Fill::{Edges, Few, Magnitudes, Uniform};
        const SIZES: [Size; 8] =
            [Size::Short, Size::Short, Size::Short, Size::Any, Size::Any, Size::Any, Size::Any, Size::Most];
        const FILLS: [Fill; 10] =
            [Uniform, Uniform, Uniform, Uniform, Few, Few, Edges, Magnitudes, Magnitudes, Fill::Rising];
        let size = SIZES[self.rng.random_range(0..SIZES.len())];
        let plan: Vec<Style> = (0..self.models.len())
            .map(|_| Style { size, fill: FILLS[self.rng.random_range(0..FILLS.len())], is_edit })
            .collect();
        self.build(&plan)
    }

    fn build(&mut self, plan: &[Style]) -> Option<Input> {
        let mut args = vec![Value::Bool(false); plan.len()];
        for &index in &self.constraints.order {
            let (rule, style) = (&self.constraints.rules[index], plan[index]);
            let model = self.models[index].choose(&mut self.rng).filter(|_| style.is_edit).copied();
            args[index] = match model {
                Some(model) => self.edit(args[model].clone(), rule, &args)?,
                None if rule.ty.is_list => self.list(index, &mut args, style)?,
                None if rule.ty.scalar == Scalar::String => {
                    Value::Text(self.text(rule, rule.lengths(&args), style, rule.distinct)?)
                }
                None if self.sizers[index] && rule.ty.scalar != Scalar::Double => {
                    Value::Int(self.size(rule.ints(&args), style.size)?)
                }
                // At the largest size, a lone number is most telling at its own limit.
                None if style.size == Size::Most && style.fill == Fill::Uniform && self.rng.random_bool(0.5) => {
                    self.scalar(rule, &args, Fill::Most, (0, 1))?
                }
                None => {
                    let place = (self.rng.random_range(0..8), 8);
                    self.scalar(rule, &args, style.fill, place)?
                }
            };
            match &mut args[index] {
                Value::List(items) if rule.sorted => sort(items),
                Value::Text(bytes) if rule.sorted => bytes.sort_unstable(),
                _ => {}
            }
        }
        self.constraints.allow(&args).then_some(args)
    }

    fn size(&mut self, (low, high): (i64, i64), size: Size) -> Option<i64> {
        (low <= high).then(|| match size {
            Size::Least => low,
            Size::Most => high,
            Size::Short => self.rng.random_range(low..=high.min(low.saturating_add(10))),
            Size::Any if width(low, high) > 200 => {
                low.saturating_add(self.magnitude(width(low, high)) as i64).min(high)
            }
            Size::Any => self.rng.random_range(low..=high),
        })
    }

    /// A number below `count`, with each number of bits equally likely.
    fn magnitude(&mut self, count: u128) -> u64 {
        let bits = self.rng.random_range(0..=count.ilog2() + 1);
        self.rng.random_range(0..count.min(1 << bits)) as u64
    }

    /// `place` is the element's index and the number of elements.
    fn whole(&mut self, (low, high): (i64, i64), fill: Fill, (index, count): (usize, usize)) -> Option<i64> {
        let (all, steps) = (width(low, high), count.max(2) as u128 - 1);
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
            Fill::Magnitudes => simplest((low, high), self.magnitude(all)),
        })
    }

    fn letter(&mut self, rule: &Rule, fill: Fill, place: (usize, usize)) -> u8 {
        rule.alphabet[self.whole((0, rule.alphabet.len() as i64 - 1), fill, place).unwrap_or(0) as usize]
    }

    fn scalar(&mut self, rule: &Rule, args: &[Value], fill: Fill, place: (usize, usize)) -> Option<Value> {
        const STEPS: i64 = 1 << 52;
        Some(match rule.ty.scalar {
            Scalar::Int | Scalar::Long => Value::Int(self.whole(rule.ints(args), fill, place)?),
            Scalar::Bool => Value::Bool(self.whole((0, 1), fill, place)? == 1),
            Scalar::Char | Scalar::String => Value::Char(self.letter(rule, fill, place).into()),
            Scalar::Double => {
                let (low, high) = rule.reals(args);
                let rounded = matches!(fill, Fill::Few | Fill::Magnitudes)
                    .then(|| self.whole(((low * 4.0).ceil() as i64, (high * 4.0).floor() as i64), fill, place));
                let share = self.whole((0, STEPS), if rounded.is_some() { Fill::Uniform } else { fill }, place)? as f64
                    / STEPS as f64;
                Value::Double(
                    rounded
                        .flatten()
                        .map_or(low * (1.0 - share) + high * share, |quarters| quarters as f64 / 4.0)
                        .max(low)
                        .min(high),
                )
            }
        })
    }

    fn text(&mut self, rule: &Rule, (low, high): (i64, i64), style: Style, distinct: bool) -> Option<Vec<u8>> {
        let length =
            self.size((low, if distinct { high.min(rule.alphabet.len() as i64) } else { high }), style.size)? as usize;
        if distinct {
            return Some(rule.alphabet.sample(&mut self.rng, length).copied().collect());
        }
        let letters = match style.fill {
            Fill::Uniform | Fill::Magnitudes => rule.alphabet.len(),
            Fill::Few => rule.alphabet.len().min(3),
            fill => return Some((0..length).map(|index| self.letter(rule, fill, (index, length))).collect()),
        };
        // Most of a run's time would go here, so one random number makes four letters.
        let mut text = vec![0; length];
        for four in text.chunks_mut(4) {
            let bits = self.rng.random::<u64>();
            for (index, letter) in four.iter_mut().enumerate() {
                *letter = rule.alphabet[(usize::from((bits >> (16 * index)) as u16) * letters) >> 16];
            }
        }
        Some(text)
    }

    fn list(&mut self, index: usize, args: &mut [Value], style: Style) -> Option<Value> {
        let rule = &self.constraints.rules[index];
        let (low, mut high) = rule.lengths(args);
        let is_whole = matches!(rule.ty.scalar, Scalar::Int | Scalar::Long);
        if rule.distinct && is_whole && !rule.depends_on_own_length(index) {
            high = width(rule.ints(args).0, rule.ints(args).1).min(high.max(0) as u128) as i64;
        }
        let length = self.size((low, high), style.size)? as usize;
        args[index] = Value::List(vec![Value::Bool(false); length]);
        let (mut rows, range) = (rule.element_lengths(args), rule.ints(args));
        if rule.ty.scalar == Scalar::String {
            rows.1 = rows.1.min((MAX_LENGTH / length.max(1)) as i64);
        }
        if rule.rectangular {
            rows = self.size(rows, style.size).map(|row| (row, row))?;
        }
        let (mut items, mut seen, mut spare) = (Vec::with_capacity(length), HashSet::new(), 0);
        for place in (0..length).map(|position| (position, length)) {
            // A repeat is drawn again, and in the end replaced by the next unused number.
            let item = (0..if is_whole { length + 4 } else { 20 }).find_map(|attempt| {
                let style = if attempt == 0 { style } else { Style { fill: Fill::Uniform, size: Size::Any, ..style } };
                let item = match rule.ty.scalar {
                    Scalar::String => Value::Text(self.text(rule, rows, style, false)?),
                    _ if is_whole && attempt > 2 && u128::from(spare) < width(range.0, range.1) => {
                        spare += 1;
                        Value::Int(simplest(range, spare - 1))
                    }
                    _ if is_whole && attempt > 2 => return Some(None),
                    _ => self.scalar(rule, args, style.fill, place)?,
                };
                (!rule.distinct || seen.insert(item.to_string())).then_some(Some(item))
            });
            items.extend(item.flatten());
        }
        Some(Value::List(items))
    }

    /// The same value, or with one element, one span, two spans or everything changed.
    fn edit(&mut self, mut value: Value, rule: &Rule, args: &[Value]) -> Option<Value> {
        let Some(length @ 1..) = value.length() else {
            if let Value::Int(number) = &mut value {
                *number = number.saturating_add(self.rng.random_range(-2..=2));
            }
            return Some(value);
        };
        // The longest that each changed span may be, with 0 for the whole value.
        let shapes: [&[usize]; 7] = [&[], &[1], &[length], &[length], &[length, length], &[2, 2], &[0]];
        for &longest in *shapes.choose(&mut self.rng)? {
            let start = self.rng.random_range(0..length);
            let span =
                if longest == 0 { 0..length } else { start..length.min(start + self.rng.random_range(1..=longest)) };
            match &mut value {
                // New values would collide, so the order changes instead.
                Value::Text(bytes) if rule.distinct => bytes[span].reverse(),
                Value::List(items) if rule.distinct => items[span].reverse(),
                Value::Text(bytes) => bytes[span].iter_mut().for_each(|byte| *byte = self.other_letter(rule, *byte)),
                Value::List(items) => {
                    for item in &mut items[span] {
                        match item {
                            Value::Text(bytes) => {
                                bytes.iter_mut().for_each(|byte| *byte = self.other_letter(rule, *byte))
                            }
                            _ => *item = self.scalar(rule, args, Fill::Uniform, (0, 1))?,
                        }
                    }
                }
                _ => {}
            }
        }
        Some(value)
    }

    fn other_letter(&mut self, rule: &Rule, old: u8) -> u8 {
        let (count, position) = (rule.alphabet.len(), rule.alphabet.binary_search(&old).unwrap_or(0));
        rule.alphabet[(position + if count > 2 { self.rng.random_range(1..count) } else { 1 }) % count]
    }
}
