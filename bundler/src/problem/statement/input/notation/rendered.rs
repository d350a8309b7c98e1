//! Repairs KaTeX formulas that were copied from a browser. The copy puts each subscript and exponent on lines of its
//! own. It may also have each formula twice: first its MathML, one symbol to a line, and then the visible text.

use regex::Captures;

use crate::problem::statement::pattern;

/// A marker for a line break that was removed, so that later lines keep their original numbers.
const BREAK: char = '\u{1}';
const MAX_NESTING: usize = 4;
const MAX_SYMBOLS: usize = 120;

/// Rejoins the formulas that copying split over several lines. Returns each resulting line with its line number in
/// `text`.
pub fn unfolded(text: &str) -> Vec<(usize, String)> {
    // KaTeX draws ≠ as a slash over an equals sign, so the copy has its font's private character U+E020 and then `=`.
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
    // The `power` pattern knows an exponent by the spaces around its line, which an editor may have trimmed. So also
    // take a line of one or two digits as an exponent, if the line before ends with an operator and `10`.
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
        // Join the formula to the previous line if that line holds the words that lead up to it.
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

/// Detects a formula that was copied twice at the start of `lines`. Returns how many lines its MathML takes, and how
/// many its visible text takes after them.
fn doubled_lines(lines: &[&str]) -> Option<(usize, usize)> {
    let is_symbol = |line: &&&str| !line.is_empty() && !line.trim().contains(' ');
    let most = lines.iter().take(MAX_SYMBOLS).take_while(is_symbol).count();
    (1..=most).find_map(|doubled| {
        let mut first: Vec<char> = lines[..doubled].iter().flat_map(|line| symbols(line)).collect();
        let later =
            lines[doubled..].iter().enumerate().flat_map(|(at, line)| symbols(line).map(move |symbol| (symbol, at)));
        let (mut second, places): (Vec<char>, Vec<usize>) = later.take(first.len()).unzip();
        // Compare the symbols in any order, because the two copies of a fraction list its parts in opposite orders.
        first.sort_unstable();
        second.sort_unstable();
        let seen = places.last()? + 1;
        (first == second
            && (doubled == 1 || seen < doubled || lines[doubled..][..seen].iter().any(|line| line.ends_with(' '))))
        .then_some((doubled, seen))
    })
}
