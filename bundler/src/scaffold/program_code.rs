//! Generates the starter code of a problem whose solution is a whole program, with the I/O that the problem asks for.

use super::UNSOLVED;
use crate::problem::NamedFiles;
use crate::problem::task::{Streams, Task};
use crate::{cpp, port};

/// Replaces the placeholders in a code template, which must be listed in the order in which they occur. It makes one
/// pass, so a value that contains a placeholder, such as a file named `TESTS`, is not substituted again.
fn fill_placeholders(text: &str, placeholders: &[(&str, String)]) -> String {
    let (mut rest, mut done) = (text, String::new());
    for (placeholder, value) in placeholders {
        let (before, after) = rest.split_once(placeholder).expect("the marks are in order");
        done += before;
        done += value;
        rest = after;
    }
    done + rest
}

pub fn rust_file(task: &Task) -> String {
    let source = match &task.streams {
        Streams::Plain(NamedFiles { input: Some(name), .. }) => {
            format!("std::io::BufReader::new(std::fs::File::open({name:?}).unwrap());")
        }
        _ => "std::io::stdin().lock();".into(),
    };
    let sink = match &task.streams {
        Streams::Talk => "std::io::stdout().lock(); // Each line is sent as it ends.".into(),
        Streams::Plain(NamedFiles { output: Some(name), .. }) => {
            format!("std::io::BufWriter::new(std::fs::File::create({name:?}).unwrap());")
        }
        Streams::Plain(_) => "std::io::BufWriter::new(std::io::stdout().lock());".into(),
    };
    let tests =
        if task.counts_tests { "input.read();" } else { "1; // Or `input.read()`, where their count comes first." };
    let placeholders =
        [("UNSOLVED", format!("{UNSOLVED:?}")), ("SOURCE;", source), ("SINK;", sink), ("TESTS;", tests.into())];
    fill_placeholders(include_str!("program_main.rs.txt"), &placeholders) + port::SCANNER
}

pub fn cpp_file(task: &Task) -> String {
    let mut setup = String::new();
    // In an interactive problem, `cin` stays tied to `cout`, so that output is flushed before each read.
    if let Streams::Plain(NamedFiles { input, output }) = &task.streams {
        for (name, mode, stream) in [(input, "r", "stdin"), (output, "w", "stdout")] {
            if let Some(name) = name {
                let name = cpp::literal::of_text(name.as_bytes());
                setup += &format!("    if (!freopen({name}, \"{mode}\", {stream})) return 1;\n");
            }
        }
        setup += "    cin.tie(nullptr)->sync_with_stdio(false);\n";
    }
    let tests = if task.counts_tests { "cin >> tests" } else { "// cin >> tests" };
    let placeholders = [("UNSOLVED", format!("{UNSOLVED:?}")), ("SETUP", setup), ("TESTS", tests.into())];
    fill_placeholders(include_str!("program_main.cpp.txt"), &placeholders)
}
