//! A macro's local variables are apart from its caller's. Plain text has no such wall, so an expansion can be written
//! out only where no name is used on both sides of it.

use std::collections::BTreeSet;

use crate::rust::syntax::token::{Kind, Name, Token, TokenSlice, intern, is_primitive};

/// The variables and labels in some code. It errs on the side of listing too many.
#[derive(Default)]
pub struct Variables {
    used: BTreeSet<Name>,
    bound: BTreeSet<Name>,
}

impl Variables {
    /// Adds those of the tokens that `counts` picks.
    pub fn add(&mut self, tokens: &[Token], counts: &impl Fn(&Token) -> bool) {
        self.scan(tokens, false, false, counts);
    }

    fn scan(&mut self, tokens: &[Token], all_pattern: bool, has_arms: bool, counts: &impl Fn(&Token) -> bool) {
        let (mut in_pattern, mut in_type) = (false, false);
        for (index, token) in tokens.iter().enumerate() {
            let next = tokens.text(index + 1);
            match token.text {
                "let" | "for" => (in_pattern, in_type) = (true, false),
                "|" => {
                    let follows_operand = index > 0
                        && (tokens[index - 1].is_segment()
                            || matches!(tokens[index - 1].kind, Kind::Literal | Kind::Opaque(_))
                            || matches!(tokens.before(index), "(" | "["));
                    (in_pattern, in_type) = (!in_pattern && !follows_operand, false);
                }
                "=" | "in" | ";" | "where" => (in_pattern, in_type) = (false, false),
                "{" if next != "=" => in_pattern = false,
                ":" => in_type = in_pattern,
                "," => in_type = false,
                _ => {}
            }
            let ends_arm = has_arms
                && tokens[index + 1..]
                    .iter()
                    .take_while(|token| !matches!(token.text, "," | ";" | "{"))
                    .take(32)
                    .any(|t| t.text == "=>");
            let is_parameters = token.text == "("
                && tokens[..index]
                    .iter()
                    .rev()
                    .take_while(|t| !matches!(t.text, "(" | "{" | ";"))
                    .any(|t| t.text == "fn");
            let binds =
                (all_pattern || in_pattern || is_parameters || (ends_arm && (token.text != "{" || next == "=>")))
                    && !in_type;
            let is_match = token.text == "{"
                && tokens[..index].iter().rev().take_while(|t| !matches!(t.text, "{" | ";")).any(|t| t.text == "match");
            if tokens.before(index) != "#" {
                self.scan(token.inner(), binds, is_match, counts);
            }
            if !counts(token) {
                continue;
            }
            let is_variable =
                token.is_name() && !matches!(tokens.before(index), "." | "::" | "fn") && !matches!(next, "::" | "!");
            let is_label = token.kind == Kind::Lifetime
                && next == ":"
                && matches!(tokens.text(index + 2), "loop" | "while" | "for" | "{");
            if is_variable
                || is_label
                || (token.kind == Kind::Lifetime && matches!(tokens.before(index), "break" | "continue"))
            {
                self.used.insert(token.name());
            }
            if is_label
                || (is_variable && binds && !token.name().starts_with(char::is_uppercase) && !is_primitive(token.text))
            {
                self.bound.insert(token.name());
            }
            if token.kind == Kind::Literal {
                let captured = token.text.split('{').skip(1).filter_map(|rest| rest.split(['}', ':']).next());
                self.used.extend(captured.map(intern));
            }
        }
    }

    /// A name that this code binds and `other` uses.
    pub fn captures(&self, other: &Self) -> Option<Name> {
        self.bound.intersection(&other.used).next().copied()
    }

    /// A name that this code binds, and `other` uses without binding it.
    pub fn captures_free(&self, other: &Self) -> Option<Name> {
        self.bound.intersection(&other.used).find(|name| !other.bound.contains(*name)).copied()
    }
}

/// A name whose meaning would change if `expansion` were written out. `is_own` picks the macro's own tokens, and
/// `around` is the function that the call is in.
pub fn clash(expansion: &[Token], is_own: &impl Fn(&Token) -> bool, around: &[Token]) -> Option<Name> {
    // Separate items share no variables.
    if let Some(items) =
        crate::rust::syntax::item::Item::parse_all(expansion).filter(|items| items.len() > 1 && around.is_empty())
    {
        return items.iter().find_map(|item| clash(item.tokens, is_own, around));
    }
    let (mut own, mut given, mut outer, mut leaked) = Default::default();
    Variables::add(&mut own, expansion, is_own);
    Variables::add(&mut given, expansion, &|token| !is_own(token));
    Variables::add(&mut outer, around, &|_| true);
    for statement in
        expansion.split(|token| token.text == ";").filter(|part| part.iter().any(|token| token.text == "let"))
    {
        let pattern = statement.split(|token| token.text == "=").next().unwrap_or_default();
        Variables::add(&mut leaked, pattern, is_own);
    }
    own.captures(&given)
        .or_else(|| given.captures(&own))
        .or_else(|| outer.captures_free(&own))
        .or_else(|| leaked.captures(&outer))
}
