//! The values that one variable may have.

use std::hash::Hash;

use super::{Alphabet, MAX_LENGTH, StringFormat};
use crate::problem::formula::{Environment, Formula};
use crate::problem::value::{Value, are_distinct, sort};

/// An inclusive range of integers. It is empty (low above high) when the other variables' values leave no legal choice.
pub type Range = (i64, i64);

/// A bound may depend on an element's index, so a list's range is normally evaluated for each element. Above this
/// length, it pays to check first whether all the elements share one range.
pub const LONG_LIST: usize = 16;

/// The length constraints on one nesting level of a list or a string.
#[derive(Clone)]
pub struct Level {
    pub lengths: [Formula; 2],
    /// Another variable whose list at the same indices must have the same length.
    pub same_as: Option<usize>,
    /// Whether all the lists or strings at this level must have the same length, as the rows of a grid do.
    pub is_even: bool,
}

/// The type and the allowed values of a variable's innermost elements.
#[derive(Clone)]
pub enum Leaf {
    Whole {
        range: [Formula; 2],
        representable: Range,
    },
    Real([Formula; 2]),
    Truth,
    Letter(Alphabet),
    /// A string, whose length is constrained by the domain's last level. If `words` is not empty, the string must be
    /// one of them.
    Text {
        alphabet: Alphabet,
        words: Vec<Vec<u8>>,
    },
}

/// The part that a variable plays in an input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VariableRole {
    Value,
    /// The variable is the length of another variable, or the number of vertices of a graph.
    Size,
    /// The variable selects one of several alternative forms for a part of the input, such as the type of a query.
    Form,
}

/// The order of a sorted list. Neighbouring elements may be equal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SortOrder {
    Rising,
    Falling,
}

#[derive(Clone)]
pub struct Domain {
    /// The length constraints of each nesting level, outermost first.
    pub levels: Vec<Level>,
    pub leaf: Leaf,
    pub role: VariableRole,
    /// The required order, if any. Like `distinct`, it applies to each innermost list, or to the characters of a string
    /// that is in no list.
    pub sorted: Option<SortOrder>,
    pub distinct: bool,
    /// The format of the variable's strings, and the indices of the variables that hold the format's fields.
    pub format: Option<(StringFormat, std::ops::Range<usize>)>,
}

/// In these methods, a `path` is the sequence of indices that leads to an element or a sublist of the variable.
impl Domain {
    /// Returns the number of nested lists, which does not count the level of a string's characters.
    pub fn depth(&self) -> usize {
        self.levels.len() - usize::from(matches!(self.leaf, Leaf::Text { .. }))
    }

    pub fn is_sequence(&self) -> bool {
        !self.levels.is_empty()
    }

    /// Returns whether `level` exists and all its lists or strings must have the same length.
    pub fn is_even_at(&self, level: usize) -> bool {
        self.levels.get(level).is_some_and(|level| level.is_even)
    }

    pub fn is_whole(&self) -> bool {
        matches!(self.leaf, Leaf::Whole { .. })
    }

    pub fn alphabet(&self) -> &[u8] {
        match &self.leaf {
            Leaf::Letter(alphabet) | Leaf::Text { alphabet, .. } => &alphabet.letters,
            _ => &[],
        }
    }

    pub fn words(&self) -> &[Vec<u8>] {
        if let Leaf::Text { words, .. } = &self.leaf { words } else { &[] }
    }

    pub fn range(&self) -> &[Formula] {
        match &self.leaf {
            Leaf::Whole { range, .. } | Leaf::Real(range) => range,
            _ => &[],
        }
    }

    pub fn has_type_of(&self, other: &Self) -> bool {
        let is_alike = match (&self.leaf, &other.leaf) {
            (Leaf::Whole { representable: own, .. }, Leaf::Whole { representable, .. }) => own == representable,
            (own, other) => std::mem::discriminant(own) == std::mem::discriminant(other),
        };
        is_alike && self.levels.len() == other.levels.len()
    }

    /// Returns the variables that this variable's lengths depend on.
    pub fn sized_by(&self) -> Vec<usize> {
        let of_level = |level: &Level| level.lengths.iter().flat_map(Formula::variables).chain(level.same_as).collect();
        self.levels.iter().map(of_level).collect::<Vec<Vec<_>>>().concat()
    }

    /// Returns the variables that must be generated before this one, whose index is `own`. A bound on elements may use
    /// the length of their own list, as `a[i] < len(a)` does, without making a cycle.
    pub(super) fn needs(&self, own: usize) -> Vec<usize> {
        let mut needs: Vec<usize> = self.levels.iter().filter_map(|level| level.same_as).collect();
        needs.extend(self.levels.iter().take(1).flat_map(|outer| &outer.lengths).flat_map(Formula::variables));
        for bound in self.levels.iter().skip(1).flat_map(|inner| &inner.lengths).chain(self.range()) {
            needs.extend(bound.variables().into_iter().filter(|&variable| variable != own));
            needs.extend(bound.variables_read());
        }
        needs.extend(self.format.iter().flat_map(|(_, columns)| columns.clone()));
        needs
    }

    /// Returns whether any of the domain's length or value bounds refers to `variable`.
    pub fn names(&self, variable: usize) -> bool {
        let mut bounds = self.levels.iter().flat_map(|level| &level.lengths).chain(self.range());
        bounds.any(|bound| bound.variables().contains(&variable))
    }

