//! Tests of `submit`, which runs `pack` and then the user's own submission command.

use arena_tests::{DOUBLE, Project, Running, python, tool};

use crate::common::{append, program};

const URL: &str = "url = \"https://judge.example/problems/twice?lang=en\"";

/// Returns a `submit` key whose command writes its arguments to the file `sent`, one a line.
fn sending(arguments: &str) -> String {
    let command = python(r"open('sent', 'w', newline='').write('\n'.join(sys.argv[1:]))");
    format!("submit = {}, {arguments}]", command.trim_end_matches(']'))
}

fn problem(metadata: &str, arguments: &str) -> Project {
    Project::doubling(&format!("{metadata}\n{}", sending(arguments)), DOUBLE)
}

fn has_sent(project: &Project) -> bool {
    project.path("sent").exists()
}

#[test]
fn the_command_gets_what_was_written() {
    let project = problem("", r#""{file}""#);
    project.arena_in("src", "submit").ok();
    assert_eq!(std::fs::read_to_string(project.read("sent")).unwrap(), project.read("dist/p.cpp"));
}

#[test]
fn a_later_pack_does_not_change_the_commands_file() {
    let project = problem("", r#""{file}""#);
    project.arena("submit").ok();
    let tested = project.read("dist/p.cpp");
    project.write_program("a.cpp", &format!(";{DOUBLE}"));
    project.arena("pack").ok();
    assert_eq!(std::fs::read_to_string(project.read("sent")).unwrap(), tested);
}

#[test]
fn a_solution_that_ran_no_case_is_not_sent() {
    let project = problem("", r#""{file}""#);
    std::fs::remove_dir_all(project.path("tests/cases")).unwrap();
    project.arena("submit").exits(2).says("nothing was submitted, because no case was run");
    assert!(!has_sent(&project));
}

#[test]
fn an_interactive_problem_with_no_interactor_is_sent_untested() {
    let project = problem("interactive = true", r#""{file}""#);
    project.arena("submit").ok().says("Not tested");
    assert!(has_sent(&project));
}

#[test]
fn a_version_that_was_saved_over_during_the_tests_is_not_sent() {
    let project = problem("checker = \"check.py\"", r#""{file}""#);
    project.write("check.py", &format!("open({:?}, 'a').write('// Saved again.')", project.path("a.cpp")));
    project.arena("submit").exits(2).says("a.cpp was saved during the tests");
    assert!(!has_sent(&project));
}

#[test]
fn a_placeholder_that_is_not_known_is_refused() {
    problem("", r#""--name={title}", "{file}""#).arena("submit").exits(2).says("`--name={title}`, which cannot be");
}

#[test]
fn the_replay_command_keeps_the_choice_of_problem() {
    let project = problem("", r#""{file}""#);
    project.write_program("a.cpp", r#"puts("0");"#);
    project.arena("submit -p p --lang cpp").exits(1).says("cargo arena diff -p p --case-file");
}

#[test]
fn the_command_gets_the_address_and_its_last_segment() {
    let project = problem(URL, r#""{url}", "--problem={id}", "{file}""#);
    project.arena("submit").ok();
    assert!(project.read("sent").starts_with("https://judge.example/problems/twice?lang=en\n--problem=twice\n"));
}

#[test]
fn an_address_stays_one_argument_and_stays_text() {
    let url = "https://judge.example/a b;$(c)&{file}";
    let project = problem(&format!("url = {url:?}"), r#""{url}", "{file}""#);
    project.arena("submit").ok();
    assert_eq!(project.read("sent").lines().next(), Some(url));
}

#[test]
fn an_address_cannot_pass_for_a_flag() {
    problem("url = \"--yes\"", r#""{url}", "{file}""#).arena("submit").exits(2).says("not the address of a problem");
}

#[test]
fn a_missing_address_is_named_before_any_test() {
    problem("", r#""{url}", "{file}""#).arena("submit").exits(2).says("set `url`").never_says("Running");
}

#[test]
fn a_wrong_solution_is_not_sent_though_an_older_file_is_there() {
    let project = problem("", r#""{file}""#);
    project.arena("pack").ok();
    project.write_program("a.cpp", r#"puts("0");"#);
    project.arena("submit").exits(1).says("nothing was submitted");
    assert!(!has_sent(&project));
}

#[test]
fn a_command_that_fails_is_an_error() {
    let command = python("sys.exit(3)").replace("]", r#","{file}"]"#);
    Project::doubling(&format!("submit = {command}"), DOUBLE).arena("submit").exits(2).says("`python3` failed");
}

#[test]
fn a_program_that_is_missing_is_named() {
    let project = Project::doubling(r#"submit = ["no-such-client", "{file}"]"#, DOUBLE);
    project.arena("submit").exits(2).says("cannot run `no-such-client`").says("nothing was submitted");
}

#[test]
fn a_command_in_one_word_is_refused() {
    Project::doubling(r#"submit = ["oj submit {file}"]"#, DOUBLE).arena("submit").exits(2).says("a word of its own");
}

#[test]
fn with_no_command_the_error_says_where_one_goes() {
    Project::doubling("", DOUBLE).arena("submit").exits(2).says("no command to submit with").says("config.toml");
}

#[test]
fn the_workspace_may_have_the_command() {
    let project = Project::doubling("", DOUBLE);
    append(&project, "Cargo.toml", &format!("[workspace.metadata.arena]\n{}\n", sending(r#""{file}""#)));
    project.arena("submit").ok();
    assert!(has_sent(&project));
}

#[cfg(target_os = "linux")]
#[test]
fn the_users_configuration_may_have_the_command() {
    let project = Project::doubling("", DOUBLE);
    project.write(".config/cargo-arena/config.toml", &sending(r#""{file}""#));
    project.arena("submit").ok();
    assert!(has_sent(&project));
}

fn in_both_languages() -> Project {
    let project = program(&format!("cpp = \"a.cpp\"\n{}", sending(r#""{file}""#)), r#"println!("{}", 2 * n);"#);
    project.write_program("a.cpp", DOUBLE);
    project
}

#[test]
fn the_language_can_be_chosen() {
    let project = in_both_languages();
    project.arena("submit --lang cpp").ok();
    assert!(project.read("sent").ends_with("main.cpp"));
}

#[test]
fn a_judge_without_rust_gets_the_cpp() {
    let project = in_both_languages();
    project.arena("submit --judge usaco").ok();
    assert!(project.read("sent").ends_with("main.cpp"));
}

#[test]
fn watch_never_submits() {
    let project = problem("", r#""{file}""#);
    let mut command = project.command(tool());
    command.arg("watch");
    Running::start(command).until("Waiting for a save").says("Packed");
    assert!(!has_sent(&project));
}
