//! Tests of bundling procedural macros: attributes, derives and function-like ones.

use arena_tests::{Project, check_bundle};

const MACROS: &str = r##"
//- crate macros 2018
//+ [lib]
//+ proc-macro = true
use proc_macro::*;
fn code(text: &str) -> TokenStream { text.parse().unwrap() }
fn group(delimiter: Delimiter, inner: TokenStream) -> TokenStream {
    TokenTree::from(Group::new(delimiter, inner)).into()
}

/// Prints its argument when the function is entered.
#[proc_macro_attribute]
pub fn announce(message: TokenStream, item: TokenStream) -> TokenStream {
    let mut tokens: Vec<_> = item.into_iter().collect();
    let mut body = code(&format!("println!({});", message));
    body.extend(tokens.pop());
    tokens.into_iter().chain(group(Delimiter::Brace, body)).collect()
}

/// Gives a type a constant with its helper's argument and the length of its documentation.
#[proc_macro_derive(Labelled, attributes(label))]
pub fn labelled(item: TokenStream) -> TokenStream {
    let tokens: Vec<_> = item.into_iter().collect();
    let name = &tokens[tokens.iter().position(|token| token.to_string() == "struct").unwrap() + 1];
    let attribute = |wanted: &str| tokens.iter().find_map(|token| match token {
        TokenTree::Group(group) if group.stream().to_string().starts_with(wanted) => group.stream().into_iter().last(),
        _ => None,
    }).unwrap();
    code(&format!(
        "impl {} {{
            pub const LABEL: (&'static str, usize) = ({}, macros::doubled!({}.len()));
            fn unused_part() {{}}
        }}",
        name, attribute("label"), attribute("doc")
    ))
}

#[proc_macro]
pub fn doubled(value: TokenStream) -> TokenStream {
    code("2 *").into_iter().chain(group(Delimiter::Parenthesis, value)).collect()
}

/// Adds a variable of its own, called `step`, to its input.
#[proc_macro]
pub fn stepped(value: TokenStream) -> TokenStream {
    let own = code("let step = 1; step +").into_iter().map(|mut token| { token.set_span(Span::mixed_site()); token });
    group(Delimiter::Brace, own.chain(value).collect())
}

#[proc_macro]
pub fn panics(_: TokenStream) -> TokenStream { panic!("it went wrong") }

#[proc_macro]
pub fn complains(_: TokenStream) -> TokenStream { code("compile_error!(\"no good\")") }
"##;

#[test]
fn attributes_derives_and_calls_are_expanded() {
    let bundle = check_bundle(&format!(
        r#"
//- crate main 2021 macros lib
use lib::{{announce, doubled}};
macro_rules! kept {{ ($e:expr) => {{ $e + 1 }} }}
macro_rules! wraps {{ ($e:expr) => {{ doubled!($e) }} }}
#[announce("outer")]
#[cfg_attr(not(debug_assertions), macros::announce("release"))]
fn main() {{
    let n = 3;
    println!(
        "{{}} {{}} {{}} {{:?}} {{:?}}",
        12 / doubled!(1 + 2), kept!(wraps!(n)), macros::stepped!(n), lib::Unit::LABEL, lib::Unit
    );
}}
//- crate lib 2021 macros
pub use macros::*;
/// Docs.
#[derive(Debug, Labelled)]
#[label = "unit"]
pub struct Unit;
{MACROS}"#
    ));
    bundle.says("#[derive(Debug)]");
    assert!(!bundle.stdout.contains("TokenStream") && !bundle.stdout.contains("macros::"));
}

#[test]
fn failures_are_shown_at_the_users_line() {
    let project = Project::new(&format!("//- crate main 2021 macros\n{MACROS}"));
    for (code, complaint) in [
        ("macros::panics!()", "it went wrong"),
        ("macros::complains!()", "no good"),
        ("macros::stepped!(step)", "only hygiene keeps its `step` apart"),
        ("macros::doubled!(missing)", "cannot find value `missing`"),
    ] {
        project.write("src/main.rs", &format!("fn main() {{\n    let step = 5;\n    let _ = step + {code};\n}}"));
        project.arena("bundle").exits(2).says(complaint).says("src/main.rs:3");
    }
}

#[test]
fn a_provided_macro_stays_unexpanded() {
    let project =
        Project::new(&format!("//- crate main 2021 macros\n#[macros::announce(\"hi\")]\nfn main() {{}}\n{MACROS}"));
    project.arena("bundle --exclude macros").ok().says("#[macros::announce(\"hi\")]");
}
