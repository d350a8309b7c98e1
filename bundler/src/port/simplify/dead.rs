//! Removes the locals that are never read, but keeps the side effects of computing their values.

use super::PassContext;
use crate::port::analyse::{Census, has_side_effect};
use crate::port::ir::{Block, Expr, Function, LocalId, Op, Stmt, for_each_block, walk_exprs_mut};

pub fn run(function: &mut Function, context: &PassContext<'_>) -> bool {
    let types = &context.program.types;
    let census = Census::of(function, types);
    let mut is_declared = vec![false; function.locals.len()];
    for statement in &function.body {
        statement.walk(&mut |inner| {
            is_declared[inner.declared().map_or(0..0, |it| it.index()..it.index() + 1)]
                .fill(matches!(inner, Stmt::Let(..)))
        });
    }
    let locals = &function.locals;
    let is_unread = |local: LocalId| !census[local].is_read() && !types.has_destructor(&locals[local].ty);
    let is_dead = |local: LocalId| is_declared[local.index()] && is_unread(local);
    let is_in_dead = |place: &Expr| place.is_path() && place.base().as_local().is_some_and(is_dead);
    let mut has_changed = false;
    for_each_block(&mut function.body, &mut |block| {
        for statement in std::mem::take(block) {
            let left = match statement {
                Stmt::Let(local, value) if is_dead(local) => value,
                Stmt::Assign(place, value) | Stmt::Update(_, place, value) if is_in_dead(&place) => Some(value),
                Stmt::Assign(place, value) if place.is_path() && value.read_place() == Some(&place) => None,
                Stmt::Drop(place) if is_in_dead(&place) => None,
                Stmt::Eval(Expr { op: Op::Print(_), args, .. }) if args.is_empty() => None,
                Stmt::Eval(value) if !has_side_effect(&value) => Some(value),
                other => {
                    block.push(other);
                    continue;
                }
            };
            block.extend(left.into_iter().flat_map(discard));
            has_changed = true;
        }
    });
    walk_exprs_mut(&mut function.body, &mut |expr| {
        let Op::Closure(closure) = &mut expr.op else { return };
        let is_unused = |(&capture, value): (&LocalId, &Expr)| {
            census[capture].mentions + census[capture].drops == 0 && is_unread(capture) && !value.any(has_side_effect)
        };
        if let Some(index) = closure.captures.iter().zip(&expr.args).position(is_unused) {
            closure.captures.remove(index);
            expr.args.remove(index);
            has_changed = true;
        }
    });
    has_changed
}

/// Returns statements that keep only the side effects of an expression whose value is unused.
pub fn discard(expr: Expr) -> Block {
    if has_side_effect(&expr) {
        return vec![Stmt::Eval(expr)];
    }
    let Expr { op, mut args, .. } = expr;
    if op != Op::Conditional {
        return args.into_iter().flat_map(discard).collect();
    }
    let [condition, then, otherwise] = [0, 1, 2].map(|index| args[index].take());
    match (discard(then), discard(otherwise)) {
        (then, otherwise) if then.is_empty() && otherwise.is_empty() => discard(condition),
        (then, otherwise) => vec![Stmt::If(condition, then, otherwise)],
    }
}
