//! Checks that replacing a macro call by its expansion keeps the meaning of every variable. Hygiene separates a macro's
//! local variables from its caller's, and plain text does not, so no name may be captured from one side by the other.

use std::collections::BTreeSet;

use super::mention::{self, Enclosure, enclosure_at};
use super::scopes::{BindingScope, VariableBindings};
use crate::rust::context::Name;
use crate::rust::syntax::format_string;
use crate::rust::syntax::item::Item;
use crate::rust::syntax::token::{Token, TokenKind, TokenSlice, is_primitive};

/// How many tokens ahead to look for a `=>`, when guessing whether a token is in a match arm's pattern.
const LONGEST_PATTERN: usize = 32;

/// Finds a variable or label whose meaning would change if `expansion` replaced the macro call. `is_own` selects the
/// tokens from the macro's definition, and `around` has the variables of the calling function.
pub fn clash(expansion: &[Token], is_own: &impl Fn(&Token) -> bool, around: &Variables) -> Option<Name> {
    // Separate items share no local variables, so each item of the expansion is checked alone.
    if around.used.is_empty()
        && let Some(items @ [_, _, ..]) = Item::parse_all(expansion).as_deref()
    {
        return items.iter().find_map(|item| clash(item.tokens, is_own, around));
    }
    let own = Variables::of(expansion, is_own);
    let from_caller = Variables::of(expansion, &|token| !is_own(token));
    // A `let` at the top level of the expansion would also be in scope in the code after the call.
    let mut leaked = Variables::default();
    for statement in expansion.split(|token| token.text == ";") {
        if statement.iter().any(|token| token.text == "let") {
            let pattern = statement.split(|token| token.text == "=").next().unwrap_or_default();
            leaked.scan(pattern, ListSyntax::Code, Enclosure::Code, is_own);
        }
    }
    own.captures(&from_caller)
        .or_else(|| from_caller.captures(&own))
        .or_else(|| around.captures_free(expansion, is_own))
        .or_else(|| leaked.captures(around))
}

/// Returns the expansion with a fresh name for a variable or label that the macro itself binds, or `None` if the macro
/// does not bind `name`.
pub fn renamed(
    expansion: &[Token],
    name: Name,
    is_own: &impl Fn(&Token) -> bool,
    around: &Variables,
) -> Option<Vec<Token>> {
    let new = unused_name(name, [&Variables::of(expansion, &|_| true), around]);
    let is_bound = Variables::of(expansion, is_own).bound.contains(name);
    is_bound.then(|| {
        replaced(expansion, BindingScope::Outside, Enclosure::Code, &VariableBindings { name, counts: is_own }, &new)
    })
}

/// Returns the variable names that occur both in the macro's own tokens and in the caller's arguments.
pub fn shared_names(expansion: &[Token], is_own: &impl Fn(&Token) -> bool) -> Vec<Name> {
    let from_caller = Variables::of(expansion, &|token| !is_own(token));
    Variables::of(expansion, is_own).used.intersection(&from_caller.used).copied().collect()
}

/// Returns the expansion with a fresh name for every use of `name` in the macro's own tokens, bound there or not.
pub fn renamed_throughout(
    expansion: &[Token],
    name: Name,
    is_own: &impl Fn(&Token) -> bool,
    around: &Variables,
) -> Vec<Token> {
    let new = unused_name(name, [&Variables::of(expansion, &|_| true), around]);
    replaced(expansion, BindingScope::Inside, Enclosure::Code, &VariableBindings { name, counts: is_own }, &new)
}

pub fn unused_name(stem: Name, beside: [&Variables; 2]) -> String {
    let is_free = |new: &String| beside.iter().all(|variables| !variables.used.contains(new.as_str()));
    (2..).map(|number| format!("{stem}{number}")).find(is_free).expect("some number is free")
}

fn replaced(
    tokens: &[Token],
    outer: BindingScope,
    enclosure: Enclosure,
    own: &VariableBindings<'_>,
    new: &str,
) -> Vec<Token> {
    let mut result = Vec::new();
    for (index, scope) in own.scopes(tokens, outer).into_iter().enumerate() {
        let mut token = tokens[index].clone();
        let is_own = (own.counts)(&token);
        if token.has_inner() {
            token = token.with_inner(replaced(token.inner(), scope, enclosure_at(tokens, index), own, new));
        } else if is_own && token.kind == TokenKind::Lifetime && token.name() == own.name {
            token.text = token.at.context().intern(new);
        } else if is_own
            && scope == BindingScope::Inside
            && let Some(mention) = mention::renamed(tokens, index, enclosure, own.name, new)
        {
            result.extend(mention);
            continue;
        }
        result.push(token);
    }
    result
}

/// The variables and labels that some code uses and binds. They are found from tokens alone, so the sets may be too
/// large.
#[derive(Default)]
pub struct Variables {
    used: BTreeSet<Name>,
    bound: BTreeSet<Name>,
}

