//! Emits calls of functions and closures, and instantiates the C++ templates of library operations.

use super::FunctionEmitter;
use super::cpp::{self, CppReceiver, CppType, Expr, Filling, Sigil};
use super::functions::Passing;
use super::literals::text_literal;
use super::operators::narrowed;
use super::types::{ReferenceForm, int_type, wrapping_type};
use crate::port::ir::{self, Constant, Intrinsic, Op};
use crate::port::simplify::fold;
use crate::port::ty::{Int, Std, Ty};

impl FunctionEmitter<'_, '_> {
    /// Emits a call. If the Rust result is a reference that is stored as a pointer, the C++ expression is the referent,
    /// as when a function returns `T&`.
    pub(super) fn call(&mut self, call: &ir::Expr) -> Expr {
        match &call.op {
            Op::Call(id) => {
                let callee = self.file.callees[id].clone();
                let is_operator = callee.name.starts_with("operator") && !callee.name.ends_with(char::is_alphanumeric);
                let is_method = matches!(callee.receiver, CppReceiver::Const | CppReceiver::Mutable);
                let mut args = Vec::new();
                for (index, (arg, &passing)) in call.args.iter().zip(&callee.params).enumerate() {
                    match (index == 0 && is_method, passing) {
                        (true, _) => args.push(self.object(arg)),
                        (_, Passing::Value) if is_operator => args.push(self.value(arg)),
                        _ => args.extend(self.argument(arg, passing)),
                    }
                }
                if is_method { args.remove(0).method(&callee.name, args) } else { Expr::call(callee.name, args) }
            }
            Op::CallClosure => {
                let callee = self.referent(&call.args[0]);
                let mut args = Vec::new();
                for arg in call.args[1..].iter().filter(|arg| !arg.ty.is_erased()) {
                    args.extend(
                        self.argument(
                            arg,
                            if self.file.is_pointer(&arg.ty) { Passing::Referent } else { Passing::Value },
                        ),
                    );
                }
                callee.called(args)
            }
            Op::Intrinsic(intrinsic) => {
                if intrinsic.name == "read_word" {
                    self.file.helper_parts.extend(extraction_helper(call.args[1].ty.peeled()).map(str::to_owned));
                }
                let code = cpp::parse_expr(intrinsic.template, &mut Filler { body: self, intrinsic, call });
                match &call.ty {
                    Ty::Bool => self.file.truth(code),
                    Ty::Ref(_, target) if **target == Ty::Str => code,
                    ty if self.file.is_pointer(ty) && intrinsic.returns_referent => code,
                    ty if self.file.is_pointer(ty) => code.deref(),
                    ty if intrinsic.returns_referent && self.file.reference(ty) == Some(ReferenceForm::Function) => {
                        self.reference_to(code, ty)
                    }
                    ty if ty.peeled().is_unsized() || ty.signature().is_some() => code.implicit(self.file.spell(ty)),
                    ty if ty.peeled() == &Ty::Bool => code.implicit(self.file.spell(ty)),
                    ty => narrowed(code, ty),
                }
            }
            _ => self.print(call),
        }
    }

    /// Emits the object that a method is called on. A method that takes `self` by value becomes a C++ method that moves
    /// from `*this`, so the caller needs no `move`.
    fn object(&mut self, receiver: &ir::Expr) -> Expr {
        match receiver.op {
            _ if receiver.ty.access().is_some() => self.referent(receiver),
            Op::Move => self.place(&receiver.args[0]),
            _ => self.value(receiver),
        }
    }

    fn argument(&mut self, arg: &ir::Expr, passing: Passing) -> Option<Expr> {
        Some(match passing {
            Passing::Erased => return None,
            Passing::Referent => self.referent(arg),
            Passing::LambdaReferent => self.referent(arg).strip_implicit(),
            Passing::Value | Passing::Lambda => self.value(arg).strip_implicit(),
        })
    }
}

/// Returns the name of the helper that defines `>>` for a type which C++ cannot read by itself.
fn extraction_helper(ty: &Ty) -> Option<&'static str> {
    match ty {
        Ty::Char => Some("read_char"),
        Ty::Std(Std::Vec, parts) => Some(if parts[0] == Ty::Char { "read_chars" } else { "read_bytes" }),
        _ => None,
    }
}

struct Filler<'f, 'b, 'p> {
    body: &'f mut FunctionEmitter<'b, 'p>,
    intrinsic: &'f Intrinsic,
    call: &'f ir::Expr,
}

/// Returns the place that is reached by dereferencing all of a value's outer references.
fn peeled(value: &ir::Expr) -> ir::Expr {
    let mut place = value.clone().with(Op::Temporary);
    while place.ty.access().is_some() {
        place = place.with(Op::Copy);
        fold(&mut place);
        place = place.deref();
        fold(&mut place);
    }
    place
}

