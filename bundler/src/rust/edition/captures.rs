//! Adds `use<..>` to returned `impl Trait` types when 2024 code goes into an older bundle. In edition 2024 such a type
//! captures every lifetime in scope, and older editions must list them.

use crate::rust::syntax::grammar;
use crate::rust::syntax::item::{FnHeader, ImplHeader, Item, ItemKind, generic_names};
use crate::rust::syntax::lex::{code, template};
use crate::rust::syntax::token::{Gap, Token, TokenKind, TokenSlice};
use crate::text::wording::listed;

pub fn spell_out(tokens: &[Token]) -> Vec<Token> {
    lower(tokens, Some(&[]))
}

/// Adds `use<..>` bounds to the functions in `tokens`. `outer` holds the generics of the enclosing impl. It is `None`
/// in traits and trait impls, where `impl Trait` captures everything in every edition.
fn lower(tokens: &[Token], outer: Option<&[Token]>) -> Vec<Token> {
    let mut lowered: Vec<Token> = Vec::with_capacity(tokens.len());
    let mut rest = tokens;
    while let Some(token) = rest.first() {
        let item = if matches!(token.text, "impl" | "trait" | "fn") { Item::parse(rest) } else { None };
        let (length, replacement) = if let Some((item, body)) = item.and_then(|item| Some((item, item.body()?))) {
            let header = ImplHeader::parse(item.header());
            let (inner, head) = match item.kind {
                ItemKind::Fn => (Some(&[][..]), outer.and_then(|outer| capture_lifetimes(item.header(), outer))),
                ItemKind::Impl if header.trait_path.is_none() => (Some(header.generics), None),
                _ => (None, None),
            };
            let head = head.unwrap_or_else(|| item.header().to_vec());
            (item.tokens.len(), [vec![token.clone()], head, vec![body.with_inner(lower(body.inner(), inner))]].concat())
        } else if token.has_inner() && !is_stringified(&lowered) {
            (1, vec![token.with_inner(lower(token.inner(), outer))])
        } else {
            (1, vec![token.clone()])
        };
        let start = lowered.len();
        lowered.extend(replacement);
        lowered[start].gap = token.gap;
        rest = &rest[length..];
    }
    lowered
}

fn is_stringified(before: &[Token]) -> bool {
    matches!(before, [.., name, bang] if name.text == "stringify" && bang.text == "!")
}

fn capture_lifetimes(header: &[Token], outer: &[Token]) -> Option<Vec<Token>> {
    let FnHeader { generics, parameters, output } = FnHeader::parse(header)?;
    if !output.any_deep(|token| token.text == "impl") || output.any_deep(|token| token.text == "use") {
        return None;
    }
    let at = parameters.at;
    let elided = count_elided(parameters.inner());
    let mut added = AddedGenerics { names_lifetimes: elided > 1, lifetimes: Vec::new(), types: Vec::new() };
    let named = parameters.with_inner(added.name_anonymous(parameters.inner()));
    let declared = [generic_names(outer), generic_names(generics)].concat();
    let of_kind =
        |kind: TokenKind| declared.iter().filter(move |token| token.kind == kind).map(|token| token.text.to_owned());
    let has_unnamed_receiver = is_elided(parameters.inner(), 0) && elided > added.lifetimes.len();
    let mut lifetimes: Vec<String> = of_kind(TokenKind::Lifetime).chain(added.lifetimes.clone()).collect();
    if elided == 1 || has_unnamed_receiver {
        lifetimes.push("'_".to_owned());
    }
    if lifetimes.is_empty() {
        return None;
    }
    let types = of_kind(TokenKind::Ident).chain((0..added.types.len()).map(|index| format!("__Impl{index}")));
    let captures = code(&format!("+ use<{}>", listed(lifetimes.into_iter().chain(types))), at);

    let old = generics.get(1..generics.len().saturating_sub(1)).unwrap_or_default();
    let closes_inner = generics.last().is_some_and(|last| last.text == ">>");
    let mut list = code(&added.lifetimes.iter().map(|name| format!("{name}, ")).collect::<String>(), at);
    list.extend(old.iter().cloned().chain(closes_inner.then(|| Token::new(TokenKind::Punct, ">", at))));
    for (index, bounds) in added.types.iter().enumerate() {
        let comma = if list.last().is_none_or(|last| last.text == ",") { "" } else { "," };
        list.extend(template(&format!("{comma} __Impl{index}: @"), &[bounds], at));
    }
    let generics = if list.is_empty() { list } else { template("<@>", &[&list], at) };
    let clause = &header[header.iter().position(|token| token.text == "where").unwrap_or(header.len())..];
    Some(template(
        "@ @ @ -> @ @",
        &[&header[..1], &generics, &[named], &append_captures(output, &captures), clause],
        at,
    ))
}

