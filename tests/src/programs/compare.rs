//! Compares Rust programs with their C++ translations. A batch of programs is built as one executable in each language,
//! and each program runs in a process of its own.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Output, Project, run};

const PRELUDE: &str = include_str!("prelude.rs.txt");
const PACKAGE: &str = "//- crate main 2024
    //+ itertools = '0.14'
    //+ num-integer = '0.1'
    //+ superslice = '1'
    //+ [profile.dev]
    //+ debug = false
    //+ debug-assertions = false
    //+ overflow-checks = true
    //+ incremental = false";
/// The command that builds the Rust. It has a timeout because, on a rare program, rustc takes all available memory.
const CARGO: &str = "timeout 90 cargo rustc --quiet --message-format=short -- -Awarnings";
/// The command that builds the C++. The `-fsanitize=undefined` checks on pointers are off, since they overlap with the
/// address sanitizer's and double the time. The `--param`s only make g++ quicker.
const GXX: &str = "g++ -std=c++17 -w -fno-exceptions -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined \
    -fno-sanitize=null,alignment,vptr,pointer-overflow,object-size,nonnull-attribute -fno-sanitize-recover=all \
    --param asan-instrumentation-with-call-threshold=0 --param ggc-min-heapsize=1000000 main.cpp -o cpp";
/// The options of `port` that give simplified and unsimplified C++.
pub const BOTH_SHAPES: [&str; 2] = ["", "--no-simplify"];
/// The most programs in one executable, which reads one ASCII byte to choose the program that it runs.
const MOST_PROGRAMS: usize = 128;

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Agreed,
    /// rustc rejected the program or it panicked. `port` need not reproduce a panic, so there is nothing to compare.
    Invalid(String),
    Refused(String),
    /// `port` crashed, or said that it has a bug.
    ToolFailed(String),
    DidNotCompile(String),
    Differed(String),
}

impl Outcome {
    pub fn is_fault(&self) -> bool {
        matches!(self, Self::ToolFailed(_) | Self::DidNotCompile(_) | Self::Differed(_))
    }
}

/// Returns an outcome for each program, which is the body of a function on one line. A program is translated with each
/// of the `options` of `port` in turn, and its outcome is the first that is not agreement.
pub fn compare(programs: &[String], options: &[&str]) -> Vec<Outcome> {
    assert!(programs.len() <= MOST_PROGRAMS);
    let project = Project::new(PACKAGE).with_registry();
    let mut batch = Batch { project, programs, outcomes: vec![Outcome::Agreed; programs.len()] };
    let mut answers = BTreeMap::new();
    batch.build_and_run(
        (0..programs.len()).collect(),
        &|batch| succeeded(batch.execute(CARGO, ""), Outcome::Invalid),
        &mut |batch, index| {
            let rust = batch.execute("timeout 2 target/debug/main", &choice_of(index));
            answers.insert(index, rust.stdout);
            if rust.status == 0 { Outcome::Agreed } else { Outcome::Invalid(rust.stderr) }
        },
    );
    // Each set of options is tried on the programs that still agree. If those are the same as before, `port` finds
    // their types in its cache and need not run rustc again.
    let mut pending = batch.agreed();
    for options in options {
        batch.build_and_run(pending, &|batch| batch.build_cpp(options), &mut |batch, index| {
            batch.run_cpp(index, &answers[&index], options)
        });
        pending = batch.agreed();
    }
    batch.outcomes
}

struct Batch<'b> {
    project: Project,
    programs: &'b [String],
    outcomes: Vec<Outcome>,
}

/// A build step that failed for the whole batch, and the outcome to give to the programs that caused it.
struct BuildFailure {
    outcome: fn(String) -> Outcome,
    message: String,
}

