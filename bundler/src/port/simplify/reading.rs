//! Reads input directly into its destination: the fields of a tuple, or the elements of a vector that is created at its
//! full size.

use std::rc::Rc;

use super::{PassContext, PassStage};
use crate::port::analyse::Census;
use crate::port::ir::{
    Block, CountedRange, Expr, Function, Head, Intrinsic, Local, LocalId, LocalOrigin, Locals, LoopDirection, Op, Stmt,
    for_each_block, walk_exprs, walk_exprs_mut,
};
use crate::port::ty::{Access, Std, Ty, USIZE};

pub fn run(function: &mut Function, context: &PassContext<'_>) -> bool {
    if context.stage != PassStage::Finish {
        return false;
    }
    let census = Census::of(function, &context.program.types);
    let locals = &mut function.locals;
    let mut has_changed = false;
    for_each_block(&mut function.body, &mut |block| {
        for index in (0..block.len()).rev() {
            has_changed |= read_into_tuple(block, index, locals);
        }
        for index in 1..block.len() {
            if let [Stmt::Let(list, Some(start)), Stmt::Loop(head, body)] = &mut block[index - 1..=index]
                && let Head::Count(count) = &*head
                && start.ty.is(Std::Vec)
                && start.is_constant()
                && only_fills(*list, count, body)
            {
                let size = count.end.clone();
                let items = Expr::local(*list, start.ty.clone());
                let item = locals.push(Local::new(
                    "item",
                    start.ty.argument(0).borrowed(Access::Mutable),
                    LocalOrigin::Generated,
                ));
                let row = read_in_place(
                    Expr::local(item, locals[item].ty.clone()).with(Op::Copy).deref(),
                    body,
                    locals,
                    &census,
                );
                *start = sized(start.ty.clone(), size, row);
                *head = Head::Each(item, items.clone().under(Op::Contents, Ty::Slice(items.ty.argument(0).into())));
                has_changed = true;
            }
        }
    });
    has_changed
}

/// Rewrites `let a; read(&mut a); let b; read(&mut b); let both = (a, b)` to read into the fields of `both`. A single
/// value that is read and then moved is handled in the same way.
fn read_into_tuple(block: &mut Block, index: usize, locals: &Locals) -> bool {
    let Some(Stmt::Let(whole, Some(value))) = block.get(index) else { return false };
    let (whole, mut parts) = (*whole, Vec::new());
    list_parts(Expr::local(whole, value.ty.clone()), value.clone(), &mut parts);
    let words: Vec<LocalId> = parts.iter().filter_map(|(_, part)| part.read_local()).collect();
    let is_word = |place: &Expr| place.as_local().is_some_and(|local| words.contains(&local));
    let only_reads = |statement: &&Stmt| match statement {
        Stmt::Let(local, Some(start)) => {
            words.contains(local) && start.is_zero() && locals[*local].origin == LocalOrigin::Generated
        }
        Stmt::Eval(call) => call.is_intrinsic("read_word") && call.args[1].args.first().is_some_and(is_word),
        Stmt::Update(_, place, amount) => is_word(place) && amount.is_constant(),
        _ => false,
    };
    let start = index - block[..index].iter().rev().take_while(only_reads).count();
    let declared = block[start..index].iter().filter_map(Stmt::declared).count();
    let is_used_later = |&word: &LocalId| block[index + 1..].iter().any(|later| later.mentions(word));
    if start == index || declared != parts.len() || words.iter().any(is_used_later) {
        return false;
    }
    let blank = match &block[start] {
        Stmt::Let(_, Some(blank)) if parts.len() == 1 => blank.clone(),
        _ => Expr::empty(locals[whole].ty.clone()),
    };
    let mut reads: Block = block.drain(start..=index).filter(|statement| statement.declared().is_none()).collect();
    walk_exprs_mut(&mut reads, &mut |expr| {
        if let Some(at) = words.iter().position(|&word| expr.op == Op::Local(word)) {
            *expr = parts[at].0.clone();
        }
    });
    block.splice(start..start, [Stmt::Let(whole, Some(blank))].into_iter().chain(reads));
    true
}

