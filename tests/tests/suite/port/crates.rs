//! Tests that the models that stand in for a published crate behave like the crate itself, in every release series that
//! they are used for.

use arena_tests::{Project, run};

use super::{GXX, PRELUDE};

/// Checks that a program with these dependencies, which are lines of a manifest, prints the same in both languages.
/// Returns the translation. The sanitizers are left out, since they would take most of these tests' time.
#[track_caller]
fn check_on(dependencies: &[&str], items: &str, body: &str, input: &str) -> String {
    let lines: String = dependencies.iter().map(|line| format!("//+ {line}\n")).collect();
    let program = format!("{PRELUDE}{items} fn main() {{ {body} }}");
    let project = Project::new(&format!("//- crate main 2021\n{lines}{program}")).with_registry();
    let rust = run(project.command("cargo").args(["run", "--quiet"]), input);
    assert!(rust.status == 0 && !rust.stdout.is_empty(), "{rust:?}");
    let derived = project.arena("port --no-check").ok().stdout.clone();
    let cpp = project.judge(GXX, &derived, input);
    assert_eq!((cpp.status, &cpp.stdout), (0, &rust.stdout), "{derived}{}", cpp.stderr);
    derived
}

/// Checks a program as [`check_on`] does, and that its translation uses only models and none of the crates' own code.
#[track_caller]
fn check_models(dependencies: &[&str], items: &str, body: &str, input: &str) {
    let derived = check_on(dependencies, items, body, input);
    assert!(!derived.contains("Includes code from"), "{derived}");
}

const INPUT_FORMS: &str = r#"
    input! { n: usize, mut list: [i64; n], (a, b): (u8, Usize1), grid: [[i32; 2]; n], pairs: [(Isize1, char); 2] }
    input! { word: String, chars: Chars, bytes: Bytes, ratio: f64, wide: u128, jagged: [[u16]; 2], _: u32, flag: bool }
    list.sort();
    show!(list, a, b, grid, pairs, word, chars, bytes, ratio, wide, jagged, flag);
    let mut source = proconio::source::once::OnceSource::from("2 x\ny");
    input! { from &mut source, count: usize, names: [String; count] }
    let mut lines = proconio::source::line::LineSource::from("5\n\n 6");
    input! { from &mut lines, numbers: (u8, i8) }
    show!(names, numbers);
"#;
const WORDS: &str =
    "2\r\n5 -3\n255 1\n1 2 3 4\n0 é 7 b\nword aé xyz 1e-2 340282366920938463463374607431768211455 2 8 9 0 1 true\n";

#[track_caller]
fn check_proconio(version: &str) {
    let items = "use proconio::{input, marker::*};";
    check_models(&[&format!("proconio = '={version}'")], items, INPUT_FORMS, WORDS);
}

const ADAPTORS: &str = r#"
    show!(list.iter().unique().collect_vec(), list.iter().unique_by(|n| *n % 2).collect_vec());
    show!(list.iter().dedup().collect_vec(), list.iter().dedup_by(|a, b| *a % 2 == *b % 2).count());
    show!(list.iter().tuple_windows().map(|(a, b)| b - a).collect_vec(), list.iter().tuples::<(_, _, _)>().last());
    show!(list.iter().positions(|&n| n == 1).collect_vec(), list.iter().interleave(&[0, 0]).collect_vec());
    show!(izip!(&list, 0.., "abc".chars()).last(), (0..6).step_by(2).merge(1..4).collect_vec());
    show!(Itertools::intersperse(0..3, 9).collect_vec(), (0..2).zip_eq(4..6).collect_vec());
"#;
const COMBINATORICS: &str = r#"
    for n in 1..5 { show!([1, 1, 2].iter().permutations(n).collect_vec(), (0..n).combinations(2).collect_vec()) }
    for n in 1..4 { show!((0..2).combinations_with_replacement(n).collect_vec()) }
    show!((0..3).tuple_combinations::<(_, _)>().collect_vec(), (0..4).tuple_combinations::<(_, _, _)>().nth(2));
    show!(iproduct!(0..2, "ab".chars(), 0..2).collect_vec(), (0..2).cartesian_product(0..0).next());
    let mut orders = (0..3).permutations(2); show!(orders.next(), orders.nth(3), orders.count());
