//! Tests that the translation reads like C++ that a contestant would write.

use insta::assert_snapshot;

use super::{check, check_program};

#[test]
fn a_chain_of_iterators_is_a_plain_loop_with_the_users_names_and_comments() {
    let program = r"
/// How many can be bought.
fn solve(prices: &[i32], budget: i64) -> i32 {
    let mut sorted = prices.to_vec();
    sorted.sort();
    let mut spent = 0;
    // Cheapest first.
    for (bought, &price) in sorted.iter().enumerate() {
        spent += price as i64; // It cannot overflow.
        if spent > budget {
            return bought as i32;
        }
    }
    sorted.len() as i32
}

fn main() {
    let prices: Vec<i32> = (1..9).filter(|n| n % 2 == 1).map(|n| n * n).collect();
    show!(solve(&prices, 30));
}";
    assert_snapshot!("shop", check_program(program, ""));
}

#[test]
fn a_program_that_needs_no_helper_has_none() {
    assert!(!check("let items = vec![2, 1]; show!(items[0] + items[1]);").contains("template"));
}

#[test]
fn a_helper_has_only_the_members_that_are_used() {
    let derived =
        check("let (low, high) = (1u8, std::hint::black_box(255)); for n in (low..=high).step_by(99) { show!(n); }");
    assert!(derived.contains("step_by") && !derived.contains("rev()"), "{derived}");
}

#[test]
fn a_jump_out_of_one_loop_needs_no_goto() {
    let derived = check("for n in 0..9 { if n == 1 { continue; } if (2..n).any(|m| n % m == 0) { break; } show!(n); }");
    assert!(!derived.contains("goto"), "{derived}");
}

#[test]
fn a_long_line_is_wrapped() {
    let derived = check(&format!("show!([{}].len());", "1_000_000_007, ".repeat(40)));
    assert!(derived.lines().all(|line| line.len() <= 120), "{derived}");
}

#[test]
fn a_closure_is_moved_at_its_last_use() {
    let derived = check(
        "fn call(f: impl Fn() -> usize) -> usize { f() }
        let items = vec![1; 9];
        let size = move || items.len();
        show!(size(), call(size));",
    );
    assert!(derived.contains("call(move(size"), "{derived}");
}

#[test]
fn a_struct_that_holds_a_closure_is_moved() {
    let derived = check(
        "
        struct Holder<F>(F);
        fn pass<F: Fn(usize) -> usize>(holder: Holder<F>) -> Holder<F> { show!(holder.0(0)); holder }
        let table = vec![1usize; 9];
        let mut holder = Holder(move |i: usize| table[i]);
        for _ in 0..2 { holder = pass(holder); }
        ",
    );
    assert!(derived.contains("holder = pass(move(holder));"), "{derived}");
}

#[test]
fn a_table_of_functions_is_not_copied_for_a_call() {
    let derived = check("static STEPS: [fn(i32) -> i32; 2] = [|x| x + 1, |x| x * 2]; show!(STEPS[1](4));");
    assert!(derived.contains("STEPS[1](4)"), "{derived}");
}

#[test]
fn a_method_that_consumes_its_object_frees_it() {
    let derived = check(
        "
        struct Table(Vec<i32>);
        impl Table { fn total(self) -> usize { self.0.len() } }
        let table = Table(vec![1; 9]);
        show!(vec![0; table.total()]);
        ",
    );
    assert!(derived.contains("table = Table{};"), "{derived}");
}

#[test]
fn a_deque_in_a_recursive_function_is_small() {
    let cpp = check(
        "fn depth(n: u32) -> usize {
            let queue = VecDeque::from([n]);
            if n > 0 { depth(n - 1) + queue.len() } else { 0 }
        }
        show!(depth(3));",
    );
    assert!(cpp.contains("Deque<unsigned> queue"), "{cpp}");
}

#[test]
fn the_items_of_a_hash_table_are_counted_without_a_loop() {
    let cpp = check("let seen = HashSet::from([1, 2]); show!(seen.iter().count());");
    assert!(cpp.contains("seen.size()"), "{cpp}");
}

#[test]
fn a_closure_that_is_replaced_is_moved() {
    let cpp = check(
        "fn pass<F: Fn(usize) -> u8>(f: F) -> F { show!(0); f }
        let table = vec![1, 2];
        let mut look = pass(move |i| table[i]);
        for i in 0..2 { look = pass(look); show!(look(i)); }",
    );
    assert!(cpp.contains("pass(move(look))"), "{cpp}");
}

#[test]
fn a_recursive_formatter_writes_to_one_text() {
    let cpp = check(
        r#"struct List(u8, Option<Box<List>>);
        impl std::fmt::Display for List {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                match &self.1 { Some(rest) => write!(f, "{:>2} ({rest})", self.0), None => write!(f, "{}", self.0) }
            }
        }
        println!("{}", List(1, Some(Box::new(List(2, None)))));"#,
    );
    assert!(cpp.contains("fmt(f)"), "{cpp}");
}

#[test]
fn a_loop_over_part_of_a_list_indexes_the_list() {
    let derived = check("let list = vec![3, 1, 2]; for i in 0..3 { for &n in &list[..i] { show!(n > list[i]) } }");
    assert!(derived.contains(" < i; ") && !derived.contains("subslice"), "{derived}");
}
