use super::grammar::GRAMMAR;
use super::names::SentenceNames;
use super::parse::SentenceParser;
use super::{StatedConstraints, read, split, tokens};
use crate::diagnostic::SourceLocation;
use crate::problem::cases::Case;
use crate::problem::literal;
use crate::problem::signature::Param;

/// Parses parameters from a list such as `n: int, a: int[]`.
fn params(list: &str) -> Vec<Param> {
    let param = |(name, ty): (&str, &str)| Param { name: name.into(), ty: ty.parse().unwrap() };
    list.split(", ").map(|entry| param(entry.split_once(": ").unwrap())).collect()
}

fn reading(signature: &str, example: &str, sentences: &[&str]) -> StatedConstraints {
    let params = params(signature);
    let args = literal::read_all(example, &params.iter().map(|param| param.ty).collect::<Vec<_>>()).unwrap();
    let example =
        Case { args, expected: None, place: SourceLocation::line("statement".as_ref(), 1), answer_place: None };
    read(&sentences.iter().map(|sentence| format!("-\t{sentence}")).collect::<Vec<_>>(), &params, &[example])
}

/// Asserts what the sentences are read as. `expected` lists each metadata key as `param.key = value`, then the
/// conditions, then the unread sentences.
#[track_caller]
fn check(signature: &str, example: &str, sentences: &[&str], expected: &[&str]) {
    let StatedConstraints { declared, require, unread, .. } = reading(signature, example, sentences);
    let mut found = Vec::new();
    for param in &declared {
        found.extend(param.lines()[2..].iter().map(|line| format!("{}.{line}", param.name.as_ref().unwrap())));
    }
    found.extend(require.into_iter().chain(unread.iter().map(|sentence| format!("UNREAD {sentence}"))));
    assert_eq!(found, expected);
}

#[track_caller]
fn unread(signature: &str, example: &str, sentence: &str) {
    check(signature, example, &[sentence], &[&format!("UNREAD {sentence}")]);
}

#[test]
fn each_rule_reads_its_example() {
    let params = params("n: int, m: int, x: int, a: int[], b: int[], s: string, t: string, g: string[]");
    let (names, mut failures) = (SentenceNames::of(&[], &params), Vec::new());
    for rule in GRAMMAR.rules.iter().flatten() {
        let Some(example) = rule.example else { continue };
        if !SentenceParser::new(tokens::of(example).unwrap(), &names).matches_all(rule) {
            failures.push(example);
        }
    }
    assert_eq!(failures, [""; 0]);
}

#[test]
fn numbers_are_read_in_each_spelling() {
    for high in ["2,000,000", "2 000 000", "2e6", "2*10^6", "2 × 10⁶", "two million", "2000000 (2*10^6)"] {
        check("n: int", "1", &[&format!("n will be between −5 and {high}, inclusive.")], &["n.range = [-5, 2000000]"]);
    }
}

#[test]
fn a_number_that_is_restated_as_another_is_unread() {
    unread("n: int", "1", "n will be between 1 and 1000 (10^4).");
}

#[test]
fn inequalities_are_read() {
    check("n: int, m: int", "1 2", &["1 ≤ n < m ≤ 9"], &["n.range = [1, 8]", "m.range = [\"n + 1\", 9]"]);
}

#[test]
fn exclusive_ends_are_left_out() {
    check("n: int", "2", &["n will be between 1 and 5, exclusive."], &["n.range = [2, 4]"]);
}

#[test]
fn a_strict_bound_on_a_double_stays_a_condition() {
    check("x: double", "0.5", &["x will be strictly between 0 and 1."], &["x.range = [0, 1]", "x > 0", "x < 1"]);
}

#[test]
fn at_least_half_rounds_up() {
    let sentences = ["n will be between 1 and 9.", "m will be between n/2 and n."];
    check("n: int, m: int", "3 2", &sentences, &["n.range = [1, 9]", "m.range = [\"(n + 1) / 2\", \"n\"]"]);
}

#[test]
fn bounds_that_name_each_other_get_numbers() {
    let sentences = ["lo will be between 1 and hi.", "hi will be between lo and 9."];
    check("lo: int, hi: int", "1 2", &sentences, &["lo.range = [1, \"hi\"]", "hi.range = [1, 9]", "hi >= lo"]);
}

