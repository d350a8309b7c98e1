//! Builds `==`, `<`, `cmp` and the other comparisons. C++'s own operators are used wherever they agree with Rust's.

use super::{BuildResult, IrBuilder, Operand, Place, at, refuse};
use crate::port::ir::{Ability, BinOp, Expr, LocalOrigin, Op, Stmt};
use crate::port::probe::{Callee, InstanceId};
use crate::port::syntax::{self, ExprKind};
use crate::port::ty::{Access, Std, Ty};

/// A comparison method that can be derived: `eq`, `cmp` or `partial_cmp`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum DerivedComparison {
    Equality,
    Order,
    PartialOrder,
}

impl DerivedComparison {
    pub fn result(self) -> Ty {
        match self {
            Self::Equality => Ty::Bool,
            Self::Order => Ty::ordering(),
            Self::PartialOrder => Ty::model("Option", [Ty::ordering()]),
        }
    }
}

/// Refuses a comparison of `Path`s. Rust compares them by components, so that `a/` equals `a`, but the model holds only
/// their text.
fn refuse_paths<T>() -> BuildResult<T> {
    refuse("a comparison of paths", "compare their names as strings")
}

impl<'p> IrBuilder<'p> {
    pub(super) fn compare(&mut self, op: BinOp, left: Place, right: Place) -> BuildResult<Operand> {
        let (left, right) = self.peel_both(left, right);
        let ty = left.ty().clone();
        if ty.is(Std::Cell) {
            return self.compare(op, left.interior(), right.interior());
        }
        if (ty.is_scalar() && right.ty().is_scalar()) || ty.is(Std::Cursor) || ty.is(Std::Pointer) {
            let right = self.copy_or_move(right).and_then(|right| self.coerce(right, &ty))?;
            return self.evaluate(self.read(left).binary(op, right.0));
        }
        if ty.is_text() && right.ty().is_text() {
            return self.compare_natively(op, left.unsize(), right.unsize());
        }
        let is_equality = matches!(op, BinOp::Eq | BinOp::Ne);
        let own = self.manual_comparison(&op.method(), &left, &right);
        let is_native =
            if is_equality { !self.has_manual_impl("PartialEq", &ty) } else { self.is_natively_ordered(&ty) };
        match own {
            Some(instance) if !is_native || right.ty() != &ty || op != BinOp::Eq => {
                self.call_with_both(instance, left, right)
            }
            _ if op == BinOp::Ne => self.compare(BinOp::Eq, left, right).and_then(|equal| self.unary(Op::Not, equal)),
            _ if is_equality => self.equal(left, right),
            _ if is_native && right.ty() == &ty => self.compare_natively(op, left, right),
            _ => {
                let order = self.partial_order(left, right)?;
                self.call_function(&format!("is_{}", op.method()), vec![order], None)
            }
        }
    }

    /// Dereferences both operands of a comparison. The right one keeps its reference if the user's impl takes that
    /// type, as `PartialEq<&str>` does.
    fn peel_both(&self, mut left: Place, mut right: Place) -> (Place, Place) {
        while left.ty().access().is_some() && right.ty().access().is_some() {
            (left, right) = (left.deref(), right.deref());
        }
        let left = self.peel(left);
        let takes_reference =
            ["eq", "partial_cmp"].iter().any(|name| self.manual_comparison(name, &left, &right).is_some());
        (left, if takes_reference { right } else { self.peel(right) })
    }

    /// Finds the user's comparison method of this name that takes the types of these two operands.
    fn manual_comparison(&self, name: &str, left: &Place, right: &Place) -> Option<InstanceId> {
        let takes_it = |id: &InstanceId| {
            self.source.facts.instances[*id].params.get(1).is_some_and(|it| it.argument(0) == *right.ty())
        };
        self.implementations(name, left.ty()).find(takes_it)
    }

    fn call_with_both(&mut self, instance: InstanceId, left: Place, right: Place) -> BuildResult<Operand> {
        let args = vec![self.borrow(left, Access::Shared)?, self.borrow(right, Access::Shared)?];
        self.call_instance(instance, args)
    }

    fn model_with_both(&mut self, name: &str, left: Place, right: Place) -> BuildResult<Operand> {
        let right = self.borrow(right, Access::Shared)?;
        self.call_method(left, name, vec![right])
    }

    /// Compares two places with C++'s own operator, and makes sure that their type has it.
    pub(super) fn compare_natively(&mut self, op: BinOp, left: Place, right: Place) -> BuildResult<Operand> {
        if left.ty().is_scalar() {
            return self.evaluate(self.read(left).binary(op, self.read(right)));
        }
        self.require(left.ty(), if matches!(op, BinOp::Eq | BinOp::Ne) { Ability::Equality } else { Ability::Order })?;
        let (left, right) = (self.borrow(left, Access::Shared)?, self.borrow(right, Access::Shared)?);
        self.evaluate(left.0.binary(op, right.0))
    }

