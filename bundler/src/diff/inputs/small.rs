//! Enumerates every small input, smallest first. Level `k` has lengths up to `k`, and about `k` values nearest to zero.

use std::collections::BTreeSet;

use super::{Input, UNCHOSEN, print, simplest, width};
use crate::problem::constraints::{Constraints, Domain, Leaf, Range, SortOrder, VariableRole};
use crate::problem::formula::{Aggregate, Compared, Environment, Formula, Loop};
use crate::problem::value::Value;
use crate::text::wording::{grouped, listed};

/// An input that takes more choices than this to build is not enumerated, even if no legal input is smaller.
const MAX_CHOICES: usize = 20_000;

/// What one choice in the enumeration decides: a length, a size variable or a value.
#[derive(Clone, Copy)]
enum ChoiceKind {
    Length,
    /// The value of the variable with this index, an integer that bounds another variable's length.
    Size(usize),
    Value,
}

/// Which legal options one level of the enumeration did not reach.
#[derive(Default)]
struct Omitted {
    lengths: bool,
    sizes: BTreeSet<usize>,
    values: bool,
    /// Whether some length or size had a minimum above the level, and so was tried only at that minimum.
    all_but_the_least: bool,
}

/// Enumerates small inputs by counting, like an odometer, through every sequence of choices that builds one.
pub struct Small<'c> {
    constraints: &'c Constraints,
    checks: Vec<DueConditions<'c>>,
    has_sequences: bool,
    level: u64,
    /// For each choice in the current input, the option that was picked and the number of options.
    digits: Vec<(u64, u64)>,
    position: usize,
    /// Whether the current input picked an option that the previous level did not offer, and so is not a repeat.
    is_new: bool,
    omitted: Omitted,
    is_exhausted: bool,
    /// For each finished level, the legal options that it did not reach.
    finished: Vec<Omitted>,
}

impl<'c> Small<'c> {
    pub fn new(constraints: &'c Constraints) -> Self {
        Self {
            constraints,
            checks: (0..constraints.domains.len()).map(|index| DueConditions::of(constraints, index)).collect(),
            has_sequences: constraints.domains.iter().any(Domain::is_sequence),
            level: 0,
            digits: Vec::new(),
            position: 0,
            is_new: false,
            omitted: Omitted::default(),
            is_exhausted: false,
            finished: Vec::new(),
        }
    }

    /// Whether the latest candidate was the last one of its level.
    pub fn is_between_levels(&self) -> bool {
        self.digits.is_empty()
    }

    /// Returns how many levels have been enumerated completely.
    pub fn levels_finished(&self) -> usize {
        self.finished.len()
    }

    /// Whether the first `levels` levels of the enumeration hold every legal input.
    pub fn covers_everything(&self, levels: usize) -> bool {
        self.is_exhausted && levels == self.finished.len() && !self.has_formats()
    }

    /// Whether any parameter is a formatted string. A format may allow spellings that are never generated, so the
    /// enumeration cannot be called complete.
    fn has_formats(&self) -> bool {
        self.constraints.domains.len() > self.constraints.params
    }

    /// Describes for the user which inputs the first `levels` levels cover.
    pub fn coverage(&self, levels: usize) -> String {
        if self.covers_everything(levels) {
            return "every legal input".into();
        }
        let Some(level) = levels.checked_sub(1).filter(|&level| level > 0 && !self.has_formats()) else {
            return "the smallest inputs".into();
        };
        if !self.has_sequences {
            return format!("every input of the {} simplest values", grouped(1 << level.min(62)));
        }
        let Omitted { sizes, values, all_but_the_least, .. } = &self.finished[level];
        let mut text = match listed(sizes.iter().map(|&size| &self.constraints.names[size])) {
            names if names.is_empty() => format!("every input up to length {level}"),
            names => format!("every input with {names} and lengths up to {level}"),
        };
        if *all_but_the_least {
            text += " (or the minimum, where that is more)";
        }
        if *values {
            text += &format!(", over the {} simplest values", level + 1);
        }
        text
    }

