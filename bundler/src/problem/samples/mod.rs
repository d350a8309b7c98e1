//! Finds the sample cases that other contest tools have downloaded.

mod suite;
mod yaml;

use std::path::{Path, PathBuf};

pub use suite::Suite;

use super::case_files::{CASES, is_input};
use crate::diagnostic::Result;
use crate::files::{self, journal};

/// The folders in which oj, Kattis and atcoder-cli keep samples, in that order.
pub const FOLDERS: [&str; 3] = ["test", "data/sample", "tests"];

/// The places to search for the samples of one program.
pub struct Whereabouts {
    /// The package's folder, and any folder below it that holds the program's source.
    pub folders: Vec<PathBuf>,
    /// The names that the program's samples may be filed under, likeliest first.
    pub names: Vec<String>,
}

#[derive(Default)]
pub struct Samples {
    /// The folders that hold `NAME.in` files and their answers.
    pub folders: Vec<PathBuf>,
    pub suite: Option<Suite>,
}

impl Whereabouts {
    pub fn read(&self) -> Result<Samples> {
        let suite = self.suite_file().map(|file| Suite::read(&file)).transpose()?;
        Ok(Samples { folders: self.sample_folders(), suite })
    }

    pub fn has_any(&self) -> bool {
        self.suite_file().is_some() || !self.sample_folders().is_empty()
    }

    fn sample_folders(&self) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for folder in self.folders.iter().flat_map(|base| FOLDERS.map(|name| base.join(name))) {
            // Prefer a subfolder named after the program, but not `tests/cases`, which is read separately, nor a folder
            // with a `main.rs`, which is a Cargo integration test.
            let is_own = |own: &PathBuf| own.is_dir() && !own.ends_with(CASES) && !own.join("main.rs").exists();
            let own = self.names.iter().map(|name| folder.join(name)).find(is_own);
            found.extend(Some(own.unwrap_or(folder)).filter(|folder| has_inputs(folder)));
        }
        found
    }

    fn suite_file(&self) -> Option<PathBuf> {
        let folder = self.folders.first()?.join("testcases");
        self.names.iter().map(|name| folder.join(format!("{name}.yml"))).find(|file| files::is_file(file))
    }
}

fn has_inputs(folder: &Path) -> bool {
    journal::note(folder);
    files::list(folder).iter().any(|file| is_input(file))
}
