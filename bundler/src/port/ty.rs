//! Represents the Rust types of the program being translated.

use std::fmt;
use std::rc::Rc;

pub use super::syntax::Access;
use crate::text::wording::listed;

/// The path prefix of every struct and enum that is defined by our models of the standard library.
const MODEL: &str = "std::";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Int(Int),
    F32,
    F64,
    Bool,
    Char,
    Str,
    Never,
    Tuple(Rc<[Ty]>),
    Array(Rc<Ty>, usize),
    Slice(Rc<Ty>),
    Ref(Access, Rc<Ty>),
    Std(Std, Rc<[Ty]>),
    /// A struct or an enum, defined by the user or by a library model. Holds its path and its generic arguments.
    Adt(Rc<str>, Rc<[Ty]>),
    /// A closure, a function pointer or a `dyn Fn`. Holds the parameter types and the result type.
    Function(Callable, Rc<[Ty]>, Rc<Ty>),
    /// The value of a const generic argument, as text.
    Value(Rc<str>),
    /// A type that cannot be translated. Holds the name to show for it in an error message.
    Other(Rc<str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callable {
    /// A closure or a function item. No impl can name such a type, so all that share a signature are treated as one
    /// type.
    Closure,
    Pointer,
    Dyn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    pub bits: u32,
    pub is_signed: bool,
    /// Whether the type is `usize` or `isize`.
    pub is_size: bool,
}

/// The standard library types that are opaque to the translator, because C++ supplies their implementation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Std {
    String,
    Vec,
    VecDeque,
    LinkedList,
    BinaryHeap,
    HashMap,
    BTreeMap,
    HashSet,
    BTreeSet,
    Box,
    /// Stands for both `Rc` and `Arc`.
    Rc,
    Weak,
    /// Stands for any type with interior mutability: a cell, a lock or an atomic.
    Cell,
    /// A raw pointer, either `*const` or `*mut`.
    Pointer,
    /// A C++ iterator. Its type argument is the type of the reference to its container.
    Cursor,
    BufWriter,
    RangeFull,
    PhantomData,
    /// An error whose content is discarded, such as a parse error, a conversion error or a boxed error.
    Error,
    /// An error type with no values, for operations that are assumed to succeed. It stands for `fmt::Error` and
    /// `PoisonError`, and also for `io::Error` in a program that neither creates one nor opens a file.
    Infallible,
    /// A file, or a buffered reader or writer around a file.
    File,
    /// Standard input as the proconio crate uses it: only as a source of whitespace-separated words.
    InputWords,
    Stdin,
    Stdout,
    Stderr,
}

impl Std {
    pub fn named(name: &str) -> Option<Self> {
        use Std::{Rc, *};
        let containers = [String, Vec, VecDeque, LinkedList, BinaryHeap, HashMap, BTreeMap, HashSet, BTreeSet, Box];
        let others =
            [Cursor, BufWriter, RangeFull, PhantomData, Error, Infallible, File, InputWords, Stdin, Stdout, Stderr];
        containers.into_iter().chain([Rc, Weak, Cell, Pointer]).chain(others).find(|kind| format!("{kind:?}") == name)
    }
}

pub const USIZE: Ty = Ty::Int(Int { bits: 64, is_signed: false, is_size: true });
pub const U8: Ty = Ty::Int(Int { bits: 8, is_signed: false, is_size: false });
pub const U32: Ty = Ty::Int(Int { bits: 32, is_signed: false, is_size: false });
pub const I32: Ty = Ty::Int(Int { bits: 32, is_signed: true, is_size: false });

impl Int {
    pub fn named(name: &str) -> Option<Self> {
        let size = name.strip_prefix(['i', 'u'])?;
        let bits =
            if size == "size" { 64 } else { size.parse().ok().filter(|bits| [8, 16, 32, 64, 128].contains(bits))? };
        Some(Self { bits, is_signed: name.starts_with('i'), is_size: size == "size" })
    }

    pub fn unsigned(self) -> Self {
        Self { is_signed: false, ..self }
    }

    /// Returns whether C++ promotes this integer type to `int` before any arithmetic.
    pub fn is_narrow(self) -> bool {
        self.bits < 32
    }

    pub fn max(self) -> u128 {
        u128::MAX >> (128 - self.bits + u32::from(self.is_signed))
    }

    pub fn holds_all_of(self, other: Self) -> bool {
        self.max() >= other.max() && (self.is_signed || !other.is_signed)
    }
}

