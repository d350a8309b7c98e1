//! Makes C++ objects and variables of values.

use super::value::Maybe;
use super::{Form, Lowered, Lowerer, Value, refuse};
use crate::port::code::{self, Expr, Holding, Op, Role, Stmt, Var, VarId};
use crate::port::ty::{Access, Std, Ty};

/// What a temporary of the type is called.
fn name_for(ty: &Ty) -> &'static str {
    match ty.peeled() {
        Ty::Bool => "holds",
        Ty::Char => "c",
        Ty::Function(..) => "action",
        Ty::Iterator(_) => "stream",
        ty if ty.is_text() => "text",
        Ty::Std(Std::Option, _) => "maybe",
        Ty::Std(Std::Result, _) => "result",
        Ty::Tuple(_) => "parts",
        ty if ty.item().is_some() => "items",
        _ => "value",
    }
}

impl<'p> Lowerer<'p> {
    /// One that holds the value itself, or a pointer for a reference. It is not yet declared.
    pub(super) fn variable(&mut self, name: &str, role: Role, ty: &Ty) -> Lowered<VarId> {
        let var = Var {
            name: if name.is_empty() { name_for(ty) } else { name }.to_owned(),
            ty: self.spell(ty)?,
            role,
            holding: if self.is_small(ty) { Holding::Small } else { Holding::Large },
            is_mutable: role == Role::State,
            borrows: self.borrows(ty),
            arity: if let Ty::Tuple(parts) = ty.peeled() { parts.len() * usize::from(!self.is_pointer(ty)) } else { 0 },
            ..Var::default()
        };
        Ok(self.vars.0.push(var))
    }

    pub(super) fn declare(&mut self, name: &str, role: Role, ty: &Ty, code: Option<Expr>) -> Lowered<VarId> {
        let var = self.variable(name, role, ty)?;
        self.emit(Stmt::Declare(var, code));
        Ok(var)
    }

    /// A variable that is changed as a loop goes on.
    pub(super) fn state(&mut self, name: &str, value: Value<'p>) -> Lowered<VarId> {
        let ty = value.ty.clone();
        let code = self.stored(value)?;
        self.declare(name, Role::State, &ty, Some(code))
    }

