//! Emits loops. A counted loop is a plain `for` if its counter cannot overflow, and otherwise iterates over the `Steps`
//! helper.

use super::FunctionEmitter;
use super::cpp::{self, CppType, Expr, Head, Stmt, VarId};
use super::operators::balanced;
use super::statements::ReachableLabels;
use super::types::qualified;
use crate::port::analyse::UpperBounds;
use crate::port::ir::{self, BinOp, CountedRange, Label, LoopDirection, Op, OverflowMode};
use crate::port::simplify::negation;
use crate::port::ty::{Access, Std};

fn stepped(counter: VarId, operator: &'static str) -> Expr {
    Expr::from(counter).under(cpp::Op::Prefix(operator))
}

impl FunctionEmitter<'_, '_> {
    /// Emits a loop. `breaks` has the labels of the blocks that end where the loop does, so that an exit to one is a
    /// `break`.
    pub(super) fn loop_statement(&mut self, head: &ir::Head, mut body: &[ir::Stmt], breaks: Vec<Label>) -> Stmt {
        let mut opening = Vec::new();
        let head = match head {
            ir::Head::Forever => {
                let mut condition = ir::Expr::truth(true);
                while let [ir::Stmt::If(stop, then, otherwise), rest @ ..] = body
                    && matches!(then[..], [ir::Stmt::Exit(label)] if breaks.contains(&label))
                    && otherwise.is_empty()
                    && (condition.is_constant() || !rest.is_empty())
                {
                    (condition, body) = (condition.and(negation(stop.clone())), rest);
                }
                Head::While(self.condition(&condition))
            }
            ir::Head::Count(count) => self.counted(count, &mut opening),
            ir::Head::Each(item, items) => {
                let code = self.place(items);
                if let Some((keyword, parts, count)) = self.unpacked_item(*item, &items.ty, body) {
                    body = &body[count..];
                    Head::EachUnpacked(keyword, parts, code)
                } else if self.file.is_pointer(&self.function.locals[*item].ty)
                    || self.function.locals[*item].ty.peeled().is_closure()
                        && self.function.locals[*item].ty.access().is_some()
                {
                    let ty = &self.function.locals[*item].ty;
                    let access = ty.access().filter(|_| !ty.peeled().is_closure()).unwrap_or(Access::Mutable);
                    let is_pointed_elsewhere = self.census[*item].is_mutated;
                    let var = self.alias(*item, qualified(CppType::Auto, access).reference());
                    if is_pointed_elsewhere {
                        let pointer = self.reference_to(var.into(), ty);
                        opening.push(Stmt::Declare(self.variable(*item), Some(pointer)));
                    }
                    Head::Each(var, code)
                } else {
                    Head::Each(self.variable(*item), code)
                }
            }
        };
        opening.extend(
            self.block(body, &ReachableLabels { by_breaking: breaks, ends_round: true, ..ReachableLabels::default() }),
        );
        Stmt::Loop(head, opening)
    }

    fn compare_counter(&mut self, counter: VarId, op: BinOp, bound: &ir::Expr) -> Expr {
        // `i < n + 1` reads better as `i <= n`.
        let is_successor = bound.op == Op::Binary(BinOp::Add) && bound.args[1].as_integer() == Some(1);
        if op == BinOp::Lt && is_successor && self.file.program.overflow == OverflowMode::Never {
            return self.compare_counter(counter, BinOp::Le, &bound.args[0]);
        }
        let [left, right] = balanced(counter.into(), self.value(bound), &bound.ty);
        left.infix(op.symbol(), right)
    }

