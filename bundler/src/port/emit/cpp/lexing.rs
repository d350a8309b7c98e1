//! Scans printed C++ for its words and its punctuation.

/// Splits text into its runs of letters, digits and underscores.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Yields the offset of each character outside literals and comments, with its nesting depth. `brackets` lists each
/// opening bracket followed by its closing one.
pub fn code_of<'t>(line: &'t str, brackets: &'t [char]) -> impl Iterator<Item = (usize, usize)> + 't {
    let (mut depth, mut quote, mut is_escaped) = (0usize, None, false);
    let characters = line.char_indices().map_while(move |(offset, character)| {
        let is_separator = character == '\'' && line[..offset].ends_with(|c: char| c.is_ascii_digit());
        match quote {
            Some(_) if is_escaped => is_escaped = false,
            Some(_) if character == '\\' => is_escaped = true,
            Some(mark) => quote = (character != mark).then_some(mark),
            None if line[offset..].starts_with("//") => return None,
            None if matches!(character, '"' | '\'') && !is_separator => quote = Some(character),
            None => {
                match brackets.iter().position(|&bracket| bracket == character) {
                    Some(index) if index % 2 == 0 => depth += 1,
                    Some(_) => depth = depth.saturating_sub(1),
                    None => {}
                }
                return Some(Some((offset, depth)));
            }
        }
        Some(None)
    });
    characters.flatten()
}

/// Returns whether C++ text has a comma outside all parentheses, literals and comments.
pub fn has_open_comma(text: &str) -> bool {
    code_of(text, &['(', ')']).any(|(offset, depth)| depth == 0 && text[offset..].starts_with(','))
}

/// Returns the identifiers and numbers in C++ text, skipping string literals, character literals and comments.
pub fn code_words(text: &str) -> Vec<String> {
    let mut code = String::new();
    for line in text.lines() {
        let mut end = 0;
        for (offset, _) in code_of(line, &[]) {
            if offset > end {
                code.push(' ');
            }
            let character = line[offset..].chars().next().unwrap_or(' ');
            code.push(character);
            end = offset + character.len_utf8();
        }
        code.push(' ');
    }
    words(&code).map(str::to_owned).collect()
}
