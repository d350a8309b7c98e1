//! Generates the text of `format.txt` from a page's sections, keeping the page's own wording.

use super::html::FENCE;
use super::{TaskHeading, TaskSections, try_format};
use crate::problem::statement::pattern;
use crate::problem::task::Sample;

/// Graph properties that a story often mentions and the constraints then omit. Each has a regex that finds it in the
/// story, and the sentence to add to the constraints.
const ON_GRAPHS: [(&str, &str); 3] = [
    (r"\btree\b|木", "The given graph is a tree."),
    (
        r"\b(a|simple|undirected),? (and )?connected\b[^.]{0,30}\bgraph|連結な?(単純)?な?(無向)?グラフ",
        "The given graph is connected.",
    ),
    (r"\bsimple\b[^.]{0,40}\bgraph|単純な?(連結)?な?(無向|有向)?グラフ", "The given graph is simple."),
];

pub(super) fn text(sections: &TaskSections, samples: &[Sample]) -> String {
    let input = sections.lines(TaskHeading::Input);
    let (layout, remarks) = layout_and_remarks(&input);
    let mut constraints = sections.lines(TaskHeading::Constraints);
    constraints.retain(|line| !line.is_empty() && !line.starts_with(FENCE));
    // A sentence with "guaranteed" is a constraint wherever it appears. Copy it even if it cannot be parsed, so that it
    // is reported as unread.
    let story = sections.lines(TaskHeading::Story);
    let sentences = story
        .iter()
        .chain(remarks)
        .flat_map(|line| line.split_inclusive('。').flat_map(|part| part.split_inclusive(". ")));
    let is_promise = |sentence: &&str| pattern!("guaranteed|保証され").is_match(sentence);
    constraints.extend(sentences.filter(is_promise).map(|sentence| sentence.trim().to_owned()));
    let mut text = format!("{layout}\n{}\n", constraints.join("\n"));
    let (story, stated) = (story.join(" "), constraints.join(" "));
    for (sign, sentence) in ON_GRAPHS {
        let says = |text: &str| regex::Regex::new(&format!("(?i){sign}")).is_ok_and(|sign| sign.is_match(text));
        let is_stated = stated.contains(sentence.trim_end_matches('.').rsplit(' ').next().unwrap_or_default());
        let has_edges = !sentence.contains("tree") || pattern!(r"_\{?\w ?[-−] ?[12]\}").is_match(&layout);
        let longer = format!("{text}{sentence} // from the story\n");
        let is_read = || {
            try_format(&longer, samples)
                .ok()
                .flatten()
                .is_some_and(|format| format.unread.iter().all(|(_, line)| line != sentence))
        };
        if says(&story) && !is_stated && has_edges && is_read() {
            text = longer;
        }
    }
    text
}

/// Separates the Input section into the layout and the prose around it. The first `<pre>` is the main layout, and later
/// ones are the forms of its repeated block. Copied text has no `<pre>`, so all of it is kept, and the reader of
/// `format.txt` tells rows from sentences.
fn layout_and_remarks(lines: &[String]) -> (String, Vec<&String>) {
    if !lines.iter().any(|line| line.starts_with(FENCE)) {
        return (lines.join("\n").trim().to_owned() + "\n", Vec::new());
    }
    let (mut paragraphs, mut remarks) = (Vec::<String>::new(), Vec::new());
    for (at, part) in lines.split(|line| line.starts_with(FENCE)).enumerate() {
        if at % 2 == 0 {
            remarks.extend(part);
        } else {
            paragraphs.push(part.iter().filter(|line| !line.is_empty()).map(|line| format!("{line}\n")).collect());
        }
    }
    // If the section has two `<pre>` blocks and the first is a lone name such as `T`, the page means "T test cases
    // follow, each in the second format". `format.txt` needs that repetition written out, as `case_1` to `case_T`.
    if let [count, _] = &paragraphs[..]
        && let Some(name) = pattern!(r"^([a-z])\n$").captures(count).map(|found| found[1].to_owned())
    {
        paragraphs[0] = format!("{name}\ncase_1\n...\ncase_{name}\n");
    }
    (paragraphs.join("\n"), remarks)
}
