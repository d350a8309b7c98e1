//! Counts the mentions of each variable, for the steps that tidy.

use rustc_hash::FxHashMap;

use super::{Op, Stmt, VarId};

#[derive(Clone, Copy, Default)]
pub(super) struct Mentions {
    pub all: usize,
    /// As the whole target of an assignment that is a statement.
    pub assigned: usize,
    /// As the start of such a target.
    pub partly_assigned: usize,
    pub is_captured: bool,
}

pub(super) type Census = FxHashMap<VarId, Mentions>;

pub(super) fn census(body: &[Stmt]) -> Census {
    let mut census = Census::default();
    for statement in body {
        statement.walk_exprs(&mut |expr| match &expr.op {
            Op::Var(var) => census.entry(*var).or_default().all += 1,
            Op::Lambda(lambda) => {
                for var in lambda.free_vars() {
                    census.entry(var).or_default().is_captured = true;
                }
            }
            _ => {}
        });
        statement.walk(&mut |inner| {
            let Stmt::Expr(expr) = inner else { return };
            let Some(mut target) = expr.args.first().filter(|_| expr.is_assignment()) else { return };
            if let Some(var) = target.var() {
                return census.entry(var).or_default().assigned += 1;
            }
            while let Op::Member(_) = target.op {
                target = &target.args[0];
            }
            if let Some(var) = target.var() {
                census.entry(var).or_default().partly_assigned += 1;
            }
        });
    }
    census
}
