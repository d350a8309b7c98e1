//! Arithmetic and logic. Overflow would have panicked, so only what Rust defines needs care.

use super::spelling::int_name;
use super::{Form, Lowered, Lowerer, Value, refuse};
use crate::port::code::{Expr, Op};
use crate::port::probe::Instance;
use crate::port::syntax::{self, Kind, Literal};
use crate::port::ty::{Access, Int, Std, Ty};

#[derive(Clone, Copy)]
pub struct Operator {
    pub symbol: &'static str,
    pub assigning: &'static str,
    pub trait_name: &'static str,
    pub method: &'static str,
}

pub const OPERATORS: [Operator; 10] = [
    Operator { symbol: "+", assigning: "+=", trait_name: "Add", method: "add" },
    Operator { symbol: "-", assigning: "-=", trait_name: "Sub", method: "sub" },
    Operator { symbol: "*", assigning: "*=", trait_name: "Mul", method: "mul" },
    Operator { symbol: "/", assigning: "/=", trait_name: "Div", method: "div" },
    Operator { symbol: "%", assigning: "%=", trait_name: "Rem", method: "rem" },
    Operator { symbol: "&", assigning: "&=", trait_name: "BitAnd", method: "bitand" },
    Operator { symbol: "|", assigning: "|=", trait_name: "BitOr", method: "bitor" },
    Operator { symbol: "^", assigning: "^=", trait_name: "BitXor", method: "bitxor" },
    Operator { symbol: "<<", assigning: "<<=", trait_name: "Shl", method: "shl" },
    Operator { symbol: ">>", assigning: ">>=", trait_name: "Shr", method: "shr" },
];

fn operator_for(symbol: &str) -> Operator {
    OPERATORS.into_iter().find(|operator| operator.symbol == symbol).unwrap_or(OPERATORS[0])
}

/// One operand of the right type is enough, since C++ converts the other.
pub fn balanced(left: Expr, right: Expr, ty: &Ty) -> [Expr; 2] {
    let is_promoted = ty.int().is_some_and(Int::is_narrow) || *ty == Ty::Char;
    let is_loose = |code: &Expr| matches!(code.op, Op::Implicit(_));
    let right_gives_type = !is_loose(&right) || (left.is_literal() && !right.is_literal());
    if is_promoted {
        [left.loosened(), right.loosened()]
    } else if is_loose(&left) && right_gives_type {
        [left.loosened(), right]
    } else {
        [left, right.loosened()]
    }
}

fn upper_bound(operator: &str, left: &Value<'_>, right: &Value<'_>) -> Option<u128> {
    let is_natural = |value: &Value<'_>| {
        value.ty.int().is_some_and(|int| !int.is_signed) || value.integer().is_some_and(|it| it >= 0)
    };
    let a = left.upper_bound();
    let b = right.upper_bound();
    let constant = right.integer().and_then(|it| u128::try_from(it).ok());
    match operator {
        "+" => a.checked_add(b),
        "-" if is_natural(right) => Some(a.saturating_sub(constant.unwrap_or(0))),
        "*" if is_natural(left) || is_natural(right) => a.checked_mul(b),
        "/" if is_natural(right) => Some(a / constant.unwrap_or(1).max(1)),
        "%" if is_natural(right) => Some(b.saturating_sub(1)),
        "&" if is_natural(right) => Some(b),
        ">>" => a.checked_shr(constant.unwrap_or(0).try_into().ok()?),
        _ => None,
    }
}

