//! Tests of code whose bundle would still compile if bundling changed its meaning.

use arena_tests::{Project, check_bundle};

/// Checks the bundle of a solution that is one file.
#[track_caller]
fn check_main(code: &str) {
    check_bundle(&format!("//- crate main 2021\n{code}\n"));
}

/// Checks the bundle of a solution that calls its library's `show`. `solution` and `library` are their editions.
#[track_caller]
fn check_library(solution: &str, library: &str, code: &str) {
    check_bundle(&format!(
        "//- crate main {solution} lib\nfn main() {{ lib::show(); }}\n//- crate lib {library}\n{code}\n"
    ));
}

#[test]
fn before_2024_an_underscore_is_no_expression() {
    check_main(
        r#"const ZERO: u8 = 0;
macro_rules! test {
    ($v:ident, $e:expr) => { $v == $e };
    ($v:ident, _) => { match $v { ZERO => "zero", _ => "other" } }
}
fn main() { let n = 5u8; println!("{}", test!(n, _)); }"#,
    );
}

#[test]
fn before_2021_a_pattern_ends_at_a_bar() {
    let code = r#"macro_rules! kind { ($p:pat) => { "one" }; ($($t:tt)*) => { "several" } }
pub fn show() { println!("{} {}", kind!(1 | 2), kind!(3)) }"#;
    check_library("2021", "2018", code);
}

#[test]
fn a_pattern_with_a_bar_cannot_go_back_to_2018() {
    let project = Project::new(
        "//- crate main 2018 lib\nfn main() { lib::kind(); }\n//- crate lib 2021\n\
         macro_rules! kind { ($p:pat) => { 1 }; ($($t:tt)*) => { 2 } }\npub fn kind() -> u8 { kind!(1 | 2) }\n",
    );
    project.arena("bundle --no-check").exits(2).says("lib/src/lib.rs:2").says("--edition 2021");
}

#[test]
fn a_negative_literal_stays_whole_when_its_call_is_written_out() {
    let code = r#"macro_rules! steps {
    ($($name:ident = $d:literal),*) => {
        $(pub fn $name() -> String { format!("{} {}", $d.abs(), { $d.pow(2) }) })*
        pub const ALL: &[i32] = &[$($d),*];
    }
}
steps!(left = -1i32, unused_right = 1i32, unused_up = -5i32);
pub fn show() { println!("{}", left()) }"#;
    check_library("2021", "2021", code);
}

#[test]
fn a_pattern_stays_whole_when_its_call_is_written_out() {
    check_main(
        r#"macro_rules! at { ($p:pat, $e:expr) => { match $e { found @ $p => found + line!(), _ => 0 } } }
fn main() {
    println!("{}", at!(1 | 2, 2));
    println!("{}", at!(3 | 4, 2));
}"#,
    );
}

#[test]
fn stringified_pieces_keep_the_compilers_spacing() {
    let code = r#"macro_rules! named {
    ($($name:ident: $e:expr),*) => {
        $(pub fn $name() -> &'static str { stringify!($e*2) })*
        pub const ALL: &[i32] = &[$($e),*];
    }
}
named!(first: 1+2, second: 3);
pub fn show() { println!("{}", first()) }"#;
    check_library("2021", "2021", code);
}

#[test]
fn the_line_macro_gives_the_line_of_each_outermost_call() {
    check_main(
        r#"macro_rules! here { () => { (line!(), column!()) } }
macro_rules! nested { () => { here!() } }
macro_rules! same { ($e:expr) => { $e } }
fn main() {
    println!("{:?}", here!());
    println!("{:?} {:?}", here!(), nested!());
    println!("{}", same!(
        line!()));
}"#,
    );
}

#[test]
fn a_line_that_hygiene_keeps_in_its_macro_is_warned_of() {
    let project = Project::new(
        "//- crate main 2021\nmacro_rules! plus { ($e:expr) => { { let n = line!(); n + $e } } }\n\
         fn main() {\n    let n = 1;\n    println!(\"{}\", plus!(n));\n    println!(\"{}\", plus!(n));\n\n\n}\n",
    );
    project.arena("bundle --minify all").ok().says("warning: the bundle differs").says("src/main.rs:1");
}

