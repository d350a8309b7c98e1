//! Turns facts into a domain for each variable. A fact that no domain can express stays a condition, which generated
//! inputs are then mended to satisfy.

mod aligned;
mod bounds;
mod sizes;
mod strings;

use super::linear::Linear;
use super::meaning::InputFact;
use super::observed::SampleValues;
use super::outline::{InputOutline, VariableKind};
use super::terms::{as_element, elements, index_at};
use crate::problem::constraints::{Ceiling, Constraints, Domain, Leaf, Level, MAX_LENGTH, SortOrder, VariableRole};
use crate::problem::formula::Formula;
use crate::problem::formula::term::{Relation, Term, TermHead};
use aligned::Aligner;
use bounds::RangeSolver;
use strings::Strings;

#[derive(Clone, Copy, Default)]
struct ListOrder {
    sorted: Option<SortOrder>,
    distinct: bool,
}

pub fn constraints(
    mut outline: InputOutline,
    mut facts: Vec<InputFact>,
    samples: &SampleValues,
) -> Result<Constraints, String> {
    let mut assumed = Vec::new();
    let strings = Strings::extract(&outline, &mut facts, samples, &mut assumed);
    let lengths = strings.add_lengths(&mut outline, &mut facts);
    let layout = outline.layout(lengths.clone())?;
    let roles = sizes::roles(&outline, &lengths, &facts);
    // Generate sizes first, and shallower variables before deeper ones. A bound can refer only to a variable that is
    // generated earlier and is nested no deeper.
    let mut order: Vec<usize> = (0..outline.variables.len()).collect();
    order.sort_by_key(|&variable| {
        (roles[variable] == VariableRole::Value, outline.variables[variable].axes.len(), variable)
    });
    let aligner = Aligner { outline: &outline, order: &order };
    let mut orders = vec![ListOrder::default(); order.len()];
    facts.retain(|fact| absorb_order(fact, &aligner, &mut orders).is_none());
    let mut bounds = RangeSolver::new(&aligner);
    facts.retain(|fact| !bounds.absorb(fact));
    let distinct: Vec<bool> = orders.iter().map(|order| order.distinct).collect();
    let ranges = bounds.ranges(&facts, &distinct, &lengths, samples, &mut assumed);

    let mut domains = Vec::new();
    for (index, variable) in outline.variables.iter().enumerate() {
        let mut counts = outline.counts(variable);
        if let VariableKind::Letters(count) = &variable.kind {
            counts.push(count.clone());
        }
        counts.extend(lengths.iter().filter(|it| it.of == index).map(|it| outline.variables[it.variable].element()));
        let level = |lengths| Level { lengths, same_as: None, is_even: false };
        let mut levels = Vec::new();
        for (depth, count) in counts.iter().enumerate() {
            levels.push(level([outline.formula(count, depth)?, outline.formula(count, depth)?]));
        }
        let leaf = match &ranges[index] {
            Some([low, high]) => {
                let range = [outline.formula(low, levels.len())?, outline.formula(high, levels.len())?];
                Leaf::Whole { range, representable: (i64::MIN, i64::MAX) }
            }
            None => {
                levels.resize_with(variable.axes.len() + 1, || level([1, MAX_LENGTH as i128].map(Formula::Int)));
                strings.leaf(index)
            }
        };
        let ListOrder { sorted, distinct } = orders[index];
        domains.push(Domain { levels, leaf, role: roles[index], sorted, distinct, format: None });
    }
    let (scope, mut conditions) = (outline.scope(), Vec::new());
    for fact in &facts {
        let condition = scope.condition(&fact.term())?;
        if !conditions.contains(&condition) {
            conditions.push(condition);
        }
    }
    // Put graph conditions first. Mending an input for one rewires the edges, which also satisfies conditions on each
    // edge, such as `u != v`.
    conditions.sort_by_key(|condition| !condition.has(&|part| matches!(part, Formula::Graph(..))));
    let ceilings = Ceiling::all(&domains, &conditions);
    conditions.extend(ceilings.iter().map(Ceiling::condition));
    let names = outline.variables.iter().map(|variable| variable.name.clone()).collect();
    Ok(Constraints {
        names,
        params: domains.len(),
        domains,
        layout: Some(layout),
        order,
        conditions,
        ceilings,
        assumed,
    })
}

/// Records in `orders` a fact that says that each innermost list of a variable is sorted or has no duplicates. Returns
/// `None` for any other fact.
fn absorb_order(fact: &InputFact, aligner: &Aligner<'_>, orders: &mut [ListOrder]) -> Option<()> {
    if let Some(("distinct", [Term::Node(TermHead::For(index), parts)])) = fact.body.as_call() {
        let variable = aligner.outline.find(as_element(&parts[0])?.0)?;
        let mut loops = fact.loop_counts();
        loops.push((index, parts.get(2)?));
        let body = aligner.over(variable, &loops, &parts[0]).filter(|_| !fact.is_guarded())?;
        return (body == aligner.outline.variables[variable].element()).then(|| orders[variable].distinct = true);
    }
    let Term::Node(TermHead::Compare(relation), _) = fact.body else { return None };
    let variable = aligner.outline.find(as_element(elements(&fact.body).first()?)?.0)?;
    let loops = fact.loop_counts();
    let body = aligner.over(variable, &loops, &fact.body).filter(|_| !fact.is_guarded())?;
    let (any, index) = (aligner.outline.variables[variable].element(), index_at(loops.len().checked_sub(1)?));
    let offset = |side: &Term| {
        let position = as_element(side)?.1.pop()?;
        Linear::difference(position, &index)?.as_whole().filter(|_| *side == any.replaced(&index, position))
    };
    let relation = match (offset(&body.parts()[0])?, offset(&body.parts()[1])?) {
        (0, 1) | (-1, 0) => relation,
        (1, 0) | (0, -1) => relation.mirrored(),
        _ => return None,
    };
    let direction = match relation {
        Relation::Less | Relation::AtMost => SortOrder::Rising,
        Relation::Greater | Relation::AtLeast => SortOrder::Falling,
        Relation::Equal | Relation::Unequal => return None,
    };
    let order = Some(&mut orders[variable]).filter(|order| order.sorted.is_none_or(|known| known == direction))?;
    order.sorted = Some(direction);
    order.distinct |= matches!(relation, Relation::Less | Relation::Greater);
    Some(())
}
