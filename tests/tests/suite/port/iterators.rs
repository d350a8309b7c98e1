//! Tests of translating chains of iterators, which become loops.

use super::check;

#[test]
fn a_chain_is_lazy() {
    check(
        "
        let found = (1..).inspect(|n| show!(n)).map(|n| n * n).filter(|n| n % 2 == 0).take(2).last();
        show!(found);
        ",
    );
}

#[test]
fn ties_go_as_in_rust() {
    check(
        "
        let items = [(1, 'a'), (2, 'b'), (1, 'c'), (2, 'd')];
        show!(items.iter().max_by_key(|item| item.0), items.iter().min_by_key(|item| item.0));
        show!(items.iter().max_by(|a, b| a.0.cmp(&b.0)), items.iter().min_by(|a, b| a.0.cmp(&b.0)));
        ",
    );
}

#[test]
fn a_range_may_reach_the_limits_of_its_type() {
    check(
        "
        fn span(a: u8, b: u8) { show!((a..=b).count(), (a..=b).rev().last(), (a..b).step_by(200).last()); }
        span(0, 255);
        span(250, 255);
        span(9, 3);
        for n in (i32::MIN..=i32::MIN + 1).rev() { show!(n); }
        ",
    );
}

#[test]
fn steps_may_go_backwards() {
    check(
        "
        fn walk(n: usize) {
            show!((0..=n).rev().step_by(2).collect::<Vec<_>>(), (0..n).step_by(3).rev().collect::<Vec<_>>());
            show!((0..n).rev().step_by(2).collect::<Vec<_>>(), (0..=n as u8).step_by(2).rev().collect::<Vec<_>>());
        }
        for n in [0, 1, 7] { walk(n); }
        ",
    );
}

#[test]
fn the_first_of_a_range_from_zero_draws_no_warning() {
    check(
        "
        fn first(n: usize) { show!((0..=n % 9).next(), (0..=n % 9).min(), (0..=n % 9).cycle().nth(4)); }
        first(2);
        ",
    );
}

#[test]
fn adaptors_that_count_compose() {
    check(
        "
        let items = [10, 20, 30, 40, 50];
        show!(items.iter().enumerate().skip(1).rev().take(2).collect::<Vec<_>>());
        show!(items.iter().rev().enumerate().step_by(2).skip(9).count(), items.iter().skip(9).rev().next());
        show!(items.iter().zip(items.iter().skip(3)).rev().collect::<Vec<_>>());
        ",
    );
}

#[test]
fn an_iterator_goes_on_where_it_stopped() {
    check(
        "
        let mut numbers = (1..20).filter(|n| n % 3 != 0);
        show!(numbers.by_ref().take_while(|&n| n < 5).sum::<i32>(), numbers.next(), numbers.nth(1));
        for n in &mut numbers { if n > 12 { break; } }
        show!(numbers.next_back(), numbers.clone().count(), numbers.collect::<Vec<_>>());
        ",
    );
}

#[test]
fn peeking_takes_nothing() {
    check(
        r#"
        let mut chars = "12+x".chars().map(|c| { show!(c); c }).peekable();
        let mut number = 0;
        while let Some(n) = chars.peek().and_then(|c| c.to_digit(10)) { number = number * 10 + n; chars.next(); }
        show!(number, chars.next_if_eq(&'-'), chars.next_if(|&c| c == '+'), chars.last());
        "#,
    );
}

#[test]
fn nested_iterators_are_flattened() {
    check(
        "
        let rows = vec![vec![1, 2], vec![], vec![3]];
        let mut cells = rows.iter().enumerate().flat_map(|(at, row)| row.iter().map(move |cell| (at, cell)));
        show!(cells.next(), cells.collect::<Vec<_>>(), rows.iter().flatten().rev().position(|&cell| cell == 2));
        ",
    );
}

#[test]
fn a_zip_asks_its_first_side_first() {
    check(
        r#"
        let mut left = 0..5;
        show!(left.by_ref().zip("ab".chars()).count(), left.next());
        "#,
    );
}

#[test]
fn stateful_adaptors_keep_their_state() {
    check(
        "
        let sums = [3, 1, 4, 1, 5].iter().scan(0, |sum, n| { *sum += n; (*sum < 10).then_some(*sum) });
        show!(sums.skip_while(|&sum| sum < 4).chain([0]).collect::<Vec<_>>());
        let halves = std::iter::successors(Some(40), |n| (n % 2 == 0).then(|| n / 2));
        show!(halves.map_while(|n| 9i32.checked_rem(n)).last());
        ",
    );
}

