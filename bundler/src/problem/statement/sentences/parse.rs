//! A memoising parser that finds every parse of a whole sentence under an ambiguous grammar, preferred parses first.

use std::collections::HashMap;
use std::rc::Rc;

use super::constants;
use super::grammar::{GRAMMAR, Grammar, GrammarRule, RulePattern, Terminal};
use super::meaning::IT;
use super::names::SentenceNames;
use super::tokens::{SentenceToken, TokenContent};
use crate::problem::formula::term::Term;

const MAX_TOKENS: usize = 250;
/// The most parses that are kept for one kind of phrase over one span of tokens.
const MAX_READINGS: usize = 48;
const MAX_TERM_SIZE: usize = 2000;

/// One parse of a phrase: the index of the token after it, and its meaning.
type PhraseReading = (usize, Term);

/// A rule's pattern matched as far as the token at `end`, with the meanings that were captured on the way.
#[derive(Clone, PartialEq)]
struct PartialMatch {
    end: usize,
    captures: Vec<(usize, Term)>,
}

pub struct SentenceParser<'a> {
    tokens: Vec<SentenceToken>,
    grammar: &'a Grammar,
    /// The names of a class problem, which the terminals `Param` and `Symbol` match. It is `None` for `format.txt`.
    names: Option<&'a SentenceNames<'a>>,
    /// The parses found so far, by kind of phrase and starting token.
    memo: HashMap<(usize, usize), Rc<[PhraseReading]>>,
}

impl<'a> SentenceParser<'a> {
    pub fn new(mut tokens: Vec<SentenceToken>, names: &'a SentenceNames<'a>) -> Self {
        for token in &mut tokens {
            names.correct_spelling(token);
        }
        Self { names: Some(names), ..Self::with(&GRAMMAR, tokens) }
    }

