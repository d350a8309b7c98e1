//! Tests of iterators that yield more items after a `None`. Each adaptor must call its source just as Rust's does.

use super::check;

/// Checks `nth(n)` of the iterator `chain`, and the calls after it. The expression `chain` may use `source()` and a
/// count `k`. `source()` yields `None` at each subset of its first five positions in turn, and `k` and `n` each range
/// over 0 to 3 and `usize::MAX`.
fn check_nth(chain: &str) {
    check(&format!(
        "
        let counts = [0, 1, 2, 3, usize::MAX];
        for gaps in 0..32u64 {{
            let source = || (0..12u64).map_while(move |place| (gaps >> place & 1 == 0).then_some(place));
            for k in counts {{
                for n in counts {{
                    let mut it = {chain};
                    show!(it.nth(n), it.next(), it.nth(n), it.next());
                }}
            }}
        }}
        "
    ));
}

#[test]
fn nth_of_step_by_goes_on_past_a_missing_first_item() {
    check_nth("source().step_by(k.clamp(1, 5))");
}

#[test]
fn nth_of_skip_calls_nth_of_its_source_once() {
    check_nth("source().step_by(2).skip(k)");
}

#[test]
fn a_skip_that_a_chain_cuts_short_goes_on_later() {
    check_nth("source().skip(k).chain(20..23)");
}

#[test]
fn a_chain_passes_the_rest_of_nth_to_its_second_side() {
    check_nth("(20..21).chain(source().take(k))");
}

#[test]
fn a_loop_over_a_skip_starts_with_one_call_of_nth() {
    check(
        "
        let source = (0..9).map_while(|place| (place > 0).then_some(place));
        for item in source.step_by(2).skip(1) { show!(item); }
        ",
    );
}

#[test]
fn nth_of_zero_reaches_a_skip_under_flatten() {
    check_nth("std::iter::once(source().skip(k)).flatten()");
}

#[test]
fn nth_of_step_by_takes_its_first_item_with_next() {
    check_nth("source().skip(k).chain(20..23).step_by(2)");
}
