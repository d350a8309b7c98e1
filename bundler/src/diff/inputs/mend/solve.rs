//! Makes one comparison true or false, by searching for a new value of one of its terms.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::Mender;
use super::knobs::{Cell, KnobRange, knobs};
use crate::diff::inputs::draw::Aim;
use crate::problem::formula::term::{Arithmetic, Relation};
use crate::problem::formula::{Aggregate, Compared, Datum, Formula, Indices, Number};
use crate::problem::value::Value;

/// The radius of the linear search around a candidate value. A range no wider than this is searched exhaustively.
const NEARBY: i128 = 64;
const GUESSES: usize = 12;

/// A formula, the truth value that it should have, and the term that is varied to achieve that.
#[derive(Clone, Copy)]
struct Goal<'a> {
    formula: &'a Formula,
    wanted: bool,
    knob: &'a Formula,
    indices: Indices,
}

impl<'a> Mender<'a> {
    pub(super) fn solve(&mut self, formula: &'a Formula, wanted: bool, indices: Indices) {
        let is_done = match formula {
            Formula::Compare(relation, compared, pair) => match if wanted { *relation } else { relation.negated() } {
                Relation::Equal if *compared == Compared::Other => self.copy(pair, indices),
                Relation::Equal | Relation::Unequal => None,
                _ => self.exchange(formula, pair, wanted, indices),
            },
            Formula::Within(pair) => self.place_text(pair, wanted, indices),
            _ => None,
        };
        if is_done.is_some() {
            return;
        }
        // Try lengths and sizes last, since the kind of input chose them on purpose, for example to be the largest.
        let mut knobs = knobs(formula);
        knobs.shuffle(&mut self.drawer.rng);
        let sizes = self.constraints.leading_sizes();
        knobs.sort_by_key(|knob| {
            matches!(knob, Formula::Length(_)) || knob.root().is_some_and(|(variable, _)| sizes.contains(&variable))
        });
        // Solving `h * w <= c` for one variable gives a thin grid, so sometimes lower both to a common bound, which
        // gives a square one.
        let is_of_sizes = knobs.len() > 1 && formula.variables().iter().all(|variable| sizes.contains(variable));
        if is_of_sizes && self.drawer.rng.random_bool(0.4) && self.level(formula, wanted, indices).is_some() {
            return;
        }
        for &knob in &knobs {
            if let Some(number) = self.solution(Goal { formula, wanted, knob, indices }) {
                self.set(knob, number, indices);
                return;
            }
        }
        let Some(&knob) = knobs.choose(&mut self.drawer.rng) else { return };
        if self.approach(Goal { formula, wanted, knob, indices }).is_none()
            && self.level(formula, wanted, indices).is_none()
        {
            if let Formula::Gather(Aggregate::Sum, series) = knob {
                self.shorten(series, self.iterations(series, indices).len() / 2, indices);
            }
            self.scramble(formula, indices);
        }
    }

    /// Makes two strings or lists equal, by copying one over the other.
    fn copy(&mut self, pair: &'a [Formula; 2], indices: Indices) -> Option<()> {
        let first = self.drawer.rng.random_range(0..2);
        let (to, from) =
            if self.cell(&pair[first], indices).is_some() { (first, 1 - first) } else { (1 - first, first) };
        let Cell { variable, path, .. } = self.cell(&pair[to], indices)?;
        *self.variables[variable].part_mut(&path)? = match self.environment(indices).datum(&pair[from])? {
            Datum::Text(text) => Value::Text(text.to_vec()),
            Datum::List(items) => Value::List(items.to_vec()),
            _ => return None,
        };
        self.changes += 1;
        Some(())
    }

