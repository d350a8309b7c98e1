//! The start of the program: `main`, or the class that the judge calls.

use super::jumps::Destination;
use super::{Lowered, Lowerer, Sight, Value, at, refuse};
use crate::port::code::{Definition, Expr, Function, Op, Receiver, Record, Role, Stmt, VarId, quote};
use crate::port::probe::InstanceId;
use crate::port::syntax::Pattern;
use crate::port::ty::{I32, Std, Ty, U8};
use crate::problem::signature::{Scalar, Signature, Type};

/// What the program may not do both of, with the refusal of the second and its advice.
const CONFLICTS: [(Sight, Sight, &str, &str); 3] = [
    (
        Sight::BufferedOutput,
        Sight::Print,
        "printing beside a `BufWriter`, which changes the order of the output",
        "send everything through one of the two",
    ),
    (
        Sight::BufferedOutput,
        Sight::UnflushedExit,
        "an `exit` that may lose what a `BufWriter` holds",
        "flush it just before",
    ),
    (
        Sight::OptionsPassedOn,
        Sight::OptionsOnUsersType,
        "a width or a precision for a type whose `fmt` may pass it on",
        "format the value to a `String` first, or give the options inside its `fmt`",
    ),
];

fn rust_type(ty: Type) -> Ty {
    let scalar = match ty.scalar {
        Scalar::Int => I32,
        Scalar::Long => Ty::primitive("i64").unwrap_or(I32),
        Scalar::Double => Ty::F64,
        Scalar::Char => Ty::Char,
        Scalar::Bool => Ty::Bool,
        Scalar::String => Ty::string(),
    };
    if ty.is_list { scalar.inside(Std::Vec) } else { scalar }
}

/// A parameter or a result as another C++ type. A list is converted element by element.
fn rebuilt(code: Expr, declared: Type, spelled: String) -> Expr {
    if declared.is_list { Expr::new(Op::Construct(spelled), code.ends()) } else { code.cast(spelled) }
}

impl<'p> Lowerer<'p> {
    pub(super) fn whole(&mut self, root: InstanceId, signature: Option<&Signature>) -> Lowered<()> {
        let entry = match signature {
            Some(signature) => self.class(root, signature).map(Definition::Record),
            None => self.main(root).map(Definition::Function),
        };
        let mut entry = at(self.facts.instances[root].function.span.start, entry)?;
        self.write_required()?;
        for (first, second, what, help) in CONFLICTS {
            if let Some(&offset) = self.sights.get(&second).filter(|_| self.has_seen(first)) {
                return at(offset, refuse(what, help));
            }
        }
        if let Definition::Function(main) = &mut entry {
            main.body.splice(..0, self.stream_settings());
        }
        self.definitions.push(entry);
        Ok(())
    }

    /// Unless Rust buffers its output, reading still flushes it, which an interactive problem needs.
    fn stream_settings(&self) -> Vec<Stmt> {
        let uses_streams = [Sight::Input, Sight::Print, Sight::BufferedOutput].into_iter().any(|it| self.has_seen(it));
        let is_untied = self.has_seen(Sight::Input) && self.has_seen(Sight::BufferedOutput);
        let settings = [(uses_streams, "ios::sync_with_stdio(false)"), (is_untied, "cin.tie(nullptr)")];
        settings.into_iter().filter(|(is_wanted, _)| *is_wanted).map(|(_, call)| Stmt::Expr(quote(call, &[]))).collect()
    }

    fn main(&mut self, root: InstanceId) -> Lowered<Function> {
        let instance = &self.facts.instances[root];
        let is_inlined =
            !self.lessons.root_is_called && (instance.result.is_erased() || instance.result.is(Std::ExitCode));
        let mut main = Function { name: "main".into(), result: "int".into(), ..Function::default() };
        if is_inlined {
            (self.inlined_root, main.comments) = (Some(root), instance.function.comments.clone());
        }
        main.body =
            self.in_frame(instance, if is_inlined { &instance.result } else { &I32 }, |this, destination| {
                if is_inlined {
                    return this.send(&instance.function.body, destination);
                }
                let result = this.call_instance(root, Vec::new())?;
                let status = this.exit_status(result)?;
                this.put(status, destination)
            })?;
        give_status(&mut main.body);
        main.finish(&mut self.vars);
        Ok(main)
    }