"#;
const CONSUMERS: &str = r#"
    println!("{} {:02} [{}]", list.iter().join(", "), list.iter().format("-"), (0..0).join(" "));
    let width = list.len(); println!("{:width$}", list.iter().format("|"));
    show!(list.iter().sorted().collect_vec(), list.iter().sorted_by_key(|&&n| n % 2).collect_vec());
    show!(list.iter().position_min(), list.iter().position_max(), list.iter().position_max_by_key(|n| *n % 2));
    show!(list.iter().minmax(), (0..1).minmax().into_option(), list.iter().all_equal());
    show!((0..2).collect_tuple::<(_, _)>(), (0..3).collect_tuple::<(_, _)>(), list.iter().find_position(|&&n| n > 3));
    show!(list.iter().map(|&n| (n % 2, n)).into_group_map()[&1], vec![vec![1], vec![2]].into_iter().concat());
"#;
const GROUPS: &str = r#"
    for (is_odd, run) in &list.iter().group_by(|&&n| n % 2 == 1) { show!(is_odd, run.take(2).collect_vec()) }
    show!(list.iter().chunks(3).into_iter().map(|batch| batch.sum::<i32>()).collect_vec());
"#;
const SINCE_0_10: &str = r#"
    show!(list.iter().counts()[&1], list.iter().dedup_with_count().collect_vec(), (0..3).powerset().collect_vec());
    show!(list.iter().sorted_unstable().next(), list.iter().k_smallest(2).collect_vec(), list.iter().all_unique());
    let halves = || list.iter().map(|&n| (n % 2, n)).into_grouping_map(); show!(halves().sum()[&1], halves().max()[&0]);
    show!(list.iter().map(|&n| (n % 2, n)).into_grouping_map().collect::<Vec<_>>()[&1]);
    show!(list.iter().map(|&n| (n % 2, n)).into_grouping_map().fold(1, |product, _, n| product * n)[&1]);
    show!((0..2).permutations(0).collect_vec());
"#;

#[track_caller]
fn check_itertools(version: &str, parts: &[&str]) {
    // Each line gets its own function, since one long function would take far longer to translate and to compile.
    let call = |(i, line)| format!("fn line{i}(list: Vec<i32>) {{ {line} }} line{i}(vec![3, 1, 1, 4, 1, 5, 5, 2]);\n");
    let body: String = parts.concat().lines().enumerate().map(call).collect();
    check_models(&[&format!("itertools = '={version}'")], "use itertools::{iproduct, izip, Itertools};", &body, "");
}

#[track_caller]
fn check_all_of_itertools(version: &str) {
    check_itertools(version, &[ADAPTORS, COMBINATORICS, CONSUMERS, GROUPS, SINCE_0_10]);
}

#[track_caller]
fn check_ordered_float(version: &str) {
    let body = r#"
        let mut list = [2.5, f64::NAN, -0.0, 0.0, -1.0].map(OrderedFloat);
        list.sort();
        let mut heap: BinaryHeap<_> = [1.5, 0.5].iter().map(|&x| Reverse(NotNan::new(x).unwrap())).collect();
        show!(list.map(|it| it.0), list[4] == list[4], heap.pop().map(|it| it.0.into_inner()));
        show!(NotNan::new(f64::NAN).is_err(), list.iter().collect::<HashSet<_>>().len(), list[3].sqrt() > 1.0);
    "#;
    check_on(&[&format!("ordered-float = '={version}'")], "use ordered_float::{NotNan, OrderedFloat};", body, "");
}