    /// Swaps the two operands of a failed `<` or the like, which keeps their values as random as they were. Returns
    /// `None` unless that fixes the comparison.
    fn exchange(&mut self, formula: &Formula, pair: &[Formula; 2], wanted: bool, indices: Indices) -> Option<()> {
        let cells = [self.cell(&pair[0], indices)?, self.cell(&pair[1], indices)?];
        let value =
            |cell: &Cell| self.variables[cell.variable].part(&cell.path).filter(|_| cell.letter.is_none()).cloned();
        let values = [value(&cells[0])?, value(&cells[1])?];
        let takes = |cell: &Cell, new: &Value, old: &Value| {
            std::mem::discriminant(new) == std::mem::discriminant(old)
                && self.constraints.domains[cell.variable].allows_part(new, self.variables, &mut cell.path.clone())
        };
        if values[0] == values[1]
            || !takes(&cells[0], &values[1], &values[0])
            || !takes(&cells[1], &values[0], &values[1])
        {
            return None;
        }
        for (cell, value) in cells.iter().zip(values.into_iter().rev()) {
            *self.variables[cell.variable].part_mut(&cell.path)? = value;
        }
        self.changes += 1;
        self.is(formula, wanted, indices).then_some(())
    }

    /// Mends a substring test such as `"ab" in s`: writes the substring at a random position, or breaks every
    /// occurrence of it.
    fn place_text(&mut self, pair: &[Formula; 2], wanted: bool, indices: Indices) -> Option<()> {
        let part = match self.environment(indices).datum(&pair[0])? {
            Datum::Text(part) if !part.is_empty() => part.to_vec(),
            Datum::Int(code) => vec![code as u8],
            _ => return None,
        };
        let Cell { variable, path, .. } = self.cell(&pair[1], indices)?;
        let alphabet = self.constraints.domains[variable].alphabet();
        let Value::Text(text) = self.variables[variable].part_mut(&path)? else { return None };
        let last_start = text.len().checked_sub(part.len())?;
        if wanted {
            let start = self.drawer.rng.random_range(0..=last_start);
            text[start..start + part.len()].copy_from_slice(&part);
        } else {
            let others: Vec<u8> = alphabet.iter().copied().filter(|letter| Some(letter) != part.last()).collect();
            for start in 0..=last_start {
                if text[start..].starts_with(&part) {
                    text[start + part.len() - 1] = *others.choose(&mut self.drawer.rng)?;
                }
            }
        }
        self.changes += 1;
        Some(())
    }

    fn is_met(&self, goal: Goal<'_>, number: Number) -> bool {
        let mut environment = self.environment(goal.indices);
        environment.substitution = Some((goal.knob, number));
        environment.truth(goal.formula) == Some(goal.wanted)
    }

    /// Returns the left side of a comparison minus its right side, supposing that the varied term had the value
    /// `number`.
    fn gap(&self, goal: Goal<'_>, number: i128) -> Option<i128> {
        let Formula::Compare(_, compared, pair) = goal.formula else { return None };
        let mut environment = self.environment(goal.indices);
        environment.substitution = Some((goal.knob, Number::Int(number)));
        if *compared == Compared::Real {
            let gap = environment.real(&pair[0])? - environment.real(&pair[1])?;
            return Some((gap.abs().ceil() * gap.signum()) as i128);
        }
        Some(environment.int(&pair[0])?.saturating_sub(environment.int(&pair[1])?))
    }

    fn solution(&mut self, goal: Goal<'a>) -> Option<Number> {
        match self.range_of(goal.knob, goal.indices)? {
            KnobRange::Wholes(low, high) => self.whole_solution(goal, low, high).map(Number::Int),
            KnobRange::Letters(letters) => {
                let mut fitting = letters.to_vec();
                fitting.retain(|&letter| self.is_met(goal, Number::Int(letter.into())));
                if !fitting.iter().all(|letter| self.scarce.contains(letter)) {
                    fitting.retain(|letter| !self.scarce.contains(letter));
                }
                fitting.choose(&mut self.drawer.rng).map(|&letter| Number::Int(letter.into()))
            }
            KnobRange::Reals(low, high) => {
                let mut tried: Vec<f64> =
                    (0..GUESSES).map(|_| low + (high - low) * self.drawer.rng.random::<f64>()).collect();
                tried.extend(
                    goal.formula.parts().into_iter().filter_map(|side| self.environment(goal.indices).real(side)),
                );
                tried.extend([low, high]);
                tried
                    .into_iter()
                    .filter(|it| (low..=high).contains(it))
                    .map(Number::Real)
                    .find(|&it| self.is_met(goal, it))
            }
        }
    }

