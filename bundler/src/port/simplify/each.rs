//! Turns a counted loop that only steps through a whole container into a range-based loop.

use super::fold::fold;
use super::{PassContext, PassStage};
use crate::port::ir::{
    Block, CountedRange, Expr, Function, Head, Local, LocalId, LocalOrigin, Locals, LoopDirection, Op, Stmt,
    for_each_block, walk_exprs, walk_exprs_mut,
};
use crate::port::ty::Access;

pub fn run(function: &mut Function, context: &PassContext<'_>) -> bool {
    let locals = &mut function.locals;
    let mut has_changed = false;
    for_each_block(&mut function.body, &mut |block| {
        for statement in block.iter_mut().filter(|_| context.stage == PassStage::Finish) {
            if let Stmt::Loop(head, body) = statement {
                let new = if let Head::Count(count) = &*head { over_elements(count, body, locals) } else { None };
                has_changed |= new.is_some();
                *head = new.unwrap_or(head.clone());
                has_changed |= take_name(head, body, locals);
            }
        }
    });
    has_changed
}

/// Returns the container, if the counted loop goes through all of one from its start to its end.
fn container(count: &CountedRange) -> Option<Expr> {
    if count.is_inclusive || count.direction == LoopDirection::Down || count.step.as_integer() != Some(1) {
        return None;
    }
    let is_between_ends = count.start.is_intrinsic("first_cursor") && count.end.is_intrinsic("end_cursor");
    if is_between_ends && count.start.args == count.end.args {
        let mut container = count.start.args[0].clone().deref();
        fold(&mut container);
        return Some(container);
    }
    (count.start.as_integer() == Some(0) && count.end.op == Op::Len).then(|| count.end.args[0].clone())
}

/// Rewrites a loop's body to use an element variable in place of its counter, and returns the new loop header. This is
/// done only for a counter that a library model introduced. Such a loop stands for a Rust iterator, whose borrow of the
/// container keeps other code from changing an element.
fn over_elements(count: &CountedRange, body: &mut Block, locals: &mut Locals) -> Option<Head> {
    let items = container(count).filter(|_| locals[count.counter].origin == LocalOrigin::Generated)?;
    let is_element = |place: &Expr| match (&place.op, &place.args[..]) {
        (Op::Index, [base, index]) => *base == items && index.read_local() == Some(count.counter),
        (Op::Deref, [cursor]) => cursor.read_local() == Some(count.counter),
        _ => false,
    };
    let (mut mentions, mut elements, mut is_captured, mut access) = (0, Vec::new(), false, Access::Shared);
    let is_in_element = |place: &Expr| {
        std::iter::successors(Some(place), |it| it.args.first().filter(|_| it.takes_place())).any(is_element)
    };
    walk_exprs(body, &mut |expr| {
        mentions += usize::from(expr.op == Op::Local(count.counter));
        elements.extend(is_element(expr).then(|| expr.ty.clone()));
        is_captured |= matches!(&expr.op, Op::Closure(it) if it.free_locals().contains(&count.counter));
        if matches!(expr.op, Op::Borrow(Access::Mutable) | Op::Move) && is_in_element(&expr.args[0]) {
            access = Access::Mutable;
        }
    });
    for statement in body.iter() {
        statement.walk(&mut |inner| match inner {
            Stmt::Assign(place, _) | Stmt::Update(_, place, _) | Stmt::Loop(Head::Each(_, place), _)
                if is_in_element(place) =>
            {
                let item = inner.declared().map(|item| locals[item].ty.access());
                access = if item.is_none_or(|it| it == Some(Access::Mutable)) { Access::Mutable } else { access };
            }
            _ => {}
        });
    }
    let ty = elements.first().filter(|_| mentions == elements.len() && !is_captured)?.clone().borrowed(access);
    let item = locals.push(Local::new(
        locals[count.counter].element_name.clone().unwrap_or("item".into()),
        ty.clone(),
        LocalOrigin::Generated,
    ));
    walk_exprs_mut(body, &mut |expr| {
        if is_element(expr) {
            *expr = Expr::local(item, ty.clone()).with(Op::Copy).deref();
        }
        fold(expr);
    });
    Some(Head::Each(item, items))
}

fn count_mentions(body: &[Stmt], local: LocalId) -> usize {
    let mut count = 0;
    walk_exprs(body, &mut |expr| count += usize::from(expr.op == Op::Local(local)));
    count
}

/// Rewrites `for item in v { let x = *item; .. }` so that the loop declares `x` itself.
fn take_name(head: &mut Head, body: &mut Block, locals: &mut Locals) -> bool {
    let (Head::Each(item, _), Some(Stmt::Let(local, Some(value)))) = (head, body.first()) else { return false };
    let element = Expr::local(*item, locals[*item].ty.clone()).with(Op::Copy).deref();
    let (local, op) = (*local, value.op.clone());
    let is_fresh = locals[*item].origin == LocalOrigin::Generated && locals[*item].ty.access().is_some();
    if !is_fresh || value.read_place() != Some(&element) || count_mentions(body, *item) > 1 {
        return false;
    }
    if op == Op::Copy || locals[local].ty.is_scalar() {
        // In the IR, a loop variable of reference type refers to the element. So it cannot be a copy of an element that
        // is itself a reference.
        if locals[local].ty.access().is_some() {
            return false;
        }
        *item = local;
    } else {
        // The element is moved out, so the loop owns its container and can use each element in place.
        (locals[*item].name, locals[*item].origin) = (locals[local].name.clone(), locals[local].origin);
        walk_exprs_mut(body, &mut |expr| {
            if expr.op == Op::Local(local) {
                *expr = element.clone();
            }
        });
    }
    body.remove(0);
    true
}
