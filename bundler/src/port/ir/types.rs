//! The fields of structs and enums, and what follows from them.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::port::syntax::Comments;
use crate::port::ty::{Access, Std, Ty, U8};

/// A struct with more is passed by reference.
const MOST_SMALL_FIELDS: usize = 6;

#[derive(Default)]
pub struct Types {
    pub adts: FxHashMap<Ty, Rc<Adt>>,
    /// Whether the program can tell how many owners an `Rc` has.
    pub counts_owners: bool,
    /// What the program has raw pointers to.
    pub pointees: FxHashSet<Ty>,
    /// Whether the program has a cell or a raw pointer.
    pub has_shared_memory: bool,
    properties: RefCell<FxHashMap<Ty, Properties>>,
}

/// A struct, which has one variant, or an enum.
pub struct Adt {
    /// With what tells it from the other instances of a generic type.
    pub name: String,
    pub comments: Comments,
    pub is_enum: bool,
    pub variants: Vec<Variant>,
    /// Whether it has a `Drop` of the user's. In C++ it then has a flag, which a move clears.
    pub has_drop: bool,
}

pub struct Variant {
    pub name: String,
    pub comments: Comments,
    pub discriminant: Option<i128>,
    pub fields: Vec<Field>,
}

pub struct Field {
    /// A number, in a tuple struct.
    pub name: String,
    pub comments: Comments,
    pub ty: Ty,
}

/// What C++'s operators and containers may ask of a type.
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
    /// Whether it is an enum without data.
    pub fn is_plain(&self) -> bool {
        self.is_enum && self.variants.iter().all(|variant| variant.fields.is_empty())
    }
}

impl Types {
    /// What was found of the types that hold it may no longer be true.
    pub fn define(&mut self, ty: Ty, adt: Adt) {
        self.adts.insert(ty, Rc::new(adt));
        self.properties.get_mut().clear();
    }

    /// The types of the fields of each variant. A tuple has one variant, and most types have none.
    pub fn variants(&self, ty: &Ty) -> Vec<Vec<Ty>> {
        match (ty, self.adts.get(ty)) {
            (Ty::Tuple(parts), _) => vec![parts.to_vec()],
            (_, Some(adt)) => {
                adt.variants.iter().map(|it| it.fields.iter().map(|it| it.ty.clone()).collect()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The types of its fields, or else of what it holds or refers to.
    pub fn components(&self, ty: &Ty) -> Vec<Ty> {
        match ty {
            // Until it is defined, its arguments are the best guess at what it holds.
            Ty::Adt(..) if self.adts.contains_key(ty) => self.variants(ty).concat(),
            Ty::Std(Std::PhantomData, _) => Vec::new(),
            _ => ty.parts().to_vec(),
        }
    }

    /// Whether `verdict` says yes of the type or of any inside it. Where it has no verdict, the search goes deeper.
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

    /// Whether a C++ move of it differs from a copy.
    pub fn owns_heap(&self, ty: &Ty) -> bool {
        !ty.is_scalar() && self.properties(ty).owns_heap
    }

    /// Whether a shared reference to it is a copy, which is sound since it has no interior mutability.
    pub fn is_small(&self, ty: &Ty) -> bool {
        ty.is_scalar() || self.properties(ty).is_small
    }

    /// What a value of the type can do to other places.
    pub fn borrows(&self, ty: &Ty) -> Option<Access> {
        if ty.is_scalar() { None } else { self.properties(ty).borrows }
    }

    /// Whether it may hold so much memory that it matters when that is freed.
    pub fn owns_collection(&self, ty: &Ty) -> bool {
        !ty.is_scalar() && self.properties(ty).owns_collection
    }

    /// Whether its C++ destructor has an effect, so that it must end exactly where it does in Rust.
    pub fn has_destructor(&self, ty: &Ty) -> bool {
        !ty.is_scalar() && self.properties(ty).has_destructor
    }

    /// Whether code has to run where it ends. The IR calls that code itself, and C++'s destructor only frees memory.
    pub fn has_drop_glue(&self, ty: &Ty) -> bool {
        !ty.is_scalar() && self.properties(ty).has_drop_glue
    }

    /// Whether the IR has a statement wherever it ends: for its glue, or for an `Rc` whose owners are counted.
    pub fn needs_drop(&self, ty: &Ty) -> bool {
        self.has_drop_glue(ty) || (self.counts_owners && self.drops(ty, |ty| ty.is(Std::Rc)))
    }

    /// Whether it may change behind a shared reference.
    pub fn owns_cell(&self, ty: &Ty) -> bool {
        !ty.is_scalar() && self.properties(ty).owns_cell
    }

    /// Whether a cell or a raw pointer's target can be reached through it.
    pub fn reaches_shared_memory(&self, ty: &Ty) -> bool {
        self.has_shared_memory && !ty.is_scalar() && self.properties(ty).reaches_shared_memory
    }

    /// Whether a part of it may be reached by code that has no reference to it.
    pub fn is_exposed(&self, ty: &Ty) -> bool {
        let is_target = |ty: &Ty| self.pointees.contains(ty) || (ty.is_text() && self.pointees.contains(&U8));
        self.owns_cell(ty) || (!self.pointees.is_empty() && self.owns(ty, is_target))
    }

    /// Whether its end is also that of a value which satisfies the test.
    fn drops(&self, ty: &Ty, test: impl Fn(&Ty) -> bool) -> bool {
        self.holds(ty, |ty| {
            let is_inert = ty.is(Std::Weak) || ty.is_model("ManuallyDrop") || ty.is_model("MaybeUninit");
            if is_inert || ty.pointee().is_some() { Some(false) } else { test(ty).then_some(true) }
        })
    }

    /// Whether it is a reference that is a copy of its target.
    pub fn is_copied_reference(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Ref(Access::Shared, target) if self.is_small(target))
    }

    /// Whether a value of it that is not inside a reference satisfies the test.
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
        // What a closure has captured does not show in its type.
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
        // Whether a reference is a copy depends on its target, which may hold that reference.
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
