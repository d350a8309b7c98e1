//! Emits value expressions. Each result has exactly the C++ type that corresponds to its Rust type.

use super::cpp::{self, CaptureMode, CppType, Expr, Lambda, Stmt};
use super::functions::Passing;
use super::types::{ReferenceForm, is_bool, is_bool_pointer, is_optional, needs_no_box, template_for};
use super::{FunctionEmitter, LocalStorage};
use crate::port::ir::{self, Closure, Op};
use crate::port::ty::{Std, Ty};

/// Returns whether a place is a temporary or a field of one, which C++ moves from without an explicit `move`.
fn is_rvalue(place: &ir::Expr) -> bool {
    place.op == Op::Temporary || (matches!(place.op, Op::Field(..)) && is_rvalue(&place.args[0]))
}

impl FunctionEmitter<'_, '_> {
    pub(super) fn value(&mut self, value: &ir::Expr) -> Expr {
        let (ty, args) = (&value.ty, &value.args);
        match &value.op {
            Op::Constant(constant) => self.file.constant(constant, ty),
            _ if ty.is_erased() => self.file.constant(&ir::Constant::Empty, ty),
            Op::Copy | Op::Clone => self.copy(&args[0]),
            Op::Move if (!self.file.types.owns_heap(ty) && !ty.is_dyn()) || is_rvalue(&args[0]) => self.read(&args[0]),
            Op::Move => {
                let moved = self.place(&args[0]).under(cpp::Op::Move);
                if ty.signature().is_some() { moved.implicit(self.file.spell(ty)) } else { moved }
            }
            Op::Borrow(_) => self.borrow(&args[0], ty),
            Op::Len => self.place(&args[0]).method("size", []),
            Op::IsVariant(_) | Op::Not | Op::Binary(_) | Op::Conditional if *ty == Ty::Bool => {
                let code = self.condition(value);
                self.file.truth(code)
            }
            Op::Not | Op::Negate => self.unary(value),
            Op::Binary(op) => self.arithmetic(*op, &args[0], &args[1]),
            Op::Cast if ty.is_dyn() || (ty.argument(0).is_dyn() && !ty.is(Std::Rc)) => self.trait_object(&args[0], ty),
            Op::Cast => self.cast(&args[0], ty),
            Op::Conditional => {
                Expr::new(cpp::Op::Conditional, [self.condition(&args[0]), self.value(&args[1]), self.value(&args[2])])
            }
            Op::Aggregate(variant) => self.aggregate(ty, *variant, args),
            Op::Closure(closure) => self.lambda(closure, value).implicit(self.file.spell(ty)),
            Op::Concat => self.concat(args),
            _ if self.file.is_pointer(ty) => {
                let target = self.call(value);
                self.reference_to(target, ty)
            }
            _ => self.call(value),
        }
    }

    /// Emits a read of a place, converting where C++ stores another type: a container's `bool` or a string's byte is a
    /// `char`, and a map entry has a `const` key.
    fn read(&mut self, place: &ir::Expr) -> Expr {
        let code = self.place(place);
        let is_element = matches!(place.op, Op::Index | Op::Deref);
        let may_differ = match place.ty.peeled() {
            _ if is_bool(&place.ty) => is_element,
            Ty::Int(_) => place.op == Op::Index && place.args[0].ty == Ty::Str,
            Ty::Tuple(_) => place.op == Op::Deref && place.args[0].ty.is(Std::Cursor),
            _ => false,
        };
        match place.ty.peeled() {
            Ty::Int(_) if may_differ => code.cast(self.file.spell(&place.ty)),
            _ if may_differ && (place.ty.access().is_none() || is_bool(&place.ty)) => {
                code.implicit(self.file.spell(&place.ty))
            }
            _ => code,
        }
    }

    fn copy(&mut self, place: &ir::Expr) -> Expr {
        if self.file.types.owns_heap(&place.ty) {
            self.place(place).implicit(self.file.spell(&place.ty))
        } else {
            self.read(place)
        }
    }

