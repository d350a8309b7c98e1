//! Calls, as they are written.

use super::library::{changes_receiver, has_plainer_statement, method_name};
use super::{Form, Lowered, Lowerer, Value, refuse};
use crate::port::probe::{Callee, InstanceId};
use crate::port::syntax::{self, Kind};
use crate::port::ty::{Access, Ty};

impl<'p> Lowerer<'p> {
    pub(super) fn call_expression(
        &mut self,
        call: &'p syntax::Expr,
        callee: &'p syntax::Expr,
        args: &'p [syntax::Expr],
    ) -> Lowered<Value<'p>> {
        let instance = self.frame.instance;
        let args = Vec::from_iter(args);
        let is_constant = instance.callees.contains_key(&callee.id);
        let Some(path) = callee.path().filter(|_| !is_constant) else {
            let mut values = self.in_order(args.len() + 1, |this, index| match index {
                0 => this.callee(callee),
                _ => this.operand(args[index - 1]),
            })?;
            let function = values.remove(0);
            return self.invoke(&function, values);
        };
        let result = self.type_of(call.id);
        match self.callee_named(call, self.program.original_name(&path.name)) {
            Some(Callee::User(id)) => {
                let values = self.in_order(args.len(), |this, index| this.argument(*id, index, args[index]))?;
                self.call_instance(*id, values)
            }
            Some(callee) => {
                let values = self.operands(&args)?;
                self.standard_call(callee, values, &result)
            }
            None if path.is_capitalised() => {
                let fields = self.operands(&args)?;
                self.constructed(&path.name, fields, &result)
            }
            None => {
                let values = self.operands(&args)?;
                self.unseen_call(call, &path.name, values)
            }
        }
    }

    /// A probe names the last call before it, which is another if rustc did the work without one.
    fn callee_named(&self, call: &syntax::Expr, name: &str) -> Option<&'p Callee> {
        self.frame.instance.callees.get(&call.id).filter(|callee| match callee {
            Callee::User(id) => self.facts.instances[*id].function.name == name,
            Callee::Standard { path, .. } | Callee::Precompiled { path, .. } => path.rsplit("::").next() == Some(name),
        })
    }

    /// One that rustc builds in, or that does not return.
    fn unseen_call(&mut self, call: &'p syntax::Expr, name: &str, mut args: Vec<Value<'p>>) -> Lowered<Value<'p>> {
        let result = self.type_of(call.id);
        match (name, &mut args[..]) {
            _ if result == Ty::Never => self.endless_call(call, name, args),
            ("clone", [original]) => self.adjusted(original.clone(), &result),
            ("transmute", [value]) if value.ty == result => self.outliving(value.clone()),
            ("len", [items]) => {
                while !items.ty.is_contiguous() {
                    let inner = self.dereferenced(items.clone(), Access::Shared)?;
                    *items = inner.map_or_else(|| refuse("this `len`", "call it on a slice"), Ok)?;
                }
                self.standard_method(name, args, &result)
            }
            _ => refuse(format!("`{name}`, which is built into the compiler"), "write its value, or use `as`"),
        }
    }

    /// The function stays where it is.
    fn callee(&mut self, expr: &'p syntax::Expr) -> Lowered<Value<'p>> {
        let function = self.place(expr, Access::Mutable)?;
        let is_in_place = function.is_place || matches!(function.form, Form::Callable(_));
        if is_in_place { Ok(function) } else { self.pin(function) }
    }

    fn argument(&mut self, id: InstanceId, index: usize, expr: &'p syntax::Expr) -> Lowered<Value<'p>> {
        let value = self.operand(expr)?;
        self.coerced(value, &self.facts.instances[id].params[index])
    }

    /// No probe runs after a call that does not return, so its callee is known only by its name.
    fn endless_call(&mut self, call: &'p syntax::Expr, name: &str, args: Vec<Value<'p>>) -> Lowered<Value<'p>> {
        let name = self.program.original_name(name);
        let namesakes = self.facts.by_name.get(name).into_iter().flatten().copied();
        let fits = |id: &InstanceId| self.facts.instances[*id].result == Ty::Never;
        match namesakes.filter(fits).collect::<Vec<_>>()[..] {
            [only] if matches!(call.kind, Kind::Call(..)) => self.call_instance(only, args),
            [only] => self.call_method(only, args),
            [] => self.ending(name, args),
            _ => refuse(format!("a call of one of several `{name}` that never return"), "give each a name of its own"),
        }
    }

    /// A constant that a method borrows is promoted as if it had an `&`, so `[1, 2].iter()` may be returned.
    fn receiver(&mut self, call: &syntax::Expr, receiver: &'p syntax::Expr, access: Access) -> Lowered<Value<'p>> {
        let object = self.place(receiver, access)?;
        let may_be_kept = access == Access::Shared && self.borrows(&self.type_of(call.id)).is_some();
        if may_be_kept && !self.owns_heap(&object.ty) { self.promoted(object) } else { Ok(object) }
    }

    pub(super) fn method(
        &mut self,
        call: &'p syntax::Expr,
        receiver: &'p syntax::Expr,
        name: &str,
        args: &'p [syntax::Expr],
    ) -> Lowered<Value<'p>> {
        match self.callee_named(call, name) {
            Some(Callee::User(id)) => {
                let ty = &self.facts.instances[*id].params[0];
                let access = ty.access().unwrap_or(Access::Shared);
                let values = self.in_order(args.len() + 1, |this, index| match index {
                    0 => {
                        let object = this.receiver(call, receiver, access)?;
                        this.adjusted(object, ty).map(|object| this.taken(object))
                    }
                    _ => this.argument(*id, index, &args[index - 1]),
                })?;
                self.call_instance(*id, values)
            }
            Some(
                callee @ (Callee::Standard { owner: Some(owner), path, .. } | Callee::Precompiled { owner, path }),
            ) => {
                let is_unused = self.discarded == Some(call.id) && has_plainer_statement(owner, name);
                let result = if is_unused { Ty::unit() } else { self.type_of(call.id) };
                let access = if changes_receiver(name) { Access::Mutable } else { Access::Shared };
                let mut is_lent = false;
                let mut values = self.in_order(args.len() + 1, |this, index| {
                    if index > 0 {
                        return this.operand(&args[index - 1]);
                    }
                    let object = this.receiver(call, receiver, access)?;
                    let owner = match callee {
                        Callee::Precompiled { .. } => completed(owner, &object.ty, path)?,
                        _ => owner.clone(),
                    };
                    let object = this.reached(object, &owner, access)?;
                    // While the arguments are evaluated, a place is only found, and not read.
                    is_lent = object.is_place && !args.is_empty() && !matches!(object.ty, Ty::Ref(..));
                    if is_lent { this.lent_for_now(object, access) } else { Ok(object) }
                })?;
                if is_lent {
                    values[0] = self.referent_once(values[0].clone())?;
                }
                self.standard_method(method_name(path), values, &result)
            }
            _ => {
                let operand = |this: &mut Self, index: usize| {
                    if index == 0 { this.value(receiver) } else { this.operand(&args[index - 1]) }
                };
                let values = self.in_order(args.len() + 1, operand)?;
                self.unseen_call(call, name, values)
            }
        }
    }
}

/// The owner of a precompiled method, with the generic arguments that its receiver shows.
fn completed(owner: &Ty, receiver: &Ty, path: &str) -> Lowered<Ty> {
    match (owner, receiver.peeled()) {
        (Ty::Slice(_), items) if items.is_contiguous() => Ok(Ty::Slice(items.argument(0).into())),
        (Ty::Iterator(_), iterator @ Ty::Iterator(_)) => Ok(iterator.clone()),
        (Ty::Std(kind, _), whole) if whole.is(*kind) => Ok(whole.clone()),
        _ => refuse_precompiled(path),
    }
}

pub(super) fn refuse_precompiled<T>(path: &str) -> Lowered<T> {
    let what = format!("this `{}`, since a Rust older than 1.95 does not tell its types", method_name(path));
    refuse(what, "run `rustup update`")
}
