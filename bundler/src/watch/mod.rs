//! Runs `pack` again whenever a file that it read is saved.

mod manifest_snapshot;
mod preparer;
mod run;
mod stamps;
mod survey;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use manifest_snapshot::ManifestSnapshot;
pub use preparer::Preparer;
pub use run::{PREPARE_FLAG, RUN_FLAG, enter_run, note_copy, remarks_file};
use run::{PackRun, RunPurpose, RunRecord};
use stamps::Stamps;
use survey::WorkspaceSurvey;
pub use survey::{WatchScope, WatchedProblem};

use crate::diagnostic::{Diagnostic, Result};
use crate::host::cache;
use crate::process;

/// The shortest pause between two polls of the watched files. With many files the pause is longer, so that polling
/// takes at most a tenth of a core.
const SHORTEST_PAUSE: Duration = Duration::from_millis(15);
/// How long to wait after a change before polling once more, because an editor may save a file in several steps.
const SETTLING: Duration = Duration::from_millis(5);
/// How long to wait before running `cargo metadata` again on a workspace that Cargo could not read.
const RETRY: Duration = Duration::from_millis(500);

/// An event of the watch loop, for the command line to report to the user.
pub enum WatchEvent<'a> {
    /// A run of `pack` is starting for a problem. Carries one of the saved files that caused it, except on the first
    /// run.
    Starting(&'a WatchedProblem, Option<&'a PathBuf>),
    /// A run was killed because a newer save made it stale.
    Dropped,
    Ended {
        problem: &'a WatchedProblem,
        /// The run's exit status, if it was not killed.
        status: Option<i32>,
        last_copied: Option<&'a Copied>,
    },
    Failed(&'a Diagnostic),
}

/// The submission file that a run has put on the clipboard, and its problem.
pub struct Copied {
    pub problem: WatchedProblem,
    pub file: String,
}

pub struct Watcher<'a> {
    scope: WatchScope,
    /// Returns the command-line flags with which to run `pack` for a problem.
    flags: &'a dyn Fn(&WatchedProblem) -> Vec<OsString>,
    notify: &'a dyn Fn(WatchEvent<'_>),
    survey: WorkspaceSurvey,
    /// When to scan the workspace for problems again, if the last scan is out of date.
    survey_due: Option<Instant>,
    /// The manifests and folders in which a change may add a problem or a source file.
    layout: Stamps,
    /// The files of every watched problem that belong to that problem alone.
    own_files: Stamps,
    /// The files that the runs of the current problem have read.
    read: Stamps,
    /// The workspace's root manifest as it was when the last run began.
    root_manifest: Option<ManifestSnapshot>,
    current: Option<WatchedProblem>,
    run: Option<PackRun>,
    preparer: Preparer,
    last_copied: Option<Copied>,
    /// The list of notes and warnings that earlier runs have printed. The watcher only passes it from run to run.
    remarks: Vec<u8>,
    cache: PathBuf,
}

