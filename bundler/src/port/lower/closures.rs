//! Closures and functions as values. One that the standard library calls is written out where it is called.

use std::rc::Rc;

use super::jumps::{Destination, Way};
use super::{Form, Lowered, Lowerer, Value, refuse};
use crate::port::code::{Capture, Expr, Function, Holding, Lambda, Op, Role, Stmt, Var, VarId};
use crate::port::probe::Callee;
use crate::port::syntax::{Binding, Closure, Id, Path};
use crate::port::ty::{Access, Ty};

pub enum Callable<'p> {
    /// With what its captured names meant when it was made.
    Closure(&'p Closure, Vec<(Id, Value<'p>)>),
    Function(&'p Callee, &'p Path),
}

/// How long a lambda may be kept.
#[derive(Clone, Copy, PartialEq)]
enum Life {
    /// No longer than the variables around it.
    Local,
    Open,
}

impl Ty {
    /// Of a function.
    pub(super) fn signature(&self) -> (Vec<Self>, Self) {
        match self.peeled() {
            Self::Function(params, result) => (params.to_vec(), (**result).clone()),
            _ => (Vec::new(), Self::Never),
        }
    }
}

impl<'p> Lowerer<'p> {
    pub(super) fn closure(&mut self, id: Id, closure: &'p Closure) -> Value<'p> {
        let params = closure.params.iter().map(|param| self.type_of(param.id)).collect();
        let captured = closure.captures.iter().filter_map(|id| Some((*id, self.frame.locals.get(id)?.clone())));
        let callable = Callable::Closure(closure, captured.collect());
        Value::new(Ty::Function(params, self.type_of(id).into()), Form::Callable(Rc::new(callable)))
    }

    pub(super) fn function_value(&mut self, callee: &'p Callee, path: &'p Path, ty: Ty) -> Value<'p> {
        Value::new(ty, Form::Callable(Rc::new(Callable::Function(callee, path))))
    }

