//! Tests of `new`, from a pasted statement to a packed submission.

use arena_tests::{Project, cargo, run, steady_snapshots, tool};
use serde_json::json;

const STATEMENT: &str = "Problem Statement
Return the words of which type is a part. \"\"\" */ ]] $(touch x)

Definition
Class:\tFilter
Method:\tmatch
Parameters:\tString[], char, long
Returns:\tString[]
Method signature:\tString[] match(String[] Words, char type, long delete)

Limits
Time limit (s):
3.000
Memory limit (MB):
128

Constraints
-\tWords will contain between 0 and 20 elements, inclusive.
-\tEach element of Words will contain between 1 and 5 characters, inclusive.
-\tEach character of each element of Words will be a lowercase letter ('a'-'c'), '\"' or a space.
-\ttype will be 'a' or 'b'.
-\tdelete will be between -10^18 and 1,000, inclusive.

Examples
0)\t
{\"a \\\"\"
,\"b\"}
'a'
0
Returns: 
{\"a \\\"\"}
Only {1} is left.
1) {}
'b'
-5
Returns: { }
";

fn read(statement: &str) -> serde_json::Value {
    run(Project::new("").command(tool()).args(["new", "p", "--from", "-", "--dry-run", "--json"]), statement)
        .ok()
        .json()
}

fn with_statement(statement: &str) -> Project {
    Project::new(&format!("//- statement.txt\n{statement}"))
}

/// Returns a project in which `new` has made the problem `filter` from [`STATEMENT`].
fn unsolved_filter() -> Project {
    let project = with_statement(STATEMENT);
    project.arena("new filter --from statement.txt").ok();
    project
}

fn solve_in_rust(project: &Project) {
    let body = "words.iter().filter(|word| word.contains(type_)).cloned().collect()";
    project.replace("filter/solution/src/lib.rs", "todo!()", body);
}

#[test]
fn the_user_writes_two_functions_and_nothing_else() {
    let (project, _steady) = (with_statement(STATEMENT), steady_snapshots());
    insta::assert_snapshot!("report", project.arena("new filter --from statement.txt").transcript());
    insta::assert_snapshot!("metadata", project.read("filter/solution/Cargo.toml"));
    solve_in_rust(&project);
    let solved =
        "vector<string> kept; for (auto& w : Words) if (w.find(type) != string::npos) kept.push_back(w); return kept;";
    project.replace("filter/cpp-template/Filter.cpp", "throw logic_error(\"not solved yet\");", solved);
    project.arena_in("filter/cpp-template", "pack --cases 300").ok().says("Filter.rs").says("Filter.cpp");
}

#[test]
fn a_new_problem_compiles_without_warnings() {
    let project = unsolved_filter();
    let check = run(project.command(cargo()).args(["check", "--quiet"]).current_dir(project.path("filter")), "");
    assert_eq!(check.ok().stderr, "");
}

#[test]
fn diff_fails_until_the_rust_is_written() {
    unsolved_filter().arena_in("filter/cpp-template", "diff --cases 300").exits(1).says("not yet implemented");
}

#[test]
fn diff_fails_until_the_cpp_is_written() {
    let project = unsolved_filter();
    solve_in_rust(&project);
    project.arena_in("filter/cpp-template", "diff --cases 300").exits(1).says("not solved yet");
}

#[test]
fn a_problem_that_exists_is_not_made_again() {
    unsolved_filter().arena("new filter --from statement.txt").exits(2).says("already exists");
}

#[test]
fn the_examples_are_read_as_values() {
    assert_eq!(
        read(STATEMENT)["examples"],
        json!([{"args": [["a \"", "b"], "a", 0], "result": ["a \""]}, {"args": [[], "b", -5], "result": []}])
    );
}

#[test]
fn layouts_and_languages_read_alike() {
    let clean = read(STATEMENT);
    for variant in [
        format!("\u{feff}{}", STATEMENT.replace('\n', "\r\n").replace('\t', "\u{a0}\u{a0}")),
        STATEMENT
            .replace(":\t", ":\n")
            .replace("-\t", "-\n")
            .replace("String[]", "vector <string>")
            .replace("long", "long long"),
        STATEMENT
            .replace("Class:", "- **Class:**")
            .replace("Examples", "## Examples")
            .replace("0)\t", "")
            .replace("1) ", "")
            .replace("-\t", "* "),
        STATEMENT
            .replace("String[] match(String[] Words, char type, long delete)", "def match(self, Words, type, delete):")
            .replace("String[]", "tuple (string)")
            .replace("long", "long integer"),
        STATEMENT
            .replace("Memory limit (MB):\n128", "Memory limit: 131072 KB")
            .replace("0)\t", "0.")
            .replace("Constraints", "Input constraints"),
        STATEMENT.lines().map(|line| format!(" * {line}\n")).collect(),
        STATEMENT.lines().map(|line| format!("// {line}\n")).collect(),
    ] {
        assert_eq!(read(&variant), clean, "{variant}");
    }
}

const UNREAD: [&str; 2] = ["n will be lucky.", "The elements of a and b will be distinct."];

/// Returns a statement whose constraints the tool understands, except for those in [`UNREAD`].
fn statement_with_constraints() -> String {
    let understood = "- n will be between 2 and 2*10^5, inclusive.
- a will contain exactly n elements.
- b will contain the same number of elements as a.
- Each element of a will be between 0 and N-1, inclusive, where N is the number of elements in b.
- All elements of a will be distinct.
- b will be sorted in non-decreasing order. Each element of b will be between
-0.5 and 1e9, inclusive.
- n will be even.
";
    format!(
        "Class: P\nMethod signature: double f(int n, int[] a, double[] b)\nNotes\n\
         An absolute or relative error of 10^(-6) is allowed.\n\
         Constraints\n{understood}- {}\nExamples\n2\n{{0, 1}}\n{{1, 2}}\nReturns: 1",
        UNREAD.join("\n- ")
    )
}

#[test]
fn constraints_become_keys_or_else_conditions() {
    let report = read(&statement_with_constraints());
    let params = json!([
        {"name": "n", "type": "int", "range": [2, 200000]},
        {"name": "a", "type": "vector<int>", "length": "n", "range": [0, "n - 1"], "distinct": true},
        {"name": "b", "type": "vector<double>", "same-length-as": "a", "range": [-0.5, 1000000000], "sorted": true},
    ]);
    assert_eq!(report["params"], params);
    assert_eq!(report["require"], json!(["n % 2 == 0"]));
}

#[test]
fn the_tolerance_is_read_from_the_notes() {
    assert_eq!(read(&statement_with_constraints())["tolerance"], json!(1e-6));
}

#[test]
fn a_sentence_that_is_not_read_whole_is_listed() {
    assert_eq!(read(&statement_with_constraints())["unread"], json!(UNREAD));
}

#[test]
fn an_unread_sentence_is_named_by_new_and_again_by_diff() {
    let project = with_statement(&(statement_with_constraints() + "\n"));
    project.arena("new . --from statement.txt --lang cpp").ok().says("Not understood: n will be lucky.");
    project.arena("diff").exits(1).says("may be illegal").says("n will be lucky.");
}

#[test]
fn an_unreadable_statement_names_what_is_missing_and_writes_nothing() {
    let project = Project::new("");
    for (statement, complaint) in [
        ("Class: P\nsome story", "method name, return type, parameter types"),
        (&STATEMENT[..STATEMENT.find("Examples").unwrap()], "no examples"),
        (&STATEMENT.replace("'a'\n0", "'a'\n0.5"), "expected long long, found `0.5`"),
        (&STATEMENT.replace("Filter", "A {}; int x"), "where a name should be"),
    ] {
        run(project.command(tool()).args(["new", "p", "--from", "-"]), statement).exits(2).says(complaint);
        assert!(!project.path("p").exists());
    }
}

const WORKSPACE: &str = "# mine\n[workspace]\nresolver = \"2\"\nmembers = [\n    \"kit\",\n    \"round/*\",\n]\n";
const USES_THE_KIT: &str = "fn main() { println!(\"{}\", kit::N) }";

/// Returns a workspace with the library `kit`, to which `new` has added the problems `round/b` and `a`.
fn workspace_with_two_problems() -> Project {
    let project = Project::new(&format!(
        "//- Cargo.toml\n{WORKSPACE}//- crate kit 2021\npub const N: u8 = 3;\n//- crate round/old 2021\n"
    ));
    project.replace("round/old/Cargo.toml", "round/old", "old");
    project.arena("new round/b --lang cpp").ok();
    project.arena("new a --lang rust").ok();
    project
}

#[test]
fn a_problem_is_added_to_the_members_unless_a_glob_covers_it() {
    let expected = WORKSPACE.replace("\"round/*\",\n", "\"round/*\",\n    \"a\",\n");
    assert_eq!(workspace_with_two_problems().read("Cargo.toml"), expected);
}

#[test]
fn at_the_root_of_a_workspace_diff_lists_the_problems() {
    workspace_with_two_problems().arena("diff").exits(2).says("-p b").says("-p a");
}

#[test]
fn a_problem_that_is_not_solved_is_not_packed() {
    workspace_with_two_problems().arena("pack -p a").exits(1).says("not solved yet");
}

#[test]
fn diff_has_nothing_to_run_until_the_sample_is_filled_in() {
    let project = workspace_with_two_problems();
    project.write("a/src/main.rs", USES_THE_KIT);
    project.arena("diff -p a").exits(2).says("nothing to run");
}

#[test]
fn a_new_problem_can_use_the_workspaces_library() {
    let project = workspace_with_two_problems();
    project.write("a/src/main.rs", USES_THE_KIT);
    project.write("a/tests/cases/sample.out", "3\n");
    project.arena("pack -p a").ok().says("a/dist/a.rs");
}

#[test]
fn several_problems_start_one_workspace() {
    let project = Project::new("");
    project.arena("new a b c --lang rust").ok().says("Then: cargo arena watch");
    assert!(project.read("Cargo.toml").contains(r#"members = ["a", "b", "c"]"#));
    assert_eq!(run(project.command(cargo()).args(["check", "--quiet"]), "").ok().stderr, "");
}

#[test]
fn the_workspace_of_several_is_the_folder_that_holds_them() {
    let project = Project::new("");
    project.arena("new round/a round/b").ok().says("cd round");
    assert!(project.path("round/Cargo.toml").exists() && !project.path("Cargo.toml").exists());
}

#[test]
fn a_lone_package_becomes_the_workspace_and_its_library() {
    let project = Project::new("//- Cargo.toml\n[package]\nname = \"kit\"\n//- src/lib.rs\npub const N: u8 = 3;\n");
    project.arena("new a b --lang rust").ok();
    project.write("b/src/main.rs", USES_THE_KIT);
    project.write("b/tests/cases/sample.out", "3\n");
    project.arena("pack -p b").ok();
}

#[test]
fn one_folder_in_the_way_stops_them_all() {
    let project = Project::new("//- b/src/main.rs\nmine\n");
    project.arena("new a b").exits(2).says("b/src/main.rs already exists");
    assert!(!project.path("a").exists());
}

#[test]
fn a_folder_cannot_be_given_twice() {
    Project::new("").arena("new a b ./a").exits(2).says("overlap");
}

#[test]
fn a_web_address_is_pointed_to_listen() {
    let project = Project::new("");
    project.arena("new https://judge.example/7/A").exits(2).says("cargo arena listen");
    assert!(!project.path("https:").exists());
}

#[test]
fn the_opening_main_reads_words_in_both_languages() {
    let project = Project::new("");
    project.arena("new a b --derive-cpp").ok();
    for (old, new) in [("// let", "let"), ("// writeln", "writeln"), ("todo!(\"not solved yet\")", "")] {
        project.replace("a/src/main.rs", old, new);
    }
    project.write("a/tests/cases/sample.in", "3\n\n 1 -2\r\n10");
    project.write("a/tests/cases/sample.out", "9\n");
    project.arena("pack -p a").ok().says("Rust and C++ agree").never_says("warning");
}

#[test]
fn a_port_that_was_never_written_says_how_to_go_without() {
    let project = Project::new("");
    project.arena("new a b").ok();
    project.write("a/src/main.rs", "fn main() {}");
    project.write("a/tests/cases/sample.in", "1");
    project.arena("diff -p a").exits(1).says("delete the `cpp` line");
}
