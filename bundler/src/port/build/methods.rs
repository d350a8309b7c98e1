//! Calls into the library: finds the receiver that a method takes, and builds the model or the table's entry.

use std::rc::Rc;

use super::calls::Wanted;
use super::control::{Destination, Way};
use super::lookup::{Choice, Selected};
use super::temporaries::Temporary;
use super::{Builder, Built, LoopBody, Operand, Place, Slot, Typing, refuse, refuse_in, untyped};
use crate::port::ir::{Block, Expr, Intrinsic, Op, Origin, Purity, Stmt, walk_exprs};
use crate::port::library::{self, Body, Pattern};
use crate::port::syntax;
use crate::port::ty::{Access, Std, Ty};

const HELP: &str = "write it as a loop, or with the methods that the manual's page on deriving C++ lists";

pub struct Receiver {
    pub place: Place,
    /// Whether nothing can look at it after the call.
    pub is_temporary: bool,
    /// The temporary that it counts as, if the method takes it by value.
    pub temporary_if_moved: Option<Temporary>,
}

impl Receiver {
    pub fn temporary(place: Place) -> Self {
        Self { place, is_temporary: true, temporary_if_moved: None }
    }
}

impl<'p> Builder<'p> {
    /// A function without an owner.
    pub(super) fn call_function(&mut self, name: &str, args: Vec<Operand>, ty: Option<&Ty>) -> Built<Operand> {
        self.call_item(None, name, args, Wanted { ty, ..Wanted::default() })
    }

    /// `Owner::name(args)`
    pub(super) fn call_on(&mut self, owner: &Ty, name: &str, args: Vec<Operand>) -> Built<Operand> {
        self.admit(owner)?;
        self.call_item(Some(owner), name, args, Wanted::default())
    }

    pub(super) fn call_method(&mut self, place: Place, name: &str, args: Vec<Operand>) -> Built<Operand> {
        let receiver = Receiver { place, is_temporary: false, temporary_if_moved: None };
        self.resolve_method(receiver, name, (Vec::new(), Some(args)), Wanted::default())
    }

    pub(super) fn call_item(
        &mut self,
        owner: Option<&Ty>,
        name: &str,
        args: Vec<Operand>,
        wanted: Wanted<'_>,
    ) -> Built<Operand> {
        match self.select(owner, name, &args, wanted) {
            Some(choice) => self.invoke(choice, args, wanted),
            None => self.unknown(owner, name),
        }
    }

