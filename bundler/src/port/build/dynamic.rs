//! Builds trait objects. The whole program is known, so each `dyn Trait` becomes an enum of the types that are coerced
//! to it, and a method call branches on the variant.

use heck::ToUpperCamelCase;

use super::expectation::Expectation;
use super::functions::FunctionKey;
use super::methods::MethodReceiver;
use super::types::instance_words;
use super::{BuildResult, IrBuilder, LoopBody, Operand, Place, Typing, refuse};
use crate::port::ir::{Adt, Expr, Field, Function, LocalOrigin, Op, Stmt, Variant};
use crate::port::library::TypeBindings;
use crate::port::probe::InstanceId;
use crate::port::syntax;
use crate::port::ty::{Access, Std, Ty};

type Branch<'b, 'p> = &'b mut dyn FnMut(&mut IrBuilder<'p>, Place) -> BuildResult<()>;

impl<'p> IrBuilder<'p> {
    fn implementors(&self, ty: &Ty) -> Vec<Ty> {
        self.assumed.implementors.iter().filter(|(own, _)| own == ty).map(|(_, concrete)| concrete.clone()).collect()
    }

    pub(super) fn dyn_adt(&self, ty: &Ty) -> Adt {
        let variant = |concrete: Ty| Variant {
            name: instance_words(std::slice::from_ref(&concrete)).to_upper_camel_case(),
            comments: Vec::new(),
            discriminant: None,
            fields: vec![Field { name: "0".into(), comments: Vec::new(), ty: concrete }],
        };
        let name = ty.dyn_trait().or(ty.model_name()).unwrap_or_default().to_owned();
        let variants = self.implementors(ty).into_iter().map(variant).collect();
        Adt { name, comments: Vec::new(), is_enum: true, variants, has_drop: false }
    }

    /// Converts a value to a trait object, and records its type as an implementor. If the value is a reference,
    /// `expected` is a reference to the `dyn`. Otherwise it is a box of the `dyn`, or the `dyn` itself.
    pub(super) fn as_dyn(&mut self, value: Operand, expected: &Ty) -> BuildResult<Operand> {
        let object = if expected.is_dyn() { expected.clone() } else { expected.argument(0) };
        let concrete = if expected.access().is_some() { value.ty().argument(0) } else { value.ty().clone() };
        if concrete.is_closure() || (concrete == Ty::Bool && expected.access() == Some(Access::Mutable)) {
            return refuse(format!("a `{concrete}` as a `{object}`"), "wrap it in a struct");
        }
        let pair = (object, concrete);
        if !self.needed.implementors.contains(&pair) {
            self.needed.implementors.push(pair);
        }
        self.evaluate(value.0.under(Op::Cast, expected.clone()))
    }

    /// Coerces an `Rc<T>` to an `Rc<dyn Trait>`. The value moves into a new `Rc`, so this is allowed only straight
    /// after `Rc::new`, when there is no other owner.
    pub(super) fn shared_dyn(&mut self, value: Operand, expected: &Ty) -> BuildResult<Operand> {
        let is_new = |statement: &Stmt| match statement {
            Stmt::Let(local, Some(initialiser)) => {
                value.0.read_local() == Some(*local) && initialiser.is_intrinsic("new")
            }
            _ => false,
        };
        if !self.draft.block.last().is_some_and(is_new) {
            return refuse(format!("a `{expected}` that is made of another `Rc`"), "give `Rc::new` that type at once");
        }
        let (inner, target) = (self.materialise(value)?.unsize(), expected.argument(0));
        let object = if target.is(Std::Cell) {
            let object =
                self.copy_or_move(inner.interior()).and_then(|value| self.as_dyn(value, &target.argument(0)))?;
            self.call_on(&target, "new", vec![object])?
        } else {
            self.copy_or_move(inner).and_then(|value| self.as_dyn(value, &target))?
        };
        self.call_on(expected, "new", vec![object])
    }

    /// Branches on a trait object's concrete type, calling `branch` for each implementor with the object as a place of
    /// that type.
    pub(super) fn dispatch(&mut self, object: &Place, branch: Branch<'_, 'p>) -> BuildResult<()> {
        self.dispatch_from(0, object, branch)
    }

    fn dispatch_from(&mut self, variant: usize, object: &Place, branch: Branch<'_, 'p>) -> BuildResult<()> {
        match self.implementors(object.ty()).len() - variant {
            0 => self.end_with(Stmt::Unreachable),
            1 => branch(self, self.field(object.clone(), variant, 0)),
            _ => {
                let (then, end) = self.buffered(|this| branch(this, this.field(object.clone(), variant, 0)))?;
                let later = |this: &mut Self| this.dispatch_from(variant + 1, object, branch);
                self.branch(self.is_variant(object, variant), |this| this.emit_buffered((then, end)), later)
            }
        }
    }

