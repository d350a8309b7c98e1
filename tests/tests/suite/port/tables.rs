//! The examples in the tables of the standard library's methods.

use std::fs;

use arena_tests::repository;

use super::check;

/// The examples under each `# Given:` are one program, since what one needs changes how all text is translated.
fn examples_agree(family: &str) {
    let table = fs::read_to_string(repository().join(format!("bundler/src/port/lower/library/tables/{family}.txt")));
    let table = table.unwrap().replace(" \\\n  ", " ");
    let groups: Vec<_> = table.split("# Given: ").skip(1).map(|group| group.split_once('\n').unwrap()).collect();
    assert!(!groups.is_empty());
    for (given, entries) in groups {
        let mut body = String::new();
        for example in entries.lines().filter_map(|line| line.strip_prefix("    ")) {
            body += &format!("{{ {given} show!({example}); }}\n");
        }
        check(&body);
    }
}

#[test]
fn of_chars() {
    examples_agree("chars");
}

#[test]
fn of_floats() {
    examples_agree("floats");
}

#[test]
fn of_heaps() {
    examples_agree("heaps");
}

#[test]
fn of_integers() {
    examples_agree("integers");
}

#[test]
fn of_maps() {
    examples_agree("maps");
}

#[test]
fn of_orderings() {
    examples_agree("orderings");
}

#[test]
fn of_sequences() {
    examples_agree("sequences");
}

#[test]
fn of_sets() {
    examples_agree("sets");
}

#[test]
fn of_text() {
    examples_agree("text");
}
