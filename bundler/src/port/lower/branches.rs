//! Blocks, `if`, `match` and loops.

use super::jumps::{Destination, Way};
use super::{Apart, Lowered, Lowerer, Stop, Value, at};
use crate::port::code::{self, Expr, Head, Label, Role, Stmt};
use crate::port::syntax::{self, Arm, Block, Kind, Statement};
use crate::port::ty::Ty;

impl<'p> Lowerer<'p> {
    pub(super) fn branch(
        &mut self,
        condition: Expr,
        then: impl FnOnce(&mut Self) -> Lowered<()>,
        otherwise: impl FnOnce(&mut Self) -> Lowered<()>,
    ) -> Lowered<()> {
        match condition.truth() {
            Some(true) => return then(self),
            Some(false) => return otherwise(self),
            None => {}
        }
        let then = self.apart(then)?;
        let otherwise = self.apart(otherwise)?;
        self.emit_if(condition, then, otherwise)
    }

    fn emit_if(
        &mut self,
        condition: Expr,
        (then, first_end): Apart<()>,
        (otherwise, second_end): Apart<()>,
    ) -> Lowered<()> {
        if then.is_empty() && otherwise.is_empty() {
            self.discard_code(condition);
        } else {
            self.emit(Stmt::If(condition, then, otherwise));
        }
        first_end.or(second_end).ok_or(Stop::Diverged)
    }

    pub(super) fn only_if(&mut self, condition: Expr, then: impl FnOnce(&mut Self) -> Lowered<()>) -> Lowered<()> {
        self.branch(condition, then, |_| Ok(()))
    }

