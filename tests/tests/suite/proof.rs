//! Tests of what `bundle` does with the outcome of its proof that the bundle is the program that Cargo builds.

use arena_tests::{Output, Project, check_bundle};

use crate::common::{append, arena_with, printed_by, solution, solution_and_library};

const PROVEN: &str = "the same program as `cargo run --release`";

#[track_caller]
fn check_warning(bundle: &Output, function: &str, place: &str) {
    bundle.ok().says(&format!("warning: the bundle differs from `cargo run --release` in `{function}`")).says(place);
    assert!(!bundle.stderr.contains(PROVEN) && bundle.stdout.contains("fn main"), "{}", bundle.stderr);
}

#[test]
fn no_check_claims_nothing() {
    let bundle = Project::new("//- crate main 2021\nfn main() {}\n").arena("bundle --no-check");
    assert!(!bundle.ok().stderr.contains(PROVEN));
}

#[test]
fn diff_takes_no_check_too() {
    let report = Project::xor_game().arena("diff --saved --no-check");
    assert!(!report.ok().stderr.contains(PROVEN));
}

#[test]
fn an_impl_that_only_inference_finds_is_put_back_and_no_more() {
    let project = Project::new(
        r#"
//- crate main 2021 lib
use lib::Size;
fn main() { println!("{}", Vec::new().size()); }
//- crate lib 2021
pub trait Size { fn size(&self) -> usize; }
pub struct Only(pub u16);
impl Size for Vec<Only> { fn size(&self) -> usize { 2 } }
impl Size for [u8] { fn size(&self) -> usize { 99 } }
pub fn unused_function() {}
"#,
    );
    let bundle = project.arena("bundle");
    assert_eq!(printed_by(&project, bundle.says(PROVEN)), "2\n");
    assert!(!bundle.stdout.contains("unused_function"));
}

#[test]
fn a_trait_object_keeps_its_table() {
    check_bundle(
        r#"
//- crate main 2021 lib
fn main() { let shape: &dyn lib::Shape = &lib::Dot; println!("{}", shape.last()); }
//- crate lib 2021
pub trait Base { fn never_called(&self) -> u8 { 0 } }
pub trait Shape: Base {
    fn first(&self) -> u8 { 1 }
    fn unused_sized(self) where Self: Sized {}
    fn last(&self) -> u8 { 2 }
}
pub struct Dot;
impl Base for Dot {}
impl Shape for Dot {}
"#,
    );
}

#[test]
fn the_places_and_texts_of_assertions_and_dbg_may_change() {
    check_bundle(
        r#"
//- crate main 2021 lib
fn main() { println!("{}", dbg!(lib::half(4) + 1)); }
//- crate lib 2021
const LIMIT: u8 = 9;
macro_rules! trace { ($e:expr) => { eprintln!("[{}:{}] {}", file!(), line!(), $e) } }
pub fn half(n: u8) -> u8 {
    assert!(n < crate::LIMIT && matches!(n, 1 | 4));
    trace!(n);
    trace!(n + 1);
    n / 2
}
"#,
    );
}

