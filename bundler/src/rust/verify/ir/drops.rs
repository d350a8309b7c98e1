//! Finds the drops that do nothing but free memory. A change of edition may move those, and no program can observe it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{LlvmBody, LlvmOperand};
use super::module::{Identity, Image, LlvmDefinition, Symbol};
use super::symbol;

/// The path prefixes of the standard types whose `Drop` only frees memory. `Rc` and the guard types are not among them,
/// since their drops are observable.
const PLAIN_OWNERS: [&str; 11] = [
    "alloc::alloc::",
    "alloc::boxed::",
    "alloc::collections::",
    "alloc::raw_vec::",
    "alloc::string::String",
    "alloc::vec::",
    "core::array::",
    "core::option::Option",
    "core::result::Result",
    "hashbrown::",
    "std::collections::",
];

const GLUE: &str = "core::ptr::drop_in_place";
const DROP: &str = " as core::ops::drop::Drop>::drop";

pub struct SilentDrops<'i, 't> {
    image: &'i Image<'t>,
    known: FxHashMap<Identity<'t>, bool>,
}

impl<'i, 't> SilentDrops<'i, 't> {
    pub fn of(image: &'i Image<'t>) -> Self {
        Self { image, known: FxHashMap::default() }
    }

    /// Erases the calls of drops that only free memory from `body`, a function of `module`.
    pub fn erase_from(&mut self, body: &mut LlvmBody<'t>, module: usize) {
        for position in body.positions() {
            if let Some(LlvmOperand::Global(name)) = body.at(position).callee()
                && self.is_silent(self.image.resolve(module, name))
            {
                body.at_mut(position).erase();
            }
        }
    }

    fn is_silent(&mut self, function: Symbol<'t>) -> bool {
        if let Some(&known) = self.known.get(&function.key()) {
            return known;
        }
        let path = symbol::path(function.name);
        let is_silent = (is_glue(&path) || path.ends_with(DROP)) && self.reaches_only_silent_code(function);
        *self.known.entry(function.key()).or_insert(is_silent)
    }

    fn reaches_only_silent_code(&self, function: Symbol<'t>) -> bool {
        let (mut pending, mut seen) = (vec![function], FxHashSet::default());
        while let Some(next) = pending.pop() {
            if seen.insert(next.key()) {
                if !self.is_silent_itself(next) {
                    return false;
                }
                pending.extend(self.image.mentioned_by(next));
            }
        }
        true
    }

    fn is_silent_itself(&self, function: Symbol<'t>) -> bool {
        let path = symbol::path(function.name);
        let is_plain = |part: &str| PLAIN_OWNERS.iter().any(|owner| part.starts_with(owner));
        match function.definition {
            Some(LlvmDefinition::Data(_)) => true,
            _ if path.contains(DROP) && !is_plain(path.trim_start_matches('<')) => false,
            // A drop that reaches the program's own code, such as a global allocator, may do more than free memory.
            Some(LlvmDefinition::Function(_)) if self.image.own_line(function).is_some() => false,
            Some(LlvmDefinition::Function(text)) => !self.calls_unknown_code(text, function.module),
            None if is_glue(&path) || path.contains(DROP) => {
                let is_harmless = |part: &str| is_plain(part) || is_glue(part) || part == "core::ops::drop::Drop";
                !path.contains("dyn ") && symbol::paths_in(&path).all(is_harmless)
            }
            None => true,
        }
    }

    fn calls_unknown_code(&self, function: &'t str, module: usize) -> bool {
        let Ok(body) = LlvmBody::read(function, &self.image.modules[module]) else { return true };
        body.blocks
            .iter()
            .flatten()
            .any(|instruction| matches!(instruction.callee(), Some(LlvmOperand::Local(_) | LlvmOperand::Word(_))))
    }
}

pub fn is_glue(path: &str) -> bool {
    path.starts_with(GLUE) || path.starts_with("core::ptr::drop_glue")
}