impl<'p> Lowerer<'p> {
    pub(super) fn binary(
        &mut self,
        operator: &'static str,
        left: &'p syntax::Expr,
        right: &'p syntax::Expr,
    ) -> Lowered<Value<'p>> {
        if operator == "&&" || operator == "||" {
            let first = self.condition(left)?;
            let second = |this: &mut Self| this.condition(right).map(Value::truth);
            let settled = |_: &mut Self| Ok(Value::truth(Expr::literal(operator == "||")));
            return match operator {
                "&&" => self.chosen(&Ty::Bool, first, second, settled),
                _ => self.chosen(&Ty::Bool, first, settled, second),
            };
        }
        if !OPERATORS.iter().any(|known| known.symbol == operator) {
            let [left, right] = Self::exactly(self.in_order(2, |this, index| this.looked_at([left, right][index]))?)?;
            return self.compared(operator, left, right).map(Value::truth);
        }
        let [left, right] = Self::exactly(self.operands(&[left, right])?)?;
        self.arithmetic(operator, left, right)
    }

    pub(super) fn arithmetic(
        &mut self,
        operator: &'static str,
        left: Value<'p>,
        right: Value<'p>,
    ) -> Lowered<Value<'p>> {
        let Operator { trait_name, method, .. } = operator_for(operator);
        if let Some(instance) =
            self.implementation(trait_name, method, |it| it.params == [left.ty.clone(), right.ty.clone()])
        {
            return self.call_instance(instance, vec![left, right]);
        }
        if left.ty.peeled().is(Std::Wrapping) {
            return self.wrapping(method, vec![left, right]);
        }
        if left.ty.is(Std::String) {
            return self.appended(left, right);
        }
        if left.ty.peeled().is_set() {
            return self.set_operation(operator, left, right);
        }
        let left = self.referent(left)?;
        let right = self.referent(right)?;
        let ty = left.ty.clone();
        let most = upper_bound(operator, &left, &right);
        if !ty.is_scalar() || !right.ty.is_scalar() {
            self.spell(&ty)?;
            return refuse(format!("`{operator}` on `{ty}`"), "call a method");
        }
        let is_safe_shift =
            left.integer().is_some_and(|bits| bits == 1 || (bits >= 0 && fits_shifted(bits, &right, &ty)));
        let left = self.read(left)?;
        let right = self.read(right)?;
        let code = match (&ty, operator) {
            (Ty::Bool, "^") => left.ordered("!=", right),
            (Ty::Bool, _) => left.infix(operator, right).cast("bool"),
            (Ty::F32 | Ty::F64, "%") => Expr::call("fmod", [left, right]),
            // Bits may be shifted out, which C++17 does not define for a signed number.
            (Ty::Int(int), "<<") if int.is_narrow() || (int.is_signed && !is_safe_shift) => {
                let unsigned = int_name(Int { bits: int.bits.max(32), ..int.unsigned() });
                left.loosened().cast(unsigned).infix("<<", right.loosened()).cast(int_name(*int))
            }
            (Ty::Int(int), "<<" | ">>") if !int.is_narrow() => left.infix(operator, right.loosened()),
            _ => {
                let [left, right] = balanced(left, right, &ty);
                self.narrowed(left.infix(operator, right), &ty)
            }
        };
        Ok(Value::of(ty, code).at_most(most))
    }

    /// For the `int` that C++ makes of a narrower type.
    pub(super) fn narrowed(&self, code: Expr, ty: &Ty) -> Expr {
        match ty.int().filter(|int| int.is_narrow()) {
            Some(int) => code.implicit(int_name(int)),
            None => code,
        }
    }

    fn appended(&mut self, left: Value<'p>, right: Value<'p>) -> Lowered<Value<'p>> {
        let right = self.coerced(right, &Ty::Str.shared())?;
        let end = self.read(right)?;
        if matches!(end.op, Op::Implicit(_)) && !matches!(end.args[0].op, Op::Construct(_)) {
            return Ok(Value::of(Ty::string(), self.stored(left)?.infix("+", end.loosened())));
        }
        let text = self.state("text", left)?;
        self.run(Expr::from(text).infix("+=", end));
        Ok(self.result(text, &Ty::string()))
    }

    pub(super) fn update(
        &mut self,
        operator: &'static str,
        target: &'p syntax::Expr,
        source: &'p syntax::Expr,
    ) -> Lowered<()> {
        // For a type that is not a number, Rust finds the place first.
        let (_, peek) = self.apart(|this| this.place(target, Access::Mutable))?;
        if peek.is_some_and(|place| !place.ty.is_scalar()) {
            let operand = |this: &mut Self, index: usize| match index {
                0 => {
                    let place = this.place(target, Access::Mutable)?;
                    this.borrowed(place, Access::Mutable)
                }
                _ => this.operand(source),
            };
            let [place, value] = Self::exactly(self.in_order(2, operand)?)?;
            let place = self.referent(place)?;
            return self.updated(operator, place, value);
        }
        let (place, value) = self.place_after(target, source)?;
        let changes_place =
            place.code().is_some_and(|code| !self.effects(&value).writes.is_disjoint(&self.vars.effects(code).reads));
        let value = if changes_place { self.pin(value)? } else { value };
        self.updated(operator, place, value)
    }

    pub(super) fn updated(&mut self, operator: &'static str, place: Value<'p>, value: Value<'p>) -> Lowered<()> {
        let Operator { assigning, trait_name, method, .. } = operator_for(operator);
        let fits = |it: &Instance<'_>| it.owner == place.ty && it.params[1] == value.ty;
        if let Some(instance) = self.implementation(&format!("{trait_name}Assign"), &format!("{method}_assign"), fits) {
            return self.call_method(instance, vec![place, value]).map(drop);
        }
        let is_native = match &place.ty {
            Ty::Int(int) => operator != "<<" || !(int.is_signed || int.is_narrow()),
            Ty::Std(Std::String, _) | Ty::Bool => true,
            ty => ty.is_float() && operator != "%",
        };
        if !is_native {
            let place = self.repeatable(place)?;
            let result = self.arithmetic(operator, Value { is_place: false, ..place.clone() }, value)?;
            return self.assign(place, result);
        }
        let value =
            if place.ty.is(Std::String) { self.coerced(value, &Ty::Str.shared())? } else { self.referent(value)? };
        let target = self.read(place)?;
        let is_one = value.integer() == Some(1);
        let code = match operator {
            "+" if is_one => target.under(Op::Prefix("++")),
            "-" if is_one => target.under(Op::Prefix("--")),
            _ => target.infix(assigning, self.read(value)?.loosened()),
        };
        self.run(code);
        Ok(())
    }

    pub(super) fn negation(&mut self, inner: &'p syntax::Expr) -> Lowered<Value<'p>> {
        if let Kind::Literal(Literal::Int { value, suffix, .. }) = &inner.kind {
            return self.negative(*value, &Ty::primitive(suffix).unwrap_or(self.type_of(inner.id)));
        }
        let value = self.operand(inner)?;
        self.negated(value)
    }

    pub(super) fn negated(&mut self, value: Value<'p>) -> Lowered<Value<'p>> {
        if let Some(instance) = self.implementation("Neg", "neg", |it| it.params[0] == value.ty) {
            return self.call_instance(instance, vec![value]);
        }
        if value.ty.peeled().is(Std::Wrapping) {
            return self.wrapping("neg", vec![value]);
        }
        let value = self.referent(value)?;
        let ty = value.ty.clone();
        let code = self.read(value)?;
        Ok(Value::of(ty.clone(), self.narrowed(code.under(Op::Prefix("-")), &ty)))
    }

    pub(super) fn complement(&mut self, value: Value<'p>) -> Lowered<Value<'p>> {
        if let Some(instance) = self.implementation("Not", "not", |it| it.params[0] == value.ty) {
            return self.call_instance(instance, vec![value]);
        }
        if value.ty.peeled().is(Std::Wrapping) {
            return self.wrapping("not", vec![value]);
        }
        let value = self.referent(value)?;
        let ty = value.ty.clone();
        let code = self.read(value)?;
        let code = match ty.int() {
            Some(int) if int.is_narrow() => code.under(Op::Prefix("~")).cast(int_name(int)),
            Some(_) => code.under(Op::Prefix("~")),
            None => code.negated(),
        };
        Ok(Value::new(ty, Form::Code(code)))
    }
}

fn fits_shifted(bits: i128, count: &Value<'_>, ty: &Ty) -> bool {
    let width = u128::from(128 - bits.leading_zeros()).saturating_add(count.upper_bound());
    ty.int().is_some_and(|int| width < int.bits.into())
}
