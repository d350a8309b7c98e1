//! Finds the problem's reference solution, usually a brute force, and validates the metadata's tighter bounds on its
//! inputs, which keep them small enough for it to answer.

use std::path::PathBuf;

use super::ArenaMetadata;
use super::tables::ReferenceTable;
use crate::diagnostic::Result;
use crate::files;
use crate::problem::constraints::{Constraints, Declared};
use crate::problem::{Class, Reference};

/// If the metadata names no reference solution, it is the first of these files that exists beside the manifest.
const USUAL_NAMES: [&str; 3] = ["brute.rs", "brute.cpp", "brute.py"];

impl ArenaMetadata {
    pub(super) fn reference_file(&self) -> Option<PathBuf> {
        if let Some(path) = &self.table.reference.path {
            return Some(self.path(path.as_ref()));
        }
        let port = self.table.cpp.iter().map(|port| self.path(port.as_ref()));
        let with_other_roles: Vec<_> = port.chain(self.named_helper_files()).chain(self.files_in_commands()).collect();
        let mut usual = USUAL_NAMES.iter().map(|name| self.path(name.as_ref()));
        usual.find(|file| files::is_file(file) && !with_other_roles.contains(file))
    }

    pub(super) fn reference(&self, class: Option<&Class>) -> Result<Option<Reference>> {
        let ReferenceTable { path, function, params, generator } = &self.table.reference;
        let path = match (path, self.reference_file()) {
            (Some(named), _) => self.existing(named)?,
            (None, Some(found)) => found,
            (None, None) => {
                let keys = params.keys().map(|name| name.span());
                let mut keys =
                    keys.chain(function.iter().map(|it| it.span())).chain(generator.iter().map(|it| it.span()));
                let why = "there is no reference: set `reference.path`, or put brute.rs, .cpp or .py beside this file";
                return keys.next().map_or(Ok(None), |key| Err(self.error(key, why)));
            }
        };
        Ok(Some(Reference {
            path,
            function: self.rust_path(function)?,
            constraints: self.narrower_constraints(class)?,
            generator: self.optional_helper(generator)?,
        }))
    }

    fn narrower_constraints(&self, class: Option<&Class>) -> Result<Option<Constraints>> {
        let tighter = &self.table.reference.params;
        let Some(first) = tighter.keys().next() else { return Ok(None) };
        let params = class.map_or(&[][..], |class| &class.signature.params);
        let mut declared: Vec<Declared> = self.table.params.iter().map(|param| param.as_ref().clone()).collect();
        for (name, bounds) in tighter {
            let index = params.iter().position(|param| param.name == *name.as_ref());
            let index = index.ok_or_else(|| self.error(name.span(), &format!("no parameter is called `{name}`")))?;
            declared[index] = declared[index].narrowed(bounds);
        }
        let constraints = Constraints::new(params, &declared, &self.conditions());
        constraints.map(Some).map_err(|(_, why)| self.error(first.span(), &format!("the reference's bounds: {why}")))
    }
}
