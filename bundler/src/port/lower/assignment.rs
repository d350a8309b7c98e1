//! `=`, with its value evaluated before its place is found.

use super::{Form, Lowered, Lowerer, Stop, Value, refuse};
use crate::port::code::{Expr, Op, Role, Stmt};
use crate::port::syntax::{self, Kind};
use crate::port::ty::{Access, Ty};

impl<'p> Lowerer<'p> {
    pub(super) fn assignment(&mut self, target: &'p syntax::Expr, source: &'p syntax::Expr) -> Lowered<()> {
        if !target.is_place() {
            let value = self.operand(source)?;
            let value = self.pin(value)?;
            return self.assign_parts(target, value);
        }
        let (place, value) = self.place_after(target, source)?;
        self.assign(place, value)
    }

    /// Rust evaluates the value first, and so does C++17.
    pub(super) fn place_after(
        &mut self,
        target: &'p syntax::Expr,
        source: &'p syntax::Expr,
    ) -> Lowered<(Value<'p>, Value<'p>)> {
        let value = self.operand(source)?;
        let (statements, place) = self.apart(|this| this.place(target, Access::Mutable))?;
        let mut finding = self.vars.effects_of_all(&statements);
        if let Some(code) = place.as_ref().and_then(Value::code) {
            finding.add(self.vars.effects_of_finding(code));
        }
        let own = self.effects(&value);
        // A move out of something that the place owns must end before the place is cleared.
        let roots = place.as_ref().and_then(Value::code).map(Expr::roots).unwrap_or_default();
        let is_from_inside = value.code().is_some_and(|code| {
            let mut reached = roots.iter().flat_map(|root| self.vars[*root].sources.iter().chain([root]));
            matches!(code.op, Op::Move | Op::Copy(_) | Op::Implicit(_) | Op::Conditional)
                && self.owns_heap(&value.ty)
                && self.can_contain_itself(&value.ty, code)
                && reached.any(|root| own.reads.contains(root))
        });
        let value = if own.must_precede(&finding) || is_from_inside { self.pinned_for_good(value)? } else { value };
        self.emit_all(statements);
        Ok((place.ok_or(Stop::Diverged)?, value))
    }

    /// A container that is moved into itself is emptied.
    fn can_contain_itself(&self, ty: &Ty, code: &Expr) -> bool {
        let is_recursive = self.contents(ty).iter().any(|part| self.holds(part, |inner| (inner == ty).then_some(true)));
        is_recursive || code.op == Op::Move
    }

    /// Tidying leaves a variable with a name of its own where it is.
    fn pinned_for_good(&mut self, value: Value<'p>) -> Lowered<Value<'p>> {
        if !self.owns_heap(&value.ty) || self.sole_result(&value).is_some() {
            return self.pin(value);
        }
        let ty = value.ty.clone();
        let code = self.stored(value)?;
        let var = self.declare("value", Role::Named, &ty, Some(code))?;
        Ok(self.loaded(var.into(), &ty))
    }

    fn assign_parts(&mut self, target: &'p syntax::Expr, value: Value<'p>) -> Lowered<()> {
        let has_rest = |targets: &[syntax::Expr]| targets.iter().any(|it| matches!(it.kind, Kind::Range { .. }));
        match &target.kind {
            Kind::Ignored => Ok(()),
            Kind::Tuple(targets) if !has_rest(targets) => {
                for (index, target) in targets.iter().enumerate() {
                    let part = self.field(value.clone(), &index.to_string(), Access::Shared)?;
                    self.assign_parts(target, part)?;
                }
                Ok(())
            }
            Kind::Array(targets) if !has_rest(targets) => {
                let items = self.read(value.clone())?;
                for (index, target) in targets.iter().enumerate() {
                    let part = self.loaded(items.clone().index(Expr::literal(index)), &value.ty.argument(0));
                    self.assign_parts(target, part)?;
                }
                Ok(())
            }
            _ if target.is_place() => {
                let place = self.place(target, Access::Mutable)?;
                self.assign(place, value)
            }
            _ => refuse("this kind of assignment", "use `let`, and then assign each part"),
        }
    }

    pub(super) fn assign(&mut self, place: Value<'p>, value: Value<'p>) -> Lowered<()> {
        let value = self.coerced(value, &place.ty)?;
        let is_pointer = self.is_pointer(&place.ty);
        let target = match place.form {
            Form::Code(code) if is_pointer => code.address(),
            Form::Code(code) => code,
            Form::Plan(plan) => return self.needs_object(&plan),
            Form::Nothing => return self.discard(value),
            _ => return refuse("an assignment to this", "make a new variable"),
        };
        let value = self.stored(value)?;
        self.emit(Stmt::assign(target, value));
        Ok(())
    }
}