#[test]
fn collecting_stops_at_a_failure() {
    check(
        r#"
        let parsed = |text: &str| text.split(' ').inspect(|word| show!(word)).map(|word| word.parse().ok()).collect();
        let (good, bad): (Option<Vec<u8>>, Option<Vec<u8>>) = (parsed("1 2"), parsed("1 x 3"));
        show!(good, bad, (1..20u8).try_fold(1u8, |product, n| product.checked_mul(n)));
        "#,
    );
}

#[test]
fn items_may_be_parted() {
    check(
        "
        let (numbers, letters): (Vec<i32>, String) = [(1, 'a'), (2, 'b')].into_iter().unzip();
        let (even, odd): (Vec<i32>, Vec<i32>) = numbers.iter().partition(|&&n| n % 2 == 0);
        show!(letters, even, odd);
        ",
    );
}

#[test]
fn slices_are_cut_into_parts() {
    check(
        "
        let mut items = [1, 1, 2, 0, 3];
        for chunk in items.chunks_mut(2) { chunk.reverse(); }
        show!(items.windows(3).collect::<Vec<_>>(), items.windows(9).count(), items.rchunks(2).collect::<Vec<_>>());
        show!(items.split(|&n| n == 0).collect::<Vec<_>>(), items.chunk_by(|a, b| a == b).map(<[_]>::len).max());
        ",
    );
}

#[test]
fn an_iterator_may_be_passed_and_returned() {
    check(
        "
        fn around(at: usize, size: usize) -> impl Iterator<Item = usize> {
            [at.wrapping_sub(1), at + 1].into_iter().filter(move |&near| near < size)
        }
        fn total(items: impl IntoIterator<Item = usize>) -> usize { items.into_iter().sum() }
        show!(total(around(0, 3)), total(around(1, 3).chain(around(2, 3))), total(vec![4]));
        ",
    );
}

#[test]
fn an_iterator_may_be_the_users() {
    check(
        "
        struct Bits(u32);
        impl Iterator for Bits {
            type Item = u32;
            fn next(&mut self) -> Option<u32> {
                let bit = (self.0 > 0).then(|| self.0.trailing_zeros())?;
                self.0 ^= 1 << bit;
                Some(bit)
            }
        }
        for (at, bit) in Bits(0b10110).enumerate() { show!(at, bit); }
        show!(Bits(7).map(|bit| bit * 2).max());
        ",
    );
}

#[test]
fn iterators_compare_item_by_item() {
    check(
        r#"
        show!("aba".chars().eq("aba".chars().rev()), (1..3).lt(1..4), [2].iter().cmp([1, 5].iter()));
        "#,
    );
}

#[test]
fn an_empty_iterator_has_no_best() {
    check(
        "
        let none: Vec<i64> = Vec::new();
        show!(none.iter().max(), none.iter().product::<i64>(), none.iter().reduce(max), none.iter().all(|_| false));
        ",
    );
}

#[test]
fn a_reversal_runs_the_effects_that_rust_does() {
    check(
        r#"
        show!((0..4).map(|n| show!(n)).skip(1).rev().count(), (0..4).map(|n| show!(n)).take(2).rev().count());
        "#,
    );
}

#[test]
fn an_adaptor_may_never_be_asked_for_an_item() {
    check(
        r#"
        let unused = [1].into_iter().flat_map(|n| vec![n]).map(|n| n + 1);
        show!(vec![1, 2].iter().map(|n| n.to_string()).len());
        "#,
    );
}

#[test]
fn a_returned_iterator_owns_its_set() {
    check(
        r#"
        fn ascending(set: BTreeSet<String>) -> impl Iterator<Item = String> { set.into_iter() }
        show!(ascending(BTreeSet::from(["b".repeat(30), "a".into()])).collect::<Vec<_>>());
        "#,
    );
}

#[test]
fn a_peekable_may_be_moved_after_an_item_was_taken() {
    check(
        r#"
        let mut ahead = vec!["a".to_string(), "b".into()].into_iter().peekable();
        ahead.next();
        show!(ahead.clone().count(), ahead.skip(1).count());
        "#,
    );
}

#[test]
fn the_longest_step_may_be_taken_backwards() {
    check(
        r#"
        show!((0..10).step_by(usize::MAX).rev().collect::<Vec<_>>());
        "#,
    );
}

#[test]
fn flatten_jumps_over_whole_groups() {
    check(
        r#"
        let groups = || [0..1u64 << 60, 0..0, 5..1 << 60].into_iter().flatten();
        show!(groups().nth((1 << 60) + 1), groups().nth_back(1 << 60), groups().count(), groups().nth(1 << 62));
        "#,
    );
}

