//! Reads which of a bundle's functions rustc compiled.

use super::ir::{Module, Sharing};
use super::{Attempt, BUNDLE_FILE};
use crate::diagnostic::{Result, fault};
use crate::rust::shake::Instances;

impl Attempt {
    /// For a text that was laid out as a probe, and that compiles.
    pub fn instances(&self) -> Result<Instances> {
        let (keywords, mut instances) = (&self.emitted.keywords, Instances::default());
        for (name, line) in
            Module::read(self.ir.as_deref().unwrap_or_default(), Sharing::Own)?.functions_in(BUNDLE_FILE)
        {
            // Its position is that of its first word, which may be `pub`.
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
