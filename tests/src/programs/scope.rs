//! Tracks the variables in scope, with enough of a borrow checker that rustc accepts most generated programs.

use super::types::Type;

#[derive(Clone, Default)]
pub struct Scope {
    variables: Vec<Variable>,
    /// The live borrows: the index of each borrowed variable, and how it is borrowed.
    loans: Vec<(usize, Use)>,
    /// The outer variables that the enclosing closures have captured so far, and how each was used.
    captures: Vec<(usize, Use)>,
    pub limits: Limits,
}

/// The restrictions that the enclosing loops, closures and functions put on the code being generated. Each `_from` or
/// `_below` field is the index of the first variable that its restriction does not apply to.
#[derive(Clone, Copy, Default)]
pub struct Limits {
    pub visible_from: usize,
    pub movable_from: usize,
    pub mutable_from: usize,
    pub captured_below: usize,
    pub owned_below: usize,
    pub loops: usize,
    pub is_in_closure: bool,
    pub is_quiet: bool,
}

#[derive(Clone)]
struct Variable {
    name: &'static str,
    ty: Type,
    is_mutable: bool,
    is_moved: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    /// The variable may be read or written, but not moved. The target of an assignment is held like this while the
    /// assigned value is generated.
    Keep,
    Read,
    Write,
    Move,
}

#[derive(Clone)]
pub struct Place {
    pub variable: usize,
    pub text: String,
    pub ty: Type,
}

impl Scope {
    pub fn size(&self) -> usize {
        self.variables.len()
    }

    pub fn declare(&mut self, pattern: &'static str, ty: Type) {
        let name = pattern.trim_start_matches("mut ");
        self.variables.push(Variable { name, ty, is_mutable: name != pattern, is_moved: false });
    }

    pub fn truncate(&mut self, size: usize) {
        self.variables.truncate(size);
        self.loans.retain(|&(variable, _)| variable < size);
        self.captures.retain(|&(variable, _)| variable < size);
    }

    pub fn loan_count(&self) -> usize {
        self.loans.len()
    }

    pub fn end_loans(&mut self, kept: usize) {
        self.loans.truncate(kept);
    }

    pub fn lend(&mut self, variable: usize, how: Use) {
        self.loans.push((variable, how));
    }

    pub fn record(&mut self, variable: usize, how: Use) {
        self.variables[variable].is_moved |= how == Use::Move;
        if variable < self.limits.captured_below {
            self.captures.push((variable, how));
        }
    }

    /// Applies the captures of a closure that has just ended: they stay borrowed, and a `move` closure consumes those
    /// that are not `Copy`.
    pub fn end_closure(&mut self, inside: Limits) {
        for (variable, how) in self.captures.clone() {
            self.variables[variable].is_moved |=
                variable < inside.owned_below && !self.variables[variable].ty.is_copy();
            self.lend(variable, how);
        }
        self.captures.retain(|&(variable, _)| variable < self.limits.captured_below);
    }

    fn allows(&self, index: usize, how: Use) -> bool {
        let variable = &self.variables[index];
        let is_shadowed = self.variables[index + 1..].iter().any(|later| later.name == variable.name);
        let conflicts = |&(borrowed, loan): &(usize, Use)| {
            borrowed == index && (how == Use::Move || loan == Use::Write || (loan == Use::Read && how == Use::Write))
        };
        let is_within_limits = match how {
            Use::Move => index >= self.limits.movable_from,
            Use::Write => index >= self.limits.mutable_from,
            _ => true,
        };
        let is_hidden = index < self.limits.visible_from || is_shadowed || variable.is_moved;
        !is_hidden && is_within_limits && !self.loans.iter().any(conflicts)
    }

    /// Whether the enclosing `move` closure, if any, may capture the variable. It takes only `Copy` and data types.
    fn can_be_captured(&self, index: usize) -> bool {
        let ty = &self.variables[index].ty;
        index >= self.limits.owned_below || ty.is_copy() || ty.is_data()
    }

    pub fn places(&self, how: Use) -> Vec<Place> {
        let mut places = Vec::new();
        for (index, variable) in self.variables.iter().enumerate() {
            if self.allows(index, how) && self.can_be_captured(index) {
                let whole = Place { variable: index, text: variable.name.into(), ty: variable.ty.clone() };
                add_parts(whole, variable.is_mutable, how, &mut places);
            }
        }
        places
    }
}

fn add_parts(place: Place, is_mutable: bool, how: Use, places: &mut Vec<Place>) {
    let text = &place.text;
    let parts = match (place.ty.name.as_str(), how) {
        ("Tuple", _) => vec![format!("{text}.0"), format!("{text}.1")],
        ("Pair", _) => vec![format!("{text}.left"), format!("{text}.right")],
        (_, Use::Move) | ("Ref", Use::Write) => Vec::new(),
        ("Array", _) => vec![format!("{text}[1]")],
        ("Box" | "Ref" | "Mut", _) => vec![format!("(*{text})")],
        _ => Vec::new(),
    };
    for (text, ty) in parts.into_iter().zip(&place.ty.args) {
        let part = Place { variable: place.variable, text, ty: ty.clone() };
        add_parts(part, is_mutable || place.ty.name == "Mut", how, places);
    }
    if is_mutable || how != Use::Write {
        places.push(place);
    }
}
