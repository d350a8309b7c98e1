//! Removes the code that has no effect from an LLVM function, so that two equivalent functions compare equal.

use index_vec::IndexVec;

use super::body::{Instruction, InstructionId, LlvmBody, LlvmOperand, Local};

impl LlvmBody<'_> {
    /// Erases unused values, dead stores, branches whose targets all lead to one place, and landing pads that only
    /// resume unwinding.
    pub fn simplify(&mut self) {
        let positions = self.positions();
        loop {
            let mut has_changed = false;
            for position in DeadCodeFinder::of(self).unneeded(&positions) {
                self.at_mut(position).erase();
                has_changed = true;
            }
            for &position in &positions {
                has_changed |= self.simplify_control_flow(position);
            }
            if !has_changed {
                return;
            }
        }
    }

    fn simplify_control_flow(&mut self, position: InstructionId) -> bool {
        let instruction = self.at(position);
        let destination = |&block| self.next_effect((block, 0));
        if let [first, rest @ ..] = &instruction.targets[..]
            && matches!(instruction.opcode(), "br" | "switch")
            && rest.iter().all(|other| destination(other) == destination(first))
        {
            self.at_mut(position).erase();
            return true;
        }
        let resumes =
            instruction.unwind.as_ref().and_then(destination).is_some_and(|pad| self.at(pad).opcode() == "resume");
        // The operand of `resume` is dropped, since it is always the panic that the landing pad caught.
        if instruction.opcode() == "resume" && instruction.operands.len() > 1 {
            self.at_mut(position).operands.truncate(1);
            return true;
        }
        if resumes {
            self.at_mut(position).unwind = None;
        }
        resumes
    }

    /// Reduces a function to its outline: the branches, computations and calls that it makes when nothing panics, and
    /// their constants. The layout and movement of data are erased, since they depend on what closures capture.
    pub fn reduce_to_outline(&mut self) {
        self.header.clear();
        for position in self.positions() {
            let instruction = self.at_mut(position);
            let constants = constants_of(instruction);
            let copies =
                matches!(instruction.callee(), Some(LlvmOperand::Global(name)) if name.starts_with("@llvm.memcpy"));
            let moves_data = match instruction.opcode() {
                "" | "getelementptr" | "extractvalue" | "trunc" | "zext" => true,
                "load" | "store" | "insertvalue" => constants.is_empty(),
                _ => copies && !constants.iter().skip(1).any(|constant| matches!(constant, LlvmOperand::Global(_))),
            };
            if moves_data {
                instruction.erase();
                continue;
            }
            // A comparison keeps its second word too, which is its predicate, as in `icmp slt`.
            let name_length = if matches!(instruction.opcode(), "icmp" | "fcmp") { 2 } else { 1 };
            instruction.operands.splice(name_length.., constants);
            (instruction.result, instruction.unwind) = (None, None);
        }
    }
}

/// Returns an instruction's constant operands: symbols and literals, other than sizes and alignments.
fn constants_of<'t>(instruction: &Instruction<'t>) -> Vec<LlvmOperand<'t>> {
    let is_constant = |index: usize| match instruction.operands[index] {
        LlvmOperand::Global(_) | LlvmOperand::Word("true" | "false" | "null") => true,
        LlvmOperand::Word(word) if word.starts_with(|c: char| c.is_ascii_digit() || c == '-') => {
            !matches!(instruction.operands[index - 1], LlvmOperand::Word("align" | "[" | "("))
        }
        _ => false,
    };
    (1..instruction.operands.len())
        .filter(|&index| is_constant(index))
        .map(|index| instruction.operands[index])
        .collect()
}

/// Finds the instructions that none of a function's side effects depend on.
struct DeadCodeFinder<'b, 't> {
    body: &'b LlvmBody<'t>,
    /// For each local, the instructions that assign it. A lowered `phi` has several.
    definitions: IndexVec<Local, Vec<InstructionId>>,
    /// For each stack slot that nothing is yet known to read, the stores into it.
    stores: IndexVec<Local, Vec<InstructionId>>,
    needed: rustc_hash::FxHashSet<InstructionId>,
}

