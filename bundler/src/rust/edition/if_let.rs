//! Rewrites `if let` so that it keeps its meaning across edition 2024. In that edition, the scrutinee's temporaries are
//! dropped before the `else` branch, and conditions can be chained with `&&`.

use super::Dialect;
use crate::host::toolchain::Edition;
use crate::rust::syntax::lex::{code, template};
use crate::rust::syntax::token::{Gap, Token, TokenKind, TokenSlice};
use crate::rust::syntax::{grammar, standard_macros};

const OPTION: &str = "::core::option::Option";

/// Rewrites each `if let` and let chain in `tokens`. Call it only if exactly one of the code and the bundle is older
/// than edition 2024.
pub fn rewrite(tokens: &[Token], bundle: Dialect) -> Vec<Token> {
    IfLetRewriter { bundle, enclosing_loop: EnclosingLoop::NoLoop, role: TokenRole::Code }.list(tokens)
}

/// The loop that an unlabelled `break` or `continue` would refer to.
#[derive(Clone)]
enum EnclosingLoop {
    NoLoop,
    Loop {
        label: Token,
        is_needed: bool,
    },
    /// The code is in a macro's rules, so the enclosing loop depends on where the macro is called.
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
enum TokenRole {
    Code,
    /// The tokens are the input of a macro that may match on them literally. Only let chains are rewritten there, since
    /// they would not compile otherwise.
    MacroInput,
}

struct IfLetRewriter {
    bundle: Dialect,
    enclosing_loop: EnclosingLoop,
    role: TokenRole,
}

/// A parsed `if` or `while` with a `let` among its conditions: `keyword conditions { body } else else_branch`.
struct Conditional<'t> {
    keyword: &'t Token,
    /// The conditions between the `&&`s.
    conditions: Vec<&'t [Token]>,
    body: &'t Token,
    else_branch: Option<&'t [Token]>,
    length: usize,
}

impl IfLetRewriter {
    fn list(&mut self, tokens: &[Token]) -> Vec<Token> {
        let (mut output, mut index) = (Vec::with_capacity(tokens.len()), 0);
        while let Some(token) = tokens.get(index) {
            let rewritten = match token.text {
                "if" => self.conditional(tokens, index),
                "loop" | "while" | "for" => self.rewrite_loop(tokens, index),
                _ => None,
            };
            let (length, mut replacement) = rewritten.unwrap_or_else(|| (1, vec![self.token(tokens, index)]));
            replacement[0].take_over_lead(token);
            output.extend(replacement);
            index += length;
        }
        output
    }

    fn token(&mut self, tokens: &[Token], index: usize) -> Token {
        let token = &tokens[index];
        let macro_name = tokens.is_macro_input(index).then(|| tokens.text(index - 2));
        if !token.has_inner() || macro_name == Some("stringify") {
            return token.clone();
        }
        if tokens.is_macro_rules(index) {
            let mut inside = Self { enclosing_loop: EnclosingLoop::Unknown, ..*self };
            return token.map_transcribers(|transcriber| transcriber.map_inner(|inner| inside.list(inner)));
        }
        let outside = self.role;
        if macro_name.is_some_and(|name| !standard_macros::takes_code(name)) {
            self.role = TokenRole::MacroInput;
        }
        let inner = self.list(token.inner());
        self.role = outside;
        token.with_inner(inner)
    }