impl Filler<'_, '_, '_> {
    /// Emits a string or character search pattern as something that converts to a `string_view`.
    fn pattern(&mut self, pattern: &ir::Expr) -> Expr {
        let place = peeled(pattern);
        match place.args.first().map(|it| &it.op) {
            Some(Op::Constant(Constant::Char(character))) => text_literal(&character.to_string()),
            _ if place.ty == Ty::Char => Expr::call("utf8", [self.body.place(&place).strip_implicit()]),
            _ => self.body.place(&place),
        }
    }

    /// Emits the key for a map or set lookup. Rust accepts a borrowed form such as `&str` for a `String` key, but C++
    /// may need it converted to the key type.
    fn key(&mut self, container: &Ty, key: &ir::Expr) -> Expr {
        let wanted = container.argument(0);
        let mut place = key.clone().deref();
        fold(&mut place);
        if place.ty != wanted && wanted.access().is_some() {
            return self.body.borrow(&place, &wanted);
        }
        let spelled = self.body.file.spell(&wanted);
        let code = self.body.place(&place);
        let is_whole = place.op == Op::Contents && place.args[0].ty == wanted;
        match &wanted {
            _ if place.ty == wanted && wanted.is_scalar() => code.strip_implicit(),
            _ if place.ty == wanted || is_whole => code,
            Ty::Std(Std::String, _) if matches!(container.std(), Some(Std::BTreeMap | Std::BTreeSet)) => code,
            _ if place.ty == Ty::Str => code.cast(spelled),
            Ty::Std(Std::Box, _) if !place.ty.is_unsized() => {
                Expr::call(format!("boxed<{}>", self.body.file.spell(&place.ty)), [code])
            }
            _ => Expr::new(cpp::Op::Construct(spelled), code.ends()),
        }
    }
}

impl Filling for Filler<'_, '_, '_> {
    fn argument(&mut self, sigil: Sigil, index: usize) -> Expr {
        let (arg, receiver) = (&self.call.args[index], self.call.args[0].ty.peeled());
        // Only a parameter that is declared as a reference is emitted as its referent. A generic element that happens
        // to be a reference is passed like any other value.
        let is_by_reference = self.intrinsic.is_by_reference[index];
        let has_erased_params =
            arg.ty.signature().is_some_and(|(params, _)| !params.is_empty() && params.iter().all(Ty::is_erased));
        match sigil {
            _ if has_erased_params && receiver.is_sequence() && receiver.argument(0).is_erased() => {
                Expr::call("ignoring", [self.body.value(arg).strip_implicit()])
            }
            _ if is_by_reference && matches!(arg.ty.peeled().std(), Some(Std::Stdin | Std::InputWords | Std::File)) => {
                self.body.stream(arg)
            }
            Sigil::Key if receiver.is_text() => self.pattern(arg),
            Sigil::Key => self.key(receiver, arg),
            _ if is_by_reference && arg.ty.peeled().is_closure() => self.body.referent(arg).strip_implicit(),
            _ if is_by_reference => self.body.referent(arg),
            _ if sigil == Sigil::Expected || matches!(arg.op, Op::Closure(_)) => self.body.value(arg).strip_implicit(),
            _ => self.body.value(arg),
        }
    }

    fn ty(&mut self, name: &str) -> CppType {
        let bound = |variable: char| self.intrinsic.types.iter().find(|it| it.0 == variable).map(|it| it.1.clone());
        let int = bound('T').and_then(|ty| ty.int()).unwrap_or(Int { bits: 0, is_signed: false, is_size: false });
        match name {
            "@R" => self.body.file.spell(&self.call.ty),
            "@E" => self.body.file.spell_element(&self.call.ty.argument(0)),
            "@U" => int_type(int.unsigned()),
            "@W" => wrapping_type(int),
            "@BITS" => CppType::named(int.bits.to_string()),
            _ => self.body.file.spell(&name.chars().nth(1).and_then(bound).unwrap_or(Ty::Never)),
        }
    }

    fn call(&mut self, name: &str, mut args: Vec<Expr>) -> Expr {
        match (name, &args[..]) {
            ("view", _) => args.remove(0).cast(CppType::named("string_view")),
            ("find_text" | "find_last_text", [_, part]) if part.is_literal() => {
                args.remove(0).method(if name == "find_text" { "find" } else { "rfind" }, args)
            }
            // The `erase_key` helper finds the key and then erases it. A plain `erase` is used instead, except for a
            // `&str` key: before C++23, `erase` takes only the container's own key type.
            ("erase_key", _) if self.call.args[1].ty.argument(0) != Ty::Str => args.remove(0).method("erase", args),
            _ if name.starts_with("copy_of<") => {
                let is_same =
                    |source: &ir::Expr| peeled(source).args.first().is_some_and(|owner| owner.ty == self.call.ty);
                let (source, ty) = (args.remove(0), self.ty("@R"));
                if is_same(&self.call.args[0]) {
                    source.implicit(ty)
                } else {
                    Expr::new(cpp::Op::Construct(ty), [self.end(&source, "begin"), self.end(&source, "end")])
                }
            }
            _ => Expr::call(name, args),
        }
    }

    /// Emits `begin()` or `end()` of a container. The ends of a subslice become offsets from the container's `begin()`,
    /// so that no `Slice` object is needed.
    fn end(&mut self, items: &Expr, name: &str) -> Expr {
        let [callee, whole, start, end] = &items.args[..] else { return items.clone().method(name, []) };
        if *callee != Expr::name("subslice") {
            return items.clone().method(name, []);
        }
        match if name == "begin" { start } else { end } {
            index if index.integer() == Some(0) => self.end(whole, "begin"),
            index if *index == whole.clone().method("size", []) => self.end(whole, "end"),
            index => self.end(whole, "begin").infix("+", index.clone()),
        }
    }
}
