//! Rewrites expressions as simpler ones with the same value. Arithmetic that the user chose to spell out is not
//! evaluated.

use super::PassContext;
use crate::port::analyse::{Census, UpperBounds, has_side_effect};
use crate::port::ir::{BinOp, Constant, Expr, Function, IntNotation, Op, Stmt, for_each_block, walk_exprs_mut};
use crate::port::ty::{Int, Ty, USIZE};

pub fn run(function: &mut Function, context: &PassContext<'_>) -> bool {
    let bounds = UpperBounds::of(function, &Census::of(function, &context.program.types), context.program);
    let mut has_changed = false;
    walk_exprs_mut(&mut function.body, &mut |expr| {
        has_changed |= fold(expr);
        if let Some(outcome) = decided_by_bounds(expr, &bounds) {
            (*expr, has_changed) = (Expr::truth(outcome), true);
        }
    });
    for_each_block(&mut function.body, &mut |block| {
        for statement in block {
            has_changed |= as_update(statement);
        }
    });
    has_changed
}

/// Simplifies the top node of an expression whose operands are already simplified, and returns whether it changed.
pub fn fold(expr: &mut Expr) -> bool {
    let mut has_changed = false;
    while let Some(simpler) = simpler(expr) {
        (*expr, has_changed) = (simpler, true);
    }
    has_changed
}

pub fn negation(condition: Expr) -> Expr {
    folded(condition.negated())
}

fn folded(mut expr: Expr) -> Expr {
    fold(&mut expr);
    expr
}

/// Returns whether an expression has no side effects, so that it can be left out.
fn is_effect_free(expr: &Expr) -> bool {
    !expr.any(has_side_effect)
}

fn temporary(place: &Expr) -> Option<&Expr> {
    (place.op == Op::Temporary).then(|| &place.args[0])
}

fn simpler(expr: &mut Expr) -> Option<Expr> {
    let ty = expr.ty.clone();
    match (&expr.op, &mut expr.args[..]) {
        (Op::Deref, [pointer]) if matches!(pointer.op, Op::Borrow(_)) => Some(pointer.args[0].take()),
        (Op::Borrow(_), [place]) if place.op == Op::Deref && place.args[0].ty == ty => Some(place.args[0].take()),
        (Op::Copy | Op::Move | Op::Clone, [place]) if place.op == Op::Temporary => Some(place.args[0].take()),
        (Op::Field(variant, index), [whole]) => {
            let value = temporary(whole).filter(|it| it.op == Op::Aggregate(*variant))?;
            let are_others_idle =
                value.args.iter().enumerate().all(|(other, it)| other == *index || is_effect_free(it));
            are_others_idle.then(|| value.args[*index].clone().with(Op::Temporary))
        }
        (Op::Contents, [owner]) if !owner.ty.argument(0).is_dyn() => {
            let value = temporary(owner)
                .filter(|it| it.op == Op::Aggregate(0) && it.args.first().is_some_and(|inner| inner.ty == ty))?;
            Some(value.args[0].clone().with(Op::Temporary))
        }
        (Op::IsVariant(variant), [place]) => is_variant(*variant, temporary(place)?),
        (Op::Subslice, [items, start, end]) => {
            let is_to_end =
                (end.op == Op::Len && end.args[0] == *items) || length(items).map(folded).as_ref() == Some(end);
            (start.as_integer() == Some(0) && is_to_end).then(|| items.take())
        }
        (Op::Index, [part, index]) if part.op == Op::Subslice && is_effect_free(&part.args[2]) => {
            let index = folded(part.args[1].take().binary(BinOp::Add, index.take()));
            Some(Expr::new(Op::Index, ty, [part.args[0].take(), index]))
        }
        (Op::Len, [items]) => length(items),
        (Op::Not, [inner]) if ty == Ty::Bool => opposite(inner),
        (Op::Negate, [order]) if order.op == Op::Binary(BinOp::Cmp) => {
            Some(order.args[1].take().binary(BinOp::Cmp, order.args[0].take()))
        }
        (Op::Cast, [inner]) => cast(inner, ty),
        (Op::Conditional, [condition, then, otherwise]) => conditional(condition, then, otherwise),
        (Op::Binary(op), [left, right]) if op.is_comparison() => comparison(*op, left, right),
        (Op::Binary(op), [left, right]) if ty.int().is_some() => arithmetic(*op, left, right),
        (Op::Print(_) | Op::Concat, _) => pieces(expr),
        _ => None,
    }
}

