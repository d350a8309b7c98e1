//! Tests of `--smallest`, which asks the compiler which code is used.

use arena_tests::{Output, Project};

use crate::common::solution_and_library;

fn with_library(main: &str, library: &str) -> Project {
    solution_and_library(&format!("use lib::*;\nfn main() {{ {main} }}"), library)
}

/// Checks that the ordinary bundle contains `GONE` and the smallest does not. `GONE` marks code that is reachable by
/// name, but that the compiler shows to be unused.
#[track_caller]
fn check_trimmed(main: &str, library: &str) -> Output {
    let project = with_library(main, library);
    project.arena("bundle --no-check").says("GONE");
    let bundle = project.smallest("");
    bundle.never_says("GONE");
    bundle
}

#[test]
fn a_method_of_the_same_name_on_another_type_goes() {
    check_trimmed(
        r#"let (a, _) = (A, B); println!("{}", a.size());"#,
        r#"pub struct A; pub struct B;
        impl A { pub fn size(&self) -> usize { 1 } } impl B { pub fn size(&self) -> usize { "GONE".len() } }"#,
    );
}

#[test]
fn an_impl_that_is_not_used_goes_with_what_only_it_needed() {
    check_trimmed(
        r#"println!("{}", (N(1) + N(2)).0);"#,
        r#"pub struct N(pub u8); struct GONE;
        impl std::ops::Add for N { type Output = N; fn add(self, other: N) -> N { N(self.0 + other.0) } }
        impl std::ops::Neg for N { type Output = N; fn neg(self) -> N { GONE; self } }"#,
    )
    .never_says("Neg");
}

