//! Inlines each closure that the user did not bind to a variable at the places where it is called.

use rustc_hash::FxHashMap;

use super::PassContext;
use crate::port::analyse::Census;
use crate::port::ir::{
    Block, Closure, Expr, Function, Label, LocalId, LocalOrigin, Locals, Op, Stmt, for_each_block, walk_exprs_mut,
};
use crate::port::ty::Ty;

/// A closure with more statements than this is not inlined if it is called in several places.
const MOST_COPIED_STATEMENTS: usize = 4;

pub fn run(function: &mut Function, context: &PassContext<'_>) -> bool {
    let census = Census::of(function, &context.program.types);
    let mut calls: FxHashMap<LocalId, usize> = FxHashMap::default();
    for statement in &function.body {
        statement.walk(&mut |inner| {
            calls.extend(callee_of(inner).map(|callee| (callee, calls.get(&callee).map_or(1, |count| count + 1))))
        });
    }
    let Function { locals, next_label, body, .. } = function;
    let mut has_changed = false;
    for_each_block(body, &mut |block| {
        // Inlining a body adds calls and makes the call counts stale, so each run inlines only one closure.
        for index in (0..block.len()).rev() {
            let Stmt::Let(local, Some(Expr { op: Op::Closure(closure), .. })) = &block[index] else { continue };
            let count = calls.get(local).copied().unwrap_or(0);
            let is_only_called =
                count > 0 && count == census[*local].mentions && locals[*local].origin != LocalOrigin::User;
            if has_changed || !is_only_called || (count > 1 && size(closure) > MOST_COPIED_STATEMENTS) {
                continue;
            }
            let Stmt::Let(local, Some(Expr { op: Op::Closure(closure), args, .. })) = block.remove(index) else {
                return;
            };
            let mut later = block.split_off(index);
            for_each_block(&mut later, &mut |inner| {
                for statement in std::mem::take(inner) {
                    match callee_of(&statement) {
                        Some(callee) if callee == local => {
                            inline_call(statement, copy_of(&closure, locals, next_label), next_label.take_next(), inner)
                        }
                        _ => inner.push(statement),
                    }
                }
            });
            block.extend(closure.captures.iter().zip(args).map(|(&capture, value)| Stmt::Let(capture, Some(value))));
            block.extend(later);
            has_changed = true;
        }
    });
    has_changed
}

/// Returns the local that holds the called closure, if the statement is only that call, or a `let` of its result.
fn callee_of(statement: &Stmt) -> Option<LocalId> {
    let (Stmt::Let(_, Some(call)) | Stmt::Eval(call)) = statement else { return None };
    let callee = call.args.first().filter(|_| call.op == Op::CallClosure)?.borrowed_local()?;
    // An argument that borrows a temporary cannot become a `let` for the parameter, since the borrow would outlive the
    // temporary.
    let borrows_temporary = |arg: &Expr| {
        !arg.ty.is_scalar()
            && arg.any(|it| {
                matches!(it.op, Op::Borrow(_)) && it.args[0].base().op == Op::Temporary && !it.ty.peeled().is_scalar()
            })
    };
    (!call.args.iter().any(borrows_temporary)).then_some(callee)
}

fn size(closure: &Closure) -> usize {
    let mut count = 0;
    closure.body.iter().for_each(|statement| statement.walk(&mut |_| count += 1));
    count
}

/// Returns a copy of a closure with fresh locals and labels. The copy still refers to the original's captures.
fn copy_of(closure: &Closure, locals: &mut Locals, next_label: &mut Label) -> Closure {
    let mut copy = Closure { captures: Vec::new(), ..closure.clone() };
    let renamed: FxHashMap<LocalId, LocalId> =
        copy.own_locals().into_iter().map(|old| (old, locals.push(locals[old].clone()))).collect();
    let rename = |local: &mut LocalId| *local = renamed.get(local).copied().unwrap_or(*local);
    copy.params.iter_mut().for_each(rename);
    walk_exprs_mut(&mut copy.body, &mut |expr| match &mut expr.op {
        Op::Local(local) => rename(local),
        Op::Closure(inner) => inner.captures.iter_mut().chain(&mut inner.params).for_each(rename),
        _ => {}
    });
    let mut labels = FxHashMap::default();
    for_each_block(&mut copy.body, &mut |block| {
        for statement in block {
            statement.declared_mut().map(rename);
            if let Stmt::Block(label, _) | Stmt::Exit(label) = statement {
                *label = *labels.entry(*label).or_insert_with(|| next_label.take_next());
            }
        }
    });
    copy
}

fn inline_call(statement: Stmt, closure: Closure, end: Label, into: &mut Block) {
    let (result, call) = match statement {
        Stmt::Let(result, Some(call)) => (Some(Expr::local(result, call.ty.clone())), call),
        Stmt::Eval(call) => (None, call),
        _ => unreachable!("`callee_of` knows only these"),
    };
    let is_kept = |(_, value): &(LocalId, Expr)| !value.ty.is_erased() || value.ty == Ty::Never;
    let params = closure.params.into_iter().zip(call.args.into_iter().skip(1)).filter(is_kept);
    let mut body: Block = params.map(|(param, value)| Stmt::Let(param, Some(value))).chain(closure.body).collect();
    replace_returns(&mut body, result.as_ref(), end);
    into.extend(result.and_then(|it| it.as_local()).map(|local| Stmt::Let(local, None)));
    into.push(Stmt::Block(end, body));
}

fn replace_returns(block: &mut Block, result: Option<&Expr>, end: Label) {
    for mut statement in std::mem::take(block) {
        if let Stmt::Return(value) = statement {
            block.push(if let Some(place) = result { Stmt::Assign(place.clone(), value) } else { Stmt::Eval(value) });
            block.push(Stmt::Exit(end));
            continue;
        }
        statement.blocks_mut().for_each(|inner| replace_returns(inner, result, end));
        block.push(statement);
    }
}