/// The kind of syntax that a token list contains: ordinary code, a pattern, or the arms of a `match`.
#[derive(Clone, Copy, PartialEq)]
enum ListSyntax {
    Code,
    Pattern,
    Arms,
}

/// The part of a statement that a token is in, which decides whether an identifier there binds a variable.
#[derive(Clone, Copy, PartialEq)]
enum TokenContext {
    Code,
    Pattern,
    /// The type annotation after a pattern's `:`.
    Type,
}

impl Variables {
    /// Collects the variables and labels in `tokens`, considering only the tokens for which `counts` is true.
    pub fn of(tokens: &[Token], counts: &impl Fn(&Token) -> bool) -> Self {
        let mut variables = Self::default();
        variables.scan(tokens, ListSyntax::Code, Enclosure::Code, counts);
        variables
    }

    pub fn binds(&self, name: Name) -> bool {
        self.bound.contains(name)
    }

    pub fn with_bindings_of(self, other: Self) -> Self {
        Self { bound: other.bound, ..self }
    }

    fn scan(&mut self, tokens: &[Token], syntax: ListSyntax, enclosure: Enclosure, counts: &impl Fn(&Token) -> bool) {
        let mut context = TokenContext::Code;
        for (index, token) in tokens.iter().enumerate() {
            context = context.after(tokens, index);
            let binds = match context {
                TokenContext::Pattern => true,
                TokenContext::Type => false,
                TokenContext::Code if syntax == ListSyntax::Arms && is_in_arm_pattern(tokens, index) => true,
                TokenContext::Code => syntax == ListSyntax::Pattern || is_parameter_list(tokens, index),
            };
            let inside = match token.text {
                _ if binds => ListSyntax::Pattern,
                "{" if follows_keyword(&tokens[..index], "match", &["{", ";"]) => ListSyntax::Arms,
                _ => ListSyntax::Code,
            };
            if tokens.before(index) != "#" {
                self.scan(token.inner(), inside, enclosure_at(tokens, index), counts);
            }
            if !counts(token) {
                continue;
            }
            let (is_variable, is_label) =
                (mention::is_of(token.name(), tokens, index, enclosure), is_label(tokens, index));
            let is_jump = token.kind == TokenKind::Lifetime && matches!(tokens.before(index), "break" | "continue");
            if is_variable || is_label || is_jump {
                self.used.insert(token.name());
            }
            // A primitive type's name in a pattern is taken for the type, unless it is clearly declared as a variable,
            // as in `let str = ..`.
            let is_declared = matches!(tokens.before(index), "let" | "ref")
                || tokens.text(index + 1) == "in"
                || (tokens.before(index) == "mut" && index > 1 && tokens.before(index - 1) == "let");
            let is_type = is_primitive(token.text) && !is_declared;
            let is_alone = is_declared && matches!(tokens.text(index + 1), "=" | ":" | ";" | "in");
            let may_be_new = (is_alone || !token.name().starts_with(char::is_uppercase)) && !is_type;
            if is_label || (is_variable && binds && may_be_new) {
                self.bound.insert(token.name());
            }
            if token.kind == TokenKind::Literal
                && token.text.contains(['{', '\\'])
                && let Some(text) = token.string_value()
            {
                let captured = format_string::placeholders(&text).into_iter().flat_map(|placeholder| placeholder.names);
                self.used.extend(captured.map(|name| token.at.context().intern(name)));
            }
        }
    }

    /// Finds a name that this code binds and `other` uses, which the binding would capture.
    fn captures(&self, other: &Self) -> Option<Name> {
        self.bound.intersection(&other.used).next().copied()
    }

    /// Finds a name that this code binds and that is free in the macro's own tokens, which the binding would capture.
    pub fn captures_free(&self, expansion: &[Token], is_own: &impl Fn(&Token) -> bool) -> Option<Name> {
        let own = Self::of(expansion, is_own);
        let is_free = |name| {
            !own.bound.contains(name)
                || VariableBindings { name, counts: is_own }.occurs_free(expansion, Enclosure::Code)
        };
        self.bound.intersection(&own.used).copied().find(|&name| is_free(name))
    }
}

impl TokenContext {
    /// Returns the context of token `index`, given that `self` is the context of the token before it.
    fn after(self, tokens: &[Token], index: usize) -> Self {
        let follows_operand = || {
            let Some(previous) = tokens[..index].last() else { return false };
            previous.is_segment()
                || matches!(previous.kind, TokenKind::Literal | TokenKind::Opaque(_))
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

fn is_label(tokens: &[Token], index: usize) -> bool {
    tokens[index].kind == TokenKind::Lifetime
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

/// Whether scanning backwards through `before` meets `keyword` before it meets any of `stops`.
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
