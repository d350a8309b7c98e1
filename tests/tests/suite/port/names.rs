//! Tests of translating names that C++ reserves, or scopes differently from Rust.

use super::{check, check_program};

#[test]
fn a_variable_may_be_shadowed_by_its_own_value() {
    check(
        r#"
        let n = "41";
        let n: i32 = n.parse().unwrap();
        let n = { let n = n + 1; n * 2 };
        for n in 0..n / 42 { let n = n as f64; show!(n); }
        show!(n);
        "#,
    );
}

#[test]
fn keywords_and_macros_of_cpp_may_be_names() {
    check(
        "
        struct Class { int: i32, errno: i32 }
        impl Class {
            fn new(default: i32) -> Self { Class { int: default, errno: 1 } }
            fn delete(&self) -> i32 { self.int }
        }
        const EOF: i32 = 3;
        let (double, r#this, linux, _Bool, a__b) = (Class::new(EOF), 1, 2, 3, 4);
        show!(double.delete() + double.errno + this + linux + _Bool + a__b);
        ",
    );
}

#[test]
fn names_of_the_cpp_library_may_be_the_users() {
    check(
        "
        fn gcd(a: i32, b: i32) -> i32 { a * b }
        fn y1() -> i32 { 1 }
        struct Slice(i32);
        let (min, vector, size_t, sort) = (2, vec![3, 1], 4usize, [1, 2]);
        show!(gcd(min, y1()).min(min), vector.clone(), size_t, Slice(5).0, &sort[1..]);
        ",
    );
}

#[test]
fn modules_may_use_one_name() {
    check(
        "
        mod a { pub const N: i32 = 1; pub struct S(pub i32); pub fn f() -> i32 { N } }
        mod b { pub const N: i32 = 2; pub struct S(pub bool); pub fn f() -> i32 { N + 5 } }
        use b::{N as M, f as g};
        show!(a::f(), g(), a::N, M, a::S(3).0, b::S(true).0);
        ",
    );
}

#[test]
fn a_member_does_not_hide_a_function() {
    check(
        "
        fn size(n: i32) -> i32 { n + 1 }
        struct Stats { min: i32, count: i32 }
        impl Stats {
            fn size(&self) -> i32 { size(self.count) }
            fn count(&mut self, count: i32) -> i32 { self.count += count; self.min.min(count) + self.size() }
        }
        show!(Stats { min: 5, count: 1 }.count(2));
        ",
    );
}

#[test]
fn a_macros_variables_are_its_own() {
    check(
        "
        macro_rules! twice { ($value:expr) => {{ let n = 2; n * $value }} }
        let n = 10;
        show!(twice!(n + 1), twice!(twice!(n)));
        ",
    );
}

#[test]
fn a_comment_cannot_swallow_the_next_line() {
    check(
        r#"
        let mut n = 1;
        // It ends in a backslash \
        n += 1; /* or in a trigraph ??/ */
        n += 1;
        show!(n);
        "#,
    );
}

#[test]
fn a_macros_variable_that_is_named_like_a_type_stays_its_own() {
    check(
        "macro_rules! plus { ($e:expr) => {{ let fsize = 1; let mut str = 2; str += 1; $e + fsize + str }} }
        let (fsize, str) = (10, 100);
        show!(plus!(fsize), plus!(str));",
    );
}

#[test]
fn a_macro_means_its_variable_behind_a_later_let() {
    check(
        r#"
        let mut n = 1;
        macro_rules! next { () => {{ n += 1; n }} }
        let n = next!() * 100;
        println!("{n} {{n}} {:n$}|", next!());
        "#,
    );
}

#[test]
fn a_macro_means_its_variable_behind_a_loops_or_a_closures() {
    check(
        r#"
        let mut n = 1;
        macro_rules! next { () => {{ n += 1; n }} }
        for n in 10..12 { show!(n, next!()); }
        show!([20, 30].map(|n| n + next!()), n);
        "#,
    );
}

#[test]
fn a_macro_means_its_variable_behind_a_patterns() {
    check(
        r#"
        let mut n = 1;
        macro_rules! next { () => {{ n += 1; n }} }
        struct Pair { n: i32 }
        match (Pair { n: 50 }) { Pair { n } if n > 0 => show!(Pair { n }.n, next!()), _ => show!(n) }
        if let Some(n) = Some(n * 100) { show!(n, next!()); }
        show!(n);
        "#,
    );
}

#[test]
fn a_constant_may_have_the_name_of_a_local_elsewhere() {
    check(
        r#"
        mod limits { #[allow(non_upper_case_globals)] pub const size: usize = 3; }
        let size = 4;
        show!(size, limits::size);
        "#,
    );
}

#[test]
fn a_constant_may_have_a_twin_under_another_cfg() {
    check(
        r#"
        #[cfg(debug_assertions)] const SIZE: usize = 3;
        #[cfg(not(debug_assertions))] const SIZE: usize = 4;
        show!(SIZE, [0; SIZE]);
        "#,
    );
}

#[test]
fn a_pattern_means_a_constant_only_where_that_is_in_scope() {
    check(
        r#"
        mod limits {
            pub const N: usize = 3;
            pub fn is_limit(n: usize) -> bool { matches!(n, N) }
            pub mod other { use super::*; pub fn is_limit(n: usize) -> bool { matches!(n, N) } }
        }
        use limits::other;
        match 4 { N => show!(N, limits::is_limit(N), other::is_limit(N), other::is_limit(3)) }
        "#,
    );
}

#[test]
fn a_type_may_be_called_kind() {
    check(
        r#"
        #[derive(Debug)] enum Kind { Word(i32), Gap }
        #[derive(Debug)] enum Token { Known(Kind), Unknown }
        show!(vec![Token::Known(Kind::Word(1)), Token::Known(Kind::Gap), Token::Unknown]);
        "#,
    );
}

#[test]
fn a_field_may_be_called_as_its_type_is() {
    check(
        r#"
        struct Edge(i32);
        struct Node { Edge: Edge }
        let node = Node { Edge: Edge(1) };
        show!(node.Edge.0);
        "#,
    );
}

#[test]
fn a_key_may_have_the_methods_that_the_hash_looks_for() {
    check(
        r#"
        #[derive(PartialEq, Eq, Hash)] struct Key(i32);
        impl Key { fn fields(&self) -> i32 { self.0 } fn begin(&self) -> i32 { 0 } }
        show!(HashSet::from([Key(1)]).len(), Key(2).fields(), Key(2).begin());
        "#,
    );
}

#[test]
fn a_method_does_not_hide_the_overloads_of_its_namesake() {
    check(
        r#"
        struct Point(i64, f32);
        impl Point {
            fn abs(&self) -> i64 { self.0.abs() }
            fn sqrt(&self) -> f32 { self.1.sqrt().max(1.0) }
        }
        show!(Point(-5_000_000_000, 2.0).abs(), Point(0, 2.0).sqrt());
        "#,
    );
}

#[test]
fn a_field_does_not_hide_the_order_of_a_set() {
    check(
        r#"
        struct Counts { less: usize, words: BTreeSet<String> }
        let counts = Counts { less: 1, words: BTreeSet::new() };
        show!(counts.less, counts.words.len());
        "#,
    );
}

#[test]
fn a_constant_may_be_declared_in_the_argument_of_a_macro() {
    check(
        r#"
        show!(vec![{ const MAX: i32 = 5; MAX }; { const COUNT: usize = 2; COUNT }]);
        "#,
    );
}

#[test]
fn a_renamed_import_holds_only_in_its_scope() {
    check(
        r#"
        fn least(a: i32, b: i32) -> i32 { use std::cmp::min as best; best(a, b) }
        fn most(a: i32, b: i32) -> i32 { use std::cmp::max as best; best(a, b) }
        mod own { pub fn best(a: i32, b: i32) -> i32 { a * b } }
        show!(least(2, 3), most(2, 3), own::best(2, 3));
        "#,
    );
}

#[test]
fn a_variant_of_an_entry_may_be_renamed() {
    check(
        r#"
        use btree_map::Entry::Occupied as Full;
        show!(matches!(BTreeMap::from([(1, 2)]).entry(1), Full(_)));
        "#,
    );
}

#[test]
fn a_constant_may_be_named_like_one_of_the_standard_library() {
    check(
        r#"
        mod consts { pub const PI: f64 = 3.0; }
        trait Bounded { const MAX: Self; }
        impl Bounded for i32 { const MAX: i32 = 100; }
        type Byte = u8;
        show!(consts::PI, std::f64::consts::PI, <i32 as Bounded>::MAX, <i32>::MAX, Byte::BITS);
        "#,
    );
}

#[test]
fn a_function_may_start_with_a_capital() {
    check(
        r#"
        #[derive(Debug)] struct Mint { value: i32 }
        fn Mint(value: i32) -> Mint { Mint { value: value.rem_euclid(7) } }
        fn C(n: u64, k: u64) -> u64 { if k == 0 { 1 } else { C(n - 1, k - 1) * n / k } }
        use std::cmp::max as Max;
        show!(Mint(-1), [2].into_iter().fold(5, C), Max((1, 2), (3, 4)));
        "#,
    );
}

#[test]
fn a_number_keeps_its_own_limits_beside_a_traits() {
    check(
        r#"
        trait Bounded { const MAX: Self; fn own() -> Self; }
        impl Bounded for i32 { const MAX: i32 = 100; fn own() -> i32 { Self::MAX } }
        type T = i32;
        fn of_trait<T: Bounded>() -> T { T::MAX }
        show!(i32::own(), T::MAX, of_trait::<i32>());
        "#,
    );
}

#[test]
fn an_item_of_a_block_hides_a_variable_around_it() {
    check(
        r#"
        fn size<const N: usize>() -> usize { { const N: usize = 9; N } }
        let max = |a: i32, b: i32| a + b;
        { use std::cmp::max; show!(max(1, 2), size::<1>()); }
        "#,
    );
}

#[test]
fn a_glob_in_a_block_leaves_the_other_variables_alone() {
    check(
        r#"
        let (low, high) = (1, 2);
        { use std::cmp::*; show!(max(low, high)); }
        "#,
    );
}

#[test]
fn a_macros_variable_may_start_with_a_capital() {
    check(
        r#"
        macro_rules! doubled { ($value:expr) => {{ let N = 2; N * $value }} }
        let N = 10;
        show!(doubled!(N + 1));
        "#,
    );
}

#[test]
fn a_macros_variable_is_renamed_in_its_format_string() {
    check(
        r#"
        macro_rules! each { ($items:expr) => { for x in $items { println!("{x}"); } } }
        let x = vec![1, 2];
        each!(&x);
        "#,
    );
}

#[test]
fn a_macros_variable_is_renamed_without_the_field_of_its_name() {
    check(
        r#"
        #[derive(Debug)] struct Point { x: i32 }
        macro_rules! points { ($value:expr) => {{ let x = $value; [Point { x }, Point { x: x + 1 }] }} }
        let x = 7;
        show!(points!(x + 1));
        "#,
    );
}

#[test]
fn a_macro_may_bind_again_the_variable_that_it_means() {
    check(
        "
        let x = 1;
        macro_rules! next { () => {{ let x = x + 1; x * 10 }} }
        let x = 100;
        show!(next!(), x);
        ",
    );
}

#[test]
fn a_macros_variable_may_be_named_after_the_function_that_fills_it() {
    check(
        "
        macro_rules! gap { ($a:expr, $b:expr) => {{ let max = max($a, $b); max - min($a, $b) }} }
        let max = 7;
        show!(gap!(max, 2), max);
        ",
    );
}

#[test]
fn a_macro_means_a_function_behind_a_parameter() {
    check_program(
        "
        macro_rules! raise { ($place:expr, $to:expr) => { $place = max($place, $to) } }
        fn raised(mut max: i32) -> i32 { raise!(max, 5); max }
        fn main() { show!(raised(3), raised(8)); }
        ",
        "",
    );
}

#[test]
fn a_variant_may_have_the_name_of_a_type_that_is_renamed() {
    check(
        "
        struct Range { start: i32 }
        enum Query { Range(Range), All }
        for query in [Query::Range(Range { start: 1 }), Query::All] {
            if let Query::Range(range) = query { show!(range.start); }
        }
        ",
    );
}

#[test]
fn a_macro_of_mingws_is_avoided() {
    assert!(check("const HUGE: u32 = 7; show!(HUGE);").contains("HUGE_ = 7"));
}

#[test]
fn a_recursive_macro_makes_a_new_variable_at_each_level() {
    check(
        "
        macro_rules! all {
            ([$($name:ident $value:expr;)*]) => {{ $(let $name = $value;)* [$($name),*] }};
            ([$($done:tt)*] $first:expr $(, $rest:expr)*) => { all!([$($done)* x $first;] $($rest),*) };
        }
        let x = 7;
        show!(all!([] 1, x, 3));
        ",
    );
}

#[test]
fn a_recursive_macro_makes_a_new_parameter_at_each_level() {
    check(
        "
        macro_rules! flatten {
            ($pattern:pat => $tuple:expr) => { |$pattern| $tuple };
            ($pattern:pat => ($($part:tt)*), $_more:tt $($rest:tt)*) => {
                flatten!(($pattern, b) => ($($part)*, b) $($rest)*)
            };
        }
        show!(Some(((1, 2), 3)).map(flatten!(a => (a), second, third)));
        ",
    );
}

#[test]
fn a_renamed_variable_is_renamed_in_the_message_of_an_assertion() {
    check(
        r#"
        fn f() -> u8 { 1 }
        macro_rules! call { () => { f() } }
        let f = 2;
        assert!(call!() < f, "{f}");
        assert_eq!(format!("{{{}}}", 'f'), "{f}", "{f}");
        if f == 0 { unreachable!("{f}") }
        show!(f);
        "#,
    );
}
