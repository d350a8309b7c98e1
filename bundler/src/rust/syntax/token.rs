//! Tokens that remember where they were written.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};

use rustc_hash::FxHashSet;

use crate::diagnostic::Place;

pub type Name = &'static str;

/// An index into the crate graph. The binary is crate 0.
pub type CrateId = usize;

/// Names one token of the source. The copies that a macro expansion makes keep it, so what is learnt about expanded
/// code can be applied to the text that was written.
pub type TokenId = u32;

pub fn intern(text: &str) -> Name {
    thread_local!(static NAMES: RefCell<FxHashSet<Name>> = RefCell::default());
    NAMES.with_borrow_mut(|names| {
        names.get(text).copied().unwrap_or_else(|| {
            let name: Name = text.to_owned().leak();
            names.insert(name);
            name
        })
    })
}

pub fn fresh_id() -> TokenId {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

#[derive(Clone, Copy, Debug)]
pub struct Origin {
    /// A thin pointer, to keep tokens small.
    pub file: &'static PathBuf,
    pub line: u32,
    /// From 0.
    pub column: u32,
}

impl Origin {
    pub fn start_of(path: &Path) -> Self {
        Self { file: Box::leak(Box::new(path.to_owned())), line: 1, column: 0 }
    }

    pub fn place(self) -> Place {
        Place { path: self.file.clone(), line: self.line as usize, column: Some(self.column as usize + 1) }
    }
}

/// What a macro variable can stand for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fragment {
    Block,
    Expr,
    Expr2021,
    Ident,
    Item,
    Lifetime,
    Literal,
    Meta,
    Pat,
    PatParam,
    Path,
    Stmt,
    Tt,
    Ty,
    Vis,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Ident,
    Lifetime,
    Literal,
    /// A whole operator, such as `>>=`.
    Punct,
    /// Its text is the opening delimiter.
    Group,
    /// The invisible group around a substituted macro variable.
    Opaque(Fragment),
    /// `$crate`, written in this crate.
    CrateRoot(u16),
}

/// The white space before a token.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Gap {
    None,
    Space,
    Line,
    BlankLine,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub text: Name,
    pub kind: Kind,
    pub id: TokenId,
    pub at: Origin,
    pub gap: Gap,
    /// The white space before a group's closing delimiter.
    pub closing_gap: Gap,
    /// A macro matched this token on its own, so it cannot be rewritten as several.
    pub picked: bool,
    inner: Option<Rc<[Token]>>,
}

impl Token {
    pub fn new(kind: Kind, text: &str, at: Origin) -> Self {
        let text = intern(text);
        Self { text, kind, id: fresh_id(), at, gap: Gap::Space, closing_gap: Gap::None, picked: false, inner: None }
    }

    pub fn group(open: &str, inner: Vec<Token>, at: Origin) -> Self {
        let closing_gap = if open == "{" { Gap::Line } else { Gap::None };
        Self { closing_gap, ..Self::new(Kind::Group, open, at).with_inner(inner) }
    }

    pub fn opaque(fragment: Fragment, inner: Vec<Token>, at: Origin) -> Self {
        Self::new(Kind::Opaque(fragment), "«", at).with_inner(inner)
    }

    pub fn string(value: &str, at: Origin) -> Self {
        Self::new(Kind::Literal, &proc_macro2::Literal::string(value).to_string(), at)
    }

    pub fn with_inner(&self, inner: Vec<Token>) -> Self {
        Self { inner: Some(inner.into()), ..self.clone() }
    }

    pub fn with_gap(self, gap: Gap) -> Self {
        Self { gap, ..self }
    }

    pub fn inner(&self) -> &[Token] {
        self.inner.as_deref().unwrap_or_default()
    }

    pub fn has_inner(&self) -> bool {
        self.inner.is_some()
    }

    /// An identifier without its `r#`.
    pub fn name(&self) -> Name {
        self.text.strip_prefix("r#").unwrap_or(self.text)
    }

    /// An identifier that is not a keyword.
    pub fn is_name(&self) -> bool {
        self.kind == Kind::Ident && !is_keyword(self.text)
    }

    /// Whether a path can have this as a segment.
    pub fn is_segment(&self) -> bool {
        self.is_name() || matches!(self.text, "crate" | "$crate" | "self" | "super" | "Self")
    }

