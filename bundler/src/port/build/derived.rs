//! Generates what `#[derive]` would: field-by-field comparisons, and `Default` values.

use super::comparison::DerivedComparison;
use super::control::{Destination, ExitRoute};
use super::functions::FunctionKey;
use super::{BuildResult, IrBuilder, Operand, Place, refuse};
use crate::port::ir::{Ability, BinOp, Expr, Function, FunctionId, FunctionRole, Op};
use crate::port::ty::{Access, I32, Std, Ty};

impl<'p> IrBuilder<'p> {
    /// Builds a derived `cmp` or `partial_cmp`. For a user's type it calls a generated function, since a recursive type
    /// cannot be compared inline.
    pub(super) fn derived_comparison(
        &mut self,
        kind: DerivedComparison,
        left: Place,
        right: Place,
    ) -> BuildResult<Operand> {
        let ty = left.ty().clone();
        if self.types.variants(&ty).is_empty() {
            return refuse(format!("the order of `{ty}`"), "compare its parts");
        }
        if !ty.is_users() {
            return self.by_fields(kind, left, right);
        }
        let name = if kind == DerivedComparison::Order { "cmp" } else { "partial_cmp" };
        let head = Function { owner: Some(ty.clone()), takes_self: true, ..Function::new(name, kind.result()) };
        let function = self.synthesised(
            FunctionKey::Derived(ty.clone(), kind),
            head,
            &["self", "other"],
            &ty.clone().shared(),
            |this, mut places| this.by_fields(kind, places.remove(0), places.remove(0)),
        )?;
        let args = [self.borrow(left, Access::Shared)?.0, self.borrow(right, Access::Shared)?.0];
        self.evaluate(Expr::new(Op::Call(function), kind.result(), args))
    }

    /// Generates the `operator==` or `operator<` that C++'s containers call for a user's type.
    pub(super) fn operator_function(&mut self, ty: &Ty, ability: Ability) -> BuildResult<FunctionId> {
        let operator = Some(if ability == Ability::Order { "<" } else { "==" });
        let head = Function { owner: Some(ty.clone()), takes_self: true, operator, ..Function::new("", Ty::Bool) };
        self.synthesised(
            FunctionKey::Operator(ty.clone(), ability),
            head,
            &["self", "other"],
            &ty.clone().shared(),
            |this, mut places| {
                let (left, right) = (places.remove(0), places.remove(0));
                let is_own = this.has_manual_impl("Ord", ty) || this.has_manual_impl("PartialOrd", ty);
                let order = match ability {
                    Ability::Order if is_own => this.total_order(left, right)?,
                    Ability::Order => this.derived_comparison(DerivedComparison::Order, left, right)?,
                    _ if this.has_manual_impl("PartialEq", ty) => return this.compare(BinOp::Eq, left, right),
                    _ => return this.by_fields(DerivedComparison::Equality, left, right),
                };
                this.materialise(order).and_then(|order| this.call_method(order, "is_lt", Vec::new()))
            },
        )
    }

    /// Generates the function that C++'s hash tables call for a type with a hand-written `Hash`. It runs that impl on a
    /// new hasher, and returns the hasher's state.
    pub(super) fn hash_function(&mut self, ty: &Ty) -> BuildResult<FunctionId> {
        let result = Ty::primitive("u64").unwrap_or(I32);
        let head = Function {
            owner: Some(ty.clone()),
            takes_self: true,
            role: FunctionRole::Hash,
            ..Function::new("", result)
        };
        self.synthesised(
            FunctionKey::Operator(ty.clone(), Ability::Hash),
            head,
            &["self"],
            &ty.clone().shared(),
            |this, mut places| {
                let reference = this.borrow(places.remove(0), Access::Shared)?;
                this.call_function("hash_by_hand", vec![reference], None)
            },
        )
    }

    /// Compares two tuples, structs or enums field by field, as a derived impl does.
    pub(super) fn by_fields(&mut self, kind: DerivedComparison, left: Place, right: Place) -> BuildResult<Operand> {
        let variants = self.types.variants(left.ty());
        self.with_result_local(Some(&kind.result()), |this, to| {
            this.labelled(|this, end| {
                let route = ExitRoute { destination: to.clone(), label: Some(end) };
                for (variant, fields) in variants.iter().enumerate().filter(|(_, fields)| !fields.is_empty()) {
                    let are_both = this.is_variant(&left, variant).and(this.is_variant(&right, variant));
                    this.only_if(are_both, |this| {
                        for index in 0..fields.len() {
                            let [a, b] = [&left, &right].map(|side| this.field(side.clone(), variant, index));
                            this.compare_field(kind, a, b, index + 1 == fields.len(), &route)?;
                        }
                        Ok(())
                    })?;
                }
                this.compare_variants(kind, &left, &right, to)
            })
        })
    }

