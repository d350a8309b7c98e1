//! Tests of translating strings, characters and formatting.

use super::check;

#[test]
fn numbers_take_format_options() {
    check(
        r#"
        let (n, x, width) = (-42, 2.5, 7);
        println!("[{n:6}] [{n:<6}] [{n:*^7}] [{n:06}] [{:+}] [{n:x}] [{:#010b}] [{:>width$}]", 7, 5u8, 1u8);
        println!("[{x:.0}] [{x:8.2}] [{x:<+08.1}] [{:.*}] [{:5}|{:>5}|{:.1}]", 3, 0.0005, true, 'c', "text");
        "#,
    );
}

#[test]
fn a_float_is_printed_with_its_fewest_digits() {
    check(
        r#"
        for x in [1.0, 0.1 + 0.2, 1e21, 1e-7, -0.0, f64::INFINITY, 1234567.125] { println!("{x} {x:?} {}", x as f32); }
        "#,
    );
}

#[test]
fn a_byte_is_printed_as_a_number() {
    check(
        r#"
        let byte = b'a';
        println!("{byte} {} {} {:?}", byte as char, -3i8, (byte + 1).to_string());
        "#,
    );
}

#[test]
fn escapes_stay_what_they_are() {
    check(
        r#"
        let text = "tab\t \"q\" \\ ??/ nul\0 1\x012 %d {}";
        println!("{text} {} {{}}", text.len());
        show!(text, '\'', '\n');
        "#,
    );
}

#[test]
fn text_outside_ascii_is_counted_in_bytes_and_walked_in_characters() {
    check(
        r#"
        let text = String::from("añb€😀");
        show!(text.len(), text.chars().rev().collect::<String>(), text.char_indices().collect::<Vec<_>>(), &text[1..3]);
        println!("{:>7} {}", text, text.chars().map(|c| c as u32).sum::<u32>());
        "#,
    );
}

#[test]
fn characters_made_of_bytes_may_be_past_ascii() {
    check(
        "
        for byte in [b'a', 0xe9] { let c = byte as char; show!(c.is_alphabetic(), c.to_string().len(), c > 'z'); }
        ",
    );
}

#[test]
fn splitting_keeps_empty_pieces() {
    check(
        r#"
        let text = ",a,,b c,";
        show!(text.split(',').collect::<Vec<_>>(), text.rsplitn(2, ",,").collect::<Vec<_>>(), "".split(',').count());
        show!(text.split_terminator([',', ' ']).collect::<Vec<_>>(), text.split_inclusive(',').last());
        show!(" a \n b ".split_whitespace().rev().collect::<Vec<_>>(), "a\r\n\nb".lines().collect::<Vec<_>>());
        show!("aaa".matches("aa").count(), text.match_indices(char::is_alphabetic).collect::<Vec<_>>());
        "#,
    );
}

#[test]
fn parsing_is_as_strict_as_rusts() {
    check(
        r#"
        for text in ["12", "+7", "-0", " 1", "1x", "", "256", "1e2", "0x1"] {
            show!(text.parse::<u8>().ok(), text.parse::<i32>().ok(), text.parse::<f64>().ok());
        }
        "#,
    );
}

#[test]
fn strings_are_built_up() {
    check(
        r#"
        use std::fmt::Write;
        let mut text = "a".to_owned() + "b" + &1.to_string();
        text += &format!("{}{}", 'c', 2);
        write!(text, "{:02}", 3).unwrap();
        text.extend(['x', 'y']);
        text.retain(|c| c != '1');
        text.replace_range(..1, "AA");
        show!(text, [text.as_str(), "z"].join("-"), ('a'..='e').step_by(2).collect::<String>());
        "#,
    );
}

#[test]
fn two_literals_compare_by_content() {
    check(
        r#"
        for is_first in [true, false] { show!("b" < "a", (if is_first { "x" } else { "y" }) == "x", "a".max("b")); }
        "#,
    );
}

