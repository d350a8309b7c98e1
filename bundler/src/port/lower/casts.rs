//! `as`.

use super::literals::limit;
use super::records::Encoding;
use super::spelling::int_name;
use super::{Alphabet, Lowered, Lowerer, Value};
use crate::port::code::{Expr, Op};
use crate::port::syntax::{self, Kind, Literal};
use crate::port::ty::{I32, Int, Ty, U8};

impl<'p> Lowerer<'p> {
    pub(super) fn cast_expression(&mut self, inner: &'p syntax::Expr, ty: &Ty) -> Lowered<Value<'p>> {
        let value = match self.bare_number(inner, ty) {
            Some(number) => number?,
            None => self.operand(inner)?,
        };
        self.cast(value, ty)
    }

    /// A literal under a cast has no probe, since it takes the cast's type if it can.
    fn bare_number(&mut self, expr: &'p syntax::Expr, target: &Ty) -> Option<Lowered<Value<'p>>> {
        let integer = match target {
            Ty::Int(_) => target.clone(),
            Ty::Char => U8,
            _ => I32,
        };
        Some(match &expr.kind {
            Kind::Literal(literal @ Literal::Int { .. }) => self.literal(literal, &integer),
            Kind::Literal(literal) => self.literal(literal, if target.is_float() { target } else { &Ty::F64 }),
            Kind::Negate(inner) => match &inner.kind {
                Kind::Literal(Literal::Int { value, suffix, .. }) => {
                    self.negative(*value, &Ty::primitive(suffix).unwrap_or(integer))
                }
                _ => self.bare_number(inner, target)?.and_then(|number| self.negated(number)),
            },
            Kind::Not(inner) => self.bare_number(inner, target)?.and_then(|number| self.complement(number)),
            _ => return None,
        })
    }

    pub(super) fn cast(&mut self, value: Value<'p>, ty: &Ty) -> Lowered<Value<'p>> {
        let is_enum = matches!(value.ty, Ty::User(..)) && self.layout(&value.ty)?.encoding == Encoding::Plain;
        if value.ty == *ty || !ty.is_scalar() || !(value.ty.is_scalar() || is_enum) {
            return self.coerced(value, ty);
        }
        if *ty == Ty::Char && value.upper_bound() > 127 {
            self.widen_alphabet(Alphabet::Latin);
        }
        let source = value.ty.clone();
        let spelled = self.spell(ty)?;
        let Value { most, widened_from, .. } = value;
        let range = match source {
            Ty::Int(int) => Some(int),
            Ty::Bool => Some(Int { bits: 1, is_signed: false, is_size: false }),
            Ty::Char => Some(Int { bits: if self.is_ascii() { 7 } else { 21 }, is_signed: false, is_size: false }),
            _ => None,
        };
        let code = self.read(value)?;
        let (Some(from), Ty::Int(to)) = (range, ty) else {
            let code = match ty {
                Ty::Int(to) if source.is_float() => Expr::call(
                    format!("saturated<{spelled}>"),
                    [code, limit(*to, "MIN").loosened(), limit(*to, "MAX").loosened()],
                ),
                Ty::F64 if source.int().is_some_and(|int| int.bits <= 32) && !code.is_literal() => {
                    code.loosened().implicit(spelled)
                }
                _ => code.loosened().cast(spelled),
            };
            return Ok(Value::of(ty.clone(), code).at_most(most.filter(|_| *ty == Ty::Char)));
        };
        let is_natural = !from.is_signed || code.integer().is_some_and(|number| number >= 0);
        let most = most.unwrap_or(from.max());
        let is_lossless = to.holds_all_of(from) || (is_natural && most <= to.max());
        // A conversion that C++ would make in the other direction has to stay in sight.
        let is_widening = from.bits < to.bits.max(32) && is_lossless && (from.bits < 32 || to.bits > 32);
        let code = match code.loosened() {
            same if source.int().is_some_and(|int| int_name(int) == spelled) => same.implicit(spelled),
            literal if is_lossless && literal.integer().is_some() && spelled == "int" => literal,
            inner if is_widening || (is_lossless && inner.integer().is_some()) => inner.implicit(spelled),
            inner => inner.under(Op::Construct(spelled)),
        };
        let most = (is_lossless || (is_natural && !to.is_signed)).then_some(most);
        let widened_from = Some(widened_from.unwrap_or(from)).filter(|&narrowest| to.holds_all_of(narrowest));
        Ok(Value { most, widened_from, ..Value::of(ty.clone(), code) })
    }
}