    /// Returns the next candidate: `Some(None)` if it is illegal or a repeat, and `None` when the enumeration has
    /// ended.
    pub fn advance(&mut self) -> Option<Option<Input>> {
        if self.is_exhausted || self.position > MAX_CHOICES {
            return None;
        }
        (self.position, self.is_new) = (0, self.level == 0);
        let input = self.build().filter(|_| self.is_new).and_then(|variables| self.constraints.input(variables.into()));
        while self.digits.pop_if(|(digit, count)| *digit + 1 >= *count).is_some() {}
        match self.digits.last_mut() {
            Some((digit, _)) => *digit += 1,
            None => {
                let omitted = std::mem::take(&mut self.omitted);
                self.is_exhausted = !omitted.lengths && omitted.sizes.is_empty() && !omitted.values;
                self.finished.push(omitted);
                self.level += 1;
            }
        }
        Some(input)
    }

    /// Makes the next choice among `all` options, of which the current level offers the first `offered(level)`. Returns
    /// the option's index.
    fn pick(&mut self, all: u128, choice: ChoiceKind, offered: impl Fn(u64) -> u64) -> Option<u64> {
        let count = u128::from(offered(self.level).max(1)).min(all) as u64;
        let leaves_some_out = u128::from(count) < all;
        match choice {
            ChoiceKind::Length => self.omitted.lengths |= leaves_some_out,
            ChoiceKind::Size(variable) => self.omitted.sizes.extend(leaves_some_out.then_some(variable)),
            ChoiceKind::Value => self.omitted.values |= leaves_some_out,
        }
        if count == 0 || self.position > MAX_CHOICES {
            return None;
        }
        if self.position == self.digits.len() {
            self.digits.push((0, count));
        }
        let (digit, _) = self.digits[self.position];
        self.position += 1;
        self.is_new |= digit >= offered(self.level.saturating_sub(1)).max(1);
        Some(digit)
    }

    fn length(&mut self, lengths: Range) -> Option<usize> {
        self.size(lengths, ChoiceKind::Length).map(|length| length as usize)
    }

    /// Picks a number in the range whose magnitude is at most the current level, or else the one that is nearest to
    /// zero.
    fn size(&mut self, (low, high): Range, choice: ChoiceKind) -> Option<i64> {
        let offered = |level: u64| width((low.max(-(level as i64)), high.min(level as i64))) as u64;
        self.omitted.all_but_the_least |= low <= high && offered(self.level) == 0;
        self.pick(width((low, high)), choice, offered).map(|rank| simplest((low, high), rank))
    }

    fn build(&mut self) -> Option<Vec<Value>> {
        let constraints = self.constraints;
        let mut variables = vec![UNCHOSEN; constraints.domains.len()];
        for &index in &constraints.order {
            let domain = &constraints.domains[index];
            if domain.format.is_some() {
                print(constraints, index, &mut variables)?;
            } else if domain.depth() > 0 {
                variables[index] = self.list(index, &mut variables)?;
            } else {
                variables[index] = self.part(index, &variables, &[], None)?;
            }
            if !all_hold(&self.checks[index].when_whole, &variables) {
                return None;
            }
        }
        Some(variables)
    }

    /// Builds a list one element at a time. Rejecting an element prunes every list that has the same prefix.
    fn list(&mut self, own: usize, variables: &mut [Value]) -> Option<Value> {
        let domain = &self.constraints.domains[own];
        let count = self.length(domain.lengths(variables, &[]))?;
        variables[own] = Value::List(vec![UNCHOSEN; count]);
        let is_even = domain.is_even_at(1);
        let mut items: Vec<Value> = Vec::with_capacity(count);
        for index in 0..count {
            let item =
                self.part(own, variables, &[index], items.first().and_then(Value::length).filter(|_| is_even))?;
            let is_out_of_order = items.last().is_some_and(|last| match domain.sorted {
                Some(SortOrder::Rising) => *last > item,
                Some(SortOrder::Falling) => *last < item,
                None => false,
            });
            if domain.depth() == 1 && (is_out_of_order || (domain.distinct && items.contains(&item))) {
                return None;
            }
            items.push(item);
            if !self.checks[own].on_prefixes.is_empty() {
                let unchosen = std::mem::replace(&mut variables[own], Value::List(items.clone()));
                if !all_hold(&self.checks[own].on_prefixes, variables) {
                    return None;
                }
                variables[own] = unchosen;
            }
        }
        Some(Value::List(items))
    }

