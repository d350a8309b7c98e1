//! Rust's types, with the differences that do not matter to C++ taken out.

use std::fmt;
use std::rc::Rc;

pub use super::syntax::Access;
use crate::wording::listed;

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
    /// By its path, with its generic arguments.
    User(Rc<str>, Rc<[Ty]>),
    /// Any closure, function or pointer to one.
    Function(Rc<[Ty]>, Rc<Ty>),
    /// Any of the standard library's, by its item.
    Iterator(Rc<Ty>),
    /// A const argument.
    Value(Rc<str>),
    /// One that has no translation, as it is called in a message.
    Other(Rc<str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    pub bits: u32,
    pub is_signed: bool,
    /// `usize` or `isize`.
    pub is_size: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Std {
    String,
    Vec,
    VecDeque,
    BinaryHeap,
    HashMap,
    BTreeMap,
    HashSet,
    BTreeSet,
    /// With the type of its map.
    Entry,
    Option,
    Result,
    Box,
    Reverse,
    Wrapping,
    Ordering,
    Range,
    RangeInclusive,
    RangeFrom,
    RangeTo,
    RangeToInclusive,
    RangeFull,
    Bound,
    PhantomData,
    /// One whose content is not kept: of parsing, of a conversion, or any in a box.
    Error,
    /// Of reading, writing or formatting, which are taken to succeed.
    IoError,
    Stdin,
    Stdout,
    Stderr,
    BufWriter,
    Formatter,
    ThreadBuilder,
    JoinHandle,
    ExitCode,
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

    pub fn ordering() -> Self {
        Self::Std(Std::Ordering, [].into())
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

    /// If it is a reference.
    pub fn access(&self) -> Option<Access> {
        if let Self::Ref(access, _) = self { Some(*access) } else { None }
    }

    pub fn int(&self) -> Option<Int> {
        if let Self::Int(int) = self { Some(*int) } else { None }
    }

    pub fn is_float(&self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Int(_) | Self::F32 | Self::F64 | Self::Bool | Self::Char | Self::Std(Std::Ordering, _))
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

    pub fn is_range(&self) -> bool {
        use Std::*;
        matches!(self.std(), Some(Range | RangeInclusive | RangeFrom | RangeTo | RangeToInclusive | RangeFull))
    }

    /// Whether it is a struct with one field, which C++ calls `value`.
    pub fn is_wrapper(&self) -> bool {
        matches!(self.std(), Some(Std::Reverse | Std::Wrapping))
    }

    pub fn is_maybe(&self) -> bool {
        matches!(self.std(), Some(Std::Option | Std::Result))
    }

    /// A `Result` that is taken to be `Ok`.
    pub fn is_infallible(&self) -> bool {
        self.is(Std::Result) && self.argument(1).is(Std::IoError)
    }

    /// Whether its values hold nothing that C++ needs.
    pub fn is_erased(&self) -> bool {
        use Std::*;
        match self {
            Self::Never => true,
            Self::Tuple(parts) => parts.is_empty(),
            Self::Ref(_, inner) => inner.is_erased(),
            Self::Std(Result, parts) => self.is_infallible() && parts[0].is_erased(),
            Self::Std(JoinHandle, parts) => parts[0].is_erased(),
            Self::Std(kind, _) => {
                matches!(kind, PhantomData | RangeFull | Error | IoError | Stdin | Stdout | Stderr | BufWriter)
            }
            _ => false,
        }
    }

    /// What it is made of, or generic over.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Tuple(parts) | Self::Std(_, parts) | Self::User(_, parts) => parts,
            Self::Array(inner, _) | Self::Slice(inner) | Self::Ref(_, inner) | Self::Iterator(inner) => {
                std::slice::from_ref(inner)
            }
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

    /// What iterating over it by value gives, if it is the standard library's.
    pub fn item(&self) -> Option<Self> {
        let (owner, access) = match self {
            Self::Ref(access, owner) if !matches!(**owner, Self::Iterator(_)) && !owner.is_range() => {
                (owner.peeled(), Some(*access))
            }
            _ => (self.peeled(), None),
        };
        let lent = |ty: Self, access: Option<Access>| access.map_or(ty.clone(), |access| ty.borrowed(access));
        if owner.is_map() {
            let key = lent(owner.argument(0), access.map(|_| Access::Shared));
            return Some(Self::tuple([key, lent(owner.argument(1), access)]));
        }
        let has_items = owner.is_contiguous()
            || owner.is_set()
            || owner.is_range()
            || owner.is_maybe()
            || matches!(owner, Self::Iterator(_) | Self::Std(Std::VecDeque | Std::BinaryHeap, _));
        has_items.then(|| lent(owner.argument(0), access))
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
            Self::User(path, parts) => generic(path.rsplit("::").next().unwrap_or(path), parts),
            Self::Function(params, result) => format!("fn({}) -> {result}", listed(params.iter())),
            Self::Iterator(item) => format!("Iterator<{item}>"),
            Self::Value(text) | Self::Other(text) => text.to_string(),
        })
    }
}
