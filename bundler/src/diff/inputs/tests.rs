//! Tests the enumeration, the inputs at the limits, random draws and shrinking under each kind of constraint. Each of
//! these discards its own illegal inputs, so a bug in one shows as too few inputs, or a missed corner case.

use proptest::prelude::*;
use proptest::sample::select;
use serde::Deserialize;

use super::{Caps, Dimension, DrawMode, Input, LimitCases, Random, Small};
use crate::diff::shrink::{self, ShrinkOutcome};
use crate::problem::constraints::{Constraints, Declared};
use crate::problem::signature::Param;
use crate::text::wording::listed;

const DRAWS: usize = 200;

#[derive(Deserialize)]
struct TestMetadata {
    params: Vec<Declared>,
    #[serde(default)]
    require: Vec<String>,
}

/// Parses constraints from TOML metadata, with the `extra` conditions added to its `require` list.
pub fn constraints(metadata: &str, extra: &[&str]) -> Constraints {
    let TestMetadata { params: declared, mut require } = toml::from_str(metadata).unwrap();
    require.extend(extra.iter().map(|&condition| condition.to_owned()));
    let params: Vec<Param> =
        declared.iter().map(|it| Param { name: it.name.clone().unwrap(), ty: it.ty.unwrap() }).collect();
    Constraints::new(&params, &declared, &require).unwrap()
}

/// Returns the share of random draws that give an input. Each input is parsed and checked again, which tests that its
/// printed text matches the variables that were drawn.
pub fn legal_share_of_draws(constraints: &Constraints) -> f64 {
    let mut random = Random::new(constraints, 1, 0).within(Caps::on_sizes(constraints, 60));
    let drawn: Vec<Input> = (0..DRAWS).filter_map(|_| random.draw(DrawMode::Drawn)).collect();
    assert!(drawn.iter().all(|input| constraints.allow(input)));
    drawn.len() as f64 / DRAWS as f64
}

fn first_small(metadata: &str, count: usize) -> Vec<String> {
    let constraints = constraints(metadata, &[]);
    let mut small = Small::new(&constraints);
    std::iter::from_fn(|| small.advance()).take(100_000).flatten().take(count).map(listed).collect()
}

/// Asserts that most random draws are legal, and that some draw or some input at the limits meets the condition
/// `corner`. Returns that input.
#[track_caller]
fn reaches(metadata: &str, corner: &str) -> Input {
    let (legal, cornered) = (constraints(metadata, &[]), constraints(metadata, &[corner]));
    let mut random = Random::new(&legal, 1, 0);
    let drawn: Vec<Input> = (0..DRAWS).filter_map(|_| random.draw(DrawMode::Drawn)).collect();
    assert!(drawn.len() > DRAWS * 3 / 4, "only {} of {DRAWS} draws are legal", drawn.len());
    LimitCases::new(&legal, 1)
        .flatten()
        .chain(drawn)
        .find(|input| cornered.allow(input))
        .expect("an input in the corner")
}

/// Generates a large input that meets the condition `failing`, and returns what it shrinks to.
#[track_caller]
fn shrunk(metadata: &str, failing: &str) -> String {
    let (large, failing) = (reaches(metadata, failing), constraints(metadata, &[failing]));
    let mut smallest = large.clone();
    let mut test = |input: &Input| {
        if input.is_empty() || !failing.allow(input) {
            return Ok(ShrinkOutcome::Passes);
        }
        smallest.clone_from(input);
        Ok(ShrinkOutcome::Fails)
    };
    shrink::arguments(large, &constraints(metadata, &[]), &mut test).unwrap();
    listed(smallest)
}

const MATRIX: &str = r#"
params = [{ name = "g", type = "string[]", length = [1, 30], element-length = "len(g)", alphabet = "NY" }]
require = ["g[i][i] == 'N'", "g[i][j] == g[j][i]"]"#;

const GRID: &str = r#"
require = ["count(g, 'S') == 1", "1 <= count(g, 'E') <= 3"]
[[params]]
name = "g"
type = "string[]"
length = [2, 30]
element-length = [1, 30]
rectangular = true
alphabet = ".ES""#;

const TREE: &str = r#"
params = [
  { name = "n", type = "int", range = [2, 50] },
  { name = "a", type = "int[]", length = "n - 1", range = [1, "n"] },
  { name = "b", type = "int[]", same-length-as = "a", range = [1, "n"] },
]
require = ["tree(a, b)"]"#;

