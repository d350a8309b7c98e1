//! Notices saves by looking. A contest has few files, and this works where a system sends no news of changes, as for
//! Windows's drives under WSL.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::files::journal::Stamp;

/// Paths, as they were last seen.
#[derive(Default)]
pub struct Stamps(BTreeMap<PathBuf, Stamp>);

impl Stamps {
    /// What was known of a path stands, so that no change since then is missed.
    pub fn learn(&mut self, path: PathBuf, stamp: Stamp) {
        self.0.entry(path).or_insert(stamp);
    }

    /// Looks at these paths and no others from now on.
    pub fn cover<'p>(&mut self, paths: impl IntoIterator<Item = &'p PathBuf>) {
        let known = std::mem::take(&mut self.0);
        for path in paths {
            self.0.insert(path.clone(), known.get(path).copied().unwrap_or_else(|| Stamp::of(path)));
        }
    }

    /// Those that have changed since the last look.
    pub fn changed(&mut self) -> Vec<PathBuf> {
        let mut changed = Vec::new();
        for (path, known) in &mut self.0 {
            if std::mem::replace(known, Stamp::of(path)) != *known {
                changed.push(path.clone());
            }
        }
        changed
    }
}
