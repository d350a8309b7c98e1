//! How a function takes its arguments.

use super::{Lowered, Lowerer, Value};
use crate::port::code::{Expr, Function, Op, Role};
use crate::port::probe::{Instance, InstanceId};
use crate::port::syntax::Pattern;
use crate::port::ty::{Access, Std, Ty};

impl<'p> Lowerer<'p> {
    /// Whether a slice parameter is a reference to a vector, as C++ programmers have it.
    pub(super) fn is_whole_param(&self, id: InstanceId, index: usize) -> bool {
        let instance = &self.facts.instances[id];
        let is_fixed = instance.function.params[index].pattern.binding().is_some_and(|binding| !binding.is_mutable);
        let is_slice = matches!(&instance.params[index], Ty::Ref(_, inner) if matches!(**inner, Ty::Slice(_)));
        is_slice && is_fixed && !self.lessons.sliced.contains(&(id, index))
    }

    pub(super) fn take_params(&mut self, id: InstanceId, function: &mut Function) -> Lowered<()> {
        let instance = &self.facts.instances[id];
        for (index, (param, ty)) in instance.function.params.iter().zip(&instance.params).enumerate() {
            if index == 0 && function.is_method() {
                self.take_self(instance, &param.pattern)?;
            } else if self.is_whole_param(id, index) {
                let vector = self.whole_param(param.pattern.name().unwrap_or_default(), ty, function)?;
                self.receive(&param.pattern, vector)?;
            } else {
                let value = self.param("", ty, function)?;
                self.generalise_callback(id, &value, function);
                self.receive(&param.pattern, value)?;
            }
        }
        Ok(())
    }

    fn take_self(&mut self, instance: &Instance<'p>, pattern: &'p Pattern) -> Lowered<()> {
        let ty = &instance.params[0];
        let object = Expr::new(Op::This, []).deref();
        let is_copy = !self.is_pointer(ty) && !self.owns_heap(ty);
        let may_change = |ty: &Ty| self.borrows(ty) == Some(Access::Mutable);
        // The caller's object may change or end while this copy of it is in use.
        let may_be_static = !matches!(ty, Ty::Ref(..)) && self.program.has_mutable_static();
        let is_at_risk = may_be_static || may_change(&instance.result) || instance.params.iter().any(may_change);
        let object = Value::place(ty.clone(), object);
        match pattern.binding() {
            Some(binding) if !(is_copy && (binding.is_mutable || is_at_risk)) => {
                self.frame.locals.insert(binding.id, object);
                Ok(())
            }
            _ => self.bind(pattern, object),
        }
    }

    fn whole_param(&mut self, name: &str, ty: &Ty, function: &mut Function) -> Lowered<Value<'p>> {
        let access = ty.access().unwrap_or(Access::Shared);
        let vector_type = ty.argument(0).argument(0).inside(Std::Vec).borrowed(access);
        let vector = self.param(name, &vector_type, function)?;
        Ok(Value::of(ty.clone(), self.read(vector)?.under(Op::Whole(self.spell(ty)?))))
    }

    /// Adds a parameter, as `spell_passed` has it.
    pub(super) fn param(&mut self, name: &str, ty: &Ty, function: &mut Function) -> Lowered<Value<'p>> {
        if ty.is_erased() {
            return Ok(Value::nothing(ty.clone()));
        }
        if let Some(access) = self.reference_access(ty) {
            let var = self.reference(name, Role::Shared, access, &ty.representation().argument(0));
            self.vars[var].ty = self.spell_passed(ty)?;
            function.params.push(var);
            return Ok(Value::place(ty.clone(), var));
        }
        let var = self.variable(name, Role::Shared, ty)?;
        function.params.push(var);
        Ok(self.loaded(var.into(), ty))
    }

    /// Lets a parameter for a function take any lambda as it is.
    fn generalise_callback(&mut self, id: InstanceId, param: &Value<'p>, function: &mut Function) {
        let (Ty::Function(..), Some(var)) = (param.ty.peeled(), param.code().and_then(Expr::var)) else { return };
        let is_lent = matches!(param.ty, Ty::Ref(..));
        if self.lessons.untemplated.contains(&id) {
            if is_lent {
                self.vars[var].ty = format!("const {}&", self.vars[var].ty);
            }
            return;
        }
        if function.templates.len() == self.template_names.len() {
            self.template_names.push(self.globals.global("Function"));
        }
        let template = self.template_names[function.templates.len()].clone();
        self.vars[var].ty = if is_lent { format!("{template}&&") } else { template.clone() };
        function.templates.push(template);
    }

    /// Binds a parameter's pattern. A plain name goes to the parameter itself.
    pub(super) fn receive(&mut self, pattern: &'p Pattern, param: Value<'p>) -> Lowered<()> {
        let is_repointed = |is_mutable: bool| is_mutable && self.is_pointer(&param.ty);
        let var = param.code().and_then(|code| code.clone().loosened().var());
        let (Some(binding), Some(var)) = (pattern.binding().filter(|it| !is_repointed(it.is_mutable)), var) else {
            return self.bind(pattern, param);
        };
        self.rename(var, binding);
        self.frame.locals.insert(binding.id, param);
        Ok(())
    }
}
