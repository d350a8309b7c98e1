//! One end of a range: a number, or arithmetic on other arguments such as `n - 1` or `len(a)`.

use super::signature::{Param, Scalar};
use super::value::Value;

const MAX_LENGTH: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Bound {
    Int(i128),
    Real(f64),
    /// The value of the argument with this index.
    Value(usize),
    /// The length of the argument with this index.
    Length(usize),
    Operation(Box<Bound>, char, Box<Bound>),
}

impl Bound {
    pub fn parse(text: &str, params: &[Param]) -> Result<Self, String> {
        if text.len() > MAX_LENGTH {
            return Err(format!("a bound is over the limit of {MAX_LENGTH} characters"));
        }
        let mut parser = Parser { rest: text, params };
        let bound = parser.sum()?;
        if parser.rest.trim().is_empty() { Ok(bound) } else { Err(parser.unexpected()) }
    }

    /// The arguments that this bound names.
    pub fn names(&self) -> Vec<usize> {
        match self {
            Self::Int(_) | Self::Real(_) => Vec::new(),
            Self::Value(index) | Self::Length(index) => vec![*index],
            Self::Operation(left, _, right) => [left.names(), right.names()].concat(),
        }
    }

    /// Names `model(index)` wherever the length of argument `index` is named.
    pub fn redirect_lengths(&mut self, model: &impl Fn(usize) -> usize) {
        match self {
            Self::Length(index) => *index = model(*index),
            Self::Operation(left, _, right) => {
                left.redirect_lengths(model);
                right.redirect_lengths(model);
            }
            _ => {}
        }
    }

    /// The value in whole numbers. Division rounds down.
    pub fn int(&self, args: &[Value]) -> i128 {
        match self {
            Self::Int(number) => *number,
            Self::Real(number) => *number as i128,
            Self::Value(index) => match args[*index] {
                Value::Int(number) => number.into(),
                _ => self.real(args) as i128,
            },
            Self::Length(index) => args[*index].length().unwrap_or(0) as i128,
            Self::Operation(left, operator, right) => {
                let (left, right) = (left.int(args), right.int(args));
                match operator {
                    '+' => left.saturating_add(right),
                    '-' => left.saturating_sub(right),
                    '*' => left.saturating_mul(right),
                    '/' => left.checked_div_euclid(right).unwrap_or(0),
                    _ => u32::try_from(right).map_or(0, |power| left.saturating_pow(power)),
                }
            }
        }
    }

    pub fn real(&self, args: &[Value]) -> f64 {
        match self {
            Self::Real(number) => *number,
            Self::Value(index) => match args[*index] {
                Value::Double(number) => number,
                Value::Int(number) => number as f64,
                _ => 0.0,
            },
            Self::Int(_) | Self::Length(_) => self.int(args) as f64,
            Self::Operation(left, operator, right) => {
                let (left, right) = (left.real(args), right.real(args));
                match operator {
                    '+' => left + right,
                    '-' => left - right,
                    '*' => left * right,
                    '/' => left / right,
                    _ => left.powf(right),
                }
            }
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
    params: &'a [Param],
}

impl<'a> Parser<'a> {
    fn eat(&mut self, symbols: &str) -> Option<char> {
        let rest = self.rest.trim_start();
        let symbol = rest.chars().next().filter(|&c| symbols.contains(c))?;
        self.rest = &rest[1..];
        Some(symbol)
    }

    fn unexpected(&self) -> String {
        let found = if self.rest.trim().is_empty() { "the end".into() } else { format!("`{}`", self.rest.trim()) };
        format!("cannot read the bound at {found}; write it like \"10^9\", \"n - 1\" or \"len(a)\"")
    }

    fn chain(&mut self, operators: &str, operand: fn(&mut Self) -> Result<Bound, String>) -> Result<Bound, String> {
        let mut bound = operand(self)?;
        while let Some(operator) = self.eat(operators) {
            bound = Bound::Operation(bound.into(), operator, operand(self)?.into());
        }
        Ok(bound)
    }

    fn sum(&mut self) -> Result<Bound, String> {
        self.chain("+-", |parser| parser.chain("*/", Self::power))
    }

    fn power(&mut self) -> Result<Bound, String> {
        if self.eat("-").is_some() {
            return Ok(Bound::Operation(Bound::Int(0).into(), '-', self.power()?.into()));
        }
        let base = self.atom()?;
        Ok(if self.eat("^").is_some() { Bound::Operation(base.into(), '^', self.power()?.into()) } else { base })
    }

    fn atom(&mut self) -> Result<Bound, String> {
        if self.eat("(").is_some() {
            let inner = self.sum()?;
            return self.eat(")").map(|_| inner).ok_or_else(|| self.unexpected());
        }
        let word = self.word();
        if word.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            let digits = word.replace('_', "");
            return digits.parse().map(Bound::Int).or(digits.parse().map(Bound::Real)).map_err(|_| self.unexpected());
        }
        let is_length = word == "len" && self.eat("(").is_some();
        let name = if is_length { self.word() } else { word };
        if name.is_empty() || (is_length && self.eat(")").is_none()) {
            return Err(self.unexpected());
        }
        let index = self.params.iter().position(|param| param.name == name);
        let index = index.ok_or_else(|| format!("no parameter is called `{name}`"))?;
        let ty = self.params[index].ty;
        match (is_length, ty.is_sequence()) {
            (true, true) => Ok(Bound::Length(index)),
            (false, false) if matches!(ty.scalar, Scalar::Int | Scalar::Long | Scalar::Double) => {
                Ok(Bound::Value(index))
            }
            (true, false) => Err(format!("`{name}` is of type {ty}, which has no length")),
            _ => Err(format!("`{name}` is of type {ty}, not a number; for a length, write `len({name})`")),
        }
    }

    fn word(&mut self) -> &'a str {
        let rest = self.rest.trim_start();
        let is_number = rest.starts_with(|c: char| c.is_ascii_digit());
        let belongs = |(at, c): &(usize, char)| {
            let signs_exponent = is_number && "+-".contains(*c) && rest[..*at].ends_with(['e', 'E']);
            c.is_ascii_alphanumeric() || "_.".contains(*c) || signs_exponent
        };
        let word;
        (word, self.rest) = rest.split_at(rest.char_indices().take_while(belongs).count());
        word
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evaluates_arithmetic_on_other_arguments() {
        let params =
            [("n", "int"), ("s", "string")].map(|(name, ty)| Param { name: name.into(), ty: ty.parse().unwrap() });
        let args = [Value::Int(5), Value::Text(b"abc".to_vec())];
        let int = |text| Bound::parse(text, &params).map(|bound| bound.int(&args));
        assert_eq!(int("n * (n - 1) / 2 - len(s)"), Ok(7));
        assert_eq!(int("-10^18 + 1"), Ok(-999_999_999_999_999_999));
        assert_eq!(int("1e9"), Ok(1_000_000_000));
        assert_eq!(int("m"), Err("no parameter is called `m`".into()));
        assert_eq!(Bound::parse("1e-3", &params).unwrap().real(&args), 0.001);
    }
}