    fn equal(&mut self, left: Place, right: Place) -> BuildResult<Operand> {
        let ty = left.ty().clone();
        let is_temporary = |place: &Place| {
            place.0.as_local().is_some_and(|it| self.draft.function.locals[it].origin == LocalOrigin::Generated)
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
            // The translation discards the content of the standard errors, so it cannot compare them. A comparison with
            // a new `Ok`, as in `text.parse() == Ok(1)`, is allowed, since it never compares two errors.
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
            // Comparing an `Option` temporary field by field lets `stack.last() == Some(&x)` simplify to code without a
            // `std::optional`.
            _ if ty.is_model("Option") && (is_temporary(&left) || is_temporary(&right)) => {
                self.by_fields(DerivedComparison::Equality, left, right)
            }
            // The type has a hand-written `eq`, but rustc reported no instance of it. That happens if it is compared
            // only inside slices, whose `==` calls the elements' `ne`, so `ne` is called and negated.
            _ if self.has_manual_impl("PartialEq", &ty) => match self.manual_comparison("ne", &left, &right) {
                Some(ne) => self.call_with_both(ne, left, right).and_then(|differs| self.unary(Op::Not, differs)),
                None => refuse(format!("this comparison of `{ty}`"), "call `eq` on it"),
            },
            _ => self.compare_natively(BinOp::Eq, left, right),
        }
    }

    /// Whether the user implements the trait for the type by hand, and does not derive it.
    pub(super) fn has_manual_impl(&self, trait_name: &str, ty: &Ty) -> bool {
        self.manual_impl_offset(trait_name, ty).is_some() && !self.derives(trait_name, ty)
    }

    /// Builds `left.cmp(&right)`.
    pub(super) fn total_order(&mut self, left: Place, right: Place) -> BuildResult<Operand> {
        let (left, right) = (self.peel(left), self.peel(right));
        if let Some(instance) = self.manual_comparison("cmp", &left, &right) {
            return self.call_with_both(instance, left, right);
        }
        match left.ty() {
            ty if ty.is_erased() => self.aggregate(&Ty::ordering(), 1, Vec::new()),
            ty if ty.is_text() => self.compare_natively(BinOp::Cmp, left.unsize(), right.unsize()),
            // rustc compiles only the methods that the program reaches, and did not compile this type's hand-written
            // `cmp`. So the real library function, unlike its model, must compare through `partial_cmp`.
            ty if self.has_manual_impl("Ord", ty) => {
                let order = self.partial_order(left, right)?;
                self.materialise(order).and_then(|order| self.call_method(order, "unwrap", Vec::new()))
            }
            ty if self.is_natively_ordered(ty) => self.compare_natively(BinOp::Cmp, left, right),
            ty if self.has_method(ty, "order") => self.model_with_both("order", left, right),
            _ => self.derived_comparison(DerivedComparison::Order, left, right),
        }
    }

    /// Builds `left.partial_cmp(&right)`.
    pub(super) fn partial_order(&mut self, left: Place, right: Place) -> BuildResult<Operand> {
        let (left, right) = self.peel_both(left, right);
        let ty = left.ty().clone();
        if let Some(instance) = self.manual_comparison("partial_cmp", &left, &right) {
            return self.call_with_both(instance, left, right);
        }
        let has_cmp = self.manual_comparison("cmp", &left, &right).is_some();
        if self.has_manual_impl("PartialOrd", &ty) && !has_cmp {
            return refuse(format!("this comparison of `{ty}`"), "call `partial_cmp` on it");
        }
        if self.has_manual_impl("PartialOrd", &ty)
            || (self.is_natively_ordered(&ty) && !self.has_manual_impl("Ord", &ty))
        {
            let order = self.total_order(left, right)?;
            return self.aggregate(&Ty::model("Option", [Ty::ordering()]), 1, vec![order]);
        }
        if self.has_method(&ty, "partial_order") {
            return self.model_with_both("partial_order", left, right);
        }
        self.derived_comparison(DerivedComparison::PartialOrder, left, right)
    }

    /// Whether a single C++ `<` can implement all the type's ordering methods. A recursive type is excluded because
    /// C++'s lexicographic `<` compares twice at each level, which takes exponential time.
    fn is_natively_ordered(&self, ty: &Ty) -> bool {
        !self.types.holds(ty, |ty| match ty {
            _ if self.has_manual_impl("Ord", ty) || self.has_manual_impl("PartialOrd", ty) => {
                let is_total = self.has_manual_impl("Ord", ty) || self.derives("Ord", ty);
                let is_plain = self.types.adts.get(ty).is_some_and(|adt| adt.is_plain());
                // A type that holds a float is excluded. Its hand-written `cmp` may unwrap `partial_cmp` and so panic
                // on a NaN, where Rust's `<` returns false.
                let has_float = self.types.holds(ty, |part| part.is_float().then_some(true));
                let is_recursive = self.types.is_recursive(ty);
                Some(!is_total || is_plain || has_float || is_recursive || self.conflicting_order_method(ty).is_some())
            }
            Ty::Ref(Access::Mutable, _) => Some(true),
            _ if ty.is_model("OrderedFloat") || ty.is(Std::Pointer) => Some(false),
            _ => (ty.is_float() || self.types.is_recursive(ty)).then_some(true),
        })
    }

