//! Closures, and the locals that they own and borrow.

use rustc_hash::FxHashSet;

use super::{Block, LocalId, Op, walk_exprs};

/// Its body may also name the locals around it, which it then borrows.
#[derive(Clone, Debug, PartialEq)]
pub struct Closure {
    pub captures: Vec<LocalId>,
    pub params: Vec<LocalId>,
    pub body: Block,
}

impl Closure {
    /// The locals that it declares, at any depth.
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

    /// The locals from outside that its body names.
    pub fn free_locals(&self) -> Vec<LocalId> {
        let own: FxHashSet<LocalId> = self.own_locals().into_iter().collect();
        let mut free = Vec::new();
        walk_exprs(&self.body, &mut |expr| free.extend(expr.as_local().filter(|local| !own.contains(local))));
        free.sort_unstable();
        free.dedup();
        free
    }
}
