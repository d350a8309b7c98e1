//! What rustc's lints say of code whose meaning depends on the edition.

use std::collections::{BTreeMap, BTreeSet};

use super::check::Finding;
use crate::diagnostic::{Diagnostic, Place, Result, fault};
use crate::rust::compiler::graph::Owner;
use crate::rust::context::CrateId;
use crate::rust::edition::inexpressible;
use crate::rust::edition::lints::{self, DROP_ORDER_LINTS, MEANING_LINTS};
use crate::rust::expand::load::Sources;
use crate::rust::link::Linked;
use crate::rust::syntax::token::TokenSlice;
use crate::wording::counted;

/// Warnings for the code in the bundle whose values may be dropped at another time, or an error for worse.
pub fn review(sources: &Sources<'_>, linked: &Linked, findings: &[Finding]) -> Result<Vec<Diagnostic>> {
    let (graph, bundle) = (sources.graph, sources.settings.edition);
    let mut places: BTreeMap<CrateId, BTreeSet<Place>> = BTreeMap::new();
    for finding in findings {
        let changed_in = lints::changed_in(&finding.code);
        let Some((krate, place)) =
            finding.origin.clone().filter(|(krate, _)| graph.crates[*krate].edition >= changed_in)
        else {
            continue;
        };
        if MEANING_LINTS.contains(&&*finding.code) {
            return Err(inexpressible(
                &graph.crates[krate],
                bundle,
                place,
                "`into_iter` would give references instead of values",
            ));
        } else if DROP_ORDER_LINTS.contains(&&*finding.code) {
            places.entry(krate).or_default().insert(Place { column: None, ..place });
        }
    }
    for part in &linked.parts {
        for place in &sources.get(part.krate).migrated.drop_order {
            if part.tokens.any_deep(|token| {
                token.at.line as usize == place.line
                    && path_clean::clean(&token.at.file.path) == path_clean::clean(&place.path)
            }) {
                places.entry(part.krate).or_default().insert(place.clone());
            }
        }
    }
    let mut warnings = Vec::new();
    for (krate, places) in places.into_iter().map(|(krate, places)| (&graph.crates[krate], places)) {
        let editions = format!("between its edition {} and the bundle's {bundle}", krate.edition);
        if krate.owner == Owner::ThirdParty {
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
    Ok(warnings)
}