    pub fn with(grammar: &'a Grammar, tokens: Vec<SentenceToken>) -> Self {
        Self { tokens, grammar, names: None, memo: HashMap::new() }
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
    pub fn matches_all(&mut self, rule: &GrammarRule) -> bool {
        self.rule(rule, &rule.pattern, PartialMatch { end: 0, captures: Vec::new() })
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
        (self.tokens, self.memo) = (kept, HashMap::new());
    }

    fn phrase(&mut self, phrase: usize, start: usize) -> Rc<[PhraseReading]> {
        if let Some(memo) = self.memo.get(&(phrase, start)) {
            return memo.clone();
        }
        // Left-recursive rules are applied last, repeatedly, to extend the parses that the other rules have found.
        let own_capture = |rule: &GrammarRule| match rule.pattern.first() {
            Some(&RulePattern::Phrase(first, capture)) if first == phrase => capture,
            _ => None,
        };
        let (rules, mut readings) = (&self.grammar.rules[phrase], Vec::new());
        for rule in rules.iter().filter(|rule| own_capture(rule).is_none()) {
            add(&mut readings, self.rule(rule, &rule.pattern, PartialMatch { end: start, captures: Vec::new() }));
        }
        let mut next = 0;
        while let Some((end, meaning)) = readings.get(next).cloned() {
            for (rule, capture) in rules.iter().filter_map(|rule| Some((rule, own_capture(rule)?))) {
                let progress = PartialMatch { end, captures: vec![(capture, meaning.clone())] };
                add(&mut readings, self.rule(rule, &rule.pattern[1..], progress));
            }
            next += 1;
        }
        let readings: Rc<[PhraseReading]> = readings.into();
        self.memo.insert((phrase, start), readings.clone());
        readings
    }

    fn rule(&mut self, rule: &GrammarRule, rest: &[RulePattern], start: PartialMatch) -> Vec<PhraseReading> {
        let matched = self.sequence(rest, start).into_iter();
        matched.filter_map(|it| Some((it.end, instantiate(&rule.meaning, &it.captures)?))).collect()
    }

    fn sequence(&mut self, patterns: &[RulePattern], start: PartialMatch) -> Vec<PartialMatch> {
        let mut reached = vec![start];
        for pattern in patterns {
            let mut further: Vec<PartialMatch> = Vec::new();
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

    fn step(&mut self, pattern: &RulePattern, progress: PartialMatch) -> Vec<PartialMatch> {
        let with = |end: usize, capture: Option<usize>, meaning: &Term| {
            let captured = capture.map(|capture| (capture, meaning.clone()));
            PartialMatch { end, captures: progress.captures.iter().cloned().chain(captured).collect() }
        };
        match *pattern {
            RulePattern::Literal(literal) => {
                let is_it = |&at: &usize| self.tokens.get(at).is_some_and(|token| token.key == literal);
                let is_word = literal.starts_with(char::is_alphabetic);
                let after_hyphen = Some(progress.end + 1).filter(|_| is_word && self.is_hyphen(progress.end));
                let found = self.starts(progress.end).chain(after_hyphen).find(is_it);
                found.map(|at| PartialMatch { end: at + 1, ..progress }).into_iter().collect()
            }
            RulePattern::Terminal(Terminal::Touching, _) => {
                self.tokens.get(progress.end).filter(|token| token.is_attached).map(|_| progress).into_iter().collect()
            }
            RulePattern::Terminal(terminal, capture) => {
                let meaning = |at: usize| Some(with(at + 1, capture, &self.terminal(terminal, self.tokens.get(at)?)?));
                self.starts(progress.end).filter_map(meaning).collect()
            }
            RulePattern::Phrase(phrase, capture) => {
                self.phrase(phrase, progress.end).iter().map(|(end, meaning)| with(*end, capture, meaning)).collect()
            }
            RulePattern::Choice(ref alternatives) => {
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

    fn terminal(&self, terminal: Terminal, token: &SentenceToken) -> Option<Term> {
        let text = &token.text;
        match (terminal, &token.content) {
            (Terminal::Param, TokenContent::Word) => self.names?.param(token).map(Term::name),
            (Terminal::Symbol, TokenContent::Word) if self.names?.may_be_symbol(token) => {
                Some(Term::call("symbol", [Term::Text(text.clone())]))
            }
            (Terminal::Digits | Terminal::Formula, TokenContent::Number(term))
            | (Terminal::Formula, TokenContent::Formula(term)) => Some(term.clone()),
            (Terminal::Character, TokenContent::Character(letter)) => Some(Term::Text(char::from(*letter).into())),
            (Terminal::Quoted, TokenContent::Quoted(quoted)) => Some(Term::Text(quoted.clone())),
            (Terminal::Bare, _) if text.len() == 1 => Some(Term::Text(text.clone())),
            _ => None,
        }
    }
}

fn add(readings: &mut Vec<PhraseReading>, found: Vec<PhraseReading>) {
    for reading in found {
        let rivals = readings.iter().filter(|other| other.0 == reading.0).count();
        if rivals < MAX_READINGS && !readings.contains(&reading) && reading.1.walk().count() < MAX_TERM_SIZE {
            readings.push(reading);
        }
    }
}

/// Substitutes the captured meanings for `$1`, `$2` and so on in a rule's meaning, and evaluates what it can. An
/// optional phrase that was absent becomes `true`.
fn instantiate(meaning: &Term, captures: &[(usize, Term)]) -> Option<Term> {
    match meaning {
        Term::Name(name) if name == "it" => Some(Term::name(IT)),
        Term::Name(name) if name.starts_with('$') && name.ends_with(char::is_numeric) => {
            let captured = captures.iter().find(|(number, _)| name[1..].parse() == Ok(*number));
            Some(captured.map_or(Term::name("true"), |(_, term)| term.clone()))
        }
        Term::Node(head, parts) => {
            let parts = parts.iter().map(|part| instantiate(part, captures)).collect::<Option<_>>()?;
            constants::evaluate(Term::Node(head.clone(), parts))
        }
        _ => Some(meaning.clone()),
    }
}