    /// Whether a method of the name may take `&mut self`, which decides how its receiver is indexed.
    pub(super) fn receiver_access(&self, name: &str, owner: Option<&Ty>) -> Access {
        let is_mutable = |item: &'static library::Item| {
            let fits =
                |owner: &Ty| self.autoderef_types(owner).iter().any(|ty| self.owned_by(item, ty, None).is_some());
            item.takes_self
                && matches!(item.params[0], Pattern::Ref(Some(Access::Mutable), _))
                && owner.is_none_or(fits)
        };
        let is_search = library::SEARCHES.contains(&name) && owner.is_none_or(|owner| self.has(owner, "next"));
        let may_write = name.contains("_mut") || is_search || library::items(name).iter().any(is_mutable);
        if may_write || (self.instance().is_none() && self.callers_access() == Access::Mutable) {
            Access::Mutable
        } else {
            Access::Shared
        }
    }

    /// Dereferences the place until it has the type. If it is a reference that is wanted, it borrows at last.
    pub(super) fn reach(&mut self, mut place: Place, ty: &Ty, access: Access) -> Built<Place> {
        self.admit(ty)?;
        let steps = self.autoderef_types(place.ty());
        if !steps.contains(ty) {
            let Ty::Ref(access, target) = ty else { return Ok(place) };
            return self.reborrow(place, *access, target).and_then(|lent| self.materialise(lent));
        }
        while place.ty() != ty {
            place = self.autoderef(place, access)?.ok_or_else(untyped)?;
        }
        Ok(place)
    }

    /// The receiver as a parameter of the type takes it.
    pub(super) fn adjust(&mut self, place: Place, ty: &Ty) -> Built<Operand> {
        let place = self.reach(place, ty, ty.access().unwrap_or(Access::Shared))?;
        self.take(place).and_then(|value| self.coerce(value, ty))
    }

    /// Rust's own search: at each step of dereferencing, a method that takes the receiver as it is, or else borrowed.
    /// `args` were held back, since they are evaluated after the receiver is.
    pub(super) fn resolve_method(
        &mut self,
        Receiver { mut place, is_temporary, temporary_if_moved }: Receiver,
        name: &str,
        (statements, args): (Block, Option<Vec<Operand>>),
        wanted: Wanted<'_>,
    ) -> Built<Operand> {
        let Some(args) = args else { return self.rejoin((statements, None)) };
        let original = place.ty().clone();
        if library::SEARCHES.contains(&name)
            && !is_temporary
            && self.instance().is_some()
            && self.has(&original, "next")
        {
            place = self.borrow(place, Access::Mutable).and_then(|lent| self.materialise(lent))?;
        }
        loop {
            let ty = place.ty().clone();
            let target = (ty.access().is_some() || ty.is(Std::Box)).then(|| ty.argument(0));
            let through = target.and_then(|target| self.select_method(&target, name, &args, wanted));
            let through = through.filter(|choice| match choice.receiver() {
                Ty::Ref(access, target) => {
                    **target == ty.argument(0) && (*access == Access::Shared || ty.access() != Some(Access::Shared))
                }
                _ => false,
            });
            if let Some(choice) = through.or_else(|| self.select_method(&ty, name, &args, wanted)) {
                let receiver = self.adjust(place, &choice.receiver().clone())?;
                self.note_operand(&receiver, temporary_if_moved);
                self.draft.block.extend(statements);
                return self.invoke(choice, [receiver].into_iter().chain(args).collect(), wanted);
            }
            // The standard library calls the user's own impl, and never that of what the type dereferences to.
            if self.instance().is_none() && ty.is_users() {
                return self.unknown(Some(&ty), name);
            }
            match self.autoderef(place, self.receiver_access(name, None))? {
                Some(inner) => place = inner,
                None => return self.unknown(Some(original.peeled()), name),
            }
        }
    }

    /// The model of a `for`, whose last parameter is the loop's body.
    pub(super) fn loop_model(&mut self, name: &str, mut args: Vec<Operand>, body: LoopBody<'p>) -> Built<()> {
        let owner = args[0].ty().clone();
        args.push(Operand::unit());
        let Some(Choice::Library(selected)) = self.select(Some(&owner), name, &args, Wanted::default()) else {
            return refuse_in(self.crate_within(&owner), format!("a loop over `{owner}`"), "collect it into a `Vec`");
        };
        let Body::Model(function) = selected.item.body else { unreachable!("a loop is a model") };
        args.pop();
        self.meet_needs(&selected, &args)?;
        self.expand(function, selected, args, Some(body), &Destination::Discard)
    }

    fn invoke(&mut self, choice: Choice<'p>, args: Vec<Operand>, wanted: Wanted<'_>) -> Built<Operand> {
        let selected = match choice {
            Choice::Users(id, _) => return self.call_instance(id, args),
            Choice::Library(selected) => selected,
        };
        let mut values = Vec::new();
        for (arg, ty) in args.into_iter().zip(&selected.params) {
            values.push(self.coerce(arg, ty)?);
        }
        self.admit(&selected.result)?;
        self.check_consumer(&selected)?;
        self.check_drops(&selected)?;
        let uses_streams = self.meet_needs(&selected, &values)?;
        let result = selected.result.clone();
        match selected.item.body {
            Body::Model(function) if wanted.is_unused && !self.ends_with_effect(&result) => {
                self.expand(function, selected, values, None, &Destination::Discard).map(|()| Operand::unit())
            }
            Body::Model(function) => {
                self.gathered(Some(&result), |this, to| this.expand(function, selected, values, None, to))
            }
            Body::Template { name, template } => {
                let purity = match selected.item.params.first() {
                    _ if uses_streams => Purity::Streams,
                    Some(receiver) if receiver.follows_access() => Purity::Projection,
                    _ => Purity::Arguments,
                };
                let is_lent = selected.item.params.iter().map(|param| matches!(param, Pattern::Ref(..))).collect();
                let gives_referent = matches!(selected.item.result, Pattern::Ref(..));
                let types = selected.bindings.types;
                let intrinsic = Rc::new(Intrinsic { name, template, purity, is_lent, gives_referent, types });
                // C++ may copy an `Rc` that it was given to move.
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

    /// Builds a model in place of its call.
    fn expand(
        &mut self,
        function: &'static syntax::Function,
        selected: Selected,
        args: Vec<Operand>,
        body: Option<LoopBody<'p>>,
        to: &Destination,
    ) -> Built<()> {
        // A model that calls itself on the same types would have no end.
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
        // `?` and `None` need the result's type, even if the result is not used.
        let has_variants = !selected.result.is_erased() || selected.result.is_infallible();
        let is_typed = matches!(to, Destination::Discard) && has_variants;
        let unused = is_typed.then(|| self.new_local("", &selected.result, Origin::Generated)).transpose()?;
        self.draft.block.extend(unused.as_ref().map(|(local, _)| Stmt::Let(*local, None)));
        let to = &unused.map_or(to.clone(), |(local, _)| Destination::Assign(local));
        self.labelled(|this, end| {
            let returns = Way { destination: to.clone(), label: Some(end) };
            let call = |this: &mut Self| {
                for (param, mut arg) in function.params.iter().zip(args) {
                    if this.types.needs_drop(arg.ty()) {
                        arg = Operand(this.declare("", Origin::Generated, arg.0)?.0.with(Op::Move));
                    }
                    this.bind(&param.pattern, arg, Origin::Generated)?;
                }
                let last = function.params.last().and_then(|param| param.pattern.binding());
                this.frame_mut().slots.extend(last.zip(body).map(|(binding, body)| (binding.id, Slot::Body(body))));
                this.send(&function.body, to)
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

    fn unknown<T>(&self, owner: Option<&Ty>, name: &str) -> Built<T> {
        let krate = name.split_once("::").and_then(|(krate, _)| library::Crate::named(krate));
        let what = owner.map_or(format!("`{name}`"), |owner| format!("`{name}` of `{owner}`"));
        refuse_in(krate.or_else(|| self.crate_within(owner?)), what, HELP)
    }
}
