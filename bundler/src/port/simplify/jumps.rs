//! Simplifies control flow: removes needless jumps and blocks, and turns a branch that only exits into a guard clause.

use std::collections::VecDeque;

use super::dead::discard;
use super::fold::{fold, negation};
use super::thread::flag_in;
use super::{PassContext, PassStage};
use crate::port::analyse::has_side_effect;
use crate::port::ir::{Block, Expr, Function, Head, Label, LocalOrigin, Locals, Op, Stmt, Types, diverges, walk_exprs};

struct Tidier<'t> {
    locals: &'t Locals,
    types: &'t Types,
    next_label: &'t mut Label,
    stage: PassStage,
    has_changed: bool,
}

/// Describes where control goes after the end of a block.
#[derive(Clone, Default)]
struct Tail {
    /// The labels of the enclosing blocks that end at the same point.
    labels: Vec<Label>,
    /// Whether the next iteration of a loop starts at that point.
    ends_round: bool,
}

pub fn run(function: &mut Function, context: &PassContext<'_>) -> bool {
    let Function { locals, next_label, body, .. } = function;
    let mut tidier =
        Tidier { locals, types: &context.program.types, next_label, stage: context.stage, has_changed: false };
    tidier.block(body, &Tail::default());
    tidier.has_changed
}

fn code(block: &[Stmt]) -> impl DoubleEndedIterator<Item = &Stmt> {
    block.iter().filter(|statement| !statement.is_comment())
}

fn is_simple(block: &[Stmt]) -> bool {
    matches!(block, [only] if only.blocks().next().is_none())
}

