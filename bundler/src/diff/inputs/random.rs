//! Generates seeded random inputs.

use std::collections::BTreeSet;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::caps::{Cap, Caps};
use super::draw::{Aim, DrawStyle, Drawer, Fill, SizeStyle, Spot, TreeShape};
use super::mend::{Mending, mend_among};
use super::{Input, UNCHOSEN, print};
use crate::problem::constraints::{Constraints, Domain, VariableRole};
use crate::problem::value::Value;

/// How many attempts are made to generate each input at the problem's limits, before it is given up.
const LIMIT_TRIES: usize = 4;
const USUALLY_MENDABLE_SIZE: i64 = 1_000;

/// How the variables of a random input get their values.
#[derive(Clone, Copy, PartialEq)]
pub enum DrawMode {
    Drawn,
    /// Values are drawn at or near the ends of their ranges, in an input of any size.
    Extreme,
    /// Lists have a few elements, and numbers are often small, so that equal values are likely.
    Short,
    /// An argument is a slightly changed copy of an earlier argument of the same type.
    Edited,
}

pub struct Random<'c> {
    constraints: &'c Constraints,
    drawer: Drawer,
    /// For each variable, the earlier variables of the same type, of which it can be an edited copy.
    models: Vec<Vec<usize>>,
    caps: Caps,
    mendable_size: Option<i64>,
    /// The size variables that were kept below their declared limits in some input, because it would have been too
    /// costly to generate, check or mend.
    pub(super) capped_sizes: BTreeSet<usize>,
}

impl<'c> Random<'c> {
    pub fn new(constraints: &'c Constraints, seed: u64, stream: u64) -> Self {
        let Constraints { domains, order, params, .. } = constraints;
        let is_free = |index: usize| {
            let Domain { format, role, .. } = &domains[index];
            index < *params && format.is_none() && (*role == VariableRole::Value || constraints.layout.is_none())
        };
        let models = |index: usize| {
            let earlier = order.iter().copied().take_while(|&other| other != index);
            earlier
                .filter(|&other| is_free(index) && is_free(other) && domains[other].has_type_of(&domains[index]))
                .collect()
        };
        Self {
            constraints,
            drawer: Drawer::new(seed, stream),
            models: (0..domains.len()).map(models).collect(),
            caps: Caps::default(),
            mendable_size: None,
            capped_sizes: BTreeSet::new(),
        }
    }

    /// Keeps the generated inputs within `caps`, except where the problem's lower bounds or conditions demand more.
    pub fn within(self, caps: Caps) -> Self {
        Self { caps, ..self }
    }

    /// Generates up to two inputs of the largest size: one with random values, and one with the largest values.
    pub fn largest(&mut self) -> Vec<Input> {
        let plans =
            [Fill::Uniform, Fill::Most].map(|fill| vec![DrawStyle { size: SizeStyle::Most, fill }; self.models.len()]);
        plans.iter().filter_map(|plan| self.insist_on(plan, DrawMode::Drawn, Aim::Limit(TreeShape::Random))).collect()
    }

    pub(super) fn insist_on(&mut self, plan: &[DrawStyle], mode: DrawMode, aim: Aim) -> Option<Input> {
        self.drawer.aim = aim;
        (0..LIMIT_TRIES).find_map(|_| self.build(plan, mode))
    }

    pub fn can_edit(&self) -> bool {
        self.models.iter().any(|models| !models.is_empty())
    }

    /// Draws one random input. Returns `None` if it broke a constraint, and could not be mended.
    pub fn draw(&mut self, mode: DrawMode) -> Option<Input> {
        use Fill::{Alternating, Edges, Few, Large, Least, Magnitudes, Most, Uniform};
        const SIZES: [SizeStyle; 8] = [
            SizeStyle::Short,
            SizeStyle::Short,
            SizeStyle::Short,
            SizeStyle::Any,
            SizeStyle::Any,
            SizeStyle::Any,
            SizeStyle::Any,
            SizeStyle::Most,
        ];
        const FILLS: [Fill; 10] =
            [Uniform, Uniform, Uniform, Uniform, Few, Few, Edges, Magnitudes, Magnitudes, Fill::Rising];
        const EXTREME_FILLS: [Fill; 10] = [Most, Most, Large, Large, Large, Edges, Edges, Alternating, Least, Uniform];
        let fills = if mode == DrawMode::Extreme { EXTREME_FILLS } else { FILLS };
        let rng = &mut self.drawer.rng;
        let size = if mode == DrawMode::Short { SizeStyle::Short } else { SIZES[rng.random_range(0..SIZES.len())] };
        let plan: Vec<DrawStyle> =
            self.models.iter().map(|_| DrawStyle { size, fill: fills[rng.random_range(0..fills.len())] }).collect();
        self.drawer.aim = Aim::Variety;
        self.build(&plan, mode)
    }

