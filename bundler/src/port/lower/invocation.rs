//! Calls of the user's functions, once their arguments are values.

use super::functions::Progress;
use super::{Lowered, Lowerer, Value};
use crate::port::code::{Expr, Op, Receiver, VarId};
use crate::port::probe::{Instance, InstanceId};
use crate::port::ty::{Access, Ty};

impl<'p> Lowerer<'p> {
    /// The user's `method` of a trait, among those that the program can reach.
    pub(super) fn implementation(
        &self,
        trait_name: &str,
        method: &str,
        fits: impl Fn(&Instance<'p>) -> bool,
    ) -> Option<InstanceId> {
        self.facts.by_name.get(method)?.iter().copied().find(|&id| {
            let instance = &self.facts.instances[id];
            instance.function.trait_name() == Some(trait_name) && fits(instance)
        })
    }

    /// The first argument is a receiver, which may have to be borrowed.
    pub(super) fn call_method(&mut self, id: InstanceId, mut args: Vec<Value<'p>>) -> Lowered<Value<'p>> {
        args[0] = self.adjusted(args[0].clone(), &self.facts.instances[id].params[0])?;
        self.call_instance(id, args)
    }

    pub(super) fn call_instance(&mut self, id: InstanceId, args: Vec<Value<'p>>) -> Lowered<Value<'p>> {
        let instance = &self.facts.instances[id];
        let known = self.known_function(id)?;
        let is_operator = known.name.starts_with("operator") && !known.name.ends_with(char::is_alphanumeric);
        let mut codes = Vec::new();
        for (index, (arg, ty)) in args.into_iter().zip(&instance.params).enumerate() {
            let arg = self.coerced(arg, ty)?;
            if ty.is_erased() {
                self.discard(arg)?;
                continue;
            }
            if self.is_whole_param(id, index) && !arg.code().is_some_and(|code| matches!(code.op, Op::Whole(_))) {
                self.lessons.sliced.insert((id, index));
            }
            if matches!(ty.peeled(), Ty::Function(..)) {
                codes.push(self.callback_for(id, arg)?);
                continue;
            }
            let is_object = index == 0 && matches!(known.receiver, Receiver::Const | Receiver::Mutable);
            codes.push(if is_object || is_operator { self.given_exactly(arg)? } else { self.given(arg)? });
        }
        let mut callee = match known.receiver {
            Receiver::Free | Receiver::Static => Expr::name(known.name),
            Receiver::Const | Receiver::Mutable => codes.remove(0).member(known.name),
        };
        if known.progress == Progress::Noisy || self.lessons.noisy.contains(&id) {
            callee = callee.under(Op::Noisy);
        }
        codes.insert(0, callee);
        self.returned(Expr::new(Op::Invoke, codes), &instance.result)
    }

    fn callback_for(&mut self, id: InstanceId, function: Value<'p>) -> Lowered<Expr> {
        let is_passed_on = function.code().and_then(Expr::var).is_some_and(|var| self.is_callback_param(var));
        if !is_passed_on && self.functions[&id].progress == Progress::Recursive {
            self.lessons.untemplated.insert(id);
        }
        let is_function_object =
            function.code().and_then(Expr::var).is_some_and(|var| self.vars[var].ty.contains("function<"));
        if is_function_object || !self.lessons.untemplated.contains(&id) {
            return self.function_object(function);
        }
        Ok(self.stored(function)?.written().under(Op::Noisy))
    }

    fn is_callback_param(&self, var: VarId) -> bool {
        let ty = &self.vars[var].ty;
        ty.starts_with("const function<") || self.template_names.iter().any(|name| name == ty.trim_end_matches('&'))
    }

    /// The value of a call whose result is as `spell_passed` has it.
    pub(super) fn returned(&mut self, call: Expr, ty: &Ty) -> Lowered<Value<'p>> {
        if *ty == Ty::Never {
            self.run(call);
            return self.halt();
        }
        let is_reference = self.reference_access(ty).is_some();
        Ok(if is_reference { Value::of(ty.clone(), call) } else { self.made(call, ty) })
    }

    /// As an argument of a function that has no overloads.
    pub(super) fn given(&mut self, value: Value<'p>) -> Lowered<Expr> {
        let mut code = self.given_exactly(value)?;
        Ok(if code.op == Op::Written { code.args.remove(0).loosened().written() } else { code.loosened() })
    }

    fn given_exactly(&mut self, value: Value<'p>) -> Lowered<Expr> {
        let can_write = self.borrows(&value.ty) == Some(Access::Mutable);
        let code = match &value.ty {
            ty if matches!(ty.peeled(), Ty::Function(..)) => return self.function_object(value),
            Ty::Ref(..) if self.is_pointer(&value.ty) => self.read(value)?,
            _ => self.stored(value)?,
        };
        Ok(if can_write { code.written() } else { code })
    }
}
