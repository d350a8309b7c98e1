//! Literals, and the standard library's constants.

use super::spelling::int_name;
use super::{Alphabet, Lowered, Lowerer, Value, refuse};
use crate::cpp;
use crate::port::code::{Expr, Op, quote};
use crate::port::syntax::{Literal, Path};
use crate::port::ty::{Access, Int, Std, Ty, U8};
use crate::wording::grouped;

/// From here on, a decimal number gets separators.
const LEAST_GROUPED: u128 = 1_000_000;

pub fn char_literal(byte: u8) -> Expr {
    Expr::literal(cpp::literal::of_byte(byte))
}

/// Of the type `const char*`, or `string_view` if it has a zero.
pub fn text_literal(bytes: &[u8]) -> Expr {
    let literal = Expr::literal(cpp::literal::of_text(bytes));
    if bytes.contains(&0) { literal.cast("string_view") } else { literal }
}

fn digits(value: u128, radix: u32) -> String {
    match radix {
        16 => format!("{value:#x}"),
        2 => format!("{value:#b}"),
        _ if value < LEAST_GROUPED => value.to_string(),
        _ => grouped(value as usize).replace(',', "'"),
    }
}

/// The least or the greatest value of a type.
pub fn limit(int: Int, name: &str) -> Expr {
    let is_most = name == "MAX";
    let ty = int_name(int);
    let stem = match (int.bits, int.is_signed) {
        (_, false) if !is_most => return Expr::literal(0).implicit(ty),
        (32, true) => "INT",
        (32, false) => "UINT",
        (64, true) => "LLONG",
        (64, false) if int.is_size => "SIZE",
        (64, false) => "ULLONG",
        (128, _) => {
            let ones = Expr::literal(0).cast("unsigned __int128").under(Op::Prefix("~"));
            let most = if int.is_signed { quote("$0 >> 1", &[&ones]).cast(ty) } else { ones };
            return if is_most { most } else { quote("-$0 - 1", &[&most]) };
        }
        _ => return Expr::literal(if is_most { int.max() as i128 } else { -1 - int.max() as i128 }).implicit(ty),
    };
    Expr::name(format!("{stem}_{name}"))
}