impl Ty {
    pub fn primitive(name: &str) -> Option<Self> {
        Some(match name {
            "f32" => Self::F32,
            "f64" => Self::F64,
            "bool" => Self::Bool,
            "char" => Self::Char,
            "str" => Self::Str,
            _ => Self::Int(Int::named(name)?),
        })
    }

    pub fn unit() -> Self {
        Self::tuple([])
    }

    pub fn tuple(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::Tuple(parts.into_iter().collect())
    }

    pub fn string() -> Self {
        Self::Std(Std::String, [].into())
    }

    pub fn model(name: &str, args: impl IntoIterator<Item = Self>) -> Self {
        Self::Adt(format!("{MODEL}{name}").into(), args.into_iter().collect())
    }

    pub fn ordering() -> Self {
        Self::model("Ordering", [])
    }

    pub fn inside(self, wrapper: Std) -> Self {
        Self::Std(wrapper, [self].into())
    }

    pub fn borrowed(self, access: Access) -> Self {
        Self::Ref(access, self.into())
    }

    pub fn shared(self) -> Self {
        self.borrowed(Access::Shared)
    }

    pub fn std(&self) -> Option<Std> {
        if let Self::Std(kind, _) = self { Some(*kind) } else { None }
    }

    pub fn is(&self, kind: Std) -> bool {
        self.std() == Some(kind)
    }

    pub fn model_name(&self) -> Option<&str> {
        if let Self::Adt(path, _) = self { path.strip_prefix(MODEL) } else { None }
    }

    pub fn is_model(&self, name: &str) -> bool {
        self.model_name() == Some(name)
    }

    /// Returns whether this is a `dyn Trait`. The IR treats such a type as an enum of all the types that the program
    /// coerces to it.
    pub fn is_dyn(&self) -> bool {
        self.model_name().is_some_and(|name| name.starts_with("Dyn") && name != "DynIterator")
    }

    /// Returns the type `dyn Trait` for a trait that the user defined.
    pub fn dynamic(trait_path: &str, args: impl IntoIterator<Item = Self>) -> Self {
        Self::model(&format!("Dyn::{trait_path}"), args)
    }

    /// Returns the trait's name, if this type is a `dyn Trait` of a trait that the user defined.
    pub fn dyn_trait(&self) -> Option<&str> {
        self.model_name()?.strip_prefix("Dyn::")?.rsplit("::").next()
    }

    /// Returns whether this is a struct or an enum that the user defined, rather than a library model.
    pub fn is_users(&self) -> bool {
        matches!(self, Self::Adt(..)) && self.model_name().is_none()
    }

    /// Returns whether a reference type is shared or mutable, or `None` if the type is not a reference.
    pub fn access(&self) -> Option<Access> {
        if let Self::Ref(access, _) = self { Some(*access) } else { None }
    }

    pub fn int(&self) -> Option<Int> {
        if let Self::Int(int) = self { Some(*int) } else { None }
    }

    pub fn is_unsigned(&self) -> bool {
        self.int().is_some_and(|int| !int.is_signed)
    }

