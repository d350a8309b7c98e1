//! Decides which words of the constraint sentences are parameters or other names, allowing for typos.

use std::collections::HashSet;

use super::grammar::GRAMMAR;
use super::tokens::{SentenceToken, TokenContent};
use crate::problem::signature::Param;
use crate::problem::statement::pattern;

/// The shortest word whose spelling is corrected. In a shorter one, a single changed letter may well make another word.
const SHORTEST_CORRECTED: usize = 6;
const LONGEST_CORRECTED: usize = 30;
/// The Jaro-Winkler similarity above which an unknown word is taken for a misnamed parameter.
const LEAST_LIKENESS: f64 = 0.8;

pub struct SentenceNames<'a> {
    params: &'a [Param],
    /// The words that may be names even if they are English: those inside a quotation, and those defined by "where X
    /// is".
    introduced: HashSet<String>,
    /// The words that appear outside quotations, and quoted single words that look like names.
    pub spoken_of: HashSet<String>,
    /// Each word that is taken as a wrong name for a parameter, with that parameter's real name.
    pub misnamed: Vec<(String, String)>,
}

impl<'a> SentenceNames<'a> {
    pub fn of(sentences: &[Vec<SentenceToken>], params: &'a [Param]) -> Self {
        let mut names = Self { params, introduced: HashSet::new(), spoken_of: HashSet::new(), misnamed: Vec::new() };
        for tokens in sentences {
            for (at, token) in tokens.iter().enumerate() {
                let is_defined =
                    at > 0 && tokens[at - 1].key == "where" && tokens.get(at + 1).is_some_and(|it| it.key == "is");
                names.add(token);
                if is_defined {
                    names.introduced.insert(token.text.clone());
                }
            }
        }
        names.find_misnamed(sentences);
        names
    }

    fn add(&mut self, token: &SentenceToken) {
        match &token.content {
            TokenContent::Quoted(text) => {
                self.introduced.extend(pattern!(r"\w+").find_iter(text).map(|word| word.as_str().to_owned()));
                let is_a_name = self.spoken_of.contains(text) || text.chars().all(char::is_uppercase);
                if is_a_name {
                    self.spoken_of.insert(text.clone());
                }
            }
            TokenContent::Word => {
                let bare = token.text.trim_matches(['<', '>']);
                self.spoken_of.extend([bare, bare.strip_suffix('s').unwrap_or(bare)].map(str::to_owned));
            }
            _ => {}
        }
    }

    /// Matches each parameter that the constraints never mention to an unknown word in them. The author may have
    /// renamed the parameter after writing the constraints.
    fn find_misnamed(&mut self, sentences: &[Vec<SentenceToken>]) {
        let words = || sentences.iter().flatten().filter(|token| token.content == TokenContent::Word);
        let is_named = |param: &&Param| words().any(|word| word.text.eq_ignore_ascii_case(&param.name));
        let unnamed: Vec<&Param> = self.params.iter().filter(|param| !is_named(param)).collect();
        let is_verb = |token: &SentenceToken| ["will", "must", "contains", "has"].contains(&token.key.as_str());
        let is_unknown_name = |token: &&SentenceToken| {
            token.text.len() > 2 && token.text.starts_with(char::is_lowercase) && self.param(token).is_none()
        };
        let opening = sentences.iter().filter(|tokens| tokens.get(1).is_some_and(is_verb)).map(|tokens| &tokens[0]);
        let subjects: HashSet<&String> = opening.filter(is_unknown_name).map(|token| &token.text).collect();
        let mut misnamed = Vec::new();
        for param in &unnamed {
            let likeness = |word: &SentenceToken| strsim::jaro_winkler(&word.text, &param.name);
            let is_plural = |word: &SentenceToken| word.text.strip_suffix('s') == Some(&param.name);
            let may_be_it = |word: &&SentenceToken| is_plural(word) || !GRAMMAR.vocabulary.contains(word.key.as_str());
            let near =
                words().filter(|word| word.text.len() < LONGEST_CORRECTED).filter(is_unknown_name).filter(may_be_it);
            let nearest =
                near.filter(|it| likeness(it) > LEAST_LIKENESS).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            let only = subjects.iter().copied().next().filter(|_| subjects.len() == 1 && unnamed.len() == 1);
            misnamed.extend(only.or(nearest.map(|word| &word.text)).map(|word| (word.clone(), param.name.clone())));
        }
        self.misnamed = misnamed;
    }

    /// Returns the parameter that a word refers to, allowing for a change of case, a plural `s` or a known wrong name.
    pub fn param(&self, word: &SentenceToken) -> Option<&str> {
        let names = || self.params.iter().map(|param| param.name.as_str());
        let is_english = GRAMMAR.vocabulary.contains(word.key.as_str());
        let is_variant = |name: &&str| {
            let differs_by_s = name.strip_suffix('s') == Some(&word.text) || word.text.strip_suffix('s') == Some(name);
            name.eq_ignore_ascii_case(&word.text) || (differs_by_s && name.len() > 3 && !is_english)
        };
        let variant =
            || names().find(is_variant).filter(|_| word.text.len() > 1 && !self.introduced.contains(&word.text));
        let renamed = || self.misnamed.iter().find(|(other, _)| *other == word.text).map(|(_, name)| name.as_str());
        names().find(|name| *name == word.text).or_else(variant).or_else(renamed)
    }

    /// Returns whether a word may be a name other than a parameter's: a size, an index, a field or some other noun.
    pub fn may_be_symbol(&self, word: &SentenceToken) -> bool {
        let is_english = word.text.len() > 1 && GRAMMAR.vocabulary.contains(word.key.as_str());
        let singular = word.text.strip_suffix('s').unwrap_or(&word.text);
        let is_introduced = self.introduced.contains(singular) || self.introduced.contains(&word.text);
        !self.params.iter().any(|param| param.name == word.text) && (!is_english || is_introduced)
    }

    /// Corrects a long word that is one edit away from exactly one word of the grammar.
    pub fn correct_spelling(&self, token: &mut SentenceToken) {
        // Keep the capitals of a field name such as NUMBER, so that it does not match the grammar's word "number".
        let is_in_capitals = token.text.len() > 2 && !token.text.contains(char::is_lowercase);
        if is_in_capitals && self.introduced.contains(&token.text) {
            token.key.clone_from(&token.text);
        }
        let is_long_word =
            token.content == TokenContent::Word && (SHORTEST_CORRECTED..LONGEST_CORRECTED).contains(&token.key.len());
        let is_name = self.introduced.contains(&token.text) || self.param(token).is_some();
        if !is_long_word || is_name || GRAMMAR.vocabulary.contains(token.key.as_str()) {
            return;
        }
        let is_near =
            |word: &&&str| word.len().abs_diff(token.key.len()) <= 1 && strsim::osa_distance(word, &token.key) == 1;
        if let [only] = GRAMMAR.vocabulary.iter().filter(is_near).collect::<Vec<_>>()[..] {
            token.key = (*only).to_owned();
        }
    }
}
