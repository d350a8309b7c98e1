//! Serialises tokens as a procedural macro's input, and parses the macro's output back into tokens with source
//! positions.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::Result;
use crate::rust::context::{CrateId, TokenId, TokenOrigin};
use crate::rust::syntax::lex::lex;
use crate::rust::syntax::macro_rules::needs_parentheses;
use crate::rust::syntax::token::{Fragment, Gap, Token, TokenKind, TokenSlice};
use crate::rust::syntax::{grammar, write};

const CRATE_MARKER: &str = "__arena_crate_";

/// A procedural macro's input, printed as text.
pub struct MacroInput {
    pub text: String,
    /// The original token at each line and column of the printed text, both counted from 1.
    positions: FxHashMap<(u32, u32), Token>,
}

/// A procedural macro's output, parsed into tokens.
pub struct MacroOutput {
    pub tokens: Vec<Token>,
    /// The ids of the tokens that have the macro's own hygiene, and so are hidden from the calling code.
    pub own: FxHashSet<TokenId>,
}

fn spelled_out(tokens: &[Token]) -> Vec<Token> {
    let spell = |(index, token): (usize, &Token)| match token.kind {
        TokenKind::CrateRoot(krate) => {
            vec![Token::new(TokenKind::Ident, &format!("{CRATE_MARKER}{}", krate.index()), token.at)]
        }
        TokenKind::Opaque(fragment) => {
            let inner = spelled_out(token.inner());
            let is_compound = fragment == Fragment::Expr && token.inner().len() > 1;
            if is_compound || needs_parentheses(fragment, &inner, tokens, index) {
                vec![Token::group("(", inner, token.at)]
            } else {
                inner
            }
        }
        TokenKind::Group => vec![token.with_inner(spelled_out(token.inner()))],
        _ => vec![token.clone()],
    };
    tokens.iter().enumerate().flat_map(spell).collect()
}

impl MacroInput {
    pub fn new(tokens: &[Token], at: TokenOrigin) -> Result<Self> {
        let tokens = spelled_out(tokens);
        let (text, mut written, mut positions) = (write::as_written(&tokens, 0)?, Vec::new(), FxHashMap::default());
        tokens.walk(&mut |token| written.push(token.clone()));
        let mut written = written.into_iter();
        lex(&text, at)?.walk(&mut |token| {
            positions.extend(written.next().map(|original| ((token.at.line, token.at.column + 1), original)))
        });
        Ok(Self { text, positions })
    }

    /// Parses the macro's output. A token that came from the input keeps its position in the user's file, and every
    /// other token gets the position of the call.
    pub fn parse_output(&self, output: &str, call: TokenOrigin) -> Result<MacroOutput> {
        let mut own = FxHashSet::default();
        let tokens = self.restore(&lex(output, call)?, call, &mut own);
        Ok(MacroOutput { tokens, own })
    }

    fn restore(&self, marked: &[Token], call: TokenOrigin, own: &mut FxHashSet<TokenId>) -> Vec<Token> {
        let mut tokens: Vec<Token> = Vec::new();
        for (index, token) in marked.iter().enumerate() {
            if let Some((marker, word)) = token.text.strip_prefix("__arena_at_").zip(tokens.last_mut()) {
                let mut numbers = marker.split('_').filter_map(|number| number.parse().ok());
                word.at = numbers
                    .next()
                    .zip(numbers.next())
                    .and_then(|position| self.positions.get(&position))
                    .map_or(call, |original| original.at);
                if marker.ends_with("_own") {
                    own.insert(word.id);
                }
                continue;
            }
            let mut token = match token.text.strip_prefix(CRATE_MARKER).and_then(|krate| krate.parse().ok()) {
                Some(krate) => Token::new(TokenKind::CrateRoot(CrateId::new(krate)), "$crate", call),
                None if token.text == "__arena_group" => continue,
                None if marked.before(index) == "__arena_group" => {
                    let inner = self.restore(token.inner(), call, own);
                    let is_only_a_value =
                        grammar::expr(&inner) == Some(inner.len()) && grammar::ty(&inner) != Some(inner.len());
                    if !is_only_a_value {
                        tokens.extend(inner);
                        continue;
                    }
                    Token::opaque(Fragment::Expr, inner, call)
                }
                None => token.map_inner(|inner| self.restore(inner, call, own)),
            };
            (token.at, token.gap, token.closing_gap) =
                (call, usual_gap(tokens.last(), &token), if token.text == "{" { Gap::Space } else { Gap::None });
            tokens.push(token);
        }
        tokens
    }
}

/// Chooses conventional white space to put before `token`, since a procedural macro's output has no layout.
fn usual_gap(previous: Option<&Token>, token: &Token) -> Gap {
    let Some(previous) = previous else { return Gap::None };
    let follows_name = previous.is_segment() || matches!(previous.text, "(" | "[" | "!" | "#");
    let is_tight = matches!(token.text, "," | ";" | "." | "?" | ":")
        || matches!(previous.text, "." | "::" | "#" | "$")
        || (follows_name && matches!(token.text, "(" | "[" | "!" | "::"));
    if is_tight { Gap::None } else { Gap::Space }
}
