//! Jump threading: moves the test of a flag, or the return of a result, up to each place where that local is set, since
//! its value is often known there.
//!
//! The statement that sets the local is called the producer, and the test or `return` is called the reader.

use super::PassContext;
use super::fold::fold;
use crate::port::analyse::Census;
use crate::port::ir::{
    Block, Expr, Function, Label, LocalId, LocalOrigin, Op, Stmt, diverges, for_each_block, walk_exprs,
};
use crate::port::ty::Std;

pub fn run(function: &mut Function, context: &PassContext<'_>) -> bool {
    let census = Census::of(function, &context.program.types);
    let locals = &function.locals;
    let is_private = |local: LocalId| locals[local].origin == LocalOrigin::Generated && !census[local].escapes();
    let mut has_changed = false;
    for_each_block(&mut function.body, &mut |block| {
        for index in (1..block.len()).rev() {
            if let Some(local) = block.get(index).and_then(subject).filter(|&local| is_private(local)) {
                has_changed |= thread(block, index, local);
            }
        }
    });
    has_changed
}

/// Returns the local that an `if` tests or a `return` returns, if the statement reads only that one.
fn subject(reader: &Stmt) -> Option<LocalId> {
    match reader {
        Stmt::Return(Expr { op: Op::Aggregate(_), args, .. }) if args.len() == 1 => args[0].read_local(),
        Stmt::Return(value) => value.read_local(),
        Stmt::If(condition, ..) => flag_in(condition),
        _ => None,
    }
}

pub fn flag_in(condition: &Expr) -> Option<LocalId> {
    match (&condition.op, &condition.args[..]) {
        (Op::Not, [inner]) => flag_in(inner),
        (Op::Binary(_), [left, right]) if right.is_constant() => left.read_local(),
        (Op::IsVariant(_), [place]) => place.as_local(),
        _ => condition.read_local(),
    }
}

fn is_known(value: &Expr) -> bool {
    value.is_constant() || (matches!(value.op, Op::Aggregate(_)) && value.args.is_empty())
}

/// Returns whether a branch is so short that duplicating it costs no more than jumping to it.
fn is_trivial(branch: &[Stmt]) -> bool {
    let is_short = |it: &Stmt| {
        it.declared().is_none()
            && it.blocks().next().is_none()
            && it.exprs().all(|it| it.weight().is_some_and(|it| it <= 2))
    };
    let mut nodes = 0;
    walk_exprs(branch, &mut |_| nodes += 1);
    (branch.len() <= 3 && branch.iter().all(is_short))
        || (nodes <= 8 && matches!(branch.last(), Some(Stmt::Return(_))) && branch.len() == 1)
}

fn thread(block: &mut Block, index: usize, local: LocalId) -> bool {
    let is_gap = |it: &Stmt| matches!(it, Stmt::Let(_, None) | Stmt::Drop(_));
    let Some(producer) = block[..index].iter().rposition(|it| !is_gap(it)) else { return false };
    let is_set_there = block[producer].any(&|it| it.value_for(local).is_some());
    // Threading moves the `if` or `return` ahead of the drops just before it. That is wrong if a drop flushes a writer,
    // or if the moved statement uses or reassigns a dropped place.
    let must_come_first = |place: &Expr| {
        place.ty.is(Std::BufWriter) || place.base().as_local().is_none_or(|dropped| block[index].mentions(dropped))
    };
    let has_effects = block[producer..index].iter().any(|it| matches!(it, Stmt::Drop(place) if must_come_first(place)));
    if !is_set_there || has_effects || block[producer].blocks().next().is_none() {
        return false;
    }
    let initial =
        block[..producer].iter().rev().find(|it| it.declared() == Some(local) || it.any(&|it| stores(it, local)));
    let initial = match initial {
        Some(Stmt::Let(_, Some(value)) | Stmt::Assign(_, value)) if is_known(value) => Some(value.clone()),
        _ => None,
    };
    let mut threader = Threader { local, reader: &block[index], copies: [0; 2], is_possible: true, gains: false };
    let mut threaded = vec![block[producer].clone()];
    // Exits are recognised only at the end of a block, so the dead code after each exit is removed first.
    for_each_block(&mut threaded, &mut |inner| {
        let exit = inner.iter().position(|it| matches!(it, Stmt::Exit(_)));
        inner.truncate(exit.map_or(inner.len(), |exit| exit + 1));
    });
    threader.block(&mut threaded, initial, &RouteToReader { exits: Vec::new(), falls_out: true, is_in_loop: false });
    let fits = |(branch, copies): (&Block, usize)| copies <= 1 || is_trivial(branch);
    if !threader.is_possible || !threader.gains || !block[index].blocks().zip(threader.copies).all(fits) {
        return false;
    }
    block.remove(index);
    let (declarations, drops): (Block, Block) =
        block.drain(producer..index).skip(1).partition(|it| it.declared().is_some());
    block.splice(producer..producer, declarations.into_iter().chain(threaded).chain(drops));
    true
}