    pub fn lengths(&self, variables: &[Value], path: &[usize]) -> Range {
        let level = &self.levels[path.len()];
        let (low, high) = within(&level.lengths, variables, path, (0, MAX_LENGTH as i64));
        match level.same_as.map(|other| variables[other].part(path).and_then(Value::length)) {
            Some(Some(length)) => (low.max(length as i64), high.min(length as i64)),
            Some(None) => (1, 0),
            None => (low, high),
        }
    }

    pub fn ints(&self, variables: &[Value], path: &[usize]) -> Range {
        match &self.leaf {
            Leaf::Whole { range, representable } => within(range, variables, path, *representable),
            _ => (0, 1),
        }
    }

    pub fn reals(&self, variables: &[Value], path: &[usize]) -> (f64, f64) {
        let (Leaf::Real([low, high]), mut environment) = (&self.leaf, Environment::at(variables, path)) else {
            return (1.0, 0.0);
        };
        environment.real(low).zip(environment.real(high)).unwrap_or((1.0, 0.0))
    }

    /// Returns the range of the integers in the list at `path`, if that range is the same for every index.
    pub fn shared_ints(&self, variables: &[Value], path: &[usize]) -> Option<Range> {
        let is_innermost = self.is_whole() && path.len() + 1 == self.levels.len();
        let varies = |end: &Formula| end.has(&|part| *part == Formula::Index(path.len()));
        (is_innermost && !self.range().iter().any(varies)).then(|| self.ints(variables, path))
    }

    /// Returns the paths of the lists that `sorted` and `distinct` apply to.
    pub fn rows(&self, value: &Value) -> Vec<Vec<usize>> {
        value.paths(self.depth().saturating_sub(1))
    }

    /// Sorts the innermost lists of `value`, if the domain requires an order.
    pub fn arrange(&self, value: &mut Value) {
        fn in_order<T: PartialOrd>(items: &mut [T], direction: SortOrder) {
            sort(items);
            if direction == SortOrder::Falling {
                items.reverse();
            }
        }
        let Some(direction) = self.sorted else { return };
        for row in self.rows(value) {
            match value.part_mut(&row) {
                Some(Value::List(items)) => in_order(items, direction),
                Some(Value::Text(bytes)) => in_order(bytes, direction),
                _ => {}
            }
        }
    }

    pub fn allows(&self, value: &Value, variables: &[Value]) -> bool {
        let is_in_order = |row: &Vec<usize>| match value.part(row) {
            Some(Value::List(items)) => self.allows_order(items),
            Some(Value::Text(bytes)) => self.allows_order(bytes),
            _ => true,
        };
        let is_free = self.sorted.is_none() && !self.distinct;
        self.allows_part(value, variables, &mut Vec::new()) && (is_free || self.rows(value).iter().all(is_in_order))
    }

    pub fn allows_part(&self, value: &Value, variables: &[Value], path: &mut Vec<usize>) -> bool {
        let is_within = |number: i64, (low, high): Range| (low..=high).contains(&number);
        if value.length().is_some_and(|length| !is_within(length as i64, self.lengths(variables, path))) {
            return false;
        }
        match (value, &self.leaf) {
            (Value::List(items), _) => {
                if let Some(range) = (items.len() > LONG_LIST).then(|| self.shared_ints(variables, path)).flatten() {
                    return items.iter().all(|item| item.as_int().is_some_and(|number| is_within(number, range)));
                }
                let is_even = self.is_even_at(path.len() + 1);
                items.iter().enumerate().all(|(index, item)| {
                    path.push(index);
                    let is_allowed = self.allows_part(item, variables, path);
                    path.pop();
                    is_allowed && (!is_even || item.length() == items[0].length())
                })
            }
            (Value::Int(number), _) => is_within(*number, self.ints(variables, path)),
            (Value::Double(number), _) => {
                matches!(self.reals(variables, path), (low, high) if (low..=high).contains(number))
            }
            (Value::Char(character), Leaf::Letter(alphabet)) => {
                u8::try_from(*character).is_ok_and(|it| alphabet.has(it))
            }
            (Value::Text(bytes), Leaf::Text { alphabet, words }) => {
                alphabet.has_all(bytes) && (words.is_empty() || words.contains(bytes))
            }
            _ => true,
        }
    }

    fn allows_order<T: PartialOrd + Hash>(&self, items: &[T]) -> bool {
        let is_sorted = match self.sorted {
            Some(SortOrder::Rising) => items.is_sorted(),
            Some(SortOrder::Falling) => items.iter().rev().is_sorted(),
            None => true,
        };
        is_sorted && (!self.distinct || are_distinct(items))
    }
}

fn within(ends: &[Formula; 2], variables: &[Value], path: &[usize], (least, most): Range) -> Range {
    let (low, high) = match ends {
        [Formula::Int(low), Formula::Int(high)] => (*low, *high),
        [low, high] => {
            let mut environment = Environment::at(variables, path);
            environment.int(low).zip(environment.int(high)).unwrap_or((1, 0))
        }
    };
    let (low, high) = (low.max(least.into()), high.min(most.into()));
    if low > high { (1, 0) } else { (low as i64, high as i64) }
}