#[test]
fn the_impls_that_one_macro_call_makes_go_one_by_one() {
    check_trimmed(
        r#"println!("{}", 1u8.name());"#,
        r#"pub trait Named { fn name(&self) -> &'static str; }
        macro_rules! named {
            ($($t:ty = $n:expr),*) => { $(impl Named for $t { fn name(&self) -> &'static str { $n } })* }
        }
        named!(u8 = "byte", u16 = "GONE");"#,
    );
}

#[test]
fn a_type_before_a_shift_can_be_written_out() {
    let library = "macro_rules! bit { ($t:ty) => { pub fn bit(n: u32) -> $t { 1 as $t << n } } } bit!(u32);";
    with_library(r#"println!("{}", bit(3));"#, library).smallest("");
}

#[test]
fn an_impl_that_only_a_bound_needs_keeps_a_body_that_aborts() {
    check_trimmed(
        r#"println!("{}", first(N));"#,
        r#"pub struct N; pub fn first<T: std::fmt::Debug>(_: T) -> u8 { 1 }
        impl std::fmt::Debug for N {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { f.write_str("GONE") }
        }"#,
    )
    .says("Debug for N")
    .says("unreachable!()");
}

#[test]
fn supertraits_are_put_back_level_by_level() {
    check_trimmed(
        r#"println!("{}", 1u8.c());"#,
        r#"pub trait A {} pub trait B: A {} pub trait C: B { fn c(&self) -> usize; }
        impl A for u8 {} impl B for u8 {} impl C for u8 { fn c(&self) -> usize { 1 } }
        impl A for u16 {} impl B for u16 {} impl C for u16 { fn c(&self) -> usize { "GONE".len() } }"#,
    )
    .never_says("u16");
}

#[test]
fn an_impl_behind_a_bound_that_the_error_does_not_explain_is_put_back() {
    let library = "pub trait Zero {} impl Zero for u8 {} impl Zero for u16 {}
        pub trait Monoid: Zero {} impl<T: Zero> Monoid for T {} pub trait Ring: Monoid {} impl<T: Monoid> Ring for T {}
        pub trait Same { fn same(self) -> Self; } impl<T: Ring + Copy> Same for T { fn same(self) -> T { self } }";
    with_library(r#"println!("{}", 7u8.same());"#, library).smallest("").never_says("u16");
}

#[test]
fn a_bound_that_the_error_only_lists_as_tried_puts_nothing_back() {
    let library = r#"use std::fmt::*; pub trait Storage {} impl Storage for u8 {}
        pub trait Shape: Debug {} impl Shape for usize {}
        pub trait Measured { fn size(&self) -> u8 { 1 } } impl<T: Shape> Measured for T {}
        pub struct Array<S>(pub S); impl<S: Storage> Array<S> { pub fn size(&self) -> u8 { 2 } }
        impl<S> Debug for Array<S> { fn fmt(&self, f: &mut Formatter) -> Result { f.write_str("array") } }"#;
    let main = r#"println!("{} {}", Array(1u8).size(), 1usize.size());"#;
    with_library(main, library).smallest("").never_says("Debug for Array");
}

#[test]
fn one_empty_body_in_the_trait_serves_all_its_impls() {
    let bundle = check_trimmed(
        r#"println!("{}", 1u8.a() + 1u16.a() + 1u32.a() + 1u8.b());"#,
        r#"pub trait T { fn a(&self) -> usize; fn b(&self) -> usize; }
        impl T for u8 { fn a(&self) -> usize { 1 } fn b(&self) -> usize { 2 } }
        impl T for u16 { fn a(&self) -> usize { 3 } fn b(&self) -> usize { "GONE".len() } }
        impl T for u32 { fn a(&self) -> usize { 4 } fn b(&self) -> usize { "GONE".len() } }"#,
    );
    assert_eq!(bundle.stdout.matches("unreachable!()").count(), 1);
}

#[test]
fn a_derive_that_is_not_used_goes() {
    let project = with_library(
        r#"println!("{:?}", P(1).clone());"#,
        "#[derive(Clone, Debug, Hash, PartialEq)] pub struct P(pub u8);",
    );
    project.smallest("").never_says("Hash").never_says("PartialEq");
}

#[test]
fn a_function_that_runs_only_while_compiling_stays_whole() {
    let library = "pub struct S; impl S { pub const fn size() -> usize { twice(2) } }
        const fn twice(n: usize) -> usize { 2 * n }";
    with_library(r#"println!("{}", [0u8; S::size()].len());"#, library).smallest("");
}

#[test]
fn a_function_that_returns_an_opaque_type_keeps_its_body() {
    let library = "pub fn evens() -> impl Iterator<Item = u8> { (0..9).step_by(2) }";
    with_library(r#"if false { evens().count(); } println!("1");"#, library).smallest("").says("step_by");
}

#[test]
fn a_function_that_holds_an_impl_keeps_it() {
    let library = r#"pub struct S; pub fn idle() { impl S { pub fn get(&self) -> u8 { 7 } } }"#;
    with_library(r#"if false { idle() } println!("{}", S.get());"#, library).smallest("");
}

#[test]
fn a_trait_object_keeps_its_table() {
    let library =
        "pub trait T { fn a(&self) -> u8 { 1 } fn b(&self) -> u8; } impl T for u8 { fn b(&self) -> u8 { 2 } }";
    with_library(r#"println!("{}", (&1u8 as &dyn T).b());"#, library).smallest("");
}

#[test]
fn an_impl_that_decides_a_method_call_without_running_is_put_back() {
    let library = "pub trait Marked {} impl Marked for u8 {} pub struct W<T>(pub T);
        pub trait Yes { fn says(&self) -> u8 { 1 } } impl<T: Marked> Yes for W<T> {}
        pub trait No { fn says(&self) -> u8 { 0 } } impl<T> No for &W<T> {}";
    with_library(r#"println!("{} {}", (&W(1u8)).says(), (&W(1u16)).says());"#, library).smallest("");
}

#[test]
fn a_debug_assertion_never_reaches_an_empty_function() {
    check_trimmed(
        r#"println!("{}", half(4));"#,
        r#"pub fn half(n: u8) -> u8 { debug_assert!(is_even(n)); n / 2 }
        fn is_even(n: u8) -> bool { "GONE"; n % 2 == 0 }"#,
    );
}

#[test]
fn a_comparison_that_another_standard_library_may_call_stays_whole() {
    let library =
        "use std::cmp::Ordering; #[derive(PartialEq, Eq)] pub struct K(pub u8); fn rank(k: &K) -> u8 { 100 - k.0 }
        impl PartialOrd for K { fn partial_cmp(&self, other: &K) -> Option<Ordering> { other.0.partial_cmp(&self.0) } }
        impl Ord for K { fn cmp(&self, other: &K) -> Ordering { rank(self).cmp(&rank(other)) } }";
    let main = r#"let mut keys = [K(1), K(2)]; keys.sort_unstable(); println!("{}", keys[0].0);"#;
    with_library(main, library).smallest("").says("100 - k.0").never_says("unreachable");
}

#[test]
fn an_iterators_next_stays_whole_beside_a_fold_that_is_used() {
    let library = "pub struct Down(pub u8); impl Iterator for Down { type Item = u8;
        fn next(&mut self) -> Option<u8> { self.0 = self.0.checked_sub(1)?; Some(self.0) }
        fn fold<B, F: FnMut(B, u8) -> B>(self, start: B, f: F) -> B { (0..self.0).rev().fold(start, f) } }";
    with_library(r#"println!("{}", Down(4).count());"#, library).smallest("").says("checked_sub");
}

#[test]
fn an_edit_that_needs_more_or_less_is_followed() {
    let library = "pub trait A {} pub trait B: A { fn b(&self) -> u8; }
        impl A for u8 {} impl B for u8 { fn b(&self) -> u8 { 1 } }
        impl A for u16 {} impl B for u16 { fn b(&self) -> u8 { 2 } }";
    let project = with_library(r#"println!("{}", 1u8.b());"#, library);
    let first = project.smallest("").stdout;
    project.replace("src/main.rs", "1u8.b()", "1u8.b() + 1u16.b()");
    project.smallest("").says("A for u16");
    project.replace("src/main.rs", " + 1u16.b()", "");
    assert_eq!(project.smallest("").stdout, first);
}

#[test]
fn what_cannot_be_proven_falls_back_and_says_so() {
    let project = with_library(r#"println!("{}", std::any::type_name::<S>());"#, "pub struct S;");
    let bundle = project.arena("bundle --smallest");
    bundle.ok().says("could not be proven, so this is the ordinary bundle");
    assert_eq!(bundle.stdout, project.arena("bundle").stdout);
}

#[test]
fn the_smallest_bundle_is_never_much_larger_than_the_ordinary_one() {
    let names: Vec<String> = (0..40).map(|number| format!("f{number}")).collect();
    let library = format!(
        r#"macro_rules! all {{
            ($($f:ident)*) => {{ $(pub fn $f() -> usize {{ "a text that takes some room".len() }})* }}
        }}
        all!({});"#,
        names.join(" ")
    );
    let project = with_library(&format!("println!(\"{{}}\", {}());", names.join("() + ")), &library);
    assert_eq!(project.arena("bundle --smallest").says("came out larger").stdout, project.arena("bundle").stdout);
}

#[test]
fn the_smallest_bundle_cannot_go_without_the_proof() {
    with_library("", "").arena("bundle --smallest --no-check").exits(2).says("cannot be used with");
}

#[test]
fn the_arenas_function_stays_whole_when_main_does_not_call_it() {
    let project = Project::xor_game();
    project.write("solution/src/main.rs", "fn main() {}");
    project
        .arena("bundle --smallest")
        .ok()
        .says("`main` does not call the arena's function")
        .never_says("unreachable!");
}

#[test]
fn diff_tests_the_smallest_bundle() {
    Project::xor_game().arena("diff --smallest --saved").ok().says("the same program").never_says("by name alone");
}