impl Tidier<'_> {
    fn block(&mut self, block: &mut Block, tail: &Tail) {
        let mut pending = VecDeque::from(std::mem::take(block));
        while let Some(mut statement) = pending.pop_front() {
            if let Stmt::If(_, then, otherwise) = &mut statement {
                self.make_else([then, otherwise], &mut pending, tail);
            }
            let own = if pending.iter().all(Stmt::is_comment) { tail.clone() } else { Tail::default() };
            // Merging an inner block into this one makes its locals live to the end of this block. That is harmless if
            // only comments and the return of a constant follow.
            let is_last =
                pending.iter().all(|it| it.is_comment() || matches!(it, Stmt::Return(value) if value.is_constant()));
            for expr in statement.exprs_mut() {
                expr.closures_mut(&mut |closure| self.block(&mut closure.body, &Tail::default()));
            }
            let start = block.len();
            match statement {
                Stmt::Exit(label) if tail.labels.contains(&label) => {
                    self.has_changed = true;
                    break;
                }
                Stmt::If(condition, then, otherwise) => {
                    self.conditional(condition, [then, otherwise], &own, is_last, block)
                }
                Stmt::Block(label, body) => self.labelled(label, body, own, is_last, block),
                Stmt::Loop(head, mut body) => {
                    self.block(&mut body, &Tail { labels: Vec::new(), ends_round: true });
                    match head {
                        Head::Forever if diverges(&body) => self.splice(body, is_last, block),
                        Head::Count(_) if body.is_empty() => self.has_changed = true,
                        _ => block.push(Stmt::Loop(head, body)),
                    }
                }
                other => block.push(other),
            }
            if diverges(&block[start..]) {
                self.has_changed |= !pending.is_empty();
                break;
            }
        }
        // Reaching an unreachable point means that the Rust panics, and the C++ need not match such a run. So
        // statements that only lead there are removed.
        let may_leave = |it: &Stmt| matches!(it, Stmt::Exit(_) | Stmt::Return(_) | Stmt::Eval(_) | Stmt::Loop(..));
        if block.len() > 1
            && block.last() == Some(&Stmt::Unreachable)
            && !block.iter().any(|it| it.any(&may_leave) || it.exprs().any(|it| it.any(has_side_effect)))
        {
            (*block, self.has_changed) = (vec![Stmt::Unreachable], true);
        }
    }

    /// Rewrites `if c { a; exit } b` as `if c { a } else { b }`, unless a `continue` reads better.
    fn make_else(&mut self, [then, otherwise]: [&mut Block; 2], rest: &mut VecDeque<Stmt>, tail: &Tail) {
        let skips_rest =
            |branch: &[Stmt]| tail.labels.iter().any(|&it| code(branch).next_back() == Some(&Stmt::Exit(it)));
        let (leaving, staying) = if skips_rest(then) { (then, otherwise) } else { (otherwise, then) };
        let reads_better = !tail.ends_round || (leaving.len() == 1 && is_simple(rest.make_contiguous()));
        if skips_rest(leaving) && !rest.iter().all(Stmt::is_comment) && reads_better && !self.needs_own_scope(staying) {
            staying.extend(rest.drain(..));
            self.has_changed = true;
        }
    }

    /// Returns whether a block must remain a scope of its own, because it declares a local that has to be destroyed at
    /// its end: one with a destructor, such as a writer, or a user's collection.
    fn needs_own_scope(&self, block: &[Stmt]) -> bool {
        let is_moved = |local| {
            let mut found = false;
            walk_exprs(block, &mut |expr| found |= expr.op == Op::Move && expr.read_local() == Some(local));
            found
        };
        block.iter().filter_map(|it| if let Stmt::Let(local, _) = it { Some(*local) } else { None }).any(|id| {
            let local = &self.locals[id];
            let is_large = local.origin == LocalOrigin::User && self.types.owns_collection(&local.ty) && !is_moved(id);
            is_large || self.types.has_destructor(&local.ty)
        })
    }

    fn splice(&mut self, body: Block, is_last: bool, into: &mut Block) {
        self.has_changed = true;
        if is_last || !self.needs_own_scope(&body) {
            into.extend(body);
        } else {
            into.push(Stmt::Block(self.next_label.take_next(), body));
        }
    }

    fn labelled(&mut self, label: Label, mut body: Block, mut tail: Tail, is_last: bool, into: &mut Block) {
        tail.labels.push(label);
        self.block(&mut body, &tail);
        if !is_last && !diverges(&body) && self.needs_own_scope(&body) {
            return into.push(Stmt::Block(label, body));
        }
        let first_exit = body.iter().position(|statement| statement.exits(label));
        let Some(first_exit) = first_exit.filter(|&index| index > 0 || matches!(body.last(), Some(Stmt::Drop(_))))
        else {
            self.has_changed |= first_exit.is_none();
            return if first_exit.is_some() { into.push(Stmt::Block(label, body)) } else { into.extend(body) };
        };
        if self.needs_own_scope(&body[..first_exit]) && !is_last {
            return into.push(Stmt::Block(label, body));
        }
        let mut inside = body.split_off(first_exit);
        // A final `Drop` of a local from outside the labelled block can move after the block, where it runs on every
        // path.
        let declared: Vec<_> = inside.iter().filter_map(Stmt::declared).collect();
        let is_outside = |place: &Expr| !declared.iter().any(|&local| place.mentions(local));
        let dropped = inside.pop_if(|last| matches!(last, Stmt::Drop(place) if is_outside(place)));
        self.has_changed |= !body.is_empty() || dropped.is_some();
        into.extend(body.into_iter().chain([Stmt::Block(label, inside)]).chain(dropped));
    }

    fn conditional(
        &mut self,
        condition: Expr,
        [mut then, mut otherwise]: [Block; 2],
        tail: &Tail,
        is_last: bool,
        into: &mut Block,
    ) {
        self.block(&mut then, tail);
        self.block(&mut otherwise, tail);
        // An `if` with an unreachable branch is replaced by its other branch, except for a test of a flag in the first
        // stage. Jump threading uses that test to show that the path which sets the flag that way is dead too.
        let is_kept = self.stage == PassStage::Structure && flag_in(&condition).is_some();
        let is_dead = |branch: &[Stmt]| branch == [Stmt::Unreachable] && !is_kept;
        let known = condition.as_bool().or(is_dead(&otherwise).then_some(true)).or(is_dead(&then).then_some(false));
        let is_empty = code(&then).chain(code(&otherwise)).next().is_none();
        if let Some(holds) = known.or(is_empty.then_some(true)) {
            into.extend(discard(condition));
            return self.splice(if holds { then } else { otherwise }, is_last, into);
        }
        let is_guard = |branch: &[Stmt], other: &[Stmt]| diverges(branch) && (is_last || !self.needs_own_scope(other));
        let leaves_at_once = matches!(otherwise[..], [Stmt::Exit(_) | Stmt::Abort]) && !is_simple(&then);
        let (guard, rest) = if then.is_empty() || (is_guard(&otherwise, &then) && (!diverges(&then) || leaves_at_once))
        {
            (Stmt::when(negation(condition), otherwise), then)
        } else if !otherwise.is_empty() && is_guard(&then, &otherwise) {
            (Stmt::when(condition, then), otherwise)
        } else if let ([Stmt::If(inner, body, none)], []) = (&mut then[..], &otherwise[..])
            && none.is_empty()
        {
            let mut both = condition.and(inner.take());
            fold(&mut both);
            (Stmt::when(both, std::mem::take(body)), Vec::new())
        } else {
            return into.push(Stmt::If(condition, then, otherwise));
        };
        self.has_changed = true;
        into.extend([guard].into_iter().chain(rest));
    }
}
