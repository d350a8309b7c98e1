//! Gives values their names.

use super::cases::Case;
use super::patterns::positions;
use super::{Form, Lowered, Lowerer, Value, refuse};
use crate::port::code::{Expr, Holding, Op, Role, Stmt, VarId};
use crate::port::syntax::{Binding, Id, Let, Pattern, PatternKind};
use crate::port::ty::{Access, Ty};

impl<'p> Lowerer<'p> {
    pub(super) fn declaration(&mut self, it: &'p Let) -> Lowered<()> {
        let Some(source) = &it.value else {
            for binding in it.pattern.bindings() {
                let ty = self.type_of(binding.id);
                if ty.is_erased() {
                    self.frame.locals.insert(binding.id, Value::nothing(ty));
                    continue;
                }
                let var = self.declare(&binding.name, Role::Named, &ty, None)?;
                self.vars[var].is_mutable = true;
                self.frame.locals.insert(binding.id, self.loaded(var.into(), &ty));
            }
            return Ok(());
        };
        let value = self.subject(source, &[&it.pattern])?;
        let Some(otherwise) = &it.otherwise else { return self.bind(&it.pattern, value) };
        let value = self.examinable(value, &[&it.pattern])?;
        let case = self.case(&it.pattern, value)?;
        self.only_if(case.condition.clone().negated(), |this| this.send(otherwise, &Default::default()))?;
        self.enter(case)
    }

    /// For a pattern that cannot fail.
    pub(super) fn bind(&mut self, pattern: &'p Pattern, value: Value<'p>) -> Lowered<()> {
        if let Some(binding) = pattern.binding() {
            return self.name(binding, value);
        }
        match (&pattern.kind, value.form) {
            (PatternKind::Wild, form) => self.discard(Value { form, ..value }),
            (PatternKind::Tuple(parts), Form::Tuple(values))
                if matches!(value.ty, Ty::Tuple(_)) && positions(parts, values.len()).len() == values.len() =>
            {
                let patterns = positions(parts, values.len());
                for ((_, part), value) in patterns.into_iter().zip(values) {
                    self.bind(part, value)?;
                }
                Ok(())
            }
            (PatternKind::Deref(inner), form) => {
                let target = self.referent_once(Value { form, ..value })?;
                self.bind(inner, target)
            }
            (kind, form) => {
                let value = Value { form, ..value };
                // A name for the whole lets the parts become a structured binding.
                let is_long = value.code().is_some_and(|code| code.var().is_none());
                let is_copy = self.is_small(&value.ty) && pattern.bindings().iter().all(|it| it.borrows.is_none());
                let is_unpacked = matches!(kind, PatternKind::Tuple(_)) && is_long && is_copy;
                let value = if is_unpacked { self.pin(value)? } else { self.repeatable(value)? };
                let case = self.case(pattern, value)?;
                self.enter(case)
            }
        }
    }

    /// Once its condition holds.
    pub(super) fn enter(&mut self, case: Case<'p>) -> Lowered<()> {
        for (binding, value, access) in case.names {
            let value = access.map_or(Ok(value.clone()), |access| self.borrowed(value, access))?;
            self.name(binding, value)?;
        }
        let Some((steps, pattern, value)) = case.deferred else { return Ok(()) };
        self.after(steps)?;
        self.bind(pattern, value)
    }

    pub(super) fn name(&mut self, binding: &Binding, value: Value<'p>) -> Lowered<()> {
        let value = match self.frame.instance.types.get(&binding.id) {
            Some(annotated) => self.coerced(value, annotated)?,
            None => value,
        };
        let most = value.most.filter(|_| !binding.is_mutable);
        let named = self.named(binding, value)?;
        self.frame.locals.insert(binding.id, named.at_most(most));
        Ok(())
    }

    fn named(&mut self, binding: &Binding, value: Value<'p>) -> Lowered<Value<'p>> {
        let ty = value.ty.clone();
        let is_borrow = matches!(value.ty, Ty::Ref(..));
        match value.form {
            _ if ty.is_erased() => return self.discard(value).map(|()| Value::nothing(ty)),
            Form::Entry(_) => return Ok(value),
            Form::Tuple(_) if is_borrow && !binding.is_mutable => return self.pin(value),
            Form::Range(ref bounds) if bounds.start.is_none() || bounds.end.is_none() => {
                if !binding.is_mutable {
                    return self.pin(value);
                }
                let plan = self.plan_of(value)?;
                return self.named(binding, plan.into_value());
            }
            Form::Plan(_) if !self.lessons.streams.contains(&binding.id) => return self.named_plan(binding, value),
            Form::Callable(_) if !self.frame.instance.types.contains_key(&binding.id) => {
                return self.named_closure(binding, value);
            }
            _ => {}
        }
        if let Some(var) = self.adoptable(binding, &value) {
            self.rename(var, binding);
            return Ok(Value::place(ty, var));
        }
        // A variable that is never pointed elsewhere is a C++ reference.
        if let Some(access) = self.pointer_access(&ty).filter(|_| !binding.is_mutable) {
            let place = self.read(value)?;
            let target = ty.representation().argument(0);
            return Ok(Value::place(ty, self.alias(&binding.name, Role::Named, access, &target, place)));
        }
        if let Some(code) = value.code().filter(|code| matches!(code.op, Op::Whole(_)) && !binding.is_mutable) {
            let access = ty.access().unwrap_or(Access::Shared);
            let vector = self.alias(&binding.name, Role::Named, access, &ty.argument(0), code.args[0].clone());
            return Ok(Value::of(ty, Expr::from(vector).under(code.op.clone())));
        }
        let code = self.stored(value)?;
        let var = self.variable(&binding.name, Role::Named, &ty)?;
        self.vars[var].is_mutable = binding.is_mutable;
        self.emit(Stmt::Declare(var, Some(code)));
        Ok(self.loaded(var.into(), &ty))
    }

    /// A temporary that can take the name, so that no second variable is needed.
    fn adoptable(&mut self, binding: &Binding, value: &Value<'p>) -> Option<VarId> {
        let var = value.code()?.unmoved().var()?;
        let is_alias = self.vars[var].holding == Holding::Alias;
        let is_right_kind = if self.is_pointer(&value.ty) {
            is_alias && !binding.is_mutable
        } else {
            !is_alias && self.spell(&value.ty).is_ok_and(|ty| ty == self.vars[var].ty)
        };
        let is_free = match self.vars[var].role {
            Role::Result => true,
            Role::Shared => !binding.is_mutable || (self.owns_heap(&value.ty) && !is_alias),
            Role::Named | Role::State => false,
        };
        (is_right_kind && is_free).then_some(var)
    }

    pub(super) fn rename(&mut self, var: VarId, binding: &Binding) {
        let var = &mut self.vars[var];
        (var.name, var.role) = (binding.name.clone(), Role::Named);
        var.is_mutable |= binding.is_mutable;
    }

    pub(super) fn local(&self, id: Id) -> Lowered<Value<'p>> {
        let found = self.frame.locals.get(&id).cloned();
        found.map_or_else(|| refuse("this use of a variable", "give it a value where it is declared"), Ok)
    }
}
