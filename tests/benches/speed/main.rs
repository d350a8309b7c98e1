//! Measures the figures in docs/performance.md. The `bundle` part downloads crates on its first run.
//!
//! `cargo bench -p arena-tests -- [bundle] [scaling] [diff] [inputs] [port] [pack] [watch] [arrival]`
//!
//! `diff` is also compared with the build of the tool that `ARENA_EARLIER_TOOL` names, if there is one.

mod arrival;
mod inputs;
mod pack;
mod port;
mod watch;

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use arena_tests::{Project, run, tool};

const ROUNDS: usize = 15;

const UNION_FIND: &str = r#"
//- crate main 2021
//+ ac-library-rs = "=0.2.0"
fn main() {
    let mut sets = ac_library::Dsu::new(9);
    sets.merge(1, 2);
    println!("{} {} {}", sets.same(1, 2), sets.size(0), sets.groups().len());
}
"#;

const TEMPLATE: &str = r#"
//- crate main 2021
//+ ac-library-rs = "=0.2.0"
//+ itertools = "=0.14.0"
//+ num-bigint = "=0.4.6"
//+ proconio = "=0.5.0"
//+ superslice = "=1.0.0"
use itertools::Itertools;
fn main() {
    proconio::input! { n: usize, a: [i64; n] }
    let sorted = a.iter().copied().sorted().dedup().collect_vec();
    let mut seen = ac_library::FenwickTree::new(sorted.len(), 0u64);
    seen.add(0, 1u64);
    println!("{} {}", seen.sum(0..), sorted.iter().join(" "));
}
"#;

const GRAPHS: &str = r#"
//- crate main 2021
//+ petgraph = { version = "=0.8.3", default-features = false, features = ["std"] }
fn main() {
    let graph = petgraph::graph::DiGraph::<(), u32>::from_edges([(0, 1, 5)]);
    let distances = petgraph::algo::dijkstra(&graph, 0.into(), None, |edge| *edge.weight());
    println!("{} {}", distances.len(), petgraph::algo::kosaraju_scc(&graph).len());
}
"#;

const BIG_NUMBERS: &str = r#"
//- crate main 2021
//+ num-bigint = "=0.4.6"
use num_bigint::BigUint;
fn main() {
    let mut catalan = BigUint::from(1u32);
    for n in 0..100u32 {
        catalan = catalan * (4 * n + 2) / (n + 2);
    }
    let modulus: BigUint = "1000000000000000000000007".parse().unwrap();
    println!("{catalan} {}", catalan.modpow(&catalan, &modulus));
}
"#;

const UNUSED_RAND: &str = r#"
//- crate main 2021 kit
fn main() {
    println!("{}", kit::triple(14));
}
//- crate kit 2021
//+ rand = "=0.8.5"
pub fn triple(x: i32) -> i32 { 3 * x }
pub fn roll() -> u8 { rand::random() }
"#;

fn main() {
    let asked: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, part) in [
        ("bundle", bundle as fn()),
        ("scaling", scaling),
        ("diff", diff),
        ("inputs", inputs::inputs),
        ("port", port::port),
        ("pack", pack::pack),
        ("watch", watch::watch),
        ("arrival", arrival::arrival),
    ] {
        if asked.is_empty() || asked.iter().any(|word| word == name) {
            part();
        }
    }
}

