//! Keeps what was costly to build. An entry is named by a hash of all that it depends on, and appears by a rename,
//! so it is never stale and never half there.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Result, fault};
use crate::files;

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key(u64, u64);

impl Key {
    pub fn of(inputs: impl Hash) -> Self {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        inputs.hash(&mut hasher);
        Self(hasher.finish(), (hasher.digest128() >> 64) as u64)
    }

    /// What a file holds, or which names a folder holds.
    fn of_path(path: &Path) -> Self {
        if path.is_dir() { Self::of(files::list(path)) } else { Self::of(std::fs::read(path).ok()) }
    }
}

/// The files and folders that a record was computed from, as they were then.
#[derive(Default, Serialize, Deserialize, Hash)]
pub struct Watched(Vec<(PathBuf, Key)>);

impl Watched {
    /// For a computation that `started` earlier. A file that was saved meanwhile counts as changed.
    pub fn since(started: SystemTime, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let state = |path: PathBuf| {
            let key = Key::of_path(&path);
            let modified = path.metadata().and_then(|entry| entry.modified());
            let raced = modified.is_ok_and(|at| (started..=SystemTime::now()).contains(&at));
            (path, if raced { Key::of(started) } else { key })
        };
        Self(paths.into_iter().map(state).collect())
    }

    fn unchanged(&self) -> bool {
        self.0.iter().all(|(path, key)| Key::of_path(path) == *key)
    }
}

pub fn root() -> Result<PathBuf> {
    let chosen = std::env::var_os("CARGO_ARENA_CACHE").map(PathBuf::from);
    #[cfg(test)]
    let chosen = chosen.or(Some(std::env::current_exe()?.with_file_name("test-cache")));
    let root = chosen.or_else(|| Some(dirs::cache_dir()?.join("cargo-arena"))).unwrap_or_else(|| ".arena-cache".into());
    // A folder of our own, because old entries are deleted from it.
    let root = std::path::absolute(root)?.join("entries");
    fs_err::create_dir_all(&root)
        .map_err(|error| fault!("{error}").help("set CARGO_ARENA_CACHE to a writable folder"))?;
    Ok(root)
}

fn path_of(kind: &str, key: Key) -> Result<PathBuf> {
    // Another build of this tool may compute or store things differently.
    let build = std::env::current_exe().and_then(std::fs::metadata).ok().map(|exe| (exe.len(), exe.modified().ok()));
    let Key(high, low) = Key::of((key, build));
    Ok(root()?.join(format!("{kind}-{high:016x}{low:016x}")))
}

/// A folder that is deleted when it is dropped.
pub fn scratch() -> Result<tempfile::TempDir> {
    Ok(tempfile::Builder::new().prefix("scratch-").tempdir_in(root()?)?)
}

/// The folder for `key`, which `build` fills the first time.
pub fn folder(kind: &str, key: Key, build: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let path = path_of(kind, key)?;
    if !path.is_dir() {
        let staged = scratch()?;
        build(staged.path())?;
        // Losing a race to another run is fine: it built the same thing.
        fs_err::rename(staged.path(), &path).or_else(|error| if path.is_dir() { Ok(()) } else { Err(error) })?;
        sweep();
    }
    Ok(path)
}

/// The record for `key`. It is computed again when one of the paths that it watches has changed.
pub fn record<T: Serialize + DeserializeOwned>(
    kind: &str,
    key: Key,
    compute: impl FnOnce() -> Result<(T, Watched)>,
) -> Result<T> {
    if let Some((value, _)) = recall::<(T, Watched)>(kind, key)?.filter(|(_, watched)| watched.unchanged()) {
        return Ok(value);
    }
    let fresh = compute()?;
    remember(kind, key, &fresh)?;
    Ok(fresh.0)
}

/// What was last remembered for `key`. Alone, this suits only a hint, which is checked when it is used.
pub fn recall<T: DeserializeOwned>(kind: &str, key: Key) -> Result<Option<T>> {
    Ok(std::fs::read(path_of(kind, key)?).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()))
}

pub fn remember(kind: &str, key: Key, value: &impl Serialize) -> Result<()> {
    if let Ok(bytes) = serde_json::to_vec(value) {
        files::write_atomic(&path_of(kind, key)?, bytes)?;
        sweep();
    }
    Ok(())
}

/// Deletes old entries, at most once a day. One that cannot be deleted only takes space.
fn sweep() {
    let age = |path: &Path| path.metadata().and_then(|entry| entry.modified()).ok()?.elapsed().ok();
    let Ok(root) = root() else { return };
    let stamp = root.join("swept");
    if age(&stamp).is_some_and(|age| age < KEPT_FOR / 30) || files::write_atomic(&stamp, "").is_err() {
        return;
    }
    for path in files::list(&root).into_iter().filter(|path| age(path).is_some_and(|age| age > KEPT_FOR)) {
        let _ = if path.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) };
    }
}
