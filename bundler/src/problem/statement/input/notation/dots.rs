//! Folds a sequence with an ellipsis, such as `A_1 A_2 ... A_N`, into a run (`DotsRun`): a pattern with an index and a
//! count. The parts that are the same on both sides of the dots are kept, and those that differ count up or down with
//! the index. Rows, lists, chains and sums all fold this way.

use crate::problem::formula::term::{Arithmetic, Term, TermHead};
use crate::problem::statement::input::linear::{Linear, normal};
use crate::problem::statement::input::terms::{DOTS, DotsRun, as_list, as_reference, list, minus, reference};
use crate::problem::statement::sentences::logic::plus;

const LONGEST_PERIOD: usize = 12;
/// The longest run of constant length that is expanded in order to compare it with items that are written out.
const LONGEST_WRITTEN_OUT: i128 = 30;

pub fn is_dots(term: &Term) -> bool {
    term.as_name() == Some(DOTS)
}

/// Replaces each ellipsis and the items around it with a run. The error is the index of an ellipsis that fits no
/// pattern.
pub fn fold(items: &[Term]) -> Result<Vec<Term>, usize> {
    let (mut folded, mut at) = (Vec::new(), 0);
    while at < items.len() {
        if !is_dots(&items[at]) {
            folded.push(items[at].clone());
            at += 1;
            continue;
        }
        let start = at + items[at..].iter().take_while(|item| is_dots(item)).count();
        let after = &items[start..start + items[start..].iter().take_while(|item| !is_dots(item)).count()];
        let (run, used) = run_between(&mut folded, after).ok_or(at)?;
        folded.push(run.term());
        at = start + used;
    }
    Ok(folded)
}

/// Finds the run that an ellipsis stands for. Removes the run's items from the end of `before`, and returns it with the
/// number of items that it covers in `after`.
fn run_between(before: &mut Vec<Term>, after: &[Term]) -> Option<(DotsRun, usize)> {
    let mut periods = 1..=LONGEST_PERIOD.min(before.len()).min(after.len());
    let mut run = periods.find_map(|period| through(&before[before.len() - period..], &after[..period]))?;
    let period = run.period.len();
    before.truncate(before.len() - period);
    while before.len() >= period && are_same(&before[before.len() - period..], &run.at(&Term::Int(-1))) {
        before.truncate(before.len() - period);
        let earlier = run.at(&plus(Term::name(&run.index), -1));
        (run.period, run.count) = (earlier.iter().map(normal).collect(), plus(run.count, 1));
    }
    let mut used = period;
    while after.get(used..used + period).is_some_and(|next| are_same(next, &run.at(&run.count))) {
        (used, run.count) = (used + period, plus(run.count, 1));
    }
    Some((DotsRun { count: normal(&run.count), ..run }, used))
}

fn are_same(one: &[Term], other: &[Term]) -> bool {
    written_out(&normal(&list(one))) == written_out(&normal(&list(other)))
}

fn written_out(term: &Term) -> Term {
    let Some(items) = as_list(term) else { return term.clone() };
    let expanded = |item: &Term| match DotsRun::of(item) {
        Some(run @ DotsRun { count: Term::Int(count @ 0..=LONGEST_WRITTEN_OUT), .. }) => {
            (0..count).flat_map(|position| run.at(&Term::Int(position))).map(|item| normal(&item)).collect()
        }
        _ => vec![written_out(item)],
    };
    list(items.iter().flat_map(expanded).collect::<Vec<_>>())
}

/// Returns the run that starts with the items `first` and ends with the items `last`, if there is one. For example,
/// `x_1 y_1` and `x_N y_N` give `N` repetitions of `x_i y_i`.
fn through(first: &[Term], last: &[Term]) -> Option<DotsRun> {
    let mut general = Generaliser { index: DotsRun::index_around(&[first, last].concat()), steps: None };
    let item = |(first, last): (&Term, &Term)| match first {
        Term::Int(_) => general.number(first, last),
        _ => general.item(first, last),
    };
    let period = first.iter().zip(last).map(item).collect::<Option<_>>()?;
    let steps = general.steps?;
    let is_forward = steps.as_whole().map_or(steps.atoms.iter().any(|&(_, factor)| factor > 0), |steps| steps > 0);
    is_forward.then(|| DotsRun { period, index: general.index, count: plus(steps.term(), 1) })
}

/// Anti-unifies the items on the two sides of an ellipsis, replacing the numbers that differ with the run's index.
struct Generaliser {
    index: String,
    /// The difference between the run's last index and its first, once a differing number has been found.
    steps: Option<Linear>,
}

impl Generaliser {
    fn item(&mut self, first: &Term, last: &Term) -> Option<Term> {
        let (Term::Node(head, firsts), Term::Node(other, lasts)) = (first, last) else {
            return (first == last).then(|| first.clone());
        };
        let (mut firsts, mut lasts) = (firsts.clone(), lasts.clone());
        if *head == TermHead::List {
            firsts = as_run_like(&firsts, &lasts).unwrap_or(firsts);
            lasts = as_run_like(&lasts, &firsts).unwrap_or(lasts);
        }
        if head != other || firsts.len() != lasts.len() {
            return None;
        }
        // The numbers that may differ across an ellipsis are a name's subscripts and a nested run's count. These are
        // the last operands of their nodes, from `numbers_from` on. The operands before them must match in shape.
        let numbers_from = if as_reference(first).is_some() {
            1
        } else if DotsRun::of(first).is_some() {
            2
        } else {
            usize::MAX
        };
        let part =
            |(at, (first, last))| if at >= numbers_from { self.number(first, last) } else { self.item(first, last) };
        Some(Term::Node(head.clone(), firsts.iter().zip(&lasts).enumerate().map(part).collect::<Option<_>>()?))
    }

    fn number(&mut self, first: &Term, last: &Term) -> Option<Term> {
        let has_element =
            |term: &Term| term.walk().filter_map(as_reference).any(|(_, subscripts)| !subscripts.is_empty());
        if has_element(first) && has_element(last) {
            return self.item(first, last);
        }
        let change = Linear::difference(last, first).filter(|_| !matches!(last, Term::Text(_)))?;
        if change.as_whole() == Some(0) {
            return Some(first.clone());
        }
        let (steps, index) = (self.steps.get_or_insert(change.clone()), Term::name(&self.index));
        if *steps == change {
            return Some(normal(&first.clone().with(Arithmetic::Add, index)));
        }
        (steps.plus(&change, 1)?.as_whole() == Some(0)).then(|| normal(&minus(first.clone(), index)))
    }
}

/// Rewrites the end of `row` as a run, where the `model` row has one. The shortest row of a triangular matrix is
/// written without dots, but must have the same shape as the others to fold with them.
fn as_run_like(row: &[Term], model: &[Term]) -> Option<Vec<Term>> {
    let (last, before) = model.split_last()?;
    let (model, tail) = (DotsRun::of(last)?, row.get(before.len()..)?);
    let ((name, subscripts), (_, counted)) = (as_reference(tail.first()?)?, as_reference(&model.period[0])?);
    let counting = |(subscript, counted): (&Term, &Term)| match counted.mentions(&model.index) {
        true => normal(&subscript.clone().with(Arithmetic::Add, Term::name(&model.index))),
        false => subscript.clone(),
    };
    let period = vec![reference(name, subscripts.iter().zip(counted).map(counting).collect())];
    let run = DotsRun { period, index: model.index.clone(), count: Term::Int(tail.len() as i128) }.term();
    are_same(tail, std::slice::from_ref(&run)).then(|| [&row[..before.len()], &[run]].concat())
}
