//! The language of bounds and conditions: `n * (n - 1) / 2`, `a[i] < b[i]`, `count(grid, '#') <= 9`.

mod check;
mod disjoint;
mod evaluate;
mod functions;
mod graph;
mod parse;
pub mod term;
#[cfg(test)]
mod tests;

pub use check::{FormulaScope, FormulaType, ScopeVariable};
pub use evaluate::{Datum, Environment, Indices, Number};
pub use graph::{Components, EdgeList, Edges, GraphFormula, Property};
pub use parse::number;

use term::{Arithmetic, Relation};

/// The limit on how deeply indices and loops may nest in a formula.
pub const MAX_INDICES: usize = 8;
/// The names that can be used as indices without a `for`. In a bound on an element, they are that element's indices,
/// outermost first.
pub const FREE_INDICES: [&str; 3] = ["i", "j", "k"];

/// A formula after name resolution and type checking. A character is represented by its code.
#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    Int(i128),
    Real(f64),
    Text(Vec<u8>),
    Variable(usize),
    Index(usize),
    Tuple(Vec<Formula>),
    At(Box<[Formula; 2]>),
    Length(Box<Formula>),
    Arithmetic(Arithmetic, Box<[Formula; 2]>),
    Function(NumericFunction, Vec<Formula>),
    Compare(Relation, Compared, Box<[Formula; 2]>),
    /// Tests whether the first operand is a character or a substring of the second, which is a string.
    Within(Box<[Formula; 2]>),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Gather(Aggregate, Box<Series>),
    /// Tests that two series have no value in common.
    Disjoint(Box<[Series; 2]>),
    Graph(Property, Box<GraphFormula>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NumericFunction {
    Min,
    Max,
    Abs,
    Gcd,
    Prime,
}

/// How a comparison evaluates its operands: as integers, as reals, or as strings, lists and tuples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Compared {
    Whole,
    Real,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aggregate {
    All,
    Any,
    Count,
    Sum,
    Min,
    Max,
    Distinct,
}

/// A comprehension: the values of `body` for each iteration of the nested loops that passes the filter.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub loops: Vec<Loop>,
    pub filter: Option<Formula>,
    pub body: Formula,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub index: usize,
    pub from: Formula,
    /// The exclusive upper end of the loop's index.
    pub to: Formula,
}

impl Series {
    fn parts(&self) -> impl Iterator<Item = &Formula> {
        self.loops.iter().flat_map(|each| [&each.from, &each.to]).chain(&self.filter).chain([&self.body])
    }
}

impl Formula {
    pub fn at(self, index: Self) -> Self {
        Self::At(Box::new([self, index]))
    }

    pub fn parts(&self) -> Vec<&Formula> {
        match self {
            Self::Int(_) | Self::Real(_) | Self::Text(_) | Self::Variable(_) | Self::Index(_) => Vec::new(),
            Self::Length(only) | Self::Not(only) => vec![only],
            Self::At(pair) | Self::Arithmetic(_, pair) | Self::Compare(_, _, pair) | Self::Within(pair) => {
                pair.iter().collect()
            }
            Self::Tuple(parts) | Self::Function(_, parts) | Self::And(parts) | Self::Or(parts) => {
                parts.iter().collect()
            }
            Self::Gather(_, series) => series.parts().collect(),
            Self::Disjoint(both) => both.iter().flat_map(Series::parts).collect(),
            Self::Graph(_, graph) => graph.parts(),
        }
    }

    pub fn has(&self, is_wanted: &dyn Fn(&Formula) -> bool) -> bool {
        is_wanted(self) || self.parts().iter().any(|part| part.has(is_wanted))
    }

    pub fn variables(&self) -> Vec<usize> {
        match self {
            Self::Variable(variable) => vec![*variable],
            _ => self.parts().into_iter().flat_map(Self::variables).collect(),
        }
    }

    /// Returns the variables whose contents the formula reads, as opposed to those that it uses only in `len`.
    pub fn variables_read(&self) -> Vec<usize> {
        match self {
            Self::Variable(variable) => vec![*variable],
            Self::Length(of) if matches!(**of, Self::Variable(_)) => Vec::new(),
            _ => self.parts().into_iter().flat_map(Self::variables_read).collect(),
        }
    }

    pub fn has_index(&self) -> bool {
        self.has(&|part| matches!(part, Self::Index(_)))
    }

    pub fn is_constant(&self) -> bool {
        !self.has(&|part| matches!(part, Self::Variable(_) | Self::Index(_)))
    }

    /// For a variable or an element such as `a[i][j]`, returns the variable and the number of subscripts.
    pub fn root(&self) -> Option<(usize, usize)> {
        match self {
            Self::Variable(variable) => Some((*variable, 0)),
            Self::At(pair) => pair[0].root().map(|(variable, depth)| (variable, depth + 1)),
            _ => None,
        }
    }
}
