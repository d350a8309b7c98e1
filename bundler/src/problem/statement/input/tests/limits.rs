//! Tests of conditions that are hard to satisfy at the largest input sizes.

use super::check;
use crate::diff::LimitCases;
use crate::problem::statement::input::read;

/// Generates an input at the format's limits. Returns its first number, and whether the tool's own size limits made the
/// input smaller.
fn first_number_at_the_limit(format: &str) -> (i64, bool) {
    let constraints = read(format, "format.txt".as_ref(), &[]).unwrap().unwrap().constraints;
    let mut cases = LimitCases::new(&constraints, 1);
    let input = cases.next().unwrap().unwrap();
    (constraints.variables(&input).unwrap()[0].as_int().unwrap(), !cases.capped_sizes().is_empty())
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

/// Asserts that the first ten inputs at the format's limits can be generated. Some are drawn with every value equal,
/// which is far from meeting a condition that values differ, and so is hard to mend.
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
