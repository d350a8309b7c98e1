//! Tests that the bundler reads a crate only if code that is used reaches it.

use arena_tests::{Project, check_bundle};

fn with_dice(kit: &str) -> String {
    format!(
        r#"
//- crate main 2021 kit
fn main() {{ println!("{{}}", kit::triple(14)); }}
//- crate kit 2021 dice
{kit}
//- crate dice 2021
pub fn roll() -> u8 {{ 4 }}
pub trait Triple {{ fn triple(self) -> u8; }}
impl Triple for u8 {{ fn triple(self) -> u8 {{ 3 * self }} }}
"#
    )
}

#[test]
fn a_crate_that_only_unused_code_names_is_not_read() {
    let project =
        Project::new(&with_dice("pub fn triple(x: u8) -> u8 { 3 * x }\npub fn roll() -> u8 { dice::roll() }"));
    project.write("dice/src/lib.rs", "mod missing;");
    project.arena("bundle --no-check").ok().says("fn triple");
}

#[test]
fn a_crate_that_is_read_for_its_traits_and_not_used_leaves_nothing() {
    // The bundler keeps a macro call that it cannot expand if it keeps anything else of that crate. This call is added
    // to `dice`, none of which is used, so it must go too.
    let unknown_call = "std::arch::global_asm!(\"\");";
    let fixture = with_dice("use dice::Triple;\npub fn triple(x: u8) -> u8 { x.saturating_mul(3) }");
    let project = Project::new(&(fixture + unknown_call));
    assert!(!project.bundles_faithfully("").stdout.contains("dice"));
}

#[test]
fn a_method_reaches_the_crate_of_its_trait() {
    check_bundle(&with_dice("use dice::Triple as _;\npub fn triple(x: u8) -> u8 { x.triple() }"));
}

#[test]
fn a_name_reaches_the_crate_of_a_glob() {
    check_bundle(&with_dice("use dice::*;\npub fn triple(x: u8) -> u8 { x + roll() }"));
}

fn with_an_allocator(naming: &str) -> Project {
    Project::new(&format!(
        "//- crate main 2021 heap\n{naming}\nfn main() {{ println!(\"{{:?}}\", vec![1]); }}\n//- crate heap 2021\n\
         #[global_allocator] static HEAP: std::alloc::System = std::alloc::System;\npub fn size() {{}}\n"
    ))
}

#[test]
fn a_crate_that_is_named_only_to_be_linked_is_read() {
    for naming in ["use heap as _;", "extern crate heap;"] {
        with_an_allocator(naming).arena("bundle --no-check").ok().says("static HEAP");
    }
}

#[test]
fn the_proof_finds_what_an_unreached_crate_gives_the_linker() {
    let bundle = with_an_allocator("fn unused_function() { heap::size() }").arena("bundle");
    assert!(!bundle.ok().says("static HEAP").says("the same program").stdout.contains("unused_function"));
}
