//! Tests of judges' profiles, size limits, the crates that a judge provides, and licence notices.

use arena_tests::Project;

use crate::common::printed_by;

fn with_published_crates() -> Project {
    let project = Project::new(
        r#"
//- crate main 2021
//+ one = "1"
//+ two = "1"
//+ dual = "1"
fn main() { println!("{}", one::n() + two::n() + dual::n()); }
"#,
    );
    let terms = "Permission is hereby granted, free of charge, to any person obtaining a copy. ".repeat(12);
    for (name, licence) in [("one", "MIT"), ("two", "MIT"), ("dual", "MIT/Apache-2.0")] {
        let mit = format!("MIT License\n\nCopyright (c) 2020 The {name} authors\n\n{terms}");
        let apache = "TERMS AND CONDITIONS FOR USE, REPRODUCTION, AND DISTRIBUTION\nThe long text.";
        let files = [("src/lib.rs", "pub fn n() -> u8 {\n    1\n}"), ("LICENSE-MIT", &mit), ("LICENSE-APACHE", apache)];
        project.publish(name, "1.4.0", &format!("edition = \"2021\"\nlicense = \"{licence}\""), &files);
    }
    project
}

#[test]
fn each_licence_is_carried_once_and_survives_minifying() {
    let bundle = with_published_crates().arena("bundle --minify all");
    bundle
        .ok()
        .says("// one 1.4.0 (MIT)\n//   Copyright (c) 2020 The one authors")
        .says("// dual 1.4.0 (Apache-2.0)")
        .says("// MIT, for one, two:");
    assert_eq!(
        (bundle.stdout.matches("// Permission").count(), bundle.stdout.matches("Licensed under").count()),
        (1, 1)
    );
}

#[test]
fn a_flag_carries_the_full_text_of_a_licence() {
    with_published_crates().arena("bundle --full-licences").says("The long text.");
}

#[test]
fn the_same_project_in_another_folder_gives_the_same_bundle() {
    let bundle = || with_published_crates().arena("bundle --minify all").ok().stdout.clone();
    assert_eq!(bundle(), bundle());
}

fn with_a_judge_of_its_own() -> Project {
    let project = with_published_crates();
    project.write("judges.toml", "[Mine]\neditions = [2024]\ncrates = { one = \"1.2\", two = \"2\" }\n");
    project
}

#[test]
fn provided_crates_stay_out_when_their_versions_are_compatible() {
    let project = with_a_judge_of_its_own();
    let bundle = project.arena("bundle --judge mine --exclude dual");
    bundle.ok().says("edition 2024").says("mod two").says("one 1.4.0").says("Mine has one 1.2.0");
    assert!(!bundle.stdout.contains("mod one") && !bundle.stdout.contains("mod dual"));
}

#[test]
fn a_name_that_a_provided_crate_lacks_is_an_error() {
    let project = with_a_judge_of_its_own();
    project.replace("src/main.rs", "one::n", "one::missing");
    project.arena("bundle --judge mine").exits(2).says("missing");
}

#[test]
fn an_unknown_judge_gets_a_list_of_the_judges() {
    with_a_judge_of_its_own().arena("bundle --judge nobody").exits(2).says("atcoder, codechef, codeforces");
}

#[test]
fn an_unknown_crate_to_exclude_gets_a_list_of_the_crates() {
    with_published_crates().arena("bundle --exclude three").exits(2).says("dual, one, two");
}

#[test]
fn over_the_limit_names_the_flag_that_fits() {
    let project = with_published_crates();
    let size = project.arena("bundle --minify libs").stdout.len();
    let metadata = format!(
        "[package.metadata.arena]\njudge = \"codeforces\"\njudges.codeforces.size-limit = {size}\n[dependencies]"
    );
    project.replace("Cargo.toml", "[dependencies]", &metadata);
    let refused = project.arena("bundle");
    refused
        .exits(1)
        .says("over codeforces's limit")
        .says("the largest parts: licences")
        .says("`--minify libs` would fit");
    assert_eq!(refused.stdout, "");
    project.arena("bundle --minify libs").ok();
}