    /// Rewrites the loop at `index`, and returns its length in tokens and its replacement. The loop gets a label if a
    /// rewrite inside it needs one.
    fn rewrite_loop(&mut self, tokens: &[Token], index: usize) -> Option<(usize, Vec<Token>)> {
        let (keyword, length) = (&tokens[index], grammar::block_like(&tokens[index..])?);
        let own_label = tokens[..index]
            .last_chunk()
            .filter(|[label, colon]| label.kind == TokenKind::Lifetime && colon.text == ":");
        let label = own_label
            .map_or_else(|| Token::new(TokenKind::Lifetime, "'__loop", keyword.at), |[label, _]| label.clone());
        let header = self.list(&tokens[index + 1..index + length - 1]);
        let outside =
            std::mem::replace(&mut self.enclosing_loop, EnclosingLoop::Loop { label: label.clone(), is_needed: false });
        let body = self.token(tokens, index + length - 1);
        let needs_label =
            matches!(std::mem::replace(&mut self.enclosing_loop, outside), EnclosingLoop::Loop { is_needed: true, .. });
        let mut rewritten = [vec![keyword.clone()], header, vec![body]].concat();
        if let Some(chain) = Conditional::parse(&rewritten).filter(Conditional::is_chain) {
            let nested =
                chain.nested("if @ { @ }", template("@; continue;", &[std::slice::from_ref(chain.body)], keyword.at));
            rewritten = template("loop { @ break; }", &[&nested], keyword.at);
        }
        if needs_label && own_label.is_none() {
            (rewritten[0].gap, rewritten[0].comments) = (Gap::Space, None);
            rewritten = template("@: @", &[&[label], &rewritten], keyword.at);
        }
        Some((length, rewritten))
    }

    fn conditional(&mut self, tokens: &[Token], index: usize) -> Option<(usize, Vec<Token>)> {
        if !matches!(tokens.text(index + 1), "let") && self.bundle.edition >= Edition::E2024 {
            return None;
        }
        let written = Conditional::parse(&tokens[index..])?;
        let (is_last, at) = (index + written.length == tokens.len(), written.keyword.at);
        let is_lowered = self.bundle.edition < Edition::E2024;
        // Before edition 2024, the temporaries of a block's last expression outlive the block's variables. So an
        // `if let` at the end of a block drops them later in an older bundle, even if it has no `else`.
        let moves_a_drop = written.else_branch.is_some() || (is_lowered && is_last && tokens.before(index) == ";");
        let changes_meaning = self.role == TokenRole::Code && moves_a_drop && written.has_temporaries();
        if !written.is_chain() && !changes_meaning {
            return None;
        }
        let conditions: Vec<Vec<Token>> = written.conditions.iter().map(|condition| self.list(condition)).collect();
        let body = written.body.with_inner(self.list(written.body.inner()));
        let else_branch = written.else_branch.map(|else_branch| self.list(else_branch));
        let conditions = conditions.iter().map(Vec::as_slice).collect();
        let inside = Conditional { conditions, body: &body, else_branch: else_branch.as_deref(), ..written };
        let mut rewritten = match inside.else_branch {
            Some(else_branch) if !is_lowered => inside.as_match(else_branch)?,
            Some(else_branch) => {
                self.as_labelled_block(&inside, else_branch).unwrap_or_else(|| inside.as_option_match(else_branch))
            }
            None if is_last && tokens.before(index) == ";" => {
                template("@;", &[&inside.nested("if @ { @ }", body.inner().to_vec())], at)
            }
            None => inside.nested("if @ { @ }", body.inner().to_vec()),
        };
        let follows_label = tokens[..index].last().is_some_and(|last| last.kind == TokenKind::Lifetime);
        if follows_label || matches!(tokens.before(index), "else" | "break") {
            rewritten = template("{ @ }", &[&rewritten], at);
        }
        Some((written.length, rewritten))
    }

