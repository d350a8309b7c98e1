//! Chooses the names of a problem's folder, files and package. Whatever text they are made from, they contain only
//! ASCII letters, digits, `-` and `_`.

use std::path::Path;
use std::sync::LazyLock;

use deunicode::deunicode_with_tofu;
use heck::ToKebabCase;
use percent_encoding::percent_decode_str;
use regex::Regex;

use super::class_code::is_rust_reserved;
use super::workspace::HostWorkspace;
use crate::platform::paths::is_device_name;
use crate::problem::task::Task;
use crate::text::WordSet;

const LONGEST_NAME: usize = 40;
const NAMELESS: &str = "problem";

static NOT_PACKAGES: WordSet = WordSet::new("std core alloc test build deps examples incremental proc-macro literal");
/// Folder names that a problem may not have, because they mean something to Cargo or to this tool.
static NOT_FOLDERS: WordSet = WordSet::new("src target dist test tests examples benches data testcases");

/// Matches the label at the start of a problem's title: the `A` of `A. Twice`, `A - Twice` and `Problem A: Twice`, and
/// the `7` of `No.7 Twice`.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let heading = "(?:Problem |Task |#)?";
    let (lettered, numbered) = ("[A-Za-z]{1,2}[0-9]{0,5}", "[0-9]{1,6}[A-Z]?[0-9]?");
    let separator = "(?:[.:：)]| [-–—] )";
    Regex::new(&format!("^No\\. ?([0-9]{{1,6}})\\s|^{heading} ?({lettered}|{numbered}) ?{separator}"))
        .expect("a valid pattern")
});

pub fn label(title: &str) -> Option<String> {
    Some(LABEL.captures(title)?.iter().skip(1).flatten().next()?.as_str().to_ascii_lowercase())
}

/// Transliterates text to ASCII: accents are dropped, and other scripts are spelt in Latin letters.
fn in_ascii(text: &str) -> String {
    deunicode_with_tofu(text, " ")
}

/// Returns the words of `text` in lower-case ASCII, joined by `-` and cut to the maximum length of a name.
fn slug(text: &str) -> String {
    let text = in_ascii(text).replace('\'', "").to_ascii_lowercase();
    let words: Vec<&str> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-").chars().take(LONGEST_NAME).collect::<String>().trim_end_matches('-').to_owned()
}

/// Returns an endless sequence of candidate folder names for a received problem, best first.
pub fn for_task(task: &Task) -> impl Iterator<Item = String> {
    let end_of_address = task.url.as_deref().unwrap_or_default().trim_end_matches('/').rsplit('/').next();
    let slugs = [slug(&task.title), slug(&percent_decode_str(end_of_address.unwrap_or_default()).decode_utf8_lossy())];
    let whole = slugs.into_iter().find(|slug| !slug.is_empty()).unwrap_or(NAMELESS.into());
    let names = label(&task.title)
        .into_iter()
        .chain([whole.clone()])
        .chain((2..).map(move |number| format!("{whole}-{number}")));
    names.filter(|name| !NOT_FOLDERS.has(name) && !is_device_name(name))
}

pub fn of_folder(folder: &Path) -> String {
    let name = in_ascii(&folder.file_name().unwrap_or_default().to_string_lossy());
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
    Some(name.trim_matches('-')).filter(|name| !name.is_empty()).unwrap_or(NAMELESS).to_owned()
}

/// Turns a problem's name into a package name that Cargo accepts and that no other member of the workspace has.
pub fn of_package(name: &str, folder: &Path, host: &HostWorkspace) -> String {
    let plain = name.to_kebab_case();
    let is_reserved = is_rust_reserved(&plain) || NOT_PACKAGES.has(&plain) || is_device_name(&plain);
    let is_usable = plain.starts_with(|c: char| c.is_ascii_alphabetic()) && !is_reserved;
    let plain = if is_usable { plain } else { format!("{NAMELESS}-{plain}") };
    let parent = of_folder(folder.parent().unwrap_or(folder)).to_kebab_case();
    let numbered = (2..).map(|number| format!("{plain}-{number}"));
    let mut names = [plain.clone(), format!("{plain}-{parent}")].into_iter().chain(numbered);
    names.find(|name| !host.has_package(name)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_for(title: &str) -> String {
        let task = Task { title: title.into(), url: Some("https://judge.example/p/77/".into()), ..Task::default() };
        for_task(&task).next().unwrap()
    }

    #[test]
    fn a_label_names_the_folder() {
        let titles = ["A. Twice", "B - Twice", "C2. Twice", "Problem D: Twice", "Ex - Twice", "#1000. Twice", "E：二"];
        assert_eq!(titles.map(folder_for), ["a", "b", "c2", "d", "ex", "1000", "e"]);
    }

    #[test]
    fn the_number_after_no_is_the_label() {
        assert_eq!(folder_for("No.12 道"), "12");
    }

    #[test]
    fn a_title_without_a_label_is_kept_whole() {
        assert_eq!(["A + B", "K-th Sum", "Bo's Walk"].map(folder_for), ["a-b", "k-th-sum", "bos-walk"]);
    }

    #[test]
    fn a_title_cannot_name_another_folder() {
        assert_eq!(["../../x", "/etc/x", "Target", "a\0b\n"].map(folder_for), ["x", "etc-x", "target-2", "a-b"]);
    }

    #[test]
    fn a_title_cannot_name_a_device_of_windows() {
        assert_eq!(["CON", "Com1"].map(folder_for), ["con-2", "com1-2"]);
    }

    #[test]
    fn accents_and_other_scripts_stay_readable() {
        let titles = ["Número Mágico", "Łódź", "Оборона крепости", "猪的安家"];
        assert_eq!(titles.map(folder_for), ["numero-magico", "lodz", "oborona-kreposti", "zhu-de-an-jia"]);
    }

    #[test]
    fn a_title_with_no_letters_gives_way_to_the_address() {
        assert_eq!(["..", ""].map(folder_for), ["77"; 2]);
    }

    #[test]
    fn the_address_is_read_without_its_escapes() {
        let task = Task { url: Some("https://judge.example/caf%C3%A9%20noir".into()), ..Task::default() };
        assert_eq!(for_task(&task).next().unwrap(), "cafe-noir");
    }

    #[test]
    fn a_long_title_is_cut() {
        assert_eq!(folder_for(&"long ".repeat(100)), ["long"; 8].join("-"));
    }
}