    pub(super) fn borrow(&mut self, place: &ir::Expr, ty: &Ty) -> Expr {
        let is_stored_as_value = |pointer: &ir::Expr| {
            !matches!(pointer.read_local().and_then(|it| self.storage.get(&it)), Some(LocalStorage::Referent(_)))
        };
        match self.file.reference(ty) {
            Some(ReferenceForm::Copy) => self.read(place),
            _ if place.ty.is_dyn() => self.borrow_object(place),
            // A reference to a closure is a `std::function` that refers to it, and a reborrow copies that object.
            // Referring to the `std::function` instead could dangle while the closure is still alive.
            Some(ReferenceForm::Function) if place.op == Op::Deref && is_stored_as_value(&place.args[0]) => {
                self.value(&place.args[0])
            }
            Some(ReferenceForm::Function | ReferenceForm::Pointer) if is_rvalue(place) => {
                let target = self.place(place);
                self.reference_to(
                    Expr::call("lvalue", [if place.ty.is_closure() { target.strip_implicit() } else { target }]),
                    ty,
                )
            }
            Some(ReferenceForm::View) if place.ty == Ty::Str && matches!(place.op, Op::Subslice) => self.place(place),
            _ => {
                let target = self.place(place);
                self.reference_to(target, ty)
            }
        }
    }

    fn aggregate(&mut self, ty: &Ty, variant: usize, args: &[ir::Expr]) -> Expr {
        let spelled = self.file.spell(ty);
        let braces = |parts: Vec<Expr>| Expr::new(cpp::Op::Braces(Some(spelled.clone())), parts);
        match (ty, template_for(ty)) {
            _ if ty.is_infallible() => self.value(&args[0]),
            _ if is_optional(ty) && variant == usize::from(ty.is_model("Option")) => {
                let payload = self.value(&args[0]);
                (if payload.is_literal() && args[0].ty.is_scalar() { payload.strip_implicit() } else { payload })
                    .implicit(spelled)
            }
            _ if is_optional(ty) => Expr::name("nullopt").implicit(spelled),
            (_, Some("Ordering")) => Expr::literal(variant as i8 - 1),
            (_, Some("Result")) if variant == 0 => self.value(&args[0]).implicit(spelled),
            (_, Some("Result")) => {
                let failure = CppType::of("Err", [self.file.spell(&ty.argument(1))]);
                Expr::new(cpp::Op::Braces(Some(failure)), self.parts(args)).implicit(spelled)
            }
            (Ty::Std(Std::Box, _), _) => self.boxed(&args[0]),
            (Ty::Std(Std::Cell, _), _) => braces(self.parts(args)),
            (Ty::Std(..), _)
                if args.iter().any(|it| {
                    self.file.types.owns_heap(&it.ty)
                        && it.any(|it| it.as_local().is_some() || matches!(it.op, Op::Call(_)))
                }) =>
            {
                let name = format!("vector_of<{}>", self.file.spell_element(&args[0].ty));
                Expr::call(name, args.iter().map(|arg| self.value(arg).strip_implicit()).collect::<Vec<_>>())
            }
            (Ty::Array(..), _) => {
                let parts = self.parts(args);
                braces(if parts.iter().any(|it| it.op == cpp::Op::Braces(None)) {
                    vec![Expr::new(cpp::Op::Braces(None), parts)]
                } else {
                    parts
                })
            }
            (Ty::Adt(..), None) => {
                let layout = self.file.layout(ty);
                let kept: Vec<ir::Expr> = args.iter().filter(|arg| !arg.ty.is_erased()).cloned().collect();
                match layout.adt.is_enum {
                    false => braces(
                        self.parts(&kept).into_iter().chain(layout.adt.has_drop.then(|| Expr::literal(true))).collect(),
                    ),
                    true if layout.adt.is_plain() => layout.tags[variant].clone(),
                    true => Expr::call(
                        self.file.variant_constructor(ty, variant),
                        kept.iter().map(|it| self.value(it).strip_implicit()).collect::<Vec<_>>(),
                    ),
                }
            }
            // A `pair` or a `tuple` moves from its arguments only if it can deduce all their types, and a bare `{..}`
            // has none. So if any field owns memory, each braced list keeps its type.
            (Ty::Tuple(_), _) if args.iter().any(|arg| self.file.types.owns_heap(&arg.ty)) => {
                let part = |arg: &ir::Expr| match self.value(arg) {
                    code if arg.ty.peeled().is_scalar() && !code.is_literal() => code,
                    code => code.strip_implicit(),
                };
                braces(args.iter().map(part).collect())
            }
            _ => braces(self.parts(args)),
        }
    }

