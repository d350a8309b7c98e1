//! Tokens to text. Whatever the layout, the text is read back and compared with the tokens before it is used.

mod pretty;
mod tokens;

use rustc_hash::FxHashSet;

use super::syntax::lex::lex;
use super::syntax::token::{Origin, Token, TokenId};
use crate::diagnostic::{Result, fault};
use tokens::Writer;

/// Formatted by prettyplease, with macros as their authors laid them out.
pub fn readable(tokens: &[Token]) -> Result<String> {
    pretty::items(tokens, 0).map(|text| text + "\n")
}

/// With no white space but what keeps tokens apart, and what `stringify!` shows.
pub fn minified(tokens: &[Token], stringified: &FxHashSet<TokenId>) -> Result<String> {
    verified(Writer::minified(stringified).write(tokens), tokens).map(|text| text + "\n")
}

pub fn on_one_line(tokens: &[Token]) -> String {
    Writer::on_one_line().write(tokens)
}

/// With the line breaks of the source.
pub fn as_written(tokens: &[Token], depth: usize) -> Result<String> {
    verified(Writer::as_written(depth).write(tokens), tokens)
}

fn read_back(text: &str) -> Option<Vec<Token>> {
    thread_local!(static PRINTED: Origin = Origin::start_of("bundle".as_ref()));
    lex(text, PRINTED.with(|origin| *origin), 0).ok()
}

fn verified(text: String, tokens: &[Token]) -> Result<String> {
    if read_back(&text).is_some_and(|read| same(&read, tokens)) {
        return Ok(text);
    }
    Err(fault!("cannot print this code without changing it").at(tokens.first().map(|first| first.at.place())).help(
        format!(
            "modules and brackets together may nest {} deep; otherwise this is a bug in cargo-arena",
            super::syntax::lex::MAX_NESTING
        ),
    ))
}

pub fn same(a: &[Token], b: &[Token]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.text == b.text && same(a.inner(), b.inner()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::rust::syntax::token::Gap;

    fn tokens(text: &str) -> Vec<Token> {
        read_back(text).unwrap()
    }

    const PIECES: &str = r###"a r b c br r#fn self 1 1. 1.5 1e3 0x1f 2u8 "s" b"s" r"s" r#"s"# 'c' 'a _ . .. ..= ... : :: ; , = == => < <= <<
        <- > >= >> >>= - -> + * / % ^ ! != & && | || ? # $ @ ~ () [a] {1.}"###;

    fn soup() -> impl Strategy<Value = String> {
        let pieces: Vec<&str> = PIECES.split_whitespace().collect();
        prop::collection::vec(prop::sample::select(pieces), 0..12).prop_map(|pieces| pieces.join(" "))
    }

    fn expression() -> impl Strategy<Value = String> {
        let atoms = prop::sample::select(
            &["a", "1", "1.", "t.0", "\"s\"", "()", "return", "S { a }", "m!(1 . 5)", "m! {}"][..],
        );
        let shapes = [
            "(A)",
            "(A,)",
            "-A",
            "& &A",
            "A - B",
            "A < B",
            "A .. B",
            "A .f(B,)",
            "|x| { A }",
            "|x| A",
            "{ a = A }",
            "{ A; }",
            "if (A) { B } else { 0 }",
            "match (A) { _ => { B } }",
            "match a { _ => { A; } _ => B, }",
            "[A, B,]",
            "(A as u8)",
            "A ?",
        ];
        atoms.prop_map(str::to_owned).prop_recursive(4, 24, 2, move |inner| {
            (prop::sample::select(shapes.to_vec()), inner.clone(), inner)
                .prop_map(|(shape, a, b)| shape.replace('B', "§").replace('A', &a).replace('§', &b))
        })
    }

    proptest! {
        #![proptest_config(crate::seeded_cases())]

        #[test]
        fn any_tokens_survive_every_layout(soup in soup()) {
            let written = tokens(&format!("m!({soup});"));
            let squeezed: Vec<Token> = tokens(&soup).into_iter().map(|token| token.with_gap(Gap::None)).collect();
            prop_assert!(same(&tokens(&minified(&written, &FxHashSet::default()).unwrap()), &written));
            prop_assert!(same(&tokens(&readable(&written).unwrap()), &written));
            prop_assert!(same(&tokens(&as_written(&squeezed, 0).unwrap()), &squeezed));
        }

        /// prettyplease gives equal programs one text, so it can tell whether what was printed is the same program.
        #[test]
        fn formatted_code_parses_to_the_same_program(expression in expression()) {
            let source = format!("fn f() {{ let _ = {expression}; }}");
            let normal = |text: &str| syn::parse_file(text).ok().map(|file| prettyplease::unparse(&file).replace([' ', '\n'], ""));
            prop_assert_eq!(normal(&readable(&tokens(&source)).unwrap()), normal(&source));
        }
    }

    #[test]
    fn what_prettyplease_would_change_is_printed_as_written() {
        for source in [
            "thread_local!(static A: u32 = 1);",
            "const R: Range<f64> = 1. ..2.;",
            "fn f() { let g = G; a = G.get() }",
            "use a::b::{self};",
        ] {
            assert!(same(&tokens(&readable(&tokens(source)).unwrap()), &tokens(source)), "{source}");
        }
        assert_eq!(readable(&tokens("fn f(){g(1,2,);m!(a+b)}")).unwrap(), "fn f() {\n    g(1, 2);\n    m!(a+b)\n}\n");
    }
}
