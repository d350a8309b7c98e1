//! Builds blocks and branches, routes their values to a destination, and emits the jumps out of them.

use super::{BuildResult, BuildStop, IrBuilder, Operand, Place, refuse};
use crate::host::toolchain::Edition;
use crate::port::ir::{Expr, Label, LocalId, LocalOrigin, Op, Stmt};
use crate::port::syntax::{self, ExprKind, Id, Statement};
use crate::port::ty::Ty;

/// Where the value of an expression goes.
#[derive(Clone)]
pub enum Destination {
    Discard,
    Return(Ty),
    /// The value is assigned to this local. A local whose type is not yet known has the type `!`, and takes the type of
    /// the first value assigned.
    Assign(LocalId),
}

/// How to leave a function, an inlined call, a loop or a labelled block with a value.
#[derive(Clone)]
pub struct ExitRoute {
    pub destination: Destination,
    /// The label to jump to, or `None` when leaving a function.
    pub label: Option<Label>,
}

/// A loop or a labelled block that `break` or `continue` can name.
pub struct BreakableScope {
    pub id: Id,
    /// Where `break` sends its value and jumps to.
    pub out: ExitRoute,
    /// The label that `continue` jumps to.
    pub next: Label,
}

impl ExitRoute {
    pub fn returning(ty: &Ty) -> Self {
        Self { destination: Destination::Return(ty.clone()), label: None }
    }
}

impl<'p> IrBuilder<'p> {
    pub(super) fn destination_type(&self, destination: &Destination) -> Option<Ty> {
        match destination {
            Destination::Discard => None,
            Destination::Return(ty) => Some(ty.clone()),
            Destination::Assign(local) => {
                Some(self.draft.function.locals[*local].ty.clone()).filter(|ty| *ty != Ty::Never)
            }
        }
    }