    pub fn is_float(&self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Int(_) | Self::F32 | Self::F64 | Self::Bool | Self::Char)
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::Str | Self::Std(Std::String, _))
    }

    /// Returns whether the type stores its elements contiguously: a slice, an array or a `Vec`.
    pub fn is_contiguous(&self) -> bool {
        matches!(self, Self::Slice(_) | Self::Array(..) | Self::Std(Std::Vec, _))
    }

    /// Returns whether the type's elements are accessed by index: a slice, an array, a `Vec` or a `VecDeque`.
    pub fn is_sequence(&self) -> bool {
        self.is_contiguous() || self.is(Std::VecDeque)
    }

    pub fn is_unsized(&self) -> bool {
        matches!(self, Self::Str | Self::Slice(_))
    }

    pub fn is_map(&self) -> bool {
        matches!(self.std(), Some(Std::HashMap | Std::BTreeMap))
    }

    pub fn is_set(&self) -> bool {
        matches!(self.std(), Some(Std::HashSet | Std::BTreeSet))
    }

    /// Returns whether the type is a growable collection: a vector, a deque, a list, a heap, a map or a set.
    pub fn is_collection(&self) -> bool {
        let is_list = matches!(self.std(), Some(Std::Vec | Std::VecDeque | Std::LinkedList | Std::BinaryHeap));
        is_list || self.is_map() || self.is_set()
    }

    /// Returns whether the type is a closure or a `dyn Fn`. A reference to such a type becomes a `std::function` in
    /// C++, not a pointer.
    pub fn is_closure(&self) -> bool {
        matches!(self, Self::Function(Callable::Closure | Callable::Dyn, ..))
    }

    /// Returns whether the type is a `Result` that is assumed always to be `Ok`.
    pub fn is_infallible(&self) -> bool {
        self.is_model("Result") && self.parts()[1].is(Std::Infallible)
    }

    /// Returns whether values of the type carry no data, like `()` or `Stdout`. The IR replaces each such value by a
    /// constant.
    pub fn is_erased(&self) -> bool {
        use Std::*;
        match self {
            Self::Never => true,
            Self::Tuple(parts) => parts.is_empty(),
            Self::Ref(_, inner) => inner.is_erased() || inner.is(BufWriter),
            Self::Adt(_, parts) => self.is_infallible() && parts[0].is_erased(),
            Self::Std(Box, parts) => parts[0].is_erased(),
            Self::Std(kind, _) => {
                matches!(kind, PhantomData | RangeFull | Error | Infallible | InputWords | Stdin | Stdout | Stderr)
            }
            _ => false,
        }
    }

    /// Returns the types directly inside this one: a tuple's fields, the element or referent type, or the generic
    /// arguments.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Tuple(parts) | Self::Std(_, parts) | Self::Adt(_, parts) => parts,
            Self::Array(inner, _) | Self::Slice(inner) | Self::Ref(_, inner) => std::slice::from_ref(inner),
            _ => &[],
        }
    }

    pub fn argument(&self, index: usize) -> Self {
        self.parts().get(index).cloned().unwrap_or_else(Self::unit)
    }

    /// Returns the type with all its outer references removed, so `&&mut T` gives `T`.
    pub fn peeled(&self) -> &Self {
        if let Self::Ref(_, inner) = self { inner.peeled() } else { self }
    }

    /// Returns the type that `*` yields for a reference, a raw pointer or a C++ iterator.
    pub fn pointee(&self) -> Option<Self> {
        match self {
            Self::Ref(_, target) => Some((**target).clone()),
            Self::Std(Std::Pointer, parts) => Some(parts[0].clone()),
            Self::Std(Std::Cursor, parts) => Some(match parts[0].peeled() {
                map if map.is_map() => Self::tuple(map.parts().to_vec()),
                container => container.argument(0),
            }),
            _ => None,
        }
    }

    /// Returns the type that an owner dereferences to: the value of a `Box` or an `Rc`, the slice of a vector or an
    /// array, or the `str` of a `String`.
    pub fn contents(&self) -> Option<Self> {
        match self {
            Self::Std(Std::Box | Std::Rc, parts) => Some(parts[0].clone()),
            Self::Std(Std::String, _) => Some(Self::Str),
            Self::Std(Std::Vec, _) | Self::Array(..) => Some(Self::Slice(self.argument(0).into())),
            _ => None,
        }
    }

    /// Returns the parameter types and the result type, if a value of this type can be called.
    pub fn signature(&self) -> Option<(&[Self], &Self)> {
        match self {
            Self::Function(_, params, result) => Some((params, result)),
            Self::Ref(..) | Self::Std(Std::Box | Std::Rc, _) => self.parts()[0].signature(),
            _ => None,
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let generic = |name: &str, parts: &[Self]| match parts {
            [] => name.to_owned(),
            _ => format!("{name}<{}>", listed(parts)),
        };
        f.write_str(&match self {
            Self::Int(Int { bits, is_signed, is_size }) => {
                let size = if *is_size { "size".into() } else { bits.to_string() };
                format!("{}{size}", if *is_signed { 'i' } else { 'u' })
            }
            Self::F32 | Self::F64 | Self::Bool | Self::Char | Self::Str => format!("{self:?}").to_lowercase(),
            Self::Never => "!".into(),
            Self::Tuple(parts) => format!("({})", listed(parts.iter())),
            Self::Array(element, length) => format!("[{element}; {length}]"),
            Self::Slice(element) => format!("[{element}]"),
            Self::Ref(Access::Shared, inner) => format!("&{inner}"),
            Self::Ref(Access::Mutable, inner) => format!("&mut {inner}"),
            Self::Std(kind, parts) => generic(&format!("{kind:?}"), parts),
            Self::Adt(path, parts) => generic(path.rsplit("::").next().unwrap_or(path), parts),
            Self::Function(_, params, result) => format!("fn({}) -> {result}", listed(params.iter())),
            Self::Value(text) | Self::Other(text) => text.to_string(),
        })
    }
}
