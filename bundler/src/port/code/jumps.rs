//! Turns exits from labelled statements into `else`, `break` and `continue`. Those that are left are `goto`s.

use super::{Label, Stmt, diverges};

/// The labels that each way of going on would reach.
#[derive(Clone, Default)]
struct Reach {
    by_falling: Vec<Label>,
    by_breaking: Vec<Label>,
    by_continuing: Vec<Label>,
    /// Whether falling through starts the next round of a loop.
    ends_round: bool,
}

pub fn resolve(statements: &mut Vec<Stmt>) {
    resolve_within(statements, &Reach::default());
}

fn resolve_within(statements: &mut Vec<Stmt>, reach: &Reach) {
    make_else(statements, reach);
    let last = statements.iter().rposition(|statement| !statement.is_comment());
    for (index, mut statement) in std::mem::take(statements).into_iter().enumerate() {
        let mut here = reach.clone();
        if Some(index) != last {
            (here.by_falling, here.ends_round) = (Vec::new(), false);
        }
        for lambda in statement.exprs_mut().into_iter().flat_map(|expr| expr.lambdas_mut()) {
            resolve(&mut lambda.body);
        }
        match &mut statement {
            Stmt::Exit(label) if here.by_falling.contains(label) => continue,
            Stmt::Exit(label) if here.by_breaking.contains(label) => statement = Stmt::Break,
            Stmt::Exit(label) if here.by_continuing.contains(label) => statement = Stmt::Continue,
            Stmt::Loop(_, body) => {
                resolve_within(body, &Reach { by_breaking: here.by_falling, ends_round: true, ..Reach::default() })
            }
            Stmt::Labelled(label, body) => {
                here.by_falling.push(*label);
                if here.ends_round {
                    here.by_continuing.push(*label);
                }
                resolve_within(body, &here);
                if !body.iter().any(|inner| inner.exits(*label)) {
                    statements.append(body);
                    continue;
                }
            }
            other => {
                for body in other.bodies_mut() {
                    resolve_within(body, &here);
                }
            }
        }
        statements.push(statement);
    }
}

/// `if (c) { a; exit } b` becomes `if (c) a else b`, unless a `continue` reads better.
fn make_else(statements: &mut Vec<Stmt>, reach: &Reach) {
    let skips_rest = |body: &[Stmt]| matches!(body.last(), Some(Stmt::Exit(label)) if reach.by_falling.contains(label));
    for index in (0..statements.len()).rev() {
        let (Stmt::If(_, then, otherwise), rest) = (&statements[index], &statements[index + 1..]) else { continue };
        let is_short = matches!(rest, [only] if only.bodies().is_empty()) && then.len() == 1;
        if !skips_rest(then) || diverges(otherwise) || (reach.ends_round && !is_short) {
            continue;
        }
        let rest = statements.split_off(index + 1);
        if let Some(Stmt::If(_, _, otherwise)) = statements.last_mut() {
            otherwise.extend(rest);
        }
    }
}
