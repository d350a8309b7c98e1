//! Parses the C++ expression templates of the library's tables, and fills in their placeholders. Binary operators must
//! have spaces around them, so a `<` without a space opens template arguments.

use super::{CppType, Expr, Op};

const LEVELS: [&[&str]; 11] = [
    &["=", "+=", "-=", "|=", "&="],
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const TYPE_WORDS: [&str; 10] =
    ["int", "unsigned", "size_t", "bool", "char", "uint8_t", "char32_t", "double", "string", "string_view"];

/// The character before an argument's index in a template, which says how that argument is emitted.
#[derive(Clone, Copy, PartialEq)]
pub enum Sigil {
    /// `$` emits the argument with exactly its own type. A reference stands for the object that it refers to.
    Exact,
    /// `~` emits the argument for a position where C++ expects its type, so implicit conversions are left out.
    Expected,
    /// `#` emits the argument as a key to look up in the receiver, or as a pattern to search for in its text.
    Key,
}

impl Sigil {
    pub fn of(mark: char) -> Option<Self> {
        Some(match mark {
            '$' => Self::Exact,
            '~' => Self::Expected,
            '#' => Self::Key,
            _ => return None,
        })
    }
}

/// Supplies the expressions and types that replace a template's placeholders.
pub trait Filling {
    fn argument(&mut self, sigil: Sigil, index: usize) -> Expr;

    /// Returns the type that a placeholder such as `@T` stands for.
    fn ty(&mut self, name: &str) -> CppType;

    /// Emits a call of the named function, or a simpler equivalent for these particular arguments.
    fn call(&mut self, name: &str, args: Vec<Expr>) -> Expr;

    /// Emits `items.begin()` or `items.end()`, as `name` says, or a simpler equivalent.
    fn end(&mut self, items: &Expr, name: &str) -> Expr;
}

pub fn parse_expr(text: &str, filling: &mut dyn Filling) -> Expr {
    let mut parser = TemplateParser { rest: text.trim(), filling };
    let expr = parser.expr();
    debug_assert!(parser.rest.is_empty(), "`{}` is left of the template `{text}`", parser.rest);
    expr
}

struct TemplateParser<'t, 'f> {
    rest: &'t str,
    filling: &'f mut dyn Filling,
}

impl<'t> TemplateParser<'t, '_> {
    fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest.strip_prefix(token);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn take(&mut self, length: usize) -> &'t str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn expr(&mut self) -> Expr {
        self.binary(0)
    }

    fn binary(&mut self, level: usize) -> Expr {
        let Some(operators) = LEVELS.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1);
        if level == 0 && self.eat(" ? ") {
            let then = self.expr();
            self.eat(" : ");
            return Expr::new(Op::Conditional, [left, then, self.expr()]);
        }
        while let Some(&operator) = operators.iter().find(|operator| self.eat(&format!(" {operator} "))) {
            let right = self.binary(if level == 0 { 0 } else { level + 1 });
            left = match operator {
                "+" | "-" if right.integer() == Some(0) => left,
                _ => left.infix(operator, right),
            };
        }
        left
    }

    fn unary(&mut self) -> Expr {
        if self.hole().is_some() {
            return self.postfix();
        }
        match ["++", "--", "-", "!", "*", "&", "~"].into_iter().find(|operator| self.eat(operator)) {
            Some(operator) => self.unary().under(Op::Prefix(operator)),
            None => self.postfix(),
        }
    }

    fn postfix(&mut self) -> Expr {
        let mut expr = self.primary();
        loop {
            expr = if let Some(name) = ["begin", "end"].into_iter().find(|name| self.eat(&format!(".{name}()"))) {
                self.filling.end(&expr, name)
            } else if self.eat("(") {
                Expr::new(Op::Call, [vec![expr], self.list(")")].concat())
            } else if self.eat("[") {
                Expr::new(Op::Index, [vec![expr], self.list("]")].concat())
            } else if self.eat(".") {
                expr.member(self.word())
            } else if self.eat("->") {
                expr.under(Op::Prefix("*")).member(self.word())
            } else if let Some(operator) = ["++", "--"].into_iter().find(|operator| self.eat(operator)) {
                expr.under(Op::Postfix(operator))
            } else {
                return expr;
            };
        }
    }

    fn list(&mut self, closer: &str) -> Vec<Expr> {
        let mut items = Vec::new();
        while !self.eat(closer) && !self.rest.is_empty() {
            items.push(self.expr());
            self.eat(", ");
        }
        items
    }

    fn hole(&self) -> Option<(Sigil, usize)> {
        let mut characters = self.rest.chars();
        Some((Sigil::of(characters.next()?)?, characters.next()?.to_digit(10)? as usize))
    }

    fn primary(&mut self) -> Expr {
        if let Some((sigil, index)) = self.hole() {
            self.take(2);
            return self.filling.argument(sigil, index);
        }
        if self.eat("(") {
            return self.list(")").remove(0);
        }
        if let Some(mark) = self.rest.chars().next().filter(|mark| matches!(mark, '\'' | '"')) {
            return Expr::literal(self.take(self.rest[1..].find(mark).map_or(1, |end| end + 2)));
        }
        if self.rest.starts_with(|c: char| c.is_ascii_digit()) {
            let length = self.rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '.');
            return Expr::literal(self.take(length.unwrap_or(self.rest.len())));
        }
        let word = self.word();
        debug_assert!(!word.is_empty(), "a template has no operand at `{}`", self.rest);
        if word.starts_with('@') && !self.rest.starts_with(['(', '{']) {
            return Expr::literal(self.filling.ty(word));
        }
        let ty = if word.starts_with('@') { self.filling.ty(word) } else { CppType::named(word) };
        match word {
            _ if (word.starts_with('@') || TYPE_WORDS.contains(&word)) && self.eat("(") => self.construction(ty),
            _ if self.eat("{") => Expr::new(Op::Braces(Some(ty)), self.list("}")),
            "true" | "false" => Expr::literal(word),
            "bare" if self.eat("(") => self.list(")").remove(0).bare(),
            _ => {
                let name = self.spelled(word);
                if !self.eat("(") {
                    return Expr::name(name);
                }
                let args = self.list(")");
                self.filling.call(&name, args)
            }
        }
    }

    fn construction(&mut self, ty: CppType) -> Expr {
        let args = self.list(")");
        match &args[..] {
            [only] if only.is_literal() && ty.name() != "string_view" => only.clone().strip_implicit().cast(ty),
            _ => Expr::new(Op::Construct(ty), args),
        }
    }

    /// Returns the word with each type placeholder, such as `@T`, replaced by its C++ type.
    fn spelled(&mut self, word: &str) -> String {
        let mut parts = word.split('@');
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |text, part| format!("{text}{}{}", self.filling.ty(&format!("@{}", &part[..1])), &part[1..]))
    }

    fn word(&mut self) -> &'t str {
        let mut depth = 0;
        let is_over = |c: char| {
            depth += i32::from(c == '<');
            let is_inside = depth > 0;
            depth -= i32::from(c == '>' && is_inside);
            !(is_inside || c.is_ascii_alphanumeric() || "_:@".contains(c))
        };
        self.take(self.rest.find(is_over).unwrap_or(self.rest.len()))
    }
}
