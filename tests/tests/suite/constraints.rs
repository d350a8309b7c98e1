//! Tests of the `require` and `format` keys, and of what `diff` reports while some constraints are not understood.

use arena_tests::{Project, python};
use serde_json::json;

use crate::common::append;

fn asserting(metadata: &str, condition: &str) -> Project {
    let code = format!("#include <cassert>\nstruct A {{ int f(int n) {{ assert({condition}); return n; }} }};");
    Project::class(metadata, "int", &code)
}

const UNREAD: &str = "unread = [\"n will please the miller.\"]";

#[test]
fn generated_inputs_meet_the_conditions() {
    asserting("require = [\"n % 3 == 2\"]", "n % 3 == 2").arena("diff").ok().says("every legal input");
}

#[test]
fn a_failure_is_shrunk_within_the_conditions() {
    assert_eq!(
        asserting("require = [\"n % 3 == 2\"]", "n < 3").arena("diff --json").exits(1).json()["input"],
        json!([5])
    );
}

#[test]
fn a_mistake_in_a_condition_is_shown_at_its_line() {
    asserting("require = [\n  \"n > 1\",\n  \"n = 2\",\n]", "1")
        .arena("diff")
        .exits(2)
        .says("equality is `==`")
        .says("Cargo.toml:12");
}

#[test]
fn standard_input_has_no_conditions() {
    let project = Project::new("//- crate main 2021\nfn main() {}\n");
    append(&project, "Cargo.toml", "[package.metadata.arena]\nrequire = [\"1 < 2\"]\n");
    project.arena("diff").exits(2).says("takes a `validator`");
}

#[test]
fn a_mistake_in_a_format_is_named() {
    for (keys, complaint) in [
        ("format = \"w h\"", "names each field once, in braces"),
        ("format = \"{w}\", fields.h.range = 1", "has no field `{h}`"),
        ("format = \"{w}\", items = 3", "`items` needs a `separator`"),
        ("format = \"{w}\", fields.w.sorted = true", "does not apply to `n.w`, which is a field"),
        ("words = []", "one or more strings"),
    ] {
        let project = asserting("", "1");
        project.replace("Cargo.toml", "\"int\", range = [1, 9]", &format!("\"string\", {keys}"));
        project.arena("diff").exits(2).says(complaint);
    }
}

#[test]
fn a_failure_says_first_that_its_input_may_be_illegal() {
    let output = asserting(UNREAD, "n % 2 == 0").arena("pack");
    let output = output.exits(1).says("- n will please the miller.").says("pack --saved");
    assert!(output.stdout.starts_with("The input below may be illegal."), "{}", output.stdout);
}

#[test]
fn a_script_is_told_that_the_input_may_be_illegal() {
    assert_eq!(asserting(UNREAD, "n % 2 == 0").arena("diff --json").exits(1).json()["may_be_illegal"], true);
}

#[test]
fn a_saved_case_that_fails_is_not_in_doubt() {
    asserting(UNREAD, "n != 2").arena("diff").exits(1).never_says("The input below may be illegal");
}

#[test]
fn a_validator_that_holds_the_search_back_is_named() {
    let project = asserting(&format!("validator = {}", python("pass")), "1");
    project.replace("Cargo.toml", "[1, 9]", "[1, 1000000]");
    project.arena("diff").ok().says("held the search to").says("`require`");
}

#[test]
fn conditions_that_few_inputs_meet_are_named() {
    // Very few numbers meet this condition, and only the search's small inputs find them.
    let project = asserting("require = [\"n^4 % (10^17 + 3) == 7777^4\"]", "1");
    project.replace("Cargo.toml", "[1, 9]", "[-2000000000, 2000000000]");
    project.arena("diff --cases 20 --seed 1").ok().says("few inputs met the constraints");
}

/// Returns a problem made from a statement with formats and conditions. Its solution asserts that each input is legal.
fn asserting_a_statement() -> Project {
    let statement = "Class: Yard\nMethod signature: int f(int n, String[] ropes)\nConstraints
- n will be between 2 and 30, inclusive.
- ropes will contain exactly n-1 elements.
- Each element of ropes will be formatted as \"A-B\", where A and B are integers between 1 and n.
- In each element of ropes, A will be less than B.
- All elements of ropes will be distinct.
Examples\n0)\n2\n{\"1-2\"}\nReturns: 0\n";
    let project = Project::new(&format!("//- statement.txt\n{statement}"));
    project.arena("new . --from statement.txt --lang cpp").ok().says("require: ropes.A[i] < ropes.B[i]");
    let check = "set<string> seen; assert(int(ropes.size()) == n - 1); for (auto& rope : ropes) { int a, b; \
        assert(sscanf(rope.c_str(), \"%d-%d\", &a, &b) == 2 && 1 <= a && a < b && b <= n); \
        assert(seen.insert(rope).second); } return 0;";
    project.replace("cpp-template/Yard.cpp", "using namespace", "#include <cassert>\n#include <set>\nusing namespace");
    project.replace("cpp-template/Yard.cpp", "throw logic_error(\"not solved yet\");", check);
    project
}

#[test]
fn a_statement_with_formats_and_conditions_gives_only_legal_inputs() {
    asserting_a_statement().arena("diff --cases 3000").ok().says("passes 3,000 cases");
}

#[test]
fn a_statement_with_formats_and_conditions_gives_inputs_of_the_largest_size() {
    let project = asserting_a_statement();
    project.replace("cpp-template/Yard.cpp", "return 0;", "assert(n < 30); return 0;");
    assert_eq!(project.arena("diff --cases 3000 --json").exits(1).json()["input"][0], 30);
}
