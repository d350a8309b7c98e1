//! Times the first save of a problem, and compares it with later saves. That save comes a minute after the problem
//! arrived from the browser, so that `listen` has had time to build its dependencies.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use arena_tests::{Project, Running, tool};

use super::{ROUNDS, command, median, new_mark};

const TEMPLATE: &str = r#"
//- template/Cargo.toml
[dependencies]
ac-library-rs = "=0.2.0"
proconio = { version = "=0.5.0", features = ["derive"] }
//- template/src/main.rs
fn main() {}
"#;

const SOLUTION: &str = r#"
#[proconio::fastout]
fn main() {
    // EDIT
    proconio::input! { n: usize }
    let mut sets = ac_library::Dsu::new(2 * n);
    sets.merge(0, 0);
    println!("{}", sets.groups().len());
}
"#;

/// Measures the saves for two judges. AtCoder provides both of the template's crates. For Codeforces they are bundled,
/// and have to be migrated to the solution's edition.
pub fn arrival() {
    for url in ["https://atcoder.jp/contests/x/tasks/x_a", "https://codeforces.com/contest/1/problem/A"] {
        let project = Project::new(TEMPLATE);
        project.write("round/.keep", "");
        let mut listen = command(&project, tool(), "listen --watch --port 0 --template ../template");
        listen.current_dir(project.path("round")).env("CARGO_ARENA_CACHE", project.path("empty-cache"));
        let listening = Running::start(listen);
        let banner = listening.until("Listening on port").stdout;
        send_problem(banner.split([' ', '.']).nth(3).unwrap().parse().unwrap(), url);
        std::thread::sleep(Duration::from_secs(60));
        let save = || {
            let (started, edit) = (Instant::now(), format!("std::hint::black_box({}u128);", new_mark()));
            project.write("round/a/src/main.rs", &SOLUTION.replace("// EDIT", &edit));
            listening.until("Waiting").says("Packed");
            started.elapsed()
        };
        let (first, later) = (median(vec![save()]), median((0..ROUNDS).map(|_| save()).collect()));
        println!("{url:43} first save {first:5.0} ms, later {later:5.0} ms: {:.2}x", first / later);
    }
}

/// Posts a problem to `listen`, as the browser extension does.
fn send_problem(port: u16, url: &str) {
    let body = serde_json::json!({"name": "A. Twice", "url": url, "tests": [{"input": "21\n", "output": "42\n"}]});
    let (body, mut stream) = (body.to_string(), TcpStream::connect(("127.0.0.1", port)).unwrap());
    write!(stream, "POST / HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}", body.len())
        .unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    assert!(reply.contains("200"), "{reply}");
}
