//! Turns rustc's lints about edition-dependent code into errors and warnings about a bundle.

use std::collections::{BTreeMap, BTreeSet};

use super::check::Finding;
use crate::diagnostic::{Diagnostic, Result, SourceLocation, fault};
use crate::rust::compiler::graph::CrateOwner;
use crate::rust::context::CrateId;
use crate::rust::edition::inexpressible;
use crate::rust::edition::lints::{self, DROP_ORDER_LINTS, MEANING_LINTS};
use crate::rust::expand::load::Sources;
use crate::rust::link::Linked;
use crate::rust::syntax::token::{Token, TokenSlice};
use crate::text::wording::counted;

/// Returns the places where one of `lints` fired in a crate whose own edition already has the change that the lint
/// reports. The lints warn of changes in editions after the bundle's, so such code may behave differently in the
/// bundle.
fn in_newer_code<'f>(
    sources: &Sources<'_>,
    findings: &'f [Finding],
    lints: &[&str],
) -> Vec<&'f (CrateId, SourceLocation)> {
    let is_newer =
        |finding: &Finding, krate: CrateId| sources.graph.crates[krate].edition >= lints::changed_in(&finding.code);
    let linted = findings.iter().filter(|finding| lints.contains(&&*finding.code));
    linted.filter_map(|finding| finding.origin.as_ref().filter(|(krate, _)| is_newer(finding, *krate))).collect()
}

pub fn refuse_changed_meaning(sources: &Sources<'_>, findings: &[Finding]) -> Result<()> {
    let Some((krate, place)) = in_newer_code(sources, findings, &MEANING_LINTS).into_iter().next() else {
        return Ok(());
    };
    let why = "`into_iter` would give references instead of values";
    Err(inexpressible(&sources.graph.crates[*krate], sources.load_options.dialect.edition, place.clone(), why))
}

/// Returns warnings for the code whose values may be dropped at another time in the bundle's edition than in its own.
pub fn guess_at_drop_order(sources: &Sources<'_>, linked: &Linked, findings: &[Finding]) -> Vec<Diagnostic> {
    let (graph, bundle) = (sources.graph, sources.load_options.dialect.edition);
    let mut places: BTreeMap<CrateId, BTreeSet<SourceLocation>> = BTreeMap::new();
    for (krate, place) in in_newer_code(sources, findings, &DROP_ORDER_LINTS) {
        places.entry(*krate).or_default().insert(SourceLocation { column: None, ..place.clone() });
    }
    for part in &linked.parts {
        for place in &sources.get(part.krate).migrated.drop_order {
            let path = path_clean::clean(&place.path);
            let is_there =
                |token: &Token| token.at.line as usize == place.line && path_clean::clean(&token.at.file.path) == path;
            if part.tokens.any_deep(is_there) {
                places.entry(part.krate).or_default().insert(place.clone());
            }
        }
    }
    let mut warnings = Vec::new();
    for (krate, places) in places.into_iter().map(|(krate, places)| (&graph.crates[krate], places)) {
        let editions = format!("between its edition {} and the bundle's {bundle}", krate.edition);
        if krate.owner == CrateOwner::ThirdParty {
            warnings.push(fault!(
                "drop order may differ at {} in {}, {editions}",
                counted(places.len(), "place"),
                krate.label()
            ));
        } else {
            let warn = |place| {
                fault!("drop order may differ here in `{}`, {editions}", krate.label())
                    .at(place)
                    .help("if it matters, bind the temporary with `let`")
            };
            warnings.extend(places.into_iter().map(warn));
        }
    }
    warnings
}
