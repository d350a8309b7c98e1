//! A macro's local variables are apart from its caller's. Plain text has no such wall, so an expansion can be written
//! out only where no name is used on both sides of it.

use std::collections::BTreeSet;

use super::mention::{self, Holder, holder_at};
use super::scopes::{Bindings, Scope};
use crate::rust::context::Name;
use crate::rust::syntax::format_string;
use crate::rust::syntax::item::Item;
use crate::rust::syntax::token::{Kind, Token, TokenSlice, is_primitive};

/// How far ahead an arm's `=>` is looked for.
const LONGEST_PATTERN: usize = 32;

/// A name whose meaning would change if `expansion` were written out. `is_own` picks the macro's own tokens, and
/// `around` is of the function that the call is in.
pub fn clash(expansion: &[Token], is_own: &impl Fn(&Token) -> bool, around: &Variables) -> Option<Name> {
    // Separate items share no variables.
    if around.used.is_empty()
        && let Some(items @ [_, _, ..]) = Item::parse_all(expansion).as_deref()
    {
        return items.iter().find_map(|item| clash(item.tokens, is_own, around));
    }
    let own = Variables::of(expansion, is_own);
    let given = Variables::of(expansion, &|token| !is_own(token));
    // A `let` at the top of the expansion reaches the code after the call.
    let mut leaked = Variables::default();
    for statement in expansion.split(|token| token.text == ";") {
        if statement.iter().any(|token| token.text == "let") {
            let pattern = statement.split(|token| token.text == "=").next().unwrap_or_default();
            leaked.scan(pattern, Holds::Code, Holder::Code, is_own);
        }
    }
    own.captures(&given)
        .or_else(|| given.captures(&own))
        .or_else(|| around.captures_free(expansion, is_own))
        .or_else(|| leaked.captures(around))
}

/// The expansion with another name for a variable or a label that the macro itself binds.
pub fn renamed(
    expansion: &[Token],
    name: Name,
    is_own: &impl Fn(&Token) -> bool,
    around: &Variables,
) -> Option<Vec<Token>> {
    let new = unused_name(name, [&Variables::of(expansion, &|_| true), around]);
    let is_bound = Variables::of(expansion, is_own).bound.contains(name);
    is_bound.then(|| replaced(expansion, Scope::Outside, Holder::Code, &Bindings { name, counts: is_own }, &new))
}

/// The names that both the macro's own tokens and its caller's use.
pub fn shared_names(expansion: &[Token], is_own: &impl Fn(&Token) -> bool) -> Vec<Name> {
    let given = Variables::of(expansion, &|token| !is_own(token));
    Variables::of(expansion, is_own).used.intersection(&given.used).copied().collect()
}

/// The expansion with another name for each of the macro's own uses of one.
pub fn renamed_throughout(
    expansion: &[Token],
    name: Name,
    is_own: &impl Fn(&Token) -> bool,
    around: &Variables,
) -> Vec<Token> {
    let new = unused_name(name, [&Variables::of(expansion, &|_| true), around]);
    replaced(expansion, Scope::Inside, Holder::Code, &Bindings { name, counts: is_own }, &new)
}

pub fn unused_name(stem: Name, beside: [&Variables; 2]) -> String {
    let is_free = |new: &String| beside.iter().all(|variables| !variables.used.contains(new.as_str()));
    (2..).map(|number| format!("{stem}{number}")).find(is_free).expect("some number is free")
}

fn replaced(tokens: &[Token], outer: Scope, holder: Holder, own: &Bindings<'_>, new: &str) -> Vec<Token> {
    let mut result = Vec::new();
    for (index, scope) in own.scopes(tokens, outer).into_iter().enumerate() {
        let mut token = tokens[index].clone();
        let is_own = (own.counts)(&token);
        if token.has_inner() {
            token = token.with_inner(replaced(token.inner(), scope, holder_at(tokens, index), own, new));
        } else if is_own && token.kind == Kind::Lifetime && token.name() == own.name {
            token.text = token.at.context().intern(new);
        } else if is_own
            && scope == Scope::Inside
            && let Some(mention) = mention::renamed(tokens, index, holder, own.name, new)
        {
            result.extend(mention);
            continue;
        }
        result.push(token);
    }
    result
}

/// The variables and labels in some code. It errs on the side of listing too many.
#[derive(Default)]
pub struct Variables {
    used: BTreeSet<Name>,
    bound: BTreeSet<Name>,
}

/// What a list of tokens is.
#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Code,
    Pattern,
    Arms,
}

/// Where a token of code stands.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Code,
    Pattern,
    /// After the `:` of a pattern.
    Type,
}

impl Variables {
    /// Those of the tokens that `counts` picks.
    pub fn of(tokens: &[Token], counts: &impl Fn(&Token) -> bool) -> Self {
        let mut variables = Self::default();
        variables.scan(tokens, Holds::Code, Holder::Code, counts);
        variables
    }

    pub fn binds(&self, name: Name) -> bool {
        self.bound.contains(name)
    }

    pub fn with_bindings_of(self, other: Self) -> Self {
        Self { bound: other.bound, ..self }
    }

