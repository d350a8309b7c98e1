//! Takes out what lowering wrote only to be safe.

use rustc_hash::FxHashMap;

use super::{Expr, Head, Holding, Op, Role, Stmt, Usage, VarId, Vars, diverges, inline, jumps, sink};

/// Each round can only expose a little more, so the last ones gain nothing.
const MOST_ROUNDS: usize = 8;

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

pub fn tidy(body: &mut Vec<Stmt>, params: &[VarId], vars: &mut Vars) {
    sink::sink(body, &census(body), vars);
    jumps::resolve(body);
    for _ in 0..MOST_ROUNDS {
        let before = body.clone();
        remove_unread(body, &census(body), vars);
        unpack(body, &census(body), vars);
        inline::inline(body, &mut census(body), vars);
        simplify(body, vars);
        if *body == before {
            break;
        }
    }
    finish(body, params.to_vec(), vars);
    let census = census(body);
    let mut declared = params.to_vec();
    for statement in body.iter() {
        statement.walk(&mut |inner| declared.extend(inner.declared()));
        statement.walk_exprs(&mut |expr| declared.extend(expr.lambdas().iter().flat_map(|lambda| &lambda.params)));
    }
    for var in declared {
        let Mentions { all, assigned, partly_assigned, .. } = census.get(&var).copied().unwrap_or_default();
        let is_only_set = all == assigned + partly_assigned && vars[var].holding != Holding::Alias;
        vars[var].usage = if all == 0 || is_only_set { Usage::Unread } else { Usage::Read };
    }
}

fn census(body: &[Stmt]) -> Census {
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

/// The variables that take the parts of `whole` in order, at the start of `statements`.
fn takers(whole: VarId, statements: &[Stmt], census: &Census, vars: &Vars) -> Option<Vec<VarId>> {
    let arity = vars[whole].arity;
    let taker = |(index, statement): (usize, &Stmt)| {
        let Stmt::Declare(var, Some(value)) = statement else { return None };
        let value = value.clone().loosened();
        // Before C++20, a lambda may not capture a structured binding.
        let is_captured = census.get(var).is_some_and(|mentions| mentions.is_captured);
        let is_converted = *statement != Stmt::Declare(*var, Some(value.clone())) && vars[*var].ty != "bool";
        let is_part = *value.unmoved() == Expr::from(whole).tuple_part(index, arity);
        (is_part && !is_captured && !is_converted).then_some(*var)
    };
    let has_no_other_reader = arity >= 2 && census.get(&whole)?.all == arity && vars[whole].role != Role::Named;
    statements.get(..arity).filter(|_| has_no_other_reader)?.iter().enumerate().map(taker).collect()
}

fn unpack(statements: &mut Vec<Stmt>, census: &Census, vars: &Vars) {
    let all_are = |parts: &[VarId], holding: Holding| parts.iter().all(|&part| vars[part].holding == holding);
    for index in (0..statements.len()).rev() {
        statements[index].for_each_list(&mut |list| unpack(list, census, vars));
        let (statement, rest) = statements[index..].split_first_mut().expect("the index is in range");
        match statement {
            Stmt::Declare(whole, Some(value)) => {
                let Some(parts) = takers(*whole, rest, census, vars) else { continue };
                let keyword = match vars[*whole].holding {
                    Holding::Alias if all_are(&parts, Holding::Alias) => "auto&",
                    Holding::Alias if !all_are(&parts, Holding::Small) => continue,
                    _ => "auto",
                };
                let count = parts.len();
                let unpacked = Stmt::Unpack(keyword, parts, value.clone());
                statements.splice(index..=index + count, [unpacked]);
            }
            Stmt::Loop(head, body) => {
                let Head::Each(whole, items) = &*head else { continue };
                let Some(parts) = takers(*whole, body, census, vars) else { continue };
                let is_changed_copy = |&part: &VarId| vars[part].is_mutable && vars[part].holding != Holding::Alias;
                let keyword = match all_are(&parts, Holding::Small) {
                    true => "auto",
                    false if parts.iter().any(is_changed_copy) => continue,
                    false => "auto&",
                };
                body.drain(..parts.len());
                *head = Head::EachUnpacked(keyword, parts, items.clone());
            }
            _ => {}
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