fn is_variant(variant: usize, value: &Expr) -> Option<Expr> {
    match value.op {
        Op::Aggregate(own) if is_effect_free(value) => Some(Expr::truth(own == variant)),
        Op::Binary(BinOp::Cmp) if variant != 1 || value.args[0].ty.is_scalar() => {
            Some(value.args[0].clone().binary([BinOp::Lt, BinOp::Eq, BinOp::Gt][variant], value.args[1].clone()))
        }
        Op::Negate => {
            Some(folded(value.args[0].clone().with(Op::Temporary).under(Op::IsVariant(2 - variant), Ty::Bool)))
        }
        _ => None,
    }
}

fn length(items: &Expr) -> Option<Expr> {
    match (&items.op, &items.args[..]) {
        (Op::Subslice, [_, start, end]) if is_effect_free(items) => Some(end.clone().binary(BinOp::Sub, start.clone())),
        (Op::Deref, [Expr { op: Op::Constant(Constant::Str(text)), .. }]) => Some(Expr::size(text.len())),
        _ => None,
    }
}

fn opposite(condition: &mut Expr) -> Option<Expr> {
    let is_plain = |it: &Expr| {
        matches!(it.op, Op::Binary(_) | Op::Not | Op::Constant(_)) && it.args.first().is_none_or(|it| !it.ty.is_float())
    };
    match condition.op {
        Op::Constant(_) => condition.as_bool().map(|it| Expr::truth(!it)),
        Op::Not => Some(condition.args[0].take()),
        // `!(a < b)` differs from `a >= b` if either is a NaN, so floats keep the negation. No other type needs that:
        // the IR uses a comparison operator on it only if its order is total.
        Op::Binary(op)
            if op.is_comparison() && (!condition.args[0].ty.is_float() || matches!(op, BinOp::Eq | BinOp::Ne)) =>
        {
            Some(Expr { op: Op::Binary(op.opposite()), ..condition.take() })
        }
        Op::Conditional if condition.args.iter().all(is_plain) => {
            let [test, then, otherwise] = [0, 1, 2].map(|index| condition.args[index].take());
            Some(test.conditional(negation(then), negation(otherwise)))
        }
        _ => None,
    }
}

fn cast(inner: &mut Expr, ty: Ty) -> Option<Expr> {
    let fits =
        |number: i128| ty.int().is_some_and(|int| number.unsigned_abs() <= int.max() && (int.is_signed || number >= 0));
    match &inner.op {
        _ if inner.ty == ty => Some(inner.take()),
        Op::Constant(Constant::Int(_, notation))
            if *notation != IntNotation::Limit && inner.as_integer().is_some_and(fits) =>
        {
            Some(Expr { ty, ..inner.take() })
        }
        Op::Constant(Constant::Char(character)) if character.is_ascii() && ty.int().is_some() => {
            Some(Expr::constant(Constant::Int(u32::from(*character).into(), IntNotation::Byte), ty))
        }
        Op::Constant(Constant::Bool(truth)) if ty.int().is_some() => Some(Expr::integer((*truth).into(), ty)),
        _ => None,
    }
}

