//! Each notation, by an input that it allows and one that it does not.

use super::grammar::GRAMMAR;
use super::notation::math::Names;
use super::notation::{tokens, unfolded};
use super::{InputFormat, read};
use crate::diagnostic::{Place, Result};
use crate::diff::{LimitCases, legal_share_of_draws};
use crate::problem::cases::Case;
use crate::problem::statement::sentences::parse::Parser;
use crate::problem::value::Value;

fn input(text: &str) -> Vec<Value> {
    vec![Value::Text(text.into())]
}

pub fn with_sample(format: &str, sample: &str) -> Result<Option<InputFormat>> {
    let case = Case { args: input(sample), expected: None, place: Place::line("1.in".as_ref(), 1), answer_place: None };
    read(format, "format.txt".as_ref(), &[case])
}

/// All of the format has to be read, and most inputs that are drawn from it have to be legal.
#[track_caller]
fn check(format: &str, legal: &str, illegal: &str) {
    let InputFormat { constraints, unread, .. } = with_sample(format, legal).unwrap().unwrap();
    assert_eq!((unread, &constraints.assumed), (vec![], &vec![]));
    assert_eq!([legal, illegal].map(|text| constraints.allow(&input(text))), [true, false]);
    let share = legal_share_of_draws(&constraints);
    assert!(share > 0.7, "only {share} of the draws are legal");
}

/// Also says whether a ceiling held that input down.
fn first_number_at_the_limit(format: &str) -> (i64, bool) {
    let constraints = read(format, "format.txt".as_ref(), &[]).unwrap().unwrap().constraints;
    let mut cases = LimitCases::new(&constraints, 1);
    let input = cases.next().unwrap().unwrap();
    (constraints.variables(&input).unwrap()[0].as_int().unwrap(), !cases.held_down().is_empty())
}

#[track_caller]
fn error(format: &str, sample: &str) -> String {
    with_sample(format, sample).err().unwrap().to_string()
}

