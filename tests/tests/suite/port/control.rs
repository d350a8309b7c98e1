//! Tests of translating blocks that have values, loops and jumps.

use super::check;

#[test]
fn a_label_leaves_or_continues_an_outer_loop() {
    check(
        r#"
        'rows: for row in 0..5 {
            for column in 0..5 {
                if column > row { continue 'rows; }
                if row == 3 { break 'rows; }
                let product = row * column;
                show!(product);
            }
            show!("never");
        }
        "#,
    );
}

#[test]
fn loops_and_blocks_give_values() {
    check(
        r#"
        let mut n = 0;
        let found = loop { n += 1; if n * n > 50 { break vec![n]; } };
        let sign = 'sign: { if n < 0 { break 'sign "minus"; } let half = n / 2; if half > 9 { "big" } else { "plus" } };
        show!(found, sign);
        "#,
    );
}

#[test]
fn a_jump_may_stand_inside_an_expression() {
    check(
        "
        fn total(items: &[i32]) -> i32 {
            let mut sum = 0;
            for &item in items {
                sum += 1 + match item { 0 => continue, 9 => break, ..0 => return -sum, other => other };
            }
            sum
        }
        show!(total(&[1, 0, 2, 9, 5]), total(&[4, -1]));
        ",
    );
}

#[test]
fn a_question_mark_returns_none() {
    check(
        "
        fn ratio(items: &[i32]) -> Option<i32> { Some(items.first()?.checked_div(*items.get(1)?)? + 1) }
        show!(ratio(&[]), ratio(&[1]), ratio(&[1, 0]), ratio(&[8, 2]));
        ",
    );
}

#[test]
fn a_question_mark_converts_its_error() {
    check(
        r#"
        #[derive(Debug)] enum Fault { Odd(i32), Text }
        impl From<i32> for Fault { fn from(n: i32) -> Self { Self::Odd(n) } }
        fn half(n: i32) -> Result<i32, i32> { if n % 2 == 0 { Ok(n / 2) } else { Err(n) } }
        fn quarter(text: &str) -> Result<i32, Fault> { Ok(half(half(text.parse().map_err(|_| Fault::Text)?)?)?) }
        show!(quarter("8"), quarter("6"), quarter("x"));
        "#,
    );
}

#[test]
fn a_variable_may_be_set_later() {
    check(
        r#"
        for n in 0..3 {
            let (name, size);
            if n == 0 { name = String::from("zero"); size = 0; } else { size = n; name = "x".repeat(size); }
            show!(name, size);
        }
        "#,
    );
}

#[test]
fn conditions_chain_with_let() {
    check(
        r#"
        for pair in [(Some(1), Some(2)), (Some(3), Some(2)), (None, Some(1))] {
            if let Some(a) = pair.0 && let Some(b) = pair.1 && a < b { show!(a + b); } else { show!("no"); }
        }
        "#,
    );
}

#[test]
fn a_function_may_never_return() {
    check(
        r#"
        fn finish(n: i32) -> ! { show!(n); std::process::exit(3) }
        let n = match "x".parse::<i32>() { Ok(n) => n, Err(_) => finish(7) };
        show!(n);
        "#,
    );
}

#[test]
fn functions_may_call_each_other() {
    check(
        "
        fn is_even(n: u32) -> bool { n == 0 || is_odd(n - 1) }
        fn is_odd(n: u32) -> bool { n != 0 && is_even(n - 1) }
        show!(is_even(10), is_odd(10));
        ",
    );
}

#[test]
fn a_search_that_ends_a_function_returns_from_its_loop() {
    check(
        "
        fn first_even(items: &[i32]) -> Option<usize> { items.iter().position(|item| item % 2 == 0) }
        fn is_rising(items: &[i32]) -> bool { !items.windows(2).any(|pair| pair[0] >= pair[1]) }
        fn doubled(items: &[i32]) -> i32 {
            if let Some(big) = items.iter().copied().find(|&item| item > 2) { return big * 2; }
            -1
        }
        for items in [&[1, 3, 4][..], &[1, 1], &[]] { show!(first_even(items), is_rising(items), doubled(items)); }
        ",
    );
}

#[test]
fn a_condition_on_the_build_is_decided() {
    check(
        r#"
        if cfg!(debug_assertions) { show!("debug"); } else { show!("release"); }
        debug_assert!(false);
        "#,
    );
}

#[test]
fn a_statement_may_be_empty() {
    check(
        "
        let n = 1;;
        if n > 0 { show!(n); };;
        ",
    );
}

#[test]
fn what_comes_before_a_jump_out_of_a_value_still_runs() {
    check(
        r#"
        struct Point { x: i32, y: i32 }
        fn log(n: i32) -> i32 { show!(n); n }
        fn add(a: i32, b: i32) -> i32 { a + b }
        fn of_struct() { let _ = Point { y: log(1), x: { if true { return; } 0 } }; }
        fn of_update() { let _ = Point { y: log(2), ..{ if true { return; } Point { x: 0, y: 0 } } }; }
        fn of_array() { let _ = [log(3), { if true { return; } 0 }]; }
        fn of_vector() { let _ = vec![log(4); { if true { return; } 0 }]; }
        fn of_tuple() { let _ = Some((log(5), { if true { return; } 0 })); }
        fn of_call() { add(log(6), { if true { return; } 0 }); }
        fn of_method() { log(7).max({ if true { return; } 0 }); }
        fn of_sum() { let _ = log(8) + { if true { return; } 0 }; }
        fn of_range() { let _ = log(9)..{ if true { return; } 0 }; }
        fn of_cast() { let _ = { log(10); if true { return; } true } as u8; }
        of_cast();
        (of_struct(), of_update(), of_array(), of_vector(), of_tuple(), of_call(), of_method(), of_sum(), of_range());
        "#,
    );
}

#[test]
fn a_constant_block_runs_its_loops_and_branches() {
    check(
        r#"
        const fn double(n: u32) -> u32 { 2 * n }
        const fn rows() -> [Vec<i32>; 2] { [const { if 1 > 2 { panic!() } Vec::new() }; 2] }
        fn table() -> &'static [u32] { &const { [double(1), double(2)] } }
        show!(const { let mut k = 0u32; while k < 3 { k += 1 } k }, const { if 5u8 > 3 { 1 } else { 2 } }, rows(), table());
        "#,
    );
}

#[test]
fn a_keyword_may_touch_what_follows_it() {
    check(
        "
        let mut i = 0;
        while{ i += 1; i < 3 }{}
        for x in[i, 5]{ show!(x); }
        ",
    );
}

#[test]
fn a_cfg_is_decided_as_in_a_release_build() {
    check(
        "
        enum Kind { A, #[cfg(debug_assertions)] B, C }
        #[allow(unused)] #[cfg(debug_assertions)] show!(1);
        show!(Kind::C as i32);
        ",
    );
}

#[test]
fn an_operand_after_a_constant_that_decides_is_left_out() {
    check(
        "
        const DEBUG: bool = false;
        let list = vec![1];
        let is_checked = DEBUG && Vec::<u8>::new().is_empty();
        if !list.is_empty() && DEBUG && (String::new().is_empty() || list[0] > 0) { show!(0); }
        show!(is_checked, list.is_empty() || (!DEBUG || BTreeSet::<u8>::new().is_empty()));
        ",
    );
}

#[test]
fn a_constant_function_with_lazy_operators_gives_a_length() {
    check(
        "
        const fn length(n: usize) -> usize { (n > 0 && n < 9) as usize + 2 * (n == 0 || n == 7) as usize }
        show!([0u8; length(5)], [0u8; length(7)]);
        ",
    );
}
