//! Describes which inputs are legal: a class problem's arguments as the metadata declares them, or a standard-input
//! problem's text as its `format.txt` does.

mod alphabet;
mod ceilings;
mod declared;
mod domain;
pub mod format;
mod keys;
pub mod layout;
mod variables;

use std::borrow::Cow;

pub use alphabet::Alphabet;
pub use ceilings::Ceiling;
pub use declared::{Declared, DeclaredRange, End};
pub use domain::{Domain, LONG_LIST, Leaf, Level, Range, SortOrder, VariableRole};
pub use format::StringFormat;
pub use layout::InputLayout;
pub use variables::{column_name, scope_of};

use super::formula::{Environment, Formula};
use super::signature::Param;
pub use super::value::MAX_LENGTH;
use super::value::Value;

/// The legal inputs of a problem: a domain for each variable, and conditions that relate them. A class problem's
/// variables are its parameters, followed by one column for each field of a formatted string, such as the `w` of
/// `"{w} {h}"`.
#[derive(Clone)]
pub struct Constraints {
    pub names: Vec<String>,
    pub domains: Vec<Domain>,
    /// How many of the variables are parameters. The rest are columns, which hold the fields of formatted strings.
    pub params: usize,
    /// How the variables are printed as the input text. Only a standard-input problem has a layout.
    pub layout: Option<InputLayout>,
    /// The order in which to generate the variables. Each comes after those that its bounds refer to.
    pub order: Vec<usize>,
    pub conditions: Vec<Formula>,
    /// The tool's own limits on an input's size. Each also appears in `conditions`.
    pub ceilings: Vec<Ceiling>,
    /// A description of each constraint that was not given and had to be guessed, such as "the range of n".
    pub assumed: Vec<String>,
}

/// The metadata entry that an error is about: a parameter or a `require` condition, by its index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MetadataEntry {
    Param(usize),
    Condition(usize),
}

impl Constraints {
    pub fn new(params: &[Param], declared: &[Declared], require: &[String]) -> Result<Self, (MetadataEntry, String)> {
        let variables = variables::of(params, declared)?;
        let mut scope = variables::scope(&variables);
        let (mut domains, mut assumed) = (Vec::<Domain>::new(), Vec::new());
        for variable in &variables {
            let domain = keys::domain(variable, &variables, &scope, &mut assumed);
            domains.push(domain.map_err(|why| (MetadataEntry::Param(variable.param), why))?);
        }
        for (variable, domain) in scope.variables.iter_mut().zip(&domains) {
            let range = Vec::from(domain.range()).try_into().ok();
            variable.range = range.filter(|_| !domain.range().iter().any(Formula::has_index));
        }
        let mut order = Vec::new();
        let needs: Vec<Vec<usize>> = domains.iter().enumerate().map(|(own, domain)| domain.needs(own)).collect();
        while let Some(waiting) = (0..domains.len()).find(|index| !order.contains(index)) {
            let ready = |&index: &usize| !order.contains(&index) && needs[index].iter().all(|it| order.contains(it));
            let why = "the bounds name each other in a circle; give one of them numbers, and `require` the rest";
            order.push(
                (0..domains.len()).find(ready).ok_or((MetadataEntry::Param(variables[waiting].param), why.into()))?,
            );
        }
        let conditions = require.iter().enumerate().map(|(index, text)| {
            text.parse().and_then(|term| scope.condition(&term)).map_err(|why| (MetadataEntry::Condition(index), why))
        });
        let conditions = conditions.collect::<Result<_, _>>()?;
        for size in domains.iter().flat_map(Domain::sized_by).collect::<Vec<_>>() {
            if domains[size].is_whole() && !domains[size].is_sequence() {
                domains[size].role = VariableRole::Size;
            }
        }
        let names = variables.into_iter().map(|variable| variable.name).collect();
        Ok(Self {
            names,
            conditions,
            domains,
            params: params.len(),
            layout: None,
            order,
            ceilings: Vec::new(),
            assumed,
        })
    }

    /// Returns whether each variable can be generated from its own domain alone, because there are no conditions and no
    /// formatted strings.
    pub fn is_plain(&self) -> bool {
        self.conditions.is_empty() && self.domains.len() == self.params
    }

    /// Returns the size variables of a standard-input problem that must satisfy their conditions before any list is
    /// generated. Otherwise an input with many tests, each of the largest size, would not fit in memory.
    pub fn leading_sizes(&self) -> &[usize] {
        let is_size = |variable: &&usize| self.layout.is_some() && self.domains[**variable].role != VariableRole::Value;
        &self.order[..self.order.iter().take_while(is_size).count()]
    }

    /// Extracts the variables' values from an input. Returns `None` if the input does not match the layout, or a string
    /// does not match its format.
    pub fn variables<'a>(&self, args: &'a [Value]) -> Option<Cow<'a, [Value]>> {
        if let Some(layout) = &self.layout {
            return layout.parse(args.first()?.as_text()?).ok().map(Cow::Owned);
        }
        let mut variables = Cow::Borrowed(args);
        for (domain, arg) in self.domains.iter().zip(args) {
            if let Some((format, _)) = &domain.format {
                variables.to_mut().extend(format.read(arg)?);
            }
        }
        Some(variables)
    }

    pub fn allow(&self, args: &[Value]) -> bool {
        self.variables(args).is_some_and(|variables| self.are_satisfied_by(&variables))
    }

    fn are_satisfied_by(&self, variables: &[Value]) -> bool {
        self.domains.iter().zip(variables).all(|(domain, value)| domain.allows(value, variables))
            && self.conditions.iter().all(|condition| Environment::at(variables, &[]).holds(condition))
    }

    /// Builds the input that has these values for its variables. Returns `None` if that input is illegal.
    pub fn input(&self, variables: Cow<'_, [Value]>) -> Option<Vec<Value>> {
        if let Some(layout) = &self.layout {
            return self
                .are_satisfied_by(&variables)
                .then(|| layout.print(&variables))?
                .map(|text| vec![Value::Text(text)]);
        }
        let mut args = variables.into_owned();
        args.truncate(self.params);
        self.allow(&args).then_some(args)
    }
}
