//! Prints the whole bundle: the header comments, the credits, the attributes, each crate and the licence texts.

use super::licence::{self, Licences};
use super::{SourceMap, pretty, punctuation};
use crate::diagnostic::{Diagnostic, Result};
use crate::rust::compiler::graph::{CrateGraph, CrateOwner};
use crate::rust::context::BINARY;
use crate::rust::link::Linked;
use crate::rust::syntax::token::Token;
use crate::rust::syntax::write::{self, Keyword};

#[derive(Clone, Copy, PartialEq, PartialOrd, Debug, clap::ValueEnum)]
pub enum Minify {
    /// The libraries, leaving the solution readable
    Libs,
    /// Everything but licence notices
    All,
}

/// The number of bytes that one crate, or the licence notices, take up in the bundle.
pub struct Share {
    pub name: String,
    pub bytes: usize,
}

#[derive(Clone, Copy, Default)]
pub struct BundleStyle {
    pub minify: Option<Minify>,
    pub licences: Licences,
}

/// Whether a bundle's layout was tightened to fit the judge's size limit.
pub enum Fit {
    /// The bundle has the default layout, and no other was tried.
    Usual,
    Squeezed {
        note: String,
        usual_bytes: usize,
    },
    /// The bundle is too large in every readable layout, so it has the default one.
    Hopeless {
        tightest_bytes: usize,
    },
}

pub struct Emitted {
    pub text: String,
    pub map: SourceMap,
    /// The number of bytes that each crate contributes, largest first.
    pub shares: Vec<Share>,
    /// The line of each function's and type's keyword, by which rustc's debug information is traced back to items. It
    /// is filled only by the function `probe`.
    pub keywords: Vec<Keyword>,
    pub fit: Fit,
    pub notices: String,
    pub warnings: Vec<Diagnostic>,
    pub files_read: Vec<std::path::PathBuf>,
}

/// Prints the bundle with `indent` spaces for each level of indentation.
pub(super) fn lay_out(linked: &Linked, graph: &CrateGraph<'_>, style: BundleStyle, indent: usize) -> Result<Emitted> {
    let crates = linked.parts.iter().map(|part| &graph.crates[part.krate]);
    let third_party: Vec<_> = crates.filter(|krate| krate.owner == CrateOwner::ThirdParty).collect();
    let notices = licence::notices(&third_party, style.licences);
    let is_all_minified = style.minify == Some(Minify::All);
    let print = |tokens: &[Token], owner: CrateOwner| -> Result<String> {
        let is_minified = is_all_minified || (style.minify == Some(Minify::Libs) && owner != CrateOwner::Solution);
        if is_minified {
            Ok(write::minified(&punctuation::without_redundant(tokens), &linked.stringified)? + "\n")
        } else {
            pretty::readable(tokens, indent)
        }
    };
    let header =
        if is_all_minified { String::new() } else { write::comments(&linked.header, 0).trim_start().to_owned() + "\n" };
    let mut shares = vec![Share { name: "licences".into(), bytes: notices.credits.len() + notices.texts.len() }];
    let mut sections = vec![header, notices.credits.clone(), print(&linked.attributes, CrateOwner::Solution)?];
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
    sections.push(notices.texts.clone());
    sections.retain(|section| !section.trim().is_empty());
    shares.retain(|share| share.bytes > 0);
    shares.sort_by_key(|share| std::cmp::Reverse(share.bytes));
    let text = sections.join(if is_all_minified { "" } else { "\n" });
    Ok(Emitted {
        map: SourceMap::new(text.clone(), printed),
        text,
        shares,
        keywords: Vec::new(),
        fit: Fit::Usual,
        notices: notices.credits + &notices.texts,
        warnings: notices.warnings,
        files_read: notices.files_read,
    })
}

/// Prints the bundle for rustc alone, minified and with at most one `fn` on a line, so that a line number in the debug
/// information identifies a function.
pub fn probe(linked: &Linked) -> Emitted {
    let mut parts = vec![(BINARY, linked.attributes.clone())];
    parts.extend(linked.parts.iter().map(|part| (part.krate, part.tokens.clone())));
    let tokens: Vec<Token> = parts.iter().flat_map(|(_, tokens)| tokens).cloned().collect();
    let (text, keywords) = write::with_keyword_lines(&tokens, &linked.stringified);
    let (map, (shares, notices, warnings, files_read)) = (SourceMap::new(text.clone(), parts), Default::default());
    Emitted { map, text, keywords, shares, fit: Fit::Usual, notices, warnings, files_read }
}
