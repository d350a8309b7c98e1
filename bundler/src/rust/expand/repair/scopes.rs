//! Finds the scopes of a local variable's bindings, working on tokens without a syntax tree.

use std::ops::Range;

use super::mention::{self, Enclosure, enclosure_at};
use crate::rust::context::Name;
use crate::rust::syntax::grammar;
use crate::rust::syntax::token::{Token, TokenSlice};

/// Whether a token is covered by a binding of some variable, by being in the binding's scope or in its pattern.
#[derive(Clone, Copy, PartialEq)]
pub enum BindingScope {
    Inside,
    Outside,
}

/// The bindings of the variable `name`, considering only the tokens for which `counts` is true.
pub struct VariableBindings<'b> {
    pub name: Name,
    pub counts: &'b dyn Fn(&Token) -> bool,
}

impl VariableBindings<'_> {
    /// Returns, for each token of a list, whether a binding of the variable covers it. `outer` says whether a binding
    /// covers the whole list.
    pub fn scopes(&self, tokens: &[Token], outer: BindingScope) -> Vec<BindingScope> {
        let mut scopes = vec![outer; tokens.len()];
        for (pattern, body) in (0..tokens.len()).filter_map(|index| binder(tokens, index)) {
            if self.is_in(&tokens[pattern.clone()], Enclosure::Code) {
                scopes[pattern].fill(BindingScope::Inside);
                scopes[body].fill(BindingScope::Inside);
            }
        }
        scopes
    }

    /// Whether the variable occurs free, outside the scope of all its bindings, as the second `x` of `let x = x + 1`
    /// does. Only tokens for which `counts` is true are considered.
    pub fn occurs_free(&self, tokens: &[Token], enclosure: Enclosure) -> bool {
        let scopes = self.scopes(tokens, BindingScope::Outside);
        (0..tokens.len()).filter(|&index| scopes[index] == BindingScope::Outside).any(|index| {
            let is_mention = || mention::renamed(tokens, index, enclosure, self.name, self.name).is_some();
            ((self.counts)(&tokens[index]) && is_mention())
                || self.occurs_free(tokens[index].inner(), enclosure_at(tokens, index))
        })
    }

    fn is_in(&self, pattern: &[Token], enclosure: Enclosure) -> bool {
        pattern.iter().enumerate().any(|(index, token)| {
            (mention::is_of(self.name, pattern, index, enclosure) && (self.counts)(token))
                || self.is_in(token.inner(), enclosure_at(pattern, index))
        })
    }
}

/// If a `let`, `for`, `fn`, closure or match arm starts at `index`, returns the token range of its pattern and the
/// range in which the pattern's variables are in scope.
fn binder(tokens: &[Token], index: usize) -> Option<(Range<usize>, Range<usize>)> {
    let start = index + 1;
    let after = |from: usize, length: fn(&[Token]) -> Option<usize>| Some(from + length(tokens.get(from..)?)?);
    let next = |from: usize, marks: &[&str]| (from..tokens.len()).find(|&at| marks.contains(&tokens.text(at)));
    match tokens.text(index) {
        "let" if matches!(tokens.before(index), "if" | "while" | "&&") => {
            let end = after(start, grammar::pattern)?;
            let body = after(end + 1, grammar::condition).filter(|&body| body < tokens.len())?;
            Some((start..end, next(end, &["&&"]).map_or(body, |chain| chain.min(body))..body + 1))
        }
        "let" => Some((start..after(start, grammar::pattern)?, after(index, grammar::statement)?..tokens.len())),
        "for" => {
            let end = after(start, grammar::pattern).filter(|&end| tokens.text(end) == "in")?;
            let body = after(end + 1, grammar::condition).filter(|&body| body < tokens.len())?;
            Some((start..end, body..body + 1))
        }
        "fn" if tokens.get(start).is_some_and(Token::is_name) => {
            let parameters = next(start, &["("])?;
            let body = next(parameters, &["{", ";"])?;
            Some((parameters..parameters + 1, body..body + 1))
        }
        "|" if matches!(tokens.before(index), "" | "," | "=" | ":" | "move" | "=>" | "&" | "mut" | "return" | ";") => {
            let end = next(start, &["|"])?;
            Some((start..end, end..after(index, grammar::expr)?))
        }
        _ if matches!(tokens.before(index), "" | "," | "{") => {
            let end = after(index, grammar::pattern)?;
            let arrow = if tokens.text(end) == "if" { after(end + 1, grammar::expr)? } else { end };
            let last = after(arrow + 1, grammar::statement).filter(|_| tokens.text(arrow) == "=>")?;
            Some((index..end, end..last))
        }
        _ => None,
    }
}
