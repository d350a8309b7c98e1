//! The traits that newer editions add to the standard prelude.

use crate::host::toolchain::Edition;

pub struct Addition {
    since: Edition,
    pub module: &'static str,
    pub name: &'static str,
    /// The trait's method. Code that calls it may need the trait in scope without ever naming the trait.
    method: &'static str,
}

const ADDITIONS: [Addition; 5] = [
    Addition { since: Edition::E2021, module: "convert", name: "TryFrom", method: "try_from" },
    Addition { since: Edition::E2021, module: "convert", name: "TryInto", method: "try_into" },
    Addition { since: Edition::E2021, module: "iter", name: "FromIterator", method: "from_iter" },
    Addition { since: Edition::E2024, module: "future", name: "Future", method: "poll" },
    Addition { since: Edition::E2024, module: "future", name: "IntoFuture", method: "into_future" },
];

/// Returns the prelude trait that `word` names, or is the method of, if edition `own` has that trait in its prelude and
/// edition `bundle` does not.
pub fn missing_trait(word: &str, own: Edition, bundle: Edition) -> Option<&'static Addition> {
    let mut missing = ADDITIONS.iter().filter(|addition| bundle < addition.since && addition.since <= own);
    missing.find(|addition| word == addition.name || word == addition.method)
}
