//! Facts about the standard library's traits and types that dead code removal relies on.

use crate::rust::context::Name;
use crate::rust::syntax::token::is_primitive;
use crate::text::WordSet;

/// Standard traits, each with the method and type names through which the standard library can reach its impls. Such an
/// impl is needed only if live code uses one of those names or names the trait. Impls of all other traits stay with
/// their type.
const SIGNS: &[(&str, &str)] = &[
    ("Sum", "sum"),
    ("Product", "product"),
    ("FromStr", "from_str parse"),
    ("FromIterator", "from_iter collect"),
    ("Extend", "extend from_iter collect unzip partition"),
    ("TryFrom", "try_from try_into TryInto"),
    ("Hash", "hash hash_slice hash_one HashMap HashSet hash_map hash_set"),
    ("DoubleEndedIterator", "next_back nth_back rev rfind rfold rposition try_rfold"),
    ("Binary", "fmt"),
    ("Octal", "fmt"),
    ("LowerHex", "fmt"),
    ("UpperHex", "fmt"),
    ("LowerExp", "fmt"),
    ("UpperExp", "fmt"),
    ("Pointer", "fmt"),
    ("AddAssign", "add_assign"),
    ("SubAssign", "sub_assign"),
    ("MulAssign", "mul_assign"),
    ("DivAssign", "div_assign"),
    ("RemAssign", "rem_assign"),
    ("BitAndAssign", "bitand_assign"),
    ("BitOrAssign", "bitor_assign"),
    ("BitXorAssign", "bitxor_assign"),
    ("ShlAssign", "shl_assign"),
    ("ShrAssign", "shr_assign"),
    ("Div", "div"),
    ("Rem", "rem"),
    ("BitXor", "bitxor"),
    // `Wrapping` is a type, not a trait. Nothing in the standard library returns it, so impls for it are needed only if
    // code names it.
    ("Wrapping", ""),
];

pub fn needs_sign(name: &str) -> bool {
    SIGNS.iter().any(|(known, _)| *known == name)
}

/// Returns the standard traits whose impls may be needed when live code uses `sign`, the name of a trait, a method or a
/// type.
pub fn traits_behind(sign: Name) -> impl Iterator<Item = Name> {
    SIGNS
        .iter()
        .filter(move |(name, signs)| *name == sign || signs.split(' ').any(|known| known == sign))
        .map(|(name, _)| *name)
}

/// Common types and variants of the standard library. Any other capitalised import may be a trait that is imported for
/// its methods.
static TYPES: WordSet = WordSet::new(
    "Arc Arguments AtomicBool AtomicI32 AtomicI64 AtomicIsize AtomicPtr AtomicU32 AtomicU64 AtomicU8 AtomicUsize \
    BTreeMap BTreeSet BinaryHeap Bound Box BufReader BufWriter BuildHasherDefault Cell Chain Chars Cloned ControlFlow \
    Copied Cow Cursor DefaultHasher Drain Duration Entry Enumerate Equal Excluded File Filter FilterMap Formatter \
    FpCategory Fuse Greater HashMap HashSet Included Infallible Instant IntoIter Iter IterMut Layout LazyCell LazyLock \
    Less LinkedList ManuallyDrop Map MaybeUninit Mutex MutexGuard NonNull NonZero NonZeroU32 NonZeroU64 NonZeroUsize \
    Once OnceCell OnceLock Option Ordering ParseFloatError ParseIntError Path PathBuf Peekable PhantomData Pin \
    RandomState Range RangeFrom RangeFull RangeInclusive RangeTo RangeToInclusive Rc Ref RefCell RefMut Relaxed Result \
    Rev Reverse RwLock SeqCst SplitWhitespace Stdin StdinLock Stdout String SystemTime Unbounded UnsafeCell Vec \
    VecDeque Weak Wrapping Zip",
);

/// The standard traits whose methods are few and fixed, each with those methods. The traits in `SIGNS` are not repeated
/// here.
const METHODS: &[(&str, &str)] = &[
    ("Add", "add"),
    ("Sub", "sub"),
    ("Mul", "mul"),
    ("Neg", "neg"),
    ("Not", "not"),
    ("Shl", "shl"),
    ("Shr", "shr"),
    ("BitAnd", "bitand"),
    ("BitOr", "bitor"),
    ("Index", "index"),
    ("IndexMut", "index_mut"),
    ("Deref", "deref"),
    ("DerefMut", "deref_mut"),
    ("Debug", "fmt"),
    ("Display", "fmt"),
    ("Borrow", "borrow"),
    ("BorrowMut", "borrow_mut"),
    ("FusedIterator", ""),
];

/// The standard traits that have default methods, each with its required methods. The entry for `Write` covers both
/// `io::Write` and `fmt::Write`.
const REQUIRED: &[(&str, &str)] = &[
    ("Iterator", "next"),
    ("DoubleEndedIterator", "next_back"),
    ("ExactSizeIterator", ""),
    ("Clone", "clone"),
    ("ToOwned", "to_owned"),
    ("PartialEq", "eq"),
    ("PartialOrd", "partial_cmp"),
    ("Ord", "cmp"),
    ("Hash", "hash"),
    ("Hasher", "finish write"),
    ("Error", ""),
    ("Read", "read"),
    ("BufRead", "fill_buf consume"),
    ("Write", "write flush write_str"),
    ("RangeBounds", "start_bound end_bound"),
];

/// Whether `method` is known to have a default body in the standard trait `name`, so that an impl may omit it.
pub fn has_default(name: Name, method: Name) -> bool {
    REQUIRED.iter().any(|(known, required)| *known == name && !required.split(' ').any(|known| known == method))
}

/// Whether an impl of this standard trait can change a program's behaviour even though no code calls it and the program
/// compiles without it, as a `Drop` impl can.
pub fn acts_by_existing(name: Name) -> bool {
    matches!(name, "Drop" | "Copy" | "FusedIterator" | "Send" | "Sync" | "Unpin")
}

/// Whether `name` is a primitive type or a known type of the standard library.
pub fn is_concrete(name: &str) -> bool {
    is_primitive(name) || TYPES.has(name)
}

pub enum Methods {
    /// The imported name is not a trait, and so brings no methods into scope.
    None,
    Only(&'static str),
    Unknown,
}

/// Returns the methods that importing the standard library's item `name` brings into scope.
pub fn methods_of(name: Name) -> Methods {
    let is_constant = !name.contains(char::is_lowercase);
    if !name.starts_with(char::is_uppercase) || is_constant || TYPES.has(name) {
        return Methods::None;
    }
    METHODS
        .iter()
        .chain(SIGNS)
        .find(|(known, _)| *known == name)
        .map_or(Methods::Unknown, |(_, methods)| Methods::Only(methods))
}
