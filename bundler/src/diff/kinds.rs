//! The kinds of generated input, and each kind's weight in the search's budget.

use super::budget::Overdraft;
use super::helper::{HelperCommand, HelperRole};
use super::inputs::Random;
use super::oracle::ReferenceUse;
use super::verdict::Referee;
use crate::problem::constraints::Constraints;

#[derive(Clone, Copy)]
pub enum InputKind<'a> {
    Small(&'a Constraints),
    /// Random inputs of a few elements, for problems on standard input. Those take a process for each input, so the
    /// exhaustive enumeration does not get far.
    Short(&'a Constraints),
    Limits(&'a Constraints),
    /// Random inputs for a class, each run in a fresh process instead of a batch.
    Fresh(&'a Constraints),
    /// Random inputs that are small enough for the reference solution to answer.
    ForReference(&'a Constraints),
    Extremes(&'a Constraints),
    Edits(&'a Constraints),
    Random(&'a Constraints),
    Generated(&'a HelperCommand, ReferenceUse),
}

impl InputKind<'_> {
    /// Returns the kind's name in reports, and its weight in the search's budget.
    pub fn describe(self) -> (&'static str, u32) {
        match self {
            Self::Small(constraints) => ("small", if constraints.layout.is_some() { 3 } else { 6 }),
            Self::Short(_) => ("short", 10),
            Self::Limits(_) => ("limits", 2),
            Self::Fresh(_) => ("fresh", 2),
            Self::ForReference(_) => ("reference", 4),
            Self::Generated(_, ReferenceUse::Always) => ("reference", 2),
            Self::Extremes(_) => ("extremes", 3),
            Self::Edits(_) => ("edits", 3),
            Self::Random(_) => ("random", 4),
            Self::Generated(..) => ("generator", 4),
        }
    }

    pub fn overdraft(self) -> Overdraft {
        match self {
            Self::Small(_) => Overdraft::Grace,
            Self::Limits(_) => Overdraft::Whole,
            _ => Overdraft::None,
        }
    }

    pub fn may_be_large(self) -> bool {
        matches!(self, Self::Limits(_) | Self::Fresh(_) | Self::Random(_) | Self::Generated(..))
    }
}

/// Returns the kinds of input that apply to a problem, in the order in which they are tried.
pub fn of<'a>(referee: Referee<'a>) -> Vec<InputKind<'a>> {
    let Referee { problem, programs, .. } = referee;
    let mut kinds = Vec::new();
    if let Some(constraints) = problem.trusted_constraints() {
        let opening = match problem.class() {
            Some(_) => [InputKind::Small, InputKind::Limits, InputKind::Fresh],
            None => [InputKind::Small, InputKind::Short, InputKind::Limits],
        };
        kinds.extend(opening.map(|kind| kind(constraints)));
        // The reference gets a kind of input of its own, since running it on all the random inputs would slow them to
        // its speed.
        if let Some(reference) = &problem.reference
            && (reference.constraints.is_some() || reference.generator.is_none())
        {
            kinds.push(InputKind::ForReference(reference.constraints.as_ref().unwrap_or(constraints)));
        }
        kinds.push(InputKind::Extremes(constraints));
        if problem.class().is_some() && Random::new(constraints, 0, 0).can_edit() {
            kinds.push(InputKind::Edits(constraints));
        }
        kinds.push(InputKind::Random(constraints));
    }
    for generator in programs.helpers(HelperRole::ReferenceGenerator) {
        kinds.push(InputKind::Generated(generator, ReferenceUse::Always));
    }
    for generator in programs.helpers(HelperRole::Generator) {
        kinds.push(InputKind::Generated(generator, ReferenceUse::WithinBounds));
    }
    kinds
}
