//! Tests of how the solution's own comments are kept in a bundle.

use arena_tests::{Output, Project};

use crate::common::solution;

fn proven_bundle(main: &str) -> Output {
    let bundle = solution(main).arena("bundle");
    bundle.ok().says("the same program");
    bundle
}

#[test]
fn each_comment_stays_where_it_was_written() {
    let main = "// Problem A

fn main() { // entry
    // first

    let a = 1 /* one */ + 2; // three
    /* second */
    f(a, /* loudly */ true);
    // last
}

// above
/// Doc.
fn f(_: u8, _: bool) {
    // nothing
} // after
// the end";
    assert_eq!(proven_bundle(main).stdout, format!("{main}\n"));
}

#[test]
fn the_comments_of_an_unused_item_go_with_it() {
    let main = "fn main() {} // stays\n// about spare\nfn spare() {} // spare too\n";
    assert_eq!(proven_bundle(main).stdout, "fn main() {} // stays\n");
}

#[test]
fn a_comment_above_a_decided_condition_or_a_rewritten_path_stays() {
    let project = Project::new(
        r#"
//- crate main 2021 lib
fn main() {
    // decided
    #[cfg(not(test))]
    let _ = 1;
    // rewritten
    ::lib::f();
}
//- crate lib 2021
pub fn f() {}
"#,
    );
    project.arena("bundle").ok().says("// decided\n    let _").says("// rewritten\n    crate::lib::f()");
}

fn with_a_library_and_a_dependency() -> Project {
    Project::new(
        "//- crate main 2021 kit\nmod part; // of the binary\nfn main() { part::f() }\n\
         //- src/part.rs\n\
         // Top of the file.\r\n\r\nuse std::mem;\r\npub fn f() {\r\n    kit::g() // in a module\r\n}\r\n\
         //- crate kit 2021\n// in a dependency\npub fn g() {}\n",
    )
}

#[test]
fn a_module_keeps_its_comments_and_a_dependency_does_not() {
    let bundle = with_a_library_and_a_dependency().arena("bundle");
    bundle
        .ok()
        .says("mod part {\n    // of the binary\n    // Top of the file.\n")
        .says("kit::g() // in a module\n")
        .never_says("in a dependency");
}

#[test]
fn comments_go_when_everything_is_minified() {
    with_a_library_and_a_dependency().arena("bundle --minify all").ok().never_says("//");
}

#[test]
fn a_comment_in_a_macros_input_does_not_change_what_is_stringified() {
    proven_bundle("fn main() { println!(\"{}\", stringify!(a/* b */c // d\n e)); }").says("/* b */");
}

#[test]
fn comments_that_stand_apart_from_an_unused_item_stay() {
    let main = "fn main() {}\n\n// Helpers\n\nfn spare() {}\n\n// The end";
    assert_eq!(proven_bundle(main).stdout, "fn main() {}\n\n// Helpers\n\n// The end\n");
}

#[test]
fn commented_code_keeps_its_layout() {
    let main = r#"fn main() {
    f(("", 1).0.len()); // call
}

fn f<T>(_: T) -> usize
where
    T: Copy,
{
    ""
        // the length
        .len()
}"#;
    assert_eq!(proven_bundle(main).stdout, format!("{main}\n"));
}

#[test]
fn a_comment_above_an_if_let_that_is_rewritten_stays() {
    let main = "fn main() {\n    // chained\n    if let Some(a) = Some(1) && a > 0 { println!(); }\n}";
    Project::new(&format!("//- crate main 2024\n{main}\n"))
        .arena("bundle --edition 2021")
        .ok()
        .says("// chained\n    if let");
}
