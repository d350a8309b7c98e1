//! Tests of `diff` beyond XorGame: every type, every constraint, checkers, generators and standard input.

use arena_tests::Project;
use serde_json::json;

/// Returns a class problem in C++ only, for a class `P` with a method `f`.
fn cpp_problem(metadata: &str, method: &str) -> Project {
    Project::new(&format!(
        r#"
//- Cargo.toml
[package]
name = "p"
edition = "2021"
[package.metadata.arena]
class = "P"
method = "f"
cpp = "p.cpp"
{metadata}
//- src/lib.rs
//- p.cpp
#include <algorithm>
#include <cassert>
#include <set>
#include <string>
#include <vector>
using namespace std;
struct P {{ {method} }};
"#
    ))
}

/// A type's name in C++, its name in Rust, and an example of a value.
type TypeExample = (&'static str, &'static str, &'static str);

#[test]
fn every_type_reaches_both_sides_and_comes_back() {
    let types = [
        ("int", "i32", "-2147483648"),
        ("long long", "i64", "9223372036854775807"),
        ("double", "f64", "4.0E8"),
        ("char", "char", "'\\''"),
        ("bool", "bool", "true"),
        ("string", "&str", "\"\""),
        ("vector<int>", "&[i32]", "{}"),
        ("vector<long long>", "Vec<i64>", "{1, -2}"),
        ("vector<double>", "&[f64]", "{0.5}"),
        ("vector<string>", "&[String]", "{\"a \\\"b\", \"\"}"),
    ];
    let list = |entry: &dyn Fn(usize, &TypeExample) -> String| {
        types.iter().enumerate().map(|(i, ty)| entry(i, ty)).collect::<Vec<_>>().join(", ")
    };
    for (returned, rust) in [(2, "f64"), (3, "char"), (9, "Vec<String>")] {
        let (ty, _, example) = types[returned];
        let metadata = format!(
            "returns = \"{ty}\"\nfunction = \"f\"\nparams = [{}]",
            list(&|i, ty| format!("{{ name = \"a{i}\", type = \"{}\" }}", ty.0))
        );
        let project = cpp_problem(
            &metadata,
            &format!("{ty} f({}) {{ return a{returned}; }}", list(&|i, ty| format!("[[maybe_unused]] {} a{i}", ty.0))),
        );
        project.write(
            "src/lib.rs",
            &format!("pub fn f({}) -> {rust} {{ a{returned}.to_owned() }}", list(&|i, ty| format!("a{i}: {}", ty.1))),
        );
        project.write(
            "src/main.rs",
            &format!("fn main() {{ println!(\"{{}}\", std::io::stdin().lines().nth({returned}).unwrap().unwrap()) }}"),
        );
        project.write("tests/cases/a.txt", &format!("{}\nReturns: {example}", list(&|_, ty| ty.2.into())));
        project.arena("diff --cases 500").ok().says("agree on 500 cases").says("does not declare the range of a0");
    }
}

const CONSTRAINED: &str = r#"returns = "int"
params = [
  { name = "k", type = "int", range = [0, "n - 1"] },
  { name = "n", type = "int", range = [1, 40] },
  { name = "a", type = "int[]", length = "n", range = [-1000, 1000], sorted = true, distinct = true },
  { name = "b", type = "int[]", same-length-as = "a", range = [0, "len(b) - 1"], distinct = true },
  { name = "g", type = "String[]", length = [1, 9], element-length = [2, 9], rectangular = true, alphabet = "x-z." },
]"#;

const LEGAL: &str = r#"int f(int k, int n, vector<int> a, vector<int> b, vector<string> g) {
    assert(0 <= k && k < n && n <= 40 && a.size() == n && b.size() == n && is_sorted(a.begin(), a.end()));
    assert(set<int>(a.begin(), a.end()).size() == n && set<int>(b.begin(), b.end()).size() == n
        && *max_element(b.begin(), b.end()) < n);
    for (auto& row : g)
        assert(row.size() == g[0].size() && row.size() > 1 && row.find_first_not_of("xyz.") == string::npos);
    return 0;
}"#;

#[test]
fn generated_inputs_keep_the_constraints() {
    cpp_problem(CONSTRAINED, LEGAL).arena("diff --cases 5000").ok().says("C++ passes 5,000 cases");
}

/// Returns a problem with constraints and a wrong solution. The bounds are small, so that shrinking ends well within
/// its time limit on a busy machine.
fn constrained_and_wrong() -> Project {
    let small = CONSTRAINED.replace("[1, 40]", "[1, 4]").replace("[1, 9]", "[1, 4]").replace("[2, 9]", "[2, 3]");
    let project = cpp_problem(&small.replace("1000", "9"), LEGAL);
    project.write("reference.cpp", &project.read("p.cpp"));
    project.replace("Cargo.toml", "returns", "reference.path = \"reference.cpp\"\nreturns");
    project.replace("p.cpp", "return 0;", "return n >= 2 && a.back() > 5 && g.size() > 2;");
    project
}

