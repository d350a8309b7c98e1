//! Lists the variables of a class problem: each parameter, and each field of a formatted string.

use super::format::{self, FormatTarget, StringPiece};
use super::{Declared, MetadataEntry};
use crate::problem::formula::{FormulaScope, FormulaType, ScopeVariable};
use crate::problem::signature::{MAX_PARAMS, Param, Scalar, Type};

pub(super) struct DeclaredVariable {
    pub name: String,
    /// The parameter's type or, for a field of a formatted string, the type of one of the field's values.
    pub ty: Type,
    pub declared: Declared,
    /// The index of the parameter that this variable is, or that it is a field of.
    pub param: usize,
    pub origin: VariableOrigin,
}

pub(super) enum VariableOrigin {
    Plain,
    Formatted { pieces: Vec<StringPiece>, holder: FormatTarget, first_column: usize },
    Column { first: usize, holder: FormatTarget, is_repeated: bool },
}

pub fn column_name(param: &str, field: &str) -> String {
    format!("{param}.{field}")
}

/// Returns the scope of names that formulas about these parameters may use, or `None` if a format is invalid.
pub fn scope_of(params: &[Param], declared: &[Declared]) -> Option<FormulaScope> {
    of(params, declared).ok().map(|variables| scope(&variables))
}

pub(super) fn of(params: &[Param], declared: &[Declared]) -> Result<Vec<DeclaredVariable>, (MetadataEntry, String)> {
    let (mut variables, mut columns) = (Vec::new(), Vec::new());
    for (index, (param, declared)) in params.iter().zip(declared).enumerate() {
        let mut origin = VariableOrigin::Plain;
        if let Some(spelling) = declared.format.as_ref().filter(|_| param.ty.scalar == Scalar::String) {
            let first = params.len() + columns.len();
            let holder = match (param.ty.is_list, declared.joined) {
                (false, _) => FormatTarget::String,
                (true, false) => FormatTarget::EachElement,
                (true, true) => FormatTarget::Joined,
            };
            let pieces = format::pieces(spelling).and_then(|pieces| check_fields(&pieces, declared).map(|()| pieces));
            let pieces = pieces.map_err(|why| (MetadataEntry::Param(index), why))?;
            for name in format::field_names(&pieces) {
                let field = declared.fields.get(name).cloned().unwrap_or_default();
                let is_text = field.alphabet.is_some() || field.words.is_some() || field.length.is_some();
                let scalar = if is_text { Scalar::String } else { Scalar::Long };
                columns.push(DeclaredVariable {
                    name: column_name(&param.name, name),
                    ty: field.ty.unwrap_or(Type { scalar, is_list: false }),
                    declared: field,
                    param: index,
                    origin: VariableOrigin::Column { first, holder, is_repeated: declared.separator.is_some() },
                });
            }
            origin = VariableOrigin::Formatted { pieces, holder, first_column: first };
        }
        let (name, declared) = (param.name.clone(), declared.clone());
        variables.push(DeclaredVariable { name, ty: param.ty, declared, param: index, origin });
    }
    variables.append(&mut columns);
    Ok(variables)
}

fn check_fields(pieces: &[StringPiece], declared: &Declared) -> Result<(), String> {
    if format::field_names(pieces).count() > MAX_PARAMS {
        return Err(format!("`format` is over the limit of {MAX_PARAMS} fields"));
    }
    for (name, field) in &declared.fields {
        if !format::field_names(pieces).any(|known| known == name) {
            return Err(format!("`format` has no field `{{{name}}}`"));
        }
        if field.ty.is_some_and(|ty| ty.is_list || !matches!(ty.scalar, Scalar::Int | Scalar::Long | Scalar::String)) {
            return Err(format!("the field `{name}` has to be a whole number or a string"));
        }
    }
    Ok(())
}

pub(super) fn scope(variables: &[DeclaredVariable]) -> FormulaScope {
    let tie = |index: usize| {
        let variable = &variables[index];
        let name = variable.declared.same_length_as.as_ref();
        let model = name.and_then(|name| variables.iter().position(|other| other.name == *name));
        match variable.origin {
            VariableOrigin::Formatted { holder: FormatTarget::EachElement, first_column, .. } => {
                model.or(Some(first_column))
            }
            VariableOrigin::Column { first, holder, is_repeated }
                if holder == FormatTarget::EachElement || is_repeated =>
            {
                Some(first)
            }
            _ => model,
        }
    };
    let named = variables.iter().enumerate().map(|(index, variable)| {
        let mut kind = FormulaType::of(variable.ty);
        if let VariableOrigin::Column { holder, is_repeated, .. } = variable.origin {
            for _ in 0..usize::from(holder == FormatTarget::EachElement) + usize::from(is_repeated) {
                kind = FormulaType::List(kind.into());
            }
        }
        let models = std::iter::successors(Some(index), |&index| tie(index)).take(variables.len());
        ScopeVariable { name: variable.name.clone(), kind, length_of: models.last().unwrap_or(index), range: None }
    });
    FormulaScope { variables: named.collect() }
}
