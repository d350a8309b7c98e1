//! `==`, `<` and `cmp`. C++'s own operators serve wherever they mean the same as Rust's.

use super::derived::Derived;
use super::{Builder, Built, Operand, Place, at, refuse};
use crate::port::ir::{Ability, BinOp, Expr, Op, Origin, Stmt};
use crate::port::probe::{Callee, InstanceId};
use crate::port::syntax::{self, Kind};
use crate::port::ty::{Access, Std, Ty};

/// Rust compares paths by their components, so that `a/` equals `a`. The model has only the text.
fn refuse_paths<T>() -> Built<T> {
    refuse("a comparison of paths", "compare their names as strings")
}

impl<'p> Builder<'p> {
    pub(super) fn compare(&mut self, op: BinOp, left: Place, right: Place) -> Built<Operand> {
        let (left, right) = self.peel_both(left, right);
        let ty = left.ty().clone();
        if ty.is(Std::Cell) {
            return self.compare(op, left.interior(), right.interior());
        }
        if (ty.is_scalar() && right.ty().is_scalar()) || ty.is(Std::Cursor) || ty.is(Std::Pointer) {
            let right = self.take(right).and_then(|right| self.coerce(right, &ty))?;
            return self.evaluate(self.read(left).binary(op, right.0));
        }
        if ty.is_text() && right.ty().is_text() {
            return self.natively(op, left.unsize(), right.unsize());
        }
        let is_equality = matches!(op, BinOp::Eq | BinOp::Ne);
        let own = self.own_comparison(&op.method(), &left, &right);
        let is_native = if is_equality { !self.has_own("PartialEq", &ty) } else { self.is_natively_ordered(&ty) };
        match own {
            Some(instance) if !is_native || right.ty() != &ty || op != BinOp::Eq => {
                self.call_with_both(instance, left, right)
            }
            _ if op == BinOp::Ne => self.compare(BinOp::Eq, left, right).and_then(|equal| self.unary(Op::Not, equal)),
            _ if is_equality => self.equal(left, right),
            _ if is_native && right.ty() == &ty => self.natively(op, left, right),
            _ => {
                let order = self.partial_order(left, right)?;
                self.call_function(&format!("is_{}", op.method()), vec![order], None)
            }
        }
    }

    /// What is behind their references, unless the user compares with a reference, as `PartialEq<&str>` does.
    fn peel_both(&self, mut left: Place, mut right: Place) -> (Place, Place) {
        while left.ty().access().is_some() && right.ty().access().is_some() {
            (left, right) = (left.deref(), right.deref());
        }
        let left = self.peel(left);
        let is_taken = ["eq", "partial_cmp"].iter().any(|name| self.own_comparison(name, &left, &right).is_some());
        (left, if is_taken { right } else { self.peel(right) })
    }

    fn own_comparison(&self, name: &str, left: &Place, right: &Place) -> Option<InstanceId> {
        let takes_it = |id: &InstanceId| {
            self.source.facts.instances[*id].params.get(1).is_some_and(|it| it.argument(0) == *right.ty())
        };
        self.implementations(name, left.ty()).find(takes_it)
    }

    fn call_with_both(&mut self, instance: InstanceId, left: Place, right: Place) -> Built<Operand> {
        let args = vec![self.borrow(left, Access::Shared)?, self.borrow(right, Access::Shared)?];
        self.call_instance(instance, args)
    }

    fn model_with_both(&mut self, name: &str, left: Place, right: Place) -> Built<Operand> {
        let right = self.borrow(right, Access::Shared)?;
        self.call_method(left, name, vec![right])
    }

    pub(super) fn natively(&mut self, op: BinOp, left: Place, right: Place) -> Built<Operand> {
        if left.ty().is_scalar() {
            return self.evaluate(self.read(left).binary(op, self.read(right)));
        }
        self.require(left.ty(), if matches!(op, BinOp::Eq | BinOp::Ne) { Ability::Equality } else { Ability::Order })?;
        let (left, right) = (self.borrow(left, Access::Shared)?, self.borrow(right, Access::Shared)?);
        self.evaluate(left.0.binary(op, right.0))
    }