#[test]
fn a_second_bound_is_a_condition() {
    let sentences = ["n and m will each be between 1 and 9.", "m will not exceed n."];
    check("n: int, m: int", "2 1", &sentences, &["n.range = [1, 9]", "m.range = [1, 9]", "m <= n"]);
}

#[test]
fn bounds_take_min_and_the_width_of_a_grid() {
    let sentence = "n will be between 1 and min(7, the number of characters in g[0]).";
    check("g: string[], n: int", r#"{"ab"} 2"#, &[sentence], &["n.range = [1, \"min(7, len(g[0]))\"]"]);
}

#[test]
fn a_bound_takes_the_index() {
    check("up: int[]", "{0, 1}", &["For each i, up[i] will be between 0 and i."], &["up.range = [0, \"i\"]"]);
}

#[test]
fn a_size_is_shared_by_sentences_in_any_order() {
    let sentences = [
        "N will be between 2 and 9.",
        "Each element of a and b will be between 0 and N-1.",
        "a and b will each contain exactly N-1 elements.",
    ];
    let expected =
        ["a.length = [1, 8]", "a.range = [0, \"len(a)\"]", "b.same-length-as = \"a\"", "b.range = [0, \"len(a)\"]"];
    check("a: int[], b: int[]", "{0} {1}", &sentences, &expected);
}

#[test]
fn a_size_may_be_defined_anew() {
    let sentence = |list| format!("Each element of {list} will be between 1 and N, where N is the length of {list}.");
    let expected = ["a.range = [1, \"len(a)\"]", "b.range = [1, \"len(b)\"]"];
    check("a: int[], b: int[]", "{1} {1, 2}", &[&sentence("a"), &sentence("b")], &expected);
}

#[test]
fn the_bounds_of_a_square_go_to_its_length() {
    let sentences = [
        "Each element of g will contain between 1 and 5 characters.",
        "Each element of g will contain as many characters as g has elements.",
    ];
    check("g: string[]", r#"{"a"}"#, &sentences, &["g.length = [1, 5]", "g.element-length = \"len(g)\""]);
}

#[test]
fn an_unknown_word_is_not_a_size() {
    unread("a: int[]", "{1}", "a will contain several elements.");
    unread("n: int", "1", "The answer will be equal to n.");
}

#[test]
fn a_class_is_narrowed_by_what_spells_it_out() {
    for letters in ["digit characters ('1'-'6')", "digits, '1' through '6'", "the digits 1 to 6"] {
        check("s: string", r#""1""#, &[&format!("s will contain only {letters}.")], &["s.alphabet = \"1-6\""]);
    }
}

#[test]
fn classes_and_characters_add_up() {
    let sentence = "s will consist of uppercase letters (A-Z), hyphens ('-'), '0' (zero) and spaces only.";
    check("s: string", r#""A""#, &[sentence], &["s.alphabet = \" 0A-Z-\""]);
}

#[test]
fn quoted_words_are_not_an_alphabet() {
    check("s: string", r#""on""#, &[r#"s will be either "on" or "off"."#], &[r#"s.words = ["on", "off"]"#]);
}

#[test]
fn a_count_of_letters_is_not_a_length() {
    check(
        "s: string",
        r#""x""#,
        &["s will contain exactly one 'x' character."],
        &["s.alphabet = \"x\"", "count(s, 'x') == 1"],
    );
}

#[test]
fn numbers_in_a_string_are_not_its_characters() {
    for things in ["integers", "entries"] {
        unread("g: string[]", r#"{"1 2"}"#, &format!("Each element of g will contain between 1 and 4 {things}."));
    }
}

#[test]
fn a_clause_that_is_not_understood_leaves_all_unread() {
    unread("n: int", "1", "n will be between 1 and 9, where the wind allows.");
    unread("g: string[]", r#"{"go 1"}"#, r#"Each element of g will be "go d", where d is a distance, or "halt"."#);
}

#[test]
fn commas_alone_do_not_mean_or() {
    let sentence = "n will be an integer, without leading zeros, between 1 and 9.";
    check("n: int", "1", &[sentence], &["n.range = [1, 9]"]);
}

#[test]
fn only_if_is_not_if() {
    check("n: int, m: int", "1 2", &["n may only be 1 if m is 2."], &["n != 1 || m == 2"]);
}

#[test]
fn a_real_number_that_is_an_integer_is_a_condition() {
    check("a: int[]", "{1, 3}", &["The average of a will be an integer."], &["sum(a) * 1.0 / len(a) % 1 == 0"]);
}

#[test]
fn a_sentence_that_says_nothing_is_a_slip() {
    unread("g: string[]", r#"{"a"}"#, "For each i and j, g[i][j] will be equal to g[i][j].");
}

#[test]
fn distinct_is_ambiguous_of_two_lists() {
    unread("a: int[], b: int[]", "{1} {2}", "The elements of a and b will be distinct.");
}

#[test]
fn ascending_allows_ties_only_if_an_example_has_one() {
    let sentence = "a will be sorted in ascending order.";
    check("a: int[]", "{1, 2}", &[sentence], &["a.sorted = true", "a.distinct = true"]);
    check("a: int[]", "{1, 1}", &[sentence], &["a.sorted = true"]);
}

#[test]
fn a_permutation_is_a_range_without_repeats() {
    let sentence = "a will contain each integer between 1 and N exactly once, where N is the number of elements in a.";
    check("a: int[]", "{2, 1}", &[sentence], &["a.range = [1, \"len(a)\"]", "a.distinct = true"]);
}

#[test]
fn a_matrix_has_a_diagonal_and_a_symmetry() {
    let sentences = [
        "Each character in g will be 'Y' or 'N'.",
        "The ith character of the ith element of g will be 'N'.",
        "Character j of element i of g will be the same as character i of element j.",
    ];
    check("g: string[]", r#"{"N"}"#, &sentences, &["g.alphabet = \"NY\"", "g[i][i] == 'N'", "g[i][j] == g[j][i]"]);
}

#[test]
fn an_index_gives_way_to_a_parameter_of_its_name() {
    let sentence = "Each element of a will differ from i.";
    check("a: int[], i: int", "{1} 2", &[sentence], &["a[j] != i"]);
}

#[test]
fn points_are_distinct_as_pairs() {
    for sentence in ["All points (x[i], y[i]) will be distinct.", "No two wells will have the same coordinates."] {
        check("x: int[], y: int[]", "{1, 1} {1, 2}", &[sentence], &["distinct([x[i], y[i]] for i)"]);
    }
}

#[test]
fn points_need_lists_that_are_named_for_the_axes() {
    unread("depth: int[], cost: int[]", "{1} {1}", "No two wells will have the same coordinates.");
}

#[test]
fn a_tree_has_to_span_the_range_of_its_ends() {
    let sentences = [
        "a and b will contain 1 element.",
        "Each element of a and b will be between 0 and 9.",
        "a and b will form a tree.",
    ];
    assert_eq!(reading("a: int[], b: int[]", "{0} {1}", &sentences).unread, sentences[2..]);
}

#[test]
fn a_guard_on_the_index_is_kept() {
    check("a: int[]", "{5, 0}", &["For each i > 0, a[i] will differ from 5."], &["i <= 0 || a[i] != 5"]);
}

#[test]
fn some_nests_inside_each() {
    let sentence = "At least one character of each element of g will not be '.'.";
    check("g: string[]", r#"{".a"}"#, &[sentence], &["any(g[i][j] != '.' for j)"]);
}

#[test]
fn no_element_negates_the_claim_for_each() {
    check("a: int[]", "{1}", &["No element of a will be a multiple of 3."], &["a[i] % 3 != 0"]);
}

#[test]
fn a_sum_bounds_its_terms() {
    let sentences = ["Each element of a will be positive.", "The sum of all elements of a will be at most 99."];
    check("a: int[]", "{1}", &sentences, &["a.range = [1, 99]", "sum(a) <= 99"]);
}

#[test]
fn what_is_said_of_each_element_gives_the_range_of_all() {
    let sentences = ["a[0] will be 500.", "a[1] will be 700."];
    check("a: int[]", "{500, 700}", &sentences, &["a.range = [500, 700]", "a[0] == 500", "a[1] == 700"]);
}

#[test]
fn a_format_has_fields_with_bounds() {
    let sentences = [
        "Each W will be between 1 and H.",
        r#"Each element of g will be formatted as "box W:H", where W and H are integers with no leading zeros."#,
        "Each H will be between 1 and 9.",
    ];
    let expected = [
        r#"g.format = "box {W}:{H}""#,
        "g.fields.H = { range = [1, 9] }",
        "g.fields.W = { range = [1, 9] }",
        "g.W[i] <= g.H[i]",
    ];
    check("g: string[]", r#"{"box 1:2"}"#, &sentences, &expected);
}

#[test]
fn a_field_of_two_parameters_is_bounded_in_both() {
    let sentences = [r#"s and t will be in the form "HH"."#, r#""HH" will be between 0 and 23."#];
    let keys =
        |name| [format!("{name}.format = \"{{HH}}\""), format!("{name}.fields.HH = {{ range = [0, 23], digits = 2 }}")];
    check(
        "s: string, t: string",
        r#""07" "11""#,
        &sentences,
        &[keys("s"), keys("t")].concat().iter().map(String::as_str).collect::<Vec<_>>(),
    );
}

#[test]
fn a_list_in_each_element_is_distinct_by_itself() {
    let sentences = [
        "Each element of g will be a space-separated list of between 1 and 3 integers between 0 and 9.",
        "In each element of g, the integers will be distinct.",
    ];
    let expected = [
        r#"g.format = "{number}""#,
        r#"g.separator = " ""#,
        "g.items = [1, 3]",
        "g.fields.number = { range = [0, 9] }",
        "distinct(g.number[i])",
    ];
    check("g: string[]", r#"{"1 2", "3"}"#, &sentences, &expected);
}

#[test]
fn a_list_may_run_across_the_elements() {
    let sentence = "When concatenated, g will be a comma-separated list of integers between 1 and 99.";
    let expected = [
        r#"g.format = "{number}""#,
        r#"g.separator = ",""#,
        "g.joined = true",
        "g.fields.number = { range = [1, 99] }",
    ];
    check("g: string[]", r#"{"1,2", "3"}"#, &[sentence], &expected);
}

#[test]
fn a_slip_in_a_long_word_is_passed_over() {
    check("s: string", r#""a""#, &["s will contain betwen 1 and 9 charaters."], &["s.length = [1, 9]"]);
}

#[test]
fn a_misnamed_parameter_is_taken_with_a_note() {
    let StatedConstraints { unread, notes, .. } = reading("a: int", "1", &["amount will be between 1 and 9."]);
    assert_eq!(
        (unread, notes),
        (vec![], vec!["the constraints never name a, so their \"amount\" was taken for it".into()])
    );
}

#[test]
fn a_reading_that_an_example_breaks_is_not_taken() {
    let StatedConstraints { unread, notes, .. } = reading("n: int", "10", &["n will be between 1 and 9."]);
    assert!(unread.len() == 1 && notes[0].starts_with("example 0 does not agree"), "{notes:?}");
}

#[test]
fn a_flattened_power_is_put_back_if_an_example_needs_it() {
    check("n: int", "5000", &["n will be between 1 and 2*109."], &["n.range = [1, 2000000000]"]);
}

#[test]
fn a_number_that_may_be_a_flattened_power_gets_a_note() {
    let StatedConstraints { notes, .. } = reading("n: long", "5", &["n will be between 1 and 1018."]);
    assert!(notes[0].contains("1018 for 10^18"), "{notes:?}");
}

#[test]
fn a_line_that_is_wrapped_before_a_minus_is_no_new_item() {
    let lines = ["-", "m will be between 0 and n", "- 1.", "-", "n will be even."].map(str::to_owned);
    assert_eq!(split::items(&lines), [["m will be between 0 and n - 1."], ["n will be even."]]);
}

#[test]
fn a_sentence_over_the_limit_is_unread() {
    unread("n: int", "1", &format!("n will be at most {}1{}.", "(".repeat(5000), ")".repeat(5000)));
}
