//! Migrates a `panic!` of one string literal without changing the payload's type. Before edition 2021, `panic!("{x}")`
//! panics with that `&str`. rustc's fix is `panic!("{}", "{x}")`, which panics with a `String`. `panic!("{{x}}")` keeps
//! the type, but means the same only in the new edition, and rustc's fixes are applied in several passes under the old
//! one. So rustc's fix is tagged with a comment at first, and replaced by doubled braces after the last pass.

const FIX: &str = "\"{}\", ";
const MARKED_FIX: &str = "\"{}\", /* a lone message */ ";
const MAX_QUOTES_IN_LITERAL: usize = 100;

pub fn mark(replacement: &mut String) {
    if replacement == FIX {
        MARKED_FIX.clone_into(replacement);
    }
}

pub fn escape_marked(text: &str) -> String {
    let mut pieces = text.split(MARKED_FIX);
    let mut escaped = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let Some((written, value)) = leading_string(piece) else {
            escaped.extend([FIX, piece]);
            continue;
        };
        escaped += &proc_macro2::Literal::string(&value.replace('{', "{{").replace('}', "}}")).to_string();
        // The new literal is on one line, so the old one's line breaks are added to keep later lines at their numbers.
        escaped.extend(written.matches('\n'));
        escaped += &piece[written.len()..];
    }
    escaped
}

/// Returns the source text and the value of the string literal at the start of `text`, if it is a whole macro argument.
fn leading_string(text: &str) -> Option<(&str, String)> {
    let mut candidates = text.match_indices(['"', '#']).take(MAX_QUOTES_IN_LITERAL).map(|(end, _)| &text[..=end]);
    let (written, literal) =
        candidates.find_map(|written| Some((written, syn::parse_str::<syn::LitStr>(written).ok()?)))?;
    text[written.len()..].trim_start().starts_with([')', ']', '}', ',']).then(|| (written, literal.value()))
}
