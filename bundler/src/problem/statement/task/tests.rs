use super::{TaskStatement, read};

fn page(story: &str, constraints: &str, layout: &str, sample: &str) -> TaskStatement {
    read(&format!(
        "<html><span class='h2'>C - Lamps <a class='btn'>Editorial</a></span>\
        <p>Time Limit: 2.5 sec / Memory Limit: 1024 MB</p>
        <span class='lang-ja'><h3>入力例 1</h3><pre>9</pre></span><span class='lang-en'>
        <h3>Problem Statement</h3><p>{story}</p><h3>Constraints</h3><ul><li>{constraints}</li></ul>
        <h3>Input</h3><p>It comes like this.</p><pre>{layout}</pre>
        <h3>Output</h3><p>An absolute error of at most <var>10^{{-6}}</var> is allowed.</p>
        <h3>Sample Input 1 <span class='btn btn-copy'>Copy</span></h3><pre>\n{sample}\n</pre>
        <h3>Sample Output 1</h3><pre>7\n</pre><p>Seven are lit.</p></span></html>"
    ))
    .unwrap()
}

fn plain_page(story: &str) -> TaskStatement {
    page(story, "<var>1 \\leq N \\leq 9</var>", "<var>N</var>", "3")
}

#[test]
fn a_page_gives_its_title() {
    assert_eq!(plain_page("").task.title, "C - Lamps");
}

#[test]
fn a_page_gives_its_time_and_memory_limits() {
    let task = plain_page("").task;
    assert_eq!((task.seconds, task.megabytes), (Some(2.5), Some(1024.0)));
}

#[test]
fn the_output_section_gives_the_tolerance() {
    assert_eq!(plain_page("").task.tolerance, Some(1e-6));
}

#[test]
fn only_the_english_samples_of_a_page_in_two_languages_count() {
    let samples = plain_page("").task.samples;
    assert_eq!(samples.iter().map(|it| (&*it.input, &*it.output)).collect::<Vec<_>>(), [("3\n", "7\n")]);
}

#[test]
fn a_rendered_formula_is_read_from_its_source() {
    let katex = "<span class='katex'><math><semantics><mrow><mi>N</mi></mrow>\
        <annotation>N \\le 9</annotation></semantics></math>\
        <span class='katex-html'><span>N</span>≤9</span></span>";
    assert_eq!(page("", katex, "N", "3").task.format.unwrap(), "N\n\nN \\le 9\n");
}

#[test]
fn a_promise_in_the_story_is_a_constraint() {
    assert_eq!(plain_page("Light them. It is guaranteed that you can.").unread, ["It is guaranteed that you can."]);
}

#[test]
fn a_tree_in_the_story_is_a_constraint() {
    let layout = "N\na_1 b_1\n:\na_{N-1} b_{N-1}";
    let format = page("You have a tree.", "1 ≤ a_i, b_i ≤ N ≤ 9", layout, "2\n1 2").task.format.unwrap();
    assert!(format.contains("The given graph is a tree."), "{format}");
}

#[test]
fn a_format_that_its_sample_does_not_fit_is_left_as_a_comment() {
    let statement = page("", "1 ≤ N ≤ 9", "N", "30");
    assert!(statement.format_fault.is_some());
    assert!(statement.task.format.unwrap().lines().all(|line| line.is_empty() || line.starts_with("//")));
}

const COPIED: &str = "A - ランプ\n実行時間制限: 3 sec / メモリ制限: 512 MiB\n\
    問題文\n数えてください。\n制約\n1≤N≤10 \n5\n \n\
    0≤A \ni\n\u{200b}\n ≤9\n入力はすべて整数\n\
    入力\n入力は以下の形式で標準入力から与えられる。\n\nN\nA \n1\n\u{200b}\n  … A \nN\n\u{200b}\n \n\
    出力\n答えを出力せよ。\n入力例 1\nCopy\n2\n4 5\n出力例 1\nCopy\n9\n合計は 9 です。\n";

#[test]
fn a_japanese_page_that_a_browser_copied_is_read_whole() {
    let TaskStatement { task, unread, assumed, format_fault, .. } = read(COPIED).unwrap();
    assert_eq!((unread, assumed, format_fault, task.seconds), (vec![], vec![], None, Some(3.0)));
}

#[test]
fn a_copied_answer_ends_before_its_explanation() {
    assert_eq!(read(COPIED).unwrap().task.samples[0].output, "9\n");
}
