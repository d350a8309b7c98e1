//! Keeps the meaning of macro fragment specifiers in a newer edition. `$p:pat` matches more since 2021, and `$e:expr`
//! since 2024. rustc's own migration misses macros whose rules overlap, so every such specifier is renamed to
//! `pat_param` or `expr_2021`.

use crate::host::toolchain::Edition;
use crate::rust::context::TokenOrigin;
use crate::rust::syntax::lex::lex;
use crate::rust::syntax::token::{Token, TokenSlice};

/// Returns a file's text with its fragment specifiers renamed for the edition `next`, or `None` if nothing changes.
pub fn spell_out(text: &str, start: TokenOrigin, next: Edition) -> Option<String> {
    let (fragment, suffix) = match next {
        Edition::E2021 => ("pat", "_param"),
        Edition::E2024 => ("expr", "_2021"),
        _ => return None,
    };
    if !text.contains("macro_rules") {
        return None;
    }
    let (mark, text) = text.split_at(if text.starts_with('\u{feff}') { 3 } else { 0 });
    let mut places = specifiers(&lex(text, start).ok()?, fragment);
    if places.is_empty() {
        return None;
    }
    places.sort_by_key(|at| std::cmp::Reverse((at.line, at.column)));
    let mut lines: Vec<String> = text.split_inclusive('\n').map(str::to_owned).collect();
    for at in places {
        let line = lines.get_mut(at.line as usize - 1)?;
        let (offset, _) = line.char_indices().nth(at.column as usize)?;
        line.insert_str(offset + fragment.len(), suffix);
    }
    Some(mark.to_owned() + &lines.concat())
}

/// Returns the positions at which the macro matchers in `tokens` use the specifier `fragment`.
fn specifiers(tokens: &[Token], fragment: &str) -> Vec<TokenOrigin> {
    let mut places = Vec::new();
    for rules in tokens.macro_definitions() {
        for matcher in rules.windows(2).filter(|pair| pair[1].text == "=>") {
            matcher[0].inner().walk_lists(&mut |list| {
                // In a macro that another macro defines, the dollar sign may itself be a metavariable, as in
                // `$d p:pat`.
                let is_variable = |index: usize| [3, 4].iter().any(|back| list.text(index.wrapping_sub(*back)) == "$");
                let is_specifier =
                    |&index: &usize| list[index].text == fragment && list.before(index) == ":" && is_variable(index);
                places.extend((0..list.len()).filter(is_specifier).map(|index| list[index].at));
            });
        }
    }
    places
}
