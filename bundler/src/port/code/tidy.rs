//! Takes out what lowering wrote only to be safe.

use super::census::{Census, Mentions, census};
use super::{Expr, Head, Holding, Op, Stmt, Usage, VarId, Vars, diverges, inline, jumps, self_moves, sink, unpack};

/// Each round can only expose a little more, so the last ones gain nothing.
const MOST_ROUNDS: usize = 8;

pub fn tidy(body: &mut Vec<Stmt>, params: &[VarId], vars: &mut Vars) {
    sink::sink(body, &census(body), vars);
    jumps::resolve(body);
    for _ in 0..MOST_ROUNDS {
        let before = body.clone();
        remove_unread(body, &census(body), vars);
        unpack::unpack(body, &census(body), vars);
        inline::inline(body, &mut census(body), vars);
        simplify(body, vars);
        if *body == before {
            break;
        }
    }
    self_moves::prevent(body, vars);
    finish(body, params.to_vec(), vars);
    mark_usage(body, params, vars);
}

fn mark_usage(body: &[Stmt], params: &[VarId], vars: &mut Vars) {
    let census = census(body);
    let mut declared = params.to_vec();
    for statement in body {
        statement.walk(&mut |inner| declared.extend(inner.declared()));
        statement.walk_exprs(&mut |expr| declared.extend(expr.lambdas().iter().flat_map(|lambda| &lambda.params)));
    }
    for var in declared {
        let Mentions { all, assigned, partly_assigned, .. } = census.get(&var).copied().unwrap_or_default();
        let is_only_set = all == assigned + partly_assigned && vars[var].holding != Holding::Alias;
        vars[var].usage = if all == 0 || is_only_set { Usage::Unread } else { Usage::Read };
    }
}

/// Whether the operation that has this operand changes anything by it.
fn is_changed(operand: &Expr, vars: &Vars) -> bool {
    match (&operand.op, operand.args.first()) {
        (Op::Written | Op::Noisy, _) => true,
        (Op::Var(_) | Op::Lambda(_), _) => !vars.effects(operand).writes.is_empty(),
        (Op::Member(_) | Op::Address | Op::Infix("+" | "<<"), Some(inner)) => is_changed(inner, vars),
        (Op::Call, Some(Expr { op: Op::Member(name), args })) if name == "begin" || name == "data" => {
            is_changed(&args[0], vars)
        }
        _ => false,
    }
}

/// What is left of an expression whose value is not used.
pub fn discarded(expr: Expr, vars: &Vars) -> Vec<Stmt> {
    let acts = match expr.op {
        Op::Call | Op::Index | Op::Infix("<<") => expr.args.iter().any(|operand| is_changed(operand, vars)),
        _ => expr.op == Op::Invoke || expr.is_assignment(),
    };
    if acts {
        return vec![Stmt::Expr(expr)];
    }
    let Expr { op, mut args } = expr;
    if !matches!(op, Op::Conditional | Op::Infix("&&" | "||")) {
        return args.into_iter().flat_map(|arg| discarded(arg, vars)).collect();
    }
    let condition = args.remove(0);
    let mut branches = args.into_iter().map(|branch| discarded(branch, vars));
    match (branches.next().unwrap_or_default(), branches.next().unwrap_or_default()) {
        (then, otherwise) if then.is_empty() && otherwise.is_empty() => discarded(condition, vars),
        (then, _) if op == Op::Infix("||") => vec![Stmt::when(condition.negated(), then)],
        (then, otherwise) => vec![Stmt::If(condition, then, otherwise)],
    }
}

fn remove_unread(statements: &mut Vec<Stmt>, census: &Census, vars: &Vars) {
    remove_unread_among(statements, &mut Vec::new(), census, vars);
}

fn remove_unread_among(statements: &mut Vec<Stmt>, gone: &mut Vec<VarId>, census: &Census, vars: &Vars) {
    for mut statement in std::mem::take(statements) {
        statement.for_each_list(&mut |list| remove_unread_among(list, gone, census, vars));
        let is_unread = |var: VarId| {
            let Mentions { all, assigned, is_captured, .. } = census.get(&var).copied().unwrap_or_default();
            all == 0 || (all == assigned && !is_captured && vars[var].holding != Holding::Alias)
        };
        match statement {
            Stmt::Declare(var, value) if is_unread(var) => {
                gone.push(var);
                statements.extend(value.into_iter().flat_map(|value| discarded(value, vars)));
            }
            Stmt::Expr(expr) if expr.is_assignment() && expr.args[0].var().is_some_and(|var| gone.contains(&var)) => {
                statements.extend(expr.args.into_iter().flat_map(|arg| discarded(arg, vars)));
            }
            other => statements.push(other),
        }
    }
}