    pub(super) fn store(&mut self, value: Operand, destination: &Destination) -> BuildResult<()> {
        let ty = self.destination_type(destination).unwrap_or_else(|| value.ty().clone());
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

    /// Runs `fill` with a new local as its destination, and returns that local's value as an operand.
    pub(super) fn with_result_local(
        &mut self,
        ty: Option<&Ty>,
        fill: impl FnOnce(&mut Self, &Destination) -> BuildResult<()>,
    ) -> BuildResult<Operand> {
        let (local, _) = self.new_local("", ty.unwrap_or(&Ty::Never), LocalOrigin::Generated)?;
        let (mut block, end) = self.buffered(|this| fill(this, &Destination::Assign(local)))?;
        let ty = self.draft.function.locals[local].ty.clone();
        let place = Expr::local(local, ty.clone());
        let assignments = || block.iter().filter(|it| it.any(&|inner| inner.value_for(local).is_some())).count();
        let value = match block.last().and_then(|last| last.value_for(local)) {
            _ if ty.is_erased() => Expr::empty(ty),
            // If the only assignment to the result is the last statement, its value is used directly and the local is
            // never declared.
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
        self.emit_buffered((block, end)).map(|()| Operand(value))
    }

    /// Evaluates a block, an `if`, a `match` or a `loop` to an operand.
    pub(super) fn value_of_branches(&mut self, expr: &'p syntax::Expr, ty: Option<&Ty>) -> BuildResult<Operand> {
        let may_borrow = self.in_user_code() && ty.is_some_and(|ty| self.types.borrows(ty).is_some());
        if !may_borrow || self.draft.hoisted.is_some() {
            return self.with_result_local(ty, |this, destination| this.build_into(expr, destination));
        }
        // In `let r = if c { &make() } else { &other };`, the temporary lives as long as `r`, so it is declared before
        // the `if`.
        self.draft.hoisted = Some(Vec::new());
        let outcome =
            self.buffered(|this| this.with_result_local(ty, |this, destination| this.build_into(expr, destination)));
        self.draft.block.extend(self.draft.hoisted.take().unwrap_or_default());
        self.emit_buffered(outcome?)
    }

    pub(super) fn leave<T>(&mut self, value: Operand, route: &ExitRoute) -> BuildResult<T> {
        self.store(value, &route.destination)?;
        self.jump(route.label)
    }

    pub(super) fn leave_with<T>(&mut self, value: Option<&'p syntax::Expr>, route: &ExitRoute) -> BuildResult<T> {
        let Some(value) = value else { return self.leave(Operand::unit(), route) };
        // In a function that returns nothing, the branches fall through to one `return` instead of having one each.
        if let Destination::Return(ty) = &route.destination
            && ty.is_erased()
        {
            self.build_into(value, &Destination::Discard)?;
            return self.leave(Operand(Expr::empty(ty.clone())), route);
        }
        self.build_into(value, &route.destination)?;
        self.jump(route.label)
    }

    pub(super) fn jump<T>(&mut self, label: impl Into<Option<Label>>) -> BuildResult<T> {
        let label = label.into();
        self.draft.used_labels.extend(label);
        self.end_with(label.map_or(Stmt::Unreachable, Stmt::Exit))
    }

    /// Runs `build` with a new label for the end of its statements. They get a block only if something jumps to that
    /// label.
    pub(super) fn labelled(&mut self, build: impl FnOnce(&mut Self, Label) -> BuildResult<()>) -> BuildResult<()> {
        let label = self.draft.function.next_label.take_next();
        let (block, end) = self.buffered(|this| build(this, label))?;
        if !self.draft.used_labels.contains(&label) {
            return self.emit_buffered((block, end));
        }
        self.emit(Stmt::Block(label, block));
        self.draft.is_flushed = false;
        Ok(())
    }

    pub(super) fn branch(
        &mut self,
        condition: Expr,
        then: impl FnOnce(&mut Self) -> BuildResult<()>,
        otherwise: impl FnOnce(&mut Self) -> BuildResult<()>,
    ) -> BuildResult<()> {
        match condition.as_bool() {
            Some(true) => return then(self),
            Some(false) => return otherwise(self),
            None => {}
        }
        let was_flushed = self.draft.is_flushed;
        let (then, first_end) = self.buffered(then)?;
        let is_flushed = std::mem::replace(&mut self.draft.is_flushed, was_flushed);
        let (otherwise, second_end) = self.buffered(otherwise)?;
        self.draft.is_flushed &= is_flushed;
        self.emit(Stmt::If(condition, then, otherwise));
        first_end.or(second_end).ok_or(BuildStop::Diverged)
    }

    pub(super) fn only_if(
        &mut self,
        condition: Expr,
        then: impl FnOnce(&mut Self) -> BuildResult<()>,
    ) -> BuildResult<()> {
        self.branch(condition, then, |_| Ok(()))
    }

    /// Builds `condition ? then : otherwise`, where either branch may emit statements.
    pub(super) fn choose(
        &mut self,
        condition: Expr,
        then: impl FnOnce(&mut Self) -> BuildResult<Operand>,
        otherwise: impl FnOnce(&mut Self) -> BuildResult<Operand>,
    ) -> BuildResult<Operand> {
        self.with_result_local(None, |this, to| {
            let then = |this: &mut Self| then(this).and_then(|value| this.store(value, to));
            this.branch(condition, then, |this| otherwise(this).and_then(|value| this.store(value, to)))
        })
    }

    /// Branches on the variant of a place, and returns the value that `arm` builds for that variant's index. The
    /// variants before `first` must already be ruled out.
    pub(super) fn choose_by_variant(
        &mut self,
        place: &Place,
        first: usize,
        arm: &dyn Fn(&mut Self, usize) -> BuildResult<Operand>,
    ) -> BuildResult<Operand> {
        match self.types.variants(place.ty()).len() - first {
            0 => self.end_with(Stmt::Unreachable),
            1 => arm(self, first),
            _ => self.choose(
                self.is_variant(place, first),
                |this| arm(this, first),
                |this| this.choose_by_variant(place, first + 1, arm),
            ),
        }
    }

    /// Evaluates an expression into a destination. Each branch of an `if` or a `match` stores its own value there.
    pub(super) fn build_into(&mut self, expr: &'p syntax::Expr, to: &Destination) -> BuildResult<()> {
        self.located(expr.span.start, |this| match &expr.kind {
            ExprKind::Block(block) if block.is_labelled => this.labelled(|this, end| {
                let out = ExitRoute { destination: to.clone(), label: Some(end) };
                this.in_breakable_scope(BreakableScope { id: expr.id, out, next: end }, |this| this.block(block, to))
            }),
            ExprKind::Block(block) => this.block(block, to),
            ExprKind::If { condition, then, otherwise } => this.conditional(condition, then, otherwise.as_deref(), to),
            ExprKind::Match(scrutinee, arms) => this.matching(scrutinee, arms, to),
            ExprKind::Loop(body) => this.loop_or_while(expr.id, None, body, to),
            ExprKind::Call(..) | ExprKind::Method { .. } if matches!(to, Destination::Discard) => {
                this.call_for_effect(expr)
            }
            _ => {
                let value = this.operand(expr, this.destination_type(to).as_ref())?;
                this.store(value, to)
            }
        })
    }

    /// Whether rustc compiled the branch. It skips branches that it knows to be dead, so those have no types and cannot
    /// be built.
    pub(super) fn is_reached(&self, branch: &syntax::Expr) -> bool {
        self.instance().is_none_or(|instance| instance.reached.contains(&branch.id))
    }

    pub(super) fn build_into_if_reached(&mut self, branch: &'p syntax::Expr, to: &Destination) -> BuildResult<()> {
        if !self.is_reached(branch) {
            return self.end_with(Stmt::Unreachable);
        }
        self.temporary_scope(|this| this.build_into(branch, to))
    }

    fn block(&mut self, block: &'p syntax::Block, to: &Destination) -> BuildResult<()> {
        self.scope(|this| {
            for statement in &block.statements {
                this.statement(statement)?;
            }
            match &block.tail {
                Some(tail) if this.source.edition < Edition::E2024 => this.build_into(tail, to),
                Some(tail) => this.in_own_temporary_scope(tail, |this| this.build_into(tail, to)),
                None => this.store(Operand::unit(), to),
            }
        })
    }

    /// Emits a source comment, unless it comes from a library model, whose comments must not appear in the C++.
    fn comment(&mut self, comment: Stmt) -> BuildResult<()> {
        if self.in_user_code() {
            self.emit(comment);
        }
        Ok(())
    }

    fn statement(&mut self, statement: &'p Statement) -> BuildResult<()> {
        self.temporary_scope(|this| match statement {
            Statement::Comments(lines) => this.comment(Stmt::Comments(lines.clone())),
            Statement::Remark(line) => this.comment(Stmt::Remark(line.clone())),
            Statement::Let(it) => this.located(it.span.start, |this| this.declaration(it)),
            // Rust drops a block's discarded value after the block's variables, so the value is first moved out to a
            // temporary.
            Statement::Expr(expr) if expr.branches() && this.may_give_value_to_drop(expr) => {
                this.operand(expr, None).and_then(|value| this.store(value, &Destination::Discard))
            }
            Statement::Expr(expr) => this.build_into(expr, &Destination::Discard),
        })
    }

    /// Runs `build` with a loop or a labelled block in scope for `break` and `continue`.
    pub(super) fn in_breakable_scope(
        &mut self,
        target: BreakableScope,
        build: impl FnOnce(&mut Self) -> BuildResult<()>,
    ) -> BuildResult<()> {
        self.frame_mut().breakable_scopes.push(target);
        let result = build(self);
        self.frame_mut().breakable_scopes.pop();
        result
    }

    /// Returns where `break` and `continue` go for the enclosing loop or labelled block with this id.
    pub(super) fn jump_targets(&self, id: Id) -> BuildResult<(ExitRoute, Label)> {
        match self.frame().breakable_scopes.iter().rfind(|target| target.id == id) {
            Some(target) => Ok((target.out.clone(), target.next)),
            None => refuse("a jump from the condition of a loop", "move it into the body"),
        }
    }
}
