//! Literals, and the standard library's constants.

use super::{Builder, Built, Operand, Sight, refuse};
use crate::port::ir::{Constant, Expr, Notation, Op};
use crate::port::syntax::{Literal, Path};
use crate::port::ty::{Access, Int, Ty, U8, U32, USIZE};

/// Where `overflowing_literals` is allowed, a literal wraps.
fn integer(value: u128, notation: Notation, ty: Ty) -> Operand {
    let unused_bits = 128 - ty.int().map_or(128, |int| int.bits);
    let top = value << unused_bits;
    let bits = if ty.is_unsigned() { top >> unused_bits } else { (top as i128 >> unused_bits) as u128 };
    Operand(Expr::constant(Constant::Int(bits, notation), ty))
}

fn float_constant(name: &str) -> Option<f64> {
    use std::f64::consts::*;
    Some(match name {
        "PI" => PI,
        "TAU" => TAU,
        "E" => E,
        "SQRT_2" => SQRT_2,
        "LN_2" => LN_2,
        "LN_10" => LN_10,
        "FRAC_PI_2" => FRAC_PI_2,
        "FRAC_PI_3" => FRAC_PI_3,
        "FRAC_PI_4" => FRAC_PI_4,
        "FRAC_1_SQRT_2" => FRAC_1_SQRT_2,
        _ => return None,
    })
}

impl<'p> Builder<'p> {
    /// `ty` is for a number without a suffix. In a model, that is a `usize` unless another is wanted.
    pub(super) fn literal(&mut self, literal: &Literal, ty: Option<&Ty>) -> Built<Operand> {
        let constant = |constant, ty| Operand(Expr::constant(constant, ty));
        Ok(match literal {
            Literal::Int { value, radix, suffix } => {
                let wanted = ty.filter(|ty| ty.int().is_some()).cloned();
                integer(*value, Notation::Radix(*radix), Ty::primitive(suffix).or(wanted).unwrap_or(USIZE))
            }
            Literal::Float { digits, suffix } => {
                let wanted = ty.filter(|ty| ty.is_float()).cloned();
                constant(Constant::Float(digits.clone()), Ty::primitive(suffix).or(wanted).unwrap_or(Ty::F64))
            }
            Literal::Bool(truth) => Operand(Expr::truth(*truth)),
            Literal::Char(character) => {
                self.meets(&character.to_string());
                constant(Constant::Char(*character), Ty::Char)
            }
            Literal::Byte(byte) => integer((*byte).into(), Notation::Byte, U8),
            Literal::Str(text) => self.text(text),
            Literal::Bytes(bytes) => {
                let ty = Ty::Array(U8.into(), bytes.len());
                let items: Vec<Expr> = bytes.iter().map(|&byte| integer(byte.into(), Notation::Byte, U8).0).collect();
                let table = self.table(|this| this.evaluate(Expr::new(Op::Aggregate(0), ty, items)))?;
                self.borrow(table, Access::Shared)?
            }
        })
    }

    pub(super) fn text(&mut self, text: &str) -> Operand {
        self.meets(text);
        Operand(Expr::text(text))
    }

    fn meets(&mut self, text: &str) {
        if !text.is_ascii() {
            self.needs_unicode();
        }
        if text.chars().any(|c| c > '\u{ff}' && c.escape_debug().len() > 1) {
            self.see(Sight::UnprintableLiteral);
        }
    }

    pub(super) fn negative_literal(&mut self, literal: &Literal, ty: &Ty) -> Built<Operand> {
        let Operand(positive) = self.literal(literal, Some(ty))?;
        Ok(match positive.op {
            Op::Constant(Constant::Int(bits, _)) => integer(bits.wrapping_neg(), Notation::Radix(10), positive.ty),
            Op::Constant(Constant::Float(digits)) => {
                Operand(Expr::constant(Constant::Float(format!("-{digits}")), positive.ty))
            }
            _ => return refuse("this literal", "use a number"),
        })
    }

    /// `ty` is that of the constant, or in a model that of its owner.
    pub(super) fn standard_constant(&mut self, path: &Path, ty: &Ty) -> Built<Operand> {
        let is_constant = |name: &str| {
            ["MIN", "MAX", "BITS"].contains(&name) || float_constant(name).is_some() || self.has_item(ty, name)
        };
        let name = self.only_meaning(&path.name, is_constant)?;
        match (ty, name, float_constant(name)) {
            (Ty::Int(int), "MIN", _) => {
                Ok(integer(if int.is_signed { !int.max() } else { 0 }, Notation::Limit, ty.clone()))
            }
            (Ty::Int(int), "MAX", _) => Ok(integer(int.max(), Notation::Limit, ty.clone())),
            (Ty::Int(own), "BITS", _) => {
                let owner =
                    self.only_meaning(path.qualifier.as_deref().unwrap_or(""), |it| Int::named(it).is_some())?;
                let own = match self.instance() {
                    Some(instance) => instance.owner.int().filter(|_| owner == "Self"),
                    None => Some(*own),
                };
                match Int::named(owner).or(own) {
                    Some(owner) => Ok(integer(owner.bits.into(), Notation::Radix(10), U32)),
                    None => refuse("`BITS` of a type that is not named here", "write its value"),
                }
            }
            (Ty::Char, "MIN", _) => self.literal(&Literal::Char(char::MIN), None),
            (Ty::Char, "MAX", _) => self.literal(&Literal::Char(char::MAX), None),
            (Ty::F32 | Ty::F64, _, Some(value)) => {
                let digits = if *ty == Ty::F32 { (value as f32).to_string() } else { value.to_string() };
                Ok(Operand(Expr::constant(Constant::Float(digits), ty.clone())))
            }
            _ if self.has_item(ty, name) => self.call_on(ty, name, Vec::new()),
            _ => refuse(format!("the constant `{name}`"), "write its value"),
        }
    }
}
