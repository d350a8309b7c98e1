//! Tests of bundling a library of one Rust edition into a bundle of another.

use arena_tests::{Project, check_bundle};

const GUARD: &str = r#"
pub struct Guard(pub &'static str);
impl Guard { pub fn get(&self) -> Option<u8> { None } }
impl Drop for Guard { fn drop(&mut self) { println!("drop {}", self.0) } }
"#;

#[test]
fn older_libraries_are_migrated() {
    check_bundle(&format!(
        r#"
//- crate main 2024 a b
fn main() {{ println!("{{:?}} {{}}", a::m::sum("1"), b::r#gen()); b::show(); }}
//- crate a 2015
const N: u8 = 1;
trait T {{ fn f(&self, u8) -> u8 {{ 2 }} }}
impl T for () {{}}
pub mod m {{
    use T;
    pub fn sum(async: &str) -> Result<u8, ::std::num::ParseIntError> {{
        Ok(try!(async.parse::<u8>()) + ::N + (&() as &T).f(0))
    }}
}}
//- crate b 2018
{GUARD}
pub fn gen() -> usize {{ std::mem::size_of_val(&[1u8].into_iter().next().unwrap()) }}
pub fn show() {{
    let pair = (Guard("a"), Guard("b"));
    drop(move || println!("{{}}", (pair.0).0));
    if let Some(_) = Guard("c").get() {{}} else {{ println!("else") }}
}}
"#
    ));
}

#[test]
fn a_2015_solution_takes_newer_libraries() {
    check_bundle(
        r#"
//- crate main 2015 lib
extern crate lib;
mod m { use lib::f; pub fn g() -> u8 { f() + ::N } }
const N: u8 = 1;
fn main() { println!("{}", m::g()); }
//- crate lib 2021
mod inner { pub const N: u32 = 2; }
use inner::N;
pub fn f() -> u8 { core::cmp::max(N, 1).try_into().unwrap() }
"#,
    );
}

#[test]
fn what_only_2024_can_say_is_rewritten() {
    check_bundle(
        r#"
//- crate main 2021 lib
fn main() { lib::show(); }
//- crate lib 2024
struct Bag<T>(Vec<T>);
impl<T> Bag<T> { fn iter(&self) -> impl Iterator<Item = &T> { self.0.iter() } }
fn scaled(a: &[u8], k: &u8, f: impl Fn(&u8) -> u8) -> impl Iterator<Item = u8> { a.iter().map(move |x| f(x) * k) }
pub fn show() {
    let (x, mut stack) = (5, vec![1, 2, 3]);
    for given in [Some(1), Some(9), None] {
        let y = if let Some(x) = given && x > 3 { x } else if x > 1 && let None = given { 0 } else { x };
        println!("{y}");
    }
    while let Some(top) = stack.pop() && top > 1 { println!("{top}") }
    println!("{} {}", Bag(vec![1]).iter().count(), scaled(&[1, 2], &3, |x| *x).sum::<u8>());
}
"#,
    );
}

/// A library whose function `tail` drops its local before its temporary until edition 2024, which reverses the order.
const TAIL: &str = r#"pub fn tail() -> Option<u8> {
    let _local = Guard("local");
    Guard("tail").get()
}
pub fn other() {}
"#;

#[test]
fn without_a_proof_drop_order_is_warned_of_only_for_code_in_the_bundle() {
    for (solution, edition) in [("2024", "2021"), ("2021", "2024")] {
        let project = Project::new(&format!(
            "//- crate main {solution} lib\nfn main() {{ lib::tail(); }}\n//- crate lib {edition}\n{TAIL}{GUARD}"
        ));
        project.arena("bundle --no-check").ok().says("drop order may differ here in `lib`").says("lib/src/lib.rs:3");
        project.replace("src/main.rs", "tail", "other");
        assert!(!project.arena("bundle --no-check").ok().stderr.contains("drop order"));
    }
}

#[test]
fn for_a_registry_crate_the_warning_counts_the_places() {
    let library = format!("{TAIL}{GUARD}");
    let project = Project::new("//- crate main 2021\n//+ lib = \"1\"\nfn main() { lib::tail(); }\n");
    project.publish("lib", "1.0.0", "edition = \"2024\"\nlicense = \"0BSD\"", &[("src/lib.rs", &library)]);
    project.arena("bundle --no-check").ok().says("warning: drop order may differ at 1 place in lib 1.0.0");
}

#[test]
fn what_cannot_be_said_is_refused_with_the_edition_that_works() {
    for code in [
        "macro_rules! m { ($e:expr) => { 1 }; (_) => { 2 } }\npub fn f() -> usize { m!(_) }",
        "\npub fn f() -> usize { let b: Box<[u8]> = Box::new([1]); size_of_val(&b.into_iter().next()) }",
    ] {
        let project = Project::new(&format!(
            "//- crate main 2021 lib\nfn main() {{ println!(\"{{}}\", lib::f()); }}\n//- crate lib 2024\n{code}\n"
        ));
        project
            .arena("bundle --no-check")
            .exits(2)
            .says("`lib` is written in edition 2024")
            .says("lib/src/lib.rs:2")
            .says("--edition 2024");
        project.bundles_faithfully("--edition 2024");
    }
}

#[test]
fn a_panics_lone_literal_keeps_its_meaning() {
    for (solution, library) in [("2021", "2018"), ("2018", "2021")] {
        Project::new(&format!(
            r#"
//- crate main {solution} lib
fn main() {{
    let panic = std::panic::catch_unwind(|| lib::f(4)).unwrap_err();
    println!("{{:?}}", panic.downcast_ref::<String>().map(|text| &**text).or(panic.downcast_ref::<&str>().copied()));
}}
//- crate lib {library}
pub fn f(x: u8) {{ panic!("{{x}}") }}
"#
        ))
        .bundles_faithfully("");
    }
}

#[test]
fn an_exported_rule_that_migration_never_saw_is_warned_of() {
    let project = Project::new(
        "//- crate main 2021 lib\nfn main() { lib::first!(); }\n\
         //- crate lib 2018\n#[macro_export]\nmacro_rules! first { () => { [1].into_iter().next() } }\n",
    );
    project.arena("bundle --no-check").ok().says("gives values and not references").says("lib/src/lib.rs:2");
}

const BORROWS_A_STATIC: &str = "fn main() { unsafe { SEEN.push(1); println!(\"{}\", SEEN.len()) } }";

#[test]
fn a_solution_may_still_borrow_its_static_mut_in_2024() {
    let code = format!("//- crate main 2021\nstatic mut SEEN: Vec<u8> = Vec::new();\n{BORROWS_A_STATIC}\n");
    Project::new(&code).bundles_faithfully("--edition 2024");
}

#[test]
fn a_solution_may_still_borrow_a_librarys_static_mut_in_2024() {
    let library = "//- crate kit 2021\npub static mut SEEN: Vec<u8> = Vec::new();\n";
    let project = Project::new(&format!("//- crate main 2021 kit\nuse kit::SEEN;\n{BORROWS_A_STATIC}\n{library}"));
    project.arena("bundle --edition 2024").ok().says("the same program");
}