    fn equal(&mut self, left: Place, right: Place) -> Built<Operand> {
        let ty = left.ty().clone();
        let is_temporary = |place: &Place| {
            place.0.as_local().is_some_and(|it| self.draft.function.locals[it].origin == Origin::Generated)
        };
        let is_new_success = |place: &Place| {
            let makes_it = |statement: &Stmt| {
                matches!(statement, Stmt::Let(local, Some(value))
                    if place.0.op == Op::Local(*local) && value.op == Op::Aggregate(0))
            };
            is_temporary(place) && self.draft.block.iter().rev().any(makes_it)
        };
        match ty {
            Ty::Std(Std::Error, _) => refuse("a comparison of errors", "use `is_err`"),
            _ if ty.is_model("Path") => refuse_paths(),
            // `text.parse() == Ok(1)` compares no errors.
            _ if ty.is_model("Result") && (is_new_success(&left) || is_new_success(&right)) => {
                self.model_with_both("are_equal_successes", left, right)
            }
            _ if ty.is_erased() => Ok(Operand(Expr::truth(true))),
            _ if ty.is_sequence() && (ty != *right.ty() || ty.is_unsized()) => {
                let name = if ty.argument(0) == right.ty().argument(0) { "equal_elements" } else { "equal_items" };
                self.model_with_both(name, left.unsize(), right.unsize())
            }
            _ if ty.is_model("OrderedFloat") && right.ty().is_float() => {
                self.compare(BinOp::Eq, self.field(left, 0, 0), right)
            }
            // `stack.last() == Some(&x)` then needs no `optional`.
            _ if ty.is_model("Option") && (is_temporary(&left) || is_temporary(&right)) => {
                self.by_fields(Derived::Equality, left, right)
            }
            // The `==` of slices calls only `ne`.
            _ if self.has_own("PartialEq", &ty) => match self.own_comparison("ne", &left, &right) {
                Some(ne) => self.call_with_both(ne, left, right).and_then(|differs| self.unary(Op::Not, differs)),
                None => refuse(format!("this comparison of `{ty}`"), "call `eq` on it"),
            },
            _ => self.natively(BinOp::Eq, left, right),
        }
    }

    pub(super) fn has_own(&self, trait_name: &str, ty: &Ty) -> bool {
        self.hand_written(trait_name, ty).is_some() && !self.derives(trait_name, ty)
    }

    /// `cmp`
    pub(super) fn total_order(&mut self, left: Place, right: Place) -> Built<Operand> {
        let (left, right) = (self.peel(left), self.peel(right));
        if let Some(instance) = self.own_comparison("cmp", &left, &right) {
            return self.call_with_both(instance, left, right);
        }
        match left.ty() {
            ty if ty.is_erased() => self.aggregate(&Ty::ordering(), 1, Vec::new()),
            ty if ty.is_text() => self.natively(BinOp::Cmp, left.unsize(), right.unsize()),
            // The standard library may never call the `cmp` that the type has.
            ty if self.has_own("Ord", ty) => {
                let order = self.partial_order(left, right)?;
                self.materialise(order).and_then(|order| self.call_method(order, "unwrap", Vec::new()))
            }
            ty if self.is_natively_ordered(ty) => self.natively(BinOp::Cmp, left, right),
            ty if self.has(ty, "order") => self.model_with_both("order", left, right),
            _ => self.derived_comparison(Derived::Order, left, right),
        }
    }

    /// `partial_cmp`
    pub(super) fn partial_order(&mut self, left: Place, right: Place) -> Built<Operand> {
        let (left, right) = self.peel_both(left, right);
        let ty = left.ty().clone();
        if let Some(instance) = self.own_comparison("partial_cmp", &left, &right) {
            return self.call_with_both(instance, left, right);
        }
        let has_cmp = self.own_comparison("cmp", &left, &right).is_some();
        if self.has_own("PartialOrd", &ty) && !has_cmp {
            return refuse(format!("this comparison of `{ty}`"), "call `partial_cmp` on it");
        }
        if self.has_own("PartialOrd", &ty) || (self.is_natively_ordered(&ty) && !self.has_own("Ord", &ty)) {
            let order = self.total_order(left, right)?;
            return self.aggregate(&Ty::model("Option", [Ty::ordering()]), 1, vec![order]);
        }
        if self.has(&ty, "partial_order") {
            return self.model_with_both("partial_order", left, right);
        }
        self.derived_comparison(Derived::PartialOrder, left, right)
    }

