//! Tests that every name keeps its meaning when crates become modules.

use arena_tests::{Project, check_bundle, run};

use crate::common::printed_by;

#[test]
fn a_diamond_shares_one_crate_and_two_renamed_versions_stay_apart() {
    let project = Project::new(
        r#"
//- crate main 2021 left right
//+ old = { package = "hash", version = "1" }
//+ new = { package = "hash", version = "2" }
fn main() { println!("{} {} {} {}", left::id(), right::id(), old::base(), new::base()); }
//- crate left 2021 ids
pub fn id() -> u32 { ids::next() }
//- crate right 2021 ids
mod inner { pub use ids::{self, next}; }
pub fn id() -> u32 { inner::next() + inner::ids::next() }
//- crate ids 2021
use std::sync::atomic::*;
static NEXT: AtomicU32 = AtomicU32::new(1);
pub fn next() -> u32 { NEXT.fetch_add(1, Ordering::Relaxed) }
"#,
    );
    for (version, base) in [("1.0.0", 31), ("2.0.0", 131)] {
        let code = format!("const B: u32 = {base}; pub fn base() -> u32 {{ crate::B }}");
        project.publish("hash", version, "edition = \"2021\"\nlicense = \"CC0-1.0\"", &[("src/lib.rs", &code)]);
    }
    project.bundles_faithfully("");
}

#[test]
fn a_git_dependency_is_bundled() {
    let project = Project::new(
        r#"
//- crate main 2021
fn main() { println!("{}", remote::N); }
//- crate remote 2021
pub const N: u8 = 7;
"#,
    );
    for arguments in ["init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm first"] {
        run(project.command("git").current_dir(project.path("remote")).args(arguments.split(' ')), "").ok();
    }
    project.replace(
        "Cargo.toml",
        "[dependencies]",
        &format!("[dependencies]\nremote = {{ git = \"file://{}\" }}", project.path("remote").display()),
    );
    project.bundles_faithfully("").says("// remote 1.2.3");
}

