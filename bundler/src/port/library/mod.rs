//! The translations of the standard library and of common crates. A function is either a table entry, which is one C++
//! expression, or a model, which is simple Rust that is inlined at each call.
//!
//! Both kinds declare a signature, which says how each argument is passed and what the result may borrow. A call uses
//! the first item of its name whose types match and whose bounds hold. `docs/contributing.md` has the syntax.

mod crates;
mod pattern;
mod table;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use crates::{CRATE_WITH_TRAIT_CONSTANTS, CRATES, ModelledCrate, STUBS};
pub use pattern::{TypeBindings, TypePattern};

use super::syntax::{self, Program, Record};
use super::ty::Ty;

/// The standard library's model files in lookup order, which comes after the tables and the crates' models. The first
/// match wins, so the files whose items fit any type are last.
const MODELS: [&str; 23] = [
    include_str!("models/option.rs"),
    include_str!("models/numbers.rs"),
    include_str!("models/ranges.rs"),
    include_str!("models/sequences.rs"),
    include_str!("models/sorting.rs"),
    include_str!("models/maps.rs"),
    include_str!("models/text.rs"),
    include_str!("models/reading.rs"),
    include_str!("models/writing.rs"),
    include_str!("models/process.rs"),
    include_str!("models/time.rs"),
    include_str!("models/cells.rs"),
    include_str!("models/pointers.rs"),
    include_str!("models/ownership.rs"),
    include_str!("models/hints.rs"),
    include_str!("models/sources.rs"),
    include_str!("models/indexed.rs"),
    include_str!("models/adaptors.rs"),
    include_str!("models/positions.rs"),
    include_str!("models/joins.rs"),
    include_str!("models/consumers.rs"),
    include_str!("models/conversions.rs"),
    include_str!("models/general.rs"),
];

/// The iterator methods that take `&mut self` in Rust, but whose models take `self`. The caller passes a mutable
/// reference if the iterator may be used again.
pub const SEARCHES: [&str; 14] = [
    "any",
    "all",
    "find",
    "rfind",
    "find_map",
    "position",
    "rposition",
    "try_fold",
    "try_for_each",
    "itertools::join",
    "itertools::contains",
    "itertools::find_position",
    "itertools::all_equal",
    "itertools::all_unique",
];

/// A function or method of the library: a table entry or a model.
pub struct LibraryItem {
    pub owner: Option<TypePattern>,
    pub takes_self: bool,
    pub params: Vec<TypePattern>,
    pub result: TypePattern,
    pub bounds: Vec<(TypePattern, String)>,
    pub body: ItemBody,
}

impl LibraryItem {
    pub fn has_bound(&self, name: &str) -> bool {
        self.bounds.iter().any(|(_, bound)| bound == name)
    }
}

#[derive(Clone, Copy)]
pub enum ItemBody {
    Model(&'static syntax::Function),
    Template { name: &'static str, template: &'static str },
}

static TEXT: LazyLock<String> = LazyLock::new(|| CRATES.iter().map(|krate| krate.models).chain(MODELS).collect());
static PROGRAM: LazyLock<Program> = LazyLock::new(|| syntax::read(&TEXT).expect("the models parse"));

/// Returns the crate whose models contain an offset of `TEXT`, or `None` for the standard library's models.
fn crate_at(mut offset: usize) -> Option<&'static ModelledCrate> {
    for krate in &CRATES {
        if offset < krate.models.len() {
            return Some(krate);
        }
        offset -= krate.models.len();
    }
    None
}

/// Returns the name under which a model is looked up. A crate's public function is listed as `itertools::zip`, say, so
/// that its calls never find a standard library function of the same name.
fn listed_name(function: &'static syntax::Function) -> &'static str {
    match crate_at(function.span.start).filter(|_| TEXT[..function.span.start].ends_with("pub fn ")) {
        Some(krate) => format!("{}::{}", krate.name, function.name).leak(),
        None => &function.name,
    }
}

static ITEMS: LazyLock<FxHashMap<&'static str, Vec<LibraryItem>>> = LazyLock::new(|| {
    let mut items: FxHashMap<&str, Vec<LibraryItem>> = FxHashMap::default();
    for (name, item) in table::entries() {
        items.entry(name).or_default().push(item);
    }
    for function in &PROGRAM.functions {
        items.entry(listed_name(function)).or_default().push(LibraryItem {
            owner: function.owner.as_ref().map(|owner| TypePattern::parse(&owner.ty)),
            takes_self: function.takes_self(),
            params: function
                .params
                .iter()
                .map(|param| TypePattern::parse(param.ty.as_deref().unwrap_or("()")))
                .collect(),
            result: TypePattern::parse(&function.result),
            bounds: function.bounds.iter().map(|(ty, bound)| (TypePattern::parse(ty), bound.clone())).collect(),
            body: ItemBody::Model(function),
        });
    }
    items
});

