//! Lays out the whole file, and says what to do when it is too large.

use super::licence::{self, Licences};
use super::{SourceMap, pretty};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::files;
use crate::judge::Judge;
use crate::rust::compiler::graph::{Graph, Owner};
use crate::rust::context::BINARY;
use crate::rust::expand::load::strip::Strip;
use crate::rust::link::Linked;
use crate::rust::syntax::token::Token;
use crate::rust::syntax::write;
use crate::wording::{grouped, listed};

#[derive(Clone, Copy, PartialEq, PartialOrd, Debug, clap::ValueEnum)]
pub enum Minify {
    /// The libraries, leaving the solution readable
    Libs,
    /// Everything but licence notices
    All,
}

/// How much of the file is one crate's.
pub struct Share {
    pub name: String,
    pub bytes: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub minify: Option<Minify>,
    pub licences: Licences,
}

pub struct Emitted {
    pub text: String,
    pub map: SourceMap,
    /// Largest first.
    pub shares: Vec<Share>,
    pub warnings: Vec<Diagnostic>,
    pub files_read: Vec<std::path::PathBuf>,
}

pub fn emit(linked: &Linked, graph: &Graph<'_>, style: Style) -> Result<Emitted> {
    let crates = linked.parts.iter().map(|part| &graph.crates[part.krate]);
    let third_party: Vec<_> = crates.filter(|krate| krate.owner == Owner::ThirdParty).collect();
    let notices = licence::notices(&third_party, style.licences);
    let is_all_minified = style.minify == Some(Minify::All);
    let print = |tokens: &[Token], owner: Owner| -> Result<String> {
        let is_minified = is_all_minified || (style.minify == Some(Minify::Libs) && owner != Owner::Solution);
        if is_minified { Ok(write::minified(tokens, &linked.stringified)? + "\n") } else { pretty::readable(tokens) }
    };
    let header = if is_all_minified {
        String::new()
    } else {
        opening_comment(&files::read_text(graph.crates[BINARY].root_file())?)
    };
    let mut shares = vec![Share { name: "licences".into(), bytes: notices.credits.len() + notices.texts.len() }];
    let mut sections = vec![header, notices.credits, print(&linked.attributes, Owner::Solution)?];
    let mut printed = vec![(BINARY, linked.attributes.clone())];
    for part in &linked.parts {
        let krate = &graph.crates[part.krate];
        let (text, name) = (print(&part.tokens, krate.owner)?, krate.label());
        match shares.iter_mut().find(|share| share.name == name) {
            Some(share) => share.bytes += text.len(),
            None => shares.push(Share { name, bytes: text.len() }),
        }
        sections.push(text);
        printed.push((part.krate, part.tokens.clone()));
    }
    sections.push(notices.texts);
    sections.retain(|section| !section.trim().is_empty());
    shares.retain(|share| share.bytes > 0);
    shares.sort_by_key(|share| std::cmp::Reverse(share.bytes));
    let text = sections.join(if is_all_minified { "" } else { "\n" });
    Ok(Emitted {
        map: SourceMap::new(text.clone(), printed),
        text,
        shares,
        warnings: notices.warnings,
        files_read: notices.files_read,
    })
}

/// The plain comments at the top of a file. Doc comments are tokens, and are printed with the code.
fn opening_comment(source: &str) -> String {
    let source = if source.starts_with("#!/") { source.split_once('\n').map_or("", |(_, rest)| rest) } else { source };
    let mut rest = source;
    while let Some(length) = comment_length(rest.trim_start()) {
        rest = &rest.trim_start()[length..];
    }
    format!("{}\n", source[..source.len() - rest.len()].trim())
}

fn comment_length(text: &str) -> Option<usize> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| text.starts_with(prefix));
    if starts(&["///", "//!", "/**", "/*!"]) && !starts(&["////", "/***", "/**/"]) {
        return None;
    }
    if starts(&["//"]) {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    let (mut depth, mut end) = (0, 0);
    while starts(&["/*"]) && (depth > 0 || end == 0) {
        (depth, end) = match text.as_bytes().get(end..end + 2)? {
            b"/*" => (depth + 1, end + 2),
            b"*/" => (depth - 1, end + 2),
            _ => (depth, end + 1),
        };
    }
    (end > 0).then_some(end)
}

/// The report for a bundle that is over the judge's limit. Its help is the gentlest flag that would make it fit, or
/// else `last_resort`.
pub fn too_large(
    emitted: &Emitted,
    linked: &Linked,
    graph: &Graph<'_>,
    style: Style,
    judge: &Judge,
    last_resort: &str,
) -> Option<Diagnostic> {
    let excess = judge.excess(&emitted.text)?;
    let largest = emitted.shares.iter().take(3).map(|share| format!("{} ({} bytes)", share.name, grouped(share.bytes)));
    let error = fault!("the bundle is {}", excess.0).note(format!("the largest parts: {}", listed(largest)));
    for (level, flag) in [(Minify::Libs, "libs"), (Minify::All, "all")] {
        let tighter = Style { minify: Some(level), ..style };
        if tighter.minify > style.minify
            && let Ok(Emitted { text, .. }) = emit(&as_read_for(linked, level), graph, tighter)
            && judge.excess(&text).is_none()
        {
            return Some(error.help(format!("`--minify {flag}` would fit, at {} bytes", grouped(text.len()))));
        }
    }
    Some(error.help(last_resort))
}

/// Under `--minify all`, the solution's doc comments would have gone while it was read.
fn as_read_for(linked: &Linked, level: Minify) -> Linked {
    let (mut linked, strip) = (linked.clone(), Strip { docs: level == Minify::All, all_lints: false });
    linked.attributes = strip.apply(&linked.attributes);
    for part in &mut linked.parts {
        part.tokens = strip.apply(&part.tokens);
    }
    linked
}