#[test]
fn debugging_shows_nested_values() {
    check(
        r#"
        #[derive(Debug)] struct Unit;
        #[derive(Debug)] struct Record { name: &'static str, pair: (Unit, f32), rest: Result<(), Option<char>> }
        show!(Record { name: "r", pair: (Unit, 1.0), rest: Err(Some('c')) }, (1,), 1..3, BTreeMap::from([(1, [2])]));
        "#,
    );
}

#[test]
fn a_range_is_shown_as_it_is_written() {
    check(
        r#"
        show!(1..2, 1.., ..2, ..=2, 1..=2);
        "#,
    );
}

#[test]
fn an_exhausted_range_says_so() {
    check(
        r#"
        let mut range = 1..=1;
        range.next();
        show!(range);
        "#,
    );
}

#[test]
fn the_last_piece_is_found_from_the_front() {
    check(
        r#"
        show!("a---b".split("--").last(), "a---b".rsplit("--").last());
        "#,
    );
}

#[test]
fn trimming_tests_no_character_twice() {
    check(
        r#"
        let mut calls = 0;
        show!("a".trim_matches(|_| { calls += 1; calls > 1 }), calls, "-é-".trim_matches(|c| c == '-'));
        "#,
    );
}

#[test]
fn a_long_separator_is_found_from_the_back() {
    check(
        r#"
        let separator = "-".repeat(70) + "+";
        let text = format!("a{separator}b-{separator}c");
        show!(text.rsplit(&separator).collect::<Vec<_>>(), text.rfind(&(separator + "d")));
        "#,
    );
}

#[test]
fn an_item_that_prints_nothing_has_its_comma() {
    check(
        r#"
        struct Silent;
        impl std::fmt::Debug for Silent { fn fmt(&self, _: &mut std::fmt::Formatter) -> std::fmt::Result { Ok(()) } }
        show!(vec![Silent, Silent]);
        "#,
    );
}

#[test]
fn a_formatter_may_write_with_try_for_each() {
    check(
        r#"
        struct Row(Vec<i32>);
        impl std::fmt::Display for Row {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.0.iter().try_for_each(|x| write!(f, "{x} "))
            }
        }
        println!("{}", Row(vec![1, 2]));
        "#,
    );
}

#[test]
fn characters_are_classed_by_unicodes_tables() {
    check(
        r#"
        for c in ('\0'..'\u{600}').chain(('\u{600}'..=char::MAX).step_by(197)) {
            let classes = [c.is_uppercase(), c.is_lowercase(), c.is_alphabetic(), c.is_numeric(), c.is_alphanumeric()];
            show!(classes.map(u8::from));
        }
        "#,
    );
}

#[test]
fn every_character_changes_case_as_in_rust() {
    check(
        r#"
        for c in '\0'..'\u{1f000}' {
            if c.to_uppercase().ne([c]) || c.to_lowercase().ne([c]) {
                print!("{}{} ", c.to_uppercase(), c.to_lowercase());
            }
        }
        "#,
    );
}

#[test]
fn a_change_of_case_may_give_several_characters() {
    check(
        r#"
        let mut upper = 'ΐ'.to_uppercase();
        println!("{} {:?} {}", upper.len(), upper.next_back().map(u32::from), upper);
        println!("{} {}", "straße ŉ".to_uppercase(), 'İ'.to_lowercase().count());
        "#,
    );
}

#[test]
fn a_sigma_is_final_only_at_the_end_of_a_word() {
    check(
        r#"
        for word in ["Σ", "ΟΣ", "ΟΣΟ", "ΟΣ Ο", "a.Σ'", "aΣ'b", "1Σ", "É\u{301}Σ\u{301}!", "ʰΣ", "ǅΣΣ"] {
            println!("{}", word.to_lowercase());
        }
        "#,
    );
}

#[test]
fn a_byte_may_change_case_to_a_character_beyond_latin_1() {
    check(
        r#"
        for byte in [b'a', 0xb5, 0xdf, 0xff] { println!("{}", std::hint::black_box(byte as char).to_uppercase()) }
        "#,
    );
}
