//! Derives the range of each numeric variable by Fourier-Motzkin elimination. An inequality bounds whichever of its
//! variables is generated last. That variable's range must not be empty, so each pair of a lower and an upper bound
//! gives a new inequality on earlier variables.

use super::aligned::Aligner;
use crate::problem::constraints::layout::Length;
use crate::problem::formula::term::{Arithmetic, Term, TermHead};
use crate::problem::statement::input::linear::Linear;
use crate::problem::statement::input::meaning::InputFact;
use crate::problem::statement::input::observed::{SampleValues, observed};
use crate::problem::statement::input::outline::VariableKind;
use crate::problem::statement::input::terms::{as_list, elements, fraction, index_at};
use crate::problem::statement::sentences::logic::folded;
use crate::problem::value::Value;

/// The most lower bounds, and the most upper bounds, of one variable that take part in elimination.
const MAX_COMBINED: usize = 6;
/// The range to assume when neither the constraints nor the samples give one.
const USUAL: [i128; 2] = [1, 50];
const LOW: usize = 0;
const HIGH: usize = 1;

/// A bound on a variable `x`, in the form `factor * x + rest >= 0`.
#[derive(Clone)]
struct LinearBound {
    factor: i128,
    rest: Linear,
}

#[derive(Clone, Default)]
struct SideBounds {
    certain: Vec<LinearBound>,
    /// The bounds that were derived from a list's elements, as `1 <= A_i <= K` gives `1 <= K`. They need not hold when
    /// that list is empty, so they are used only if there is no certain bound.
    likely: Vec<LinearBound>,
}

pub struct RangeSolver<'a> {
    aligner: &'a Aligner<'a>,
    sides: Vec<[SideBounds; 2]>,
}

impl LinearBound {
    fn at(side: usize, term: &Term) -> Option<Self> {
        let factor = if side == LOW { 1 } else { -1 };
        Some(Self { factor, rest: Linear::of(term)?.scaled(-factor)? })
    }

    fn side(&self) -> usize {
        if self.factor > 0 { LOW } else { HIGH }
    }

    fn term(&self) -> Option<Term> {
        let quotient = Linear::of(&fraction(self.rest.term(), Term::Int(self.factor.abs())))?.rounded_down();
        Some(Linear::of(&quotient)?.scaled(-self.factor.signum())?.term())
    }
}

fn extreme(function: &str, mut terms: Vec<Term>) -> Option<Term> {
    terms.dedup();
    if terms.len() > 1 { Some(folded(Term::call(function, terms))) } else { terms.pop() }
}

fn add(bounds: &mut Vec<LinearBound>, new: LinearBound) {
    match bounds.iter_mut().find(|known| known.factor == new.factor && known.rest.atoms == new.rest.atoms) {
        Some(known) => known.rest.constant = known.rest.constant.min(new.rest.constant),
        None => bounds.push(new),
    }
}

impl<'a> RangeSolver<'a> {
    pub fn new(aligner: &'a Aligner<'a>) -> Self {
        Self { aligner, sides: vec![Default::default(); aligner.order.len()] }
    }

    fn bound(&self, variable: usize, gap: &Linear) -> Option<LinearBound> {
        let own = &self.aligner.outline.variables[variable];
        let (factor, rest) = gap.isolate(&own.element()).filter(|_| !own.is_text())?;
        self.aligner.can_bound(variable, &rest.term()).then_some(LinearBound { factor, rest })
    }

    /// Records the bounds that a fact implies. Returns whether they are equivalent to it, so that it can be dropped.
    pub fn absorb(&mut self, fact: &InputFact) -> bool {
        let Some(variable) = self.aligner.latest(&fact.body).filter(|_| !fact.is_guarded()) else { return false };
        let Some(body) = self.aligner.body(variable, fact) else { return false };
        let of_gaps = |gaps: Vec<Linear>| gaps.iter().map(|gap| self.bound(variable, gap)).collect::<Option<Vec<_>>>();
        let exact = Linear::of_comparison(&body).and_then(of_gaps);
        let hull = || {
            [LOW, HIGH]
                .into_iter()
                .filter_map(|side| LinearBound::at(side, &self.hull(variable, side, &body)?))
                .collect()
        };
        let is_exact = exact.is_some();
        for bound in exact.unwrap_or_else(hull) {
            add(&mut self.sides[variable][bound.side()].certain, bound);
        }
        is_exact
    }

