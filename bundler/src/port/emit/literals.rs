//! Emits constants as C++ literals.

use super::Emitter;
use super::cpp::{CppType, Expr, Op};
use super::types::int_type;
use crate::cpp::literal;
use crate::port::ir::{Constant, IntNotation};
use crate::port::ty::{Int, Ty};
use crate::text::wording::grouped;

/// The least decimal number that is printed with digit separators, as `1'000'000`.
const LEAST_GROUPED: u128 = 1_000_000;

/// Emits a string literal. Its type is `const char*`, or `string_view` if the text contains a NUL.
pub fn text_literal(text: &str) -> Expr {
    let literal = Expr::literal(literal::of_text(text.as_bytes()));
    if text.contains('\0') { literal.cast(CppType::named("string_view")) } else { literal }
}

fn digits(value: u128, notation: IntNotation) -> String {
    match notation {
        IntNotation::Radix(16) => format!("{value:#x}"),
        IntNotation::Radix(2) => format!("{value:#b}"),
        _ if value < LEAST_GROUPED => value.to_string(),
        _ => grouped(value as usize).replace(',', "'"),
    }
}

/// Returns the C++ macro, such as `INT_MAX`, if the value is its type's minimum or maximum and C++ has a macro for
/// that.
fn limit(int: Int, bits: u128) -> Option<Expr> {
    let stem = match (int.bits, int.is_signed) {
        (32, true) => "INT",
        (32, false) => "UINT",
        (64, true) => "LLONG",
        (64, false) if int.is_size => "SIZE",
        (64, false) => "ULLONG",
        _ => return None,
    };
    let end = if bits == int.max() { "MAX" } else { (bits == !int.max()).then_some("MIN")? };
    Some(Expr::name(format!("{stem}_{end}")))
}

pub fn integer(bits: u128, notation: IntNotation, int: Int) -> Expr {
    let ty = int_type(int);
    let is_negative = int.is_signed && (bits as i128) < 0;
    let size = if is_negative { bits.wrapping_neg() } else { bits };
    if let Some(named) =
        limit(int, bits).filter(|_| notation == IntNotation::Limit || (is_negative && size > int.max()))
    {
        return named;
    }
    let text = match notation {
        _ if size > u64::MAX.into() || (is_negative && size > i64::MAX as u128) => {
            let [high, low] =
                [bits >> 64, bits & u128::from(u64::MAX)].map(|half| Expr::literal(format!("{half:#x}ULL")));
            return high
                .cast(CppType::named("unsigned __int128"))
                .infix("<<", Expr::literal(64))
                .infix("|", low)
                .cast(ty);
        }
        IntNotation::Byte if bits < 128 => literal::of_byte(bits as u8),
        _ if is_negative => format!("-{}", digits(size, IntNotation::Radix(10))),
        // An unsigned literal such as `4000000000` needs a `u` suffix, or C++ would give it a wider signed type.
        _ if size > i64::MAX as u128 || (size > i32::MAX as u128 && int.bits == 32) => digits(size, notation) + "u",
        // C++ would give a hexadecimal literal such as `0x80000000` the type `unsigned`, so a large signed value is
        // written in decimal.
        _ if size > i32::MAX as u128 && int.is_signed => digits(size, IntNotation::Radix(10)),
        _ => digits(size, notation),
    };
    if (ty.name() == "int" && notation != IntNotation::Byte) || (ty.name() == "unsigned" && text.ends_with('u')) {
        Expr::literal(text)
    } else {
        Expr::literal(text).implicit(ty)
    }
}

impl Emitter<'_> {
    pub(super) fn constant(&mut self, constant: &Constant, ty: &Ty) -> Expr {
        let spelled = self.spell(ty);
        match (constant, ty.int()) {
            (Constant::Int(bits, notation), Some(int)) => integer(*bits, *notation, int),
            (Constant::Float(digits), _) => {
                let point = if digits.ends_with('.') {
                    "0"
                } else if digits.contains(['.', 'e', 'E']) {
                    ""
                } else {
                    ".0"
                };
                Expr::literal(format!("{digits}{point}{}", if *ty == Ty::F32 { "f" } else { "" }))
            }
            (Constant::Bool(truth), _) => self.truth(Expr::literal(truth)),
            (Constant::Char(character), _) if character.is_ascii() => {
                let literal = Expr::literal(literal::of_byte(*character as u8));
                if self.is_ascii() { literal } else { literal.implicit(spelled) }
            }
            (Constant::Char(character), _) if character.is_alphanumeric() => Expr::literal(format!("U'{character}'")),
            (Constant::Char(character), _) => Expr::literal(format!("U'\\x{:x}'", u32::from(*character))),
            (Constant::Str(text), _) => text_literal(text).implicit(spelled),
            _ if ty.is_scalar() => Expr::literal(0).implicit(spelled),
            _ if matches!(spelled, CppType::Pointer(_)) => Expr::name("nullptr").implicit(spelled),
            _ if spelled.starts_empty() => Expr::new(Op::Construct(spelled), []),
            _ => Expr::new(Op::Braces(Some(spelled)), []),
        }
    }

    /// Converts a C++ `bool` expression to the type that represents Rust's `bool`, which is `char` in some programs.
    pub(super) fn truth(&self, code: Expr) -> Expr {
        if self.representation.bools_are_chars { code.implicit(CppType::named("char")) } else { code }
    }
}
