//! Runs the steps that turn the user's C++ file into the file that is submitted.

use std::path::Path;

use super::class_file::{self, EntryClass};
use super::equivalence::{self, Equivalence};
use super::expand::{ExpandOptions, Guards, IncludeExpansion, expand};
use super::output::HeaderLayout;
use super::source::CppSource;
use super::{Options, PreparedCpp, portability, unused};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::platform::system::System;
use crate::text::wording::{counted, grouped, listed};

/// Prepares a C++ file that the user wrote, and also warns of code that may not work on the judge's operating system.
pub fn prepare_submission(file: &Path, entry: Option<EntryClass<'_>>, options: &Options) -> Result<PreparedCpp> {
    let mut source = prepare(file, entry, options)?;
    source.warnings.extend(portability::warnings(&source.text, &source.origins, System::HERE, options.judge.system()));
    Ok(source)
}

/// Removes a C++ file's `CUT HERE` blocks and inlines its headers. With an `entry`, the file is a class for the judge
/// to call, so its `main` is removed too.
pub fn prepare(file: &Path, entry: Option<EntryClass<'_>>, options: &Options) -> Result<PreparedCpp> {
    let mut main = CppSource::read(file)?;
    let cuts = main.cut_marked_blocks();
    let (mut notes, mut warnings) = (Vec::new(), Vec::from_iter(cuts.warning));
    // CXXFLAGS is ignored, since contestants keep `-DLOCAL` there, and the tested build has to be the judge's build.
    if std::env::var("CXXFLAGS").is_ok_and(|flags| !flags.trim().is_empty()) {
        notes.push("CXXFLAGS is ignored in favour of the judge's flags; put any that this machine needs in CXX".into());
    }
    if cuts.blocks > 0 {
        notes.push(format!("left out {}", counted(cuts.blocks, "`CUT HERE` block")));
    }
    if let Some(entry) = entry {
        notes.extend(class_file::remove_main(&mut main, entry));
    }

    let IncludeExpansion { mut output, files_read, provided, warnings: doubts, .. } =
        expand_faithfully(&main, options)?;
    warnings.extend(doubts);
    if !provided.is_empty() {
        notes.push(format!("left for the judge to provide: {}", listed(provided.keys())));
    }
    if let Some(entry) = entry {
        warnings.extend(options.judge.unused_code.and_then(|rule| unused::check(&output.text, entry, rule)));
        for name in class_file::macros_in_the_way(&output.text, entry) {
            output.add_directive(&format!("undef {name}"));
        }
    }
    Ok(PreparedCpp {
        too_large: too_large(&output.text, &main, options),
        text: output.text,
        traced: output.traced,
        layout: options.layout,
        origins: output.origins,
        provided_folders: provided.into_values().collect(),
        files_read,
        warnings,
        notes,
    })
}

fn expand_options(options: &Options) -> ExpandOptions<'_> {
    let Options { search, judge, layout, .. } = options;
    ExpandOptions { search, provided: judge.cpp_headers(), layout: *layout, guards: Guards::Trusted }
}

/// Inlines the headers, and checks that the result preprocesses to the same tokens as the original. If it does not,
/// tries again without relying on include guards.
fn expand_faithfully(main: &CppSource, options: &Options) -> Result<IncludeExpansion> {
    let mut shortest = expand(main, expand_options(options))?;
    // A warning here means that a `__has_include` finds one of the user's headers. It will not find it from the
    // expanded file, so the two files are expected to differ.
    let is_comparable = shortest.files_read.len() > 1 && shortest.warnings.is_empty();
    if options.skip_check || !is_comparable {
        return Ok(shortest);
    }
    let compare =
        |expansion: &IncludeExpansion| equivalence::compare(main, expansion, &options.search, &options.compiler);
    match compare(&shortest)? {
        Equivalence::Same | Equivalence::BothFail => Ok(shortest),
        Equivalence::OriginalFails(stderr) => {
            let doubt = fault!("the C++ does not preprocess as it is saved, so the result was not compared with it");
            shortest.warnings.push(doubt.detail(&stderr));
            Ok(shortest)
        }
        Equivalence::Differs { place, original, expanded } => {
            let careful = expand(main, ExpandOptions { guards: Guards::Doubted, ..expand_options(options) });
            careful.ok().filter(|careful| matches!(compare(careful), Ok(Equivalence::Same))).ok_or_else(|| {
                fault!("with its headers expanded, the C++ would be another program")
                    .at(place)
                    .detail(&format!("the original has {original}\nthe result has {expanded}"))
                    .help("write that code another way, or see the result with `--no-check`")
            })
        }
    }
}

fn too_large(text: &[u8], main: &CppSource, options: &Options) -> Option<Diagnostic> {
    let error = fault!("the C++ file is {}", options.judge.excess(text)?.0);
    let may_shrink = options.layout == HeaderLayout::AsWritten;
    let minified =
        may_shrink.then(|| expand(main, ExpandOptions { layout: HeaderLayout::Minified, ..expand_options(options) }));
    let minified = minified.and_then(Result::ok).map(|expansion| expansion.output.text);
    Some(match minified.filter(|text| options.judge.excess(text).is_none()) {
        Some(text) => error.help(format!("`--minify libs` would fit, at {} bytes", grouped(text.len()))),
        None => error.help("no flag makes it fit; include fewer of your own headers"),
    })
}
