//! Measures the code that an outer attribute applies to.

use super::grammar;
use super::item::{Item, ItemKind};
use super::token::{Token, TokenSlice};

/// Counts the tokens of the code that an outer attribute applies to, including its comma or semicolon. That code is an
/// item, a statement, a match arm, a field, a variant, a parameter or a list element.
pub fn length(tokens: &[Token]) -> Option<usize> {
    let closed = |end: usize| match tokens.text(end) {
        "," | ";" => Some(end + 1),
        "" => Some(end),
        _ => None,
    };
    let after = |start: usize, measure: fn(&[Token]) -> Option<usize>| Some(start + measure(tokens.get(start..)?)?);
    let statement = |start: usize| {
        let end = after(start, grammar::statement)?;
        closed(end).or((after(start, grammar::block_like) == Some(end)).then_some(end))
    };
    let arm = || {
        let mut end = grammar::pattern(tokens)?;
        if tokens.text(end) == "if" {
            end = after(end + 1, grammar::expr)?;
        }
        (tokens.text(end) == "=>").then(|| statement(end + 1))?
    };
    let item = || {
        // `const N: usize` starts like a constant item but may be a generic parameter, which ends at `,` or `>`.
        let is_parameter = |item: &Item<'_>| {
            let declared = item.header().get(2..).unwrap_or_default();
            let value = grammar::ty(declared).map(|end| (declared.text(end), declared.text(end + 2)));
            item.kind == ItemKind::Const
                && !matches!(declared.text(0), ":")
                && matches!(value, Some(("," | ">", _) | ("=", "," | ">")))
        };
        Item::parse(tokens).filter(|item| !is_parameter(item)).map(|item| item.tokens.len())
    };
    let value = || {
        let mut start = grammar::visibility(tokens);
        let label = grammar::single_pattern(&tokens[start..]).filter(|&length| tokens.text(start + length) == ":");
        start += label.map_or(0, |length| length + 1);
        after(start, grammar::ty).and_then(closed).or_else(|| statement(start))
    };
    arm().or_else(item).or_else(value)
}
