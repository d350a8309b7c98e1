//! Describes why some Rust code cannot be translated, and traces that code back to the user's files.

use std::path::PathBuf;

use crate::diagnostic::origins::Origins;
use crate::diagnostic::{Diagnostic, SourceLocation, fault};
use crate::platform::paths::with_slashes;

#[derive(Clone, Debug)]
pub struct Refusal {
    /// The untranslatable construct, worded to complete the message "cannot translate ...".
    pub what: String,
    pub help: String,
    /// Offsets in the bundle, innermost first: the refused code, then the code around it and its callers.
    pub trail: Vec<usize>,
    /// The crate whose built-in models lacked something. Translating that crate's real source may still succeed.
    pub unmodelled: Option<&'static str>,
}

/// The bundle's text, with the map from its lines back to the original files.
pub struct BundleText<'f> {
    pub text: &'f str,
    pub origins: &'f Origins,
    pub third_party_folders: &'f [PathBuf],
}

impl Refusal {
    pub fn new(what: impl Into<String>, help: impl Into<String>) -> Self {
        Self { what: what.into(), help: help.into(), trail: Vec::new(), unmodelled: None }
    }

    /// Creates the refusal for a bug in this tool: the named step produced IR that the validator rejects.
    pub fn our_fault(step: &str, violation: &str, offset: usize) -> Self {
        let what = format!("this function, because of a bug in cargo-arena: after `{step}`, {violation}");
        Self::new(what, "report it; to carry on, write this function another way").at(offset)
    }

    /// Appends the offset of an enclosing construct or a caller to the refusal's trail of locations.
    pub fn at(mut self, offset: usize) -> Self {
        self.trail.push(offset);
        self
    }

    /// Maps the refusal's offsets through `origin`, from a rewritten text back to the text that it was made from.
    pub fn traced(self, origin: impl Fn(usize) -> usize) -> Self {
        Self { trail: self.trail.into_iter().map(origin).collect(), ..self }
    }

    /// Returns the innermost location of the refusal that lies in the user's own files, not in a published crate.
    pub fn users_place(&self, bundle_text: &BundleText<'_>) -> Option<SourceLocation> {
        let mut places = self.trail.iter().filter_map(|&offset| bundle_text.place(offset));
        places.find(|place| bundle_text.crate_folder(place).is_none())
    }

    /// Describes the refusal in one line, for use as a note on another diagnostic.
    pub fn briefly(&self, bundle_text: &BundleText<'_>) -> String {
        match self.users_place(bundle_text) {
            Some(own) => format!(
                "line {} of {} needs {}",
                own.line,
                own.path.file_name().unwrap_or_default().display(),
                self.what
            ),
            None => format!("it needs {}", self.what),
        }
    }

    /// Converts the refusal to a diagnostic that points into the user's files. If the refused code is in a published
    /// crate, the diagnostic points at the user's call that leads to it.
    pub fn explained(self, bundle_text: &BundleText<'_>) -> Diagnostic {
        let error = fault!("cannot translate {}", self.what);
        let Some(inner) = self.trail.iter().find_map(|&offset| bundle_text.place(offset)) else {
            return error.help(self.help);
        };
        let Some(folder) = bundle_text.crate_folder(&inner) else { return error.at(inner).help(self.help) };
        let name = folder.file_name().unwrap_or_default().display();
        let file = with_slashes(inner.path.strip_prefix(folder).unwrap_or(&inner.path));
        error
            .note(format!("it is in the crate {name}, at {file}:{}", inner.line))
            .at(self.users_place(bundle_text).unwrap_or(inner))
            .help("use something else in place of this, or write the part that you need in your own code")
    }
}

impl BundleText<'_> {
    fn place(&self, offset: usize) -> Option<SourceLocation> {
        let before = self.text.get(..offset)?;
        let (line, column) = (before.matches('\n').count() as u32 + 1, before.rsplit('\n').next()?.chars().count());
        // A line that only opens a bracket has no entry in the source map, so the next few lines are tried too.
        let next_lines = || (line..line + 9).find_map(|later| self.origins.place((later, 0)));
        self.origins.place((line, column as u32)).or_else(next_lines)
    }

    fn crate_folder(&self, place: &SourceLocation) -> Option<&PathBuf> {
        self.third_party_folders.iter().find(|folder| place.path.starts_with(folder))
    }

    pub fn is_third_party(&self, offset: usize) -> bool {
        self.place(offset).is_some_and(|place| self.crate_folder(&place).is_some())
    }
}
