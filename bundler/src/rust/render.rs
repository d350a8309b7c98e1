//! Lays out the whole file, and says what to do when it is too large.

use super::Options;
use super::graph::{BINARY, Owner};
use super::link::Linked;
use super::load::Sources;
use super::load::strip::Strip;
use super::{licence, print};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::files;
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

pub struct Rendered {
    pub text: String,
    pub shares: Vec<Share>,
    pub warnings: Vec<Diagnostic>,
}

pub fn render(linked: &Linked, sources: &Sources<'_>, minify: Option<Minify>, full_licences: bool) -> Result<Rendered> {
    let crates = &sources.graph.crates;
    let third_party: Vec<_> =
        linked.parts.iter().map(|part| &crates[part.krate]).filter(|krate| krate.owner == Owner::ThirdParty).collect();
    let notices = licence::notices(&third_party, full_licences);
    let print = |tokens, owner: Owner| match minify {
        // Only when sizing up another layout are there still doc comments to take out.
        Some(Minify::All) if sources.get(BINARY).strip.docs => print::minified(tokens, &linked.stringified),
        Some(Minify::All) => {
            print::minified(&Strip { docs: true, all_lints: false }.apply(tokens), &linked.stringified)
        }
        Some(Minify::Libs) if owner != Owner::Solution => print::minified(tokens, &linked.stringified),
        _ => print::readable(tokens),
    };
    let header = if minify == Some(Minify::All) {
        String::new()
    } else {
        opening_comment(&files::read_text(crates[BINARY].root_file())?)
    };
    let mut shares = vec![Share { name: "licences".into(), bytes: notices.credits.len() + notices.texts.len() }];
    let mut sections = vec![header, notices.credits, print(&linked.attributes, Owner::Solution)?];
    for part in &linked.parts {
        let (text, name) = (print(&part.tokens, crates[part.krate].owner)?, crates[part.krate].label());
        match shares.iter_mut().find(|share| share.name == name) {
            Some(share) => share.bytes += text.len(),
            None => shares.push(Share { name, bytes: text.len() }),
        }
        sections.push(text);
    }
    sections.push(notices.texts);
    sections.retain(|section| !section.trim().is_empty());
    shares.retain(|share| share.bytes > 0);
    shares.sort_by_key(|share| std::cmp::Reverse(share.bytes));
    Ok(Rendered {
        text: sections.join(if minify == Some(Minify::All) { "" } else { "\n" }),
        shares,
        warnings: notices.warnings,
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

/// The report for a bundle that is over the judge's limit, with the gentlest flag that would make it fit.
pub fn too_large(rendered: &Rendered, linked: &Linked, sources: &Sources<'_>, options: &Options) -> Option<Diagnostic> {
    let excess = options.judge.excess(&rendered.text)?;
    let largest =
        listed(rendered.shares.iter().take(3).map(|share| format!("{} ({} bytes)", share.name, grouped(share.bytes))));
    let tighter =
        [(Minify::Libs, "libs"), (Minify::All, "all")].into_iter().filter(|(level, _)| Some(*level) > options.minify);
    let mut sized = tighter.filter_map(|(level, flag)| {
        Some((flag, render(linked, sources, Some(level), options.full_licences).ok()?.text))
    });
    let help = match sized.find(|(_, text)| options.judge.excess(text).is_none()) {
        Some((flag, text)) => format!("`--minify {flag}` would fit, at {} bytes", grouped(text.len())),
        None if options.keep_unused => "leave out `--keep-unused`".to_owned(),
        None => "no flag makes it fit; use less of the largest crate".to_owned(),
    };
    Some(fault!("the bundle is {}", excess.0).note(format!("the largest parts: {largest}")).help(help))
}
