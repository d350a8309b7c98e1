//! What the shaker knows about the standard library.

use crate::rust::context::Name;
use crate::rust::syntax::token::is_primitive;
use crate::text::WordSet;

/// Traits whose impls the standard library reaches only when it is asked in one of these ways, beside by naming the
/// trait. The impls of every other trait stay with their type.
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
    // A type that nothing in the standard library returns, so its impls wait until code names it.
    ("Wrapping", ""),
];

pub fn needs_sign(name: &str) -> bool {
    SIGNS.iter().any(|(known, _)| *known == name)
}

/// The traits that this name, of a trait or a method, may be a use of.
pub fn traits_behind(sign: Name) -> impl Iterator<Item = Name> {
    SIGNS
        .iter()
        .filter(move |(name, signs)| *name == sign || signs.split(' ').any(|known| known == sign))
        .map(|(name, _)| *name)
}

/// Common types of the standard library. An import of anything else in capitals may be a trait, used for its methods.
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

/// The standard traits whose methods are few and fixed, other than those in `SIGNS`.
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

/// The standard traits that have methods with a default, each with those that have none. `Write` is two traits.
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

/// Whether an impl of this standard trait is known to do without this method.
pub fn has_default(name: Name, method: Name) -> bool {
    REQUIRED.iter().any(|(known, required)| *known == name && !required.split(' ').any(|known| known == method))
}

/// Whether an impl of this standard trait changes a program that never calls it, and that compiles without it.
pub fn acts_by_existing(name: Name) -> bool {
    matches!(name, "Drop" | "Copy" | "FusedIterator" | "Send" | "Sync" | "Unpin")
}

/// Whether this is one of the standard library's types.
pub fn is_concrete(name: &str) -> bool {
    is_primitive(name) || TYPES.has(name)
}

pub enum Methods {
    /// It is not a trait.
    None,
    Only(&'static str),
    Unknown,
}

/// What importing this name of the standard library lets code call.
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