    fn part(&mut self, own: usize, variables: &[Value], path: &[usize], length: Option<usize>) -> Option<Value> {
        let (domain, has_sequences) = (&self.constraints.domains[own], self.has_sequences);
        let offered = move |level: u64| if has_sequences { level + 1 } else { 1 << level.min(62) };
        let place =
            |small: &mut Self, count: usize| Some(small.pick(count as u128, ChoiceKind::Value, offered)? as usize);
        let length = |small: &mut Self| length.or_else(|| small.length(domain.lengths(variables, path)));
        if path.len() < domain.depth() {
            let items = (0..length(self)?).map(|index| self.part(own, variables, &[path, &[index]].concat(), None));
            return items.collect::<Option<_>>().map(Value::List);
        }
        let letter = |small: &mut Self| Some(domain.alphabet()[place(small, domain.alphabet().len())?]);
        Some(match &domain.leaf {
            Leaf::Truth => Value::Bool(place(self, 2)? == 1),
            Leaf::Letter(_) => Value::Char(letter(self)?.into()),
            Leaf::Text { words, .. } if !words.is_empty() => Value::Text(words[place(self, words.len())?].clone()),
            Leaf::Text { .. } => Value::Text((0..length(self)?).map(|_| letter(self)).collect::<Option<_>>()?),
            Leaf::Whole { .. } if domain.role == VariableRole::Size => {
                Value::Int(self.size(domain.ints(variables, path), ChoiceKind::Size(own))?)
            }
            Leaf::Whole { .. } => {
                let range = domain.ints(variables, path);
                Value::Int(simplest(range, self.pick(width(range), ChoiceKind::Value, offered)?))
            }
            Leaf::Real(_) => {
                // Enumerate a real number's range as its integers first, and then ever finer fractions of it.
                let (low, high) = domain.reals(variables, path);
                let whole = (low.ceil() as i64, high.floor() as i64);
                let rank =
                    self.pick(if low < high { u128::MAX } else { (low == high).into() }, ChoiceKind::Value, offered)?;
                Value::Double(match u128::from(rank).checked_sub(width(whole)) {
                    None => simplest(whole, rank) as f64,
                    Some(beyond) => low + (high - low) * ((beyond as u64 + 1).reverse_bits() as f64 / 2f64.powi(64)),
                })
            }
        })
    }
}

/// The conditions that can be checked as soon as a given variable has its value, because it is the last of theirs to be
/// chosen.
struct DueConditions<'c> {
    when_whole: Vec<&'c Formula>,
    /// The conditions that can be checked on a list's prefix: if the prefix breaks one, so does the whole list.
    on_prefixes: Vec<&'c Formula>,
}

impl<'c> DueConditions<'c> {
    fn of(constraints: &'c Constraints, own: usize) -> Self {
        let turn = |variable: &usize| constraints.order.iter().position(|other| other == variable);
        let is_last = |condition: &&Formula| condition.variables().into_iter().max_by_key(turn) == Some(own);
        let when_whole: Vec<&Formula> = constraints.conditions.iter().filter(is_last).collect();
        let needs_all = |part: &Formula| match part {
            Formula::Length(sequence) => **sequence == Formula::Variable(own),
            Formula::Gather(..)
            | Formula::Disjoint(_)
            | Formula::Graph(..)
            | Formula::Compare(_, Compared::Other, _) => part.variables().contains(&own),
            _ => false,
        };
        let is_local = |condition: &&Formula| match condition {
            Formula::Gather(Aggregate::All | Aggregate::Distinct, series) => {
                let is_plain = |it: &Loop| {
                    !it.from.has(&needs_all) && (matches!(it.to, Formula::Length(_)) || !it.to.has(&needs_all))
                };
                series.loops.iter().all(is_plain)
                    && !series.filter.iter().chain([&series.body]).any(|it| it.has(&needs_all))
            }
            other => !other.has(&needs_all),
        };
        Self { on_prefixes: when_whole.iter().copied().filter(is_local).collect(), when_whole }
    }
}

fn all_hold(conditions: &[&Formula], variables: &[Value]) -> bool {
    conditions.iter().all(|condition| Environment::at(variables, &[]).holds(condition))
}
