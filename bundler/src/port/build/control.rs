//! Blocks and branches, where their values go, and the jumps out of them.

use super::{Builder, Built, Operand, Stop, refuse};
use crate::host::toolchain::Edition;
use crate::port::ir::{Expr, Label, LocalId, Op, Origin, Stmt};
use crate::port::syntax::{self, Id, Kind, Statement};
use crate::port::ty::Ty;

#[derive(Clone)]
pub enum Destination {
    Discard,
    Return(Ty),
    /// A local whose type is `!` takes that of the first value.
    Assign(LocalId),
}

/// How to leave something with a value.
#[derive(Clone)]
pub struct Way {
    pub destination: Destination,
    /// There is none for a function.
    pub label: Option<Label>,
}

/// A loop or a labelled block.
pub struct Target {
    pub id: Id,
    pub out: Way,
    pub next: Label,
}

impl Way {
    pub fn returning(ty: &Ty) -> Self {
        Self { destination: Destination::Return(ty.clone()), label: None }
    }
}

impl<'p> Builder<'p> {
    pub(super) fn type_wanted(&self, destination: &Destination) -> Option<Ty> {
        match destination {
            Destination::Discard => None,
            Destination::Return(ty) => Some(ty.clone()),
            Destination::Assign(local) => {
                Some(self.draft.function.locals[*local].ty.clone()).filter(|ty| *ty != Ty::Never)
            }
        }
    }

    pub(super) fn put(&mut self, value: Operand, destination: &Destination) -> Built<()> {
        let ty = self.type_wanted(destination).unwrap_or_else(|| value.ty().clone());
        let value = self.coerce(value, &ty)?;
        match destination {
            Destination::Discard if self.types.needs_drop(&ty) => drop(self.temporary(value)?),
            Destination::Discard => {}
            Destination::Return(_) => return self.end_with(Stmt::Return(value.0)),
            Destination::Assign(local) => {
                self.draft.function.locals[*local].ty = ty.clone();
                if !ty.is_erased() {
                    self.emit(Stmt::Assign(Expr::local(*local, ty), value.0));
                }
            }
        }
        Ok(())
    }

    /// The value that `fill` sends to its destination.
    pub(super) fn gathered(
        &mut self,
        ty: Option<&Ty>,
        fill: impl FnOnce(&mut Self, &Destination) -> Built<()>,
    ) -> Built<Operand> {
        let (local, _) = self.new_local("", ty.unwrap_or(&Ty::Never), Origin::Generated)?;
        let (mut block, end) = self.apart(|this| fill(this, &Destination::Assign(local)))?;
        let ty = self.draft.function.locals[local].ty.clone();
        let place = Expr::local(local, ty.clone());
        let assignments = || block.iter().filter(|it| it.any(&|inner| inner.value_for(local).is_some())).count();
        let value = match block.last().and_then(|last| last.value_for(local)) {
            _ if ty.is_erased() => Expr::empty(ty),
            // With one way to the end, the value needs no second local.
            Some(value) if assignments() == 1 => {
                let value = value.clone();
                block.pop();
                value
            }
            _ => {
                self.emit(Stmt::Let(local, None));
                place.with(Op::Move)
            }
        };
        self.rejoin((block, end)).map(|()| Operand(value))
    }

    /// The value of a block, an `if`, a `match` or a `loop`.
    pub(super) fn value_of_branches(&mut self, expr: &'p syntax::Expr, ty: Option<&Ty>) -> Built<Operand> {
        let may_borrow = self.instance().is_some() && ty.is_some_and(|ty| self.types.borrows(ty).is_some());
        if !may_borrow || self.draft.hoisted.is_some() {
            return self.gathered(ty, |this, destination| this.send(expr, destination));
        }
        // In `let r = if c { &make() } else { &other };`, the temporary lasts as long as `r`.
        self.draft.hoisted = Some(Vec::new());
        let built = self.apart(|this| this.gathered(ty, |this, destination| this.send(expr, destination)));
        self.draft.block.extend(self.draft.hoisted.take().unwrap_or_default());
        self.rejoin(built?)
    }

    pub(super) fn leave<T>(&mut self, value: Operand, way: &Way) -> Built<T> {
        self.put(value, &way.destination)?;
        self.jump(way.label)
    }

    pub(super) fn leave_with<T>(&mut self, value: Option<&'p syntax::Expr>, way: &Way) -> Built<T> {
        let Some(value) = value else { return self.leave(Operand::unit(), way) };
        // The branches of a function that gives nothing need no `return` each.
        if let Destination::Return(ty) = &way.destination
            && ty.is_erased()
        {
            self.send(value, &Destination::Discard)?;
            return self.leave(Operand(Expr::empty(ty.clone())), way);
        }
        self.send(value, &way.destination)?;
        self.jump(way.label)
    }

    pub(super) fn jump<T>(&mut self, label: impl Into<Option<Label>>) -> Built<T> {
        let label = label.into();
        self.draft.used_labels.extend(label);
        self.end_with(label.map_or(Stmt::Unreachable, Stmt::Exit))
    }

    pub(super) fn labelled(&mut self, build: impl FnOnce(&mut Self, Label) -> Built<()>) -> Built<()> {
        let label = self.draft.function.next_label.take_next();
        let (block, end) = self.apart(|this| build(this, label))?;
        if !self.draft.used_labels.contains(&label) {
            return self.rejoin((block, end));
        }
        self.emit(Stmt::Block(label, block));
        self.draft.is_flushed = false;
        Ok(())
    }

