//! Why some code has no translation.

use crate::diagnostic::{Diagnostic, fault};
use crate::origins::Origins;

/// The place is an offset in the flattened program.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// It completes "cannot translate ...".
    pub what: String,
    pub help: String,
    pub offset: Option<usize>,
}

impl Refusal {
    pub fn new(what: impl Into<String>, help: impl Into<String>) -> Self {
        Self { what: what.into(), help: help.into(), offset: None }
    }

    /// Sets the place, unless a more exact one is already known.
    pub fn at(self, offset: usize) -> Self {
        Self { offset: self.offset.or(Some(offset)), ..self }
    }

    /// At its place in the user's files.
    pub fn explained(self, flattened: &str, origins: &Origins) -> Diagnostic {
        let place = self.offset.and_then(|offset| {
            let before = flattened.get(..offset)?;
            let line = before.rsplit('\n').next()?;
            origins.place((before.matches('\n').count() as u32 + 1, line.chars().count() as u32))
        });
        fault!("cannot translate {}", self.what).at(place).help(self.help)
    }
}
