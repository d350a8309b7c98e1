//! Builds the constructs that match patterns: `let`, `if`, `while`, `match` and `matches!`.

use super::control::Destination;
use super::patterns::{Alternatives, PatternCase};
use super::{BuildResult, IrBuilder, Operand, Place, VariableSlot, untyped};
use crate::host::toolchain::Edition;
use crate::port::ir::{Block, Expr, Label, LocalOrigin, Stmt};
use crate::port::syntax::{self, Arm, Binding, ExprKind, Let, Pattern, PatternKind};
use crate::port::ty::{Access, Ty};

/// The condition under which a pattern matches, and the values that its variables then get.
struct PatternTest<'p> {
    condition: Expr,
    /// Each variable with its value. Evaluate the values only after `condition` has been found true.
    bindings: Vec<(&'p Binding, Expr)>,
}

type Continuation<'c, 'p> = &'c mut dyn FnMut(&mut IrBuilder<'p>) -> BuildResult<()>;

fn has_patterns(condition: &syntax::Expr) -> bool {
    condition.conjuncts().iter().any(|it| matches!(it.kind, ExprKind::Let(..)))
}

/// Splits a `let` chain into the clauses that are tested in turn. A condition without a `let` is one clause.
fn clauses(condition: &syntax::Expr) -> Vec<&syntax::Expr> {
    if has_patterns(condition) { condition.conjuncts() } else { vec![condition] }
}

impl<'p> IrBuilder<'p> {
    pub(super) fn declaration(&mut self, it: &'p Let) -> BuildResult<()> {
        self.extend_temporaries(it);
        let Some(source) = &it.value else {
            for binding in it.pattern.bindings() {
                let ty = self.probed(binding.id)?.unwrap_or(Ty::Never);
                let (local, place) = self.new_local(&binding.name, &ty, LocalOrigin::User)?;
                self.draft.block.extend((!ty.is_erased()).then_some(Stmt::Let(local, None)));
                let slot =
                    if ty.is_erased() { VariableSlot::Constant(Expr::empty(ty)) } else { VariableSlot::Place(place) };
                self.frame_mut().slots.insert(binding.id, slot);
            }
            return Ok(());
        };
        if matches!((&it.pattern.kind, &source.kind), (PatternKind::Wild, ExprKind::Method { .. })) {
            return self.build_into(source, &Destination::Discard);
        }
        if it.pattern.binding().is_some() {
            let annotation = it.annotation.as_ref().filter(|_| self.in_model());
            let ty = annotation.map(|ty| self.written_type(ty)).transpose()?;
            let value = self.operand(source, ty.as_ref())?;
            let value = if let Some(ty) = &ty { self.coerce(value, ty)? } else { value };
            return self.bind(&it.pattern, value, LocalOrigin::User);
        }
        let place = self.scrutinee(source, [&it.pattern])?;
        let tested = self.test_pattern(&it.pattern, &place, None)?;
        if let Some(otherwise) = &it.otherwise {
            // In `let ... else`, the initialiser's temporaries are dropped before the `else` block runs.
            let drops = self.drops_of(&self.draft.to_drop);
            let fail = |this: &mut Self| {
                this.draft.block.extend(drops);
                this.build_into(otherwise, &Destination::Discard)
            };
            self.branch(tested.condition, |_| Ok(()), fail)?;
        }
        self.bind_variables(tested.bindings, LocalOrigin::User)
    }

    /// Binds an irrefutable pattern to a value.
    pub(super) fn bind(&mut self, pattern: &'p Pattern, value: Operand, origin: LocalOrigin) -> BuildResult<()> {
        if let Some(binding) = pattern.binding() {
            return self.bind_variable(binding, value, origin);
        }
        let place = self.materialise(value)?;
        let tested = self.test_pattern(pattern, &place, None)?;
        self.bind_variables(tested.bindings, origin)
    }

