//! Finds why two symbols differ, and which line of the program's own source to report.

use super::{Locations, Pair, Walk};
use crate::rust::verify::ir::module::{Image, LlvmDefinition, Symbol};
use crate::rust::verify::ir::{SourceLine, floats, symbol};

/// Why a symbol differs between the project and the bundle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    Code,
    /// The code uses the name of a type, which changes when crates become modules.
    TypeName,
    /// The code uses a file name or a line number.
    Position,
    /// A `no_std` crate calls a trait's method on a float, and in the bundle the standard library's method wins.
    FloatMethod,
    /// Only one of the two programs exports the symbol to the linker.
    OneSided,
}

/// One difference between two programs, located at the line where one of the program's own functions does or uses
/// something that differs.
#[derive(Clone, Debug)]
pub struct IrMismatch {
    pub function: String,
    pub expected_at: Option<SourceLine>,
    pub found_at: Option<SourceLine>,
    pub cause: Cause,
    /// The names of the crates that the differing symbol's path mentions.
    pub crates: Vec<String>,
}

impl<'t> Walk<'_, 't> {
    pub(super) fn cause_of(&self, pair: &Pair<'t>) -> Cause {
        let user = pair
            .user
            .as_ref()
            .map(|(user, _)| &**user)
            .filter(|_| matches!(pair.expected.definition, Some(LlvmDefinition::Data(_))));

        if symbol::path(user.unwrap_or(pair).expected.name).starts_with("core::any::type_name") {
            Cause::TypeName
        } else if self.names_bundle_file(pair.found) {
            Cause::Position
        } else if floats::takes_standard_method((self.expected, pair.expected), (self.found, pair.found)) {
            Cause::FloatMethod
        } else {
            Cause::Code
        }
    }

    /// Records a mismatch at the nearest of the program's own functions: `pair` itself, or one that the walk went
    /// through to reach it.
    pub(super) fn report(&mut self, pair: &Pair<'t>, locations: Locations, cause: Cause) {
        let chain = std::iter::successors(Some((pair, locations)), |(pair, _)| {
            pair.user.as_ref().map(|(user, at)| (&**user, *at))
        });
        let own = chain.into_iter().find(|(pair, _)| self.expected.own_line(pair.expected).is_some());
        let (blamed, locations) = own.unwrap_or((pair, locations));
        let line_in = |image: &Image<'t>, function: Symbol<'t>, location: Option<usize>| {
            location.and_then(|node| image.own_line_at(function.module, node)).or_else(|| image.own_line(function))
        };
        self.mismatches.push(IrMismatch {
            function: symbol::path(blamed.expected.name),
            expected_at: line_in(self.expected, blamed.expected, locations.0),
            found_at: line_in(self.found, blamed.found, locations.1),
            cause,
            crates: symbol::crates_in(&symbol::path(pair.expected.name)).map(str::to_owned).collect(),
        });
    }

    pub(super) fn report_one_sided(
        &mut self,
        root: Symbol<'t>,
        expected_at: Option<SourceLine>,
        found_at: Option<SourceLine>,
    ) {
        let function = symbol::path(root.name);
        self.mismatches.push(IrMismatch {
            function,
            expected_at,
            found_at,
            cause: Cause::OneSided,
            crates: Vec::new(),
        });
    }
}
