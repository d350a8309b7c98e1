//! The flattened program as a small tree, read from syn's: the standard macros are parsed, local names are resolved,
//! and comments are in place. What is not understood is refused only if it is reached.

mod expr;
pub mod format;
mod pattern;
mod read;

use std::ops::Range;

use rustc_hash::FxHashSet;

pub use expr::{Access, Arm, Block, Closure, Expr, Kind, Let, Literal, Path, Sink, Statement};
pub use pattern::{Binding, Pattern, PatternKind};
pub use read::{read, visit_arguments};

/// Names a node for the probes.
pub type Id = u32;
/// Bytes of the flattened program.
pub type Span = Range<usize>;
/// Lines, without their comment marks.
pub type Comments = Vec<String>;

#[derive(Default)]
pub struct Program {
    pub header: Comments,
    pub functions: Vec<Function>,
    pub records: Vec<Record>,
    pub imports: Vec<Import>,
    /// Constants that a trait declares without a value.
    pub required_constants: Vec<Declaration>,
    /// Of constants and statics, with the names that imports give them.
    pub constant_names: FxHashSet<String>,
    pub globs: Vec<GlobImport>,
    pub modules: FxHashSet<String>,
    /// The names of the methods that the program's traits declare.
    pub trait_methods: FxHashSet<String>,
    /// Each name that a `use .. as` or a `type` gives, with the one that it stands for.
    pub aliases: Vec<(String, String)>,
    /// Each trait and type that an impl joins, by their last words.
    pub impls: Vec<Owner>,
}

impl Program {
    /// The name, and each that it is an alias of somewhere. Which one is meant depends on the scope.
    pub fn meanings<'a>(&'a self, name: &'a str) -> Vec<&'a str> {
        let mut meanings = vec![name];
        let mut index = 0;
        while let Some(&known) = meanings.get(index) {
            for (alias, original) in &self.aliases {
                if alias == known && !meanings.contains(&original.as_str()) {
                    meanings.push(original);
                }
            }
            index += 1;
        }
        meanings
    }

    pub fn hand_written(&self, trait_name: &str, type_name: &str) -> Option<&Owner> {
        let may_mean = |written: &str, name: &str| self.meanings(written).contains(&name);
        self.impls.iter().find(|owner| {
            may_mean(&owner.type_name, type_name)
                && owner.trait_name.as_ref().is_some_and(|it| may_mean(it, trait_name))
        })
    }
}

pub struct GlobImport {
    /// Up to the `*`.
    pub path: String,
    /// The module or the block that it is in.
    pub scope: Span,
}

/// The impl or the trait that an item is in.
#[derive(Clone)]
pub struct Owner {
    pub trait_name: Option<String>,
    pub type_name: String,
    /// The whole of the type, as it is written.
    pub ty: String,
    pub span: Span,
}

/// Code with types of its own: a function, or the value of a constant or a static.
pub struct Function {
    pub id: Id,
    pub name: String,
    pub role: Role,
    pub owner: Option<Owner>,
    /// Its own and its owner's.
    pub generics: Vec<Generic>,
    /// Each type and a trait that it must have, in its own generics and its owner's.
    pub bounds: Vec<(String, String)>,
    pub params: Vec<Param>,
    pub result: String,
    pub body: Expr,
    pub comments: Comments,
    pub span: Span,
}

impl Function {
    pub fn takes_self(&self) -> bool {
        self.params.first().is_some_and(|param| param.pattern.name() == Some("self"))
    }
}

pub enum Role {
    Function,
    ConstFunction,
    Constant(Declaration),
    Static(Declaration),
    MutableStatic(Declaration),
}

impl Role {
    /// That of a constant or a static.
    pub fn declaration(&self) -> Option<&Declaration> {
        match self {
            Self::Function | Self::ConstFunction => None,
            Self::Constant(declared) | Self::Static(declared) | Self::MutableStatic(declared) => Some(declared),
        }
    }
}

pub struct Declaration {
    pub name: String,
    /// Its `cfg`s and its visibility.
    pub prefix: String,
    pub ty: String,
    pub end: usize,
}

#[derive(Clone)]
pub enum Generic {
    Type(String),
    Const { id: Id, name: String, ty: String },
}

pub struct Param {
    pub id: Id,
    pub pattern: Pattern,
    /// As it is written. A closure's may be left out.
    pub ty: Option<String>,
}

/// A struct, which has one variant, or an enum.
pub struct Record {
    pub id: Id,
    pub name: String,
    pub is_enum: bool,
    pub variants: Vec<Variant>,
    pub derives: Vec<String>,
    /// Where `Default` stands among them, with its comma.
    pub derived_default: Option<Span>,
    pub generics: RecordGenerics,
    pub comments: Comments,
    pub span: Span,
}

impl Record {
    pub fn derives(&self, name: &str) -> bool {
        self.derives.iter().any(|derived| derived == name)
    }
}

/// As an impl repeats them.
pub struct RecordGenerics {
    pub declared: String,
    pub arguments: String,
    pub bounds: String,
    /// Whether there is more to them than lifetimes.
    pub has_instances: bool,
}

pub struct Variant {
    pub id: Id,
    pub name: String,
    pub fields: Vec<Field>,
    pub has_discriminant: bool,
    pub is_default: bool,
    pub comments: Comments,
}

pub struct Field {
    pub id: Id,
    /// A number, in a tuple struct.
    pub name: String,
    pub ty: String,
    /// Elsewhere, its name means a field of what the type dereferences to.
    pub visible_in: Span,
    pub comments: Comments,
}

/// One name of a `use`.
pub struct Import {
    /// Its `cfg`s and its visibility.
    pub prefix: String,
    pub path: String,
    pub name: String,
    pub alias: String,
    pub end: usize,
}
