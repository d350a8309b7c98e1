//! Finds and renames one occurrence of a variable: a plain identifier, a field shorthand as in `S { x }`, or a capture
//! in a format string as in `"{x}"`.

use regex::{Captures, Regex};

use crate::rust::context::Name;
use crate::rust::syntax::token::{Token, TokenKind, TokenSlice};
use crate::rust::syntax::{format_string, grammar};

/// Returns how many arguments come before the format string of a standard macro, or `None` if it takes none.
fn arguments_before_format(macro_name: &str) -> Option<usize> {
    match macro_name {
        "print" | "println" | "eprint" | "eprintln" | "format" | "format_args" => Some(0),
        "panic" | "todo" | "unimplemented" | "unreachable" => Some(0),
        "write" | "writeln" | "assert" | "debug_assert" => Some(1),
        "assert_eq" | "assert_ne" | "debug_assert_eq" | "debug_assert_ne" => Some(2),
        _ => None,
    }
}

/// The construct around a token list: a struct literal or pattern, the arguments of a formatting macro, or other code.
#[derive(Clone, Copy, PartialEq)]
pub enum Enclosure {
    Code,
    Struct,
    /// Holds the number of arguments before the format string.
    Formatter(usize),
}

/// Classifies the group at `index` as a struct's fields, a formatting macro's arguments, or other code.
pub fn enclosure_at(tokens: &[Token], index: usize) -> Enclosure {
    let is_body_of = |keyword: usize| {
        matches!(tokens.text(keyword), "if" | "while" | "match" | "in")
            && grammar::condition(&tokens[keyword + 1..]) == Some(index - keyword - 1)
    };
    let mut head = (0..index).rev().take_while(|&earlier| !matches!(tokens.text(earlier), ";" | "," | "{"));
    match tokens.text(index) {
        "{" if tokens.before(index).starts_with(char::is_uppercase) && !head.any(is_body_of) => Enclosure::Struct,
        _ if index > 1 && tokens.before(index) == "!" => {
            arguments_before_format(tokens.before(index - 1)).map_or(Enclosure::Code, Enclosure::Formatter)
        }
        _ => Enclosure::Code,
    }
}

/// Whether the token at `index` is an occurrence of the variable `name`, and not a field or a path segment.
pub fn is_of(name: Name, tokens: &[Token], index: usize, enclosure: Enclosure) -> bool {
    let is_field = enclosure == Enclosure::Struct && tokens.text(index + 1) == ":";
    tokens[index].name() == name && is_variable(tokens, index) && !is_field
}

fn is_variable(tokens: &[Token], index: usize) -> bool {
    tokens[index].is_name()
        && !matches!(tokens.before(index), "." | "::" | "fn")
        && !matches!(tokens.text(index + 1), "::" | "!")
}

/// Returns the tokens that replace the token at `index` when the variable `name` is renamed to `new`, or `None` if that
/// token does not mention the variable.
pub fn renamed(tokens: &[Token], index: usize, enclosure: Enclosure, name: Name, new: &str) -> Option<Vec<Token>> {
    let token = &tokens[index];
    if !is_of(name, tokens, index, enclosure) {
        let text = token.string_value().filter(|_| format_string_index(tokens, enclosure) == Some(index))?;
        return Some(vec![Token::string(&renamed_capture(&text, name, new)?, token.at)]);
    }
    let mut renamed = token.clone();
    renamed.text = token.at.context().intern(new);
    let is_shorthand = enclosure == Enclosure::Struct
        && matches!(tokens.before(index), "" | ",")
        && matches!(tokens.text(index + 1), "" | ",");
    let field = [token.clone(), Token::new(TokenKind::Punct, ":", token.at)].into_iter().filter(|_| is_shorthand);
    Some(field.chain([renamed]).collect::<Vec<_>>().renumbered())
}

/// Returns where the format string starts among a formatting macro's arguments.
fn format_string_index(arguments: &[Token], enclosure: Enclosure) -> Option<usize> {
    let Enclosure::Formatter(earlier_arguments) = enclosure else { return None };
    let mut start = 0;
    for _ in 0..earlier_arguments {
        start += grammar::expr(arguments.get(start..)?)? + 1;
    }
    Some(start)
}

fn renamed_capture(format: &str, name: Name, new: &str) -> Option<String> {
    if !format_string::placeholders(format).iter().any(|placeholder| placeholder.names.contains(&name)) {
        return None;
    }
    let placeholder = Regex::new(r"\{\{|\{[^{}]*\}").expect("a valid pattern");
    let capture = Regex::new(&format!(r"^\{{{0}\b|\b{0}\$", regex::escape(name))).expect("a valid pattern");
    let renamed = |found: &Captures<'_>| found[0].replace(name, new);
    Some(
        placeholder
            .replace_all(format, |found: &Captures<'_>| capture.replace_all(&found[0], renamed).into_owned())
            .into(),
    )
}
