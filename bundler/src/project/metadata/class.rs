//! Validates the signature and the constraints of a class problem, in which the judge calls a method of the solution.

use std::ops::Range;

use toml::Spanned;

use super::ArenaMetadata;
use super::tables::Table;
use crate::diagnostic::Result;
use crate::problem::Class;
use crate::problem::constraints::{Constraints, Declared, MetadataEntry};
use crate::problem::signature::{MAX_PARAMS, Param, Signature, is_identifier};
use crate::text::wording::listed;

impl ArenaMetadata {
    pub(super) fn class(&self, span: Range<usize>) -> Result<Option<Class>> {
        let Table { class, method, returns, params, require, function, .. } = &self.table;
        let keys = [("class", class.is_some()), ("method", method.is_some()), ("returns", returns.is_some())];
        let (Some(class), Some(method), Some(returns)) = (class, method, returns) else {
            if keys.iter().all(|(_, is_set)| !is_set) && params.is_empty() && function.is_none() {
                let why = "`require` is for a class problem's arguments; standard input takes a `validator`";
                return require.first().map_or(Ok(None), |first| Err(self.error(first.span(), why)));
            }
            let missing = listed(keys.iter().filter(|(_, is_set)| !is_set).map(|(key, _)| format!("`{key}`")));
            return Err(self.error(span, &format!("a class problem also needs {missing}")));
        };
        if params.is_empty() || params.len() > MAX_PARAMS {
            return Err(self.error(span, &format!("a class problem needs from 1 to {MAX_PARAMS} `params`")));
        }
        let mut typed: Vec<Param> = Vec::new();
        for param in params {
            let (Some(name), Some(ty)) = (&param.as_ref().name, param.as_ref().ty) else {
                return Err(self.error(param.span(), "a parameter needs a `name` and a `type`"));
            };
            if typed.iter().any(|earlier| earlier.name == *name) {
                return Err(self.error(param.span(), &format!("two parameters are called `{name}`")));
            }
            typed.push(Param { name: self.identifier(name, param.span())?, ty });
        }
        let declared: Vec<Declared> = params.iter().map(|param| param.as_ref().clone()).collect();
        let constraints =
            Constraints::new(&typed, &declared, &self.conditions()).map_err(|(entry, why)| match entry {
                MetadataEntry::Param(index) => self.error(params[index].span(), &why),
                MetadataEntry::Condition(index) => self.error(require[index].span(), &why),
            })?;
        let signature = Signature {
            class: self.identifier(class.as_ref(), class.span())?,
            method: self.identifier(method.as_ref(), method.span())?,
            params: typed,
            returns: *returns,
        };
        Ok(Some(Class { signature, constraints, function: self.rust_path(function)? }))
    }

    pub(super) fn conditions(&self) -> Vec<String> {
        self.table.require.iter().map(|condition| condition.as_ref().clone()).collect()
    }

    fn identifier(&self, name: &str, span: Range<usize>) -> Result<String> {
        let invalid = || self.error(span, &format!("{name:?} is not a name: use letters, digits and `_`"));
        is_identifier(name).then(|| name.to_owned()).ok_or_else(invalid)
    }

    pub(super) fn rust_path(&self, path: &Option<Spanned<String>>) -> Result<Option<String>> {
        let Some(path) = path else { return Ok(None) };
        for segment in path.as_ref().split("::") {
            self.identifier(segment.strip_prefix("r#").unwrap_or(segment), path.span())?;
        }
        Ok(Some(path.as_ref().clone()))
    }
}
