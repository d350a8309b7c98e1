//! Emits trait objects. A `dyn Trait` is a struct with a `kind` tag, a pointer to the value, and a `shared_ptr` that
//! owns the value if it is boxed. A reference to a trait object is the same struct.

use super::FunctionEmitter;
use super::cpp::{self, CppType, Expr, Field};
use crate::port::ir::{self, Constant, Op};
use crate::port::ty::Ty;

/// Returns the fields that follow the `kind` tag in a trait object's struct: the pointer to the value, and its owner.
pub fn dyn_fields() -> [Field; 2] {
    let field = |name: &str, ty| Field { ty, name: name.into(), comments: Vec::new() };
    [
        field("object", CppType::named("void").pointer()),
        field("target", CppType::of("shared_ptr", [CppType::named("void")])),
    ]
}

impl FunctionEmitter<'_, '_> {
    /// Emits the value inside a trait object, downcast to the concrete type that has index `variant`.
    pub(super) fn implementor(&mut self, object: Expr, ty: &Ty, variant: usize) -> Expr {
        let concrete = &self.file.types.variants(ty)[variant][0];
        if concrete.is_erased() {
            return self.file.constant(&Constant::Empty, concrete);
        }
        Expr::call(format!("static_cast<{}*>", self.file.spell(concrete)), [object.member("object")]).deref()
    }

    /// Emits the coercion of a value to a trait object. `ty` is the `dyn Trait` itself, a reference to it, or a box of
    /// it.
    pub(super) fn trait_object(&mut self, value: &ir::Expr, ty: &Ty) -> Expr {
        let object = if ty.is_dyn() { ty.clone() } else { ty.argument(0) };
        let concrete = if ty.access().is_some() { value.ty.argument(0) } else { value.ty.clone() };
        let variant = self.file.types.variants(&object).iter().position(|fields| fields[0] == concrete);
        let layout = self.file.layout(&object);
        let (spelled, kind) = (CppType::named(&layout.name), layout.tags[variant.expect("it was assumed")].clone());
        let address = if concrete.is_erased() {
            Expr::name("nullptr")
        } else if ty.access().is_some() && !self.file.types.is_copied_reference(&value.ty) {
            let pointer = self.value(value).strip_implicit();
            Expr::call(format!("const_cast<{}*>", self.file.spell(&concrete)), [pointer])
        } else {
            return Expr::call(format!("owning<{spelled}>"), [kind, self.value(value)]);
        };
        Expr::new(cpp::Op::Braces(Some(spelled)), [kind, address, Expr::name("nullptr")])
    }

    /// Emits a borrow of a trait object, which is a copy of its struct without the `shared_ptr` that owns the value. A
    /// reborrow keeps that pointer: a shared reference to a small type is a copy of the value, which only the pointer
    /// keeps alive.
    pub(super) fn borrow_object(&mut self, place: &ir::Expr) -> Expr {
        let code = self.place(place);
        if place.op == Op::Deref { code } else { Expr::call("borrowing", [code]) }
    }
}
