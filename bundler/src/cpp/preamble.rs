//! Splits off the `#include`s that a C++ file starts with, so that they can be precompiled.

use std::ops::Range;

use super::lines::{self, line_ends};

/// A C++ file split into leading includes and a body. Compiling the one and then the other gives the same tokens as
/// compiling the whole file.
pub struct LeadingIncludes {
    /// The file's leading directives, through the last `#include <..>` among them, without the lines of comments.
    pub header: Vec<u8>,
    /// The file with its leading directives replaced by blank lines, so that every other line keeps its number.
    pub body: Vec<u8>,
}

impl LeadingIncludes {
    /// Splits `text`, or returns `None` if it starts with no `#include <..>`. The preamble ends before the first code.
    /// It also ends at a `#pragma`, whose effect a precompiled header may not keep, and at `__has_include`, whose
    /// answer changes when a library is installed.
    pub fn of(text: &[u8]) -> Option<Self> {
        let (mut header, mut blanks) = (Vec::new(), Vec::new());
        // The lengths of `header` and `blanks`, and the offset in `text`, at the latest point where the preamble may
        // end.
        let mut end = None;
        let (mut depth, mut has_new_include) = (0usize, false);
        for line in lines::split(text) {
            let Range { start, end: stop } = line.byte_range();
            match line.directive() {
                _ if line.tokens.iter().any(|token| token.text.starts_with(b"__has_include")) => break,
                ("line", _) if depth == 0 => {
                    blanks.extend(&text[start..stop]);
                    continue;
                }
                ("include", name) if name.starts_with('<') => has_new_include = true,
                ("if" | "ifdef" | "ifndef", _) => depth += 1,
                ("endif", _) if depth > 0 => depth -= 1,
                ("define" | "undef" | "else" | "elif", _) => {}
                _ if line.is_blank() => {}
                _ => break,
            }
            if !line.is_blank() {
                header.extend(&text[start..stop]);
            }
            blanks.extend(std::iter::repeat_n(b'\n', line_ends(&line.tokens)));
            if depth == 0 && has_new_include {
                (end, has_new_include) = (Some((header.len(), blanks.len(), stop)), false);
            }
        }
        let (header_length, blanks_length, body_start) = end?;
        header.truncate(header_length);
        Some(Self { header, body: [&blanks[..blanks_length], &text[body_start..]].concat() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(text: &str) -> Option<[String; 2]> {
        LeadingIncludes::of(text.as_bytes())
            .map(|split| [split.header, split.body].map(|part| String::from_utf8(part).unwrap()))
    }

    fn header(text: &str) -> Option<String> {
        parts(text).map(|[header, _]| header)
    }

    #[test]
    fn the_body_keeps_its_line_numbers() {
        assert_eq!(parts("/* a\nb */\n#include <map>\nint x;\n").unwrap(), ["#include <map>\n", "\n\n\nint x;\n"]);
    }

    #[test]
    fn an_include_after_code_is_not_moved_before_it() {
        assert_eq!(header("#include <map>\nint x;\n#include <set>\n").unwrap(), "#include <map>\n");
    }

    #[test]
    fn a_macro_that_an_include_sees_goes_with_it() {
        assert_eq!(header("#define A\n#include <map>\n#define B\n").unwrap(), "#define A\n#include <map>\n");
    }

    #[test]
    fn a_condition_is_taken_whole() {
        let whole = "#ifdef A\n#include <map>\n#else\n#include <set>\n#endif\n";
        assert_eq!(header(whole).unwrap(), whole);
    }

    #[test]
    fn a_condition_with_code_in_it_is_not_taken() {
        assert_eq!(header("#ifdef A\n#include <map>\nint x;\n#endif\n"), None);
    }

    #[test]
    fn nothing_is_taken_after_a_pragma() {
        assert_eq!(header("#pragma GCC target(\"avx2\")\n#include <map>\n"), None);
    }

    #[test]
    fn a_test_for_a_header_is_not_taken() {
        let text = "#include <map>\n#if __has_include(<a.h>)\n#include <a.h>\n#endif\n";
        assert_eq!(header(text).unwrap(), "#include <map>\n");
    }

    #[test]
    fn a_line_directive_stays_in_the_body() {
        assert_eq!(
            parts("#line 1 \"a.cpp\"\n#include <map>\n").unwrap(),
            ["#include <map>\n", "#line 1 \"a.cpp\"\n\n"]
        );
    }
}
