//! Desugars `#[macro_export(local_inner_macros)]`, by writing `$crate::` before each macro that the rules call.

use crate::rust::context::CrateId;
use crate::rust::syntax::item::{Item, ItemKind};
use crate::rust::syntax::token::{Gap, Token, TokenKind, TokenSlice};

pub fn qualify(tokens: &[Token], krate: CrateId) -> Vec<Token> {
    let mut output = Vec::with_capacity(tokens.len());
    while let Some(token) = tokens.get(output.len()) {
        let item = if token.text == "#" { Item::parse(&tokens[output.len()..]) } else { None };
        match item.and_then(|item| qualified_definition(item, krate)) {
            Some(definition) => output.extend(definition),
            None if token.text == "{" => output.push(token.with_inner(qualify(token.inner(), krate))),
            None => output.push(token.clone()),
        }
    }
    output
}

fn qualified_definition(item: Item<'_>, krate: CrateId) -> Option<Vec<Token>> {
    let export = item.attribute("macro_export")?;
    if item.kind != ItemKind::MacroRules || export.arguments().text(0) != "local_inner_macros" {
        return None;
    }
    let mut definition = item.tokens.to_vec();
    for (index, part) in definition.iter_mut().enumerate() {
        if part.id == export.brackets().id {
            *part = part.with_inner(export.path().to_vec());
        } else if item.tokens.is_macro_rules(index) {
            // Only the rules' right-hand sides change, because `$m:ident !(..)` in a matcher only looks like a call.
            *part = part.map_transcribers(|transcriber| qualify_calls(transcriber, krate));
        }
    }
    Some(definition)
}

fn qualify_calls(group: &Token, krate: CrateId) -> Token {
    let (tokens, mut output) = (group.inner(), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        let is_callee = index + 2 < tokens.len() && tokens.is_macro_input(index + 2);
        let is_specifier =
            tokens.before(index) == ":" && tokens.text(index.wrapping_sub(3)) == "$" && token.text == "ident";
        if is_callee && !is_specifier && !matches!(tokens.before(index), "::" | "$") {
            output.push(Token::new(TokenKind::CrateRoot(krate), "$crate", token.at).with_gap(token.gap));
            output.push(Token::new(TokenKind::Punct, "::", token.at).with_gap(Gap::None));
            output.push(token.clone().with_gap(Gap::None));
        } else {
            output.push(if token.has_inner() { qualify_calls(token, krate) } else { token.clone() });
        }
    }
    group.with_inner(output)
}
