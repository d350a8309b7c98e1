//! Partially evaluates `cfg` predicates: options with known values are folded away, and the others stay.

use super::grammar::split_commas;
use super::token::{Token, TokenKind};

/// A `cfg` option: either `name` or `name = "value"`.
pub type Flag = (String, Option<String>);

/// Parses a `cfg` option that is written as the argument of rustc's `--cfg`.
pub fn parse_flag(text: &str) -> Flag {
    match text.split_once('=') {
        Some((name, value)) => (name.trim().to_owned(), Some(value.trim().trim_matches('"').to_owned())),
        None => (text.trim().to_owned(), None),
    }
}

pub enum Truth {
    Known(bool),
    /// The part of the predicate that is still undecided, and is left for the judge's compiler to evaluate.
    Open(Vec<Token>),
}

/// Simplifies a `cfg` predicate as far as possible. `is_set` is called with each option and its tokens, and returns the
/// option's value if that is known.
pub fn reduce(predicate: &[Token], is_set: &mut impl FnMut(Flag, &[Token]) -> Option<bool>) -> Truth {
    let predicate = split_commas(predicate).next().unwrap_or_default();
    let known = match predicate {
        [operator, operands] if operands.text == "(" => return combine(operator, operands, is_set),
        [constant] if matches!(constant.text, "true" | "false") => Some(constant.text == "true"),
        [name] if name.kind == TokenKind::Ident => is_set((name.name().to_owned(), None), predicate),
        [name, equals, value] if equals.text == "=" => {
            value.string_value().and_then(|value| is_set((name.name().to_owned(), Some(value)), predicate))
        }
        _ => None,
    };
    known.map_or_else(|| Truth::Open(predicate.to_vec()), Truth::Known)
}

fn combine(operator: &Token, operands: &Token, is_set: &mut impl FnMut(Flag, &[Token]) -> Option<bool>) -> Truth {
    let truths: Vec<Truth> = split_commas(operands.inner()).map(|part| reduce(part, is_set)).collect();
    let decisive = match (operator.text, &truths[..]) {
        ("not", [Truth::Known(truth)]) => return Truth::Known(!truth),
        ("not", [Truth::Open(open)]) => return Truth::Open(vec![operator.clone(), operands.with_inner(open.clone())]),
        ("any", _) => true,
        ("all", _) => false,
        _ => return Truth::Open(vec![operator.clone(), operands.clone()]),
    };
    let mut open = Vec::new();
    for truth in truths {
        match truth {
            Truth::Known(truth) if truth == decisive => return Truth::Known(decisive),
            Truth::Known(_) => {}
            Truth::Open(tokens) => open.push(tokens),
        }
    }
    match open.len() {
        0 => Truth::Known(!decisive),
        1 => Truth::Open(open.remove(0)),
        _ => Truth::Open(vec![operator.clone(), operands.with_inner(open.join(&Token::comma(operator.at)))]),
    }
}