    /// Finds a hand-written ordering method that may disagree with the type's others: an `lt` or the like, or a `cmp`
    /// and a `partial_cmp` of which neither just calls the other.
    fn conflicting_order_method(&self, ty: &Ty) -> Option<InstanceId> {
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

    /// Makes sure that the C++ type has the `==`, the `<` or the hash that `ability` names, as well as the types inside
    /// it.
    pub(super) fn require(&mut self, ty: &Ty, ability: Ability) -> BuildResult<()> {
        if (ty.is_scalar() && ability != Ability::Hash) || !self.required.insert((ty.clone(), ability)) {
            return Ok(());
        }
        self.register_type(ty)?;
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

    /// Generates a function for the operator of a user's type if it needs one. Returns false if C++ can simply compare
    /// or hash all the fields instead.
    fn needs_function(&mut self, ty: &Ty, ability: Ability) -> BuildResult<bool> {
        let (traits, methods): (&[&str], &[&str]) = match ability {
            Ability::Equality => (&["PartialEq"], &["eq", "ne"]),
            Ability::Order => (&["Ord", "PartialOrd"], &["cmp", "partial_cmp", "lt", "le", "gt", "ge"]),
            // rustc compiles every method that the program reaches. It compiled no hand-written `hash` for this type,
            // so none ever runs.
            Ability::Hash if self.implementations("hash", ty).next().is_none() => return Ok(false),
            Ability::Hash if self.types.adts[ty].is_plain() => return Ok(false),
            Ability::Hash => {
                let function = self.hash_function(ty)?;
                self.abilities.push((ty.clone(), ability, Some(function)));
                return Ok(true);
            }
        };
        let is_own = |this: &Self, ty: &Ty| traits.iter().any(|name| this.has_manual_impl(name, ty));
        let is_used = methods.iter().any(|name| self.implementations(name, ty).next().is_some());
        let is_derived = traits.iter().any(|name| self.derives(name, ty));
        if !is_used && !is_derived {
            // The Rust program never compares this type, so C++ needs no operator for it.
            return Ok(true);
        }
        if let Some(second) = self.conflicting_order_method(ty).filter(|_| ability == Ability::Order) {
            let help =
                "write the order in `Ord::cmp`, and give `PartialOrd` only a `partial_cmp` of `Some(self.cmp(other))`";
            let offset = self.source.facts.instances[second].function.span.start;
            return at(offset, refuse(format!("`{ty}`, which may have two orders"), help));
        }
        let adt = self.types.adts[ty].clone();
        if adt.is_plain() && is_used {
            return refuse("a hand-written comparison of an enum without data", "derive it");
        }
        // In C++ an enum is a struct with the fields of all its variants. Comparing all of them would also run a
        // hand-written comparison on those of the inactive variants, which hold no real values.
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

/// Returns the variable that the expression names or borrows.
fn local_in(expr: &syntax::Expr) -> Option<syntax::Id> {
    match &expr.kind {
        ExprKind::Borrow(_, inner) => local_in(inner),
        ExprKind::Local(id) => Some(*id),
        _ => None,
    }
}

/// Whether a function's body is just `self.method(other)`, perhaps wrapped in `Some`, `unwrap` or `expect`.
fn forwards_to(body: &syntax::Expr, method: &str) -> bool {
    let is_in_order = |first: &syntax::Expr, second: &syntax::Expr| {
        local_in(first).zip(local_in(second)).is_some_and(|(first, second)| first < second)
    };
    match &body.kind {
        ExprKind::Block(block) => {
            let mut code = block.statements.iter().filter_map(|statement| match statement {
                syntax::Statement::Expr(expr) => Some(Some(expr)),
                syntax::Statement::Let(_) => Some(None),
                _ => None,
            });
            code.next().unwrap_or(block.tail.as_deref()).is_some_and(|only| forwards_to(only, method))
        }
        ExprKind::Return(Some(value)) => forwards_to(value, method),
        ExprKind::Method { receiver, name, args, .. } if name == method => is_in_order(receiver, &args[0]),
        ExprKind::Method { receiver, name, .. } => {
            (name.starts_with("unwrap") || name == "expect") && forwards_to(receiver, method)
        }
        ExprKind::Call(callee, args) => match (&callee.kind, &args[..]) {
            (ExprKind::Path(path), [only]) => path.name == "Some" && forwards_to(only, method),
            (ExprKind::Path(path), [first, second]) => path.name == method && is_in_order(first, second),
            _ => false,
        },
        _ => false,
    }
}