#[test]
fn chain_counts_each_side_at_once() {
    check(
        r#"
        show!((0..1usize << 60).chain(0..1 << 60).count());
        "#,
    );
}

#[test]
fn an_endless_iterator_outlasts_any_skip() {
    check(
        r#"
        show!(std::iter::repeat(1).skip(usize::MAX).take(2).count());
        "#,
    );
}

#[test]
fn the_rest_of_a_vector_is_collected_in_its_place() {
    check(
        r#"
        let mut words = vec!["a".to_string(), "b".into(), "c".into(), "d".into()].into_iter();
        show!(words.next(), words.next_back(), words.collect::<Vec<_>>());
        "#,
    );
}

#[test]
fn a_range_across_zero_has_its_length() {
    check(
        r#"
        show!((-1..=1).count() == 3, (-2..3).len() > 4);
        "#,
    );
}

#[test]
fn a_few_items_are_taken_from_more_than_can_be_counted() {
    check(
        r#"
        show!((0..=u64::MAX).take(3).count(), (0u128..1 << 100).take(3).last(), (0..=u64::MAX).step_by(1 << 63).count());
        "#,
    );
}

#[test]
fn an_endless_range_of_characters_leaves_ascii() {
    check(
        r#"
        show!(('x'..).take(12).map(|c| c as u32).collect::<Vec<_>>());
        "#,
    );
}

#[test]
fn skipping_passes_through_steps_and_pairs() {
    check(
        r#"
        let items = [1, 2, 3, 4, 5, 6, 7];
        for count in [0, 1, 2, 3, 4, 6, usize::MAX] {
            show!(items.iter().step_by(3).chain(&[8, 9]).nth(count), (0..3).zip(4..).chain([(9, 9)]).nth(count));
        }
        "#,
    );
}

#[test]
fn skip_and_peekable_count_as_their_sources_do() {
    check(
        "
        let mut ahead = (0..1u64 << 60).chain(0..5).peekable();
        ahead.peek();
        show!(ahead.count(), (1..=1u64 << 60).skip(3).count());
        ",
    );
}

#[test]
fn a_repetition_may_be_reversed() {
    check("show!(std::iter::repeat(7).take(3).rev().skip(1).collect::<Vec<_>>());");
}

#[test]
fn steps_may_pass_more_items_than_a_usize_counts() {
    check(
        "
        show!((0..1u128 << 100).step_by(1 << 40).nth(1 << 30), (0..=u64::MAX).step_by(1 << 32).nth(1 << 32));
        show!((0..1u128 << 100).step_by(1 << 40).chain(0..1).nth(1 << 30));
        ",
    );
}

#[test]
fn last_is_passed_on_to_the_source() {
    check(
        "
        let long = || 0..1u128 << 70;
        show!(long().skip(1).last(), long().chain(long()).fuse().last(), [long(), 0..0].into_iter().flatten().last());
        ",
    );
}

#[test]
fn a_loop_over_a_zip_takes_one_item_too_many() {
    check(
        "
        let mut it = [1, 2, 3, 4].iter();
        for (i, pair) in it.by_ref().zip(0..2).enumerate() { show!(i, pair); }
        show!(it.next());
        ",
    );
}

#[test]
fn a_size_hint_passes_through_adaptors() {
    check(
        "
        show!((0..9).skip(2).filter(|n| n % 2 == 0).size_hint(), (0..).zip(0..4).chain([(1, 1)]).size_hint());
        ",
    );
}

#[test]
fn a_bound_is_stored() {
    check(
        "
        use std::ops::{Bound::*, RangeBounds};
        let bounds = [(Excluded(1), Unbounded), (Included(1), Excluded(3))];
        for it in bounds { show!(BTreeSet::from([1, 2, 3]).range(it).collect::<Vec<_>>(), it.contains(&3), &[5, 6, 7][it]) }
        ",
    );
}

#[test]
fn an_iterator_of_the_users_may_only_be_taken_from_its_back() {
    check(
        "
        struct Upto(u8);
        impl Iterator for Upto { type Item = u8; fn next(&mut self) -> Option<u8> { unimplemented!() } }
        impl DoubleEndedIterator for Upto {
            fn next_back(&mut self) -> Option<u8> { self.0 = self.0.checked_sub(1)?; Some(self.0) }
        }
        for n in Upto(3).rev() { show!(n); }
        ",
    );
}

#[test]
fn a_jump_of_no_items_makes_a_group_unless_it_is_an_option() {
    check(
        "
        show!((0..3).flat_map(|n| { show!(n); vec![n] }).take(0).chain(7..9).nth(1));
        show!((0..3).flat_map(|n| { show!(n); Some(n) }).take(0).chain(7..9).nth(1));
        ",
    );
}
