//! Caps on the lengths and the numbers in generated inputs, tighter than the problem's own limits.

use std::collections::BTreeMap;

use crate::problem::constraints::{Constraints, Range, VariableRole};
use crate::problem::value::Value;
use crate::text::wording::{grouped, listed};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Measure {
    /// The length of the longest list or string in a variable.
    Length,
    /// The largest absolute value of any integer in a variable.
    Magnitude,
}

/// One way in which an input can be large: the length or the magnitude of one variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dimension {
    pub variable: usize,
    pub measure: Measure,
}

impl Dimension {
    /// Lists the dimensions of a problem's inputs. A formatted string parameter has none, since it is printed from its
    /// fields, which are variables of their own. Standard input has no length dimensions, since a number in the input
    /// sets each length.
    pub fn all(constraints: &Constraints) -> Vec<Self> {
        let mut dimensions = Vec::new();
        for (variable, domain) in constraints.domains.iter().enumerate().filter(|(_, it)| it.format.is_none()) {
            if domain.is_sequence() && constraints.layout.is_none() {
                dimensions.push(Self { variable, measure: Measure::Length });
            }
            if domain.is_whole() && domain.role != VariableRole::Form {
                dimensions.push(Self { variable, measure: Measure::Magnitude });
            }
        }
        dimensions
    }

    /// Whether raising this dimension makes the input longer.
    pub fn is_size(self, constraints: &Constraints) -> bool {
        self.measure == Measure::Length || constraints.domains[self.variable].role == VariableRole::Size
    }

    pub fn extent(self, variables: &[Value]) -> u64 {
        match self.measure {
            Measure::Length => variables[self.variable].greatest_length() as u64,
            Measure::Magnitude => magnitude(&variables[self.variable]),
        }
    }
}

fn magnitude(value: &Value) -> u64 {
    match value {
        Value::Int(number) => number.unsigned_abs(),
        Value::List(items) => items.iter().map(magnitude).max().unwrap_or(0),
        _ => 0,
    }
}

/// An upper bound for each of some dimensions of an input. A dimension that is not in the map is unbounded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Caps(pub BTreeMap<Dimension, u64>);

impl Caps {
    /// Returns the same cap on every integer variable that sets a length or a number of vertices.
    pub fn on_sizes(constraints: &Constraints, cap: u64) -> Self {
        let is_size = |dimension: &Dimension| constraints.domains[dimension.variable].role == VariableRole::Size;
        Self(Dimension::all(constraints).into_iter().filter(is_size).map(|dimension| (dimension, cap)).collect())
    }

    /// Whether every input that is within the caps `other` is also within `self`.
    pub fn include(&self, other: &Self) -> bool {
        self.0.iter().all(|(dimension, cap)| other.0.get(dimension).is_some_and(|tighter| tighter <= cap))
    }

    pub fn allow(&self, constraints: &Constraints, arguments: &[Value]) -> bool {
        let Some(variables) = constraints.variables(arguments) else { return false };
        self.0.iter().all(|(dimension, &cap)| dimension.extent(&variables) <= cap)
    }

    pub(super) fn on(&self, variable: usize) -> Cap {
        let cap = |measure| self.0.get(&Dimension { variable, measure }).and_then(|&cap| cap.try_into().ok());
        Cap { length: cap(Measure::Length), magnitude: cap(Measure::Magnitude) }
    }

    /// Describes the caps for the user, as in "len(a) up to 20, k up to 1,000".
    pub fn describe(&self, constraints: &Constraints) -> String {
        let described = self.0.iter().map(|(Dimension { variable, measure }, &cap)| {
            let (name, cap) = (&constraints.names[*variable], grouped(cap as usize));
            match measure {
                Measure::Length => format!("len({name}) up to {cap}"),
                Measure::Magnitude if constraints.layout.is_none() && constraints.domains[*variable].is_sequence() => {
                    format!("{name}[i] up to {cap}")
                }
                Measure::Magnitude => format!("{name} up to {cap}"),
            }
        });
        listed(described)
    }
}

/// The caps on one variable's length and magnitude. A range that lies wholly beyond its cap is narrowed to its value
/// nearest to zero, and never made empty.
#[derive(Clone, Copy, Default)]
pub(super) struct Cap {
    length: Option<i64>,
    magnitude: Option<i64>,
}

impl Cap {
    pub fn on_numbers(magnitude: i64) -> Self {
        Self { length: None, magnitude: Some(magnitude) }
    }

    /// Combines two caps, keeping the tighter bound on the length and on the magnitude.
    pub fn and(self, other: Self) -> Self {
        let least = |one: Option<i64>, other| one.into_iter().chain(other).min();
        Self { length: least(self.length, other.length), magnitude: least(self.magnitude, other.magnitude) }
    }

    pub fn lengths(self, (low, high): Range) -> Range {
        self.length.map_or((low, high), |cap| (low, high.min(cap.max(low))))
    }

    pub fn numbers(self, (low, high): Range) -> Range {
        self.magnitude.map_or((low, high), |cap| (low.max((-cap).min(high)), high.min(cap.max(low))))
    }
}
