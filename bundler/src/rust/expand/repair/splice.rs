//! Replaces a macro call in the source by other code, keeping the call's `cfg` attributes and its semicolon.

use super::Repairs;
use crate::rust::expand::resolve::{CallPosition, Node};
use crate::rust::syntax::grammar;
use crate::rust::syntax::item::{Item, ItemKind};
use crate::rust::syntax::token::{Fragment, Token, TokenKind, TokenSlice};

/// Replaces a macro call by its expansion. An expression is wrapped in an invisible group, so that it stays one operand
/// whatever operators surround the call.
pub fn replace_with_expansion(node: &Node, tokens: Vec<Token>, repairs: &mut Repairs) {
    let is_value = match node.call().map(|call| call.position) {
        Some(CallPosition::Statement) => grammar::expr(&tokens) == Some(tokens.len()) && Item::parse(&tokens).is_none(),
        position => position == Some(CallPosition::Expression),
    };
    let tokens = if is_value { vec![Token::opaque(Fragment::Expr, tokens, node.at())] } else { tokens };
    replace_call(node, &tokens, repairs);
}

pub fn replace_call(node: &Node, tokens: &[Token], repairs: &mut Repairs) {
    let (call, mut replacement) = (node.item(), under_conditions(node, tokens));
    let is_statement = node.call().is_some() && !node.makes_items() && call.last().text == ";";
    if is_statement && replacement.last().is_some_and(|last| last.text != ";") {
        replacement.push(call.last().clone());
    }
    repairs.of(node.krate).replace(call.tokens[0].id, call.last().id, replacement);
}

/// Returns `tokens` with the `cfg` attributes of the macro call `node` copied onto each item or statement.
pub fn under_conditions(node: &Node, mut tokens: &[Token]) -> Vec<Token> {
    let conditions: Vec<Token> =
        node.item().attributes().filter(|attribute| attribute.name() == "cfg").flat_map(|a| a.0.to_vec()).collect();
    let is_among_items = node.makes_items() || node.call().is_none();
    let mut conditional = Vec::new();
    while !tokens.is_empty() {
        let item = Item::parse(tokens);
        let length = item.map(|item| item.tokens.len()).or_else(|| grammar::statement(tokens)).unwrap_or(tokens.len());
        let length = length + usize::from(tokens.text(length) == ";");
        conditional.extend(conditions.renumbered());
        conditional.extend_from_slice(&tokens[..length]);
        if is_among_items && item.is_some_and(needs_semicolon) {
            conditional.push(Token::new(TokenKind::Punct, ";", node.at()));
        }
        tokens = &tokens[length..];
    }
    conditional
}

/// Whether `item` is a macro call that lacks its semicolon. The last call in an expansion may rely on the outer call's,
/// as `inner!()` does in `() => { inner!() }`.
pub fn needs_semicolon(item: Item<'_>) -> bool {
    item.kind == ItemKind::MacroCall && !matches!(item.last().text, ";" | "{")
}
