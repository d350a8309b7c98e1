//! Loads the grammar of constraint sentences from the text files in this folder. `words.txt` explains their syntax.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use crate::problem::formula::term::Term;

pub const WORDS: &str = include_str!("words.txt");
pub const LETTERS: &str = include_str!("letters.txt");
const FILES: [&str; 8] = [
    WORDS,
    include_str!("numbers.txt"),
    LETTERS,
    include_str!("subjects.txt"),
    include_str!("qualities.txt"),
    include_str!("contents.txt"),
    include_str!("formats.txt"),
    include_str!("claims.txt"),
];

/// The grammar of the constraint sentences in a TopCoder statement.
pub static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::load(&FILES));

/// A built-in kind of phrase, which matches a single token or, for `Touching`, none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Terminal {
    Param,
    /// A name that is not a parameter's, such as a size or a field.
    Symbol,
    Digits,
    /// A number, a variable or arithmetic on them, in the notation of `format.txt`.
    Formula,
    Character,
    Quoted,
    /// A single unquoted character, such as the `A` of "A-F".
    Bare,
    /// Matches no token, but requires that there is no space before the next one, as in `2n`.
    Touching,
}

const TERMINALS: [(&str, Terminal); 8] = [
    ("Param", Terminal::Param),
    ("Symbol", Terminal::Symbol),
    ("Digits", Terminal::Digits),
    ("Formula", Terminal::Formula),
    ("Character", Terminal::Character),
    ("Quoted", Terminal::Quoted),
    ("Bare", Terminal::Bare),
    ("Touching", Terminal::Touching),
];

#[derive(Debug)]
pub enum RulePattern {
    Literal(&'static str),
    /// A terminal, and the `n` of the `$n` that captures its meaning, if it has one.
    Terminal(Terminal, Option<usize>),
    Phrase(usize, Option<usize>),
    Choice(Vec<Vec<RulePattern>>),
}

pub struct GrammarRule {
    pub pattern: Vec<RulePattern>,
    pub meaning: Term,
    #[cfg(test)]
    pub example: Option<&'static str>,
}

pub struct Grammar {
    /// The rules for each kind of phrase, in order of preference.
    pub rules: Vec<Vec<GrammarRule>>,
    phrases: HashMap<&'static str, usize>,
    pub vocabulary: HashSet<&'static str>,
}

/// A parser for the pattern of one grammar rule.
struct PatternReader<'g> {
    grammar: &'g mut Grammar,
    meaningless: &'g HashSet<&'static str>,
    rest: &'static str,
    captures: usize,
}

impl Grammar {
    pub fn phrase(&self, name: &str) -> usize {
        *self.phrases.get(name).unwrap_or_else(|| panic!("the grammar has no {name}"))
    }

    /// Builds a grammar from the text of its files. It panics on a malformed rule, which is safe because the files are
    /// compiled into the program and its tests load them.
    pub fn load(files: &[&str]) -> Self {
        let mut entries: Vec<Vec<&'static str>> = Vec::new();
        let text: &'static str = files.concat().replace("\r", "").replace("\\\n", "").leak();
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            match entries.last_mut() {
                Some(entry) if line.starts_with(' ') => entry.push(line.trim()),
                _ => entries.push(vec![line]),
            }
        }
        let heading =
            |line: &'static str| line.split_once([':', '=']).map(|(name, rest)| (name.trim(), rest)).expect(line);
        let is_wording = |entry: &[&str]| !entry.iter().any(|line| line.contains("=> "));
        let mut grammar = Self { rules: Vec::new(), phrases: HashMap::new(), vocabulary: HashSet::new() };
        let mut meaningless = HashSet::from(["Touching"]);
        for entry in &entries {
            let (name, _) = heading(entry[0]);
            let next = grammar.phrases.len();
            grammar.phrases.entry(name).or_insert(next);
            if is_wording(entry) {
                meaningless.insert(name);
            }
        }
        grammar.rules.resize_with(grammar.phrases.len(), Vec::new);
        for entry in entries {
            let ((name, rest), below) = (heading(entry[0]), entry[1..].join(" "));
            let mut reader = PatternReader { grammar: &mut grammar, meaningless: &meaningless, rest, captures: 0 };
            let pattern = reader.choice();
            let meaning = below.split_once("=> ").map_or("true", |(_, meaning)| meaning);
            let phrase = grammar.phrase(name);
            grammar.rules[phrase].push(GrammarRule {
                pattern,
                meaning: meaning.parse().expect(meaning),
                #[cfg(test)]
                example: entry.get(1).and_then(|line| line.split("=> ").next()),
            });
        }
        grammar
    }
}

impl PatternReader<'_> {
    fn next(&mut self) -> Option<&'static str> {
        let rest = self.rest.trim_start();
        let length = match rest.chars().next()? {
            '\'' => rest.match_indices('\'').find(|&(at, _)| at > 1)?.0 + 1,
            '(' | ')' | '[' | ']' | '|' => 1,
            _ => rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len()).max(1),
        };
        let token;
        (token, self.rest) = rest.split_at(length);
        Some(token)
    }

    /// Parses alternatives separated by `|`, up to a closing bracket or the end. Each alternative numbers its captures
    /// from the same start.
    fn alternatives(&mut self) -> Vec<Vec<RulePattern>> {
        let (mut alternatives, mut current) = (Vec::new(), Vec::new());
        let (before, mut most) = (self.captures, self.captures);
        while let Some(token) = self.next().filter(|token| ![")", "]"].contains(token)) {
            match token {
                "|" => {
                    alternatives.push(std::mem::take(&mut current));
                    most = most.max(std::mem::replace(&mut self.captures, before));
                }
                "(" => current.push(RulePattern::Choice(self.alternatives())),
                "[" => current.push(RulePattern::Choice(self.alternatives().into_iter().chain([Vec::new()]).collect())),
                _ if token.starts_with('\'') => current.push(RulePattern::Literal(&token[1..token.len() - 1])),
                _ if token.starts_with(char::is_uppercase) => current.push(self.named(token)),
                // Japanese has no spaces, so each of its characters is a token.
                _ if !token.is_ascii() => current.extend(token.split_inclusive(|_| true).map(RulePattern::Literal)),
                _ => {
                    self.grammar.vocabulary.insert(token);
                    current.push(RulePattern::Literal(token));
                }
            }
        }
        self.captures = self.captures.max(most);
        alternatives.push(current);
        alternatives
    }

    fn choice(&mut self) -> Vec<RulePattern> {
        let mut alternatives = self.alternatives();
        if alternatives.len() == 1 { alternatives.remove(0) } else { vec![RulePattern::Choice(alternatives)] }
    }

    fn named(&mut self, name: &str) -> RulePattern {
        let has_meaning = !self.meaningless.contains(name);
        self.captures += usize::from(has_meaning);
        let capture = has_meaning.then_some(self.captures);
        match TERMINALS.iter().find(|(known, _)| *known == name) {
            Some(&(_, terminal)) => RulePattern::Terminal(terminal, capture),
            None => RulePattern::Phrase(self.grammar.phrase(name), capture),
        }
    }
}