#[track_caller]
fn check_ac_library(version: &str) {
    let items = "use ac_library::*;
        struct Add;
        impl MapMonoid for Add {
            type M = Max<i64>;
            type F = i64;
            fn identity_map() -> i64 { 0 }
            fn mapping(f: &i64, x: &i64) -> i64 { x.saturating_add(*f) }
            fn composition(f: &i64, g: &i64) -> i64 { f + g }
        }";
    let body = r#"
        let mut lazy = LazySegtree::<Add>::from(vec![3, 1, 4, 1, 5]);
        lazy.apply_range(1..4, 2);
        let mut sums = Segtree::<Additive<u32>>::from(vec![1, 2, 3]);
        sums.set(0, 5);
        let mut tree = FenwickTree::new(4, 0i64);
        tree.add(2, 7);
        show!(lazy.prod(..3), lazy.max_right(0, |x| x < 6), sums.prod(1..), sums.min_left(3, |&x| x < 6),
            tree.sum(..3));
        ModInt::set_modulus(11);
        let ones = vec![ModInt998244353::new(1); 70];
        show!(ModInt::new(-3).inv(), ModInt1000000007::new(2).pow(40), convolution(&ones, &ones)[80]);
        show!(convolution_i64(&[1, -2], &[3, 4]), crt(&[1, 2], &[3, 5]), floor_sum(4, 10, 6, 3), pow_mod(3, 5, 7));
        show!(suffix_array("banana"), lcp_array("aab", &[0, 1, 2]), z_algorithm("abab"), inv_mod(3, 7));
        let (mut sets, mut parts, mut formula) = (Dsu::new(3), SccGraph::new(2), TwoSat::new(1));
        sets.merge(0, 2);
        parts.add_edge(1, 0);
        formula.add_clause(0, false, 0, false);
        show!(sets.groups(), parts.scc(), formula.satisfiable(), formula.answer());
        let (mut flow, mut cheapest) = (MfGraph::<i32>::new(3), MinCostFlowGraph::<i32>::new(3));
        for (from, to, room) in [(0, 1, 2), (1, 2, 1), (0, 2, 3)] {
            flow.add_edge(from, to, room);
            cheapest.add_edge(from, to, room, 2);
        }
        show!(flow.flow(0, 2), flow.min_cut(0), cheapest.slope(0, 2, 9));
    "#;
    check_on(&[&format!("ac-library-rs = '={version}'")], items, body, "");
}

#[test]
fn proconio_0_3_reads_every_form() {
    check_proconio("0.3.6");
}

#[test]
fn proconio_0_4_reads_every_form() {
    check_proconio("0.4.5");
}

#[test]
fn proconio_0_5_reads_every_form() {
    check_proconio("0.5.0");
}

#[test]
fn proconio_0_6_reads_every_form() {
    check_proconio("0.6.0");
}

#[test]
fn proconios_attributes_are_written_out() {
    let items = r#"
        use proconio::{derive_readable, fastout, input, input_interactive, is_stdin_empty, marker::Usize1};
        #[derive_readable]
        #[derive(Debug)]
        struct Edge { from: Usize1, weight: i32 }
        #[fastout]
        fn answer() {
            input_interactive! { edge: Edge }
            while !is_stdin_empty() { input! { n: u32 } println!("{n} {edge:?}") }
        }"#;
    check_models(&["proconio = { version = '=0.5.0', features = ['derive'] }"], items, "answer()", "1 -2\n3 4\n");
}

#[test]
fn itertools_0_9_has_the_same_adaptors() {
    check_itertools("0.9.0", &[ADAPTORS]);
}

#[test]
fn itertools_0_9_has_the_same_combinatorics() {
    check_itertools("0.9.0", &[COMBINATORICS]);
}

#[test]
fn itertools_0_9_has_the_same_consumers() {
    check_itertools("0.9.0", &[CONSUMERS]);
}

#[test]
fn itertools_0_9_has_the_same_groups() {
    check_itertools("0.9.0", &[GROUPS]);
}

#[test]
fn itertools_0_10_agrees_with_the_models() {
    check_all_of_itertools("0.10.5");
}

#[test]
fn itertools_0_11_agrees_with_the_models() {
    check_all_of_itertools("0.11.0");
}

#[test]
fn itertools_0_12_agrees_with_the_models() {
    check_all_of_itertools("0.12.1");
}

#[test]
fn itertools_0_13_agrees_with_the_models() {
    check_all_of_itertools("0.13.0");
}

#[test]
fn itertools_0_14_agrees_with_the_models() {
    check_all_of_itertools("0.14.0");
}

#[test]
fn itertools_0_15_agrees_with_the_models() {
    check_all_of_itertools("0.15.0");
}

#[test]
fn itertools_0_16_agrees_with_the_models() {
    check_all_of_itertools("0.16.0");
}

#[test]
fn an_adaptor_that_looks_ahead_through_effects_is_the_crates_own() {
    let body = "let mut runs = (0..6).map(|n| { show!(n); n / 2 }).dedup(); show!(runs.next());";
    assert!(check_on(&["itertools = '=0.14.0'"], "use itertools::Itertools;", body, "").contains("itertools 0.14.0"));
}

#[test]
fn a_closure_with_effects_elsewhere_does_not_cost_an_adaptor_its_model() {
    let body = "let list = (0..4).map(|n| { show!(n); n / 2 }).collect_vec();
        let halves = list.into_iter().map(|n| n / 2); show!(halves.dedup().collect_vec());";
    check_models(&["itertools = '=0.14.0'"], "use itertools::Itertools;", body, "");
}

