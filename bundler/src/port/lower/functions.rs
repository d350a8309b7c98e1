//! The user's functions. Each instance becomes one C++ function, the first time that it is called.

use std::rc::Rc;

use heck::ToSnakeCase;

use super::jumps::{Destination, Way};
use super::operators::OPERATORS;
use super::records::{Encoding, Layout, instance_words};
use super::{Frame, Lowered, Lowerer, Value, at};
use crate::port::code::{Definition, Function, Receiver, Stmt};
use crate::port::probe::{Instance, InstanceId};
use crate::port::ty::{Access, Ty};

/// What a caller needs to know of a function.
#[derive(Clone)]
pub struct Known {
    /// With its record's, for a static member.
    pub name: String,
    pub receiver: Receiver,
    pub progress: Progress,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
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
    pub(super) fn known_function(&mut self, id: InstanceId) -> Lowered<Known> {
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
            if self.functions[&id].progress == Progress::Recursive {
                self.lessons.noisy.insert(id);
            }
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
        let result = self.spell_passed(&instance.result)?;
        let comments = instance.function.comments.clone();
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
        let symbol = OPERATORS.iter().find_map(|operator| match name.strip_prefix(operator.trait_name)? {
            "" => Some(operator.symbol),
            "Assign" => Some(operator.assigning),
            _ => None,
        });
        let symbol =
            symbol.or((name == "Neg").then_some("-")).filter(|_| !instance.params.iter().any(Ty::is_erased))?;
        let operand = instance.params.get(1).map(|ty| self.spell(ty.peeled()).unwrap_or_default()).unwrap_or_default();
        self.derived.operators.insert((home.index, symbol.to_owned(), operand)).then(|| format!("operator{symbol}"))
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
            let value = body(this, args)?;
            this.put(value, destination)
        })?;
        head.finish(&mut self.vars);
        Ok(head)
    }
}
