//! Keeps Rust's order of evaluation.

use super::{Apart, Form, Lowered, Lowerer, Stop, Value};
use crate::port::code::{Effects, Expr, Holding, Op, Role, Stmt, diverges};
use crate::port::syntax;
use crate::port::ty::{Access, Ty};

impl<'p> Lowerer<'p> {
    /// Lowers operands from left to right. The values can then be evaluated in any order.
    pub(super) fn in_order(
        &mut self,
        count: usize,
        mut operand: impl FnMut(&mut Self, usize) -> Lowered<Value<'p>>,
    ) -> Lowered<Vec<Value<'p>>> {
        let mut lowered = Vec::new();
        for index in 0..count {
            lowered.push(self.apart(|this| operand(this, index))?);
            if matches!(lowered[index], (_, None)) {
                break;
            }
        }
        self.emit_operands(lowered)
    }

    /// Pins each value that a later operand interferes with.
    fn emit_operands(&mut self, lowered: Vec<Apart<Value<'p>>>) -> Lowered<Vec<Value<'p>>> {
        let mut must_pin = vec![false; lowered.len()];
        if lowered.len() > 1 {
            let mut later = Effects::default();
            for (index, (statements, value)) in lowered.iter().enumerate().rev() {
                let own = value.as_ref().map(|value| self.effects(value)).unwrap_or_default();
                must_pin[index] = own.must_precede(&later);
                later.add(own);
                later.add(self.vars.effects_of_all(statements));
            }
        }
        let mut values = Vec::new();
        for ((statements, value), must_pin) in lowered.into_iter().zip(must_pin) {
            self.emit_all(statements);
            let value = value.ok_or(Stop::Diverged)?;
            values.push(if must_pin { self.pin(value)? } else { value });
        }
        Ok(values)
    }

    /// Operands that are handed over.
    pub(super) fn operands(&mut self, exprs: &[&'p syntax::Expr]) -> Lowered<Vec<Value<'p>>> {
        self.in_order(exprs.len(), |this, index| this.operand(exprs[index]))
    }

    pub(super) fn operand(&mut self, expr: &'p syntax::Expr) -> Lowered<Value<'p>> {
        self.value(expr).map(|value| self.taken(value))
    }

    /// An operand that is only looked at, as those of `==` and `format!` are.
    pub(super) fn looked_at(&mut self, expr: &'p syntax::Expr) -> Lowered<Value<'p>> {
        let value = self.value(expr)?;
        if value.is_place { self.borrowed(value, Access::Shared) } else { Ok(value) }
    }

    pub(super) fn effects(&self, value: &Value<'p>) -> Effects {
        let mut effects = Effects::default();
        let parts: Vec<&Value<'p>> = match &value.form {
            Form::Code(code) if self.is_pointer(&value.ty) => return self.vars.effects_of_finding(code),
            Form::Code(code) => return self.vars.effects(code),
            Form::Tuple(parts) => parts.iter().collect(),
            Form::Range(bounds) => bounds.start.iter().chain(&bounds.end).collect(),
            Form::Maybe(maybe) => {
                effects = self.vars.effects(&maybe.condition);
                effects.add(self.vars.effects_of_all(&maybe.steps));
                vec![&maybe.value, &maybe.error]
            }
            // Their parts were pinned when they were made.
            Form::Nothing | Form::Callable(_) | Form::Plan(_) | Form::Entry(_) => Vec::new(),
        };
        for part in parts {
            effects.add(self.effects(part));
        }
        effects
    }

    pub(super) fn is_pure(&self, value: &Value<'p>) -> bool {
        self.effects(value).writes.is_empty()
    }

    pub(super) fn pin(&mut self, value: Value<'p>) -> Lowered<Value<'p>> {
        self.pin_as("", value)
    }

    /// Evaluates it now. The result can be read later, and more than once.
    pub(super) fn pin_as(&mut self, name: &str, value: Value<'p>) -> Lowered<Value<'p>> {
        let ty = value.ty.clone();
        let most = value.most;
        let form = match value.form {
            Form::Tuple(parts) => {
                Form::Tuple(parts.into_iter().map(|it| self.pin_as(name, it)).collect::<Lowered<_>>()?)
            }
            Form::Range(mut bounds) => {
                bounds.start = bounds.start.map(|start| self.pin_as("start", start)).transpose()?;
                bounds.end = bounds.end.map(|end| self.pin_as("end", end)).transpose()?;
                Form::Range(bounds)
            }
            Form::Code(_) | Form::Maybe(_) => return Ok(self.pin_code(name, value)?.at_most(most)),
            form => form,
        };
        Ok(Value::new(ty, form))
    }

    fn pin_code(&mut self, name: &str, value: Value<'p>) -> Lowered<Value<'p>> {
        let ty = value.ty.clone();
        if let Some(var) = self.sole_result(&value) {
            self.vars[var].role = Role::Shared;
            return Ok(Value::place(ty, var));
        }
        let is_settled = |code: &Expr| match code.clone().loosened().var() {
            Some(_) if self.is_pointer(&ty) => true,
            Some(var) if self.vars[var].holding == Holding::Alias => {
                ty.peeled().is_unsized() && self.vars[var].is_container()
            }
            Some(var) => !self.vars[var].is_mutable && (value.is_place || self.is_small(&ty)),
            None => code.is_literal() && self.is_small(&ty),
        };
        if value.code().is_some_and(is_settled) {
            return Ok(value);
        }
        if ty.is_erased() {
            self.discard(value)?;
            return Ok(Value::nothing(ty));
        }
        if let Some(access) = self.pointer_access(&ty).filter(|_| value.code().is_some()) {
            let place = self.read(value)?;
            let alias = self.alias(name, Role::Shared, access, &ty.representation().argument(0), place);
            return Ok(Value::place(ty, alias));
        }
        let code = self.stored(value)?;
        let var = self.declare(name, Role::Shared, &ty, Some(code))?;
        Ok(self.loaded(var.into(), &ty))
    }

    /// Makes its code fit to be repeated, while a place stays the place that it is.
    pub(super) fn repeatable(&mut self, value: Value<'p>) -> Lowered<Value<'p>> {
        match value.form {
            Form::Code(ref code) if code.is_cheap() && self.sole_result(&value).is_none() => Ok(value),
            Form::Code(_) if matches!(value.ty, Ty::Slice(_)) => {
                let view = self.borrowed(value, Access::Shared)?;
                let view = self.pin(view)?;
                self.referent_once(view)
            }
            Form::Code(code) if value.is_place && !matches!(value.ty, Ty::Ref(..)) && code.var().is_none() => {
                let alias = self.alias("", Role::Shared, Access::Mutable, &value.ty, code);
                Ok(Value::place(value.ty, alias))
            }
            Form::Tuple(parts) => {
                let parts = parts.into_iter().map(|part| self.repeatable(part)).collect::<Lowered<_>>()?;
                Ok(Value { form: Form::Tuple(parts), ..value })
            }
            Form::Maybe(ref maybe) if maybe.steps.is_empty() && self.is_pure(&value) && self.is_light(&maybe.value) => {
                Ok(value)
            }
            _ => self.pin(value),
        }
    }

    /// Whether evaluating it twice costs little.
    fn is_light(&self, value: &Value<'p>) -> bool {
        let mut calls_user = false;
        if let Some(code) = value.code() {
            code.walk(&mut |expr| calls_user |= expr.op == Op::Invoke);
        }
        !calls_user && (value.is_place || self.is_small(&value.ty))
    }

    pub(super) fn repeatable_code(&mut self, value: Value<'p>) -> Lowered<Expr> {
        let value = self.repeatable(value)?;
        self.read(value)
    }

    pub(super) fn pinned_code(&mut self, name: &str, value: Value<'p>) -> Lowered<Expr> {
        let value = self.pin_as(name, value)?;
        self.read(value)
    }

    /// Emits statements that were put off, and diverges if they do.
    pub(super) fn after(&mut self, steps: Vec<Stmt>) -> Lowered<()> {
        let diverges = diverges(&steps);
        self.emit_all(steps);
        if diverges { Err(Stop::Diverged) } else { Ok(()) }
    }
}
