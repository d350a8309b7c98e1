//! Maps Rust types to C++ types.

use super::Emitter;
use super::cpp::CppType;
use crate::port::ir::Ability;
use crate::port::ty::{Access, Int, Std, Ty};

/// How a Rust reference is represented in C++.
#[derive(Clone, Copy, PartialEq)]
pub enum ReferenceForm {
    /// The reference is a copy of its target.
    Copy,
    /// The reference is a view object: a `Slice`, a `string_view` or a trait object's struct.
    View,
    /// The reference is a `std::function` that refers to the target closure.
    Function,
    /// The reference is a pointer where it is stored, and a C++ reference where it is passed or returned.
    Pointer,
}

pub fn int_type(int: Int) -> CppType {
    CppType::named(match (int.bits, int.is_signed) {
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
    })
}

/// Returns the unsigned C++ type in which arithmetic wraps as it does in this integer type. It has at least 32 bits, to
/// avoid promotion to `int`.
pub fn wrapping_type(int: Int) -> CppType {
    int_type(Int { bits: int.bits.max(32), ..int.unsigned() })
}

/// Returns the name of a library type, such as `Option`, that maps to an existing C++ or helper type. Every other
/// library struct or enum gets a generated struct.
pub fn template_for(ty: &Ty) -> Option<&str> {
    ty.model_name()
        .filter(|name| ["Option", "Result", "Ordering", "Reverse", "Wrapping", "OrderedFloat", "Range"].contains(name))
}

/// Returns whether a type becomes `std::optional`: an `Option`, or a `Result` whose error's content is discarded.
pub fn is_optional(ty: &Ty) -> bool {
    ty.is_model("Option") || (ty.is_model("Result") && is_discarded_error(&ty.parts()[1]))
}

/// Returns whether the type is an error whose content is discarded, or a reference or box of one. A `Result` with such
/// an error becomes an `optional`, whose `nullopt` sorts first while `Err` sorts last. That does not matter, since such
/// errors cannot be compared.
fn is_discarded_error(ty: &Ty) -> bool {
    if ty.access().is_some() || ty.is(Std::Box) { is_discarded_error(&ty.parts()[0]) } else { ty.is(Std::Error) }
}

/// Returns whether a type is represented as `bool` in C++, which includes `&bool` and a `Result<bool, _>` that cannot
/// fail.
pub fn is_bool(ty: &Ty) -> bool {
    let is_its_part = ty.access() == Some(Access::Shared) || ty.is_infallible();
    if is_its_part { is_bool(&ty.parts()[0]) } else { *ty == Ty::Bool }
}

/// Returns whether the type is a `&mut bool`, which in C++ may point either to a `bool` or to a container's `char`.
pub fn is_bool_pointer(ty: &Ty) -> bool {
    ty.access() == Some(Access::Mutable) && is_bool(&ty.parts()[0])
}

