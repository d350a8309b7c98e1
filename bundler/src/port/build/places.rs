//! Places: finding them, and reading, borrowing and assigning them.

use super::{Builder, Built, Operand, Place, Slot, refuse};
use crate::port::ir::{Alphabet, BinOp, Expr, Op, Origin, Stmt};
use crate::port::probe::Callee;
use crate::port::syntax::{self, Kind};
use crate::port::ty::{Access, Std, Ty, U8, USIZE};

impl Place {
    /// Of a reference or a cursor.
    pub(super) fn deref(self) -> Self {
        match self.0.op {
            _ if self.ty().is_erased() => Self(Expr::empty(self.ty().clone()).deref()),
            Op::Temporary => Self(self.0.args[0].clone().deref()),
            _ => Self(self.0.with(Op::Copy).deref()),
        }
    }

    /// What it owns, or else itself.
    pub(super) fn unsize(self) -> Self {
        match self.ty().contents() {
            Some(ty) => Self(self.0.under(Op::Contents, ty)),
            None => self,
        }
    }

    /// Of a cell.
    pub(super) fn interior(self) -> Self {
        let ty = self.ty().argument(0);
        Self(self.0.under(Op::Interior, ty))
    }

    pub(super) fn subslice(self, start: Expr, end: Expr) -> Self {
        Self(Expr::new(Op::Subslice, self.ty().clone(), [self.0, start, end]))
    }
}

impl<'p> Builder<'p> {
    /// `access` chooses between `Index` and `IndexMut`, and between `Deref` and `DerefMut`.
    pub(super) fn place(&mut self, expr: &'p syntax::Expr, access: Access) -> Built<Place> {
        self.located(expr.span.start, |this| match &expr.kind {
            Kind::Local(id) => match this.frame().slots.get(id).cloned() {
                Some(Slot::Place(place)) => Ok(place),
                Some(Slot::Constant(value)) if access == Access::Shared && value.ty.is_scalar() => {
                    Ok(Place(value.with(Op::Temporary)))
                }
                Some(Slot::Constant(value)) => this.materialise(Operand(value)),
                _ => refuse("this use of a variable", "give it a value where it is declared"),
            },
            Kind::Field(base, name) => {
                let base = this.place(base, access)?;
                this.field_by_name(base, name, access)
            }
            Kind::Index(base, index) => {
                let base = this.place(base, access)?;
                this.indexed(base, index, access)
            }
            Kind::Const(block) => {
                let value = this.table(|this| this.operand(block, None))?;
                this.use_constant(value, access)
            }
            Kind::Deref(inner) => {
                let inner = this.place(inner, access)?;
                let what = format!("`*` on `{}`", inner.ty());
                this.autoderef(inner, access)?.map_or_else(|| refuse(what, "use a reference or an index"), Ok)
            }
            _ => match this.callee(expr.id).filter(|_| expr.path().is_some()) {
                Some(Callee::User(instance)) if this.is_constant(*instance) => this.constant(*instance, access),
                _ => this.operand(expr, None).and_then(|value| this.temporary_of(expr, value)),
            },
        })
    }

    /// The same, for a place that is about to be borrowed. Rust lets a borrow of a constant expression last for ever.
    pub(super) fn borrowed_place(&mut self, expr: &'p syntax::Expr, access: Access) -> Built<Place> {
        self.located(expr.span.start, |this| match &expr.kind {
            Kind::Array(items) if access == Access::Mutable && items.is_empty() && this.instance().is_some() => {
                // Rust promotes `&mut []` too.
                let empty = this.table(|this| this.operand(expr, None))?;
                this.globals.last_mut().expect("the table was just made").is_mutable = true;
                Ok(empty)
            }
            _ if access == Access::Mutable => this.place(expr, access),
            Kind::Field(base, name) => {
                let base = this.borrowed_place(base, access)?;
                this.field_by_name(base, name, access)
            }
            Kind::Index(base, index) => {
                let base = this.borrowed_place(base, access)?;
                this.indexed(base, index, access)
            }
            _ => this.promoted(expr)?.map_or_else(|| this.place(expr, access), Ok),
        })
    }

    /// The place that holds the operand.
    pub(super) fn materialise(&mut self, mut value: Operand) -> Built<Place> {
        match value.0.op {
            Op::Move => Ok(Place(value.0.args.remove(0))),
            _ if value.ty().is_erased() => Ok(Place(value.0.with(Op::Temporary))),
            _ => self.declare("", Origin::Generated, value.0),
        }
    }

    pub(super) fn field(&self, base: Place, variant: usize, index: usize) -> Place {
        let ty = self.types.variants(base.ty()).swap_remove(variant).swap_remove(index);
        Place(base.0.under(Op::Field(variant, index), ty))
    }

