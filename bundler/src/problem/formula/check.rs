//! Resolves the names of a formula, and checks its types.

use super::term::{Arithmetic, Relation, Term, TermHead};
use super::{Aggregate, Compared, FREE_INDICES, Formula, Loop, MAX_INDICES, Series};
use crate::problem::signature::{Scalar, Type};

#[derive(Clone, Debug, PartialEq)]
pub enum FormulaType {
    Whole,
    Real,
    Letter,
    Truth,
    Text,
    List(Box<FormulaType>),
    Tuple(Vec<FormulaType>),
}

impl FormulaType {
    pub fn of(ty: Type) -> Self {
        let scalar = match ty.scalar {
            Scalar::Int | Scalar::Long => Self::Whole,
            Scalar::Double => Self::Real,
            Scalar::Char => Self::Letter,
            Scalar::Bool => Self::Truth,
            Scalar::String => Self::Text,
        };
        if ty.is_list { Self::List(scalar.into()) } else { scalar }
    }

    pub fn element(&self) -> Option<Self> {
        match self {
            Self::Text => Some(Self::Letter),
            Self::List(element) => Some((**element).clone()),
            _ => None,
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Whole | Self::Real)
    }

    pub(super) fn compared_with(&self, other: &Self) -> Option<Compared> {
        match (self, other) {
            (Self::Whole, Self::Whole) | (Self::Letter, Self::Letter) | (Self::Truth, Self::Truth) => {
                Some(Compared::Whole)
            }
            _ if self.is_number() && other.is_number() => Some(Compared::Real),
            _ => (self == other).then_some(Compared::Other),
        }
    }

    fn noun(&self) -> &'static str {
        match self {
            Self::Whole => "a whole number",
            Self::Real => "a real number",
            Self::Letter => "a character",
            Self::Truth => "true or false",
            Self::Text => "a string",
            Self::List(_) => "a list",
            Self::Tuple(_) => "a tuple",
        }
    }
}

#[derive(Clone)]
pub struct ScopeVariable {
    pub name: String,
    pub kind: FormulaType,
    /// The variable to use for this one's `len`. If two variables must have the same length, it is the one that is
    /// generated first, whose length is known sooner. Otherwise it is this variable.
    pub length_of: usize,
    /// The range of the variable's numbers, if all share one. When the variable lists the ends of a graph's edges, this
    /// gives the graph's vertices.
    pub range: Option<[Formula; 2]>,
}

/// The variables that a formula may refer to.
#[derive(Clone)]
pub struct FormulaScope {
    pub variables: Vec<ScopeVariable>,
}

pub(super) type Typed = (Formula, FormulaType);
pub(super) type CheckResult<T = Typed> = Result<T, String>;

pub(super) struct Checker<'s> {
    pub scope: &'s FormulaScope,
    /// The names bound by the enclosing loops, each with the index or element that it stands for.
    bound: Vec<(String, Typed)>,
}

impl FormulaScope {
    pub fn find(&self, name: &str) -> Option<usize> {
        self.variables.iter().position(|variable| variable.name == name)
    }

    /// Returns the type of `term`, with the names in `indices` bound as integers.
    pub fn kind_of(&self, term: &Term, indices: &[&str]) -> CheckResult<FormulaType> {
        self.checker(indices).check(term).map(|(_, kind)| kind)
    }

    /// Compiles a bound on the elements that are `depth` lists deep in a variable. It may use `i`, `j` and `k` for
    /// their indices.
    pub fn bound(&self, term: &Term, depth: usize) -> CheckResult<Formula> {
        self.number(term, &FREE_INDICES[..depth])
    }

    /// Compiles a numeric formula in which the names in `indices` stand for an element's indices, outermost first.
    pub fn number(&self, term: &Term, indices: &[&str]) -> CheckResult<Formula> {
        self.checker(indices).number(term).map(|(formula, _)| formula)
    }

    /// Compiles a condition. Free indices are universally quantified, so `a[i] > 0` must hold for every `i`.
    pub fn condition(&self, term: &Term) -> CheckResult<Formula> {
        let mut checker = self.checker(&[]);
        let is_free = |name: &&str| self.find(name).is_none() && is_free_in(term, name);
        let free: Vec<&str> = FREE_INDICES.into_iter().filter(is_free).collect();
        if free.is_empty() {
            return checker.truth(term);
        }
        let looped = free.iter().rev().fold(term.clone(), |body, index| body.over(index));
        checker.truth(&Term::call("all", [looped]))
    }

