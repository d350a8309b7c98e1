//! Tests of `--why NAME`, which explains why an item is in the bundle.

use arena_tests::{Output, Project};

fn why(name: &str, flags: &str) -> Output {
    let project = Project::new(
        r#"
//- crate main 2021 kit
fn main() {
    println!("{}", kit::outer());
}
//- crate kit 2021
pub fn outer() -> Dot { middle() }
fn middle() -> Dot { Dot::new() }
pub fn aside() -> Dot { Dot::new() }
pub struct Dot;
impl Dot { fn new() -> Dot { Dot } }
impl std::fmt::Display for Dot { fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { sign(f) } }
fn sign(f: &mut std::fmt::Formatter) -> std::fmt::Result { f.write_str(".") }
"#,
    );
    let output = project.arena(&format!("bundle -o out.rs --why {name} {flags}"));
    output.ok();
    output
}

fn chain(name: &str) -> String {
    why(name, "--no-check").stderr.split_once("\n\n").unwrap().1.to_owned()
}

#[test]
fn the_chain_runs_from_main_to_the_item() {
    insta::assert_snapshot!(chain("Dot::new"), @r"
    `kit::Dot::new` stays by way of
      main, at src/main.rs:1
      kit::outer, at kit/src/lib.rs:1
      kit::middle, at kit/src/lib.rs:2
      kit::Dot::new, at kit/src/lib.rs:5
    ");
}

#[test]
fn an_impl_is_a_step_of_its_own() {
    insta::assert_snapshot!(chain("sign"), @r"
    `kit::sign` stays by way of
      main, at src/main.rs:1
      kit::outer, at kit/src/lib.rs:1
      kit::Dot, at kit/src/lib.rs:4
      impl std::fmt::Display for Dot (stays with its trait and its type), at kit/src/lib.rs:6
      kit::Dot::fmt, at kit/src/lib.rs:6
      kit::sign, at kit/src/lib.rs:7
    ");
}

#[test]
fn the_smallest_bundle_is_explained_too() {
    why("middle", "--smallest").says("kit::outer, at");
}

#[test]
fn an_item_that_went_is_said_to_be_unused() {
    why("aside", "--no-check").says("`aside` is not in the bundle: nothing uses it");
}

#[test]
fn a_name_that_nothing_has_is_told_apart() {
    why("nothing", "--no-check").says("no crate that is used has an item of that name");
}

#[test]
fn a_name_may_have_generic_arguments_or_lead_through_an_alias() {
    for name in ["Dot<T>::new", "Alias::new", "new()"] {
        assert_eq!(chain(name), chain("Dot::new"));
    }
}