fn stores(statement: &Stmt, local: LocalId) -> bool {
    matches!(statement, Stmt::Assign(place, _) | Stmt::Update(_, place, _) if place.base().op == Op::Local(local))
}

/// Describes how control gets from a block inside the statement that sets the flag to the statement that reads it.
#[derive(Clone)]
struct RouteToReader {
    exits: Vec<Label>,
    falls_out: bool,
    is_in_loop: bool,
}

struct Threader<'t> {
    local: LocalId,
    reader: &'t Stmt,
    /// How many copies have been made of each branch of the `if` that is being threaded.
    copies: [usize; 2],
    is_possible: bool,
    gains: bool,
}

impl Threader<'_> {
    /// Copies the reading statement to each path out of a block that leads to it. `value` is the flag's value at the
    /// block's start, if it is known.
    fn block(&mut self, block: &mut Block, mut value: Option<Expr>, position: &RouteToReader) {
        let count = block.len();
        for (index, statement) in block.iter_mut().enumerate() {
            let is_tail = index + 1 == count && position.falls_out;
            let mut inner = RouteToReader { falls_out: is_tail, ..position.clone() };
            match statement {
                Stmt::Block(label, _) if is_tail => inner.exits.push(*label),
                Stmt::Loop(..) => (inner.falls_out, inner.is_in_loop) = (false, true),
                _ => {}
            }
            let after = match statement.value_for(self.local) {
                Some(new) => Some(new.clone()).filter(is_known),
                None => value.clone().filter(|_| !self.leaks(std::slice::from_ref(statement), &inner.exits)),
            };
            for body in statement.blocks_mut() {
                self.block(body, if inner.is_in_loop { after.clone() } else { value.clone() }, &inner);
            }
            value = after;
        }
        let exit = block.pop_if(|last| matches!(last, Stmt::Exit(label) if position.exits.contains(label)));
        let has_own_ends =
            matches!(block.last(), Some(Stmt::If(..) | Stmt::Block(..))) && position.falls_out && exit.is_none();
        if exit.is_some() || (position.falls_out && !has_own_ends && !diverges(block)) {
            self.finish(block, value, position.is_in_loop);
        }
        block.extend(exit);
    }

    /// Returns whether the block may set the flag without going straight on to the statement that reads it.
    fn leaks(&self, block: &[Stmt], exits: &[Label]) -> bool {
        let leaves = matches!(block.last(), Some(Stmt::Exit(label)) if exits.contains(label));
        block.iter().enumerate().any(|(index, statement)| match stores(statement, self.local) {
            true => !leaves || block[index..].iter().any(|later| later.blocks().next().is_some()),
            false => statement.blocks().any(|inner| self.leaks(inner, exits)),
        })
    }

    /// Appends the reading statement to one path that leads to it. If the flag's value is known there, only the branch
    /// that would run is appended.
    fn finish(&mut self, block: &mut Block, value: Option<Expr>, is_in_loop: bool) {
        let Stmt::If(condition, then, otherwise) = self.reader else {
            let last = block.last().and_then(|last| last.value_for(self.local)).cloned();
            block.truncate(block.len() - usize::from(last.is_some()));
            self.gains = true;
            self.is_possible &= last.is_some() || value.is_some();
            let wrapped = |value: Expr| match self.reader {
                Stmt::Return(whole) if whole.read_local().is_none() => Expr { args: vec![value], ..whole.clone() },
                _ => value,
            };
            return block.extend(last.or(value).map(wrapped).map(Stmt::Return));
        };
        let mut outcome = condition.clone();
        outcome.walk_mut(&mut |expr| {
            if let Some(value) = value.as_ref().filter(|_| expr.op == Op::Local(self.local)) {
                *expr = value.clone().with(Op::Temporary);
            }
            fold(expr);
        });
        let Some(holds) = outcome.as_bool() else {
            self.copies = self.copies.map(|count| count + 1);
            self.is_possible &= !is_in_loop;
            return block.push(self.reader.clone());
        };
        let branch = if holds { then } else { otherwise };
        // A branch that is copied into a loop must be empty or leave the function, since a jump out of the loop would
        // need a `goto`.
        let returns = matches!(branch.last(), None | Some(Stmt::Return(_) | Stmt::Abort | Stmt::Unreachable))
            && !branch.iter().any(Stmt::has_exit);
        self.is_possible &= !is_in_loop || returns;
        self.gains = true;
        self.copies[usize::from(!holds)] += 1;
        block.extend(branch.iter().cloned());
    }
}
