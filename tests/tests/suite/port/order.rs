//! Tests that the translation keeps Rust's left-to-right evaluation where C++ leaves the order unspecified.

use super::check;

#[test]
fn arguments_are_evaluated_in_order() {
    check(
        "
        fn next(counter: &mut i32) -> i32 { *counter += 1; *counter }
        fn digits(a: i32, b: i32, c: i32) -> i32 { a * 100 + b * 10 + c }
        let mut n = 0;
        show!(digits(next(&mut n), next(&mut n), next(&mut n)), digits(n, next(&mut n), n));
        ",
    );
}

#[test]
fn operands_are_evaluated_in_order() {
    check(
        "
        let mut stack = vec![1, 2, 30, 400];
        show!(stack.pop().unwrap() - stack.pop().unwrap());
        let mut x = 1;
        show!(x + { x *= 10; x } * x, x);
        ",
    );
}

#[test]
fn fields_are_evaluated_as_they_are_written() {
    check(
        "
        #[derive(Debug)] struct Pair { a: i32, b: i32 }
        let mut items = [1, 2].into_iter();
        show!(Pair { b: items.next().unwrap(), a: items.next().unwrap() });
        ",
    );
}

#[test]
fn a_value_is_made_before_its_place_is_found() {
    check(
        "
        fn grown(items: &mut Vec<usize>) -> usize { items.extend(0..100); items.len() }
        let (mut items, mut at) = (vec![0], 0);
        items[0] = grown(&mut items);
        items[1] += grown(&mut items);
        items[{ at += 1; at }] = { at += 2; at };
        show!(&items[..4], at);
        ",
    );
}

#[test]
fn an_entry_is_not_made_before_its_value() {
    check(
        r#"
        let mut ids = HashMap::new();
        for word in ["a", "b", "a", "c"] {
            let next = ids.len();
            show!(*ids.entry(word).or_insert(next));
            ids.insert(word, ids.len());
        }
        show!(ids["a"], ids["b"], ids["c"]);
        "#,
    );
}

#[test]
fn a_skipped_operand_has_no_effects() {
    check(
        "
        let (mut calls, items) = (0, vec![5]);
        for at in 0..2 {
            show!(at < items.len() && { calls += 1; items[at] == 5 }, at == 1 || { calls += 10; false });
        }
        show!(calls);
        ",
    );
}

#[test]
fn an_unneeded_default_is_still_evaluated() {
    check(
        "
        fn noted(n: i32) -> i32 { show!(n); n }
        show!(Some(1).unwrap_or(noted(2)), Some(3).unwrap_or_else(|| noted(4)), false.then_some(noted(5)));
        ",
    );
}

#[test]
fn arguments_are_evaluated_before_any_is_printed() {
    check(
        r#"
        fn noted(n: i32) -> i32 { print!("<{n}>"); n }
        println!("a {} b {} {0}", noted(1), noted(2));
        "#,
    );
}

#[test]
fn calls_that_share_a_static_keep_their_order() {
    check(
        "
        static mut CLOCK: u32 = 0;
        fn tick(depth: u32) -> u32 {
            if depth > 0 { return tick(depth - 1) * 2 + tick(depth - 1); }
            unsafe { CLOCK += 1; CLOCK }
        }
        show!(tick(3), unsafe { CLOCK } + tick(0));
        ",
    );
}

#[test]
fn a_range_keeps_the_end_that_it_began_with() {
    check(
        "
        let mut items = vec![1, 2];
        for at in 0..items.len() { items.push(at); }
        let mut n = 3;
        for _ in 0..n { n += 1; }
        show!(items, n);
        ",
    );
}

#[test]
fn a_tuple_is_assigned_all_at_once() {
    check(
        "
        let (mut a, mut b, mut items) = (1, 2, [0, 1, 2]);
        (a, b) = (b, a + b);
        (items[0], _, items[2]) = (items[2], a, items[0]);
        [a, b] = [b, a];
        show!(a, b, items);
        ",
    );
}

#[test]
fn a_receiver_is_read_before_the_arguments_change_it() {
    check(
        "
        let mut x = 5i32;
        show!(x.max({ x = 1; 2 }), x.pow({ x = 3; 2 }), x);
        ",
    );
}

#[test]
fn a_loop_condition_is_evaluated_each_round() {
    check(
        "
        let (mut n, mut items) = (0, vec![3, 2, 1]);
        while { n += 1; n < 9 } && items.pop().is_some_and(|item| item < 3) {
            if n == 1 { continue; }
            show!(n);
        }
        show!(n, items);
        ",
    );
}

#[test]
fn the_argument_of_an_options_max_runs_once() {
    check(
        r#"
        fn noted(n: i32) -> Option<i32> { show!(n); Some(n) }
        let mut best = None;
        for n in [1, 0] { best = best.max(noted(n)); }
        show!(best);
        "#,
    );
}

#[test]
fn the_key_of_the_second_operand_is_made_first() {
    check(
        r#"
        show!(max_by_key(1, 2, |n| show!(n)), min_by_key(1, 2, |n| show!(n)));
        "#,
    );
}

#[test]
fn a_slice_keeps_its_length_when_its_vector_grows() {
    check(
        r#"
        let mut items = vec![1, 2];
        let slice = &items[..];
        for i in 0..slice.len() { if items.len() < 9 { items.push(i); } }
        show!(items);
        "#,
    );
}

#[test]
fn leaked_memory_is_read_in_order() {
    check(
        r#"
        let pair: &mut [i32] = vec![1, 2].leak();
        (pair[0], pair[1]) = (pair[1], pair[0]);
        let numbers = Box::leak(Box::new(1..9));
        show!(pair, numbers.next().unwrap() - numbers.next().unwrap());
        "#,
    );
}

#[test]
fn an_update_of_a_type_parameter_finds_its_place_first() {
    check(
        r#"
        fn log<T>(id: i32, value: T) -> T { show!(id); value }
        fn add<T: std::ops::AddAssign>(items: &mut [T], counts: &mut [i32], value: T) {
            items[log(1, 0)] += log(2, value);
            counts[log(3, 0)] += log(4, 1);
        }
        add(&mut [1], &mut [0], 2);
        "#,
    );
}

#[test]
fn a_function_pointer_is_read_before_its_arguments() {
    check(
        "
        struct Machine { step: fn(i32) -> i32 }
        impl Machine { fn switched(&mut self) -> i32 { self.step = |x| x * 100; 5 } }
        let mut machine = Machine { step: |x| x + 1 };
        show!((machine.step)(machine.switched()), (machine.step)(1));
        ",
    );
}

#[test]
fn a_reference_to_a_closure_is_read_before_its_arguments() {
    check(
        "
        let (one, two) = (1, 2);
        let (add, double) = (|x: i32| x + one, |x: i32| x * two);
        let mut step: &dyn Fn(i32) -> i32 = &add;
        show!(step({ step = &double; 5 }), step(5));
        ",
    );
}

#[test]
fn a_slice_that_is_looked_up_as_a_key_is_evaluated_once() {
    check(
        "
        fn next<'a>(list: &'a [i32], calls: &mut usize) -> &'a [i32] { *calls += 1; &list[*calls - 1..*calls] }
        let (list, mut calls) = (vec![1, 2, 3, 4, 5, 6, 7, 8], 0);
        let (mut set, map) = (BTreeSet::from([vec![1], vec![2]]), HashMap::from([(vec![3], 9)]));
        let found = set.contains(next(&list, &mut calls));
        let removed = set.remove(next(&list, &mut calls));
        let value = map[next(&list, &mut calls)];
        show!(found, removed, value, calls);
        ",
    );
}
