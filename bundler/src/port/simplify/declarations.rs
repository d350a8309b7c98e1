//! Moves each declaration to where its local is first assigned, and splits a reassigned temporary into separate locals.

use super::{PassContext, PassStage};
use crate::port::analyse::Census;
use crate::port::ir::{Block, Expr, Function, LocalId, LocalOrigin, Locals, Op, Stmt, for_each_block, walk_exprs_mut};

pub fn run(function: &mut Function, context: &PassContext<'_>) -> bool {
    let census = Census::of(function, &context.program.types);
    let locals = &mut function.locals;
    let mut has_changed = false;
    for_each_block(&mut function.body, &mut |block| {
        for index in (0..block.len()).rev() {
            has_changed |= match block[index] {
                Stmt::Let(local, None) => sink(block, index, local, &census),
                Stmt::Let(local, _)
                    if locals[local].origin == LocalOrigin::Generated
                        && census[local].stores > 0
                        && !census[local].escapes() =>
                {
                    split_live_range(&mut block[index + 1..], local, locals)
                }
                Stmt::Let(local, _)
                    if locals[local].origin == LocalOrigin::Generated
                        && !census[local].escapes()
                        && context.stage == PassStage::Finish =>
                {
                    assign_directly(block, index, local, &census) || hoist_destructuring(block, index, local, locals)
                }
                Stmt::Assign(Expr { op: Op::Local(local), .. }, _)
                    if locals[local].is_guarded && !census[local].escapes() =>
                {
                    split_before_return(&mut block[index..], local, locals)
                }
                _ => false,
            };
        }
    });
    has_changed
}

/// Returns the index of the first statement after `index` that mentions the local.
fn next_mention(block: &[Stmt], index: usize, local: LocalId) -> Option<usize> {
    (index + 1..block.len()).find(|&later| block[later].mentions(local))
}

fn assigns_anew(statement: &Stmt, local: LocalId) -> bool {
    statement.value_for(local).is_some_and(|value| !value.mentions(local))
}

/// Moves a declaration that has no initialiser down to the local's first use.
fn sink(block: &mut Block, index: usize, local: LocalId, census: &Census) -> bool {
    let Some(first) = next_mention(block, index, local) else { return false };
    if assigns_anew(&block[first], local) {
        let Stmt::Assign(_, value) = &mut block[first] else { return false };
        block[first] = Stmt::Let(local, Some(value.take()));
        block.remove(index);
        return true;
    }
    let is_only_there = !census[local].escapes() && !block[first + 1..].iter().any(|later| later.mentions(local));
    if is_only_there && !block[first].exprs().any(|expr| expr.mentions(local)) {
        let is_loop = matches!(block[first], Stmt::Loop(..));
        let mut users: Vec<&mut Block> =
            block[first].blocks_mut().filter(|it| it.iter().any(|it| it.mentions(local))).collect();
        // A declaration may move into a loop only if each iteration assigns the local before reading it.
        if let [inner] = &mut users[..]
            && (!is_loop || inner.iter().find(|it| it.mentions(local)).is_some_and(|it| assigns_anew(it, local)))
        {
            inner.insert(0, Stmt::Let(local, None));
            block.remove(index);
            return true;
        }
    }
    let is_apart = block[index + 1..first].iter().any(|between| !matches!(between, Stmt::Let(_, None)));
    if is_apart {
        block[index..first].rotate_left(1);
    }
    is_apart
}

/// Rewrites `let t = e; s; x = move t` as `x = e; s`, if nothing can observe `x` during `s`.
fn assign_directly(block: &mut Block, index: usize, local: LocalId, census: &Census) -> bool {
    let Some(last) = next_mention(block, index, local) else { return false };
    let Stmt::Assign(place, value) = &block[last] else { return false };
    let Some(target) = place.as_local().filter(|_| value.read_local() == Some(local)) else { return false };
    let is_in_way = |it: &Stmt| it.mentions(target) || it.declared() == Some(target) || it.has_exit();
    let is_only_use = census[local].mentions == 1 && census[local].drops == 0;
    if !is_only_use || census[target].escapes() || block[index..last].iter().any(is_in_way) {
        return false;
    }
    let (Stmt::Assign(place, _), Stmt::Let(_, Some(value))) = (block.remove(last), &mut block[index]) else {
        unreachable!("both were matched")
    };
    block[index] = Stmt::Assign(place, value.take());
    true
}

/// Moves the `let`s that destructure a tuple up to the tuple's own `let`, so that they can become one C++ structured
/// binding.
fn hoist_destructuring(block: &mut Block, index: usize, local: LocalId, locals: &Locals) -> bool {
    let takes_part = |it: &&Stmt| match it {
        Stmt::Let(_, Some(value)) => {
            value.read_place().is_some_and(|it| it.is_path() && it.op != Op::Local(local) && it.mentions(local))
        }
        _ => false,
    };
    let Some(first) = next_mention(block, index, local) else { return false };
    let count = block[first..].iter().take_while(takes_part).count();
    let is_worthwhile =
        first == index + 2 && count >= 2 && matches!(block[index + 1], Stmt::Eval(_)) && !locals[local].ty.is_users();
    if is_worthwhile {
        block[index + 1..first + count].rotate_left(1);
    }
    is_worthwhile
}

/// Turns an assignment into the declaration of a new local, if the block returns afterwards, so that no code outside
/// the block can see the value.
fn split_before_return(statements: &mut [Stmt], local: LocalId, locals: &mut Locals) -> bool {
    let may_stay = statements.iter().any(Stmt::has_exit);
    matches!(statements.last(), Some(Stmt::Return(_))) && !may_stay && split_live_range(statements, local, locals)
}

/// Turns the first reassignment of a local in these statements into the declaration of a new local, and renames the
/// uses after it.
fn split_live_range(later: &mut [Stmt], local: LocalId, locals: &mut Locals) -> bool {
    let is_store = |statement: &Stmt| match statement {
        Stmt::Assign(place, _) => place.op == Op::Local(local),
        Stmt::Update(_, place, _) => place.op == Op::Local(local) && place.ty.is_scalar(),
        _ => false,
    };
    // A local that an earlier loop or branch also assigns is not split, since that would only give one variable a
    // second name.
    let Some(index) =
        later.iter().position(is_store).filter(|&index| !later[..index].iter().any(|it| it.any(&is_store)))
    else {
        return false;
    };
    let new = locals.push(locals[local].clone());
    let value = match &mut later[index] {
        Stmt::Update(op, place, value) => place.take().with(Op::Copy).binary(*op, value.take()),
        other => other.exprs_mut().last().map_or(Expr::unit(), Expr::take),
    };
    later[index] = Stmt::Let(new, Some(value));
    walk_exprs_mut(&mut later[index + 1..], &mut |expr| {
        if expr.op == Op::Local(local) {
            expr.op = Op::Local(new);
        }
    });
    true
}
