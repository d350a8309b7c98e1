//! Reads numbers directly from `cin`, if `main` reads all of its input into a string only to split it and parse each
//! word.
//!
//! This pass runs after all the others. Until then, taking a word modifies the local that holds the remaining text, so
//! no earlier pass can have reordered the reads.

use std::rc::Rc;

use crate::port::ir::{
    Expr, Function, Intrinsic, Op, Program, Purity, Stmt, for_each_block, walk_exprs, walk_exprs_mut,
};
use crate::port::ty::{Std, Ty};

pub fn run(program: &mut Program) {
    let mut readers = 0;
    for id in program.reachable() {
        walk_exprs(&program.functions[id].body, &mut |expr| {
            let takes_input = expr.args.iter().any(|arg| arg.ty.peeled().is(Std::Stdin));
            readers += usize::from(matches!(expr.op, Op::Intrinsic(_)) && takes_input);
        });
    }
    if readers == 1
        && let Some(main) = reading_from_stream(&program.functions[program.entry])
    {
        program.functions[program.entry] = main;
        // Reading flushes the output only for the sake of an interactive judge, and a program that reads all of its
        // input at once cannot be interactive.
        program.reading_flushes = false;
    }
}

/// Returns `main` rewritten to read numbers from `cin`, or `None` if it uses the input text in any other way.
fn reading_from_stream(main: &Function) -> Option<Function> {
    let at = main.body.iter().position(|it| matches!(it, Stmt::Eval(call) if call.is_intrinsic("append_input")))?;
    let [Stmt::Let(text, Some(blank)), Stmt::Eval(read), Stmt::Let(rest, Some(view))] =
        main.body.get(at.checked_sub(1)?..at + 2)?
    else {
        return None;
    };
    let is_whole = matches!(view.op, Op::Borrow(_)) && view.args[0].op == Op::Contents;
    let is_late = main.body[..at]
        .iter()
        .any(|it| !matches!(it, Stmt::Let(_, Some(value)) if value.is_constant()) && !it.is_comment());
    if is_late
        || !blank.is_zero()
        || !read.args[0].ty.peeled().is(Std::Stdin)
        || read.args[1].borrowed_local() != Some(*text)
        || !is_whole
        || view.args[0].args[0].as_local() != Some(*text)
    {
        return None;
    }
    let is_call = |expr: &Expr, names: [&str; 2]| {
        names.iter().any(|name| expr.is_intrinsic(name)) && expr.args[0].borrowed_local() == Some(*rest)
    };
    let mut rewritten = main.clone();
    rewritten.body.drain(at - 1..at + 2);
    for_each_block(&mut rewritten.body, &mut |block| {
        block.retain(|statement| match statement {
            Stmt::Eval(call) => !is_call(call, ["has_word", "has_token"]),
            Stmt::Drop(place) => place.as_local() != Some(*text),
            _ => true,
        })
    });
    walk_exprs_mut(&mut rewritten.body, &mut |expr| {
        if is_call(expr, ["has_word", "has_token"]) {
            *expr = from_stream("has_number()", Ty::Bool);
        } else if parsed_word(expr).is_some_and(|word| is_call(word, ["next_word", "next_token"])) {
            *expr = from_stream("read_number<@R>()", expr.ty.clone()).with(Op::Temporary);
        }
    });
    let is_still_used = rewritten.body.iter().any(|it| it.mentions(*text) || it.mentions(*rest));
    (!is_still_used).then_some(rewritten)
}

/// Returns the `word` in a place of the form `word.parse().unwrap()`, if the result is an integer type that C++'s `>>`
/// can read.
fn parsed_word(place: &Expr) -> Option<&Expr> {
    let result = place.args.first().filter(|it| matches!(place.op, Op::Field(..)) && it.op == Op::Temporary)?;
    let is_readable = place.ty.int().is_some_and(|int| (16..=64).contains(&int.bits));
    result.args[0].args.first().filter(|_| is_readable && result.args[0].is_intrinsic("from_str"))
}

fn from_stream(template: &'static str, ty: Ty) -> Expr {
    let intrinsic = Intrinsic { purity: Purity::Streams, ..Intrinsic::plain("read_number", template, 0) };
    Expr::new(Op::Intrinsic(Rc::new(intrinsic)), ty, [])
}
