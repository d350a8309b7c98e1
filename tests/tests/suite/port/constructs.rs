//! Snapshots of the C++ that each Rust construct becomes. The other modules test how that C++ behaves.

use insta::assert_snapshot;

use super::package;

/// Returns the translation of `code`, without the headers and `main`. `code` defines `f`, and `call` calls it.
fn translation(code: &str, call: &str) -> String {
    let derived = package(&format!("{code}\nfn main() {{ {call}; }}")).arena("port --no-check").ok().stdout.clone();
    let definitions = derived.split_once("\n\n").unwrap().1;
    definitions.split_once("\nint main()").unwrap().0.to_owned()
}

macro_rules! constructs {
    ($($name:ident: $call:literal, $code:literal;)*) => {$(
        #[test]
        fn $name() {
            assert_snapshot!(stringify!($name), translation($code, $call), $code);
        }
    )*};
}

constructs! {
    counted_loops: "f(3)", "fn f(n: usize) -> usize {
        let mut sum = 0;
        for i in 0..n { sum += i; }
        for i in (1..=n).rev() { sum ^= i; }
        for i in (0..n).step_by(2) { sum -= i; }
        sum
    }";
    labelled_jumps: "f(&vec![vec![1]])", "fn f(rows: &[Vec<i32>]) -> i32 {
        let mut clean = 0;
        'rows: for row in rows {
            for &cell in row {
                if cell < 0 { continue 'rows; }
            }
            clean += 1;
        }
        clean
    }";
    a_loop_with_a_value: "f(3)", "fn f(mut n: u64) -> u64 {
        let odd = loop {
            if n % 2 == 1 { break n; }
            n /= 2;
        };
        odd * odd
    }";
    a_stack_that_is_emptied: "f(vec![(1, 2)])", "fn f(mut stack: Vec<(usize, i64)>) -> i64 {
        let mut sum = 0;
        while let Some((count, value)) = stack.pop() {
            sum += value;
            if count > 0 { stack.push((count - 1, value)); }
        }
        sum
    }";
    a_test_of_the_last_element: "f(&mut vec![1], 1)", "fn f(stack: &mut Vec<i32>, next: i32) {
        if stack.last() == Some(&next) { stack.clear(); }
        while stack.last().is_some_and(|&top| top < next) { stack.pop(); }
    }";
    a_chain_of_adaptors: "f(&vec![1])", "fn f(prices: &[i64]) -> i64 {
        prices.iter().enumerate().filter(|(i, _)| i % 2 == 0).map(|(_, price)| price * price).sum()
    }";
    a_search: "f(&vec![1], 1)", "fn f(items: &[i32], least: i32) -> i32 {
        match items.iter().position(|&item| item >= least) {
            Some(at) => at as i32,
            None => -1,
        }
    }";
    zipped_and_collected: "f(&vec![1], &vec![2])", "fn f(a: &Vec<i32>, b: &Vec<i32>) -> Vec<i32> {
        a.iter().zip(b).map(|(x, y)| x - y).collect()
    }";
    the_length_of_a_string: "f(String::new())", "fn f(word: String) -> usize { word.len() + word.chars().count() }";
    a_struct_with_methods: "f()", "/// Counts.
    struct Tally { counts: Vec<u32> }
    impl Tally {
        fn new(size: usize) -> Self { Tally { counts: vec![0; size] } }
        fn add(&mut self, at: usize) { self.counts[at] += 1; }
        fn get(&self, at: usize) -> u32 { self.counts[at] }
    }
    fn f() -> u32 { let mut tally = Tally::new(2); tally.add(1); tally.get(1) }";
    a_getter_in_a_generic_struct: "f()", "struct Mod<const M: u32>(u32);
    impl<const M: u32> Mod<M> { fn val(&self) -> u32 { self.0 % M } }
    fn f() -> u32 { Mod::<7>(9).val() }";
    an_enum_with_data: "f(Shape::Square(1)); f(Shape::Dot)", "enum Shape { Dot, Square(i32) }
    fn f(shape: Shape) -> i32 {
        match shape {
            Shape::Square(side) if side > 0 => side * side,
            _ => 0,
        }
    }";
    a_derived_order: "f(&mut vec![])", "#[derive(PartialEq, Eq, PartialOrd, Ord)]
    struct Job { deadline: u32, reward: i64 }
    fn f(jobs: &mut Vec<Job>) { jobs.sort(); }";
    an_operator: "f(Point(1, 2))", "#[derive(Clone, Copy)]
    struct Point(i64, i64);
    impl std::ops::Add for Point {
        type Output = Point;
        fn add(self, other: Point) -> Point { Point(self.0 + other.0, self.1 + other.1) }
    }
    fn f(p: Point) -> Point { p + p }";
    a_question_mark: "f(&vec![1])", "fn f(items: &[i32]) -> Option<i32> { Some(items.first()? + items.get(5)?) }";
    slice_patterns: "f(&vec![1])", "fn f(items: &[i32]) -> i32 {
        match items {
            [] => 0,
            [only] => *only,
            [first, .., last] => first + last,
        }
    }";
    a_named_closure: "f(1)", "fn f(step: i32) -> i32 {
        let mut total = 0;
        let mut add = |times: i32| total += times * step;
        add(1);
        add(2);
        total
    }";
    a_returned_closure: "f(1)()", "fn f(mut now: i32) -> impl FnMut() -> i32 { move || { now += 1; now } }";
    a_generic_function: "f(1, 2); f(0.5, 1.5)", "fn f<T: PartialOrd>(a: T, b: T) -> T { if a < b { b } else { a } }";
    a_map_of_counts: "f(&vec![1])", "fn f(items: &[i32]) -> i32 {
        let mut counts = BTreeMap::new();
        for &item in items { *counts.entry(item).or_insert(0) += 1; }
        counts.get(&1).copied().unwrap_or(0)
    }";
    a_sort_by_key: "f(&mut vec![0], &vec![1])", "fn f(order: &mut Vec<usize>, weights: &Vec<i64>) {
        order.sort_by_key(|&i| weights[i]);
    }";
    moves: "f(vec![1], vec![])", "fn f(row: Vec<i32>, mut rows: Vec<Vec<i32>>) -> Vec<Vec<i32>> {
        rows.push(row.clone());
        rows.push(row);
        rows
    }";
    operands_that_interfere: "f(&mut 1)", "fn next(n: &mut i32) -> i32 { *n += 1; *n }
    fn f(n: &mut i32) -> i32 { next(n) - next(n) }";
    constants: "f(0)", "const STEPS: [i32; 2] = [1, -1];
    const MOD: i64 = 1_000_000_007;
    fn f(i: usize) -> i64 { STEPS[i] as i64 % MOD }";
    printing: "f(1, true)", r#"fn f(n: i32, is_last: bool) {
        println!("Case #{n}: {}", if is_last { "yes" } else { "no" });
    }"#;
}