#[test]
fn each_rule_reads_its_example() {
    let variables =
        [("N", 0), ("M", 0), ("K", 0), ("S", 0), ("T", 0), ("A", 1)].map(|(name, count)| (name.into(), count));
    let (names, mut failures) = (Names { variables: variables.into(), ..Names::default() }, Vec::new());
    // The rules for letters have their examples in a class's notation.
    let is_own =
        |example: &&str| !crate::problem::statement::sentences::grammar::LETTERS.contains(&format!("    {example}=>"));
    for rule in GRAMMAR.rules.iter().flatten() {
        let is_read = |example: &&str| Parser::with(&GRAMMAR, tokens::of(example, &names)).matches_all(rule);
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
fn a_line_that_is_partly_understood_is_unread_and_bounds_nothing() {
    let format = with_sample("N\n\n1 <= N <= 9\nN <= 5, and N is lucky.", "3").unwrap().unwrap();
    assert_eq!((format.unread.len(), format.constraints.allow(&input("9"))), (1, true));
}

#[test]
fn a_missing_range_is_named() {
    assert_eq!(with_sample("N K\n\n1 <= N <= 9", "3 4").unwrap().unwrap().constraints.assumed, ["the range of K"]);
}

#[test]
fn comments_alone_are_no_format() {
    assert!(with_sample(include_str!("../../../scaffold/format.txt"), "3").unwrap().is_none());
}

#[test]
fn the_example_in_a_new_problems_comment_is_a_format() {
    let example: Vec<&str> =
        include_str!("../../../scaffold/format.txt").lines().skip(2).map(|line| &line[2..]).collect();
    check(&example.join("\n"), "2 1\n0 0\n1 2", "3 1\n0 0 0\n1 2");
}

#[test]
fn a_sample_that_breaks_a_constraint_is_an_error_at_that_line() {
    assert_eq!(error("A B\n\n1 <= A <= 9\n1 <= B <= 9", "4 50"), "1.in breaks this constraint (format.txt:4)");
}

#[test]
fn a_short_row_is_an_error_at_its_line_of_the_layout() {
    let what = "1.in does not have this layout: at its line 2, the line ends before `A` (format.txt:2)";
    assert_eq!(error("N\nA_1 ... A_N", "3\n10 20\n30"), what);
}

#[test]
fn dots_between_different_names_are_an_error() {
    assert!(error("N\nA_1 ... B_N", "1\n1").starts_with("cannot tell what these dots stand for"));
}

#[test]
fn a_count_has_to_come_before_its_list() {
    assert!(error("A_1 ... A_N\nN", "1\n1").starts_with("the count of these dots"));
}

#[test]
fn a_block_inside_itself_is_an_error() {
    assert!(error("part\n\npart:\npart", "1").contains("inside itself"));
}

#[test]
fn a_comma_may_part_two_chains() {
    check("N M\n\n1 <= N <= 5, 7 <= M <= 9", "5 7", "5 6");
}

#[test]
fn a_list_of_names_shares_its_bounds() {
    check("A B C\n\n1 <= A, B <= C <= 9", "3 1 3", "1 4 3");
}

#[test]
fn a_fraction_is_exact() {
    check("N K\n\n1 <= N <= 9\n\\frac{N}{2} \\le K \\le N", "5 3", "5 2");
}

#[test]
fn a_formula_of_require_rounds_down() {
    check("N K\n\n1 <= N, K <= 9\nK == N / 2", "5 2", "5 3");
}

#[test]
fn a_bound_may_be_the_least_of_two() {
    check("N M\n\n2 ≤ N ≤ 9\n1 ≤ M ≤ min(N(N−1)/2, 2×10¹)", "4 6", "9 21");
}

#[test]
fn bars_around_a_number_are_its_magnitude() {
    check("X\n\n|X| <= 10^2", "-100", "-101");
}

#[test]
fn bars_around_a_string_are_its_length() {
    check("S\n\n1 <= |S| <= 3\nS consists of digits.", "123", "1234");
}

#[test]
fn a_bound_may_name_the_index() {
    check("N\nP_2 P_3 ... P_N\n\n2 <= N <= 30\n1 <= P_i < i", "3\n1 2", "3\n2 2");
}

#[test]
fn a_chain_with_dots_is_a_sorted_list() {
    check("N L\nx_1 ... x_N\n\n1 <= N <= 20\n0 < x_1 < x_2 < \\cdots < x_N < L <= 99", "2 5\n1 4", "2 5\n4 4");
}

#[test]
fn a_list_may_fall() {
    check("N\nA_1 A_2 ... A_N\n\n1 <= N <= 50\n1 <= A_i <= 99\nA_i >= A_{i+1} (1 <= i < N)", "2\n5 5", "2\n4 5");
}

#[test]
fn a_sum_may_have_dots() {
    check("N\nA_1 A_2 ... A_N\n\n1 <= N <= 50\n0 <= A_i\nA_1 + A_2 + ... + A_N <= 60", "2\n30 30", "2\n30 31");
}

#[test]
fn a_sum_may_be_a_sigma() {
    check("N\nA_1 A_2 ... A_N\n\n1 <= N <= 50\n1 <= A_i <= 99\n\\sum_{i=1}^{N} A_i = 2N", "2\n1 3", "2\n1 2");
}

#[test]
fn elements_may_differ_in_pairs() {
    check("N\nA_1 A_2 ... A_N\n\n1 <= N <= 50\n1 <= A_i <= 99\nA_i \\neq A_j (i \\neq j)", "2\n1 3", "3\n1 3 1");
}

#[test]
fn points_may_be_distinct() {
    check(
        "N\nx_1 y_1\n:\nx_N y_N\n\n1 <= N <= 30\n0 <= x_i, y_i <= 9\nIf i ≠ j, then (x_i, y_i) ≠ (x_j, y_j).",
        "2\n1 2\n2 1",
        "2\n1 2\n1 2",
    );
}

#[test]
fn a_list_may_be_a_permutation() {
    check(
        "N\nA_1 A_2 ... A_N\n\n1 <= N <= 50\n(A_1, ..., A_N) is a permutation of (1, 2, ..., N).",
        "2\n2 1",
        "2\n2 3",
    );
}

#[test]
fn a_value_may_be_one_of_several() {
    check("N\nA_1 A_2 ... A_N\n\n1 <= N <= 50\nA_i = -1 or 1 <= A_i <= N", "2\n-1 2", "2\n0 2");
}

#[test]
fn a_guard_limits_its_claim() {
    check(
        "N\nD_{1,1} ... D_{1,N}\n:\nD_{N,1} ... D_{N,N}\n\n1 <= N <= 6\n1 <= D_{i,j} <= 9 (i != j)\nD_{i,i} = 0",
        "2\n0 1\n2 0",
        "2\n0 0\n2 0",
    );
}

#[test]
fn a_row_may_carry_its_length() {
    check(
        "N\nK_1 A_{1,1} ... A_{1,K_1}\n:\nK_N A_{N,1} ... A_{N,K_N}\n\n1 <= N <= 9\n0 <= K_i <= 5\n1 <= A_{i,1} < ... < A_{i,K_i} <= 9",
        "2\n0\n2 1 9",
        "1\n2 9 1",
    );
}

#[test]
fn a_matrix_may_be_a_triangle() {
    check(
        "N\nA_{1,2} ... A_{1,N}\nA_{2,3} ... A_{2,N}\n:\nA_{N-1,N}\n\n2 <= N <= 9\n0 <= A_{i,j} <= 9",
        "3\n1 2\n3",
        "3\n1 2\n3 4",
    );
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
fn a_sample_shows_that_a_row_has_no_spaces() {
    check(
        "H W\nc_{1,1} ... c_{1,W}\n:\nc_{H,1} ... c_{H,W}\n\n1 <= H, W <= 5\nc_{i,j} is `#` or `.`.",
        "1 2\n#.",
        "1 2\n#x",
    );
}

#[test]
fn a_grid_may_have_one_start() {
    check(
        "H W\nS_1\n:\nS_H\n\n1 <= H, W <= 9\nS_i is a string of length W consisting of `S` and `.`.\nThere is exactly one `S` in S.",
        "2 2\n..\nS.",
        "2 2\nS.\nS.",
    );
}

#[test]
fn a_string_may_be_one_of_some_words() {
    check("S\n\nS is `on` or `off`.", "on", "no");
}

#[test]
fn labels_tell_names_apart() {
    check("x_1 y_1 x_2 y_2\n\n0 <= x_i, y_i <= 9\nx_1 < x_2", "1 9 2 0", "1 10 2 0");
}

#[test]
fn a_decimal_has_the_places_of_the_samples() {
    check("p\n\n0 < p < 1", "0.25", "1.00");
}

#[test]
fn a_number_may_be_beyond_64_bits() {
    check("L R\n\n1 <= L <= R < 10^{30}", "9 100000000000000000000000", "10 9");
}

#[test]
fn a_sum_goes_over_all_tests() {
    check(
        "T\ncase_1\n...\ncase_T\n\ncase:\nH W\n\n1 <= T <= 50\n1 <= H, W <= 99\nThe sum of HW over all test cases is at most 200.",
        "2\n10 10\n10 10",
        "2\n10 10\n10 11",
    );
}

#[test]
fn each_test_has_its_own_permutation() {
    check(
        "T\ncase_1\n...\ncase_T\n\ncase:\nN\nP_1 ... P_N\n\n1 <= T, N <= 20\nP is a permutation of 1..N",
        "2\n1\n1\n2\n2 1",
        "1\n2\n1 1",
    );
}

#[test]
fn a_name_is_bounded_in_each_of_its_forms() {
    check(
        "Q\nquery_1\n:\nquery_Q\n\nquery:\n1 x\n\nquery:\n2 x y\n\n1 <= Q <= 9\n0 <= x <= 5\n0 <= y <= x",
        "2\n1 5\n2 5 5",
        "1\n2 6 5",
    );
}

#[test]
fn a_form_may_open_with_a_word() {
    check("Q\nop_1\n:\nop_Q\n\nop:\nadd x\n\nop:\npop\n\n1 <= Q <= 9\n0 <= x <= 5", "2\nadd 5\npop", "1\nsub 5");
}

#[test]
fn a_graph_may_be_a_tree() {
    check(
        "N\nu_1 v_1\n:\nu_{N-1} v_{N-1}\n\n2 <= N <= 40\n1 <= u_i < v_i <= N\nThe given graph is a tree.",
        "3\n1 2\n1 3",
        "3\n1 2\n1 2",
    );
}

#[test]
fn a_graph_may_be_simple() {
    check(
        "N M\nu_1 v_1\n...\nu_M v_M\n\n2 <= N <= 30\n1 <= M <= 500\n1 <= u_i, v_i <= N\nThe graph is simple.",
        "3 2\n1 2\n3 1",
        "3 2\n1 2\n2 1",
    );
}

#[test]
fn a_sample_shows_that_a_simple_graph_is_directed() {
    check(
        "N M\nu_1 v_1\n...\nu_M v_M\n\n2 <= N <= 30\n1 <= M <= 500\n1 <= u_i, v_i <= N\nThe graph is simple.",
        "3 2\n1 2\n2 1",
        "3 2\n1 2\n1 2",
    );
}

#[test]
fn a_graph_may_be_connected_too() {
    check(
        "N M\nu_1 v_1\n...\nu_M v_M\n\n2 <= N <= 30\n1 <= M <= 500\n1 <= u_i, v_i <= N\nThe given graph is connected and has no self-loops or multiple edges.",
        "3 2\n1 2\n3 1",
        "4 3\n1 2\n2 3\n3 1",
    );
}

#[test]
fn a_graph_may_be_acyclic() {
    check(
        "N M\nu_1 v_1\n...\nu_M v_M\n\n2 <= N <= 30\n1 <= M <= 500\n1 <= u_i, v_i <= N\nThe graph does not contain directed cycles.",
        "3 2\n1 2\n3 1",
        "2 2\n1 2\n2 1",
    );
}

#[test]
fn a_graph_may_be_a_forest() {
    check(
        "N M\nu_1 v_1\n...\nu_M v_M\n\n2 <= N <= 30\n1 <= M <= 500\n1 <= u_i, v_i <= N\nThe given graph is a forest.",
        "4 2\n1 2\n3 4",
        "4 2\n1 2\n2 1",
    );
}

#[test]
fn a_loop_of_require_bounds_a_list() {
    check("N\nA_1 A_2 ... A_N\n\n1 <= N <= 50\nall(1 <= x <= 9 for x in A)\nsum(A) % 2 == 0", "2\n1 9", "2\n1 8");
}

#[test]
fn constraints_may_be_japanese() {
    check("N\nS\n\nN は 1 以上 9 以下の整数\nS は英小文字からなる長さ N の文字列である。", "2\nab", "2\naB");
}

#[test]
fn sections_may_be_pasted_whole() {
    check(
        "Constraints\n1 ≤ Q ≤ 9\n0 ≤ x ≤ 5\nInput\nThe input is given in the following format:\n\nQ\nquery_1\n⋮\nquery_Q\nEach query is in one of the following formats:\n\n1 x\n2",
        "2\n1 5\n2",
        "1\n1 6",
    );
}

#[test]
fn a_title_and_blank_lines_do_no_harm() {
    check("Two Lamps\n\nN\n\nA_1 ... A_N\n\n\n1 <= N <= 5\n\n1 <= A_i <= 5 // small", "1\n5", "1\n6");
}

const TWO_LISTS: &str = "N\nA_1 ... A_N\nB_1 ... B_N\n\n1 <= N <= 20000\n1 <= A_i, B_i <= 3N\n";

#[test]
fn two_lists_may_share_no_value() {
    check(&format!("{TWO_LISTS}A_i != B_j"), "2\n1 1\n2 3", "2\n1 3\n3 2");
}

#[test]
fn two_lists_that_share_no_value_reach_their_limit() {
    assert_eq!(first_number_at_the_limit(&format!("{TWO_LISTS}A_i != B_j")), (20000, false));
}

#[test]
fn another_condition_on_pairs_holds_the_size_down_and_says_so() {
    assert_eq!(first_number_at_the_limit(&format!("{TWO_LISTS}A_i + B_j <= 6N")), (1000, true));
}

#[test]
fn a_stated_bound_on_a_sum_is_no_ceiling_of_the_tool() {
    let format =
        "T\ncase_1\n...\ncase_T\n\ncase:\nN\nA_1 ... A_N\n\n1 <= T, N, A_i <= 9000\nThe sum of N is at most 9000.";
    assert_eq!(first_number_at_the_limit(format), (1, false));
}

/// Even those that start with every value the same.
#[track_caller]
fn check_limits_are_made(format: &str) {
    let constraints = read(format, "format.txt".as_ref(), &[]).unwrap().unwrap().constraints;
    assert_eq!(LimitCases::new(&constraints, 1).take(10).flatten().count(), 10);
}

#[test]
fn rows_that_leave_out_one_value_each_reach_their_limits() {
    check_limits_are_made(
        "N\nA_{1,1} ... A_{1,N-1}\n:\nA_{N,1} ... A_{N,N-1}\n\n3 <= N <= 60\n1 <= A_{i,j} <= N\nA_{i,j} != i\n\
        A_{i,1}, ..., A_{i,N-1} are all different.",
    );
}

#[test]
fn pairs_that_differ_in_both_directions_reach_their_limits() {
    check_limits_are_made(
        "N\nL_1 R_1\n:\nL_N R_N\n\n9 <= N <= 2000\n1 <= L_i, R_i <= N\nL_i != R_i\n\
        If i != j, then (L_i, R_i) != (L_j, R_j) and (L_i, R_i) != (R_j, L_j).",
    );
}

const EDGES: &str = "N M\nu_1 v_1\n...\nu_M v_M\n\n2 <= N <= 9\n1 <= M <= 9\n1 <= u_i, v_i <= N";

#[track_caller]
fn unread(format: &str, sample: &str) -> Vec<String> {
    with_sample(format, sample).unwrap().unwrap().unread.into_iter().map(|(_, line)| line).collect()
}

#[test]
fn a_remark_on_values_is_one_more_claim() {
    check(&format!("{EDGES} (u_i != v_i)"), "2 1\n1 2", "2 1\n1 1");
}

#[test]
fn a_remark_may_have_both_a_guard_and_a_claim() {
    check("N\nA_1 ... A_N\n\n1 <= N <= 9\n1 <= A_i <= 9 (1 <= i <= N, N is odd)", "1\n5", "2\n5 5");
}

#[test]
fn a_sample_shows_that_a_remark_on_values_is_a_guard() {
    check("Q\nt_1 x_1\n:\nt_Q x_Q\n\n1 <= Q, t_i, x_i <= 9\nx_i <= 5 (t_i = 1)", "2\n1 5\n2 9", "1\n1 6");
}

#[test]
fn an_undirected_graph_with_no_cycles_is_a_forest() {
    check(&format!("{EDGES}\nThe undirected graph is acyclic."), "3 2\n1 2\n2 3", "3 2\n1 2\n1 2");
}

#[test]
fn a_connected_graph_with_no_cycles_is_a_tree() {
    check(&format!("{EDGES}\nThe graph is connected and acyclic."), "3 2\n1 2\n2 3", "3 3\n1 2\n2 3\n1 3");
}

#[test]
fn a_directed_graph_with_no_cycles_need_be_no_forest() {
    let format = with_sample(&format!("{EDGES}\nThe directed graph has no cycles."), "2 1\n1 2").unwrap().unwrap();
    assert!(format.constraints.allow(&input("3 3\n1 2\n2 3\n1 3")));
}

#[test]
fn two_columns_that_are_distinct_share_no_value() {
    check(
        "N\nx_1 y_1\n:\nx_N y_N\n\n1 <= N <= 5\n1 <= x_i, y_i <= 12\nAll x_i and y_i are distinct.",
        "2\n1 2\n3 4",
        "2\n2 3\n2 1",
    );
}

#[test]
fn a_chain_of_unequal_names_has_unequal_ends() {
    check("A B C\n\n1 <= A, B, C <= 9\nA != B != C", "1 2 3", "1 3 1");
}

#[test]
fn elements_with_other_indices_differ_without_a_guard() {
    check("N\nA_1 ... A_N\n\n1 <= N <= 5\n1 <= A_i <= 9\nA_i != A_j", "2\n1 2", "2\n1 1");
}

#[test]
fn a_weight_before_an_edge_is_no_end_of_it() {
    let layout = "N\nw_1 u_1 v_1\n:\nw_{N-1} u_{N-1} v_{N-1}";
    let format = format!("{layout}\n\n2 <= N <= 7\n1 <= w_i <= 7\n1 <= u_i, v_i <= N\nThe graph is a tree.");
    check(&format, "3\n3 1 2\n1 2 3", "3\n1 2 3\n1 3 2");
}

#[test]
fn the_edges_are_the_pairs_that_m_counts() {
    let layout = "N M K\na_1 b_1\n:\na_K b_K\nu_1 v_1\n:\nu_M v_M";
    let format = format!("{layout}\n\n1 <= N, M, K <= 9\n1 <= a_i, b_i, u_i, v_i <= N\nThe graph is connected.");
    check(&format, "2 1 1\n1 2\n1 2", "2 1 1\n1 2\n1 1");
}

#[test]
fn a_sentence_that_could_be_about_two_graphs_is_unread() {
    let layout = "N P Q\na_1 b_1\n:\na_P b_P\nu_1 v_1\n:\nu_Q v_Q";
    let format = format!("{layout}\n\n1 <= N, P, Q <= 9\n1 <= a_i, b_i, u_i, v_i <= N\nThere are no self-loops.");
    assert_eq!(unread(&format, "2 1 1\n1 2\n1 2"), ["There are no self-loops."]);
}

#[test]
fn a_sum_over_tests_that_the_layout_lacks_is_unread() {
    let sum = "The sum of n over all test cases is at most 9.";
    assert_eq!(unread(&format!("t\nn\n\n1 <= t, n <= 9\n{sum}"), "1\n2"), [sum]);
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

#[test]
fn a_block_may_have_the_letter_of_its_count() {
    check("Q\nq_1\n...\nq_Q\n\nq:\n1 x\n\nq:\n2\n\n1 <= Q, x <= 9", "2\n1 9\n2", "1\n1 10");
}