/// Returns a command with null streams and the user's own Cargo home, so that crates are downloaded only once.
fn command(project: &Project, program: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Command {
    let mut command = project.command(program);
    match std::env::var_os("CARGO_HOME") {
        Some(home) => command.env("CARGO_HOME", home),
        None => command.env_remove("CARGO_HOME"),
    };
    command.args(arguments.split_whitespace()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// Runs a command, and returns its wall-clock time and the peak resident megabytes of the process or its largest child.
#[cfg(unix)]
#[expect(clippy::zombie_processes, reason = "`wait4` reaps the child")]
fn measure(mut command: Command) -> (Duration, i64) {
    let (started, mut status) = (Instant::now(), 0);
    let child = command.spawn().unwrap();
    // SAFETY: the pointers are valid, and the child is ours.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
        usage
    };
    assert_eq!(status, 0, "{command:?} failed");
    (started.elapsed(), usage.ru_maxrss >> if cfg!(target_os = "macos") { 20 } else { 10 })
}

#[cfg(not(unix))]
fn measure(_: Command) -> (Duration, i64) {
    panic!("the benchmark needs a Unix system")
}

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}

/// Returns a number that no earlier edit has used, so that the tool cannot reuse a cached check of the edited source.
fn new_mark() -> u128 {
    std::time::UNIX_EPOCH.elapsed().unwrap().as_nanos()
}

fn bundle() {
    let rows = [
        ("union-find", UNION_FIND, "--no-check"),
        ("union-find", UNION_FIND, ""),
        ("template", TEMPLATE, "--no-check"),
        ("template", TEMPLATE, ""),
        ("graphs", GRAPHS, "--no-check"),
        ("graphs", GRAPHS, ""),
        ("num-bigint", BIG_NUMBERS, ""),
        ("num-bigint", BIG_NUMBERS, "--smallest"),
        ("unused rand", UNUSED_RAND, "--no-check"),
        ("unused rand", UNUSED_RAND, ""),
    ];
    let mut plain = 0.0;
    for (name, fixture, flags) in rows {
        let project = Project::new(fixture);
        let (source, mut ours, mut cargos, mut peak) = (project.read("src/main.rs"), Vec::new(), Vec::new(), 0);
        for round in 0..ROUNDS + 2 {
            let mark = new_mark();
            project.write("src/main.rs", &source.replace("fn main() {", &format!("fn main() {{ let _ = {mark}u128;")));
            let (time, memory) = measure(command(&project, tool(), &format!("bundle {flags}")));
            if round >= 2 {
                ours.push(time);
                peak = peak.max(memory);
                cargos.push(measure(command(&project, "cargo", "metadata --format-version 1")).0);
            }
        }
        let (ours, cargos) = (median(ours), median(cargos));
        println!(
            "{name:11} {flags:10} {ours:6.1} ms, cargo metadata {cargos:5.1} ms: {:4.1}x, peak {peak} MB",
            ours / cargos
        );
        match flags {
            "" => plain = ours,
            "--smallest" => println!("{name:11} {flags:10} {:.1} times the plain bundle", ours / plain),
            _ => {}
        }
    }
}

fn scaling() {
    let times = [500, 5000].map(|modules: usize| {
        let module = |n: usize| {
            format!(
                "pub mod m{n} {{ use super::*; pub struct S{n}(u64); macro_rules! twice {{ ($e:expr) => {{ $e * 2 }} }}
                 impl S{n} {{ pub fn new() -> Self {{ Self({n}) }} pub fn get(&self) -> u64 {{ \
                 twice!(self.0) + m{}::f() }} }}
                 impl Shape for S{n} {{ fn area(&self) -> u64 {{ self.get() }} }} pub fn f() -> u64 {{ \
                 S{n}::new().area() }} pub fn spare() {{}} }}\n",
                (n + 1) % modules
            )
        };
        let library: String = (0..modules).map(module).collect();
        let project = Project::new(&format!(
            "//- crate main 2021 lib\nfn main() {{ lib::m0::f(); }}\n\
            //- crate lib 2021\npub trait Shape {{ fn area(&self) -> u64; }}\n{library}"
        ));
        let time = median((0..5).map(|_| measure(command(&project, tool(), "bundle --no-check")).0).collect());
        println!("{:8} bytes of source, all but one function a module in use: {time:7.1} ms", library.len());
        time
    });
    println!("ten times the source: {:.1} times the time", times[1] / times[0]);
}

fn diff() {
    const STARTS: u32 = 300;
    let project = Project::xor_game();
    project.arena("pack --saved").ok();
    let main =
        "#include <iostream>\nint main() { std::string s, e; std::cin >> s >> e; std::cout << XorGame().play(s, e); }";
    project.write("main.cpp", &(project.read("dist/XorGame.cpp") + main));
    measure(command(&project, "g++", "-O2 main.cpp -o cpp-program"));
    measure(command(&project, "rustc", "-O --edition 2024 dist/XorGame.rs -o rust-program"));
    let started = Instant::now();
    for _ in 0..STARTS {
        let [rust, cpp] =
            ["rust-program", "cpp-program"].map(|name| run(&mut project.command(project.path(name)), "110 011").stdout);
        assert_eq!(rust.trim(), cpp);
    }
    let baseline = f64::from(STARTS) / started.elapsed().as_secs_f64();
    println!("starting both programs for each case: {baseline:.0} cases a second");
    println!("diff with its defaults: {:.2} s", measure(command(&project, tool(), "diff")).0.as_secs_f64());
    for cases in [200_000, 2_000_000] {
        let (time, peak) = measure(command(&project, tool(), &format!("diff --cases {cases}")));
        let rate = f64::from(cases) / time.as_secs_f64();
        println!("diff --cases {cases:7}: {rate:.0} cases a second, {:.0}x, peak {peak} MB", rate / baseline);
    }
    if let Some(earlier) = std::env::var_os("ARENA_EARLIER_TOOL") {
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        measure(command(&project, &earlier, "diff --saved"));
        for _ in 0..5 {
            ours.push(measure(command(&project, tool(), "diff --cases 2000000")).0);
            theirs.push(measure(command(&project, &earlier, "diff --cases 2000000")).0);
        }
        let (ours, theirs) = (median(ours), median(theirs));
        println!("diff --cases 2000000: {ours:.0} ms, the earlier tool {theirs:.0} ms: {:.2}x", ours / theirs);
    }
}
