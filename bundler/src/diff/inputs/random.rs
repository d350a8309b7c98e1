//! Seeded random inputs, and inputs at the limits. Uniform ones seldom find anything, so sizes and values are drawn
//! in several styles.

use std::collections::HashSet;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::small::{simplest, width};
use super::{Input, sets_a_length};
use crate::problem::constraints::{Constraints, Domain, MAX_LENGTH};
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
    making: Making,
}

/// Where an argument's value comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Making {
    Drawn,
    /// An earlier argument of its type, with a small change.
    Edited,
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
    let count = constraints.domains.len();
    let all = move |size, fill, making| vec![Style { size, fill, making }; count];
    let mut plans = vec![
        all(Size::Most, Fill::Uniform, Making::Drawn),
        all(Size::Most, Fill::Most, Making::Drawn),
        all(Size::Least, Fill::Least, Making::Drawn),
    ];
    let fills = [Fill::Least, Fill::Alternating, Fill::Rising, Fill::Falling, Fill::Edges, Fill::Few];
    plans.extend(fills.map(|fill| all(Size::Most, fill, Making::Drawn)));
    plans.push(all(Size::Least, Fill::Most, Making::Drawn));
    for index in 0..count.min(8) {
        let contrasts = [
            (Size::Most, Fill::Most, Fill::Least),
            (Size::Most, Fill::Least, Fill::Most),
            (Size::Most, Fill::Alternating, Fill::Least),
            (Size::Least, Fill::Most, Fill::Uniform),
        ];
        for (size, own, others) in contrasts {
            let mut plan = all(Size::Most, others, Making::Drawn);
            plan[index] = Style { size, fill: own, making: Making::Drawn };
            plans.push(plan);
        }
    }
    plans.extend(std::iter::repeat_n(all(Size::Most, Fill::Uniform, Making::Edited), 8));
    let (mut random, mut seen) = (Random::new(constraints, seed, 0), HashSet::new());
    let built = plans.into_iter().filter_map(move |plan| (0..4).find_map(|_| random.build(&plan)));
    built.filter(move |input| seen.insert(crate::cache::Key::of(crate::problem::value::lines(input))))
}

impl<'c> Random<'c> {
    /// Each `stream` of a seed is independent, so that one kind of input does not shift the next.
    pub fn new(constraints: &'c Constraints, seed: u64, stream: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(stream);
        let Constraints { domains, order, .. } = constraints;
        let models = |index: usize| {
            order
                .iter()
                .copied()
                .take_while(|&other| other != index)
                .filter(|&other| domains[other].ty == domains[index].ty)
                .collect()
        };
        let sizers = (0..domains.len()).map(|index| sets_a_length(constraints, index)).collect();
        Self { constraints, rng, models: (0..domains.len()).map(models).collect(), sizers }
    }

    pub fn can_edit(&self) -> bool {
        self.models.iter().any(|models| !models.is_empty())
    }

    /// `None` if the draw broke a constraint.
    pub fn draw(&mut self, making: Making) -> Option<Input> {
        use Fill::{Edges, Few, Magnitudes, Uniform};
        const SIZES: [Size; 8] =
            [Size::Short, Size::Short, Size::Short, Size::Any, Size::Any, Size::Any, Size::Any, Size::Most];
        const FILLS: [Fill; 10] =
            [Uniform, Uniform, Uniform, Uniform, Few, Few, Edges, Magnitudes, Magnitudes, Fill::Rising];
        let size = SIZES[self.rng.random_range(0..SIZES.len())];
        let plan: Vec<Style> = (0..self.models.len())
            .map(|_| Style { size, fill: FILLS[self.rng.random_range(0..FILLS.len())], making })
            .collect();
        self.build(&plan)
    }