    fn scan(&mut self, tokens: &[Token], holds: Holds, holder: Holder, counts: &impl Fn(&Token) -> bool) {
        let mut within = Within::Code;
        for (index, token) in tokens.iter().enumerate() {
            within = within.after(tokens, index);
            let binds = match within {
                Within::Pattern => true,
                Within::Type => false,
                Within::Code if holds == Holds::Arms && is_in_arm_pattern(tokens, index) => true,
                Within::Code => holds == Holds::Pattern || is_parameter_list(tokens, index),
            };
            let inside = match token.text {
                _ if binds => Holds::Pattern,
                "{" if follows_keyword(&tokens[..index], "match", &["{", ";"]) => Holds::Arms,
                _ => Holds::Code,
            };
            if tokens.before(index) != "#" {
                self.scan(token.inner(), inside, holder_at(tokens, index), counts);
            }
            if !counts(token) {
                continue;
            }
            let (is_variable, is_label) =
                (mention::is_of(token.name(), tokens, index, holder), is_label(tokens, index));
            let is_jump = token.kind == Kind::Lifetime && matches!(tokens.before(index), "break" | "continue");
            if is_variable || is_label || is_jump {
                self.used.insert(token.name());
            }
            // A variable may be called `str` or `char`.
            let is_declared = matches!(tokens.before(index), "let" | "ref")
                || tokens.text(index + 1) == "in"
                || (tokens.before(index) == "mut" && index > 1 && tokens.before(index - 1) == "let");
            let is_type = is_primitive(token.text) && !is_declared;
            let is_alone = is_declared && matches!(tokens.text(index + 1), "=" | ":" | ";" | "in");
            let may_be_new = (is_alone || !token.name().starts_with(char::is_uppercase)) && !is_type;
            if is_label || (is_variable && binds && may_be_new) {
                self.bound.insert(token.name());
            }
            if token.kind == Kind::Literal
                && token.text.contains(['{', '\\'])
                && let Some(text) = token.string_value()
            {
                let captured = format_string::placeholders(&text).into_iter().flat_map(|placeholder| placeholder.names);
                self.used.extend(captured.map(|name| token.at.context().intern(name)));
            }
        }
    }

    /// A name that this code binds and `other` uses.
    fn captures(&self, other: &Self) -> Option<Name> {
        self.bound.intersection(&other.used).next().copied()
    }

    /// A name that this code binds, and that the macro's own tokens use where they have not bound it.
    pub fn captures_free(&self, expansion: &[Token], is_own: &impl Fn(&Token) -> bool) -> Option<Name> {
        let own = Self::of(expansion, is_own);
        let is_free =
            |name| !own.bound.contains(name) || Bindings { name, counts: is_own }.leave_free(expansion, Holder::Code);
        self.bound.intersection(&own.used).copied().find(|&name| is_free(name))
    }
}

impl Within {
    /// Where token `index` stands, if the one before it stood here.
    fn after(self, tokens: &[Token], index: usize) -> Self {
        let follows_operand = || {
            let Some(previous) = tokens[..index].last() else { return false };
            previous.is_segment()
                || matches!(previous.kind, Kind::Literal | Kind::Opaque(_))
                || matches!(previous.text, "(" | "[")
        };
        match (tokens.text(index), self) {
            ("let" | "for", _) => Self::Pattern,
            ("|", Self::Code) if !follows_operand() => Self::Pattern,
            ("|" | "=" | "in" | ";" | "where", _) => Self::Code,
            ("{", _) if tokens.text(index + 1) != "=" => Self::Code,
            (":", Self::Pattern) => Self::Type,
            (",", Self::Type) => Self::Pattern,
            _ => self,
        }
    }
}

pub fn is_variable(tokens: &[Token], index: usize) -> bool {
    tokens[index].is_name()
        && !matches!(tokens.before(index), "." | "::" | "fn")
        && !matches!(tokens.text(index + 1), "::" | "!")
}

fn is_label(tokens: &[Token], index: usize) -> bool {
    tokens[index].kind == Kind::Lifetime
        && tokens.text(index + 1) == ":"
        && matches!(tokens.text(index + 2), "loop" | "while" | "for" | "{")
}

fn is_in_arm_pattern(tokens: &[Token], index: usize) -> bool {
    let rest = tokens[index + 1..].iter().take_while(|token| !matches!(token.text, "," | ";" | "{"));
    let is_body = tokens[index].text == "{" && tokens.text(index + 1) != "=>";
    !is_body && rest.take(LONGEST_PATTERN).any(|token| token.text == "=>")
}

fn is_parameter_list(tokens: &[Token], index: usize) -> bool {
    tokens[index].text == "(" && follows_keyword(&tokens[..index], "fn", &["(", "{", ";"])
}

/// Whether `keyword` is among the last tokens, since any of `stops`.
fn follows_keyword(before: &[Token], keyword: &str, stops: &[&str]) -> bool {
    before.iter().rev().take_while(|token| !stops.contains(&token.text)).any(|token| token.text == keyword)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rust::syntax::lex::lexed;

    fn binds_u8(code: &str) -> bool {
        Variables::of(&lexed(code), &|_| true).bound.contains("u8")
    }

    #[test]
    fn a_variable_may_have_a_primitives_name() {
        assert_eq!(["let u8 = 1;", "let mut u8 = 1;", "for u8 in all {}"].map(binds_u8), [true; 3]);
    }

    #[test]
    fn the_type_of_an_impl_is_no_variable() {
        assert_eq!(["impl Top for u8 {}", "impl Top for &mut u8 {}"].map(binds_u8), [false; 2]);
    }
}
