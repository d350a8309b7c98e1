//! Refuses a closure with side effects if a library model would call it at a different time than Rust does.

use rustc_hash::{FxHashMap, FxHashSet};

use super::aliases::LocationRoot;
use super::{Aliases, Calls, Census};
use crate::port::ir::{Closure, Expr, Function, LocalId, Op, Program, Stmt, Types, walk_exprs};
use crate::port::refusal::Refusal;
use crate::port::ty::Ty;

/// For each local, the values containing closures that are assigned to it or to a part of it.
type AssignedValues = FxHashMap<LocalId, Vec<Expr>>;

pub fn check_purity(program: &Program, calls: &Calls) -> Result<(), Refusal> {
    let functions: Vec<&Function> = program.reachable().into_iter().map(|id| &program.functions[id]).collect();
    for function in functions.iter().filter(|function| !function.pure_closures.is_empty()) {
        let definitions = definitions_in(function, &program.types);
        for demand in &function.pure_closures {
            let is_impure = match origins(&demand.arguments, &demand.ty, &definitions, &program.types) {
                Some(closures) => closures.iter().any(|closure| has_effect(closure, function, program, calls)),
                // The closure's origin is unknown, and its type is only a signature, so every closure with that
                // signature is checked.
                None => functions.iter().any(|maker| makes_impure_closure(maker, &demand.ty, program, calls)),
            };
            if is_impure {
                return Err(demand.refusal.clone());
            }
        }
    }
    Ok(())
}

fn definitions_in(function: &Function, types: &Types) -> AssignedValues {
    let mut definitions = AssignedValues::default();
    for statement in &function.body {
        statement.walk(&mut |inner| {
            let (local, value) = match inner {
                Stmt::Let(local, Some(value)) => (Some(*local), value),
                Stmt::Assign(place, value) => (place.base().as_local(), value),
                _ => return,
            };
            if let Some(local) = local.filter(|_| types.holds_function(&value.ty)) {
                definitions.entry(local).or_default().push(value.clone());
            }
        });
    }
    definitions
}

/// Traces values back to the closure expressions of type `ty` that they contain. Returns `None` if one may come from
/// another function.
///
/// Stores through references can be ignored: each Rust closure has its own type, so they cannot bring in a different
/// closure.
fn origins<'e>(
    values: &'e [Expr],
    ty: &Ty,
    definitions: &'e AssignedValues,
    types: &Types,
) -> Option<Vec<&'e Closure>> {
    let holds_it = |expr: &&Expr| types.holds(&expr.ty, |part| (part == ty).then_some(true));
    let mut pending: Vec<&Expr> = values.iter().filter(holds_it).collect();
    let (mut closures, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(expr) = pending.pop() {
        let sources = match &expr.op {
            Op::Closure(closure) => {
                closures.push(&**closure);
                continue;
            }
            Op::Local(local) if !seen.insert(*local) => continue,
            Op::Local(local) => definitions.get(local)?,
            Op::Call(_) | Op::CallClosure => return None,
            _ => &expr.args,
        };
        let before = pending.len();
        pending.extend(sources.iter().filter(holds_it));
        if pending.len() == before {
            return None;
        }
    }
    Some(closures).filter(|closures| !closures.is_empty())
}

fn makes_impure_closure(function: &Function, ty: &Ty, program: &Program, calls: &Calls) -> bool {
    let mut found = false;
    walk_exprs(&function.body, &mut |expr| {
        if let Op::Closure(closure) = &expr.op {
            found = found || (expr.ty == *ty && has_effect(closure, function, program, calls));
        }
    });
    found
}

/// Returns whether calling the closure may write memory that outlives the call, or read memory that other code may
/// write between calls.
fn has_effect(closure: &Closure, function: &Function, program: &Program, calls: &Calls) -> bool {
    let aliases = Aliases::of(function, &Census::of(function, &program.types), program, calls);
    let own = closure.own_locals();
    let outlasts = |root: LocationRoot| match root {
        LocationRoot::Local(local) | LocationRoot::Behind(local) => {
            !own.contains(&local) || closure.captures.contains(&local)
        }
        _ => true,
    };
    closure.body.iter().map(|statement| aliases.effects_of_statement(statement)).any(|effects| {
        effects.writes.iter().any(|location| outlasts(location.root))
            || effects.reads.iter().any(|location| matches!(location.root, LocationRoot::World | LocationRoot::Shared))
    })
}
