//! Normalises LaTeX and Unicode notation to one spelling, which is ASCII except for `⌊⌋⌈⌉Σ∈` and words in other
//! languages.

use regex::Captures;
use unicode_normalization::UnicodeNormalization;

use crate::problem::statement::pattern;

/// LaTeX commands and their replacements. They are matched as prefixes, because a page's formulas may run together, as
/// in `\ldotsa_N`. So each command comes before any that is a prefix of it.
const COMMANDS: [(&str, &str); 22] = [
    ("left right bigl bigr big Bigl Bigr Big displaystyle textstyle limits", ""),
    ("mathrm mathit mathbf mathsf textrm textit textbf text operatorname rm it bf", ""),
    ("leqslant leqq leq le", "<="),
    ("geqslant geqq geq ge", ">="),
    ("neq ne not=", "!="),
    ("lt", "<"),
    ("gt", ">"),
    ("ldots cdots vdots ddots dotsc dotsb dots", "..."),
    ("times cdot ast", "*"),
    ("div", "/"),
    ("bmod mod", "%"),
    ("dfrac tfrac frac", " frac"),
    ("lfloor", "⌊"),
    ("rfloor", "⌋"),
    ("lceil", "⌈"),
    ("rceil", "⌉"),
    ("lvert rvert vert |", "|"),
    ("lbrace {", "{"),
    ("rbrace }", "}"),
    ("sum Sigma", "Σ"),
    ("in", "∈"),
    ("qquad quad , ; : ! ( ) [ ] \\", " "),
];
const FUNCTIONS: [&str; 3] = ["min", "max", "gcd"];
const CHARACTERS: [(&str, &str); 14] = [
    ("≤≦⩽", "<="),
    ("≥≧⩾", ">="),
    ("≠", "!="),
    ("×·⋅∗✕", "*"),
    ("÷", "/"),
    ("−–‐", "-"),
    ("⋯⋮︙⋱", "..."),
    ("∣", "|"),
    ("∑", "Σ"),
    ("、", ","),
    ("。", "."),
    ("~", " "),
    ("$\u{200b}\u{2061}\u{feff}", ""),
    ("′", "'"),
];
const SCRIPTS: [(&str, &str); 2] = [("^", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱᴺ"), ("_", "₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₘₙ")];

pub fn plain(line: &str) -> String {
    let line = line.replace(['‘', '’'], "'").replace(['“', '”'], "\"").replace(['「', '」'], "`");
    let line = pattern!(r"\\(?:texttt|mathtt) ?\{((?:\\.|[^{}])+)\}")
        .replace_all(&line, |found: &Captures<'_>| format!("`{}`", found[1].replace('\\', "")));
    let (mut text, mut end) = (String::new(), 0);
    for quoted in pattern!(r#"`[^`]+`|"[^"]*"|\B'[^']'"#).find_iter(&line) {
        text += &unquoted(&line[end..quoted.start()]);
        // Backticks may enclose a whole formula rather than a literal string. A formula is unquoted and normalised.
        let is_formula =
            quoted.as_str().starts_with('`') && pattern!(r"\w ?(<=|≤|\\le|[<=] )").is_match(quoted.as_str());
        text += &if is_formula { unquoted(quoted.as_str().trim_matches('`')) } else { quoted.as_str().to_owned() };
        end = quoted.end();
    }
    text += &unquoted(&line[end..]);
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn unquoted(text: &str) -> String {
    let mut text = text.to_owned();
    for (mark, scripts) in SCRIPTS {
        let mut marked = String::new();
        for run in text.chars().collect::<Vec<_>>().chunk_by(|a, b| scripts.contains(*a) == scripts.contains(*b)) {
            let piece = String::from_iter(run);
            marked += &if scripts.contains(run[0]) { format!("{mark}{{{piece}}}") } else { piece };
        }
        text = marked;
    }
    text = text.replace('︙', "...").nfkc().collect();
    for (odd, usual) in CHARACTERS {
        text = text.replace(|character| odd.contains(character), usual);
    }
    // Drop font commands, such as those in `\mathrm{case}` and `{\rm case}`.
    let fonts = pattern!(r"\\(?:math|text|operatorname)[a-z]* ?\{([^{}]*)\}|\{ ?\\(?:rm|it|bf) ?([^{}]*)\}");
    let text = pattern!(r"_(\\[a-z]+\{[^{}]*\})").replace_all(&text, "_{$1}");
    let text = fonts.replace_all(&text, "$1$2").replace("{,}", ",").replace(r"\not =", r"\not=").replace(r"\_", "_");
    let text = pattern!(r"\\[hv]space\*?\{[^{}]*\}").replace_all(&text, " ");
    let mut text = without_commands(&text).replace("**", "^").replace("=<", "<=").replace("/=", "!=");
    for (pattern, usual) in [
        (pattern!(r"\.{2,}|・{2,}|\*{3,}"), "..."),
        (pattern!(r"([0-9]) ?x ?(10\^)"), "$1*$2"),
        (pattern!(r"(?-i)\b(a)-(z)\b|\b(A)-(Z)\b|\b(0)-(9)\b"), "`$1$3$5`-`$2$4$6`"),
        // Drop a bracketed note with a time of day, which marks a correction made during the contest.
        (pattern!(r"\([^()]*\b[0-9]{1,2}:[0-9]{2}\b[^()]*\)"), ""),
    ] {
        text = pattern.replace_all(&text, usual).into_owned();
    }
    text
}

/// Replaces the LaTeX commands in a text. An unknown command is kept, so that its line fails to parse and is reported
/// as unread.
fn without_commands(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        let mut known = COMMANDS.iter().flat_map(|&(names, usual)| names.split(' ').map(move |name| (name, usual)));
        let command = known.find(|(name, _)| after.starts_with(name) && !after.starts_with("infty"));
        let is_dropped = after.starts_with(' ') || FUNCTIONS.iter().any(|function| after.starts_with(function));
        let (name, usual) = command.unwrap_or(("", if is_dropped { "" } else { "\\" }));
        plain += before;
        plain += usual;
        rest = &after[name.len()..];
    }
    plain + rest
}
