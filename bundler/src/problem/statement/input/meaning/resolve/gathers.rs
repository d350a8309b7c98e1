//! Resolves the aggregates: sums, counts and distinctness. An operand such as `A_i` needs a loop for each list around
//! it. The aggregate ranges over the inner loops, and leaves outer ones, such as over the tests, to the enclosing fact.

use super::super::conditions::within;
use super::super::facts::{FactLoop, InputFact, LoopOrigin};
use super::{IndexBinding, Resolver};
use crate::problem::formula::term::{Arithmetic, Relation, Term};
use crate::problem::statement::input::terms::DotsRun;
use crate::problem::statement::sentences::logic::{all_of, truth};

/// Which of the loops that an aggregate's operand opens the aggregate ranges over.
#[derive(Clone, Copy, PartialEq)]
enum GatherReach {
    /// Only the loops over the operand's own lists, such as the `i` of `A_i`.
    Lists,
    /// As for `Lists`, but an operand that is not a list is aggregated over the innermost repetition around it, as in
    /// "the sum of N" where each test has an `N`.
    OwnBlock,
    /// All of the loops, including the one over the test cases.
    AllTests,
}

impl Resolver<'_> {
    pub(super) fn gather(&self, function: &str, items: &[Term], binding: &IndexBinding) -> Vec<(IndexBinding, Term)> {
        let reach = match function {
            "total_of" => GatherReach::AllTests,
            _ if items.len() == 1 => GatherReach::OwnBlock,
            _ => GatherReach::Lists,
        };
        // `InputFact` is reused here to hold a comprehension: its body is the value at each iteration, not a condition.
        let mut meanings: Vec<(IndexBinding, Vec<InputFact>)> = vec![(binding.clone(), Vec::new())];
        for item in items {
            let run = DotsRun::of(item);
            for value in run.as_ref().map_or(std::slice::from_ref(item), |run| &run.period) {
                let mut longer: Vec<(IndexBinding, Vec<InputFact>)> = Vec::new();
                for (binding, earlier) in &meanings {
                    let start = longer.len();
                    for (outside, series) in self.series(value, run.as_ref(), reach, binding) {
                        match longer[start..].iter_mut().find(|(known, _)| *known == outside) {
                            Some((_, all)) => all.extend(series),
                            None => longer.push((outside, earlier.iter().cloned().chain(series).collect())),
                        }
                    }
                }
                meanings = longer;
            }
        }
        meanings.into_iter().filter_map(|(binding, all)| Some((binding, combined(function, &all)?))).collect()
    }

    /// Resolves one operand of an aggregate to a comprehension for each variable that it can mean, paired with the
    /// indices and loops that stay outside the aggregate. The comprehension is `None` for a variable that the operand's
    /// ellipsis does not cover, such as a separate `x_3` for `x_1 + ... + x_2`.
    fn series(
        &self,
        value: &Term,
        run: Option<&DotsRun>,
        reach: GatherReach,
        before: &IndexBinding,
    ) -> Vec<(IndexBinding, Option<InputFact>)> {
        let guard = run.map_or(truth(true), |run| within(run, run.count.clone()));
        let mut all = Vec::new();
        for (binding, value) in self.expand(value, before) {
            let Some((binding, guard)) = self.expand(&guard, &binding).into_iter().next() else { continue };
            let new = &binding.loops[before.loops.len()..];
            let is_own_index = |index: &str| run.is_none_or(|run| run.index == index);
            let is_own = |it: &FactLoop| match &it.origin {
                LoopOrigin::Index(index) => is_own_index(index),
                origin => *origin == LoopOrigin::WholeList,
            };
            let has_own = new.iter().any(is_own)
                || binding.indices[before.indices.len()..].iter().any(|(index, _)| is_own_index(index));
            let is_repetition = |it: &FactLoop| match it.origin {
                LoopOrigin::Hidden(axis) => self.outline.axes[axis].selector.is_none(),
                _ => false,
            };
            let first_aggregated = match reach {
                GatherReach::AllTests => 0,
                GatherReach::OwnBlock if !has_own => new.iter().rposition(is_repetition).unwrap_or(new.len()),
                _ => new.iter().position(is_own).unwrap_or(new.len()),
            };
            let mut outside = IndexBinding {
                loops: binding.loops[..before.loops.len() + first_aggregated].to_vec(),
                ..before.clone()
            };
            outside.indices.extend(
                binding.indices[before.indices.len()..].iter().filter(|(index, _)| !is_own_index(index)).cloned(),
            );
            let is_open = |form: &&usize| outside.loops.iter().any(|it| it.origin == LoopOrigin::Hidden(**form));
            outside.forms = binding.forms.iter().filter(is_open).copied().collect();
            let series = InputFact {
                loops: new[first_aggregated..].to_vec(),
                guard: binding.substituted(&guard),
                body: binding.substituted(&value),
            };
            all.push((outside, series.with_plain_guard()));
        }
        all
    }
}

fn combined(function: &str, all: &[InputFact]) -> Option<Term> {
    // Reject a sum "over all test cases" if nothing repeats, since the layout must have left the tests out.
    if function == "total_of" && all.iter().all(|series| series.loops.is_empty()) {
        return None;
    }
    if function != "distinct_of" {
        let term = |series: &InputFact| match function {
            "count_of" => series.gathered("count"),
            _ if series.loops.is_empty() => series.body.clone(),
            _ => series.gathered("sum"),
        };
        return all.iter().map(term).reduce(|sum, next| sum.with(Arithmetic::Add, next));
    }
    let mut claims: Vec<Term> =
        all.iter().filter(|series| !series.loops.is_empty()).map(|it| it.gathered("distinct")).collect();
    for (at, one) in all.iter().enumerate() {
        for other in all[at + 1..].iter().map(InputFact::with_other_indices) {
            let (loops, guard) =
                ([&one.loops[..], &other.loops].concat(), all_of(vec![one.guard.clone(), other.guard]));
            claims.push(
                InputFact { loops, guard, body: one.body.clone().compared(Relation::Unequal, other.body) }.term(),
            );
        }
    }
    (!claims.is_empty()).then(|| all_of(claims))
}