fn conditional(condition: &mut Expr, then: &mut Expr, otherwise: &mut Expr) -> Option<Expr> {
    match (condition.as_bool(), then.as_bool(), otherwise.as_bool()) {
        (Some(true), ..) => Some(then.take()),
        (Some(false), ..) => Some(otherwise.take()),
        (_, Some(true), Some(false)) => Some(condition.take()),
        (_, Some(false), Some(true)) => Some(condition.take().negated()),
        _ if then == otherwise && is_effect_free(condition) => Some(then.take()),
        // `c ? false : x` becomes `!c && x`, and `c ? x : true` becomes `!c || x`.
        (_, Some(false), None) => Some(negation(condition.take()).and(otherwise.take())),
        (_, None, Some(true)) => Some(negation(condition.take()).or(then.take())),
        _ if condition.op == Op::Not && then.as_bool().or(otherwise.as_bool()).is_none() => {
            Some(condition.args[0].take().conditional(otherwise.take(), then.take()))
        }
        _ => None,
    }
}

fn holds(op: BinOp, order: std::cmp::Ordering) -> bool {
    match op {
        BinOp::Eq => order.is_eq(),
        BinOp::Lt => order.is_lt(),
        BinOp::Le => order.is_le(),
        _ => !holds(op.opposite(), order),
    }
}

fn comparison(op: BinOp, left: &mut Expr, right: &mut Expr) -> Option<Expr> {
    if let (Some(a), Some(b)) = (left.as_integer(), right.as_integer()) {
        return Some(Expr::truth(holds(op, a.cmp(&b))));
    }
    // g++ warns about a comparison of a value with itself, so `x == x` is folded.
    if left == right && left.ty.is_scalar() && !left.ty.is_float() && !left.any(has_side_effect) {
        return Some(Expr::truth(holds(op, std::cmp::Ordering::Equal)));
    }
    if !matches!(op, BinOp::Eq | BinOp::Ne) {
        return None;
    }
    let unit_variant =
        right.args.first().and_then(temporary).filter(|it| it.args.is_empty() && matches!(right.op, Op::Borrow(_)));
    let equal = match (right.as_bool(), unit_variant.map(|it| &it.op)) {
        (Some(true), _) => left.take(),
        (Some(false), _) => negation(left.take()),
        (_, Some(&Op::Aggregate(variant))) if left.ty.peeled().model_name().is_some() => {
            folded(folded(left.take().deref()).under(Op::IsVariant(variant), Ty::Bool))
        }
        _ => return None,
    };
    Some(if op == BinOp::Eq { equal } else { negation(equal) })
}

/// Returns the result of a comparison with a constant, if the range of the other operand decides it.
fn decided_by_bounds(expr: &Expr, bounds: &UpperBounds<'_>) -> Option<bool> {
    let (Op::Binary(op), [left, right]) = (&expr.op, &expr.args[..]) else { return None };
    if !op.is_comparison() || (left.ty.int().is_none() && left.ty != Ty::Char) || !is_effect_free(expr) {
        return None;
    }
    let is_below = |value: &Expr, constant: &Expr| {
        constant.as_integer().is_some_and(|it| it > 0 && bounds.upper_bound(value) < it as u128)
    };
    let is_least = |constant: &Expr| constant.as_integer() == Some(0) && constant.ty.is_unsigned();
    match op {
        _ if is_below(left, right) => Some(holds(*op, std::cmp::Ordering::Less)),
        BinOp::Lt | BinOp::Ge if is_least(right) => Some(*op == BinOp::Ge),
        BinOp::Gt | BinOp::Le if is_least(left) => Some(*op == BinOp::Le),
        _ => None,
    }
}

