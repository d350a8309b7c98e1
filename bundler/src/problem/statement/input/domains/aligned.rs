//! Recognises the facts that apply to every element of one variable, and rewrites them in terms of that element's own
//! indices.

use crate::problem::formula::term::Term;
use crate::problem::statement::input::linear::normal;
use crate::problem::statement::input::meaning::InputFact;
use crate::problem::statement::input::outline::InputOutline;
use crate::problem::statement::input::terms::{elements, index_at};

pub struct Aligner<'a> {
    pub outline: &'a InputOutline,
    /// The order in which the variables are generated.
    pub order: &'a [usize],
}

/// Rewrites `term` for one element of a variable whose nested lists have the lengths `counts`: each loop's index
/// becomes the element's index at that depth. Returns `None` unless the loops run over exactly those lengths.
pub fn in_indices(counts: &[Term], loops: &[(&str, &Term)], term: &Term) -> Option<Term> {
    let renamed = |term: &Term| {
        let rename =
            |term: Term, (depth, (index, _)): (usize, &(&str, _))| term.replaced(&Term::name(index), &index_at(depth));
        normal(&loops.iter().enumerate().fold(term.clone(), rename))
    };
    let are_same =
        counts.len() == loops.len() && counts.iter().zip(loops).all(|(own, (_, count))| normal(own) == renamed(count));
    are_same.then(|| renamed(term))
}

impl Aligner<'_> {
    pub fn over(&self, variable: usize, loops: &[(&str, &Term)], term: &Term) -> Option<Term> {
        in_indices(&self.outline.counts(&self.outline.variables[variable]), loops, term)
    }

    /// Returns the variable that is generated last among those that `term` mentions.
    pub fn latest(&self, term: &Term) -> Option<usize> {
        self.order.iter().copied().rfind(|&variable| term.mentions(&self.outline.variables[variable].name))
    }

    /// Returns the fact's body in terms of the indices of `variable`, if its loops run over exactly that variable's
    /// elements.
    pub fn body(&self, variable: usize, fact: &InputFact) -> Option<Term> {
        self.over(variable, &fact.loop_counts(), &fact.body)
    }

    /// Returns whether `term` can bound each element of `variable`. Everything that it refers to must be generated
    /// earlier and be certain to exist.
    pub fn can_bound(&self, variable: usize, term: &Term) -> bool {
        let own = &self.outline.variables[variable];
        let counts = self.outline.counts(own);
        let position = |variable: usize| self.order.iter().position(|&other| other == variable);
        let is_known = |element: &&Term| {
            self.outline.root(element).is_some_and(|(other, _)| {
                let is_sooner = self.outline.find(&other.name).and_then(position) < position(variable);
                is_sooner
                    && !other.is_text()
                    && **element == other.element()
                    && counts.starts_with(&self.outline.counts(other))
            })
        };
        let is_plain = |part: &Term| match (part.as_name(), part.as_call()) {
            (Some(name), _) if name.starts_with('$') => (0..counts.len()).any(|depth| *part == index_at(depth)),
            (_, Some((function, arguments))) => {
                ["min", "max"].contains(&function) && arguments.len() > 1 || function == "abs"
            }
            _ => !matches!(part, Term::Real(_) | Term::Text(_) | Term::Letter(_)),
        };
        elements(term).iter().all(is_known) && term.walk().all(is_plain)
    }
}
