//! One run of `pack`. It is a process of its own, so that it can be dropped at any moment with its compilers.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use crate::diagnostic::Result;
use crate::files;
use crate::files::journal::{self, Stamp};
use crate::host::cache;
use crate::process::Group;

/// The flag of `pack` that gives the run's folder.
pub const RUN_FLAG: &str = "for-watch";
/// The flag with which it only builds.
pub const PREPARE_FLAG: &str = "only-prepare";
const JOURNAL: &str = "reads";
const COPIED: &str = "copied";
const REMARKS: &str = "remarks";

pub enum Purpose<'a> {
    /// With the list of the remarks that earlier runs have made.
    Pack(&'a [u8]),
    Prepare,
}

/// What `watch` needs to know of a run that has ended.
pub struct RunRecord {
    /// The file that it has put on the clipboard.
    pub copied: Option<String>,
    pub remarks: Vec<u8>,
}

pub struct Run {
    /// First, so that it is stopped before its folder goes.
    process: Group,
    folder: tempfile::TempDir,
    journal_length: u64,
}

impl Run {
    pub fn start(flags: &[OsString], purpose: Purpose<'_>) -> Result<Self> {
        let (folder, mut command) = (cache::scratch()?, Command::new(std::env::current_exe()?));
        let mut flag = OsString::from(format!("--{RUN_FLAG}="));
        flag.push(folder.path());
        command.arg("pack").arg(flag).args(flags);
        match purpose {
            Purpose::Pack(remarks) => fs_err::write(remarks_file(folder.path()), remarks)?,
            Purpose::Prepare => {
                command.arg(format!("--{PREPARE_FLAG}")).stdout(Stdio::null()).stderr(Stdio::null());
            }
        }
        Ok(Self { process: Group::start(&mut command)?, folder, journal_length: 0 })
    }

    pub fn status(&mut self) -> Result<Option<ExitStatus>> {
        self.process.status()
    }

    /// All that it has read so far.
    pub fn reads(&self) -> Vec<(PathBuf, Stamp)> {
        journal::noted_in(&self.folder.path().join(JOURNAL))
    }

    /// Stops it, if it is still running.
    pub fn end(self) -> RunRecord {
        drop(self.process);
        RunRecord {
            copied: std::fs::read_to_string(self.folder.path().join(COPIED)).ok(),
            remarks: std::fs::read(remarks_file(self.folder.path())).unwrap_or_default(),
        }
    }

    /// Since this was last asked.
    pub fn has_read_more(&mut self) -> bool {
        let length = self.folder.path().join(JOURNAL).metadata().map_or(0, |journal| journal.len());
        std::mem::replace(&mut self.journal_length, length) != length
    }
}

/// What the run's own process does first.
pub fn enter_run(folder: &Path) -> Result<()> {
    Group::end_with_starter()?;
    cache::keep_scratch_in(folder);
    journal::keep_journal(&folder.join(JOURNAL))
}

/// What the run's own process does once `file` is on the clipboard.
pub fn note_copy(folder: &Path, file: &str) -> Result<()> {
    files::write_atomic(&folder.join(COPIED), file)
}

/// Where a run finds which remarks were made before, and adds its own.
pub fn remarks_file(folder: &Path) -> PathBuf {
    folder.join(REMARKS)
}