    /// Rewrites `if let a = b { x } else { y }` as `'if: { if let a = b { break 'if x; } break 'if y; }`, which
    /// compiles to the same steps as the original does in edition 2024. Returns `None` if a labelled block cannot be
    /// used.
    fn as_labelled_block(&mut self, conditional: &Conditional<'_>, else_branch: &[Token]) -> Option<Vec<Token>> {
        let mut arms = [vec![conditional.body.clone()], else_branch.to_vec()];
        // rustc rejects an unlabelled `break` or `continue` inside a labelled block, and a macro call may hide one.
        let may_hide_jumps =
            !matches!(self.enclosing_loop, EnclosingLoop::NoLoop) && arms.iter().any(|arm| may_hide_jump(arm));
        if !self.bundle.has_labelled_blocks() || may_hide_jumps {
            return None;
        }
        for arm in &mut arms {
            let label =
                if let EnclosingLoop::Loop { label, .. } = &self.enclosing_loop { Some(label.clone()) } else { None };
            let labelled = with_labelled_jumps(arm, label.as_ref())?;
            if let EnclosingLoop::Loop { is_needed, .. } = &mut self.enclosing_loop {
                *is_needed |= !labelled.same_text(arm);
            }
            *arm = without_braces(labelled);
        }
        let at = conditional.keyword.at;
        let nested = conditional.nested("if @ { @ }", template("break '__if @;", &[&arms[0]], at));
        Some(template("'__if: { @ break '__if @; }", &[&nested, &arms[1]], at))
    }
}

impl<'t> Conditional<'t> {
    fn parse(tokens: &'t [Token]) -> Option<Self> {
        let (keyword, rest) = tokens.split_first().filter(|(first, _)| matches!(first.text, "if" | "while"))?;
        let (condition, after) = rest.split_at(grammar::condition(rest)?);
        let body = after.first().filter(|body| body.text == "{")?;
        // `&&` separates conditions only after an operand. After an operator it takes two references, as in `a == &&b`.
        let mut follows_operand = false;
        let conditions = condition.split(|token| {
            let splits = follows_operand && token.text == "&&";
            follows_operand =
                (token.kind != TokenKind::Punct && token.text != "let") || matches!(token.text, "?" | ">");
            splits
        });
        let conditions: Vec<&[Token]> = conditions.collect();
        if !conditions.iter().any(|condition| condition.text(0) == "let") {
            return None;
        }
        let has_else = keyword.text == "if" && after.text(1) == "else";
        let else_branch = if has_else { Some(&after[2..2 + grammar::block_like(&after[2..])?]) } else { None };
        let length = condition.len() + 2 + else_branch.map_or(0, |else_branch| 1 + else_branch.len());
        Some(Self { keyword, conditions, body, else_branch, length })
    }

    fn is_chain(&self) -> bool {
        self.conditions.len() > 1
    }

    /// Returns the pattern and the scrutinee of the first `let`.
    fn first_let(&self) -> Option<(&'t [Token], &'t [Token])> {
        let (pattern, rest) = self.conditions[0][1..].split_at(grammar::pattern(&self.conditions[0][1..])?);
        Some((pattern, rest.get(1..)?))
    }

    /// Returns whether the scrutinee may leave a temporary to drop when the pattern does not match.
    /// `Some(x) = stack.pop()` leaves only a `None`, which does not count.
    fn has_temporaries(&self) -> bool {
        let Some((pattern, scrutinee)) = self.first_let() else { return false };
        let may_fail = |token: &Token| {
            token.kind == TokenKind::Literal || token.text == "[" || token.text.starts_with(char::is_uppercase)
        };
        let fails_only_on_none =
            matches!(pattern, [some, inner] if some.text == "Some" && !inner.inner().any_deep(may_fail));
        let ends_in_call = scrutinee.last().is_some_and(|last| last.text == "(");
        count_temporaries(scrutinee) > usize::from(fails_only_on_none && ends_in_call)
    }

    /// Nests one copy of the template `shape` for each condition. The first `@` of a copy is the condition, and the
    /// second is the next copy, or `innermost` in the last one.
    fn nested(&self, shape: &str, innermost: Vec<Token>) -> Vec<Token> {
        self.conditions
            .iter()
            .rev()
            .fold(innermost, |inner, condition| template(shape, &[condition, &inner], self.keyword.at))
    }

    /// Rewrites the `if let` as a `match`, whose scrutinee's temporaries live through every arm, as they did in an
    /// `if let` before edition 2024.
    fn as_match(&self, else_branch: &[Token]) -> Option<Vec<Token>> {
        let ((pattern, scrutinee), body) = (self.first_let()?, std::slice::from_ref(self.body));
        Some(template("match @ { @ => @ _ => @ }", &[scrutinee, pattern, body, else_branch], self.keyword.at))
    }

