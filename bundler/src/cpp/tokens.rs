//! Splits C++ into tokens. Sources are bytes, as they are to the compiler, so a comment may be in any encoding.

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum CppTokenKind {
    Space,
    LineEnd,
    /// A backslash and a newline, which continue the line.
    Splice,
    Comment,
    Word,
    Number,
    /// A string literal or a character literal.
    Literal,
    Punctuator,
}

#[derive(Clone, Copy)]
pub struct CppToken<'t> {
    pub kind: CppTokenKind,
    pub text: &'t [u8],
    pub offset: usize,
}

impl CppToken<'_> {
    pub fn is_code(&self) -> bool {
        matches!(
            self.kind,
            CppTokenKind::Word | CppTokenKind::Number | CppTokenKind::Literal | CppTokenKind::Punctuator
        )
    }

    pub fn end(&self) -> usize {
        self.offset + self.text.len()
    }
}

/// The C++ punctuators of more than one character, longest first so that the first match is the longest.
const OPERATORS: [&str; 28] = [
    "<<=", ">>=", "...", "->*", "<=>", "::", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=",
    "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##", ".*", "%:",
];

/// Splits `text` into tokens. White space and comments are tokens too, so every byte is in exactly one.
pub fn tokens(text: &[u8]) -> impl Iterator<Item = CppToken<'_>> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let (kind, length) = first_token(&text[offset..])?;
        offset += length;
        Some(CppToken { kind, text: &text[offset - length..offset], offset: offset - length })
    })
}

fn first_token(text: &[u8]) -> Option<(CppTokenKind, usize)> {
    let run = |belongs: fn(u8) -> bool| text.iter().take_while(|&&byte| belongs(byte)).count();
    if let Some(length) = splice(text) {
        return Some((CppTokenKind::Splice, length));
    }
    Some(match *text {
        [] => return None,
        [b'\n', ..] => (CppTokenKind::LineEnd, 1),
        [first, ..] if is_space(first) => (CppTokenKind::Space, run(is_space)),
        [b'/', b'*', ..] => {
            (CppTokenKind::Comment, memchr::memmem::find(&text[2..], b"*/").map_or(text.len(), |end| end + 4))
        }
        [b'/', b'/', ..] => (CppTokenKind::Comment, until_line_end(text, None)),
        [quote @ (b'"' | b'\''), ..] => (CppTokenKind::Literal, 1 + until_line_end(&text[1..], Some(quote))),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (CppTokenKind::Number, number(text)),
        [first, ..] if is_word(first) => {
            let (word, rest) = text.split_at(run(is_word));
            let is_raw = matches!(word, b"R" | b"u8R" | b"uR" | b"UR" | b"LR");
            match is_raw.then(|| raw_string(rest)).flatten() {
                Some(length) => (CppTokenKind::Literal, word.len() + length),
                None => (CppTokenKind::Word, word.len()),
            }
        }
        _ => (
            CppTokenKind::Punctuator,
            OPERATORS.iter().find(|sign| text.starts_with(sign.as_bytes())).map_or(1, |sign| sign.len()),
        ),
    })
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\x0b' | b'\x0c')
}

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

/// Returns the length of the backslash and newline that `text` starts with, if any. Compilers allow spaces between the
/// two.
fn splice(text: &[u8]) -> Option<usize> {
    let spaces = text.strip_prefix(b"\\")?.iter().take_while(|&&byte| is_space(byte)).count();
    (text.get(1 + spaces) == Some(&b'\n')).then_some(spaces + 2)
}

/// Returns the length of the number that `text` starts with, including digit separators and the sign of an exponent.
fn number(text: &[u8]) -> usize {
    let goes_on = |&end: &usize| match text[end] {
        b'+' | b'-' => matches!(text[end - 1], b'e' | b'E' | b'p' | b'P'),
        b'\'' => text.get(end + 1).copied().is_some_and(is_word),
        byte => is_word(byte) || byte == b'.',
    };
    1 + (1..text.len()).take_while(goes_on).count()
}

/// Returns the length of `text` up to the first newline that no backslash continues, or through the closing `quote` if
/// that comes first.
fn until_line_end(text: &[u8], quote: Option<u8>) -> usize {
    let mut end = 0;
    while let Some(&next) = text.get(end).filter(|&&next| next != b'\n') {
        let is_escape = next == b'\\' && quote.is_some();
        end += splice(&text[end..]).unwrap_or(1 + usize::from(is_escape));
        if Some(next) == quote {
            break;
        }
    }
    end.min(text.len())
}

/// Returns the length of the raw string `"tag(..)tag"` that `text` starts with, if any.
fn raw_string(text: &[u8]) -> Option<usize> {
    let open = text.strip_prefix(b"\"")?.iter().take(17).position(|&byte| byte == b'(')? + 1;
    let close = [b")", &text[1..open], b"\""].concat();
    Some(memchr::memmem::find(&text[open..], &close).map_or(text.len(), |end| open + end + close.len()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const BYTES: &[u8] = b"R\"()\\\n/*'1e+. a\xff";

    proptest! {
        #![proptest_config(crate::seeded_cases())]
        #[test]
        fn any_bytes_are_split_without_loss(text in prop::collection::vec(prop::sample::select(BYTES), 0..30)) {
            prop_assert_eq!(tokens(&text).flat_map(|token| token.text).copied().collect::<Vec<_>>(), text);
        }
    }
}
