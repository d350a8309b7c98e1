//! Tests of translating closures, and functions that are used as values.

use super::check;

#[test]
fn a_closure_changes_what_it_borrows() {
    check(
        "
        let (mut count, mut log) = (0, Vec::new());
        let mut note = |n: i32| { count += n; log.push(count); count };
        show!(note(1) * 10 + note(2));
        show!(count, log);
        ",
    );
}

#[test]
fn a_move_closure_has_its_own_copy() {
    check(
        "
        let mut n = 1;
        let mut next = move || { n += 1; n };
        n += 100;
        show!(next(), next(), n);
        ",
    );
}

#[test]
fn a_closure_sees_the_variable_that_was_in_scope() {
    check(
        "
        let n = 1;
        let (add, lazy) = (|by: i32| n + by, (0..2).map(|by| n + by));
        let n = 50;
        show!(add(n), lazy.collect::<Vec<_>>());
        ",
    );
}

#[test]
fn a_closure_may_be_returned() {
    check(
        r#"
        fn counter(step: i32, name: String) -> impl FnMut() -> String {
            let mut count = 0;
            move || { count += step; format!("{name}{count}") }
        }
        let (mut a, mut b) = (counter(1, "a".into()), counter(5, "b".into()));
        show!(a(), b(), a());
        "#,
    );
}

#[test]
fn a_closure_may_be_stored() {
    check(
        "
        struct Folder<F> { join: F, start: i32 }
        impl<F: Fn(i32, i32) -> i32> Folder<F> { fn of(&self, n: i32) -> i32 { (1..n).fold(self.start, &self.join) } }
        let bonus = 2;
        let rules: Vec<Box<dyn Fn(i32) -> i32>> = vec![Box::new(|n| n + 1), Box::new(move |n| n * bonus)];
        show!(Folder { join: |a, b| a * b + bonus, start: 1 }.of(4), rules.iter().fold(1, |n, rule| rule(n)));
        ",
    );
}

#[test]
fn a_function_is_a_value() {
    check(
        r#"
        fn double(n: i32) -> i32 { n * 2 }
        let table: [(char, fn(i32) -> i32); 2] = [('d', double), ('a', i32::abs)];
        for (name, function) in table { show!(name, function(-3)); }
        show!([1, 2].map(double).map(Some), ["a"].into_iter().map(String::from).collect::<Vec<_>>());
        "#,
    );
}

#[test]
fn a_callback_may_be_passed_down_a_recursion() {
    check(
        "
        fn walk(depth: u32, visit: &mut impl FnMut(u32)) { if depth > 0 { walk(depth - 1, visit); visit(depth); } }
        fn nest(depth: u32, then: &dyn Fn(u32) -> u32) -> u32 {
            if depth == 0 { then(0) } else { nest(depth - 1, &|n| then(n * 10 + depth)) }
        }
        let mut seen = Vec::new();
        walk(3, &mut |depth| seen.push(depth));
        show!(seen, nest(3, &|n| n));
        ",
    );
}

#[test]
fn a_return_leaves_only_its_closure() {
    check(
        "
        let half = |n: i32| -> Option<i32> { if n < 0 { return None; } Some(n.checked_sub(1)? / 2) };
        let kept: Vec<_> = (-1..4).filter(|&n| { if n == 2 { return false; } true }).filter_map(half).collect();
        show!(kept);
        ",
    );
}

#[test]
fn a_closure_may_capture_the_parts_of_a_tuple() {
    check(
        "
        for (low, high) in [(1, 3), (2, 2)] {
            let mut items = vec![3, 1, 2];
            items.sort_by_key(|item| (*item < low, item % high));
            show!(items);
        }
        ",
    );
}

#[test]
fn a_constructor_is_a_function() {
    check(
        "
        #[derive(Debug)] struct Id(u8);
        show!([1, 2].map(Id), (1..3).map(Reverse).max(), Some(3).map(Id));
        ",
    );
}

#[test]
fn a_function_pointer_may_be_borrowed_as_dyn() {
    check(
        r#"
        fn double(n: i32) -> i32 { n * 2 }
        let lent: &dyn Fn(i32) -> i32 = &(double as fn(i32) -> i32);
        show!(lent(2));
        "#,
    );
}

