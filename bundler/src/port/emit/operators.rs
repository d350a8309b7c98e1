//! Emits arithmetic, comparisons and casts. Overflow is assumed not to happen, since Rust would panic, unless the
//! program is translated with wrapping arithmetic.

use super::FunctionEmitter;
use super::cpp::{self, CppType, Expr};
use super::literals::integer;
use super::types::{int_type, is_optional, template_for, wrapping_type};
use crate::port::analyse::UpperBounds;
use crate::port::ir::{self, BinOp, IntNotation, Op, OverflowMode};
use crate::port::ty::{Int, Std, Ty};

const INT: Int = Int { bits: 32, is_signed: true, is_size: false };

/// Drops the casts that a binary operator's operands do not need. One operand of the right type is enough, since C++
/// converts the other.
pub fn balanced(left: Expr, right: Expr, ty: &Ty) -> [Expr; 2] {
    let is_promoted = ty.int().is_some_and(Int::is_narrow) || matches!(ty, Ty::Char | Ty::Bool);
    let is_loose = |code: &Expr| matches!(code.op, cpp::Op::Implicit(_));
    let right_gives_type = !is_loose(&right) || (left.is_literal() && !right.is_literal());
    if is_promoted {
        [left.strip_implicit(), right.strip_implicit()]
    } else if is_loose(&left) && right_gives_type {
        [left.strip_implicit(), right]
    } else if matches!(right.op, cpp::Op::Conditional) {
        [left, right]
    } else {
        [left, right.strip_implicit()]
    }
}

/// Returns whether C++'s usual arithmetic conversions turn an operand of type `from` into `to`, when the other operand
/// has type `to`.
fn converts_implicitly(from: Int, to: Int) -> bool {
    let to = if to.is_narrow() { INT } else { to };
    let is_unsigned_twin = from.bits == to.bits && !to.is_signed && !to.is_size;
    from.bits < to.bits || int_type(from) == int_type(to) || is_unsigned_twin
}

/// Converts a result back to `ty`, if that is an integer type which C++ has promoted to `int`.
pub fn narrowed(code: Expr, ty: &Ty) -> Expr {
    match ty.int().filter(|int| int.is_narrow()) {
        Some(int) if code.op != cpp::Op::Construct(int_type(int)) => code.implicit(int_type(int)),
        _ => code,
    }
}

impl FunctionEmitter<'_, '_> {
    /// Returns the integer type, if the program needs its arithmetic to wrap and C++ would not wrap it by itself.
    fn must_wrap(&self, ty: &Ty) -> Option<Int> {
        ty.int().filter(|int| self.file.program.overflow == OverflowMode::Wraps && (int.is_signed || int.is_narrow()))
    }

    /// Returns whether C++'s compound assignment, such as `+=`, behaves as Rust's does for this operator and type.
    pub(super) fn has_compound_assignment(&self, op: BinOp, ty: &Ty) -> bool {
        match op {
            BinOp::Add | BinOp::Sub | BinOp::Mul => self.must_wrap(ty).is_none(),
            BinOp::Shl | BinOp::Shr if self.file.program.overflow == OverflowMode::Wraps => false,
            BinOp::Shl => ty.int().is_some_and(|int| !int.is_signed && !int.is_narrow()),
            _ => op != BinOp::Rem || !ty.is_float(),
        }
    }

    pub(super) fn unary(&mut self, value: &ir::Expr) -> Expr {
        let operand = self.value(&value.args[0]);
        match (&value.op, value.ty.int(), self.must_wrap(&value.ty)) {
            (Op::Not, Some(int), _) if int.is_narrow() => operand.under(cpp::Op::Prefix("~")).cast(int_type(int)),
            (Op::Not, ..) => operand.under(cpp::Op::Prefix("~")),
            (_, _, Some(int)) => Expr::literal(0).infix("-", operand.cast(wrapping_type(int))).cast(int_type(int)),
            _ => narrowed(operand.under(cpp::Op::Prefix("-")), &value.ty),
        }
    }

    pub(super) fn arithmetic(&mut self, op: BinOp, left: &ir::Expr, right: &ir::Expr) -> Expr {
        if op == BinOp::Cmp {
            return Expr::call("compare", self.compared(left, right));
        }
        let (a, b) = (self.value(left), self.value(right));
        let is_safe_shift = UpperBounds::is_non_negative(left) && left.is_constant() && {
            let most = self.bounds.upper_bound(left);
            most == 1
                || most.checked_shl(self.bounds.upper_bound(right).min(127) as u32).is_some_and(|it| {
                    it >> self.bounds.upper_bound(right).min(127) == most && it <= self.bounds.limit(&left.ty)
                })
        };
        self.operation(op, a, b, &left.ty, is_safe_shift && self.file.program.overflow == OverflowMode::Never)
    }