const GUARD: &str = r#"
struct Guard(&'static str);
impl Guard { fn get(&self) -> u8 { 1 } }
impl Drop for Guard { fn drop(&mut self) { println!("drop {}", self.0) } }
pub fn unused_function() {}
"#;

fn with_a_moved_drop() -> Project {
    let tail = "pub fn tail() -> u8 {\n    let _local = Guard(\"local\");\n    Guard(\"tail\").get()\n}";
    Project::new(&format!("//- crate main 2024 lib\nfn main() {{ lib::tail(); }}\n//- crate lib 2021\n{tail}{GUARD}"))
}

#[test]
fn a_drop_that_an_edition_moves_is_warned_of() {
    check_warning(&with_a_moved_drop().arena("bundle"), "lib::tail", "lib/src/lib.rs:4");
}

#[test]
fn a_bundle_that_differs_by_edition_is_still_pruned() {
    assert!(!with_a_moved_drop().arena("bundle").ok().stdout.contains("unused_function"));
}

#[test]
fn the_size_of_a_closure_is_warned_of_in_either_direction() {
    for (solution, library) in [("2018", "2021"), ("2021", "2018")] {
        let project = Project::new(&format!(
            r#"
//- crate main {solution} lib
fn main() {{ println!("{{}}", lib::size()); }}
//- crate lib {library}
pub fn size() -> usize {{
    let pair = (1u8, [0u64; 9]);
    std::mem::size_of_val(&move || pair.0)
}}
"#
        ));
        check_warning(&project.arena("bundle"), "lib::size", "lib/src/lib.rs:3");
    }
}

/// In edition 2018, `into_iter` on an array yields references, and a token's span decides which edition applies to it.
/// The macro's tokens are of 2018 under Cargo, but take the solution's edition once written out in the bundle.
#[test]
fn the_edition_of_a_procedural_macros_own_words_is_warned_of() {
    let project = Project::new(
        r#"
//- crate main 2021 macros
fn main() {
    println!("{}", size_of_val(&macros::elements!().next().unwrap()));
}
//- crate macros 2018
//+ [lib]
//+ proc-macro = true
use proc_macro::*;
#[proc_macro]
pub fn elements(_: TokenStream) -> TokenStream {
    let own = |mut token: TokenTree| { token.set_span(Span::mixed_site()); token };
    "[1u8, 2].into_iter()".parse::<TokenStream>().unwrap().into_iter().map(own).collect()
}
"#,
    );
    check_warning(project.arena("bundle").says("`macros` is written in edition 2018"), "main::main", "src/main.rs:");
}

#[test]
fn the_name_of_a_type_is_warned_of() {
    let project = Project::new(
        r#"
//- crate main 2021 lib
fn main() {
    println!("{}", std::any::type_name::<lib::Dot>());
}
//- crate lib 2021
pub struct Dot;
"#,
    );
    check_warning(project.arena("bundle").says("the names of types change"), "main::main", "src/main.rs:2");
}

fn naming_a_type(main: &str) -> Output {
    solution_and_library(&format!("use std::any::type_name;\n{main}"), "pub struct Dot;").arena("bundle")
}

#[test]
fn the_name_of_a_type_in_a_panics_message_is_left_out() {
    naming_a_type("fn main() { let s = String::new(); assert!(s.is_empty(), \"{s} {}\", type_name::<lib::Dot>()); }")
        .says("the same program");
}

#[test]
fn the_name_of_a_type_in_a_panics_message_is_warned_of_if_it_goes_elsewhere_too() {
    let ways = [
        "println!(\"{}\", name.len());",
        "unsafe { SAVED = name };",
        "let _guard = Guard(name);",
        "*Box::leak(Box::new(\"\")) = name;",
    ];
    for way in ways {
        let main = format!(
            r#"static mut SAVED: &str = "";
            struct Guard(&'static str);
            impl Drop for Guard {{ fn drop(&mut self) {{ print!("{{}}", self.0) }} }}
            fn main() {{ let name = type_name::<lib::Dot>(); {way} panic!("{{name}}!") }}"#
        );
        naming_a_type(&main).says("the names of types change");
    }
}

#[test]
fn a_location_that_the_program_reads_is_warned_of() {
    let project = Project::new(
        "//- crate main 2021\nfn main() {\n    println!(\"{}\", std::panic::Location::caller().line());\n}\n",
    );
    check_warning(&project.arena("bundle"), "main::main", "src/main.rs:2");
}

#[test]
fn a_panic_hook_that_prints_its_info_reads_a_location() {
    let project = solution("fn main() {\n    std::panic::set_hook(Box::new(|info| println!(\"{info}\")));\n}");
    check_warning(&project.arena("bundle"), "main::main::{closure#0}", "src/main.rs:2");
}

#[test]
fn a_path_of_this_machine_is_warned_of() {
    let project =
        Project::new("//- crate main 2021\nfn main() {\n    println!(\"{}\", env!(\"CARGO_MANIFEST_DIR\"));\n}\n");
    check_warning(
        project.arena("bundle").says("CARGO_MANIFEST_DIR is a path on this machine"),
        "main::main",
        "src/main.rs:2",
    );
}

fn with_a_square_root_without_std(receiver: &str) -> Project {
    Project::new(&format!(
        "//- crate main 2021 lib\nfn main() {{ lib::root(4.0); }}\n//- crate lib 2021\n#![no_std]\n\
         trait Real {{ fn sqrt({receiver}) -> f64; }}\nimpl Real for f64 {{ fn sqrt({receiver}) -> f64 {{ 2.0 }} }}\n\
         pub fn root(x: f64) -> f64 {{ x.sqrt() }}\n"
    ))
}

#[test]
fn a_float_method_that_std_replaces_is_warned_of() {
    let bundle = with_a_square_root_without_std("self").arena("bundle");
    check_warning(bundle.says("standard library's float method"), "<f64 as lib::Real>::sqrt", "lib/src/lib.rs:3");
}

#[test]
fn a_float_method_of_another_signature_is_warned_of_at_its_call() {
    let bundle = with_a_square_root_without_std("&self").arena("bundle");
    check_warning(bundle.says("standard library's float method"), "lib::root", "lib/src/lib.rs:4");
}

#[test]
fn checks_that_the_profile_turns_on_are_named() {
    let project =
        Project::new("//- crate main 2021\n//+ [profile.release]\n//+ overflow-checks = true\nfn main() {}\n");
    project.arena("bundle").ok().says(&format!("{PROVEN} without your profile's overflow-checks"));
}

#[test]
fn checks_that_the_profile_turns_on_for_one_dependency_are_named() {
    let project = solution_and_library("fn main() {}", "");
    append(&project, "Cargo.toml", "[profile.release.package.lib]\ndebug-assertions = true\n");
    project.arena("bundle").ok().says(&format!("{PROVEN} without your profile's debug-assertions for `lib`"));
}

#[test]
fn a_profile_that_aborts_is_named() {
    let project = solution("//+ [profile.release]\n//+ panic = \"abort\"\nfn main() {}");
    project.arena("bundle").ok().says(&format!("{PROVEN} without your profile's panic = \"abort\""));
}

#[test]
fn the_configurations_profile_comes_before_the_manifests() {
    let project = solution("//+ [profile.release]\n//+ panic = \"abort\"\nfn main() {}");
    project.write(".cargo/config.toml", "profile.release.panic = \"unwind\"\n");
    project.arena("bundle").ok().says(PROVEN).never_says("without your");
}

#[test]
fn rustflags_that_change_the_program_are_named() {
    let project = solution("fn main() {}");
    for (flags, named) in [
        ("-C overflow-checks", "overflow-checks"),
        ("-Copt-level=0", "debug-assertions and overflow-checks"),
        ("--codegen panic=abort", "panic=abort"),
        ("-Ctarget-cpu=native", "target-cpu=native"),
    ] {
        arena_with(&project, "bundle", "RUSTFLAGS", flags)
            .ok()
            .says(&format!("{PROVEN} without your rustflags' {named}"));
    }
}

#[test]
fn a_flag_that_a_later_one_undoes_is_not_named() {
    let flags = "-Coverflow-checks=on -C overflow-checks=off";
    arena_with(&solution("fn main() {}"), "bundle", "RUSTFLAGS", flags).ok().says(PROVEN).never_says("without your");
}

#[test]
fn a_proof_that_cannot_run_is_warned_of() {
    let project =
        Project::new("//- crate main 2021 broken\nfn main() {}\n//- crate broken 2021\nconst N: u8 = \"text\";\n");
    let bundle = project.arena("bundle");
    bundle.ok().says("warning: Cargo cannot build `broken`").says("compiles but is not proven").says("fn main");
}

/// The macro expands to its process id, so Cargo's build and the bundler get different numbers.
#[test]
fn a_difference_with_no_known_cause_is_refused() {
    let project = Project::new(
        r#"
//- crate main 2021 macros
fn main() {
    println!("{}", macros::whose_run!());
}
//- crate macros 2021
//+ [lib]
//+ proc-macro = true
#[proc_macro]
pub fn whose_run(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
    std::process::id().to_string().parse().unwrap()
}
"#,
    );
    let refusal = project.arena("bundle -o submit.rs");
    refusal.exits(2).says("error: the bundle differs from `cargo run --release` in `main::main`").says("src/main.rs:2");
    assert!(!project.path("submit.rs").exists());
}

#[test]
fn a_provided_crates_static_is_the_same_beside_a_crate_of_another_edition() {
    let project = Project::new(
        "//- crate main 2021 old\n//+ kit = \"1\"\nfn main() { old::check(kit::COUNT.fetch_add(1, kit::Relaxed)) }\n\
        //- crate old 2018\npub fn check(n: u8) { if n > 0 { panic!(\"again\") } }",
    );
    let kit = "pub use std::sync::atomic::{Ordering::*, *}; pub static COUNT: AtomicU8 = AtomicU8::new(0);";
    project.publish("kit", "1.0.0", "edition = \"2021\"", &[("src/lib.rs", kit)]);
    project.arena("bundle --exclude kit").ok().says("the same program");
}
