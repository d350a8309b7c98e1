//! Builds closures, functions that are used as values, and calls of both.

use super::control::ExitRoute;
use super::expectation::Expectation;
use super::{BuildResult, IrBuilder, Observation, Operand, Place, VariableSlot, refuse};
use crate::port::ir::{Block, Closure, Expr, LocalId, LocalOrigin, Op, Stmt, walk_exprs, walk_exprs_mut};
use crate::port::probe::{Callee, Capture};
use crate::port::syntax::{self, ExprPath, Id};
use crate::port::ty::{Access, Callable, Ty};

/// A place that a closure captures by value, and the name of the closure's copy.
type OwnedCapture = (Place, String);

fn occurrences(body: &Block, needle: &Expr) -> usize {
    let mut count = 0;
    walk_exprs(body, &mut |expr| count += usize::from(expr == needle));
    count
}

fn may_write(block: &[Stmt]) -> bool {
    let mut writes = false;
    for statement in block {
        statement.walk(&mut |inner| writes |= matches!(inner, Stmt::Assign(..)));
    }
    walk_exprs(block, &mut |expr| writes |= matches!(expr.op, Op::Call(_) | Op::CallClosure | Op::Intrinsic(_)));
    writes
}

/// Returns the last reference that is dereferenced on the way to the place, such as `*a` for `(**a).b`.
fn last_pointer(place: &Expr) -> Option<&Expr> {
    match place.base().op {
        Op::Deref => place.base().args[0].read_place(),
        _ => None,
    }
}

impl<'p> IrBuilder<'p> {
    pub(super) fn closure(&mut self, id: Id, closure: &'p syntax::Closure) -> BuildResult<Operand> {
        let is_spawned = self.draft.spawned_closure == Some(id);
        let captures = self.instance().map(|instance| instance.captures.get(&id));
        if let Some(None) = captures {
            // The closure is never called, so rustc compiled no body for it, and an empty value can stand for it.
            return Ok(Operand(Expr::empty(Ty::Function(Callable::Closure, [].into(), Ty::Never.into()))));
        }
        if captures == Some(Some(&None)) && !closure.captures.is_empty() {
            return refuse("a closure whose captures this rustc does not list", "use another version of Rust");
        }
        let mut typed = |id: Id, written: &Option<String>| match self.instance() {
            Some(_) => self.probed(id).map(|ty| ty.unwrap_or(Ty::Never)),
            None => self.written_type(written.as_deref().unwrap_or("()")),
        };
        let types = closure.params.iter().map(|param| typed(param.id, &param.ty)).collect::<BuildResult<Vec<Ty>>>()?;
        let result = typed(id, &closure.result)?;
        let (params, body) = self.closure_body(&result, |this, returns| {
            let params = this.parameters(closure.params.iter().map(|param| &param.pattern).zip(&types))?;
            this.note_outermost_operands(&closure.body);
            Ok((params, this.leave_with(Some(&closure.body), returns)))
        })?;
        let mut owned = Vec::new();
        for capture in captures.flatten().and_then(Option::as_deref).unwrap_or_default() {
            owned.extend(self.owned_capture(capture, closure, &body)?);
        }
        if captures.is_none() && closure.is_move {
            owned.extend(closure.captures.iter().filter_map(|(id, name)| Some((self.place_of(*id)?, name.clone()))));
        }
        if owned.iter().any(|(place, _)| self.is_cloned_by_hand(place.ty())) {
            self.observe(Observation::CaptureClonedByHand);
        }
        if let Some((place, _)) = owned.iter().find(|(place, _)| self.types.needs_drop(place.ty()) && !is_spawned) {
            let what = format!("a closure that owns a `{}`, whose end has an effect", place.ty());
            return refuse(what, "let the closure borrow it, or pass it as an argument");
        }
        self.make_closure(owned, params, body, Ty::Function(Callable::Closure, types.into(), result.into()))
    }

    /// Builds a closure's parameters and body, apart from the enclosing block. `build` returns the parameters, and the
    /// outcome of building the body.
    fn closure_body(
        &mut self,
        result: &Ty,
        build: impl FnOnce(&mut Self, &ExitRoute) -> BuildResult<(Vec<LocalId>, BuildResult<()>)>,
    ) -> BuildResult<(Vec<LocalId>, Block)> {
        let returns = ExitRoute::returning(result);
        let outer = (std::mem::replace(&mut self.frame_mut().returns, returns.clone()), self.draft.hoisted.take());
        let was_flushed = std::mem::take(&mut self.draft.is_flushed);
        let mut params = Vec::new();
        let outcome = self.buffered(|this| {
            let end;
            (params, end) = build(this, &returns)?;
            end
        });
        (self.frame_mut().returns, self.draft.hoisted) = outer;
        self.draft.is_flushed = was_flushed;
        Ok((params, outcome?.0))
    }

    fn place_of(&self, id: Id) -> Option<Place> {
        if let Some(VariableSlot::Place(place)) = self.frame().slots.get(&id) { Some(place.clone()) } else { None }
    }

