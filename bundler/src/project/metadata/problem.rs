//! Validates a package's metadata, and builds the `Problem` that it describes.

use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use toml::Spanned;

use super::tables::{HelperEntry, Table};
use super::{ArenaMetadata, FIX};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::files::{self, journal};
use crate::judge::Judge;
use crate::platform::paths;
use crate::problem::case_files::CASES;
use crate::problem::comparison::AnswerComparison;
use crate::problem::samples::{Samples, Suite, Whereabouts};
use crate::problem::{Class, CppOrigin, Helper, Limits, NamedFiles, Problem, ProblemKind};

impl ArenaMetadata {
    /// Builds the problem that the metadata describes. `binary` is the program that the command line chose, if any. A
    /// package with no metadata is a problem whose solution reads stdin.
    pub fn problem(&self, package: &str, binary: Option<&str>, others: &Whereabouts, judge: &Judge) -> Result<Problem> {
        let table = &self.table;
        let class = self.class(self.span.clone().unwrap_or_default())?;
        let samples = if class.is_none() && table.cases.is_none() { others.read()? } else { Samples::default() };
        let suite = samples.suite.as_ref();
        if let Some(name) = &table.name
            && (name.as_ref().is_empty() || !name.as_ref().chars().all(|c| c.is_alphanumeric() || "-_".contains(c)))
        {
            return Err(self.error(name.span(), "`name` names files, so it takes only letters, digits, `-` and `_`"));
        }
        let name = table.name.as_ref().or(table.class.as_ref()).map(|name| name.as_ref().as_str());
        let mut cases = table.cases.as_ref().map_or(Ok(self.path(CASES.as_ref())), |path| self.existing(path))?;
        if let Some(own) = binary.map(|binary| cases.join(binary)).filter(|own| own.is_dir()) {
            cases = own;
        }
        Ok(Problem {
            name: name.or(binary).unwrap_or(package).to_owned(),
            cpp: self.port()?,
            cases,
            dist: self.path(table.dist.as_deref().unwrap_or("dist".as_ref())),
            limits: self.limits(suite, judge)?,
            comparison: self.comparison(class.as_ref(), suite, judge)?,
            on_overflow: table.overflow,
            generators: table
                .generator
                .iter()
                .chain(&table.generators)
                .map(|entry| self.helper(entry))
                .collect::<Result<_>>()?,
            validator: self.optional_helper(&table.validator)?,
            checker: self.optional_helper(&table.checker)?,
            reference: self.reference(class.as_ref())?,
            unread: table.unread.clone(),
            format_file: None,
            format: OnceLock::new(),
            kind: self.kind(class, suite)?,
            samples,
        })
    }

    fn limits(&self, suite: Option<&Suite>, judge: &Judge) -> Result<Limits> {
        let Table { time_limit, memory_limit, stack_limit, .. } = &self.table;
        let memory = self.number(memory_limit, "memory-limit", "megabytes", Limits::MEGABYTES)?;
        let memory = memory.unwrap_or(Limits::USUAL_MEGABYTES);
        let stack = self.number(stack_limit, "stack-limit", "megabytes", 0.1..=1e6)?;
        let stack = stack.or(judge.stack_megabytes()).unwrap_or(memory);
        let seconds = self.number(time_limit, "time-limit", "seconds", Limits::SECONDS)?;
        let seconds = seconds.or(suite.and_then(|suite| suite.seconds)).unwrap_or(Limits::USUAL_SECONDS);
        let bytes = |megabytes: f64| (megabytes * f64::from(1 << 20)) as u64;
        Ok(Limits { time: Duration::from_secs_f64(seconds), memory_bytes: bytes(memory), stack_bytes: bytes(stack) })
    }

    fn port(&self) -> Result<Option<CppOrigin>> {
        match (&self.table.cpp, self.table.derive_cpp.as_ref().filter(|is_set| *is_set.as_ref())) {
            (Some(_), Some(derive)) => {
                Err(self.error(derive.span(), "the C++ is either derived or in `cpp`, so remove one of the two"))
            }
            (Some(file), None) => self.existing(file).map(|file| Some(CppOrigin::Written(file))),
            (None, derive) => Ok(derive.map(|_| CppOrigin::Derived)),
        }
    }

