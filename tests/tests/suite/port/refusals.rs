//! Tests that a construct with no translation is refused at its line, with advice on what to write instead.

use super::package;

#[track_caller]
fn check_refusal(line: &str, what: &str, advice: &str) {
    let output = package(&format!("fn main() {{\n{line}\n}}")).arena("port --no-check");
    output.exits(2).says("cannot translate").says("src/main.rs:2").says(what).says(advice);
    assert_eq!(output.stdout, "");
}

#[test]
fn a_trait_object() {
    check_refusal("let shown: &dyn std::fmt::Binary = &1;", "the type `dyn Binary`", "an enum or a generic");
}

#[test]
fn assembly() {
    check_refusal(r#"unsafe { std::arch::asm!("nop") }"#, "`asm!`", "plain Rust");
}

#[test]
fn a_method_outside_the_tables() {
    check_refusal("show!(vec![1].capacity());", "`capacity` of `Vec<i32>`", "the manual");
}

#[test]
fn the_text_of_a_parsing_error() {
    check_refusal(r#"println!("{}", "x".parse::<u8>().unwrap_err());"#, "the text of this error", "of your own");
}

#[test]
fn scientific_notation() {
    check_refusal(r#"println!("{:e}", 1.5);"#, "this format", "`{:.3}`");
}

#[test]
fn printing_beside_a_buffer() {
    check_refusal(
        r#"use std::io::*; let mut out = BufWriter::new(stdout()); write!(out, "a"); print!("b");"#,
        "beside a `BufWriter`",
        "one of the two",
    );
}

#[test]
fn an_exit_that_loses_a_buffer() {
    check_refusal(
        r#"use std::io::*; write!(BufWriter::new(stdout()), "a"); std::process::exit(0);"#,
        "may lose",
        "flush it",
    );
}

#[test]
fn a_type_with_two_orders() {
    let derived = "#[derive(PartialEq, Eq, PartialOrd)] struct A(u8);";
    let written = "impl Ord for A { fn cmp(&self, other: &A) -> Ordering { other.0.cmp(&self.0) } }";
    check_refusal(&format!("{derived} {written} A(0).cmp(&A(1)); [A(0)].sort();"), "two orders", "`Ord::cmp`");
}

#[test]
fn nesting_past_the_limit() {
    check_refusal(&format!("show!(1{});", " + 1".repeat(600)), "the limit of 500", "split it");
}

#[test]
fn what_is_never_reached_is_not_refused() {
    package("fn spare() { std::sync::mpsc::channel::<u8>(); } fn main() { if cfg!(debug_assertions) { spare() } }")
        .arena("port")
        .ok();
}

#[test]
fn a_width_for_the_unit_value() {
    check_refusal("println!(\"{:5?}\", (1, ()));", "these options", "plain `{:?}`");
}

#[test]
fn closures_of_two_functions_with_one_path() {
    let [first, second] = ["u8", "bool"].map(|ty| format!("{{ fn make() -> impl Fn({ty}) {{ |_| () }} make() }}"));
    check_refusal(&format!("let (a, b) = ({first}, {second}); a(1); b(true);"), "the same name", "rename one");
}

#[test]
fn a_capture_whose_name_is_also_that_of_a_field() {
    check_refusal(
        "struct P { b: i32 } let (a, a__b) = (P { b: 1 }, 5); show!((move || a.b + a__b)());",
        "capture of `a__b`",
        "rename it",
    );
}

#[test]
fn a_lookup_through_a_hand_written_borrow() {
    check_refusal(
        "#[derive(PartialEq, Eq, PartialOrd, Ord)] struct Key(i32); \
        impl std::borrow::Borrow<i32> for Key { fn borrow(&self) -> &i32 { &self.0 } } \
        show!(BTreeSet::from([Key(1)]).contains(&1));",
        "by something other than a `Key`",
        "a whole key",
    );
}

#[test]
fn a_hand_written_method_that_an_adaptor_would_call() {
    check_refusal(
        "struct Ones; impl Iterator for Ones { type Item = i32; fn next(&mut self) -> Option<i32> { Some(1) } \
        fn fold<B, F>(self, start: B, _: F) -> B { start } } \
        show!(Ones.next(), Ones.map(|one| one + 1).count());",
        "a hand-written `fold`",
        "call it yourself",
    );
}

#[test]
fn a_lookup_of_an_array_by_a_slice() {
    check_refusal("show!(HashSet::from([[1, 2]]).contains(&[1, 2, 3][..]));", "other than a `[i32; 2]`", "a whole key");
}

#[test]
fn a_constant_with_two_meanings() {
    check_refusal(
        "{ use std::i64::MAX as END; show!(END); } { use std::i64::MIN as END; show!(END); }",
        "`END`, which an alias",
        "rename",
    );
}

#[test]
fn a_call_that_may_need_deref_mut() {
    check_refusal(
        "struct One(Box<dyn FnMut()>); \
        impl std::ops::Deref for One { type Target = Box<dyn FnMut()>; fn deref(&self) -> &Self::Target { &self.0 } } \
        impl std::ops::DerefMut for One { fn deref_mut(&mut self) -> &mut Self::Target { &mut self.0 } } \
        let mut one = One(Box::new(|| {})); let seen = &*one; (*one)();",
        "through your own `IndexMut` or `DerefMut`",
        "borrow it",
    );
}

#[test]
fn an_operator_for_a_reference() {
    check_refusal(
        "struct Sum(i32); \
        impl std::ops::AddAssign<i32> for &mut Sum { fn add_assign(&mut self, n: i32) { self.0 += n } } \
        let mut sum = &mut Sum(0); sum += 1;",
        "`AddAssign` for `&mut Sum`",
        "the type itself",
    );
}

#[test]
fn an_order_that_forwards_to_a_method_of_its_own() {
    check_refusal(
        "#[derive(PartialEq, Eq)] struct Key(i32); \
        impl Key { fn cmp(&self, other: &Key) -> Ordering { other.0.cmp(&self.0) } } \
        impl Ord for Key { fn cmp(&self, other: &Key) -> Ordering { self.0.cmp(&other.0) } } \
        impl PartialOrd for Key { fn partial_cmp(&self, other: &Key) -> Option<Ordering> { Some(self.cmp(other)) } } \
        BTreeSet::from([Key(1), Key(2)]).insert(Key(3));",
        "two orders",
        "`Ord::cmp`",
    );
}

#[test]
fn a_macro_under_the_name_of_another() {
    check_refusal("use std::eprintln as println; println!();", "`println!`", "rename");
}

#[test]
fn a_function_with_the_name_of_a_variant() {
    check_refusal(
        "enum Tree { Leaf(i32) } fn Leaf(n: i32) -> Tree { Tree::Leaf(-n) } Leaf(1);",
        "a function and a constructor",
        "rename",
    );
}

#[test]
fn an_error_of_formatting() {
    check_refusal("let result: std::fmt::Result = Err(Default::default());", "an error of formatting", "`Ok`");
}

#[test]
fn a_glob_that_hides_a_variable() {
    let program = "mod other { pub fn step(_: i32) -> i32 { 9 } } \
        fn main() { let step = |x: i32| x + 2; { use other::*; show!(step(1)); } }";
    package(program).arena("port --no-check").exits(2).says("cannot translate");
}

#[test]
fn impls_for_two_errors_that_are_one_type_in_cpp() {
    check_refusal(
        "struct Fault(u8); \
        impl From<std::num::ParseIntError> for Fault { fn from(_: std::num::ParseIntError) -> Self { Fault(0) } } \
        impl From<std::num::ParseFloatError> for Fault { fn from(_: std::num::ParseFloatError) -> Self { Fault(1) } } \
        fn sum() -> Result<f64, Fault> { Ok(\"1\".parse::<i32>()? as f64 + \"x\".parse::<f64>()?) } \
        show!(sum().is_ok());",
        "two impls of `from`",
        "keep one",
    );
}

#[test]
fn a_closure_that_is_copied_for_each_call() {
    check_refusal(
        "fn twice(f: impl FnOnce() -> i32 + Copy) -> i32 { f() + f() } show!(twice(|| 1));",
        "both `FnOnce` and `Copy`",
        "ask for `Fn`",
    );
}

#[test]
fn a_collection_of_the_users_is_not_filled_through_its_deref() {
    check_refusal(
        "#[derive(Default)] struct Sorted(Vec<u8>); \
        impl std::ops::Deref for Sorted { type Target = Vec<u8>; fn deref(&self) -> &Vec<u8> { &self.0 } } \
        impl std::ops::DerefMut for Sorted { fn deref_mut(&mut self) -> &mut Vec<u8> { &mut self.0 } } \
        impl Extend<u8> for Sorted { fn extend<I: IntoIterator<Item = u8>>(&mut self, _: I) {} } \
        let (mut low, _): (Sorted, Sorted) = (0..4).partition(|n| *n < 2); low.push(1); show!(low.len());",
        "this library method's use of `Sorted`",
        "as a loop",
    );
}

#[test]
fn a_join_through_a_hand_written_borrow() {
    check_refusal(
        "struct Word; impl std::borrow::Borrow<str> for Word { fn borrow(&self) -> &str { \"a\" } } \
        show!([Word, Word].join(\",\"));",
        "`join`",
        "as a loop",
    );
}

#[test]
fn a_zip_that_may_take_too_much_of_a_borrowed_iterator() {
    check_refusal(
        "let mut it = [1, 2, 3, 4].iter(); show!(it.by_ref().zip(0..2).count(), it.next());",
        "one item too many",
        "use a `for` loop",
    );
}

#[test]
fn a_channel() {
    check_refusal("let ends = std::sync::mpsc::channel::<u8>();", "the type `Sender`", "one thread");
}

#[test]
fn a_map_that_may_run_a_drop() {
    check_refusal(
        "struct A; impl Drop for A { fn drop(&mut self) {} } let mut all = BTreeMap::new(); all.insert(1, A);",
        "may run a `Drop`",
        "`push`",
    );
}

#[test]
fn a_pointer_to_another_type() {
    check_refusal(
        "let n = 1u32; let list = [n]; show!(unsafe { *(list.as_ptr() as *const u8) });",
        "a cast from",
        "use an index",
    );
}

#[test]
fn a_lookup_of_an_rc_by_its_value() {
    check_refusal("show!(BTreeSet::from([std::rc::Rc::new(1)]).contains(&1));", "other than a `Rc", "a whole key");
}

#[test]
fn a_call_whose_argument_and_result_are_both_coerced() {
    let line = "fn name(_: Box<dyn Fn(&str) -> usize>) -> &'static String { Box::leak(Box::default()) } \
        let text: &str = name(Box::new(|word| word.len())); show!(text);";
    check_refusal(line, "both coerced", "with `let`");
}

#[test]
fn a_formatter_that_prints_through_a_closure() {
    let line = "use std::fmt::*; struct Lazy<F>(F); impl<F: Fn() -> u8> Display for Lazy<F> { \
        fn fmt(&self, f: &mut Formatter) -> Result { write!(f, \"a{}\", self.0()) } }";
    check_refusal(&format!(r#"{line} println!("{{}}", Lazy(|| {{ show!(0); 1 }}));"#), "that prints", "its formatter");
}

#[test]
fn a_comparison_of_paths() {
    check_refusal(r#"use std::path::Path; show!(Path::new("a/") == Path::new("a"));"#, "of paths", "as strings");
}

#[test]
fn a_set_of_paths() {
    check_refusal(r#"show!(BTreeSet::from([std::path::Path::new("a")]).len());"#, "of paths", "as strings");
}