impl<'p> Lowerer<'p> {
    /// `ty` is for a number without a suffix.
    pub(super) fn literal(&mut self, literal: &Literal, ty: &Ty) -> Lowered<Value<'p>> {
        match literal {
            Literal::Int { value, radix, suffix } => {
                self.in_radix(*value, *radix, &Ty::primitive(suffix).unwrap_or(ty.clone()))
            }
            Literal::Float { digits, suffix } => Ok(self.float(digits, &Ty::primitive(suffix).unwrap_or(ty.clone()))),
            Literal::Bool(truth) => Ok(Value::truth(Expr::literal(truth))),
            Literal::Char(character) => self.character(*character),
            Literal::Byte(byte) => {
                let code = if byte.is_ascii() { char_literal(*byte) } else { Expr::literal(byte) };
                Ok(Value::of(U8, code.implicit("uint8_t")).at_most(Some((*byte).into())))
            }
            Literal::Str(text) => Ok(self.text(text)),
            Literal::Bytes(bytes) => {
                let items = bytes.iter().map(|&byte| self.literal(&Literal::Byte(byte), ty)).collect::<Lowered<_>>()?;
                let array = self.listed(items, &Ty::Array(U8.into(), bytes.len()))?;
                let array = self.promoted(array)?;
                self.borrowed(array, Access::Shared)
            }
        }
    }

    pub(super) fn text(&mut self, text: &str) -> Value<'p> {
        if !text.is_ascii() {
            self.widen_alphabet(Alphabet::Unicode);
        }
        Value::of(Ty::Str.shared(), text_literal(text.as_bytes()).implicit("string_view"))
    }

    fn character(&mut self, character: char) -> Lowered<Value<'p>> {
        let code = match u8::try_from(character).ok().filter(u8::is_ascii) {
            Some(byte) if self.is_ascii() => char_literal(byte),
            Some(byte) => char_literal(byte).implicit("char32_t"),
            None => {
                self.widen_alphabet(Alphabet::Unicode);
                let shown =
                    if character.is_alphanumeric() { character.into() } else { format!("\\x{:x}", character as u32) };
                Expr::literal(format!("U'{shown}'"))
            }
        };
        Ok(Value::of(Ty::Char, code).at_most(Some(u32::from(character).into())))
    }

    pub(super) fn integer(&mut self, value: u128, ty: &Ty) -> Lowered<Value<'p>> {
        self.in_radix(value, 10, ty)
    }

    fn in_radix(&mut self, value: u128, radix: u32, ty: &Ty) -> Lowered<Value<'p>> {
        let Some(int) = ty.int() else { return refuse("a number whose type is not known", "give it a suffix") };
        let name = int_name(int);
        let code = match u64::try_from(value) {
            Err(_) => {
                let [high, low] =
                    [value >> 64, value & u128::from(u64::MAX)].map(|half| Expr::literal(format!("{half:#x}ULL")));
                quote("($0 << 64) | $1", &[&high.cast("unsigned __int128"), &low]).cast(name)
            }
            // Where `overflowing_literals` is allowed, it wraps.
            Ok(_) if value > int.max() => {
                return Ok(Value::of(ty.clone(), Expr::literal(format!("{value:#x}")).cast(name)));
            }
            Ok(large) if large > i64::MAX as u64 => Expr::literal(digits(value, radix) + "ULL").implicit(name),
            Ok(_) if name == "int" => Expr::literal(digits(value, radix)),
            // C++ would take this one for an `unsigned`.
            Ok(large) if radix != 10 && large > i32::MAX as u64 && int.is_signed => Expr::literal(value).implicit(name),
            Ok(_) => Expr::literal(digits(value, radix)).implicit(name),
        };
        Ok(Value::of(ty.clone(), code).at_most(Some(value)))
    }

    pub(super) fn negative(&mut self, size: u128, ty: &Ty) -> Lowered<Value<'p>> {
        let Some(int) = ty.int().filter(|_| size > 0) else { return self.integer(size, ty) };
        let code = match i64::try_from(size) {
            _ if size > int.max() => limit(int, "MIN"),
            Ok(_) if int_name(int) == "int" => Expr::literal(format!("-{}", digits(size, 10))),
            Ok(_) => Expr::literal(format!("-{}", digits(size, 10))).implicit(int_name(int)),
            Err(_) => self.integer(size, ty).and_then(|value| self.read(value))?.under(Op::Prefix("-")),
        };
        Ok(Value::of(ty.clone(), code).at_most(Some(0)))
    }

    pub(super) fn float(&self, digits: &str, ty: &Ty) -> Value<'p> {
        let point = if digits.ends_with('.') {
            "0"
        } else if digits.contains(['.', 'e', 'E']) {
            ""
        } else {
            ".0"
        };
        Value::of(ty.clone(), Expr::literal(format!("{digits}{point}{}", if *ty == Ty::F32 { "f" } else { "" })))
    }

    pub(super) fn standard_constant(&mut self, path: &Path, ty: &Ty) -> Lowered<Value<'p>> {
        let name = self.program.original_name(&path.name);
        let owner = path.qualifier.as_deref().and_then(Int::named);
        let code = match (ty, name) {
            _ if ty.is_erased() && *ty != Ty::Never && !ty.is(Std::IoError) => return Ok(Value::nothing(ty.clone())),
            (Ty::Int(int), "MIN" | "MAX") => Some(limit(*int, name)),
            (Ty::Int(_), "BITS") => owner.map(|owner| Expr::literal(owner.bits).implicit("unsigned")),
            (Ty::Std(Std::Ordering, _), "Less") => Some(Expr::literal(-1)),
            (Ty::Std(Std::Ordering, _), "Equal") | (Ty::Std(Std::ExitCode, _), "SUCCESS") => Some(Expr::literal(0)),
            (Ty::Std(Std::Ordering, _), "Greater") | (Ty::Std(Std::ExitCode, _), "FAILURE") => Some(Expr::literal(1)),
            (Ty::Char, "MAX") => return self.character(char::MAX),
            (Ty::Char, "MIN") => return self.character(char::MIN),
            (Ty::Std(Std::Bound, _), "Unbounded") => return Ok(Value::nothing(ty.clone())),
            _ if ty.is_float() => float_constant(name, ty),
            _ => None,
        };
        code.map_or_else(
            || refuse(format!("the constant `{name}`"), "write its value"),
            |code| Ok(Value::of(ty.clone(), code)),
        )
    }
}

fn float_constant(name: &str, ty: &Ty) -> Option<Expr> {
    use std::f64::consts::*;
    let (stem, spelled) = if *ty == Ty::F32 { ("FLT", "float") } else { ("DBL", "double") };
    let named = |end: &str| Expr::name(format!("{stem}_{end}"));
    let value = match name {
        "MAX" | "EPSILON" => return Some(named(name)),
        "MIN" => return Some(named("MAX").under(Op::Prefix("-"))),
        "MIN_POSITIVE" => return Some(named("MIN")),
        "INFINITY" | "NAN" => return Some(Expr::name(name).implicit(spelled)),
        "NEG_INFINITY" => return Some(Expr::name("INFINITY").under(Op::Prefix("-")).implicit(spelled)),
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
    };
    Some(Expr::literal(if *ty == Ty::F32 { format!("{}f", value as f32) } else { value.to_string() }))
}
