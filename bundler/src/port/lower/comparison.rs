//! `==`, `<` and `cmp`. Of a type that is not a number, only `==` and `<` are ever asked.

use super::derives::Ability;
use super::operators::balanced;
use super::value::Maybe;
use super::{Form, Lowered, Lowerer, Value, refuse};
use crate::port::code::{Expr, Op, quote};
use crate::port::ty::{Access, Std, Ty};

/// That of a method of `PartialEq` or `PartialOrd`.
pub fn operator_of(method: &str) -> Option<&'static str> {
    let operators = [("eq", "=="), ("ne", "!="), ("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">=")];
    operators.into_iter().find(|(own, _)| *own == method).map(|(_, operator)| operator)
}

fn mirrored(operator: &'static str) -> &'static str {
    match operator {
        "<" => ">",
        ">" => "<",
        "<=" => ">=",
        ">=" => "<=",
        same => same,
    }
}

impl<'p> Lowerer<'p> {
    pub(super) fn compared(&mut self, operator: &'static str, left: Value<'p>, right: Value<'p>) -> Lowered<Expr> {
        let left = self.peeled(left)?;
        let right = self.peeled(right)?;
        if left.ty.is_scalar() && right.ty.is_scalar() {
            return self.scalars_compared(operator, left, right);
        }
        if left.ty.is_text() && right.ty.is_text() {
            let [left, right] = self.texts(left, right)?;
            return Ok(left.ordered(operator, right));
        }
        match operator {
            "==" => self.equal(left, right),
            "!=" => self.equal(left, right).map(|equal| {
                if let Op::Ordered(_) = equal.op { equal.under(Op::Prefix("!")) } else { equal.negated() }
            }),
            "<" => self.less(left, right),
            ">" | ">=" => self.compared(mirrored(operator), right, left),
            _ if self.is_total(&left.ty) => Ok(self.less(right, left)?.under(Op::Prefix("!"))),
            _ => {
                let left = self.repeatable(left)?;
                let right = self.repeatable(right)?;
                Ok(self.less(left.clone(), right.clone())?.or(self.equal(left, right)?))
            }
        }
    }

    /// Two plain literals would be compared as pointers.
    fn texts(&mut self, left: Value<'p>, right: Value<'p>) -> Lowered<[Expr; 2]> {
        let left = self.read(left)?;
        let right = self.read(right)?;
        let is_pointer = |code: &Expr| matches!(code.clone().loosened().op, Op::Literal(_) | Op::Conditional);
        Ok(if is_pointer(&left) && is_pointer(&right) {
            [left, right.loosened()]
        } else {
            [left.loosened(), right.loosened()]
        })
    }

    fn scalars_compared(&mut self, operator: &'static str, left: Value<'p>, right: Value<'p>) -> Lowered<Expr> {
        if let Some(outcome) = self.settled(operator, &left, &right)? {
            return Ok(Expr::literal(outcome));
        }
        let ty = left.ty.clone();
        let left = self.read(left)?;
        let right = self.read(right)?;
        Ok(match (operator, right.truth()) {
            ("==", Some(true)) | ("!=", Some(false)) => left,
            ("==", Some(false)) | ("!=", Some(true)) => left.negated(),
            _ if ty.is(Std::Ordering) && right.is_literal() && matches!(operator, "==" | "!=") => {
                let sign = ["<", "==", ">"][(right.integer().unwrap_or(0) + 1) as usize];
                let test = self.sign_test(sign, Value::of(ty, left))?;
                if operator == "==" { test } else { test.negated() }
            }
            _ => {
                let [left, right] = balanced(left, right, &ty);
                let has_opposite = !ty.is_float() || matches!(operator, "==" | "!=");
                if has_opposite { left.ordered(operator, right) } else { left.infix(operator, right) }
            }
        })
    }

    /// Compares an `Ordering` with `Equal`.
    pub(super) fn sign_test(&mut self, operator: &'static str, ordering: Value<'p>) -> Lowered<Expr> {
        let mut code = self.read(ordering)?;
        if code.op != Op::Call || code.args[0] != Expr::name("compare") || operator != "<" {
            return Ok(code.ordered(operator, Expr::literal(0)));
        }
        Ok(Expr::new(Op::Infix("<"), code.args.split_off(1)))
    }

    fn equal(&mut self, left: Value<'p>, right: Value<'p>) -> Lowered<Expr> {
        let both = [left.ty.clone().shared(), right.ty.clone().shared()];
        if let Some(instance) =
            self.implementation("PartialEq", "eq", |it| it.params == both).filter(|_| left.ty != right.ty)
        {
            let right = self.borrowed(right, Access::Shared)?;
            let truth = self.call_method(instance, vec![left, right])?;
            return self.read(truth);
        }
        let is_known = |value: &Value<'p>| matches!(&value.form, Form::Maybe(it) if it.condition.truth().is_some());
        if is_known(&left) && !is_known(&right) {
            return self.equal(right, left);
        }
        if left.ty.is_maybe() && is_known(&right) && self.is_pure(&right) {
            let found = self.opened(left)?;
            let wanted = self.opened(right)?;
            let found = self.without_steps(found)?;
            return Ok(match wanted.condition.truth() {
                Some(true) => self.both(found.condition, |this| this.compared("==", found.value, wanted.value))?,
                _ => self.both(found.condition.negated(), |this| this.compared("==", found.error, wanted.error))?,
            });
        }
        if left.ty.is_erased() {
            if left.ty.is(Std::Error) {
                return refuse("a comparison of errors", "use `is_err`");
            }
            self.discard(left)?;
            self.discard(right)?;
            return Ok(Expr::literal(true));
        }
        if left.ty.is_sequence() && (left.ty != right.ty || left.ty.is_unsized()) {
            let elements = [&left, &right].map(|side| side.ty.argument(0));
            let are_views_of_text = elements.iter().all(|ty| ty.is_text() || *ty == Ty::Str.shared());
            if elements[0] != elements[1] && !are_views_of_text {
                return self.equal_by_items(left, right);
            }
            self.require(&left.ty.argument(0), Ability::Equality)?;
            let left = self.repeatable_code(left)?;
            let right = self.repeatable_code(right)?;
            return Ok(quote("equal(~0.begin(), ~0.end(), ~1.begin(), ~1.end())", &[&left, &right]));
        }
        self.require(&left.ty, Ability::Equality)?;
        Ok(self.read(left)?.infix("==", self.read(right)?))
    }

    /// For elements that C++ has no `==` between.
    fn equal_by_items(&mut self, left: Value<'p>, right: Value<'p>) -> Lowered<Expr> {
        let left = self.borrowed(left, Access::Shared)?;
        let items = self.plan_of(left)?;
        let right = self.borrowed(right, Access::Shared)?;
        let truth = self.sequences_compared("Iterator::eq", items, right)?;
        self.read(truth)
    }

    /// `first && second`, where the second may need statements.
    pub(super) fn both(&mut self, first: Expr, second: impl FnOnce(&mut Self) -> Lowered<Expr>) -> Lowered<Expr> {
        let no = |_: &mut Self| Ok(Value::truth(Expr::literal(false)));
        let truth = self.chosen(&Ty::Bool, first, |this| second(this).map(Value::truth), no)?;
        self.read(truth)
    }

    /// Whether any two values of the type are in some order.
    pub(super) fn is_total(&self, ty: &Ty) -> bool {
        let is_partial = |ty: &Ty| match self.facts.shapes.get(ty) {
            Some(shape) if self.program.hand_written("Ord", &shape.record.name).is_some() => Some(false),
            Some(shape) if self.program.hand_written("PartialOrd", &shape.record.name).is_some() => Some(true),
            _ => ty.is_float().then_some(true),
        };
        !self.holds(ty, is_partial)
    }

    fn less(&mut self, left: Value<'p>, right: Value<'p>) -> Lowered<Expr> {
        if let (Ty::Tuple(types), false) = (&left.ty.clone(), self.is_total(&left.ty)) {
            let left = self.repeatable(left)?;
            let right = self.repeatable(right)?;
            let mut pairs = Vec::new();
            for index in (0..types.len()).map(|index| index.to_string()) {
                pairs.push([
                    self.field(left.clone(), &index, Access::Shared)?,
                    self.field(right.clone(), &index, Access::Shared)?,
                ]);
            }
            return self.lexicographic(pairs);
        }
        let [left, right] = self.orderable(left, right)?;
        Ok(left.infix("<", right))
    }

    /// Unlike `pair`'s `<`, it stops at a NaN.
    pub(super) fn lexicographic(&mut self, pairs: Vec<[Value<'p>; 2]>) -> Lowered<Expr> {
        let mut rest = Expr::literal(false);
        for [left, right] in pairs.into_iter().rev() {
            let tie =
                if rest.truth().is_some() { rest } else { self.compared("==", left.clone(), right.clone())?.and(rest) };
            rest = self.compared("<", left, right)?.or(tie);
        }
        Ok(rest)
    }

    fn orderable(&mut self, left: Value<'p>, right: Value<'p>) -> Lowered<[Expr; 2]> {
        let ty = if left.ty.is_unsized() { left.ty.clone().shared() } else { left.ty.clone() };
        let is_wrapper = ty.is(Std::Option) || ty.is_wrapper();
        let is_sound =
            ty.is_scalar() || matches!(ty, Ty::User(..)) || (is_wrapper && ty.argument(0).peeled().is_scalar());
        if !is_sound && !self.is_total(&ty) {
            return refuse(format!("the order of `{ty}`, which may hold a NaN"), "compare the numbers one by one");
        }
        self.require(&ty, Ability::Order)?;
        let mut code = |value: Value<'p>| {
            let value = if value.ty.is_unsized() { self.borrowed(value, Access::Shared)? } else { value };
            self.read(value)
        };
        Ok([code(left)?, code(right)?])
    }

    /// `cmp`, as -1, 0 or 1.
    pub(super) fn ordering(&mut self, left: Value<'p>, right: Value<'p>) -> Lowered<Value<'p>> {
        let left = self.peeled(left)?;
        let right = self.peeled(right)?;
        if matches!(left.ty, Ty::Tuple(_)) && !self.is_total(&left.ty) {
            let left = self.repeatable(left)?;
            let right = self.repeatable(right)?;
            let less = self.less(left.clone(), right.clone())?;
            let greater = self.less(right, left)?;
            return Ok(Value::of(Ty::ordering(), less.choose(Expr::literal(-1), greater.cast("int"))));
        }
        Ok(Value::of(Ty::ordering(), Expr::call("compare", self.orderable(left, right)?)))
    }

    pub(super) fn partial_ordering(&mut self, left: Value<'p>, right: Value<'p>) -> Lowered<Value<'p>> {
        let left = self.peeled(left)?;
        let right = self.peeled(right)?;
        if self.is_total(&left.ty) {
            return Ok(Maybe::some(self.ordering(left, right)?).optional());
        }
        let left = self.repeatable(left)?;
        let right = self.repeatable(right)?;
        let is_ordered =
            self.compared("<=", left.clone(), right.clone())?.or(self.compared(">", left.clone(), right.clone())?);
        Ok(Maybe::new(is_ordered, self.ordering(left, right)?).optional())
    }

    /// On a tie, `min` gives the first and `max` the second.
    pub(super) fn extreme(&mut self, name: &str, first: Value<'p>, second: Value<'p>) -> Lowered<Value<'p>> {
        let ty = first.ty.clone();
        if !ty.peeled().is_scalar() || self.is_pointer(&ty) {
            let first = self.pin(first)?;
            let second = self.pin(second)?;
            let is_descending = self.compared("<", second.clone(), first.clone())?;
            let (then, otherwise) = if name == "min" { (second, first) } else { (first, second) };
            return self.chosen(&ty, is_descending, |_| Ok(then), |_| Ok(otherwise));
        }
        let a = first.upper_bound();
        let b = second.upper_bound();
        let first = self.stored(first)?;
        let second = self.stored(second)?;
        let spelled = self.spell(&ty)?;
        let is_long =
            |code: &Expr| matches!(code.op, Op::Implicit(_)) && !(code.is_literal() && spelled == "long long");
        let code = if is_long(&first) || is_long(&second) || *ty.peeled() == Ty::Bool {
            Expr::call(format!("{name}<{spelled}>"), [first.loosened(), second.loosened()])
        } else {
            Expr::call(name, [first, second])
        };
        Ok(Value::of(ty, code).at_most(Some(if name == "min" { a.min(b) } else { a.max(b) })))
    }
}
