//! The token tree type. Each token records its source position and has an id that its copies in macro expansions keep.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::comment::{AttachedComments, Comment};
pub use super::gap::Gap;
use crate::rust::context::{CrateId, Name, TokenId, TokenOrigin};

/// The fragment specifier of a macro metavariable, such as the `expr` of `$e:expr`.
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
pub enum TokenKind {
    Ident,
    Lifetime,
    Literal,
    /// A whole operator such as `>>=`, which is one token and not one for each character.
    Punct,
    /// A group in parentheses, brackets or braces. The token's text is the opening delimiter.
    Group,
    /// The invisible group that wraps a substituted metavariable, with the fragment kind that it was matched as.
    Opaque(Fragment),
    /// A `$crate` token, with the crate in which it was written.
    CrateRoot(CrateId),
}

#[derive(Clone, Debug)]
pub struct Token {
    pub text: Name,
    pub kind: TokenKind,
    pub id: TokenId,
    pub at: TokenOrigin,
    pub gap: Gap,
    /// The white space before a group's closing delimiter.
    pub closing_gap: Gap,
    pub comments: Option<Rc<AttachedComments>>,
    /// Whether a macro matched this token as a single metavariable. Such a token cannot be rewritten as several, since
    /// `$name:ident` would not match a path.
    pub picked: bool,
    /// Whether this is the `!` of a call that a macro expansion produced. `at` is then the position of the outermost
    /// call in the source, which is what `line!` reports.
    pub is_at_call_site: bool,
    /// The number of tokens in this tree, counting the token itself and everything nested in it.
    size: u32,
    inner: Option<Rc<[Token]>>,
}

impl Token {
    pub fn new(kind: TokenKind, text: &str, at: TokenOrigin) -> Self {
        let (text, id) = (at.context().intern(text), at.context().fresh_id());
        Self {
            text,
            kind,
            id,
            at,
            gap: Gap::Space,
            closing_gap: Gap::None,
            comments: None,
            picked: false,
            is_at_call_site: false,
            size: 1,
            inner: None,
        }
    }

    pub fn group(open: &str, inner: Vec<Token>, at: TokenOrigin) -> Self {
        let closing_gap = if open == "{" { Gap::Line } else { Gap::None };
        Self { closing_gap, ..Self::new(TokenKind::Group, open, at).with_inner(inner) }
    }

    pub fn opaque(fragment: Fragment, inner: Vec<Token>, at: TokenOrigin) -> Self {
        Self::new(TokenKind::Opaque(fragment), "«", at).with_inner(inner)
    }

    pub fn string(value: &str, at: TokenOrigin) -> Self {
        Self::new(TokenKind::Literal, &proc_macro2::Literal::string(value).to_string(), at)
    }

    pub fn comma(at: TokenOrigin) -> Self {
        Self::new(TokenKind::Punct, ",", at).with_gap(Gap::None)
    }

    pub fn with_inner(&self, inner: Vec<Token>) -> Self {
        let size = inner.iter().fold(1, |size: u32, token| size.saturating_add(token.size));
        Self { inner: Some(inner.into()), size, ..self.clone() }
    }

    /// Returns a copy of a group with `change` applied to its contents. Any other token is copied unchanged.
    pub fn map_inner<'t>(&'t self, change: impl FnOnce(&'t [Token]) -> Vec<Token>) -> Self {
        if self.has_inner() { self.with_inner(change(self.inner())) } else { self.clone() }
    }

    /// Returns a copy of a `macro_rules!` body with `change` applied to the right-hand side of each rule.
    pub fn map_transcribers(&self, mut change: impl FnMut(&Token) -> Token) -> Self {
        let rules = self.inner();
        let part =
            |index: usize| if rules.before(index) == "=>" { change(&rules[index]) } else { rules[index].clone() };
        self.with_inner((0..rules.len()).map(part).collect())
    }

    pub fn moved_to_call(self, at: TokenOrigin) -> Self {
        Self { at, is_at_call_site: true, ..self }
    }

    pub fn with_gap(self, gap: Gap) -> Self {
        Self { gap, ..self }
    }

    pub fn with_comments(mut self, before: Vec<Comment>, inside: Vec<Comment>) -> Self {
        if !before.is_empty() || !inside.is_empty() {
            self.comments = Some(Rc::new(AttachedComments { before, inside, after: Vec::new() }));
        }
        self
    }

    pub fn comments(&self) -> &AttachedComments {
        static NONE: AttachedComments = AttachedComments { before: Vec::new(), inside: Vec::new(), after: Vec::new() };
        self.comments.as_deref().unwrap_or(&NONE)
    }

    pub fn comments_mut(&mut self) -> &mut AttachedComments {
        Rc::make_mut(self.comments.get_or_insert_default())
    }

    /// Copies the white space and comments that precede `old` to this token, which is taking its place.
    pub fn take_over_lead(&mut self, old: &Self) {
        self.gap = old.gap;
        if let Some(comments) = old.comments.as_ref().filter(|_| old.id != self.id) {
            self.comments_mut().before.splice(..0, comments.before.iter().copied());
        }
    }

    pub fn inner(&self) -> &[Token] {
        self.inner.as_deref().unwrap_or_default()
    }

    pub fn has_inner(&self) -> bool {
        self.inner.is_some()
    }

    /// Whether the two groups share one allocation for their contents, so that neither is an edited copy of the other.
    pub fn is_same_group(&self, other: &Self) -> bool {
        self.inner.as_ref().zip(other.inner.as_ref()).is_some_and(|(ours, theirs)| Rc::ptr_eq(ours, theirs))
    }

