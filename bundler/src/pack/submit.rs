//! Runs the user's own command that sends a submission to the judge.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::diagnostic::{Diagnostic, Result, fault};
use crate::host::{toolchain, user_config};
use crate::platform::paths;
use crate::platform::shell::Shell;
use crate::project::{Project, member};

const EXAMPLE: &str = r#"submit = ["oj", "submit", "{url}", "{file}"]"#;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{(file|url|id)\}").expect("a valid pattern"));
/// Matches an argument or a flag's value that looks like a placeholder, such as `{task}` or `--id={task}`, so that an
/// unknown one can be reported.
static NAME_IN_BRACES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(-[\w-]+=)?\{\w+\}$").expect("a valid pattern"));

pub struct Submitter {
    words: Vec<String>,
    /// The manifest or configuration file whose `submit` key gives the command.
    source: PathBuf,
    /// The working folder of the submit command.
    folder: PathBuf,
    /// The URL of the problem's page, or an empty string if the command uses neither `{url}` nor `{id}`.
    url: String,
}

impl Submitter {
    /// Reads the submit command from the package's metadata, or else the workspace's, or else the user's configuration.
    pub fn of(project: &Project) -> Result<Self> {
        let (words, source, folder) = match project.metadata.submit() {
            Some((words, manifest)) => (words.to_vec(), manifest.clone(), manifest.with_file_name("")),
            None => {
                let (words, file) = user_config::submit()?.ok_or_else(no_command)?;
                (words, file, member::folder_of(&project.package).to_owned())
            }
        };
        let uses = |placeholder: &str| words.iter().skip(1).any(|word| word.contains(placeholder));
        if !uses("{file}") {
            return Err(fault!("`submit` in {} has no argument with `{{file}}`", paths::shown(&source))
                .help(format!("give the program and each argument as a word of its own, as in `{EXAMPLE}`")));
        }
        if let Some(word) = words.iter().find(|word| NAME_IN_BRACES.is_match(word) && !PLACEHOLDER.is_match(word)) {
            return Err(fault!("`submit` in {} has `{word}`, which cannot be filled in", paths::shown(&source))
                .help("the placeholders are `{file}`, `{url}` and `{id}`"));
        }
        let url = if uses("{url}") || uses("{id}") { url_of(project)? } else { "" }.to_owned();
        Ok(Self { words, source, folder, url })
    }

    /// Returns the command's arguments with their placeholders filled in. Each word stays one argument, and substituted
    /// text is not scanned for placeholders again.
    fn arguments(&self, file: &Path) -> Result<Vec<String>> {
        let file = std::path::absolute(file)?.display().to_string();
        let fill = |found: &Captures<'_>| match &found[1] {
            "file" => file.clone(),
            "url" => self.url.clone(),
            _ => last_segment(&self.url).to_owned(),
        };
        Ok(self.words[1..].iter().map(|word| PLACEHOLDER.replace_all(word, &fill).into_owned()).collect())
    }

    /// Returns the submit command as the user would type it in a shell.
    pub fn shown(&self, file: &Path) -> Result<String> {
        let words = [vec![self.words[0].clone()], self.arguments(file)?].concat();
        Ok(Vec::from_iter(words.iter().map(|word| Shell::HERE.word(word))).join(" "))
    }

    /// Runs the submit command. It inherits the terminal, because it may prompt the user.
    pub fn run(&self, file: &Path) -> Result<()> {
        let name = &self.words[0];
        let program = match Path::new(name) {
            _ if name == toolchain::PYTHON => toolchain::python()?,
            path if path.components().count() > 1 => user_config::path_in(&self.source, path).unwrap_or_default(),
            path => path.to_owned(),
        };
        let status = Command::new(program).args(self.arguments(file)?).current_dir(&self.folder).status();
        let status = status.map_err(|error| {
            fault!("cannot run `{name}`: {error}")
                .note(format!("nothing was submitted, but {} is ready", paths::shown(file)))
                .help(format!("install it, or correct `submit` in {}", paths::shown(&self.source)))
        })?;
        if status.success() {
            return Ok(());
        }
        Err(fault!("`{name}` failed ({status})").help("see at the judge whether it arrived, before you submit again"))
    }
}

fn no_command() -> Diagnostic {
    let config = user_config::config_file().map_or("your config.toml".into(), |file| paths::shown(&file));
    fault!("there is no command to submit with")
        .help(format!("add a line such as `{EXAMPLE}` to [package.metadata.arena], to the workspace's, or to {config}"))
}

/// Returns the problem's URL from the metadata. It may have come from a web page, and it and its last segment become
/// the arguments `{url}` and `{id}`, so it is rejected if either could be mistaken for a flag.
fn url_of(project: &Project) -> Result<&str> {
    let help = "set `url` in [package.metadata.arena] to the address of the problem's page";
    let url =
        project.metadata.title_and_url().1.ok_or_else(|| fault!("`submit` needs the problem's address").help(help))?;
    let is_web = url.starts_with("https://") || url.starts_with("http://");
    if !is_web || last_segment(url).starts_with('-') {
        return Err(fault!("{url:?} is not the address of a problem").help(help));
    }
    Ok(url)
}

fn last_segment(url: &str) -> &str {
    let path = url.split(['?', '#']).next().unwrap_or_default();
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}
