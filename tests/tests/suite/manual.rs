//! Runs the examples in the README and the manual, so that the output that they show stays true.

use std::fs;

use arena_tests::{Project, Running, cargo, repository, tool};

/// A fenced block of Markdown, such as one that opens with `rust file=src/main.rs`.
struct Block {
    language: String,
    /// What follows the language on the opening line.
    attribute: String,
    text: String,
}

/// The blocks of a page, from the line that starts with `heading` to the next heading of that level.
fn blocks_under(page: &str, heading: &str) -> Vec<Block> {
    let page = format!("\n{}", fs::read_to_string(repository().join(page)).unwrap());
    let level = heading.split(' ').next().unwrap();
    let section = page.split_once(&format!("\n{heading}")).unwrap().1.split(&format!("\n{level} ")).next().unwrap();
    let mut blocks = Vec::new();
    for fenced in section.split("\n```").skip(1).step_by(2) {
        let (opening, text) = fenced.split_once('\n').unwrap();
        let (language, attribute) = opening.split_once(' ').unwrap_or((opening, ""));
        blocks.push(Block { language: language.into(), attribute: attribute.into(), text: format!("{text}\n") });
    }
    blocks
}

/// Checks that `output` has the `shown` text, in which `...` stands for anything.
#[track_caller]
fn check_shown(shown: &str, output: &str) {
    let mut rest = output;
    for part in shown.split("...") {
        let Some((_, after)) = rest.split_once(part.trim()) else { panic!("the manual shows {part:?} of:\n{output}") };
        rest = after;
    }
}

/// Someone who follows a page in a terminal.
struct Reader {
    project: Project,
    /// The current folder, within the project.
    folder: String,
}

impl Reader {
    fn follow(&mut self, block: &Block) {
        let path = |file: &str| format!("{}{file}", self.folder);
        match (block.language.as_str(), block.attribute.split_once('=')) {
            ("console", None) => {
                for exchange in format!("\n{}", block.text).split("\n$ ").skip(1) {
                    let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
                    self.run(command, shown);
                }
            }
            ("diff", Some(("file", file))) => {
                let side = |mark| block.text.lines().find_map(|line| line.strip_prefix(mark)).unwrap();
                self.project.replace(&path(file), side('-'), side('+'));
            }
            (_, Some(("file", file))) => self.project.write(&path(file), &block.text),
            (_, Some(("part-of", file))) => check_shown(&block.text, &self.project.read(&path(file))),
            _ => panic!("this block needs `file=` or `part-of=`:\n{}", block.text),
        }
    }

    fn run(&mut self, line: &str, shown: &str) {
        let words = Vec::from_iter(line.split(' '));
        let mut command = match words[..] {
            ["cd", folder] => return self.folder += &format!("{folder}/"),
            ["cargo", "arena", ..] => self.project.command(tool()),
            ["cargo", ..] => self.project.command(cargo()),
            _ => panic!("cannot run `{line}`"),
        };
        command.args(&words[1..]).current_dir(self.project.path(&self.folder));
        let output = Running::start(command).finish();
        assert!(matches!(output.status, 0 | 1), "`{line}` failed:\n{}", output.stdout);
        check_shown(shown, &output.stdout);
    }
}

#[test]
fn the_tutorial_goes_as_it_says() {
    let mut reader = Reader { project: Project::new("").with_registry(), folder: String::new() };
    for block in blocks_under("docs/tutorial.md", "# Tutorial") {
        reader.follow(&block);
    }
    assert!(reader.project.path("gifts/dist/gifts.rs").exists());
}

/// Checks each block of a section that is in `language` against what `port` prints for the section's first Rust block.
#[track_caller]
fn check_translation(page: &str, heading: &str, call: &str, language: &str) {
    let blocks = blocks_under(page, heading);
    let function = &blocks.iter().find(|block| block.language == "rust").unwrap().text;
    let project = Project::new(&format!("//- crate main 2024\n{function}fn main() {{ print!(\"{{}}\", {call}); }}"));
    let mut command = project.command(tool());
    command.args(["port", "--no-check"]).env("CARGO_ARENA_SHOW_IR", call.split('(').next().unwrap());
    // `port` prints the IR only if it really translates, so it gets an empty cache.
    command.env("CARGO_ARENA_CACHE", project.path("cache"));
    let output = Running::start(command).finish();
    let shown = Vec::from_iter(blocks.iter().filter(|block| block.language == language));
    assert!(!shown.is_empty());
    for block in shown {
        check_shown(&block.text, &output.ok().stdout);
    }
}

#[test]
fn the_readme_shows_what_port_derives() {
    check_translation("README.md", "# cargo-arena", "even_total(&vec![1, 2])", "cpp");
}

const STEPS: &str = "### One function, step by step";

#[test]
fn the_architecture_shows_the_ir_that_port_makes() {
    check_translation("docs/architecture.md", STEPS, "double_or_zero(Some(1))", "text");
}

#[test]
fn the_architecture_shows_what_port_derives() {
    check_translation("docs/architecture.md", STEPS, "double_or_zero(Some(1))", "cpp");
}

#[test]
fn the_judges_page_lists_the_built_in_profiles() {
    let page = fs::read_to_string(repository().join("docs/judges.md")).unwrap();
    let list = page.split_once("The built-in ones are").unwrap().1.split_once('[').unwrap().0;
    let names = Vec::from_iter(list.split('`').skip(1).step_by(2)).join(", ");
    let project = Project::new("//- crate main 2024\nfn main() {}");
    project.arena("bundle --judge unknown").exits(2).says(&format!("use one of {names}, or add"));
}
