use super::term::Term;
use super::{Environment, Formula, FormulaScope, FormulaType, ScopeVariable};
use crate::problem::literal;
use crate::problem::signature::Type;
use crate::problem::value::Value;

const VARIABLES: [(&str, &str, &str); 8] = [
    ("n", "int", "5"),
    ("x", "double", "0.5"),
    ("s", "string", r#""abca""#),
    ("a", "int[]", "{0, 1, 1}"),
    ("b", "int[]", "{1, 2, 3}"),
    ("up", "int[]", "{2, 0, -1}"),
    ("none", "int[]", "{}"),
    ("g", "string[]", r#"{"NYN", "YNY", "NYN"}"#),
];

fn with_scope<T>(work: impl FnOnce(&FormulaScope, &[Value]) -> T) -> T {
    let (mut variables, mut values) = (Vec::new(), Vec::new());
    for (index, (name, ty, value)) in VARIABLES.into_iter().enumerate() {
        let ty: Type = ty.parse().unwrap();
        let range = Some([0, 3].map(Formula::Int));
        variables.push(ScopeVariable { name: name.into(), kind: FormulaType::of(ty), length_of: index, range });
        values.extend(literal::read_all(value, &[ty]).unwrap());
    }
    work(&FormulaScope { variables }, &values)
}

fn holds(text: &str) -> Result<bool, String> {
    with_scope(|scope, values| {
        let condition = scope.condition(&text.parse()?)?;
        Ok(Environment::at(values, &[]).holds(&condition))
    })
}

#[track_caller]
fn check(holding: &[&str], failing: &[&str]) {
    for (texts, expected) in [(holding, true), (failing, false)] {
        for text in texts {
            assert_eq!(holds(text), Ok(expected), "{text}");
            let term: Term = text.parse().unwrap();
            assert_eq!(holds(&term.to_string()), Ok(expected), "{term}");
        }
    }
}

#[test]
fn arithmetic_has_the_usual_precedence() {
    check(&["n * (n - 1) / 2 - len(s) == 6", "-2^2 == -4", "2^3^2 == 512", "n - (2 - 1) == 4"], &[]);
}

#[test]
fn a_number_may_have_an_exponent() {
    check(&["1e9 == 10^9"], &[]);
}

#[test]
fn whole_division_rounds_down() {
    check(&["n / 2 == 2", "-n / 2 == -3"], &[]);
}

#[test]
fn a_remainder_is_not_negative() {
    check(&["-n % 3 == 1"], &[]);
}

#[test]
fn no_positive_number_is_a_multiple_of_zero() {
    check(&[], &["n % 0 == 0"]);
}

#[test]
fn a_real_number_makes_the_arithmetic_real() {
    check(&["n / 2.0 == 2.5", "x == 1 / 2", "x > 10^-1", "max(x, 0) == 0.5"], &["x < 1e-3"]);
}

#[test]
fn comparisons_chain() {
    check(&["1 <= n < 6"], &["1 <= n < 5"]);
}

#[test]
fn conditions_combine_with_and_or_and_not() {
    check(&["n > 9 || n == 5 && x < 1", "n > 1 and !(x > 1)"], &[]);
}

#[test]
fn a_free_index_takes_every_value() {
    check(&["a[i] < b[i]", "g[i][j] == g[j][i]", "g[i][i] == 'N'", "a[i] <= i"], &["a[i] < a[i + 1]", "b[i - 1] < 3"]);
}

#[test]
fn a_missing_element_breaks_no_condition() {
    check(&["none[0] > 7", "b[i] < b[i + 1]", "min(none) > 7"], &["len(none) > 0 && none[0] > 7"]);
}

#[test]
fn loops_go_over_elements_ranges_and_indices() {
    let holding = ["all(v > 0 for v in b)", "sum(v * v for v in 1..n) == 30", "count(a[t] > 0 for t if t > 1) == 1"];
    check(&holding, &["any(c == 'x' for row in g for c in row)"]);
}

#[test]
fn a_column_is_counted_for_each_free_index() {
    check(&["count(g[i][j] == 'Y' for i) >= 1"], &["count(g[i][j] == 'Y' for i) == 1"]);
}

#[test]
fn count_looks_for_parts_of_its_values_type() {
    check(&["count(g, 'Y') == 4", r#"count(g, "NYN") == 2"#, "count(a, 1) == 2", r#"count(s, "a") == 2"#], &[]);
}

#[test]
fn in_takes_lists_characters_and_substrings() {
    check(&["n in [4, 5]", r#"s[i] in "abc""#, r#""bc" in s"#, "2 in b", "n not in b"], &[r#""ac" in s"#, "0 in b"]);
}

#[test]
fn distinct_compares_tuples_whole() {
    check(&["distinct(b)", "distinct((a[i], b[i]) for i)"], &["distinct(a)", "distinct(s)", "distinct(g)"]);
}

#[test]
fn prime_holds_only_for_primes() {
    check(&["prime(n)"], &["prime(1)", "prime(49)"]);
}

#[test]
fn gcd_ignores_signs() {
    check(&["gcd(12, -18) == 6"], &[]);
}

#[test]
fn abs_drops_the_sign() {
    check(&["abs(1 - n) == 4"], &[]);
}

#[test]
fn graphs_are_read_from_ends_matrices_and_parents() {
    let holding = ["tree(a, b)", "tree(g)", "tree(up)", "connected(g)", "acyclic(a, b)"];
    check(&holding, &["tree(a)", "connected(a, a)", "acyclic(g)", "tree(b, up)"]);
}

#[test]
fn a_condition_that_takes_too_long_does_not_hold() {
    assert_eq!(holds("all(v >= 0 for v in 0..10^18)"), Ok(false));
}

#[test]
fn mistakes_say_what_to_write() {
    for (text, error) in [
        ("m > 1", "no parameter is called `m`"),
        ("n = 1", "equality is `==`"),
        ("a > 1", "for its length, write `len(a)`"),
        ("n + 1", "is a whole number, not a condition"),
        ("any(a[i] > 0)", "`any` is used like `any(x > 0 for x in a)`"),
        ("size(a) > 0", "no function is called `size`; there are len,"),
        ("i < n", "nothing is indexed by it"),
        ("s[0] == 'a", "is not closed"),
        (&format!("{}n", "(".repeat(300)), "nested over the limit"),
        (&format!("{}n{}", "(1<".repeat(40), "<2)".repeat(40)), "too many comparisons"),
    ] {
        assert!(holds(text).is_err_and(|found| found.contains(error)), "{text}: {:?}", holds(text));
    }
}

#[test]
fn division_rounds_down_whatever_the_signs() {
    check(&["7 / -2 == -4", "-7 / -2 == 3", "-7 / 2 == -4", "7 / 2 == 3"], &[]);
}