fn is_elided(tokens: &[Token], index: usize) -> bool {
    tokens.text(index) == "'_"
        || (tokens.text(index) == "&" && tokens.get(index + 1).is_some_and(|next| next.kind != TokenKind::Lifetime))
}

/// Returns whether the token at `index` is the parameter list of a type such as `Fn(&T)`. The lifetimes elided there
/// belong to that type, and not to the enclosing function.
fn is_callback(tokens: &[Token], index: usize) -> bool {
    tokens.text(index) == "(" && matches!(tokens.before(index), "Fn" | "FnMut" | "FnOnce" | "fn")
}

fn count_elided(tokens: &[Token]) -> usize {
    let inside = |index: usize| if is_callback(tokens, index) { 0 } else { count_elided(tokens[index].inner()) };
    (0..tokens.len()).map(|index| usize::from(is_elided(tokens, index)) + inside(index)).sum()
}

/// The generic parameters that a function gains for its elided lifetimes and `impl Trait` arguments, since `use<..>`
/// can list only named parameters.
struct AddedGenerics {
    /// Whether elided lifetimes are given names. If there is only one, `use<'_>` can refer to it.
    names_lifetimes: bool,
    lifetimes: Vec<String>,
    types: Vec<Vec<Token>>,
}

impl AddedGenerics {
    fn name_anonymous(&mut self, tokens: &[Token]) -> Vec<Token> {
        let tokens = &split_closers(tokens);
        let (mut named, mut index) = (Vec::new(), 0);
        while let Some(token) = tokens.get(index) {
            let is_receiver = tokens[index + 1..].iter().take(2).any(|token| token.text == "self");
            if let Some(length) = grammar::ty(&tokens[index..]).filter(|_| token.text == "impl") {
                named.extend(code(&format!("__Impl{}", self.types.len()), token.at));
                let bounds = self.name_anonymous(&tokens[index + 1..index + length]);
                self.types.push(bounds);
                index += length;
                continue;
            }
            if self.names_lifetimes && is_elided(tokens, index) && !is_receiver {
                self.lifetimes.push(format!("'__{}", self.lifetimes.len()));
                if token.text == "&" {
                    named.push(token.clone());
                }
                named.push(
                    Token::new(TokenKind::Lifetime, &self.lifetimes[self.lifetimes.len() - 1], token.at)
                        .with_gap(Gap::None),
                );
            } else if token.has_inner() && !is_callback(tokens, index) {
                named.push(token.with_inner(self.name_anonymous(token.inner())));
            } else {
                named.push(token.clone());
            }
            index += 1;
        }
        named
    }
}

/// Splits each `>>` into two tokens, so that a type can end between them.
fn split_closers(tokens: &[Token]) -> Vec<Token> {
    tokens
        .iter()
        .flat_map(|token| if token.text == ">>" { code("> >", token.at) } else { vec![token.clone()] })
        .collect()
}

fn append_captures(tokens: &[Token], captures: &[Token]) -> Vec<Token> {
    let tokens = &split_closers(tokens);
    let (mut output, mut index) = (Vec::new(), 0);
    while let Some(token) = tokens.get(index) {
        let length = grammar::ty(&tokens[index..]).filter(|_| token.text == "impl");
        output.push(token.map_inner(|inner| append_captures(inner, captures)));
        if let Some(length) = length {
            output.extend(append_captures(&tokens[index + 1..index + length], captures));
            output.extend(captures.renumbered());
        }
        index += length.unwrap_or(1);
    }
    output
}