    pub(super) fn operation(&mut self, op: BinOp, left: Expr, mut right: Expr, ty: &Ty, is_safe_shift: bool) -> Expr {
        let (symbol, spelled) = (op.symbol(), self.file.spell(ty));
        if let (BinOp::Shl | BinOp::Shr, OverflowMode::Wraps, Some(int)) = (op, self.file.program.overflow, ty.int()) {
            right = right.strip_implicit().infix("&", Expr::literal(int.bits - 1));
        }
        match (op, ty) {
            (_, Ty::Std(Std::Cursor, _)) => Expr::call(if op == BinOp::Add { "next" } else { "prev" }, [left]),
            (BinOp::Min | BinOp::Max, _) => {
                let is_long = |code: &Expr| {
                    matches!(code.op, cpp::Op::Implicit(_)) && !(code.is_literal() && spelled.name() == "long long")
                };
                if is_long(&left)
                    || is_long(&right)
                    || *ty == Ty::Bool
                    || ty.int().is_some_and(|int| int.bits == 64 && !int.is_signed && !int.is_size)
                {
                    return Expr::call(format!("{symbol}<{spelled}>"), [left.strip_implicit(), right.strip_implicit()]);
                }
                Expr::call(symbol, [left, right])
            }
            (BinOp::Rem, Ty::F32 | Ty::F64) => Expr::call("fmod", [left, right]),
            // C++17 leaves it undefined to shift bits out of a signed number, so the shift is done in an unsigned type.
            (BinOp::Shl, Ty::Int(int)) if int.is_narrow() || (int.is_signed && !is_safe_shift) => {
                left.strip_implicit().cast(wrapping_type(*int)).infix("<<", right.strip_implicit()).cast(spelled)
            }
            (BinOp::Shl | BinOp::Shr, Ty::Int(int)) if !int.is_narrow() => left.infix(symbol, right.strip_implicit()),
            (BinOp::Add | BinOp::Sub | BinOp::Mul, Ty::Int(int)) if self.must_wrap(ty).is_some() => left
                .strip_implicit()
                .cast(wrapping_type(*int))
                .infix(symbol, right.strip_implicit().cast(wrapping_type(*int)))
                .cast(spelled),
            _ => {
                let [left, right] = balanced(left, right, ty);
                narrowed(left.infix(symbol, right), ty)
            }
        }
    }

    /// Emits a Rust `bool` for use as a C++ condition. The result may have type `char`, which C++ accepts there.
    pub(super) fn condition(&mut self, value: &ir::Expr) -> Expr {
        let args = &value.args;
        match value.op {
            Op::IsVariant(variant) => self.is_variant(&args[0], variant, true),
            Op::Not => match args[0].op {
                Op::IsVariant(variant) => self.is_variant(&args[0].args[0], variant, false),
                _ => self.condition(&args[0]).not(),
            },
            Op::Conditional => match (args[1].as_bool(), args[2].as_bool()) {
                (_, Some(false)) => self.condition(&args[0]).infix("&&", self.condition(&args[1])),
                (Some(true), _) => self.condition(&args[0]).infix("||", self.condition(&args[2])),
                _ => Expr::new(cpp::Op::Conditional, args.iter().map(|arg| self.condition(arg)).collect::<Vec<_>>()),
            },
            Op::Binary(op) if op.is_comparison() => self.comparison(op, &args[0], &args[1]),
            Op::Binary(BinOp::BitXor) => self.comparison(BinOp::Ne, &args[0], &args[1]),
            Op::Binary(op) => self.arithmetic(op, &args[0], &args[1]).cast(CppType::named("bool")),
            _ if self.file.representation.bools_are_chars => self.value(value).strip_implicit(),
            _ => self.value(value),
        }
    }

    fn is_variant(&mut self, place: &ir::Expr, variant: usize, wanted: bool) -> Expr {
        let code = self.place(place);
        let flag = |code: Expr, holds: bool| if holds == wanted { code } else { code.not() };
        match template_for(&place.ty) {
            _ if is_optional(&place.ty) => {
                flag(code.method("has_value", []), variant == usize::from(place.ty.is_model("Option")))
            }
            Some("Result") => flag(code.member("is_ok"), variant == 0),
            Some(_) => {
                let op = [BinOp::Lt, BinOp::Eq, BinOp::Gt][variant];
                code.infix(if wanted { op } else { op.opposite() }.symbol(), Expr::literal(0))
            }
            None => {
                let layout = self.file.layout(&place.ty);
                let kind = if layout.adt.is_plain() { code } else { code.member("kind") };
                kind.infix(if wanted { "==" } else { "!=" }, layout.tags[variant].clone())
            }
        }
    }

