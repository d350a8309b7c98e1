//! Tests of templates: the user's own starting files and dependencies for new problems.

use arena_tests::Project;

const OPENING: &str = "//- mine/src/main.rs\nfn main() { /* my opening */ }\n";
const HEAD: &str = "//- mine/Cargo.toml\n[package]\nname = \"my-start\"\nedition = \"2024\"\n";

/// Returns a project in which `new` has made the problems `round/a` and `round/b` from the template `mine`.
fn started(fixture: &str, flags: &str) -> Project {
    let project = Project::new(fixture);
    project.arena(&format!("new round/a round/b --template mine {flags}")).ok();
    project
}

#[track_caller]
fn prints(project: &Project, answer: &str) {
    project.write("round/b/tests/cases/sample.out", answer);
    project.arena_in("round/b", "pack").ok();
}

#[test]
fn a_templates_files_are_copied_over_each_package() {
    let project = started(&format!("{OPENING}//- mine/src/io/mod.rs\n// more\n"), "--lang rust");
    assert_eq!(project.read("round/a/src/main.rs"), project.read("mine/src/main.rs"));
    assert_eq!(project.read("round/b/src/io/mod.rs"), "// more\n");
}

#[test]
fn what_trying_a_template_left_behind_is_not_copied() {
    let left = ["target/x", "dist/x.rs", "Cargo.lock", ".git/HEAD", "tests/cases/1.in"];
    let project = started(&(left.map(|path| format!("//- mine/{path}\n1\n")).concat() + OPENING), "");
    assert_eq!(left.map(|path| project.path("round/a").join(path).exists()), [false; 5]);
}

#[test]
fn a_templates_path_dependencies_still_lead_to_their_packages() {
    let fixture = format!(
        "{HEAD}[target.'cfg(all())'.dependencies.kit]\npath = \"../kit\"\n\
         //- mine/src/main.rs\nfn main() {{ print!(\"{{}}\", kit::N) }}\n//- crate kit 2021\npub const N: u8 = 3;\n"
    );
    prints(&started(&fixture, "--lang rust"), "3");
}

#[test]
fn a_templates_library_keeps_the_name_that_its_main_uses() {
    let fixture = format!(
        "{HEAD}//- mine/src/main.rs\nfn main() {{ print!(\"{{}}\", my_start::N) }}\n//- mine/src/lib.rs\n\
         pub const N: u8 = 4;\n"
    );
    prints(&started(&fixture, "--lang rust"), "4");
}

#[test]
fn a_templates_metadata_gives_defaults_and_not_another_problems_name() {
    let metadata = "[package.metadata.arena]\nname = \"old\"\ntime-limit = 7\ninclude = [\"../headers\"]\n";
    let manifest = started(&format!("{HEAD}{metadata}{OPENING}"), "").read("round/a/Cargo.toml");
    assert!(manifest.contains("time-limit = 7\n") && manifest.contains("\"../../headers\""), "{manifest}");
    assert!(!manifest.contains("old") && !manifest.contains("time-limit = 2"), "{manifest}");
}

#[test]
fn a_templates_profile_goes_to_a_new_workspace() {
    let project = started(&format!("{HEAD}[workspace]\n[profile.dev]\nopt-level = 1\n{OPENING}"), "");
    assert!(project.read("round/Cargo.toml").contains("[profile.dev]"));
    assert!(
        !project.read("round/a/Cargo.toml").contains("[profile")
            && !project.read("round/a/Cargo.toml").contains("[workspace")
    );
}

#[test]
fn a_templates_cpp_file_is_the_port() {
    prints(&started("//- mine/main.cpp\n#include <cstdio>\nint main() { puts(\"5\"); }\n", "--lang cpp"), "5");
}

#[test]
fn a_dependency_that_would_break_the_workspace_is_refused() {
    for (entry, complaint) in [("path = \"../gone\"", "no package"), ("workspace = true", "workspace.dependencies.kit")]
    {
        let project = Project::new(&format!("{HEAD}[dependencies]\nkit = {{ {entry} }}\n{OPENING}"));
        project.arena("new a b --template mine").exits(2).says(complaint);
        assert!(!project.path("a").exists());
    }
}

#[test]
fn the_workspace_names_a_default() {
    let root = "//- Cargo.toml\n[workspace]\nmembers = []\n[workspace.metadata.arena]\ntemplate = \"mine\"\n";
    let project = Project::new(&format!("{root}{OPENING}"));
    project.arena("new a").ok();
    assert!(project.read("a/src/main.rs").contains("my opening"));
}

#[cfg(target_os = "linux")]
#[test]
fn the_users_configuration_names_a_default() {
    let project = Project::new(&format!("//- .config/cargo-arena/config.toml\ntemplate = \"../../mine\"\n{OPENING}"));
    project.arena("new a b").ok();
    assert!(project.read("b/src/main.rs").contains("my opening"));
}

#[test]
fn the_error_for_a_missing_template_says_who_named_it() {
    Project::new("").arena("new a --template gone").exits(2).says("no folder gone").says("`--template`");
}

#[test]
fn a_class_problem_keeps_its_own_main() {
    let statement = "//- statement.txt\nClass: P\nMethod signature: int f(int n)\nExamples\n2\nReturns: 1\n";
    let project = Project::new(&format!("{OPENING}{statement}"));
    project.arena("new p --from statement.txt --template mine").ok().says("in place of the template's");
    assert!(project.read("p/solution/src/main.rs").contains("p::f("));
}
