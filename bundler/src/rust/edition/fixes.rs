//! Chooses among the changes that rustc's migration lints suggest, and makes them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;

use cargo_metadata::diagnostic::{Applicability, Diagnostic as Message, DiagnosticSpan};
use rustfix::{CodeFix, LinePosition, LineRange, Replacement, Snippet, Solution};

use super::panics;
use crate::diagnostic::{Result, fault};
use crate::rust::compiler::messages::code_of;
use crate::rust::compiler::mirror::Mirror;

/// These only warn in the next edition, and their fixes make the code longer.
const NOT_NEEDED: [&str; 3] = ["unsafe_op_in_unsafe_fn", "E0133", "static_mut_refs"];

/// rustc suggests a fix for these without vouching for it. It keeps the meaning, or else does not compile.
const TRUSTED: [&str; 4] = [
    "impl_trait_overcaptures",
    "never_type_fallback_flowing_into_unsafe",
    "dependency_on_unit_never_type_fallback",
    "bare_trait_objects",
];

/// Replacements in one file of the mirror, which must be made all together.
pub struct Fix {
    file: PathBuf,
    replacements: Vec<Replacement>,
}

/// A message's first safe suggestion.
pub fn fix_for(message: &Message, mirror: &Mirror) -> Option<Fix> {
    let lint = code_of(message);
    if NOT_NEEDED.contains(&lint) {
        return None;
    }
    let is_safe = |span: &DiagnosticSpan| match span.suggestion_applicability {
        Some(Applicability::MachineApplicable) => true,
        Some(Applicability::MaybeIncorrect) => TRUSTED.contains(&lint),
        _ => false,
    };
    message.children.iter().find_map(|suggestion| {
        let file_name = &suggestion.spans.first()?.file_name;
        let file = path_clean::clean(file_name);
        let is_usable = file.starts_with(mirror.folder())
            && suggestion.spans.iter().all(|span| is_safe(span) && span.file_name == *file_name);
        let mut replacements: Vec<_> = suggestion.spans.iter().map(replacement).collect::<Option<_>>()?;
        if let ("non_fmt_panics", [only]) = (lint, &mut replacements[..]) {
            panics::mark(&mut only.replacement);
        }
        is_usable.then_some(Fix { file, replacements })
    })
}

fn replacement(span: &DiagnosticSpan) -> Option<Replacement> {
    let line_range = LineRange {
        start: LinePosition { line: span.line_start, column: span.column_start },
        end: LinePosition { line: span.line_end, column: span.column_end },
    };
    let range = span.byte_start as usize..span.byte_end as usize;
    Some(Replacement {
        replacement: with_line_ends(span.suggested_replacement.as_ref()?, span.line_end - span.line_start),
        snippet: Snippet { file_name: span.file_name.clone(), line_range, range },
    })
}

/// The new text of each file.
pub fn apply(fixes: Vec<Fix>) -> Result<BTreeMap<PathBuf, String>> {
    let mut fixed: BTreeMap<PathBuf, CodeFix> = BTreeMap::new();
    for Fix { file, replacements } in fixes {
        let code = match fixed.entry(file) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let text = fs_err::read_to_string(new.key())?;
                new.insert(CodeFix::new(&text))
            }
        };
        // A fix that overlaps an earlier one is suggested again in the next pass.
        let _ = code.apply_solution(&Solution { message: String::new(), replacements });
    }
    let finished = |(file, code): (PathBuf, CodeFix)| Ok((file, code.finish().map_err(|error| fault!("{error}"))?));
    fixed.into_iter().map(finished).collect()
}

/// Keeps later lines at their numbers, so that errors still point into the original file.
fn with_line_ends(new: &str, want: usize) -> String {
    let have = new.matches('\n').count();
    if have <= want {
        format!("{new}{}", "\n".repeat(want - have))
    } else if new.contains("//") || new.contains('"') {
        new.to_owned()
    } else {
        new.replacen('\n', " ", have - want)
    }
}
