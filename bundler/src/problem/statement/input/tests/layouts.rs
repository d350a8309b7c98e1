//! Tests of rows, blocks and fields, and of the errors for a format that its samples do not match.

use super::{check, with_sample};

#[track_caller]
fn error(format: &str, sample: &str) -> String {
    with_sample(format, sample).err().unwrap().to_string()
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
fn a_row_may_carry_its_length() {
    check(
        "N\nK_1 A_{1,1} ... A_{1,K_1}\n:\nK_N A_{N,1} ... A_{N,K_N}\n\n1 <= N <= 9\n0 <= K_i <= 5\n\
        1 <= A_{i,1} < ... < A_{i,K_i} <= 9",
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
fn a_sample_shows_that_a_row_has_no_spaces() {
    check(
        "H W\nc_{1,1} ... c_{1,W}\n:\nc_{H,1} ... c_{H,W}\n\n1 <= H, W <= 5\nc_{i,j} is `#` or `.`.",
        "1 2\n#.",
        "1 2\n#x",
    );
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
fn a_block_may_have_the_letter_of_its_count() {
    check("Q\nq_1\n...\nq_Q\n\nq:\n1 x\n\nq:\n2\n\n1 <= Q, x <= 9", "2\n1 9\n2", "1\n1 10");
}
