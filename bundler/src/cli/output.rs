//! Delivers one finished submission to stdout, a file or the clipboard.

use std::path::PathBuf;

use super::{Status, clipboard, terminal};
use crate::diagnostic::{Diagnostic, Result};
use crate::{files, pack};

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Put the submission on the clipboard instead of standard output
    #[arg(long)]
    copy: bool,
}

impl OutputFlags {
    /// Writes or copies a submission as the flags ask. One that is `too_large` for the judge is not delivered, so that
    /// it cannot be pasted by mistake.
    pub fn deliver(&self, text: &[u8], sources: &[PathBuf], too_large: Option<&Diagnostic>) -> Result<Status> {
        if let Some(error) = too_large {
            terminal::eprintln(error.as_error());
            return Ok(Status::WouldFail);
        }
        match &self.output {
            // A regular file is replaced atomically by a rename. That cannot work on a device or a pipe, such as
            // `/dev/stdout`, so it is written directly.
            Some(path) if path.exists() && !path.is_file() => fs_err::write(path, text)?,
            Some(path) if path.as_os_str() != "-" => {
                pack::protect_sources(path, sources)?;
                files::write_atomic(path, text)?;
            }
            _ if self.copy => {}
            _ => terminal::write_stdout(text)?,
        }
        if self.copy {
            clipboard::copy(text, "the submission")?;
        }
        Ok(Status::Success)
    }
}
