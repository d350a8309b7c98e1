//! Shows the progress of a test run: a bar on a terminal, and otherwise one plain line for each kind of input.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{remarks, terminal};
use crate::diff::{Progress, Workload};
use crate::text::wording::counted;

const STEPS: f64 = 1000.0;

pub struct ProgressDisplay {
    bar: Option<ProgressBar>,
    started: Instant,
    time: Option<Duration>,
    cases: Option<usize>,
}

impl ProgressDisplay {
    pub fn new(workload: &Workload) -> Self {
        let (time, cases) =
            if let Workload::Search { budget, .. } = workload { (budget.time, budget.cases) } else { (None, None) };
        let style = ProgressStyle::with_template("{prefix:>10} [{bar:30}] {msg}")
            .expect("a valid template")
            .progress_chars("=> ");
        let bar = std::io::stderr()
            .is_terminal()
            .then(|| ProgressBar::new(STEPS as u64).with_style(style).with_finish(ProgressFinish::AndClear));
        Self { bar, started: Instant::now(), time, cases }
    }
}

impl Progress for ProgressDisplay {
    fn begin(&self, kind: &'static str) {
        match &self.bar {
            Some(bar) => bar.set_prefix(kind),
            None if remarks::are_remembered() => {}
            None => terminal::eprintln(format_args!("Running: {kind}")),
        }
    }

    fn count(&self, done: usize) {
        let Some(bar) = &self.bar else { return };
        let by_time = self.time.map_or(0.0, |time| self.started.elapsed().div_duration_f64(time));
        bar.set_position((by_time.max(self.cases.map_or(0.0, |cases| done as f64 / cases as f64)) * STEPS) as u64);
        bar.set_message(counted(done, "case"));
    }
}

pub struct Silent;

impl Progress for Silent {
    fn begin(&self, _: &'static str) {}

    fn count(&self, _: usize) {}
}
