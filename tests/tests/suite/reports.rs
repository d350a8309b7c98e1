//! Tests of the reports that a contestant is shown, and of which files count as cases.

use arena_tests::{DOUBLE, Output, Project, steady_snapshots};

#[test]
fn every_saved_case_gets_a_line() {
    let project = Project::doubling("", &format!("assert(n); {DOUBLE}"));
    for (name, text) in [("0.in", "5"), ("0.out", "11"), ("2.in", "0"), ("10.in", "3")] {
        project.write(&format!("tests/cases/{name}"), text);
    }
    let _steady = steady_snapshots();
    insta::assert_snapshot!(project.arena("diff").exits(1).stdout);
}

#[test]
fn the_given_case_shows_all_its_output() {
    let project = Project::doubling("", r#"while (n--) printf("line %ld\n", n);"#);
    project.arena("diff --case 30").ok().says("line 29").says("line 0");
}

#[test]
fn standard_error_is_shown_with_a_wrong_answer() {
    Project::doubling("", r#"fprintf(stderr, "n is %ld", n);"#).arena("diff").exits(1).says("| n is 21");
}

#[test]
fn a_near_miss_suggests_its_key() {
    let project = Project::doubling("", r#"puts("42.00000001");"#);
    project.arena("diff").exits(1).says("`tolerance = 1e-9`");
}

#[test]
fn the_suggested_key_is_taken() {
    let project = Project::doubling("compare = \"words-any-case\"", r#"puts("Yes  1");"#);
    project.write("tests/cases/1.out", "YES\n1\n");
    project.arena("diff").ok();
}

fn panicking() -> Project {
    Project::new(
        r#"
//- crate main 2021 kit
//+ [package.metadata.arena]
fn main() { kit::pick(&[], std::env::args().count()); }
//- crate kit 2021
pub fn pick(v: &[u8], i: usize) -> u8 {
    let j = i;
    v[j]
}
//- tests/cases/1.in
1
"#,
    )
}

#[test]
fn a_panic_is_at_the_users_own_line() {
    panicking().arena("diff").exits(1).says("panicked at kit/src/lib.rs:3:");
}

#[test]
fn a_panic_in_a_minified_bundle_is_at_the_users_own_line() {
    panicking().arena("diff --minify all").exits(1).says("panicked at kit/src/lib.rs:3:");
}

#[test]
fn a_panic_under_a_classs_driver_is_at_the_users_own_line() {
    let project = Project::class("function = \"f\"", "int", "struct A { int f(int n) { return n; } };");
    project.write("src/lib.rs", "pub fn f(n: i32) -> i32 {\n    assert!(n > 2);\n    n\n}\n");
    project.write("src/main.rs", "fn main() {}");
    project.arena("diff --saved").exits(1).says("panicked at src/lib.rs:2:");
}

#[test]
fn a_failed_assertion_is_at_its_headers_line() {
    let project = Project::doubling("", "#include \"inner.h\"");
    project.write("inner.h", "\nassert(n < 0);\n");
    project.arena("diff").exits(1).says(" inner.h:2");
}

#[test]
fn a_file_that_is_no_case_is_named() {
    let project = Project::doubling("", DOUBLE);
    project.write("tests/cases/input2.txt", "1");
    project.write("tests/cases/.keep", "");
    project.arena("diff").ok().says("not used as cases: tests/cases/input2.txt\n");
}

#[test]
fn a_pair_that_notepad_saved_is_run() {
    let project = Project::doubling("", DOUBLE);
    project.write("tests/cases/2.in.txt", "1");
    project.write("tests/cases/2.OUT.txt", "3");
    project.arena("diff").exits(1).says("2.in.txt  wrong answer");
}

#[test]
fn an_answer_that_notepad_saved_beside_the_real_one_is_only_named() {
    let project = Project::doubling("", DOUBLE);
    project.write("tests/cases/1.ans.txt", "0");
    project.arena("diff").ok().says("not used as cases: tests/cases/1.ans.txt");
}

#[test]
fn a_case_is_added_to_a_utf16_file_in_utf16() {
    let project = Project::class(
        "cases = \"tests/cases/a.txt\"",
        "int",
        "struct A { int f(int n) { if (n == 3) throw n; return n; } };",
    );
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    std::fs::write(project.path("tests/cases/a.txt"), utf16("\u{feff}2\r\nReturns: ?\r\n")).unwrap();
    project.arena("diff --case 3 --save").exits(1);
    let expected = utf16("\u{feff}2\r\nReturns: ?\r\n\r\n1)\r\n3\r\nReturns: ?\r\n");
    assert_eq!(std::fs::read(project.path("tests/cases/a.txt")).unwrap(), expected);
}

#[test]
fn an_edit_in_dist_is_kept_with_a_note() {
    let project = Project::doubling("", DOUBLE);
    project.arena("pack").ok();
    project.write("dist/p.cpp", "// a last fix");
    project.arena("pack").ok().says("kept as dist/p.edited.cpp");
    assert_eq!(project.read("dist/p.edited.cpp"), "// a last fix");
}

fn printing_for(expected: &str, found: &str) -> Output {
    let project = Project::doubling("", &format!("puts({found:?});"));
    project.write("tests/cases/1.out", expected);
    project.arena("diff")
}

#[test]
fn the_first_wrong_word_is_marked() {
    printing_for("1 22 3", "1 23 4").exits(1).says("  C++        1 23 4    <- line 1\n               ^^\n");
}

#[test]
fn a_long_line_is_shown_where_it_differs() {
    let line = |middle: &str| format!("{0}{middle} {0}", "7 ".repeat(500));
    printing_for(&line("right"), &line("wrong")).exits(1).says("7 right 7").says("7 wrong 7");
}
