//! Splits C++ into the lines that the preprocessor sees.

/// A line with its continuations, and with any comment or raw string that runs on from it.
pub struct Line<'t> {
    pub text: &'t str,
    pub number: usize,
    /// What follows the `#` of a directive, without comments.
    directive: Option<String>,
    /// Whether it holds only comments and white space.
    pub is_blank: bool,
}

impl Line<'_> {
    /// The directive's name and the rest of it. Both are empty for other lines.
    pub fn directive(&self) -> (&str, &str) {
        let directive = self.directive.as_deref().unwrap_or_default();
        let (name, rest) = directive.split_at(directive.find(|c: char| !is_word(c)).unwrap_or(directive.len()));
        (name, rest.trim())
    }
}

pub fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn split(mut text: &str) -> Vec<Line<'_>> {
    let (mut lines, mut number) = (Vec::new(), 1);
    while !text.is_empty() {
        let (length, code) = first_line(text);
        let code = code.trim();
        let directive = code.strip_prefix('#').or(code.strip_prefix("%:")).map(|rest| rest.trim_start().to_owned());
        lines.push(Line { text: &text[..length], number, directive, is_blank: code.is_empty() });
        number += text[..length].matches('\n').count();
        text = &text[length..];
    }
    lines
}

/// The length of a backslash that continues the line. Compilers allow spaces after it.
fn splice(text: &str) -> Option<usize> {
    let rest = text.strip_prefix('\\')?.trim_start_matches([' ', '\t']).strip_prefix('\n')?;
    Some(text.len() - rest.len())
}

/// The length of the first line with its line end, and its code.
fn first_line(text: &str) -> (usize, String) {
    let (mut code, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        let mut is_code = true;
        let length = match first {
            '\n' => return (text.len() - rest.len() + 1, code),
            '\\' if splice(rest).is_some() => {
                rest = &rest[splice(rest).unwrap_or(1)..];
                continue;
            }
            '/' if rest.starts_with("/*") => {
                is_code = false;
                rest[2..].find("*/").map_or(rest.len(), |end| end + 4)
            }
            '/' if rest.starts_with("//") => {
                is_code = false;
                until_line_end(rest, None)
            }
            '"' | '\'' => 1 + until_line_end(&rest[1..], Some(first)),
            // A number takes its digit separators along.
            '0'..='9' => rest.find(|c: char| !is_word(c) && c != '\'' && c != '.').unwrap_or(rest.len()),
            _ if is_word(first) => {
                let word = rest.find(|c: char| !is_word(c)).unwrap_or(rest.len());
                let is_raw = matches!(&rest[..word], "R" | "u8R" | "uR" | "UR" | "LR");
                word + raw_string(&rest[word..]).filter(|_| is_raw).unwrap_or(0)
            }
            _ => first.len_utf8(),
        };
        code += if is_code { &rest[..length] } else { " " };
        rest = &rest[length..];
    }
    (text.len(), code)
}

/// Up to the end of the line, or through a closing `quote`.
fn until_line_end(text: &str, quote: Option<char>) -> usize {
    let mut end = 0;
    while let Some(next) = text[end..].chars().next().filter(|&next| next != '\n') {
        let escaped = text[end + next.len_utf8()..].chars().next().filter(|_| next == '\\' && quote.is_some());
        end += splice(&text[end..]).unwrap_or(next.len_utf8() + escaped.map_or(0, char::len_utf8));
        if Some(next) == quote {
            break;
        }
    }
    end
}

/// The length of `"tag(..)tag"`.
fn raw_string(text: &str) -> Option<usize> {
    let open = text.strip_prefix('"')?.bytes().take(17).position(|byte| byte == b'(')? + 1;
    let close = format!("){}\"", &text[1..open]);
    Some(text[open..].find(&close).map_or(text.len(), |end| open + end + close.len()))
}