    /// Builds a model's `for concrete in implementors(object)`, which runs its body once, with a trait object as its
    /// concrete type.
    pub(super) fn each_implementor(&mut self, object: &'p syntax::Expr, body: LoopBody<'p>) -> BuildResult<()> {
        let object = self.operand(object, None)?.pointee();
        self.dispatch(&object, &mut |this, concrete| {
            this.borrow(concrete, Access::Mutable).and_then(|reference| body(this, reference))
        })
    }

    /// Returns every instance of a method of this name that belongs to one of the user's traits.
    fn trait_methods(&self, name: &str) -> Vec<InstanceId> {
        let facts = self.source.facts;
        let is_method = |id: &InstanceId| {
            let instance = &facts.instances[*id];
            let is_of_trait = instance.function.owner.as_ref().is_some_and(|owner| owner.trait_name.is_some());
            is_of_trait && instance.standard_trait.is_none() && instance.function.takes_self()
        };
        facts.by_name.get(name).into_iter().flatten().copied().filter(is_method).collect()
    }

    /// Whether a method call for which rustc reported no callee may go through a vtable, because one of the user's
    /// traits has a method of that name.
    pub(super) fn may_be_virtual(&self, name: &str) -> bool {
        self.source.program.trait_methods.contains(name)
    }

    pub(super) fn virtual_call(
        &mut self,
        receiver: &'p syntax::Expr,
        name: &str,
        args: &'p [syntax::Expr],
        expected: Expectation<'_>,
    ) -> BuildResult<Operand> {
        let facts = self.source.facts;
        let writes = |id: InstanceId| facts.instances[id].params[0].access() == Some(Access::Mutable);
        let may_write = self.trait_methods(name).into_iter().any(writes);
        let access = if may_write { Access::Mutable } else { self.receiver_access(name, None) };
        let place = self.receiver_place(receiver, access, expected)?;
        let Some(object) = self.autoderef_types(place.ty()).into_iter().find(|ty| ty.dyn_trait().is_some()) else {
            let receiver =
                MethodReceiver { place, is_temporary: false, temporary_if_moved: self.operand_temporary(receiver) };
            let args = self.buffered(|this| this.operands(args))?;
            return self.resolve_method(receiver, name, args, expected);
        };
        let methods = self
            .implementors(&object)
            .iter()
            .map(|ty| self.method_of(ty, &object, name))
            .collect::<BuildResult<Vec<_>>>()?;
        let Some(first) = methods.first().map(|&id| &facts.instances[id]) else {
            return self.end_with(Stmt::Unreachable);
        };
        let Some(access) = first.params[0].access() else {
            return refuse(format!("`{name}`, which takes a boxed `dyn` by value"), "let it take `&mut self`");
        };
        let params = [&[object.clone().borrowed(access)], &first.params[1..]].concat();
        let place = self.autoderef_to(place, &object, access)?;
        let mut values = vec![self.borrow(place, access)?.0];
        values.extend(self.arguments_for(&params[1..], args)?.into_iter().map(|arg| arg.0));
        let head =
            Function { owner: Some(object.clone()), takes_self: true, ..Function::new(name, first.result.clone()) };
        let function = self.define(
            Some(FunctionKey::Virtual(object, name.into())),
            head,
            Typing::Model(TypeBindings::default()),
            |this| {
                let mut places = Vec::new();
                for (ty, param) in params.iter().zip(&first.function.params) {
                    let (local, place) =
                        this.new_local(param.pattern.name().unwrap_or_default(), ty, LocalOrigin::Parameter)?;
                    this.draft.function.params.push(local);
                    places.push(place);
                }
                let mut methods = methods.iter();
                this.dispatch(&places[0].clone().deref(), &mut |this, concrete| {
                    let mut args = vec![this.borrow(concrete, access)?];
                    for place in &places[1..] {
                        args.push(this.copy_or_move(place.clone())?);
                    }
                    let result = this.call_instance(*methods.next().expect("each implementor has one"), args)?;
                    this.leave(result, &this.frame().returns.clone())
                })
            },
        )?;
        self.draft.is_flushed = false;
        self.evaluate(Expr::new(Op::Call(function), first.result.clone(), values))
    }

    /// Finds an implementor's instance of a trait object's method. One always exists, because rustc compiles every
    /// method of the trait and its supertraits for the vtable.
    fn method_of(&self, concrete: &Ty, object: &Ty, name: &str) -> BuildResult<InstanceId> {
        let instances = &self.source.facts.instances;
        let mut found = self.trait_methods(name);
        found.retain(|&id| instances[id].owner == *concrete);
        if found.len() > 1 {
            let trait_of = |id: InstanceId| instances[id].function.owner.as_ref()?.trait_name.as_deref();
            found.retain(|&id| trait_of(id) == object.dyn_trait());
        }
        match found[..] {
            [only] => Ok(only),
            _ => refuse(
                format!("`{name}` of a `dyn`, since `{concrete}` has not just one of that name"),
                "rename the others",
            ),
        }
    }
}
