//! Rust's types.

use std::fmt;
use std::rc::Rc;

pub use super::syntax::Access;
use crate::text::wording::listed;

/// Starts the path of each struct and enum that the library models.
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
    /// A struct or an enum, the user's or a model's, by its path and with its generic arguments.
    Adt(Rc<str>, Rc<[Ty]>),
    /// With its parameters and its result.
    Function(Callable, Rc<[Ty]>, Rc<Ty>),
    /// A const argument.
    Value(Rc<str>),
    /// One that has no translation, as it is called in a message.
    Other(Rc<str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callable {
    /// A closure or a function item. No impl can name one, so all of one signature are one type here.
    Closure,
    Pointer,
    Dyn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    pub bits: u32,
    pub is_signed: bool,
    /// `usize` or `isize`.
    pub is_size: bool,
}

/// The types of the standard library that have no fields here, since C++ supplies them.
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
    /// Also `Arc`.
    Rc,
    Weak,
    /// Any whose value can be changed through a shared reference: a cell, a lock or an atomic.
    Cell,
    /// A raw one, `const` or `mut`.
    Pointer,
    /// A C++ iterator, with the reference to its container.
    Cursor,
    BufWriter,
    RangeFull,
    PhantomData,
    /// An error whose content is not kept: of parsing, of a conversion, or any in a box.
    Error,
    /// It has no values. Formatting is taken to succeed, and so is all input and output in a program that makes no
    /// `io::Error` of its own and opens no file.
    Infallible,
    /// Also a buffer around one.
    File,
    /// Standard input, for proconio, which takes only words from it.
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

    /// Whether C++ turns it into an `int` before any arithmetic.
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

    /// Whether it is a `dyn Trait`. The IR sees it as an enum of the types that the program coerces to it.
    pub fn is_dyn(&self) -> bool {
        self.model_name().is_some_and(|name| name.starts_with("Dyn") && name != "DynIterator")
    }

    /// A `dyn` of the user's trait.
    pub fn dynamic(trait_path: &str, args: impl IntoIterator<Item = Self>) -> Self {
        Self::model(&format!("Dyn::{trait_path}"), args)
    }

    /// The name of the user's trait, if it is a `dyn` of one.
    pub fn dyn_trait(&self) -> Option<&str> {
        self.model_name()?.strip_prefix("Dyn::")?.rsplit("::").next()
    }

    /// Whether it is a struct or an enum of the user's.
    pub fn is_users(&self) -> bool {
        matches!(self, Self::Adt(..)) && self.model_name().is_none()
    }

    /// If it is a reference.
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

    /// Whether its elements lie side by side.
    pub fn is_contiguous(&self) -> bool {
        matches!(self, Self::Slice(_) | Self::Array(..) | Self::Std(Std::Vec, _))
    }

    /// Whether its elements are found by their indices.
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

    /// Whether it holds any number of values of its arguments.
    pub fn is_collection(&self) -> bool {
        let is_list = matches!(self.std(), Some(Std::Vec | Std::VecDeque | Std::LinkedList | Std::BinaryHeap));
        is_list || self.is_map() || self.is_set()
    }

    /// Whether it is a closure or a `dyn Fn`. A reference to one is no C++ pointer.
    pub fn is_closure(&self) -> bool {
        matches!(self, Self::Function(Callable::Closure | Callable::Dyn, ..))
    }

    /// Whether it is a `Result` that is taken to be `Ok`.
    pub fn is_infallible(&self) -> bool {
        self.is_model("Result") && self.parts()[1].is(Std::Infallible)
    }

    /// Whether its values hold nothing, so that the IR has a constant for each.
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

    /// What it is made of, or generic over.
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

    /// What is behind its references.
    pub fn peeled(&self) -> &Self {
        if let Self::Ref(_, inner) = self { inner.peeled() } else { self }
    }

    /// The type of the place that `*` gives, for a reference, a pointer or a cursor.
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

    /// The type of what it owns: a box's or an `Rc`'s value, or the slice of a vector, an array or a string.
    pub fn contents(&self) -> Option<Self> {
        match self {
            Self::Std(Std::Box | Std::Rc, parts) => Some(parts[0].clone()),
            Self::Std(Std::String, _) => Some(Self::Str),
            Self::Std(Std::Vec, _) | Self::Array(..) => Some(Self::Slice(self.argument(0).into())),
            _ => None,
        }
    }

    /// The parameters and the result, if it can be called.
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
