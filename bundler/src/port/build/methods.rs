//! Builds calls into the library: adjusts the receiver, then inlines the model or emits the table's C++ expression.

use std::rc::Rc;

use super::control::{Destination, ExitRoute};
use super::expectation::Expectation;
use super::lookup::{ResolvedCallee, SelectedItem};
use super::temporaries::Temporary;
use super::{BuildResult, IrBuilder, LoopBody, Operand, Place, Typing, VariableSlot, refuse, refuse_in, untyped};
use crate::port::ir::{Block, Expr, Intrinsic, LocalOrigin, Op, Purity, Stmt, walk_exprs};
use crate::port::library::{self, ItemBody, LibraryItem, TypePattern};
use crate::port::syntax;
use crate::port::ty::{Access, Std, Ty};

const HELP: &str =
    "write it with other methods or as a loop; the manual's page on deriving C++ says what is translated";

/// The receiver of a method call, before it is dereferenced or borrowed to fit the method.
pub struct MethodReceiver {
    pub place: Place,
    /// Whether the receiver is a temporary that no code can use after the call.
    pub is_temporary: bool,
    /// The receiver's position in the drop order of temporaries, which applies if the method takes it by value.
    pub temporary_if_moved: Option<Temporary>,
}

impl MethodReceiver {
    pub fn temporary(place: Place) -> Self {
        Self { place, is_temporary: true, temporary_if_moved: None }
    }
}

impl<'p> IrBuilder<'p> {
    /// Calls a free function of the library.
    pub(super) fn call_function(&mut self, name: &str, args: Vec<Operand>, ty: Option<&Ty>) -> BuildResult<Operand> {
        self.call_item(None, name, args, Expectation { ty, ..Expectation::default() })
    }

    /// Calls `owner::name(args)`, with any receiver as the first argument.
    pub(super) fn call_on(&mut self, owner: &Ty, name: &str, args: Vec<Operand>) -> BuildResult<Operand> {
        self.register_type(owner)?;
        self.call_item(Some(owner), name, args, Expectation::default())
    }

    /// Calls `place.name(args)`, dereferencing or borrowing the place as Rust would.
    pub(super) fn call_method(&mut self, place: Place, name: &str, args: Vec<Operand>) -> BuildResult<Operand> {
        let receiver = MethodReceiver { place, is_temporary: false, temporary_if_moved: None };
        self.resolve_method(receiver, name, (Vec::new(), Some(args)), Expectation::default())
    }

    pub(super) fn call_item(
        &mut self,
        owner: Option<&Ty>,
        name: &str,
        args: Vec<Operand>,
        expected: Expectation<'_>,
    ) -> BuildResult<Operand> {
        match self.select(owner, name, &args, expected) {
            Some(choice) => self.invoke(choice, args, expected),
            None => self.refuse_unknown(owner, name),
        }
    }

