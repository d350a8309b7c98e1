//! What to tell the user when a bundle's edition is not that of all its code.

use std::collections::{BTreeMap, BTreeSet};

use super::check::{Finding, MEANING_LINTS};
use super::graph::{Graph, Owner};
use super::link::Linked;
use super::load::Sources;
use super::prepare::migrate::DROP_ORDER_LINTS;
use super::resolve::Program;
use super::shake::Liveness;
use super::syntax::token::{CrateId, TokenSlice};
use crate::diagnostic::{Diagnostic, Place, Result, fault};
use crate::toolchain::Edition;
use crate::wording::counted;

pub fn inexpressible(graph: &Graph<'_>, krate: CrateId, bundle: Edition, place: Place, why: &str) -> Diagnostic {
    let krate = &graph.crates[krate];
    fault!("`{}` is written in edition {}, and this cannot be said in edition {bundle}", krate.label(), krate.edition)
        .at(place)
        .note(why)
        .help(format!("bundle with `--edition {}`, if the judge has it", krate.edition))
}

/// In 2024 `$e:expr` also matches `_` and `const {}`. An older bundle would pick another rule, and still compile.
pub fn refuse_newer_fragments(program: &Program<'_>, live: &Liveness, bundle: Edition) -> Result<()> {
    let calls = program.nodes.iter().enumerate().filter(|(id, _)| bundle < Edition::E2024 && live.has(*id));
    for (id, call) in calls.filter_map(|(id, node)| Some((id, node.call()?))) {
        let starts_newer = |text: &str| matches!(text, "_" | "const");
        for (definition, rules) in program.macros_in(&call.callee) {
            let krate = program.nodes[definition].krate;
            if program.graph.crates[krate].edition >= Edition::E2024
                && call.input.inner().any_deep(|token| starts_newer(token.text))
                && rules.matches_as_expression(call.input.inner(), starts_newer)
            {
                let why = "its macro takes `_` or `const { .. }` as an `expr`, which only 2024 does";
                return Err(inexpressible(program.graph, krate, bundle, program.written_at(id).place(), why));
            }
        }
    }
    Ok(())
}

/// Migration does not see a macro's rule until something calls it, and a call from another crate is too late.
pub fn review_exported_rules(program: &Program<'_>, live: &Liveness, bundle: Edition) -> Vec<Diagnostic> {
    let (mut warnings, mut seen) = (BTreeMap::new(), BTreeSet::new());
    let calls = program.nodes.iter().enumerate().filter(|(id, _)| live.has(*id));
    for (caller, call) in calls.filter_map(|(_, node)| Some((node.krate, node.call()?))) {
        for (definition, rules) in
            program.macros_in(&call.callee).filter(|(definition, _)| program.nodes[*definition].krate != caller)
        {
            let krate = &program.graph.crates[program.nodes[definition].krate];
            let crosses = |edition: Edition| krate.edition < edition && edition <= bundle;
            let used = rules
                .each()
                .iter()
                .map(|rule| &rule.transcriber)
                .filter(|rule| call.rules_used.contains(&rule.id) && seen.insert(rule.id));
            used.for_each(|rule| {
                rule.inner().walk_lists(&mut |list| {
                    for (index, token) in list.iter().enumerate() {
                        let change = match (list.before(index), token.text) {
                            (".", "into_iter") if crosses(Edition::E2021) => {
                                "on an array, this call gives values and not references"
                            }
                            ("if", "let")
                                if crosses(Edition::E2024)
                                    && list[index..].iter().any(|later| later.text == "else") =>
                            {
                                "drop order may differ, since temporaries go before the `else`"
                            }
                            _ => continue,
                        };
                        let warning = fault!(
                            "`{}` was written for edition {}, and in the bundle's {bundle}, {change}",
                            krate.label(),
                            krate.edition
                        );
                        warnings.insert(
                            token.at.place(),
                            warning.at((krate.owner != Owner::ThirdParty).then(|| token.at.place())),
                        );
                    }
                })
            });
        }
    }
    warnings.into_values().collect()
}

/// Warnings for the code in the bundle whose values may be dropped at another time, or an error for worse.
pub fn review(sources: &Sources<'_>, linked: &Linked, findings: &[Finding]) -> Result<Vec<Diagnostic>> {
    let (graph, bundle) = (sources.graph, sources.edition);
    let mut places: BTreeMap<CrateId, BTreeSet<Place>> = BTreeMap::new();
    for finding in findings {
        let changed_in = if matches!(&*finding.code, "array_into_iter" | "rust_2021_incompatible_closure_captures") {
            Edition::E2021
        } else {
            Edition::E2024
        };
        let Some((krate, place)) =
            finding.origin.clone().filter(|(krate, _)| graph.crates[*krate].edition >= changed_in)
        else {
            continue;
        };
        if MEANING_LINTS.contains(&&*finding.code) {
            return Err(inexpressible(
                graph,
                krate,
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
                    && path_clean::clean(token.at.file) == path_clean::clean(&place.path)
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
