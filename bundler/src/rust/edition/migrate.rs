//! Moves a crate to a newer edition with rustc's own migration lints, as `cargo fix --edition` does, but on a copy.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::fixes::{self, fix_for};
use super::lints::DROP_ORDER_LINTS;
use super::{fragments, panics};
use crate::diagnostic::{Result, SourceLocation, fault};
use crate::files;
use crate::host::cache::{self, Key, Watched};
use crate::host::toolchain::Edition;
use crate::platform::paths;
use crate::rust::compiler::builds::Builds;
use crate::rust::compiler::graph::{CrateOwner, CrateSupply};
use crate::rust::compiler::messages::{self, RustcOutput, code_of};
use crate::rust::compiler::mirror::{Mirror, files_read};
use crate::rust::context::CrateId;

/// The limit on rounds of fixing for one edition. Of two fixes that overlap, the second has to wait for the next round.
const MAX_PASSES: usize = 8;

/// The flags that switch debug assertions off and on. rustc's lints see only the code that `cfg` enables, so a crate
/// that mentions `debug_assertions` is migrated under both.
const RELEASE: &str = "-Cdebug-assertions=off";
const DEBUG: &str = "-Cdebug-assertions=on";

#[derive(Default, Serialize, Deserialize)]
pub struct Migrated {
    /// The new text of each changed file, by its canonical path. Every line keeps its number.
    pub files: BTreeMap<PathBuf, String>,
    /// The places where the new edition may change the order of drops, and no fix preserves it.
    pub drop_order: Vec<SourceLocation>,
}

impl Migrated {
    fn save(&mut self, mirror: &Mirror, copy: &Path, text: &str) -> Result<()> {
        fs_err::write(copy, text)?;
        if let Some(original) = mirror.original_of(copy) {
            self.files.insert(paths::canonical(original)?, files::to_text(text.as_bytes(), "")?);
        }
        Ok(())
    }
}

pub fn migrate(builds: &Builds<'_>, id: CrateId, to: Edition) -> Result<Migrated> {
    let krate = &builds.graph.crates[id];
    if krate.edition >= to {
        return Ok(Migrated::default());
    }
    let script = builds.script(id)?;
    // `OUT_DIR` differs between projects, so it is part of the cache key only if the crate may include code from it.
    let matters = |(name, value): &&(String, String)| name != "OUT_DIR" || may_hold_code(value.as_ref());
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
        // A change in a dependency, such as a new `Drop` impl, can change what needs rewriting. So the cached migration
        // also depends on the files of the user's own dependencies.
        let mut watched = mirror.originals;
        for dependency in builds.graph.closure(id).into_iter().filter(|&other| other != id) {
            let other = &builds.graph.crates[dependency];
            if other.owner != CrateOwner::ThirdParty && other.supply != CrateSupply::Expanded {
                watched.extend(read(dependency, RELEASE)?);
            }
        }
        Ok((migrated, Watched::since(started, watched)))
    })
}

fn may_hold_code(folder: &Path) -> bool {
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
                migrated.drop_order.extend(drop_order_warnings(&compiled, mirror));
                break;
            }
            for (copy, text) in fixes::apply(fixes)? {
                migrated.save(mirror, &copy, &text)?;
            }
        }
    }
    for text in migrated.files.values_mut() {
        *text = panics::escape_marked(text);
    }
    Ok(migrated)
}

/// Returns the lines of the original files at which rustc warns that the order of drops changes.
fn drop_order_warnings(compiled: &RustcOutput, mirror: &Mirror) -> Vec<SourceLocation> {
    let warnings = compiled.messages.iter().filter(|message| DROP_ORDER_LINTS.contains(&code_of(message)));
    let place = |message| {
        let span = messages::trail(message).find(|span| Path::new(&span.file_name).starts_with(mirror.folder()))?;
        Some(SourceLocation::line(mirror.original_of(span.file_name.as_ref())?, span.line_start))
    };
    warnings.filter_map(place).collect()
}