    /// Binds a pattern's variables. Call it only after the pattern's test has passed.
    fn bind_variables(&mut self, bindings: Vec<(&'p Binding, Expr)>, origin: LocalOrigin) -> BuildResult<()> {
        for (binding, value) in bindings {
            let value = self.evaluate(value)?;
            self.bind_variable(binding, value, origin)?;
        }
        Ok(())
    }

    /// Binds one variable to a value. A model's variable gets no local of its own, and reuses the operand's temporary
    /// or constant.
    fn bind_variable(&mut self, binding: &Binding, value: Operand, origin: LocalOrigin) -> BuildResult<()> {
        let value = match self.probed(binding.id)? {
            Some(annotated) => self.coerce(value, &annotated)?,
            None => value,
        };
        let is_model = self.in_model();
        let origin = if is_model { LocalOrigin::Generated } else { origin };
        let slot = match value.0.read_local() {
            _ if value.ty().is_erased() => VariableSlot::Constant(value.0),
            None if is_model && !binding.is_mutable => VariableSlot::Constant(value.0),
            Some(temporary) if is_model => {
                let local = &mut self.draft.function.locals[temporary];
                if binding.name != "self" && local.name.is_empty() {
                    local.name = binding.name.clone();
                }
                VariableSlot::Place(self.materialise(value)?)
            }
            _ => VariableSlot::Place(self.declare(&binding.name, origin, value.0)?),
        };
        self.frame_mut().slots.insert(binding.id, slot);
        Ok(())
    }

    fn scrutinee(
        &mut self,
        expr: &'p syntax::Expr,
        patterns: impl IntoIterator<Item = &'p Pattern>,
    ) -> BuildResult<Place> {
        let mut bindings = patterns.into_iter().flat_map(|pattern| pattern.bindings());
        let is_changed = bindings.any(|binding| binding.borrows == Some(Access::Mutable));
        self.place(expr, if is_changed { Access::Mutable } else { Access::Shared })
    }

    /// Builds the test of a pattern and its guard. As in Rust, the guard runs once for each `|` alternative that
    /// matches, until it is true.
    fn test_pattern(
        &mut self,
        pattern: &'p Pattern,
        place: &Place,
        guard: Option<&'p syntax::Expr>,
    ) -> BuildResult<PatternTest<'p>> {
        let alternatives = if guard.is_some() { Alternatives::Apart } else { Alternatives::Joined };
        let mut cases = self.cases(pattern, place, alternatives)?;
        let has_one = cases.len() == 1;
        let mut condition = Expr::truth(false);
        for case in cases.iter_mut().filter(|_| guard.is_some() || !has_one) {
            let has_none = condition.as_bool() == Some(false);
            let is_first = if has_none { Expr::truth(true) } else { condition.clone().negated() };
            let test = if guard.is_some() { is_first.and(case.condition.clone()) } else { case.condition.clone() };
            let holds = match guard {
                Some(guard) => self.choose(
                    test,
                    |this| this.bind_for_guard(case).and_then(|()| this.condition(guard)),
                    |_| Ok(Operand(Expr::truth(false))),
                )?,
                None => self.evaluate(test)?,
            };
            case.condition = holds.reusable();
            condition = if has_none { case.condition.clone() } else { condition.or(case.condition.clone()) };
        }
        let last = cases.pop().ok_or_else(untyped)?;
        let mut tested = PatternTest {
            bindings: self.binding_values(&last),
            condition: if has_one { last.condition } else { condition },
        };
        for case in cases.iter().rev() {
            let mut earlier = self.binding_values(case);
            for (binding, value) in &mut earlier {
                let later = tested.bindings.iter_mut().find(|(other, _)| other.id == binding.id).ok_or_else(untyped)?;
                *value = case.condition.clone().conditional(value.take(), later.1.take());
            }
            tested.bindings = earlier;
        }
        Ok(tested)
    }

    fn binding_values(&self, case: &PatternCase<'p>) -> Vec<(&'p Binding, Expr)> {
        let value = |(binding, place, access): &(&'p Binding, Place, Option<Access>)| match access {
            Some(access) => (*binding, place.0.clone().borrow(*access)),
            None => (*binding, self.read(place.clone())),
        };
        case.bindings.iter().map(value).collect()
    }

    /// Binds a pattern's variables for its guard without moving anything, since the guard may fail and leave the
    /// scrutinee to a later arm.
    fn bind_for_guard(&mut self, case: &PatternCase<'p>) -> BuildResult<()> {
        for (binding, place, access) in &case.bindings {
            let place = match access {
                Some(access) => self.borrow(place.clone(), *access).and_then(|it| self.materialise(it))?,
                None => place.clone(),
            };
            self.frame_mut().slots.insert(binding.id, VariableSlot::Place(place));
        }
        Ok(())
    }

    pub(super) fn condition(&mut self, expr: &'p syntax::Expr) -> BuildResult<Operand> {
        self.in_own_temporary_scope(expr, |this| this.operand(expr, Some(&Ty::Bool)))
    }