    fn build(&mut self, plan: &[Style]) -> Option<Input> {
        let mut args = vec![Value::Bool(false); plan.len()];
        for &index in &self.constraints.order {
            let (domain, style) = (&self.constraints.domains[index], plan[index]);
            let model = self.models[index].choose(&mut self.rng).filter(|_| style.making == Making::Edited).copied();
            args[index] = match model {
                Some(model) => self.edit(args[model].clone(), domain, &args)?,
                None if domain.ty.is_list => self.list(index, &mut args, style)?,
                None if domain.ty.scalar == Scalar::String && domain.distinct => {
                    Value::Text(self.distinct_text(domain, domain.lengths(&args), style.size)?)
                }
                None if domain.ty.scalar == Scalar::String => {
                    Value::Text(self.text(domain, domain.lengths(&args), style)?)
                }
                None if self.sizers[index] && domain.ty.scalar != Scalar::Double => {
                    Value::Int(self.size(domain.ints(&args), style.size)?)
                }
                // At the largest size, a lone number is most telling at its own limit.
                None if style.size == Size::Most && style.fill == Fill::Uniform && self.rng.random_bool(0.5) => {
                    self.scalar(domain, &args, Fill::Most, (0, 1))?
                }
                None => {
                    let place = (self.rng.random_range(0..8), 8);
                    self.scalar(domain, &args, style.fill, place)?
                }
            };
            domain.arrange(&mut args[index]);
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

    fn letter(&mut self, domain: &Domain, fill: Fill, place: (usize, usize)) -> u8 {
        domain.alphabet[self.whole((0, domain.alphabet.len() as i64 - 1), fill, place).unwrap_or(0) as usize]
    }

    fn scalar(&mut self, domain: &Domain, args: &[Value], fill: Fill, place: (usize, usize)) -> Option<Value> {
        const STEPS: i64 = 1 << 52;
        Some(match domain.ty.scalar {
            Scalar::Int | Scalar::Long => Value::Int(self.whole(domain.ints(args), fill, place)?),
            Scalar::Bool => Value::Bool(self.whole((0, 1), fill, place)? == 1),
            Scalar::Char | Scalar::String => Value::Char(self.letter(domain, fill, place).into()),
            Scalar::Double => {
                let (low, high) = domain.reals(args);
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

    fn distinct_text(&mut self, domain: &Domain, (low, high): (i64, i64), size: Size) -> Option<Vec<u8>> {
        let length = self.size((low, high.min(domain.alphabet.len() as i64)), size)? as usize;
        Some(domain.alphabet.sample(&mut self.rng, length).copied().collect())
    }

    fn text(&mut self, domain: &Domain, lengths: (i64, i64), style: Style) -> Option<Vec<u8>> {
        let length = self.size(lengths, style.size)? as usize;
        let letters = match style.fill {
            Fill::Uniform | Fill::Magnitudes => domain.alphabet.len(),
            Fill::Few => domain.alphabet.len().min(3),
            fill => return Some((0..length).map(|index| self.letter(domain, fill, (index, length))).collect()),
        };
        // Most of a run's time would go here, so one random number makes four letters.
        let mut text = vec![0; length];
        for four in text.chunks_mut(4) {
            let bits = self.rng.random::<u64>();
            for (index, letter) in four.iter_mut().enumerate() {
                *letter = domain.alphabet[(usize::from((bits >> (16 * index)) as u16) * letters) >> 16];
            }
        }
        Some(text)
    }

    fn list(&mut self, index: usize, args: &mut [Value], style: Style) -> Option<Value> {
        let domain = &self.constraints.domains[index];
        let (low, mut high) = domain.lengths(args);
        let is_whole = matches!(domain.ty.scalar, Scalar::Int | Scalar::Long);
        if domain.distinct && is_whole && !domain.depends_on_own_length(index) {
            high = width(domain.ints(args).0, domain.ints(args).1).min(high.max(0) as u128) as i64;
        }
        let length = self.size((low, high), style.size)? as usize;
        args[index] = Value::List(vec![Value::Bool(false); length]);
        let (mut rows, range) = (domain.element_lengths(args), domain.ints(args));
        if domain.ty.scalar == Scalar::String {
            rows.1 = rows.1.min((MAX_LENGTH / length.max(1)) as i64);
        }
        if domain.rectangular {
            rows = self.size(rows, style.size).map(|row| (row, row))?;
        }
        let (mut items, mut seen, mut spare) = (Vec::with_capacity(length), HashSet::new(), 0);
        for place in (0..length).map(|position| (position, length)) {
            // A repeat is drawn again, and in the end replaced by the next unused number.
            let item = (0..if is_whole { length + 4 } else { 20 }).find_map(|attempt| {
                let style = if attempt == 0 { style } else { Style { fill: Fill::Uniform, size: Size::Any, ..style } };
                let item = match domain.ty.scalar {
                    Scalar::String => Value::Text(self.text(domain, rows, style)?),
                    _ if is_whole && attempt > 2 && u128::from(spare) < width(range.0, range.1) => {
                        spare += 1;
                        Value::Int(simplest(range, spare - 1))
                    }
                    _ if is_whole && attempt > 2 => return Some(None),
                    _ => self.scalar(domain, args, style.fill, place)?,
                };
                (!domain.distinct || seen.insert(item.to_string())).then_some(Some(item))
            });
            items.extend(item.flatten());
        }
        Some(Value::List(items))
    }

    /// The same value, or with one element, one span, two spans or everything changed.
    fn edit(&mut self, mut value: Value, domain: &Domain, args: &[Value]) -> Option<Value> {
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
                Value::Text(bytes) if domain.distinct => bytes[span].reverse(),
                Value::List(items) if domain.distinct => items[span].reverse(),
                Value::Text(bytes) => self.change_letters(domain, &mut bytes[span]),
                Value::List(items) => {
                    for item in &mut items[span] {
                        match item {
                            Value::Text(bytes) => self.change_letters(domain, bytes),
                            _ => *item = self.scalar(domain, args, Fill::Uniform, (0, 1))?,
                        }
                    }
                }
                _ => {}
            }
        }
        Some(value)
    }

    fn change_letters(&mut self, domain: &Domain, letters: &mut [u8]) {
        let count = domain.alphabet.len();
        for letter in letters {
            let position = domain.alphabet.binary_search(letter).unwrap_or(0);
            let step = if count > 2 { self.rng.random_range(1..count) } else { 1 };
            *letter = domain.alphabet[(position + step) % count];
        }
    }
}