    /// Emits the operands of a comparison as two objects of one type: two scalars, or the targets of two references.
    fn compared(&mut self, left: &ir::Expr, right: &ir::Expr) -> [Expr; 2] {
        if left.ty.access().is_none() || left.ty.peeled().is_unsized() {
            [left, right].map(|it| self.value(it))
        } else {
            [left, right].map(|it| self.referent(it))
        }
    }

    fn comparison(&mut self, op: BinOp, left: &ir::Expr, right: &ir::Expr) -> Expr {
        if let (Op::Len, Some(0), BinOp::Eq | BinOp::Ne | BinOp::Gt | BinOp::Le) = (&left.op, right.as_integer(), op) {
            let is_empty = self.place(&left.args[0]).method("empty", []);
            return if matches!(op, BinOp::Eq | BinOp::Le) { is_empty } else { is_empty.not() };
        }
        if left.is_constant() && !right.is_constant() {
            return self.comparison(op.mirrored(), right, left);
        }
        let [a, b] = self.compared(left, right);
        let ty = left.ty.peeled();
        let [a, b] = match ty {
            _ if left.ty.access().is_none() => balanced(a, b, ty),
            // C++ would compare two plain string literals as pointers, so one stays a `string_view`.
            Ty::Str if a.is_literal() && b.is_literal() => [a, b.strip_implicit()],
            Ty::Str => [a.strip_implicit(), b.strip_implicit()],
            _ => [a, b],
        };
        // Generated structs and helper types define only `==` and `<`. Only built-in and standard types are sure to
        // have all six comparisons.
        let has_all = left.ty.access().is_none()
            || matches!(ty, Ty::Str | Ty::Tuple(_) | Ty::Std(Std::Vec, _))
            || self.file.types.adts.get(ty).is_some_and(|it| it.is_plain());
        match op {
            _ if has_all => a.infix(op.symbol(), b),
            BinOp::Eq | BinOp::Lt => a.infix(op.symbol(), b),
            BinOp::Gt => b.infix("<", a),
            BinOp::Le => b.infix("<", a).not(),
            _ => a.infix(op.opposite().symbol(), b).not(),
        }
    }

    /// Returns the type that C++ promotes an integer, a `bool` or a character to in arithmetic.
    fn promoted(&self, ty: &Ty) -> Int {
        match ty {
            Ty::Int(int) if !int.is_narrow() => *int,
            Ty::Char if !self.file.is_ascii() => INT.unsigned(),
            _ => INT,
        }
    }

    pub(super) fn cast(&mut self, value: &ir::Expr, ty: &Ty) -> Expr {
        if self.file.is_pointer(&value.ty) {
            let function = self.referent(value);
            return self.reference_to(function, ty);
        }
        let (code, spelled) = (self.value(value), self.file.spell(ty));
        let source = match &value.ty {
            _ if !ty.is_scalar() => return code,
            Ty::Int(int) => Some(*int),
            Ty::Bool => Some(Int { bits: 1, is_signed: false, is_size: false }),
            Ty::Char => Some(Int { bits: if self.file.is_ascii() { 7 } else { 21 }, is_signed: false, is_size: false }),
            _ => None,
        };
        match (source, ty) {
            (None, Ty::Int(to)) if value.ty.is_float() => {
                let limits = [if to.is_signed { !to.max() } else { 0 }, to.max()]
                    .map(|bits| integer(bits, IntNotation::Limit, *to).strip_implicit());
                Expr::call(format!("saturated<{spelled}>"), [code].into_iter().chain(limits))
            }
            (Some(from), Ty::F64) if from.bits <= 32 && !code.is_literal() => code.strip_implicit().implicit(spelled),
            (Some(from), Ty::Int(to)) => {
                let is_lossless = to.holds_all_of(from)
                    || (UpperBounds::is_non_negative(value) && self.bounds.upper_bound(value) <= to.max());
                let is_implicit = is_lossless && converts_implicitly(self.promoted(&value.ty), *to);
                // A cast to a type that C++ converts the operand to anyway is left implicit. That was judged for the
                // operand's real type, so `c ? 1LL : 2LL` keeps the casts on its branches, without which it is an
                // `int`.
                let keeps_type = is_implicit && from.bits >= 32 && code.op == cpp::Op::Conditional;
                let inner = if keeps_type { code } else { code.strip_implicit() };
                if is_implicit { inner.implicit(spelled) } else { inner.cast(spelled) }
            }
            _ => code.strip_implicit().cast(spelled),
        }
    }
}
