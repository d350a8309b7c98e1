//! Measures how many tokens a type, a pattern or an expression takes at the start of a token list. The code is known to
//! compile, so these functions only find where it ends, and do not look inside brackets.

use super::token::{Fragment, Token, TokenKind, TokenSlice};

/// The recursion limit for constructs that nest without brackets, such as prefix operators and closures. Measuring
/// anything deeper gives `None`.
const MAX_DEPTH: usize = 2000;

/// What a `{` after a path opens: a struct literal, or the body of the enclosing statement.
#[derive(Clone, Copy, PartialEq)]
enum Braces {
    StructLiteral,
    /// The brace opens a body, as it does after the condition in `if a { .. }`.
    Body,
}

/// Where a path stands. In a type, a `<` or `(` after a segment continues the path. In a value, only `::<` does.
#[derive(Clone, Copy, PartialEq)]
enum PathIn {
    Type,
    Value,
}

/// Returns how much a token changes the nesting depth of angle brackets, assuming that it is not a comparison or shift.
pub fn angle_step(token: &Token) -> isize {
    match token.text {
        "<" | "<-" => 1,
        "<<" => 2,
        ">" | ">=" => -1,
        ">>" | ">>=" => -2,
        _ => 0,
    }
}

/// Counts the tokens from a leading `<` through its matching `>`.
pub fn angles(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    let last = tokens.iter().position(|token| {
        depth += angle_step(token);
        depth <= 0 || token.text == ";"
    })?;
    (last > 0 && tokens[last].text != ";").then_some(last + 1)
}

/// Splits a token list at its commas, leaving out empty parts.
pub fn split_commas(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.split(|token| token.text == ",").filter(|part| !part.is_empty())
}

/// Counts the tokens of the outer attributes at the start of `tokens`.
pub fn attributes(tokens: &[Token]) -> usize {
    tokens.chunks(2).take_while(|pair| pair.text(0) == "#" && pair.text(1) == "[").count() * 2
}

pub fn inner_attributes(tokens: &[Token]) -> usize {
    tokens.chunks(3).take_while(|three| (three.text(0), three.text(1), three.text(2)) == ("#", "!", "[")).count() * 3
}

pub fn visibility(tokens: &[Token]) -> usize {
    match tokens {
        [first, ..] if first.kind == TokenKind::Opaque(Fragment::Vis) => 1,
        [first, second, ..] if first.text == "pub" && second.text == "(" => match second.inner() {
            [only] if matches!(only.text, "crate" | "self" | "super") => 2,
            [keyword, ..] if keyword.text == "in" => 2,
            _ => 1,
        },
        _ => usize::from(tokens.text(0) == "pub"),
    }
}

/// Counts the tokens of a leading path such as `a::b::c`, stopping before any generic arguments.
pub fn simple_path(tokens: &[Token]) -> Option<usize> {
    let mut end = usize::from(tokens.text(0) == "::");
    if tokens.first()?.kind == TokenKind::Opaque(Fragment::Path) {
        return Some(1);
    }
    tokens.get(end).filter(|token| token.is_segment())?;
    while tokens.text(end + 1) == "::" && tokens.get(end + 2).is_some_and(Token::is_segment) {
        end += 2;
    }
    Some(end + 1)
}

pub fn type_path(tokens: &[Token]) -> Option<usize> {
    measure(tokens, |cursor| cursor.path(PathIn::Type))
}

pub fn ty(tokens: &[Token]) -> Option<usize> {
    if tokens.first()?.kind == TokenKind::Lifetime {
        return None;
    }
    measure(tokens, |cursor| cursor.ty())
}

pub fn expr(tokens: &[Token]) -> Option<usize> {
    measure(tokens, |cursor| cursor.expr(Braces::StructLiteral))
}

/// Counts the tokens of the condition of an `if` or `while`, which ends at the brace that opens the body.
pub fn condition(tokens: &[Token]) -> Option<usize> {
    measure(tokens, |cursor| cursor.expr(Braces::Body))
}