    /// Returns a bound on one side of `variable` that holds in every case of a condition such as
    /// `x = -1 or 1 <= x <= N`.
    fn hull(&self, variable: usize, side: usize, body: &Term) -> Option<Term> {
        let (loosest, own) = (["min", "max"][side], self.aligner.outline.variables[variable].element());
        match body {
            Term::Node(TermHead::And, parts) => parts.iter().find_map(|part| self.hull(variable, side, part)),
            Term::Node(TermHead::Or, parts) => {
                extreme(loosest, parts.iter().map(|it| self.hull(variable, side, it)).collect::<Option<_>>()?)
            }
            Term::Node(TermHead::In, sides) if sides[0] == own => {
                extreme(loosest, as_list(&sides[1])?.to_vec()).filter(|it| self.aligner.can_bound(variable, it))
            }
            _ => Linear::of_comparison(body)?
                .iter()
                .filter_map(|gap| self.bound(variable, gap))
                .find(|it| it.side() == side)?
                .term(),
        }
    }

    /// Derives a missing bound from facts that are not plain bounds. It is the loosest of the bounds that hold only
    /// under a condition, such as `i != j`, or else the limit on a sum or a product that includes the variable.
    fn implied(&self, variable: usize, side: usize, facts: &[InputFact]) -> Option<Term> {
        let own = &self.aligner.outline.variables[variable];
        let name = &own.name;
        let of_all = |fact: &InputFact| self.hull(variable, side, &self.aligner.body(variable, fact)?);
        let mut guarded: Vec<Term> = facts.iter().filter_map(of_all).collect();
        // Widen the range for facts about only some elements, such as `D_{i,i} = 0` beside a bound that applies where
        // `i != j`.
        let of_some = |fact: &InputFact| {
            let element = elements(&fact.body).into_iter().find(|element| element.mentions(name))?;
            self.hull(variable, side, &fact.body.replaced(element, &own.element()))
        };
        if !guarded.is_empty() {
            guarded.extend(facts.iter().filter_map(of_some));
        }
        let of_total = |gap: Linear| {
            let is_total = |atom: &Term| {
                matches!(atom.as_call(), Some(("sum", _)))
                    || matches!(atom, Term::Node(TermHead::Arithmetic(Arithmetic::Multiply), _))
            };
            let (total, _) =
                gap.atoms.iter().find(|(atom, factor)| *factor < 0 && is_total(atom) && atom.mentions(name))?;
            Some(gap.isolate(total)?.1.term()).filter(|rest| side == HIGH && self.aligner.can_bound(variable, rest))
        };
        // A variable's range cannot refer to a sum, so `sum(A) <= X` leaves `X` with no lower bound. Start its range at
        // 0, and leave the condition to be met when the input is mended.
        let is_above_sum = |gap: Linear| {
            let sums =
                gap.atoms.iter().filter(|(atom, factor)| *factor < 0 && matches!(atom.as_call(), Some(("sum", _))));
            sums.count() > 0 && gap.isolate(&own.element()).is_some_and(|(factor, _)| factor > 0)
        };
        let gaps = || facts.iter().filter_map(|fact| Linear::of_comparison(&fact.body)).flatten();
        let zero = || (side == LOW && gaps().any(is_above_sum)).then_some(Term::Int(0));
        extreme(["min", "max"][side], guarded).or_else(|| gaps().find_map(of_total)).or_else(zero)
    }