    fn clause(&mut self, expr: &'p syntax::Expr) -> BuildResult<PatternTest<'p>> {
        let ExprKind::Let(pattern, value) = &expr.kind else {
            return Ok(PatternTest { condition: self.condition(expr)?.0, bindings: Vec::new() });
        };
        let place = self.scrutinee(value, [&**pattern])?;
        self.test_pattern(pattern, &place, None)
    }

    pub(super) fn exit_unless(&mut self, condition: &'p syntax::Expr, label: Label) -> BuildResult<()> {
        for clause in clauses(condition) {
            let tested = self.clause(clause)?;
            self.branch(tested.condition, |_| Ok(()), |this| this.jump(label))?;
            self.bind_variables(tested.bindings, LocalOrigin::User)?;
        }
        Ok(())
    }

    /// Tests the clauses of a `let` chain in turn, and builds `then` where all have passed.
    fn chain(&mut self, clauses: &[&'p syntax::Expr], then: Continuation<'_, 'p>) -> BuildResult<()> {
        let Some((first, rest)) = clauses.split_first() else { return then(self) };
        let tested = self.clause(first)?;
        self.only_if(tested.condition, |this| {
            this.bind_variables(tested.bindings, LocalOrigin::User)?;
            this.chain(rest, then)
        })
    }

    pub(super) fn conditional(
        &mut self,
        condition: &'p syntax::Expr,
        then: &'p syntax::Expr,
        otherwise: Option<&'p syntax::Expr>,
        to: &Destination,
    ) -> BuildResult<()> {
        let second = |this: &mut Self| match otherwise {
            Some(branch) => this.build_into_if_reached(branch, to),
            None => this.store(Operand::unit(), to),
        };
        let clauses = clauses(condition);
        if clauses.len() > 1 {
            return self.labelled(|this, end| {
                let mut then = |this: &mut Self| this.build_into_if_reached(then, to).and_then(|()| this.jump(end));
                this.temporary_scope(|this| this.chain(&clauses, &mut then))?;
                second(this)
            });
        }
        // From the 2024 edition on, the temporaries of an `if let` scrutinee are dropped at the end of the first
        // branch, or before the `else` branch runs.
        let (PatternTest { condition, bindings }, drops) = if self.source.edition < Edition::E2024 {
            (self.clause(condition)?, Block::new())
        } else {
            self.with_own_temporaries(|this| this.clause(condition))?
        };
        let first = |this: &mut Self| {
            this.scope(|this| {
                this.bind_variables(bindings, LocalOrigin::User)
                    .and_then(|()| this.temporary_scope(|this| this.build_into(then, to)))
            })?;
            this.draft.block.extend(drops.clone());
            Ok(())
        };
        let second = |this: &mut Self| {
            this.draft.block.extend(drops.clone());
            second(this)
        };
        self.branch(if self.is_reached(then) { condition } else { Expr::truth(false) }, first, second)
    }

    pub(super) fn matches(
        &mut self,
        value: &'p syntax::Expr,
        pattern: &'p Pattern,
        guard: Option<&'p syntax::Expr>,
    ) -> BuildResult<Operand> {
        let place = self.scrutinee(value, [pattern])?;
        let tested = self.test_pattern(pattern, &place, guard)?;
        self.evaluate(tested.condition)
    }

    pub(super) fn matching(
        &mut self,
        scrutinee: &'p syntax::Expr,
        arms: &'p [Arm],
        to: &Destination,
    ) -> BuildResult<()> {
        let place = self.scrutinee(scrutinee, arms.iter().map(|arm| &arm.pattern))?;
        let arms: Vec<&Arm> = arms.iter().filter(|arm| self.is_reached(&arm.body) || arm.guard.is_some()).collect();
        self.arms(&place, &arms, to)
    }

    fn arms(&mut self, place: &Place, arms: &[&'p Arm], to: &Destination) -> BuildResult<()> {
        let Some((&arm, rest)) = arms.split_first() else { return self.end_with(Stmt::Unreachable) };
        let body = |this: &mut Self, bindings| {
            if !arm.comments.is_empty() && this.in_user_code() {
                this.emit(Stmt::Comments(arm.comments.clone()));
            }
            this.scope(|this| {
                this.bind_variables(bindings, LocalOrigin::User)
                    .and_then(|()| this.build_into_if_reached(&arm.body, to))
            })
        };
        let Some(guard) = arm.guard.as_ref().filter(|guard| has_patterns(guard)) else {
            let PatternTest { condition, bindings } = self.test_pattern(&arm.pattern, place, arm.guard.as_ref())?;
            // A `match` is exhaustive, so its last arm needs no test.
            let is_sure = rest.is_empty() && arm.guard.is_none() && !condition.is_constant();
            let condition = if is_sure { Expr::truth(true) } else { condition };
            return self.branch(condition, |this| body(this, bindings), |this| this.arms(place, rest, to));
        };
        // An `if let` guard binds variables that the arm's body uses, so the body is nested inside the guard's tests.
        self.labelled(|this, end| {
            for case in this.cases(&arm.pattern, place, Alternatives::Apart)? {
                this.only_if(case.condition.clone(), |this| {
                    this.bind_for_guard(&case)?;
                    this.chain(&guard.conjuncts(), &mut |this| {
                        body(this, this.binding_values(&case)).and_then(|()| this.jump(end))
                    })
                })?;
            }
            this.arms(place, rest, to)
        })
    }
}
