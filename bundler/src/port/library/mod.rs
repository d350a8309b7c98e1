//! The standard library: tables of C++ expressions, and models in Rust's own syntax.
//!
//! Both declare a signature, which says how each argument is taken and what the result may borrow. A call uses the
//! first item of its name whose types match and whose bounds hold. `docs/architecture.md` has the syntax.

mod pattern;
mod table;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use pattern::{Bindings, Pattern};

use super::syntax::{self, Program, Record};
use super::ty::Ty;

/// In the order in which they are tried, after the tables. So what suits any type comes last.
const MODELS: [&str; 16] = [
    include_str!("models/option.rs"),
    include_str!("models/numbers.rs"),
    include_str!("models/ranges.rs"),
    include_str!("models/sequences.rs"),
    include_str!("models/sorting.rs"),
    include_str!("models/maps.rs"),
    include_str!("models/text.rs"),
    include_str!("models/streams.rs"),
    include_str!("models/sources.rs"),
    include_str!("models/indexed.rs"),
    include_str!("models/adaptors.rs"),
    include_str!("models/positions.rs"),
    include_str!("models/joins.rs"),
    include_str!("models/consumers.rs"),
    include_str!("models/conversions.rs"),
    include_str!("models/general.rs"),
];

/// The methods of `Iterator` that take `&mut self`, and whose models take the iterator or a reference to it.
pub const SEARCHES: [&str; 9] =
    ["any", "all", "find", "rfind", "find_map", "position", "rposition", "try_fold", "try_for_each"];

/// A function or a method.
pub struct Item {
    pub owner: Option<Pattern>,
    pub takes_self: bool,
    pub params: Vec<Pattern>,
    pub result: Pattern,
    pub bounds: Vec<(Pattern, String)>,
    pub body: Body,
}

#[derive(Clone, Copy)]
pub enum Body {
    Model(&'static syntax::Function),
    Template { name: &'static str, template: &'static str },
}

static PROGRAM: LazyLock<Program> = LazyLock::new(|| syntax::read(&MODELS.concat()).expect("the models parse"));

static ITEMS: LazyLock<FxHashMap<&'static str, Vec<Item>>> = LazyLock::new(|| {
    let mut items: FxHashMap<&str, Vec<Item>> = FxHashMap::default();
    for (name, item) in table::entries() {
        items.entry(name).or_default().push(item);
    }
    for function in &PROGRAM.functions {
        items.entry(&function.name).or_default().push(Item {
            owner: function.owner.as_ref().map(|owner| Pattern::parse(&owner.ty)),
            takes_self: function.takes_self(),
            params: function.params.iter().map(|param| Pattern::parse(param.ty.as_deref().unwrap_or("()"))).collect(),
            result: Pattern::parse(&function.result),
            bounds: function.bounds.iter().map(|(ty, bound)| (Pattern::parse(ty), bound.clone())).collect(),
            body: Body::Model(function),
        });
    }
    items
});

/// A line of `types.txt`.
struct Alias {
    /// Those of a path.
    words: Vec<&'static str>,
    params: Vec<&'static str>,
    model: Pattern,
}

static ALIASES: LazyLock<Vec<Alias>> = LazyLock::new(|| {
    let alias = |(path, model): (&'static str, &str)| {
        let (path, params) = path.trim_end_matches('>').split_once('<').unwrap_or((path, ""));
        Alias {
            words: path.split("::").collect(),
            params: params.split_terminator(", ").collect(),
            model: Pattern::parse(model),
        }
    };
    include_str!("types.txt").lines().filter_map(|line| line.split_once(" = ")).map(alias).collect()
});

/// Reading the models takes about as long as rustc takes over the probes. Without a thread, their first use reads them.
pub fn load_in_background() {
    let _ = std::thread::Builder::new().spawn(|| LazyLock::force(&ITEMS));
}

pub fn items(name: &str) -> &'static [Item] {
    ITEMS.get(name).map_or(&[], Vec::as_slice)
}

pub fn records() -> &'static [Record] {
    &PROGRAM.records
}

/// Its type parameters.
pub fn parameters(record: &Record) -> impl Iterator<Item = char> {
    record.generics.arguments.chars().filter(char::is_ascii_uppercase)
}

/// The type that stands for one of the standard library's.
pub fn standard_type(path: &str, args: &[Ty]) -> Ty {
    let segments: Vec<&str> = path.split("::").collect();
    let name = segments[segments.len() - 1];
    for Alias { words, params, model } in ALIASES.iter() {
        let is_named = words.last().is_some_and(|last| name == *last || (*last == "*" && name.ends_with("Error")));
        if !is_named || !words[..words.len() - 1].iter().all(|word| segments.contains(word)) {
            continue;
        }
        let mut bindings = Bindings::default();
        if params.iter().zip(args).all(|(param, arg)| Pattern::parse(param).unify(arg, &mut bindings))
            && let Some(ty) = model.resolve(&bindings, &|_, _| None)
        {
            return ty;
        }
    }
    Ty::Other(name.into())
}

/// What to write in place of a type that has no translation.
pub fn advice_on(name: &str) -> &'static str {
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
        _ if name.starts_with("fn, ") => "rename one of the functions",
        _ if name.starts_with("dyn ") => "use an enum or a generic parameter",
        _ => "use the types that the manual's page on deriving C++ lists",
    }
}
