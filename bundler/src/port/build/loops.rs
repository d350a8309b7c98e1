//! Builds `loop`, `while` and `for`.

use std::rc::Rc;

use super::control::{BreakableScope, Destination, ExitRoute};
use super::{BuildResult, BuildStop, IrBuilder, LoopBody, Operand};
use crate::port::ir::{CountedRange, Expr, Head, Label, LocalOrigin, LoopDirection, Op, Stmt};
use crate::port::syntax::{self, ExprKind, Id, Pattern};

impl<'p> IrBuilder<'p> {
    fn repeat(&mut self, head: Head, round: impl FnOnce(&mut Self) -> BuildResult<()>) -> BuildResult<()> {
        let is_endless = head == Head::Forever;
        self.draft.is_flushed = false;
        let (body, _) = self.buffered(round)?;
        self.draft.is_flushed = false;
        self.emit(Stmt::Loop(head, body));
        if is_endless { Err(BuildStop::Diverged) } else { Ok(()) }
    }

    /// Builds a `loop`, or a `while` if there is a condition.
    pub(super) fn loop_or_while(
        &mut self,
        id: Id,
        condition: Option<&'p syntax::Expr>,
        body: &'p syntax::Expr,
        to: &Destination,
    ) -> BuildResult<()> {
        self.labelled(|this, end| {
            let out = ExitRoute { destination: to.clone(), label: Some(end) };
            this.repeat(Head::Forever, |this| {
                this.labelled(|this, next| {
                    this.in_breakable_scope(BreakableScope { id, out, next }, |this| {
                        if let Some(condition) = condition {
                            this.exit_unless(condition, end)?;
                            if !this.is_reached(body) {
                                return this.jump(end);
                            }
                        }
                        this.temporary_scope(|this| this.build_into(body, &Destination::Discard))
                    })
                })
            })
        })
    }

    pub(super) fn for_loop(
        &mut self,
        id: Id,
        pattern: &'p Pattern,
        items: &'p syntax::Expr,
        body: &'p syntax::Expr,
    ) -> BuildResult<()> {
        self.labelled(|this, end| {
            let body = this.loop_body(id, pattern, body, end);
            match this.instance() {
                Some(_) => this.operand(items, None).and_then(|items| this.each(items, body)),
                None => this.models_loop(items, body),
            }
        })
    }

    /// Returns the callback that builds a `for` loop's body, in the frame of the loop and not that of the iterator's
    /// model.
    fn loop_body(&self, id: Id, pattern: &'p Pattern, body: &'p syntax::Expr, end: Label) -> LoopBody<'p> {
        let frame = self.draft.current;
        Rc::new(move |this, item| {
            let model = std::mem::replace(&mut this.draft.current, frame);
            let out = ExitRoute { destination: Destination::Discard, label: Some(end) };
            let outcome = this.labelled(|this, next| {
                this.bind(pattern, item, LocalOrigin::User)?;
                this.in_breakable_scope(BreakableScope { id, out, next }, |this| {
                    this.temporary_scope(|this| this.build_into(body, &Destination::Discard))
                })
            });
            this.draft.current = model;
            outcome
        })
    }

    pub(super) fn each(&mut self, items: Operand, body: LoopBody<'p>) -> BuildResult<()> {
        let iterator = self.iterator_of(items)?;
        self.loop_model("each", vec![iterator], body)
    }

    pub(super) fn iterator_of(&mut self, items: Operand) -> BuildResult<Operand> {
        if self.has_method(items.ty(), "next") {
            Ok(items)
        } else {
            self.call_on(&items.ty().clone(), "into_iter", vec![items])
        }
    }

    /// Builds a `for` loop inside a model, which has extra forms. A literal range, with or without `rev` or `step_by`,
    /// becomes a counted loop. `backwards(iter)` and `stepping(iter, n)` inline the iterator's reversed loop
    /// `each_back` and its stepping loop `each_step`. `implementors(object)` branches on the type of a `dyn`.
    fn models_loop(&mut self, items: &'p syntax::Expr, body: LoopBody<'p>) -> BuildResult<()> {
        let (range, direction, step) = match &items.kind {
            ExprKind::Call(callee, args) => {
                let hook = match callee.path().map(|path| path.name.as_str()) {
                    Some("backwards") => "each_back",
                    Some("stepping") => "each_step",
                    Some("implementors") => return self.each_implementor(&args[0], body),
                    _ => return self.operand(items, None).and_then(|items| self.each(items, body)),
                };
                let args = self.operands(args)?;
                return self.loop_model(hook, args, body);
            }
            ExprKind::Method { receiver, name, .. } if name == "rev" => (&**receiver, LoopDirection::Down, None),
            ExprKind::Method { receiver, name, args, .. } if name == "step_by" => {
                (&**receiver, LoopDirection::Up, args.first())
            }
            _ => (items, LoopDirection::Up, None),
        };
        let ExprKind::Range { start: Some(start), end: Some(end), is_inclusive } = &range.kind else {
            return self.operand(items, None).and_then(|items| self.each(items, body));
        };
        let start = self.operand(start, None)?.reusable();
        let end = self.operand(end, None)?.reusable();
        let step = step.map_or(Ok(Expr::size(1)), |step| self.operand(step, None).map(Operand::reusable))?;
        let name = if start.ty.is_scalar() { "i" } else { "it" };
        let (counter, place) = self.new_local(name, &start.ty, LocalOrigin::Generated)?;
        let count = CountedRange { counter, start, end, step, is_inclusive: *is_inclusive, direction };
        self.repeat(Head::Count(Box::new(count)), |this| {
            let item = this.evaluate(place.0.with(Op::Copy))?;
            body(this, item)
        })
    }
}