#[test]
fn a_shrunk_input_keeps_the_constraints() {
    let report = constrained_and_wrong().arena("diff --cases 5000 --seed 3 --json").exits(1).json();
    assert_eq!(
        (&report["input"][1], &report["input"][2][1], &report["input"][4]),
        (&json!(2), &json!(6), &json!(["..", "..", ".."])),
        "{report}"
    );
}

#[test]
fn a_seed_gives_the_same_failure_again() {
    let project = constrained_and_wrong();
    let failure = || project.arena("diff --cases 5000 --seed 3 --json").exits(1).json()["input"].clone();
    assert_eq!(failure(), failure());
}

/// Returns a problem whose solution gives a second element that is 1e-7 from the saved answer's.
fn slightly_off() -> Project {
    let project = cpp_problem(
        "returns = \"double[]\"\nparams = [{ name = \"n\", type = \"int\", range = [0, 3] }]",
        "vector<double> f(int n) { return {1.0 * n, 1 + 1e-7}; }",
    );
    project.write("tests/cases/a.txt", "2\nReturns: {2, 1}\n");
    project
}

#[test]
fn the_wrong_element_is_marked() {
    slightly_off().arena("diff").exits(1).says("{2.0, 1.0000001}\n                   ^^^^^^^^^ index 1");
}

#[test]
fn doubles_match_within_the_tolerance() {
    let project = slightly_off();
    project.replace("Cargo.toml", "returns", "tolerance = 1e-6\nreturns");
    project.arena("diff --cases 100").ok().says("every legal input");
}

/// Returns a problem whose checker accepts any divisor of `n`, and whose validator allows only an even `n`. The
/// solution returns `n / 2`.
fn finding_a_divisor() -> Project {
    let metadata = r#"returns = "int"
checker = "check.rs"
validator = "even.rs"
params = [{ name = "n", type = "int", range = [4, 99] }]"#;
    let project = cpp_problem(metadata, "int f(int n) { return n / 2; }");
    let checker = r#"fn main() {
        let n = |i| std::fs::read_to_string(std::env::args().nth(i).unwrap()).unwrap().trim().parse::<i32>().unwrap();
        if n(1) % n(2) != 0 { println!("not a divisor"); std::process::exit(1) }
    }"#;
    project.write("check.rs", checker);
    let read = "std::io::read_to_string(std::io::stdin()).unwrap().trim().parse::<i32>().unwrap()";
    project.write("even.rs", &format!("fn main() {{ std::process::exit({read} % 2) }}"));
    project.write("tests/cases/a.txt", "12\nReturns: 2\n");
    project
}

#[test]
fn a_checker_accepts_other_answers_and_a_validator_narrows_the_inputs() {
    finding_a_divisor().arena("diff --cases 60").ok();
}

#[test]
fn an_answer_that_the_checker_rejects_is_wrong_for_the_checkers_reason() {
    let project = finding_a_divisor();
    project.replace("p.cpp", "n / 2", "n > 50 ? 47 : 2");
    assert_eq!(project.arena("diff --cases 200 --json").exits(1).json()["verdict"], "wrong-answer");
    project.arena("diff --case 52").exits(1).says("not a divisor");
}

/// Returns a standard-input problem called `Sum`, with a solution in each language, a generator and one saved case.
fn summing() -> Project {
    let project = Project::new(
        r#"
//- crate main 2021
//+ [package.metadata.arena]
//+ name = "Sum"
//+ cpp = "sum.cpp"
//+ generator = "examples/generate.rs"
fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    println!("{}", input.split_whitespace().map(|w| w.parse::<i64>().unwrap()).sum::<i64>());
}
//- examples/generate.rs
fn main() {
    let seed: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    println!("{}", "1000000000 ".repeat(9 - seed % 9));
}
//- sum.cpp
#include <cstdio>
int main() { long long sum = 0; for (int x; std::scanf("%d", &x) == 1;) sum += x; std::printf("%lld  \n\n", sum); }
"#,
    );
    project.write("tests/cases/one.in", "\u{feff}1 2\r\n");
    project.write("tests/cases/one.out", "3\r\n");
    project
}

#[test]
fn a_standard_input_problem_is_packed_in_both_languages_under_its_name() {
    summing().arena("pack --cases 10").ok().says("dist/Sum.rs").says("dist/Sum.cpp");
}

#[test]
fn the_shortest_generated_input_that_fails_is_reported_and_saved() {
    let project = summing();
    project.replace("sum.cpp", ", sum)", ", (long long)(int)sum)");
    let report = project.arena("diff --cases 10 --seed 0 --json --save").exits(1).json();
    assert_eq!(report["input"], json!(["1000000000 1000000000 1000000000 \n"]));
    assert_eq!(report["input"][0], project.read("tests/cases/found-1.in"));
}

#[test]
fn a_program_that_prints_without_end_is_stopped() {
    let project = summing();
    project.write(
        "sum.cpp",
        "#include <cstdio>\nchar zeroes[65536];\nint main() { for (;;) std::fwrite(zeroes, 1, 65536, stdout); }",
    );
    project.arena("diff").exits(1).says("printed over 64 MiB");
}