fn simplify(statements: &mut Vec<Stmt>, vars: &Vars) {
    for mut statement in std::mem::take(statements) {
        statement.for_each_list(&mut |list| simplify(list, vars));
        match statement {
            Stmt::If(..) if merged_into_declaration(statements, &statement) => {}
            Stmt::If(condition, then, otherwise) => statements.extend(simple_if(condition, then, otherwise, vars)),
            Stmt::Loop(Head::While(mut condition), mut body) => {
                while let Some(Stmt::If(stop, then, otherwise)) = body.first()
                    && *then == [Stmt::Break]
                    && otherwise.is_empty()
                    && (condition.truth().is_some() || body.len() == 2)
                {
                    condition = condition.and(stop.clone().negated());
                    body.remove(0);
                }
                statements.push(Stmt::Loop(Head::While(condition), body));
            }
            Stmt::Expr(Expr { op: Op::Infix("="), args }) if args[0] == args[1] && args[0].var().is_some() => {}
            Stmt::Expr(Expr { op: Op::Infix("="), args }) if args[1] == args[0].clone().under(Op::Move) => {}
            Stmt::Expr(_) if merged_into_declaration(statements, &statement) => {}
            other => statements.push(other),
        }
    }
}

fn merged_into_declaration(earlier: &mut [Stmt], statement: &Stmt) -> bool {
    let Some(Stmt::Declare(var, value @ None)) = earlier.last_mut() else { return false };
    *value = as_expression(std::slice::from_ref(statement), *var);
    value.is_some()
}

/// The value that the statements give `var`, if that is all they do.
pub fn as_expression(statements: &[Stmt], var: VarId) -> Option<Expr> {
    /// More branches read better as statements.
    const MOST_CHOICES: usize = 3;
    let expr = match statements {
        [Stmt::If(condition, then, otherwise)] => {
            condition.clone().choose(as_expression(then, var)?, as_expression(otherwise, var)?)
        }
        [only] => only.value_for(var)?.clone(),
        _ => return None,
    };
    let (mut choices, mut reads_itself) = (0, false);
    expr.walk(&mut |node| {
        choices += usize::from(node.op == Op::Conditional);
        reads_itself |= node.var() == Some(var);
    });
    (!reads_itself && (choices <= MOST_CHOICES || expr.op != Op::Conditional)).then_some(expr)
}

fn simple_if(condition: Expr, then: Vec<Stmt>, otherwise: Vec<Stmt>, vars: &Vars) -> Vec<Stmt> {
    match (condition.truth(), &then[..], &otherwise[..]) {
        (Some(true), ..) => then,
        (Some(false), ..) => otherwise,
        (_, [], []) => discarded(condition, vars),
        (_, [], _) => simple_if(condition.negated(), otherwise, then, vars),
        (_, [Stmt::If(inner, body, none)], []) if none.is_empty() => {
            vec![Stmt::when(condition.and(inner.clone()), body.clone())]
        }
        _ if diverges(&then) => [vec![Stmt::when(condition, then)], otherwise].concat(),
        (_, _, [only]) if only.bodies().is_empty() && diverges(&otherwise) => {
            [vec![Stmt::when(condition.negated(), otherwise)], then].concat()
        }
        _ => vec![Stmt::If(condition, then, otherwise)],
    }
}

/// Leaves to C++ the conversions and the moves that it makes by itself. `own` are the function's variables.
fn finish(statements: &mut [Stmt], mut own: Vec<VarId>, vars: &Vars) {
    for statement in statements {
        for lambda in statement.exprs_mut().into_iter().flat_map(Expr::lambdas_mut) {
            finish(&mut lambda.body, lambda.params.clone(), vars);
        }
        let loosen = |expr: &mut Expr| *expr = expr.clone().bare();
        match statement {
            Stmt::Declare(var, value) => {
                own.push(*var);
                if let Some(value) = value
                    && !vars[*var].ty.contains("auto")
                {
                    loosen(value);
                }
            }
            Stmt::Loop(Head::For { start, .. }, _) => loosen(start),
            Stmt::Loop(Head::Each(var, _), _) => own.push(*var),
            Stmt::Expr(Expr { op: Op::Infix("="), args }) => loosen(&mut args[1]),
            Stmt::Return(Some(value)) => {
                loosen(value);
                let is_own = |var: VarId| own.contains(&var) && vars[var].holding != Holding::Alias;
                if value.op == Op::Move && value.args[0].var().is_some_and(is_own) {
                    *value = value.args.remove(0);
                }
            }
            _ => {}
        }
        for body in statement.bodies_mut() {
            finish(body, own.clone(), vars);
        }
    }
}
