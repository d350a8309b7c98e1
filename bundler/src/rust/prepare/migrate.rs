//! Moves a crate to a newer edition with rustc's own migration lints, as `cargo fix --edition` does, but on a copy.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cargo_metadata::diagnostic::{Applicability, Diagnostic as Message, DiagnosticSpan};
use serde::{Deserialize, Serialize};

use super::Builds;
use super::messages::{self, code_of};
use super::mirror::{Mirror, files_read};
use crate::cache::{self, Key, Watched};
use crate::diagnostic::{Place, Result, fault};
use crate::files;
use crate::rust::graph::{Owner, Supply};
use crate::rust::syntax::token::CrateId;
use crate::toolchain::Edition;

/// Fixes that overlap need another pass.
const MAX_PASSES: usize = 8;

/// These only warn in the next edition, and their fixes make the code longer.
const NOT_NEEDED: [&str; 3] = ["unsafe_op_in_unsafe_fn", "E0133", "static_mut_refs"];

/// rustc suggests a fix for these without vouching for it. It keeps the meaning, or else does not compile.
const TRUSTED: [&str; 4] = [
    "impl_trait_overcaptures",
    "never_type_fallback_flowing_into_unsafe",
    "dependency_on_unit_never_type_fallback",
    "bare_trait_objects",
];

/// Each of these reports a value that is dropped at another time in the next edition.
pub const DROP_ORDER_LINTS: [&str; 3] =
    ["tail_expr_drop_order", "if_let_rescope", "rust_2021_incompatible_closure_captures"];

#[derive(Default, Serialize, Deserialize)]
pub struct Migrated {
    /// The new text of each changed file, by its canonical path. Every line keeps its number.
    pub files: BTreeMap<PathBuf, String>,
    /// Where drop order may differ, and no rewrite keeps it.
    pub drop_order: Vec<Place>,
}

struct Replacement {
    file: PathBuf,
    bytes: Range<usize>,
    text: String,
}

pub fn migrate(builds: &Builds<'_>, id: CrateId, to: Edition) -> Result<Migrated> {
    let krate = &builds.graph.crates[id];
    if krate.edition >= to {
        return Ok(Migrated::default());
    }
    let script = builds.script(id)?;
    let generates_code = script.variables.iter().any(|(name, path)| name == "OUT_DIR" && has_rust_files(path.as_ref()));
    let key = Key::of((builds.portable_key(id), to, &script.cfgs, generates_code.then_some(&script.variables)));
    cache::record("migrated", key, || {
        let started = SystemTime::now();
        let read = |id: CrateId, assertions: &str| {
            let krate = &builds.graph.crates[id];
            let mut rustc = builds.checker(id, krate.edition)?;
            rustc.arg(assertions);
            files_read(rustc, krate.root_file(), &krate.label())
        };
        let mut originals = read(id, RELEASE)?;
        let mut profiles = vec![RELEASE];
        if originals.iter().any(|file| files::read_text(file).is_ok_and(|text| text.contains("debug_assertions")))
            && let Ok(more) = read(id, DEBUG)
        {
            originals.extend(more);
            profiles.push(DEBUG);
        }
        let mirror = Mirror::of(originals)?;
        let migrated = migrate_copy(builds, id, to, &mirror, &profiles)?;
        // A change in a dependency, such as a new `Drop`, can change what needs rewriting.
        let mut watched = mirror.originals;
        for dependency in builds.graph.closure(id).into_iter().filter(|&other| other != id) {
            let other = &builds.graph.crates[dependency];
            if other.owner != Owner::ThirdParty && other.supply != Supply::Expanded {
                watched.extend(read(dependency, RELEASE)?);
            }
        }
        Ok((migrated, Watched::since(started, watched)))
    })
}

const RELEASE: &str = "-Cdebug-assertions=off";
const DEBUG: &str = "-Cdebug-assertions=on";

fn has_rust_files(folder: &Path) -> bool {
    files::list(folder).iter().any(|file| file.is_dir() || file.extension().is_none_or(|extension| extension != "ll"))
}

