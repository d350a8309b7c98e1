//! Tests of bounds, and of conditions on numbers, lists and strings.

use super::{check, input, unread, with_sample};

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
fn a_grid_may_have_one_start() {
    check(
        "H W\nS_1\n:\nS_H\n\n1 <= H, W <= 9\nS_i is a string of length W consisting of `S` and `.`.\n\
        There is exactly one `S` in S.",
        "2 2\n..\nS.",
        "2 2\nS.\nS.",
    );
}

#[test]
fn a_string_may_be_one_of_some_words() {
    check("S\n\nS is `on` or `off`.", "on", "no");
}

#[test]
fn a_sum_goes_over_all_tests() {
    check(
        "T\ncase_1\n...\ncase_T\n\ncase:\nH W\n\n1 <= T <= 50\n1 <= H, W <= 99\n\
        The sum of HW over all test cases is at most 200.",
        "2\n10 10\n10 10",
        "2\n10 10\n10 11",
    );
}

#[test]
fn a_loop_of_require_bounds_a_list() {
    check("N\nA_1 A_2 ... A_N\n\n1 <= N <= 50\nall(1 <= x <= 9 for x in A)\nsum(A) % 2 == 0", "2\n1 9", "2\n1 8");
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
fn a_sum_over_tests_that_the_layout_lacks_is_unread() {
    let sum = "The sum of n over all test cases is at most 9.";
    assert_eq!(unread(&format!("t\nn\n\n1 <= t, n <= 9\n{sum}"), "1\n2"), [sum]);
}

#[test]
fn a_condition_on_a_missing_element_holds() {
    check("N\nA_1 ... A_N\n\n1 <= N <= 3\n1 <= A_i <= 9\nA[2] == 1", "1\n5", "3\n1 1 2");
}
