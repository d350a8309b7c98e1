//! Credits for the third-party crates in a bundle, and the notices that their licences ask for.

use std::path::{Path, PathBuf};

use spdx::expression::{ExprNode, Operator};

use crate::diagnostic::{Diagnostic, fault};
use crate::files;
use crate::rust::compiler::graph::Crate;
use crate::text::wording::listed;

/// The notice that the Apache License's own appendix gives for source files.
const APACHE_NOTICE: &str = "\
Licensed under the Apache License, Version 2.0 (the \"License\");
you may not use this file except in compliance with the License.
You may obtain a copy of the License at
    http://www.apache.org/licenses/LICENSE-2.0
Unless required by applicable law or agreed to in writing, software
distributed under the License is distributed on an \"AS IS\" BASIS,
WITHOUT WARRANTIES OR CONDITIONS OF ANY KIND, either express or implied.
See the License for the specific language governing permissions and
limitations under the License.";

/// The licences that set no condition on copies, and so need no notice.
const UNCONDITIONAL: [&str; 5] = ["CC0-1.0", "Unlicense", "MIT-0", "0BSD", "WTFPL"];

/// For each common licence, a phrase in lower case that identifies its text.
const PHRASES: [(&str, &str); 10] = [
    ("MIT", "permission is hereby granted, free of charge, to any person obtaining"),
    ("Apache-2.0", "terms and conditions for use, reproduction"),
    ("BSD-2-Clause", "redistribution and use in source and binary forms"),
    ("BSD-3-Clause", "redistribution and use in source and binary forms"),
    ("ISC", "permission to use, copy, modify"),
    ("Zlib", "this software is provided 'as-is'"),
    ("BSL-1.0", "boost software license"),
    ("MPL-2.0", "mozilla public license"),
    ("CC0-1.0", "cc0 1.0"),
    ("Unlicense", "free and unencumbered software"),
];

/// How much of each licence a bundle carries.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Licences {
    /// The bundle carries the shortest notice that each licence allows.
    #[default]
    Shortest,
    Full,
}

#[derive(Default)]
pub struct Notices {
    /// Comment lines that name each crate and its copyright.
    pub credits: String,
    /// Comment lines with each licence's text, once.
    pub texts: String,
    pub warnings: Vec<Diagnostic>,
    pub files_read: Vec<PathBuf>,
}

/// One way to satisfy a crate's SPDX licence expression: each licence that applies, with its text if that was found.
type LicenceChoice = Vec<(String, Option<String>)>;

/// A licence, copyright or notice file of a crate.
struct LicenceFile {
    /// The file's name, in lower case.
    name: String,
    text: String,
}

/// A licence text that the bundle carries once, for all the crates that use it.
struct SharedText {
    licence: String,
    text: String,
    users: Vec<String>,
}

