//! Handles the statement pages that the Greed plugin for TopCoder generates. Their style sheet supplies the colons,
//! example numbers and line breaks that other statements have as text, so these are restored from each element's CSS
//! class.

/// A CSS class that identifies a page as Greed's, since no other page is known to use it.
pub const SIGN: &str = "definition-name";

/// The role of an HTML element in one of Greed's statement pages.
#[derive(Clone, Copy, PartialEq)]
pub enum GreedPart {
    /// A label such as "Class" or "Returns", whose value is in the next element.
    Label,
    Example,
    /// A caption or an argument's name, which is left out of the text.
    Caption,
    /// An example's argument or answer. White space in it is kept, since it matters inside a string.
    Value,
    Explanation,
}

pub fn part_of(classes: &str) -> Option<GreedPart> {
    Some(match classes.split_ascii_whitespace().collect::<Vec<_>>()[..] {
        ["definition-name" | "limit-name"] | ["prefix", "data"] => GreedPart::Label,
        ["testcase"] => GreedPart::Example,
        ["tag"] | ["name", "data"] => GreedPart::Caption,
        ["value", "data"] => GreedPart::Value,
        ["testcase-comment"] => GreedPart::Explanation,
        _ => return None,
    })
}

impl GreedPart {
    /// Returns the text that replaces the element, given its `content` as a browser would copy it.
    pub fn rewrite(self, content: &str) -> String {
        match self {
            Self::Label => format!("{}:\t", content.trim()),
            Self::Example => content.to_owned(),
            Self::Caption => String::new(),
            Self::Value => format!("{}\n", content.trim()),
            // Keep the explanation on one line, so that no part of it is mistaken for a value or for the next example.
            Self::Explanation => format!("Note: {}\n", content.replace('\n', " ")),
        }
    }
}
