//! Prints the pieces of a string directly, if the string is built only to be printed, as in
//! `println!("{}", v.join(" "))`.

use super::{PassContext, PassStage};
use crate::port::analyse::{Aliases, Census};
use crate::port::ir::{
    BinOp, Block, Expr, Function, Local, LocalId, LocalOrigin, Op, PrintStream, Stmt, for_each_block,
};
use crate::port::ty::{Std, Ty};

pub fn run(function: &mut Function, context: &PassContext<'_>) -> bool {
    let is_candidate = |local: &Local| local.ty.is(Std::String) && local.origin == LocalOrigin::Generated;
    if context.stage != PassStage::Finish || !function.locals.iter().any(is_candidate) {
        return false;
    }
    let census = Census::of(function, &context.program.types);
    let aliases = Aliases::of(function, &census, context.program, context.calls);
    let locals = &function.locals;
    let mut has_changed = false;
    for_each_block(&mut function.body, &mut |block| {
        for index in (0..block.len()).rev() {
            if let Stmt::Let(text, Some(start)) = &block[index]
                && is_candidate(&locals[*text])
                && start.is_constant()
                && census[*text].mentions == census[*text].stores + 1
                && !census[*text].is_captured
            {
                has_changed |= print_pieces(block, index, *text, &aliases);
            }
        }
    });
    has_changed
}

fn printing(pieces: Vec<Expr>) -> Stmt {
    Stmt::Eval(Expr::new(Op::Print(PrintStream::Output), Ty::unit(), pieces))
}

fn print_pieces(block: &mut Block, start: usize, text: LocalId, aliases: &Aliases<'_>) -> bool {
    let Some(end) = block.iter().rposition(|statement| statement.mentions(text)) else { return false };
    let Stmt::Eval(Expr { op: Op::Print(PrintStream::Output), args, .. }) = &block[end] else { return false };
    let is_whole = |piece: &Expr| {
        let owner = piece.args.first().filter(|it| matches!(piece.op, Op::Borrow(_)) && it.op == Op::Contents);
        piece.read_local().or(owner.and_then(|it| it.args[0].as_local())) == Some(text)
    };
    let Some(own) = args.iter().position(is_whole) else { return false };
    let is_in_way = |statement: &Stmt| {
        let leaves = |inner: &Stmt| match inner {
            Stmt::Exit(label) => !statement.any(&|it| matches!(it, Stmt::Block(own, _) if own == label)),
            Stmt::Assign(place, _) => place.mentions(text),
            _ => matches!(inner, Stmt::Return(_)),
        };
        statement.any(&leaves) || aliases.effects_of_statement(statement).uses_world()
    };
    if !args[..own].iter().all(Expr::is_constant)
        || args.iter().any(|piece| aliases.effects(piece).uses_world())
        || block[start + 1..end].iter().any(is_in_way)
    {
        return false;
    }
    let (before, after) = (args[..own].to_vec(), args[own + 1..].to_vec());
    (block[start], block[end]) = (printing(before), printing(after));
    print_appended(&mut block[start + 1..end], text);
    true
}

fn print_appended(statements: &mut [Stmt], text: LocalId) {
    for statement in statements {
        match statement {
            Stmt::Update(BinOp::Add, place, piece) if place.op == Op::Local(text) => {
                *statement = printing(vec![piece.take()])
            }
            _ => statement.blocks_mut().for_each(|inner| print_appended(inner, text)),
        }
    }
}
