//! Refuses the uses of output buffers and thread-locals that cannot be reproduced with one C++ stream and one thread.

use super::Calls;
use crate::port::ir::{Expr, FunctionRole, Op, PrintStream, Program, Stmt, walk_exprs};
use crate::port::refusal::Refusal;
use crate::port::ty::{Std, Ty};

/// Refuses a program whose output order depends on having several buffers, such as two open `BufWriter`s. The C++ has
/// only one buffer for standard output.
pub fn check_output(program: &Program, calls: &Calls) -> Result<(), Refusal> {
    check_formatters(program, calls)?;
    let is_opening = |expr: &Expr| matches!(expr.op, Op::Intrinsic(_)) && expr.ty.is(Std::BufWriter);
    let opens = calls.functions_reaching(program, is_opening);
    let may_open = |expr: &Expr| is_opening(expr) || matches!(expr.op, Op::Call(callee) if opens[callee]);
    for id in program.reachable() {
        let function = &program.functions[id];
        if opens[id] && opens_second(&function.body, false, &may_open) {
            let refusal = Refusal::new("two `BufWriter`s that are open at once", "pass one of them by `&mut`");
            return Err(refusal.at(function.offset));
        }
    }
    Ok(())
}

/// Refuses a `fmt` method that prints to standard output. The C++ writes a `fmt`'s text only once it is complete, so
/// anything that the method prints directly would come out too early.
fn check_formatters(program: &Program, calls: &Calls) -> Result<(), Refusal> {
    let mut formatters = program.reachable();
    formatters.retain(|&id| program.functions[id].role == FunctionRole::Formatter);
    if formatters.is_empty() {
        return Ok(());
    }
    let is_print = |expr: &Expr| expr.op == Op::Print(PrintStream::Output);
    let prints = calls.functions_reaching(program, is_print);
    let may_print = |expr: &Expr| is_print(expr) || matches!(expr.op, Op::Call(callee) if prints[callee]);
    let mut printing_closures = Vec::new();
    for function in &program.functions {
        walk_exprs(&function.body, &mut |expr| {
            if matches!(expr.op, Op::Closure(_)) && expr.any(may_print) {
                printing_closures.push(expr.ty.clone());
            }
        });
    }
    let is_printing_closure = |ty: &Ty| printing_closures.iter().any(|closure| closure.signature() == ty.signature());
    let holds_printing_closure = |ty: &Ty| program.types.holds(ty, |part| is_printing_closure(part).then_some(true));
    let calls_closure =
        calls.functions_reaching(program, |expr| expr.args.iter().any(|arg| arg.ty.signature().is_some()));
    for id in formatters {
        let function = &program.functions[id];
        let mut params = function.params.iter().map(|&param| &function.locals[param].ty);
        if prints[id] || (calls_closure[id] && params.any(holds_printing_closure)) {
            return Err(Refusal::new("a `fmt` that prints", "write to its formatter").at(function.offset));
        }
    }
    Ok(())
}

/// Refuses a program in which two threads may use thread-locals. In the C++, a spawned thread runs immediately and
/// shares the thread-locals of the thread that spawned it.
pub fn check_thread_locals(program: &Program, calls: &Calls) -> Result<(), Refusal> {
    let is_key = |expr: &Expr| matches!(expr.op, Op::Global(_)) && expr.ty.is_model("LocalKey");
    let uses_key = calls.functions_reaching(program, is_key);
    let spawns = calls.functions_reaching(program, |expr| expr.is_intrinsic("with_stack"));
    if !uses_key[program.entry] || !spawns[program.entry] {
        return Ok(());
    }
    // The only form allowed is a `main` that spawns one thread, outside any loop, and uses thread-locals only inside
    // its closures.
    let (entry, mut threads, mut is_shared) = (&program.functions[program.entry], 0, false);
    for statement in &entry.body {
        let is_in_loop = statement.any(&|it| matches!(it, Stmt::Loop(..)));
        walk_exprs(std::slice::from_ref(statement), &mut |expr| {
            threads += usize::from(expr.is_intrinsic("with_stack")) * if is_in_loop { 2 } else { 1 };
            is_shared |= matches!(expr.op, Op::Call(callee) if spawns[callee]);
        });
    }
    let is_use = |expr: &Expr| is_key(expr) || matches!(expr.op, Op::Call(callee) if uses_key[callee]);
    let runs_here = |expr: &Expr| is_use(expr) || expr.op == Op::CallClosure;
    is_shared |=
        entry.body.iter().any(|it| it.any(&|inner| inner.exprs().any(|expr| outside_closures(expr, &runs_here))));
    if threads == 1 && !is_shared {
        return Ok(());
    }
    let refusal =
        Refusal::new("a `thread_local!` that more than one thread may use", "let `main` only spawn the thread");
    Err(refusal.at(entry.offset))
}

fn outside_closures(expr: &Expr, test: &impl Fn(&Expr) -> bool) -> bool {
    test(expr) || expr.args.iter().any(|arg| outside_closures(arg, test))
}

/// Returns whether the block may open a `BufWriter` while another is open. A writer counts as open from its `let` until
/// it is dropped or its block ends.
fn opens_second(block: &[Stmt], is_open_outside: bool, may_open: &impl Fn(&Expr) -> bool) -> bool {
    let mut is_open = is_open_outside;
    for statement in block {
        let opens = statement.exprs().any(|expr| expr.any(may_open));
        if (opens && is_open) || statement.blocks().any(|inner| opens_second(inner, is_open, may_open)) {
            return true;
        }
        match statement {
            Stmt::Let(_, Some(value)) if opens && !value.ty.is_erased() && !value.ty.is_scalar() => is_open = true,
            Stmt::Drop(place) if place.ty.is(Std::BufWriter) => is_open = is_open_outside,
            _ => {}
        }
    }
    false
}