#[test]
fn a_closure_with_effects_is_found_behind_a_parameter() {
    let items = "use itertools::Itertools;
        fn first_run(items: impl Iterator<Item = i32>) { show!(items.chain((0..2).map(|n| n + 1)).dedup().next()) }";
    let body = "first_run((0..6).map(|n| { show!(n); n / 2 }));";
    assert!(check_on(&["itertools = '=0.14.0'"], items, body, "").contains("itertools 0.14.0"));
}

#[test]
fn formatting_a_source_that_prints_is_refused() {
    let main = r#"fn main() { println!("{}", (0..3).inspect(|n| print!("<{n}>")).format(", ")); }"#;
    let project = Project::new(&format!("//- crate main 2021\n//+ itertools = '=0.14.0'\nuse itertools::*; {main}"));
    project.with_registry().arena("port --no-check").exits(2).says("closure with effects").says("`collect` its source");
}

#[test]
fn an_owned_item_is_whole_in_each_tuple_that_it_is_in() {
    let body = r#"let words = || ["a", "b", "c", "d"].map(String::from).into_iter();
        for (a, b) in words().tuple_combinations() { show!(a, b) }
        for (a, b, c) in words().enumerate().tuple_combinations() { show!(a, b, c) }
        for (a, b) in words().collect_vec().into_iter().tuple_windows() { show!(a, b) }
        show!(words().combinations(2).collect_vec(), words().permutations(2).last());"#;
    check_models(&["itertools = '=0.14.0'"], "use itertools::Itertools;", body, "");
}

#[test]
fn concat_stops_at_the_first_end_of_its_source() {
    let body = "show!((0..3).map_while(|n| (n > 0).then(|| vec![n])).concat());";
    check_models(&["itertools = '=0.14.0'"], "use itertools::Itertools;", body, "");
}

#[test]
fn combinations_are_counted_by_formula() {
    let body = "fn counts(mut all: impl Iterator + Clone) { for _ in 0..3 { show!(all.clone().count()); all.nth(4); } }
        for n in [0, 3, 16] {
            counts((0..n).permutations(n.min(15))); counts((0..4 * n).combinations(n)); counts((0..3 * n).powerset());
            counts((0..2 * n).combinations_with_replacement(n)); counts((0..n).tuple_combinations::<(_, _, _)>());
        }";
    check_models(&["itertools = '=0.14.0'"], "use itertools::Itertools;", body, "");
}

#[test]
fn the_first_combinations_of_a_long_range_need_no_memory() {
    let body = "show!((1..1usize << 60).combinations(2).find(|pair| pair[0] + pair[1] == 10));";
    check_models(&["itertools = '=0.14.0'"], "use itertools::Itertools;", body, "");
}

#[test]
fn the_crates_own_source_serves_every_call_once_one_has_no_model() {
    let body =
        "show!((0..5).with_position().count(), (0..9).k_smallest(2).collect_vec(), izip!(0..2, 0..3, 0..4).last());
        show!((0..5).into_grouping_map_by(|n| n % 2).sum()[&1], (0..5).unique_by(|n| n % 2).rev().collect_vec());";
    check_on(&["itertools = '=0.14.0'"], "use itertools::{izip, Itertools};", body, "");
}

#[test]
fn an_adaptor_with_a_model_may_follow_one_without() {
    let body = "show!((0..3).map(|n| n..n + 2).kmerge().dedup().collect_vec());";
    check_on(&["itertools = '=0.14.0'"], "use itertools::Itertools;", body, "");
}

#[test]
fn a_type_of_a_crate_that_itertools_uses_is_that_crates_own() {
    let body = "let sides: (Vec<i32>, Vec<i32>) = (0..5).partition_map(|n| if n > 2 { Left(n) } else { Right(n) });
        show!(sides);";
    check_on(&["itertools = '=0.14.0'"], "use itertools::{Either::*, Itertools};", body, "");
}

#[test]
fn a_refusal_names_the_call_that_the_crates_own_source_fails_on() {
    let main = "fn main() {\n(0..2).with_position().count();\nprintln!(\"{:2}\", (0..3).format(\" \"));\n}";
    let project = Project::new(&format!("//- crate main 2021\n//+ itertools = '=0.14.0'\nuse itertools::*; {main}"));
    project.with_registry().arena("port --no-check").exits(2).says("src/main.rs:2").says("line 3 of main.rs needs");
}

