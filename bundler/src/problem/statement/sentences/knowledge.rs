//! What the sentences so far have said, and the check of that against the examples.

use std::collections::BTreeMap;

use super::facts::Fact;
use crate::problem::cases::Case;
use crate::problem::constraints::{Constraints, Declared, scope_of};
use crate::problem::formula::term::Term;
use crate::problem::formula::{Environment, Kind, Scope};
use crate::problem::signature::Param;

/// Why a reading of a sentence was not taken.
#[derive(Clone, Copy, PartialEq)]
pub enum Refusal {
    Senseless,
    /// The examples are legal by definition, and the one with this number would not be.
    Example(usize),
}

#[derive(Clone)]
pub struct Size {
    pub value: Term,
    /// As by "where N is", which a later sentence may do anew. Otherwise it only happened to name a length.
    pub is_defined: bool,
}

#[derive(Clone)]
pub struct Field {
    /// As the statement spells it.
    pub symbol: String,
    pub param: usize,
    pub name: String,
}

#[derive(Clone)]
pub struct Knowledge<'a> {
    pub params: &'a [Param],
    pub examples: &'a [Case],
    /// Names, types and formats. The other keys are made from the facts.
    pub declared: Vec<Declared>,
    pub scope: Scope,
    pub fields: Vec<Field>,
    pub sizes: BTreeMap<String, Size>,
    pub facts: Vec<Fact>,
    /// The parameter that an earlier sentence of the same item named first.
    pub topic: Option<String>,
}

impl<'a> Knowledge<'a> {
    pub fn new(params: &'a [Param], examples: &'a [Case]) -> Self {
        let named =
            |param: &Param| Declared { name: Some(param.name.clone()), ty: Some(param.ty), ..Declared::default() };
        let declared: Vec<Declared> = params.iter().map(named).collect();
        let scope = scope_of(params, &declared).unwrap_or(Scope { variables: Vec::new() });
        Self {
            params,
            examples,
            declared,
            scope,
            fields: Vec::new(),
            sizes: BTreeMap::new(),
            facts: Vec::new(),
            topic: None,
        }
    }

    pub fn param(&self, name: &str) -> Option<usize> {
        self.params.iter().position(|param| param.name == name)
    }

    pub fn kind_of(&self, term: &Term) -> Option<Kind> {
        let mut indices: Vec<&str> = term.walk().filter_map(Term::as_name).filter(|it| it.starts_with('$')).collect();
        indices.sort_unstable();
        indices.dedup();
        self.scope.kind_of(term, &indices).ok()
    }

    /// With no keys but the formats, under which a field may have any characters.
    pub fn formats(&self) -> Option<Constraints> {
        let mut declared = self.declared.clone();
        for field in declared.iter_mut().flat_map(|param| param.fields.values_mut()).filter(|field| field.ty.is_some())
        {
            field.alphabet = Some((' '..='~').collect());
        }
        Constraints::new(self.params, &declared, &[]).ok()
    }

    pub fn check(&self, facts: &[Fact]) -> Result<(), Refusal> {
        let mut scope = self.scope.clone();
        // The ranges are not known yet, so a graph is taken to have the vertices that its edges name.
        for fact in facts {
            for ends in fact.0.walk().filter_map(Term::as_call).filter(|(it, _)| is_of_graphs(it)).map(|it| it.1) {
                let extreme = |function| {
                    Term::call(function, ends.iter().map(|it| Term::call(function, [it.clone()])).collect::<Vec<_>>())
                };
                let range = scope.bound(&extreme("min"), 0).ok().zip(scope.bound(&extreme("max"), 0).ok());
                for variable in ends.iter().filter_map(|list| self.scope.find(list.as_name()?)) {
                    scope.variables[variable].range = range.clone().map(<[_; 2]>::from);
                }
            }
        }
        let conditions =
            facts.iter().map(|fact| scope.condition(&fact.written(&scope)).map_err(|_| Refusal::Senseless));
        let conditions = conditions.collect::<Result<Vec<_>, _>>()?;
        let formats = self.formats().ok_or(Refusal::Senseless)?;
        for (number, example) in self.examples.iter().enumerate() {
            let variables = formats.variables(&example.args).ok_or(Refusal::Example(number))?;
            if !conditions.iter().all(|condition| Environment::at(&variables, &[]).holds(condition)) {
                return Err(Refusal::Example(number));
            }
        }
        Ok(())
    }
}

fn is_of_graphs(function: &str) -> bool {
    ["tree", "connected", "acyclic"].contains(&function)
}
