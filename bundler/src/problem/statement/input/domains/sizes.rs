//! Decides which variables are sizes, which are generated before all the other values.

use crate::problem::constraints::VariableRole;
use crate::problem::constraints::layout::Length;
use crate::problem::formula::term::{Arithmetic, Term, TermHead};
use crate::problem::statement::input::meaning::InputFact;
use crate::problem::statement::input::outline::{InputOutline, VariableKind};

pub fn roles(outline: &InputOutline, lengths: &[Length], facts: &[InputFact]) -> Vec<VariableRole> {
    let graphs = facts.iter().filter_map(|fact| fact.body.as_call());
    let last_vertices: Vec<&Term> =
        graphs.filter_map(|(_, arguments)| if let [_, _, _, last] = arguments { Some(last) } else { None }).collect();
    let mut roles: Vec<VariableRole> = Vec::new();
    for (index, variable) in outline.variables.iter().enumerate() {
        let is_size = outline.is_count(variable)
            || lengths.iter().any(|it| it.variable == index)
            || last_vertices.iter().any(|it| it.mentions(&variable.name));
        roles.push(match variable.kind {
            VariableKind::Selector(_) => VariableRole::Form,
            VariableKind::Whole if is_size => VariableRole::Size,
            _ => VariableRole::Value,
        });
    }
    // A number that bounds a size must be generated before it, so it counts as a size too: the `K` of `|S_i| <= K`, or
    // the `N` of `M <= N(N-1)/2`.
    for fact in facts.iter().filter(|fact| matches!(fact.body, Term::Node(TermHead::Compare(_), _))) {
        let named: Vec<usize> =
            (0..roles.len()).filter(|&it| fact.body.mentions(&outline.variables[it].name)).collect();
        let depth = |variable: usize| outline.variables[variable].axes.len();
        let Some(deepest) = named.iter().filter(|&&it| roles[it] == VariableRole::Size).map(|&it| depth(it)).max()
        else {
            continue;
        };
        let is_in_product = |variable: usize| {
            fact.body
                .walk()
                .filter(|part| is_product_of_names(part))
                .any(|product| product.mentions(&outline.variables[variable].name))
        };
        let comes_first = |&it: &usize| depth(it) < deepest || (depth(it) == deepest && is_in_product(it));
        for variable in
            named.into_iter().filter(comes_first).filter(|&it| outline.variables[it].kind == VariableKind::Whole)
        {
            roles[variable] = VariableRole::Size;
        }
    }
    roles
}

/// Returns whether a term is a product with no constant coefficient: `H * W` is one, and `2 * N` is not.
fn is_product_of_names(term: &Term) -> bool {
    let Term::Node(TermHead::Arithmetic(Arithmetic::Multiply), factors) = term else { return false };
    !matches!(factors[0], Term::Int(_))
}
