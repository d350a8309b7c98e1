//! Extracts the time, memory and stack limits and the floating-point tolerance from a statement's text.

use regex::Regex;

use super::pattern;

/// A regex for the text between a label such as "Time limit" and its value.
const GAP: &str = r"[\s:*|]*(?:is |of )?";
const DECIMAL: &str = r"[0-9]+(?:\.[0-9]+)?";

fn number(pattern: &Regex, prose: &str) -> Option<f64> {
    pattern.captures(prose)?.iter().skip(1).flatten().next()?.as_str().parse().ok()
}

pub fn seconds(prose: &str) -> Option<f64> {
    // This pattern matches "Time limit (ms): 500" and "a time limit of 500 ms".
    let in_milliseconds = pattern!(r"time limit\W{0,9}(?:ms\W{0,9}([0-9]+)|(?:is |of )?([0-9]+) ?(?:ms|milli))");
    // This pattern matches "Time limit (s): 2.000" and "2 s / 256 MB".
    let in_seconds = pattern!(format!(r"time limit(?: ?\(s\w*\))?{GAP}({DECIMAL})|({DECIMAL}) ?s ?/ ?[0-9]+ ?MB"));
    number(in_milliseconds, prose).map(|milliseconds| milliseconds / 1000.0).or(number(in_seconds, prose))
}

pub fn memory_megabytes(prose: &str) -> Option<f64> {
    megabytes(prose, "memory").or(number(pattern!(r"[0-9] ?s ?/ ?([0-9]+) ?MB"), prose))
}

pub fn stack_megabytes(prose: &str) -> Option<f64> {
    megabytes(prose, "stack")
}

fn megabytes(prose: &str, kind: &str) -> Option<f64> {
    // The pattern matches "Memory limit (MB): 64" and "the stack limit is 1 gigabyte".
    const LABEL: &str = r"(memory|stack) limit(?: per test)?(?: ?\(([kmg])i?b\))?";
    let limits = pattern!(format!(r"{LABEL}{GAP}({DECIMAL}) ?(?:([kmg])(?:i?b|[a-z]+bytes?)\b)?"));
    let found = limits.captures_iter(prose).find(|found| found[1].eq_ignore_ascii_case(kind))?;
    let scale = match found.get(4).or(found.get(2)).map(|unit| unit.as_str()) {
        Some("k" | "K") => 1.0 / 1024.0,
        Some("g" | "G") => 1024.0,
        _ => 1.0,
    };
    Some(found[3].parse::<f64>().ok()? * scale)
}

pub enum Tolerance {
    NotStated,
    NotUnderstood,
    Of(f64),
}

/// Finds the floating-point tolerance in a statement. Only sentences about the answer's error count, because others
/// give margins on the input, as in "No boat is within 1e-4 of a buoy".
pub fn tolerance(prose: &str) -> Tolerance {
    let is_about_error = |sentence: &&str| {
        let names_the_error = pattern!(r"(absolute|relative)\b.{0,40}\b(error|tolerance|precision|difference)");
        let names_the_answer = pattern!(r"\b(return(ed|s)?|answers?|results?|solutions?|output)\b");
        let gives_leeway =
            pattern!(r"\b(within|accurate|tolerance)\b.{0,60}(absolute|relative|[0-9]e-[0-9]|10\^\W{1,2}[0-9]|0\.00)");
        let is_margin = pattern!(r"\b(never|not|no)\b.{0,30}\bwithin\b").is_match(sentence);
        names_the_error.is_match(sentence)
            || (names_the_answer.is_match(sentence) && gives_leeway.is_match(sentence) && !is_margin)
    };
    let mut sentences = prose.split(". ").filter(is_about_error).peekable();
    if sentences.peek().is_none() {
        return Tolerance::NotStated;
    }
    sentences.find_map(small_number).map_or(Tolerance::NotUnderstood, Tolerance::Of)
}

/// Finds a number below 1 in a sentence, written as "1e-9", "0.001" or "10^(-9)". It also accepts "10-9", which is how
/// a browser copies a superscript.
fn small_number(sentence: &str) -> Option<f64> {
    let found =
        pattern!(r"\b([0-9.]+e-[0-9]+|0\.0+[0-9]+)|\b10 ?(?:\^|\*\*)? ?[({]? ?[-−]([0-9]+)").captures(sentence)?;
    let spelling = found.get(2).map_or_else(|| found[1].to_owned(), |power| format!("1e-{}", power.as_str()));
    spelling.parse().ok().filter(|value| *value < 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tab_may_follow_a_label() {
        let prose = "Time limit (s):\t4.000 Memory limit (MB):\t64 Stack limit (MB):\t32";
        assert_eq!([seconds, memory_megabytes, stack_megabytes].map(|read| read(prose)), [4.0, 64.0, 32.0].map(Some));
    }

    #[test]
    fn a_margin_on_the_input_is_not_the_tolerance() {
        let prose = "No boat is within 1e-4 of a buoy. The answer will never be within 1e-3 of 5";
        assert!(matches!(tolerance(prose), Tolerance::NotStated));
    }

    #[test]
    fn the_tolerance_is_found_after_a_margin() {
        let prose = "No boat is within 1e-4 of a buoy. Your answer must be accurate to within 10^-6";
        assert!(matches!(tolerance(prose), Tolerance::Of(1e-6)));
    }
}
