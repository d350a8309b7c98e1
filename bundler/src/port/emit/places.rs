//! Emits variables, places and the targets of references.

use super::cpp::{self, CppType, Expr, Var, VarId};
use super::types::{ReferenceForm, is_optional, needs_no_box, template_for};
use super::{FunctionEmitter, LocalStorage};
use crate::port::ir::{self, BinOp, LocalId, LocalOrigin, Op};
use crate::port::simplify::fold;
use crate::port::ty::{Access, Std, Ty};

/// Returns the name to give an unnamed temporary of this type.
fn name_for(ty: &Ty) -> &'static str {
    match ty.peeled() {
        Ty::Bool => "holds",
        Ty::Char => "c",
        Ty::Function(..) => "action",
        Ty::Tuple(_) => "parts",
        ty if ty.is_text() => "text",
        ty if ty.is_model("Option") => "maybe",
        ty if ty.is_model("Result") => "result",
        ty if ty.is_collection() || ty.is_contiguous() => "items",
        _ => "value",
    }
}

impl FunctionEmitter<'_, '_> {
    pub(super) fn new_var(&mut self, local: LocalId, ty: CppType) -> VarId {
        let ir::Local { name, ty: own, origin, .. } = &self.function.locals[local];
        let name = if name.is_empty() { name_for(own) } else { name }.to_owned();
        let is_unread = !self.census[local].is_read() && !self.file.types.has_destructor(own);
        self.file.vars.push(Var { name, ty, is_users: *origin != LocalOrigin::Generated, is_unread, ..Var::default() })
    }

    /// Creates the C++ variable that holds a local's value.
    pub(super) fn variable(&mut self, local: LocalId) -> VarId {
        let ty = self.file.spell(&self.function.locals[local].ty);
        self.variable_as(local, ty)
    }

    pub(super) fn variable_as(&mut self, local: LocalId, ty: CppType) -> VarId {
        let var = self.new_var(local, ty);
        self.storage.insert(local, LocalStorage::Value(var.into()));
        self.implicitly_moved.push(var);
        var
    }

    /// Creates a C++ reference variable for a local that is a Rust reference.
    pub(super) fn alias(&mut self, local: LocalId, ty: CppType) -> VarId {
        let var = self.new_var(local, ty);
        self.storage.insert(local, LocalStorage::Referent(var.into()));
        var
    }

    /// Returns whether a local that has an initialiser can be declared as a C++ reference.
    pub(super) fn can_be_alias(&self, local: LocalId) -> bool {
        let ty = &self.function.locals[local].ty;
        let is_whole_vector = self.file.representation.whole_vectors.contains(&(self.id, local));
        is_whole_vector || (self.file.is_pointer(ty) && !self.census[local].is_mutated)
    }

    /// Emits a place. A place of type `[T]` or `str` is emitted as its owning container or as a view.
    pub(super) fn place(&mut self, place: &ir::Expr) -> Expr {
        let args = &place.args;
        match place.op {
            Op::Local(local) => match self.storage.get(&local).cloned() {
                Some(LocalStorage::Value(code)) => code,
                Some(LocalStorage::Referent(target)) => self.reference_to(target, &place.ty),
                None => self.file.constant(&ir::Constant::Empty, &place.ty),
            },
            Op::Global(global) => Expr::name(self.file.global(global)),
            Op::Field(variant, index) => self.field(&args[0], variant, index),
            Op::Index => self.element(&args[0], &args[1]),
            Op::Subslice => self.subslice(&args[0], &args[1], &args[2]),
            Op::Interior => self.place(&args[0]).member("value"),
            Op::Contents if args[0].ty.is(Std::Rc) || (args[0].ty.is(Std::Box) && !needs_no_box(&place.ty)) => {
                self.place(&args[0]).under(cpp::Op::Prefix("*"))
            }
            Op::Contents => self.place(&args[0]),
            Op::Deref => self.referent(&args[0]),
            _ => self.value(&args[0]),
        }
    }