/// Counts the tokens of a leading block-like expression, such as an `if` or a `match`, which can end a statement
/// without a semicolon.
pub fn block_like(tokens: &[Token]) -> Option<usize> {
    let starts = matches!(tokens.text(0), "{" | "if" | "match" | "loop" | "while" | "for" | "unsafe" | "const");
    let is_labelled = tokens.first()?.kind == TokenKind::Lifetime && tokens.text(1) == ":";
    (starts || is_labelled).then(|| measure(tokens, |cursor| cursor.primary(Braces::StructLiteral)))?
}

pub fn pattern(tokens: &[Token]) -> Option<usize> {
    measure(tokens, |cursor| cursor.pattern())
}

/// Counts the tokens of a leading pattern, stopping at any top-level `|`.
pub fn single_pattern(tokens: &[Token]) -> Option<usize> {
    measure(tokens, |cursor| cursor.single_pattern())
}

/// Counts the tokens of a leading `let` or expression statement, without its semicolon. Items are not recognised.
pub fn statement(tokens: &[Token]) -> Option<usize> {
    let start = attributes(tokens);
    if tokens.text(start) == "let" {
        let length = measure(&tokens[start + 1..], |cursor| {
            cursor.pattern()?;
            if cursor.eat(":") {
                cursor.ty()?;
            }
            if cursor.eat("=") {
                cursor.expr(Braces::StructLiteral)?;
            }
            if cursor.eat("else") { cursor.block() } else { Some(()) }
        });
        return Some(start + 1 + length?);
    }
    let whole = block_like(&tokens[start..]).filter(|&end| !matches!(tokens.text(start + end), "." | "?"));
    Some(start + whole.or_else(|| expr(&tokens[start..]))?)
}

/// Counts the arguments in a call's parentheses, or returns `None` if their number is not certain.
pub fn argument_count(mut arguments: &[Token]) -> Option<usize> {
    let mut count = 0;
    while !arguments.is_empty() {
        // An argument with an attribute may be compiled out, as in `f(#[cfg(unix)] a)`, so the count is unknown.
        let end = expr(arguments).filter(|&end| matches!(arguments.text(end), "," | "") && arguments.text(0) != "#")?;
        arguments = arguments.get(end + 1..).unwrap_or_default();
        count += 1;
    }
    Some(count)
}

fn measure(tokens: &[Token], read: impl FnOnce(&mut Cursor<'_>) -> Option<()>) -> Option<usize> {
    let mut cursor = Cursor { rest: tokens, depth: 0 };
    read(&mut cursor).map(|()| tokens.len() - cursor.rest.len())
}

struct Cursor<'t> {
    rest: &'t [Token],
    depth: usize,
}

