//! Moves a crate to a newer edition with rustc's own migration lints, as `cargo fix --edition` does, but on a copy.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cargo_metadata::diagnostic::{Applicability, Diagnostic as Message, DiagnosticSpan};
use rustfix::{CodeFix, LinePosition, LineRange, Replacement, Snippet, Solution};
use serde::{Deserialize, Serialize};

use super::lints::DROP_ORDER_LINTS;
use super::{fragments, panics};
use crate::cache::{self, Key, Watched};
use crate::diagnostic::{Place, Result, fault};
use crate::files;
use crate::rust::compiler::builds::Builds;
use crate::rust::compiler::graph::{Owner, Supply};
use crate::rust::compiler::messages::{self, code_of};
use crate::rust::compiler::mirror::{Mirror, files_read};
use crate::rust::context::CrateId;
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

#[derive(Default, Serialize, Deserialize)]
pub struct Migrated {
    /// The new text of each changed file, by its canonical path. Every line keeps its number.
    pub files: BTreeMap<PathBuf, String>,
    /// Where drop order may differ, and no rewrite keeps it.
    pub drop_order: Vec<Place>,
}

impl Migrated {
    fn save(&mut self, mirror: &Mirror, copy: &Path, text: &str) -> Result<()> {
        fs_err::write(copy, text)?;
        if let Some(original) = mirror.original_of(copy) {
            self.files.insert(fs_err::canonicalize(original)?, files::to_text(text.as_bytes(), "")?);
        }
        Ok(())
    }
}

/// Replacements in one file of the mirror, which must be made all together.
struct Fix {
    file: PathBuf,
    replacements: Vec<Replacement>,
}

pub fn migrate(builds: &Builds<'_>, id: CrateId, to: Edition) -> Result<Migrated> {
    let krate = &builds.graph.crates[id];
    if krate.edition >= to {
        return Ok(Migrated::default());
    }
    let script = builds.script(id)?;
    // OUT_DIR differs from project to project, and matters only if code is read from it.
    let matters = |(name, value): &&(String, String)| name != "OUT_DIR" || has_rust_files(value.as_ref());
    let variables: Vec<_> = script.variables.iter().filter(matters).collect();
    let key = Key::of((builds.portable_key(id), to, &script.cfgs, variables));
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
        for original in
            mirror.originals.iter().filter(|file| file.extension().is_some_and(|extension| extension == "rs"))
        {
            let (copy, start) = (mirror.path_of(original), builds.graph.start_of(original, id));
            if let Some(text) =
                fs_err::read_to_string(&copy).ok().and_then(|text| fragments::spell_out(&text, start, next))
            {
                migrated.save(mirror, &copy, &text)?;
            }
        }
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
                let spans = unfixed.filter_map(|message| {
                    messages::trail(message).find(|span| Path::new(&span.file_name).starts_with(mirror.folder()))
                });
                let places = spans.filter_map(|span| {
                    Some(Place::line(mirror.original_of(span.file_name.as_ref())?, span.line_start))
                });
                migrated.drop_order.extend(places);
                break;
            }
            for (copy, text) in apply(fixes)? {
                migrated.save(mirror, &copy, &text)?;
            }
        }
    }
    for text in migrated.files.values_mut() {
        *text = panics::escape_marked(text);
    }
    Ok(migrated)
}

/// A message's first safe suggestion.
fn fix_for(message: &Message, mirror: &Mirror) -> Option<Fix> {
    let lint = code_of(message);
    if NOT_NEEDED.contains(&lint) {
        return None;
    }
    let is_safe = |span: &DiagnosticSpan| match span.suggestion_applicability {
        Some(Applicability::MachineApplicable) => true,
        Some(Applicability::MaybeIncorrect) => TRUSTED.contains(&lint),
        _ => false,
    };
    message.children.iter().find_map(|suggestion| {
        let file_name = &suggestion.spans.first()?.file_name;
        let file = path_clean::clean(file_name);
        let is_usable = file.starts_with(mirror.folder())
            && suggestion.spans.iter().all(|span| is_safe(span) && span.file_name == *file_name);
        let mut replacements: Vec<_> = suggestion.spans.iter().map(replacement).collect::<Option<_>>()?;
        if let ("non_fmt_panics", [only]) = (lint, &mut replacements[..]) {
            panics::mark(&mut only.replacement);
        }
        is_usable.then_some(Fix { file, replacements })
    })
}

fn replacement(span: &DiagnosticSpan) -> Option<Replacement> {
    let line_range = LineRange {
        start: LinePosition { line: span.line_start, column: span.column_start },
        end: LinePosition { line: span.line_end, column: span.column_end },
    };
    let range = span.byte_start as usize..span.byte_end as usize;
    Some(Replacement {
        replacement: with_line_ends(span.suggested_replacement.as_ref()?, span.line_end - span.line_start),
        snippet: Snippet { file_name: span.file_name.clone(), line_range, range },
    })
}

/// The new text of each file.
fn apply(fixes: Vec<Fix>) -> Result<BTreeMap<PathBuf, String>> {
    let mut fixed: BTreeMap<PathBuf, CodeFix> = BTreeMap::new();
    for Fix { file, replacements } in fixes {
        let code = match fixed.entry(file) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let text = fs_err::read_to_string(new.key())?;
                new.insert(CodeFix::new(&text))
            }
        };
        // A fix that overlaps an earlier one is suggested again in the next pass.
        let _ = code.apply_solution(&Solution { message: String::new(), replacements });
    }
    let finished = |(file, code): (PathBuf, CodeFix)| Ok((file, code.finish().map_err(|error| fault!("{error}"))?));
    fixed.into_iter().map(finished).collect()
}

/// Keeps later lines at their numbers, so that errors still point into the original file.
fn with_line_ends(new: &str, want: usize) -> String {
    let have = new.matches('\n').count();
    if have <= want {
        format!("{new}{}", "\n".repeat(want - have))
    } else if new.contains("//") || new.contains('"') {
        new.to_owned()
    } else {
        new.replacen('\n', " ", have - want)
    }
}
