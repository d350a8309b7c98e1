//! The on-disk cache of build results. An entry is named by a hash of all its inputs, and is put in place by an atomic
//! rename. It stores a hash of its own content, so an entry that was damaged later is built again.

use std::cmp::Reverse;
use std::hash::{Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Once, OnceLock};
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::diagnostic::{Result, fault};
use crate::files;

const DAY: Duration = Duration::from_secs(24 * 3600);
/// A cache entry is deleted once it has gone unused for this long.
const KEPT_FOR: Duration = DAY.saturating_mul(30);
/// The file in a cached folder that records a hash of the folder's other files, and the paths that it was built from.
const SEAL: &str = ".seal";
const NEEDS_WRITABLE_FOLDER: &str = "set CARGO_ARENA_CACHE to a writable folder";

/// A 128-bit hash of the inputs of a cached computation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key(u64, u64);

impl Key {
    pub fn of(inputs: impl Hash) -> Self {
        let mut hasher = Xxh3::new();
        inputs.hash(&mut hasher);
        Self(hasher.finish(), (hasher.digest128() >> 64) as u64)
    }

    /// Hashes a file's content, or the list of a folder's entries.
    fn of_path(path: &Path) -> Self {
        if path.is_dir() { Self::of(files::list(path)) } else { Self::of(hash_of_file(path).ok()) }
    }
}

/// Hashes a file in chunks, because a precompiled header can have 100 MB.
fn hash_of_file(path: &Path) -> io::Result<u128> {
    let mut hasher = Xxh3::new();
    io::copy(&mut io::BufReader::with_capacity(1 << 16, std::fs::File::open(path)?), &mut hasher)?;
    Ok(hasher.digest128())
}

/// The files and folders that a cache entry was computed from, each with its hash at that time.
#[derive(Default, Serialize, Deserialize, Hash)]
pub struct Watched(Vec<(PathBuf, Key)>);

impl Watched {
    /// Hashes the inputs of a computation that began at `started`. A file that was saved since then gets a hash that
    /// never matches, because the computation may have read its older content.
    pub fn since(started: SystemTime, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let state = |path: PathBuf| {
            let key = Key::of_path(&path);
            let modified = path.metadata().and_then(|entry| entry.modified());
            let raced = modified.is_ok_and(|at| (started..=SystemTime::now()).contains(&at));
            (path, if raced { Key::of(started) } else { key })
        };
        Self(paths.into_iter().map(state).collect())
    }

    /// Hashes the files that a compiler reported reading. A reported path that does not exist was garbled, as by an
    /// encoding, and cannot be watched, so it always counts as changed.
    pub fn files_read(started: SystemTime, files: impl IntoIterator<Item = PathBuf>) -> Self {
        let mut watched = Self::since(started, files);
        for (_, key) in watched.0.iter_mut().filter(|(file, _)| !file.exists()) {
            *key = Key::of(started);
        }
        watched
    }

    pub fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    fn unchanged(&self) -> bool {
        self.0.iter().all(|(path, key)| Key::of_path(path) == *key)
    }
}

/// Returns the path of the cache folder, which may not exist yet.
pub fn location() -> PathBuf {
    let chosen = std::env::var_os("CARGO_ARENA_CACHE").map(PathBuf::from);
    #[cfg(test)]
    let chosen = chosen.or_else(|| Some(std::env::current_exe().ok()?.with_file_name("test-cache")));
    let home = chosen.or_else(|| Some(dirs::cache_dir()?.join("cargo-arena"))).unwrap_or_else(|| ".arena-cache".into());
    // Entries go in a subfolder that only the tool uses, because old files are deleted from it.
    home.join("entries")
}

/// Returns the cache folder, and creates it if needed.
pub fn root() -> Result<PathBuf> {
    let root = std::path::absolute(location())?;
    fs_err::create_dir_all(&root).map_err(|error| fault!("{error}").help(NEEDS_WRITABLE_FOLDER))?;
    // Old entries are deleted before the first look-up, so that none disappears while this run uses it.
    static SWEEP: Once = Once::new();
    SWEEP.call_once(|| sweep(&root));
    Ok(root)
}

fn path_of(kind: &str, key: Key) -> Result<PathBuf> {
    // The executable's size and time are part of every key, because another build of the tool may compute or store
    // entries differently.
    let build = std::env::current_exe().and_then(std::fs::metadata).ok().map(|exe| (exe.len(), exe.modified().ok()));
    let Key(high, low) = Key::of((key, build));
    Ok(root()?.join(format!("{kind}-{high:016x}{low:016x}")))
}

