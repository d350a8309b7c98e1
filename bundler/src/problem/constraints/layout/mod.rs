//! Describes how the variables of a standard-input problem are arranged in its input text. A variable has one level of
//! list for each repetition or alternative form around it. So the `x` of a query is `x[query][0]`, and `x[query]` is
//! empty when that query has another form.

mod parse;
mod print;

use crate::problem::formula::Formula;

#[derive(Clone)]
pub struct InputLayout {
    pub items: Vec<LayoutItem>,
    /// The number of variables, including those that are not printed.
    pub variables: usize,
    pub lengths: Vec<Length>,
}

/// Pairs a string variable (`of`) with a hidden variable that holds its length and is not printed.
#[derive(Clone, Copy)]
pub struct Length {
    pub variable: usize,
    pub of: usize,
}

#[derive(Clone)]
pub enum LayoutItem {
    /// One line of input: its line number in `format.txt`, and its contents.
    Line(usize, Vec<LayoutItem>),
    Literal(String),
    Field(LayoutField),
    Repeat(Formula, ItemGroup),
    /// One of several alternative forms, such as the types of a query. The variable with this index selects the form.
    Choice(usize, Vec<ItemGroup>),
}

#[derive(Clone)]
pub struct LayoutField {
    pub variable: usize,
    pub name: String,
    pub spelling: Spelling,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Spelling {
    Whole,
    /// A fixed-point number. The variable holds it in units of the last decimal place, so 0.25 with two places is 25.
    Decimal {
        places: u32,
        zeros: TrailingZeros,
    },
    Word,
    /// A string whose length the formula gives, such as one row of a grid.
    Letters(Formula),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TrailingZeros {
    Kept,
    Dropped,
}

#[derive(Clone)]
pub struct ItemGroup {
    items: Vec<LayoutItem>,
    /// The indices of all the variables in `items`, at any depth.
    variables: Vec<usize>,
}

impl ItemGroup {
    pub fn new(items: Vec<LayoutItem>) -> Self {
        Self { variables: items.iter().flat_map(LayoutItem::variables).collect(), items }
    }
}

impl LayoutItem {
    fn variables(&self) -> Vec<usize> {
        match self {
            Self::Line(_, items) => items.iter().flat_map(Self::variables).collect(),
            Self::Literal(_) => Vec::new(),
            Self::Field(field) => vec![field.variable],
            Self::Repeat(_, group) => group.variables.clone(),
            Self::Choice(selector, forms) => {
                forms.iter().flat_map(|form| &form.variables).chain([selector]).copied().collect()
            }
        }
    }
}