/// A line of `types.txt`, which maps a library type to the type that stands for it in the IR.
struct Alias {
    /// The path segments that a library type's path must contain. The last is the type's name.
    words: Vec<&'static str>,
    params: Vec<TypePattern>,
    model: TypePattern,
}

static ALIASES: LazyLock<Vec<Alias>> = LazyLock::new(|| {
    let alias = |(path, model): (&'static str, &str)| {
        let (path, params) = path.strip_suffix('>').and_then(|path| path.split_once('<')).unwrap_or((path, ""));
        Alias {
            words: path.split("::").collect(),
            params: TypePattern::parse_list(params),
            model: TypePattern::parse(model),
        }
    };
    include_str!("types.txt").lines().filter_map(|line| line.split_once(" = ")).map(alias).collect()
});

/// Starts parsing the models on another thread, since that takes about as long as rustc takes to compile the probes. If
/// no thread can be started, they are parsed on their first use.
pub fn load_in_background() {
    let _ = std::thread::Builder::new().spawn(|| LazyLock::force(&ITEMS));
}

/// Returns the table entries and models of this name, in the order in which a call tries them.
pub fn items(name: &str) -> &'static [LibraryItem] {
    ITEMS.get(name).map_or(&[], Vec::as_slice)
}

pub fn records() -> &'static [Record] {
    &PROGRAM.records
}

/// Returns the type parameters of a model's struct or enum, each a single capital letter.
pub fn parameters(record: &Record) -> impl Iterator<Item = char> {
    record.generics.arguments.chars().filter(char::is_ascii_uppercase)
}

/// Returns the published crate whose models define the type, if any.
pub fn crate_of(ty: &Ty) -> Option<&'static ModelledCrate> {
    let record = records().iter().find(|record| ty.is_model(&record.name))?;
    crate_at(record.span.start)
}

/// Returns the IR type that stands for the type at `path`, which is in the standard library or in a crate that has
/// models. `io_error` is the type that stands for `io::Error` in this program.
pub fn standard_type(path: &str, args: &[Ty], io_error: &Ty) -> Ty {
    let segments: Vec<&str> = path.trim_start_matches("main::").split("::").collect();
    let name = segments[segments.len() - 1];
    let is_standard = ["core", "alloc", "std"].contains(&segments[0]);
    for Alias { words, params, model } in ALIASES.iter() {
        let is_named = words.last().is_some_and(|last| name == *last || (*last == "*" && name.ends_with("Error")));
        let is_for_it = if is_standard { ModelledCrate::named(words[0]).is_none() } else { words[0] == segments[0] };
        if !is_named || !is_for_it || !words[..words.len() - 1].iter().all(|word| segments.contains(word)) {
            continue;
        }
        let mut bindings = TypeBindings::default();
        if params.iter().zip(args).all(|(param, arg)| param.unify(arg, &mut bindings))
            && let Some(ty) = model.resolve(&bindings, &|_, _| Some(io_error.clone()))
        {
            return ty;
        }
    }
    Ty::Other(if is_standard { name.into() } else { format!("{}::{name}", segments[0]).into() })
}

/// Returns advice on what to use in place of a type that has no translation.
pub fn advice_on(name: &str) -> &'static str {
    match name {
        "Sender" | "Receiver" | "Condvar" | "Barrier" => "use a `VecDeque`, or do the work in one thread",
        "Saturating" => "use the `saturating_` methods",
        "NonZero" => "use the plain integer",
        "Cow" => "use a `Vec` or a slice",
        _ if name.starts_with("fn, ") => "rename one of the functions",
        _ if name.contains("::") => "use something else in place of this call, or write it as a loop",
        _ if name.starts_with("&_, ") => "give the call's result a name with `let`",
        _ if name.starts_with("dyn ") => "use an enum or a generic parameter",
        _ => "use the types that the manual's page on deriving C++ lists",
    }
}

#[cfg(test)]
mod tests {
    /// An unknown bound would always hold, and so select an item for types that it is wrong for.
    #[test]
    fn all_bounds_are_defined() {
        let definitions = include_str!("../build/bounds.rs");
        let bounds = super::ITEMS.values().flatten().flat_map(|item| &item.bounds).map(|(_, bound)| bound.as_str());
        let is_defined =
            |bound: &&str| bound.starts_with(char::is_lowercase) || definitions.contains(&format!("\"{bound}\""));
        assert_eq!(Vec::from_iter(bounds.filter(|bound| !is_defined(bound))), [""; 0]);
    }

    #[test]
    fn each_model_has_a_name_of_its_own() {
        let mut names: Vec<&str> = super::records().iter().map(|record| record.name.as_str()).collect();
        names.sort_unstable();
        assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
    }
}
