//! Resolves a reference such as `A_i` to the elements that it can mean. A free index either opens a loop over the list
//! that it subscripts, or takes the value of a fixed subscript, as for `x_1` and `x_2`. A list that is named without a
//! subscript gets a loop of its own.

use super::super::facts::{FactLoop, LoopOrigin};
use super::Resolver;
use crate::problem::formula::term::{Arithmetic, Term};
use crate::problem::statement::input::linear::{Linear, normal};
use crate::problem::statement::input::outline::{InputVariable, Subscript, VariableKind};
use crate::problem::statement::input::terms::{element, fraction, minus, placed};

/// The indices and loops that resolving a constraint's references has introduced so far.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct IndexBinding {
    /// The value of each of the statement's indices, such as `i`.
    pub indices: Vec<(String, Term)>,
    /// The open loops, outermost first.
    pub loops: Vec<FactLoop>,
    /// The axes of the alternative forms, such as query types, that the references so far belong to.
    pub forms: Vec<usize>,
}

/// The syntax with which a constraint refers to a variable.
#[derive(Clone, Copy, PartialEq)]
pub enum ReferenceStyle {
    /// The name has the statement's subscripts, as in `A_i`.
    Subscripts,
    /// The name has subscripts, in a place that needs a whole string. In `|S_i|`, the `i` must not select a character.
    SubscriptsOfString,
    /// The name has zero-based positions, as in `A[0]`.
    Positions,
    /// The name stands alone in a formula, which means the whole list.
    Whole,
}

impl IndexBinding {
    pub fn substituted(&self, term: &Term) -> Term {
        match self.indices.iter().find(|(index, _)| term.as_name() == Some(index)) {
            Some((_, value)) => value.clone(),
            None => term.map_parts(|part| self.substituted(part)),
        }
    }

    /// Opens a loop unless an equivalent one is already open, and returns its index.
    pub fn open(&mut self, index: String, count: Term, origin: LoopOrigin) -> Term {
        let is_same = |open: &&FactLoop| {
            open.origin == origin
                && (origin != LoopOrigin::WholeList || (open.count == count && open.index.starts_with(&index)))
        };
        if let Some(open) = self.loops.iter().find(is_same) {
            return Term::name(&open.index);
        }
        let index = if origin == LoopOrigin::WholeList { format!("{index}.{}", self.loops.len()) } else { index };
        self.loops.push(FactLoop { index: index.clone(), count, origin });
        Term::Name(index)
    }
}

