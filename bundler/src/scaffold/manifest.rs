//! The Cargo.toml of a new problem. All outside text goes through the TOML library, so it stays text.

use std::path::Path;

use toml::Value;

use super::{Blueprint, Languages, code};
use crate::paths;
use crate::problem::signature::Scalar;

pub fn package(blueprint: &Blueprint<'_>, home: &Path) -> String {
    let Blueprint { name, package, statement, languages, host } = blueprint;
    let line = |key: &str, value: Value| format!("{key} = {value}\n");
    let up = if host.is_some() { "" } else { "../" };
    let mut text = format!(
        "[package]\n{}version = \"0.1.0\"\nedition = \"2021\"\npublish = false\n\n[dependencies]\n",
        line("name", package.as_str().into())
    );
    for (library, folder) in host.iter().flat_map(|host| &host.libraries).filter(|_| *languages != Languages::Cpp) {
        let path = Value::from(paths::relative(folder, home).to_string_lossy().replace('\\', "/"));
        text += &format!("{} = {{ path = {path} }}\n", toml_edit::Key::new(library));
    }

    text += "\n[package.metadata.arena]\n";
    match statement.map(|statement| &statement.signature) {
        Some(signature) => {
            text += &[
                ("class", &signature.class),
                ("method", &signature.method),
                ("returns", &signature.returns.to_string()),
            ]
            .map(|(key, value)| line(key, value.as_str().into()))
            .concat();
            text.extend(
                (*languages != Languages::Cpp).then(|| line("function", code::function_name(signature).into())),
            );
        }
        None => text += &line("name", name.as_str().into()),
    }
    text.extend(match languages {
        Languages::Rust => None,
        Languages::Derived => Some(line("derive-cpp", true.into())),
        Languages::Cpp | Languages::Both => Some(line("cpp", format!("{up}cpp-template/{name}.cpp").into())),
    });
    text += &(line("cases", format!("{up}tests/cases").into()) + &line("dist", format!("{up}dist").into()));
    let limits = [
        ("time-limit", statement.and_then(|s| s.seconds), 2.0, "seconds"),
        ("memory-limit", statement.and_then(|s| s.memory_megabytes), 256.0, "MB"),
    ];
    for (key, read, default, unit) in limits {
        text += &format!(
            "{key} = {} # {unit}{}\n",
            read.unwrap_or(default),
            if read.is_some() { "" } else { "; the usual limit, not this problem's own" }
        );
    }
    text.extend(
        statement
            .and_then(|statement| statement.stack_megabytes)
            .map(|megabytes| format!("stack-limit = {megabytes} # MB\n")),
    );
    let has_doubles = statement.is_some_and(|statement| statement.signature.returns.scalar == Scalar::Double);
    text.extend(
        statement
            .and_then(|statement| statement.tolerance)
            .or(has_doubles.then_some(1e-9))
            .map(|tolerance| format!("tolerance = {tolerance:e}\n")),
    );
    text += "# judge = \"codeforces\"\n# reference.path = \"brute.cpp\" # a slow solution that is surely right\n";
    text += "# checker = \"check.py\" # where several answers are valid\n";
    text += "# generator = \"generate.py\" # is given a seed, and prints an input\n";
    let Some(statement) = statement else { return text };

    text += &list("require", &statement.require);
    if !statement.unread.is_empty() {
        text +=
            "# Not understood. Say each with a key below or under `require`, like \"a[i] < n\"; then delete it here.\n";
        text += &list("unread", &statement.unread);
    }
    for declared in &statement.constraints {
        text += &format!("\n[[package.metadata.arena.params]]\n{}\n", declared.lines().join("\n"));
    }
    text
}

/// With an entry on each line, and nothing at all if there is none.
fn list(key: &str, entries: &[String]) -> String {
    let lines: String = entries.iter().map(|entry| format!("    {},\n", Value::from(entry.as_str()))).collect();
    if lines.is_empty() { lines } else { format!("{key} = [\n{lines}]\n") }
}