    /// Whether one `<` can stand for all its comparisons. C++'s asks twice at each level of a recursive type.
    fn is_natively_ordered(&self, ty: &Ty) -> bool {
        !self.types.holds(ty, |ty| match ty {
            _ if self.has_own("Ord", ty) || self.has_own("PartialOrd", ty) => {
                let is_total = self.has_own("Ord", ty) || self.derives("Ord", ty);
                let is_plain = self.types.adts.get(ty).is_some_and(|adt| adt.is_plain());
                // A `cmp` that unwraps `partial_cmp` has no answer for a NaN, where `<` has one.
                let has_float = self.types.holds(ty, |part| part.is_float().then_some(true));
                let is_recursive = self.types.is_recursive(ty);
                Some(!is_total || is_plain || has_float || is_recursive || self.second_order(ty).is_some())
            }
            Ty::Ref(Access::Mutable, _) => Some(true),
            _ if ty.is_model("OrderedFloat") || ty.is(Std::Pointer) => Some(false),
            _ => (ty.is_float() || self.types.is_recursive(ty)).then_some(true),
        })
    }

    /// A hand-written method that may disagree with the type's other comparisons.
    fn second_order(&self, ty: &Ty) -> Option<InstanceId> {
        let find = |name: &str| self.implementations(name, ty).next();
        let forwards = |instance: InstanceId, to: &str| {
            let facts = self.source.facts;
            let is_inherent =
                |callee: &Callee| matches!(callee, Callee::User(id) if facts.instances[*id].standard_trait.is_none());
            let instance = &facts.instances[instance];
            forwards_to(&instance.function.body, to) && !instance.callees.values().any(is_inherent)
        };
        let are_one = match (find("cmp"), find("partial_cmp")) {
            (Some(total), Some(partial)) => forwards(total, "partial_cmp") || forwards(partial, "cmp"),
            (Some(total), None) if self.derives("PartialOrd", ty) => forwards(total, "partial_cmp"),
            (None, Some(partial)) if self.derives("Ord", ty) => forwards(partial, "cmp"),
            _ => true,
        };
        ["lt", "le", "gt", "ge"].into_iter().find_map(find).or(find("partial_cmp").or(find("cmp")).filter(|_| !are_one))
    }

    /// Sees to it that C++ can compare or hash the type.
    pub(super) fn require(&mut self, ty: &Ty, ability: Ability) -> Built<()> {
        if (ty.is_scalar() && ability != Ability::Hash) || !self.required.insert((ty.clone(), ability)) {
            return Ok(());
        }
        self.admit(ty)?;
        match ty {
            Ty::Function(..) => return refuse("a comparison of functions", "compare something else, such as an enum"),
            Ty::Std(Std::Error, _) => return refuse("a comparison of errors", "use `is_err`"),
            _ if ty.is_model("Path") => return refuse_paths(),
            _ if ty.is_dyn() => return refuse("a comparison of trait objects", "call a method of the trait"),
            Ty::Std(Std::Pointer, _) => {
                self.abilities.push((ty.clone(), ability, None));
                return Ok(());
            }
            Ty::Ref(Access::Mutable, _) if !ty.is_erased() => {
                return refuse("a comparison of values that hold a `&mut`", "compare what they refer to");
            }
            _ if ability == Ability::Hash => self.require(ty, Ability::Equality)?,
            _ => {}
        }
        if ty.is_users() && self.needs_function(ty, ability)? {
            return Ok(());
        }
        self.abilities.push((ty.clone(), ability, None));
        for part in self.types.components(ty).into_iter().filter(|_| !ty.is_model("OrderedFloat")) {
            self.require(&part, ability)?;
        }
        Ok(())
    }