#[test]
fn a_constant_may_borrow_function_pointers() {
    check(
        r#"
        fn double(n: i32) -> i32 { n * 2 }
        const ALL: &[fn(i32) -> i32] = &[double as fn(i32) -> i32];
        const ONE: &fn(i32) -> i32 = &(double as fn(i32) -> i32);
        show!(ALL[0](2), ONE(3));
        "#,
    );
}

#[test]
fn a_closure_at_the_end_of_a_block_takes_the_expected_signature() {
    check(
        r#"
        show!(["ab"].iter().map({ let more = 1; move |word| word.len() + more }).sum::<usize>());
        "#,
    );
}

#[test]
fn a_borrowed_closure_lasts_as_long_as_the_struct_that_holds_it() {
    check(
        r#"
        struct Recursive<'a> { call: &'a dyn Fn(&Recursive, u64) -> u64 }
        let modulus = 7;
        let factorial = Recursive { call: &|me, n| if n == 0 { 1 } else { n * (me.call)(me, n - 1) % modulus } };
        let step: &dyn Fn(u64) -> u64 = if modulus > 1 { &|n| n + modulus } else { &|n| n };
        show!((factorial.call)(&factorial, step(0) - 2));
        "#,
    );
}

/// GCC 7 would copy a boxed closure that is passed with `std::ref`, and lose the change to its state.
#[test]
fn a_boxed_closure_is_borrowed_without_ref() {
    let derived = check(
        "
        fn call(step: &mut dyn FnMut() -> i32) -> i32 { step() }
        let mut n = 0;
        let mut step: Box<dyn FnMut() -> i32> = Box::new(move || { n += 1; n });
        show!(call(&mut step), call(&mut step));
        ",
    );
    assert!(derived.contains("borrowed(step)") && !derived.contains("ref("), "{derived}");
}

#[test]
fn a_closure_in_a_container_is_called_where_it_is() {
    check(
        r#"
        fn counter(mut n: i32) -> impl FnMut() -> i32 { move || { n += 1; n } }
        let mut queue = VecDeque::from([counter(0)]);
        queue.front_mut().unwrap()();
        show!(queue[0]());
        "#,
    );
}

#[test]
fn a_boxed_closure_may_be_boxed_again() {
    check(
        "
        fn wrapped(f: impl Fn(i32) -> i32 + 'static) -> Box<dyn Fn(i32) -> i32> { Box::new(f) }
        show!(wrapped(wrapped(|x| x + 1))(1));
        ",
    );
}

#[test]
fn a_pointer_to_a_function_may_be_boxed_as_a_closure() {
    check(
        "
        let (pointer, mut count): (fn() -> i32, _) = (|| 7, 0);
        let mut counter = || { count += 1; count };
        let mut all: Vec<Box<dyn FnMut() -> i32>> = vec![Box::new(pointer), Box::new(&pointer), Box::new(&mut counter)];
        for f in &mut all { show!(f(), f()); }
        drop(all);
        show!(count);
        ",
    );
}

#[test]
fn a_variable_may_be_named_only_by_a_panics_message() {
    check(
        r#"
        let list = vec![1]; show!(list.first().unwrap_or_else(|| panic!("{}", list.len())));
        "#,
    );
}

#[test]
fn a_boxed_closure_learns_its_parameter_from_the_box() {
    check(
        "
        let length: Box<dyn Fn(&[u8]) -> usize> = Box::new(|list| list.len());
        let tests: Vec<Box<dyn Fn(i32) -> bool>> = vec![Box::new(|n| n.pow(2) > 3), Box::new(|n| n.abs() < 9)];
        show!(length(&[1, 2]), tests.iter().all(|test| test(-2)));
        ",
    );
}

#[test]
fn a_lambda_with_a_goto_may_be_called_with_constants() {
    check(
        "
        let first_pair = |least: u8| {
            let mut found = None;
            if least > 0 {
                'search: for a in 0..4 { for b in 0..4 { if a + b > least { found = Some(a + b); break 'search; } } }
                found = found.map(|n| n + 1);
            }
            found
        };
        let (low, high) = (first_pair(2), first_pair(4));
        show!(low, high);
        ",
    );
}
