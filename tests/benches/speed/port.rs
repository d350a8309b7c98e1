//! Measures how fast the C++ that `port` derives from Rust runs, and how long `port` takes.

use std::fs::File;

use arena_tests::{Project, run, tool};

use super::{ROUNDS, command, measure, median, new_mark};

const HEAVY: &str = include_str!("heavy.rs.txt");
const KINDS: [&str; 9] =
    ["paths", "counting", "flooding", "segment-tree", "sorting", "hashing", "ordered-set", "reading", "all"];
const RUNS: usize = 5;

pub fn port() {
    let heavy = Project::new(&format!("//- crate main 2024\n{HEAVY}"));
    time_programs(&heavy);
    time_port("heavy", &heavy, "src/main.rs", "let count = 300_000;");
    time_port("XorGame", &Project::xor_game(), "solution/src/arena.rs", "&str) -> i32 {");
}

fn time_programs(project: &Project) {
    project.arena("port -o main.cpp").ok();
    measure(command(project, "g++", "-std=c++17 -O2 main.cpp -o cpp-program"));
    measure(command(project, "rustc", "-O --edition 2024 src/main.rs -o rust-program"));
    let numbers: String = (0..3_000_000u64).map(|n| format!(" {}", n * n % 1_000_000_007)).collect();
    let programs = ["rust-program", "cpp-program"].map(|name| project.path(name));
    for kind in KINDS {
        let input = if kind == "reading" || kind == "all" { format!("{kind}{numbers}") } else { kind.to_owned() };
        project.write("input.txt", &input);
        let [rust, cpp] = programs.each_ref().map(|program| run(&mut project.command(program), &input).stdout);
        assert_eq!(rust, cpp);
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..RUNS {
            for (program, times) in programs.iter().zip(&mut times) {
                let mut command = command(project, program, "");
                command.stdin(File::open(project.path("input.txt")).unwrap());
                times.push(measure(command).0);
            }
        }
        let [rust, cpp] = times.map(median);
        println!("{kind:12} Rust {rust:6.0} ms, derived C++ {cpp:6.0} ms: {:.2}x", cpp / rust);
    }
}

/// Times `port` on unchanged and edited source. Each edit adds a statement after `anchor`, which changes the C++ too.
fn time_port(name: &str, project: &Project, file: &str, anchor: &str) {
    let source = project.read(file);
    assert!(source.contains(anchor));
    for (state, flags) in [("unchanged", ""), ("edited", "--no-check"), ("edited", "")] {
        let (mut ours, mut cargos) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            if state == "edited" {
                project.write(
                    file,
                    &source
                        .replace(anchor, &format!("{anchor} assert!(std::hint::black_box({}u128) > 0);", new_mark())),
                );
            }
            ours.push(measure(command(project, tool(), &format!("port {flags}"))).0);
            cargos.push(measure(command(project, "cargo", "metadata --format-version 1")).0);
        }
        let (ours, cargos) = (median(ours), median(cargos));
        println!("{name:8} {state:9} {flags:10} {ours:6.1} ms, cargo metadata {cargos:5.1} ms: {:4.1}x", ours / cargos);
    }
}
