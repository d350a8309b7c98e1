//! Keeps an assignment from moving a value onto itself, which in C++ empties it.

use std::collections::BTreeSet;

use super::{Expr, Op, Stmt, VarId, Vars};

/// It runs after inlining, which can make such an assignment out of harmless ones.
pub(super) fn prevent(statements: &mut [Stmt], vars: &Vars) {
    for statement in statements {
        statement.for_each_list(&mut |list| prevent(list, vars));
        if let Stmt::Expr(Expr { op: Op::Infix("="), args }) = statement
            && let [target, value] = &mut args[..]
        {
            take_out(value, &owners(target, vars), vars);
        }
    }
}

/// The variables that a place may be a part of.
fn owners(place: &Expr, vars: &Vars) -> BTreeSet<VarId> {
    place.roots().into_iter().flat_map(|root| vars[root].sources.iter().copied().chain([root])).collect()
}

/// `move` only names a place, and a choice or an implicit conversion passes that on. `exchange` makes a new value.
fn take_out(value: &mut Expr, assigned: &BTreeSet<VarId>, vars: &Vars) {
    match value.op {
        Op::Move if !owners(&value.args[0], vars).is_disjoint(assigned) => {
            let empty = Expr::new(Op::Braces(String::new()), []);
            *value = Expr::call("exchange", [value.args[0].unmoved().clone().written(), empty]);
        }
        Op::Implicit(_) => take_out(&mut value.args[0], assigned, vars),
        Op::Conditional => {
            for branch in &mut value.args[1..] {
                take_out(branch, assigned, vars);
            }
        }
        _ => {}
    }
}
