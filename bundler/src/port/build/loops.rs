//! `loop`, `while` and `for`.

use std::rc::Rc;

use super::control::{Destination, Target, Way};
use super::{Builder, Built, LoopBody, Operand, Stop};
use crate::port::ir::{Count, Direction, Expr, Head, Label, Op, Origin, Stmt};
use crate::port::syntax::{self, Id, Kind, Pattern};

impl<'p> Builder<'p> {
    fn repeat(&mut self, head: Head, round: impl FnOnce(&mut Self) -> Built<()>) -> Built<()> {
        let is_endless = head == Head::Forever;
        self.draft.is_flushed = false;
        let (body, _) = self.apart(round)?;
        self.draft.is_flushed = false;
        self.emit(Stmt::Loop(head, body));
        if is_endless { Err(Stop::Diverged) } else { Ok(()) }
    }

    /// A `loop`, or with a condition a `while`.
    pub(super) fn endless_loop(
        &mut self,
        id: Id,
        condition: Option<&'p syntax::Expr>,
        body: &'p syntax::Expr,
        to: &Destination,
    ) -> Built<()> {
        self.labelled(|this, end| {
            let out = Way { destination: to.clone(), label: Some(end) };
            this.repeat(Head::Forever, |this| {
                this.labelled(|this, next| {
                    this.within(Target { id, out, next }, |this| {
                        if let Some(condition) = condition {
                            this.exit_unless(condition, end)?;
                            if !this.is_reached(body) {
                                return this.jump(end);
                            }
                        }
                        this.temporary_scope(|this| this.send(body, &Destination::Discard))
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
    ) -> Built<()> {
        self.labelled(|this, end| {
            let body = this.loop_body(id, pattern, body, end);
            match this.instance() {
                Some(_) => this.operand(items, None).and_then(|items| this.each(items, body)),
                None => this.models_loop(items, body),
            }
        })
    }

    fn loop_body(&self, id: Id, pattern: &'p Pattern, body: &'p syntax::Expr, end: Label) -> LoopBody<'p> {
        let frame = self.draft.current;
        Rc::new(move |this, item| {
            let model = std::mem::replace(&mut this.draft.current, frame);
            let out = Way { destination: Destination::Discard, label: Some(end) };
            let built = this.labelled(|this, next| {
                this.bind(pattern, item, Origin::User)?;
                this.within(Target { id, out, next }, |this| {
                    this.temporary_scope(|this| this.send(body, &Destination::Discard))
                })
            });
            this.draft.current = model;
            built
        })
    }

    pub(super) fn each(&mut self, items: Operand, body: LoopBody<'p>) -> Built<()> {
        let iterator = self.iterator_of(items)?;
        self.loop_model("each", vec![iterator], body)
    }

    pub(super) fn iterator_of(&mut self, items: Operand) -> Built<Operand> {
        if self.has(items.ty(), "next") {
            Ok(items)
        } else {
            self.call_on(&items.ty().clone(), "into_iter", vec![items])
        }
    }

    /// A model can also loop backwards or in steps, and a range that it writes out is the counted loop itself.
    fn models_loop(&mut self, items: &'p syntax::Expr, body: LoopBody<'p>) -> Built<()> {
        let (range, direction, step) = match &items.kind {
            Kind::Call(callee, args) => {
                let hook = match callee.path().map(|path| path.name.as_str()) {
                    Some("backwards") => "each_back",
                    Some("stepping") => "each_step",
                    Some("implementors") => return self.each_implementor(&args[0], body),
                    _ => return self.operand(items, None).and_then(|items| self.each(items, body)),
                };
                let args = self.operands(args)?;
                return self.loop_model(hook, args, body);
            }
            Kind::Method { receiver, name, .. } if name == "rev" => (&**receiver, Direction::Down, None),
            Kind::Method { receiver, name, args, .. } if name == "step_by" => {
                (&**receiver, Direction::Up, args.first())
            }
            _ => (items, Direction::Up, None),
        };
        let Kind::Range { start: Some(start), end: Some(end), is_inclusive } = &range.kind else {
            return self.operand(items, None).and_then(|items| self.each(items, body));
        };
        let start = self.operand(start, None)?.reusable();
        let end = self.operand(end, None)?.reusable();
        let step = step.map_or(Ok(Expr::size(1)), |step| self.operand(step, None).map(Operand::reusable))?;
        let name = if start.ty.is_scalar() { "i" } else { "it" };
        let (counter, place) = self.new_local(name, &start.ty, Origin::Generated)?;
        let count = Count { counter, start, end, step, is_inclusive: *is_inclusive, direction };
        self.repeat(Head::Count(Box::new(count)), |this| {
            let item = this.evaluate(place.0.with(Op::Copy))?;
            body(this, item)
        })
    }
}
