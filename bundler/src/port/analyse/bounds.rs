//! Computes upper bounds on the values of integer and character expressions.

use index_vec::{IndexVec, index_vec};

use super::Census;
use crate::port::ir::{
    BinOp, CharacterRange, Constant, Expr, Function, Head, LocalId, Op, OverflowMode, Program, Stmt,
};
use crate::port::ty::Ty;

pub struct UpperBounds<'p> {
    program: &'p Program,
    /// The upper bound of each loop counter and each local that is never modified, where one is known.
    known: IndexVec<LocalId, Option<u128>>,
}

impl<'p> UpperBounds<'p> {
    /// An upper bound on the length of any container, since no address space is larger.
    pub const MAX_LENGTH: u128 = 1 << 56;

    pub fn of(function: &Function, census: &Census, program: &'p Program) -> Self {
        let mut bounds = Self { program, known: index_vec![None; function.locals.len()] };
        for statement in &function.body {
            statement.walk(&mut |inner| match inner {
                Stmt::Let(local, Some(value)) if !census[*local].is_mutated => {
                    bounds.known[*local] = Some(bounds.upper_bound(value))
                }
                Stmt::Loop(Head::Count(count), _) => {
                    bounds.known[count.counter] =
                        Some(bounds.upper_bound(&count.end).saturating_sub(u128::from(!count.is_inclusive)));
                }
                Stmt::Loop(Head::Each(item, items), _)
                    if items.ty == Ty::Str && program.alphabet == CharacterRange::Ascii =>
                {
                    bounds.known[*item] = Some(127)
                }
                _ => {}
            });
        }
        bounds
    }

    /// Returns the greatest value that the type can have in this program.
    pub fn limit(&self, ty: &Ty) -> u128 {
        match ty.peeled() {
            Ty::Int(int) => int.max(),
            Ty::Bool => 1,
            Ty::Char if self.program.alphabet == CharacterRange::Ascii => 127,
            Ty::Char => char::MAX.into(),
            _ => u128::MAX,
        }
    }

    /// Returns whether the value is known never to be negative.
    pub fn is_non_negative(value: &Expr) -> bool {
        match value.op {
            Op::Constant(_) => value.as_integer().is_none_or(|it| it >= 0),
            _ => value.ty.peeled().int().is_none_or(|int| !int.is_signed) && !value.ty.is_float(),
        }
    }

    pub fn upper_bound(&self, value: &Expr) -> u128 {
        let limit = self.limit(&value.ty);
        self.unclamped_bound(value).filter(|&most| most <= limit).unwrap_or(limit)
    }

    fn unclamped_bound(&self, value: &Expr) -> Option<u128> {
        let args = &value.args;
        match &value.op {
            Op::Constant(Constant::Int(bits, _)) => Some(if Self::is_non_negative(value) { *bits } else { 0 }),
            Op::Constant(_) => value.as_integer().map(|it| it as u128),
            Op::Local(local) => self.known.get(*local).copied().flatten(),
            Op::Global(global) => match &self.program.functions[self.program.globals[*global].initialiser].body[..] {
                [Stmt::Return(only)]
                    if !self.program.globals[*global].is_mutable && !only.any(|it| it.as_local().is_some()) =>
                {
                    Some(self.upper_bound(only))
                }
                _ => None,
            },
            Op::Copy | Op::Move | Op::Temporary => self.unclamped_bound(&args[0]),
            // The IR represents a shared reference to a small type as a copy, so it has the same bound as its target.
            Op::Deref | Op::Borrow(_)
                if self.program.types.is_copied_reference(if value.op == Op::Deref {
                    &args[0].ty
                } else {
                    &value.ty
                }) =>
            {
                self.unclamped_bound(&args[0])
            }
            Op::Len => Some(if let Ty::Array(_, length) = args[0].args.first().map_or(&Ty::Never, |it| &it.ty) {
                *length as u128
            } else {
                Self::MAX_LENGTH
            }),
            // A cast keeps the operand's bound only if it cannot turn a negative number into a large one, as
            // `-1i32 as u32` does. So the operand must be non-negative, or the target must be a signed type that is no
            // narrower.
            Op::Cast => {
                let keeps_sign = args[0].ty.int().zip(value.ty.int()).is_some_and(|(from, to)| to.holds_all_of(from));
                (args[0].ty.is_scalar() && (Self::is_non_negative(&args[0]) || keeps_sign) && !args[0].ty.is_float())
                    .then(|| self.upper_bound(&args[0]))
            }
            Op::Conditional => Some(self.upper_bound(&args[1]).max(self.upper_bound(&args[2]))),
            Op::Binary(op) if value.ty.int().is_some() => self.of_operation(*op, &args[0], &args[1]),
            _ => None,
        }
    }

    fn of_operation(&self, op: BinOp, left: &Expr, right: &Expr) -> Option<u128> {
        let (a, b) = (self.upper_bound(left), self.upper_bound(right));
        let constant = right.as_integer().and_then(|it| u128::try_from(it).ok());
        let may_wrap = self.program.overflow == OverflowMode::Wraps;
        match op {
            BinOp::Add if !may_wrap || (Self::is_non_negative(left) && Self::is_non_negative(right)) => {
                a.checked_add(b)
            }
            BinOp::Sub if Self::is_non_negative(right) && !may_wrap => Some(a.saturating_sub(constant.unwrap_or(0))),
            BinOp::Mul if Self::is_non_negative(left) && Self::is_non_negative(right) => a.checked_mul(b),
            BinOp::Shl if Self::is_non_negative(left) => a.checked_mul(1u128.checked_shl(b.try_into().ok()?)?),
            BinOp::Div if Self::is_non_negative(right) => Some(a / constant.unwrap_or(1).max(1)),
            BinOp::Rem if Self::is_non_negative(right) => Some(b.saturating_sub(1)),
            BinOp::BitAnd if Self::is_non_negative(right) => Some(b),
            BinOp::Shr => a.checked_shr(constant.unwrap_or(0).try_into().ok()?),
            BinOp::Min => Some(a.min(b)),
            BinOp::Max => Some(a.max(b)),
            _ => None,
        }
    }
}