impl<'a> Watcher<'a> {
    pub fn start(
        scope: WatchScope,
        flags: &'a dyn Fn(&WatchedProblem) -> Vec<OsString>,
        notify: &'a dyn Fn(WatchEvent<'_>),
    ) -> Result<Self> {
        process::catch_interrupts()?;
        let mut watcher = Self {
            scope,
            flags,
            notify,
            survey: WorkspaceSurvey::default(),
            survey_due: None,
            layout: Stamps::default(),
            own_files: Stamps::default(),
            read: Stamps::default(),
            root_manifest: None,
            current: None,
            run: None,
            preparer: Preparer::knowing(&WorkspaceSurvey::default()),
            last_copied: None,
            remarks: Vec::new(),
            cache: cache::root()?,
        };
        if let (Err(error), WatchScope::Selected(_)) = (watcher.take_survey(), &watcher.scope) {
            return Err(error);
        }
        watcher.preparer = Preparer::knowing(&watcher.survey);
        if let Some(first) = watcher.survey.saved_last(|path| path.is_file()).cloned() {
            watcher.preparer.add(first.clone());
            watcher.begin(first, None);
        }
        Ok(watcher)
    }

    /// Polls the files once, starts or kills a run as needed, and returns how long to pause before the next poll.
    pub fn step(&mut self) -> Result<Duration> {
        self.follow_run()?;
        let started = Instant::now();
        let mut saved = self.saved();
        if !self.layout.changed().is_empty() {
            self.survey_due = Some(started);
        }
        let pause = SHORTEST_PAUSE.max(started.elapsed() * 9);
        if !saved.is_empty() {
            if self.run.is_some() {
                self.end_run();
                (self.notify)(WatchEvent::Dropped);
            }
            std::thread::sleep(SETTLING);
            saved.extend(self.saved());
        }
        if self.survey_due.is_some_and(|due| due <= Instant::now()) {
            // If the workspace cannot be read, the last scan stays in use, and `pack` will report the error.
            let _ = self.take_survey();
        }
        if !saved.is_empty()
            && let Some(chosen) = self.survey.saved_last(|path| saved.contains(path)).or(self.current.as_ref())
        {
            self.begin(chosen.clone(), saved.iter().find(|path| path.is_file()).or(saved.first()));
        }
        if self.run.is_none() {
            self.preparer.step(self.flags);
        }
        Ok(pause)
    }

    /// Scans the workspace for problems at once. Call it after creating a problem, so that its first save is not
    /// missed.
    pub fn look_for_problems(&mut self) {
        let _ = self.take_survey();
    }

    fn saved(&mut self) -> Vec<PathBuf> {
        let mut saved = [self.own_files.changed(), self.read.changed()].concat();
        if let Some(root_manifest) = &self.root_manifest {
            saved.retain(|path| !root_manifest.has_only_grown(path));
        }
        saved
    }

    fn take_survey(&mut self) -> Result<()> {
        self.survey_due = Some(Instant::now() + RETRY);
        self.survey = WorkspaceSurvey::take(&self.scope)?;
        self.survey_due = None;
        self.preparer.notice(&self.survey);
        self.layout.track_only(&self.survey.layout);
        self.own_files.track_only(self.survey.problems.iter().flat_map(|(_, files)| files));
        Ok(())
    }

    fn begin(&mut self, choice: WatchedProblem, cause: Option<&PathBuf>) {
        if self.current.as_ref() != Some(&choice) {
            self.read = Stamps::default();
        }
        self.root_manifest = ManifestSnapshot::read(&self.survey.root.join("Cargo.toml"));
        (self.notify)(WatchEvent::Starting(&choice, cause));
        self.preparer.pause();
        let started = PackRun::start(&(self.flags)(&choice), RunPurpose::Pack(&self.remarks));
        self.run = started.inspect_err(|error| (self.notify)(WatchEvent::Failed(error))).ok();
        self.current = Some(choice);
    }

    fn follow_run(&mut self) -> Result<()> {
        let Some(run) = &mut self.run else { return Ok(()) };
        let status = run.status()?;
        if !run.has_read_more() && status.is_none() {
            return Ok(());
        }
        let mut reads = run.reads();
        reads.retain(|(path, _)| !self.survey.is_made_by_cargo(path) && !path.starts_with(&self.cache));
        for (path, stamp) in &reads {
            self.read.track(path.clone(), *stamp);
        }
        let Some(status) = status else { return Ok(()) };
        // Files that the run did not read are no longer watched, but only if it succeeded: a failed run may have
        // stopped before reading them all.
        if status.success() {
            self.read.track_only(reads.iter().map(|(path, _)| path));
        }
        self.end_run();
        if let Some(problem) = &self.current {
            (self.notify)(WatchEvent::Ended { problem, status: status.code(), last_copied: self.last_copied.as_ref() });
        }
        Ok(())
    }

    /// Stops the current run, and collects its notes and what it copied. Even a run that is killed may already have
    /// written to the clipboard.
    fn end_run(&mut self) {
        let Some(RunRecord { copied, remarks }) = self.run.take().map(PackRun::end) else { return };
        self.remarks = remarks;
        if let Some((problem, file)) = self.current.clone().zip(copied) {
            self.last_copied = Some(Copied { problem, file });
        }
    }
}
