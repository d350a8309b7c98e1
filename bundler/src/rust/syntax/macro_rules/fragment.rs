//! Measures how many tokens of a macro call's input one metavariable such as `$e:expr` matches.

use crate::host::toolchain::Edition;
use crate::rust::syntax::grammar;
use crate::rust::syntax::item::Item;
use crate::rust::syntax::token::{Fragment, Token, TokenKind, TokenSlice};

pub(super) fn named(name: &str) -> Option<Fragment> {
    Some(match name {
        "block" => Fragment::Block,
        "expr" => Fragment::Expr,
        "expr_2021" => Fragment::Expr2021,
        "ident" => Fragment::Ident,
        "item" => Fragment::Item,
        "lifetime" => Fragment::Lifetime,
        "literal" => Fragment::Literal,
        "meta" => Fragment::Meta,
        "pat" => Fragment::Pat,
        "pat_param" => Fragment::PatParam,
        "path" => Fragment::Path,
        "stmt" => Fragment::Stmt,
        "tt" => Fragment::Tt,
        "ty" => Fragment::Ty,
        "vis" => Fragment::Vis,
        _ => return None,
    })
}

/// Returns what a fragment specifier means in `edition`: `pat` is `pat_param` before 2021, and `expr` is `expr_2021`
/// before 2024.
pub(super) fn in_edition(fragment: Fragment, edition: Edition) -> Fragment {
    match fragment {
        Fragment::Pat if edition < Edition::E2021 => Fragment::PatParam,
        Fragment::Expr if edition < Edition::E2024 => Fragment::Expr2021,
        _ => fragment,
    }
}

pub(super) fn length(fragment: Fragment, input: &[Token]) -> Option<usize> {
    let first = input.first().filter(|first| may_begin(fragment, first))?;
    let item = || Item::parse(input).map(|item| item.tokens.len());
    match fragment {
        Fragment::Meta | Fragment::Stmt if first.kind == TokenKind::Opaque(fragment) => Some(1),
        Fragment::Tt | Fragment::Ident | Fragment::Lifetime | Fragment::Block => Some(1),
        Fragment::Vis => Some(grammar::visibility(input)),
        Fragment::Literal if first.text == "-" => length(fragment, input.get(1..2)?).map(|length| length + 1),
        Fragment::Literal => Some(1),
        Fragment::Expr | Fragment::Expr2021 => grammar::expr(input),
        Fragment::Ty => grammar::ty(input),
        Fragment::Path => grammar::type_path(input),
        Fragment::Pat => grammar::pattern(input),
        Fragment::PatParam => grammar::single_pattern(input),
        Fragment::Item => {
            let start = grammar::attributes(input);
            match &input[start..] {
                [forwarded, ..] if forwarded.kind == TokenKind::Opaque(Fragment::Item) => Some(start + 1),
                // `const { .. }` is unstable as an item, yet rustc lets `$i:item` match it.
                [keyword, block, ..] if keyword.text == "const" && block.text == "{" => Some(start + 2),
                _ => item(),
            }
        }
        Fragment::Stmt if first.kind == TokenKind::Opaque(Fragment::Item) || first.text == ";" => Some(1),
        Fragment::Stmt => grammar::statement(input).or_else(item),
        Fragment::Meta => {
            let is_whole_path = first.text == "unsafe" || first.kind == TokenKind::Opaque(Fragment::Ty);
            let path = if is_whole_path { 1 } else { grammar::simple_path(input)? };
            match input.text(path) {
                "(" | "[" | "{" => Some(path + 1),
                "=" => Some(path + 1 + grammar::expr(&input[path + 1..])?),
                _ => Some(path),
            }
        }
    }
}

/// Whether a fragment can start with the token `first`. rustc decides by this token alone whether to skip a rule. Once
/// the token fits, the rest of the fragment must parse.
fn may_begin(fragment: Fragment, first: &Token) -> bool {
    if let TokenKind::Opaque(forwarded) = first.kind {
        return takes_forwarded(fragment, forwarded, first.inner());
    }
    let is_word = matches!(first.kind, TokenKind::Ident | TokenKind::CrateRoot(_));
    let starts_path = (first.is_segment() && !is_reserved(first.text)) || matches!(first.text, "::" | "<" | "<<");
    match fragment {
        Fragment::Tt | Fragment::Item | Fragment::Stmt => true,
        Fragment::Ident => is_word && first.text != "_",
        Fragment::Lifetime => first.kind == TokenKind::Lifetime,
        Fragment::Block => first.text == "{",
        Fragment::Literal => first.kind == TokenKind::Literal || matches!(first.text, "-" | "true" | "false"),
        Fragment::Path | Fragment::Meta => is_word || first.text == "::",
        Fragment::Vis => is_word || first.text == "," || may_begin(Fragment::Ty, first),
        Fragment::Expr2021 => !matches!(first.text, "_" | "const") && may_begin(Fragment::Expr, first),
        // Of the keywords that our expression grammar accepts, only `let`, `mut` and the reserved words cannot start an
        // `$e:expr`.
        Fragment::Expr => !matches!(first.text, "let" | "mut") && !is_reserved(first.text),
        Fragment::Ty => {
            let starts_type = matches!(
                first.text,
                "(" | "[" | "!" | "*" | "&" | "&&" | "?" | "_" | "for" | "impl" | "fn" | "unsafe" | "extern" | "dyn"
            );
            starts_type || starts_path || first.kind == TokenKind::Lifetime
        }
        Fragment::Pat => first.text == "|" || may_begin(Fragment::PatParam, first),
        Fragment::PatParam => {
            is_word
                || starts_path
                || first.kind == TokenKind::Literal
                || matches!(first.text, "(" | "[" | "&" | "&&" | "-" | ".." | "...")
        }
    }
}

/// Whether a metavariable of kind `fragment` matches input that an outer macro already matched as `forwarded`. For
/// example, a forwarded `$t:ty` matches `$p:path` but not `$i:ident`.
fn takes_forwarded(fragment: Fragment, forwarded: Fragment, inner: &[Token]) -> bool {
    use Fragment::{
        Block, Expr, Expr2021, Ident, Item, Lifetime, Literal, Meta, Pat, PatParam, Path, Stmt, Tt, Ty, Vis,
    };
    match fragment {
        Tt | Item | Stmt | Vis => true,
        Ident | Lifetime => false,
        Block => forwarded == Block,
        Literal => matches!(forwarded, Literal | Expr) && length(Literal, inner) == Some(inner.len()),
        Expr | Expr2021 => matches!(forwarded, Block | Expr | Literal | Path),
        Ty | Path => matches!(forwarded, Ty | Path),
        Meta => matches!(forwarded, Meta | Ty | Path),
        Pat | PatParam => matches!(forwarded, Pat | PatParam | Expr | Literal | Path | Ty),
    }
}

/// Whether `word` is a keyword that Rust reserves for future use.
fn is_reserved(word: &str) -> bool {
    matches!(word, "abstract" | "become" | "final" | "macro" | "override" | "priv" | "typeof" | "unsized" | "virtual")
}
