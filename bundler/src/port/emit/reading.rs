//! Joins consecutive reads of input into one `cin >> a >> b`, placed after the declarations of their variables.

use super::FunctionEmitter;
use super::cpp::{Expr, Op, Stmt};
use crate::port::ir;

/// Returns whether an expression is a variable or a member of one. Unlike that of `a[i]`, its address cannot depend on
/// input read earlier in the same chain.
fn is_fixed_place(code: &Expr) -> bool {
    match (&code.op, &code.args[..]) {
        (Op::Var(_), _) => true,
        (Op::Member(_), [whole]) => is_fixed_place(whole),
        (Op::Call, [Expr { op: Op::Name(name), .. }, whole]) => name.starts_with("get<") && is_fixed_place(whole),
        _ => false,
    }
}

fn is_blank(value: &Expr) -> bool {
    value.integer() == Some(0) || (matches!(value.op, Op::Construct(_) | Op::Braces(_)) && value.args.is_empty())
}

/// Splits a chain of `>>` into its stream and its targets.
fn chain(code: &Expr) -> (&Expr, Vec<&Expr>) {
    let (Op::Infix(">>"), [earlier, target]) = (&code.op, &code.args[..]) else { return (code, Vec::new()) };
    let (stream, mut targets) = chain(earlier);
    targets.push(target);
    (stream, targets)
}

impl FunctionEmitter<'_, '_> {
    pub(super) fn read_word(&mut self, call: &ir::Expr, into: &mut Vec<Stmt>) {
        let code = self.call(call);
        let target = &code.args[code.args.len() - 1];
        if let Some(Stmt::Declare(var, value)) = into.last_mut()
            && target.var() == Some(*var)
            && value.as_ref().is_none_or(is_blank)
        {
            *value = None;
            self.file.vars[*var].is_read_into = true;
        }
        let is_declaration = |it: &Stmt| matches!(it, Stmt::Declare(var, None) if self.file.vars[*var].is_read_into);
        // proconio's one-based `Usize1` is read as `cin >> a; --a;`. The decrement can move to after the joined read.
        let is_decrement = |statement: &Stmt| match statement {
            Stmt::Expr(own) => own.op == Op::Prefix("--") && is_fixed_place(&own.args[0]) && own.args[0] != *target,
            _ => false,
        };
        let earlier = into.iter().rposition(|it| !is_declaration(it) && !is_decrement(it)).filter(|&index| {
            let Stmt::Expr(earlier) = &into[index] else { return false };
            let ((stream, targets), (own_stream, own)) = (chain(earlier), chain(&code));
            !targets.is_empty() && !own.is_empty() && stream == own_stream && is_fixed_place(target)
        });
        let Some(index) = earlier else { return into.push(Stmt::Expr(code)) };
        let mut moved = into.split_off(index);
        let Stmt::Expr(earlier) = moved.remove(0) else { unreachable!("it was matched") };
        let (declarations, decrements): (Vec<Stmt>, Vec<Stmt>) = moved.into_iter().partition(is_declaration);
        into.extend(declarations);
        into.push(Stmt::Expr(earlier.infix(">>", target.clone())));
        into.extend(decrements);
    }
}
