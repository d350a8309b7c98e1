//! Tests of what the tool tries when a bundle is over the judge's size limit.

use arena_tests::{Output, Project};

fn nested(statements: &str) -> Project {
    Project::new(&format!(
        "//- crate main 2021\nfn main() {{ println!(\"{{}}\", a::b::f(1)); }}\n\
         mod a {{ pub mod b {{ pub fn f(mut x: usize) -> usize {{\n{}x\n}} }} }}\n",
        statements.repeat(50)
    ))
}

fn limited(project: &Project, limit: usize, flags: &str) -> Output {
    project.write("judges.toml", &format!("[tight]\nsize-limit = {limit}\n"));
    project.arena(&format!("bundle --judge tight {flags}"))
}

fn usual_size(project: &Project) -> usize {
    project.arena("bundle --no-check").stdout.len()
}

#[test]
fn indentation_narrows_no_more_than_it_has_to() {
    let project = nested("x += 1;\n");
    let by_two = limited(&project, usual_size(&project) - 1, "");
    by_two.ok().says("indented by 2 spaces").says("\n      x += 1;\n").says("the same program");
    limited(&project, by_two.stdout.len() - 1, "").ok().says("indented by 1 space").says("\n   x += 1;\n");
}

#[test]
fn the_lines_of_a_string_keep_their_spaces() {
    let project = nested("x += \"\n        a\".len();\n");
    limited(&project, usual_size(&project) - 1, "").ok().says("indented by").says("\"\n        a\"");
}

#[test]
fn comments_go_after_indentation() {
    let project = nested("x += 1; // a remark that is a good deal longer than its line of code\n");
    limited(&project, 1000, "").ok().says("has lost its comments").never_says("a remark");
}

fn with_an_unused_impl() -> Project {
    Project::new(&format!(
        r#"
//- crate main 2021
struct N;
fn main() {{ N; }}
impl std::ops::Neg for N {{
    type Output = usize;
    fn neg(self) -> usize {{ "{}".len() }}
}}
"#,
        "-".repeat(1000)
    ))
}

#[test]
fn the_smallest_bundle_is_tried_when_no_layout_fits() {
    limited(&with_an_unused_impl(), 500, "")
        .ok()
        .says("so `--smallest` was used")
        .says("fn main() {\n")
        .never_says("Neg");
}

#[test]
fn the_smallest_that_fits_as_it_is_beats_an_ordinary_one_that_is_narrowed() {
    let project = nested(&"x += 1;\n".repeat(4));
    project.replace(
        "src/main.rs",
        "mod a {",
        "mod a { impl std::ops::Neg for N { type Output = (); fn neg(self) {} } pub struct N;",
    );
    project.replace("src/main.rs", "fn main() {", "fn main() { a::N;");
    limited(&project, usual_size(&project) - 1, "--smallest").ok().never_says("ordinary bundle").never_says("Neg");
}

#[test]
fn without_the_proof_the_smallest_bundle_is_only_suggested() {
    limited(&with_an_unused_impl(), 500, "--no-check").exits(1).says("leave out `--no-check`");
}

#[test]
fn what_no_flag_can_fit_says_what_was_tried() {
    limited(&nested("x += 1;\n"), 100, "").exits(1).says("`--smallest` was tried").says("--why NAME");
}

#[test]
fn the_error_gives_the_size_in_the_tightest_layout() {
    let project = nested("x += 1;\n");
    let tightest = limited(&project, 700, "--no-check").ok().stdout.len();
    limited(&project, 100, "--no-check").exits(1).says(&format!("tightest readable layout it is {tightest} bytes"));
}

#[test]
fn minified_lines_are_wrapped() {
    for statements in ["x += 1;\n".repeat(4), "let y = x; x = y;\n".into(), "1 + 1 + 1 + 1 + ".into()] {
        let bundle = nested(&statements).arena("bundle --minify all");
        assert!(bundle.ok().stdout.lines().all(|line| line.len() <= 210), "{}", bundle.stdout);
    }
}
