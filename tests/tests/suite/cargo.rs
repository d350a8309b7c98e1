//! Tests that bundling agrees with Cargo on configuration, features, profiles and build scripts.

use arena_tests::{Project, run, tool};

use crate::common::{append, arena_with, solution};

fn host() -> String {
    let version = run(std::process::Command::new("rustc").arg("-vV"), "").stdout;
    version.lines().find_map(|line| line.strip_prefix("host: ")).unwrap().to_owned()
}

fn printing(expression: &str) -> Project {
    solution(&format!("fn main() {{ println!(\"{{:?}}\", {expression}); }}"))
}

#[test]
fn a_forced_variable_wins_over_the_environment() {
    let project = printing("env!(\"MODULUS\")");
    project.write(".cargo/config.toml", "[env]\nMODULUS = { value = \"configured\", force = true }\n");
    arena_with(&project, "bundle", "MODULUS", "inherited").ok().says("\"configured\"").says("the same program");
}

#[test]
fn the_environment_wins_over_a_variable_that_is_not_forced() {
    let project = printing("env!(\"MODULUS\")");
    project.write(".cargo/config.toml", "[env]\nMODULUS = \"configured\"\n");
    arena_with(&project, "bundle", "MODULUS", "inherited").ok().says("\"inherited\"").says("the same program");
}

/// The `include` key of Cargo's configuration is new in 1.94. The tests may run with an older Cargo, so the bundle is
/// not compared with Cargo's build.
#[test]
fn a_file_wins_over_those_that_it_includes_and_a_later_one_over_an_earlier() {
    let project = printing("[env!(\"A\"), env!(\"B\"), env!(\"C\")]");
    project.write(".cargo/config.toml", "include = [\"one.toml\", { path = \"two.toml\" }]\n[env]\nA = \"own\"\n");
    project.write(".cargo/one.toml", "[env]\nA = \"one\"\nB = \"one\"\nC = \"one\"\n");
    project.write(".cargo/two.toml", "[env]\nA = \"two\"\nB = \"two\"\n");
    project.arena("bundle --no-check").ok().says("[\"own\", \"two\", \"one\"]");
}

#[test]
fn a_relative_path_in_an_included_file_starts_from_the_project() {
    let project = printing("include_str!(env!(\"DATA\"))");
    project.write("data.txt", "found");
    project.write(".cargo/config.toml", "include = [\"more.toml\"]\n");
    project.write(".cargo/more.toml", "[env]\nDATA = { value = \"data.txt\", relative = true }\n");
    project.arena("bundle --no-check").ok().says("\"found\"");
}

#[test]
fn a_variable_that_judges_set_is_left_to_the_judge() {
    let bundle = printing("option_env!(\"ONLINE_JUDGE\")").arena("bundle");
    assert!(bundle.says("the same program").stdout.contains("option_env!(\"ONLINE_JUDGE\")"));
}

#[test]
fn setting_a_judges_variable_locally_is_warned_of() {
    let bundle = arena_with(&printing("option_env!(\"ONLINE_JUDGE\")"), "bundle", "ONLINE_JUDGE", "1");
    assert!(bundle.says("ONLINE_JUDGE is set here").stdout.contains("option_env!(\"ONLINE_JUDGE\")"));
}

fn with_a_flag_in_a_registry_crate() -> Project {
    let project = Project::new("//- crate main 2021\n//+ width = \"1\"\nfn main() { println!(\"{}\", width::N); }\n");
    let code = "#[cfg(wide)] pub const N: u32 = 64;\n#[cfg(not(wide))] pub const N: u32 = 8;";
    project.publish("width", "1.0.0", "edition = \"2021\"\nlicense = \"0BSD\"", &[("src/lib.rs", code)]);
    project
}

#[test]
fn a_flag_in_the_environments_rustflags_stays_unset_and_is_warned_of() {
    let bundle = arena_with(&with_a_flag_in_a_registry_crate(), "bundle", "RUSTFLAGS", "--cfg=wide");
    bundle.ok().says("your rustflags set `--cfg wide`, which `width 1.0.0` reads").says("N: u32 = 8");
}

#[test]
fn a_flag_configured_for_a_kind_of_target_is_warned_of() {
    let project = with_a_flag_in_a_registry_crate();
    let flags = "[target.'cfg(all())']\nrustflags = [\"--cfg\", \"wide\"]\n";
    append(&project, ".cargo/config.toml", flags);
    project.arena("bundle --no-check").ok().says("your rustflags set `--cfg wide`");
}

#[test]
fn a_flag_for_another_target_is_not_warned_of() {
    let project = with_a_flag_in_a_registry_crate();
    let flags = "[target.'cfg(any())']\nrustflags = [\"--cfg\", \"wide\"]\n";
    append(&project, ".cargo/config.toml", flags);
    assert!(!project.arena("bundle").says("the same program").stderr.contains("warning"));
}

