//! Parses the longest mathematical expression at the start of a text, such as `N(N-1)/2` or `|S_{i,j}|`. It stops at a
//! relation, a comma or a word.

use std::collections::BTreeMap;

use super::dots;
use crate::problem::formula::term::{Arithmetic, Term};
use crate::problem::statement::input::grammar::GRAMMAR;
use crate::problem::statement::input::linear::{Linear, normal};
use crate::problem::statement::input::terms::{DOTS, DotsRun, as_list, as_reference, fraction, list, minus, reference};
use crate::problem::statement::pattern;
use crate::problem::statement::sentences::logic;

const MAX_DEPTH: usize = 40;
const FUNCTIONS: [&str; 5] = ["min", "max", "gcd", "abs", "len"];

/// The names of the layout's variables, which the parser needs to tell a name from a word or a product.
#[derive(Default)]
pub struct LayoutNames {
    /// Each name, with the number of subscripts that it has in the layout.
    pub variables: BTreeMap<String, usize>,
    pub brackets: Brackets,
}

/// How square brackets after a name, as in `A[1]`, are interpreted.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Brackets {
    /// The brackets hold a zero-based position, as in the formula language, so `A[1]` is the second element.
    #[default]
    Position,
    /// The brackets hold a subscript, because the layout writes subscripts that way, so `A[1]` is `A_1`.
    Subscript,
}

#[derive(Clone, Copy, PartialEq)]
enum MathContext {
    Text,
    Bars,
    Subscript,
}

#[derive(Clone, Copy)]
struct MathParser<'a> {
    rest: &'a str,
    names: &'a LayoutNames,
    within: MathContext,
    depth: usize,
}

/// Parses the longest expression at the start of `text`, and returns it with the remaining text.
pub fn formula<'a>(text: &'a str, names: &'a LayoutNames) -> Option<(Term, &'a str)> {
    let mut parser = MathParser { rest: text, names, within: MathContext::Text, depth: 0 };
    Some((parser.sum()?, parser.rest))
}

/// Parses the text of a subscript into its indices. If the name takes two (`wanted`), the comma may be missing, as in
/// `A_{ij}` and `A_{11}`.
pub fn subscripts(text: &str, wanted: usize, names: &LayoutNames) -> Option<Vec<Term>> {
    MathParser { rest: "", names, within: MathContext::Subscript, depth: 0 }.subscripts(text, wanted)
}

/// Splits off the bracketed group at the start of `text`, and returns its contents and the text after it.
pub fn group(text: &str) -> Option<(&str, &str)> {
    let mut depth = 0_usize;
    for (at, character) in text.char_indices() {
        match character {
            '{' | '(' | '[' => depth += 1,
            '}' | ')' | ']' if depth == 1 => return Some((&text[1..at], &text[at + 1..])),
            '}' | ')' | ']' => depth = depth.checked_sub(1)?,
            _ if depth == 0 => return None,
            _ => {}
        }
    }
    None
}

/// Parses a number such as `2e5`, `200,000` or `0.25` exactly, as an integer or a fraction.
pub fn number(text: &str) -> Option<Term> {
    let digits = text.to_lowercase().replace([',', ' ', '_'], "");
    let (mantissa, exponent) = digits.split_once('e').unwrap_or((&digits, "0"));
    let (whole, places) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let exponent = exponent.parse::<i128>().ok()?.checked_sub(places.len() as i128)?;
    let mantissa = Term::Int(format!("{whole}{places}").parse().ok()?);
    Some(normal(&mantissa.with(Arithmetic::Multiply, power(Term::Int(10), Term::Int(exponent)))))
}

fn power(base: Term, exponent: Term) -> Term {
    match normal(&exponent) {
        Term::Int(negative @ ..0) => fraction(Term::Int(1), power(base, Term::Int(-negative))),
        exponent => logic::folded(base.with(Arithmetic::Power, exponent)),
    }
}