    fn field(&mut self, whole: &ir::Expr, variant: usize, index: usize) -> Expr {
        if let [parse] = &whole.args[..]
            && whole.op == Op::Temporary
            && parse.is_intrinsic("from_str")
            && whole.ty.argument(0).int().is_some()
        {
            let name = format!("parsed<{}>", self.file.spell(&whole.ty.argument(0)));
            return Expr::call(name, [self.referent(&parse.args[0])]);
        }
        let code = self.place(whole);
        match (&whole.ty, template_for(&whole.ty)) {
            (Ty::Tuple(parts), _) if parts.len() == 2 => code.member(["first", "second"][index]),
            (Ty::Tuple(_), _) => Expr::call(format!("get<{index}>"), [code]),
            (ty, _) if ty.is_dyn() => self.implementor(code, ty, variant),
            (ty, _) if ty.is_infallible() => code,
            (ty, _) if is_optional(ty) && whole.op == Op::Temporary => code.method("value", []),
            (ty, _) if is_optional(ty) => code.under(cpp::Op::Prefix("*")),
            (_, Some("Result")) => code.member(["value", "error"][variant]),
            (_, Some("Range")) => code.member(["start", "end"][index]),
            (_, Some(_)) => code.member("value"),
            (ty, None) => match &self.file.layout(ty).members[variant][index] {
                Some(member) => code.member(member),
                None => self.file.constant(&ir::Constant::Empty, &Ty::unit()),
            },
        }
    }

    fn element(&mut self, items: &ir::Expr, index: &ir::Expr) -> Expr {
        let code = self.place(items);
        if let (Op::Binary(BinOp::Sub), [length, one]) = (&index.op, &index.args[..])
            && length.op == Op::Len
            && length.args[0] == *items
            && one.as_integer() == Some(1)
        {
            return code.method("back", []);
        }
        // The C++ need only match runs that do not panic. In those an index is in range, so its cast to `usize` does
        // not change its value and can be dropped.
        let is_needless =
            index.op == Op::Cast && index.args[0].ty.int().is_some_and(|int| int.bits == 32 || int.bits == 64);
        Expr::new(cpp::Op::Index, [code, self.value(if is_needless { &index.args[0] } else { index }).strip_implicit()])
    }

    fn subslice(&mut self, items: &ir::Expr, start: &ir::Expr, end: &ir::Expr) -> Expr {
        let from = self.value(start).strip_implicit();
        if items.ty != Ty::Str {
            return Expr::call("subslice", [self.place(items), from, self.value(end).strip_implicit()]);
        }
        let mut length = end.clone().binary(BinOp::Sub, start.clone());
        fold(&mut length);
        let is_to_end = end.op == Op::Len && end.args[0] == *items;
        let length = (!is_to_end).then(|| self.value(&length).strip_implicit());
        self.view(items).method("substr", [from].into_iter().chain(length))
    }

    /// Emits a `str` place as a `string_view` or a literal, so that `substr` on it makes no copy.
    pub(super) fn view(&mut self, text: &ir::Expr) -> Expr {
        let is_owned = text.op == Op::Contents || (text.op == Op::Deref && matches!(text.args[0].op, Op::Borrow(_)));
        if is_owned { self.place(text).cast(CppType::named("string_view")) } else { self.place(text) }
    }

    /// Emits the object that a reference or a C++ iterator refers to.
    pub(super) fn referent(&mut self, pointer: &ir::Expr) -> Expr {
        let kind = self.file.reference(&pointer.ty);
        if let Some(LocalStorage::Referent(target)) = pointer.read_local().and_then(|local| self.storage.get(&local)) {
            return target.clone();
        }
        match (&pointer.op, kind) {
            (Op::Borrow(_), _) if !pointer.ty.is_erased() => self.place(&pointer.args[0]),
            (Op::Call(_) | Op::CallClosure | Op::Intrinsic(_), Some(ReferenceForm::Pointer)) => self.call(pointer),
            (Op::Conditional, Some(ReferenceForm::Pointer)) => {
                let parts = [
                    self.condition(&pointer.args[0]),
                    self.referent(&pointer.args[1]),
                    self.referent(&pointer.args[2]),
                ];
                Expr::new(cpp::Op::Conditional, parts)
            }
            (_, Some(ReferenceForm::Pointer) | None) => self.value(pointer).deref(),
            (Op::Constant(_), Some(ReferenceForm::View)) if *pointer.ty.peeled() == Ty::Str => {
                self.value(pointer).strip_implicit()
            }
            (Op::Intrinsic(_), Some(ReferenceForm::View)) => self.value(pointer).strip_implicit(),
            (Op::Copy | Op::Move, _) => self.place(&pointer.args[0]),
            _ => self.value(pointer),
        }
    }

    /// Emits a value of the reference type `ty` that refers to `target`.
    pub(super) fn reference_to(&mut self, target: Expr, ty: &Ty) -> Expr {
        let spelled = self.file.spell(ty);
        match self.file.reference(ty) {
            Some(ReferenceForm::Pointer)
                if matches!(spelled, CppType::Pointer(_)) && ty.access() == Some(Access::Mutable) =>
            {
                target.address()
            }
            Some(ReferenceForm::Pointer) => target.address().implicit(spelled),
            Some(ReferenceForm::Function) => Expr::call("borrowed", [target]).implicit(spelled),
            _ => target.implicit(spelled),
        }
    }
}
