//! Removes each `Drop` statement that only frees memory, which C++ does anyway when the local's scope ends. The
//! statement stays if something may allocate before then, since freeing late would raise the peak memory.

use super::PassContext;
use crate::port::ir::{Block, Function, LocalId, Stmt};

pub fn run(function: &mut Function, context: &PassContext<'_>) -> bool {
    let mut remover = Remover { context, has_changed: false };
    remover.block(&mut function.body, &[], &mut Vec::new());
    remover.has_changed
}

struct Remover<'r> {
    context: &'r PassContext<'r>,
    has_changed: bool,
}

impl Remover<'_> {
    /// Removes the needless drops in a block. `outer` has an entry for each enclosing block: its locals, and whether
    /// its remaining statements may allocate.
    fn block(&mut self, block: &mut Block, opening: &[LocalId], outer: &mut Vec<(Vec<LocalId>, bool)>) {
        let has_drop = |it: &Stmt| {
            let mut found = false;
            it.walk(&mut |inner| found |= matches!(inner, Stmt::Drop(_)));
            found
        };
        let Some(first) = block.iter().position(has_drop) else { return };
        outer.push((opening.iter().copied().chain(block.iter().filter_map(Stmt::declared)).collect(), false));
        for index in (first..block.len()).rev() {
            if let Stmt::Drop(place) = &block[index] {
                let is_home =
                    |(locals, _): &(Vec<LocalId>, bool)| place.base().as_local().is_some_and(|it| locals.contains(&it));
                let home = outer.iter().rposition(is_home).unwrap_or(0);
                let is_repeated = index > 0 && block[index - 1] == block[index];
                let types = &self.context.program.types;
                let is_last = |it: &Stmt| matches!(it, Stmt::Drop(_) | Stmt::Return(_));
                let is_declared_here =
                    block.iter().any(|it| it.declared().is_some() && it.declared() == place.as_local());
                // C++ releases an `Rc` at the end of its block anyway, so an explicit drop there is redundant.
                let ends_anyway = types.needs_drop(&place.ty) && is_declared_here && block[index..].iter().all(is_last);
                let frees_in_time = place.is_path() && outer[home..].iter().any(|it| it.1);
                if !(types.has_destructor(&place.ty) || frees_in_time) || is_repeated || ends_anyway {
                    block.remove(index);
                    self.has_changed = true;
                }
                continue;
            }
            let opening = Vec::from_iter(block[index].declared());
            block[index].inner_blocks(&mut |inner| self.block(inner, &opening, outer));
            if let Some(own) = outer.last_mut() {
                own.1 = own.1 || self.context.calls.may_allocate(&block[index]);
            }
        }
        outer.pop();
    }
}