    pub(super) fn invoke(&mut self, function: &Value<'p>, args: Vec<Value<'p>>) -> Lowered<Value<'p>> {
        let (params, result) = function.ty.signature();
        let args = args.into_iter().zip(&params).map(|(arg, ty)| self.coerced(arg, ty)).collect::<Lowered<Vec<_>>>()?;
        match &function.form {
            Form::Callable(callable) => match &**callable {
                Callable::Closure(closure, captured) => self.written_out(closure, captured, args, &result),
                Callable::Function(Callee::User(id), _) => self.call_instance(*id, args),
                Callable::Function(_, path) if path.is_capitalised() => self.constructed(&path.name, args, &result),
                Callable::Function(callee, _) => self.standard_call(callee, args, &result),
            },
            Form::Code(code) if matches!(function.ty.peeled(), Ty::Function(..)) => {
                let mut codes = vec![self.as_callee(code.clone())];
                for arg in args {
                    if arg.ty.is_erased() { self.discard(arg)? } else { codes.push(self.given(arg)?) }
                }
                self.returned(Expr::new(Op::Invoke, codes), &result)
            }
            _ => refuse(format!("a call of a `{}`", function.ty), "call a closure or a function"),
        }
    }

    /// Calls a function that gives a `bool`.
    pub(super) fn verdict(&mut self, test: &Value<'p>, args: Vec<Value<'p>>) -> Lowered<Expr> {
        let verdict = self.invoke(test, args)?;
        self.read(verdict)
    }

    /// Only of a named closure is it known what a call does.
    fn as_callee(&self, code: Expr) -> Expr {
        let is_named_closure = code.var().is_some_and(|var| self.vars[var].ty == "auto");
        if is_named_closure { code } else { code.written().under(Op::Noisy) }
    }

    fn written_out(
        &mut self,
        closure: &'p Closure,
        captured: &[(Id, Value<'p>)],
        args: Vec<Value<'p>>,
        result: &Ty,
    ) -> Lowered<Value<'p>> {
        self.with_captured(captured, |this| {
            let start = this.frame.statements.len();
            let mut named: Vec<VarId> = args.iter().filter_map(|arg| arg.code()?.var()).collect();
            named.retain(|&var| this.vars[var].role == Role::Shared && this.vars[var].ty.starts_with("Slice<"));
            for (param, arg) in closure.params.iter().zip(args) {
                this.bind(&param.pattern, arg)?;
            }
            // Each closure of a chain names the item again, and one name is enough.
            for statement in &this.frame.statements[start..] {
                if let Stmt::Declare(var, Some(_)) = statement {
                    named.push(*var);
                }
            }
            for var in named {
                if !this.vars[var].is_mutable {
                    this.vars[var].role = Role::Shared;
                }
            }
            if !closure.returns_early {
                let value = this.value_of_type(&closure.body, result)?;
                return this.coerced(value, result);
            }
            this.gathered(result, |this, destination| {
                this.labelled(|this, end| {
                    let way = Way { destination: destination.clone(), label: Some(end) };
                    let outer = std::mem::replace(&mut this.frame.returns, way);
                    let sent = this.send(&closure.body, destination);
                    this.frame.returns = outer;
                    sent
                })
            })
        })
    }

    fn with_captured<T>(&mut self, captured: &[(Id, Value<'p>)], body: impl FnOnce(&mut Self) -> T) -> T {
        let outer: Vec<_> = captured.iter().map(|(id, it)| (*id, self.frame.locals.insert(*id, it.clone()))).collect();
        let result = body(self);
        self.frame.locals.extend(outer.into_iter().filter_map(|(id, value)| Some((id, value?))));
        result
    }

    /// Fit to be called later, and many times. The variables are those that it owns.
    pub(super) fn held(&mut self, function: Value<'p>) -> Lowered<(Value<'p>, Vec<VarId>)> {
        let is_lent = matches!(function.ty, Ty::Ref(..));
        let callable = match &function.form {
            Form::Callable(callable) => callable.clone(),
            Form::Code(code) => {
                let has_no_state = |var: VarId| !self.vars[var].changes.contains(&var);
                return Ok(match code.var() {
                    Some(var) if has_no_state(var) => (function, Vec::from_iter((!is_lent).then_some(var))),
                    _ if is_lent && code.is_cheap() => (function, Vec::new()),
                    Some(var) => {
                        let copy = self.vars.0.push(Var { role: Role::State, ..self.vars[var].clone() });
                        self.vars[copy].changes.insert(copy);
                        self.emit(Stmt::Declare(copy, Some(var.into())));
                        (Value::place(function.ty, copy), vec![copy])
                    }
                    None => self.state("", function.clone()).map(|var| (Value::place(function.ty, var), vec![var]))?,
                });
            }
            _ => return Ok((function, Vec::new())),
        };
        let Callable::Closure(closure @ Closure { is_move: true, .. }, captured) = &*callable else {
            return Ok((function, Vec::new()));
        };
        let mut own = captured.clone();
        let mut owned = Vec::new();
        for (id, value) in &mut own {
            let Some(var) = self.owning_variable(value) else { continue };
            if self.vars[var].is_mutable || self.vars[var].holding == Holding::Large {
                let is_partial = closure.partly_captured.contains(id);
                let taken = if is_partial { self.copied(value.clone())? } else { value.clone() };
                let copy = self.state(&self.vars[var].name.clone(), taken)?;
                *value = self.loaded(copy.into(), &value.ty);
                owned.push(copy);
            }
        }
        Ok((Value::new(function.ty, Form::Callable(Rc::new(Callable::Closure(closure, own)))), owned))
    }

    /// The variable that holds a local's value, unless it is a C++ reference.
    fn owning_variable(&self, local: &Value<'p>) -> Option<VarId> {
        let code = local.code()?;
        let var = if code.op == Op::Deref { code.args[0].var() } else { code.var() };
        var.filter(|&var| self.vars[var].holding != Holding::Alias)
    }

    /// It captures by reference.
    pub(super) fn lambda(
        &mut self,
        params: &[(&str, Ty)],
        result: &Ty,
        body: impl FnOnce(&mut Self, Vec<Value<'p>>, &Destination) -> Lowered<()>,
    ) -> Lowered<Lambda> {
        let mut head = Function::default();
        let args = params.iter().map(|(name, ty)| self.param(name, ty, &mut head)).collect::<Lowered<_>>()?;
        let body = self.returning(result, |this, destination| body(this, args, destination))?;
        Ok(Lambda { captures: Vec::new(), params: head.params, result: self.spell_passed(result)?, body })
    }

    fn lambda_of(&mut self, function: &Value<'p>, life: Life) -> Lowered<Lambda> {
        let (params, result) = function.ty.signature();
        let params: Vec<_> = params.into_iter().map(|ty| ("", ty)).collect();
        let Some((closure, captured)) = function.closure() else {
            return self.lambda(&params, &result, |this, args, to| {
                let value = this.invoke(function, args)?;
                this.put(value, to)
            });
        };
        let mut lambda = self.with_captured(captured, |this| {
            this.lambda(&params, &result, |this, args, destination| {
                for (param, arg) in closure.params.iter().zip(args) {
                    this.receive(&param.pattern, arg)?;
                }
                this.send(&closure.body, destination)
            })
        })?;
        if closure.is_move {
            for (id, value) in captured {
                if let Form::Plan(plan) = &value.form {
                    lambda.captures.extend(self.captures_of(&plan.variables()));
                } else if let Some(var) = self.owning_variable(value) {
                    let is_moved = self.owns_heap(&value.ty) && !closure.partly_captured.contains(id);
                    lambda.captures.push((var, if is_moved { Capture::Move } else { Capture::Copy }));
                }
            }
        }
        if life == Life::Open || closure.is_move {
            self.copy_constants(&mut lambda);
        }
        Ok(lambda)
    }

    pub(super) fn captures_of(&self, owned: &[VarId]) -> Vec<(VarId, Capture)> {
        let is_moved = |var: &Var| var.holding == Holding::Large && var.role == Role::State;
        owned.iter().map(|&var| (var, if is_moved(&self.vars[var]) { Capture::Move } else { Capture::Copy })).collect()
    }

    /// A small variable may stand for a reference to something that lasts longer than the variable does.
    pub(super) fn copy_constants(&self, lambda: &mut Lambda) {
        for var in lambda.free_vars() {
            let is_constant = self.vars[var].holding == Holding::Small && !self.vars[var].is_mutable;
            if is_constant && !lambda.captures.iter().any(|&(known, _)| known == var) {
                lambda.captures.push((var, Capture::Copy));
            }
        }
    }

    pub(super) fn lasting_lambda(&mut self, function: Value<'p>) -> Lowered<Expr> {
        self.lambda_of(&function, Life::Open).map(Expr::from)
    }

    /// As an argument for a template parameter.
    pub(super) fn function_object(&mut self, function: Value<'p>) -> Lowered<Expr> {
        match function.form {
            Form::Code(code) => Ok(self.as_callee(code)),
            _ => self.lasting_lambda(function),
        }
    }

    pub(super) fn named_closure(&mut self, binding: &Binding, function: Value<'p>) -> Lowered<Value<'p>> {
        if function.closure().is_none() && !binding.is_mutable {
            return Ok(function);
        }
        let life =
            if self.borrows(&self.frame.instance.result) == Some(Access::Mutable) { Life::Open } else { Life::Local };
        let lambda = self.lambda_of(&function, life)?;
        let mut effects = self.vars.effects_of_all(&lambda.body);
        let var = self.variable(&binding.name, Role::Named, &function.ty)?;
        if lambda.captures.iter().any(|(captured, _)| effects.writes.contains(captured)) {
            effects.writes.insert(var);
        }
        let (is_mutable, known) = (binding.is_mutable, &mut self.vars[var]);
        (known.is_mutable, known.sources, known.changes) = (is_mutable, effects.reads, effects.writes);
        (known.ty, known.borrows) = ("auto".into(), Some(Access::Shared));
        self.emit(Stmt::Declare(var, Some(lambda.into())));
        Ok(Value::place(function.ty, var))
    }
}

impl<'p> Value<'p> {
    fn closure(&self) -> Option<(&'p Closure, &[(Id, Self)])> {
        let Form::Callable(callable) = &self.form else { return None };
        if let Callable::Closure(closure, captured) = &**callable { Some((closure, captured)) } else { None }
    }
}
