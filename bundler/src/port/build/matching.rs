//! What tries patterns: `let`, `if`, `while` and `match`.

use super::control::Destination;
use super::patterns::{Alternatives, Case};
use super::{Builder, Built, Operand, Place, Slot, untyped};
use crate::host::toolchain::Edition;
use crate::port::ir::{Block, Expr, Label, Origin, Stmt};
use crate::port::syntax::{self, Arm, Binding, Kind, Let, Pattern, PatternKind};
use crate::port::ty::{Access, Ty};

/// A pattern that has been tried.
struct Tried<'p> {
    condition: Expr,
    /// To be bound only after the condition has held.
    bindings: Vec<(&'p Binding, Expr)>,
}

type Continuation<'c, 'p> = &'c mut dyn FnMut(&mut Builder<'p>) -> Built<()>;

fn has_patterns(condition: &syntax::Expr) -> bool {
    condition.conjuncts().iter().any(|it| matches!(it.kind, Kind::Let(..)))
}

/// The parts of a condition that must be tried one by one.
fn clauses(condition: &syntax::Expr) -> Vec<&syntax::Expr> {
    if has_patterns(condition) { condition.conjuncts() } else { vec![condition] }
}

impl<'p> Builder<'p> {
    pub(super) fn declaration(&mut self, it: &'p Let) -> Built<()> {
        self.extend_temporaries(it);
        let Some(source) = &it.value else {
            for binding in it.pattern.bindings() {
                let ty = self.probed(binding.id)?.unwrap_or(Ty::Never);
                let (local, place) = self.new_local(&binding.name, &ty, Origin::User)?;
                self.draft.block.extend((!ty.is_erased()).then_some(Stmt::Let(local, None)));
                let slot = if ty.is_erased() { Slot::Constant(Expr::empty(ty)) } else { Slot::Place(place) };
                self.frame_mut().slots.insert(binding.id, slot);
            }
            return Ok(());
        };
        if matches!((&it.pattern.kind, &source.kind), (PatternKind::Wild, Kind::Method { .. })) {
            return self.send(source, &Destination::Discard);
        }
        if it.pattern.binding().is_some() {
            let annotation = it.annotation.as_ref().filter(|_| self.instance().is_none());
            let ty = annotation.map(|ty| self.written_type(ty)).transpose()?;
            let value = self.operand(source, ty.as_ref())?;
            let value = if let Some(ty) = &ty { self.coerce(value, ty)? } else { value };
            return self.bind(&it.pattern, value, Origin::User);
        }
        let place = self.scrutinee(source, [&it.pattern])?;
        let tried = self.tried(&it.pattern, &place, None)?;
        if let Some(otherwise) = &it.otherwise {
            // The temporaries end before the `else` runs.
            let drops = self.drops_of(&self.draft.to_drop);
            let fail = |this: &mut Self| {
                this.draft.block.extend(drops);
                this.send(otherwise, &Destination::Discard)
            };
            self.branch(tried.condition, |_| Ok(()), fail)?;
        }
        self.enter(tried.bindings, Origin::User)
    }

    /// For a pattern that cannot fail.
    pub(super) fn bind(&mut self, pattern: &'p Pattern, value: Operand, origin: Origin) -> Built<()> {
        if let Some(binding) = pattern.binding() {
            return self.name(binding, value, origin);
        }
        let place = self.materialise(value)?;
        let tried = self.tried(pattern, &place, None)?;
        self.enter(tried.bindings, origin)
    }

