//! Tightens a bundle's layout to fit the judge's size limit while it stays readable, or says which flag would make it
//! fit.

use super::layout::{BundleStyle, Emitted, Fit, Minify, lay_out};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::judge::Judge;
use crate::rust::compiler::graph::CrateGraph;
use crate::rust::compiler::provided;
use crate::rust::expand::load::strip::Strip;
use crate::rust::link::Linked;
use crate::rust::syntax::token::Token;
use crate::rust::syntax::write::INDENT;
use crate::text::wording::{counted, grouped, listed};

/// Prints the bundle in the most readable layout that fits the judge's size limit, or in the default layout if none
/// fits.
pub fn emit(linked: &Linked, graph: &CrateGraph<'_>, style: BundleStyle, judge: &Judge) -> Result<Emitted> {
    let usual = lay_out(linked, graph, style, INDENT.len())?;
    if judge.excess(&usual.text).is_none() || style.minify == Some(Minify::All) {
        return Ok(usual);
    }
    let with_note = |emitted: Emitted, spaces: usize, more: &str| {
        let note = format!("to fit {}'s limit, the code is indented by {}{more}", judge.name, counted(spaces, "space"));
        Emitted { fit: Fit::Squeezed { note, usual_bytes: usual.text.len() }, ..emitted }
    };
    // If the tightest layout does not fit, none does.
    let tightest = lay_out(&without_comments(linked), graph, style, 1)?;
    if judge.excess(&tightest.text).is_some() {
        return Ok(Emitted { fit: Fit::Hopeless { tightest_bytes: tightest.text.len() }, ..usual });
    }
    for spaces in [2, 1] {
        let narrower = lay_out(linked, graph, style, spaces)?;
        if judge.excess(&narrower.text).is_none() {
            return Ok(with_note(narrower, spaces, ""));
        }
    }
    Ok(with_note(tightest, 1, ", and has lost its comments"))
}

/// Returns the error for a bundle that is over the judge's size limit. Its help names the mildest `--minify` level that
/// would fit, or else is `last_resort`.
pub fn too_large(
    emitted: &Emitted,
    linked: &Linked,
    graph: &CrateGraph<'_>,
    style: BundleStyle,
    judge: &Judge,
    last_resort: &str,
) -> Option<Diagnostic> {
    let excess = judge.excess(&emitted.text)?;
    let largest = emitted.shares.iter().take(3).map(|share| format!("{} ({} bytes)", share.name, grouped(share.bytes)));
    let mut error = fault!("the bundle is {}", excess.0).note(format!("the largest parts: {}", listed(largest)));
    let bundled = linked.parts.iter().map(|part| &graph.crates[part.krate]);
    let offered = bundled.filter_map(|it| Some(format!("{} {}", it.package.name, provided::other_version(judge, it)?)));
    let offered = listed(offered);
    if !offered.is_empty() {
        error = error
            .note(format!("{} has other versions, which would be left out if you used them: {offered}", judge.name));
    }
    if let Fit::Hopeless { tightest_bytes } = emitted.fit
        && tightest_bytes < emitted.text.len()
    {
        error = error.note(format!("in the tightest readable layout it is {} bytes", grouped(tightest_bytes)));
    }
    for (level, flag) in [(Minify::Libs, "libs"), (Minify::All, "all")] {
        let tighter = BundleStyle { minify: Some(level), ..style };
        if tighter.minify > style.minify
            && let Ok(Emitted { text, .. }) = emit(&as_read_for(linked, level), graph, tighter, judge)
            && judge.excess(&text).is_none()
        {
            return Some(error.help(format!("`--minify {flag}` would fit, at {} bytes", grouped(text.len()))));
        }
    }
    Some(error.help(last_resort))
}

/// Returns the bundle as it would be if its sources had been loaded under `--minify level`. `--minify all` strips the
/// solution's doc comments while it loads them.
fn as_read_for(linked: &Linked, level: Minify) -> Linked {
    with_each_part(linked, |tokens| Strip { docs: level == Minify::All, all_lints: false }.apply(tokens))
}

/// Removes the bundle's comments. Those at the top of the main file stay, since they may hold a licence notice.
fn without_comments(linked: &Linked) -> Linked {
    fn bare(tokens: &[Token]) -> Vec<Token> {
        let mut tokens: Vec<Token> = tokens.iter().map(|token| token.map_inner(bare)).collect();
        for token in &mut tokens {
            token.comments = None;
        }
        tokens
    }
    with_each_part(linked, bare)
}

fn with_each_part(linked: &Linked, change: impl Fn(&[Token]) -> Vec<Token>) -> Linked {
    let mut linked = linked.clone();
    linked.attributes = change(&linked.attributes);
    for part in &mut linked.parts {
        part.tokens = change(&part.tokens);
    }
    linked
}
