//! Tracks the result of `type_name` through a function, to see whether it flows anywhere but into a panic's message.
//! Type names change in a bundle, and the comparison tolerates that only in such a message.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Instruction, InstructionId, LlvmBody, LlvmOperand, Local};
use super::messages::{called_path, globals, is_panic};

/// Returns whether the instruction at `position` calls `type_name`, and the result is used only in a panic's message.
pub fn is_only_for_a_panic(body: &LlvmBody<'_>, position: InstructionId) -> bool {
    let call = body.at(position);
    let is_call =
        |operand: LlvmOperand<'_>| matches!(operand, LlvmOperand::Global(name) if name.contains("3any9type_name"));
    if !call.callee().is_some_and(is_call)
        || !called_path(call).is_some_and(|path| path.starts_with("core::any::type_name::<"))
    {
        return false;
    }
    let Some(name) = call.result else { return false };
    let mut flow = Flow { body, users: FxHashMap::default(), sources: FxHashMap::default() };
    for instruction in body.blocks.iter().flatten() {
        flow.sources.extend(instruction.result.map(|result| (result, instruction)));
        for local in locals(&instruction.operands) {
            flow.users.entry(local).or_default().push(instruction);
        }
    }
    let (mut reached, mut pending) = (FxHashSet::from_iter([name]), vec![name]);
    while let Some(holder) = pending.pop() {
        for user in flow.users.get(&holder).into_iter().flatten() {
            match flow.passed_on(user, holder) {
                Passed::To(next) if reached.insert(next) => pending.push(next),
                Passed::To(_) | Passed::Nowhere => {}
                Passed::Elsewhere => return false,
            }
        }
    }
    true
}

struct Flow<'b, 't> {
    body: &'b LlvmBody<'t>,
    users: FxHashMap<Local, Vec<&'b Instruction<'t>>>,
    sources: FxHashMap<Local, &'b Instruction<'t>>,
}

enum Passed {
    To(Local),
    Nowhere,
    /// The type's name escapes from the function, or reaches an instruction that is not understood.
    Elsewhere,
}

impl Flow<'_, '_> {
    /// Returns where the instruction `user` passes `holder`, a local that holds the type's name or points to it.
    fn passed_on(&self, user: &Instruction<'_>, holder: Local) -> Passed {
        let into_slot = |pointer: Option<Local>| {
            pointer.and_then(|pointer| self.slot_of(pointer)).map_or(Passed::Elsewhere, Passed::To)
        };
        let into_result = || user.result.map_or_else(|| into_slot(locals(&user.operands).next()), Passed::To);
        match user.opcode() {
            "extractvalue" | "getelementptr" | "load" => into_result(),
            "store" => match locals(&user.operands).collect::<Vec<_>>()[..] {
                [value, pointer] if value == holder => into_slot(Some(pointer)),
                // The store writes another value into the memory that holds the type's name, so the name does not
                // escape.
                [_, _] => Passed::Nowhere,
                [_] if self.slot_of(holder).is_some() && !stores_a_local(user) => Passed::Nowhere,
                _ => Passed::Elsewhere,
            },
            _ => match called_path(user) {
                Some(path) if is_panic(&path) || path.starts_with("llvm.lifetime.") => Passed::Nowhere,
                Some(path) if path.starts_with("llvm.memcpy.") && globals(user).count() == 1 => into_result(),
                Some(path) if builds_message(&path) => into_result(),
                _ => Passed::Elsewhere,
            },
        }
    }

    /// Returns the stack slot that a pointer points into.
    fn slot_of(&self, mut pointer: Local) -> Option<Local> {
        for _ in 0..self.body.slots.len() {
            if self.body.slots[pointer].is_some() {
                return Some(pointer);
            }
            let is_offset =
                |source: &&&Instruction<'_>| source.opcode() == "getelementptr" && globals(source).next().is_none();
            let source = self.sources.get(&pointer).filter(is_offset)?;
            pointer = locals(&source.operands).next()?;
        }
        None
    }
}

fn builds_message(path: &str) -> bool {
    path.starts_with("<core::fmt::rt::Argument>::new_") || path.starts_with("<core::fmt::Arguments>::new")
}

fn stores_a_local(store: &Instruction<'_>) -> bool {
    let value = store.operands.split(|operand| *operand == LlvmOperand::Word(",")).next().unwrap_or_default();
    locals(value).next().is_some()
}

fn locals(operands: &[LlvmOperand<'_>]) -> impl Iterator<Item = Local> {
    operands.iter().filter_map(|operand| if let LlvmOperand::Local(local) = operand { Some(*local) } else { None })
}
