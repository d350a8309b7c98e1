//! The words after `if` in a table.

use super::Call;
use crate::port::lower::{Alphabet, Lowerer};
use crate::port::ty::{Int, Std, Ty};

impl<'p> Lowerer<'p> {
    pub(super) fn meets(&self, condition: &str, owner: &Ty, call: &Call<'_, 'p>) -> bool {
        let number = |test: fn(Int) -> bool| owner.int().is_some_and(test);
        let last = call.arg(call.args.len().clamp(1, 2) - 1);
        match condition {
            "signed" => number(|int| int.is_signed),
            "unsigned" => number(|int| !int.is_signed),
            // C++ does its arithmetic as Rust's wrapping methods do.
            "modular" => number(|int| !int.is_signed && !int.is_narrow()),
            "wide" => number(|int| int.bits > 64),
            "decimal" => last.integer() == Some(10),
            "ascii" => self.is_ascii(),
            "latin" => self.lessons.alphabet == Alphabet::Latin,
            "test" => self.is_char_test(&last),
            "short" => last.code().is_some_and(|code| code.is_literal()) || *last.ty.peeled() == Ty::Char,
            "deque" => owner.is(Std::VecDeque),
            "unused" => *call.result == Ty::unit(),
            "owned" => !self.holds(call.result, |ty| {
                matches!(ty, Ty::Ref(..)).then_some(true).or(ty.is(Std::Error).then_some(false))
            }),
            "element" => *last.ty.peeled() == call.result.argument(0),
            "total" => self.is_total(&owner.argument(0)),
            "small" => !self.owns_heap(&owner.argument(0)),
            "text" => call.result.is_text(),
            "plain" => self.has_no_distinct_equals(&owner.argument(0)),
            _ => unreachable!("the tables have no condition `{condition}`"),
        }
    }

    /// Whether nothing can tell apart two values that compare as equal.
    fn has_no_distinct_equals(&self, ty: &Ty) -> bool {
        let has_own_order = |ty: &Ty| {
            let name = &self.facts.shapes.get(ty)?.record.name;
            self.program.hand_written("Ord", name).or(self.program.hand_written("PartialOrd", name)).map(|_| true)
        };
        !self.holds(ty, has_own_order)
    }
}
