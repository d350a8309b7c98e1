//! Undoes what a browser does to KaTeX's formulas when it copies them. It gives each subscript and each power lines of
//! their own, and may give each formula twice: first its MathML, a symbol on each line, and then what is seen.

use regex::Captures;

use crate::problem::statement::pattern;

/// Stands for a line break that was taken out, so that the lines after it keep their numbers.
const BREAK: char = '\u{1}';
const MAX_NESTING: usize = 4;
const MAX_SYMBOLS: usize = 120;

/// Each line, with the number that its start has in `text`.
pub fn unfolded(text: &str) -> Vec<(usize, String)> {
    // KaTeX draws ≠ as a slash of its own font over an equals sign.
    let mut text = replaced(text, pattern!("\n?\u{e020}\n?="), |_| "≠".into());
    if text.lines().any(|line| ["≤", "≦", "<"].contains(&line)) {
        text = without_mathml(&text);
    }
    for _ in 0..MAX_NESTING {
        let of_two = pattern!(
            "(∑)? \n([^\n\u{200b}]*[^\\s\u{200b}])\n([^\n\u{200b}]*[^\\s\u{200b}])\n\
            \u{200b}\t?(?:\n |\n?$)"
        );
        let of_one = pattern!("([^\\s∑]) \n([^\n\u{200b}]*[^\\s\u{200b}])\n\u{200b}\t?(?:\n |\n?$)");
        let power = pattern!(r"([\w)}]) \n([-−+\w\x01]+)\n ");
        text = replaced(&text, power, |found| format!("{}^{{{}}}", &found[1], &found[2]));
        text = replaced(&text, of_one, |found| format!("{}_{{{}}}", &found[1], &found[2]));
        text = replaced(&text, of_two, |found| match found.get(1) {
            Some(_) => format!("∑_{{{}}}^{{{}}}", &found[2], &found[3]),
            None => format!("\\frac{{{}}}{{{}}}", &found[3], &found[2]),
        });
    }
    // An editor may have trimmed the spaces that mark a power.
    let text = replaced(&text, pattern!(r"(?m)([<≤≦×*=] ?10) ?\n([0-9]{1,2})$"), |found| {
        format!("{}^{{{}}}", &found[1], &found[2])
    });
    let (mut lines, mut number) = (Vec::new(), 1);
    for line in text.lines() {
        lines.push((number, line.replace(BREAK, "")));
        number += 1 + line.matches(BREAK).count();
    }
    lines
}

fn replaced(text: &str, pattern: &regex::Regex, new: impl Fn(&Captures<'_>) -> String) -> String {
    let with_breaks = |found: &Captures<'_>| {
        let (new, breaks) = (new(found).replace(BREAK, ""), found[0].matches(['\n', BREAK]).count());
        new + &BREAK.to_string().repeat(breaks)
    };
    pattern.replace_all(text, with_breaks).into_owned()
}

fn symbols(line: &str) -> impl Iterator<Item = char> {
    line.chars().filter(|&symbol| !symbol.is_whitespace() && !['\u{200b}', '\u{2061}', BREAK].contains(&symbol))
}

fn without_mathml(text: &str) -> String {
    let (lines, mut kept, mut at) = (text.split('\n').collect::<Vec<_>>(), String::new(), 0);
    while at < lines.len() {
        let (doubled, seen) = doubled_lines(&lines[at..]).unwrap_or((0, 1));
        // The words before a formula are on its line.
        let before = kept.strip_suffix('\n').unwrap_or_default().rsplit('\n').next().unwrap_or_default();
        if doubled > 0 && (before.len() > 1 && before.ends_with([' ', '(', '、', '（'])) {
            kept.pop();
            kept.push(BREAK);
        }
        kept.extend(std::iter::repeat_n(BREAK, doubled));
        for line in &lines[at + doubled..at + doubled + seen] {
            kept += line;
            kept.push('\n');
        }
        at += doubled + seen;
    }
    kept
}

/// How many of the first lines are a formula's MathML, and over how many lines after them it is seen.
fn doubled_lines(lines: &[&str]) -> Option<(usize, usize)> {
    let is_symbol = |line: &&&str| !line.is_empty() && !line.trim().contains(' ');
    let most = lines.iter().take(MAX_SYMBOLS).take_while(is_symbol).count();
    (1..=most).find_map(|doubled| {
        let mut first: Vec<char> = lines[..doubled].iter().flat_map(|line| symbols(line)).collect();
        let later =
            lines[doubled..].iter().enumerate().flat_map(|(at, line)| symbols(line).map(move |symbol| (symbol, at)));
        let (mut second, places): (Vec<char>, Vec<usize>) = later.take(first.len()).unzip();
        // A fraction's parts come in the other order.
        first.sort_unstable();
        second.sort_unstable();
        let seen = places.last()? + 1;
        (first == second
            && (doubled == 1 || seen < doubled || lines[doubled..][..seen].iter().any(|line| line.ends_with(' '))))
        .then_some((doubled, seen))
    })
}