#[test]
fn lints_that_cargo_silences_in_a_registry_crate_stay_silent() {
    let project =
        Project::new("//- crate main 2021\n//+ old = \"1\"\nfn main() { println!(\"{}\", old::f(old::E::a)); }\n");
    let code = "pub enum E { a } pub fn f(a: E) -> u8 { let _ = a; 256 }";
    project.publish("old", "1.0.0", "edition = \"2021\"\nlicense = \"0BSD\"", &[("src/lib.rs", code)]);
    assert_eq!(printed_by(&project, project.arena("bundle").ok()), "0\n");
}

#[test]
fn a_crate_under_the_apache_licence_is_marked_as_changed() {
    with_published_crates().arena("bundle").ok().says("// dual 1.4.0 (Apache-2.0), changed to fit this file");
}

/// Returns a project with two published crates. `big` depends on `small`, implements its trait, and turns on one of its
/// non-default features.
fn with_a_shared_trait(main: &str, judges_crates: &str) -> Project {
    let project = Project::new(&format!("//- crate main 2021\n//+ big = \"1\"\n//+ small = \"1\"\n{main}\n"));
    let about = "edition = \"2021\"\nlicense = \"0BSD\"";
    let big = "pub struct Big; impl small::One for Big { fn one() -> u8 { 1 } }";
    project.publish(
        "big",
        "1.0.0",
        &format!("{about}\n[dependencies]\nsmall = {{ version = \"1\", features = [\"wide\"] }}"),
        &[("src/lib.rs", big)],
    );
    let small = "pub trait One { fn one() -> u8; } pub fn two() -> u8 { 2 }";
    project.publish("small", "1.0.0", &format!("{about}\n[features]\nwide = []"), &[("src/lib.rs", small)]);
    project.write("judges.toml", &format!("[mine]\ncrates = {{ {judges_crates} }}\n"));
    project
}

const USES_THE_TRAIT: &str = "use small::One;\nfn main() { println!(\"{}\", big::Big::one()); }";

#[test]
fn a_judges_crate_has_the_features_that_its_other_crates_turn_on() {
    let bundle = with_a_shared_trait(USES_THE_TRAIT, "big = \"1\", small = \"1\"").arena("bundle --judge mine");
    assert!(!bundle.says("the same program").stdout.contains("mod small") && !bundle.stderr.contains("warning"));
}

#[test]
fn a_provided_crate_is_bundled_where_a_copy_of_its_dependency_would_not_do() {
    let bundle = with_a_shared_trait(USES_THE_TRAIT, "big = \"1\"").arena("bundle --judge mine");
    bundle.says("the same program").says("mod big").says("mod small");
}

#[test]
fn a_provided_crate_is_bundled_where_the_judge_has_another_version_of_its_dependency() {
    let project = with_a_shared_trait(USES_THE_TRAIT, "big = \"1\", small = \"2\"");
    project.arena("bundle --judge mine").says("the same program").says("mod big").says("mod small");
}

#[test]
fn an_excluded_crate_leaves_a_shared_dependency_to_the_judge_too() {
    let bundle = with_a_shared_trait(USES_THE_TRAIT, "").arena("bundle --exclude big");
    assert!(!bundle.ok().says("warning: small 1.0.0 is left to the judge").stdout.contains("mod small"));
}

#[test]
fn a_shared_dependency_that_the_judge_lists_with_fewer_features_is_left_to_it() {
    let project = with_a_shared_trait(USES_THE_TRAIT, "big = \"1\", small = \"1\"");
    project.replace("registry/small-1.0.0/Cargo.toml", "wide = []", "wide = []\nrare = []");
    project.replace("Cargo.toml", "small = \"1\"", "small = { version = \"1\", features = [\"rare\"] }");
    project
        .arena("bundle --judge mine")
        .ok()
        .says("check that the judge has it with these features")
        .never_says("mod big");
}

#[test]
fn the_error_of_a_program_is_not_hidden_behind_that_of_a_copy() {
    let main = "use small::One;\nstruct Once;\nfn main() { big::Big::one(); let a = Once; drop(a); drop(a); }";
    with_a_shared_trait(main, "big = \"1\"").arena("bundle --judge mine").exits(2).says("use of moved value");
}

