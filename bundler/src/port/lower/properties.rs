//! What a type holds, and so whether its values are copied, moved or pointed to.
//!
//! A shared reference to something small is a copy of it, which is sound since nothing with interior mutability is
//! translated. Any other reference is a C++ reference, or a pointer where it is stored.

use super::Lowerer;
use crate::port::ty::{Access, Std, Ty};

/// A struct with more is passed by reference.
const MOST_SMALL_FIELDS: usize = 6;

impl Ty {
    /// The type whose C++ it shares.
    pub(super) fn representation(&self) -> Self {
        match self {
            Self::Ref(Access::Shared, inner) if matches!(**inner, Self::Ref(..)) => inner.peeled().clone().shared(),
            Self::Std(Std::JoinHandle, _) => self.argument(0).representation(),
            _ if self.is_infallible() => self.argument(0).representation(),
            _ => self.clone(),
        }
    }

    /// Whether it is a `Result` whose error holds something.
    pub(super) fn keeps_error(&self) -> bool {
        self.is(Std::Result) && !self.argument(1).is_erased()
    }
}

impl Lowerer<'_> {
    /// The types of a user's type's fields, or else its own parts.
    pub(super) fn contents(&self, ty: &Ty) -> Vec<Ty> {
        match self.facts.shapes.get(ty) {
            Some(shape) => {
                let fields = shape.record.variants.iter().flat_map(|variant| &variant.fields);
                fields.filter_map(|field| shape.fields.get(&field.id).cloned()).collect()
            }
            None if matches!(ty, Ty::User(..)) || ty.is(Std::PhantomData) => Vec::new(),
            None => ty.parts().to_vec(),
        }
    }

    /// Whether `verdict` says yes of the type or of any inside it. Where it has no verdict, the search goes deeper.
    pub(super) fn holds(&self, ty: &Ty, verdict: impl Fn(&Ty) -> Option<bool>) -> bool {
        let mut pending = vec![ty.clone()];
        let mut seen = Vec::new();
        while let Some(ty) = pending.pop() {
            match verdict(&ty) {
                Some(true) => return true,
                None if !seen.contains(&ty) => pending.extend(self.contents(&ty)),
                _ => {}
            }
            if let Ty::User(..) = ty {
                seen.push(ty);
            }
        }
        false
    }

    /// Whether a move of it is worth more than a copy. A function may be `Copy`, so it is never moved from.
    pub(super) fn owns_heap(&self, ty: &Ty) -> bool {
        use Std::*;
        self.holds(ty, |ty| match ty {
            Ty::Ref(..) | Ty::Function(..) => Some(false),
            Ty::Iterator(_) | Ty::Std(String | Vec | VecDeque | BinaryHeap | Box | Formatter, _) => Some(true),
            _ => (ty.is_map() || ty.is_set()).then_some(true),
        })
    }

    pub(super) fn is_small(&self, ty: &Ty) -> bool {
        let is_large = |ty: &Ty| match ty {
            Ty::Ref(..) => Some(false),
            Ty::Array(..) | Ty::Function(..) | Ty::Str | Ty::Slice(_) => Some(true),
            _ => (self.contents(ty).len() > MOST_SMALL_FIELDS).then_some(true),
        };
        !self.owns_heap(ty) && !self.holds(ty, is_large)
    }

    /// What a value of the type can do to other variables.
    pub(super) fn borrows(&self, ty: &Ty) -> Option<Access> {
        let can_write = |ty: &Ty| match ty {
            Ty::Ref(Access::Mutable, _) | Ty::Function(..) | Ty::Iterator(_) => Some(!ty.is_erased()),
            Ty::Ref(..) => Some(false),
            _ => None,
        };
        let can_read = |ty: &Ty| match ty {
            Ty::Ref(_, inner) => (!self.is_small(inner)).then_some(true),
            _ => None,
        };
        if self.holds(ty, can_write) {
            Some(Access::Mutable)
        } else {
            self.holds(ty, can_read).then_some(Access::Shared)
        }
    }

    /// If it is a pointer where it is stored.
    pub(super) fn pointer_access(&self, ty: &Ty) -> Option<Access> {
        let Ty::Ref(access, inner) = ty.representation() else { return None };
        let is_own_object = inner.is_unsized() || inner.is_erased() || matches!(inner.peeled(), Ty::Function(..));
        (!is_own_object && (access == Access::Mutable || !self.is_small(&inner))).then_some(access)
    }

    /// If it is a C++ reference as a parameter or a result.
    pub(super) fn reference_access(&self, ty: &Ty) -> Option<Access> {
        ty.access().and(self.pointer_access(ty))
    }

    pub(super) fn is_pointer(&self, ty: &Ty) -> bool {
        self.pointer_access(ty).is_some()
    }
}