    fn build(&mut self, plan: &[DrawStyle], mode: DrawMode) -> Option<Input> {
        let constraints = self.constraints;
        let (mut variables, sizes) = (vec![UNCHOSEN; plan.len()], constraints.leading_sizes());
        let (size_cap, value_cap) = if mode == DrawMode::Short { self.short_caps() } else { Default::default() };
        let size_cap = size_cap.and(self.mendable_size.map(Cap::on_numbers).unwrap_or_default());
        for &index in &constraints.order {
            let domain = &constraints.domains[index];
            if domain.format.is_some() {
                print(constraints, index, &mut variables)?;
                continue;
            }
            self.drawer.cap =
                self.caps.on(index).and(if domain.role == VariableRole::Size { size_cap } else { value_cap });
            let model = self.models[index].choose(&mut self.drawer.rng).filter(|_| mode == DrawMode::Edited).copied();
            variables[index] = match model {
                Some(model) => self.edit(variables[model].clone(), domain, &variables)?,
                None if domain.depth() > 0 => self.drawer.list(domain, index, &mut variables, plan[index])?,
                None => self.single(index, &variables, plan[index])?,
            };
            domain.arrange(&mut variables[index]);
            if sizes.last() == Some(&index) {
                self.mend(sizes, &mut variables)?;
            }
        }
        if !constraints.is_plain() || constraints.layout.is_some() {
            self.mend(&constraints.order, &mut variables)?;
        }
        let is_at_the_cap = |&&size: &&usize| {
            self.mendable_size.is_some_and(|cap| variables[size].as_int().is_none_or(|size| size > cap / 2))
        };
        self.capped_sizes.extend(sizes.iter().filter(is_at_the_cap));
        for ceiling in constraints.ceilings.iter().filter(|ceiling| ceiling.is_reached(&variables)) {
            self.capped_sizes.extend(ceiling.total.variables());
        }
        match &constraints.layout {
            // Print the input without checking it again: mending has checked the variables, and a check takes much of a
            // large input's time.
            Some(layout) => Some(vec![Value::Text(layout.print(&variables)?)]),
            None => constraints.input(variables.into()),
        }
    }

    /// Mends the `chosen` variables. If the input is too large to mend, lowers the cap on the sizes of later inputs.
    fn mend(&mut self, chosen: &[usize], variables: &mut [Value]) -> Option<()> {
        let mending = mend_among(chosen, self.constraints, &mut self.drawer, variables);
        if mending == Mending::TooCostly {
            self.mendable_size = Some(self.mendable_size.map_or(USUALLY_MENDABLE_SIZE, |size| size / 10));
        }
        (mending == Mending::Done).then_some(())
    }

    /// Picks random caps for a short input: the first for its sizes, and the second for its other numbers.
    fn short_caps(&mut self) -> (Cap, Cap) {
        const SIZES: [i64; 6] = [3, 4, 5, 6, 8, 12];
        const VALUES: [i64; 7] = [3, 6, 12, 30, 100, 10_000, i64::MAX];
        let mut one_of = |caps: &[i64]| Cap::on_numbers(caps[self.drawer.rng.random_range(0..caps.len())]);
        (one_of(&SIZES), one_of(&VALUES))
    }

    fn single(&mut self, index: usize, variables: &[Value], mut style: DrawStyle) -> Option<Value> {
        let domain = &self.constraints.domains[index];
        let mut spot = Spot::alone(domain, variables, &[]);
        if !domain.is_sequence() && domain.role != VariableRole::Size {
            // In an input of the largest size, a scalar is likeliest to expose a bug at its own maximum.
            if style.size == SizeStyle::Most && style.fill == Fill::Uniform && self.drawer.rng.random_bool(0.5) {
                style.fill = Fill::Most;
            }
            spot.place = (self.drawer.rng.random_range(0..8), 8);
        }
        self.drawer.part(&spot, style)
    }

    /// Returns `value` unchanged, or with one element, one span, two spans or all of it changed.
    fn edit(&mut self, mut value: Value, domain: &Domain, variables: &[Value]) -> Option<Value> {
        let Some(length @ 1..) = value.length() else {
            if let Value::Int(number) = &mut value {
                *number = number.saturating_add(self.drawer.rng.random_range(-2..=2));
            }
            return Some(value);
        };
        // Each entry lists the maximum lengths of the spans to change. 0 stands for the whole value.
        let shapes: [&[usize]; 7] = [&[], &[1], &[length], &[length], &[length, length], &[2, 2], &[0]];
        for &longest in *shapes.choose(&mut self.drawer.rng)? {
            let rng = &mut self.drawer.rng;
            let start = rng.random_range(0..length);
            let span = if longest == 0 { 0..length } else { start..length.min(start + rng.random_range(1..=longest)) };
            match &mut value {
                // New values could duplicate others in a sequence of distinct ones, so reverse the span instead.
                Value::Text(bytes) if domain.distinct => bytes[span].reverse(),
                Value::List(items) if domain.distinct => items[span].reverse(),
                Value::Text(bytes) => self.change_letters(domain.alphabet(), &mut bytes[span]),
                Value::List(items) => {
                    for index in span {
                        match &mut items[index] {
                            Value::Text(bytes) if domain.words().is_empty() => {
                                self.change_letters(domain.alphabet(), bytes)
                            }
                            item => {
                                *item = self.drawer.part(&Spot::alone(domain, variables, &[index]), DrawStyle::ANY)?
                            }
                        }
                    }
                }
                _ => {}
            }
        }
        Some(value)
    }

    fn change_letters(&mut self, alphabet: &[u8], letters: &mut [u8]) {
        let count = alphabet.len();
        for letter in letters {
            let position = alphabet.binary_search(letter).unwrap_or(0);
            let step = if count > 2 { self.drawer.rng.random_range(1..count) } else { 1 };
            *letter = alphabet[(position + step) % count];
        }
    }
}