    /// Compares one pair of fields, and exits with the result unless they tie and a later field may decide.
    fn compare_field(
        &mut self,
        kind: DerivedComparison,
        left: Place,
        right: Place,
        is_last: bool,
        route: &ExitRoute,
    ) -> BuildResult<()> {
        let result = match kind {
            DerivedComparison::Equality => self.compare(BinOp::Eq, left, right)?,
            DerivedComparison::Order => self.total_order(left, right)?,
            DerivedComparison::PartialOrder => self.partial_order(left, right)?,
        };
        let result = self.materialise(result)?;
        let is_tie = match kind {
            _ if is_last => Expr::truth(false),
            DerivedComparison::Equality => self.read(result.clone()),
            DerivedComparison::Order => self.is_variant(&result, 1),
            DerivedComparison::PartialOrder => {
                self.is_variant(&result, 1).and(self.is_variant(&self.field(result.clone(), 1, 0), 1))
            }
        };
        self.branch(is_tie, |_| Ok(()), |this| this.copy_or_move(result).and_then(|result| this.leave(result, route)))
    }

    /// Compares two values by their variants alone. Call it only when the variants differ or have no fields.
    fn compare_variants(
        &mut self,
        kind: DerivedComparison,
        left: &Place,
        right: &Place,
        to: &Destination,
    ) -> BuildResult<()> {
        let variants = self.types.variants(left.ty());
        let number = |place: &Place| {
            let numbered = (0..variants.len()).map(|it| (self.is_variant(place, it), Expr::integer(it as i128, I32)));
            let mut numbered = numbered.rev();
            let last = numbered.next().map_or(Expr::integer(0, I32), |(_, number)| number);
            numbered.fold(last, |later, (is_it, number)| is_it.conditional(number, later))
        };
        let result = match kind {
            DerivedComparison::Equality => {
                let plain = variants.iter().enumerate().filter(|(_, fields)| fields.is_empty());
                let are_both = plain.map(|(it, _)| self.is_variant(left, it).and(self.is_variant(right, it)));
                self.evaluate(are_both.reduce(Expr::or).unwrap_or(Expr::truth(false)))?
            }
            _ => self.evaluate(number(left).binary(BinOp::Cmp, number(right)))?,
        };
        let result = if kind == DerivedComparison::PartialOrder {
            self.aggregate(&kind.result(), 1, vec![result])?
        } else {
            result
        };
        self.store(result, to)
    }

    /// Builds `Default::default()` for a type that has no hand-written impl.
    pub(super) fn derived_default(&mut self, ty: &Ty) -> BuildResult<Operand> {
        let variant = match ty {
            Ty::Bool => return Ok(Operand(Expr::truth(false))),
            Ty::Int(_) => return Ok(Operand(Expr::integer(0, ty.clone()))),
            Ty::Std(Std::Infallible, _) => return refuse("an error of formatting", "return `Ok`, or panic"),
            Ty::Ref(_, target) if **target == Ty::Str => return Ok(Operand(Expr::text(""))),
            Ty::Std(Std::Box, parts) if !parts[0].is_unsized() => {
                let inner = self.call_on(&parts[0], "default", Vec::new())?;
                return self.evaluate(inner.0.under(Op::Aggregate(0), ty.clone()));
            }
            Ty::Std(Std::Rc | Std::Cell, parts) => {
                let inner = self.call_on(&parts[0], "default", Vec::new())?;
                return self.call_on(ty, "new", vec![inner]);
            }
            Ty::Array(..) if !self.is_blank_by_default(ty) => {
                return self.call_function("default_array", Vec::new(), Some(ty));
            }
            Ty::Adt(..) if ty.is_users() && !self.derives("Default", ty) => {
                return refuse(format!("this default of `{ty}`"), "call `default` yourself");
            }
            Ty::Adt(..) | Ty::Tuple(_) if !ty.is_users() || !self.is_blank_by_default(ty) => {
                self.record_of(ty).and_then(|it| it.variants.iter().position(|it| it.is_default)).unwrap_or(0)
            }
            _ => return Ok(Operand(Expr::empty(ty.clone()))),
        };
        let mut fields = Vec::new();
        for field in self.types.variants(ty).swap_remove(variant) {
            fields.push(self.call_on(&field, "default", Vec::new())?);
        }
        self.aggregate(ty, variant, fields)
    }

    /// Whether C++'s `T()` gives the same value as Rust's `Default`.
    pub(super) fn is_blank_by_default(&self, ty: &Ty) -> bool {
        !self.types.holds(ty, |ty| match ty {
            Ty::Adt(..) if ty.is_users() => {
                (self.types.adts[ty].is_enum || self.types.adts[ty].has_drop || !self.derives("Default", ty))
                    .then_some(true)
            }
            Ty::Adt(..) if ty.is_model("Option") => Some(false),
            Ty::Std(Std::Box | Std::Rc, _) => Some(true),
            Ty::Std(Std::Cell, _) | Ty::Tuple(_) | Ty::Array(..) | Ty::Adt(..) => None,
            _ => Some(false),
        })
    }
}