const MEMO: &str = r#"use std::{cell::RefCell, collections::HashMap};
type Memo = RefCell<HashMap<u32, u32>>;
"#;

#[test]
fn a_2024_if_let_gives_up_its_borrow_before_the_else() {
    let code = r#"fn square(memo: &Memo, n: u32) -> u32 {
    if let Some(&known) = memo.borrow().get(&n) {
        known
    } else if let Some(_) = memo.borrow().get(&0) {
        0
    } else {
        memo.borrow_mut().insert(n, n * n);
        n * n
    }
}
pub fn show() { let memo = Memo::default(); println!("{} {}", square(&memo, 3), square(&memo, 3)) }"#;
    check_library("2021", "2024", &format!("{MEMO}{code}"));
}

#[test]
fn a_let_chain_gives_up_its_borrow_before_the_else() {
    let code = r#"pub fn show() {
    let memo = Memo::default();
    for n in [1, 1, 2, 2] {
        if n > 0 && let Some(&known) = memo.borrow().get(&n) && known > 1 {
            println!("{known}")
        } else {
            memo.borrow_mut().insert(n, n);
        }
    }
}"#;
    check_library("2021", "2024", &format!("{MEMO}{code}"));
}

#[test]
fn jumps_out_of_a_rewritten_if_let_reach_their_loop() {
    let code = r#"pub fn show() {
    let memo = Memo::default();
    for n in [1, 1, 2, 3, 2, 4] {
        if let Some(&known) = memo.borrow().get(&n) {
            if known == 2 { break }
            for _ in 0..3 { break }
            continue
        } else {
            memo.borrow_mut().insert(n, n);
        }
        println!("{n}");
    }
}"#;
    check_library("2021", "2024", &format!("{MEMO}{code}"));
}

#[test]
fn a_jump_that_a_macro_hides_reaches_its_loop() {
    let code = r#"macro_rules! skip { () => { continue } }
pub fn show() {
    let memo = Memo::default();
    for n in [1, 1, 2] {
        if let Some(_) = memo.borrow().get(&n) { skip!() } else { memo.borrow_mut().insert(n, n); }
        println!("{n}");
    }
}"#;
    Project::new(&format!("//- crate main 2021 lib\nfn main() {{ lib::show(); }}\n//- crate lib 2024\n{MEMO}{code}"))
        .bundles_faithfully("");
}

#[test]
fn a_2024_if_let_at_the_end_of_a_block_may_borrow_its_variables() {
    let code = r#"pub fn show() {
    let memo = Memo::new([(1, 2)].into());
    if let Some(n) = memo.borrow().get(&1) { println!("{n}") }
}"#;
    check_library("2021", "2024", &format!("{MEMO}{code}"));
}

#[test]
fn a_2021_if_let_keeps_its_borrow_through_the_else() {
    let code = r#"pub fn show() {
    let memo = Memo::default();
    if let Some(n) = memo.borrow().get(&1) { println!("{n}") } else { println!("{}", memo.try_borrow_mut().is_ok()) };
}"#;
    check_library("2024", "2021", &format!("{MEMO}{code}"));
}

#[test]
fn an_if_let_without_temporaries_is_left_as_it_is() {
    let bundle = check_bundle(
        r#"
//- crate main 2021 lib
fn main() { println!("{}", lib::top(vec![])); }
//- crate lib 2024
pub fn top(mut stack: Vec<String>) -> String { if let Some(top) = stack.pop() { top } else { "none".into() } }
"#,
    );
    bundle.says("{ top } else {");
}