    /// Emits the elements of a braced list. Braces forbid narrowing conversions, so scalars other than literals keep
    /// their casts.
    fn parts(&mut self, args: &[ir::Expr]) -> Vec<Expr> {
        let part = |arg: &ir::Expr| match self.value(arg) {
            code if arg.ty.peeled().is_scalar() && !code.is_literal() => code,
            code if args.len() == 1 && !matches!(arg.ty, Ty::Tuple(_)) && !arg.ty.is_scalar() => code,
            code => code.bare(),
        };
        args.iter().map(part).collect()
    }

    fn boxed(&mut self, inner: &ir::Expr) -> Expr {
        let (code, spelled) = (self.value(inner), self.file.spell(&inner.ty));
        if needs_no_box(&inner.ty) {
            return code;
        }
        if !self.file.types.owns(&inner.ty, |ty| matches!(ty, Ty::Array(..))) || inner.read_place().is_some() {
            return Expr::call(if inner.ty.is_users() { "boxed".into() } else { format!("boxed<{spelled}>") }, [code]);
        }
        let body = vec![Stmt::Return(Some(code))];
        let borrows = inner.any(|it| it.as_local().is_some());
        let make = Lambda { captures: Vec::new(), borrows, is_mutable: false, params: Vec::new(), result: None, body };
        Expr::call("boxed_from", [Expr::new(cpp::Op::Lambda(Box::new(make)), [])])
    }

    fn lambda(&mut self, closure: &Closure, value: &ir::Expr) -> Expr {
        let outer = std::mem::take(&mut self.implicitly_moved);
        let (mut captures, mut values) = (Vec::new(), Vec::new());
        let (mut borrows, mut is_mutable) = (!closure.free_locals().is_empty(), false);
        for (&capture, arg) in closure.captures.iter().zip(&value.args) {
            if !self.can_be_alias(capture) {
                let (uses, types) = (self.census[capture], self.file.types);
                is_mutable |= uses.is_mutated || uses.is_moved || uses.drops > 0 || types.holds_function(&arg.ty);
                let code = self.value(arg);
                // A capture that is copied or moved from a variable keeps that variable's C++ type. Converting it to
                // the type that stands for its Rust type would turn a lambda into a `std::function`.
                let is_own_type = types.owns_heap(&arg.ty)
                    && uses.stores == 0
                    && arg.read_place().is_some_and(|it| it.as_local().is_some());
                values.push(if is_own_type { code.strip_implicit() } else { code });
                captures.push((self.variable_as(capture, CppType::Auto), CaptureMode::Value));
                continue;
            }
            match self.referent(arg) {
                target if target.var().is_some() || target == Expr::this() => {
                    borrows = true;
                    self.storage.insert(capture, LocalStorage::Referent(target));
                }
                target => {
                    values.push(target);
                    captures.push((self.alias(capture, CppType::Auto), CaptureMode::Reference));
                }
            }
        }
        self.implicitly_moved.clear();
        let (mut params, mut body) = (Vec::new(), Vec::new());
        for &param in &closure.params {
            let ty = &self.function.locals[param].ty;
            let passing = if ty.is_erased() {
                Passing::Erased
            } else if self.file.is_pointer(ty) {
                Passing::Referent
            } else {
                Passing::Value
            };
            params.extend(self.parameter(param, passing, None, &mut body));
            // Containers store each `bool` as a `char`, so a `&mut bool` parameter may be passed a `bool` or a `char`.
            // Its type is left to be deduced.
            if is_bool_pointer(ty)
                && let Some(&var) = params.last()
            {
                self.file.vars[var].ty = CppType::Auto.reference();
            }
        }
        body.extend(self.function_body(&closure.body));
        self.implicitly_moved = outer;
        let result = value.ty.signature().map_or(&Ty::Never, |(_, result)| result);
        let is_test = matches!(
            &body[..],
            [Stmt::Return(Some(Expr { op: cpp::Op::Infix("<" | ">" | "<=" | ">=" | "==" | "!="), .. }))]
        );
        let result = (!result.is_erased() && !is_test).then(|| self.file.spell_passed(result));
        Expr::new(cpp::Op::Lambda(Box::new(Lambda { captures, borrows, is_mutable, params, result, body })), values)
    }
}