    /// Returns `Mutable` if a method of this name may take `&mut self`. That decides whether a receiver such as `v[i]`
    /// uses `Index` or `IndexMut`.
    pub(super) fn receiver_access(&self, name: &str, owner: Option<&Ty>) -> Access {
        let is_mutable = |item: &'static LibraryItem| {
            let fits =
                |owner: &Ty| self.autoderef_types(owner).iter().any(|ty| self.match_owner(item, ty, None).is_some());
            item.takes_self
                && matches!(item.params[0], TypePattern::Ref(Some(Access::Mutable), _))
                && owner.is_none_or(fits)
        };
        let is_search = library::SEARCHES.contains(&name) && owner.is_none_or(|owner| self.has_method(owner, "next"));
        let may_write = name.contains("_mut") || is_search || library::items(name).iter().any(is_mutable);
        if may_write || (self.in_model() && self.callers_access() == Access::Mutable) {
            Access::Mutable
        } else {
            Access::Shared
        }
    }

    /// Dereferences the place until it has the type `ty`. If no step gives that type and `ty` is a reference, borrows
    /// its target into a temporary instead.
    pub(super) fn autoderef_to(&mut self, mut place: Place, ty: &Ty, access: Access) -> BuildResult<Place> {
        self.register_type(ty)?;
        let steps = self.autoderef_types(place.ty());
        if !steps.contains(ty) {
            let Ty::Ref(access, target) = ty else { return Ok(place) };
            return self.reborrow(place, *access, target).and_then(|reference| self.materialise(reference));
        }
        while place.ty() != ty {
            place = self.autoderef(place, access)?.ok_or_else(untyped)?;
        }
        Ok(place)
    }

    /// Dereferences, borrows or moves a receiver to fit a `self` parameter of the type `ty`.
    pub(super) fn adjust_receiver(&mut self, place: Place, ty: &Ty) -> BuildResult<Operand> {
        let place = self.autoderef_to(place, ty, ty.access().unwrap_or(Access::Shared))?;
        self.copy_or_move(place).and_then(|value| self.coerce(value, ty))
    }

    /// Finds and calls a method as Rust does: at each autoderef step, it looks for a method that takes the receiver by
    /// value or by reference. The arguments come with their statements not yet emitted, since they run after the
    /// receiver is adjusted.
    pub(super) fn resolve_method(
        &mut self,
        MethodReceiver { mut place, is_temporary, temporary_if_moved }: MethodReceiver,
        name: &str,
        (statements, args): (Block, Option<Vec<Operand>>),
        expected: Expectation<'_>,
    ) -> BuildResult<Operand> {
        let Some(args) = args else { return self.emit_buffered((statements, None)) };
        let original = place.ty().clone();
        if library::SEARCHES.contains(&name)
            && !is_temporary
            && self.in_user_code()
            && self.has_method(&original, "next")
        {
            place = self.borrow(place, Access::Mutable).and_then(|reference| self.materialise(reference))?;
        }
        loop {
            let ty = place.ty().clone();
            let target = (ty.access().is_some() || ty.is(Std::Box)).then(|| ty.argument(0));
            let through = target.and_then(|target| self.select_method(&target, name, &args, expected));
            let through = through.filter(|choice| match choice.receiver() {
                Ty::Ref(access, target) => {
                    **target == ty.argument(0) && (*access == Access::Shared || ty.access() != Some(Access::Shared))
                }
                _ => false,
            });
            if let Some(choice) = through.or_else(|| self.select_method(&ty, name, &args, expected)) {
                let receiver = self.adjust_receiver(place, &choice.receiver().clone())?;
                self.note_operand(&receiver, temporary_if_moved);
                self.draft.block.extend(statements);
                return self.invoke(choice, [receiver].into_iter().chain(args).collect(), expected);
            }
            // A call inside a model does not dereference a user's type, because generic code in the standard library
            // calls that type's own impl and never looks through its `Deref`. The refusal leaves out the method's name,
            // which the user did not write and which may exist only in the models.
            if self.in_model() && ty.is_users() {
                return refuse_in(self.crate_within(&ty), format!("this library method's use of `{ty}`"), HELP);
            }
            match self.autoderef(place, self.receiver_access(name, None))? {
                Some(inner) => place = inner,
                None => return self.refuse_unknown(Some(original.peeled()), name),
            }
        }
    }

    /// Inlines the model that implements a `for` loop, such as `each`. The model's last parameter stands for the loop's
    /// body.
    pub(super) fn loop_model(&mut self, name: &str, mut args: Vec<Operand>, body: LoopBody<'p>) -> BuildResult<()> {
        let owner = args[0].ty().clone();
        args.push(Operand::unit());
        let Some(ResolvedCallee::Library(selected)) = self.select(Some(&owner), name, &args, Expectation::default())
        else {
            return refuse_in(self.crate_within(&owner), format!("a loop over `{owner}`"), "collect it into a `Vec`");
        };
        let ItemBody::Model(function) = selected.item.body else { unreachable!("a loop is a model") };
        args.pop();
        self.apply_bounds(&selected, &args)?;
        self.inline_model(function, selected, args, Some(body), &Destination::Discard)
    }

    fn invoke(
        &mut self,
        choice: ResolvedCallee<'p>,
        args: Vec<Operand>,
        expected: Expectation<'_>,
    ) -> BuildResult<Operand> {
        let selected = match choice {
            ResolvedCallee::Users(id, _) => return self.call_instance(id, args),
            ResolvedCallee::Library(selected) => selected,
        };
        let mut values = Vec::new();
        for (arg, ty) in args.into_iter().zip(&selected.params) {
            values.push(self.coerce(arg, ty)?);
        }
        self.register_type(&selected.result)?;
        self.check_consumer(&selected)?;
        self.check_drops(&selected)?;
        let uses_streams = self.apply_bounds(&selected, &values)?;
        let result = selected.result.clone();
        match selected.item.body {
            ItemBody::Model(function) if expected.is_unused && !self.has_drop_effect(&result) => {
                self.inline_model(function, selected, values, None, &Destination::Discard).map(|()| Operand::unit())
            }
            ItemBody::Model(function) => self
                .with_result_local(Some(&result), |this, to| this.inline_model(function, selected, values, None, to)),
            ItemBody::Template { name, template } => {
                let purity = match selected.item.params.first() {
                    _ if uses_streams => Purity::Streams,
                    Some(receiver) if receiver.follows_access() => Purity::Projection,
                    _ => Purity::Arguments,
                };
                let is_by_reference =
                    selected.item.params.iter().map(|param| matches!(param, TypePattern::Ref(..))).collect();
                let returns_referent = matches!(selected.item.result, TypePattern::Ref(..));
                let types = selected.bindings.types;
                let intrinsic = Rc::new(Intrinsic { name, template, purity, is_by_reference, returns_referent, types });
                // The C++ expression may copy an `Rc` that Rust would move, which would leave its count too high. So
                // such an argument is dropped explicitly after the call.
                let is_left = |value: &&Operand| self.types.needs_drop(value.ty()) && !selected.item.has_bound("Moves");
                let left: Block =
                    values.iter().filter(is_left).filter_map(|it| it.0.read_place().cloned()).map(Stmt::Drop).collect();
                let args: Vec<Expr> = values.into_iter().map(|it| it.0).collect();
                let value = self.evaluate(Expr::new(Op::Intrinsic(intrinsic), result, args))?;
                self.draft.block.extend(left);
                Ok(value)
            }
        }
    }

    /// Inlines a model at its call, sending its result to `to`. Afterwards, it frees each collection that was passed by
    /// value and not moved on.
    fn inline_model(
        &mut self,
        function: &'static syntax::Function,
        selected: SelectedItem,
        args: Vec<Operand>,
        body: Option<LoopBody<'p>>,
        to: &Destination,
    ) -> BuildResult<()> {
        // Inlining a model that calls itself with the same types would never end, so the depth is limited.
        const MOST_FRAMES: usize = 2000;
        if self.draft.frames.len() > MOST_FRAMES {
            return refuse(format!("`{}` here", function.name), HELP);
        }
        let consumed: Vec<Expr> = args
            .iter()
            .filter(|arg| self.types.owns_collection(arg.ty()) && !self.types.needs_drop(arg.ty()))
            .filter_map(|arg| arg.0.read_place().cloned())
            .collect();
        let start = self.draft.block.len();
        // A model's `?` and `None` take their type from the destination, so even a discarded result gets a typed local.
        let has_variants = !selected.result.is_erased() || selected.result.is_infallible();
        let is_typed = matches!(to, Destination::Discard) && has_variants;
        let unused = is_typed.then(|| self.new_local("", &selected.result, LocalOrigin::Generated)).transpose()?;
        self.draft.block.extend(unused.as_ref().map(|(local, _)| Stmt::Let(*local, None)));
        let to = &unused.map_or(to.clone(), |(local, _)| Destination::Assign(local));
        self.labelled(|this, end| {
            let returns = ExitRoute { destination: to.clone(), label: Some(end) };
            let call = |this: &mut Self| {
                for (param, mut arg) in function.params.iter().zip(args) {
                    if this.types.needs_drop(arg.ty()) {
                        arg = Operand(this.declare("", LocalOrigin::Generated, arg.0)?.0.with(Op::Move));
                    }
                    this.bind(&param.pattern, arg, LocalOrigin::Generated)?;
                }
                let last = function.params.last().and_then(|param| param.pattern.binding());
                this.frame_mut()
                    .slots
                    .extend(last.zip(body).map(|(binding, body)| (binding.id, VariableSlot::Body(body))));
                this.build_into(&function.body, to)
            };
            this.in_frame(Typing::Model(selected.bindings), returns, |this| this.scope(call))
        })?;
        for place in consumed {
            let mut is_moved = false;
            walk_exprs(&self.draft.block[start..], &mut |expr| {
                is_moved |= expr.op == Op::Move
                    && expr.args[0].is_path()
                    && *expr.args[0].base() == place
                    && self.types.owns_collection(&expr.ty);
            });
            self.draft.block.extend((!is_moved).then_some(Stmt::Drop(place)));
        }
        Ok(())
    }

    fn refuse_unknown<T>(&self, owner: Option<&Ty>, name: &str) -> BuildResult<T> {
        let krate = name.split_once("::").and_then(|(krate, _)| library::ModelledCrate::named(krate));
        let what = owner.map_or(format!("`{name}`"), |owner| format!("`{name}` of `{owner}`"));
        refuse_in(krate.or_else(|| self.crate_within(owner?)), what, HELP)
    }
}
