//! A memoising parser that finds every parse of a whole sentence under an ambiguous grammar, preferred parses first.

use std::collections::HashMap;
use std::rc::Rc;

use super::constants;
use super::grammar::{GRAMMAR, Grammar, Pattern, Rule, Terminal};
use super::meaning::IT;
use super::names::Names;
use super::tokens::{Content, Token};
use crate::problem::formula::term::Term;

const MAX_TOKENS: usize = 250;
/// The most parses that are kept for one kind of phrase over one span of tokens.
const MAX_READINGS: usize = 48;
const MAX_TERM_SIZE: usize = 2000;

/// One parse of a phrase: the index of the token after it, and its meaning.
type Reading = (usize, Term);

/// A rule's pattern matched as far as the token at `end`, with the meanings that were captured on the way.
#[derive(Clone, PartialEq)]
struct Progress {
    end: usize,
    captures: Vec<(usize, Term)>,
}

pub struct Parser<'a> {
    tokens: Vec<Token>,
    grammar: &'a Grammar,
    /// The names of a class problem, which the terminals `Param` and `Symbol` match. It is `None` for `format.txt`.
    names: Option<&'a Names<'a>>,
    /// The parses found so far, by kind of phrase and starting token.
    known: HashMap<(usize, usize), Rc<[Reading]>>,
}

impl<'a> Parser<'a> {
    pub fn new(mut tokens: Vec<Token>, names: &'a Names<'a>) -> Self {
        for token in &mut tokens {
            names.correct_spelling(token);
        }
        Self { names: Some(names), ..Self::with(&GRAMMAR, tokens) }
    }

    pub fn with(grammar: &'a Grammar, tokens: Vec<Token>) -> Self {
        Self { tokens, grammar, names: None, known: HashMap::new() }
    }

    pub fn sentence(mut self) -> Vec<Term> {
        if self.tokens.len() > MAX_TOKENS {
            return Vec::new();
        }
        self.drop_asides();
        let readings = self.phrase(self.grammar.phrase("Sentence"), 0);
        readings.iter().filter(|(end, _)| *end == self.tokens.len()).map(|(_, meaning)| meaning.clone()).collect()
    }

    #[cfg(test)]
    pub fn matches_all(&mut self, rule: &Rule) -> bool {
        self.rule(rule, &rule.pattern, Progress { end: 0, captures: Vec::new() })
            .iter()
            .any(|it| it.0 == self.tokens.len())
    }

    /// Removes filler such as "inclusive", which may appear anywhere and does not change the meaning.
    fn drop_asides(&mut self) {
        let (mut kept, mut at) = (Vec::new(), 0);
        while at < self.tokens.len() {
            let readings = self.phrase(self.grammar.phrase("Aside"), at);
            match readings.iter().map(|&(end, _)| end).max() {
                Some(end) => at = end,
                None => {
                    kept.push(self.tokens[at].clone());
                    at += 1;
                }
            }
        }
        (self.tokens, self.known) = (kept, HashMap::new());
    }

    fn phrase(&mut self, phrase: usize, start: usize) -> Rc<[Reading]> {
        if let Some(known) = self.known.get(&(phrase, start)) {
            return known.clone();
        }
        // Left-recursive rules are applied last, repeatedly, to extend the parses that the other rules have found.
        let own_capture = |rule: &Rule| match rule.pattern.first() {
            Some(&Pattern::Phrase(first, capture)) if first == phrase => capture,
            _ => None,
        };
        let (rules, mut readings) = (&self.grammar.rules[phrase], Vec::new());
        for rule in rules.iter().filter(|rule| own_capture(rule).is_none()) {
            add(&mut readings, self.rule(rule, &rule.pattern, Progress { end: start, captures: Vec::new() }));
        }
        let mut next = 0;
        while let Some((end, meaning)) = readings.get(next).cloned() {
            for (rule, capture) in rules.iter().filter_map(|rule| Some((rule, own_capture(rule)?))) {
                let progress = Progress { end, captures: vec![(capture, meaning.clone())] };
                add(&mut readings, self.rule(rule, &rule.pattern[1..], progress));
            }
            next += 1;
        }
        let readings: Rc<[Reading]> = readings.into();
        self.known.insert((phrase, start), readings.clone());
        readings
    }

    fn rule(&mut self, rule: &Rule, rest: &[Pattern], start: Progress) -> Vec<Reading> {
        let matched = self.sequence(rest, start).into_iter();
        matched.filter_map(|it| Some((it.end, filled(&rule.meaning, &it.captures)?))).collect()
    }

