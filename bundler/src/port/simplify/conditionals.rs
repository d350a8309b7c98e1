//! Turns an `if` whose branches only assign to the same local into a conditional expression.

use super::fold::{fold, negation};
use super::{PassContext, PassStage};
use crate::port::analyse::Census;
use crate::port::ir::{Expr, Function, LocalId, LocalOrigin, Locals, Op, Stmt, for_each_block};
use crate::port::ty::Ty;

/// The most `?:` operators in one expression. A longer chain reads better as `if` statements.
const MOST_CHOICES: usize = 3;

pub fn run(function: &mut Function, context: &PassContext<'_>) -> bool {
    let (locals, census) = (&function.locals, Census::of(function, &context.program.types));
    let mut has_changed = false;
    for_each_block(&mut function.body, &mut |block| {
        for index in (0..block.len()).rev() {
            let declared = block[..index]
                .iter()
                .rev()
                .map_while(|it| if let Stmt::Let(local, None) = it { Some(*local) } else { None });
            let declared: Vec<_> = declared.collect();
            if let Some(assignment) = as_assignment(&block[index], &declared, locals, context.stage) {
                (block[index], has_changed) = (assignment, true);
            } else if let Some(statements) =
                flag_first(&block[index], locals, &census).filter(|_| context.stage == PassStage::Finish)
            {
                block.splice(index..=index, statements);
                has_changed = true;
            } else if let Some(result) = as_result(&block[index..]) {
                block.splice(index.., [Stmt::Return(result)]);
                has_changed = true;
            }
        }
    });
    has_changed
}

fn choice(condition: &Expr, then: &Expr, otherwise: &Expr) -> Option<Expr> {
    let mut choice = condition.clone().conditional(then.clone(), otherwise.clone());
    fold(&mut choice);
    let mut count = 0;
    choice.walk(&mut |node| {
        count += usize::from(node.op == Op::Conditional && node.args.iter().all(|it| it.as_bool().is_none()))
    });
    (count <= MOST_CHOICES).then_some(choice)
}

fn as_assignment(statement: &Stmt, just_declared: &[LocalId], locals: &Locals, stage: PassStage) -> Option<Stmt> {
    let Stmt::If(condition, then, otherwise) = statement else { return None };
    let ([Stmt::Assign(place, first)], [Stmt::Assign(other, second)]) = (&then[..], &otherwise[..]) else {
        return None;
    };
    let local = place.as_local().filter(|_| place == other)?;
    let is_value = locals[local].origin != LocalOrigin::User || just_declared.contains(&local);
    // Other passes split an `Option` or an iterator into a local per field, and move later tests of it into the
    // branches. A conditional expression would prevent both, so the first stage converts only scalars and references.
    let suits_stage = stage != PassStage::Structure || place.ty.is_scalar() || place.ty.access().is_some();
    let is_plain =
        !first.any(|it| matches!(it.op, Op::Closure(_))) && !second.any(|it| matches!(it.op, Op::Closure(_)));
    (is_value && suits_stage && is_plain)
        .then(|| choice(condition, first, second))?
        .map(|value| Stmt::Assign(place.clone(), value))
}

/// Rewrites `if c { a; flag = true } else { flag = false }` as `flag = c; if flag { a }`.
fn flag_first(statement: &Stmt, locals: &Locals, census: &Census) -> Option<[Stmt; 2]> {
    let Stmt::If(condition, then, otherwise) = statement else { return None };
    let (Stmt::Assign(place, first), then) = then.split_last()? else { return None };
    let (last, otherwise) = otherwise.split_last()?;
    let flag = place.as_local().filter(|&it| locals[it].origin == LocalOrigin::Generated && !census[it].escapes())?;
    let holds = first.as_bool().filter(|&holds| last.value_for(flag).and_then(Expr::as_bool) == Some(!holds))?;
    let interferes = |it: &Stmt| it.mentions(flag) || it.has_exit();
    if then.iter().chain(otherwise).any(interferes) {
        return None;
    }
    let (value, then, otherwise) =
        if holds { (condition.clone(), then, otherwise) } else { (negation(condition.clone()), otherwise, then) };
    Some([
        Stmt::Assign(place.clone(), value),
        Stmt::If(place.clone().with(Op::Copy), then.to_vec(), otherwise.to_vec()),
    ])
}

/// Returns the single result that replaces statements like `if c { return true } return false`.
fn as_result(statements: &[Stmt]) -> Option<Expr> {
    let [Stmt::If(condition, then, otherwise), Stmt::Return(second)] = statements else { return None };
    let ([Stmt::Return(first)], []) = (&then[..], &otherwise[..]) else { return None };
    (first.ty == Ty::Bool && first.is_constant() && second.is_constant()).then(|| choice(condition, first, second))?
}