static SCRATCH_HOME: OnceLock<PathBuf> = OnceLock::new();

/// Makes this process create its scratch folders inside `folder`. A run that may be killed calls it with its parent's
/// scratch folder, which the parent deletes.
pub fn keep_scratch_in(folder: &Path) {
    SCRATCH_HOME.get_or_init(|| folder.to_owned());
}

/// Creates a scratch folder, which is deleted when the returned value is dropped.
pub fn scratch() -> Result<tempfile::TempDir> {
    let created =
        tempfile::Builder::new().prefix("scratch-").tempdir_in(SCRATCH_HOME.get().cloned().map_or_else(root, Ok)?);
    created.map_err(|error| fault!("{error}").help(NEEDS_WRITABLE_FOLDER))
}

/// Returns the cached folder for `key`. On a cache miss, `build` fills it first.
pub fn folder(kind: &str, key: Key, build: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    watching_folder(kind, key, |folder| build(folder).map(|()| Watched::default()))
}

/// Returns the cached folder for `key`. `build` fills it and returns the paths that it read, and is called again once
/// one of those paths has changed.
pub fn watching_folder(kind: &str, key: Key, build: impl FnOnce(&Path) -> Result<Watched>) -> Result<PathBuf> {
    let path = path_of(kind, key)?;
    if path.exists() {
        mark_used(&path);
        if is_valid(&path) {
            return Ok(path);
        }
        discard(&path);
    }
    let staged = scratch()?;
    let watched = build(staged.path())?;
    write_checked(&staged.path().join(SEAL), &(content_of(staged.path()), watched))?;
    // The rename fails if another run has just created the entry, which is then used. It also fails if an outdated
    // entry could not be deleted, as on Windows while a program in it runs. The scratch folder is then kept and used.
    if fs_err::rename(staged.path(), &path).is_ok() || is_valid(&path) {
        return Ok(path);
    }
    Ok(staged.keep())
}

fn is_valid(folder: &Path) -> bool {
    let seal = read_checked::<(Key, Watched)>(&folder.join(SEAL));
    seal.is_some_and(|(content, watched)| content == content_of(folder) && watched.unchanged())
}

fn content_of(folder: &Path) -> Key {
    let mut described = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().flatten() {
        if entry.file_type().is_file() && entry.file_name() != SEAL {
            let permissions = entry.metadata().map(|file| format!("{:?}", file.permissions())).ok();
            described.push((entry.file_name().to_owned(), permissions, Key::of_path(entry.path())));
        }
    }
    Key::of(described)
}

/// Returns the cached value for `key`. `compute` gives the value and the paths that it read, and is called again once
/// one of those paths has changed.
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

/// Returns the value that was last stored for `key`, without checking whether its inputs have changed. The value may be
/// stale, so the caller must verify it or use it only as a hint.
pub fn recall<T: DeserializeOwned>(kind: &str, key: Key) -> Result<Option<T>> {
    let path = path_of(kind, key)?;
    mark_used(&path);
    Ok(read_checked(&path))
}

pub fn remember(kind: &str, key: Key, value: &impl Serialize) -> Result<()> {
    write_checked(&path_of(kind, key)?, value)
}

/// Writes a value as JSON, followed by a checksum of that JSON.
fn write_checked(path: &Path, value: &impl Serialize) -> Result<()> {
    // A value with a path that is not Unicode cannot be serialised, and is then not cached.
    let Ok(mut bytes) = serde_json::to_vec(value) else { return Ok(()) };
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    files::write_atomic(path, bytes)
}

fn read_checked<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let bytes = std::fs::read(path).ok()?;
    let (json, hash) = bytes.split_last_chunk()?;
    serde_json::from_slice(json).ok().filter(|_| xxh3_64(json).to_le_bytes() == *hash)
}

fn is_older_than(path: &Path, age: Duration) -> bool {
    let modified = path.metadata().and_then(|entry| entry.modified());
    modified.is_ok_and(|at| at.elapsed().is_ok_and(|elapsed| elapsed > age))
}

/// Refreshes a cache entry's modification time, so that another run does not delete it as unused.
fn mark_used(path: &Path) {
    if is_older_than(path, DAY) {
        mark_newest(path);
    }
}

/// Sets a cache entry's modification time to now. [`keep_newest`] goes by that time, for the kinds of entry that are so
/// large that only a few are kept.
pub fn mark_newest(entry: &Path) {
    let _ = filetime::set_file_mtime(entry, filetime::FileTime::now());
}