const WITH_MACRO: &str = r#"
//- crate main 2021 lib
fn main() { println!("{}", lib::two()); }
//- crate lib 2021 macros
pub use macros::one;
pub fn two() -> u8 { 2 }
//- crate macros 2021
//+ [lib]
//+ proc-macro = true
#[proc_macro]
pub fn one(_: proc_macro::TokenStream) -> proc_macro::TokenStream { "1".parse().unwrap() }
"#;

#[test]
fn a_provided_crate_finds_its_macros_when_a_target_is_configured() {
    let project = Project::new(WITH_MACRO);
    project.write(".cargo/config.toml", &format!("[build]\ntarget = \"{}\"\n", host()));
    project.arena("bundle --exclude lib").ok().says("the same program");
}

#[test]
fn the_configured_compiler_is_the_one_that_is_used() {
    let project = printing("1");
    project.write(".cargo/config.toml", "[build]\nrustc = \"no-such-rustc\"\n");
    run(project.command(tool()).arg("bundle").env_remove("RUSTC"), "").exits(2).says("cannot run `no-such-rustc`");
}

#[test]
fn a_profile_that_aborts_and_links_whole_does_not_stop_a_provided_crate() {
    let project = Project::new(
        r#"
//- crate main 2021 lib
//+ [package.metadata.arena]
//+ [profile.release]
//+ panic = "abort"
//+ lto = true
fn main() { println!("{}", lib::sum(3, 4)); }
//- crate lib 2021
#[inline(never)] pub fn sum(a: u8, b: u8) -> u8 { vec![a, b].iter().sum() }
//- tests/cases/1.in

//- tests/cases/1.out
7
"#,
    );
    project.arena("diff --saved --exclude lib").ok().says("the same program");
}

#[test]
fn a_build_script_that_runs_twice_is_read_for_the_target() {
    Project::new(
        r#"
//- crate main 2021 lib
//+ [build-dependencies]
//+ lib = { path = "lib", features = ["big"] }
fn main() { println!("{}", lib::N); }
//- build.rs
fn main() { let _ = lib::N; }
//- crate lib 2021
//+ [features]
//+ big = []
#[cfg(big)] pub const N: u32 = 64;
#[cfg(not(big))] pub const N: u32 = 8;
//- lib/build.rs
fn main() { if std::env::var_os("CARGO_FEATURE_BIG").is_some() { println!("cargo:rustc-cfg=big") } }
"#,
    )
    .arena("bundle")
    .says("N: u32 = 8")
    .says("the same program");
}

#[test]
fn a_registry_crates_script_runs_again_when_its_variable_changes() {
    let project = Project::new("//- crate main 2021\n//+ field = \"1\"\nfn main() { println!(\"{}\", field::M); }\n");
    let script = r#"fn main() {
        println!("cargo:rerun-if-env-changed=MODULUS\ncargo:rustc-env=M={}", std::env::var("MODULUS").unwrap())
    }"#;
    let files = [("src/lib.rs", "pub const M: &str = env!(\"M\");"), ("build.rs", script)];
    project.publish("field", "1.0.0", "edition = \"2021\"\nlicense = \"0BSD\"", &files);
    for modulus in ["7", "13"] {
        let bundle = arena_with(&project, "bundle --no-check", "MODULUS", modulus);
        bundle.ok().says(&format!("M: &str = \"{modulus}\""));
    }
}

/// Returns a project whose bundle contains the text `with FEATURE` for each feature that is on.
fn with_features(metadata: &str) -> Project {
    Project::new(&format!(
        r#"
//- crate main 2021
//+ extra = {{ path = "extra", optional = true }}
//+ [features]
//+ default = ["local"]
//+ local = []
//+ {metadata}
fn main() {{
    #[cfg(feature = "local")] println!("with local");
    #[cfg(feature = "extra")] extra::show();
}}
//- crate extra 2021
pub fn show() {{ println!("with extra") }}
"#
    ))
}

#[track_caller]
fn features_on(project: &Project, flags: &str) -> Vec<&'static str> {
    let bundle = project.arena(&format!("bundle {flags}")).says("the same program").stdout.clone();
    ["local", "extra"].into_iter().filter(|feature| bundle.contains(&format!("with {feature}"))).collect()
}

#[test]
fn the_default_features_can_be_turned_off() {
    assert_eq!(features_on(&with_features(""), "--no-default-features"), [""; 0]);
}

#[test]
fn a_feature_brings_its_dependency() {
    assert_eq!(features_on(&with_features(""), "--features extra"), ["local", "extra"]);
}

#[test]
fn all_features_can_be_turned_on() {
    assert_eq!(features_on(&with_features(""), "--no-default-features --all-features"), ["local", "extra"]);
}

#[test]
fn the_metadata_chooses_features() {
    let project = with_features("[package.metadata.arena]\n//+ default-features = false\n//+ features = [\"extra\"]");
    assert_eq!(features_on(&project, ""), ["extra"]);
}

#[test]
fn a_flag_adds_to_the_workspaces_features() {
    let project = with_features("[workspace.metadata.arena]\n//+ default-features = false");
    assert_eq!(features_on(&project, "-F extra"), ["extra"]);
}

#[test]
fn an_unknown_feature_is_named() {
    with_features("").arena("bundle --features nope").exits(2).says("nope");
}
