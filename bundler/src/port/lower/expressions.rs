//! Sends each kind of expression to where it is lowered.

use super::value::Bounds;
use super::{Form, Lowered, Lowerer, Stop, Value, at, refuse};
use crate::port::code::{Expr, Stmt};
use crate::port::probe::Callee;
use crate::port::syntax::{self, Kind, Literal, Path};
use crate::port::ty::{Access, Std, Ty};

impl<'p> Lowerer<'p> {
    pub(super) fn value(&mut self, expr: &'p syntax::Expr) -> Lowered<Value<'p>> {
        let outer = std::mem::replace(&mut self.offset, expr.span.start);
        let value = self.by_kind(expr);
        self.offset = outer;
        at(expr.span.start, value)
    }

    fn by_kind(&mut self, expr: &'p syntax::Expr) -> Lowered<Value<'p>> {
        let ty = self.type_of(expr.id);
        match &expr.kind {
            Kind::Literal(literal) => self.literal(literal, &ty),
            Kind::Local(id) => self.local(*id),
            Kind::Known(id) => self.known(*id),
            Kind::Cfg => self.known(expr.id),
            Kind::Path(path) => self.path(expr, path),
            Kind::Tuple(parts) => self.operands(&Vec::from_iter(parts)).map(Value::tuple),
            Kind::Array(parts) | Kind::Vec(parts) => {
                let items = self.operands(&Vec::from_iter(parts))?;
                self.listed(items, &ty)
            }
            Kind::Repeat(item) => {
                let item = self.value_of_type(item, &ty.argument(0))?;
                self.repeated(item, &ty)
            }
            Kind::VecRepeat(item, count) => {
                let operands = self.operands(&[item, count])?;
                self.filled_vector(operands, &ty)
            }
            Kind::Struct { name, fields, rest } => self.struct_literal(name, fields, rest.as_deref(), &ty),
            Kind::Range { start, end, is_inclusive } => self.range(start.as_deref(), end.as_deref(), *is_inclusive),
            Kind::Field(..) | Kind::Index(..) | Kind::Deref(_) => self.place(expr, Access::Shared),
            Kind::Borrow(access, inner) => self.borrow(inner, *access),
            Kind::Not(inner) => {
                let value = self.operand(inner)?;
                self.complement(value)
            }
            Kind::Negate(inner) => self.negation(inner),
            Kind::Binary(operator, left, right) => self.binary(operator, left, right),
            Kind::Assign(target, source) => {
                self.assignment(target, source)?;
                Ok(Value::unit())
            }
            Kind::Update(operator, target, source) => {
                self.update(operator, target, source)?;
                Ok(Value::unit())
            }
            Kind::Cast(inner) => self.cast_expression(inner, &ty),
            Kind::Try(inner) => {
                let value = self.operand(inner)?;
                self.propagated(value)
            }
            Kind::Call(callee, args) => self.call_expression(expr, callee, args),
            Kind::Method { receiver, name, name_offset, args } => {
                at(*name_offset, self.method(expr, receiver, name, args))
            }
            Kind::Closure(closure) => Ok(self.closure(expr.id, closure)),
            Kind::Block(_) | Kind::If { .. } | Kind::Match(..) | Kind::Loop(_) => self.value_of_type(expr, &ty),
            Kind::While(..) => {
                self.send(expr, &Default::default())?;
                Ok(Value::unit())
            }
            Kind::For(pattern, items, body) => {
                self.for_loop(expr.id, pattern, items, body)?;
                Ok(Value::unit())
            }
            Kind::Matches(subject, pattern, guard) => {
                let subject = self.value(subject)?;
                let subject = self.repeatable(subject)?;
                let case = self.case(pattern, subject)?;
                guard.as_ref().map_or(Ok(case.condition.clone()), |guard| self.guarded(&case, guard)).map(Value::truth)
            }
            Kind::Break(id, value) => {
                let (way, _) = self.target(*id)?;
                self.leave_with(value.as_deref(), &way)
            }
            Kind::Continue(id) => {
                let (_, next) = self.target(*id)?;
                self.jump(next)
            }
            Kind::Return(value) => self.leave_with(value.as_deref(), &self.frame.returns.clone()),
            Kind::Format(sink, format) => self.formatting(sink, format),
            Kind::Assert(condition) => {
                self.assertion(condition)?;
                Ok(Value::unit())
            }
            Kind::Panic => self.halt(),
            Kind::Refused(refusal) => Err(Stop::Refused(refusal.clone())),
            Kind::Let(..) | Kind::Ignored => refuse("this expression here", "use `match`"),
        }
    }

    fn known(&mut self, id: syntax::Id) -> Lowered<Value<'p>> {
        let ty = self.type_of(id);
        let text = self.frame.instance.known.get(&id).map_or("", String::as_str);
        match (text.trim_start_matches('-').parse(), text.parse()) {
            (Ok(size), _) if text.starts_with('-') => self.negative(size, &ty),
            (Ok(size), _) => self.integer(size, &ty),
            (_, Ok(truth)) => self.literal(&Literal::Bool(truth), &ty),
            _ => refuse("this const parameter", "use an integer or a `bool`"),
        }
    }

    fn path(&mut self, expr: &syntax::Expr, path: &'p Path) -> Lowered<Value<'p>> {
        let ty = self.type_of(expr.id);
        match self.frame.instance.callees.get(&expr.id) {
            Some(Callee::User(instance)) if self.is_constant(*instance) => self.constant(*instance),
            Some(callee) => Ok(self.function_value(callee, path, ty)),
            None if matches!(ty, Ty::User(..) | Ty::Std(Std::Option, _)) => {
                self.constructed(&path.name, Vec::new(), &ty)
            }
            None => self.standard_constant(path, &ty),
        }
    }

    fn borrow(&mut self, inner: &'p syntax::Expr, access: Access) -> Lowered<Value<'p>> {
        let (statements, value) = self.apart(|this| this.place(inner, access))?;
        let is_constant = statements.is_empty() && access == Access::Shared;
        self.emit_all(statements);
        let value = value.ok_or(Stop::Diverged)?;
        let value = if is_constant { self.promoted(value)? } else { value };
        self.borrowed(value, access)
    }

    fn range(
        &mut self,
        start: Option<&'p syntax::Expr>,
        end: Option<&'p syntax::Expr>,
        is_inclusive: bool,
    ) -> Lowered<Value<'p>> {
        let mut values = self.operands(&Vec::from_iter(start.into_iter().chain(end)))?;
        let kind = match (start, end, is_inclusive) {
            (Some(_), Some(_), false) => Std::Range,
            (Some(_), Some(_), true) => Std::RangeInclusive,
            (Some(_), None, _) => Std::RangeFrom,
            (None, Some(_), false) => Std::RangeTo,
            (None, Some(_), true) => Std::RangeToInclusive,
            (None, None, _) => Std::RangeFull,
        };
        let ty = Ty::Std(kind, values.iter().take(1).map(|value| value.ty.clone()).collect());
        let end = end.and_then(|_| values.pop());
        Ok(Value::new(ty, Form::Range(Box::new(Bounds { start: values.pop(), end, is_inclusive }))))
    }

    fn assertion(&mut self, condition: &'p syntax::Expr) -> Lowered<()> {
        let condition = self.condition(condition)?;
        // `NDEBUG` would take away what the condition does.
        if condition.truth().is_some() || !self.vars.effects(&condition).writes.is_empty() {
            return self.only_if(condition.negated(), Self::halt);
        }
        self.emit(Stmt::Expr(Expr::call("assert", [condition])));
        Ok(())
    }
}
