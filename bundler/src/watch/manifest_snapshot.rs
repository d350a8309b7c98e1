//! Tells apart two changes to the workspace's manifest: a new member being added, and an edit by the user.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::files;

/// The workspace's root manifest as it was at one moment, split into its members and everything else.
pub struct ManifestSnapshot {
    path: PathBuf,
    members: Vec<Value>,
    rest: Table,
}

impl ManifestSnapshot {
    pub fn read(path: &Path) -> Option<Self> {
        let mut rest: Table = files::read_text(path).ok()?.parse().ok()?;
        let members = rest.get_mut("workspace")?.as_table_mut()?.remove("members");
        let members = members.as_ref().and_then(Value::as_array).cloned().unwrap_or_default();
        Some(Self { path: path.to_owned(), members, rest })
    }

    /// Returns whether `saved` is this manifest, and its only change is new members, as when a problem is created. Such
    /// a change must not rerun `pack` on the previous problem, which would put that problem's submission on the
    /// clipboard.
    pub fn has_only_grown(&self, saved: &Path) -> bool {
        let Some(now) = (saved == self.path).then(|| Self::read(saved)).flatten() else { return false };
        let has_kept_all = self.members.iter().all(|member| now.members.contains(member));
        now.rest == self.rest && has_kept_all && now.members.len() > self.members.len()
    }
}
