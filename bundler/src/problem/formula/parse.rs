//! Parses the text of a formula into a `Term`.

use super::term::{ARITHMETIC, Arithmetic, RELATIONS, Term, TermHead};
use crate::problem::literal::read_quoted;

const MAX_LENGTH: usize = 1000;
const MAX_DEPTH: usize = 100;

type ParsedTerm = Result<Term, String>;

impl std::str::FromStr for Term {
    type Err = String;

    fn from_str(text: &str) -> ParsedTerm {
        if text.chars().count() > MAX_LENGTH {
            return Err(format!("a formula is over the limit of {MAX_LENGTH} characters"));
        }
        let mut parser = FormulaParser { rest: text, depth: 0 };
        let term = parser.either()?;
        if parser.rest.trim().is_empty() { Ok(term) } else { Err(parser.unexpected()) }
    }
}

struct FormulaParser<'a> {
    rest: &'a str,
    depth: usize,
}

/// Returns whether a character can be part of a name. `$` is allowed for the rules of the statement grammar, whose
/// formulas refer to matched phrases as `$1`, `$2` and so on.
fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_$".contains(character)
}

impl<'a> FormulaParser<'a> {
    fn eat(&mut self, symbol: &str) -> bool {
        let after = self.rest.trim_start().strip_prefix(symbol);
        let after = after.filter(|after| !(symbol.ends_with(is_in_name) && after.starts_with(is_in_name)));
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn expect(&mut self, symbol: &str) -> Result<(), String> {
        if self.eat(symbol) { Ok(()) } else { Err(format!("expected `{symbol}` at {}", self.here())) }
    }

    fn here(&self) -> String {
        if self.rest.trim().is_empty() { "the end".into() } else { format!("`{}`", self.rest.trim()) }
    }

    fn unexpected(&self) -> String {
        let hint = match self.rest.trim_start().chars().next() {
            Some('=') => "equality is `==`",
            _ => "write it like \"10^9\", \"len(a) - 1\" or \"all(x < n for x in a)\"",
        };
        format!("cannot read the formula at {}; {hint}", self.here())
    }

    fn joined(&mut self, head: TermHead, symbols: [&str; 2], operand: fn(&mut Self) -> ParsedTerm) -> ParsedTerm {
        let mut parts = vec![operand(self)?];
        while symbols.iter().any(|symbol| self.eat(symbol)) {
            parts.push(operand(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { Term::Node(head, parts) })
    }

    fn either(&mut self) -> ParsedTerm {
        self.joined(TermHead::Or, ["||", "or"], |parser| parser.joined(TermHead::And, ["&&", "and"], Self::comparison))
    }

    /// Parses a comparison or an `in` test. A chain such as `a < b < c` means `a < b && b < c`.
    fn comparison(&mut self) -> ParsedTerm {
        let (mut left, mut links) = (self.sum()?, Vec::new());
        if self.eat("in") {
            return Ok(Term::Node(TermHead::In, vec![left, self.sum()?]));
        }
        if self.eat("not") {
            self.expect("in")?;
            return Ok(Term::Node(TermHead::Not, vec![Term::Node(TermHead::In, vec![left, self.sum()?])]));
        }
        while let Some(&(_, relation)) = RELATIONS.iter().find(|(symbol, _)| self.eat(symbol)) {
            let right = self.sum()?;
            // Expanding a chain copies its middle operand, so nested chains such as `1 < (1 < n < 2) < 2` would grow
            // exponentially.
            if right.walk().count() > MAX_LENGTH {
                return Err("the formula has too many comparisons inside each other".into());
            }
            links.push(std::mem::replace(&mut left, right.clone()).compared(relation, right));
        }
        Ok(match links.len() {
            0 => left,
            1 => links.remove(0),
            _ => Term::Node(TermHead::And, links),
        })
    }

    fn chain(&mut self, symbols: &str, operand: fn(&mut Self) -> ParsedTerm) -> ParsedTerm {
        let mut term = operand(self)?;
        while let Some(&(_, operator)) = ARITHMETIC.iter().find(|(it, _)| symbols.contains(it) && self.eat(it)) {
            term = term.with(operator, operand(self)?);
        }
        Ok(term)
    }

    fn sum(&mut self) -> ParsedTerm {
        self.chain("+-", |parser| parser.chain("*/%", Self::signed))
    }

    fn signed(&mut self) -> ParsedTerm {
        if self.depth > MAX_DEPTH {
            return Err(format!("a formula is nested over the limit of {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let term = if self.eat("-") {
            match self.signed()? {
                Term::Int(number) => Term::Int(-number),
                Term::Real(number) => Term::Real(-number),
                other => Term::Int(0).with(Arithmetic::Subtract, other),
            }
        } else if self.eat("!") {
            Term::Node(TermHead::Not, vec![self.signed()?])
        } else {
            self.power()?
        };
        self.depth -= 1;
        Ok(term)
    }

    fn power(&mut self) -> ParsedTerm {
        let mut base = self.atom()?;
        while self.eat("[") {
            base = base.at(self.sum()?);
            self.expect("]")?;
        }
        Ok(if self.eat("^") { base.with(Arithmetic::Power, self.signed()?) } else { base })
    }

    fn atom(&mut self) -> ParsedTerm {
        if self.eat("(") {
            let mut parts = self.list(")")?;
            return Ok(if parts.len() == 1 { parts.remove(0) } else { Term::Node(TermHead::List, parts) });
        }
        if self.eat("[") {
            return Ok(Term::Node(TermHead::List, self.list("]")?));
        }
        if self.eat("\"") {
            return self.quoted('"').map(Term::Text);
        }
        if self.eat("'") {
            let text = self.quoted('\'')?;
            return Ok(if let [letter] = text.as_bytes() { Term::Letter(*letter) } else { Term::Text(text) });
        }
        let word = self.word()?;
        if word.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            return number(word).ok_or_else(|| format!("`{word}` is not a number"));
        }
        Ok(if self.eat("(") { Term::call(word, self.list(")")?) } else { Term::name(word) })
    }

    fn list(&mut self, close: &str) -> Result<Vec<Term>, String> {
        let mut parts = vec![self.looped()?];
        while self.eat(",") {
            parts.push(self.looped()?);
        }
        self.expect(close).map(|()| parts)
    }

    /// Parses an expression with optional comprehension clauses: `BODY for x in a for i in 0..n if CONDITION`.
    fn looped(&mut self) -> ParsedTerm {
        let (mut body, mut loops) = (self.either()?, Vec::new());
        while self.eat("for") {
            let (name, mut source) = (self.word()?, Vec::new());
            if self.eat("in") {
                source.push(self.sum()?);
                if self.eat("..") {
                    source.push(self.sum()?);
                }
            }
            loops.push((name, source));
        }
        if !loops.is_empty() && self.eat("if") {
            body = Term::Node(TermHead::If, vec![body, self.either()?]);
        }
        for (name, source) in loops.into_iter().rev() {
            body = Term::Node(TermHead::For(name.to_owned()), [vec![body], source].concat());
        }
        Ok(body)
    }

    /// Parses the rest of a quoted literal, after its opening quote. A backslash makes the next character literal.
    fn quoted(&mut self, quote: char) -> Result<String, String> {
        let read = read_quoted(self.rest, quote);
        let (text, rest) = read.ok_or_else(|| format!("a {quote} is not closed"))?;
        self.rest = rest;
        Ok(text)
    }

    fn word(&mut self) -> Result<&'a str, String> {
        let rest = self.rest.trim_start();
        let is_number = rest.starts_with(|c: char| c.is_ascii_digit());
        let belongs = |&(at, c): &(usize, char)| {
            let signs_exponent = is_number && "+-".contains(c) && rest[..at].ends_with(['e', 'E']);
            is_in_name(c) || signs_exponent || (c == '.' && !rest[at..].starts_with(".."))
        };
        let word;
        (word, self.rest) = rest.split_at(rest.char_indices().take_while(belongs).count());
        if word.is_empty() { Err(self.unexpected()) } else { Ok(word) }
    }
}

/// Parses a numeric literal. An integral value with an exponent, such as `1e9`, is an integer, but `2.0` is a real.
pub fn number(word: &str) -> Option<Term> {
    let digits = word.replace('_', "");
    if let Ok(whole) = digits.parse() {
        return Some(Term::Int(whole));
    }
    let real: f64 = digits.parse().ok()?;
    let is_whole = real.fract() == 0.0 && real < 1e22 && digits.contains(['e', 'E']);
    Some(if is_whole { Term::Int(real as i128) } else { Term::Real(real) })
}