#[test]
fn a_method_without_a_model_is_the_crates_own() {
    let body = "show!((0..2).map(|n| 0..n + 2).multi_cartesian_product().collect_vec());";
    check_on(&["itertools = '=0.14.0'"], "use itertools::Itertools;", body, "");
}

#[test]
fn ordered_float_1_puts_nan_last() {
    check_ordered_float("1.1.1");
}

#[test]
fn ordered_float_2_puts_nan_last() {
    check_ordered_float("2.10.1");
}

#[test]
fn ordered_float_3_puts_nan_last() {
    check_ordered_float("3.9.2");
}

#[test]
fn ordered_float_4_puts_nan_last() {
    check_ordered_float("4.6.0");
}

#[test]
fn ordered_float_5_puts_nan_last() {
    check_ordered_float("5.1.0");
}

#[test]
fn superslice_finds_the_bounds_of_equal_items() {
    let body = "let mut list = [1, 3, 3, 7];
        for n in 0..9 { show!(list.lower_bound(&n), list.upper_bound(&n), list.equal_range_by_key(&n, |it| it + 1)) }
        show!(list.lower_bound_by(|it| it.cmp(&3)), list.next_permutation(), list, list.prev_permutation(), list);";
    check_models(&["superslice = '=1.0.0'"], "use superslice::Ext;", body, "");
}

#[test]
fn num_integer_agrees_on_every_sign() {
    let body = "for a in -7i64..8 { for b in [-4i64, -1, 3, 6] {
            let it = a.extended_gcd(&b);
            show!(gcd(a, b), a.lcm(&b), a.div_mod_floor(&b), Integer::div_ceil(&a, &b), (it.gcd, it.x, it.y),
                a.is_odd());
        } show!(Roots::sqrt(&a.abs()), (a * 9).cbrt(), binomial(a.abs() * 8, 5), gcd(a as i128, 6)) }";
    check_models(&["num-integer = '0.1'"], "use num_integer::*;", body, "");
}

#[test]
fn the_least_number_has_a_greatest_common_divisor() {
    let body = "for n in [6, -1, -4] { show!(gcd(i64::MIN, n), gcd(n as i8, i8::MIN), gcd(i128::MIN, n as i128)) }";
    check_models(&["num-integer = '0.1'"], "use num_integer::gcd;", body, "");
}

#[test]
fn a_type_may_implement_a_constant_of_num_traits() {
    let items = "use num_traits::{ConstZero, Zero}; #[derive(Debug)] struct Sum(u8);
        impl std::ops::Add for Sum { type Output = Sum; fn add(self, other: Sum) -> Sum { Sum(self.0 + other.0) } }
        impl Zero for Sum { fn zero() -> Sum { Sum(0) } fn is_zero(&self) -> bool { self.0 == 0 } }
        impl ConstZero for Sum { const ZERO: Sum = Sum(0); }
        fn start<T: ConstZero>() -> T { T::ZERO }";
    check_on(&["num-traits = '0.2.19'"], items, "show!(start::<Sum>() + Sum(2), start::<i32>());", "");
}

#[test]
fn num_traits_serve_generic_code() {
    let items =
        "use num_traits::*; fn total<T: Zero + Copy>(list: &[T]) -> T { list.iter().fold(T::zero(), |a, &b| a + b) }";
    let body = "show!(total(&[1, 2]), total(&[0.5]), pow(3u64, 4), 300.to_u8(), u8::from_i32(7),
        <i8 as Bounded>::max_value());";
    check_models(&["num-traits = '0.2'"], items, body, "");
}

#[test]
fn rustc_hashs_tables_are_plain_ones() {
    let body = "let mut counts = FxHashMap::default(); for n in [1, 2, 1] { *counts.entry(n).or_insert(0) += 1 }
        show!(counts[&1], (0..9).map(|n| n % 3).collect::<FxHashSet<_>>().len());";
    check_on(&["rustc-hash = '2'"], "use rustc_hash::*;", body, "");
}

#[test]
fn all_of_ac_library_0_1_is_translated() {
    check_ac_library("0.1.1");
}

#[test]
fn all_of_ac_library_0_2_is_translated() {
    check_ac_library("0.2.0");
}
