//! The values that one variable may have.

use std::hash::Hash;

use super::{Alphabet, Format, MAX_LENGTH};
use crate::problem::formula::{Environment, Formula};
use crate::problem::value::{Value, are_distinct, sort};

/// Inclusive, and empty when the other variables leave no room.
pub type Range = (i64, i64);

/// Below this length, it is quicker to work a range out for each element than to see whether they share it.
pub const LONG_LIST: usize = 16;

/// One level of a list or a string.
#[derive(Clone)]
pub struct Level {
    pub lengths: [Formula; 2],
    /// The variable that has the same length at the same place.
    pub same_as: Option<usize>,
    /// Whether all at this level have one length.
    pub is_even: bool,
}

/// What is inside all the lists.
#[derive(Clone)]
pub enum Leaf {
    Whole {
        range: [Formula; 2],
        representable: Range,
    },
    Real([Formula; 2]),
    Truth,
    Letter(Alphabet),
    /// It takes the last level. If there are `words`, it is one of them.
    Text {
        alphabet: Alphabet,
        words: Vec<Vec<u8>>,
    },
}

/// What a variable decides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Value,
    /// How long another variable is, or how many vertices a graph has.
    Size,
    /// Which of several forms a part of the input has.
    Form,
}

/// Of a sorted list. Neighbours may be equal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Rising,
    Falling,
}

#[derive(Clone)]
pub struct Domain {
    /// From the outside in.
    pub levels: Vec<Level>,
    pub leaf: Leaf,
    pub role: Role,
    /// This and `distinct` hold of each innermost list, or of a lone string's characters.
    pub sorted: Option<Direction>,
    pub distinct: bool,
    /// With the variables that are its columns.
    pub format: Option<(Format, std::ops::Range<usize>)>,
}

/// A `path` is the indices that lead to a part of the variable.
impl Domain {
    /// How many levels are lists.
    pub fn depth(&self) -> usize {
        self.levels.len() - usize::from(matches!(self.leaf, Leaf::Text { .. }))
    }

    pub fn is_sequence(&self) -> bool {
        !self.levels.is_empty()
    }

    /// Whether there is such a level, and all at it have one length.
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

    /// The variables that this one's lengths follow.
    pub fn sized_by(&self) -> Vec<usize> {
        let of_level = |level: &Level| level.lengths.iter().flat_map(Formula::variables).chain(level.same_as).collect();
        self.levels.iter().map(of_level).collect::<Vec<Vec<_>>>().concat()
    }

    /// The variables that must be chosen first. Elements may name the length of their own list.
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

    /// Whether any of its bounds names the variable.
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

    /// The range of all the numbers of the list at `path`, if they have the same.
    pub fn shared_ints(&self, variables: &[Value], path: &[usize]) -> Option<Range> {
        let is_innermost = self.is_whole() && path.len() + 1 == self.levels.len();
        let varies = |end: &Formula| end.has(&|part| *part == Formula::Index(path.len()));
        (is_innermost && !self.range().iter().any(varies)).then(|| self.ints(variables, path))
    }

    /// The paths of the parts that `sorted` and `distinct` speak of.
    pub fn rows(&self, value: &Value) -> Vec<Vec<usize>> {
        value.paths(self.depth().saturating_sub(1))
    }

    /// Puts a value in order, if it has to be.
    pub fn arrange(&self, value: &mut Value) {
        fn in_order<T: PartialOrd>(items: &mut [T], direction: Direction) {
            sort(items);
            if direction == Direction::Falling {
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
            Some(Direction::Rising) => items.is_sorted(),
            Some(Direction::Falling) => items.iter().rev().is_sorted(),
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