impl Emitter<'_> {
    pub(super) fn reference(&self, ty: &Ty) -> Option<ReferenceForm> {
        let Ty::Ref(_, target) = ty else { return None };
        Some(match **target {
            _ if ty.is_erased() || self.types.is_copied_reference(ty) => ReferenceForm::Copy,
            _ if target.is_unsized() || target.is_dyn() => ReferenceForm::View,
            _ if target.is_closure() => ReferenceForm::Function,
            _ => ReferenceForm::Pointer,
        })
    }

    pub(super) fn is_pointer(&self, ty: &Ty) -> bool {
        self.reference(ty) == Some(ReferenceForm::Pointer)
    }

    pub(super) fn spell(&mut self, ty: &Ty) -> CppType {
        match ty {
            _ if ty.is_erased() => CppType::named("tuple"),
            Ty::Int(int) => int_type(*int),
            Ty::F32 => CppType::named("float"),
            Ty::F64 => CppType::named("double"),
            Ty::Bool => CppType::named(if self.representation.bools_are_chars { "char" } else { "bool" }),
            Ty::Char => CppType::named(if self.is_ascii() { "char" } else { "char32_t" }),
            Ty::Str => CppType::named("string"),
            Ty::Slice(element) => CppType::of("vector", [self.spell_element(element)]),
            Ty::Tuple(parts) => CppType::of(if parts.len() == 2 { "pair" } else { "tuple" }, self.spell_all(parts)),
            Ty::Array(element, length) => {
                CppType::of("array", [self.spell_element(element), CppType::named(length.to_string())])
            }
            Ty::Ref(access, target) => self.spell_reference(ty, *access, target),
            Ty::Std(kind, parts) => self.spell_standard(ty, *kind, parts),
            Ty::Adt(_, parts) => match template_for(ty) {
                _ if ty.is_infallible() => self.spell(&parts[0]),
                _ if is_optional(ty) => CppType::of("optional", [self.spell(&parts[0])]),
                Some("Ordering") => CppType::named("int"),
                Some(name) => CppType::of(name, self.spell_all(parts)),
                None => CppType::named(&self.layout(ty).name),
            },
            Ty::Function(_, params, result) => {
                let params =
                    params.iter().filter(|param| !param.is_erased()).map(|param| self.spell_passed(param)).collect();
                CppType::of("function", [CppType::Signature(Box::new(self.spell_passed(result)), params)])
            }
            Ty::Never | Ty::Value(_) | Ty::Other(_) => CppType::named(ty.to_string()),
        }
    }

    fn spell_all(&mut self, parts: &[Ty]) -> Vec<CppType> {
        parts.iter().map(|part| self.spell(part)).collect()
    }

    /// Returns the C++ type of a container's elements. A `bool` becomes `char`, since `vector<bool>` has no elements to
    /// refer to.
    pub(super) fn spell_element(&mut self, ty: &Ty) -> CppType {
        if is_bool(ty) { CppType::named("char") } else { self.spell(ty) }
    }

    /// Returns the C++ type of a parameter or a result, which uses a C++ reference where a variable would use a
    /// pointer.
    pub(super) fn spell_passed(&mut self, ty: &Ty) -> CppType {
        match ty {
            _ if ty.is_erased() => CppType::named("void"),
            Ty::Ref(access, target) if self.is_pointer(ty) => qualified(self.spell(target), *access).reference(),
            _ => self.spell(ty),
        }
    }

    fn spell_reference(&mut self, ty: &Ty, access: Access, target: &Ty) -> CppType {
        let is_compared = self.program.abilities.iter().any(|(own, ..)| own == ty);
        match target {
            Ty::Str => CppType::named("string_view"),
            Ty::Slice(element) => CppType::of("Slice", [qualified(self.spell_element(element), access)]),
            _ if !self.is_pointer(ty) => self.spell(target),
            _ if is_compared => CppType::of("Ref", [self.spell(target)]),
            _ => qualified(self.spell(target), access).pointer(),
        }
    }

    fn spell_standard(&mut self, ty: &Ty, kind: Std, parts: &[Ty]) -> CppType {
        let name = match kind {
            Std::String => "string",
            Std::BufWriter => "Writer",
            Std::File => return CppType::named("fstream").pointer(),
            Std::Vec => return CppType::of("vector", [self.spell_element(&parts[0])]),
            Std::BinaryHeap => return CppType::of("priority_queue", [self.spell_element(&parts[0])]),
            Std::VecDeque => {
                let name = if self.representation.small_deques.contains(ty) { "Deque" } else { "deque" };
                return CppType::of(name, [self.spell_element(&parts[0])]);
            }
            Std::Box if needs_no_box(&parts[0]) => return self.spell(&parts[0]),
            Std::Cursor => {
                let name = if parts[0].access() == Some(Access::Mutable) { "iterator" } else { "const_iterator" };
                return CppType::Member(Box::new(self.spell(parts[0].peeled())), name);
            }
            Std::Pointer => return self.spell(&parts[0]).pointer(),
            Std::Rc => "Rc",
            Std::Weak => "weak_ptr",
            Std::Cell => "Cell",
            Std::LinkedList => "list",
            Std::HashMap => "unordered_map",
            Std::HashSet => "unordered_set",
            Std::BTreeMap => "map",
            Std::BTreeSet => "set",
            _ => "Box",
        };
        let mut args = self.spell_all(parts);
        match kind {
            Std::HashMap | Std::HashSet => args.push(CppType::named("Hash")),
            // With the transparent comparator `less<>`, a `string_view` can be looked up without being copied to a
            // `string`.
            Std::BTreeMap | Std::BTreeSet if parts[0].is(Std::String) => args.push(CppType::named("less")),
            _ => {}
        }
        CppType::of(name, args)
    }

    /// Requests the optional members of the C++ helper types that are needed to compare or hash `ty`.
    pub(super) fn add_helper_parts(&mut self, ty: &Ty, ability: Ability) {
        let part = ["equal", "less", "hash"][ability as usize];
        let helper = match ty {
            Ty::Slice(_) => "Slice".to_owned(),
            _ => self.spell(ty).name().to_owned(),
        };
        self.helper_parts.insert(format!("{helper}.{part}"));
        let hash_parts: &[&str] = match ty {
            _ if ability != Ability::Hash => &[],
            Ty::Int(int) if int.bits > 64 => &["wide"],
            Ty::Tuple(parts) if parts.len() == 2 => &["pair"],
            _ if matches!(ty, Ty::Tuple(_)) || ty.is_erased() => &["tuple"],
            _ if is_optional(ty) => &["optional"],
            _ if ["Box", "Ref", "Rc"].contains(&helper.as_str()) => &["pointer"],
            Ty::Std(Std::Pointer, _) => &["address"],
            Ty::Adt(..) => &["enum", "fields", "tuple"],
            _ if ty.is_scalar() || matches!(ty, Ty::Ref(..)) => &[],
            _ if ty.is_map() => &["items", "pair"],
            _ => &["items"],
        };
        self.helper_parts.extend(hash_parts.iter().map(|part| format!("Hash.{part}")));
    }
}

/// Returns whether `Box<T>` has the same C++ type as `T`, because that type already keeps its value on the heap.
pub fn needs_no_box(ty: &Ty) -> bool {
    ty.is_unsized() || ty.is_closure() || ty.is_dyn()
}

pub fn qualified(ty: CppType, access: Access) -> CppType {
    if access == Access::Shared { ty.constant() } else { ty }
}
