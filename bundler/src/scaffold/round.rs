//! Creates a package for each problem that `listen` receives. A problem that is received again only adds its new
//! samples.

use std::path::{Path, PathBuf};

use super::blueprint::PackageLayout;
use super::identity::{self, Likeness};
use super::package::{sample_files, samples_folder};
use super::template::Template;
use super::workspace::HostWorkspace;
use super::{ProblemSpec, Recipe, ScaffoldPlan, names, plan_in};
use crate::diagnostic::Result;
use crate::files;
use crate::platform::paths;
use crate::problem::case_files::{self, CaseFiles};
use crate::problem::cases::Case;
use crate::problem::comparison::{AnswerComparison, CompareMode};
use crate::problem::task::Task;
use crate::problem::value::Value;
use crate::project::{ArenaMetadata, nearest_manifest};

pub struct Round {
    /// The folder in which the problems' packages are created.
    pub folder: PathBuf,
    recipe: Recipe,
}

pub enum Arrival {
    New { plan: ScaffoldPlan, judge: Option<String> },
    Again { folder: PathBuf, new_samples: usize, notes: Vec<String> },
}

impl Round {
    /// Starts a session of `listen` that creates packages in the current folder, or beside the workspace member that
    /// contains it. The workspace and the template are checked now, so that an error that would fail every problem
    /// shows before the contest starts.
    pub fn here(recipe: Recipe) -> Result<Self> {
        let mut folder = std::env::current_dir()?;
        if let Some(manifest) = nearest_manifest(&folder)
            && !files::read_document(&manifest)?.contains_key("workspace")
            && let Some(package) = manifest.parent()
            && HostWorkspace::around(package)?.is_some()
        {
            folder = package.with_file_name("");
        }
        let round = Self { folder, recipe };
        Template::chosen(&round.recipe, &round.host()?)?;
        Ok(round)
    }

    /// Reads the enclosing workspace. It is read again for each problem, because the user may edit it during the round.
    fn host(&self) -> Result<HostWorkspace> {
        HostWorkspace::around(&self.folder.join("new-problem"))?
            .map_or_else(|| HostWorkspace::starting_at(&self.folder), Ok)
    }

    pub fn receive(&self, task: &Task) -> Result<Arrival> {
        let host = self.host()?;
        for folder in files::list(&self.folder) {
            if is_package_of(&folder, task, &host)? {
                return add_samples(folder, task);
            }
        }
        let mut folders = names::for_task(task).map(|name| self.folder.join(name));
        let folder = folders.find(|folder| folder.symlink_metadata().is_err()).unwrap_or_default();
        let judge = host.judge_of(task)?.map(|judge| judge.name);
        let plan = plan_in(host, PackageLayout::Member, &[folder], ProblemSpec::Program(task), &self.recipe)?;
        plan.write()?;
        Ok(Arrival::New { plan, judge })
    }
}

fn is_package_of(folder: &Path, task: &Task, host: &HostWorkspace) -> Result<bool> {
    let manifest = folder.join("Cargo.toml");
    let root_manifest = if host.manifest.exists() { &host.manifest } else { &manifest };
    let Ok(metadata) = ArenaMetadata::read(&manifest, root_manifest) else { return Ok(false) };
    let origin = (Some(task.title.as_str()).filter(|title| !title.is_empty()), task.url.as_deref());
    Ok(match identity::compare(origin, metadata.title_and_url(), &host.settings()?.judges)? {
        Likeness::Same => true,
        Likeness::Different => false,
        Likeness::Probable => saved_samples(folder, task).is_ok_and(|saved| {
            task.samples.iter().all(|sample| saved.iter().any(|case| is_same(&case.args[0], &sample.input)))
        }),
    })
}

fn saved_samples(folder: &Path, task: &Task) -> Result<Vec<Case>> {
    CaseFiles::list(&samples_folder(folder, task), None)?.cases().collect()
}

fn is_same(value: &Value, text: &str) -> bool {
    AnswerComparison { reading: Some(CompareMode::Lines), tolerance: None }.accepts(value, &Value::Text(text.into()))
}

/// Saves each received sample whose input is in no saved case. If a saved case has the input with a different answer,
/// it keeps that answer, and the user gets a note.
fn add_samples(folder: PathBuf, task: &Task) -> Result<Arrival> {
    let (cases, saved) = (samples_folder(&folder, task), saved_samples(&folder, task)?);
    let (mut plan, mut stems, mut new_samples) =
        (ScaffoldPlan::default(), case_files::unused_stems(&cases, "sample"), 0);
    for sample in &task.samples {
        let Some(case) = saved.iter().find(|case| is_same(&case.args[0], &sample.input)) else {
            plan.files.extend(sample_files(&cases.join(stems.next().unwrap_or_default()), sample));
            new_samples += 1;
            continue;
        };
        if !case.expected.as_ref().is_some_and(|answer| is_same(answer, &sample.output)) {
            plan.notes
                .push(format!("{} keeps its answer, which is not the statement's", paths::shown(&case.place.path)));
        }
    }
    plan.write()?;
    Ok(Arrival::Again { folder, new_samples, notes: plan.notes })
}