    /// Returns the token's text without the `r#` prefix of a raw identifier.
    pub fn name(&self) -> Name {
        self.text.strip_prefix("r#").unwrap_or(self.text)
    }

    /// Whether the token is an identifier that is not a keyword.
    pub fn is_name(&self) -> bool {
        self.kind == TokenKind::Ident && !is_keyword(self.text)
    }

    /// Whether the token can be a path segment: an identifier, `crate`, `$crate`, `self`, `super` or `Self`.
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
            (TokenKind::Literal, _) => syn::parse_str::<syn::LitStr>(self.text).ok().map(|literal| literal.value()),
            (TokenKind::Opaque(_), [only]) => only.string_value(),
            _ => None,
        }
    }
}

/// Whether `word` is one of the keywords that every edition from 2018 on reserves.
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
    matches!(name, "bool" | "char" | "str" | "f32" | "f64") || name.strip_prefix(['i', 'u']).is_some_and(is_sized)
}

pub trait TokenSlice {
    /// Returns the text of token `index`, or `""` if the index is out of range.
    fn text(&self, index: usize) -> Name;
    /// Returns the text of the token before `index`, or `""` if there is none.
    fn before(&self, index: usize) -> Name;
    /// Whether token `index` is the group that holds a macro call's arguments.
    fn is_macro_input(&self, index: usize) -> bool;
    /// Whether token `index` is the group that holds the rules of a `macro_rules!`.
    fn is_macro_rules(&self, index: usize) -> bool;
    /// Whether token `index` is a group of ordinary code, as opposed to a macro call's arguments or a macro's rules.
    fn contains_code(&self, index: usize) -> bool;
    /// Returns the rules of every `macro_rules!` in these tokens, at any depth.
    fn macro_definitions(&self) -> Vec<&[Token]>;
    /// Calls `visit` on every token at every depth, in the order of the text.
    fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Token));
    /// Calls `visit` on this token list and on the contents of every group nested in it.
    fn walk_lists<'t>(&'t self, visit: &mut impl FnMut(&'t [Token]));
    fn any_deep(&self, test: impl Fn(&Token) -> bool) -> bool;
    /// Whether these tokens are consecutive in the source, and were not assembled by a macro expansion.
    fn is_as_written(&self) -> bool;
    /// Whether the two token lists have the same text at every depth, ignoring white space.
    fn same_text(&self, other: &[Token]) -> bool;
    /// Counts the tokens at every depth.
    fn size(&self) -> usize;
    /// Collects the ids of the tokens at every depth.
    fn ids(&self) -> FxHashSet<TokenId>;
    /// Returns a copy in which every token has a fresh id, so that an edit to the copy does not apply to the original.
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
        let names_macro = |token: &Token| token.is_name() || matches!(token.kind, TokenKind::Opaque(Fragment::Path));
        self[index].kind == TokenKind::Group && self.before(index) == "!" && index >= 2 && names_macro(&self[index - 2])
    }

    fn is_macro_rules(&self, index: usize) -> bool {
        let name_length = if self.text(index.wrapping_sub(2)) == "$" { 2 } else { 1 };
        self[index].kind == TokenKind::Group
            && self.text(index.wrapping_sub(name_length + 1)) == "!"
            && self.text(index.wrapping_sub(name_length + 2)) == "macro_rules"
    }

    fn contains_code(&self, index: usize) -> bool {
        self[index].has_inner() && !self.is_macro_input(index) && !self.is_macro_rules(index)
    }

    fn macro_definitions(&self) -> Vec<&[Token]> {
        let mut found = Vec::new();
        self.walk_lists(&mut |list| {
            found.extend((0..list.len()).filter(|&index| list.is_macro_rules(index)).map(|index| list[index].inner()));
        });
        found
    }

    fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Token)) {
        for token in self {
            visit(token);
            token.inner().walk(visit);
        }
    }

    fn walk_lists<'t>(&'t self, visit: &mut impl FnMut(&'t [Token])) {
        visit(self);
        for token in self.iter().filter(|token| token.has_inner()) {
            token.inner().walk_lists(visit);
        }
    }

    fn any_deep(&self, test: impl Fn(&Token) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |token| found = found || test(token));
        found
    }

    fn is_as_written(&self) -> bool {
        let (mut previous, mut together) = (None::<TokenId>, true);
        self.walk(&mut |token| {
            together &= !token.picked && previous.is_none_or(|previous| token.id.follows(previous));
            previous = Some(token.id);
        });
        together
    }

    fn same_text(&self, other: &[Token]) -> bool {
        self.len() == other.len()
            && self.iter().zip(other).all(|(a, b)| a.text == b.text && a.inner().same_text(b.inner()))
    }

    fn size(&self) -> usize {
        self.iter().map(|token| token.size as usize).sum()
    }

    fn ids(&self) -> FxHashSet<TokenId> {
        let mut ids = FxHashSet::default();
        self.walk(&mut |token| {
            ids.insert(token.id);
        });
        ids
    }

    fn renumbered(&self) -> Vec<Token> {
        let renumber = |token: &Token| {
            let copy = Token { id: token.at.context().fresh_id(), picked: false, ..token.clone() };
            if token.has_inner() { copy.with_inner(token.inner().renumbered()) } else { copy }
        };
        self.iter().map(renumber).collect()
    }
}