/// Deletes all the cache entries of one kind, except the `count` that were created or marked most recently.
pub fn keep_newest(kind: &str, count: usize) -> Result<()> {
    let mut entries = files::list(&root()?);
    entries
        .retain(|entry| entry.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&format!("{kind}-"))));
    entries.sort_by_cached_key(|entry| Reverse(entry.metadata().and_then(|entry| entry.modified()).ok()));
    for entry in entries.iter().skip(count) {
        discard(entry);
    }
    Ok(())
}

/// Deletes a cache entry. Errors are ignored, because an entry that stays only takes space.
fn discard(path: &Path) {
    let _ = if path.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) };
}

/// Deletes the cache entries that have long been unused. It does so at most once a day.
fn sweep(root: &Path) {
    let stamp = root.join("swept");
    let is_due = !stamp.exists() || is_older_than(&stamp, DAY);
    if !is_due || files::write_atomic(&stamp, "").is_err() {
        return;
    }
    for path in files::list(root) {
        if is_older_than(&path, KEPT_FOR) {
            discard(&path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Looks up a cached folder that watches `source`. Returns whether it had to be built, and the path of its one
    /// file.
    fn entry(key: Key, source: &Path) -> (bool, PathBuf) {
        let mut was_built = false;
        let folder = watching_folder("test", key, |folder| {
            was_built = true;
            fs_err::write(folder.join("file"), "whole")?;
            Ok(Watched::since(SystemTime::now(), [source.to_owned()]))
        });
        (was_built, folder.unwrap().join("file"))
    }

    /// Returns whether a cached folder is rebuilt after `change`, which gets the cached file and the watched file.
    fn is_rebuilt_after(change: impl FnOnce(&Path, &Path) -> std::io::Result<()>) -> bool {
        let source = tempfile::NamedTempFile::new().unwrap();
        let key = Key::of(source.path());
        change(&entry(key, source.path()).1, source.path()).unwrap();
        let (was_built, file) = entry(key, source.path());
        assert_eq!(std::fs::read_to_string(file).unwrap(), "whole");
        was_built
    }

    #[test]
    fn a_sound_folder_is_kept() {
        assert!(!is_rebuilt_after(|_, _| Ok(())));
    }

    #[test]
    fn a_folder_with_a_damaged_file_is_built_again() {
        assert!(is_rebuilt_after(|file, _| std::fs::write(file, "whale")));
    }

    #[test]
    fn a_folder_that_lost_a_file_is_built_again() {
        assert!(is_rebuilt_after(|file, _| std::fs::remove_file(file)));
    }

    #[test]
    fn a_folder_whose_source_changed_is_built_again() {
        assert!(is_rebuilt_after(|_, source| std::fs::write(source, "edited")));
    }

    #[cfg(windows)]
    #[test]
    fn an_outdated_folder_that_cannot_be_deleted_is_not_used() {
        use std::os::windows::fs::OpenOptionsExt;
        let source = tempfile::NamedTempFile::new().unwrap();
        let key = Key::of(source.path());
        let outdated = entry(key, source.path()).1;
        let _in_use = std::fs::File::options().read(true).share_mode(1).open(&outdated).unwrap();
        std::fs::write(&source, "edited").unwrap();
        assert_ne!(entry(key, source.path()).1, outdated);
    }

    #[test]
    fn a_file_that_was_read_and_is_not_there_counts_as_changed() {
        assert!(!Watched::files_read(SystemTime::now(), ["caf\u{FFFD}.h".into()]).unchanged());
    }

    #[test]
    fn a_record_that_still_parses_after_damage_is_not_recalled() {
        let key = Key::of("a damaged record");
        remember("test", key, &7).unwrap();
        let mut bytes = std::fs::read(path_of("test", key).unwrap()).unwrap();
        bytes[0] = b'8';
        std::fs::write(path_of("test", key).unwrap(), bytes).unwrap();
        assert_eq!(recall::<u8>("test", key).unwrap(), None);
    }

    #[test]
    fn a_sweep_spares_an_old_entry_that_was_used() {
        let root = tempfile::tempdir().unwrap();
        for name in ["used", "idle"] {
            let entry = std::fs::File::create(root.path().join(name)).unwrap();
            entry.set_modified(SystemTime::now() - KEPT_FOR - DAY).unwrap();
        }
        mark_used(&root.path().join("used"));
        sweep(root.path());
        assert_eq!(files::list(root.path()), ["swept", "used"].map(|name| root.path().join(name)));
    }
}
