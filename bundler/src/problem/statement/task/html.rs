//! Converts an AtCoder page to text, with formulas in LaTeX, code in backticks and each `<pre>` between Markdown
//! fences.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use crate::problem::statement::page::{BLOCKS, UNSEEN, is_among};

pub const FENCE: &str = "```";
/// The CSS classes whose elements are skipped: buttons, and the rendered or duplicate copies that scripts added before
/// the page was saved.
const SKIPPED: &str = "btn btn-copy div-btn-copy source-code-for-copy katex-html MathJax MathJax_Preview MathJax_CHTML";

#[derive(Default)]
struct TaskPageText {
    text: String,
    is_in_pre: bool,
    /// The tag name of the element that is being skipped, and how many elements with that name are open.
    skipped: Option<(String, usize)>,
}

/// Converts a page to text. If the page is in both Japanese and English, only the English is kept.
pub fn text_of(html: &str) -> String {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let (mut page, has_english) = (TaskPageText::default(), html.contains("\"lang-en\"") || html.contains("'lang-en'"));
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        match token {
            Token::StartTag(tag) => {
                let name = String::from_utf8_lossy(&tag.name);
                match &mut page.skipped {
                    Some((skipped, open)) => *open += usize::from(*skipped == name),
                    None if is_skipped(&name, &tag, has_english) => page.skipped = Some((name.into(), 1)),
                    None => page.open(&name),
                }
            }
            Token::EndTag(tag) => {
                let name = String::from_utf8_lossy(&tag.name);
                match &mut page.skipped {
                    Some((skipped, open)) => *open -= usize::from(*skipped == name),
                    None => page.close(&name),
                }
                page.skipped.take_if(|(_, open)| *open == 0);
            }
            Token::String(text) if page.skipped.is_none() => page.write(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    page.text
}

fn is_skipped(name: &str, tag: &StartTag<()>, has_english: bool) -> bool {
    let attribute =
        |key: &str| tag.attributes.get(key.as_bytes()).map(|value| String::from_utf8_lossy(value)).unwrap_or_default();
    let has_skipped_class =
        attribute("class").split(' ').any(|class| is_among(SKIPPED, class) || (has_english && class == "lang-ja"));
    // Keep each formula's LaTeX source. MathJax has it in a `<script>`, and KaTeX beside the `<mrow>` of its MathML.
    let is_source = attribute("type").starts_with("math/tex");
    (has_skipped_class && name != "input")
        || name == "mrow"
        || (is_among(UNSEEN, name) && name != "title" && !is_source)
}

impl TaskPageText {
    fn open(&mut self, tag: &str) {
        match tag {
            "pre" => {
                self.fence();
                self.is_in_pre = true;
            }
            "code" if !self.is_in_pre => self.text.push('`'),
            "sup" => self.text += "^{",
            "sub" => self.text += "_{",
            _ if is_among(BLOCKS, tag) => self.end_line(),
            _ => {}
        }
    }

    fn close(&mut self, tag: &str) {
        match tag {
            "pre" => {
                self.fence();
                self.is_in_pre = false;
            }
            "code" if !self.is_in_pre => self.text.push('`'),
            "sup" | "sub" => self.text.push('}'),
            _ if is_among(BLOCKS, tag) || tag == "title" => self.end_line(),
            _ => {}
        }
    }

    fn write(&mut self, text: &str) {
        if self.is_in_pre {
            // HTML ignores a line break that comes right after `<pre>`.
            let is_at_start = self.text.ends_with(&format!("{FENCE}\n"));
            self.text += text.strip_prefix('\n').filter(|_| is_at_start).unwrap_or(text);
            return;
        }
        for character in text.chars() {
            if !character.is_ascii_whitespace() {
                self.text.push(character);
            } else if !self.text.is_empty() && !self.text.ends_with([' ', '\n']) {
                self.text.push(' ');
            }
        }
    }

    fn fence(&mut self) {
        self.end_line();
        self.text += FENCE;
        self.text.push('\n');
    }

    fn end_line(&mut self) {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }
}
