//! Builds what a problem's first save will need, while its statement is being read.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::time::{Duration, Instant};

use super::run::{Purpose, Run};
use super::survey::{Choice, Scope, Survey};

/// A contest's problems arrive one after another, and each changes the workspace.
const SETTLING: Duration = Duration::from_millis(300);

/// It prepares one problem at a time, in silence.
pub struct Preparer {
    known: Vec<Choice>,
    /// The first may be under way.
    waiting: VecDeque<Choice>,
    run: Option<Run>,
    last_arrival: Instant,
}

impl Preparer {
    /// For `listen` alone, which has no survey of its own.
    pub fn for_round() -> Self {
        Self::knowing(&Survey::take(&Scope::Round).unwrap_or_default())
    }

    pub fn look_at_round(&mut self) {
        self.notice(&Survey::take(&Scope::Round).unwrap_or_default());
    }

    /// The problems that are there already may be hundreds, and are left alone.
    pub(super) fn knowing(survey: &Survey) -> Self {
        let known = survey.problems.iter().map(|(choice, _)| choice.clone()).collect();
        Self { known, waiting: VecDeque::new(), run: None, last_arrival: Instant::now() }
    }

    pub(super) fn notice(&mut self, survey: &Survey) {
        for (choice, _) in &survey.problems {
            if !self.known.contains(choice) {
                self.known.push(choice.clone());
                self.add(choice.clone());
            }
        }
    }

    pub(super) fn add(&mut self, choice: Choice) {
        self.waiting.push_back(choice);
        self.last_arrival = Instant::now();
    }

    /// `flags` are those of `pack` for a problem.
    pub fn step(&mut self, flags: &dyn Fn(&Choice) -> Vec<OsString>) {
        if let Some(run) = &mut self.run {
            if matches!(run.status(), Ok(None)) {
                return;
            }
            self.run = None;
            self.waiting.pop_front();
        }
        if let Some(next) = self.waiting.front().filter(|_| self.last_arrival.elapsed() > SETTLING) {
            self.run = Run::start(&flags(next), Purpose::Prepare).ok();
            if self.run.is_none() {
                self.waiting.pop_front();
            }
        }
    }

    /// Leaves the processors to a run that is timed. The next step starts that problem again.
    pub(super) fn pause(&mut self) {
        self.run = None;
    }
}
