//! Records the fields of structs and enums, and computes the type properties that depend on them.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::port::syntax::CommentLines;
use crate::port::ty::{Access, Std, Ty, U8};

/// A struct with more fields than this is passed by reference instead of being copied.
const MOST_SMALL_FIELDS: usize = 6;

#[derive(Default)]
pub struct Types {
    pub adts: FxHashMap<Ty, Rc<Adt>>,
    /// Whether the program can observe the reference count of an `Rc`.
    pub counts_owners: bool,
    /// The types that the program's raw pointers point to.
    pub pointees: FxHashSet<Ty>,
    /// Whether the program uses interior mutability or raw pointers.
    pub has_shared_memory: bool,
    properties: RefCell<FxHashMap<Ty, Properties>>,
}

/// The definition of a struct or an enum. A struct is represented with one variant.
pub struct Adt {
    /// The type's name, extended if need be to distinguish it from other instances of the same generic type.
    pub name: String,
    pub comments: CommentLines,
    pub is_enum: bool,
    pub variants: Vec<Variant>,
    /// Whether the user implemented `Drop` for the type. If so, its C++ struct has a drop flag, which a move clears so
    /// that `drop` does not run on the moved-from value.
    pub has_drop: bool,
}

pub struct Variant {
    pub name: String,
    pub comments: CommentLines,
    pub discriminant: Option<i128>,
    pub fields: Vec<Field>,
}

pub struct Field {
    /// The field's name, or its index in a tuple struct.
    pub name: String,
    pub comments: CommentLines,
    pub ty: Ty,
}

/// An operation that C++ operators and containers may require a type to support.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ability {
    Equality,
    Order,
    Hash,
}

#[derive(Clone, Copy)]
struct Properties {
    owns_heap: bool,
    is_small: bool,
    borrows: Option<Access>,
    owns_collection: bool,
    has_destructor: bool,
    has_drop_glue: bool,
    owns_cell: bool,
    reaches_shared_memory: bool,
}

impl Adt {
    /// Returns whether the type is an enum none of whose variants has fields.
    pub fn is_plain(&self) -> bool {
        self.is_enum && self.variants.iter().all(|variant| variant.fields.is_empty())
    }
}

impl Types {
    /// Records the definition of a type. Cached properties are discarded, since those of types that contain it may
    /// change.
    pub fn define(&mut self, ty: Ty, adt: Adt) {
        self.adts.insert(ty, Rc::new(adt));
        self.properties.get_mut().clear();
    }

