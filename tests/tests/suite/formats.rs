//! Tests of inputs that are generated from `format.txt`. The file's notation is tested beside the code that parses it.

use arena_tests::{DOUBLE, Project, python};

use crate::common::append;

const NUMBER: &str = "N\n\n1 <= N <= 1000\n";
const LIST: &str = "N\nA_1 A_2 ... A_N\n\n1 <= N <= 5000\n1 <= A_i <= 10^9\n";
const TREE: &str = "N\nu_1 v_1\n...\nu_{N-1} v_{N-1}\n\n2 <= N <= 5000\n1 <= u_i, v_i <= N\nThe graph is a tree.\n";
const GRAPH: &str = "N M\nu_1 v_1\n...\nu_M v_M\n\n2 <= N <= 3000\n1 <= M <= min(N(N-1)/2, 3000)\n\
    1 <= u_i, v_i <= N\nThe graph is simple.\n";
const TESTS: &str = "T\ncase_1\n...\ncase_T\n\ncase:\nN\nA_1 ... A_N\n\n1 <= T, N <= 1000\n1 <= A_i <= 99\n\
    The sum of N over all test cases is at most 1000.\n";
const QUERIES: &str = "N Q\nquery_1\n...\nquery_Q\n\nquery:\n1 x\n\nquery:\n2 l r\n\n1 <= N, Q <= 500\n\
    0 <= x <= 9\n1 <= l <= r <= N\n";

/// Rust statements that read the `m` edges of a tree or a graph into the adjacency lists `next`.
const READ_EDGES: &str = "let mut next = vec![vec![]; n + 1];
    for _ in 0..m { let (u, v) = (int(), int()); next[u].push(v); next[v].push(u); }";

/// Returns the source of a program whose `main` runs `body`, in which `int()` reads the next number.
fn source(body: &str) -> String {
    format!(
        "#![allow(unused)]\nfn main() {{\nlet text = std::io::read_to_string(std::io::stdin()).unwrap();
        let mut words = text.split_whitespace();
        let mut int = || words.next().unwrap().parse::<usize>().unwrap();\n{body}\n}}\n"
    )
}

/// Returns a Rust problem that has a `format.txt` and no saved case.
fn problem(format: &str, body: &str) -> Project {
    Project::new(&format!("//- crate main 2021\n{}//- format.txt\n{format}", source(body)))
}

/// Returns the C++ problem of doubling a number, with a `format.txt`. Its saved case is 21, with the answer 42.
fn doubling(metadata: &str, body: &str) -> Project {
    let project = Project::doubling(metadata, body);
    project.write("format.txt", NUMBER);
    project
}

/// Runs a `diff` that must fail, and returns the verdict and the shrunk input. The search is limited by a count of
/// cases and not by time, so that it is the same on any machine.
#[track_caller]
fn failure(project: &Project) -> (String, String) {
    let report = project.arena("diff --json --seed 1 --cases 400").exits(1).json();
    (report["verdict"].as_str().unwrap().into(), report["input"][0].as_str().unwrap().into())
}

#[track_caller]
fn shrunk_crash(format: &str, body: &str) -> String {
    let (verdict, input) = failure(&problem(format, body));
    assert_eq!(verdict, "crash");
    input
}

/// Checks that some generated input makes `condition` true. The solution reports that by writing a file, since a crash
/// would start the shrinker.
#[track_caller]
fn check_is_reached(format: &str, reading: &str, condition: &str) {
    let project = problem(format, "");
    let mark = format!("std::fs::write({:?}, \"\").unwrap()", project.path("reached"));
    project.write("src/main.rs", &source(&format!("{reading}\nif {condition} {{ {mark} }}")));
    project.arena("diff --seed 1 --cases 200").ok();
    assert!(project.path("reached").exists());
}

