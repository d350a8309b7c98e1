//! A saved web page as text, laid out as a browser would copy it.

use html5gum::{DefaultEmitter, Token, Tokenizer};

use super::pattern;

const BLOCKS: &str = "br p div tr li ul ol dl dt dd table pre hr center blockquote section h1 h2 h3 h4 h5 h6";
const UNSEEN: &str = "script style title textarea noscript iframe";

/// Pasted text may quote a tag, but does not start a line with one of these and go on to close some.
pub fn is_page(text: &str) -> bool {
    pattern!(r"^\s*<(!doctype|!--|\?xml|html|head|body|meta|table|div|section|h[1-6]|p)\b").is_match(text)
        && pattern!(r"</(td|div|p|pre|h[1-6])>").is_match(text)
}

#[derive(Default)]
struct Page {
    text: String,
    /// Whether white space came after the last character.
    is_after_space: bool,
    open_pres: usize,
    is_unseen: bool,
    /// Where the open superscript or subscript starts.
    script_start: Option<usize>,
}

pub fn text_of(html: &str) -> String {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut page = Page::default();
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        match token {
            Token::StartTag(tag) => page.open(&String::from_utf8_lossy(&tag.name)),
            Token::EndTag(tag) => page.close(&String::from_utf8_lossy(&tag.name)),
            Token::String(text) if !page.is_unseen => page.write(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    page.text
}

fn is_among(names: &str, tag: &str) -> bool {
    names.split(' ').any(|name| name == tag)
}

impl Page {
    fn open(&mut self, tag: &str) {
        self.is_unseen |= is_among(UNSEEN, tag);
        self.open_pres += usize::from(tag == "pre");
        match tag {
            "td" | "th" if !self.is_at_line_start() => self.text.push('\t'),
            "sup" | "sub" => self.script_start = Some(self.text.len()),
            _ if is_among(BLOCKS, tag) => self.end_line(),
            _ => {}
        }
    }

    fn close(&mut self, tag: &str) {
        self.is_unseen &= !is_among(UNSEEN, tag);
        self.open_pres = self.open_pres.saturating_sub(usize::from(tag == "pre"));
        if is_among(BLOCKS, tag) {
            self.end_line();
        } else if let Some(start) = self.script_start.take_if(|_| tag == "sup" || tag == "sub") {
            let script = self.text.split_off(start);
            let script = script.trim();
            let is_word = script.chars().all(char::is_alphanumeric);
            self.text += &match (tag, script) {
                (_, "") | ("sup", "st" | "nd" | "rd" | "th") => script.to_owned(),
                ("sup", _) if is_word => format!("^{script}"),
                ("sup", _) => format!("^({script})"),
                _ if script.chars().all(|c| c.is_ascii_digit()) => script.to_owned(),
                _ => format!("[{script}]"),
            };
        }
    }

    fn write(&mut self, text: &str) {
        for character in text.chars() {
            if self.open_pres == 0 && character.is_ascii_whitespace() {
                self.is_after_space = true;
                continue;
            }
            if std::mem::take(&mut self.is_after_space) && !self.is_at_line_start() && !self.text.ends_with('\t') {
                self.text.push(' ');
            }
            self.text.push(character);
        }
    }

    fn is_at_line_start(&self) -> bool {
        self.text.is_empty() || self.text.ends_with('\n')
    }

    fn end_line(&mut self) {
        if !self.is_at_line_start() {
            self.text.push('\n');
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_superscript_is_a_power() {
        assert_eq!(text_of("10<sup>9</sup>, 2<sup>n - 1</sup>, i<sup>th</sup>"), "10^9, 2^(n - 1), ith");
    }

    #[test]
    fn a_subscript_is_an_index_or_part_of_a_name() {
        assert_eq!(text_of("a<sub>i</sub> x<sub>1</sub>"), "a[i] x1");
    }

    #[test]
    fn cells_are_parted_by_tabs_and_rows_by_lines() {
        assert_eq!(text_of("<tr>\n <td>Class:</td>\n <td> A\n B</td></tr><tr><td>x"), "Class:\tA B\nx");
    }

    #[test]
    fn preformatted_text_keeps_its_spaces() {
        assert_eq!(text_of("<pre>&quot;a  &lt;b&quot;</pre>"), "\"a  <b\"\n");
    }

    #[test]
    fn scripts_and_comments_are_not_text() {
        assert_eq!(text_of("<script>if (a<b) x = '<p>'</script><!-- <p>no -->yes"), "yes");
    }

    #[test]
    fn text_that_quotes_a_tag_is_no_page() {
        assert!(!is_page("Problem Statement\nStrip <p> and </p> from the text."));
    }
}
