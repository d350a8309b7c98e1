//! Rust's types in C++.

use super::derives::Ability;
use super::{Lowered, Lowerer, Sight, refuse};
use crate::port::ty::{Access, Int, Std, Ty};
use crate::wording::listed;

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
        "Mutex" | "MutexGuard" | "RwLock" => {
            "pass the value as an argument; if the lock is a crate's, as with proconio, read with `read_line` instead"
        }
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
}
