//! Minifies C++ by dropping comments and white space. Copyright and licence comments are kept.

use std::sync::LazyLock;

use regex::bytes::Regex;
use rustc_hash::FxHashSet;

use super::tokens::{CppToken, CppTokenKind};

/// Once a minified line is longer than this many bytes, it is broken where the source next has white space.
const WIDTH: usize = 100;

static NOTICE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i-u)copyright|licen[sc]e").expect("a valid pattern"));

#[derive(Default)]
pub struct Minifier {
    /// The kind and the last byte of the previous token, or `None` at the start of an output line.
    last: Option<(CppTokenKind, u8)>,
    width: usize,
    has_gap: bool,
    macros: FxHashSet<Vec<u8>>,
    is_after_macro: bool,
    /// The depth of parentheses inside a macro call. Spaces are kept there, since the macro may stringify its
    /// arguments.
    depth_in_call: usize,
}

impl Minifier {
    pub fn add_macro(&mut self, name: &str) {
        self.macros.insert(name.into());
    }

    pub fn end_line(&mut self, text: &mut Vec<u8>) {
        if self.last.take().is_some() {
            text.push(b'\n');
        }
        self.width = 0;
    }

    /// Writes a directive on its own line. Each run of white space stays as one space, since `#define F (x)` differs
    /// from `#define F(x)`.
    pub fn write_directive(&mut self, tokens: &[CppToken<'_>], text: &mut Vec<u8>) {
        self.end_line(text);
        for token in tokens {
            if token.is_code() {
                self.put(token, b" ", text);
            } else {
                self.has_gap |= token.kind != CppTokenKind::Splice;
            }
        }
        self.end_line(text);
    }

    pub fn write_code(&mut self, tokens: &[CppToken<'_>], text: &mut Vec<u8>) {
        for token in tokens {
            if token.is_code() {
                let gap: &[u8] = match self.last {
                    _ if self.width > WIDTH => b"\n",
                    Some(last) if self.depth_in_call > 0 || would_join(last, token) => b" ",
                    _ => b"",
                };
                self.put(token, gap, text);
                self.follow_calls(token);
            } else if token.kind == CppTokenKind::Comment && NOTICE.is_match(token.text) {
                self.put(token, b" ", text);
                self.end_line(text);
            } else {
                self.has_gap |= token.kind != CppTokenKind::Splice;
            }
        }
    }

    /// Writes a token. If the source had white space before it, `gap` is written in place of that.
    fn put(&mut self, token: &CppToken<'_>, gap: &[u8], text: &mut Vec<u8>) {
        if std::mem::take(&mut self.has_gap) && self.last.is_some() {
            text.extend(gap);
            self.width = if gap == b"\n" { 0 } else { self.width + gap.len() };
        }
        text.extend(token.text);
        self.width += token.text.len();
        self.last = token.text.last().map(|&byte| (token.kind, byte));
    }

    fn follow_calls(&mut self, token: &CppToken<'_>) {
        match token.text {
            b"(" if self.is_after_macro || self.depth_in_call > 0 => self.depth_in_call += 1,
            b")" => self.depth_in_call = self.depth_in_call.saturating_sub(1),
            _ => {}
        }
        self.is_after_macro = token.text == b"assert" || self.macros.contains(token.text);
    }
}

/// Whether two tokens might be lexed differently with no space between them, as `+ +` would.
fn would_join((kind, last): (CppTokenKind, u8), next: &CppToken<'_>) -> bool {
    let stands_alone = |sign: u8| b"()[]{};,?~".contains(&sign);
    match (kind, next.kind) {
        (CppTokenKind::Punctuator, CppTokenKind::Punctuator) => !stands_alone(last) && !stands_alone(next.text[0]),
        (CppTokenKind::Punctuator, CppTokenKind::Number) => last == b'.',
        (CppTokenKind::Number, CppTokenKind::Punctuator) => {
            next.text[0] == b'.' || (last.is_ascii_alphabetic() && b"+-".contains(&next.text[0]))
        }
        (CppTokenKind::Punctuator, _) | (_, CppTokenKind::Punctuator) => false,
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::cpp::tokens::tokens;

    fn minified(code: &str) -> String {
        let mut text = Vec::new();
        Minifier::default().write_code(&Vec::from_iter(tokens(code.as_bytes())), &mut text);
        String::from_utf8(text).unwrap()
    }

    fn words(code: &str) -> Vec<&[u8]> {
        tokens(code.as_bytes()).filter(CppToken::is_code).map(|token| token.text).collect()
    }

    #[test]
    fn comments_and_spacing_go() {
        assert_eq!(minified("int f(int a) { // one\n  return a /* two */ + 1;\n}"), "int f(int a){return a+1;}");
    }

    #[test]
    fn a_notice_stays() {
        assert_eq!(minified("// MIT License\nint a;"), "// MIT License\nint a;");
    }

    #[test]
    fn what_an_assertion_prints_keeps_its_spaces() {
        assert_eq!(minified("assert(f(a) < b); g(a < b);"), "assert(f(a) < b);g(a<b);");
    }

    const PIECE: &str = r#"[-+*/<>=&.:%(;]|a|R|1|0xe|\.5|"s"|'c'"#;

    proptest! {
        #![proptest_config(crate::seeded_cases())]
        #[test]
        fn the_tokens_stay_the_same(pieces in prop::collection::vec(PIECE, 0..12)) {
            let code = pieces.join(" ");
            let short = minified(&code);
            prop_assert_eq!(words(&short), words(&code));
        }
    }
}
