//! Disables `debug_assert!`, `debug_assert_eq!` and `debug_assert_ne!` in a bundle whose `cfg`s are evaluated in
//! advance. These macros test `cfg(debug_assertions)` only when the judge compiles them, so they could otherwise run
//! although the rest of the code was selected for a build without debug assertions.

use crate::rust::syntax::lex::template;
use crate::rust::syntax::token::{Gap, Token, TokenSlice};

/// Wraps each debug assertion in `if false { .. }`. The call is not removed, because types may be inferred from it and
/// closures capture the variables that it names.
pub fn switch_off(tokens: &[Token]) -> Vec<Token> {
    let mut switched: Vec<Token> = Vec::with_capacity(tokens.len());
    for (index, token) in tokens.iter().enumerate() {
        let is_assertion = tokens.is_macro_input(index)
            && matches!(tokens.text(index - 2), "debug_assert" | "debug_assert_eq" | "debug_assert_ne");
        if !is_assertion {
            switched.push(token.map_inner(switch_off));
            continue;
        }
        let mut call = switched.split_off(start_of_path(&switched, switched.len() - 2));
        let old_start = call[0].clone();
        (call[0].gap, call[0].comments) = (Gap::Space, None);
        call.push(token.clone());
        let mut guarded = template("if false { @ }", &[&call], old_start.at);
        guarded[0].take_over_lead(&old_start);
        switched.extend(guarded);
    }
    switched
}

fn start_of_path(tokens: &[Token], last_segment: usize) -> usize {
    let mut start = last_segment;
    while tokens.before(start) == "::" {
        start -= if start >= 2 && tokens[start - 2].is_segment() { 2 } else { 1 };
    }
    start
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rust::syntax::lex::lexed;
    use crate::rust::syntax::write::on_one_line;

    #[test]
    fn a_call_is_wrapped_with_its_whole_path() {
        let switched = switch_off(&lexed("{ a(); ::core::debug_assert_eq!(b, c); }"));
        assert_eq!(on_one_line(&switched), "{ a(); if false { ::core::debug_assert_eq!(b, c) }; }");
    }
}