    /// Rewrites the `if let` so that a `let` statement stores its outcome as an `Option`. That statement drops the
    /// temporaries before the `else` branch runs, and the branch stays outside the scope of the pattern's bindings.
    fn as_option_match(&self, else_branch: &[Token]) -> Vec<Token> {
        let at = self.keyword.at;
        let some_body = template(&format!("{OPTION}::Some(@)"), &[std::slice::from_ref(self.body)], at);
        let nested = self.nested(&format!("if @ {{ @ }} else {{ {OPTION}::None }}"), some_body);
        let shape = format!("match {{ let __taken = @; __taken }} {{ {OPTION}::Some(__taken) => __taken, _ => @ }}");
        template(&shape, &[&nested, else_branch], at)
    }
}

/// Counts the calls, tuples and struct literals in an expression, each of which may create a temporary.
fn count_temporaries(tokens: &[Token]) -> usize {
    let makes_value = |index: usize| match tokens[index].text {
        "(" | "[" if tokens.before(index) == "!" || tokens[index].inner().iter().any(|token| token.text == ",") => true,
        "(" => index > 0 && (tokens[index - 1].kind != TokenKind::Punct || matches!(tokens.before(index), ">" | ">>")),
        text => text == "{",
    };
    (0..tokens.len()).map(|index| usize::from(makes_value(index)) + count_temporaries(tokens[index].inner())).sum()
}

/// Returns whether the tokens have a metavariable or a call of a macro from outside the standard library. Either may
/// expand to a `break` or a `continue`.
fn may_hide_jump(tokens: &[Token]) -> bool {
    let is_unknown_call =
        |index: usize| tokens.is_macro_input(index) && !standard_macros::exists(tokens.text(index - 2));
    (0..tokens.len())
        .any(|index| tokens[index].text == "$" || is_unknown_call(index) || may_hide_jump(tokens[index].inner()))
}

/// Adds `label` to each unlabelled `break` and `continue` that jumps out of `tokens`. Returns `None` if there is such a
/// jump and no label to add.
fn with_labelled_jumps(tokens: &[Token], label: Option<&Token>) -> Option<Vec<Token>> {
    let (mut output, mut own_loop_body) = (Vec::with_capacity(tokens.len()), None);
    for (index, token) in tokens.iter().enumerate() {
        if matches!(token.text, "loop" | "while" | "for") && own_loop_body.is_none_or(|body| body < index) {
            own_loop_body = grammar::block_like(&tokens[index..]).map(|length| index + length - 1);
        }
        let looks_inside = token.has_inner() && own_loop_body != Some(index);
        output.push(if looks_inside {
            token.with_inner(with_labelled_jumps(token.inner(), label)?)
        } else {
            token.clone()
        });
        let has_label = tokens.get(index + 1).is_some_and(|next| next.kind == TokenKind::Lifetime);
        if matches!(token.text, "break" | "continue") && !has_label {
            output.extend(code(label?.text, token.at));
        }
    }
    Some(output)
}

/// Prepares a branch to be the value of a `break`, by removing the braces of a block that holds only a simple
/// expression.
fn without_braces(arm: Vec<Token>) -> Vec<Token> {
    let is_plain =
        |inner: &[Token]| grammar::expr(inner) == Some(inner.len()) && inner.iter().all(|token| token.text != "{");
    match &arm[..] {
        [block] if is_plain(block.inner()) => {
            let mut inner = block.inner().to_vec();
            inner[0].gap = Gap::Space;
            inner
        }
        // A labelled expression needs braces, since `break 'if 'a: loop {}` would be misparsed.
        [first, ..] if first.kind == TokenKind::Lifetime => template("{ @ }", &[&arm], first.at),
        _ => arm,
    }
}
