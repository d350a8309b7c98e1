//! One run of `pack` under `watch`. Each run is a separate process, so that it can be killed at any moment together
//! with its compilers.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use crate::diagnostic::Result;
use crate::files;
use crate::files::journal::{self, Stamp};
use crate::host::cache;
use crate::process::ProcessGroup;

/// The hidden flag of `pack` that names the folder through which a run communicates with `watch`.
pub const RUN_FLAG: &str = "for-watch";
/// The hidden flag that makes `pack` only build, and run nothing.
pub const PREPARE_FLAG: &str = "only-prepare";
const JOURNAL: &str = "reads";
const COPIED: &str = "copied";
const REMARKS: &str = "remarks";

pub enum RunPurpose<'a> {
    /// A full `pack`. Carries the list of notes and warnings that earlier runs have printed.
    Pack(&'a [u8]),
    Prepare,
}

/// What `watch` needs to know about a run of `pack` that has ended.
pub struct RunRecord {
    /// The submission file that the run put on the clipboard, if any.
    pub copied: Option<String>,
    pub remarks: Vec<u8>,
}

pub struct PackRun {
    /// The `pack` process. This field is declared first, so that the process is killed before its folder is deleted.
    process: ProcessGroup,
    folder: tempfile::TempDir,
    journal_length: u64,
}

impl PackRun {
    pub fn start(flags: &[OsString], purpose: RunPurpose<'_>) -> Result<Self> {
        let (folder, mut command) = (cache::scratch()?, Command::new(std::env::current_exe()?));
        let mut flag = OsString::from(format!("--{RUN_FLAG}="));
        flag.push(folder.path());
        command.arg("pack").arg(flag).args(flags);
        match purpose {
            RunPurpose::Pack(remarks) => fs_err::write(remarks_file(folder.path()), remarks)?,
            RunPurpose::Prepare => {
                command.arg(format!("--{PREPARE_FLAG}")).stdout(Stdio::null()).stderr(Stdio::null());
            }
        }
        Ok(Self { process: ProcessGroup::start(&mut command)?, folder, journal_length: 0 })
    }

    pub fn status(&mut self) -> Result<Option<ExitStatus>> {
        self.process.status()
    }

    /// Returns every path that the run has read so far, with its stamp at the time.
    pub fn reads(&self) -> Vec<(PathBuf, Stamp)> {
        journal::noted_in(&self.folder.path().join(JOURNAL))
    }

    /// Kills the run if it is still running, and returns what it left in its folder.
    pub fn end(self) -> RunRecord {
        drop(self.process);
        RunRecord {
            copied: std::fs::read_to_string(self.folder.path().join(COPIED)).ok(),
            remarks: std::fs::read(remarks_file(self.folder.path())).unwrap_or_default(),
        }
    }

    /// Returns whether the run's journal of files read has grown since the last call.
    pub fn has_read_more(&mut self) -> bool {
        let length = self.folder.path().join(JOURNAL).metadata().map_or(0, |journal| journal.len());
        std::mem::replace(&mut self.journal_length, length) != length
    }
}

/// Sets up a `pack` process that `watch` started: it will die with `watch`, and keeps its scratch files and its journal
/// of files read in `folder`.
pub fn enter_run(folder: &Path) -> Result<()> {
    ProcessGroup::die_with_parent()?;
    cache::keep_scratch_in(folder);
    journal::keep_journal(&folder.join(JOURNAL))
}

/// Tells `watch`, through the run's folder, that the run has put `file` on the clipboard.
pub fn note_copy(folder: &Path, file: &str) -> Result<()> {
    files::write_atomic(&folder.join(COPIED), file)
}

/// Returns the file in which a run finds the notes and warnings that were printed before, and appends its own.
pub fn remarks_file(folder: &Path) -> PathBuf {
    folder.join(REMARKS)
}
