//! Times `watch` from a save to the samples' results, and compares it with `cargo run --release` after the same edit.

use std::time::Instant;

use arena_tests::{Project, Running, tool};

use super::{GRAPHS, ROUNDS, TEMPLATE, command, measure, median, new_mark};

pub fn watch() {
    let opening = Project::new("");
    opening.arena("new a b --lang rust").ok();
    for (old, new) in [("// let", "let"), ("// writeln", "writeln"), ("todo!(\"not solved yet\")", "")] {
        opening.replace("a/src/main.rs", old, new);
    }
    let programs =
        [("opening", opening, "a/"), ("template", Project::new(TEMPLATE), ""), ("graphs", Project::new(GRAPHS), "")];
    for (name, project, folder) in programs {
        let (case, main) = (format!("{folder}tests/cases/sample.in"), format!("{folder}src/main.rs"));
        project.write(&case, "3\n1 2 3\n");
        let _ = std::fs::remove_file(project.path(&case).with_extension("out"));
        compare(name, &project, &Edit { folder, file: &main, anchor: "fn main() {", input: &case });
    }
    let game = Project::xor_game();
    game.write("input.txt", "110 011\n");
    let edit =
        Edit { folder: "solution/", file: "solution/src/arena.rs", anchor: "&str) -> i32 {", input: "input.txt" };
    compare("XorGame", &game, &edit);
}

/// The edit that the benchmark saves: a statement added to `file` after `anchor`, in the package in `folder`.
struct Edit<'a> {
    folder: &'a str,
    file: &'a str,
    anchor: &'a str,
    input: &'a str,
}

fn compare(name: &str, project: &Project, Edit { folder, file, anchor, input }: &Edit<'_>) {
    let source = project.read(file);
    let save =
        || project.write(file, &source.replace(anchor, &format!("{anchor} std::hint::black_box({}u128);", new_mark())));
    let manifest = format!("--manifest-path {folder}Cargo.toml");
    let (mut samples, mut packed, mut cargos) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let watching = Running::start(command(project, tool(), &format!("watch {manifest}")));
        watching.until("Waiting").says("Packed");
        let started = Instant::now();
        save();
        watching.until("Saved cases");
        samples.push(started.elapsed());
        watching.until("Waiting").says("Packed");
        packed.push(started.elapsed());
        // Stop `watch` first, so that Cargo has the machine to itself.
        drop(watching);
        let mut cargo = command(project, "cargo", &format!("run --release {manifest}"));
        cargo.stdin(std::fs::File::open(project.path(input)).unwrap());
        cargos.push(measure(cargo).0);
    }
    let [samples, packed, cargo] = [samples, packed, cargos].map(median);
    println!(
        "{name:9} samples {samples:5.0} ms, cargo run {cargo:5.0} ms: {:.2}x; packed {packed:5.0} ms",
        samples / cargo
    );
}
