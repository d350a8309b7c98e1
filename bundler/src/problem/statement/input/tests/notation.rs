//! Tests of the ways in which a format can be spelled, copied and pasted.

use super::{check, unread, with_sample};
use crate::problem::statement::input::grammar::GRAMMAR;
use crate::problem::statement::input::notation::math::LayoutNames;
use crate::problem::statement::input::notation::{tokens, unfolded};
use crate::problem::statement::sentences::grammar::LETTERS;
use crate::problem::statement::sentences::parse::SentenceParser;

#[test]
fn each_rule_reads_its_example() {
    let variables =
        [("N", 0), ("M", 0), ("K", 0), ("S", 0), ("T", 0), ("A", 1)].map(|(name, count)| (name.into(), count));
    let (names, mut failures) = (LayoutNames { variables: variables.into(), ..LayoutNames::default() }, Vec::new());
    // Skip the shared rules in `letters.txt`, whose examples are written for the tokeniser of TopCoder statements.
    let is_own = |example: &&str| !LETTERS.contains(&format!("    {example}=>"));
    for rule in GRAMMAR.rules.iter().flatten() {
        let is_read = |example: &&str| SentenceParser::with(&GRAMMAR, tokens::of(example, &names)).matches_all(rule);
        failures.extend(rule.example.filter(is_own).filter(|example| !is_read(example)));
    }
    assert_eq!(failures, [""; 0]);
}

#[test]
fn ascii_unicode_and_latex_mean_the_same() {
    for bound in
        ["1 <= N <= 2e5", "1≦N≦２×10⁵", r"$1 \leq N \le 2 \times 10^{5}$", "200,000 >= N >= 1", r"N \in [1, 200\,000]"]
    {
        check(&format!("N\n\n{bound}"), "200000", "200001");
    }
}

#[test]
fn a_browsers_copy_of_a_formula_is_put_back_on_its_line() {
    let copied = "1≤A \ni\n\u{200b}\n ≤10 \n9\n \nN";
    assert_eq!(unfolded(copied), [(1, "1≤A_{i}≤10^{9}".into()), (7, "N".into())]);
}

#[test]
fn a_formula_that_a_browser_has_copied_twice_counts_once() {
    let copied = "1\n≤\nN\n≤\n10\n5\n1≤N≤10 \n5\n \nS\nS has length \nN\nN.";
    assert_eq!(
        unfolded(copied).into_iter().map(|(_, line)| line).collect::<Vec<_>>(),
        ["1≤N≤10^{5}", "S has length N."]
    );
}

#[test]
fn comments_alone_are_no_format() {
    assert!(with_sample(include_str!("../../../../scaffold/format.txt"), "3").unwrap().is_none());
}

#[test]
fn the_example_in_a_new_problems_comment_is_a_format() {
    let example: Vec<&str> =
        include_str!("../../../../scaffold/format.txt").lines().skip(2).map(|line| &line[2..]).collect();
    check(&example.join("\n"), "2 1\n0 0\n1 2", "3 1\n0 0 0\n1 2");
}

#[test]
fn two_subscripts_need_no_comma() {
    check("H W\nA_{11} ... A_{1W}\n:\nA_{H1} ... A_{HW}\n\n1 <= H, W <= 5\n0 <= A_{ij} <= 9", "1 2\n3 4", "1 2\n3 10");
}

#[test]
fn subscripts_need_no_underscore() {
    check("N\nA1 A2 ... AN\n\n1 <= N <= 9\n1 <= Ai <= 9", "2\n1 9", "2\n1 10");
}

#[test]
fn constraints_may_be_japanese() {
    check("N\nS\n\nN は 1 以上 9 以下の整数\nS は英小文字からなる長さ N の文字列である。", "2\nab", "2\naB");
}

#[test]
fn sections_may_be_pasted_whole() {
    check(
        "Constraints\n1 ≤ Q ≤ 9\n0 ≤ x ≤ 5\nInput\nThe input is given in the following format:\n\nQ\nquery_1\n⋮\n\
        query_Q\nEach query is in one of the following formats:\n\n1 x\n2",
        "2\n1 5\n2",
        "1\n1 6",
    );
}

#[test]
fn a_title_and_blank_lines_do_no_harm() {
    check("Two Lamps\n\nN\n\nA_1 ... A_N\n\n\n1 <= N <= 5\n\n1 <= A_i <= 5 // small", "1\n5", "1\n6");
}

#[test]
fn a_formula_below_the_output_section_is_unread() {
    assert_eq!(unread("N\n\n1 <= N <= 9\nOutput\nPrint the answer.\n\nN % 2 == 1", "3"), ["N % 2 == 1"]);
}

#[test]
fn a_sentence_on_the_first_line_is_no_title() {
    check("N is odd\n\nN\n\n1 <= N <= 9", "3", "4");
}

#[test]
fn a_power_that_a_browser_has_flattened_gets_a_note() {
    assert!(with_sample("N\n\n1≤N≤2⋅105", "3").unwrap().unwrap().notes[0].contains("105 for 10^5"));
}
