//! Compares two LLVM functions in lockstep. They are the same if every path runs the same instructions, whatever the
//! names of their locals and the order of their blocks.

use index_vec::IndexVec;
use rustc_hash::FxHashSet;

use super::body::{ENTRY, InstructionId, LlvmBody, LlvmOperand, Local};
use super::module::Module;
use super::words;

/// A function's body, and the module that defines its struct types.
#[derive(Clone, Copy)]
pub struct ComparedFunction<'a, 't> {
    pub body: &'a LlvmBody<'t>,
    pub module: &'a Module<'t>,
}

/// Two symbols that the compared functions use in the same place. The functions are equal only if these are too.
pub struct Obligation<'t> {
    pub names: (&'t str, &'t str),
    /// The instruction in each function that mentions the symbol.
    pub at: (InstructionId, InstructionId),
}

/// A callback that returns whether two words of IR are equivalent, which they can be without being equal.
pub type WordsAgree<'a> = dyn FnMut(&str, &str) -> bool + 'a;

/// Compares two functions, and returns the pairs of symbols that must also be equal. The error holds the first
/// instructions that differ, or `None` if the signatures do.
pub fn compare<'t>(
    a: ComparedFunction<'_, 't>,
    b: ComparedFunction<'_, 't>,
    words_agree: &mut WordsAgree<'_>,
) -> Result<Vec<Obligation<'t>>, Option<(InstructionId, InstructionId)>> {
    let unpaired = |side: ComparedFunction<'_, '_>| side.body.slots.iter().map(|_| None).collect();
    let mut lockstep = Lockstep {
        a,
        b,
        partners: (unpaired(a), unpaired(b)),
        obligations: Vec::new(),
        at: (ENTRY, ENTRY),
        words_agree,
    };
    if !lockstep.operands_agree(&a.body.header, &b.body.header) {
        return Err(None);
    }
    let (mut pending, mut seen) = (vec![(ENTRY, ENTRY)], FxHashSet::default());
    while let Some(start) = pending.pop() {
        lockstep.at = match (a.body.next_effect(start.0), b.body.next_effect(start.1)) {
            (Some(ours), Some(theirs)) => (ours, theirs),
            (None, None) => continue,
            _ => return Err(Some(start)),
        };
        if seen.insert(lockstep.at) && !lockstep.step(&mut pending) {
            return Err(Some(lockstep.at));
        }
    }
    Ok(lockstep.obligations)
}

type Partners = IndexVec<Local, Option<Local>>;

struct Lockstep<'a, 't, 'e> {
    a: ComparedFunction<'a, 't>,
    b: ComparedFunction<'a, 't>,
    /// The one-to-one pairing of the two functions' locals, in both directions.
    partners: (Partners, Partners),
    obligations: Vec<Obligation<'t>>,
    at: (InstructionId, InstructionId),
    words_agree: &'a mut WordsAgree<'e>,
}

impl<'t> Lockstep<'_, 't, '_> {
    /// Returns whether the two current instructions agree, and adds their successors to `pending`.
    fn step(&mut self, pending: &mut Vec<(InstructionId, InstructionId)>) -> bool {
        let (a, b) = (self.a.body, self.b.body);
        let (ours, theirs) = (a.at(self.at.0), b.at(self.at.1));
        let results_agree = match (ours.result, theirs.result) {
            (Some(ours), Some(theirs)) => self.locals_agree(ours, theirs),
            (ours, theirs) => ours == theirs,
        };
        if !results_agree || !self.operands_agree(&ours.operands, &theirs.operands) {
            return false;
        }
        match (ours.unwind, theirs.unwind) {
            (Some(ours), Some(theirs)) => pending.push(((ours, 0), (theirs, 0))),
            (None, None) => {}
            _ => return false,
        }
        match (a.after(self.at.0), b.after(self.at.1)) {
            (Some(ours), Some(theirs)) => pending.push((ours, theirs)),
            (None, None) if ours.targets.len() == theirs.targets.len() => {
                pending.extend(
                    ours.targets.iter().zip(&theirs.targets).rev().map(|(&ours, &theirs)| ((ours, 0), (theirs, 0))),
                );
            }
            _ => return false,
        }
        true
    }

    fn operands_agree(&mut self, ours: &[LlvmOperand<'t>], theirs: &[LlvmOperand<'t>]) -> bool {
        ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(&ours, &theirs)| self.operand_agrees(ours, theirs))
    }

    fn operand_agrees(&mut self, ours: LlvmOperand<'t>, theirs: LlvmOperand<'t>) -> bool {
        match (ours, theirs) {
            (LlvmOperand::Word(ours), LlvmOperand::Word(theirs)) => (self.words_agree)(ours, theirs),
            (LlvmOperand::Local(ours), LlvmOperand::Local(theirs)) => self.locals_agree(ours, theirs),
            (LlvmOperand::Type(ours), LlvmOperand::Type(theirs)) => {
                types_agree((self.a.module, ours), (self.b.module, theirs))
            }
            (LlvmOperand::Global(ours), LlvmOperand::Global(theirs)) => {
                self.obligations.push(Obligation { names: (ours, theirs), at: self.at });
                true
            }
            _ => false,
        }
    }

    fn locals_agree(&mut self, ours: Local, theirs: Local) -> bool {
        if self.partners.0[ours].is_some() || self.partners.1[theirs].is_some() {
            return self.partners.0[ours] == Some(theirs);
        }
        (self.partners.0[ours], self.partners.1[theirs]) = (Some(theirs), Some(ours));
        match (&self.a.body.slots[ours], &self.b.body.slots[theirs]) {
            (Some(ours), Some(theirs)) => self.operands_agree(ours, theirs),
            (ours, theirs) => ours == theirs,
        }
    }
}

/// Returns whether two struct types have the same fields, whatever their names.
pub fn types_agree((a, ours): (&Module<'_>, &str), (b, theirs): (&Module<'_>, &str)) -> bool {
    let (Some(ours), Some(theirs)) = (a.types.get(ours), b.types.get(theirs)) else { return false };
    let agree = |(ours, theirs): (&str, &str)| {
        if ours.starts_with('%') { types_agree((a, ours), (b, theirs)) } else { ours == theirs }
    };
    words::split(ours).count() == words::split(theirs).count()
        && words::split(ours).zip(words::split(theirs)).all(agree)
}