const SIZES: &str = r#"
[[params]]
name = "boxes"
type = "string[]"
length = [1, 20]
format = "{w}x{h} {colour}"
fields = { w.range = [1, 500], h = { range = [0, 9], digits = 2 }, colour.words = ["red", "blue"] }"#;

const ROWS: &str = r#"
[[params]]
name = "rows"
type = "string[]"
length = [1, 30]
element-length = [0, 20]
format = "{n}"
separator = " "
fields.n.range = [0, "len(rows) - 1"]"#;

fn with(condition: &str, metadata: &str) -> String {
    format!("require = [{condition:?}]\n{metadata}")
}

fn numbers(condition: &str) -> String {
    with(condition, r#"params = [{ name = "a", type = "int[]", length = [1, 50], range = [1, 1000] }]"#)
}

fn two_numbers(condition: &str) -> String {
    let param = |name| format!(r#"{{ name = "{name}", type = "long", range = [1, 1000000000000] }}"#);
    with(condition, &format!("params = [{}, {}]", param("n"), param("m")))
}

#[test]
fn a_symmetric_matrix_is_drawn_at_its_largest() {
    reaches(MATRIX, "len(g) == 30 && 300 < count(g, 'Y') < 600");
}

#[test]
fn small_symmetric_matrices_are_all_found() {
    assert_eq!(first_small(MATRIX, 1 + 2 + 8 + 64 + 1024).last().unwrap().matches('Y').count(), 20);
}

#[test]
fn a_symmetric_matrix_shrinks() {
    assert_eq!(shrunk(MATRIX, "count(g, 'Y') > 0"), r#"{"NY", "YN"}"#);
}

#[test]
fn counted_characters_are_placed_in_a_full_grid() {
    reaches(GRID, "len(g) * len(g[0]) == 900 && count(g, 'E') == 3");
}

#[test]
fn a_grid_shrinks_around_its_counted_characters() {
    let grid = shrunk(GRID, "count(g, 'E') > 1");
    assert!(grid.matches(['.', 'E', 'S']).count() <= 9, "{grid}");
}

#[test]
fn trees_come_as_paths() {
    reaches(TREE, "n == 50 && all(count(a, v) + count(b, v) <= 2 for v in 1..51)");
}

#[test]
fn trees_come_as_stars() {
    reaches(TREE, "n == 50 && any(count(a, v) + count(b, v) == 49 for v in 1..51)");
}

#[test]
fn a_tree_shrinks_to_a_tree() {
    assert!(shrunk(TREE, "n > 3").starts_with("4, "));
}

#[test]
fn a_tree_keeps_another_condition_on_its_edges() {
    reaches(&TREE.replace("\"tree", "\"a[i] < b[i]\", \"tree"), "n == 50");
}

#[test]
fn a_matrix_is_made_a_tree() {
    reaches(&MATRIX.replace("require = [", "require = [\"tree(g)\", "), "len(g) == 30");
}

#[test]
fn a_matrix_is_made_connected() {
    reaches(&MATRIX.replace("require = [", "require = [\"connected(g)\", "), "count(g, 'Y') == 58");
}

#[test]
fn a_matrix_is_made_acyclic() {
    reaches(&MATRIX.replace("g[i][j] == g[j][i]", "acyclic(g)"), "count(g, 'Y') > 200");
}

#[test]
fn parents_are_made_a_tree() {
    let parents = r#"params = [{ name = "up", type = "int[]", length = [1, 50], range = [-1, "len(up) - 1"] }]"#;
    reaches(&with("tree(up)", parents), "len(up) == 50 && up[0] != -1");
}

#[test]
fn a_bound_may_name_the_index() {
    let parents = r#"params = [{ name = "up", type = "int[]", length = [1, 3], range = [0, "i"] }]"#;
    assert_eq!(first_small(parents, 99).len(), 1 + 2 + 6);
}

#[test]
fn a_sum_is_reached_with_many_elements() {
    reaches(&numbers("sum(a) <= 1000"), "len(a) == 50 && sum(a) == 1000 && max(a) < 100");
}

#[test]
fn a_sum_that_is_too_small_for_the_length_shortens_the_list() {
    reaches(&numbers("sum(a) == 20"), "len(a) > 15");
}

#[test]
fn an_exact_sum_shrinks() {
    assert_eq!(shrunk(&numbers("sum(a) == 2500"), "len(a) > 0").matches(',').count(), 2);
}

#[test]
fn the_greatest_element_is_bounded() {
    reaches(&numbers("max(a) - min(a) <= 3"), "len(a) == 50 && max(a) - min(a) == 3");
}

#[test]
fn neighbours_are_put_in_order() {
    reaches(&numbers("a[i] >= a[i + 1]"), "len(a) == 50 && a[0] > a[20] > a[40]");
}

#[test]
fn a_length_is_made_even() {
    reaches(&numbers("len(a) % 2 == 0"), "len(a) == 2");
}

#[test]
fn distinct_points_fill_most_of_a_small_board() {
    let points = r#"
    require = ["x[i] < y[i]", "distinct((x[i], y[i]) for i)"]
    params = [
      { name = "x", type = "int[]", length = [1, 50], range = [0, 12] },
      { name = "y", type = "int[]", same-length-as = "x", range = [0, 12] },
    ]"#;
    reaches(points, "len(x) == 50");
}

#[test]
fn a_product_is_met_at_its_edge() {
    reaches(&two_numbers("n * m <= 10^12"), "n > 1 && m > 1 && (n + 1) * m > 10^12");
}

#[test]
fn a_large_remainder_is_met() {
    reaches(&two_numbers("n % 100003 == 2"), "n > 10^11");
}

#[test]
fn primes_and_coprimes_are_found() {
    reaches(&two_numbers("n < 10^6 && prime(n) && gcd(m, 30) == 1"), "n > 10^5");
}

#[test]
fn one_of_several_numbers_is_picked() {
    for number in [5, 70_000] {
        reaches(&two_numbers("n in [5, 70000]"), &format!("n == {number}"));
    }
}

#[test]
fn a_forbidden_part_is_taken_out_of_a_string() {
    let text = r#"params = [{ name = "s", type = "string", length = [1, 50], alphabet = "ab" }]"#;
    reaches(&with(r#""aa" not in s"#, text), "len(s) == 50 && count(s, 'a') > 15");
}

#[test]
fn fields_are_printed_in_their_format() {
    assert_eq!(first_small(SIZES, 2), [r#"{"1x00 blue"}"#, r#"{"1x00 red"}"#]);
}

#[test]
fn fields_keep_their_conditions() {
    reaches(&with("boxes.w[i] % 7 == boxes.h[i]", SIZES), "len(boxes) == 20 && max(boxes.w) > 490");
}

#[test]
fn fields_shrink() {
    assert_eq!(shrunk(SIZES, "max(boxes.w) > 76"), r#"{"77x00 blue"}"#);
}

#[test]
fn items_fill_their_strings() {
    reaches(&with("distinct(rows.n[i])", ROWS), "len(rows) == 30 && any(len(row) == 20 for row in rows)");
}

#[test]
fn lists_of_neighbours_are_made_mutual() {
    reaches(&with("j not in rows.n[i] || i in rows.n[j]", ROWS), "len(rows) > 20 && sum(len(n) for n in rows.n) > 40");
}

#[test]
fn items_shrink() {
    assert_eq!(shrunk(ROWS, "any(len(items) > 2 for items in rows.n)"), r#"{"0 0 0"}"#);
}

#[test]
fn joined_items_run_across_the_strings() {
    reaches(
        &format!("{ROWS}\njoined = true").replace("\"len(rows) - 1\"", "999"),
        "len(rows) == 30 && len(rows.n) > 140",
    );
}

#[test]
fn conditions_that_cannot_hold_give_no_input() {
    let constraints = constraints(&two_numbers("n < m && m < n"), &[]);
    assert_eq!(LimitCases::new(&constraints, 1).flatten().count(), 0);
}

const EVERY_TYPE: &str = r#"params = [
  { name = "n", type = "long", range = [-9223372036854775808, 9223372036854775807] },
  { name = "x", type = "double", range = [-1e300, 1e300] },
  { name = "a", type = "int[]", length = [0, 4], range = [-3, "i"], distinct = true },
  { name = "g", type = "string[]", length = [0, 3], element-length = [0, 3], rectangular = true, alphabet = "NY" },
  { name = "f", type = "string[]", length = [0, 3], format = "{v}", separator = " ", fields.v.range = [0, 9] },
]"#;

fn any_condition() -> impl Strategy<Value = String> {
    let atoms = "0;-1;2;10^38;0.5;n;x;a[i];a[n];a[0];len(a);len(g[i]);len(f);sum(a);max(a);min(f.v);f.v[i][j];\
        len(f.v[0]);count(g, 'Y');count(a, n);code(g[i][j]);sum(len(row) for row in g)";
    let number =
        select(atoms.split(';').collect::<Vec<_>>()).prop_map(str::to_owned).prop_recursive(2, 4, 2, |inner| {
            (inner.clone(), select(vec!["+", "-", "*", "/", "%", "^"]), inner)
                .prop_map(|(a, sign, b)| format!("({a} {sign} {b})"))
        });
    let others =
        r#"tree(a);tree(g);acyclic(g);connected(g);distinct(g);distinct(f.v[i]);"YY" in g[i];g[0] < g[1];n in a"#;
    let relation = select(vec!["==", "!=", "<", ">="]);
    let test = prop_oneof![
        3 => (number.clone(), relation, number).prop_map(|(a, sign, b)| format!("{a} {sign} {b}")),
        1 => select(others.split(';').collect::<Vec<_>>()).prop_map(str::to_owned),
    ];
    (test.clone(), select(vec!["&&", "||", "&& !", "|| !"]), test).prop_map(|(a, sign, b)| format!("{a} {sign}({b})"))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, ..crate::seeded_cases() })]
    #[test]
    fn no_condition_makes_mending_panic(condition in any_condition()) {
        let constraints = constraints(EVERY_TYPE, &[&condition]);
        let mut random = Random::new(&constraints, 1, 0);
        let draw = std::panic::AssertUnwindSafe(|| (0..3).filter_map(|_| random.draw(DrawMode::Drawn)).count());
        prop_assert!(std::panic::catch_unwind(draw).is_ok());
    }
}

/// Enumerates small inputs through `level`, and returns the description of what they cover.
fn coverage_at(level: usize, params: &str) -> String {
    let constraints = constraints(&format!("params = [{params}]"), &[]);
    let mut small = Small::new(&constraints);
    while small.levels_finished() <= level {
        small.advance().unwrap();
    }
    small.coverage(level + 1)
}

#[test]
fn coverage_names_a_number_that_was_held_to_the_length() {
    // The description must say that `n` is bounded too: n = 1000 with a string of one letter is legal, and is not
    // enumerated.
    let params = r#"{ name = "n", type = "int", range = [4, 1000] },
        { name = "s", type = "string", length = [1, "n"], alphabet = "a" }"#;
    assert_eq!(coverage_at(6, params), "every input with n and lengths up to 6");
}

#[test]
fn coverage_says_when_a_length_could_not_be_that_short() {
    let params = r#"{ name = "s", type = "string", length = [9, 50], alphabet = "a" }"#;
    assert_eq!(coverage_at(6, params), "every input up to length 6 (or the minimum, where that is more)");
}

#[test]
fn coverage_claims_no_spelling_of_a_format_that_it_did_not_make() {
    let params = r#"{ name = "s", type = "string", format = "{a} {b}" }"#;
    assert_eq!(coverage_at(2, params), "the smallest inputs");
}

#[test]
fn draws_stay_within_their_caps() {
    let constraints = constraints(TREE, &[]);
    let caps = Caps([(Dimension::all(&constraints)[0], 7)].into());
    let mut random = Random::new(&constraints, 1, 0).within(caps);
    let sizes = (0..DRAWS).filter_map(|_| random.draw(DrawMode::Drawn)).filter_map(|input| input[1].length());
    assert_eq!(sizes.max(), Some(6));
}

#[test]
fn extreme_values_come_at_small_sizes_too() {
    let metadata = r#"params = [{ name = "a", type = "int[]", length = [1, 100000], range = [1, 1000000000] }]"#;
    let (legal, cornered) = (constraints(metadata, &[]), constraints(metadata, &["3 <= len(a) <= 9", "a[i] > 8e8"]));
    let mut random = Random::new(&legal, 1, 0);
    let drawn = (0..DRAWS).filter_map(|_| random.draw(DrawMode::Extreme));
    assert!(drawn.filter(|input| cornered.allow(input)).count() > DRAWS / 10);
}

#[test]
fn a_large_sum_shrinks_to_the_fewest_elements_that_reach_it() {
    let metadata = r#"params = [{ name = "a", type = "int[]", length = [1, 50], range = [0, 1000] }]"#;
    assert_eq!(shrunk(metadata, "sum(a) >= 2100"), "{100, 1000, 1000}");
}
