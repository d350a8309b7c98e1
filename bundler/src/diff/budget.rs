//! Shares a search's time and its number of cases among the kinds of generated input.

use std::time::{Duration, Instant};

pub const DEFAULT_TIME: Duration = Duration::from_millis(1500);

/// The limits on cases and time at which the search stops trying one kind of input.
#[derive(Clone, Copy)]
pub struct Quota {
    pub cases: usize,
    /// The number of cases that are run even after the deadline, however slow the programs are.
    pub least: usize,
    pub deadline: Option<Instant>,
    /// A later deadline for programs that have nearly reached `NEARLY_THERE.end` cases, so that fast programs reach
    /// that number on a busy machine too.
    pub grace: Option<Instant>,
}

impl Quota {
    const USUAL_LEAST: usize = 3;

    /// While the number of finished cases is in this range, the later `grace` deadline applies.
    const NEARLY_THERE: std::ops::Range<usize> = 20_000..100_000;

    pub fn time_left(self, done: usize) -> Option<Duration> {
        let deadline = self.grace.filter(|_| Self::NEARLY_THERE.contains(&done)).or(self.deadline);
        deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    pub fn is_met(self, done: usize) -> bool {
        done >= self.cases || (done >= self.least && self.time_left(done) == Some(Duration::ZERO))
    }

    /// Returns a quota with half of the cases, and half of the time that is left.
    pub fn half(self) -> Self {
        let deadline = self.time_left(0).map(|left| Instant::now() + left / 2);
        Self { cases: self.cases / 2, deadline, grace: None, ..self }
    }

    /// Returns the quota with its deadline put back by `time`. The extension is capped, to keep the search finite.
    pub fn extended(self, time: Duration) -> Self {
        Self { deadline: self.deadline.map(|deadline| deadline + time.min(DEFAULT_TIME * 2)), ..self }
    }

    /// Returns the quota that is left after `done` cases have run.
    pub fn after(self, done: usize) -> Self {
        Self { cases: self.cases.saturating_sub(done), ..self }
    }
}

/// How far a kind of input may exceed its share of the search's time.
#[derive(Clone, Copy)]
pub enum Overdraft {
    None,
    /// The kind may take up to half of the search's time, while its count of cases is in `Quota::NEARLY_THERE`.
    Grace,
    /// The kind may take as long as the whole search. This is for a short list of cases that each matter, and only a
    /// slow program needs it.
    Whole,
}

/// The limits on a search's time and on its number of cases. The search ends at whichever comes first.
#[derive(Clone, Copy)]
pub struct Budget {
    pub time: Option<Duration>,
    pub cases: Option<usize>,
}

/// Divides a search's budget by weight among the kinds of input, which run one after another.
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

    /// Returns the next kind's quota: its weighted part of what is left after `done` cases, so that what one kind
    /// leaves unused goes to the later ones. Its time never shrinks because an earlier kind ran late.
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
