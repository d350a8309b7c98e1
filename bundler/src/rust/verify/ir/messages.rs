//! Recognises the source locations and source text that panics and `dbg!` print. The comparison skips them, since no
//! bundle has the same ones as the project.

use super::body::{Instruction, InstructionId, LlvmBody, LlvmOperand};
use super::module::{Image, LlvmDefinition, Symbol};
use super::{symbol, words};

impl<'t> Image<'t> {
    /// Returns the bytes of a private constant that contains exactly one string literal.
    pub(super) fn string(&self, constant: Symbol<'t>) -> Option<Vec<u8>> {
        let Some(LlvmDefinition::Data(text)) = constant.definition else { return None };
        let mut strings = words::split(text).filter(|word| word.starts_with('"'));
        let only = strings.next().filter(|_| text.starts_with("private ") && strings.next().is_none())?;
        Some(words::unescape(only))
    }

    /// Returns whether a constant is a `panic::Location`: a pointer to a file's name, its length, a line and a column.
    pub(super) fn is_location(&self, constant: Symbol<'t>) -> bool {
        let (Some(numbers), [file]) = (self.string(constant), &self.mentioned_by(constant)[..]) else { return false };
        let (Some(file), 12 | 16) = (self.string(*file), numbers.len()) else { return false };
        let length = numbers[..numbers.len() - 8].iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
        // A location's file name ends in a NUL byte that the length leaves out, unlike that of a `(&str, u32, u32)`.
        if self.ends_file_names_in_zero() {
            file.split_last().is_some_and(|(&last, name)| last == 0 && name.len() == length)
        } else {
            file.ends_with(b".rs") && file.len() == length
        }
    }

    /// Returns whether the rustc that wrote this IR ends the file name of a `panic::Location` with a NUL byte, as Rust
    /// does since 1.89.
    pub(super) fn ends_file_names_in_zero(&self) -> bool {
        let minor = |node: &&str| node.split_once("\"rustc version 1.")?.1.split('.').next()?.parse::<u32>().ok();
        self.modules[0].metadata.iter().find_map(minor).is_none_or(|minor| minor >= 89)
    }

    /// Returns whether the program can inspect a panic's payload, in which case the payload's exact text and type
    /// matter.
    pub(super) fn reads_panics(&self) -> bool {
        let may_read = |name: &&str| name.contains("3Any") || name.contains("Panic");
        self.defined_names().filter(may_read).map(symbol::path).any(|path| {
            let is_of_any =
                path.starts_with("<dyn core::any::Any") || path.starts_with("<alloc::boxed::Box<dyn core::any::Any");
            let downcasts = is_of_any && (path.contains(">::is::<") || path.contains(">::downcast"));
            downcasts || path.contains("std::panic::PanicHookInfo")
        })
    }

    /// Erases the message of each failed `assert!`. It quotes the condition, as in "assertion failed: a", whose paths
    /// and spacing may differ in a bundle.
    pub(super) fn erase_assertion_texts(&self, body: &mut LlvmBody<'t>, module: usize) {
        for instruction in body.blocks.iter_mut().flatten() {
            let Some(LlvmOperand::Global(name)) = instruction.callee() else { continue };
            if !name.contains("9panicking5panic") || symbol::path(name) != "core::panicking::panic" {
                continue;
            }
            let text = globals(instruction).nth(1).and_then(|text| self.string(self.resolve(module, text)));
            if text.is_some_and(|text| text.starts_with(b"assertion failed: ")) {
                instruction.operands = vec![LlvmOperand::Word("failed assertion")];
            }
        }
    }
}

/// Rewrites every call that starts a panic to one form. Each edition lowers `panic!` to its own functions, and passes
/// them a plain message in its own way.
pub fn erase_panic_forms(body: &mut LlvmBody<'_>) {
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
            instruction.operands = vec![LlvmOperand::Word("panic")];
        }
    }
}

/// Returns whether the instruction at `position` helps to build a message for a panic or for stderr.
pub fn goes_to_stderr(body: &LlvmBody<'_>, position: InstructionId) -> bool {
    printer_after(body, position).is_some_and(|path| is_panic(&path) || path == "std::io::stdio::_eprint")
}

/// Returns the path of the first function that is called from `position` on, skipping LLVM intrinsics and the calls
/// that build `fmt::Arguments`.
fn printer_after(body: &LlvmBody<'_>, mut position: InstructionId) -> Option<String> {
    // Fewer instructions than this come between the use of a message's text and the call that prints it.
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
    if let LlvmOperand::Global(name) = instruction.callee()? { Some(symbol::path(name)) } else { None }
}

pub(super) fn globals<'t>(instruction: &Instruction<'t>) -> impl Iterator<Item = &'t str> {
    instruction
        .operands
        .iter()
        .filter_map(|operand| if let LlvmOperand::Global(name) = operand { Some(*name) } else { None })
}