    fn kind(&self, class: Option<Class>, suite: Option<&Suite>) -> Result<ProblemKind> {
        let Table { interactive, interactor, input_file, output_file, compare, .. } = &self.table;
        let of_programs = [
            ("input-file", input_file.as_ref().map(Spanned::span)),
            ("output-file", output_file.as_ref().map(Spanned::span)),
            ("compare", compare.as_ref().map(Spanned::span)),
        ];
        let stray = of_programs.into_iter().find_map(|(key, span)| Some((key, span?)));
        let flag = interactive.as_ref().filter(|is_set| *is_set.as_ref()).map(|flag| ("interactive", flag.span()));
        let of_talks = interactor.as_ref().map(|interactor| ("interactor", interactor.span())).or(flag);
        let is_interactive = of_talks.is_some() || suite.is_some_and(|suite| suite.is_interactive);
        match (class, of_talks.or(stray.clone()), stray) {
            (Some(class), None, _) => Ok(ProblemKind::Class(class.into())),
            (Some(_), Some((key, span)), _) => Err(self.error(span, &format!("a class problem has no `{key}`"))),
            (None, _, None) if is_interactive => Ok(ProblemKind::Interactive(self.optional_helper(interactor)?)),
            (None, _, Some((key, span))) if is_interactive => {
                Err(self.error(span, &format!("an interactive problem has no `{key}`")))
            }
            (None, ..) => Ok(ProblemKind::Program(NamedFiles {
                input: self.file_name(input_file)?,
                output: self.file_name(output_file)?,
            })),
        }
    }

    fn comparison(&self, class: Option<&Class>, suite: Option<&Suite>, judge: &Judge) -> Result<AnswerComparison> {
        let tolerance = self.number(&self.table.tolerance, "tolerance", "parts", 0.0..=1.0)?;
        let tolerance = tolerance.or(suite.and_then(|suite| suite.tolerance));
        let reading = self.table.compare.as_ref().map(|reading| *reading.as_ref());
        let reading = reading.or(suite.and_then(|suite| suite.reading)).or(judge.compare);
        Ok(match class {
            Some(_) => AnswerComparison { reading: None, tolerance: tolerance.or(Some(1e-9)) },
            None => AnswerComparison { reading: Some(reading.unwrap_or_default()), tolerance },
        })
    }

    fn file_name(&self, name: &Option<Spanned<String>>) -> Result<Option<String>> {
        let Some(name) = name else { return Ok(None) };
        if !NamedFiles::is_plain(name.as_ref()) {
            return Err(self.error(name.span(), "expected the name of a file with no folder, such as \"input.txt\""));
        }
        files::refuse_device(name.as_ref().as_ref()).map_err(|error| error.at(self.place(name.span())))?;
        Ok(Some(name.as_ref().clone()))
    }

    pub(super) fn optional_helper(&self, program: &Option<Spanned<HelperEntry>>) -> Result<Option<Helper>> {
        program.as_ref().map(|program| self.helper(program)).transpose()
    }

    fn helper(&self, program: &Spanned<HelperEntry>) -> Result<Helper> {
        match program.as_ref() {
            HelperEntry::File(path) => {
                // A helper named `gen` also finds `gen.exe`, so that the same metadata works on every system.
                let executable = path.with_extension(std::env::consts::EXE_EXTENSION);
                let is_meant = path.extension().is_none() && self.path(&executable).is_file();
                let path = if is_meant { executable } else { path.clone() };
                self.existing(&Spanned::new(program.span(), path)).map(Helper::File)
            }
            HelperEntry::Command(words) if words.is_empty() => Err(self.error(program.span(), "the command is empty")),
            HelperEntry::Command(words) => {
                for file in words.iter().map(|word| self.path(word.as_ref())).filter(|path| path.is_file()) {
                    journal::note(&file);
                }
                Ok(Helper::Command { words: words.clone(), folder: self.path("".as_ref()) })
            }
        }
    }

    fn number(
        &self,
        value: &Option<Spanned<f64>>,
        key: &str,
        unit: &str,
        allowed: RangeInclusive<f64>,
    ) -> Result<Option<f64>> {
        let (least, most) = (allowed.start(), allowed.end());
        match value {
            Some(number) if !allowed.contains(number.as_ref()) => {
                Err(self.error(number.span(), &format!("`{key}` is in {unit}, from {least} to {most}")))
            }
            _ => Ok(value.as_ref().map(|number| *number.as_ref())),
        }
    }

    pub(super) fn existing(&self, relative: &Spanned<PathBuf>) -> Result<PathBuf> {
        let path = self.path(relative.as_ref());
        journal::note(&path);
        if path.exists() {
            return Ok(path);
        }
        Err(fault!("{} does not exist", paths::shown(&path))
            .at(self.place(relative.span()))
            .help("paths in the metadata start from the folder of this Cargo.toml"))
    }

    pub(super) fn error(&self, span: Range<usize>, what: &str) -> Diagnostic {
        Diagnostic::new(what).at(self.place(span)).help(FIX)
    }
}
