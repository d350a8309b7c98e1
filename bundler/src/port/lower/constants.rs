//! Constants and statics, which become globals.

use super::{Lowered, Lowerer, Value, at};
use crate::port::code::{self, Definition, Expr, Function, Op, Stmt};
use crate::port::probe::{Instance, InstanceId};
use crate::port::syntax::Role;

impl<'p> Lowerer<'p> {
    pub(super) fn is_constant(&self, id: InstanceId) -> bool {
        matches!(self.facts.instances[id].function.role, Role::Constant(_) | Role::MutableStatic(_))
    }

    pub(super) fn constant(&mut self, id: InstanceId) -> Lowered<Value<'p>> {
        if let Some(known) = self.constants.get(&id) {
            return Ok(known.clone());
        }
        let instance = &self.facts.instances[id];
        let value = at(instance.function.span.start, self.define_global(instance))?;
        self.constants.insert(id, value.clone());
        Ok(value)
    }

    fn define_global(&mut self, instance: &'p Instance<'p>) -> Lowered<Value<'p>> {
        let (ty, mut most) = (&instance.result, None);
        if ty.is_erased() {
            return Ok(Value::nothing(ty.clone()));
        }
        let body = self.in_frame(instance, ty, |this, _| {
            let value = this.value_of_type(&instance.function.body, ty)?;
            let value = this.coerced(value, ty)?;
            most = value.most;
            let code = this.stored(value)?;
            this.emit(Stmt::Return(Some(code)));
            Ok(())
        })?;
        let name = self.globals.global(&self.wish_for(instance));
        let spelled = self.spell(ty)?;
        let value = self.initialiser(&name, body, instance)?;
        let comments = instance.function.comments.clone();
        if let Role::MutableStatic(_) = instance.function.role {
            self.definitions.push(Definition::Global { name: name.clone(), comments, ty: spelled, value });
            return Ok(self.loaded(Expr::new(Op::Global(name), []), ty));
        }
        self.definitions.push(Definition::Global {
            name: name.clone(),
            comments,
            ty: format!("const {spelled}"),
            value,
        });
        let global = self.loaded(Expr::name(name), ty).at_most(most);
        // Each mention of a constant is a new value, which may be changed.
        Ok(Value { is_place: !self.is_small(ty), ..global })
    }

    /// An expression, or else a call of a function with the statements.
    fn initialiser(&mut self, name: &str, body: Vec<Stmt>, instance: &Instance<'p>) -> Lowered<Expr> {
        if self.borrows(&instance.result).is_some() {
            for statement in &body {
                // The constant may refer to it.
                if let Stmt::Declare(var, _) = statement {
                    self.vars[*var].ty.insert_str(0, "static ");
                    self.vars[*var].role = code::Role::Named;
                }
            }
        }
        let mut maker = Function { result: self.spell(&instance.result)?, body, ..Function::default() };
        maker.finish(&mut self.vars);
        if let [Stmt::Return(Some(only))] = &maker.body[..]
            && only.lambdas().is_empty()
        {
            return Ok(only.clone());
        }
        maker.name = self.globals.global(&format!("make_{}", name.to_lowercase()));
        let call = Expr::call(&maker.name, []);
        self.definitions.push(Definition::Function(maker));
        Ok(call)
    }
}