#[test]
fn a_bundle_that_is_too_large_names_the_versions_that_the_judge_has() {
    let project = with_published_crates();
    project.write("judges.toml", "[mine]\nsize-limit = 100\ncrates.one = \"2.1\"\n");
    project.arena("bundle --judge mine").exits(1).says("if you used them: one 2.1.0");
}

#[test]
fn a_dependency_that_the_judge_may_not_offer_is_bundled_where_a_copy_will_do() {
    let project = with_a_shared_trait("fn main() { let _ = big::Big; println!(\"{}\", small::two()); }", "big = \"1\"");
    project.arena("bundle --judge mine").says("the same program").says("mod small");
}

#[test]
fn a_judge_without_precise_capturing_gets_none() {
    let project = Project::new(
        r#"
//- crate main 2024
fn evens<'a>(all: &'a [u32]) -> impl Iterator<Item = &'a u32> + 'a { all.iter().step_by(2) }
fn main() { println!("{}", evens(&[1, 2, 4]).count()); }
"#,
    );
    assert!(!project.arena("bundle --judge cses").ok().stdout.contains("use<"));
}

/// Bundles with a mock `rustup` that lists these toolchains. The mock's Rust 1.75 is the real compiler, except that it
/// reports that version, rejects `--check-cfg` and sets `cfg(old)`.
#[cfg(unix)]
fn bundle_with_toolchains(project: &Project, toolchains: &str) -> arena_tests::Output {
    use crate::common::{arena_with, path_with_scripts};
    let rustup = format!("case $1 in toolchain) echo '{toolchains}';; which) echo \"${{0%/*}}/old-rustc\";; esac");
    let rustc = r#"case " $* " in
        *" -vV "*) rustc -vV | sed 's/^release: .*/release: 1.75.0/';;
        *" --check-cfg "*) echo 'error: the flag is unstable' >&2; exit 1;;
        *) exec rustc --cfg old "$@";; esac"#;
    let path = path_with_scripts(project, &[("rustup", &rustup), ("old-rustc", rustc)]);
    project.write("judges.toml", "[mine]\nrust-version = \"1.75\"\ncrates = { one = \"1.4\" }\n");
    arena_with(project, "bundle --judge mine", "PATH", &path)
}

#[cfg(unix)]
#[test]
fn a_judges_rust_that_is_not_installed_is_said_to_be_unchecked() {
    bundle_with_toolchains(&with_published_crates(), "stable").ok().says("mine has Rust 1.75: not checked");
}

#[cfg(unix)]
#[test]
fn a_judges_rust_without_check_cfg_builds_the_provided_crates() {
    bundle_with_toolchains(&with_published_crates(), "1.75.0-host")
        .ok()
        .says("checked with Rust 1.75")
        .says("the same program");
}

#[cfg(unix)]
#[test]
fn what_only_the_judges_rust_rejects_is_refused() {
    let project = with_published_crates();
    project.replace("src/main.rs", "fn main() {", "fn main() { #[cfg(old)] too_new();");
    bundle_with_toolchains(&project, "1.75.0-host").exits(2).says("does not compile with the judge's Rust 1.75.0");
}

#[test]
fn kattis_compares_words_in_any_case() {
    let project = Project::doubling("", r#"puts("Yes  1");"#);
    project.write("tests/cases/1.out", "YES\n1\n");
    project.arena("diff --judge kattis").ok();
}

#[test]
fn the_problems_comparison_comes_before_the_judges() {
    let project = Project::doubling("compare = \"words\"", r#"puts("Yes");"#);
    project.write("tests/cases/1.out", "YES\n");
    project.arena("diff --judge kattis").exits(1);
}

#[test]
fn a_judges_stack_does_not_follow_the_memory_limit() {
    let project = Project::doubling(
        "judges.mine.stack-limit = 1",
        "volatile char frame[4 << 20] = {}; printf(\"%d\", 42 + frame[n]);",
    );
    project.arena("diff").ok();
    project.arena("diff --judge mine").exits(1).says("stack overflow");
}
