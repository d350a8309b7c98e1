//! Splits the lines of a statement's constraints section into bullet points and sentences.

use crate::problem::statement::pattern;

/// Joins wrapped lines into bullet points, and returns the sentences of each.
pub fn items(lines: &[String]) -> Vec<Vec<String>> {
    // A dash before a digit is not a bullet, since a wrapped line may start with a negative number.
    let bullet = pattern!(r"^(?:[-–](?:$|[^0-9])|[•·◦▪]|[*+]\s|[0-9]+[.)]\s+[a-z])");
    let first = lines.iter().find(|line| !line.is_empty());
    let has_bullets = first.is_some_and(|line| bullet.is_match(line));
    // The first line shows the style of the bullets. If its dash stands alone or before a tab, then a later line that
    // starts with "- " may be a subtraction that was wrapped before its minus sign, rather than a bullet.
    let are_bullets_apart = first.is_some_and(|it| it == "-" || it.starts_with("-\t"));
    let (mut items, mut is_open) = (Vec::<String>::new(), false);
    for line in lines.iter().filter(|line| !line.starts_with("```")) {
        let is_wrapped =
            is_open && are_bullets_apart && line.starts_with("- ") && !items.last().is_some_and(|it| it.ends_with('.'));
        let is_item = bullet.is_match(line) && !is_wrapped;
        let text = if is_item { pattern!(r"^(?:[0-9]+)?.").replace(line, "") } else { line.into() };
        let text = without_markdown(text.trim());
        is_open &= !is_item && !text.is_empty();
        match items.last_mut() {
            Some(last) if is_open => *last += &format!(" {text}"),
            _ if text.chars().any(char::is_alphanumeric) => items.push(text.clone()),
            _ => continue,
        }
        let looks_whole = text.ends_with('.') || pattern!(r"inclusive$|<=|≤").is_match(&text);
        is_open = has_bullets || !looks_whole;
    }
    items.iter().map(|item| cut(item)).collect()
}

/// Removes Markdown's backticks and `**`, except inside quotes, where they are literal characters.
fn without_markdown(text: &str) -> String {
    pattern!(r#"('.'|"[^"]*")|`|\*\*"#).replace_all(text, "$1").into_owned()
}

/// Splits text into sentences at each full stop that is followed by a capital, outside quotes and brackets.
fn cut(item: &str) -> Vec<String> {
    let (mut sentences, mut start) = (Vec::new(), 0);
    for found in pattern!(r#"(?-i)'.'|"[^"]*"|\([^()]*\)|\b(?:i\.e|e\.g)\.|(\.) +[A-Z<"]"#).captures_iter(item) {
        if let Some(stop) = found.get(1) {
            sentences.push(item[start..stop.end()].trim().to_owned());
            start = stop.end();
        }
    }
    sentences.push(item[start..].trim().to_owned());
    sentences
}
