//! Tells a new member of the workspace from the user's own change to its manifest.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::files;

/// The workspace's manifest, as it was at one time.
pub struct Roster {
    path: PathBuf,
    members: Vec<Value>,
    rest: Table,
}

impl Roster {
    pub fn read(path: &Path) -> Option<Self> {
        let mut rest: Table = files::read_text(path).ok()?.parse().ok()?;
        let members = rest.get_mut("workspace")?.as_table_mut()?.remove("members");
        let members = members.as_ref().and_then(Value::as_array).cloned().unwrap_or_default();
        Some(Self { path: path.to_owned(), members, rest })
    }

    /// Whether `saved` is this manifest, and has only gained members. A run for that would copy an old submission.
    pub fn has_only_grown(&self, saved: &Path) -> bool {
        let Some(now) = (saved == self.path).then(|| Self::read(saved)).flatten() else { return false };
        let has_kept_all = self.members.iter().all(|member| now.members.contains(member));
        now.rest == self.rest && has_kept_all && now.members.len() > self.members.len()
    }
}
