//! Reads LLVM debug metadata to find the source line of an instruction or a function.

use std::path::PathBuf;

use super::module::{Image, LlvmDefinition, Module, Symbol};
use super::words;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceLine {
    pub file: PathBuf,
    pub line: usize,
}

impl Module<'_> {
    /// Returns the source line of a debug metadata node. For inlined code, that is the line of the outermost call.
    pub(super) fn source_line(&self, mut node: usize) -> Option<SourceLine> {
        while let Some(outer) = self.link(node, "inlinedAt") {
            node = outer;
        }
        let line = self.field(node, "line")?.parse().ok().filter(|&line| line > 0)?;
        let file = std::iter::successors(Some(node), |&node| self.link(node, "scope"))
            .find_map(|node| self.link(node, "file"))?;
        let text = |name| Some(String::from_utf8_lossy(&words::unescape(self.field(file, name)?)).into_owned());
        Some(SourceLine { file: PathBuf::from(text("directory")?).join(text("filename")?), line })
    }

    /// Returns the name, without generic arguments, and the line of each function that is defined in `file`.
    pub fn functions_in(&self, file: &str) -> impl Iterator<Item = (String, usize)> {
        let functions =
            (0..self.metadata.len()).filter(|&node| self.metadata[node].starts_with("distinct !DISubprogram("));
        functions.filter_map(move |node| {
            let line = self.source_line(node).filter(|line| line.file.ends_with(file))?.line;
            let name = String::from_utf8_lossy(&words::unescape(self.field(node, "name")?)).into_owned();
            Some((name.split('<').next()?.trim_start_matches("r#").to_owned(), line))
        })
    }

    fn field(&self, node: usize, name: &str) -> Option<&str> {
        let mut words = words::split(self.metadata.get(node)?);
        while let Some(word) = words.next() {
            if word == name && words.next() == Some(":") {
                return words.next();
            }
        }
        None
    }

    fn link(&self, node: usize, name: &str) -> Option<usize> {
        words::metadata_number(self.field(node, name)?)
    }
}

impl<'t> Image<'t> {
    /// Returns the first line of a function, if it is defined in one of the program's own files.
    pub(super) fn own_line(&self, function: Symbol<'t>) -> Option<SourceLine> {
        let Some(LlvmDefinition::Function(text)) = function.definition else { return None };
        let mut header: Vec<&str> = words::split(text.lines().next()?.trim_end_matches('{')).collect();
        self.own_line_at(function.module, words::take_metadata(&mut header)?)
    }

    pub(super) fn own_line_at(&self, module: usize, node: usize) -> Option<SourceLine> {
        let SourceLine { file, line } = self.modules[module].source_line(node)?;
        let file = path_clean::clean(self.folder.join(file));
        self.sources.contains(&file).then_some(SourceLine { file, line })
    }
}