pub fn notices(crates: &[&Crate<'_>], length: Licences) -> Notices {
    let (mut notices, mut credits) = (Notices::default(), Vec::new());
    let mut texts: Vec<SharedText> = Vec::new();
    for krate in crates {
        let paths = licence_paths(krate);
        let found: Vec<LicenceFile> = paths.iter().filter_map(|path| read(path)).collect();
        notices.files_read.extend(paths);
        let mut choice = cheapest(krate, &found, length);
        credits.push(credit(krate, &choice));
        credits.extend(owners(krate, &found));
        for file in found.iter().filter(|file| file.name.starts_with("notice")) {
            choice.push(("NOTICE".into(), Some(file.text.clone())));
        }
        for (licence, text) in choice {
            let Some(text) = text else {
                let warning =
                    fault!("{} has no licence text for {licence}, so the bundle only names it", krate.label());
                notices.warnings.push(warning);
                continue;
            };
            let user = krate.package.name.to_string();
            match texts.iter_mut().find(|known| words(&known.text) == words(&text)) {
                _ if text.is_empty() => {}
                Some(known) => known.users.push(user),
                None => texts.push(SharedText { licence, text, users: vec![user] }),
            }
        }
    }
    if !credits.is_empty() {
        let pointer = if texts.is_empty() { "" } else { " (licences at the end)" };
        notices.credits = commented(&format!("Includes code from{pointer}:\n{}", credits.join("\n")));
    }
    for SharedText { licence, text, users } in &texts {
        notices.texts += &commented(&format!("{licence}, for {}:\n{text}", listed(users)));
    }
    notices
}

fn read(path: &Path) -> Option<LicenceFile> {
    Some(LicenceFile {
        name: name_of(path),
        text: String::from_utf8_lossy(&files::read_bytes(path).ok()?).into_owned(),
    })
}

/// Returns the credit line that names a crate and its licences.
fn credit(krate: &Crate<'_>, choice: &LicenceChoice) -> String {
    let names: Vec<&str> = choice.iter().map(|(name, _)| name.as_str()).collect();
    // Section 4(b) of the Apache License requires a notice that the files were changed.
    let change =
        if names.iter().any(|name| name.starts_with("Apache-2.0")) { ", changed to fit this file" } else { "" };
    format!("{} ({}){change}", krate.label(), names.join(" AND "))
}

/// Returns the lines that follow a crate's credit line: each distinct copyright line, or the authors if there is none.
fn owners(krate: &Crate<'_>, found: &[LicenceFile]) -> Vec<String> {
    let mut owners = Vec::new();
    for line in found.iter().flat_map(|file| file.text.lines()).filter(|line| is_copyright(line)) {
        let line = format!("  {}", line.trim());
        if !owners.contains(&line) {
            owners.push(line);
        }
    }
    if owners.is_empty() && !krate.package.authors.is_empty() {
        let names = krate.package.authors.iter().map(|author| author.split(" <").next().unwrap_or(author));
        owners.push(format!("  by {}", listed(names)));
    }
    owners
}

fn cheapest(krate: &Crate<'_>, found: &[LicenceFile], length: Licences) -> LicenceChoice {
    let declared = krate.package.license.as_deref();
    let Some(expression) =
        declared.and_then(|declared| spdx::Expression::parse_mode(declared, spdx::ParseMode::LAX).ok())
    else {
        return vec![(declared.unwrap_or("its own licence").to_owned(), found.first().map(|file| body(&file.text)))];
    };
    let cost = |choice: &LicenceChoice| {
        choice.iter().map(|(_, text)| text.as_ref().map_or(1 << 30, String::len)).sum::<usize>()
    };
    // A crate with one licence may keep it in a file of any name.
    let fallback = found.first().filter(|_| expression.requirements().count() == 1);
    let mut stack: Vec<LicenceChoice> = Vec::new();
    for node in expression.iter() {
        let choice = match node {
            ExprNode::Req(required) => {
                let name = required.req.license.to_string();
                vec![(required.req.to_string(), text_of(&name, found, length, fallback))]
            }
            ExprNode::Op(operator) => match (stack.pop().unwrap_or_default(), stack.pop().unwrap_or_default()) {
                (right, left) if *operator == Operator::And => [left, right].concat(),
                (right, left) => std::cmp::min_by_key(left, right, cost),
            },
        };
        stack.push(choice);
    }
    stack.pop().unwrap_or_default()
}

fn text_of(name: &str, found: &[LicenceFile], length: Licences, fallback: Option<&LicenceFile>) -> Option<String> {
    let phrase = PHRASES.iter().find(|(known, _)| *known == name).map(|(_, phrase)| phrase);
    let family = name.split('-').next().unwrap_or(name).to_lowercase();
    let by_phrase = found
        .iter()
        .filter(|file| phrase.is_some_and(|phrase| words(&file.text).contains(phrase)))
        .min_by_key(|file| file.text.len());
    let file = by_phrase.or(found.iter().find(|file| file.name.contains(&family))).or(fallback);
    let short = match name {
        "Apache-2.0" => Some(APACHE_NOTICE.to_owned()),
        _ => UNCONDITIONAL.contains(&name).then(String::new),
    };
    let full = file.map(|file| body(&file.text));
    if length == Licences::Full { full.or(short) } else { short.or(full) }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Returns a crate's licence files. If a git dependency's folder has none, its parents are searched up to the
/// repository's root.
fn licence_paths(krate: &Crate<'_>) -> Vec<PathBuf> {
    let is_licence = |path: &PathBuf| {
        ["licen", "copying", "copyright", "unlicense", "notice"].iter().any(|start| name_of(path).starts_with(start))
    };
    let in_folder = |folder: &Path| -> Vec<PathBuf> {
        files::list(folder)
            .into_iter()
            .filter(is_licence)
            .flat_map(|path| if path.is_dir() { files::list(&path) } else { vec![path] })
            .collect()
    };
    let is_git = krate.package.source.as_ref().is_some_and(|source| source.repr.starts_with("git+"));
    let levels =
        krate.folder().ancestors().position(|folder| folder.join(".git").exists()).filter(|_| is_git).unwrap_or(0);
    let mut paths =
        krate.folder().ancestors().take(levels + 1).map(in_folder).find(|paths| !paths.is_empty()).unwrap_or_default();
    paths.splice(0..0, krate.package.license_file().map(PathBuf::from).filter(|declared| !paths.contains(declared)));
    paths
}

fn is_copyright(line: &str) -> bool {
    let lower = line.trim_start_matches(['\u{feff}', ' ', '\t']).to_lowercase();
    let owner = lower
        .strip_prefix("copyright")
        .or(lower.strip_prefix('©'))
        .filter(|rest| rest.starts_with([' ', ':', '(']))
        .map(str::trim_start);
    // Lines of a licence's own prose, or of its unfilled template, can also start with "copyright".
    let is_prose = |owner: &str| {
        ["notice", "license", "owner", "holder", "and ", "law", "[", "{", "doctrine", "in ", "assignment"]
            .iter()
            .any(|word| owner.starts_with(word))
    };
    owner.is_some_and(|owner| !is_prose(owner) && !owner.contains("<year>"))
}

/// Returns a licence's text without its title and copyright lines, so that two crates' copies of it compare equal.
fn body(text: &str) -> String {
    let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty() && !is_copyright(line)).collect();
    let is_title = |line: &&str| line.len() < 30 && line.to_lowercase().contains("licen") && !line.contains("Apache");
    lines[usize::from(lines.first().is_some_and(is_title))..].join("\n")
}

fn words(text: &str) -> String {
    text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Turns text into `//` comment lines. Control characters and text direction marks are removed, since rustc rejects
/// carriage returns and direction marks in comments.
fn commented(text: &str) -> String {
    let is_safe =
        |c: &char| !c.is_control() && !matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
    text.lines().map(|line| format!("// {}\n", line.chars().filter(is_safe).collect::<String>())).collect()
}
