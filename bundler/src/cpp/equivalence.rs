//! Checks the inlining of headers: the original file and the expanded one must preprocess to the same tokens.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::compile::{Compiler, SOURCE_NAME};
use super::expand::IncludeExpansion;
use super::lines;
use super::source::CppSource;
use crate::diagnostic::{Result, SourceLocation};
use crate::host::cache::{self, Key, Watched};
use crate::process;

/// How many tokens an error message quotes from the point where two preprocessed files differ.
const QUOTED_TOKENS: usize = 6;

#[derive(Serialize, Deserialize)]
pub enum Equivalence {
    Same,
    Differs {
        place: Option<SourceLocation>,
        original: String,
        expanded: String,
    },
    /// Only the original file fails to preprocess. Holds the compiler's stderr.
    OriginalFails(String),
    /// Neither file preprocesses. The error is reported later, when the expanded file is compiled.
    BothFail,
}

/// Preprocesses the original file and the expanded one with the judge's flags, and compares their tokens.
pub fn compare(
    main: &CppSource,
    expansion: &IncludeExpansion,
    search: &[PathBuf],
    compiler: &Compiler,
) -> Result<Equivalence> {
    let IncludeExpansion { original, output, provided, files_read, .. } = expansion;
    let key = Key::of((compiler.code_key()?, original, &output.text, &output.traced, search, files_read));
    cache::record("equivalence", key, || {
        let provided: Vec<PathBuf> = provided.values().cloned().collect();
        let sides = [(original, search), (&output.text, &[][..])];
        let done = process::in_parallel(&sides, |(text, search)| compiler.preprocess(text, search, &provided))?;
        let equivalence = match (&done[0], &done[1]) {
            (Ok(original), Ok(expanded)) => first_difference(main, original, expanded),
            (Ok(_), Err(stderr)) => {
                Equivalence::Differs { place: None, original: "no error".into(), expanded: stderr.clone() }
            }
            (Err(stderr), Ok(_)) => Equivalence::OriginalFails(stderr.clone()),
            (Err(_), Err(_)) => Equivalence::BothFail,
        };
        Ok((equivalence, Watched::default()))
    })
}

/// A token of the preprocessor's output, with the file and the line that the output's line markers assign to it.
struct PlacedToken<'t> {
    text: &'t [u8],
    file: &'t [u8],
    line: usize,
}

fn placed_tokens(preprocessed: &[u8]) -> Vec<PlacedToken<'_>> {
    let (mut placed, mut file, mut number) = (Vec::new(), &b""[..], 1);
    for line in lines::split(preprocessed) {
        // The preprocessor's line markers have the form `# 12 "file"`.
        if let Ok(marked) = line.directive().0.parse() {
            (number, file) = (marked, line.code().nth(2).map_or(file, |name| name.text));
            continue;
        }
        placed.extend(line.code().map(|token| PlacedToken { text: token.text, file, line: number }));
        number += lines::line_ends(&line.tokens);
    }
    placed
}

fn first_difference(main: &CppSource, original: &[u8], expanded: &[u8]) -> Equivalence {
    let (original, expanded) = (placed_tokens(original), placed_tokens(expanded));
    let shared = original.iter().zip(&expanded).take_while(|(ours, theirs)| ours.text == theirs.text).count();
    if shared == original.len() && shared == expanded.len() {
        return Equivalence::Same;
    }
    let quote = |tokens: &[PlacedToken<'_>]| {
        let words: Vec<_> = tokens.iter().skip(shared).take(QUOTED_TOKENS).map(|token| token.text).collect();
        if words.is_empty() {
            "nothing more".into()
        } else {
            format!("`{}`", String::from_utf8_lossy(&words.join(&b' ')))
        }
    };
    let place = original.get(shared).or(original.last()).map(|token| {
        let path = PathBuf::from(String::from_utf8_lossy(token.file).trim_matches('"'));
        let is_main = path.file_name() == Some(Path::new(SOURCE_NAME).as_os_str());
        if is_main { main.place(token.line.saturating_sub(1)) } else { SourceLocation::line(&path, token.line) }
    });
    Equivalence::Differs { place, original: quote(&original), expanded: quote(&expanded) }
}
