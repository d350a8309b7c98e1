//! Reads which of a bundle's functions rustc compiled.

use super::ir::{Module, Sharing};
use super::{Attempt, BUNDLE_FILE};
use crate::diagnostic::{Result, fault};
use crate::rust::shake::Instances;

impl Attempt {
    /// Returns the functions that rustc instantiated. The attempt's text must come from `emit::probe`, and must
    /// compile.
    pub fn instances(&self) -> Result<Instances> {
        let (keywords, mut instances) = (&self.emitted.keywords, Instances::default());
        for (name, line) in
            Module::read(self.ir.as_deref().unwrap_or_default(), Sharing::Own)?.functions_in(BUNDLE_FILE)
        {
            // A function's debug line is that of its first word, which may be a `pub` on a line before its `fn`
            // keyword.
            let next = keywords.get(keywords.partition_point(|keyword| keyword.line < line));
            instances.written.extend(next.map(|keyword| (keyword.id, name.clone())));
            instances.names.insert(name);
        }
        if instances.names.is_empty() {
            return Err(fault!("rustc did not say which functions it compiled"));
        }
        Ok(instances)
    }
}
