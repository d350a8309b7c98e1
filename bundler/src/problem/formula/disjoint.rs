//! Recognises that a condition such as `all(a[i] != b[j] for i for j)` says that two sequences share no value. In that
//! form it can be checked in linear rather than quadratic time.

use super::term::Relation;
use super::{Aggregate, Compared, Formula, Loop, Series};

/// Builds the formula for `all(series)`, using `Formula::Disjoint` where the series has that shape.
pub(super) fn all(series: Series) -> Formula {
    let count = series.loops.len();
    let mut splits = (0..count).flat_map(|first| (first + 1..count).map(move |second| (first, second)));
    match splits.find_map(|(first, second)| Some((first, sides(&series, first, second)?))) {
        Some((0, sides)) => Formula::Disjoint(sides.into()),
        Some((first, sides)) => {
            let (loops, body) = (series.loops[..first].to_vec(), Formula::Disjoint(sides.into()));
            Formula::Gather(Aggregate::All, Series { loops, filter: None, body }.into())
        }
        None => Formula::Gather(Aggregate::All, series.into()),
    }
}

fn depends_on(formula: &Formula, loops: &[Loop]) -> bool {
    loops.iter().any(|each| formula.has(&|part| *part == Formula::Index(each.index)))
}

/// Splits a comprehension of `!=` tests into one comprehension for each side of the `!=`. One side must use only the
/// loops in `first..second`, and the other only those from `second` on. Loops before `first` are shared.
fn sides(series: &Series, first: usize, second: usize) -> Option<[Series; 2]> {
    let loops = [&series.loops[first..second], &series.loops[second..]];
    let is_nested = loops[1].iter().any(|each| depends_on(&each.from, loops[0]) || depends_on(&each.to, loops[0]));
    if is_nested || series.filter.is_some() {
        return None;
    }
    // A disjunction such as `x[i] != u[j] || y[i] != v[j]` says that two tuples differ.
    let links = if let Formula::Or(links) = &series.body { &links[..] } else { std::slice::from_ref(&series.body) };
    let mut keys = [Vec::new(), Vec::new()];
    for link in links {
        let Formula::Compare(Relation::Unequal, Compared::Whole | Compared::Other, pair) = link else { return None };
        let own = usize::from(depends_on(&pair[0], loops[1]) || depends_on(&pair[1], loops[0]));
        if depends_on(&pair[own], loops[1]) || depends_on(&pair[1 - own], loops[0]) {
            return None;
        }
        keys[0].push(pair[own].clone());
        keys[1].push(pair[1 - own].clone());
    }
    let [left, right] = keys;
    let side = |loops: &[Loop], key| {
        let body = Formula::Tuple(key);
        depends_on(&body, loops).then(|| Series { loops: loops.to_vec(), filter: None, body })
    };
    Some([side(loops[0], left)?, side(loops[1], right)?])
}