    /// Returns the field types of each variant. A tuple has one variant, and any other type but a struct or an enum has
    /// none.
    pub fn variants(&self, ty: &Ty) -> Vec<Vec<Ty>> {
        match (ty, self.adts.get(ty)) {
            (Ty::Tuple(parts), _) => vec![parts.to_vec()],
            (_, Some(adt)) => {
                adt.variants.iter().map(|it| it.fields.iter().map(|it| it.ty.clone()).collect()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Returns the field types of a struct or an enum. For any other type, returns the types that it contains or refers
    /// to.
    pub fn components(&self, ty: &Ty) -> Vec<Ty> {
        match ty {
            // Until a struct or an enum is defined, its generic arguments are the best guess at what it contains.
            Ty::Adt(..) if self.adts.contains_key(ty) => self.variants(ty).concat(),
            Ty::Std(Std::PhantomData, _) => Vec::new(),
            _ => ty.parts().to_vec(),
        }
    }

    /// Searches a type and the types inside it, and returns whether `verdict` gives `Some(true)` for any. `Some(false)`
    /// skips a type's components, and `None` descends into them.
    pub fn holds(&self, ty: &Ty, verdict: impl Fn(&Ty) -> Option<bool>) -> bool {
        let mut pending = vec![ty.clone()];
        let mut seen = FxHashSet::default();
        while let Some(ty) = pending.pop() {
            match verdict(&ty) {
                Some(true) => return true,
                None if seen.insert(ty.clone()) => pending.extend(self.components(&ty)),
                _ => {}
            }
        }
        false
    }

    pub fn is_recursive(&self, ty: &Ty) -> bool {
        let holds_it = |part: &Ty| self.holds(part, |inner| (inner == ty).then_some(true));
        ty.is_users() && self.components(ty).iter().any(holds_it)
    }

    pub fn holds_recursive(&self, ty: &Ty) -> bool {
        self.holds(ty, |ty| self.is_recursive(ty).then_some(true))
    }

    pub fn holds_function(&self, ty: &Ty) -> bool {
        self.holds(ty, |ty| matches!(ty, Ty::Function(..)).then_some(true))
    }

    /// Returns whether a C++ move of the type differs from a copy, as it does for a type that owns heap memory.
    pub fn owns_heap(&self, ty: &Ty) -> bool {
        !ty.is_scalar() && self.properties(ty).owns_heap
    }

    /// Returns whether a shared reference to the type is represented as a copy of the value. That is sound because such
    /// a type has no interior mutability.
    pub fn is_small(&self, ty: &Ty) -> bool {
        ty.is_scalar() || self.properties(ty).is_small
    }

    /// Returns the strongest access to other memory that a value of the type gives, or `None` if it holds no
    /// references.
    pub fn borrows(&self, ty: &Ty) -> Option<Access> {
        if ty.is_scalar() { None } else { self.properties(ty).borrows }
    }

    /// Returns whether the type owns a collection, which may be so large that it matters when its memory is freed.
    pub fn owns_collection(&self, ty: &Ty) -> bool {
        !ty.is_scalar() && self.properties(ty).owns_collection
    }

    /// Returns whether the type's C++ destructor has a visible effect, so that a value must be destroyed exactly where
    /// Rust drops it.
    pub fn has_destructor(&self, ty: &Ty) -> bool {
        !ty.is_scalar() && self.properties(ty).has_destructor
    }

    /// Returns whether dropping the type runs code, such as a `Drop` impl. The IR calls that code explicitly, and the
    /// C++ destructor only frees memory.
    pub fn has_drop_glue(&self, ty: &Ty) -> bool {
        !ty.is_scalar() && self.properties(ty).has_drop_glue
    }

    /// Returns whether the IR needs an explicit statement wherever the type is dropped: to run its drop glue, or to
    /// release an `Rc` whose count the program can observe.
    pub fn needs_drop(&self, ty: &Ty) -> bool {
        self.has_drop_glue(ty) || (self.counts_owners && self.drops(ty, |ty| ty.is(Std::Rc)))
    }

    /// Returns whether the type has interior mutability, so that it may change behind a shared reference.
    pub fn owns_cell(&self, ty: &Ty) -> bool {
        !ty.is_scalar() && self.properties(ty).owns_cell
    }

    /// Returns whether a cell or the target of a raw pointer may be reachable from a value of the type.
    pub fn reaches_shared_memory(&self, ty: &Ty) -> bool {
        self.has_shared_memory && !ty.is_scalar() && self.properties(ty).reaches_shared_memory
    }

    /// Returns whether part of a value of the type may be accessed without a reference to that value, because it
    /// contains a cell or something that a raw pointer may point to.
    pub fn is_exposed(&self, ty: &Ty) -> bool {
        let is_target = |ty: &Ty| self.pointees.contains(ty) || (ty.is_text() && self.pointees.contains(&U8));
        self.owns_cell(ty) || (!self.pointees.is_empty() && self.owns(ty, is_target))
    }

    /// Returns whether dropping a value of the type also drops a value whose type satisfies `test`.
    fn drops(&self, ty: &Ty, test: impl Fn(&Ty) -> bool) -> bool {
        self.holds(ty, |ty| {
            let is_inert = ty.is(Std::Weak) || ty.is_model("ManuallyDrop") || ty.is_model("MaybeUninit");
            if is_inert || ty.pointee().is_some() { Some(false) } else { test(ty).then_some(true) }
        })
    }

    /// Returns whether the type is a shared reference that is represented as a copy of its target.
    pub fn is_copied_reference(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Ref(Access::Shared, target) if self.is_small(target))
    }

    /// Returns whether the type, or any type that it owns rather than refers to, satisfies `test`.
    pub fn owns(&self, ty: &Ty, test: impl Fn(&Ty) -> bool) -> bool {
        self.holds(
            ty,
            |ty| if ty.pointee().is_some() || ty.is_erased() { Some(false) } else { test(ty).then_some(true) },
        )
    }

    fn properties(&self, ty: &Ty) -> Properties {
        if let Some(known) = self.properties.borrow().get(ty) {
            return *known;
        }
        let has_drop = |ty: &Ty| {
            matches!(ty.model_name(), Some("Buffered" | "PeekMut")) || self.adts.get(ty).is_some_and(|adt| adt.has_drop)
        };
        let has_drop_glue = self.drops(ty, has_drop);
        let has_destructor = self.owns(ty, |ty| ty.is(Std::BufWriter) || (self.counts_owners && ty.is(Std::Rc)));
        let owns_collection = self.owns(ty, |ty| ty.is_collection() || matches!(ty, Ty::Slice(_)));
        let is_on_heap = |ty: &Ty| {
            matches!(ty, Ty::Function(..) | Ty::Std(Std::String | Std::Box | Std::Rc | Std::Weak, _)) || has_drop(ty)
        };
        let owns_heap = has_destructor || (owns_collection && !ty.is_unsized()) || self.owns(ty, is_on_heap);
        let owns_cell = self.owns(ty, |ty| ty.is(Std::Cell));
        let is_large = |ty: &Ty| {
            let has_many_fields = self.components(ty).len() > MOST_SMALL_FIELDS;
            matches!(ty, Ty::Array(..) | Ty::Str | Ty::Slice(_))
                || has_many_fields
                || ty.is_dyn()
                || self.is_recursive(ty)
        };
        // Cells and raw pointers reach memory that other code may write. A closure's type does not show what it
        // captures, so any closure may hold one of them.
        let is_shared = |ty: &Ty| matches!(ty, Ty::Std(Std::Cell | Std::Pointer, _) | Ty::Function(..));
        let found = Properties {
            owns_heap,
            is_small: !owns_heap && !owns_cell && !self.owns(ty, is_large),
            borrows: None,
            owns_collection,
            has_destructor,
            has_drop_glue,
            owns_cell,
            reaches_shared_memory: self.holds(ty, |ty| is_shared(ty).then_some(true)),
        };
        // A type may contain a reference to itself, so `find_borrows` may ask for these properties again. A
        // conservative entry is cached first to end that recursion.
        self.properties.borrow_mut().insert(ty.clone(), Properties { borrows: Some(Access::Mutable), ..found });
        let found = Properties { borrows: self.find_borrows(ty), ..found };
        self.properties.borrow_mut().insert(ty.clone(), found);
        found
    }

    fn find_borrows(&self, ty: &Ty) -> Option<Access> {
        let can_write = |ty: &Ty| match ty {
            _ if ty.is_erased() => Some(false),
            Ty::Ref(Access::Mutable, _) | Ty::Function(..) => Some(true),
            Ty::Ref(..) => Some(false),
            _ => None,
        };
        let can_read = |ty: &Ty| match ty {
            _ if ty.is_erased() => Some(false),
            Ty::Ref(Access::Shared, target) if self.is_small(target) => None,
            Ty::Ref(..) => Some(true),
            _ => None,
        };
        let is_shared = |ty: &Ty| matches!(ty.std(), Some(Std::Cell | Std::Pointer)).then_some(true);
        if self.holds(ty, can_write) || self.holds(ty, is_shared) {
            Some(Access::Mutable)
        } else {
            self.holds(ty, can_read).then_some(Access::Shared)
        }
    }
}
