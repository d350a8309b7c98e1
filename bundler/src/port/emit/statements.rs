//! Emits statements. A jump to the end of a block becomes nothing, a `break` or a `continue` where possible, and
//! otherwise a `goto`.

use super::FunctionEmitter;
use super::cpp::{self, CppType, Expr, Stmt, Var};
use super::types::qualified;
use crate::port::analyse::{Effects, has_side_effect};
use crate::port::ir::{self, BinOp, Label, LocalId, Op};
use crate::port::simplify::negation;
use crate::port::ty::{Access, Std};

/// The labels that can be reached from the current statement without a `goto`: by falling through, by `break` and by
/// `continue`.
#[derive(Clone, Default)]
pub struct ReachableLabels {
    pub by_falling: Vec<Label>,
    pub by_breaking: Vec<Label>,
    pub by_continuing: Vec<Label>,
    /// Whether falling through starts the next iteration of a loop.
    pub ends_round: bool,
}

fn is_exit(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Expr(call) if call.args.first() == Some(&Expr::name("exit")))
}

/// Adapts an expression whose result is unused. Compilers warn about an unused comparison or an unused `.second`, so
/// the first is cast to `void` and the second is stripped.
fn for_effect(mut code: Expr) -> Expr {
    match code.op {
        cpp::Op::Infix("==" | "!=") => code.cast(CppType::named("void")),
        cpp::Op::Member(_) | cpp::Op::Prefix("*") => for_effect(code.args.remove(0)),
        _ => code,
    }
}

impl FunctionEmitter<'_, '_> {
    pub(super) fn block(&mut self, mut block: &[ir::Stmt], reach: &ReachableLabels) -> Vec<Stmt> {
        let mut statements = Vec::new();
        while let Some((statement, rest)) = block.split_first() {
            if let Some((unpacked, count)) = self.unpacked(block) {
                statements.push(unpacked);
                block = &block[count..];
                continue;
            }
            let is_last = rest.iter().all(ir::Stmt::is_comment);
            let here = if is_last {
                reach.clone()
            } else {
                ReachableLabels { by_falling: Vec::new(), ends_round: false, ..reach.clone() }
            };
            self.statement(statement, here, is_last, &mut statements);
            block = rest;
        }
        statements
    }

    fn statement(&mut self, statement: &ir::Stmt, mut reach: ReachableLabels, is_last: bool, into: &mut Vec<Stmt>) {
        let written = match statement {
            ir::Stmt::Comments(lines) => Stmt::Comments(lines.clone()),
            ir::Stmt::Remark(line) => Stmt::Remark(line.clone()),
            ir::Stmt::Let(local, _) if self.function.locals[*local].ty.is_erased() => return,
            ir::Stmt::Let(local, _) if self.is_flushed_by_exit(*local) => return,
            ir::Stmt::Let(local, value) => self.declaration(*local, value.as_ref()),
            ir::Stmt::Assign(place, value) => self.assignment(place, value),
            ir::Stmt::Update(op, place, value) => return self.update(*op, place, value, into),
            ir::Stmt::Eval(value) if !has_side_effect(value) => return,
            ir::Stmt::Eval(value) if value.is_intrinsic("read_word") => return self.read_word(value, into),
            ir::Stmt::Eval(value) => Stmt::Expr(for_effect(self.call(value).strip_implicit())),
            ir::Stmt::Drop(place) if self.file.types.owns(&place.ty, |ty| ty.is(Std::BufWriter)) => {
                if self.file.types.needs_drop(&place.ty) {
                    into.push(self.assignment(place, &ir::Expr::empty(place.ty.clone())));
                }
                Stmt::Expr(Expr::name("cout").method("flush", []))
            }
            ir::Stmt::Drop(place) => self.assignment(place, &ir::Expr::empty(place.ty.clone())),
            // A check becomes an `assert` only if its condition has no side effects, since `NDEBUG` would remove them.
            ir::Stmt::If(condition, then, otherwise)
                if *then == [ir::Stmt::Abort] && otherwise.is_empty() && !condition.any(has_side_effect) =>
            {
                Stmt::Expr(Expr::call("assert", [self.condition(&negation(condition.clone()))]))
            }
            ir::Stmt::If(condition, then, otherwise) => {
                Stmt::If(self.condition(condition), self.block(then, &reach), self.block(otherwise, &reach))
            }
            ir::Stmt::Loop(head, body) => self.loop_statement(head, body, reach.by_falling),
            ir::Stmt::Block(label, body) => {
                reach.by_falling.push(*label);
                reach.by_continuing.extend(reach.ends_round.then_some(*label));
                let body = self.block(body, &reach);
                let mut has_goto = false;
                body.iter().for_each(|it| it.walk(&mut |inner| has_goto |= *inner == Stmt::Goto(*label)));
                // A block with locals keeps its braces unless it comes last: a later `goto` may not jump past its
                // declarations, and its locals must be destroyed here.
                let has_locals = body.iter().any(Stmt::is_declaration);
                if !has_goto && (is_last || !has_locals) {
                    return into.extend(body);
                }
                Stmt::Block(has_goto.then_some(*label), body)
            }
            ir::Stmt::Exit(label) if reach.by_falling.contains(label) => return,
            ir::Stmt::Exit(label) if reach.by_breaking.contains(label) => Stmt::Break,
            ir::Stmt::Exit(label) if reach.by_continuing.contains(label) => Stmt::Continue,
            ir::Stmt::Exit(label) => Stmt::Goto(*label),
            ir::Stmt::Return(value) => Stmt::Return(self.result(value)),
            ir::Stmt::Unreachable if into.last().is_some_and(is_exit) => {
                return;
            }
            ir::Stmt::Abort | ir::Stmt::Unreachable => Stmt::Expr(Expr::call("abort", [])),
        };
        into.push(written);
    }

