//! Accumulates what the constraint sentences have said so far, and checks new facts against the statement's examples.

use std::collections::BTreeMap;

use super::facts::Fact;
use crate::problem::cases::Case;
use crate::problem::constraints::{Constraints, Declared, scope_of};
use crate::problem::formula::term::Term;
use crate::problem::formula::{Environment, FormulaScope, FormulaType};
use crate::problem::signature::Param;

/// Why a parse of a sentence was rejected.
#[derive(Clone, Copy, PartialEq)]
pub enum UnreadReason {
    Senseless,
    /// The parse would make the example with this number illegal. Examples are legal by definition.
    Example(usize),
}

/// The value of a name such as `N` that the statement uses but that is not a parameter.
#[derive(Clone)]
pub struct NamedSize {
    pub value: Term,
    /// Whether the name was defined explicitly, as by "where N is", in which case a later sentence may redefine it.
    /// Otherwise it was only used as a length, as in "a will contain N elements".
    pub is_defined: bool,
}

#[derive(Clone)]
pub struct NamedField {
    /// The field's name as the statement spells it, such as `<first name>`.
    pub symbol: String,
    pub param: usize,
    pub name: String,
}

#[derive(Clone)]
pub struct Knowledge<'a> {
    pub params: &'a [Param],
    pub examples: &'a [Case],
    /// Each parameter's name, type and string format. Its other metadata keys are derived later from the facts.
    pub declared: Vec<Declared>,
    pub scope: FormulaScope,
    pub fields: Vec<NamedField>,
    pub sizes: BTreeMap<String, NamedSize>,
    pub facts: Vec<Fact>,
    /// The first parameter that the current bullet point names. It is the default subject of a sentence that names
    /// none.
    pub topic: Option<String>,
}

impl<'a> Knowledge<'a> {
    pub fn new(params: &'a [Param], examples: &'a [Case]) -> Self {
        let named =
            |param: &Param| Declared { name: Some(param.name.clone()), ty: Some(param.ty), ..Declared::default() };
        let declared: Vec<Declared> = params.iter().map(named).collect();
        let scope = scope_of(params, &declared).unwrap_or(FormulaScope { variables: Vec::new() });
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

    pub fn kind_of(&self, term: &Term) -> Option<FormulaType> {
        let mut indices: Vec<&str> = term.walk().filter_map(Term::as_name).filter(|it| it.starts_with('$')).collect();
        indices.sort_unstable();
        indices.dedup();
        self.scope.kind_of(term, &indices).ok()
    }

    /// Builds constraints that have only the string formats, with any printable character allowed in a text field. They
    /// serve to split the examples into fields.
    pub fn formats(&self) -> Option<Constraints> {
        let mut declared = self.declared.clone();
        for field in declared.iter_mut().flat_map(|param| param.fields.values_mut()).filter(|field| field.ty.is_some())
        {
            field.alphabet = Some((' '..='~').collect());
        }
        Constraints::new(self.params, &declared, &[]).ok()
    }

    pub fn check(&self, facts: &[Fact]) -> Result<(), UnreadReason> {
        let mut scope = self.scope.clone();
        // A graph's vertices normally come from the `range` key of its endpoint lists, but keys are written only after
        // all the sentences are read. So take the vertices to run from the least endpoint to the greatest.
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
            facts.iter().map(|fact| scope.condition(&fact.written(&scope)).map_err(|_| UnreadReason::Senseless));
        let conditions = conditions.collect::<Result<Vec<_>, _>>()?;
        let formats = self.formats().ok_or(UnreadReason::Senseless)?;
        for (number, example) in self.examples.iter().enumerate() {
            let variables = formats.variables(&example.args).ok_or(UnreadReason::Example(number))?;
            if !conditions.iter().all(|condition| Environment::at(&variables, &[]).holds(condition)) {
                return Err(UnreadReason::Example(number));
            }
        }
        Ok(())
    }
}

fn is_of_graphs(function: &str) -> bool {
    ["tree", "connected", "acyclic"].contains(&function)
}