#[test]
fn a_format_alone_finds_an_overflow() {
    let project = problem(LIST, "let sum: u32 = (0..int()).map(|_| int() as u32).sum(); println!(\"{sum}\");");
    assert_eq!(failure(&project).0, "overflow");
}

#[test]
fn a_brute_force_finds_a_wrong_answer_in_its_smallest_input() {
    let largest = |of: &str| format!("println!(\"{{}}\", (0..int()).map(|_| int()){of}.max().unwrap());");
    let project = problem(LIST, &largest(".take(3)"));
    project.write("brute.rs", &source(&largest("")));
    assert_eq!(failure(&project), ("wrong-answer".into(), "4\n1 1 1 2\n".into()));
}

#[test]
fn pack_writes_nothing_if_a_made_input_fails() {
    let project = doubling("", &format!("assert(n < 1000); {DOUBLE}"));
    project.arena("pack").exits(1);
    assert!(!project.path("dist").exists());
}

#[test]
fn saved_cases_alone_do_not_read_the_format() {
    let project = doubling("", DOUBLE);
    project.write("format.txt", "N M\n");
    project.arena("pack --saved").ok();
}

#[test]
fn a_sample_that_does_not_fit_accuses_no_solution() {
    let project = doubling("", "abort();");
    project.write("format.txt", "N\n\n1 <= N <= 9\n");
    project.arena("diff").exits(2).says("format.txt:3").never_says("Crash");
}

#[test]
fn an_unread_line_is_named_before_a_failure() {
    let project = doubling("", &format!("assert(n > 1); {DOUBLE}"));
    append(&project, "format.txt", "N is lucky.\n");
    project.arena("diff").exits(1).says("may be illegal").says("N is lucky. (format.txt:4)");
}

#[test]
fn a_validator_has_the_last_word_on_an_input() {
    let project = doubling("validator = \"legal.cpp\"", &format!("assert(n > 9); {DOUBLE}"));
    project.write_program("legal.cpp", "return n <= 5;");
    assert_eq!(failure(&project).1, "6\n");
}

#[test]
fn a_generator_without_a_validator_takes_the_formats_place() {
    let project = doubling(&format!("generator = {}", python("print(7)")), &format!("assert(n % 7 == 0); {DOUBLE}"));
    project.arena("diff --cases 20").ok().says("no input was made from format.txt");
}

#[test]
fn a_checker_sees_the_answers_to_made_inputs() {
    let project = doubling("checker = \"check.py\"", DOUBLE);
    project.write("check.py", "import sys\nsys.exit(int(open(sys.argv[2]).read()) >= 100)");
    assert_eq!(failure(&project), ("wrong-answer".into(), "50\n".into()));
}

