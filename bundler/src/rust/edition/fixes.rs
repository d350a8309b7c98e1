//! Chooses among the fixes that rustc's edition migration lints suggest, and applies them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;

use cargo_metadata::diagnostic::{Applicability, Diagnostic as Message, DiagnosticSpan};
use rustfix::{CodeFix, LinePosition, LineRange, Replacement, Snippet, Solution};

use super::panics;
use crate::diagnostic::{Result, fault};
use crate::rust::compiler::messages::code_of;
use crate::rust::compiler::mirror::Mirror;

/// The lints whose fixes are skipped: they only warn in the next edition, and their fixes make the code longer.
const NOT_NEEDED: [&str; 3] = ["unsafe_op_in_unsafe_fn", "E0133", "static_mut_refs"];

/// The lints whose fixes are applied although rustc marks them `MaybeIncorrect`. Each such fix either keeps the code's
/// meaning or fails to compile.
const TRUSTED: [&str; 4] = [
    "impl_trait_overcaptures",
    "never_type_fallback_flowing_into_unsafe",
    "dependency_on_unit_never_type_fallback",
    "bare_trait_objects",
];

/// The replacements of one suggestion, in one file of the crate's scratch copy. They are applied all or not at all.
pub struct Fix {
    file: PathBuf,
    replacements: Vec<Replacement>,
}

/// Returns the first suggestion of a diagnostic that is safe to apply.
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

/// Applies the fixes, and returns the new text of each file that they touch.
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

/// Adds or removes line breaks so that the replacement `new` has `want` of them. Later lines then keep their numbers,
/// and errors still point into the original file. No break is removed if `new` may hold a `//` comment or a string,
/// since joining lines could change those.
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