#[test]
fn a_let_chain_in_stringify_is_text() {
    check_library("2021", "2024", r#"pub fn show() { println!("{}", stringify!(if let Some(x) = a && b { c })) }"#);
}

#[test]
fn a_2018_panic_with_braces_keeps_the_type_of_its_payload() {
    Project::new(
        r#"
//- crate main 2021 lib
fn main() { println!("{:?}", std::panic::catch_unwind(lib::fail).unwrap_err().downcast_ref::<&str>()); }
//- crate lib 2018
pub fn fail() { panic!("{x}{{") }
"#,
    )
    .bundles_faithfully("");
}

#[test]
fn an_impl_for_a_type_that_is_no_path_keeps_its_members() {
    check_main(
        r#"struct Grid;
trait Describe { fn name() -> &'static str { "trait" } fn kind(&self) -> &'static str { "trait" } }
impl Describe for Grid {}
macro_rules! ty { () => { Grid } }
impl ty!() { fn name() -> &'static str { "own" } }
impl (Grid) { fn kind(&self) -> &'static str { "own" } }
impl Grid { fn both(&self) -> &'static str { self.kind() } }
fn main() { println!("{} {}", Grid::name(), Grid.both()); }"#,
    );
}

#[test]
fn a_statement_before_a_removed_item_does_not_become_the_tail() {
    check_main(
        r#"struct Loud(&'static str);
impl Drop for Loud { fn drop(&mut self) { println!("{}", self.0); } }
fn main() {
    let _local = Loud("local");
    match Loud("temporary").0.len() { 0 => {} _ => {} }
    fn unused_first() {}
    struct Unused;
}"#,
    );
}

#[test]
fn doc_comments_that_a_macro_reads_stay() {
    let code = "macro_rules! help { ($(#[$key:ident = $text:literal])*) => { const HELP: &[&str] = &[$($text),*]; } }\n\
        help! {\n/// first\n/// second\n}\npub fn show() { println!(\"{HELP:?}\") }";
    check_library("2021", "2021", code);
}

#[test]
fn a_format_string_names_constants_behind_odd_fills_and_escapes() {
    check_main(
        r#"const W: usize = 9;
const V: usize = 8;
fn outer() -> usize { W + V }
fn main() { const W: usize = 4; const V: usize = 2; println!("{:}>W$} {}", 1, outer()); println!("\x7bV\u{7d}"); }"#,
    );
}

#[test]
fn two_spellings_of_an_accent_are_one_name() {
    check_main(
        "const \u{c9}: u8 = 1;\n\
         fn main() { println!(\"{}\", match 2u8 { E\u{301} => \"constant\", _ => \"other\" }); }",
    );
}

#[test]
fn an_indirect_crate_does_not_hide_a_module_that_a_glob_brings() {
    check_bundle(
        r#"
//- crate main 2021 lib
use std::*;
fn main() { println!("{} {}", cmp::max(1, 2), lib::sum()); }
//- crate lib 2021 cmp
pub fn sum() -> i32 { cmp::max(1, 2) }
//- crate cmp 2021
pub fn max(a: i32, b: i32) -> i32 { a + b }
"#,
    );
}

#[test]
fn a_module_that_a_glob_brings_hides_a_direct_crate() {
    check_bundle(
        r#"
//- crate main 2021 cmp
use std::*;
fn main() { println!("{} {}", cmp::max(1, 2), ::cmp::max(1, 2)); }
//- crate cmp 2021
pub fn max(a: i32, b: i32) -> i32 { a + b }
"#,
    );
}

#[test]
fn a_crates_name_can_be_a_macros_argument() {
    check_bundle(
        r#"
//- crate main 2021 kit
fn main() { println!("{}", kit::arith::triple(14)); }
//- crate kit 2021 arith
macro_rules! gather { ($part:ident) => { pub use $part; } }
gather!(arith);
//- crate arith 2021
pub fn triple(n: i32) -> i32 { 3 * n }
"#,
    );
}

#[test]
fn local_inner_macros_leaves_matchers_alone() {
    check_bundle(
        r#"
//- crate main 2021 kit
fn main() { println!("{:?}", kit::doubled!(vec!(1, 2))); }
//- crate kit 2021
#[macro_export(local_inner_macros)]
macro_rules! doubled { ($maker:ident !($($x:expr),*)) => { $maker![$($x * 2),*] } }
"#,
    );
}

#[test]
fn the_solutions_macro_does_not_reach_a_library_whose_own_is_conditional() {
    check_bundle(
        r#"
//- crate main 2021 lib
macro_rules! dbg { ($e:expr) => { 0 } }
fn main() { println!("{} {}", dbg!(1), lib::five()); }
//- crate lib 2021
#[cfg(debug_assertions)] macro_rules! dbg { ($e:expr) => { 1 } }
pub fn five() -> i32 { dbg!(5) }
"#,
    );
}
