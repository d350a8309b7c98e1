//! Removes redundant commas and braces for minified output. The input of macros and attributes is left as it is.

use crate::rust::syntax::token::{Token, TokenKind, TokenSlice};

pub fn without_redundant(tokens: &[Token]) -> Vec<Token> {
    let (mut kept, mut is_in_where_clause) = (Vec::with_capacity(tokens.len()), false);
    for (index, token) in tokens.iter().enumerate() {
        let is_after_end = index > 0 && (tokens.before(index) == ";" || is_body(tokens, index - 1));
        is_in_where_clause = token.text == "where" || (is_in_where_clause && !is_after_end);
        let is_for_attribute =
            token.text == "[" && matches!(tokens.before(index), "#" | "!") && token.inner().text(0) != "derive";
        let is_for_macro = tokens.is_macro_input(index) || tokens.is_macro_rules(index);
        if token.kind != TokenKind::Group || is_for_attribute || is_for_macro {
            let is_before_end = tokens.text(index + 1) == ";" || is_body(tokens, index + 1);
            let ends_clause = is_in_where_clause && token.text == "," && is_before_end;
            if !ends_clause {
                kept.push(token.clone());
            }
            continue;
        }
        let mut inner = without_redundant(token.inner());
        if inner.before(inner.len()) == "," && (token.text != "(" || !may_be_tuple_of_one(&inner)) {
            inner.pop();
        }
        let is_lone_import =
            token.text == "{" && tokens.before(index) == "::" && !inner.is_empty() && inner.text(0) != "self";
        if is_lone_import && !inner.iter().any(|token| token.text == ",") {
            kept.extend(inner);
        } else {
            kept.push(token.with_inner(inner));
        }
    }
    kept
}

/// Returns whether the token at `index` is an item's body. In a `where` clause, braces may instead hold a const
/// argument, as in `T: Has<A, { N + 1 }>`.
fn is_body(tokens: &[Token], index: usize) -> bool {
    tokens.text(index) == "{" && !tokens.text(index + 1).starts_with([',', '>'])
}

/// Returns whether parenthesised tokens that end in a comma may be a one-element tuple. An earlier comma does not rule
/// that out, as in `(A<B, C>,)` and `(|a, b| c,)`.
fn may_be_tuple_of_one(inner: &[Token]) -> bool {
    let before_first_comma = inner.split(|token| token.text == ",").next().unwrap_or_default();
    before_first_comma.len() + 1 == inner.len()
        || before_first_comma.iter().any(|token| matches!(token.text, "<" | "<<" | "|"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rust::syntax::lex::lexed;

    #[track_caller]
    fn check(before: &str, after: &str) {
        assert!(without_redundant(&lexed(before)).same_text(&lexed(after)), "{before}");
    }

    #[test]
    fn a_last_comma_goes() {
        check(
            "fn f(a: A, b: B,) where A: C, { [S { a, },]; [a, { b }] }",
            "fn f(a: A, b: B) where A: C { [S { a }]; [a, { b }] }",
        );
    }

    #[test]
    fn a_comma_before_a_const_argument_stays() {
        check("fn f() where A: B<C, { N }, D<E, { 1 }>>, {}", "fn f() where A: B<C, { N }, D<E, { 1 }>> {}");
    }

    #[test]
    fn a_tuple_of_one_keeps_its_comma() {
        for tuple in ["(a,)", "(A<B, C>,)", "(|a, b| c,)"] {
            check(tuple, tuple);
        }
    }

    #[test]
    fn a_lone_import_loses_its_braces() {
        check("use a::{b::{c as d,},};", "use a::b::c as d;");
    }

    #[test]
    fn an_import_of_self_or_of_nothing_keeps_its_braces() {
        check("use e::{self}; use f::{};", "use e::{self}; use f::{};");
    }

    #[test]
    fn a_macros_input_stays() {
        check("m!([a,], b,);", "m!([a,], b,);");
    }
}
