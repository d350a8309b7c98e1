//! The variables of a layout, and the lists that hold each.

mod build;
mod rows;

pub use build::Choices;
pub use rows::Sketch;

use super::terms::{as_element, element, index_at, without_fractions};
use crate::problem::constraints::layout::{self, Field, Group, Item, Layout, Spelling, TrailingZeros};
use crate::problem::formula::term::Term;
use crate::problem::formula::{self, Formula, Scope};

/// One level of list.
#[derive(Clone)]
pub struct Axis {
    /// In the indices of the axes around it.
    pub count: Term,
    /// For one form of a block, which has one element or none: the variable that chooses the form.
    pub selector: Option<usize>,
}

#[derive(Clone, PartialEq)]
pub enum Subscript {
    /// As in `x_1 y_1 x_2 y_2`, where it only tells names apart.
    Label(Term),
    /// It counts along the variable's list at this depth.
    Counter { depth: usize, first: Term },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Whole,
    Decimal {
        places: u32,
        zeros: TrailingZeros,
    },
    Word,
    /// A whole number that is too large for 64 bits.
    Digits,
    /// A row of so many characters.
    Letters(Term),
    /// Which of so many forms a block has.
    Selector(usize),
}

#[derive(Clone)]
pub struct Variable {
    /// No other has it.
    pub name: String,
    /// As the statement writes it, without subscripts.
    pub stem: String,
    pub subscripts: Vec<Subscript>,
    /// From the outside in.
    pub axes: Vec<usize>,
    pub kind: Kind,
}

/// The layout's items, before their counts are formulas.
enum Part {
    Line(usize, Vec<Part>),
    Literal(String),
    Field(usize),
    Repeat(usize, Vec<Part>),
    Choice(usize, Vec<Vec<Part>>),
}

#[derive(Default)]
pub struct Outline {
    pub variables: Vec<Variable>,
    pub axes: Vec<Axis>,
    parts: Vec<Part>,
}

impl Variable {
    pub fn is_text(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Digits | Kind::Letters(_))
    }

    /// Any one of its elements.
    pub fn element(&self) -> Term {
        element(&self.name, (0..self.axes.len()).map(index_at))
    }
}

impl Outline {
    pub fn find(&self, name: &str) -> Option<usize> {
        self.variables.iter().position(|variable| variable.name == name)
    }

    /// The variable that a term is a part of, and how many lists deep that part is.
    pub fn root(&self, term: &Term) -> Option<(&Variable, usize)> {
        let (name, positions) = as_element(term)?;
        Some((&self.variables[self.find(name)?], positions.len()))
    }

    /// The length of each of a variable's lists, from the outside in.
    pub fn counts(&self, variable: &Variable) -> Vec<Term> {
        variable.axes.iter().map(|&axis| self.axes[axis].count.clone()).collect()
    }

    /// Whether the length of some list names it.
    pub fn is_count(&self, variable: &Variable) -> bool {
        let of_rows =
            self.variables.iter().filter_map(|it| if let Kind::Letters(count) = &it.kind { Some(count) } else { None });
        self.axes.iter().map(|axis| &axis.count).chain(of_rows).any(|count| count.mentions(&variable.name))
    }

    pub fn scope(&self) -> Scope {
        let named = self.variables.iter().enumerate().map(|(index, variable)| {
            let leaf = if variable.is_text() { formula::Kind::Text } else { formula::Kind::Whole };
            let kind = variable.axes.iter().fold(leaf, |inner, _| formula::Kind::List(inner.into()));
            formula::Variable { name: variable.name.clone(), kind, length_of: index, range: None }
        });
        Scope { variables: named.collect() }
    }

    /// A number, in the indices of an element that is `depth` lists deep.
    pub fn formula(&self, term: &Term, depth: usize) -> Result<Formula, String> {
        let indices: Vec<String> = (0..depth).map(|depth| index_at(depth).to_string()).collect();
        self.scope().number(&without_fractions(term), &indices.iter().map(String::as_str).collect::<Vec<_>>())
    }

    pub fn layout(&self, lengths: Vec<layout::Length>) -> Result<Layout, String> {
        Ok(Layout { items: self.items(&self.parts, 0)?, variables: self.variables.len(), lengths })
    }

    fn items(&self, parts: &[Part], depth: usize) -> Result<Vec<Item>, String> {
        let group = |parts: &Vec<Part>| self.items(parts, depth + 1).map(Group::new);
        let item = |part: &Part| {
            Ok(match part {
                Part::Line(number, parts) => Item::Line(*number, self.items(parts, depth)?),
                Part::Literal(text) => Item::Literal(text.clone()),
                Part::Field(variable) => {
                    let Variable { stem, kind, .. } = &self.variables[*variable];
                    let spelling = match kind {
                        Kind::Whole | Kind::Selector(_) => Spelling::Whole,
                        &Kind::Decimal { places, zeros } => Spelling::Decimal { places, zeros },
                        Kind::Word | Kind::Digits => Spelling::Word,
                        Kind::Letters(count) => Spelling::Letters(self.formula(count, depth)?),
                    };
                    Item::Field(Field { variable: *variable, name: stem.clone(), spelling })
                }
                Part::Repeat(axis, parts) => Item::Repeat(self.formula(&self.axes[*axis].count, depth)?, group(parts)?),
                Part::Choice(selector, forms) => {
                    Item::Choice(*selector, forms.iter().map(group).collect::<Result<_, _>>()?)
                }
            })
        };
        parts.iter().map(item).collect()
    }
}
