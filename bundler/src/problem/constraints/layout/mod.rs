//! How the variables of a standard-input problem stand in its text. A variable is a list for each repetition or form
//! that it is inside, so the `x` of a query is `x[query][0]`, and `x[query]` is empty for a query of another form.

mod parse;
mod print;

use crate::problem::formula::Formula;

#[derive(Clone)]
pub struct Layout {
    pub items: Vec<Item>,
    /// How many variables there are.
    pub variables: usize,
    pub lengths: Vec<Length>,
}

/// A variable that is not in the text, and holds the lengths of a string variable.
#[derive(Clone, Copy)]
pub struct Length {
    pub variable: usize,
    pub of: usize,
}

#[derive(Clone)]
pub enum Item {
    /// With its number in `format.txt`.
    Line(usize, Vec<Item>),
    Literal(String),
    Field(Field),
    Repeat(Formula, Group),
    /// The variable holds the number of the form.
    Choice(usize, Vec<Group>),
}

#[derive(Clone)]
pub struct Field {
    pub variable: usize,
    pub name: String,
    pub spelling: Spelling,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Spelling {
    Whole,
    /// The variable is the number in units of its last place.
    Decimal {
        places: u32,
        zeros: TrailingZeros,
    },
    Word,
    /// A row of so many characters.
    Letters(Formula),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TrailingZeros {
    Kept,
    Dropped,
}

#[derive(Clone)]
pub struct Group {
    items: Vec<Item>,
    /// All that are inside it.
    variables: Vec<usize>,
}

impl Group {
    pub fn new(items: Vec<Item>) -> Self {
        Self { variables: items.iter().flat_map(Item::variables).collect(), items }
    }
}

impl Item {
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