    fn enter(&mut self, bindings: Vec<(&'p Binding, Expr)>, origin: Origin) -> Built<()> {
        for (binding, value) in bindings {
            let value = self.evaluate(value)?;
            self.name(binding, value, origin)?;
        }
        Ok(())
    }

    /// In a model, the operand's own temporary or constant stands for the variable.
    fn name(&mut self, binding: &Binding, value: Operand, origin: Origin) -> Built<()> {
        let value = match self.probed(binding.id)? {
            Some(annotated) => self.coerce(value, &annotated)?,
            None => value,
        };
        let is_model = self.instance().is_none();
        let origin = if is_model { Origin::Generated } else { origin };
        let slot = match value.0.read_local() {
            _ if value.ty().is_erased() => Slot::Constant(value.0),
            None if is_model && !binding.is_mutable => Slot::Constant(value.0),
            Some(temporary) if is_model => {
                let local = &mut self.draft.function.locals[temporary];
                if binding.name != "self" && local.name.is_empty() {
                    local.name = binding.name.clone();
                }
                Slot::Place(self.materialise(value)?)
            }
            _ => Slot::Place(self.declare(&binding.name, origin, value.0)?),
        };
        self.frame_mut().slots.insert(binding.id, slot);
        Ok(())
    }

    fn scrutinee(&mut self, expr: &'p syntax::Expr, patterns: impl IntoIterator<Item = &'p Pattern>) -> Built<Place> {
        let mut bindings = patterns.into_iter().flat_map(|pattern| pattern.bindings());
        let is_changed = bindings.any(|binding| binding.borrows == Some(Access::Mutable));
        self.place(expr, if is_changed { Access::Mutable } else { Access::Shared })
    }

    /// Rust tries a guard with each alternative that matches, until it holds.
    fn tried(&mut self, pattern: &'p Pattern, place: &Place, guard: Option<&'p syntax::Expr>) -> Built<Tried<'p>> {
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
                    |this| this.lend_to_guard(case).and_then(|()| this.condition(guard)),
                    |_| Ok(Operand(Expr::truth(false))),
                )?,
                None => self.evaluate(test)?,
            };
            case.condition = holds.reusable();
            condition = if has_none { case.condition.clone() } else { condition.or(case.condition.clone()) };
        }
        let last = cases.pop().ok_or_else(untyped)?;
        let mut tried =
            Tried { bindings: self.values_of(&last), condition: if has_one { last.condition } else { condition } };
        for case in cases.iter().rev() {
            let mut earlier = self.values_of(case);
            for (binding, value) in &mut earlier {
                let later = tried.bindings.iter_mut().find(|(other, _)| other.id == binding.id).ok_or_else(untyped)?;
                *value = case.condition.clone().conditional(value.take(), later.1.take());
            }
            tried.bindings = earlier;
        }
        Ok(tried)
    }

    fn values_of(&self, case: &Case<'p>) -> Vec<(&'p Binding, Expr)> {
        let value = |(binding, place, access): &(&'p Binding, Place, Option<Access>)| match access {
            Some(access) => (*binding, place.0.clone().borrow(*access)),
            None => (*binding, self.read(place.clone())),
        };
        case.bindings.iter().map(value).collect()
    }

    /// A guard sees the matched values where they are, since it may yet fail.
    fn lend_to_guard(&mut self, case: &Case<'p>) -> Built<()> {
        for (binding, place, access) in &case.bindings {
            let place = match access {
                Some(access) => self.borrow(place.clone(), *access).and_then(|it| self.materialise(it))?,
                None => place.clone(),
            };
            self.frame_mut().slots.insert(binding.id, Slot::Place(place));
        }
        Ok(())
    }

    pub(super) fn condition(&mut self, expr: &'p syntax::Expr) -> Built<Operand> {
        self.in_own_temporary_scope(expr, |this| this.operand(expr, Some(&Ty::Bool)))
    }

    fn clause(&mut self, expr: &'p syntax::Expr) -> Built<Tried<'p>> {
        let Kind::Let(pattern, value) = &expr.kind else {
            return Ok(Tried { condition: self.condition(expr)?.0, bindings: Vec::new() });
        };
        let place = self.scrutinee(value, [&**pattern])?;
        self.tried(pattern, &place, None)
    }

    pub(super) fn exit_unless(&mut self, condition: &'p syntax::Expr, label: Label) -> Built<()> {
        for clause in clauses(condition) {
            let tried = self.clause(clause)?;
            self.branch(tried.condition, |_| Ok(()), |this| this.jump(label))?;
            self.enter(tried.bindings, Origin::User)?;
        }
        Ok(())
    }

    /// Runs `then` if all the clauses hold.
    fn chain(&mut self, clauses: &[&'p syntax::Expr], then: Continuation<'_, 'p>) -> Built<()> {
        let Some((first, rest)) = clauses.split_first() else { return then(self) };
        let tried = self.clause(first)?;
        self.only_if(tried.condition, |this| {
            this.enter(tried.bindings, Origin::User)?;
            this.chain(rest, then)
        })
    }

    pub(super) fn conditional(
        &mut self,
        condition: &'p syntax::Expr,
        then: &'p syntax::Expr,
        otherwise: Option<&'p syntax::Expr>,
        to: &Destination,
    ) -> Built<()> {
        let second = |this: &mut Self| match otherwise {
            Some(branch) => this.send_if_reached(branch, to),
            None => this.put(Operand::unit(), to),
        };
        let clauses = clauses(condition);
        if clauses.len() > 1 {
            return self.labelled(|this, end| {
                let mut then = |this: &mut Self| this.send_if_reached(then, to).and_then(|()| this.jump(end));
                this.temporary_scope(|this| this.chain(&clauses, &mut then))?;
                second(this)
            });
        }
        // From the 2024 edition on, the scrutinee's temporaries end with the first branch, and before the second.
        let (Tried { condition, bindings }, drops) = if self.source.edition < Edition::E2024 {
            (self.clause(condition)?, Block::new())
        } else {
            self.with_own_temporaries(|this| this.clause(condition))?
        };
        let first = |this: &mut Self| {
            this.scope(|this| {
                this.enter(bindings, Origin::User).and_then(|()| this.temporary_scope(|this| this.send(then, to)))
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
    ) -> Built<Operand> {
        let place = self.scrutinee(value, [pattern])?;
        let tried = self.tried(pattern, &place, guard)?;
        self.evaluate(tried.condition)
    }

    pub(super) fn matching(&mut self, scrutinee: &'p syntax::Expr, arms: &'p [Arm], to: &Destination) -> Built<()> {
        let place = self.scrutinee(scrutinee, arms.iter().map(|arm| &arm.pattern))?;
        let arms: Vec<&Arm> = arms.iter().filter(|arm| self.is_reached(&arm.body) || arm.guard.is_some()).collect();
        self.arms(&place, &arms, to)
    }

    fn arms(&mut self, place: &Place, arms: &[&'p Arm], to: &Destination) -> Built<()> {
        let Some((&arm, rest)) = arms.split_first() else { return self.end_with(Stmt::Unreachable) };
        let body = |this: &mut Self, bindings| {
            if !arm.comments.is_empty() && this.instance().is_some() {
                this.emit(Stmt::Comments(arm.comments.clone()));
            }
            this.scope(|this| this.enter(bindings, Origin::User).and_then(|()| this.send_if_reached(&arm.body, to)))
        };
        let Some(guard) = arm.guard.as_ref().filter(|guard| has_patterns(guard)) else {
            let Tried { condition, bindings } = self.tried(&arm.pattern, place, arm.guard.as_ref())?;
            // The arms cover every value.
            let is_sure = rest.is_empty() && arm.guard.is_none() && !condition.is_constant();
            let condition = if is_sure { Expr::truth(true) } else { condition };
            return self.branch(condition, |this| body(this, bindings), |this| this.arms(place, rest, to));
        };
        // What a guard binds is in scope in the body, so the body stands inside it.
        self.labelled(|this, end| {
            for case in this.cases(&arm.pattern, place, Alternatives::Apart)? {
                this.only_if(case.condition.clone(), |this| {
                    this.lend_to_guard(&case)?;
                    this.chain(&guard.conjuncts(), &mut |this| {
                        body(this, this.values_of(&case)).and_then(|()| this.jump(end))
                    })
                })?;
            }
            this.arms(place, rest, to)
        })
    }
}
