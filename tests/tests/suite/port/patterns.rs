//! Tests of translating `match` and the other uses of patterns.

use super::check;

#[test]
fn arms_are_tried_in_order() {
    check(
        "
        const LUCKY: i32 = 7;
        for n in [-5, 0, 2, 7, 8, 40] {
            show!(match n { ..0 => -1, 0 | 1 => 0, LUCKY => 77, m @ 2..=9 if m % 4 == 0 => m, 2..10 => 2, _ => 9 });
        }
        ",
    );
}

#[test]
fn a_scrutinee_is_evaluated_once() {
    check(
        r#"
        let mut items = vec![1, 2, 3];
        for _ in 0..4 {
            show!(match items.pop() { Some(1) => "one", Some(n) if n > 2 => "many", Some(_) => "two", None => "none" });
        }
        "#,
    );
}

#[test]
fn a_name_bound_through_a_reference_writes_through() {
    check(
        r#"
        let mut pairs = vec![(1, Some(String::from("a"))), (2, None)];
        for (n, text) in &mut pairs { *n += 1; if let Some(text) = text { text.push('!'); } }
        if let (ref mut n, None) = pairs[1] { *n = 0; }
        show!(pairs);
        "#,
    );
}

#[test]
fn a_copied_name_does_not_follow_its_source() {
    check(
        "
        let mut best = Some((1, 2));
        if let Some((a, mut b)) = best { best = Some((b, a)); b += 5; show!(a, b, best); }
        ",
    );
}

#[test]
fn slices_are_matched_by_length() {
    check(
        r#"
        for items in [&[][..], &[1], &[1, 2], &[3, 4, 5, 6]] {
            match items {
                [] => show!("empty"),
                [only] | [1, only] => show!(only),
                [first, middle @ .., last] => show!(first, middle, last),
            }
        }
        "#,
    );
}

#[test]
fn text_is_matched_by_content() {
    check(
        r#"
        for word in "go stop x".split(' ') {
            show!(match (word, word.as_bytes()) { ("go", _) => 1, (_, b"stop") => 2, _ => 3 });
        }
        "#,
    );
}

#[test]
fn alternatives_may_bind_a_name_in_different_places() {
    check(
        "
        enum Shape { Square(i32), Circle { radius: i32 }, Dot }
        for shape in [Shape::Square(2), Shape::Circle { radius: 3 }, Shape::Dot] {
            let (Shape::Square(size) | Shape::Circle { radius: size }) = shape else { continue };
            show!(size);
        }
        ",
    );
}

#[test]
fn a_guard_is_tried_with_each_alternative() {
    check(
        "
        for pair in [(1, 8), (8, 1), (1, 1)] { show!(match pair { (n, _) | (_, n) if n > 5 => n, _ => 0 }); }
        ",
    );
}

#[test]
fn parameters_may_be_patterns() {
    check(
        "
        struct Point { x: i32, y: i32 }
        fn dot(&(a, b): &(i32, i32), Point { x, y: mut up }: Point, [_, c]: [i32; 2]) -> i32 { up += c; a * x + b * up }
        show!(dot(&(2, 3), Point { x: 4, y: 5 }, [0, 1]));
        ",
    );
}

#[test]
fn an_ordering_is_matched() {
    check(
        "
        use Ordering::*;
        for n in 1..4 { show!(match n.cmp(&2) { Less => '<', Ordering::Equal => '=', Greater => '>' }); }
        ",
    );
}

#[test]
fn options_nest() {
    check(
        "
        let values = [None, Some(None), Some(Some(0))];
        for value in values { show!(matches!(value, Some(None)), value.flatten(), Some(value) > Some(Some(None))); }
        ",
    );
}

#[test]
fn the_first_alternative_may_always_match() {
    check(
        r#"
        let pair = (1, 2);
        if let (x, _) | (0, x) = pair { show!(x); }
        match pair { (x, _) | (_, x) if x == 2 => show!(x), _ => show!("none") }
        "#,
    );
}

#[test]
fn an_imported_name_is_no_new_variable() {
    check(
        r#"
        use std::{cmp::Ordering::Less as lt, f64::*, i32::MAX as END};
        show!(matches!(3.cmp(&2), lt), matches!(1.0, INFINITY), matches!(1, END));
        "#,
    );
}
