//! The outline of an input: its variables, the nested lists that hold each of them, and their order in the text.

use super::terms::{as_element, element, index_at, without_fractions};
use crate::problem::constraints::layout::{self, Field, Group, Item, Layout, Spelling, TrailingZeros};
use crate::problem::formula::term::Term;
use crate::problem::formula::{self, Formula, Scope};

/// One level of list nesting: a repetition in the layout, or one alternative form of a block.
#[derive(Clone)]
pub struct Axis {
    /// The list's length, in terms of the indices of the enclosing axes.
    pub count: Term,
    /// The variable that selects the form, if this axis is one form of a block. The list then has one element if the
    /// form is selected, and none otherwise.
    pub selector: Option<usize>,
}

#[derive(Clone, PartialEq)]
pub enum Subscript {
    /// A fixed subscript that only tells names apart, as in `x_1 y_1 x_2 y_2`.
    Label(Term),
    /// A subscript that indexes the variable's list at `depth`, starting from `first`.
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
    /// An integer that is too large for 64 bits, and so is held as a string of digits.
    Digits,
    /// A string of this many characters, such as one row of a grid.
    Letters(Term),
    /// A hidden variable that selects one of a block's forms. This holds the number of forms.
    Selector(usize),
}

#[derive(Clone)]
pub struct Variable {
    /// A name that is unique among the variables.
    pub name: String,
    /// The name as the statement writes it, without subscripts.
    pub stem: String,
    pub subscripts: Vec<Subscript>,
    /// The axes of the lists that hold the variable, outermost first.
    pub axes: Vec<usize>,
    pub kind: Kind,
}

/// An item of the layout, before its counts are compiled to formulas.
pub enum Part {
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
    pub parts: Vec<Part>,
}

impl Variable {
    pub fn is_text(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Digits | Kind::Letters(_))
    }

    /// Returns the term for an arbitrary element of the variable, with a placeholder index for each of its lists.
    pub fn element(&self) -> Term {
        element(&self.name, (0..self.axes.len()).map(index_at))
    }
}

impl Outline {
    pub fn find(&self, name: &str) -> Option<usize> {
        self.variables.iter().position(|variable| variable.name == name)
    }

    /// For a variable or an element such as `a[i][j]`, returns the variable and the number of subscripts.
    pub fn root(&self, term: &Term) -> Option<(&Variable, usize)> {
        let (name, positions) = as_element(term)?;
        Some((&self.variables[self.find(name)?], positions.len()))
    }

    /// Returns the length of each of a variable's nested lists, outermost first.
    pub fn counts(&self, variable: &Variable) -> Vec<Term> {
        variable.axes.iter().map(|&axis| self.axes[axis].count.clone()).collect()
    }

    /// Returns whether the length of any list or row refers to `variable`.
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

    /// Compiles a numeric term that may use the indices of an element `depth` lists deep.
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