    fn exit_status(&mut self, result: Value<'p>) -> Lowered<Value<'p>> {
        if result.ty.is(Std::Result) {
            let maybe = self.opened(result)?;
            let success = |this: &mut Self| {
                let value = this.payload(maybe.clone())?;
                this.exit_status(value)
            };
            return self.chosen(&I32, maybe.condition.clone(), success, |this| this.integer(1, &I32));
        }
        if result.ty.is(Std::ExitCode) {
            return Ok(result.typed(I32));
        }
        self.discard(result)?;
        self.integer(0, &I32)
    }

    fn class(&mut self, root: InstanceId, signature: &Signature) -> Lowered<Record> {
        let instance = &self.facts.instances[root];
        let answer = rust_type(signature.returns);
        self.globals.take(&signature.class);
        let name = signature.method.clone();
        let result = signature.returns.cpp("");
        let is_inlined = !self.lessons.root_is_called && instance.result == answer && self.spell(&answer)? == result;
        let mut method = Function { name, result, receiver: Receiver::Mutable, ..Function::default() };
        if is_inlined {
            (self.inlined_root, method.comments) = (Some(root), instance.function.comments.clone());
        }
        let mut params = Vec::new();
        method.body = self.in_frame(instance, &answer, |this, destination| {
            let mut args = Vec::new();
            for ((declared, param), ty) in signature.params.iter().zip(&instance.function.params).zip(&instance.params)
            {
                let var = this.variable(
                    param.pattern.name().unwrap_or(&declared.name),
                    Role::Named,
                    &rust_type(declared.ty),
                )?;
                params.push(var);
                let owned = this.in_rusts_form(var, declared.ty)?;
                let arg = this.lent_as(owned, ty)?;
                if is_inlined { this.receive_from_judge(&param.pattern, arg)? } else { args.push(arg) }
            }
            if is_inlined {
                return this.send(&instance.function.body, destination);
            }
            let value = this.call_instance(root, args)?;
            this.answer_with(value, signature.returns, destination)
        })?;
        method.params = params;
        method.finish(&mut self.vars);
        Ok(Record { name: signature.class.clone(), is_entry: true, methods: vec![method], ..Record::default() })
    }

    /// Gives the parameter the judge's type, which differs from ours for `bool` and may for `char`.
    fn in_rusts_form(&mut self, var: VarId, declared: Type) -> Lowered<Value<'p>> {
        let ty = rust_type(declared);
        let ours = std::mem::replace(&mut self.vars[var].ty, declared.cpp(""));
        if ours == declared.cpp("") {
            return Ok(Value::place(ty, var));
        }
        let name = std::mem::replace(&mut self.vars[var].name, "given".into());
        let own = self.declare(&name, Role::Named, &ty, Some(rebuilt(var.into(), declared, ours)))?;
        Ok(Value::place(ty, own))
    }

    /// As the tests hand it to the Rust.
    fn lent_as(&mut self, owned: Value<'p>, ty: &Ty) -> Lowered<Value<'p>> {
        let wanted = ty.peeled();
        if owned.ty.is_text() && *wanted == Ty::Slice(U8.into()) {
            return Ok(Value::of(ty.clone(), Expr::call("bytes_of", [self.read(owned)?])));
        }
        if wanted.is_contiguous() && wanted.argument(0) != owned.ty.argument(0) {
            let views = wanted.argument(0).inside(Std::Vec);
            let texts = self.read(owned)?;
            let code = Expr::new(Op::Construct(self.spell(&views)?), texts.ends());
            let var = self.declare("views", Role::Named, &views, Some(code))?;
            return self.adjusted(Value::place(views, var), ty);
        }
        self.adjusted(owned, ty)
    }

    fn receive_from_judge(&mut self, pattern: &'p Pattern, arg: Value<'p>) -> Lowered<()> {
        let is_view = matches!(arg.ty, Ty::Ref(..));
        let is_repointed = is_view && pattern.binding().is_some_and(|binding| binding.is_mutable);
        if is_repointed { self.bind(pattern, arg) } else { self.receive(pattern, arg) }
    }

    fn answer_with(&mut self, value: Value<'p>, declared: Type, destination: &Destination) -> Lowered<()> {
        let ours = self.spell(&value.ty)?;
        let theirs = declared.cpp("");
        if ours == theirs {
            return self.put(value, destination);
        }
        let code = self.pinned_code("answer", value)?;
        self.emit(Stmt::Return(Some(rebuilt(code, declared, theirs))));
        Ok(())
    }
}

/// `main` may end without a value, but may not return without one.
fn give_status(statements: &mut [Stmt]) {
    for statement in statements {
        if *statement == Stmt::Return(None) {
            *statement = Stmt::Return(Some(Expr::literal(0)));
        }
        for body in statement.bodies_mut() {
            give_status(body);
        }
    }
}