    fn counted(&mut self, count: &CountedRange, opening: &mut Vec<Stmt>) -> Head {
        let CountedRange { start, end, step, is_inclusive, direction, .. } = count;
        if start.ty.is(Std::Cursor) {
            let (first, counter) = (self.value(start), self.variable_as(count.counter, CppType::Auto));
            return Head::For {
                counter,
                start: first,
                condition: self.compare_counter(counter, BinOp::Ne, end),
                step: Some(stepped(counter, "++")),
            };
        }
        let counter = self.variable(count.counter);
        self.file.vars[counter].is_unread = false;
        let is_one = step.as_integer() == Some(1);
        let limit = self.bounds.limit(&start.ty);
        let is_signed = start.ty.int().is_some_and(|int| int.is_signed);
        // A 64-bit counter that starts small and takes small steps cannot overflow in any feasible running time.
        let is_too_far = limit > 1 << 62
            && self.bounds.upper_bound(start) <= 2 * UpperBounds::MAX_LENGTH
            && self.bounds.upper_bound(step) <= 1 << 8;
        let has_room =
            self.bounds.upper_bound(end).checked_add(self.bounds.upper_bound(step)).is_some_and(|last| last <= limit);
        // If `end` is the type's maximum, `i <= end` never fails and an unsigned counter wraps to 0. No loop can visit
        // all 2^64 values, so a 64-bit counter that wraps started above 0, and also testing `i >= start` ends the loop.
        let may_wrap = is_one && !is_signed && limit > 1 << 62;
        let (first, condition, step) = match (direction, is_inclusive) {
            (LoopDirection::Up, _) if (is_one && !is_inclusive) || has_room || is_too_far || may_wrap => {
                let mut condition =
                    self.compare_counter(counter, if *is_inclusive { BinOp::Le } else { BinOp::Lt }, end);
                if *is_inclusive && !has_room && !is_too_far {
                    condition = condition.infix("&&", self.compare_counter(counter, BinOp::Ge, start));
                }
                let step = if is_one {
                    stepped(counter, "++")
                } else {
                    Expr::from(counter).infix("+=", self.value(step).strip_implicit())
                };
                (start, condition, Some(step))
            }
            // The usual test `i-- > start` leaves the counter below `start`, which overflows if that is a signed type's
            // minimum. So the counter is decremented inside the body instead.
            (LoopDirection::Down, false) if is_signed || start.ty.int().is_none() => {
                opening.push(Stmt::Expr(stepped(counter, "--")));
                (end, self.compare_counter(counter, BinOp::Gt, start), None)
            }
            (LoopDirection::Down, false) => (
                end,
                Expr::from(counter).under(cpp::Op::Postfix("--")).infix(">", self.value(start).strip_implicit()),
                None,
            ),
            (LoopDirection::Down, true) if start.as_integer().is_some_and(|it| it > 0 || (it == 0 && is_signed)) => {
                (end, self.compare_counter(counter, BinOp::Ge, start), Some(stepped(counter, "--")))
            }
            (LoopDirection::Down, true) if may_wrap => {
                let is_within = self.compare_counter(counter, BinOp::Le, end);
                let is_zero = start.as_integer() == Some(0);
                (
                    end,
                    if is_zero {
                        is_within
                    } else {
                        self.compare_counter(counter, BinOp::Ge, start).infix("&&", is_within)
                    },
                    Some(stepped(counter, "--")),
                )
            }
            _ => return self.steps(count, counter),
        };
        Head::For { counter, start: self.value(first).strip_implicit(), condition, step }
    }

    fn steps(&mut self, count: &CountedRange, counter: VarId) -> Head {
        self.file.vars[counter].is_unread = !self.census[count.counter].is_read();
        let mut args = vec![self.value(&count.start).strip_implicit(), self.value(&count.end).strip_implicit()];
        if !count.is_inclusive {
            let has_items = self.condition(&count.start.clone().binary(BinOp::Lt, count.end.clone()));
            args[1] = self.value(&count.end).infix("-", has_items.clone().cast(CppType::named("int")));
            args.push(has_items);
        }
        let mut steps = Expr::new(cpp::Op::Construct(CppType::of("Steps", [self.file.spell(&count.start.ty)])), args);
        if count.direction == LoopDirection::Down {
            steps = steps.method("rev", []);
        }
        if count.step.as_integer() != Some(1) {
            steps = steps.method("step_by", [self.value(&count.step).strip_implicit()]);
        }
        Head::Each(counter, steps)
    }
}