impl<'b, 't> DeadCodeFinder<'b, 't> {
    fn of(body: &'b LlvmBody<'t>) -> Self {
        let none = || body.slots.iter().map(|_| Vec::new()).collect();
        Self { body, definitions: none(), stores: none(), needed: Default::default() }
    }

    fn unneeded(mut self, positions: &[InstructionId]) -> Vec<InstructionId> {
        for &position in positions {
            if let Some(result) = self.body.at(position).result {
                self.definitions[result].push(position);
            }
        }
        let mut pending = Vec::new();
        for &position in positions {
            let instruction = self.body.at(position);
            match written_address(instruction).and_then(|index| self.slot_behind(instruction.operands[index])) {
                Some(slot) => self.stores[slot].push(position),
                None if is_pure(instruction) => {}
                None => pending.push(position),
            }
        }
        while let Some(position) = pending.pop() {
            if self.needed.insert(position) {
                self.need_operands(self.body.at(position), &mut pending);
            }
        }
        positions.iter().copied().filter(|position| !self.needed.contains(position)).collect()
    }

    fn need_operands(&mut self, instruction: &Instruction<'t>, pending: &mut Vec<InstructionId>) {
        let only_addressed = written_address(instruction).or(base_address(instruction));
        for (index, &operand) in instruction.operands.iter().enumerate() {
            let LlvmOperand::Local(local) = operand else { continue };
            pending.extend(&self.definitions[local]);
            if let Some(slot) = self.slot_behind(operand).filter(|_| Some(index) != only_addressed) {
                pending.append(&mut self.stores[slot]);
            }
        }
    }

    /// Returns the stack slot that an address points into, if it is the slot itself or comes from it by
    /// `getelementptr`.
    fn slot_behind(&self, mut address: LlvmOperand<'t>) -> Option<Local> {
        loop {
            let LlvmOperand::Local(local) = address else { return None };
            if self.body.slots[local].is_some() {
                return Some(local);
            }
            let [definition] = self.definitions[local][..] else { return None };
            address = self.body.at(definition).operands[base_address(self.body.at(definition))?];
        }
    }
}

fn is_plain_access(instruction: &Instruction<'_>) -> bool {
    !matches!(instruction.operands.get(1), Some(LlvmOperand::Word("volatile" | "atomic")))
}

fn is_pure(instruction: &Instruction<'_>) -> bool {
    match instruction.opcode() {
        "getelementptr" | "extractvalue" | "insertvalue" | "trunc" | "zext" | "sext" | "ptrtoint" | "icmp"
        | "select" | "sub" | "add" | "xor" => true,
        "load" => is_plain_access(instruction),
        "landingpad" => instruction.operands.last() == Some(&LlvmOperand::Word("cleanup")),
        _ => false,
    }
}

/// Returns the index of the address among the operands of a plain `store T value, ptr address, align N`.
fn written_address(instruction: &Instruction<'_>) -> Option<usize> {
    match instruction.operands[..] {
        [
            LlvmOperand::Word("store"),
            ..,
            LlvmOperand::Word("ptr"),
            _,
            LlvmOperand::Word(","),
            LlvmOperand::Word("align"),
            _,
        ] if is_plain_access(instruction) => Some(instruction.operands.len() - 4),
        _ => None,
    }
}

/// Returns the index of the base pointer among the operands of `getelementptr T, ptr base, ..`.
fn base_address(instruction: &Instruction<'_>) -> Option<usize> {
    if instruction.opcode() != "getelementptr" {
        return None;
    }
    let is_base = |pair: &[LlvmOperand<'_>]| matches!(pair, [LlvmOperand::Word("ptr"), LlvmOperand::Local(_)]);
    instruction.operands.windows(2).position(is_base).map(|index| index + 1)
}
