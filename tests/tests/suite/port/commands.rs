//! Tests of the `port` command, and of the commands that derive the C++ when the metadata says so.

use arena_tests::Project;
use insta::assert_snapshot;

use super::package;

const STATEMENT: &str = "Definition\nClass: Shop\nMethod: count\nParameters: int[], long\nReturns: int\n\
Method signature: int count(int[] prices, long budget)\nConstraints\n\
- prices will contain between 0 and 9 elements, inclusive.\n\
- Each element of prices will be between 1 and 100, inclusive.\n\
- budget will be between 0 and 300, inclusive.\nExamples\n0) {5, 1}\n3\nReturns: 1\n";

fn xor_game_derived() -> Project {
    let project = Project::xor_game();
    project.replace("solution/Cargo.toml", "cpp = \"../cpp-template/XorGame.cpp\"", "derive-cpp = true");
    project
}

/// Returns a problem whose class `A` has the method `f`, which takes `x` and is solved by the Rust `function`.
fn class(param: &str, returns: &str, function: &str) -> Project {
    Project::new(&format!(
        "//- Cargo.toml\n[package]\nname = \"p\"\nedition = \"2024\"\n[package.metadata.arena]\nderive-cpp = true\n\
class = \"A\"\nmethod = \"f\"\nfunction = \"f\"\nreturns = \"{returns}\"\nparams = [{{ name = \"x\", {param} }}]\n\
//- src/main.rs\nfn main() {{ let _ = p::f; }}\n//- src/lib.rs\n{function}\n"
    ))
}

#[track_caller]
fn check_class(param: &str, returns: &str, function: &str) {
    class(param, returns, function).arena("diff --cases 50 --seed 1").ok().says("C++");
}

#[test]
fn the_shipped_solution_becomes_its_class() {
    assert_snapshot!("xor_game", Project::xor_game().arena("port").ok().stdout);
}

#[test]
fn the_derived_class_is_tested_and_packed() {
    let project = xor_game_derived();
    project.arena("pack --cases 3000 --seed 1").ok().never_says("warning");
    assert_eq!(project.read("dist/XorGame.cpp"), project.arena("port").ok().stdout);
}

#[test]
fn cpp_prints_the_derived_class() {
    xor_game_derived().arena("cpp --no-check").ok().says("// Derived from Rust").says("class XorGame");
}

#[test]
fn a_file_on_the_command_line_is_tested_in_place_of_the_derived_class() {
    let project = xor_game_derived();
    project.replace("cpp-template/XorGame.cpp", "differing == 3 ? 3 : 2", "2");
    project.arena("diff --cpp cpp-template/XorGame.cpp --cases 3000 --seed 1").exits(1).says("Wrong answer from C++");
}

#[test]
fn the_cpp_is_not_both_written_and_derived() {
    let project = Project::xor_game();
    project.replace("solution/Cargo.toml", "class = ", "derive-cpp = true\nclass = ");
    project.arena("diff").exits(2).says("solution/Cargo.toml:").says("remove one of the two");
}

#[test]
fn a_statement_becomes_a_class_with_no_cpp_written() {
    let project = Project::new(&format!("//- statement.txt\n{STATEMENT}"));
    project.arena("new shop --from statement.txt --derive-cpp").ok();
    let solution = "pub fn count(prices: &[i32], budget: i64) -> i32 {\n\
        prices.iter().filter(|&&price| i64::from(price) <= budget).count() as i32\n}\n";
    project.write("shop/solution/src/lib.rs", solution);
    project.arena_in("shop", "pack --cases 300").ok();
    assert!(project.read("shop/dist/Shop.cpp").contains("int count(vector<int> prices, long long budget)"));
    assert!(!project.path("shop/cpp-template").exists());
}

#[test]
fn a_class_may_take_views_of_words_and_return_words() {
    let function = "pub fn f(x: &[&str]) -> Vec<String> { x.iter().rev().map(|word| word.to_uppercase()).collect() }";
    check_class(
        r#"type = "String[]", length = [0, 3], element-length = [1, 3], alphabet = "ab""#,
        "String[]",
        function,
    );
}

#[test]
fn a_class_may_take_bytes_and_return_a_character() {
    check_class(
        r#"type = "String", length = [1, 3], alphabet = "ab""#,
        "char",
        "pub fn f(x: &[u8]) -> char { x[0] as char }",
    );
}

#[test]
fn a_class_may_call_itself() {
    check_class(
        r#"type = "int", range = [0, 9]"#,
        "long",
        "pub fn f(x: i32) -> i64 { if x < 2 { 1 } else { f(x - 1) * 3 } }",
    );
}

#[test]
fn a_library_is_translated_as_far_as_it_is_used() {
    let project = Project::new(
        "//- crate main 2021 kit\nfn main() { println!(\"{}\", kit::triple(2)); }\n\
         //- crate kit 2018\n/// Three times.\npub fn triple(n: i32) -> i32 { n * 3 }\npub fn spare() {}\n",
    );
    project.arena("port").ok().says("// Three times.\nint triple(int n)").never_says("spare");
}

#[test]
fn a_refusal_in_a_library_names_its_file() {
    let project = Project::new(
        "//- crate main 2021 kit\nfn main() { kit::f(); }\n//- crate kit 2021\n\npub fn f() { std::sync::mpsc::channel::<u8>(); }\n",
    );
    project.arena("port").exits(2).says("kit/src/lib.rs:2");
}

#[test]
fn a_refusal_leaves_the_output_file_alone() {
    let project = package("fn main() { std::sync::mpsc::channel::<u8>(); }");
    project.write("out.cpp", "older");
    project.arena("port -o out.cpp").exits(2);
    assert_eq!(project.read("out.cpp"), "older");
}

#[test]
fn the_users_own_error_is_shown_as_theirs() {
    package("fn main() { let n: u8 = true; }")
        .arena("port")
        .exits(2)
        .says("mismatched types")
        .never_says("cannot translate");
}

#[test]
fn a_source_saved_on_windows_gives_the_same_translation() {
    let project = package("\nfn main() {\n    // A note.\n    show!(\"two\nlines\");\n}");
    let clean = project.arena("port --no-check").ok().stdout.clone();
    project.write("src/main.rs", &format!("\u{feff}{}", project.read("src/main.rs").replace('\n', "\r\n")));
    assert_eq!(project.arena("port --no-check").ok().stdout, clean);
}

#[test]
fn an_edit_is_seen_by_the_next_run() {
    let project = package("fn main() { show!(line!()); }");
    project.arena("port").ok().says("cout << 1 ");
    project.write("src/main.rs", &format!("\n{}", project.read("src/main.rs")));
    project.arena("port").ok().says("cout << 2 ");
}

#[test]
fn a_refusal_in_a_published_crate_shows_the_users_call() {
    let project = Project::new("//- crate main 2021\n//+ kit = \"1\"\nfn main() {\n    kit::pause();\n}");
    project.publish("kit", "1.0.0", "", &[("src/lib.rs", "pub fn pause() { unsafe { std::arch::asm!(\"nop\") } }")]);
    project.arena("port").exits(2).says("src/main.rs:2").says("in the crate kit");
}

#[test]
fn a_32_bit_compiler_is_refused_with_a_standard_that_has_64() {
    let project =
        Project::new("//- crate main 2021\n//+ [package.metadata.arena]\n//+ cpp-standard = 17\nfn main() {}");
    project.arena("port --judge codeforces").exits(2).says("32-bit").says("cpp-standard = 20");
}