    /// Searches `low..=high` for a value of the varied term that meets the goal. Half of the time, and in inputs at the
    /// problem's limits, it prefers the nearest such value, since the boundary of a condition is a corner case.
    fn whole_solution(&mut self, goal: Goal<'a>, low: i128, high: i128) -> Option<i128> {
        let now = self.environment(goal.indices).int(goal.knob)?.clamp(low, high);
        let is_clash = !self.is_first_round && matches!(goal.formula, Formula::Compare(Relation::Unequal, ..));
        let wants_edge = !is_clash && (self.drawer.aim != Aim::Variety || self.drawer.rng.random_bool(0.5));
        let guesses: [i128; GUESSES] = std::array::from_fn(|_| self.drawer.rng.random_range(low..=high));
        let share = self.drawer.rng.random::<f64>();
        let will_do = |number: &i128| (low..=high).contains(number) && self.is_met(goal, Number::Int(*number));
        let around = |start: i128| (0..=NEARBY).flat_map(move |step| [start + step, start - step]).find(will_do);
        if high - low <= NEARBY {
            return guesses.into_iter().filter(|_| !wants_edge).find(will_do).or_else(|| around(now));
        }
        let is_remainder = |part: &Formula| matches!(part, Formula::Arithmetic(Arithmetic::Remainder, _));
        for end in [low, high].into_iter().filter(|_| !goal.formula.has(&is_remainder)) {
            let Some(edge) = self.crossing(goal, now, end) else { continue };
            let further = edge + ((end - edge) as f64 * share) as i128;
            let tried = [further, edge, edge + (end - now).signum()];
            if let Some(found) = tried[usize::from(wants_edge)..].iter().copied().find(will_do) {
                return Some(found);
            }
        }
        // For a condition such as `n % m == r`, subtracting the difference between the two sides from `n` fixes it.
        let corrected = |start: i128| Some(start.saturating_sub(self.gap(goal, start)?)).filter(will_do);
        let starts = || [now].into_iter().chain(guesses);
        starts()
            .find_map(|start| Some(start).filter(will_do).or_else(|| corrected(start)))
            .or_else(|| starts().take(3).find_map(around))
    }

    /// Finds by binary search the first value, from `start` towards `end`, at which the two sides of the comparison are
    /// ordered differently than at `start`.
    fn crossing(&self, goal: Goal<'_>, mut start: i128, mut end: i128) -> Option<i128> {
        let side = |number| self.gap(goal, number).map(i128::signum);
        let own = side(start)?;
        if side(end)? == own {
            return None;
        }
        while (end - start).abs() > 1 {
            let middle = start + (end - start) / 2;
            if side(middle)? == own {
                start = middle;
            } else {
                end = middle;
            }
        }
        Some(end)
    }

    /// Moves one term to the end of its range that is nearest to meeting the goal, for when no single term can meet it.
    fn approach(&mut self, goal: Goal<'a>) -> Option<()> {
        let KnobRange::Wholes(low, high) = self.range_of(goal.knob, goal.indices)? else { return None };
        let distance = |number| self.gap(goal, number).map(i128::unsigned_abs);
        let is_too_high = distance(low)? < distance(high)?
            || (low == high && self.gap(goal, low + 1)?.unsigned_abs() > distance(low)?);
        match goal.knob {
            Formula::Gather(Aggregate::Sum | Aggregate::Count, series) if is_too_high => {
                let iterations = self.iterations(series, goal.indices).len();
                self.shorten(series, iterations.div_ceil(8), goal.indices);
            }
            Formula::Gather(Aggregate::Sum | Aggregate::Count, series) => self.lengthen(series, goal.indices),
            _ => {}
        }
        let KnobRange::Wholes(low, high) = self.range_of(goal.knob, goal.indices)? else { return None };
        self.set(goal.knob, Number::Int(if is_too_high { low } else { high }), goal.indices)
    }
}
