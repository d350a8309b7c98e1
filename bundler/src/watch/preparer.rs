//! Compiles in the background what a new problem's first save will need, while the user reads its statement.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::time::{Duration, Instant};

use super::run::{PackRun, RunPurpose};
use super::survey::{WatchScope, WatchedProblem, WorkspaceSurvey};

/// How long to wait after the latest problem's arrival before building. A contest's problems arrive one after another,
/// and each changes the workspace, which would make an earlier build stale.
const SETTLING: Duration = Duration::from_millis(300);

/// A queue of new problems to build ahead of time. It builds one at a time, and prints nothing.
pub struct Preparer {
    known: Vec<WatchedProblem>,
    /// The problems still to be built. The first one's build may be running.
    waiting: VecDeque<WatchedProblem>,
    run: Option<PackRun>,
    last_arrival: Instant,
}

impl Preparer {
    /// Creates a preparer that scans the workspace itself, for `listen` without `--watch`, where no watcher does so.
    pub fn for_round() -> Self {
        Self::knowing(&WorkspaceSurvey::take(&WatchScope::Round).unwrap_or_default())
    }

    pub fn look_at_round(&mut self) {
        self.notice(&WorkspaceSurvey::take(&WatchScope::Round).unwrap_or_default());
    }

    /// Creates a preparer that will not build the problems already in `survey`, since there may be hundreds.
    pub(super) fn knowing(survey: &WorkspaceSurvey) -> Self {
        let known = survey.problems.iter().map(|(choice, _)| choice.clone()).collect();
        Self { known, waiting: VecDeque::new(), run: None, last_arrival: Instant::now() }
    }

    pub(super) fn notice(&mut self, survey: &WorkspaceSurvey) {
        for (choice, _) in &survey.problems {
            if !self.known.contains(choice) {
                self.known.push(choice.clone());
                self.add(choice.clone());
            }
        }
    }

    pub(super) fn add(&mut self, choice: WatchedProblem) {
        self.waiting.push_back(choice);
        self.last_arrival = Instant::now();
    }

    /// Starts the next problem's build if none is running. `flags` returns the command-line flags of `pack` for a
    /// problem.
    pub fn step(&mut self, flags: &dyn Fn(&WatchedProblem) -> Vec<OsString>) {
        if let Some(run) = &mut self.run {
            if matches!(run.status(), Ok(None)) {
                return;
            }
            self.run = None;
            self.waiting.pop_front();
        }
        if let Some(next) = self.waiting.front().filter(|_| self.last_arrival.elapsed() > SETTLING) {
            self.run = PackRun::start(&flags(next), RunPurpose::Prepare).ok();
            if self.run.is_none() {
                self.waiting.pop_front();
            }
        }
    }

    /// Kills the background build, to leave the processors to a run that is timed. The next `step` starts that build
    /// again.
    pub(super) fn pause(&mut self) {
        self.run = None;
    }
}
