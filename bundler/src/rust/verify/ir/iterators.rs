//! Lets `iter` match a borrowing `into_iter` in the comparison. In older editions, `into_iter` on an array or a boxed
//! slice borrows it, and edition migration rewrites the call to `iter`.

use super::body::{LlvmBody, LlvmOperand};
use super::strictness::Strictness;
use super::symbol;

/// Rewrites calls of `<&[T]>::into_iter` and of `<[T]>::iter` to one form, so that they compare equal.
pub fn unify_borrowing_calls(body: &mut LlvmBody<'_>, strictness: Strictness) {
    for instruction in body.blocks.iter_mut().flatten() {
        let Some(callee @ LlvmOperand::Global(name)) = instruction.callee() else { continue };
        if !name.contains("iter") || !borrows_elements(&symbol::path(name)) {
            continue;
        }
        instruction.operands.retain(|&operand| operand != callee);
        // `Strictness::Outline` also ignores the length, which an array has in its type and a slice in an argument.
        if strictness == Strictness::Outline {
            instruction.operands.retain(|operand| matches!(operand, LlvmOperand::Global(_) | LlvmOperand::Local(_)));
        }
        instruction.operands.insert(0, LlvmOperand::Word("iter"));
    }
}

fn borrows_elements(path: &str) -> bool {
    let is_into_iter =
        path.starts_with("<&[") && path.ends_with("] as core::iter::traits::collect::IntoIterator>::into_iter");
    is_into_iter || (path.starts_with("<[") && path.ends_with("]>::iter"))
}