    /// Returns what the C++ closure must own for one capture that rustc reported. A borrowed variable needs nothing,
    /// since the lambda captures it by reference. But `|| *count + 1` borrows only the target of the reference `count`,
    /// and may outlive that variable, so the closure owns a copy of the reference.
    fn owned_capture(
        &mut self,
        capture: &Capture,
        closure: &syntax::Closure,
        body: &Block,
    ) -> BuildResult<Option<OwnedCapture>> {
        let starts_path = |name: &str| capture.path == name || capture.path.starts_with(&format!("{name}__"));
        // A variable that only a panic's message mentions needs no capture, since the translation leaves that message
        // out.
        if capture.is_borrowed && !closure.captures.iter().any(|it| starts_path(&it.1)) {
            return Ok(None);
        }
        // rustc names the captures of the variable `a__b` and of the field `a.b` alike, so a name with two readings is
        // refused.
        let [(id, name)] = closure.captures.iter().filter(|it| starts_path(&it.1)).collect::<Vec<_>>()[..] else {
            return refuse(
                format!("this closure's capture of `{}`", capture.path),
                "rename it, or pass it as an argument",
            );
        };
        let Some(mut place) = self.place_of(*id) else { return Ok(None) };
        let mut name = name.as_str();
        for field in capture.path[name.len()..].split("__").skip(1) {
            place = self.field_by_name(place, field, Access::Shared)?;
            name = if field.starts_with(char::is_numeric) { name } else { field };
        }
        if !capture.is_borrowed {
            return Ok((!place.ty().is_erased()).then(|| (place, name.to_owned())));
        }
        while place.ty().access().is_some() && !place.ty().is_erased() {
            let uses = occurrences(body, &place.0);
            if uses == 0 || uses > occurrences(body, &place.0.clone().with(Op::Copy)) {
                break;
            }
            place = place.deref();
        }
        let pointer = last_pointer(&place.0).map(|pointer| Place(pointer.clone()));
        let local = pointer.as_ref().and_then(|pointer| pointer.0.as_local());
        let name = local.map_or(name, |local| &self.draft.function.locals[local].name).to_owned();
        Ok(pointer.map(|pointer| (pointer, name)))
    }

    /// Makes the closure value: moves each owned place into a capture, and rewrites the body to use that capture.
    fn make_closure(
        &mut self,
        mut owned: Vec<OwnedCapture>,
        params: Vec<LocalId>,
        mut body: Block,
        ty: Ty,
    ) -> BuildResult<Operand> {
        // Longer places are rewritten first: once `a` is replaced in the body, `*a.b` could no longer be found there.
        owned.sort_by_key(|(place, _)| std::cmp::Reverse(depth_of(&place.0)));
        let (mut captures, mut args) = (Vec::new(), Vec::new());
        for (index, (place, name)) in owned.iter().enumerate() {
            if owned[..index].iter().any(|(earlier, _)| earlier.0 == place.0) {
                continue;
            }
            let (local, inside) = self.new_local(name, place.ty(), LocalOrigin::Parameter)?;
            walk_exprs_mut(&mut body, &mut |expr| {
                if *expr == place.0 {
                    *expr = inside.0.clone();
                }
            });
            captures.push(local);
            args.push(self.copy_or_move(place.clone())?.0);
        }
        self.evaluate(Expr::new(Op::Closure(Box::new(Closure { captures, params, body })), ty, args))
    }

    /// Wraps a function or a constructor that is used as a value, as in `map(Some)`, in a closure that calls it.
    pub(super) fn function_value(&mut self, callee: &'p Callee, path: &'p ExprPath, ty: &Ty) -> BuildResult<Operand> {
        let Some((types, result)) = ty.signature() else { return refuse("this use of a function", "call it") };
        let (params, body) = self.closure_body(result, |this, returns| {
            let (mut params, mut args) = (Vec::new(), Vec::new());
            for ty in types {
                let (local, place) = this.new_local("", ty, LocalOrigin::Generated)?;
                params.push(local);
                args.push(this.copy_or_move(place)?);
            }
            let value = match callee {
                Callee::User(instance) => this.call_instance(*instance, args),
                _ if !path.is_function => this.construct(&path.name, args, Some(result)),
                _ => this.call_standard(callee, args, Expectation::exactly(result)),
            };
            Ok((params, value.and_then(|value| this.leave(value, returns))))
        })?;
        let closure = Ty::Function(Callable::Closure, types.into(), result.clone().into());
        let value = self.make_closure(Vec::new(), params, body, closure)?;
        self.coerce(value, ty)
    }

    /// Borrows the closure or function that a call expression calls. A function pointer is copied first if the
    /// arguments may assign another function to its place, since Rust reads it before them.
    pub(super) fn borrow_callee(&mut self, mut callee: Place, arguments: &[Stmt]) -> BuildResult<Operand> {
        let mut access = Access::Mutable;
        while !matches!(callee.ty(), Ty::Function(..)) {
            if callee.ty().access() == Some(Access::Shared) {
                access = Access::Shared;
            }
            let what = format!("a call of a `{}`", callee.ty());
            callee =
                self.autoderef(callee, access)?.map_or_else(|| refuse(what, "call a closure or a function"), Ok)?;
        }
        if matches!(callee.ty(), Ty::Function(Callable::Pointer, ..)) && may_write(arguments) {
            callee = self.copy_or_move(callee).and_then(|pointer| self.temporary(pointer))?;
        }
        self.borrow(callee, access)
    }

    pub(super) fn call_closure(&mut self, callee: Operand, args: Vec<Operand>) -> BuildResult<Operand> {
        let ty = callee.ty().clone();
        let Some((params, result)) = ty.signature().filter(|(params, _)| params.len() == args.len()) else {
            return refuse("a closure that is never called", "remove it");
        };
        let mut values = vec![callee.0];
        for (arg, ty) in args.into_iter().zip(params) {
            values.push(self.coerce(arg, ty)?.0);
        }
        self.draft.is_flushed = false;
        self.evaluate(Expr::new(Op::CallClosure, result.clone(), values))
    }
}

fn depth_of(expr: &Expr) -> usize {
    let mut count = 0;
    expr.walk(&mut |node| count += usize::from(node.is_place()));
    count
}
