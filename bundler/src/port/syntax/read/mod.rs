//! Converts syn's tree to ours, assigning node ids, resolving local names and attaching comments.

mod comments;
mod conditions;
mod expressions;
mod items;
mod macros;
mod patterns;
mod survey;
mod units;

use quote::ToTokens;
use rustc_hash::FxHashSet;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use crate::port::refusal::Refusal;
use crate::port::syntax::{ByteSpan, ExprPath, Id, Program};
use comments::PendingComments;
use conditions::CfgOffsets;
pub use survey::visit_arguments;
use units::Units;

struct SyntaxReader<'t> {
    text: &'t str,
    program: Program,
    comments: PendingComments,
    units: Units,
    /// The names of the user's functions and methods.
    functions: FxHashSet<String>,
    /// The names of the user's tuple structs and tuple variants.
    constructors: FxHashSet<String>,
    conditions: CfgOffsets,
    frame: FunctionScope,
    depth: usize,
    last_id: Id,
}

/// The variables and labels that are in scope in the function being read.
#[derive(Default)]
struct FunctionScope {
    /// The names in scope and what each refers to, innermost last.
    names: Vec<(String, Meaning)>,
    /// The enclosing loops and labelled blocks, innermost last.
    targets: Vec<Breakable>,
    /// Every use of a local so far, from which each closure's captures are found.
    uses: Vec<(Id, String)>,
}

#[derive(Clone, Copy)]
enum Meaning {
    Local(Id),
    ConstParameter(Id),
    /// An item declared in a block, which shadows any outer local of the same name.
    Item,
}

struct Breakable {
    id: Id,
    label: Option<String>,
    kind: BreakableKind,
}

#[derive(Clone, Copy, PartialEq)]
enum BreakableKind {
    Loop,
    Block,
}

pub fn read(text: &str) -> Result<Program, Refusal> {
    let unreadable = |offset: usize| Refusal::new("this syntax", "check that `cargo check` passes").at(offset);
    let tokens: proc_macro2::TokenStream = text.parse().map_err(|_| unreadable(0))?;
    let file: syn::File = syn::parse2(tokens.clone()).map_err(|error| unreadable(error.span().byte_range().start))?;
    let mut reader = SyntaxReader {
        text,
        program: Program::default(),
        comments: PendingComments::new(text, tokens),
        units: Units::default(),
        functions: FxHashSet::default(),
        constructors: FxHashSet::default(),
        conditions: CfgOffsets::find(text, &file)?,
        frame: FunctionScope::default(),
        depth: 0,
        last_id: 0,
    };
    reader.survey(&file);
    let header_end = file.attrs.last().map_or(text.find("\n\n").unwrap_or(0), |attribute| span_of(attribute).end);
    if text[..header_end].lines().all(|line| line.is_empty() || line.starts_with(['/', '#'])) {
        reader.program.header = reader.comments.before(header_end);
    }
    for item in &file.items {
        reader.item(item);
    }
    Ok(reader.program)
}

pub fn span_of(node: &impl Spanned) -> ByteSpan {
    node.span().byte_range()
}

fn text_of(node: &impl ToTokens) -> String {
    node.to_token_stream().to_string()
}

fn name_of(ident: &syn::Ident) -> String {
    ident.unraw().to_string()
}

fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|segment| name_of(&segment.ident)).unwrap_or_default()
}

fn member_name(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(ident) => name_of(ident),
        syn::Member::Unnamed(index) => index.index.to_string(),
    }
}

/// Returns the last segment of a type's path, looking through references, so `&a::B<C>` gives `B`.
fn type_name(ty: &syn::Type) -> String {
    match ty {
        syn::Type::Path(path) => last_name(&path.path),
        syn::Type::Reference(reference) => type_name(&reference.elem),
        syn::Type::Paren(inner) => type_name(&inner.elem),
        _ => String::new(),
    }
}

impl SyntaxReader<'_> {
    fn fresh_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    fn meaning(&self, name: &str) -> Option<Meaning> {
        self.frame.names.iter().rev().find(|(known, _)| known == name).map(|&(_, meaning)| meaning)
    }

    /// Runs `read` in a new scope, so that the names it binds are forgotten when it returns.
    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.frame.names.len();
        let result = read(self);
        self.frame.names.truncate(outer);
        result
    }

    fn path(&self, path: &syn::ExprPath) -> ExprPath {
        let segments = &path.path.segments;
        let name_start = segments.last().map_or(0, |segment| span_of(&segment.ident).start);
        let qualifier = match &path.qself {
            Some(qself) => Some(type_name(&qself.ty)),
            None => segments.iter().nth_back(1).map(|segment| name_of(&segment.ident)),
        };
        let start = path.qself.as_ref().map_or(span_of(&path.path).start, |qself| span_of(&qself.lt_token).start);
        let name = last_name(&path.path);
        ExprPath {
            is_function: self.is_function(&name),
            name,
            qualifier,
            prefix: self.text[start..name_start].to_owned(),
        }
    }

    /// Returns whether a name may refer to a function, judging by the program's declarations or else by a lower-case
    /// initial. A constructor may have the same name.
    fn is_function(&self, name: &str) -> bool {
        let is_function = |name: &&str| self.functions.contains(*name) || !name.starts_with(char::is_uppercase);
        let meanings = self.program.meanings(name);
        meanings.iter().any(is_function) && (self.functions.contains(name) || !self.is_constructor(name))
    }

    fn is_constructor(&self, name: &str) -> bool {
        const STANDARD: [&str; 8] =
            ["Some", "Ok", "Err", "Reverse", "Wrapping", "OrderedFloat", "Included", "Excluded"];
        self.program.meanings(name).iter().any(|name| self.constructors.contains(*name) || STANDARD.contains(name))
    }
}

/// Returns the source text of an item's `cfg` attributes and visibility, which any item generated beside it must
/// repeat.
fn prefix_of(attributes: &[syn::Attribute], visibility: &syn::Visibility) -> String {
    let conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    conditions.map(text_of).chain([text_of(visibility)]).collect::<Vec<_>>().join(" ")
}
