//! Tests that printed code lexes or parses back to what was printed.

use proptest::prelude::*;
use rustc_hash::FxHashSet;
use syn::Expr;
use syn::visit_mut::VisitMut;

use super::pretty;
use crate::diagnostic::Result;
use crate::rust::syntax::lex::lexed as tokens;
use crate::rust::syntax::token::{Gap, Token, TokenSlice};
use crate::rust::syntax::write::{as_written, minified};

fn readable(tokens: &[Token]) -> Result<String> {
    pretty::readable(tokens, 4)
}

fn same(a: &[Token], b: &[Token]) -> bool {
    a.same_text(b)
}

const PIECES: &str = r###"a r b c br r#fn self 1 1. 1.5 1e3 0x1f 2u8 "s" b"s" r"s" r#"s"# 'c' 'a _
    . .. ..= ... : :: ; , = == => < <= << <- > >= >> >>= - -> + * / % ^ ! != & && | || ? # $ @ ~ () [a] {1.}"###;

fn soup() -> impl Strategy<Value = String> {
    let pieces: Vec<&str> = PIECES.split_whitespace().collect();
    prop::collection::vec(prop::sample::select(pieces), 0..12).prop_map(|pieces| pieces.join(" "))
}

fn expression() -> impl Strategy<Value = String> {
    let atoms =
        prop::sample::select(&["a", "1", "1.", "t.0", "\"s\"", "()", "return", "S { a }", "m!(1 . 5)", "m! {}"][..]);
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

/// Parses a file, and removes the redundant commas and braces from its syntax tree.
fn meaning(text: &str) -> Option<syn::File> {
    struct Plain;
    impl VisitMut for Plain {
        fn visit_expr_mut(&mut self, expression: &mut Expr) {
            let unwrap = |body: &mut Expr| {
                while let Expr::Block(block) = body
                    && let [syn::Stmt::Expr(only, None)] = &block.block.stmts[..]
                {
                    *body = only.clone();
                }
            };
            match expression {
                Expr::MethodCall(call) => _ = call.args.pop_punct(),
                Expr::Array(array) => _ = array.elems.pop_punct(),
                Expr::Struct(literal) => _ = literal.fields.pop_punct(),
                Expr::Closure(closure) => unwrap(&mut closure.body),
                Expr::Match(choice) => {
                    for arm in &mut choice.arms {
                        arm.comma = None;
                        unwrap(&mut arm.body);
                    }
                }
                _ => {}
            }
            syn::visit_mut::visit_expr_mut(self, expression);
        }
    }
    let mut file = syn::parse_file(text).ok()?;
    Plain.visit_file_mut(&mut file);
    Some(file)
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


    #[test]
    fn formatted_code_parses_to_the_same_program(expression in expression()) {
        let source = format!("fn f() {{ let _ = {expression}; }}");
        // Some generated expressions are not valid Rust, such as `a < b < c`.
        let wanted = meaning(&source);
        prop_assume!(wanted.is_some());
        prop_assert_eq!(meaning(&readable(&tokens(&source)).unwrap()), wanted);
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
}

#[test]
fn code_is_formatted_and_a_macros_input_is_not() {
    assert_eq!(readable(&tokens("fn f(){g(1,2,);m!(a+b)}")).unwrap(), "fn f() {\n    g(1, 2);\n    m!(a+b)\n}\n");
}

#[test]
fn braces_around_an_early_exit_are_kept() {
    let item = tokens("fn f() { match x { _ => { g(a(), b()?) } } }");
    assert!(same(&tokens(&readable(&item).unwrap()), &item));
}
