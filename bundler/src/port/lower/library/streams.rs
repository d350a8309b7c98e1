//! Standard input and output, the thread that gives a larger stack, and ways to end.

use super::Call;
use crate::port::code::{Expr, Role, Stmt, quote};
use crate::port::lower::format::Shown;
use crate::port::lower::value::Maybe;
use crate::port::lower::{Alphabet, Lowered, Lowerer, Sight, Stop, Value, refuse};
use crate::port::ty::{Std, Ty, U8, USIZE};

/// What Rust gives a thread that asks for nothing.
const USUAL_STACK: usize = 2 << 20;
/// C++ frames may be larger than Rust's, and pages that are not touched cost nothing.
const STACK_MARGIN: u8 = 2;

impl<'p> Lowerer<'p> {
    pub(super) fn stream_function(&mut self, call: &Call<'_, 'p>) -> Lowered<Option<Value<'p>>> {
        Ok(Some(match call.name {
            "stdin" | "stdout" | "stderr" => Value::nothing(call.result.clone()),
            "read_to_string" if call.arg(0).ty.peeled().is(Std::Stdin) => {
                self.read_text();
                Value::of(call.result.clone(), Expr::noisy_call("read_all", []))
            }
            "spawn" => self.spawned(self.usual_stack(), call.arg(0), call.result)?,
            _ => return Ok(None),
        }))
    }

    fn read_text(&mut self) {
        self.see(Sight::Input);
        self.widen_alphabet(Alphabet::Unicode);
    }

    pub(super) fn stream_method(&mut self, call: &Call<'_, 'p>) -> Lowered<Option<Value<'p>>> {
        let stream = call.receiver();
        let argument = call.arg(1);
        Ok(Some(match (stream.ty.peeled().std(), call.name) {
            (Some(Std::Stdin | Std::Stdout | Std::Stderr), "lock") => Value::nothing(call.result.clone()),
            (Some(Std::Stdin), _) => return self.input_method(call),
            (Some(Std::ThreadBuilder), "stack_size") => argument.typed(call.result.clone()),
            (Some(Std::ThreadBuilder), "name") => {
                self.discard(argument)?;
                stream
            }
            (Some(Std::ThreadBuilder), "spawn") => self.spawned(stream, argument, call.result)?,
            (Some(Std::JoinHandle), "join") => Maybe::some(stream.typed(call.result.argument(0)))
                .failing(Value::nothing(call.result.argument(1)))
                .typed(call.result.clone()),
            (_, "flush") => {
                if let Some(stream) = self.stream_of(&stream.ty) {
                    self.run(quote("$0.flush()", &[&stream]));
                }
                Value::success()
            }
            (Some(Std::Formatter | Std::String), "write_str" | "write_char" | "pad") => {
                if call.name == "pad" {
                    self.see(Sight::OptionsPassedOn);
                }
                let shown = self.shown(argument, &Default::default(), &[])?;
                self.write(stream, vec![shown])?;
                Value::success()
            }
            (Some(Std::Stdout | Std::BufWriter | Std::Stderr | Std::Vec), "write_all" | "write") => {
                let bytes = self.adjusted(argument, &Ty::Slice(U8.into()).shared())?;
                let bytes = if call.name == "write" { self.pin(bytes)? } else { bytes };
                let bytes = self.read(bytes)?.without_view();
                let stream = self.referent(stream)?;
                self.write(stream, vec![Shown::View(Expr::call("text_of", [bytes.clone()]))])?;
                if call.name == "write" {
                    Value::of(call.result.clone(), quote("$0.size()", &[&bytes]))
                } else {
                    Value::success()
                }
            }
            _ => return Ok(None),
        }))
    }

    fn input_method(&mut self, call: &Call<'_, 'p>) -> Lowered<Option<Value<'p>>> {
        self.see(Sight::Input);
        if !matches!(call.name, "bytes" | "read_to_end" | "read_until") {
            self.read_text();
        }
        let source = match call.name {
            "lines" | "bytes" => return Ok(Some(self.input_plan(&call.result.argument(0)).into_value())),
            "by_ref" => return Ok(Some(Value::nothing(call.result.clone()))),
            "read_to_string" | "read_to_end" => {
                let target = self.referent(call.arg(1))?;
                let size = Expr::noisy_call("append_input", [self.read(target)?.written()]);
                return Ok(Some(Value::of(call.result.clone(), size)));
            }
            "read_line" => Expr::noisy_call("read_through", [Expr::literal(r"'\n'")]),
            "read_until" => Expr::noisy_call("read_through", [self.read(call.arg(1))?]),
            _ => return Ok(None),
        };
        let target = self.referent(call.arg(call.args.len() - 1))?;
        let text = self.declare("text", Role::Shared, &Ty::string(), Some(source))?;
        self.write(target, vec![Shown::Owned(text.into())])?;
        Ok(Some(Value::of(call.result.clone(), quote("$0.size()", &[&text.into()]))))
    }

    pub(super) fn usual_stack(&self) -> Value<'p> {
        Value::of(Ty::Std(Std::ThreadBuilder, [].into()), Expr::literal(USUAL_STACK).implicit("size_t"))
    }

    /// The task runs at once, which is one of the orders that Rust allows.
    fn spawned(&mut self, builder: Value<'p>, task: Value<'p>, result: &Ty) -> Lowered<Value<'p>> {
        let ty = task.ty.signature().1;
        let size = self.read(builder.typed(USIZE))?;
        let outcome = if ty.is_erased() {
            Value::nothing(ty.clone())
        } else {
            self.declare("outcome", Role::State, &ty, None).map(|var| self.loaded(var.into(), &ty))?
        };
        let (task, _) = self.held(task)?;
        let lambda = self.lambda(&[], &Ty::unit(), |this, _, _| {
            let value = this.invoke(&task, Vec::new())?;
            this.assign(outcome.clone(), value)
        })?;
        let size = quote("$0 * $1", &[&size, &Expr::literal(STACK_MARGIN)]);
        self.run(Expr::noisy_call("with_stack", [size, lambda.into()]));
        Ok(outcome.typed(result.clone()))
    }

    /// A function of the standard library's that never returns.
    pub fn ending(&mut self, name: &str, mut args: Vec<Value<'p>>) -> Lowered<Value<'p>> {
        match (name, args.pop()) {
            ("exit", Some(status)) => {
                let flush = Stmt::Expr(quote("cout.flush()", &[]));
                if self.frame.statements.iter().rfind(|statement| !statement.is_comment()) != Some(&flush) {
                    self.see(Sight::UnflushedExit);
                }
                let status = self.read(status)?;
                self.emit(Stmt::Halt(Expr::noisy_call("exit", [status])));
                Err(Stop::Diverged)
            }
            ("abort" | "unreachable_unchecked" | "panic_any" | "resume_unwind", _) => self.halt(),
            _ => refuse(format!("this call of `{name}`, which never returns"), "use `panic!` or `std::process::exit`"),
        }
    }
}
