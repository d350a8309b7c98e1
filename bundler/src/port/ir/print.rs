//! Prints the IR as text, for tests and for debugging the passes.

use std::fmt::{self, Write};

use super::{Constant, Expr, Function, Head, LocalId, Locals, Op, Stmt};
use crate::port::ty::Access;
use crate::text::wording::listed;

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let printer = IrPrinter(&self.locals);
        let params = printer.declarations(&self.params);
        writeln!(f, "fn {}({params}) -> {} {}", self.name, self.result, printer.block(&self.body))
    }
}

struct IrPrinter<'l>(&'l Locals);

impl IrPrinter<'_> {
    fn local(&self, id: LocalId) -> String {
        format!("{}_{}", self.0[id].name, id.index())
    }

    fn declarations(&self, ids: &[LocalId]) -> String {
        listed(ids.iter().map(|&id| format!("{}: {}", self.local(id), self.0[id].ty)))
    }

    fn block(&self, block: &[Stmt]) -> String {
        let mut text = String::from("{\n");
        for line in block.iter().map(|statement| self.statement(statement)).collect::<Vec<_>>().join("\n").lines() {
            let _ = writeln!(text, "    {line}");
        }
        text + "}"
    }

    fn statement(&self, statement: &Stmt) -> String {
        match statement {
            Stmt::Comments(lines) => format!("// {}", lines.join(" ")),
            Stmt::Remark(line) => format!("// {line}"),
            Stmt::Let(local, None) => format!("let {}", self.declarations(&[*local])),
            Stmt::Let(local, Some(value)) => format!("let {} = {}", self.declarations(&[*local]), self.expr(value)),
            Stmt::Assign(place, value) => format!("{} = {}", self.expr(place), self.expr(value)),
            Stmt::Update(op, place, value) => format!("{} {}= {}", self.expr(place), op.symbol(), self.expr(value)),
            Stmt::Eval(expr) => self.expr(expr),
            Stmt::Drop(place) => format!("drop {}", self.expr(place)),
            Stmt::If(condition, then, otherwise) => {
                let rest =
                    if otherwise.is_empty() { String::new() } else { format!(" else {}", self.block(otherwise)) };
                format!("if {} {}{rest}", self.expr(condition), self.block(then))
            }
            Stmt::Loop(head, body) => format!("{} {}", self.head(head), self.block(body)),
            Stmt::Block(label, body) => format!("'{}: {}", label.index(), self.block(body)),
            Stmt::Exit(label) => format!("exit '{}", label.index()),
            Stmt::Return(value) => format!("return {}", self.expr(value)),
            Stmt::Abort => "abort".into(),
            Stmt::Unreachable => "unreachable".into(),
        }
    }

    fn head(&self, head: &Head) -> String {
        match head {
            Head::Forever => "loop".into(),
            Head::Each(local, items) => format!("for {} in {}", self.declarations(&[*local]), self.expr(items)),
            Head::Count(count) => {
                let [start, end, step] = [&count.start, &count.end, &count.step].map(|bound| self.expr(bound));
                let dots = if count.is_inclusive { "..=" } else { ".." };
                format!("for {} in {start}{dots}{end} {:?} by {step}", self.local(count.counter), count.direction)
            }
        }
    }

    fn expr(&self, expr: &Expr) -> String {
        let args: Vec<String> = expr.args.iter().map(|arg| self.expr(arg)).collect();
        let list = args.join(", ");
        match &expr.op {
            Op::Local(id) => self.local(*id),
            Op::Global(id) => format!("global_{}", id.index()),
            Op::Field(0, index) => format!("{list}.{index}"),
            Op::Field(variant, index) => format!("{list}.{variant}.{index}"),
            Op::Index => format!("{}[{}]", args[0], args[1]),
            Op::Subslice => format!("{}[{}..{}]", args[0], args[1], args[2]),
            Op::Contents => format!("{list}.*"),
            Op::Deref => format!("(*{list})"),
            Op::Copy => list,
            Op::Move => format!("move {list}"),
            Op::Borrow(Access::Shared) => format!("&{list}"),
            Op::Borrow(Access::Mutable) => format!("&mut {list}"),
            Op::Constant(Constant::Int(bits, _)) => expr.as_integer().map_or(bits.to_string(), |it| it.to_string()),
            Op::Constant(Constant::Bool(value)) => value.to_string(),
            Op::Constant(Constant::Empty) => format!("empty {}", expr.ty),
            Op::Constant(constant) => format!("{constant:?}"),
            Op::Binary(op) => format!("({} {} {})", args[0], op.symbol(), args[1]),
            Op::Cast => format!("({list} as {})", expr.ty),
            Op::Aggregate(variant) => format!("{}.{variant}({list})", expr.ty),
            Op::Call(function) => format!("call_{}({list})", function.index()),
            Op::Intrinsic(intrinsic) => format!("`{}`({list})", intrinsic.template),
            Op::Closure(closure) => {
                let captures = listed(closure.captures.iter().zip(args).map(|(&id, it)| self.local(id) + " = " + &it));
                format!("[{captures}] |{}| {}", self.declarations(&closure.params), self.block(&closure.body))
            }
            other => format!("{other:?}({list})"),
        }
    }
}
