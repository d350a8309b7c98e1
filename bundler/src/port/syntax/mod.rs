//! A small syntax tree of the bundle, converted from syn's. In it, the standard macros are parsed, local names are
//! resolved, and comments are attached. Unsupported syntax becomes a node that is an error only if translation reaches
//! it.

mod expr;
pub mod format;
mod pattern;
mod read;

use std::ops::Range;

use rustc_hash::FxHashSet;

pub use expr::{Access, Arm, Block, Closure, Expr, ExprKind, ExprPath, Let, Literal, Sink, Statement};
pub use pattern::{Binding, Pattern, PatternKind};
pub use read::{read, span_of, visit_arguments};

/// Identifies a syntax node. The type probes carry these ids, so that what rustc infers can be matched to the nodes.
pub type Id = u32;
/// A range of bytes in the bundle.
pub type ByteSpan = Range<usize>;
/// The lines of a comment, without their comment marks.
pub type CommentLines = Vec<String>;

#[derive(Default)]
pub struct Program {
    pub header: CommentLines,
    pub functions: Vec<Function>,
    pub records: Vec<Record>,
    pub imports: Vec<NamedImport>,
    /// The associated constants that traits declare without a default value.
    pub required_constants: Vec<ConstantDeclaration>,
    /// The names of all constants and statics, including the aliases that imports give them.
    pub constant_names: FxHashSet<String>,
    pub globs: Vec<GlobImport>,
    pub modules: FxHashSet<String>,
    /// The names of the methods that the program's traits declare.
    pub trait_methods: FxHashSet<String>,
    /// Each alias that a `use .. as` or a `type` item introduces, paired with the name that it stands for.
    pub aliases: Vec<(String, String)>,
    /// The trait and the self type of every impl, each identified by the last segment of its path.
    pub impls: Vec<ItemOwner>,
}

impl Program {
    /// Returns the name and every name that it is transitively an alias of, anywhere in the program. Scopes are
    /// ignored, so the list has all that the name could mean.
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

    pub fn hand_written(&self, trait_name: &str, type_name: &str) -> Option<&ItemOwner> {
        let may_mean = |written: &str, name: &str| self.meanings(written).contains(&name);
        self.impls.iter().find(|owner| {
            may_mean(&owner.type_name, type_name)
                && owner.trait_name.as_ref().is_some_and(|it| may_mean(it, trait_name))
        })
    }
}

pub struct GlobImport {
    /// The import's path, up to but not including the `*`.
    pub path: String,
    /// The span of the module or block that contains the import.
    pub scope: ByteSpan,
}

/// The impl or trait that contains an associated item.
#[derive(Clone)]
pub struct ItemOwner {
    pub trait_name: Option<String>,
    pub type_name: String,
    /// The full source text of the impl's self type.
    pub ty: String,
    pub span: ByteSpan,
}

/// A body that is type-checked on its own: a function, or the initialiser of a constant or a static.
pub struct Function {
    pub id: Id,
    pub name: String,
    pub role: BodyKind,
    pub owner: Option<ItemOwner>,
    /// The generic parameters of the enclosing impl or trait, followed by the function's own.
    pub generics: Vec<Generic>,
    /// The trait bounds of the function and of its enclosing impl or trait, as pairs of a type and a trait.
    pub bounds: Vec<(String, String)>,
    pub params: Vec<FnParam>,
    pub result: String,
    pub body: Expr,
    pub comments: CommentLines,
    pub span: ByteSpan,
}

impl Function {
    pub fn takes_self(&self) -> bool {
        self.params.first().is_some_and(|param| param.pattern.name() == Some("self"))
    }
}

pub enum BodyKind {
    Function,
    ConstFunction,
    Constant(ConstantDeclaration),
    Static(ConstantDeclaration),
    MutableStatic(ConstantDeclaration),
}

impl BodyKind {
    /// Returns the declaration of a constant or a static, or `None` for a function.
    pub fn declaration(&self) -> Option<&ConstantDeclaration> {
        match self {
            Self::Function | Self::ConstFunction => None,
            Self::Constant(declared) | Self::Static(declared) | Self::MutableStatic(declared) => Some(declared),
        }
    }
}

pub struct ConstantDeclaration {
    pub name: String,
    /// The source text of the item's `cfg` attributes and visibility.
    pub prefix: String,
    pub ty: String,
    pub end: usize,
}

#[derive(Clone)]
pub enum Generic {
    Type(String),
    Const { id: Id, name: String, ty: String },
}

pub struct FnParam {
    pub id: Id,
    pub pattern: Pattern,
    /// The source text of the parameter's type, which a closure's parameter may omit.
    pub ty: Option<String>,
}

/// The definition of a struct or an enum. A struct is represented with one variant.
pub struct Record {
    pub id: Id,
    pub name: String,
    pub is_enum: bool,
    pub variants: Vec<Variant>,
    pub derives: Vec<String>,
    /// The span of `Default` in the type's `derive` list, including the comma after it.
    pub derived_default: Option<ByteSpan>,
    pub generics: RecordGenerics,
    pub comments: CommentLines,
    pub span: ByteSpan,
}

impl Record {
    pub fn derives(&self, name: &str) -> bool {
        self.derives.iter().any(|derived| derived == name)
    }
}

/// The generics of a struct or an enum, as the three pieces of source text that an impl header needs.
pub struct RecordGenerics {
    pub declared: String,
    pub arguments: String,
    pub bounds: String,
    /// Whether there are type or const parameters, and not only lifetimes.
    pub has_instances: bool,
}

pub struct Variant {
    pub id: Id,
    pub name: String,
    pub fields: Vec<Field>,
    pub has_discriminant: bool,
    pub is_default: bool,
    pub comments: CommentLines,
}

pub struct Field {
    pub id: Id,
    /// The field's name, or its index in a tuple struct.
    pub name: String,
    pub ty: String,
    /// The part of the program that can see the field. Elsewhere, the same name means a field of the type's `Deref`
    /// target.
    pub visible_in: ByteSpan,
    pub comments: CommentLines,
}

/// One name that a `use` item imports.
pub struct NamedImport {
    /// The source text of the `use` item's `cfg` attributes and visibility.
    pub prefix: String,
    pub path: String,
    pub name: String,
    pub alias: String,
    pub end: usize,
}
