//! Tests of reading problem statements in the forms in which they are saved and pasted.

use arena_tests::{Output, Project};
use serde_json::{Value, json};

const PASTED: &str = "Problem Statement
Count the lamps.
Definition
Class:\tLamps
Method:\tlit
Parameters:\tvector <int>, string
Returns:\tint
Method signature:\tint lit(vector <int> watts, string row)
Constraints
-\twatts will contain between 1 and 9 elements, inclusive.
-\tEach element of watts will be between 1 and 10^9, inclusive.
Examples
0)
{1, 2}
\"a<b\"
Returns: 2
EXPLANATION
1)
{7}
\"\"
Returns: 0
";

const PAGE: &str = "<!DOCTYPE html><html><head><title>Examples</title><style>td { color: red }</style></head><table>
<tr><td><h3>Problem Statement</h3><tr><td>Count the lamps.
<tr><td><h3>Definition</h3><tr><td>Class:<td>Lamps<tr><td>Method:<td>lit
<tr><td>Parameters:<td>vector &lt;int&gt;, string<tr><td>Returns:<td>int
<tr><td>Method signature:<td>int lit(vector &lt;int&gt; watts,
    string row)
<tr><td><h3>Constraints</h3><tr><td>-<td><b>watts</b> will contain between 1 and 9 elements, inclusive.
<tr><td>-<td>Each element of <b>watts</b> will be between 1 and 10<sup>9</sup>,&nbsp;inclusive.
<tr><td><h3>Examples</h3><tr><td>0)<tr><td><pre>{1, 2}</pre><pre>&quot;a&lt;b&quot;</pre><pre>Returns: 2</pre>
<tr><td>1)<tr><td><pre>{7}</pre><pre>\"\"</pre><pre>Returns: 0</pre></table>";

fn new(statement: impl AsRef<[u8]>) -> Output {
    let project = Project::new("");
    std::fs::write(project.path("statement"), statement).unwrap();
    project.arena("new p --from statement --dry-run --json")
}

fn read(statement: impl AsRef<[u8]>) -> Value {
    new(statement).ok().json()
}

/// Returns a statement as TopCoder's applet saves it: each `~` becomes 0xA0, the no-break space of its encoding.
fn with_stray_bytes(text: &str) -> Vec<u8> {
    text.bytes().map(|byte| if byte == b'~' { 0xa0 } else { byte }).collect()
}

#[test]
fn a_saved_page_reads_as_its_text_does() {
    assert_eq!(read(PAGE), read(PASTED));
}

#[test]
fn an_error_in_a_page_quotes_its_text() {
    new(PAGE.replace("{7}", "{7}}")).exits(2).says("expected an argument").says("{7}}");
}

#[test]
fn stray_bytes_between_lines_are_passed_over() {
    assert_eq!(
        read(with_stray_bytes(&PASTED.replace(")\n", ")\n~~~~\n").replace("the lamps", "the~lamps"))),
        read(PASTED)
    );
}

#[test]
fn a_stray_byte_in_a_value_is_an_error() {
    for (clean, damaged) in [("a<b", "a~b"), ("{7}", "{~7}"), ("Returns: 2", "Returns: ~2")] {
        new(with_stray_bytes(&PASTED.replace(clean, damaged))).exits(2).says("not UTF-8");
    }
}

#[test]
fn a_stray_byte_leaves_its_constraint_unread() {
    assert_eq!(read(with_stray_bytes(&PASTED.replace("1 and 10", "~1 and 10")))["unread"].as_array().unwrap().len(), 1);
}

#[test]
fn wrapped_lines_are_joined() {
    let wrapped = PASTED.replace("watts, string", "watts,\n  string").replace("<int>, ", "<int>,\n");
    assert_eq!(read(wrapped.replace("between 1", "between\n1").replace(", inclusive", ",\ninclusive")), read(PASTED));
}

#[test]
fn headings_in_the_story_are_part_of_it() {
    assert_eq!(read(PASTED.replace("lamps.", "lamps.\nExample:\n0) 5\nConstraints\nNone.")), read(PASTED));
}

#[test]
fn headings_and_lists_in_an_explanation_are_part_of_it() {
    for explanation in ["Notes:\nnone", "Constraints\nExample", "1) 5\n2) 7\nand so on", "1.\nfirst\n2.\n", "Return 5"]
    {
        assert_eq!(read(PASTED.replace("EXPLANATION", explanation)), read(PASTED), "{explanation}");
    }
}

#[test]
fn an_example_that_is_cut_off_is_an_error() {
    new(PASTED.replace("\"\"\nReturns: 0\n", "")).exits(2).says("no `Returns:` line");
}

#[test]
fn only_a_double_has_a_tolerance() {
    let statement = PASTED.replace("lamps.", "lamps. A small relative error is allowed.");
    let speaks_of_it = |statement: &str| read(statement)["notes"].to_string().contains("tolerance");
    assert_eq!([&statement, &statement.replace("\tint", "\tdouble")].map(|text| speaks_of_it(text)), [false, true]);
}

#[test]
fn a_margin_among_the_constraints_is_not_the_tolerance() {
    let margin = "-\tThe answer will not change by a relative error of 1e-4.\nExamples";
    assert_eq!(read(PASTED.replace("\tint", "\tdouble").replace("Examples", margin))["tolerance"], json!(null));
}
