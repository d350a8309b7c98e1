//! The outline of an input: its variables, the nested lists that hold each of them, and their order in the text.

use super::terms::{as_element, element, index_at, without_fractions};
use crate::problem::constraints::layout::{
    self, InputLayout, ItemGroup, LayoutField, LayoutItem, Spelling, TrailingZeros,
};
use crate::problem::formula::term::Term;
use crate::problem::formula::{Formula, FormulaScope, FormulaType, ScopeVariable};

/// One level of list nesting: a repetition in the layout, or one alternative form of a block. A block is a named part
/// of the layout, such as `query`, and has a form for each type of query.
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
pub enum VariableKind {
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
pub struct InputVariable {
    /// A name that is unique among the variables.
    pub name: String,
    /// The name as the statement writes it, without subscripts.
    pub stem: String,
    pub subscripts: Vec<Subscript>,
    /// The axes of the lists that hold the variable, outermost first.
    pub axes: Vec<usize>,
    pub kind: VariableKind,
}

/// An item of the layout, before its counts are compiled to formulas.
pub enum OutlinePart {
    Line(usize, Vec<OutlinePart>),
    Literal(String),
    Field(usize),
    Repeat(usize, Vec<OutlinePart>),
    Choice(usize, Vec<Vec<OutlinePart>>),
}

#[derive(Default)]
pub struct InputOutline {
    pub variables: Vec<InputVariable>,
    pub axes: Vec<Axis>,
    pub parts: Vec<OutlinePart>,
}

impl InputVariable {
    pub fn is_text(&self) -> bool {
        matches!(self.kind, VariableKind::Word | VariableKind::Digits | VariableKind::Letters(_))
    }

    /// Returns the term for an arbitrary element of the variable, with a placeholder index for each of its lists.
    pub fn element(&self) -> Term {
        element(&self.name, (0..self.axes.len()).map(index_at))
    }
}

impl InputOutline {
    pub fn find(&self, name: &str) -> Option<usize> {
        self.variables.iter().position(|variable| variable.name == name)
    }

    /// For a variable or an element such as `a[i][j]`, returns the variable and the number of subscripts.
    pub fn root(&self, term: &Term) -> Option<(&InputVariable, usize)> {
        let (name, positions) = as_element(term)?;
        Some((&self.variables[self.find(name)?], positions.len()))
    }

    /// Returns the length of each of a variable's nested lists, outermost first.
    pub fn counts(&self, variable: &InputVariable) -> Vec<Term> {
        variable.axes.iter().map(|&axis| self.axes[axis].count.clone()).collect()
    }

    /// Returns whether the length of any list or row refers to `variable`.
    pub fn is_count(&self, variable: &InputVariable) -> bool {
        let of_rows = self
            .variables
            .iter()
            .filter_map(|it| if let VariableKind::Letters(count) = &it.kind { Some(count) } else { None });
        self.axes.iter().map(|axis| &axis.count).chain(of_rows).any(|count| count.mentions(&variable.name))
    }

    pub fn scope(&self) -> FormulaScope {
        let named = self.variables.iter().enumerate().map(|(index, variable)| {
            let leaf = if variable.is_text() { FormulaType::Text } else { FormulaType::Whole };
            let kind = variable.axes.iter().fold(leaf, |inner, _| FormulaType::List(inner.into()));
            ScopeVariable { name: variable.name.clone(), kind, length_of: index, range: None }
        });
        FormulaScope { variables: named.collect() }
    }

    /// Compiles a numeric term that may use the indices of an element `depth` lists deep.
    pub fn formula(&self, term: &Term, depth: usize) -> Result<Formula, String> {
        let indices: Vec<String> = (0..depth).map(|depth| index_at(depth).to_string()).collect();
        self.scope().number(&without_fractions(term), &indices.iter().map(String::as_str).collect::<Vec<_>>())
    }

    pub fn layout(&self, lengths: Vec<layout::Length>) -> Result<InputLayout, String> {
        Ok(InputLayout { items: self.items(&self.parts, 0)?, variables: self.variables.len(), lengths })
    }

    fn items(&self, parts: &[OutlinePart], depth: usize) -> Result<Vec<LayoutItem>, String> {
        let group = |parts: &Vec<OutlinePart>| self.items(parts, depth + 1).map(ItemGroup::new);
        let item = |part: &OutlinePart| {
            Ok(match part {
                OutlinePart::Line(number, parts) => LayoutItem::Line(*number, self.items(parts, depth)?),
                OutlinePart::Literal(text) => LayoutItem::Literal(text.clone()),
                OutlinePart::Field(variable) => {
                    let InputVariable { stem, kind, .. } = &self.variables[*variable];
                    let spelling = match kind {
                        VariableKind::Whole | VariableKind::Selector(_) => Spelling::Whole,
                        &VariableKind::Decimal { places, zeros } => Spelling::Decimal { places, zeros },
                        VariableKind::Word | VariableKind::Digits => Spelling::Word,
                        VariableKind::Letters(count) => Spelling::Letters(self.formula(count, depth)?),
                    };
                    LayoutItem::Field(LayoutField { variable: *variable, name: stem.clone(), spelling })
                }
                OutlinePart::Repeat(axis, parts) => {
                    LayoutItem::Repeat(self.formula(&self.axes[*axis].count, depth)?, group(parts)?)
                }
                OutlinePart::Choice(selector, forms) => {
                    LayoutItem::Choice(*selector, forms.iter().map(group).collect::<Result<_, _>>()?)
                }
            })
        };
        parts.iter().map(item).collect()
    }
}