#[test]
fn an_interactor_is_given_what_the_format_describes() {
    let project = doubling("interactor = \"talk.py\"", r#"printf("%ld\n", n < 30 ? 2 * n : 0);"#);
    project
        .write("talk.py", "import sys\nn = int(open(sys.argv[1]).read())\nprint(n)\nsys.exit(int(input()) != 2 * n)");
    assert_eq!(failure(&project), ("wrong-answer".into(), "30\n".into()));
}

fn two_binaries() -> Project {
    let crashing = source("assert!(int() < 7);");
    Project::new(&format!(
        "//- Cargo.toml\n[package]\nname = \"p\"\nedition = \"2021\"\n//- src/bin/a.rs\n{crashing}\
        //- src/bin/b.rs\n{crashing}//- tests/cases/a/1.in\n1\n//- tests/cases/b/1.in\n1\n"
    ))
}

#[test]
fn each_binary_has_its_own_format() {
    let project = two_binaries();
    project.write("a.format.txt", "N\n\n1 <= N <= 6\n");
    project.write("b.format.txt", "N\n\n1 <= N <= 7\n");
    assert_eq!(["a", "b"].map(|name| project.arena(&format!("diff --bin {name}")).status), [0, 1]);
}

#[test]
fn a_format_that_could_be_any_binarys_is_not_used() {
    let project = two_binaries();
    project.write("format.txt", NUMBER);
    project.arena("diff --bin a").ok().says("describe the input in a.format.txt");
}

#[test]
fn a_tree_shrinks_to_the_vertices_that_matter() {
    let body = format!("let n = int(); let m = n - 1; {READ_EDGES} assert!(next.iter().all(|it| it.len() < 9));");
    assert!(shrunk_crash(TREE, &body).starts_with("10\n"));
}

#[test]
fn many_tests_shrink_to_one() {
    let body = "for _ in 0..int() { for _ in 0..int() { assert!(int() < 50); } }";
    assert_eq!(shrunk_crash(TESTS, body), "1\n1\n50\n");
}

#[test]
fn queries_shrink_to_the_one_that_fails() {
    let body = "int(); for _ in 0..int() { if int() == 1 { int(); } else { assert!(int() + 20 > int()); } }";
    assert_eq!(shrunk_crash(QUERIES, body), "21 1\n2 1 21\n");
}

#[test]
fn the_limits_have_a_path() {
    let reading = format!("let n = int(); let m = n - 1; {READ_EDGES}");
    check_is_reached(TREE, &reading, "n == 5000 && next.iter().all(|it| it.len() <= 2)");
}

#[test]
fn the_limits_have_a_star() {
    let reading = format!("let n = int(); let m = n - 1; {READ_EDGES}");
    check_is_reached(TREE, &reading, "next.iter().any(|it| it.len() == 4999)");
}

#[test]
fn the_limits_have_a_dense_graph() {
    check_is_reached(GRAPH, "let (n, m) = (int(), int());", "m > 2900 && n < 80");
}

#[test]
fn the_limits_have_one_huge_test() {
    check_is_reached(TESTS, "", "(int(), int()) == (1, 1000)");
}

#[test]
fn the_limits_have_very_many_tiny_tests() {
    check_is_reached(TESTS, "", "int() == 1000");
}

#[test]
fn the_limits_have_a_long_falling_list() {
    let reading = "let a: Vec<usize> = (0..int()).map(|_| int()).collect();";
    check_is_reached(LIST, reading, "a.len() == 5000 && a.windows(2).all(|pair| pair[0] > pair[1])");
}

#[test]
fn a_page_becomes_a_project_whose_search_needs_nothing_more() {
    let project = Project::new(
        "//- page.txt\nA - Twice\nTime Limit: 3 sec / Memory Limit: 512 MB\nProblem Statement\nDouble it.\n\
        Constraints\n1 ≤ N ≤ 100\nInput\nN\nOutput\nPrint it.\nSample Input 1\n21\nSample Output 1\n42\n",
    );
    project.arena("new a --from page.txt --lang rust").ok().says("Read A - Twice, with 1 sample");
    project.write("a/solution/src/main.rs", &source("let n = int(); assert!(n < 100); println!(\"{}\", 2 * n);"));
    assert_eq!(project.arena_in("a", "diff --json").exits(1).json()["input"][0], "100\n");
}

/// Returns the verdict on a solution that is wrong only for 7, beside a reference that first sleeps for `seconds`.
fn verdict_beside_sleeping_reference(seconds: &str) -> String {
    let project = problem(NUMBER, r#"let n = int(); println!("{}", if n == 7 { 0 } else { n });"#);
    project.write("brute.py", &format!("import time\nn = int(input())\ntime.sleep({seconds})\nprint(n)\n"));
    failure(&project).0
}

#[test]
fn a_reference_that_is_slow_to_start_is_still_asked() {
    assert_eq!(verdict_beside_sleeping_reference("0.2 if n < 5 else 0.3"), "wrong-answer");
}

#[test]
fn one_slow_call_on_a_tiny_input_does_not_cap_the_reference_there() {
    assert_eq!(verdict_beside_sleeping_reference("0.4 if n == 2 else 0"), "wrong-answer");
}
