//! The conditions of `cfg`, as far as what is known of their options decides them.

use super::grammar::split_commas;
use super::token::{Kind, Token};

/// `name`, or `name = "value"`.
pub type Flag = (String, Option<String>);

/// A flag as `--cfg` takes it.
pub fn parse_flag(text: &str) -> Flag {
    match text.split_once('=') {
        Some((name, value)) => (name.trim().to_owned(), Some(value.trim().trim_matches('"').to_owned())),
        None => (text.trim().to_owned(), None),
    }
}

pub enum Truth {
    Known(bool),
    /// What is left for the judge's compiler.
    Open(Vec<Token>),
}

/// `is_set` is given each option with its tokens, and answers if it knows.
pub fn reduce(predicate: &[Token], is_set: &mut impl FnMut(Flag, &[Token]) -> Option<bool>) -> Truth {
    let predicate = split_commas(predicate).next().unwrap_or_default();
    let known = match predicate {
        [operator, operands] if operands.text == "(" => return combine(operator, operands, is_set),
        [constant] if matches!(constant.text, "true" | "false") => Some(constant.text == "true"),
        [name] if name.kind == Kind::Ident => is_set((name.name().to_owned(), None), predicate),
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