    pub fn closer(&self) -> &'static str {
        match self.text {
            "(" => ")",
            "[" => "]",
            "{" => "}",
            _ => "",
        }
    }

    pub fn string_value(&self) -> Option<String> {
        match (self.kind, self.inner()) {
            (Kind::Literal, _) => syn::parse_str::<syn::LitStr>(self.text).ok().map(|literal| literal.value()),
            (Kind::Opaque(_), [only]) => only.string_value(),
            _ => None,
        }
    }
}

/// The words that are reserved in every edition from 2018 on.
pub fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "_" | "as" | "async" | "await" | "break" | "const" | "continue" | "crate" | "dyn" | "else" | "enum" | "extern"
    ) || matches!(
        word,
        "false" | "fn" | "for" | "if" | "impl" | "in" | "let" | "loop" | "match" | "mod" | "move" | "mut"
    ) || matches!(word, "pub" | "ref" | "return" | "self" | "Self" | "static" | "struct" | "super" | "trait" | "true")
        || matches!(word, "type" | "unsafe" | "use" | "where" | "while" | "yield")
}

pub fn is_primitive(name: &str) -> bool {
    let is_sized = |size: &str| matches!(size, "8" | "16" | "32" | "64" | "128" | "size");
    matches!(name, "bool" | "char" | "str") || name.strip_prefix(['i', 'u', 'f']).is_some_and(is_sized)
}

pub trait TokenSlice {
    /// The text of token `index`, or nothing past either end.
    fn text(&self, index: usize) -> Name;
    /// The text of the token before `index`.
    fn before(&self, index: usize) -> Name;
    /// Whether token `index` is the arguments of a macro call.
    fn is_macro_input(&self, index: usize) -> bool;
    /// Whether token `index` is the rules of a `macro_rules!`.
    fn is_macro_rules(&self, index: usize) -> bool;
    /// Calls `visit` on every token at every depth, in the order of the text.
    fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Token));
    /// Calls `visit` on this list and every list inside it.
    fn walk_lists<'t>(&'t self, visit: &mut impl FnMut(&'t [Token]));
    fn any_deep(&self, test: impl Fn(&Token) -> bool) -> bool;
    /// Whether these tokens stand together in the source, and were not put together by a macro.
    fn is_as_written(&self) -> bool;
    /// A copy that edits can tell from the original.
    fn renumbered(&self) -> Vec<Token>;
}

impl TokenSlice for [Token] {
    fn text(&self, index: usize) -> Name {
        self.get(index).map_or("", |token| token.text)
    }

    fn before(&self, index: usize) -> Name {
        self.text(index.wrapping_sub(1))
    }

    fn is_macro_input(&self, index: usize) -> bool {
        let names_macro = |token: &Token| token.is_name() || matches!(token.kind, Kind::Opaque(Fragment::Path));
        self[index].kind == Kind::Group && self.before(index) == "!" && index >= 2 && names_macro(&self[index - 2])
    }

    fn is_macro_rules(&self, index: usize) -> bool {
        let name_length = if self.text(index.wrapping_sub(2)) == "$" { 2 } else { 1 };
        self[index].kind == Kind::Group
            && self.text(index.wrapping_sub(name_length + 1)) == "!"
            && self.text(index.wrapping_sub(name_length + 2)) == "macro_rules"
    }

    fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Token)) {
        for token in self {
            visit(token);
            token.inner().walk(visit);
        }
    }

    fn walk_lists<'t>(&'t self, visit: &mut impl FnMut(&'t [Token])) {
        visit(self);
        self.iter().filter(|token| token.has_inner()).for_each(|token| token.inner().walk_lists(visit));
    }

    fn any_deep(&self, test: impl Fn(&Token) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |token| found = found || test(token));
        found
    }

    fn is_as_written(&self) -> bool {
        let (mut previous, mut together) = (None::<TokenId>, true);
        self.walk(&mut |token| {
            together &= !token.picked && previous.is_none_or(|previous| token.id == previous + 1);
            previous = Some(token.id);
        });
        together
    }

    fn renumbered(&self) -> Vec<Token> {
        let renumber = |token: &Token| {
            let copy = Token { id: fresh_id(), picked: false, ..token.clone() };
            if token.has_inner() { copy.with_inner(token.inner().renumbered()) } else { copy }
        };
        self.iter().map(renumber).collect()
    }
}