    pub(super) fn field_by_name(&mut self, mut base: Place, name: &str, access: Access) -> Built<Place> {
        loop {
            if self.has_no_values(base.ty()) {
                return self.end_with(Stmt::Unreachable);
            }
            let is_enum = self.types.adts.get(base.ty()).is_some_and(|adt| adt.is_enum);
            let record = self.record_of(base.ty()).filter(|_| base.ty().is_users());
            let is_visible = |&index: &usize| {
                record.is_none_or(|it| it.variants[0].fields[index].visible_in.contains(&self.offset()))
            };
            if let Some(index) = self.field_named(base.ty(), 0, name).filter(|_| !is_enum).filter(is_visible) {
                return Ok(self.field(base, 0, index));
            }
            let what = format!("the field `{name}` of `{}`", base.ty());
            base = self.autoderef(base, access)?.map_or_else(|| refuse(what, "use another type"), Ok)?;
        }
    }

    /// Of a slice or a deque. Only a model indexes a text, whose units are characters if it is known to be ASCII.
    pub(super) fn element(&self, items: Place, index: Expr) -> Place {
        let ty = match items.ty() {
            Ty::Str if self.alphabet == Alphabet::Ascii => Ty::Char,
            Ty::Str => U8,
            sequence => sequence.argument(0),
        };
        Place(Expr::new(Op::Index, ty, [items.0, index]))
    }

    fn indexed(&mut self, mut base: Place, index: &'p syntax::Expr, access: Access) -> Built<Place> {
        let can_be_indexed = |this: &Self, ty: &Ty| {
            let is_users = ["index", "index_mut"].iter().any(|name| this.implementations(name, ty).next().is_some());
            ty.is_unsized() || ty.is(Std::VecDeque) || ty.is_map() || (ty.is_users() && is_users)
        };
        let owner = base.clone();
        while !can_be_indexed(self, base.ty()) {
            let what = format!("indexing of `{}`", base.ty());
            base = self.autoderef(base, access)?.map_or_else(|| refuse(what, "use a `Vec`"), Ok)?;
        }
        if let (Kind::Range { start, end, is_inclusive }, true) = (&index.kind, base.ty().is_unsized()) {
            let start = start.as_ref().map_or(Ok(Operand(Expr::size(0))), |start| self.operand(start, Some(&USIZE)))?;
            let end = match end {
                Some(end) => self.operand(end, Some(&USIZE))?,
                None => self.evaluate(base.0.clone().under(Op::Len, USIZE))?,
            };
            let end = if *is_inclusive { self.evaluate(end.0.binary(BinOp::Add, Expr::size(1)))? } else { end };
            return Ok(base.subslice(start.reusable(), end.reusable()));
        }
        let index = self.operand(index, Some(&USIZE))?;
        if *index.ty() == USIZE && !base.ty().is_map() && !base.ty().is_users() {
            return Ok(self.element(base, index.reusable()));
        }
        // The user's own `Index` may be for a `Vec`, which is no longer in sight once that is a slice.
        let receiver = if base.ty().is_unsized() && !owner.ty().peeled().is_users() { owner } else { base };
        let access = match receiver.ty() {
            ty if ty.is_users() => self.access_through("index", ty, access),
            ty if ty.is_map() => Access::Shared,
            _ => access,
        };
        let name = if access == Access::Mutable { "index_mut" } else { "index" };
        let element = self.call_method(receiver, name, vec![index])?;
        Ok(Place(element.reusable().deref()))
    }

    /// One step of `*`, by way of the user's `Deref` if need be.
    pub(super) fn autoderef(&mut self, place: Place, access: Access) -> Built<Option<Place>> {
        if place.ty().pointee().is_some() {
            return Ok(Some(place.deref()));
        }
        if place.ty().contents().is_some() {
            return Ok(Some(place.unsize()));
        }
        if self.has_item(place.ty(), "dereferenced") {
            let (owner, lent) = (place.ty().clone(), self.borrow(place, access)?);
            let name = if access == Access::Mutable { "dereferenced_mut" } else { "dereferenced" };
            return Ok(Some(Place(self.call_on(&owner, name, vec![lent])?.reusable().deref())));
        }
        let access = self.access_through("deref", place.ty(), access);
        let name = if access == Access::Mutable { "deref_mut" } else { "deref" };
        let Some(instance) = self.implementations(name, place.ty()).next() else { return Ok(None) };
        let lent = self.borrow(place, access)?;
        Ok(Some(Place(self.call_instance(instance, vec![lent])?.reusable().deref())))
    }

