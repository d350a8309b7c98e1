//! Returns a result where it is found, in place of keeping it in a variable until a later `return`.

use super::census::Census;
use super::{Expr, Holding, Label, Op, Role, Stmt, VarId, Vars, inline};

/// It must run while every jump is still an `Exit`.
pub(super) fn sink(statements: &mut Vec<Stmt>, census: &Census, vars: &Vars) {
    for index in (0..statements.len()).rev() {
        if let Some(rest) = without_variable(&statements[index..], census, vars) {
            statements.splice(index.., rest);
        }
    }
    for statement in statements {
        statement.for_each_list(&mut |list| sink(list, census, vars));
    }
}

/// If the first of the statements declares a result that only one of the others reads.
fn without_variable(statements: &[Stmt], census: &Census, vars: &Vars) -> Option<Vec<Stmt>> {
    let [Stmt::Declare(var, initial), rest @ ..] = statements else { return None };
    let mentions = census.get(var).filter(|it| it.assigned > 0 && !it.is_captured)?;
    if !matches!(vars[*var].role, Role::Result | Role::Shared) {
        return None;
    }
    let reads = mentions.all - mentions.assigned;
    let position = rest.iter().position(|statement| statement.exprs().iter().any(|expr| is_read(*var, expr)))?;
    let reader = Reader { var: *var, statement: &rest[position], vars };
    if rest[position].count_mentions(*var) != reads {
        return None;
    }
    let mut result = rest[..position].to_vec();
    if reader.redirect(&mut result, &[], Ending::ReachesReader)? != mentions.assigned {
        return None;
    }
    if let Some(initial) = initial {
        presence(initial).filter(|is_present| !is_present || initial.is_literal())?;
        result.extend(reader.given(initial)?);
    }
    result.extend_from_slice(&rest[position + 1..]);
    Some(result)
}

fn is_read(var: VarId, expr: &Expr) -> bool {
    let mut is_mentioned = false;
    expr.walk(&mut |node| is_mentioned |= node.var() == Some(var));
    is_mentioned && !expr.is_assignment()
}

/// Whether a `bool` is true, or an `optional` has a value, if that is plain to see.
fn presence(value: &Expr) -> Option<bool> {
    match &value.op {
        Op::Implicit(ty) if ty.starts_with("optional<") => Some(value.args[0] != Expr::name("nullopt")),
        _ => value.truth(),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    ReachesReader,
    GoesElsewhere,
}

/// The one statement that reads the variable.
struct Reader<'a> {
    var: VarId,
    statement: &'a Stmt,
    vars: &'a Vars,
}

impl Reader<'_> {
    /// Replaces the assignments that the reader comes straight after, and counts them. `ends` lead to it too.
    fn redirect(&self, statements: &mut Vec<Stmt>, ends: &[Label], ending: Ending) -> Option<usize> {
        let last = statements.len().wrapping_sub(1);
        let mut count = 0;
        for (index, statement) in statements.iter_mut().enumerate() {
            let is_last = index == last && ending == Ending::ReachesReader;
            let mut ends = ends.to_vec();
            if let (Stmt::Labelled(label, _), true) = (&*statement, is_last) {
                ends.push(*label);
            }
            let falls_out = is_last && !matches!(statement, Stmt::Loop(..));
            for body in statement.bodies_mut() {
                count +=
                    self.redirect(body, &ends, if falls_out { Ending::ReachesReader } else { Ending::GoesElsewhere })?;
            }
        }
        let kept = match statements.last() {
            Some(Stmt::Exit(label)) if ends.contains(label) => last.wrapping_sub(1),
            _ if ending == Ending::ReachesReader => last,
            _ => return Some(count),
        };
        let Some(value) = statements.get(kept).and_then(|statement| statement.value_for(self.var)) else {
            return Some(count);
        };
        let exit = self.given(value).filter(|exit| !exit.is_empty())?;
        statements.splice(kept.., exit);
        Some(count + 1)
    }

    /// What is left of the reader if the variable has the value: a `return`, or nothing.
    fn given(&self, value: &Expr) -> Option<Vec<Stmt>> {
        match self.statement {
            Stmt::Return(Some(result)) => Some(vec![Stmt::Return(Some(self.passed_on(result, value)?))]),
            Stmt::If(condition, then, otherwise) if otherwise.is_empty() => {
                if self.holds(condition, value)? {
                    self.exit(then, value)
                } else {
                    Some(Vec::new())
                }
            }
            _ => None,
        }
    }

    fn passed_on(&self, result: &Expr, value: &Expr) -> Option<Expr> {
        match &result.op {
            Op::Var(var) if *var == self.var => Some(value.clone()),
            Op::Move if result.args[0].var() == Some(self.var) => Some(value.clone()),
            Op::Prefix("!") => Some(self.passed_on(&result.args[0], value)?.negated()),
            Op::Implicit(_) => Some(self.passed_on(&result.args[0], value)?.under(result.op.clone())),
            _ => None,
        }
    }

    fn holds(&self, condition: &Expr, value: &Expr) -> Option<bool> {
        if condition.op == Op::Prefix("!") {
            return self.holds(&condition.args[0], value).map(|holds| !holds);
        }
        let is_test = condition.var() == Some(self.var) || *condition == Expr::from(self.var).method("has_value", []);
        presence(value).filter(|_| is_test)
    }

    /// A `return` that mentions at most what the `optional` holds, which must be a copy that nothing can change.
    fn exit(&self, then: &[Stmt], value: &Expr) -> Option<Vec<Stmt>> {
        let is_fixed = |var: VarId| self.vars[var].holding == Holding::Small && !self.vars[var].is_mutable;
        let mut exit = then.last().filter(|last| matches!(last, Stmt::Return(_) | Stmt::Halt(_)))?.clone();
        match then {
            [_] if value.is_literal() => {}
            [Stmt::Declare(name, Some(held)), _] if *held == Expr::from(self.var).under(Op::Prefix("*")) => {
                let found = value.args.first().filter(|found| found.var().is_some_and(is_fixed) && is_fixed(*name))?;
                inline::substitute(&mut exit, *name, found);
            }
            _ => return None,
        }
        let has_lambda = exit.exprs().iter().any(|expr| !expr.lambdas().is_empty());
        (exit.count_mentions(self.var) == 0 && !has_lambda).then(|| vec![exit])
    }
}