impl Cursor<'_> {
    fn peek(&self) -> &'static str {
        self.rest.text(0)
    }

    fn kind(&self) -> Option<TokenKind> {
        self.rest.first().map(|token| token.kind)
    }

    fn skip(&mut self, count: usize) -> Option<()> {
        self.rest = self.rest.get(count..)?;
        Some(())
    }

    fn eat(&mut self, text: &str) -> bool {
        self.peek() == text && self.skip(1).is_some()
    }

    fn eat_any(&mut self, texts: &[&str]) -> bool {
        texts.contains(&self.peek()) && self.skip(1).is_some()
    }

    fn eat_kind(&mut self, kind: TokenKind) -> bool {
        self.kind() == Some(kind) && self.skip(1).is_some()
    }

    fn expect(&mut self, text: &str) -> Option<()> {
        self.eat(text).then_some(())
    }

    fn block(&mut self) -> Option<()> {
        (self.eat("{") || self.eat_kind(TokenKind::Opaque(Fragment::Block))).then_some(())
    }

    fn deeper(&mut self, read: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        self.depth += 1;
        let read = if self.depth > MAX_DEPTH { None } else { read(self) };
        self.depth -= 1;
        read
    }

    fn path(&mut self, place: PathIn) -> Option<()> {
        let in_type = place == PathIn::Type;
        if matches!(self.peek(), "<" | "<<") {
            self.skip(angles(self.rest)?)?;
            self.expect("::")?;
        } else {
            self.eat("::");
        }
        loop {
            // In a macro's rules, a metavariable such as `$name` can stand for a path segment.
            self.eat("$");
            let first = self.rest.first()?;
            if !first.is_segment() && !matches!(first.kind, TokenKind::Opaque(Fragment::Path | Fragment::Ty)) {
                return None;
            }
            self.skip(1)?;
            let turbofish = usize::from(self.peek() == "::");
            match self.rest.text(turbofish) {
                "<" | "<<" | "<-" if in_type || turbofish == 1 => {
                    self.skip(turbofish + angles(&self.rest[turbofish..])?)?
                }
                "(" if in_type => {
                    self.skip(turbofish + 1)?;
                    self.return_type()?;
                }
                _ => {}
            }
            if self.peek() != "::" || !self.rest.get(1).is_some_and(Token::is_segment) {
                return Some(());
            }
            self.skip(1)?;
        }
    }

    fn return_type(&mut self) -> Option<()> {
        if self.eat("->") { self.single_type() } else { Some(()) }
    }

    fn macro_input(&mut self) -> bool {
        self.peek() == "!"
            && self.rest.get(1).is_some_and(|token| token.kind == TokenKind::Group)
            && self.skip(2).is_some()
    }

    fn ty(&mut self) -> Option<()> {
        let takes_bounds = !matches!(self.peek(), "&" | "&&" | "*" | "fn");
        self.single_type()?;
        while takes_bounds && self.eat("+") {
            self.single_type()?;
        }
        Some(())
    }

    /// Skips one type or one trait bound, stopping at any `+`.
    fn single_type(&mut self) -> Option<()> {
        self.deeper(|cursor| match cursor.peek() {
            "(" | "[" | "!" | "_" => cursor.skip(1),
            "&" | "&&" | "*" => {
                cursor.skip(1)?;
                cursor.eat_kind(TokenKind::Lifetime);
                cursor.eat_any(&["mut", "const"]);
                cursor.single_type()
            }
            "for" => {
                cursor.skip(1 + angles(&cursor.rest[1..])?)?;
                cursor.single_type()
            }
            "use" => cursor.skip(1 + angles(&cursor.rest[1..])?),
            "impl" | "dyn" | "?" | "unsafe" | "extern" => {
                cursor.skip(1)?;
                cursor.eat_kind(TokenKind::Literal);
                cursor.single_type()
            }
            "fn" => {
                cursor.skip(2)?;
                cursor.return_type()
            }
            _ if cursor.eat_kind(TokenKind::Lifetime) => Some(()),
            _ => {
                cursor.path(PathIn::Type)?;
                cursor.macro_input();
                Some(())
            }
        })
    }

    fn pattern(&mut self) -> Option<()> {
        self.eat("|");
        self.single_pattern()?;
        while self.eat("|") {
            self.single_pattern()?;
        }
        Some(())
    }

    fn single_pattern(&mut self) -> Option<()> {
        use Fragment::{Expr, Literal, Pat, PatParam};
        loop {
            while self.eat_any(&["&", "&&", "mut", "ref", "-", "..", "..=", "..."]) {
                if matches!(self.peek(), "" | "," | "=>" | "=" | "if" | "in" | ":" | "|") {
                    return Some(());
                }
            }
            let is_one_token =
                matches!(self.kind()?, TokenKind::Literal | TokenKind::Opaque(Pat | PatParam | Literal | Expr))
                    || matches!(self.peek(), "(" | "[" | "_" | "true" | "false");
            if is_one_token {
                self.skip(1)?;
            } else {
                self.path(PathIn::Value)?;
                if !self.macro_input() {
                    self.eat_any(&["(", "{"]);
                }
            }
            let goes_on = matches!(self.peek(), ".." | "..=" | "...") || self.eat("@");
            if !goes_on {
                return Some(());
            }
        }
    }

    fn expr(&mut self, braces: Braces) -> Option<()> {
        self.deeper(|cursor| {
            loop {
                cursor.skip(attributes(cursor.rest))?;
                while cursor.eat_any(&["-", "!", "*", "&", "&&", "mut"]) {
                    if cursor.peek() == "raw" && matches!(cursor.rest.text(1), "const" | "mut") {
                        cursor.skip(2)?;
                    }
                }
                if !matches!(cursor.peek(), ".." | "..=") {
                    cursor.primary(braces)?;
                    cursor.postfix()?;
                }
                let is_range = matches!(cursor.peek(), ".." | "..=");
                let is_binary = cursor.kind() == Some(TokenKind::Punct)
                    && !matches!(
                        cursor.peek(),
                        "," | ";" | "=>" | ":" | "::" | "->" | "@" | "#" | "$" | "!" | "~" | "..."
                    );
                if !is_binary {
                    return Some(());
                }
                cursor.skip(1)?;
                if is_range && !cursor.operand_follows(braces) {
                    return Some(());
                }
            }
        })
    }

    fn operand_follows(&self, braces: Braces) -> bool {
        !matches!(self.peek(), "" | "," | ";" | "=>" | "else" | "as" | "in")
            && (braces == Braces::StructLiteral || self.peek() != "{")
    }

    fn postfix(&mut self) -> Option<()> {
        loop {
            if self.eat(".") {
                self.skip(1)?;
                if self.eat("::") {
                    self.skip(angles(self.rest)?)?;
                }
            } else if self.eat("as") {
                self.single_type()?;
            } else if !self.eat_any(&["(", "[", "?"]) {
                return Some(());
            }
        }
    }

    fn primary(&mut self, braces: Braces) -> Option<()> {
        use Fragment::{Block, Expr, Expr2021, Literal};
        if matches!(
            self.kind()?,
            TokenKind::Literal | TokenKind::Group | TokenKind::Opaque(Expr | Expr2021 | Literal | Block)
        ) {
            return self.skip(1);
        }
        if self.eat_kind(TokenKind::Lifetime) {
            self.expect(":")?;
            return self.deeper(|cursor| cursor.primary(braces));
        }
        let keyword = self.peek();
        if self.rest[0].is_segment() || matches!(keyword, "<" | "<<" | "::" | "«" | "$") {
            self.path(PathIn::Value)?;
            if !self.macro_input() && braces == Braces::StructLiteral {
                self.eat("{");
            }
            return Some(());
        }
        self.skip(1)?;
        match keyword {
            "true" | "false" | "_" => Some(()),
            "loop" | "unsafe" | "const" => self.block(),
            "move" | "async" | "static" => self.deeper(|cursor| cursor.primary(braces)),
            "if" => loop {
                self.expr(Braces::Body)?;
                self.block()?;
                if !self.eat("else") {
                    return Some(());
                }
                if !self.eat("if") {
                    return self.block();
                }
            },
            "match" | "while" => self.expr(Braces::Body).and_then(|()| self.block()),
            "for" | "let" => {
                self.pattern()?;
                self.expect(if keyword == "for" { "in" } else { "=" })?;
                self.expr(Braces::Body)?;
                if keyword == "for" { self.block() } else { Some(()) }
            }
            "return" | "break" | "continue" | "yield" => {
                self.eat_kind(TokenKind::Lifetime);
                if self.operand_follows(braces) { self.expr(braces) } else { Some(()) }
            }
            "|" | "||" => {
                if keyword == "|" {
                    self.skip(self.rest.iter().position(|token| token.text == "|")? + 1)?;
                }
                self.return_type()?;
                self.expr(braces)
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rust::syntax::lex::lexed;

    /// Asserts that `measure` takes exactly the tokens before the `~` of each text.
    fn check(measure: fn(&[Token]) -> Option<usize>, texts: &[&str]) {
        for text in texts {
            let wanted = lexed(text.split('~').next().unwrap()).len();
            assert_eq!(measure(&lexed(&text.replace('~', " "))), Some(wanted), "{text}");
        }
    }

    #[test]
    fn expressions_end_where_the_compiler_ends_them() {
        check(expr, &["|a, b| a + b ~, c", "f::<A, B>(x).y::<C, D>()? as u8 ~, 1", "a < b ~, c > d", "a.. ~=> b"]);
        check(
            expr,
            &["if a { b } else if let S { c } = d { e } else { f } ~; g", "<A as B<C, D>>::E ~ x", "-&mut *p ~: t"],
        );
    }

    #[test]
    fn types_end_where_the_compiler_ends_them() {
        check(ty, &["&'a mut Vec<Vec<u8>> ~, b", "impl Fn(u8) -> u8 + 'a ~= c", "for<'a> unsafe fn(&'a u8) ~{}"]);
    }

    #[test]
    fn patterns_end_where_the_compiler_ends_them() {
        check(pattern, &["a @ 1..=2 | -3 | S { x } ~if y", "&(a, b) ~: T", "4.. ~=> 1"]);
    }
}
