//! Builds place expressions, and reads, borrows and assigns places.

use super::{BuildResult, IrBuilder, Operand, Place, VariableSlot, refuse};
use crate::port::ir::{BinOp, CharacterRange, Expr, LocalOrigin, Op, Stmt};
use crate::port::probe::Callee;
use crate::port::syntax::{self, ExprKind};
use crate::port::ty::{Access, Std, Ty, U8, USIZE};

impl Place {
    /// Returns the place that this reference, raw pointer or C++ iterator points to.
    pub(super) fn deref(self) -> Self {
        match self.0.op {
            _ if self.ty().is_erased() => Self(Expr::empty(self.ty().clone()).deref()),
            Op::Temporary => Self(self.0.args[0].clone().deref()),
            _ => Self(self.0.with(Op::Copy).deref()),
        }
    }

    /// Returns the contents of a box, an `Rc`, a vector, an array or a string. Any other place is returned unchanged.
    pub(super) fn unsize(self) -> Self {
        match self.ty().contents() {
            Some(ty) => Self(self.0.under(Op::Contents, ty)),
            None => self,
        }
    }

    /// Returns the place of the value inside this cell.
    pub(super) fn interior(self) -> Self {
        let ty = self.ty().argument(0);
        Self(self.0.under(Op::Interior, ty))
    }

    pub(super) fn subslice(self, start: Expr, end: Expr) -> Self {
        Self(Expr::new(Op::Subslice, self.ty().clone(), [self.0, start, end]))
    }
}

