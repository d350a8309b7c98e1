//! Closures, and the locals that they own and borrow.

use rustc_hash::FxHashSet;

use super::{Block, LocalId, Op, walk_exprs};

/// A closure expression. Besides its captures, which it owns, its body may use enclosing locals, which it borrows.
#[derive(Clone, Debug, PartialEq)]
pub struct Closure {
    pub captures: Vec<LocalId>,
    pub params: Vec<LocalId>,
    pub body: Block,
}

impl Closure {
    /// Returns every local that the closure declares, including its captures, its parameters and those of nested
    /// closures.
    pub fn own_locals(&self) -> Vec<LocalId> {
        let mut own = [&self.captures[..], &self.params].concat();
        for statement in &self.body {
            statement.walk(&mut |inner| own.extend(inner.declared()));
        }
        walk_exprs(&self.body, &mut |expr| {
            if let Op::Closure(inner) = &expr.op {
                own.extend(inner.captures.iter().chain(&inner.params));
            }
        });
        own
    }

    /// Returns the closure's free variables: the enclosing locals that its body uses.
    pub fn free_locals(&self) -> Vec<LocalId> {
        let own: FxHashSet<LocalId> = self.own_locals().into_iter().collect();
        let mut free = Vec::new();
        walk_exprs(&self.body, &mut |expr| free.extend(expr.as_local().filter(|local| !own.contains(local))));
        free.sort_unstable();
        free.dedup();
        free
    }
}
