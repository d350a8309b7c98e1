//! Tokenises a constraint sentence into words, numbers, quotations and punctuation.

use crate::problem::formula::{self, term::Term};
use crate::problem::statement::pattern;

#[derive(Clone, Debug, PartialEq)]
pub enum TokenContent {
    /// A word. A name in angle brackets, such as `<first name>`, counts as one.
    Word,
    Number(Term),
    Formula(Term),
    Character(u8),
    Quoted(String),
    Mark,
}

#[derive(Clone, Debug)]
pub struct SentenceToken {
    pub content: TokenContent,
    pub text: String,
    /// The normalised text, usually in lower case, that the grammar's literals are compared with.
    pub key: String,
    /// Whether the token follows the previous one with no space between them.
    pub is_attached: bool,
}

const MAX_BYTES: usize = 2000;
const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const PLAIN_SPELLINGS: [(&str, &str); 8] =
    [("−–", "-"), ("‘’", "'"), ("“”", "\""), ("×·⋅", "*"), ("≤", "<="), ("≥", ">="), ("≠", "!="), ("…", "...")];

fn plain(sentence: &str) -> String {
    let mut text = sentence.replace("&lt;", "<").replace("&gt;", ">");
    for (odd, usual) in PLAIN_SPELLINGS {
        text = text.replace(|character| odd.contains(character), usual);
    }
    let text = pattern!(format!("[{SUPERSCRIPTS}]+")).replace_all(&text, |power: &regex::Captures<'_>| {
        let digits = power[0].chars().filter_map(|digit| SUPERSCRIPTS.chars().position(|known| known == digit));
        format!("^{}", digits.map(|digit| digit.to_string()).collect::<String>())
    });
    let text = pattern!(r"<sup>(\w+)</sup>").replace_all(&text, "^$1");
    pattern!(r"\b([ijk])'?th\b").replace_all(&text, "$1-th").into_owned()
}

/// Tokenises a sentence. Returns `None` if it is too long, or has a character with no ASCII spelling.
pub fn of(sentence: &str) -> Option<Vec<SentenceToken>> {
    const CHARACTER: &str = r#"'\\?(?<character>.)'"#;
    const QUOTED: &str = r#""(?<quoted>[^"]*)"|'(?<single>\w\w+)'"#;
    const NUMBER: &str = r"(?<number>(?:\d{1,3}(?:(?:,\d{3})+|(?: \d{3})+)\b|\d+)(?:\.\d+)?(?:e[-+]?\d+)?|\B\.\d+)";
    const WORD: &str = r"(?<word><[a-z][\w -]*>|[a-z_]\w*)";
    let text = Some(sentence).filter(|it| it.len() <= MAX_BYTES).map(plain).filter(|text| text.is_ascii())?;
    let (mut tokens, mut last_end) = (Vec::new(), None);
    for found in pattern!(format!(r"{CHARACTER}|{QUOTED}|{NUMBER}|{WORD}|[<>!=]=|[!-~]")).captures_iter(&text) {
        let part = |name| found.name(name).map(|part| part.as_str());
        let content = match (part("character"), part("quoted").or(part("single")), part("number"), part("word")) {
            (Some(character), ..) => TokenContent::Character(character.as_bytes()[0]),
            (_, Some(quoted), ..) => TokenContent::Quoted(quoted.to_owned()),
            (_, _, Some(number), _) => TokenContent::Number(formula::number(&number.replace([',', ' '], ""))?),
            (.., Some(_)) => TokenContent::Word,
            _ => TokenContent::Mark,
        };
        let whole = found.get(0)?;
        let (text, is_attached) = (whole.as_str().to_owned(), last_end.replace(whole.end()) == Some(whole.start()));
        tokens.push(SentenceToken { content, key: text.to_lowercase(), text, is_attached });
    }
    Some(tokens)
}
