//! Detects saves by polling. A contest has few files, and polling works where the system sends no change notifications,
//! as on Windows drives under WSL.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::files::journal::Stamp;

/// A set of watched paths, each with its stamp at the last poll.
#[derive(Default)]
pub struct Stamps(BTreeMap<PathBuf, Stamp>);

impl Stamps {
    /// Starts watching a path from `stamp`. A path that is already watched keeps its stamp, so that no change is
    /// missed.
    pub fn track(&mut self, path: PathBuf, stamp: Stamp) {
        self.0.entry(path).or_insert(stamp);
    }

    /// Replaces the set of watched paths. A path that was already watched keeps its stamp.
    pub fn track_only<'p>(&mut self, paths: impl IntoIterator<Item = &'p PathBuf>) {
        let known = std::mem::take(&mut self.0);
        for path in paths {
            self.0.insert(path.clone(), known.get(path).copied().unwrap_or_else(|| Stamp::of(path)));
        }
    }

    /// Polls every path, and returns those that have changed since the last poll.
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
