//! Measures how many tokens a type, a pattern or an expression takes, at the start of a list.
//! The code is known to compile, so these only find the end; they do not look inside brackets.

use super::token::{Fragment, Kind, Token, TokenSlice};

/// Prefix operators and closures nest without brackets. Past this depth the answer is "not known".
const MAX_DEPTH: usize = 2000;

/// How a token changes the depth of angle brackets, where it cannot be a comparison.
pub fn angle_step(token: &Token) -> isize {
    match token.text {
        "<" | "<-" => 1,
        "<<" => 2,
        ">" | ">=" => -1,
        ">>" | ">>=" => -2,
        _ => 0,
    }
}

/// From `<` to its `>`.
pub fn angles(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    let last = tokens.iter().position(|token| {
        depth += angle_step(token);
        depth <= 0 || token.text == ";"
    })?;
    (last > 0 && tokens[last].text != ";").then_some(last + 1)
}

/// The parts of a list between its commas. An empty last part is left out.
pub fn split_commas(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.split(|token| token.text == ",").filter(|part| !part.is_empty())
}

/// Outer attributes.
pub fn attributes(tokens: &[Token]) -> usize {
    tokens.chunks(2).take_while(|pair| pair.text(0) == "#" && pair.text(1) == "[").count() * 2
}

pub fn inner_attributes(tokens: &[Token]) -> usize {
    tokens.chunks(3).take_while(|three| (three.text(0), three.text(1), three.text(2)) == ("#", "!", "[")).count() * 3
}

pub fn visibility(tokens: &[Token]) -> usize {
    match tokens {
        [first, ..] if first.kind == Kind::Opaque(Fragment::Vis) => 1,
        [first, second, ..] if first.text == "pub" && second.text == "(" => match second.inner() {
            [only] if matches!(only.text, "crate" | "self" | "super") => 2,
            [keyword, ..] if keyword.text == "in" => 2,
            _ => 1,
        },
        _ => usize::from(tokens.text(0) == "pub"),
    }
}

/// A path without generic arguments.
pub fn simple_path(tokens: &[Token]) -> Option<usize> {
    let mut end = usize::from(tokens.text(0) == "::");
    if tokens.first()?.kind == Kind::Opaque(Fragment::Path) {
        return Some(1);
    }
    tokens.get(end).filter(|token| token.is_segment())?;
    while tokens.text(end + 1) == "::" && tokens.get(end + 2).is_some_and(Token::is_segment) {
        end += 2;
    }
    Some(end + 1)
}

pub fn type_path(tokens: &[Token]) -> Option<usize> {
    measure(tokens, |cursor| cursor.path(true))
}

pub fn ty(tokens: &[Token]) -> Option<usize> {
    measure(tokens, |cursor| cursor.ty(true))
}

pub fn expr(tokens: &[Token]) -> Option<usize> {
    measure(tokens, |cursor| cursor.expr(true))
}

/// What stands between `if` or `while` and the body.
pub fn condition(tokens: &[Token]) -> Option<usize> {
    measure(tokens, |cursor| cursor.expr(false))
}

/// An expression that ends a statement without a semicolon.
pub fn block_like(tokens: &[Token]) -> Option<usize> {
    let starts = matches!(tokens.text(0), "{" | "if" | "match" | "loop" | "while" | "for" | "unsafe" | "const");
    let is_labelled = tokens.first()?.kind == Kind::Lifetime && tokens.text(1) == ":";
    (starts || is_labelled).then(|| measure(tokens, |cursor| cursor.primary(true)))?
}

pub fn pattern(tokens: &[Token], alternatives: bool) -> Option<usize> {
    measure(tokens, |cursor| cursor.pattern(alternatives))
}

/// A statement without its semicolon, other than an item.
pub fn statement(tokens: &[Token]) -> Option<usize> {
    let start = attributes(tokens);
    if tokens.text(start) == "let" {
        let length = measure(&tokens[start + 1..], |cursor| {
            cursor.pattern(true)?;
            if cursor.eat(":") {
                cursor.ty(true)?;
            }
            if cursor.eat("=") {
                cursor.expr(true)?;
            }
            if cursor.eat("else") { cursor.block() } else { Some(()) }
        });
        return Some(start + 1 + length?);
    }
    let whole = block_like(&tokens[start..]).filter(|&end| !matches!(tokens.text(start + end), "." | "?"));
    Some(start + whole.or_else(|| expr(&tokens[start..]))?)
}