impl<'p> IrBuilder<'p> {
    /// Builds an expression as a place, spilling it to a temporary if it is a value. `access` chooses between `Index`
    /// and `IndexMut`, and between `Deref` and `DerefMut`.
    pub(super) fn place(&mut self, expr: &'p syntax::Expr, access: Access) -> BuildResult<Place> {
        self.located(expr.span.start, |this| match &expr.kind {
            ExprKind::Local(id) => match this.frame().slots.get(id).cloned() {
                Some(VariableSlot::Place(place)) => Ok(place),
                Some(VariableSlot::Constant(value)) if access == Access::Shared && value.ty.is_scalar() => {
                    Ok(Place(value.with(Op::Temporary)))
                }
                Some(VariableSlot::Constant(value)) => this.materialise(Operand(value)),
                _ => refuse("this use of a variable", "give it a value where it is declared"),
            },
            ExprKind::Field(base, name) => {
                let base = this.place(base, access)?;
                this.field_by_name(base, name, access)
            }
            ExprKind::Index(base, index) => {
                let base = this.place(base, access)?;
                this.indexed(base, index, access)
            }
            ExprKind::Const(block) => {
                let value = this.anonymous_constant(|this| this.operand(block, None))?;
                this.use_constant(value, access)
            }
            ExprKind::Deref(inner) => {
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

    /// Builds a place that is about to be borrowed. A constant expression is promoted to a global, since Rust gives a
    /// borrow of it the `'static` lifetime.
    pub(super) fn borrowed_place(&mut self, expr: &'p syntax::Expr, access: Access) -> BuildResult<Place> {
        self.located(expr.span.start, |this| match &expr.kind {
            ExprKind::Array(items) if access == Access::Mutable && items.is_empty() && this.in_user_code() => {
                // `&mut []` is the only mutable borrow that Rust promotes to `'static`.
                let empty = this.anonymous_constant(|this| this.operand(expr, None))?;
                this.globals.last_mut().expect("the global was just added").is_mutable = true;
                Ok(empty)
            }
            _ if access == Access::Mutable => this.place(expr, access),
            ExprKind::Field(base, name) => {
                let base = this.borrowed_place(base, access)?;
                this.field_by_name(base, name, access)
            }
            ExprKind::Index(base, index) => {
                let base = this.borrowed_place(base, access)?;
                this.indexed(base, index, access)
            }
            _ => this.promoted(expr)?.map_or_else(|| this.place(expr, access), Ok),
        })
    }

    /// Returns a place that holds the operand, declaring a local if the operand is not already in one.
    pub(super) fn materialise(&mut self, mut value: Operand) -> BuildResult<Place> {
        match value.0.op {
            Op::Move => Ok(Place(value.0.args.remove(0))),
            _ if value.ty().is_erased() => Ok(Place(value.0.with(Op::Temporary))),
            _ => self.declare("", LocalOrigin::Generated, value.0),
        }
    }

    pub(super) fn field(&self, base: Place, variant: usize, index: usize) -> Place {
        let ty = self.types.variants(base.ty()).swap_remove(variant).swap_remove(index);
        Place(base.0.under(Op::Field(variant, index), ty))
    }

    /// Returns the named field, dereferencing `base` until it has a field of that name that is visible here.
    pub(super) fn field_by_name(&mut self, mut base: Place, name: &str, access: Access) -> BuildResult<Place> {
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

    /// Returns the element at an index of a slice, a deque or a `str`. Only models index a `str`, whose elements are
    /// `char`s if all text is ASCII, and bytes otherwise.
    pub(super) fn element(&self, items: Place, index: Expr) -> Place {
        let ty = match items.ty() {
            Ty::Str if self.alphabet == CharacterRange::Ascii => Ty::Char,
            Ty::Str => U8,
            sequence => sequence.argument(0),
        };
        Place(Expr::new(Op::Index, ty, [items.0, index]))
    }

    fn indexed(&mut self, mut base: Place, index: &'p syntax::Expr, access: Access) -> BuildResult<Place> {
        let can_be_indexed = |this: &Self, ty: &Ty| {
            let is_users = ["index", "index_mut"].iter().any(|name| this.implementations(name, ty).next().is_some());
            ty.is_unsized() || ty.is(Std::VecDeque) || ty.is_map() || (ty.is_users() && is_users)
        };
        let owner = base.clone();
        while !can_be_indexed(self, base.ty()) {
            let what = format!("indexing of `{}`", base.ty());
            base = self.autoderef(base, access)?.map_or_else(|| refuse(what, "use a `Vec`"), Ok)?;
        }
        if let (ExprKind::Range { start, end, is_inclusive }, true) = (&index.kind, base.ty().is_unsized()) {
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
        // The user may implement `Index` for a `Vec` itself, so the lookup starts from the original type, not from the
        // slice that it dereferences to.
        let receiver = if base.ty().is_unsized() && !owner.ty().peeled().is_users() { owner } else { base };
        let access = match receiver.ty() {
            ty if ty.is_users() => self.access_through("index", ty, access),
            ty if ty.is_map() => Access::Shared,
            _ => access,
        };
        let name = if access == Access::Mutable { "index_mut" } else { "index" };
        let element = self.call_method(receiver, name, vec![index])?;
        Ok(element.pointee())
    }

    /// Dereferences the place once, calling the user's `Deref` or `DerefMut` if need be. Returns `None` if the type
    /// cannot be dereferenced.
    pub(super) fn autoderef(&mut self, place: Place, access: Access) -> BuildResult<Option<Place>> {
        if place.ty().pointee().is_some() {
            return Ok(Some(place.deref()));
        }
        if place.ty().contents().is_some() {
            return Ok(Some(place.unsize()));
        }
        if self.has_item(place.ty(), "dereferenced") {
            let (owner, reference) = (place.ty().clone(), self.borrow(place, access)?);
            let name = if access == Access::Mutable { "dereferenced_mut" } else { "dereferenced" };
            return Ok(Some(self.call_on(&owner, name, vec![reference])?.pointee()));
        }
        let access = self.access_through("deref", place.ty(), access);
        let name = if access == Access::Mutable { "deref_mut" } else { "deref" };
        let Some(instance) = self.implementations(name, place.ty()).next() else { return Ok(None) };
        let reference = self.borrow(place, access)?;
        Ok(Some(self.call_instance(instance, vec![reference])?.pointee()))
    }

    /// Chooses between the user's `index` or `deref` and its `_mut` twin. rustc reports only the methods that the
    /// program calls. If it calls just one of the two, that one must be right, whatever access was asked for.
    fn access_through(&mut self, method: &str, owner: &Ty, requested: Access) -> Access {
        let is_called = |name: &str| self.implementations(name, owner).next().is_some();
        match (is_called(method), is_called(&format!("{method}_mut"))) {
            (_, false) => Access::Shared,
            (false, true) => Access::Mutable,
            (true, true) => {
                self.draft.overloaded_places += 1;
                requested
            }
        }
    }

    /// Dereferences the place through all its references, boxes and `Rc`s.
    pub(super) fn peel(&self, mut place: Place) -> Place {
        loop {
            place = match place.ty() {
                Ty::Ref(..) => place.deref(),
                Ty::Std(Std::Box | Std::Rc, _) => place.unsize(),
                _ => return place,
            };
        }
    }

    /// Returns the expression that uses the place as a value, which is a copy or a move according to its type. Emits
    /// nothing.
    pub(super) fn read(&self, place: Place) -> Expr {
        let ty = place.ty();
        let is_never_copy = |ty: &Ty| match ty {
            Ty::Std(..) => true,
            _ if self.types.has_drop_glue(ty) => true,
            // A closure in the user's code may be `Copy` and used again, so only a model moves closures.
            Ty::Function(..) => self.in_model(),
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

    /// Copies or moves the place's value into an operand now.
    pub(super) fn copy_or_move(&mut self, place: Place) -> BuildResult<Operand> {
        self.evaluate(self.read(place))
    }

    pub(super) fn borrow(&mut self, place: Place, access: Access) -> BuildResult<Operand> {
        let needs_storage = place.0.op == Op::Temporary && !place.ty().is_erased();
        let place = if needs_storage { self.materialise(Operand(self.read(place)))? } else { place };
        self.evaluate(place.0.borrow(access))
    }

    pub(super) fn assign(&mut self, place: Place, value: Operand) -> BuildResult<()> {
        if place.ty().is_closure() && place.0.op == Op::Deref {
            return refuse("an assignment to a closure through a reference", "keep it in a `Box<dyn Fn>`");
        }
        let value = self.coerce(value, &place.ty().clone())?;
        if !place.ty().is_erased() {
            self.emit(Stmt::Assign(place.0, value.0));
        }
        Ok(())
    }

    /// Builds `target = source`, including a destructuring assignment. As in Rust, the value is evaluated before the
    /// target place.
    pub(super) fn assignment(&mut self, target: &'p syntax::Expr, source: &'p syntax::Expr) -> BuildResult<()> {
        if !target.is_place() {
            // A destructuring assignment desugars to a `let` followed by plain assignments, so the unassigned parts of
            // the value are dropped before any target is written.
            let mut parts = Vec::new();
            self.temporary_scope(|this| {
                let whole = this.place(source, Access::Shared)?;
                this.destructure(target, whole, &mut parts)
            })?;
            for (target, value) in parts {
                let place = self.place(target, Access::Mutable)?;
                self.assign(place, value)?;
            }
            return Ok(());
        }
        let found = self.buffered(|this| this.place(target, Access::Mutable))?;
        let value = self.operand(source, found.1.as_ref().map(Place::ty))?;
        let place = self.emit_buffered(found)?;
        self.assign(place, value)
    }

    /// Splits `whole` for a destructuring assignment, adding each target and its value to `parts`. A part that matches
    /// `_` is not moved.
    fn destructure(
        &mut self,
        target: &'p syntax::Expr,
        whole: Place,
        parts: &mut Vec<(&'p syntax::Expr, Operand)>,
    ) -> BuildResult<()> {
        let has_rest = |targets: &[syntax::Expr]| targets.iter().any(|it| matches!(it.kind, ExprKind::Range { .. }));
        match &target.kind {
            ExprKind::Ignored => {}
            ExprKind::Tuple(targets) if !has_rest(targets) => {
                for (index, target) in targets.iter().enumerate() {
                    self.destructure(target, self.field(whole.clone(), 0, index), parts)?;
                }
            }
            ExprKind::Array(targets) if !has_rest(targets) => {
                for (index, target) in targets.iter().enumerate() {
                    self.destructure(target, self.element(whole.clone().unsize(), Expr::size(index)), parts)?;
                }
            }
            _ if target.is_place() => parts.push((target, self.copy_or_move(whole)?)),
            _ => return refuse("this kind of assignment", "use `let`, and then assign each part"),
        }
        Ok(())
    }
}