    /// Returns whether a local is a `BufWriter` that lives until the program exits. Its C++ variable would serve only
    /// to flush `cout` when it is destroyed, which exiting does anyway, so it needs none.
    fn is_flushed_by_exit(&self, local: LocalId) -> bool {
        let opens_it = |statement: &ir::Stmt| match statement {
            ir::Stmt::Let(own, Some(value)) => *own == local && value.is_intrinsic("open_writer"),
            _ => false,
        };
        self.id == self.file.program.entry && !self.census[local].is_moved && self.function.body.iter().any(opens_it)
    }

    fn declaration(&mut self, local: LocalId, value: Option<&ir::Expr>) -> Stmt {
        let Some(value) = value else { return Stmt::Declare(self.variable(local), None) };
        let ty = &value.ty;
        let is_fixed = self.census[local].stores == 0;
        let borrows_lambda = ty.peeled().is_closure()
            && matches!(value.op, Op::Borrow(_))
            && !self.census[local].is_mutated
            && value.args[0].op != Op::Deref;
        if self.can_be_alias(local) || borrows_lambda {
            let target = self.referent(value);
            let access = ty.access().filter(|_| !borrows_lambda).unwrap_or(Access::Mutable);
            return Stmt::Declare(self.alias(local, qualified(CppType::Auto, access).reference()), Some(target));
        }
        let code = self.value(value);
        let is_lambda =
            ty.is_closure() && is_fixed && (matches!(value.op, Op::Closure(_)) || value.read_place().is_some());
        let is_plain_cursor = ty.is(Std::Cursor) && (is_fixed || ty.argument(0).access() == Some(Access::Mutable));
        if is_lambda || is_plain_cursor {
            return Stmt::Declare(self.variable_as(local, CppType::Auto), Some(code.strip_implicit()));
        }
        Stmt::Declare(self.variable(local), Some(code.bare()))
    }

    fn assignment(&mut self, place: &ir::Expr, value: &ir::Expr) -> Stmt {
        // An array is filled in place, since a temporary of a large array could overflow the stack.
        let is_fill = value.is_intrinsic("filled_array") || value.is_intrinsic("filled_rows");
        if is_fill && !place.any(has_side_effect) && !value.any(has_side_effect) {
            return Stmt::Expr(Expr::call("fill_rows", [self.place(place), self.value(&value.args[0])]));
        }
        let code = self.value(value);
        // In `node = move(node->next)`, C++ would destroy the old value while still moving from it, so such a value
        // goes through a temporary.
        let target = Effects { reads: Vec::new(), writes: self.aliases.locations(place) };
        let is_reference = |code: &Expr| matches!(code.op, cpp::Op::Move | cpp::Op::Implicit(_) | cpp::Op::Conditional);
        let is_from_inside = self.file.types.owns_heap(&value.ty)
            && is_reference(&code)
            && self.aliases.effects(value).conflicts_with(&target);
        let code = if is_from_inside { code.strip_implicit().cast(self.file.spell(&value.ty)) } else { code.bare() };
        Stmt::Expr(self.place(place).infix("=", code))
    }

    fn update(&mut self, op: BinOp, place: &ir::Expr, value: &ir::Expr, into: &mut Vec<Stmt>) {
        let mut target = self.place(place);
        let code = match (op, value.as_integer()) {
            _ if place.ty.is(Std::String) => target.infix("+=", self.appendable(value)),
            _ if !self.has_compound_assignment(op, &place.ty) => {
                if place.weight().is_none() {
                    let alias = self.file.vars.push(Var {
                        name: "target".into(),
                        ty: CppType::Auto.reference(),
                        ..Var::default()
                    });
                    into.push(Stmt::Declare(alias, Some(std::mem::replace(&mut target, alias.into()))));
                }
                let operand = self.value(value);
                target.clone().infix("=", self.operation(op, target, operand, &place.ty, false).strip_implicit())
            }
            (BinOp::Add, Some(1)) => target.under(cpp::Op::Prefix("++")),
            (BinOp::Sub, Some(1)) => target.under(cpp::Op::Prefix("--")),
            _ => target.infix(op.assigning_symbol(), self.value(value).strip_implicit()),
        };
        into.push(Stmt::Expr(code));
    }

    fn result(&mut self, value: &ir::Expr) -> Option<Expr> {
        if value.ty.is_erased() {
            return None;
        }
        if self.file.is_pointer(&value.ty) {
            return Some(self.referent(value));
        }
        let mut code = self.value(value).bare();
        let is_own =
            code.op == cpp::Op::Move && code.args[0].var().is_some_and(|var| self.implicitly_moved.contains(&var));
        Some(if is_own { code.args.remove(0) } else { code })
    }
}