    fn sequence(&mut self, patterns: &[Pattern], start: Progress) -> Vec<Progress> {
        let mut reached = vec![start];
        for pattern in patterns {
            let mut further: Vec<Progress> = Vec::new();
            for progress in reached.into_iter().flat_map(|progress| self.step(pattern, progress)) {
                let rivals = further.iter().filter(|other| other.end == progress.end);
                if rivals.count() < MAX_READINGS && !further.contains(&progress) {
                    further.push(progress);
                }
            }
            reached = further;
        }
        reached
    }

    fn step(&mut self, pattern: &Pattern, progress: Progress) -> Vec<Progress> {
        let with = |end: usize, capture: Option<usize>, meaning: &Term| {
            let captured = capture.map(|capture| (capture, meaning.clone()));
            Progress { end, captures: progress.captures.iter().cloned().chain(captured).collect() }
        };
        match *pattern {
            Pattern::Literal(literal) => {
                let is_it = |&at: &usize| self.tokens.get(at).is_some_and(|token| token.key == literal);
                let is_word = literal.starts_with(char::is_alphabetic);
                let after_hyphen = Some(progress.end + 1).filter(|_| is_word && self.is_hyphen(progress.end));
                let found = self.starts(progress.end).chain(after_hyphen).find(is_it);
                found.map(|at| Progress { end: at + 1, ..progress }).into_iter().collect()
            }
            Pattern::Terminal(Terminal::Touching, _) => {
                self.tokens.get(progress.end).filter(|token| token.is_attached).map(|_| progress).into_iter().collect()
            }
            Pattern::Terminal(terminal, capture) => {
                let meaning = |at: usize| Some(with(at + 1, capture, &self.terminal(terminal, self.tokens.get(at)?)?));
                self.starts(progress.end).filter_map(meaning).collect()
            }
            Pattern::Phrase(phrase, capture) => {
                self.phrase(phrase, progress.end).iter().map(|(end, meaning)| with(*end, capture, meaning)).collect()
            }
            Pattern::Choice(ref alternatives) => {
                alternatives.iter().flat_map(|patterns| self.sequence(patterns, progress.clone())).collect()
            }
        }
    }

    /// Returns the positions where the next token may be matched: `at`, and also the one after it if `at` is a comma.
    /// So the rules need not mention every comma.
    fn starts(&self, at: usize) -> impl Iterator<Item = usize> + use<> {
        at..=at + usize::from(self.tokens.get(at).is_some_and(|token| token.key == ","))
    }

    fn is_hyphen(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.key == "-" && token.is_attached)
    }

    fn terminal(&self, terminal: Terminal, token: &Token) -> Option<Term> {
        let text = &token.text;
        match (terminal, &token.content) {
            (Terminal::Param, Content::Word) => self.names?.param(token).map(Term::name),
            (Terminal::Symbol, Content::Word) if self.names?.may_be_symbol(token) => {
                Some(Term::call("symbol", [Term::Text(text.clone())]))
            }
            (Terminal::Digits | Terminal::Formula, Content::Number(term))
            | (Terminal::Formula, Content::Formula(term)) => Some(term.clone()),
            (Terminal::Character, Content::Character(letter)) => Some(Term::Text(char::from(*letter).into())),
            (Terminal::Quoted, Content::Quoted(quoted)) => Some(Term::Text(quoted.clone())),
            (Terminal::Bare, _) if text.len() == 1 => Some(Term::Text(text.clone())),
            _ => None,
        }
    }
}

fn add(readings: &mut Vec<Reading>, found: Vec<Reading>) {
    for reading in found {
        let rivals = readings.iter().filter(|other| other.0 == reading.0).count();
        if rivals < MAX_READINGS && !readings.contains(&reading) && reading.1.walk().count() < MAX_TERM_SIZE {
            readings.push(reading);
        }
    }
}

/// Substitutes the captured meanings for `$1`, `$2` and so on in a rule's meaning, and evaluates what it can. An
/// optional phrase that was absent becomes `true`.
fn filled(meaning: &Term, captures: &[(usize, Term)]) -> Option<Term> {
    match meaning {
        Term::Name(name) if name == "it" => Some(Term::name(IT)),
        Term::Name(name) if name.starts_with('$') && name.ends_with(char::is_numeric) => {
            let captured = captures.iter().find(|(number, _)| name[1..].parse() == Ok(*number));
            Some(captured.map_or(Term::name("true"), |(_, term)| term.clone()))
        }
        Term::Node(head, parts) => {
            let parts = parts.iter().map(|part| filled(part, captures)).collect::<Option<_>>()?;
            constants::worked_out(Term::Node(head.clone(), parts))
        }
        _ => Some(meaning.clone()),
    }
}
