//! The index variables of facts, whose names start with `$`.

use crate::problem::formula::term::Term;

/// Returns the index variable `$0`, `$1` and so on. The `$` keeps it from clashing with a parameter's name.
pub fn index(number: usize) -> Term {
    Term::Name(format!("${number}"))
}

pub fn is_index(term: &Term) -> bool {
    term.as_name().is_some_and(|name| name.starts_with('$'))
}