    /// Gives the type an operator with a body of its own, unless comparing all its fields in C++ would do.
    fn needs_function(&mut self, ty: &Ty, ability: Ability) -> Built<bool> {
        let (traits, methods): (&[&str], &[&str]) = match ability {
            Ability::Equality => (&["PartialEq"], &["eq", "ne"]),
            Ability::Order => (&["Ord", "PartialOrd"], &["cmp", "partial_cmp", "lt", "le", "gt", "ge"]),
            // With no instance, Rust never hashes it.
            Ability::Hash if self.implementations("hash", ty).next().is_none() => return Ok(false),
            Ability::Hash if self.types.adts[ty].is_plain() => return Ok(false),
            Ability::Hash => {
                let function = self.hash_function(ty)?;
                self.abilities.push((ty.clone(), ability, Some(function)));
                return Ok(true);
            }
        };
        let is_own = |this: &Self, ty: &Ty| traits.iter().any(|name| this.has_own(name, ty));
        let is_used = methods.iter().any(|name| self.implementations(name, ty).next().is_some());
        let is_derived = traits.iter().any(|name| self.derives(name, ty));
        if !is_used && !is_derived {
            // Rust never compares it.
            return Ok(true);
        }
        if let Some(second) = self.second_order(ty).filter(|_| ability == Ability::Order) {
            let help =
                "write the order in `Ord::cmp`, and give `PartialOrd` only a `partial_cmp` of `Some(self.cmp(other))`";
            let offset = self.source.facts.instances[second].function.span.start;
            return at(offset, refuse(format!("`{ty}`, which may have two orders"), help));
        }
        let adt = self.types.adts[ty].clone();
        if adt.is_plain() && is_used {
            return refuse("a hand-written comparison of an enum without data", "derive it");
        }
        // C++ would also compare the fields of the other variants, which hold no real values.
        let has_own_part = adt.is_enum && self.types.holds(ty, |part| is_own(self, part).then_some(true));
        let would_recurse = ability == Ability::Order && self.types.is_recursive(ty);
        if !is_used && !has_own_part && !would_recurse {
            return Ok(false);
        }
        let function = self.operator_function(ty, ability)?;
        self.abilities.push((ty.clone(), ability, Some(function)));
        Ok(true)
    }
}

/// The variable that it names or borrows.
fn local_in(expr: &syntax::Expr) -> Option<syntax::Id> {
    match &expr.kind {
        Kind::Borrow(_, inner) => local_in(inner),
        Kind::Local(id) => Some(*id),
        _ => None,
    }
}

/// Whether the body is `self.method(other)`, but for a `Some`, an `unwrap` or the like.
fn forwards_to(body: &syntax::Expr, method: &str) -> bool {
    let is_in_order = |first: &syntax::Expr, second: &syntax::Expr| {
        local_in(first).zip(local_in(second)).is_some_and(|(first, second)| first < second)
    };
    match &body.kind {
        Kind::Block(block) => {
            let mut code = block.statements.iter().filter_map(|statement| match statement {
                syntax::Statement::Expr(expr) => Some(Some(expr)),
                syntax::Statement::Let(_) => Some(None),
                _ => None,
            });
            code.next().unwrap_or(block.tail.as_deref()).is_some_and(|only| forwards_to(only, method))
        }
        Kind::Return(Some(value)) => forwards_to(value, method),
        Kind::Method { receiver, name, args, .. } if name == method => is_in_order(receiver, &args[0]),
        Kind::Method { receiver, name, .. } => {
            (name.starts_with("unwrap") || name == "expect") && forwards_to(receiver, method)
        }
        Kind::Call(callee, args) => match (&callee.kind, &args[..]) {
            (Kind::Path(path), [only]) => path.name == "Some" && forwards_to(only, method),
            (Kind::Path(path), [first, second]) => path.name == method && is_in_order(first, second),
            _ => false,
        },
        _ => false,
    }
}
