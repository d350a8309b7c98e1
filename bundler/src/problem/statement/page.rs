//! Converts a saved web page to text, laid out as a browser would copy it.

use html5gum::{DefaultEmitter, Token, Tokenizer};

use super::greed::{self, GreedPart};
use super::pattern;

pub const BLOCKS: &str = "br p div tr li ul ol dl dt dd table pre hr center blockquote section h1 h2 h3 h4 h5 h6";
pub const UNSEEN: &str = "script style title textarea noscript iframe";

/// Returns whether `text` is HTML: it starts with a common tag and later closes a block element. Pasted text that
/// merely quotes a tag does not do both.
pub fn is_page(text: &str) -> bool {
    pattern!(r"^\s*<(!doctype|!--|\?xml|html|head|body|meta|table|div|section|h[1-6]|p)\b").is_match(text)
        && pattern!(r"</(td|div|p|pre|h[1-6])>").is_match(text)
}

#[derive(Default)]
struct ClassPageText {
    text: String,
    /// Whether collapsible white space has been seen since the last character was written.
    is_after_space: bool,
    open_pres: usize,
    is_unseen: bool,
    /// The offset in `text` at which the open superscript or subscript starts.
    script_start: Option<usize>,
    /// The open element of a Greed plugin's page, whose text is rewritten when the element ends.
    open_part: Option<OpenPart>,
    examples: usize,
}

struct OpenPart {
    part: GreedPart,
    tag: String,
    /// How many elements with this tag name are open, counting this one.
    depth: usize,
    /// The offset in the page's text at which the element's content starts.
    start: usize,
}

pub fn text_of(html: &str) -> String {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let (mut page, is_greeds) = (ClassPageText::default(), html.contains(greed::SIGN));
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        match token {
            Token::StartTag(tag) => {
                let name = String::from_utf8_lossy(&tag.name);
                let classes = tag.attributes.get(&b"class"[..]).map(|classes| String::from_utf8_lossy(classes));
                page.open(&name);
                page.open_part(&name, classes.filter(|_| is_greeds).and_then(|classes| greed::part_of(&classes)));
            }
            Token::EndTag(tag) => {
                let name = String::from_utf8_lossy(&tag.name);
                page.close(&name);
                page.close_part(&name);
            }
            Token::String(text) if !page.is_unseen => page.write(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    page.text
}

pub fn is_among(names: &str, tag: &str) -> bool {
    names.split(' ').any(|name| name == tag)
}

impl ClassPageText {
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

    fn open_part(&mut self, tag: &str, part: Option<GreedPart>) {
        let Some(part) = part else {
            if let Some(open) = self.open_part.as_mut().filter(|open| open.tag == tag) {
                open.depth += 1;
            }
            return;
        };
        // Finish any element that is still open. An explanation is the problem author's own HTML, and may lack a
        // closing tag.
        self.rewrite_part();
        self.script_start = None;
        if part == GreedPart::Example {
            self.end_line();
            self.text += &format!("{})\n", self.examples);
            self.examples += 1;
        } else {
            self.open_part = Some(OpenPart { part, tag: tag.to_owned(), depth: 1, start: self.text.len() });
        }
    }

    fn close_part(&mut self, tag: &str) {
        if let Some(open) = self.open_part.as_mut().filter(|open| open.tag == tag) {
            open.depth -= 1;
            if open.depth == 0 {
                self.rewrite_part();
            }
        }
    }

    fn rewrite_part(&mut self) {
        if let Some(OpenPart { part, start, .. }) = self.open_part.take() {
            self.script_start = None;
            let content = self.text.split_off(start);
            self.text += &part.rewrite(&content);
        }
    }

    fn write(&mut self, text: &str) {
        let keeps_spaces =
            self.open_pres > 0 || self.open_part.as_ref().is_some_and(|open| open.part == GreedPart::Value);
        for character in text.chars() {
            if !keeps_spaces && character.is_ascii_whitespace() {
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

    /// Converts a page with one example, marked up as the Greed plugin writes it, to text.
    fn text_of_greeds(argument: &str, explanation: &str) -> String {
        text_of(&format!(
            "<span class='definition-name'>Class</span> <span class='definition-value'>A</span>
            <ol><li class='testcase'><div class='tag'>input</div>
            <span class='name data'>s</span> <span class='value data'>\n  {argument}\n </span>
            <span class='prefix data'>Returns</span> <span class='value data'> 1 </span>
            <div class='testcase-comment'>{explanation}</div></li></ol>"
        ))
    }

    #[test]
    fn greeds_page_gets_its_colons_and_numbers_and_keeps_the_spaces_in_a_string() {
        assert_eq!(text_of_greeds("\"a  b\"", "Easy"), "Class:\tA\n0)\n\"a  b\"\nReturns:\t1\nNote: Easy \n");
    }

    #[test]
    fn greeds_explanation_is_one_line() {
        assert!(text_of_greeds("2", "<div>1)</div>3<br>Returns: 4").ends_with("Note: 1) 3 Returns: 4 \n"));
    }

    #[test]
    fn text_that_quotes_a_tag_is_no_page() {
        assert!(!is_page("Problem Statement\nStrip <p> and </p> from the text."));
    }
}
