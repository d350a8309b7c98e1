//! Rust's types in C++.
//!
//! A shared reference to something small is a copy of it, which is sound since nothing with interior mutability is
//! translated. Any other reference is a C++ reference, or a pointer where it is stored.

use super::derives::Ability;
use super::{Lowered, Lowerer, Sight, refuse};
use crate::port::ty::{Access, Int, Std, Ty};
use crate::wording::listed;

/// A struct with more is passed by reference.
const MOST_SMALL_FIELDS: usize = 6;

pub fn int_name(int: Int) -> &'static str {
    match (int.bits, int.is_signed) {
        (8, true) => "int8_t",
        (8, false) => "uint8_t",
        (16, true) => "short",
        (16, false) => "uint16_t",
        (32, true) => "int",
        (32, false) => "unsigned",
        (64, true) => "long long",
        (64, false) if int.is_size => "size_t",
        (64, false) => "unsigned long long",
        (_, true) => "__int128",
        (_, false) => "unsigned __int128",
    }
}

fn advice_on(name: &str) -> &'static str {
    match name {
        "Rc" | "Arc" | "Weak" | "RefCell" | "Cell" | "Ref" | "RefMut" | "raw pointer" => {
            "keep the values in a `Vec` and refer to them by index, or pass `&mut`"
        }
        "File" | "BufReader" | "BufWriter" => "read standard input and write standard output, without a `Box`",
        "Saturating" => "use the `saturating_` methods",
        "NonZero" => "use the plain integer",
        "Cow" => "use a `Vec` or a slice",
        "PeekMut" => "use `pop` and `push`",
        "Instant" | "Duration" | "SystemTime" => "count steps instead: a program that reads a clock has no one answer",
        _ if name.contains("that is never") => "remove it",
        _ if name.starts_with("dyn ") => "use an enum or a generic parameter",
        _ => "use the types that the manual's page on deriving C++ lists",
    }
}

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
    pub(super) fn spell(&mut self, ty: &Ty) -> Lowered<String> {
        let ty = &ty.representation();
        Ok(match ty {
            _ if ty.is_erased() => "tuple<>".into(),
            Ty::Int(int) => int_name(*int).into(),
            Ty::F32 => "float".into(),
            Ty::F64 => "double".into(),
            Ty::Bool => if self.lessons.bools_are_chars { "char" } else { "bool" }.into(),
            Ty::Char => if self.is_ascii() { "char" } else { "char32_t" }.into(),
            Ty::Tuple(parts) => {
                format!("{}<{}>", if parts.len() == 2 { "pair" } else { "tuple" }, self.spell_all(parts)?)
            }
            Ty::Array(element, length) => format!("array<{}, {length}>", self.spell_element(element)?),
            Ty::Ref(access, inner) => self.spell_reference(*access, inner)?,
            Ty::Std(kind, parts) => self.spell_standard(*kind, parts)?,
            Ty::User(..) => self.layout(ty)?.name.clone(),
            Ty::Function(params, result) => {
                let params = params.iter().filter(|param| !param.is_erased()).map(|param| self.spell_passed(param));
                let params = listed(params.collect::<Lowered<Vec<_>>>()?);
                format!("function<{}({params})>", self.spell_passed(result)?)
            }
            Ty::Iterator(item) => format!("Stream<{}>", self.spell(item)?),
            Ty::Other(name) => return refuse(format!("the type `{name}`"), advice_on(name)),
            _ => return refuse(format!("a `{ty}` that is not behind a reference"), "use `String` or `Vec`"),
        })
    }

    fn spell_all(&mut self, parts: &[Ty]) -> Lowered<String> {
        Ok(listed(parts.iter().map(|part| self.spell(part)).collect::<Lowered<Vec<_>>>()?))
    }

    /// `vector<bool>` has no elements to refer to.
    pub(super) fn spell_element(&mut self, ty: &Ty) -> Lowered<String> {
        if *ty != Ty::Bool {
            return self.spell(ty);
        }
        self.see(Sight::BoolInContainer);
        Ok("char".into())
    }

    /// As a parameter or a result.
    pub(super) fn spell_passed(&mut self, ty: &Ty) -> Lowered<String> {
        let Some(access) = self.reference_access(ty) else {
            return if ty.is_erased() { Ok("void".into()) } else { self.spell(ty) };
        };
        let target = self.spell_target(access, &ty.representation().argument(0))?;
        Ok(if access == Access::Shared { format!("const {target}&") } else { format!("{target}&") })
    }

    fn spell_target(&mut self, access: Access, target: &Ty) -> Lowered<String> {
        if access == Access::Mutable && *target == Ty::Bool {
            self.see(Sight::BoolBorrowed);
        }
        self.spell(target)
    }

    fn spell_reference(&mut self, access: Access, inner: &Ty) -> Lowered<String> {
        Ok(match (inner, access) {
            (Ty::Str, _) => "string_view".into(),
            (Ty::Slice(element), Access::Shared) => match self.spell_element(element)? {
                pointer if pointer.ends_with('*') => format!("Slice<{pointer} const>"),
                element => format!("Slice<const {element}>"),
            },
            (Ty::Slice(element), Access::Mutable) => format!("Slice<{}>", self.spell_element(element)?),
            _ if !self.is_pointer(&inner.clone().borrowed(access)) => self.spell(inner)?,
            (_, Access::Shared) => format!("Ref<{}>", self.spell(inner)?),
            (_, Access::Mutable) => format!("{}*", self.spell_target(access, inner)?),
        })
    }

    fn spell_standard(&mut self, kind: Std, parts: &[Ty]) -> Lowered<String> {
        let (name, tail) = match kind {
            Std::String | Std::Formatter => return Ok("string".into()),
            Std::Ordering | Std::ExitCode => return Ok("int".into()),
            Std::ThreadBuilder => return Ok("size_t".into()),
            Std::Vec => return Ok(format!("vector<{}>", self.spell_element(&parts[0])?)),
            Std::Result if parts[1].is_erased() => return Ok(format!("optional<{}>", self.spell(&parts[0])?)),
            Std::VecDeque => ("deque", ""),
            Std::BinaryHeap => ("priority_queue", ""),
            Std::HashMap => ("unordered_map", ", Hash"),
            Std::HashSet => ("unordered_set", ", Hash"),
            Std::BTreeMap => ("map", ""),
            Std::BTreeSet => ("set", ""),
            Std::Option => ("optional", ""),
            Std::Result => ("Result", ""),
            Std::Box => ("Box", ""),
            Std::Reverse => ("Reverse", ""),
            Std::Wrapping => ("Wrapping", ""),
            Std::Range | Std::RangeInclusive | Std::RangeFrom | Std::RangeTo | Std::RangeToInclusive => ("Range", ""),
            _ => return refuse(format!("a `{kind:?}` that is stored or passed on"), "use it where it is made"),
        };
        match kind {
            Std::HashMap | Std::HashSet => self.require(&parts[0], Ability::Hash)?,
            Std::BTreeMap | Std::BTreeSet | Std::BinaryHeap => self.require(&parts[0], Ability::Order)?,
            _ => {}
        }
        Ok(format!("{name}<{}{tail}>", self.spell_all(parts)?))
    }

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
