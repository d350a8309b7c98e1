//! `Wrapping`, whose operators are the `wrapping_` methods of its number.

use super::{Lowered, Lowerer, Value};
use crate::port::ty::{Access, Std, U32};

impl<'p> Lowerer<'p> {
    /// `method` is that of the operator's trait.
    pub(super) fn wrapping(&mut self, method: &str, operands: Vec<Value<'p>>) -> Lowered<Value<'p>> {
        let ty = operands[0].ty.peeled().clone();
        let mut numbers = Vec::new();
        for operand in operands {
            let operand = self.referent(operand)?;
            numbers.push(self.unwrapped_number(operand)?);
        }
        if method.starts_with("sh") {
            numbers[1] = self.cast(numbers[1].clone(), &U32)?;
        }
        let cannot_overflow = method == "not" || method.starts_with("bit");
        let name = if cannot_overflow { method.to_owned() } else { format!("wrapping_{method}") };
        let result = self.standard_method(&name, numbers, &ty.argument(0))?;
        self.wrapped(result, &ty)
    }

    /// Any other value stays as it is.
    pub(super) fn unwrapped_number(&mut self, value: Value<'p>) -> Lowered<Value<'p>> {
        if value.ty.is(Std::Wrapping) { self.field(value, "0", Access::Shared) } else { Ok(value) }
    }
}
