//! Splits lines of LLVM IR into words.

/// Splits a line of IR into words, up to any comment. Names keep their sigil, and strings their quotes.
pub fn split(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        line = line.trim_ascii_start();
        let bytes = line.as_bytes();
        let start = match bytes.first()? {
            b';' => return None,
            b'%' | b'@' | b'!' | b'#' => 1,
            _ => 0,
        };
        let length = match bytes.get(start) {
            // A quote inside a string is written as `\22`.
            Some(b'"') => line[start + 1..].find('"').map_or(line.len(), |end| start + end + 2),
            _ => start + bytes[start..].iter().take_while(|&&byte| is_in_word(byte)).count(),
        };
        let (word, rest) = line.split_at(length.max(1));
        line = rest;
        Some(word)
    })
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-' | b'+') || !byte.is_ascii()
}

/// Returns the bytes that a quoted LLVM string stands for.
pub fn unescape(quoted: &str) -> Vec<u8> {
    let (mut rest, mut bytes) = (quoted.trim_matches('"').as_bytes(), Vec::new());
    while let Some((&first, after)) = rest.split_first() {
        let code = || u8::from_str_radix(std::str::from_utf8(after.get(..2)?).ok()?, 16).ok();
        let (byte, length) = match first {
            b'\\' => code().map_or((b'\\', 2), |byte| (byte, 3)),
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = rest.get(length..).unwrap_or_default();
    }
    bytes
}

/// Returns whether a word gives only a symbol's linkage or visibility, which changes when crates are merged into one.
pub fn is_linkage(word: &str) -> bool {
    matches!(
        word,
        "private"
            | "internal"
            | "hidden"
            | "protected"
            | "dso_local"
            | "external"
            | "unnamed_addr"
            | "local_unnamed_addr"
    )
}

/// Removes the metadata at the end of an instruction or a definition, and returns the number of its `!dbg` node.
pub fn take_metadata(words: &mut Vec<&str>) -> Option<usize> {
    let mut location = None;
    while let [.., kind, value] = words[..]
        && kind.starts_with('!')
        && let Some(number) = metadata_number(value)
    {
        if kind == "!dbg" {
            location = Some(number);
        }
        words.truncate(words.len() - 2);
        words.pop_if(|last| *last == ",");
    }
    location
}

pub fn metadata_number(word: &str) -> Option<usize> {
    word.strip_prefix('!')?.parse().ok()
}
