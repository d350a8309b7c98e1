//! Emits the program's entry point: `main`, or the class that the judge calls.

use super::Emitter;
use super::cpp::{self, CppReceiver, CppType, Expr, Function, Op, Record, Stmt, Var};
use super::functions::CallSignature;
use crate::port::ir::{self, FunctionId, PrintStream, Purity, walk_exprs};
use crate::problem::signature::{self, Signature};

/// Converts a parameter or a result between the judge's C++ type and ours. A list is converted element by element.
fn converted(code: Expr, declared: signature::Type, ty: CppType) -> Expr {
    if declared.is_list { Expr::new(Op::Construct(ty), code.ends()) } else { code.cast(ty) }
}

/// Turns each bare `return` into `return 0`. C++'s `main` may reach its end without a value, but may not `return`
/// without one.
fn add_exit_status(statements: &mut [Stmt]) {
    for statement in statements {
        match statement {
            Stmt::Return(status @ None) => *status = Some(Expr::literal(0)),
            Stmt::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(|body| add_exit_status(body)),
            Stmt::Loop(_, body) | Stmt::Block(_, body) => add_exit_status(body),
            _ => {}
        }
    }
}

impl Emitter<'_> {
    fn entry(&mut self, name: &str) -> Function {
        let callee =
            CallSignature { name: name.into(), receiver: CppReceiver::Free, params: self.passing(self.program.entry) };
        self.function(self.program.entry, &callee)
    }

    pub(super) fn main(&mut self, reachable: &[FunctionId]) -> Function {
        let mut main = Function { result: CppType::named("int"), ..self.entry("main") };
        main.body.pop_if(|last| *last == Stmt::Expr(Expr::name("cout").method("flush", [])));
        add_exit_status(&mut main.body);
        let (mut prints, mut uses_streams) = (false, false);
        for &id in reachable {
            walk_exprs(&self.program.functions[id].body, &mut |expr| {
                prints |= expr.op == ir::Op::Print(PrintStream::Output);
                uses_streams |= matches!(&expr.op, ir::Op::Intrinsic(it) if it.purity == Purity::Streams);
            });
        }
        let untie = Expr::name("cin").method("tie", [Expr::name("nullptr")]);
        let settings = [
            (prints || uses_streams, Expr::call("ios::sync_with_stdio", [Expr::literal(false)])),
            (!self.program.reading_flushes, untie),
        ];
        main.body
            .splice(..0, settings.into_iter().filter(|(is_wanted, _)| *is_wanted).map(|(_, call)| Stmt::Expr(call)));
        cpp::name_locals(&main, &mut self.vars);
        main
    }

    pub(super) fn class(&mut self, signature: &Signature) -> Record {
        let mut method = self.entry(&signature.method);
        let theirs: Vec<CppType> = signature.params.iter().map(|param| CppType::named(param.ty.cpp(""))).collect();
        let result = CppType::named(signature.returns.cpp(""));
        let is_same = |ours: &CppType, theirs: &CppType| ours.to_string() == theirs.to_string();
        // The judge passes a list of `bool` as `vector<bool>` where we use `vector<char>`, and our `char` may be wider
        // than the judge's. If any type differs, the judge's method is a wrapper that converts the values.
        if !is_same(&method.result, &result)
            || !method.params.iter().zip(&theirs).all(|(&ours, theirs)| is_same(&self.vars[ours].ty, theirs))
        {
            method.name = self.names.global(&self.program.functions[self.program.entry].name);
            let inner = std::mem::replace(
                &mut method,
                Function { name: signature.method.clone(), result: result.clone(), ..Function::default() },
            );
            let mut args = Vec::new();
            for ((&ours, theirs), declared) in inner.params.iter().zip(theirs).zip(&signature.params) {
                let ours = self.vars[ours].ty.clone();
                let is_converted = !is_same(&ours, &theirs);
                method.params.push(self.vars.push(Var {
                    name: declared.name.clone(),
                    ty: theirs,
                    is_users: true,
                    ..Var::default()
                }));
                let argument = Expr::from(self.vars.last_idx());
                args.push(if is_converted { converted(argument, declared.ty, ours) } else { argument });
            }
            let answer = self.vars.push(Var { name: "answer".into(), ..Var::default() });
            method.body.push(Stmt::Declare(answer, Some(Expr::call(&inner.name, args))));
            method.body.push(Stmt::Return(Some(converted(answer.into(), signature.returns, result))));
            self.add_function(inner);
        }
        method.receiver = CppReceiver::Mutable;
        cpp::name_locals(&method, &mut self.vars);
        Record { name: signature.class.clone(), is_entry: true, methods: vec![method], ..Record::default() }
    }
}