    /// Chooses between the user's method and its `_mut` twin. If the program calls only one, it is that one.
    fn access_through(&mut self, method: &str, owner: &Ty, wanted: Access) -> Access {
        let is_called = |name: &str| self.implementations(name, owner).next().is_some();
        match (is_called(method), is_called(&format!("{method}_mut"))) {
            (_, false) => Access::Shared,
            (false, true) => Access::Mutable,
            (true, true) => {
                self.draft.choices_of_access += 1;
                wanted
            }
        }
    }

    /// What is behind its references and boxes.
    pub(super) fn peel(&self, mut place: Place) -> Place {
        loop {
            place = match place.ty() {
                Ty::Ref(..) => place.deref(),
                Ty::Std(Std::Box | Std::Rc, _) => place.unsize(),
                _ => return place,
            };
        }
    }

    /// The copy or the move that using the place as a value is.
    pub(super) fn read(&self, place: Place) -> Expr {
        let ty = place.ty();
        let is_never_copy = |ty: &Ty| match ty {
            Ty::Std(..) => true,
            _ if self.types.has_drop_glue(ty) => true,
            // A closure of the user's may be `Copy`, and then used again.
            Ty::Function(..) => self.instance().is_none(),
            _ if ty.is_users() => self.types.holds_function(ty) && !self.is_copy(ty),
            _ => ty.model_name().is_some() && !self.is_copy(ty),
        };
        let op = match place.0.base().op {
            _ if ty.is_erased() => return Expr::empty(ty.clone()),
            Op::Temporary if place.0.op == Op::Temporary => return place.0.args[0].clone(),
            _ if ty.is_scalar() || ty.is_model("Arguments") || !self.types.owns(ty, is_never_copy) => Op::Copy,
            Op::Global(_) => Op::Clone,
            _ => Op::Move,
        };
        place.0.with(op)
    }

    pub(super) fn take(&mut self, place: Place) -> Built<Operand> {
        self.evaluate(self.read(place))
    }

    pub(super) fn borrow(&mut self, place: Place, access: Access) -> Built<Operand> {
        let needs_storage = place.0.op == Op::Temporary && !place.ty().is_erased();
        let place = if needs_storage { self.materialise(Operand(self.read(place)))? } else { place };
        self.evaluate(place.0.borrow(access))
    }

    pub(super) fn assign(&mut self, place: Place, value: Operand) -> Built<()> {
        if place.ty().is_closure() && place.0.op == Op::Deref {
            return refuse("an assignment to a closure through a reference", "keep it in a `Box<dyn Fn>`");
        }
        let value = self.coerce(value, &place.ty().clone())?;
        if !place.ty().is_erased() {
            self.emit(Stmt::Assign(place.0, value.0));
        }
        Ok(())
    }

    /// Rust evaluates the value before it finds the place.
    pub(super) fn assignment(&mut self, target: &'p syntax::Expr, source: &'p syntax::Expr) -> Built<()> {
        if !target.is_place() {
            // It stands for a `let` and then the assignments, so what is left of the value ends before those.
            let mut parts = Vec::new();
            self.temporary_scope(|this| {
                let whole = this.place(source, Access::Shared)?;
                this.take_parts(target, whole, &mut parts)
            })?;
            for (target, value) in parts {
                let place = self.place(target, Access::Mutable)?;
                self.assign(place, value)?;
            }
            return Ok(());
        }
        let found = self.apart(|this| this.place(target, Access::Mutable))?;
        let value = self.operand(source, found.1.as_ref().map(Place::ty))?;
        let place = self.rejoin(found)?;
        self.assign(place, value)
    }

    /// Adds each place among the targets, with its value. What a `_` stands for stays where it is.
    fn take_parts(
        &mut self,
        target: &'p syntax::Expr,
        whole: Place,
        parts: &mut Vec<(&'p syntax::Expr, Operand)>,
    ) -> Built<()> {
        let has_rest = |targets: &[syntax::Expr]| targets.iter().any(|it| matches!(it.kind, Kind::Range { .. }));
        match &target.kind {
            Kind::Ignored => {}
            Kind::Tuple(targets) if !has_rest(targets) => {
                for (index, target) in targets.iter().enumerate() {
                    self.take_parts(target, self.field(whole.clone(), 0, index), parts)?;
                }
            }
            Kind::Array(targets) if !has_rest(targets) => {
                for (index, target) in targets.iter().enumerate() {
                    self.take_parts(target, self.element(whole.clone().unsize(), Expr::size(index)), parts)?;
                }
            }
            _ if target.is_place() => parts.push((target, self.take(whole)?)),
            _ => return refuse("this kind of assignment", "use `let`, and then assign each part"),
        }
        Ok(())
    }
}