/// How many arguments a call has.
pub fn argument_count(mut arguments: &[Token]) -> Option<usize> {
    let mut count = 0;
    while !arguments.is_empty() {
        // An attribute may remove its argument.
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

    fn kind(&self) -> Option<Kind> {
        self.rest.first().map(|token| token.kind)
    }

    fn skip(&mut self, count: usize) -> Option<()> {
        self.rest = self.rest.get(count..)?;
        Some(())
    }

    fn eat(&mut self, text: &str) -> bool {
        self.peek() == text && self.skip(1).is_some()
    }

    fn eat_kind(&mut self, kind: Kind) -> bool {
        self.kind() == Some(kind) && self.skip(1).is_some()
    }

    fn expect(&mut self, text: &str) -> Option<()> {
        self.eat(text).then_some(())
    }

    fn block(&mut self) -> Option<()> {
        (self.eat("{") || self.eat_kind(Kind::Opaque(Fragment::Block))).then_some(())
    }

    fn deeper(&mut self, read: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        self.depth += 1;
        let read = if self.depth > MAX_DEPTH { None } else { read(self) };
        self.depth -= 1;
        read
    }

    fn path(&mut self, in_type: bool) -> Option<()> {
        if matches!(self.peek(), "<" | "<<") {
            self.skip(angles(self.rest)?)?;
            self.expect("::")?;
        } else {
            self.eat("::");
        }
        loop {
            let first = self.rest.first()?;
            (first.is_segment() || matches!(first.kind, Kind::Opaque(Fragment::Path | Fragment::Ty))).then_some(())?;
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
        if self.eat("->") { self.ty(false) } else { Some(()) }
    }

    fn macro_input(&mut self) -> bool {
        self.peek() == "!" && self.rest.get(1).is_some_and(|token| token.kind == Kind::Group) && self.skip(2).is_some()
    }

    fn ty(&mut self, bounds: bool) -> Option<()> {
        self.deeper(|cursor| {
            match cursor.peek() {
                "(" | "[" | "!" | "_" => cursor.skip(1)?,
                "&" | "&&" | "*" => {
                    cursor.skip(1)?;
                    let _ = (cursor.eat_kind(Kind::Lifetime), cursor.eat("mut") || cursor.eat("const"));
                    return cursor.ty(false);
                }
                "for" | "use" => {
                    let is_binder = cursor.peek() == "for";
                    cursor.skip(1 + angles(&cursor.rest[1..])?)?;
                    if is_binder {
                        cursor.ty(false)?;
                    }
                }
                "impl" | "dyn" | "?" | "unsafe" | "extern" => {
                    let _ = (cursor.skip(1), cursor.eat_kind(Kind::Literal));
                    cursor.ty(false)?;
                }
                "fn" => {
                    cursor.skip(2)?;
                    return cursor.return_type();
                }
                _ if cursor.depth > 1 && cursor.eat_kind(Kind::Lifetime) => {}
                _ => {
                    cursor.path(true)?;
                    cursor.macro_input();
                }
            }
            while bounds && cursor.eat("+") {
                cursor.ty(false)?;
            }
            Some(())
        })
    }

    fn pattern(&mut self, alternatives: bool) -> Option<()> {
        let _ = alternatives && self.eat("|");
        loop {
            while ["&", "&&", "mut", "ref", "-", "..", "..=", "..."].iter().any(|prefix| self.eat(prefix)) {
                if matches!(self.peek(), "" | "," | "=>" | "=" | "if" | "in" | ":" | "|") {
                    return Some(());
                }
            }
            match self.kind()? {
                Kind::Literal
                | Kind::Opaque(Fragment::Pat | Fragment::PatParam | Fragment::Literal | Fragment::Expr) => {
                    self.skip(1)?
                }
                _ if matches!(self.peek(), "(" | "[" | "_" | "true" | "false") => self.skip(1)?,
                _ => {
                    self.path(false)?;
                    let _ = self.macro_input() || self.eat("(") || self.eat("{");
                }
            }
            if !(matches!(self.peek(), ".." | "..=" | "...") || self.eat("@") || alternatives && self.eat("|")) {
                return Some(());
            }
        }
    }

    /// `structs` is off in a condition, where `{` opens the body.
    fn expr(&mut self, structs: bool) -> Option<()> {
        self.deeper(|cursor| {
            loop {
                cursor.skip(attributes(cursor.rest))?;
                while ["-", "!", "*", "&", "&&", "mut"].iter().any(|prefix| cursor.eat(prefix)) {
                    if cursor.peek() == "raw" && matches!(cursor.rest.text(1), "const" | "mut") {
                        cursor.skip(2)?;
                    }
                }
                if !matches!(cursor.peek(), ".." | "..=") {
                    cursor.primary(structs)?;
                    cursor.postfix()?;
                }
                let is_range = matches!(cursor.peek(), ".." | "..=");
                let is_binary = cursor.kind() == Some(Kind::Punct)
                    && !matches!(
                        cursor.peek(),
                        "," | ";" | "=>" | ":" | "::" | "->" | "@" | "#" | "$" | "!" | "~" | "..."
                    );
                if !is_binary {
                    return Some(());
                }
                cursor.skip(1)?;
                if is_range && !cursor.operand_follows(structs) {
                    return Some(());
                }
            }
        })
    }

    fn operand_follows(&self, structs: bool) -> bool {
        !matches!(self.peek(), "" | "," | ";" | "=>" | "else" | "as" | "in") && (structs || self.peek() != "{")
    }

    fn postfix(&mut self) -> Option<()> {
        loop {
            if self.eat(".") {
                self.skip(1)?;
                if self.eat("::") {
                    self.skip(angles(self.rest)?)?;
                }
            } else if self.eat("as") {
                self.ty(false)?;
            } else if !(self.eat("(") || self.eat("[") || self.eat("?")) {
                return Some(());
            }
        }
    }

    fn primary(&mut self, structs: bool) -> Option<()> {
        use Fragment::{Block, Expr, Expr2021, Literal};
        if matches!(self.kind()?, Kind::Literal | Kind::Group | Kind::Opaque(Expr | Expr2021 | Literal | Block)) {
            return self.skip(1);
        }
        if self.eat_kind(Kind::Lifetime) {
            self.expect(":")?;
            return self.deeper(|cursor| cursor.primary(structs));
        }
        let keyword = self.peek();
        if self.rest[0].is_segment() || matches!(keyword, "<" | "<<" | "::" | "«") {
            self.path(false)?;
            let _ = self.macro_input() || (structs && self.eat("{"));
            return Some(());
        }
        self.skip(1)?;
        match keyword {
            "true" | "false" | "_" => Some(()),
            "loop" | "unsafe" | "const" => self.block(),
            "move" | "async" | "static" => self.deeper(|cursor| cursor.primary(structs)),
            "if" => loop {
                self.expr(false)?;
                self.block()?;
                if !self.eat("else") {
                    return Some(());
                }
                if !self.eat("if") {
                    return self.block();
                }
            },
            "match" | "while" => self.expr(false).and_then(|()| self.block()),
            "for" | "let" => {
                self.pattern(true)?;
                self.expect(if keyword == "for" { "in" } else { "=" })?;
                self.expr(false)?;
                if keyword == "for" { self.block() } else { Some(()) }
            }
            "return" | "break" | "continue" | "yield" => {
                self.eat_kind(Kind::Lifetime);
                if self.operand_follows(structs) { self.expr(structs) } else { Some(()) }
            }
            "|" | "||" => {
                if keyword == "|" {
                    self.skip(self.rest.iter().position(|token| token.text == "|")? + 1)?;
                }
                self.return_type()?;
                self.expr(structs)
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rust::syntax::lex::code;
    use crate::rust::syntax::token::Origin;

    /// Each text is `measured ~ rest`.
    fn check(measure: fn(&[Token]) -> Option<usize>, texts: &[&str]) {
        for text in texts {
            let at = Origin::start_of("test".as_ref());
            let wanted = code(text.split('~').next().unwrap(), at).len();
            assert_eq!(measure(&code(&text.replace('~', " "), at)), Some(wanted), "{text}");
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
    fn types_and_patterns_end_where_the_compiler_ends_them() {
        check(ty, &["&'a mut Vec<Vec<u8>> ~, b", "impl Fn(u8) -> u8 + 'a ~= c", "for<'a> unsafe fn(&'a u8) ~{}"]);
        check(|tokens| pattern(tokens, true), &["a @ 1..=2 | -3 | S { x } ~if y", "&(a, b) ~: T", "4.. ~=> 1"]);
    }
}
