//! Builds literals, and the standard library's constants such as `i32::MAX`.

use super::{BuildResult, IrBuilder, Observation, Operand, refuse};
use crate::port::ir::{Constant, Expr, IntNotation, Op};
use crate::port::syntax::{ExprPath, Literal};
use crate::port::ty::{Access, Int, Ty, U8, U32, USIZE};

/// Makes an integer constant, wrapped to fit its type, as Rust wraps `255i8` under `#[allow(overflowing_literals)]`.
fn integer(value: u128, notation: IntNotation, ty: Ty) -> Operand {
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

impl<'p> IrBuilder<'p> {
    /// Builds a literal. `ty` gives the type of a number without a suffix. In a model, an integer with no expected type
    /// is a `usize`.
    pub(super) fn literal(&mut self, literal: &Literal, ty: Option<&Ty>) -> BuildResult<Operand> {
        let constant = |constant, ty| Operand(Expr::constant(constant, ty));
        Ok(match literal {
            Literal::Int { value, radix, suffix } => {
                let expected = ty.filter(|ty| ty.int().is_some()).cloned();
                integer(*value, IntNotation::Radix(*radix), Ty::primitive(suffix).or(expected).unwrap_or(USIZE))
            }
            Literal::Float { digits, suffix } => {
                let expected = ty.filter(|ty| ty.is_float()).cloned();
                constant(Constant::Float(digits.clone()), Ty::primitive(suffix).or(expected).unwrap_or(Ty::F64))
            }
            Literal::Bool(truth) => Operand(Expr::truth(*truth)),
            Literal::Char(character) => {
                self.note_characters(&character.to_string());
                constant(Constant::Char(*character), Ty::Char)
            }
            Literal::Byte(byte) => integer((*byte).into(), IntNotation::Byte, U8),
            Literal::Str(text) => self.text(text),
            Literal::Bytes(bytes) => {
                let ty = Ty::Array(U8.into(), bytes.len());
                let items: Vec<Expr> =
                    bytes.iter().map(|&byte| integer(byte.into(), IntNotation::Byte, U8).0).collect();
                let global = self.anonymous_constant(|this| this.evaluate(Expr::new(Op::Aggregate(0), ty, items)))?;
                self.borrow(global, Access::Shared)?
            }
        })
    }

    pub(super) fn text(&mut self, text: &str) -> Operand {
        self.note_characters(text);
        Operand(Expr::text(text))
    }

    /// Records what a literal's characters require of the whole program, such as Unicode support.
    fn note_characters(&mut self, text: &str) {
        if !text.is_ascii() {
            self.needs_unicode();
        }
        if text.chars().any(|c| c > '\u{ff}' && c.escape_debug().len() > 1) {
            self.observe(Observation::UnprintableLiteral);
        }
    }

    pub(super) fn negative_literal(&mut self, literal: &Literal, ty: &Ty) -> BuildResult<Operand> {
        let Operand(positive) = self.literal(literal, Some(ty))?;
        Ok(match positive.op {
            Op::Constant(Constant::Int(bits, _)) => integer(bits.wrapping_neg(), IntNotation::Radix(10), positive.ty),
            Op::Constant(Constant::Float(digits)) => {
                Operand(Expr::constant(Constant::Float(format!("-{digits}")), positive.ty))
            }
            _ => return refuse("this literal", "use a number"),
        })
    }

    /// Builds a constant of the standard library, such as `u32::MAX`. `ty` is the constant's type, or in a model the
    /// type that owns it, which differs for `BITS`.
    pub(super) fn standard_constant(&mut self, path: &ExprPath, ty: &Ty) -> BuildResult<Operand> {
        let is_constant = |name: &str| {
            ["MIN", "MAX", "BITS"].contains(&name) || float_constant(name).is_some() || self.has_item(ty, name)
        };
        let name = self.only_meaning(&path.name, is_constant)?;
        match (ty, name, float_constant(name)) {
            (Ty::Int(int), "MIN", _) => {
                Ok(integer(if int.is_signed { !int.max() } else { 0 }, IntNotation::Limit, ty.clone()))
            }
            (Ty::Int(int), "MAX", _) => Ok(integer(int.max(), IntNotation::Limit, ty.clone())),
            (Ty::Int(own), "BITS", _) => {
                let owner =
                    self.only_meaning(path.qualifier.as_deref().unwrap_or(""), |it| Int::named(it).is_some())?;
                let own = match self.instance() {
                    Some(instance) => instance.owner.int().filter(|_| owner == "Self"),
                    None => Some(*own),
                };
                match Int::named(owner).or(own) {
                    Some(owner) => Ok(integer(owner.bits.into(), IntNotation::Radix(10), U32)),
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