fn arithmetic(op: BinOp, left: &mut Expr, right: &mut Expr) -> Option<Expr> {
    /// The greatest operand that is folded. The indices and counts in library models are this small, while a sum that
    /// the user spelled out for clarity, such as `1_000 + 7`, is not.
    const MOST_FOLDED: i128 = 9;
    let is_small = |it: &i128| (0..=MOST_FOLDED).contains(it) && left.ty == USIZE;
    let is_byte = |it: &Expr| matches!(it.op, Op::Constant(Constant::Int(_, IntNotation::Byte)));
    let is_unsigned = left.ty.is_unsigned();
    let is_greatest = |it: &Expr| it.as_integer().is_some_and(|value| it.ty.int().map(Int::max) == Some(value as u128));
    match (op, left.as_integer(), right.as_integer()) {
        _ if is_byte(left) || is_byte(right) => None,
        (BinOp::Add | BinOp::Sub, _, Some(0)) | (BinOp::Mul | BinOp::Div, _, Some(1)) => Some(left.take()),
        (BinOp::Add, Some(0), _) => Some(right.take()),
        (BinOp::Max, _, Some(0)) if is_unsigned => Some(left.take()),
        (BinOp::Max, Some(0), _) if is_unsigned => Some(right.take()),
        (BinOp::Min, _, Some(0)) | (BinOp::Min, Some(0), _)
            if is_unsigned && is_effect_free(left) && is_effect_free(right) =>
        {
            Some(Expr::integer(0, left.ty.clone()))
        }
        (BinOp::Min, ..) if is_greatest(left) => Some(right.take()),
        (BinOp::Min, ..) if is_greatest(right) => Some(left.take()),
        (BinOp::Min | BinOp::Max, Some(a), Some(b)) => {
            Some(if (a < b) == (op == BinOp::Min) { left.take() } else { right.take() })
        }
        (BinOp::Min | BinOp::Max, ..) if left == right && is_effect_free(left) => Some(left.take()),
        (BinOp::Add, Some(a), Some(b)) if is_small(&a) && is_small(&b) => Some(Expr::integer(a + b, USIZE)),
        (BinOp::Sub, Some(a), Some(b)) if is_small(&a) && is_small(&b) && a >= b => Some(Expr::integer(a - b, USIZE)),
        // Terms that cancel are removed from `(x + y) - y`, `(x + y) - x` and `(x - y) + y`.
        (BinOp::Sub, ..) if left.op == Op::Binary(BinOp::Add) && is_effect_free(right) => {
            left.args.iter().position(|it| it == right).map(|index| left.args[1 - index].take())
        }
        (BinOp::Add, ..) if left.op == Op::Binary(BinOp::Sub) && left.args[1] == *right && is_effect_free(right) => {
            Some(left.args[0].take())
        }
        _ => None,
    }
}

/// Simplifies the operands of a print or a concatenation: joins adjacent string constants, and flattens nested
/// concatenations.
fn pieces(expr: &Expr) -> Option<Expr> {
    let mut joined: Vec<Expr> = Vec::new();
    for piece in &expr.args {
        let contents = piece.args.first().filter(|it| matches!(piece.op, Op::Borrow(_)) && it.op == Op::Contents);
        let piece = contents.and_then(|it| temporary(&it.args[0])).filter(|it| it.ty == Ty::string()).unwrap_or(piece);
        for piece in if piece.op == Op::Concat { &piece.args[..] } else { std::slice::from_ref(piece) } {
            match (joined.last_mut(), &piece.op) {
                (_, Op::Constant(Constant::Str(text))) if text.is_empty() => {}
                (Some(Expr { op: Op::Constant(Constant::Str(earlier)), .. }), Op::Constant(Constant::Str(text))) => {
                    *earlier = format!("{earlier}{text}").into();
                }
                _ => joined.push(piece.clone()),
            }
        }
    }
    match &joined[..] {
        [] if expr.op == Op::Concat => Some(Expr::empty(Ty::string())),
        [only] if expr.op == Op::Concat && only.ty == Ty::string() => joined.pop(),
        _ => (joined != expr.args).then(|| Expr::new(expr.op.clone(), expr.ty.clone(), joined)),
    }
}

/// Rewrites `x = x + y` as `x += y`, and `x = x - y` as `x -= y`.
fn as_update(statement: &mut Stmt) -> bool {
    let Stmt::Assign(place, Expr { op: Op::Binary(op @ (BinOp::Add | BinOp::Sub)), args, .. }) = statement else {
        return false;
    };
    if !place.is_path() || args[0].read_place() != Some(place) || !is_effect_free(&args[1]) {
        return false;
    }
    *statement = Stmt::Update(*op, place.take(), args[1].take());
    true
}