#[test]
fn features_and_cfg_are_decided_in_every_position() {
    let bundle = check_bundle(
        r#"
//- crate main 2021
//+ lib = { path = "lib", default-features = false, features = ["on"] }
//+ [dev-dependencies]
//+ lib = { path = "lib", features = ["off"] }
fn main() { lib::show(); println!("{} {}", cfg!(feature = "on"), cfg!(test)); }
#[test] fn unused_test() {}
//- crate lib 2021
//+ [features]
//+ default = ["off"]
//+ on = []
//+ off = []
#[cfg(feature = "off")] mod unused_and_missing;
#[cfg(windows)] mod missing_here;
#[cfg_attr(feature = "on", derive(Debug))]
struct S<#[cfg(feature = "off")] const N: usize, T> { #[cfg(feature = "off")] unused_field: Result<u8, u8>, t: T }
enum E { #[cfg(test)] UnusedVariant(u8, u8), A }
fn f(#[cfg(any())] unused_parameter: Result<u8, u8>, x: u8) -> u8 {
    match x { #[cfg(test)] 1 if x < 2 => { unused_arm() } _ => x }
}
pub fn show() {
    #[cfg(feature = "off")] if true { unused_a() } else { unused_b() }
    let made = S { #[cfg(test)] unused_field: 1 < 2, t: f(1) };
    let pair = (#[cfg(feature = "off")] 1, 2);
    #[cfg(all(feature = "on", debug_assertions))] println!("debug");
    println!("{:?} {pair:?} {} {:?}", made, E::A as u8, vec![#[cfg(feature = "on")] 3]);
    println!("{}", cfg!(all(feature = "on", not(target_os = "none"))));
}
"#,
    );
    bundle.says("#[cfg(debug_assertions)]");
}

#[test]
fn modules_are_found_in_every_layout() {
    check_bundle(
        r#"
//- crate main 2021
macro_rules! modules { ($($name:ident),*) => { $(mod $name;)* } }
modules!(flat, nested);
#[path = "elsewhere"] mod inline { pub mod leaf; }
#[cfg_attr(unix, path = "elsewhere/leaf.rs")]
#[cfg_attr(not(unix), path = "flat/leaf.rs")]
mod chosen;
fn main() {
    #[path = "flat/leaf.rs"] mod local;
    println!("{:?}", [flat::leaf::N, flat::beside::N, nested::leaf::N, inline::leaf::N, chosen::N, local::N]);
}
//- src/flat.rs
pub mod leaf;
#[path = "leaf.rs"] pub mod beside;
//- src/leaf.rs
pub const N: u8 = 1;
//- src/flat/leaf.rs
pub const N: u8 = 2;
//- src/nested/mod.rs
pub mod leaf;
//- src/nested/leaf.rs
pub const N: u8 = 3;
//- src/elsewhere/leaf.rs
pub const N: u8 = 4;
"#,
    );
}

#[test]
fn names_keep_their_meaning_under_extern_crates_shadowing_and_privacy() {
    check_bundle(
        r#"
//- crate main 2021 math tree
#![forbid(unsafe_code)]
extern crate tree;
extern crate tree as t;
extern crate self as me;
use tree::*;
use local::*;
mod math { pub fn f() -> u8 { ::math::f() + 10 } }
mod local { pub fn hidden() -> u8 { 1 } pub fn g() -> u8 { math::f() + me::math::f() + t::deep::f() } }
trait Size { fn size(&self) -> u8 { 2 } }
impl Size for Node {}
fn main() {
    use ::{math::f, std::mem};
    println!("{} {} {} {} {}", hidden(), g(), Node.size(), f(), mem::size_of::<Node>());
}
//- crate math 2021
#![no_std]
#[macro_use] extern crate alloc;
mod inner {
    use alloc::vec::Vec;
    pub fn f() -> Vec<u8> { let mut v = vec![4]; v.push(alloc::format!("a").len() as u8); v }
}
pub fn f() -> u8 { unsafe { *inner::f().as_ptr() } }
//- crate tree 2021
pub struct Node;
pub(crate) fn hidden() -> u8 { 50 }
pub mod deep {
    use crate::{self as top, Node};
    pub fn f() -> u8 { top::hidden() + Node.size() }
    mod deeper { impl crate::Node { pub(crate) fn size(&self) -> u8 { 60 } } }
}
"#,
    );
}

#[test]
fn includes_variables_and_build_script_output_keep_their_values() {
    check_bundle(
        r#"
//- crate main 2021 table
fn main() {
    println!("{:?} {} {} {:?}", table::all(), env!("CARGO_PKG_NAME"), cfg!(built), option_env!("NOBODY_SETS_THIS"));
    println!("{} {} {} {}", 2 * include!("sum.in"), file!(), line!(), table::place());
}
//- src/sum.in
1 + 2
//- crate table 2018
include!(concat!(env!("OUT_DIR"), "/made.rs"));
macro_rules! text { ($name:literal) => { include_str!(concat!($name, ".txt")) } }
#[cfg(built)]
pub fn all() -> (u8, [&'static str; 4], &'static [u8; 2]) {
    (MADE, [text!("a"), text!("b"), env!("SET"), env!("CARGO_PKG_NAME")], include_bytes!("a.txt"))
}
pub fn place() -> &'static str { module_path!() }
//- table/src/a.txt
"
//- table/src/b.txt
\b
//- table/build.rs
fn main() {
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made.rs", "const MADE: u8 = 9;").unwrap();
    println!("cargo:rustc-cfg=built\ncargo:rustc-env=SET=yes");
}
"#,
    );
}

#[test]
fn the_solution_keeps_its_docs_and_opening_comment() {
    let project = Project::new(
        "//- crate main 2021 lib\n//- crate lib 2021\n/// Library docs.\npub const S: &str = \"a\r\nb\";\n",
    );
    project.write(
        "src/main.rs",
        "\u{feff}// Opening\r\n/* block /* nested */ */\r\n\r\n\
         /// Solves it.\r\nfn main() { println!(\"{:?}\", lib::S); } // end",
    );
    let bundle = project.bundles_faithfully("").stdout;
    assert!(
        bundle.starts_with("// Opening\n/* block /* nested */ */\n\n/// Solves it.\nfn main()")
            && !bundle.contains("Library"),
        "{bundle}"
    );
}

const ROUND: &str = r#"
//- Cargo.toml
[workspace]
members = ["round", "shared"]
//- crate shared 2021
pub const N: u8 = 5;
//- crate round 2021 shared
pub use shared::N;
//- round/src/bin/a.rs
fn main() { print!("a{}", round::N) }
//- round/src/bin/b.rs
fn main() { print!("b") }
//- round/examples/c.rs
fn main() { print!("c{}", shared::N) }
"#;

#[test]
fn without_a_choice_the_programs_are_listed() {
    Project::new(ROUND).arena("bundle").exits(2).says("--bin a, --bin b, --example c");
}

#[test]
fn a_binary_or_an_example_of_a_workspace_can_be_chosen() {
    let project = Project::new(ROUND);
    for (flags, printed) in [("--bin a", "a5"), ("-p round --example c", "c5")] {
        assert_eq!(printed_by(&project, &project.arena(&format!("bundle {flags}"))), printed);
    }
}

const MIGRATED_LIBRARY: &str = r#"
//- crate main 2021 lib
fn main() { print!("{}", lib::n()) }
//- crate lib 2018
//+ [features]
//+ more = []
pub fn n() -> u8 { match 1 { 0...5 => 1 + cfg!(feature = "more") as u8, _ => 0 } }
"#;

#[test]
fn the_cache_survives_parallel_runs() {
    let project = Project::new(MIGRATED_LIBRARY);
    let printed = || printed_by(&project, project.arena("bundle").ok());
    std::thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(|| assert_eq!(printed(), "1")))));
}

#[test]
fn the_cache_follows_edits_to_sources_and_manifests() {
    let project = Project::new(MIGRATED_LIBRARY);
    let printed = || printed_by(&project, project.arena("bundle").ok());
    assert_eq!(printed(), "1");
    project.replace("lib/src/lib.rs", "=> 1 +", "=> 5 +");
    assert_eq!(printed(), "5");
    project.replace("lib/Cargo.toml", "more = []", "more = []\ndefault = [\"more\"]");
    assert_eq!(printed(), "6");
}