/// Returns whether a loop over `0..n` does nothing with `list` but push one item in each iteration, after reading
/// input.
fn only_fills(list: LocalId, count: &CountedRange, body: &[Stmt]) -> bool {
    let Some((Stmt::Eval(push), before)) = body.split_last() else { return false };
    let is_plain_count = count.start.as_integer() == Some(0)
        && count.end.ty == USIZE
        && count.step.as_integer() == Some(1)
        && !count.is_inclusive
        && count.direction == LoopDirection::Up;
    let mut reads = false;
    walk_exprs(before, &mut |expr| reads |= expr.is_intrinsic("read_word") || expr.is_intrinsic("read_float"));
    let is_in_way = |it: &Stmt| it.mentions(list) || it.any(&|inner| matches!(inner, Stmt::Exit(_) | Stmt::Return(_)));
    is_plain_count
        && reads
        && push.is_intrinsic("push")
        && push.args[0].args.first().and_then(Expr::as_local) == Some(list)
        && push.args[1].ty != Ty::Bool
        && !push.args[1].mentions(list)
        && !count.end.mentions(list)
        && !before.iter().any(is_in_way)
        && !body.iter().any(|it| it.mentions(count.counter))
}

/// Rewrites a loop body that ends in a `push` to fill `element` instead. Returns the initial value that every element
/// needs, such as a row of a fixed length, or `None` if the default will do.
fn read_in_place(element: Expr, body: &mut Block, locals: &Locals, census: &Census) -> Option<Expr> {
    let Some(Stmt::Eval(mut push)) = body.pop() else { unreachable!("`only_fills` found the push") };
    let mut parts = Vec::new();
    list_parts(element.clone(), push.args[1].take(), &mut parts);
    let mut row = None;
    for index in 0..parts.len() {
        let (place, value) = parts[index].clone();
        let is_shared = |local: LocalId| parts.iter().filter(|(_, other)| other.mentions(local)).count() > 1;
        let own =
            value.read_local().filter(|&local| locals[local].origin == LocalOrigin::Generated && !is_shared(local));
        let Some((local, at)) = own.and_then(|local| {
            Some((local, body.iter().position(|it| matches!(it, Stmt::Let(own, Some(_)) if *own == local))?))
        }) else {
            body.push(Stmt::Assign(place, value));
            continue;
        };
        let Stmt::Let(_, Some(start)) = body.remove(at) else { unreachable!("it was matched") };
        // Creating all rows at once evaluates the row length before the loop, even if there are no rows and Rust never
        // evaluates it. So the length must be a constant or an unchanging local, which cannot fail.
        let is_fixed = |size: &Expr| {
            let is_outside = |local| !census[local].is_mutated && !body.iter().any(|it| it.declared() == Some(local));
            size.is_constant() || size.read_local().is_some_and(is_outside)
        };
        if place == element && start.is_intrinsic("sized_vector") && is_fixed(&start.args[0]) && start.args.len() == 1 {
            row = Some(start);
        } else if !start.is_zero() {
            body.insert(at, Stmt::Assign(place.clone(), start));
        }
        walk_exprs_mut(body, &mut |expr| {
            if expr.op == Op::Local(local) {
                *expr = place.clone();
            }
        });
    }
    row
}

/// Flattens a nested tuple expression, appending each leaf's place and value to `parts`.
fn list_parts(place: Expr, value: Expr, parts: &mut Vec<(Expr, Expr)>) {
    if value.op != Op::Aggregate(0)
        || !matches!(value.ty, Ty::Tuple(_))
        || value.args.iter().any(|it| it.ty.is_erased())
    {
        return parts.push((place, value));
    }
    for (index, part) in value.args.into_iter().enumerate() {
        list_parts(place.clone().under(Op::Field(0, index), part.ty.clone()), part, parts);
    }
}

fn sized(ty: Ty, size: Expr, row: Option<Expr>) -> Expr {
    let template = if row.is_some() { "@R(~0, $1)" } else { "@R(~0)" };
    let args: Vec<Expr> = [size].into_iter().chain(row).collect();
    Expr::new(Op::Intrinsic(Rc::new(Intrinsic::plain("sized_vector", template, args.len()))), ty, args)
}
