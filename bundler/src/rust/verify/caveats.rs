//! Lists the settings of the user's own `cargo run --release` that the build used for the proof leaves out.

use crate::project::CodegenOptions;
use crate::rust::compiler::builds::Builds;
use crate::rust::compiler::graph::CrateSupply;
use crate::rust::context::BINARY;
use crate::text::wording::listed;

/// Returns the settings that `cargo run --release` has and the judge's build lacks, as phrases such as "your profile's
/// overflow-checks".
pub fn settings_left_out(builds: &Builds<'_>, judges_flags: &[String]) -> Vec<String> {
    let workspace = builds.graph.workspace;
    let (own, judges) = (CodegenOptions::among(&workspace.config.rustflags), CodegenOptions::among(judges_flags));
    let (mut of_profile, mut of_rustflags) = (Vec::new(), Vec::new());

    // In a release build Cargo passes no flag for debug assertions or overflow checks, so rustc derives both from the
    // user's rustflags: `opt-level=0` enables the first, and the first enables the second.
    let has_assertions = own.switch("debug-assertions").or((own.value("opt-level") == Some("0")).then_some(true));
    let has_overflow_checks = own.switch("overflow-checks").or(has_assertions.filter(|&is_on| is_on));
    let checks: [(&str, Option<bool>, IsOn); 2] = [
        ("debug-assertions", has_assertions, |profile| profile.debug_assertions),
        ("overflow-checks", has_overflow_checks, |profile| profile.overflow_checks),
    ];
    for (name, by_rustflags, is_on) in checks {
        match by_rustflags {
            Some(true) => of_rustflags.push(name.to_owned()),
            Some(false) => {}
            None => of_profile.extend(where_it_is_on(builds, name, is_on)),
        }
    }
    match own.value("panic") {
        Some("unwind") => {}
        Some(strategy) => of_rustflags.push(format!("panic={strategy}")),
        None => of_profile.extend(workspace.release_profile_aborts().then(|| "panic = \"abort\"".to_owned())),
    }
    // The proof builds both programs with the user's `target-cpu` and `target-feature`, so it does not cover the code
    // that `cfg`s select on a judge without them.
    let of_judges_processor = judges.of_processor();
    of_rustflags.extend(own.of_processor().into_iter().filter(|option| !of_judges_processor.contains(option)));

    let sources = [("your profile's", of_profile), ("your rustflags'", of_rustflags)].into_iter();
    sources
        .filter(|(_, names)| !names.is_empty())
        .map(|(whose, names)| format!("{whose} {}", names.join(" and ")))
        .collect()
}

type IsOn = fn(&cargo_metadata::ArtifactProfile) -> bool;

/// Returns the name of a profile setting if it is on. If it is on only for dependencies, the text also names or counts
/// them.
fn where_it_is_on(builds: &Builds<'_>, setting: &str, is_on: IsOn) -> Option<String> {
    const MOST_NAMED: usize = 3;
    let crates = &builds.graph.crates;
    let has_it = |&id: &_| matches!(builds.artifact(id), Ok(Some(artifact)) if is_on(&artifact.profile));
    if has_it(&BINARY) {
        return Some(setting.to_owned());
    }
    let linked = builds.graph.libraries().filter(|&id| crates[id].supply != CrateSupply::Expanded);
    let names: Vec<String> = linked.filter(has_it).map(|id| format!("`{}`", crates[id].package.name)).collect();
    match names.len() {
        0 => None,
        1..=MOST_NAMED => Some(format!("{setting} for {}", listed(names))),
        count => Some(format!("{setting} for {count} packages")),
    }
}
