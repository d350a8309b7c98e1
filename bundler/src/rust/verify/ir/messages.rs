//! The places and the source text that panics and `dbg!` print. No bundle has those of the project.

use super::body::{Body, Instruction, Operand, Position};
use super::module::{Definition, Image, Symbol};
use super::{symbol, words};

impl<'t> Image<'t> {
    /// The bytes of a constant that is one string.
    pub(super) fn string(&self, constant: Symbol<'t>) -> Option<Vec<u8>> {
        let Some(Definition::Data(text)) = constant.definition else { return None };
        let mut strings = words::split(text).filter(|word| word.starts_with('"'));
        let only = strings.next().filter(|_| text.starts_with("private ") && strings.next().is_none())?;
        Some(words::unescape(only))
    }

    /// Whether a constant is a `panic::Location`: a pointer to a file's name, its length, a line and a column.
    pub(super) fn is_location(&self, constant: Symbol<'t>) -> bool {
        let (Some(numbers), [file]) = (self.string(constant), &self.mentioned_by(constant)[..]) else { return false };
        let (Some(file), 12 | 16) = (self.string(*file), numbers.len()) else { return false };
        let length = numbers[..numbers.len() - 8].iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
        // The zero that the length leaves out tells it from a user's `(&str, u32, u32)`.
        if self.ends_file_names_in_zero() {
            file.split_last().is_some_and(|(&last, name)| last == 0 && name.len() == length)
        } else {
            file.ends_with(b".rs") && file.len() == length
        }
    }

    /// Since Rust 1.89.
    pub(super) fn ends_file_names_in_zero(&self) -> bool {
        let minor = |node: &&str| node.split_once("\"rustc version 1.")?.1.split('.').next()?.parse::<u32>().ok();
        self.modules[0].metadata.iter().find_map(minor).is_none_or(|minor| minor >= 89)
    }

    /// Whether the program can look at what a panic says, so that the very words and their type count.
    pub(super) fn reads_panics(&self) -> bool {
        let may_read = |name: &&str| name.contains("3Any") || name.contains("Panic");
        self.defined_names().filter(may_read).map(symbol::path).any(|path| {
            let is_of_any =
                path.starts_with("<dyn core::any::Any") || path.starts_with("<alloc::boxed::Box<dyn core::any::Any");
            let downcasts = is_of_any && (path.contains(">::is::<") || path.contains(">::downcast"));
            downcasts || path.contains("std::panic::PanicHookInfo")
        })
    }

    /// `assert!(a)` says "assertion failed: a", with the paths and the spacing of its source.
    pub(super) fn erase_assertion_texts(&self, body: &mut Body<'t>, module: usize) {
        for instruction in body.blocks.iter_mut().flatten() {
            let Some(Operand::Global(name)) = instruction.callee() else { continue };
            if !name.contains("9panicking5panic") || symbol::path(name) != "core::panicking::panic" {
                continue;
            }
            let text = globals(instruction).nth(1).and_then(|text| self.string(self.resolve(module, text)));
            if text.is_some_and(|text| text.starts_with(b"assertion failed: ")) {
                instruction.operands = vec![Operand::Word("failed assertion")];
            }
        }
    }
}

/// Each edition has its own functions for one `panic!`, and its own way to pass them a plain message.
pub fn erase_panic_forms(body: &mut Body<'_>) {
    let is_plain_message = |path: &str| {
        path.starts_with("<core::fmt::Arguments>::from_str") || path.starts_with("<core::fmt::Arguments>::new_const")
    };
    for position in body.positions() {
        if called_path(body.at(position)).is_some_and(|path| is_plain_message(&path))
            && printer_after(body, position).is_some_and(|path| is_panic(&path))
        {
            body.at_mut(position).erase();
        }
    }
    for instruction in body.blocks.iter_mut().flatten() {
        if called_path(instruction).is_some_and(|path| is_panic(&path)) {
            instruction.operands = vec![Operand::Word("panic")];
        }
    }
}

/// Whether the instruction at `position` is part of a message for standard error.
pub fn goes_to_standard_error(body: &Body<'_>, position: Position) -> bool {
    printer_after(body, position).is_some_and(|path| is_panic(&path) || path == "std::io::stdio::_eprint")
}

/// The first function that is called from `position` on, other than to put a message together.
fn printer_after(body: &Body<'_>, mut position: Position) -> Option<String> {
    // Fewer steps than this come between a message's text and its printing.
    const MAX_STEPS: usize = 64;
    for _ in 0..MAX_STEPS {
        if body.at(position).callee().is_some() {
            let path = called_path(body.at(position))?;
            if !path.starts_with("<core::fmt::Arguments>::") && !path.starts_with("llvm.") {
                return Some(path);
            }
        }
        position = body.after(position)?;
    }
    None
}

pub(super) fn is_panic(path: &str) -> bool {
    let name = path.split("::<").next().unwrap_or(path);
    name == "std::panicking::begin_panic"
        || name.strip_prefix("core::panicking::").is_some_and(|name| {
            matches!(
                name,
                "panic" | "panic_fmt" | "panic_display" | "panic_explicit" | "panic_str_2015" | "unreachable_display"
            )
        })
}

pub(super) fn called_path(instruction: &Instruction<'_>) -> Option<String> {
    if let Operand::Global(name) = instruction.callee()? { Some(symbol::path(name)) } else { None }
}

pub(super) fn globals<'t>(instruction: &Instruction<'t>) -> impl Iterator<Item = &'t str> {
    instruction
        .operands
        .iter()
        .filter_map(|operand| if let Operand::Global(name) = operand { Some(*name) } else { None })
}
