//! The user's functions. Each instance becomes one C++ function, the first time that it is called.

use std::rc::Rc;

use heck::ToSnakeCase;

use super::jumps::{Destination, Way};
use super::operators::OPERATORS;
use super::records::{Encoding, Layout, instance_words};
use super::{Frame, Lowered, Lowerer, Value, at};
use crate::port::code::{Definition, Expr, Function, Op, Receiver, Role, Stmt, VarId};
use crate::port::probe::{Instance, InstanceId};
use crate::port::syntax::Pattern;
use crate::port::ty::{Access, Ty};

/// What a caller needs to know of a function.
#[derive(Clone)]
pub struct Known {
    /// With its record's, for a static member.
    name: String,
    receiver: Receiver,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Started,
    /// It was called before its body was known, as if it left the streams and the statics alone.
    Recursive,
    Quiet,
    Noisy,
}

impl Function {
    pub(super) fn is_method(&self) -> bool {
        matches!(self.receiver, Receiver::Const | Receiver::Mutable)
    }
}

impl<'p> Lowerer<'p> {
    /// The user's `method` of a trait, among those that the program can reach.
    pub(super) fn implementation(
        &self,
        trait_name: &str,
        method: &str,
        fits: impl Fn(&Instance<'p>) -> bool,
    ) -> Option<InstanceId> {
        let namesakes = self.facts.by_name.get(method)?.iter().copied();
        namesakes.into_iter().find(|&id| {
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
        let (instance, known) = (&self.facts.instances[id], self.known_function(id)?);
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
        let is_reference = matches!(ty, Ty::Ref(..)) && self.is_pointer(ty);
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

    /// Whether a slice parameter is a reference to a vector, as C++ programmers have it.
    fn is_whole_param(&self, id: InstanceId, index: usize) -> bool {
        let instance = &self.facts.instances[id];
        let is_fixed = instance.function.params[index].pattern.binding().is_some_and(|binding| !binding.is_mutable);
        let is_slice = matches!(&instance.params[index], Ty::Ref(_, inner) if matches!(**inner, Ty::Slice(_)));
        is_slice && is_fixed && !self.lessons.sliced.contains(&(id, index))
    }

    fn known_function(&mut self, id: InstanceId) -> Lowered<Known> {
        self.lessons.root_is_called |= self.inlined_root == Some(id);
        if let Some(known) = self.functions.get_mut(&id) {
            if known.progress == Progress::Started {
                known.progress = Progress::Recursive;
            }
            return Ok(known.clone());
        }
        at(self.facts.instances[id].function.span.start, self.define_function(id))
    }

    fn define_function(&mut self, id: InstanceId) -> Lowered<Known> {
        let instance = &self.facts.instances[id];
        let home = self.home_of(instance)?;
        let mut function = self.head(instance, home.as_deref())?;
        let name = match &home {
            Some(home) if function.receiver == Receiver::Static => format!("{}::{}", home.name, function.name),
            _ => function.name.clone(),
        };
        let mut known = Known { name, receiver: function.receiver, progress: Progress::Started };
        self.functions.insert(id, known.clone());
        function.body = self.in_frame(instance, &instance.result, |this, destination| {
            this.take_params(id, &mut function)?;
            this.send(&instance.function.body, destination)
        })?;
        known.progress = Progress::Quiet;
        if self.vars.effects_of_all(&function.body).touches_world() {
            known.progress = Progress::Noisy;
            self.lessons.noisy.extend((self.functions[&id].progress == Progress::Recursive).then_some(id));
        }
        self.functions.insert(id, known.clone());
        function.finish(&mut self.vars);
        match home {
            Some(home) => self.add_method(&home, function),
            None => self.definitions.push(Definition::Function(function)),
        }
        Ok(known)
    }

    /// The statements of another function than the one in hand.
    pub(super) fn in_frame(
        &mut self,
        instance: &'p Instance<'p>,
        result: &Ty,
        body: impl FnOnce(&mut Self, &Destination) -> Lowered<()>,
    ) -> Lowered<Vec<Stmt>> {
        let outer = std::mem::replace(&mut self.frame, Frame::new(instance));
        let statements = self.returning(result, body);
        self.frame = outer;
        statements
    }

    /// The body of a function or a lambda.
    pub(super) fn returning(
        &mut self,
        result: &Ty,
        body: impl FnOnce(&mut Self, &Destination) -> Lowered<()>,
    ) -> Lowered<Vec<Stmt>> {
        let destination = Destination::returning(result);
        let returns = std::mem::replace(&mut self.frame.returns, Way { destination: destination.clone(), label: None });
        let hoisted = self.frame.hoisted.take();
        let lowered = self.apart(|this| body(this, &destination));
        (self.frame.returns, self.frame.hoisted) = (returns, hoisted);
        let mut statements = lowered?.0;
        statements.pop_if(|last| *last == Stmt::Return(None));
        Ok(statements)
    }

    /// The record that the function is a member of.
    fn home_of(&mut self, instance: &Instance<'p>) -> Lowered<Option<Rc<Layout<'p>>>> {
        let owner = instance.owner.peeled();
        if !self.facts.shapes.contains_key(owner) {
            return Ok(None);
        }
        self.layout(owner).map(|layout| (layout.encoding != Encoding::Plain).then_some(layout))
    }

    fn head(&mut self, instance: &Instance<'p>, home: Option<&Layout<'p>>) -> Lowered<Function> {
        let object = instance.params.first().filter(|_| instance.function.takes_self());
        let receiver = match object {
            _ if home.is_none() => Receiver::Free,
            Some(object) if object.peeled() == instance.owner.peeled() => match object.representation() {
                Ty::Ref(Access::Mutable, inner) if matches!(*inner, Ty::User(..)) => Receiver::Mutable,
                Ty::Ref(Access::Mutable, _) => Receiver::Static,
                owned if self.owns_heap(&owned) => Receiver::Mutable,
                _ => Receiver::Const,
            },
            _ => Receiver::Static,
        };
        let (result, comments) = (self.spell_passed(&instance.result)?, instance.function.comments.clone());
        let mut head = Function { result, comments, receiver, ..Function::default() };
        let wish = self.wish_for(instance);
        head.name = match home {
            Some(home) => {
                let operator = self.operator_name(instance, home).filter(|_| head.is_method());
                operator.unwrap_or_else(|| self.member_name(home, &wish))
            }
            None => self.globals.global(&wish),
        };
        Ok(head)
    }

    /// The function's name, with what tells it from its other instances.
    pub(super) fn wish_for(&self, instance: &Instance<'p>) -> String {
        let name = &instance.function.name;
        let namesakes = self.facts.by_name[name.as_str()].iter().map(|&id| &self.facts.instances[id]);
        let is_member = self.facts.shapes.contains_key(instance.owner.peeled());
        let siblings: Vec<_> = namesakes.filter(|other| !is_member || other.owner == instance.owner).collect();
        let differs = |(index, ty): &(usize, &Ty)| siblings.iter().any(|other| other.generics.get(*index) != Some(ty));
        let mut marks: Vec<Ty> =
            instance.generics.iter().enumerate().filter(differs).map(|(_, ty)| ty.clone()).collect();
        if siblings.iter().any(|other| other.owner != instance.owner) && marks.is_empty() {
            marks.push(instance.owner.clone());
        }
        let stem = if name == "new" { "make" } else { name };
        match instance_words(&marks).to_snake_case() {
            words if words.is_empty() => stem.to_owned(),
            words => format!("{stem}_{words}"),
        }
    }

    /// C++ cannot tell a reference from a value, so only the first of such overloads is an operator.
    fn operator_name(&mut self, instance: &Instance<'p>, home: &Layout<'p>) -> Option<String> {
        let name = instance.function.trait_name()?;
        let symbol = OPERATORS.iter().find_map(|&(plain, assigning, own, _)| match name.strip_prefix(own)? {
            "" => Some(plain),
            "Assign" => Some(assigning),
            _ => None,
        });
        let symbol =
            symbol.or((name == "Neg").then_some("-")).filter(|_| !instance.params.iter().any(Ty::is_erased))?;
        let operand = instance.params.get(1).map(|ty| self.spell(ty.peeled()).unwrap_or_default()).unwrap_or_default();
        self.derived.operators.insert((home.index, symbol.to_owned(), operand)).then(|| format!("operator{symbol}"))
    }

    fn take_params(&mut self, id: InstanceId, function: &mut Function) -> Lowered<()> {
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
        let (ty, object) = (&instance.params[0], Expr::new(Op::This, []).deref());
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
        let access = if let Ty::Ref(access, _) = ty { *access } else { Access::Shared };
        let vector_type = ty.argument(0).argument(0).inside(crate::port::ty::Std::Vec).borrowed(access);
        let vector = self.param(name, &vector_type, function)?;
        Ok(Value::of(ty.clone(), self.read(vector)?.under(Op::Whole(self.spell(ty)?))))
    }

    /// Adds a parameter, as `spell_passed` has it.
    pub(super) fn param(&mut self, name: &str, ty: &Ty, function: &mut Function) -> Lowered<Value<'p>> {
        if ty.is_erased() {
            return Ok(Value::nothing(ty.clone()));
        }
        if let Some(access) = self.pointer_access(ty).filter(|_| matches!(ty, Ty::Ref(..))) {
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

    /// A function that the user did not write.
    pub(super) fn synthesized(
        &mut self,
        mut head: Function,
        params: &[(&str, Ty)],
        result: &Ty,
        body: impl FnOnce(&mut Self, Vec<Value<'p>>) -> Lowered<Value<'p>>,
    ) -> Lowered<Function> {
        head.result = self.spell_passed(result)?;
        let args = params.iter().map(|(name, ty)| self.param(name, ty, &mut head)).collect::<Lowered<_>>()?;
        head.body = self.in_frame(self.frame.instance, result, |this, destination| {
            body(this, args).and_then(|value| this.put(value, destination))
        })?;
        head.finish(&mut self.vars);
        Ok(head)
    }
}
