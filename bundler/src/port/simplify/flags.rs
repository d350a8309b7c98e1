//! Propagates constants through generated boolean flags: a read of a flag is replaced wherever its value is known.

use rustc_hash::FxHashMap;

use super::PassContext;
use crate::port::analyse::Census;
use crate::port::ir::{Expr, Function, LocalId, LocalOrigin, Op, Stmt, diverges};
use crate::port::ty::Ty;

type Known = FxHashMap<LocalId, bool>;

struct Propagator<'p> {
    is_flag: &'p dyn Fn(LocalId) -> bool,
    has_changed: bool,
}

pub fn run(function: &mut Function, context: &PassContext<'_>) -> bool {
    let census = Census::of(function, &context.program.types);
    let locals = &function.locals;
    let is_flag =
        |id: LocalId| locals[id].ty == Ty::Bool && locals[id].origin == LocalOrigin::Generated && !census[id].escapes();
    let mut propagator = Propagator { is_flag: &is_flag, has_changed: false };
    propagator.block(&mut function.body, &mut Known::default());
    propagator.has_changed
}

fn forget_stores(statement: &Stmt, known: &mut Known) {
    statement.walk(&mut |inner| {
        if let Stmt::Assign(place, _) | Stmt::Update(_, place, _) = inner
            && let Some(local) = place.as_local()
        {
            known.remove(&local);
        }
    });
}

impl Propagator<'_> {
    fn block(&mut self, block: &mut [Stmt], known: &mut Known) {
        for statement in block {
            if let Stmt::Loop(..) = statement {
                forget_stores(statement, known);
            }
            for expr in statement.exprs_mut() {
                self.replace(expr, known);
            }
            match statement {
                Stmt::If(condition, then, otherwise) => self.branches(condition, [then, otherwise], known),
                Stmt::Loop(_, body) | Stmt::Block(_, body) => {
                    self.block(body, &mut known.clone());
                    forget_stores(statement, known);
                }
                Stmt::Let(local, Some(value)) | Stmt::Assign(Expr { op: Op::Local(local), .. }, value) => {
                    known.remove(local);
                    known.extend(value.as_bool().filter(|_| (self.is_flag)(*local)).map(|value| (*local, value)));
                }
                _ => forget_stores(statement, known),
            }
        }
    }

    fn branches(&mut self, condition: &Expr, [then, otherwise]: [&mut Vec<Stmt>; 2], known: &mut Known) {
        let mut after_then = known.clone();
        let (tested, holds) = if condition.op == Op::Not { (&condition.args[0], false) } else { (condition, true) };
        if let Some(flag) = tested.read_local().filter(|&local| (self.is_flag)(local)) {
            after_then.insert(flag, holds);
            known.insert(flag, !holds);
        }
        self.block(then, &mut after_then);
        self.block(otherwise, known);
        if diverges(otherwise) {
            *known = after_then;
        } else if !diverges(then) {
            known.retain(|flag, value| after_then.get(flag) == Some(value));
        }
    }

    fn replace(&mut self, expr: &mut Expr, known: &Known) {
        if let Some(&value) = expr.read_local().and_then(|local| known.get(&local)) {
            (*expr, self.has_changed) = (Expr::truth(value), true);
        }
        for arg in &mut expr.args {
            self.replace(arg, known);
        }
        if let Op::Closure(closure) = &mut expr.op {
            self.block(&mut closure.body, &mut Known::default());
        }
    }
}