    /// The value that `fill` sends to its destination.
    pub(super) fn gathered(
        &mut self,
        ty: &Ty,
        fill: impl FnOnce(&mut Self, &Destination) -> Lowered<()>,
    ) -> Lowered<Value<'p>> {
        if ty.is_erased() {
            fill(self, &Destination::Discard)?;
            return Ok(Value::nothing(ty.clone()));
        }
        let var = self.variable("result", Role::Result, ty)?;
        let starts_hoisting = self.borrows(ty).is_some() && self.frame.hoisted.is_none();
        if starts_hoisting {
            self.frame.hoisted = Some(Vec::new());
        }
        let filled = self.apart(|this| fill(this, &Destination::Assign(var, ty.clone())));
        let hoisted = self.frame.hoisted.take_if(|_| starts_hoisting);
        let (statements, end) = filled?;
        self.emit_all(hoisted.unwrap_or_default());
        if let Some(code) = code::as_expression(&statements, var) {
            return Ok(self.made(code, ty));
        }
        self.emit(Stmt::Declare(var, None));
        self.emit_all(statements);
        end.map(|()| self.result(var, ty)).ok_or(Stop::Diverged)
    }

    /// `condition ? then : otherwise`, where either may need statements.
    pub(super) fn chosen(
        &mut self,
        ty: &Ty,
        condition: Expr,
        then: impl FnOnce(&mut Self) -> Lowered<Value<'p>>,
        otherwise: impl FnOnce(&mut Self) -> Lowered<Value<'p>>,
    ) -> Lowered<Value<'p>> {
        match condition.truth() {
            Some(true) => {
                let value = then(self)?;
                self.coerced(value, ty)
            }
            Some(false) => {
                let value = otherwise(self)?;
                self.coerced(value, ty)
            }
            None => self.gathered(ty, |this, to| {
                let first = |this: &mut Self| {
                    let value = then(this)?;
                    this.put(value, to)
                };
                this.branch(condition, first, |this| {
                    let value = otherwise(this)?;
                    this.put(value, to)
                })
            }),
        }
    }

    /// For an expression that has no probe of its own if it branches.
    pub(super) fn value_of_type(&mut self, expr: &'p syntax::Expr, ty: &Ty) -> Lowered<Value<'p>> {
        match &expr.kind {
            Kind::Block(block) if !block.is_labelled => {
                self.statements(block)?;
                let Some(tail) = &block.tail else { return Ok(Value::unit()) };
                let value = self.value_of_type(tail, ty)?;
                self.coerced(self.taken(value), ty)
            }
            _ if expr.branches() => self.gathered(ty, |this, destination| this.send(expr, destination)),
            _ => self.value(expr),
        }
    }

    pub(super) fn send(&mut self, expr: &'p syntax::Expr, to: &Destination) -> Lowered<()> {
        let way = |label| Way { destination: to.clone(), label: Some(label) };
        let sent = match &expr.kind {
            Kind::Block(block) if block.is_labelled => {
                self.labelled(|this, end| this.within((expr.id, way(end), end), |this| this.block(block, to)))
            }
            Kind::Block(block) => self.block(block, to),
            Kind::If { condition, then, otherwise } => self.conditional(condition, then, otherwise.as_deref(), to),
            Kind::Match(subject, arms) => self.matching(subject, arms, to),
            Kind::Loop(body) | Kind::While(_, body) => self.labelled(|this, end| {
                this.repeat(Head::While(Expr::literal(true)), |this, next| {
                    this.within((expr.id, way(end), next), |this| {
                        if let Kind::While(condition, _) = &expr.kind {
                            this.loop_condition(condition, body, end)?;
                        }
                        this.send(body, &Destination::Discard)
                    })
                })
            }),
            _ => {
                self.discarded = to.ty().is_none().then_some(expr.id);
                self.value(expr).and_then(|value| self.put(value, to))
            }
        };
        at(expr.span.start, sent)
    }

    fn block(&mut self, block: &'p Block, to: &Destination) -> Lowered<()> {
        self.statements(block)?;
        match &block.tail {
            Some(tail) => self.send(tail, to),
            None => self.put(Value::unit(), to),
        }
    }

    fn statements(&mut self, block: &'p Block) -> Lowered<()> {
        for statement in &block.statements {
            match statement {
                Statement::Comments(lines) => self.emit(Stmt::Comments(lines.clone())),
                Statement::Remark(line) => self.emit(Stmt::Remark(line.clone())),
                Statement::Let(it) => at(it.span.start, self.declaration(it))?,
                Statement::Expr(expr) => self.send(expr, &Destination::Discard)?,
            }
        }
        Ok(())
    }

    /// Code that rustc knows to be dead has no types.
    fn is_reached(&self, branch: &syntax::Expr) -> bool {
        self.frame.instance.reached.contains(&branch.id)
    }

    fn send_if_reached(&mut self, branch: &'p syntax::Expr, to: &Destination) -> Lowered<()> {
        if self.is_reached(branch) { self.send(branch, to) } else { self.halt() }
    }

    pub(super) fn condition(&mut self, expr: &'p syntax::Expr) -> Lowered<Expr> {
        let value = self.value(expr)?;
        let value = self.referent(value)?;
        self.read(value)
    }

    fn loop_condition(&mut self, condition: &'p syntax::Expr, body: &'p syntax::Expr, end: Label) -> Lowered<()> {
        let has_patterns = condition.conjuncts().iter().any(|it| matches!(it.kind, Kind::Let(..)));
        for part in if has_patterns { condition.conjuncts() } else { vec![condition] } {
            let case = self.clause(part)?;
            self.exit_if(case.condition.clone().negated(), end)?;
            self.enter(case)?;
        }
        if self.is_reached(body) { Ok(()) } else { self.jump(end) }
    }

    fn conditional(
        &mut self,
        condition: &'p syntax::Expr,
        then: &'p syntax::Expr,
        otherwise: Option<&'p syntax::Expr>,
        to: &Destination,
    ) -> Lowered<()> {
        let second = |this: &mut Self| otherwise.map_or(Ok(()), |branch| this.send_if_reached(branch, to));
        let clauses = condition.conjuncts();
        if clauses.len() > 1 && clauses.iter().any(|it| matches!(it.kind, Kind::Let(..))) {
            return self.labelled(|this, end| {
                this.chain(&clauses, &mut |this| {
                    this.send_if_reached(then, to)?;
                    this.jump(end)
                })?;
                second(this)
            });
        }
        let case = self.clause(condition)?;
        let mut test = case.condition.clone();
        let is_second_dead = otherwise.is_some_and(|branch| !self.is_reached(branch));
        if !self.is_reached(then) || is_second_dead {
            self.discard_code(test);
            test = Expr::literal(self.is_reached(then));
        }
        self.branch(
            test,
            |this| {
                this.enter(case)?;
                this.send(then, to)
            },
            second,
        )
    }

    fn chain(&mut self, clauses: &[&'p syntax::Expr], then: &mut dyn FnMut(&mut Self) -> Lowered<()>) -> Lowered<()> {
        let Some((first, rest)) = clauses.split_first() else { return then(self) };
        let case = self.clause(first)?;
        self.only_if(case.condition.clone(), |this| {
            this.enter(case)?;
            this.chain(rest, then)
        })
    }

    fn matching(&mut self, subject: &'p syntax::Expr, arms: &'p [Arm], to: &Destination) -> Lowered<()> {
        let patterns: Vec<_> = arms.iter().map(|arm| &arm.pattern).collect();
        let subject = self.subject(subject, &patterns)?;
        let has_guards = arms.iter().any(|arm| arm.guard.is_some());
        let subject = if has_guards { self.repeatable(subject)? } else { self.examinable(subject, &patterns)? };
        let mut choices = Vec::new();
        for arm in arms {
            if arm.guard.is_some() && arm.pattern.has_rival_choices() {
                choices.extend(arm.pattern.children().into_iter().map(|choice| (choice, arm)));
            } else {
                choices.push((&arm.pattern, arm));
            }
        }
        self.arms(&subject, &choices, to)
    }

    fn arms(&mut self, subject: &Value<'p>, arms: &[(&'p syntax::Pattern, &'p Arm)], to: &Destination) -> Lowered<()> {
        let Some((&(pattern, arm), rest)) = arms.split_first() else { return self.halt() };
        if !self.is_reached(&arm.body) && arm.guard.is_none() {
            return self.arms(subject, rest, to);
        }
        let case = self.case(pattern, subject.clone())?;
        let is_last = !rest.iter().any(|(_, arm)| self.is_reached(&arm.body) || arm.guard.is_some());
        let condition = match &arm.guard {
            Some(guard) => self.guarded(&case, guard)?,
            // The arms cover every value.
            None if is_last => Expr::literal(true),
            None => case.condition.clone(),
        };
        let then = |this: &mut Self| {
            if !arm.comments.is_empty() {
                this.emit(Stmt::Comments(arm.comments.clone()));
            }
            this.enter(case)?;
            this.send_if_reached(&arm.body, to)
        };
        self.branch(condition, then, |this| this.arms(subject, rest, to))
    }

    pub(super) fn for_loop(
        &mut self,
        id: syntax::Id,
        pattern: &'p syntax::Pattern,
        items: &'p syntax::Expr,
        body: &'p syntax::Expr,
    ) -> Lowered<()> {
        let items = self.value(items)?;
        let plan = self.plan_of(items)?;
        self.labelled(|this, end| {
            this.each(plan, &mut |this, item, next| {
                this.bind(pattern, item)?;
                let out = Way { destination: Destination::Discard, label: Some(end) };
                this.within((id, out, next), |this| this.send(body, &Destination::Discard))
            })
        })
    }
}