fn rounded_down(term: &Term) -> Option<Term> {
    match term.as_call() {
        Some(("fraction", [above, below])) if !matches!(below, Term::Int(_)) => {
            Some(above.clone().with(Arithmetic::Divide, below.clone()))
        }
        _ => Some(Linear::of(term)?.rounded_down()),
    }
}

fn negative(term: Term) -> Term {
    normal(&minus(Term::Int(0), term))
}

impl<'a> MathParser<'a> {
    fn eat(&mut self, symbol: &str) -> Option<()> {
        self.rest = self.rest.trim_start().strip_prefix(symbol)?;
        Some(())
    }

    fn take(&mut self, pattern: &regex::Regex) -> Option<&'a str> {
        let matched;
        (matched, self.rest) = self.rest.split_at(pattern.find(self.rest)?.end());
        Some(matched)
    }

    /// Runs a parsing step, and backtracks to the current position if it fails.
    fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut copy = *self;
        let result = step(&mut copy)?;
        *self = copy;
        Some(result)
    }

    /// Runs a parsing step on a nested piece of text, such as the inside of brackets, and requires it to consume all of
    /// it.
    fn inner<T>(&self, text: &'a str, within: MathContext, step: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut parser = Self { rest: text, within, depth: self.depth + 1, ..*self };
        step(&mut parser).filter(|_| parser.rest.trim().is_empty())
    }

    fn sum(&mut self) -> Option<Term> {
        let mut terms = vec![self.product()?];
        loop {
            let added = self.attempt(|it| it.eat("+").and_then(|()| it.dots().or_else(|| it.product())));
            match added.or_else(|| self.attempt(|it| it.eat("-").and_then(|()| it.product())).map(negative)) {
                Some(term) => terms.push(term),
                None => break,
            }
        }
        let summed =
            |term: Term| if DotsRun::of(&term).is_some() { Term::call("sum_of", [list([term])]) } else { term };
        let sum =
            dots::fold(&terms).ok()?.into_iter().map(summed).reduce(|sum, next| sum.with(Arithmetic::Add, next))?;
        Some(normal(&sum))
    }

    fn dots(&mut self) -> Option<Term> {
        self.eat(DOTS).map(|()| Term::name(DOTS))
    }

    fn product(&mut self) -> Option<Term> {
        let mut product = self.signed()?;
        loop {
            let mut after = |symbol: &str| self.attempt(|it| it.eat(symbol).and_then(|()| it.signed()));
            product = if let Some(factor) = after("*") {
                product.with(Arithmetic::Multiply, factor)
            } else if let Some(divisor) = after("/") {
                fraction(product, divisor)
            } else if let Some(modulus) = after("%").or_else(|| after("mod ")) {
                product.with(Arithmetic::Remainder, modulus)
            } else if let Some(factor) = self.juxtaposed(&product) {
                product.with(Arithmetic::Multiply, factor)
            } else {
                return Some(product);
            };
        }
    }

    /// Parses the second factor of an implicit product, such as `2N` or `N (N - 1)`.
    fn juxtaposed(&mut self, first: &Term) -> Option<Term> {
        let opens =
            |next: char| next.is_ascii_alphabetic() || next == '(' || (next == '|' && self.within != MathContext::Bars);
        let follows = self.rest.starts_with(opens) || (self.rest.starts_with(" (") && as_reference(first).is_some());
        let is_number = |term: &Term| as_list(term).is_none();
        (follows && is_number(first)).then(|| self.attempt(|it| it.power().filter(is_number)))?
    }

    fn signed(&mut self) -> Option<Term> {
        match self.eat("-") {
            Some(()) => self.power().map(negative),
            None => self.power(),
        }
    }

    fn power(&mut self) -> Option<Term> {
        let base = (self.depth < MAX_DEPTH).then(|| self.atom())??;
        if self.eat("^").is_none() {
            return Some(base);
        }
        let exponent = self.script()?;
        Some(power(base, self.inner(exponent, MathContext::Text, Self::sum)?))
    }

    /// Consumes an exponent or an argument of `frac`, which is a bracketed group, a number or a letter, and returns its
    /// text.
    fn script(&mut self) -> Option<&'a str> {
        self.rest = self.rest.trim_start();
        self.group().or_else(|| self.take(pattern!(r"^-?([0-9]+|[a-z](_\w)?)")))
    }

    fn group(&mut self) -> Option<&'a str> {
        let inside;
        (inside, self.rest) = group(self.rest)?;
        Some(inside)
    }

    fn items(&mut self) -> Option<Vec<Term>> {
        let mut items = vec![self.sum()?];
        loop {
            let is_parted = self.eat(",").is_some() || items.last().is_some_and(dots::is_dots);
            match self.dots() {
                Some(dots) => items.push(dots),
                None if is_parted => items.push(self.sum()?),
                None => return dots::fold(&items).ok(),
            }
        }
    }

    fn atom(&mut self) -> Option<Term> {
        self.rest = self.rest.trim_start();
        let opening = self.rest.chars().next()?;
        if opening.is_ascii_digit() {
            let grouped = pattern!(
                r"^([1-9][0-9]{0,2}((,[0-9]{3})+|( [0-9]{3})+|(_[0-9]{3})+)\b|[0-9]+)(\.[0-9]+)?(e[-+]?[0-9]+)?"
            );
            return number(self.take(if self.within == MathContext::Subscript {
                pattern!("^[0-9]+")
            } else {
                grouped
            })?);
        }
        if opening.is_ascii_alphabetic() {
            return self.word();
        }
        if let Some(inside) = self.group() {
            let within = if self.within == MathContext::Bars { MathContext::Text } else { self.within };
            let mut items = self.inner(inside, within, Self::items)?;
            return match opening {
                '[' => (items.len() == 2).then(|| Term::call("interval", items)),
                _ if items.len() == 1 && DotsRun::of(&items[0]).is_none() => items.pop(),
                '{' => Some(Term::call("braces", items)),
                _ => Some(list(items)),
            };
        }
        let mut inner = Self { rest: &self.rest[opening.len_utf8()..], depth: self.depth + 1, ..*self };
        let term = match opening {
            '|' => {
                inner.within = MathContext::Bars;
                Term::call("bars", [inner.sum_before("|")?])
            }
            '⌊' => rounded_down(&inner.sum_before("⌋")?)?,
            '⌈' => negative(rounded_down(&negative(inner.sum_before("⌉")?))?),
            'Σ' => inner.series()?,
            _ => return None,
        };
        self.rest = inner.rest;
        Some(term)
    }

    fn sum_before(&mut self, closing: &str) -> Option<Term> {
        let sum = self.sum()?;
        self.eat(closing).map(|()| sum)
    }

    /// Parses the limits and the body of a sum, after its `Σ`.
    fn series(&mut self) -> Option<Term> {
        let below = if self.eat("_").is_some() { self.script()? } else { "" };
        let Some((index, first)) = below.split_once('=') else {
            return (below.len() <= 1).then(|| Some(Term::call("sum_of", [list([self.product()?])])))?;
        };
        let last = self.eat("^").and_then(|()| self.script())?;
        let [first, last] = [first, last].map(|end| self.inner(end, MathContext::Text, Self::sum));
        let (first, body) = (first?, self.product()?);
        let counter = DotsRun::index_around(std::slice::from_ref(&body));
        let body = body.replaced(&Term::name(index.trim()), &Term::name(&counter).with(Arithmetic::Add, first.clone()));
        let run = DotsRun { period: vec![body], index: counter, count: logic::plus(minus(last?, first), 1) };
        Some(Term::call("sum_of", [list([run.term()])]))
    }

    fn word(&mut self) -> Option<Term> {
        let (start, variables) = (self.rest, &self.names.variables);
        let word = self.take(pattern!("^[a-z][a-z0-9]*"))?;
        if word == "frac" {
            let [above, below] =
                [self.script()?, self.script()?].map(|part| self.inner(part, MathContext::Text, Self::sum));
            return Some(fraction(above?, below?));
        }
        let function = FUNCTIONS.into_iter().find(|function| word.eq_ignore_ascii_case(function));
        if let Some(function) = function.filter(|_| self.rest.trim_start().starts_with(['(', '{'])) {
            let inside = self.script()?;
            return Some(Term::call(function, self.inner(inside, MathContext::Text, Self::items)?));
        }
        if variables.contains_key(word) {
            return self.variable(word);
        }
        let is_english = word.len() > 1 && GRAMMAR.vocabulary.contains(word.to_lowercase().as_str());
        let is_product = word.split_inclusive(|_| true).all(|letter| variables.get(letter) == Some(&0));
        if is_product && (!is_english || !word.contains(char::is_lowercase)) {
            self.rest = &start[1..];
            return self.variable(&word[..1]);
        }
        // Read words such as `Ai` and `x1` as subscripted names that have lost their underscores.
        let (name, last) = word.split_at(word.find(|c: char| c.is_ascii_digit()).unwrap_or(word.len() - 1));
        let is_subscript =
            last.starts_with(|c: char| c.is_ascii_digit() || "ijk".contains(c)) || variables.contains_key(last);
        match variables.get(name) {
            Some(&wanted @ 1..) if is_subscript && !is_english => Some(reference(name, self.subscripts(last, wanted)?)),
            _ if word.len() == 1 || self.within == MathContext::Subscript => {
                let mark = self.take(pattern!(r"^(_[0-9]|_\{[0-9]\})")).unwrap_or_default();
                Some(Term::Name(format!("{word}{}", mark.replace(['_', '{', '}'], ""))))
            }
            _ => None,
        }
    }

    fn variable(&mut self, name: &str) -> Option<Term> {
        let (wanted, mut subscripts) = (self.names.variables[name], Vec::new());
        let is_position = self.rest.starts_with('[') && self.names.brackets == Brackets::Position;
        loop {
            let text = if self.rest.starts_with('[') {
                self.group()?
            } else if let Some(after) = self.rest.strip_prefix('_') {
                self.rest = after;
                let pair = (wanted > 1).then(|| self.take(pattern!(r"^[a-z0-9],[a-z0-9]\b"))).flatten();
                pair.or_else(|| self.group()).or_else(|| self.bare_subscript())?
            } else {
                break;
            };
            subscripts.extend(self.subscripts(
                text,
                if self.rest.starts_with(['[', '_']) { 1 } else { wanted.saturating_sub(subscripts.len()) },
            )?);
        }
        let term = reference(name, subscripts);
        Some(if is_position { Term::call("position", term.parts()) } else { term })
    }

    /// Consumes a subscript that has no braces. In `a_ib_i` it is only the `i`, since the `b` starts the next name.
    fn bare_subscript(&mut self) -> Option<&'a str> {
        let is_before_name = pattern!("^[a-z0-9][a-z]_").is_match(self.rest);
        self.take(if is_before_name { pattern!("^.") } else { pattern!("^[a-z0-9]+") })
    }

    fn subscripts(&self, text: &'a str, wanted: usize) -> Option<Vec<Term>> {
        let text = text.trim();
        let is_packed = wanted == 2 || pattern!("(?-i)^[ijk]{2}$").is_match(text);
        let halves = text.split_at_checked(1).filter(|_| is_packed && !text.contains(','));
        let packed = halves.filter(|(_, second)| second.starts_with(|c: char| c.is_ascii_alphanumeric() || c == ' '));
        if let Some((first, second)) = packed {
            return [first, second]
                .into_iter()
                .map(|half| self.inner(half, MathContext::Subscript, Self::sum))
                .collect();
        }
        let items = self.inner(text, MathContext::Subscript, Self::items)?;
        Some(if let [only] = &items[..] { as_list(only).unwrap_or(&items).to_vec() } else { items })
    }
}