    /// Returns the range of each numeric variable, and `None` for each string. A range that has to be guessed from the
    /// samples is noted in `assumed`.
    pub fn ranges(
        &mut self,
        facts: &[InputFact],
        distinct: &[bool],
        lengths: &[Length],
        samples: &SampleValues,
        assumed: &mut Vec<String>,
    ) -> Vec<Option<[Term; 2]>> {
        let outline = self.aligner.outline;
        let mut ranges = vec![None; outline.variables.len()];
        for &variable in self.aligner.order.iter().rev().filter(|&&variable| !outline.variables[variable].is_text()) {
            let (own, string) = (&outline.variables[variable], lengths.iter().find(|it| it.variable == variable));
            let seen = observed(samples, string.map_or(variable, |it| it.of));
            let seen: Vec<i128> = seen
                .into_iter()
                .filter_map(|it: &Value| it.as_int().or(it.length().map(|it| it as i64)))
                .map(i128::from)
                .collect();
            let fixed = match own.kind {
                VariableKind::Selector(forms) => [Some(0), Some(forms as i128 - 1)],
                _ => [string.map(|_| 1), None],
            };
            let mut sides = [LOW, HIGH].map(|side| {
                let SideBounds { mut certain, likely } = std::mem::take(&mut self.sides[variable][side]);
                for bound in fixed[side]
                    .and_then(|end| LinearBound::at(side, &Term::Int(end)))
                    .into_iter()
                    .chain(if certain.is_empty() { likely } else { Vec::new() })
                {
                    add(&mut certain, bound);
                }
                if certain.is_empty() {
                    certain.extend(self.implied(variable, side, facts).and_then(|term| LinearBound::at(side, &term)));
                }
                certain
            });
            if sides.iter().any(Vec::is_empty) {
                let what = string.map_or(format!("the range of {}", own.name), |it| {
                    format!("the length of {}", outline.variables[it.of].name)
                });
                assumed.insert(0, what);
                let stated = sides
                    .iter()
                    .flatten()
                    .filter_map(|bound| if let Term::Int(end) = bound.term()? { Some(end) } else { None });
                let known: Vec<i128> = stated.chain(if seen.is_empty() { USUAL.to_vec() } else { seen }).collect();
                for (side, guess) in [(LOW, known.iter().min()), (HIGH, known.iter().max())] {
                    if sides[side].is_empty() {
                        sides[side].extend(guess.and_then(|&end| LinearBound::at(side, &Term::Int(end))));
                    }
                }
            }
            self.eliminate(variable, &sides, distinct[variable]);
            let end = |side: usize| {
                extreme(["max", "min"][side], sides[side].iter().filter_map(LinearBound::term).collect())
                    .unwrap_or(Term::Int(USUAL[side]))
            };
            ranges[variable] = Some([end(LOW), end(HIGH)]);
        }
        ranges
    }

    fn eliminate(&mut self, variable: usize, [lows, highs]: &[Vec<LinearBound>; 2], is_distinct: bool) {
        let counts = self.aligner.outline.counts(&self.aligner.outline.variables[variable]);
        for (low, high) in
            lows.iter().take(MAX_COMBINED).flat_map(|low| highs.iter().take(MAX_COMBINED).map(move |high| (low, high)))
        {
            let Some(room) = low.rest.scaled(-high.factor).and_then(|rest| rest.plus(&high.rest, low.factor)) else {
                continue;
            };
            self.imply(&room, counts.len());
            // A list of distinct numbers needs a range with at least as many values as the list has elements.
            if let Some(count) = counts.last().filter(|_| is_distinct && (low.factor, high.factor) == (1, -1))
                && !room.term().walk().any(|part| *part == index_at(counts.len() - 1))
                && let Some(spare) =
                    Linear::of(count).and_then(|count| room.plus(&count, -1)?.plus(&Linear::number(1), 1))
            {
                self.imply(&spare, counts.len() - 1);
            }
        }
    }

    /// Records `gap >= 0` as a bound on its last-generated variable. The inequality was derived from elements `depth`
    /// lists deep, and those lists may be empty. So for a variable that is nested less deeply, it is only `likely`.
    fn imply(&mut self, gap: &Linear, depth: usize) -> Option<()> {
        let variable = self.aligner.latest(&gap.term())?;
        let bound = self.bound(variable, gap)?;
        let SideBounds { certain, likely } = &mut self.sides[variable][bound.side()];
        add(if self.aligner.outline.variables[variable].axes.len() < depth { likely } else { certain }, bound);
        Some(())
    }
}