impl Batch<'_> {
    fn agreed(&self) -> Vec<usize> {
        (0..self.programs.len()).filter(|&index| self.outcomes[index] == Outcome::Agreed).collect()
    }

    /// Builds and runs the `pending` programs, and records their outcomes. A failed build is blamed on the programs
    /// that its message names, or else on those that bisection finds, and is then repeated without them.
    fn build_and_run(
        &mut self,
        mut pending: Vec<usize>,
        build: &dyn Fn(&Self) -> Result<(), BuildFailure>,
        run: &mut dyn FnMut(&Self, usize) -> Outcome,
    ) {
        while !pending.is_empty() {
            self.write(&pending);
            let Err(BuildFailure { outcome, message }) = build(self) else { break };
            let blamed: BTreeSet<usize> = match pending[..] {
                [only] => [only].into(),
                _ => message.lines().filter_map(program_named).filter(|index| pending.contains(index)).collect(),
            };
            if blamed.is_empty() {
                let second_half = pending.split_off(pending.len() / 2);
                self.build_and_run(second_half, build, run);
                continue;
            }
            for &index in &blamed {
                let excerpt =
                    message.lines().skip_while(|line| pending.len() > 1 && program_named(line) != Some(index));
                let heading = message.lines().take(usize::from(message.starts_with("error: ")));
                self.outcomes[index] = outcome(heading.chain(excerpt.take(3)).collect::<Vec<_>>().join("\n"));
            }
            pending.retain(|index| !blamed.contains(index));
        }
        for index in pending {
            self.outcomes[index] = run(self, index);
        }
    }

    fn write(&self, pending: &[usize]) {
        let mut source = String::new();
        for (index, body) in self.programs.iter().enumerate() {
            source += &format!("fn program_{index}() {{ {} }}\n", if pending.contains(&index) { body } else { "" });
        }
        let arms: String = pending.iter().map(|index| format!("{index} => program_{index}(), ")).collect();
        let choice = "std::io::Read::bytes(std::io::stdin()).next().unwrap().unwrap()";
        source += &format!("fn main() {{ match {choice} {{ {arms}_ => {{}} }} }}\n{PRELUDE}");
        self.project.write("src/main.rs", &source);
    }

    fn build_cpp(&self, options: &str) -> Result<(), BuildFailure> {
        let derived = self.project.arena(&format!("port --no-check {options}"));
        let is_refusal = derived.stderr.contains("cannot translate") && !derived.stderr.contains("bug in cargo-arena");
        self.project.write("main.cpp", &derived.stdout);
        succeeded(derived, if is_refusal { Outcome::Refused } else { Outcome::ToolFailed })?;
        let mut compiled = self.execute(GXX, "");
        let is_relevant = |line: &&str| ["error", "In function", "from here"].iter().any(|mark| line.contains(mark));
        compiled.stderr = compiled.stderr.lines().filter(is_relevant).collect::<Vec<_>>().join("\n");
        succeeded(compiled, Outcome::DidNotCompile)
    }

    fn execute(&self, line: &str, input: &str) -> Output {
        let words: Vec<&str> = line.split_whitespace().collect();
        run(self.project.command(words[0]).args(&words[1..]), input)
    }

    fn run_cpp(&self, index: usize, answer: &str, options: &str) -> Outcome {
        let cpp = self.execute("timeout 20 ./cpp", &choice_of(index));
        if cpp.status == 0 && cpp.stdout == answer {
            return Outcome::Agreed;
        }
        let report = cpp.stderr.lines().take(3).collect::<Vec<_>>().join("\n");
        Outcome::Differed(format!("port {options}\nRust: {answer:.400}\nC++:  {:.400}\n{report}", cpp.stdout))
    }
}

fn choice_of(index: usize) -> String {
    char::from(index as u8).to_string()
}

fn succeeded(output: Output, outcome: fn(String) -> Outcome) -> Result<(), BuildFailure> {
    if output.status == 0 { Ok(()) } else { Err(BuildFailure { outcome, message: output.stderr }) }
}

/// Returns the index of the program that a line of a diagnostic names, by its Rust line number or its C++ function.
fn program_named(line: &str) -> Option<usize> {
    let number_after = |mark: &str| line.split_once(mark)?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    number_after("src/main.rs:").map(|line: usize| line - 1).or_else(|| number_after("void program_"))
}
