//! Parses the placeholders of a `format!` string, to find the variables and formatting traits that they use.

/// One placeholder of a format string, such as `{value:fill^WIDTH$.DIGITS$x}`.
#[derive(Debug, Default, PartialEq)]
pub struct Placeholder<'t> {
    /// The variables and constants that the placeholder captures as its value, width or precision.
    pub names: Vec<&'t str>,
    /// The formatting trait that the placeholder selects, such as `LowerHex`. It is `None` for `Display` and `Debug`.
    pub format_trait: Option<&'static str>,
}

pub fn placeholders(mut text: &str) -> Vec<Placeholder<'_>> {
    let mut found = Vec::new();
    while let Some((_, inside)) = text.split_once('{') {
        if let Some(rest) = inside.strip_prefix('{') {
            text = rest;
            continue;
        }
        let (argument, rest) = inside.split_at(inside.find([':', '}']).unwrap_or(inside.len()));
        let options;
        (options, text) = match rest.strip_prefix(':').map(without_fill) {
            Some(rest) => rest.split_at(rest.find('}').unwrap_or(rest.len())),
            None => ("", rest),
        };
        found.push(Placeholder::of(argument.trim(), options.trim()));
    }
    found
}

/// Strips the fill character from a placeholder's options. The fill can be any character, even the brace in `{:}>4}` or
/// a dollar sign.
fn without_fill(options: &str) -> &str {
    match options.char_indices().nth(1) {
        Some((index, '<' | '^' | '>')) => &options[index..],
        _ => options,
    }
}

impl<'t> Placeholder<'t> {
    fn of(argument: &'t str, options: &'t str) -> Self {
        let (counts, kind) = options.rsplit_once('$').unwrap_or(("", options));
        let name_of =
            |count: &'t str| count.trim_start_matches(|c: char| c.is_ascii() && c != '_' && !c.is_ascii_alphabetic());
        let mut names: Vec<&str> = [argument].into_iter().chain(counts.split('$')).map(name_of).collect();
        names.retain(|name| !name.is_empty());
        let format_trait = match kind.chars().next_back() {
            Some('x') => Some("LowerHex"),
            Some('X') => Some("UpperHex"),
            Some('o') => Some("Octal"),
            Some('b') => Some("Binary"),
            Some('e') => Some("LowerExp"),
            Some('E') => Some("UpperExp"),
            Some('p') => Some("Pointer"),
            _ => None,
        };
        Self { names, format_trait }
    }
}

#[cfg(test)]
mod tests {
    use super::placeholders;

    fn names(text: &str) -> Vec<&str> {
        placeholders(text).into_iter().flat_map(|placeholder| placeholder.names).collect()
    }

    #[test]
    fn a_value_a_width_and_a_precision_are_captured() {
        assert_eq!(names("{value:>+#0WIDTH$.DIGITS$e} {other }"), ["value", "WIDTH", "DIGITS", "other"]);
    }

    #[test]
    fn positions_are_not_names() {
        assert_eq!(names("{} {0} {1:2$.3$} {:.*} {:08.3}"), [""; 0]);
    }

    #[test]
    fn doubled_braces_are_text() {
        assert_eq!(names("{{a}} {{{b}}}"), ["b"]);
    }

    #[test]
    fn any_character_can_fill() {
        assert_eq!(names("{:}>A$} {:{<B$} {:$^C$} {:é>D$} {::>E$} {:x<F$}"), ["A", "B", "C", "D", "E", "F"]);
    }

    #[test]
    fn the_last_letter_names_a_trait() {
        let traits: Vec<_> =
            placeholders("{:}>4x} {:x>4} {a:width$b} {:x?} {:e$}").iter().map(|found| found.format_trait).collect();
        assert_eq!(traits, [Some("LowerHex"), None, Some("Binary"), None, None]);
    }
}