    /// The value of a variable that nothing changes any more.
    pub(super) fn result(&mut self, var: VarId, ty: &Ty) -> Value<'p> {
        (self.vars[var].role, self.vars[var].is_mutable) = (Role::Result, false);
        self.loaded(var.into(), ty)
    }

    /// A C++ reference to something of the type. It is not yet declared.
    pub(super) fn reference(&mut self, name: &str, role: Role, access: Access, target: &Ty) -> VarId {
        let can_write = access == Access::Mutable || self.borrows(target) == Some(Access::Mutable);
        self.vars.0.push(Var {
            name: if name.is_empty() { name_for(target) } else { name }.to_owned(),
            ty: if access == Access::Shared { "const auto&" } else { "auto&" }.into(),
            role,
            holding: Holding::Alias,
            is_mutable: access == Access::Mutable,
            refers_to_view: matches!(target, Ty::Ref(..)),
            borrows: Some(if can_write { Access::Mutable } else { Access::Shared }),
            arity: if let Ty::Tuple(parts) = target { parts.len() } else { 0 },
            ..Var::default()
        })
    }

    pub(super) fn alias(&mut self, name: &str, role: Role, access: Access, target: &Ty, place: Expr) -> VarId {
        let var = self.reference(name, role, access, target);
        self.emit(Stmt::Declare(var, Some(place)));
        var
    }

    /// The value in a place that holds what `stored` gives.
    pub(super) fn loaded(&self, place: Expr, ty: &Ty) -> Value<'p> {
        match ty {
            _ if ty.is_erased() => Value::nothing(ty.clone()),
            _ if self.is_pointer(ty) => Value::place(ty.clone(), place.deref()),
            _ => Value::place(ty.clone(), place),
        }
    }

    /// The same, for code that makes a new object.
    pub(super) fn made(&mut self, code: Expr, ty: &Ty) -> Value<'p> {
        if ty.is_erased() {
            self.discard_code(code.clone());
        }
        Value { is_place: false, ..self.loaded(code, ty) }
    }

    /// As it is handed over: a place is moved from.
    pub(super) fn taken(&self, value: Value<'p>) -> Value<'p> {
        let form = match value.form {
            Form::Code(code) if value.is_place && self.owns_heap(&value.ty) => Form::Code(code.under(Op::Move)),
            form => form,
        };
        Value { form, is_place: false, ..value }
    }

    pub(super) fn copied(&mut self, value: Value<'p>) -> Lowered<Value<'p>> {
        let form = match value.form {
            Form::Code(code)
                if value.is_place && !self.is_small(&value.ty) && !matches!(value.ty, Ty::Function(..)) =>
            {
                Form::Code(code.under(Op::Copy(self.spell(&value.ty)?)))
            }
            Form::Tuple(parts) => Form::Tuple(parts.into_iter().map(|part| self.copied(part)).collect::<Lowered<_>>()?),
            Form::Maybe(mut maybe) => {
                (maybe.value, maybe.error) = (self.copied(maybe.value)?, self.copied(maybe.error)?);
                Form::Maybe(maybe)
            }
            Form::Plan(plan) => self.forked(*plan)?.into_value().form,
            form => form,
        };
        Ok(Value { form, is_place: false, ..value })
    }

    /// Code of exactly the type that `spell` gives.
    pub(super) fn stored(&mut self, value: Value<'p>) -> Lowered<Expr> {
        let ty = value.ty.clone();
        if let Some(access) = self.pointer_access(&ty) {
            let pointer = self.read(value)?.address();
            return Ok(if access == Access::Shared { pointer.implicit(self.spell(&ty)?) } else { pointer });
        }
        let is_named_bool = |code: &Expr| code.var().is_some_and(|var| self.vars[var].holding != Holding::Alias);
        let value = self.taken(value);
        match value.form {
            Form::Code(code) if matches!(ty.peeled(), Ty::Function(..)) => {
                let is_lent = matches!(ty, Ty::Ref(..)) && !matches!(code.op, Op::Lambda(_));
                let code = if is_lent { Expr::call("ref", [code]) } else { code };
                Ok(code.implicit(self.spell(&ty)?))
            }
            // It may be a container's `char`.
            Form::Code(code) if *ty.peeled() == Ty::Bool && !is_named_bool(&code) && code.may_be_element() => {
                Ok(code.implicit(self.spell(&ty)?))
            }
            Form::Code(code) => Ok(code),
            _ => self.built(value),
        }
    }

    fn built(&mut self, value: Value<'p>) -> Lowered<Expr> {
        let ty = value.ty.peeled().clone();
        match value.form {
            Form::Code(code) => Ok(code),
            Form::Nothing => Ok(Expr::new(Op::Construct(self.spell(&ty)?), [])),
            Form::Tuple(parts) => self.braces(&ty, parts),
            Form::Maybe(maybe) => self.built_maybe(*maybe, &ty),
            Form::Range(bounds) => {
                let missing = Value::nothing(ty.argument(0));
                let ends = [bounds.start, bounds.end].map(|end| end.unwrap_or(missing.clone()));
                self.braces(&ty, if ty.is_erased() { Vec::new() } else { ends.into() })
            }
            Form::Callable(_) => Ok(self.lasting_lambda(value)?.implicit(self.spell(&ty)?)),
            Form::Plan(plan) => self.stream(*plan, &ty.argument(0)),
            Form::Entry(_) => refuse("an entry that is stored or passed on", "use it where it is made"),
        }
    }

    pub(super) fn braces(&mut self, ty: &Ty, parts: Vec<Value<'p>>) -> Lowered<Expr> {
        let name = self.spell(ty)?;
        let mut items = Vec::new();
        for part in parts {
            // Braces refuse a conversion that might lose something.
            let is_scalar = part.ty.peeled().is_scalar();
            let code = self.stored(part)?;
            items.push(if is_scalar && !code.is_converted_literal() { code } else { code.bare() });
        }
        Ok(Expr::new(Op::Braces(name), items))
    }

    /// Code to look at, of what a reference refers to. Nothing is moved from.
    pub(super) fn read(&mut self, value: Value<'p>) -> Lowered<Expr> {
        if let Form::Code(code) = value.form {
            return Ok(code);
        }
        let ty = value.ty.peeled().clone();
        let is_pointer = self.is_pointer(&value.ty);
        let is_lent = matches!(value.ty, Ty::Ref(..)) || value.is_place;
        let value = if is_lent && !matches!(value.form, Form::Plan(_)) { self.copied(value)? } else { value };
        let code = self.built(value)?;
        if is_pointer { self.temporary(Value::of(ty, code)) } else { Ok(code) }
    }

    /// A place for a value that is borrowed, which lasts at least as long as Rust's would.
    pub(super) fn temporary(&mut self, value: Value<'p>) -> Lowered<Expr> {
        if let Some(var) = self.sole_result(&value).filter(|_| self.frame.hoisted.is_none()) {
            self.vars[var].role = Role::Shared;
            return Ok(var.into());
        }
        let ty = value.ty.clone();
        let code = self.stored(value)?;
        let var = self.variable("", Role::Shared, &ty)?;
        match &mut self.frame.hoisted {
            Some(hoisted) => {
                hoisted.push(Stmt::Declare(var, None));
                self.emit(Stmt::assign(var.into(), code));
            }
            None => self.emit(Stmt::Declare(var, Some(code))),
        }
        Ok(var.into())
    }

    /// The variable that is all of this value, if nobody else will read it.
    pub(super) fn sole_result(&self, value: &Value<'p>) -> Option<VarId> {
        value.code()?.unmoved().var().filter(|&var| self.vars[var].role == Role::Result)
    }

    /// Runs what the value's code does, and drops the result.
    pub(super) fn discard(&mut self, value: Value<'p>) -> Lowered<()> {
        match value.form {
            Form::Code(code) => self.discard_code(code),
            Form::Tuple(parts) => {
                for part in parts {
                    self.discard(part)?;
                }
            }
            Form::Range(bounds) => {
                for it in bounds.start.into_iter().chain(bounds.end) {
                    self.discard(it)?;
                }
            }
            Form::Maybe(maybe) => {
                let Maybe { condition, steps, value, error } = *maybe;
                let then = |this: &mut Self| {
                    this.after(steps)?;
                    this.discard(value)
                };
                self.branch(condition, then, |this| this.discard(error))?;
            }
            Form::Nothing | Form::Callable(_) | Form::Plan(_) | Form::Entry(_) => {}
        }
        Ok(())
    }

    pub(super) fn discard_code(&mut self, code: Expr) {
        for statement in code::discarded(code, &self.vars) {
            self.emit(statement);
        }
    }
}

impl Expr {
    fn may_be_element(&self) -> bool {
        match &self.op {
            Op::Call => matches!(&self.args[0].op, Op::Member(name) if name == "back" || name == "front"),
            op => matches!(op, Op::Index | Op::Var(_) | Op::Prefix("*") | Op::Conditional),
        }
    }
}
