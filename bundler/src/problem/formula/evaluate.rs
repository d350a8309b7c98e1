//! Evaluates formulas. A result of `None` means that the formula looks up an element that does not exist.

use std::hash::{Hash, Hasher};
use std::ops::ControlFlow;

use rustc_hash::FxHashSet;

use super::term::Arithmetic;
use super::{Aggregate, Compared, Formula, Loop, MAX_INDICES, NumericFunction, Series};
use crate::problem::value::{Value, are_distinct, fingerprint};

/// The most loop iterations that evaluating one condition may take, in total.
const MAX_STEPS: u64 = 10_000_000;

pub type Indices = [i64; MAX_INDICES];

#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Datum<'a> {
    Int(i128),
    Real(f64),
    Text(&'a [u8]),
    List(&'a [Value]),
    Tuple(Vec<Datum<'a>>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i128),
    Real(f64),
}

/// The values of a formula's variables and indices.
pub struct Environment<'a> {
    variables: &'a [Value],
    pub indices: Indices,
    /// A subformula and a number to use in place of its value. The code that mends inputs uses this to try out a change
    /// before making it.
    pub substitution: Option<(&'a Formula, Number)>,
    /// The number of loop iterations that have been evaluated so far.
    pub steps: u64,
}

impl Hash for Datum<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Int(number) => number.hash(state),
            Self::Real(number) => Value::Double(*number).hash(state),
            Self::Text(bytes) => bytes.hash(state),
            Self::List(items) => items.hash(state),
            Self::Tuple(parts) => parts.hash(state),
        }
    }
}

impl<'a> From<&'a Value> for Datum<'a> {
    fn from(value: &'a Value) -> Self {
        match value {
            Value::Int(number) => Self::Int((*number).into()),
            Value::Double(number) => Self::Real(*number),
            Value::Char(character) => Self::Int(u32::from(*character).into()),
            Value::Bool(truth) => Self::Int((*truth).into()),
            Value::Text(bytes) => Self::Text(bytes),
            Value::List(items) => Self::List(items),
        }
    }
}

impl<'a> Environment<'a> {
    pub fn new(variables: &'a [Value], indices: Indices) -> Self {
        Self { variables, indices, substitution: None, steps: 0 }
    }

    /// Creates an environment whose indices are those of the element at `path`.
    pub fn at(variables: &'a [Value], path: &[usize]) -> Self {
        Self::new(variables, std::array::from_fn(|depth| path.get(depth).map_or(0, |&index| index as i64)))
    }

    /// Returns whether a condition holds. One about a missing element holds vacuously. One that takes more than
    /// `MAX_STEPS` loop iterations is abandoned and counts as failed, since it is not known to hold.
    pub fn holds(&mut self, condition: &'a Formula) -> bool {
        self.truth(condition) != Some(false) && !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.steps > MAX_STEPS
    }