    pub(super) fn branch(
        &mut self,
        condition: Expr,
        then: impl FnOnce(&mut Self) -> Built<()>,
        otherwise: impl FnOnce(&mut Self) -> Built<()>,
    ) -> Built<()> {
        match condition.as_bool() {
            Some(true) => return then(self),
            Some(false) => return otherwise(self),
            None => {}
        }
        let was_flushed = self.draft.is_flushed;
        let (then, first_end) = self.apart(then)?;
        let is_flushed = std::mem::replace(&mut self.draft.is_flushed, was_flushed);
        let (otherwise, second_end) = self.apart(otherwise)?;
        self.draft.is_flushed &= is_flushed;
        self.emit(Stmt::If(condition, then, otherwise));
        first_end.or(second_end).ok_or(Stop::Diverged)
    }

    pub(super) fn only_if(&mut self, condition: Expr, then: impl FnOnce(&mut Self) -> Built<()>) -> Built<()> {
        self.branch(condition, then, |_| Ok(()))
    }

    /// `condition ? then : otherwise`, where either may need statements.
    pub(super) fn choose(
        &mut self,
        condition: Expr,
        then: impl FnOnce(&mut Self) -> Built<Operand>,
        otherwise: impl FnOnce(&mut Self) -> Built<Operand>,
    ) -> Built<Operand> {
        self.gathered(None, |this, to| {
            let then = |this: &mut Self| then(this).and_then(|value| this.put(value, to));
            this.branch(condition, then, |this| otherwise(this).and_then(|value| this.put(value, to)))
        })
    }

    pub(super) fn send(&mut self, expr: &'p syntax::Expr, to: &Destination) -> Built<()> {
        self.located(expr.span.start, |this| match &expr.kind {
            Kind::Block(block) if block.is_labelled => this.labelled(|this, end| {
                let out = Way { destination: to.clone(), label: Some(end) };
                this.within(Target { id: expr.id, out, next: end }, |this| this.block(block, to))
            }),
            Kind::Block(block) => this.block(block, to),
            Kind::If { condition, then, otherwise } => this.conditional(condition, then, otherwise.as_deref(), to),
            Kind::Match(scrutinee, arms) => this.matching(scrutinee, arms, to),
            Kind::Loop(body) => this.endless_loop(expr.id, None, body, to),
            Kind::Call(..) | Kind::Method { .. } if matches!(to, Destination::Discard) => this.call_for_effect(expr),
            _ => {
                let value = this.operand(expr, this.type_wanted(to).as_ref())?;
                this.put(value, to)
            }
        })
    }

    /// Code that rustc knows to be dead has no types.
    pub(super) fn is_reached(&self, branch: &syntax::Expr) -> bool {
        self.instance().is_none_or(|instance| instance.reached.contains(&branch.id))
    }

    pub(super) fn send_if_reached(&mut self, branch: &'p syntax::Expr, to: &Destination) -> Built<()> {
        if !self.is_reached(branch) {
            return self.end_with(Stmt::Unreachable);
        }
        self.temporary_scope(|this| this.send(branch, to))
    }

    fn block(&mut self, block: &'p syntax::Block, to: &Destination) -> Built<()> {
        self.scope(|this| {
            for statement in &block.statements {
                this.statement(statement)?;
            }
            match &block.tail {
                Some(tail) if this.source.edition < Edition::E2024 => this.send(tail, to),
                Some(tail) => this.in_own_temporary_scope(tail, |this| this.send(tail, to)),
                None => this.put(Operand::unit(), to),
            }
        })
    }

    /// A model's comments are not for the user.
    fn comment(&mut self, comment: Stmt) -> Built<()> {
        if self.instance().is_some() {
            self.emit(comment);
        }
        Ok(())
    }

    fn statement(&mut self, statement: &'p Statement) -> Built<()> {
        self.temporary_scope(|this| match statement {
            Statement::Comments(lines) => this.comment(Stmt::Comments(lines.clone())),
            Statement::Remark(line) => this.comment(Stmt::Remark(line.clone())),
            Statement::Let(it) => this.located(it.span.start, |this| this.declaration(it)),
            // The value of a block ends after the block's variables do.
            Statement::Expr(expr) if expr.branches() && this.may_give_value_to_drop(expr) => {
                this.operand(expr, None).and_then(|value| this.put(value, &Destination::Discard))
            }
            Statement::Expr(expr) => this.send(expr, &Destination::Discard),
        })
    }

    /// Builds the body of a loop or a labelled block.
    pub(super) fn within(&mut self, target: Target, build: impl FnOnce(&mut Self) -> Built<()>) -> Built<()> {
        self.frame_mut().targets.push(target);
        let result = build(self);
        self.frame_mut().targets.pop();
        result
    }

    /// The way out of it, and the label of its next round.
    pub(super) fn target(&self, id: Id) -> Built<(Way, Label)> {
        match self.frame().targets.iter().rfind(|target| target.id == id) {
            Some(target) => Ok((target.out.clone(), target.next)),
            None => refuse("a jump from the condition of a loop", "move it into the body"),
        }
    }
}
