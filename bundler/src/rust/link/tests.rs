use super::{AllowedLints, LinkOutcome, link};
use crate::rust::shake::Liveness;
use crate::rust::syntax::write::minified;
use crate::rust::testing::with_expanded;

/// Links the crates without removing unused code, and returns the minified bundle. If some macro calls must be written
/// out first, returns the reasons for that instead.
fn linked(crates: &[(&str, &str)]) -> String {
    with_expanded(crates, |expanded| {
        match link(expanded, &Liveness::complete(expanded.program), &AllowedLints::new()).unwrap() {
            LinkOutcome::Linked(linked) => {
                let text: String =
                    linked.parts.iter().map(|part| minified(&part.tokens, &linked.stringified).unwrap()).collect();
                text.replace("#[allow(warnings)]", " ")
            }
            LinkOutcome::Conflicts(conflicts) => conflicts.iter().map(|conflict| conflict.reason).collect(),
        }
    })
}

fn library(code: &str) -> String {
    linked(&[("main", "use lib as _;"), ("lib", code)]).split_once("pub mod lib").unwrap().1.to_owned()
}

#[test]
fn a_crate_becomes_a_module_and_the_solution_stays_as_written() {
    assert_eq!(
        linked(&[("main", "fn main() { lib::f() }"), ("lib", "pub fn f() {}")]),
        "fn main(){lib::f()} pub mod lib{pub fn f(){}}"
    );
}

#[test]
fn a_module_imports_the_crate_that_it_names() {
    let bundle = linked(&[("main", "mod a { fn g() { lib::f() } }"), ("lib", "pub fn f() {}")]);
    assert!(bundle.starts_with("mod a{use crate::lib;fn g(){lib::f()}}"), "{bundle}");
}

#[test]
fn a_crate_gives_way_to_a_module_of_its_name() {
    let bundle = linked(&[("main", "mod lib {} fn main() { ::lib::f() }"), ("lib", "pub fn f() {}")]);
    assert_eq!(bundle, "mod lib{}fn main(){crate::lib_2::f()} pub mod lib_2{pub fn f(){}}");
}

#[test]
fn a_librarys_root_gets_the_shortest_name_that_reaches_it() {
    let code =
        "const A: u8 = 1; const B: u8 = crate::A; mod m { const B: u8 = crate::A; mod n { const B: u8 = crate::A; } }";
    assert_eq!(
        library(code),
        "{const A:u8=1;const B:u8=self::A;mod m{const B:u8=super::A;mod n{const B:u8=crate::lib::A;}}}"
    );
}

#[test]
fn pub_crate_does_not_widen() {
    let code = "pub(crate) struct A; mod m { pub(crate) struct B; mod n { pub(crate) struct C; } }";
    assert_eq!(library(code), "{struct A;mod m{pub(super)struct B;mod n{pub(in crate::lib)struct C;}}}");
}

#[test]
fn an_exported_macro_gets_a_name_of_its_own_and_keeps_its_old_one() {
    let code = "#[macro_export] macro_rules! m { () => { $crate::f() } }";
    assert_eq!(library(code), "{pub use crate::lib_m as m;#[macro_export]macro_rules!lib_m{()=>{crate::lib::f()}}}");
}

#[test]
fn a_token_that_two_crates_need_differently_is_a_conflict() {
    let lib = "const N: u8 = 1; #[macro_export] macro_rules! m { () => { crate::N } } const A: u8 = m!();";
    assert_eq!(
        linked(&[("main", "const N: u8 = 2; const A: u8 = lib::m!();"), ("lib", lib)]),
        "means something else in another place"
    );
}

#[test]
fn the_libraries_go_first_when_the_solutions_macro_would_hide_theirs() {
    let bundle = linked(&[("main", "macro_rules! vec { () => {} } use lib as _;"), ("lib", "fn f() { vec![1]; }")]);
    assert!(bundle.starts_with(" pub mod lib"), "{bundle}");
}