    pub fn datum(&mut self, formula: &'a Formula) -> Option<Datum<'a>> {
        if let Some((_, number)) = self.substitution.filter(|(part, _)| *part == formula) {
            return Some(match number {
                Number::Int(number) => Datum::Int(number),
                Number::Real(number) => Datum::Real(number),
            });
        }
        Some(match formula {
            Formula::Int(number) => Datum::Int(*number),
            Formula::Real(number) => Datum::Real(*number),
            Formula::Text(text) => Datum::Text(text),
            Formula::Variable(variable) => (&self.variables[*variable]).into(),
            Formula::Index(index) => Datum::Int(self.indices[*index].into()),
            Formula::Tuple(parts) => Datum::Tuple(parts.iter().map(|part| self.datum(part)).collect::<Option<_>>()?),
            Formula::At(pair) => {
                let position = self.position(&pair[1])?;
                match self.datum(&pair[0])? {
                    Datum::Text(bytes) => Datum::Int((*bytes.get(position)?).into()),
                    Datum::List(items) => items.get(position)?.into(),
                    _ => return None,
                }
            }
            Formula::Length(sequence) => match self.datum(sequence)? {
                Datum::Text(bytes) => Datum::Int(bytes.len() as i128),
                Datum::List(items) => Datum::Int(items.len() as i128),
                _ => return None,
            },
            Formula::Gather(Aggregate::Count, series) => {
                let mut count = 0;
                self.each(series, &mut |environment| {
                    count += i128::from(environment.truth(&series.body) == Some(true))
                });
                Datum::Int(count)
            }
            Formula::Gather(aggregate @ (Aggregate::Sum | Aggregate::Min | Aggregate::Max), series) => {
                Datum::Int(self.fold(*aggregate, series, Self::int, i128::saturating_add)?)
            }
            Formula::Arithmetic(operator, pair) => {
                Datum::Int(whole(*operator, self.int(&pair[0])?, self.int(&pair[1])?))
            }
            Formula::Function(function, arguments) if *function != NumericFunction::Prime => {
                let mut result = self.int(&arguments[0])?;
                for argument in &arguments[1..] {
                    let next = self.int(argument)?;
                    result = match function {
                        NumericFunction::Min => result.min(next),
                        NumericFunction::Max => result.max(next),
                        _ => gcd(result, next),
                    };
                }
                Datum::Int(if *function == NumericFunction::Abs { result.saturating_abs() } else { result })
            }
            _ => Datum::Int(self.truth(formula)?.into()),
        })
    }

    /// Evaluates a formula in integer arithmetic. Division rounds down.
    #[inline]
    pub fn int(&mut self, formula: &'a Formula) -> Option<i128> {
        // Constants, indices and element look-ups dominate the check of a large input, so they skip building a `Datum`.
        match formula {
            Formula::Int(number) => return Some(*number),
            Formula::Index(index) => return Some(self.indices[*index].into()),
            Formula::At(pair) if self.substitution.is_none() => {
                if let number @ Some(_) = self.whole_element(pair) {
                    return number;
                }
            }
            _ => {}
        }
        match self.datum(formula)? {
            Datum::Int(number) => Some(number),
            Datum::Real(number) => Some(number as i128),
            _ => None,
        }
    }

    /// Looks up an integer in a variable's list, or a character's code in its string, without building a `Datum`.
    fn whole_element(&mut self, [sequence, position]: &'a [Formula; 2]) -> Option<i128> {
        match self.part_of_variable(sequence)? {
            Value::List(items) => items.get(self.position(position)?)?.as_int().map(i128::from),
            Value::Text(bytes) => bytes.get(self.position(position)?).map(|&letter| letter.into()),
            _ => None,
        }
    }

    fn part_of_variable(&mut self, formula: &'a Formula) -> Option<&'a Value> {
        match formula {
            Formula::Variable(variable) => Some(&self.variables[*variable]),
            Formula::At(pair) => match self.part_of_variable(&pair[0])? {
                Value::List(items) => items.get(self.position(&pair[1])?),
                _ => None,
            },
            _ => None,
        }
    }

    fn position(&mut self, formula: &'a Formula) -> Option<usize> {
        usize::try_from(self.int(formula)?).ok()
    }

    pub fn real(&mut self, formula: &'a Formula) -> Option<f64> {
        let is_supposed = self.substitution.is_some_and(|(part, _)| part == formula);
        match formula {
            _ if is_supposed => {}
            Formula::Arithmetic(operator, pair) => {
                return Some(real(*operator, self.real(&pair[0])?, self.real(&pair[1])?));
            }
            Formula::Function(NumericFunction::Abs, only) => return self.real(&only[0]).map(f64::abs),
            Formula::Function(function @ (NumericFunction::Min | NumericFunction::Max), arguments) => {
                let numbers: Vec<f64> = arguments.iter().map(|it| self.real(it)).collect::<Option<_>>()?;
                return numbers.into_iter().reduce(if *function == NumericFunction::Min { f64::min } else { f64::max });
            }
            Formula::Gather(aggregate @ (Aggregate::Sum | Aggregate::Min | Aggregate::Max), series) => {
                return self.fold(*aggregate, series, Self::real, |a, b| a + b);
            }
            _ => {}
        }
        match self.datum(formula)? {
            Datum::Int(number) => Some(number as f64),
            Datum::Real(number) => Some(number),
            _ => None,
        }
    }

    pub fn truth(&mut self, formula: &'a Formula) -> Option<bool> {
        Some(match formula {
            Formula::Compare(relation, compared, pair) => match compared {
                Compared::Whole => relation.holds(self.int(&pair[0])?, self.int(&pair[1])?),
                Compared::Real => relation.holds(self.real(&pair[0])?, self.real(&pair[1])?),
                Compared::Other => relation.holds(self.datum(&pair[0])?, self.datum(&pair[1])?),
            },
            Formula::Within(pair) => match (self.datum(&pair[0])?, self.datum(&pair[1])?) {
                (Datum::Int(letter), Datum::Text(text)) => text.contains(&(letter as u8)),
                (Datum::Text(part), Datum::Text(text)) => memchr::memmem::find(text, part).is_some(),
                _ => return None,
            },
            Formula::Not(inner) => !self.truth(inner)?,
            Formula::And(parts) => return self.short_circuit(false, parts),
            Formula::Or(parts) => return self.short_circuit(true, parts),
            Formula::Gather(Aggregate::All, series) => !self.is_ever(false, series),
            Formula::Gather(Aggregate::Any, series) => self.is_ever(true, series),
            Formula::Gather(Aggregate::Distinct, series) => are_distinct(self.fingerprints(series)),
            Formula::Disjoint(both) => {
                let first: FxHashSet<u64> = self.fingerprints(&both[0]).into_iter().collect();
                !self.fingerprints(&both[1]).iter().any(|value| first.contains(value))
            }
            Formula::Function(NumericFunction::Prime, only) => {
                u64::try_from(self.int(&only[0])?).is_ok_and(primal_check::miller_rabin)
            }
            Formula::Graph(property, graph) => graph.has(*property, self),
            _ => self.int(formula)? != 0,
        })
    }

    /// Returns a hash of each value of a series.
    pub fn fingerprints(&mut self, series: &'a Series) -> Vec<u64> {
        let mut all = Vec::new();
        self.each(series, &mut |environment| all.extend(environment.datum(&series.body).as_ref().map(fingerprint)));
        all
    }

    /// Evaluates `&&` (when `deciding` is false) or `||` (when it is true) in three-valued logic. An operand that is
    /// undefined matters only if no other operand decides the result.
    fn short_circuit(&mut self, deciding: bool, parts: &'a [Formula]) -> Option<bool> {
        let mut are_all_known = true;
        for part in parts {
            match self.truth(part) {
                Some(truth) if truth == deciding => return Some(deciding),
                truth => are_all_known &= truth.is_some(),
            }
        }
        are_all_known.then_some(!deciding)
    }

    fn is_ever(&mut self, wanted: bool, series: &'a Series) -> bool {
        let mut is_found = false;
        let _ = self.iterate(&series.loops, series, &mut |environment| {
            is_found = environment.truth(&series.body) == Some(wanted);
            if is_found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        is_found
    }

    fn fold<T: PartialOrd + Default + Copy>(
        &mut self,
        aggregate: Aggregate,
        series: &'a Series,
        value: fn(&mut Self, &'a Formula) -> Option<T>,
        add: fn(T, T) -> T,
    ) -> Option<T> {
        let mut result = (aggregate == Aggregate::Sum).then(T::default);
        self.each(series, &mut |environment| {
            let Some(next) = value(environment, &series.body) else { return };
            result = Some(match (aggregate, result) {
                (Aggregate::Sum, Some(sum)) => add(sum, next),
                (Aggregate::Min, Some(least)) if least < next => least,
                (Aggregate::Max, Some(most)) if most > next => most,
                _ => next,
            });
        });
        result
    }

    /// Calls `visit` for each iteration of the series that passes its filter, with the loop indices set.
    pub fn each(&mut self, series: &'a Series, visit: &mut dyn FnMut(&mut Self)) {
        let _ = self.iterate(&series.loops, series, &mut |environment| {
            visit(environment);
            ControlFlow::Continue(())
        });
    }

    fn iterate(
        &mut self,
        loops: &'a [Loop],
        series: &'a Series,
        visit: &mut dyn FnMut(&mut Self) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some((outer, inner)) = loops.split_first() else {
            let passes = series.filter.as_ref().is_none_or(|filter| self.truth(filter) == Some(true));
            return if passes { visit(self) } else { ControlFlow::Continue(()) };
        };
        let ends = self.int(&outer.from).zip(self.int(&outer.to)).unwrap_or_default();
        for index in ends.0.max(i64::MIN.into())..ends.1.min(i64::MAX.into()) {
            self.steps += 1;
            if self.is_spent() {
                return ControlFlow::Break(());
            }
            self.indices[outer.index] = index as i64;
            self.iterate(inner, series, visit)?;
        }
        ControlFlow::Continue(())
    }
}

fn whole(operator: Arithmetic, left: i128, right: i128) -> i128 {
    match operator {
        Arithmetic::Add => left.saturating_add(right),
        Arithmetic::Subtract => left.saturating_sub(right),
        Arithmetic::Multiply => left.saturating_mul(right),
        // Euclidean division rounds down only for a positive divisor, so move the divisor's sign to the dividend.
        Arithmetic::Divide => {
            left.saturating_mul(right.signum()).checked_div_euclid(right.saturating_abs()).unwrap_or(0)
        }
        Arithmetic::Remainder => left.checked_rem_euclid(right).unwrap_or(left),
        Arithmetic::Power if right < 0 => 0,
        // Cap the exponent but keep its parity. Beyond 128 the result saturates or is 0, 1 or -1, so only the sign can
        // change.
        Arithmetic::Power => left.saturating_pow(right.min(128 + right % 2) as u32),
    }
}

fn real(operator: Arithmetic, left: f64, right: f64) -> f64 {
    match operator {
        Arithmetic::Add => left + right,
        Arithmetic::Subtract => left - right,
        Arithmetic::Multiply => left * right,
        Arithmetic::Divide => left / right,
        Arithmetic::Remainder => left.rem_euclid(right),
        Arithmetic::Power => left.powf(right),
    }
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.saturating_abs() } else { gcd(b, a.wrapping_rem(b)) }
}
