//! How the time and the cases of a search are shared among the kinds of input.

use std::time::{Duration, Instant};

pub const DEFAULT_TIME: Duration = Duration::from_millis(1500);

/// When to stop one kind of input.
#[derive(Clone, Copy)]
pub struct Quota {
    pub cases: usize,
    /// How many cases it gets, however slow the programs are.
    pub least: usize,
    pub deadline: Option<Instant>,
    /// A later deadline for fast programs, so that a busy machine does not change how far they get.
    pub grace: Option<Instant>,
}

impl Quota {
    const USUAL_LEAST: usize = 3;

    /// The counts of cases that earn the grace.
    const NEARLY_THERE: std::ops::Range<usize> = 20_000..100_000;

    pub fn time_left(self, done: usize) -> Option<Duration> {
        let deadline = self.grace.filter(|_| Self::NEARLY_THERE.contains(&done)).or(self.deadline);
        deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    pub fn is_met(self, done: usize) -> bool {
        done >= self.cases || (done >= self.least && self.time_left(done) == Some(Duration::ZERO))
    }

    /// The first half of it, from now.
    pub fn half(self) -> Self {
        let deadline = self.time_left(0).map(|left| Instant::now() + left / 2);
        Self { cases: self.cases / 2, deadline, grace: None, ..self }
    }

    /// By `time`, up to a limit that keeps the search finite.
    pub fn extended(self, time: Duration) -> Self {
        Self { deadline: self.deadline.map(|deadline| deadline + time.min(DEFAULT_TIME * 2)), ..self }
    }

    /// What is left of it after `done` cases.
    pub fn after(self, done: usize) -> Self {
        Self { cases: self.cases.saturating_sub(done), ..self }
    }
}

/// What a kind of input may take beyond its share of the time.
#[derive(Clone, Copy)]
pub enum Overdraft {
    None,
    /// Up to half of the whole, if it is near to a round number of cases.
    Grace,
    /// As much as the whole. This is for a short list of cases that each matter, and only a slow program needs it.
    Whole,
}

/// The search ends at whichever limit comes first.
#[derive(Clone, Copy)]
pub struct Budget {
    pub time: Option<Duration>,
    pub cases: Option<usize>,
}

/// A budget that is being spent by kinds of input in turn.
pub struct Shares {
    budget: Budget,
    started: Instant,
    all_weights: u32,
    weights_left: u32,
}

impl Shares {
    pub fn new(budget: Budget, all_weights: u32) -> Self {
        Self { budget, started: Instant::now(), all_weights, weights_left: all_weights }
    }

    /// The next kind's part of what is left after `done` cases, so what one kind leaves over goes to those after it.
    /// Its part of the time never shrinks because an earlier kind ran late.
    pub fn next(&mut self, weight: u32, overdraft: Overdraft, done: usize) -> Quota {
        let (now, among) = (Instant::now(), self.weights_left);
        self.weights_left -= weight;
        let cases_left = self.budget.cases.map(|cases| cases.saturating_sub(done) as u128);
        let cases = cases_left.map_or(usize::MAX, |left| (left * u128::from(weight)).div_ceil(among.into()) as usize);
        let untimed = Quota { cases, least: Quota::USUAL_LEAST, deadline: None, grace: None };
        let Some(whole) = self.budget.time else { return untimed };
        let left = whole.saturating_sub(now - self.started);
        let share = (left * weight / among).max(whole * weight / self.all_weights);
        match overdraft {
            Overdraft::None => Quota { deadline: Some(now + share), ..untimed },
            Overdraft::Grace => {
                Quota { deadline: Some(now + share), grace: Some(now + share.max(whole / 2)), ..untimed }
            }
            Overdraft::Whole => Quota { deadline: Some(now + whole), ..untimed },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cases_that_one_kind_leaves_go_to_the_others() {
        let mut shares = Shares::new(Budget { time: None, cases: Some(100) }, 4);
        assert_eq!([0, 10].map(|done| shares.next(2, Overdraft::None, done).cases), [50, 90]);
    }

    #[test]
    fn a_kind_keeps_its_time_after_another_has_used_the_whole_budget() {
        let whole = Duration::from_secs(4);
        let mut shares = Shares::new(Budget { time: Some(whole), cases: None }, 4);
        let before = Instant::now();
        shares.started = before - whole;
        assert!(shares.next(1, Overdraft::None, 0).deadline.unwrap() >= before + whole / 4);
    }
}
