//! Turns the last copy of a closure into a move. Closures are copied by default since they may be `Copy`, but one may
//! also own a vector, which is costly to copy.

use rustc_hash::FxHashSet;

use super::{PassContext, PassStage};
use crate::port::ir::{Expr, Function, LocalId, Op, Stmt, Types, walk_exprs};

pub fn run(function: &mut Function, context: &PassContext<'_>) -> bool {
    let types = &context.program.types;
    let mut has_copy = false;
    walk_exprs(&function.body, &mut |expr| has_copy |= is_costly_copy(expr, types));
    if !has_copy || context.stage == PassStage::Structure {
        return false;
    }
    // A local that is borrowed, or used by another closure, is never known to be dead. A borrow that only calls the
    // closure does not count, since the call keeps no reference.
    let mut shared = FxHashSet::default();
    let mut borrows: Vec<LocalId> = Vec::new();
    walk_exprs(&function.body, &mut |expr| match &expr.op {
        Op::Borrow(_) => borrows.extend(expr.args[0].base().as_local()),
        Op::Closure(closure) => shared.extend(closure.free_locals()),
        _ => {}
    });
    walk_exprs(&function.body, &mut |expr| {
        let callee = expr.args.first().filter(|it| expr.op == Op::CallClosure && matches!(it.op, Op::Borrow(_)));
        if let Some(index) =
            callee.and_then(|it| borrows.iter().position(|&local| it.args[0].base().op == Op::Local(local)))
        {
            borrows.swap_remove(index);
        }
    });
    shared.extend(borrows);
    last_uses(&mut function.body, &mut FxHashSet::default(), &shared, types)
}

fn is_costly_copy(expr: &Expr, types: &Types) -> bool {
    expr.op == Op::Copy && expr.args[0].as_local().is_some() && types.owns_heap(&expr.ty)
}

/// Turns last copies into moves by a backward liveness scan, and returns whether any changed. On entry `live` has the
/// locals that are live after the block, and on return those live before it.
fn last_uses(block: &mut [Stmt], live: &mut FxHashSet<LocalId>, shared: &FxHashSet<LocalId>, types: &Types) -> bool {
    let mut has_changed = false;
    for statement in block.iter_mut().rev() {
        if let Stmt::Loop(..) = statement {
            let mut own = FxHashSet::default();
            statement.walk(&mut |inner| own.extend(inner.declared()));
            walk_exprs(std::slice::from_ref(statement), &mut |expr| {
                live.extend(expr.as_local().filter(|it| !own.contains(it)))
            });
        }
        let after = live.clone();
        for inner in statement.blocks_mut() {
            let mut own = after.clone();
            has_changed |= last_uses(inner, &mut own, shared, types);
            live.extend(own);
        }
        // In `f = pass(f)`, later uses of `f` see the new value, so the operand is the old value's last use.
        let replaced = if let Stmt::Assign(place, _) = &*statement { place.as_local() } else { None };
        let mut mentioned = Vec::new();
        statement.exprs().for_each(|expr| expr.walk(&mut |node| mentioned.extend(node.as_local())));
        let is_last = |local: LocalId| {
            let count = mentioned.iter().filter(|&&it| it == local).count();
            let is_dead = if replaced == Some(local) { count == 2 } else { count == 1 && !live.contains(&local) };
            is_dead && !shared.contains(&local)
        };
        for expr in statement.exprs_mut() {
            has_changed |= take_last(expr, &is_last, types);
        }
        live.extend(mentioned);
    }
    has_changed
}

/// Turns each costly copy in an expression into a move if it is the local's last use. Closure bodies are skipped, since
/// they may run again.
fn take_last(expr: &mut Expr, is_last: &impl Fn(LocalId) -> bool, types: &Types) -> bool {
    if is_costly_copy(expr, types) && expr.read_local().is_some_and(is_last) {
        expr.op = Op::Move;
        return true;
    }
    let mut has_changed = false;
    for arg in &mut expr.args {
        has_changed |= take_last(arg, is_last, types);
    }
    has_changed
}