fn migrate_copy(builds: &Builds<'_>, id: CrateId, to: Edition, mirror: &Mirror, profiles: &[&str]) -> Result<Migrated> {
    let krate = &builds.graph.crates[id];
    let mut migrated = Migrated::default();
    let steps = Edition::ALL.into_iter().filter(|&edition| (krate.edition..to).contains(&edition));
    for (from, &profile) in steps.flat_map(|from| profiles.iter().map(move |profile| (from, profile))) {
        let next = from.next().unwrap_or(to);
        for _ in 0..MAX_PASSES {
            let mut rustc = builds.checker(id, from)?;
            mirror.redirect(&mut rustc);
            rustc.args([
                profile,
                "--emit=metadata",
                "--force-warn",
                &format!("rust-{next}-compatibility"),
                "--out-dir",
            ]);
            let compiled = messages::compile(rustc.arg(mirror.folder()).arg(mirror.path_of(krate.root_file())))?;
            if !compiled.succeeded && profile == RELEASE {
                let errors = compiled.rendered_errors().replace(&*mirror.path_of("".as_ref()).to_string_lossy(), "/");
                return Err(if from == krate.edition && migrated.files.is_empty() {
                    fault!("`{}` does not compile", krate.label()).detail(&errors)
                } else {
                    fault!("cannot move `{}` from edition {} to {to}", krate.label(), krate.edition)
                        .detail(&errors)
                        .help(format!("try `--edition {}`", krate.edition))
                });
            }
            let fixes: Vec<_> = compiled.messages.iter().filter_map(|message| fix_for(message, mirror)).collect();
            if fixes.is_empty() {
                let unfixed = compiled.messages.iter().filter(|message| DROP_ORDER_LINTS.contains(&code_of(message)));
                let spans = unfixed.filter_map(|message| messages::trail(message, mirror.folder()).next());
                let places = spans.filter_map(|span| {
                    Some(Place::line(mirror.original_of(span.file_name.as_ref())?, span.line_start))
                });
                migrated.drop_order.extend(places);
                break;
            }
            for (copy, text) in apply(fixes)? {
                fs_err::write(&copy, &text)?;
                if let Some(original) = mirror.original_of(&copy) {
                    migrated.files.insert(fs_err::canonicalize(original)?, files::to_text(text.as_bytes(), "")?);
                }
            }
        }
    }
    Ok(migrated)
}

/// The replacements of a message's first safe suggestion, which must be made all together.
fn fix_for(message: &Message, mirror: &Mirror) -> Option<Vec<Replacement>> {
    let lint = code_of(message);
    let is_safe = |applicability: &Option<Applicability>| match applicability {
        Some(Applicability::MachineApplicable) => true,
        Some(Applicability::MaybeIncorrect) => TRUSTED.contains(&lint),
        _ => false,
    };
    let replacement = |span: &DiagnosticSpan| {
        let file = path_clean::clean(&span.file_name);
        (is_safe(&span.suggestion_applicability) && file.starts_with(mirror.folder())).then_some(())?;
        Some(Replacement {
            file,
            bytes: span.byte_start as usize..span.byte_end as usize,
            text: span.suggested_replacement.clone()?,
        })
    };
    let mut suggestions =
        message.children.iter().filter(|child| !child.spans.is_empty() && !NOT_NEEDED.contains(&lint));
    suggestions.find_map(|suggestion| suggestion.spans.iter().map(replacement).collect())
}

/// The new text of each file. A fix that touches an earlier one waits for the next pass.
fn apply(fixes: Vec<Vec<Replacement>>) -> Result<BTreeMap<PathBuf, String>> {
    let mut chosen: Vec<Replacement> = Vec::new();
    for fix in fixes {
        let touches = |a: &Replacement, b: &Replacement| {
            a.bytes.start <= b.bytes.end && b.bytes.start <= a.bytes.end && a.file == b.file
        };
        if !fix.iter().any(|new| chosen.iter().any(|old| touches(new, old))) {
            chosen.extend(fix);
        }
    }
    chosen.sort_by_key(|replacement| (replacement.bytes.start, replacement.bytes.end));
    let mut texts: BTreeMap<PathBuf, String> = BTreeMap::new();
    for Replacement { file, bytes, text } in chosen.into_iter().rev() {
        if !texts.contains_key(&file) {
            texts.insert(file.clone(), fs_err::read_to_string(&file)?);
        }
        if let Some(content) = texts.get_mut(&file)
            && let Some(old) = content.get(bytes.clone())
        {
            let fitted = on_as_many_lines(&text, old);
            content.replace_range(bytes, &fitted);
        }
    }
    Ok(texts)
}

/// Keeps later lines at their numbers, so that errors still point into the original file.
fn on_as_many_lines(new: &str, old: &str) -> String {
    let (have, want) = (new.matches('\n').count(), old.matches('\n').count());
    if have <= want {
        format!("{new}{}", "\n".repeat(want - have))
    } else if new.contains("//") || new.contains('"') {
        new.to_owned()
    } else {
        new.replacen('\n', " ", have - want)
    }
}