    fn checker(&self, indices: &[&str]) -> Checker<'_> {
        // A parameter named `i` shadows the index of that name.
        let named = |name: &str| if self.find(name).is_some() { String::new() } else { name.to_owned() };
        let bound =
            indices.iter().enumerate().map(|(at, name)| (named(name), (Formula::Index(at), FormulaType::Whole)));
        Checker { scope: self, bound: bound.collect() }
    }
}

fn is_free_in(term: &Term, name: &str) -> bool {
    match term {
        Term::Node(TermHead::For(bound), parts) if bound == name => {
            parts[1..].iter().any(|part| is_free_in(part, name))
        }
        _ => term.as_name() == Some(name) || term.parts().iter().any(|part| is_free_in(part, name)),
    }
}

pub(super) fn mismatch(term: &Term, found: &FormulaType, wanted: &str) -> String {
    let hint = if found.element().is_some() { format!("; for its length, write `len({term})`") } else { String::new() };
    format!("`{term}` is {}, not {wanted}{hint}", found.noun())
}

impl Checker<'_> {
    pub fn check(&mut self, term: &Term) -> CheckResult {
        let (head, parts) = match term {
            Term::Int(number) => return Ok((Formula::Int(*number), FormulaType::Whole)),
            Term::Real(number) => return Ok((Formula::Real(*number), FormulaType::Real)),
            Term::Letter(letter) => return Ok((Formula::Int((*letter).into()), FormulaType::Letter)),
            Term::Text(text) => return Ok((Formula::Text(text.clone().into_bytes()), FormulaType::Text)),
            Term::Name(name) => return self.name(name),
            Term::Node(head, parts) => (head, &parts[..]),
        };
        let condition = match head {
            TermHead::List => {
                let (formulas, kinds) = parts.iter().map(|part| self.check(part)).collect::<CheckResult<_>>()?;
                return Ok((Formula::Tuple(formulas), FormulaType::Tuple(kinds)));
            }
            TermHead::At => {
                let (sequence, element) = self.sequence(&parts[0])?;
                return Ok((sequence.at(self.whole(&parts[1])?), element));
            }
            TermHead::Arithmetic(operator) => {
                let ((left, first), (right, second)) = (self.number(&parts[0])?, self.number(&parts[1])?);
                let is_fraction = *operator == Arithmetic::Power && matches!(right, Formula::Int(..0));
                let kind = if first == second && !is_fraction { first } else { FormulaType::Real };
                return Ok((Formula::Arithmetic(*operator, Box::new([left, right])), kind));
            }
            TermHead::Call(function) => return self.call(function, parts),
            TermHead::For(_) | TermHead::If => {
                return Err(format!("`{term}` belongs in a function such as `all` or `sum`"));
            }
            TermHead::Not => Formula::Not(self.truth(&parts[0])?.into()),
            TermHead::And => Formula::And(parts.iter().map(|part| self.truth(part)).collect::<CheckResult<_>>()?),
            TermHead::Or => Formula::Or(parts.iter().map(|part| self.truth(part)).collect::<CheckResult<_>>()?),
            TermHead::Compare(relation) => self.comparison(*relation, &parts[0], &parts[1])?,
            TermHead::In => self.membership(&parts[0], &parts[1])?,
        };
        Ok((condition, FormulaType::Truth))
    }

    fn name(&self, name: &str) -> CheckResult {
        if let Some((_, typed)) = self.bound.iter().rev().find(|(bound, _)| bound == name) {
            return Ok(typed.clone());
        }
        if let Some(variable) = self.scope.find(name) {
            return Ok((Formula::Variable(variable), self.scope.variables[variable].kind.clone()));
        }
        let truth = name.parse::<bool>().map_err(|_| format!("no parameter is called `{name}`"))?;
        Ok((Formula::Int(truth.into()), FormulaType::Truth))
    }

    fn expect(&mut self, term: &Term, is_right: fn(&FormulaType) -> bool, wanted: &str) -> CheckResult {
        let (formula, kind) = self.check(term)?;
        if is_right(&kind) { Ok((formula, kind)) } else { Err(mismatch(term, &kind, wanted)) }
    }

    pub fn number(&mut self, term: &Term) -> CheckResult {
        self.expect(term, FormulaType::is_number, "a number")
    }

    pub fn whole(&mut self, term: &Term) -> CheckResult<Formula> {
        self.expect(term, |kind| *kind == FormulaType::Whole, "a whole number").map(|(formula, _)| formula)
    }

    fn truth(&mut self, term: &Term) -> CheckResult<Formula> {
        self.expect(term, |kind| *kind == FormulaType::Truth, "a condition").map(|(formula, _)| formula)
    }

    /// Checks that `term` is a string or a list, and returns its formula with the type of its elements.
    pub fn sequence(&mut self, term: &Term) -> CheckResult {
        let (formula, kind) = self.check(term)?;
        Ok((formula, kind.element().ok_or_else(|| mismatch(term, &kind, "a string or a list"))?))
    }

    pub fn length(&self, sequence: Formula) -> Formula {
        Formula::Length(Box::new(match sequence {
            Formula::Variable(variable) => Formula::Variable(self.scope.variables[variable].length_of),
            other => other,
        }))
    }

    fn comparison(&mut self, relation: Relation, left: &Term, right: &Term) -> CheckResult<Formula> {
        let (first, second) = (self.check(left)?, self.check(right)?);
        let first = literal_as(first, &second.1);
        let second = literal_as(second, &first.1);
        let compared = first.1.compared_with(&second.1).ok_or_else(|| mismatch(left, &first.1, second.1.noun()))?;
        Ok(Formula::Compare(relation, compared, Box::new([first.0, second.0])))
    }

    fn membership(&mut self, member: &Term, among: &Term) -> CheckResult<Formula> {
        if let Term::Node(TermHead::List, options) = among {
            let equals = options.iter().map(|option| self.comparison(Relation::Equal, member, option));
            return equals.collect::<CheckResult<_>>().map(Formula::Or);
        }
        let (member_typed, (sequence, kind)) = (self.check(member)?, self.check(among)?);
        if kind == FormulaType::Text && matches!(member_typed.1, FormulaType::Letter | FormulaType::Text) {
            return Ok(Formula::Within(Box::new([member_typed.0, sequence])));
        }
        Ok(Formula::Gather(Aggregate::Any, self.matches(among, member)?.into()))
    }

    /// Builds a series that compares `wanted` with each element of `sequence`, descending through nested lists to the
    /// elements of its type. This serves `count(grid, '#')` and `x in a`.
    pub fn matches(&mut self, sequence: &Term, wanted: &Term) -> CheckResult<Series> {
        let (value, kind) = self.check(wanted)?;
        let (mut series, found) = self.parts_of(sequence, &|part| part.compared_with(&kind).is_some())?;
        let (value, kind) = literal_as((value, kind), &found);
        let compared = found.compared_with(&kind).ok_or_else(|| mismatch(wanted, &kind, found.noun()))?;
        series.body = Formula::Compare(Relation::Equal, compared, Box::new([series.body, value]));
        Ok(series)
    }

    /// Builds a series over the elements of `sequence`, and returns it with their type. It descends through nested
    /// lists and strings until `is_wanted` accepts the type or there is no deeper level.
    pub fn parts_of(
        &mut self,
        sequence: &Term,
        is_wanted: &dyn Fn(&FormulaType) -> bool,
    ) -> CheckResult<(Series, FormulaType)> {
        let ((mut body, mut kind), mut loops) = (self.sequence(sequence)?, Vec::new());
        loop {
            let index = self.next_index(loops.len())?;
            loops.push(Loop { index, from: Formula::Int(0), to: self.length(body.clone()) });
            body = body.at(Formula::Index(index));
            match kind.element().filter(|_| !is_wanted(&kind)) {
                Some(inner) => kind = inner,
                None => return Ok((Series { loops, filter: None, body }, kind)),
            }
        }
    }

    fn next_index(&self, unnamed: usize) -> CheckResult<usize> {
        let index = self.bound.len() + unnamed;
        if index < MAX_INDICES { Ok(index) } else { Err(format!("loops are nested over the limit of {MAX_INDICES}")) }
    }

    /// Compiles a comprehension such as `x * x for x in a if x > 0`, and returns it with the type of its body.
    pub fn series(&mut self, mut term: &Term) -> CheckResult<(Series, FormulaType)> {
        let (outside, mut loops, mut open) = (self.bound.len(), Vec::new(), Vec::new());
        while let Term::Node(TermHead::For(name), parts) = term {
            let index = self.next_index(0)?;
            let mut meaning = (Formula::Index(index), FormulaType::Whole);
            match &parts[1..] {
                [from, to] => loops.push(Loop { index, from: self.whole(from)?, to: self.whole(to)? }),
                [sequence] => {
                    let (sequence, element) = self.sequence(sequence)?;
                    loops.push(Loop { index, from: Formula::Int(0), to: self.length(sequence.clone()) });
                    meaning = (sequence.at(meaning.0), element);
                }
                _ => open.push((name, loops.len() + open.len(), index)),
            }
            self.bound.push((name.clone(), meaning));
            term = &parts[0];
        }
        let mut filter = None;
        if let Term::Node(TermHead::If, parts) = term {
            (term, filter) = (&parts[0], Some(self.truth(&parts[1])?));
        }
        let (body, kind) = self.check(term)?;
        self.bound.truncate(outside);
        for (name, place, index) in open {
            let to = filter.iter().chain([&body]).filter_map(|part| self.extent(part, index)).min_by_key(|it| it.0);
            let (_, to) = to.ok_or_else(|| format!("`{name}` is no parameter, and nothing is indexed by it"))?;
            loops.insert(place, Loop { index, from: Formula::Int(0), to });
        }
        Ok((Series { loops, filter, body }, kind))
    }

    /// Infers the end of a loop that has no range, such as `for i`, from the length of a sequence that the index
    /// subscripts in `formula`. Returns the end with a rank, and the lowest rank wins: 0 for `a[i]`, 1 for `g[j][i]`
    /// where row 0 must stand in for row `j`, and 2 for a computed subscript such as `a[i - 1]`.
    fn extent(&self, formula: &Formula, index: usize) -> Option<(u8, Formula)> {
        let inner = formula.parts().into_iter().filter_map(|part| self.extent(part, index)).min_by_key(|it| it.0);
        let Formula::At(pair) = formula else { return inner };
        let [sequence, position] = &**pair;
        if !position.has(&|part| *part == Formula::Index(index)) {
            return inner;
        }
        let known = first_row_for_later(sequence, index);
        let (rank, length) = (u8::from(known != *sequence), self.length(known));
        let own = match position {
            Formula::Index(_) => (rank, length),
            // A computed subscript such as `a[i - 1]` needs one more iteration to reach the last element.
            _ => (2, Formula::Arithmetic(Arithmetic::Add, Box::new([length, Formula::Int(1)]))),
        };
        inner.into_iter().chain([own]).min_by_key(|it| it.0)
    }
}

/// Replaces with 0 each subscript that uses the loop `index` or an inner loop's. Those have no value yet when the
/// loop's end is evaluated, so in `g[j][i] for i for j`, `i` runs over the length of `g[0]`.
fn first_row_for_later(sequence: &Formula, index: usize) -> Formula {
    let Formula::At(pair) = sequence else { return sequence.clone() };
    let is_later = pair[1].has(&|part| matches!(part, Formula::Index(other) if *other >= index));
    first_row_for_later(&pair[0], index).at(if is_later { Formula::Int(0) } else { pair[1].clone() })
}

/// Converts between a character literal and a one-character string literal, if `wanted` is the other type.
fn literal_as(typed: Typed, wanted: &FormulaType) -> Typed {
    match (&typed, wanted) {
        ((Formula::Int(code), FormulaType::Letter), FormulaType::Text) => {
            (Formula::Text(vec![*code as u8]), FormulaType::Text)
        }
        ((Formula::Text(text), _), FormulaType::Letter) if text.len() == 1 => {
            (Formula::Int(text[0].into()), FormulaType::Letter)
        }
        _ => typed,
    }
}