impl Resolver<'_> {
    pub fn reference(
        &self,
        stem: &str,
        written: &[Term],
        notation: ReferenceStyle,
        binding: &IndexBinding,
    ) -> Vec<(IndexBinding, Term)> {
        let written: Vec<Term> = written.iter().map(|subscript| normal(&binding.substituted(subscript))).collect();
        let mut candidates: Vec<&InputVariable> = self.outline.variables.iter().filter(|it| it.stem == stem).collect();
        let is_exact = |variable: &&InputVariable| {
            let labels = || {
                variable
                    .subscripts
                    .iter()
                    .enumerate()
                    .filter_map(|(at, it)| if let Subscript::Label(label) = it { Some((at, label)) } else { None })
            };
            labels().count() > 0 && labels().all(|(at, label)| written.get(at) == Some(label))
        };
        let is_list =
            |variable: &&InputVariable| matches!(variable.subscripts.first(), Some(Subscript::Counter { .. }));
        if candidates.iter().any(is_exact) {
            candidates.retain(is_exact);
        } else if written.is_empty() && candidates.iter().any(|it| it.subscripts.is_empty()) {
            candidates.retain(|it| it.subscripts.is_empty());
        } else if candidates.iter().any(is_list) && !written.is_empty() {
            // If the layout has both a list `x_1 ... x_N` and a separate `x_s`, then `x_i` does not refer to `x_s`.
            candidates
                .retain(|it| is_list(it) || matches!(it.subscripts.first(), Some(Subscript::Label(Term::Int(_)))));
        }
        let resolved = candidates.into_iter().filter_map(|variable| {
            let mut binding = binding.clone();
            let term = self.element(variable, &written, notation, &mut binding)?;
            Some((binding, term))
        });
        resolved.collect()
    }

    fn element(
        &self,
        variable: &InputVariable,
        written: &[Term],
        notation: ReferenceStyle,
        binding: &mut IndexBinding,
    ) -> Option<Term> {
        let axes = &self.outline.axes;
        let mut subscripts = variable.subscripts.clone();
        if notation == ReferenceStyle::Positions && subscripts.iter().any(|it| matches!(it, Subscript::Counter { .. }))
        {
            subscripts.retain(|it| matches!(it, Subscript::Counter { .. }));
        }
        if written.len() > subscripts.len() {
            let is_unnamed = |&depth: &usize| {
                axes[variable.axes[depth]].selector.is_none()
                    && !subscripts
                        .iter()
                        .any(|it| matches!(it, Subscript::Counter { depth: named, .. } if *named == depth))
            };
            let is_letter = matches!(variable.kind, VariableKind::Word | VariableKind::Digits)
                && notation != ReferenceStyle::SubscriptsOfString;
            let depth = if is_letter { variable.axes.len() } else { (0..variable.axes.len()).rfind(is_unnamed)? };
            subscripts
                .push(Subscript::Counter { depth, first: Term::Int((written.last() != Some(&Term::Int(0))).into()) });
        }
        let mut counters = vec![None; variable.axes.len() + 1];
        for (at, subscript) in subscripts.iter().enumerate() {
            match (subscript, written.get(at)) {
                (Subscript::Label(label), Some(written)) if notation == ReferenceStyle::Positions => {
                    bind(&written.clone().with(Arithmetic::Add, Term::Int(1)), label, binding)?
                }
                (Subscript::Label(label), Some(written)) => bind(written, label, binding)?,
                (Subscript::Label(_), None) => {}
                (Subscript::Counter { depth, first }, written) => counters[*depth] = Some((first, written)),
            }
        }
        let mut positions: Vec<Term> = Vec::new();
        for (depth, counter) in counters.into_iter().enumerate() {
            let axis = variable.axes.get(depth).copied();
            let count = match (axis, &variable.kind) {
                (Some(axis), _) => placed(&axes[axis].count, &positions),
                (None, VariableKind::Letters(count)) => placed(count, &positions),
                (None, _) => element(&variable.name, positions.clone()).length(),
            };
            if let Some(form) = axis.filter(|&axis| axes[axis].selector.is_some() && !binding.forms.contains(&axis)) {
                binding.forms.iter().all(|&other| axes[other].selector != axes[form].selector).then_some(())?;
                binding.forms.push(form);
            }
            let position = match (counter, axis) {
                (Some((first, Some(written))), _) => {
                    let first =
                        if notation == ReferenceStyle::Positions { Term::Int(0) } else { placed(first, &positions) };
                    self.position(written, first, count, binding)?
                }
                (_, None) => break,
                (Some(_), _) if matches!(notation, ReferenceStyle::Whole | ReferenceStyle::Positions) => break,
                (Some(_), _) => binding.open(format!("$list{depth}"), count, LoopOrigin::WholeList),
                (None, Some(axis)) => binding.open(format!("$axis{axis}"), count, LoopOrigin::Hidden(axis)),
            };
            positions.push(position);
        }
        let is_number = positions.len() == variable.axes.len();
        let term = element(&variable.name, positions);
        (written.len() <= subscripts.len()).then(|| match variable.kind {
            VariableKind::Decimal { places, .. } if is_number => fraction(term, Term::Int(10_i128.pow(places))),
            _ => term,
        })
    }

    fn position(&self, written: &Term, first: Term, count: Term, binding: &mut IndexBinding) -> Option<Term> {
        let (inner, written) = self.expand(written, binding).into_iter().next()?;
        *binding = inner;
        let written = binding.substituted(&written);
        if let Some((index, rest)) = self.free_index(&written) {
            let position = binding.open(format!("${index}"), count, LoopOrigin::Index(index.clone()));
            // For a list that starts at `A_1`, the `i` of `A_{i+1}` starts at 1. An index that was made for an
            // ellipsis, whose name starts with `#`, is shifted instead, so that the whole subscript starts at 1.
            let start = if index.starts_with('#') { minus(first.clone(), rest) } else { first.clone() };
            binding.indices.push((index, normal(&position.with(Arithmetic::Add, start))));
        }
        let position = normal(&minus(binding.substituted(&written), first));
        (!matches!(position, Term::Int(..0))).then_some(position)
    }

    /// Splits a subscript such as `i + 1` into an index that is not bound yet and the offset added to it.
    fn free_index(&self, subscript: &Term) -> Option<(String, Term)> {
        let index = subscript.walk().find(|part| self.is_free_index(part))?;
        let (1, rest) = Linear::of(subscript)?.isolate(index)? else { return None };
        Some((index.as_name()?.to_owned(), rest.term()))
    }

    pub fn is_free_index(&self, term: &Term) -> bool {
        term.as_name().is_some_and(|name| {
            !name.starts_with('$') && name.parse::<bool>().is_err() && self.outline.find(name).is_none()
        })
    }
}

/// Binds the free index in `written` so that the subscript equals `label`: matching `x_i` with `x_2` binds `i` to 2.
fn bind(written: &Term, label: &Term, binding: &mut IndexBinding) -> Option<()> {
    let written = normal(&binding.substituted(written));
    if written != *label {
        let index = written.walk().find(|part| part.as_name().is_some_and(|name| !name.starts_with('$')))?;
        let (1, rest) = Linear::of(&written)?.isolate(index)? else { return None };
        binding.indices.push((index.as_name()?.to_owned(), normal(&minus(label.clone(), rest.term()))));
    }
    Some(())
}
