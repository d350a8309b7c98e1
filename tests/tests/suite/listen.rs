//! Tests of `listen`, which receives problems from the browser.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};

use arena_tests::{Output, Project, Running, cargo, python, run, tool};
use serde_json::{Value, json};

use crate::common::wait_until;

const JSON: &str = "Content-Type: application/json\r\n";

struct Listening {
    running: Running,
    port: u16,
}

impl Listening {
    fn start(project: &Project, folder: &str, flags: &str) -> Self {
        let mut command = project.command(tool());
        command.args(["listen", "--port", "0"]).args(flags.split_whitespace()).current_dir(project.path(folder));
        let running = Running::start(command);
        let banner = running.until("Listening on port").stdout;
        Self { port: banner.split([' ', '.']).nth(3).unwrap().parse().unwrap(), running }
    }

    fn connect(&self) -> TcpStream {
        TcpStream::connect(("127.0.0.1", self.port)).unwrap()
    }

    /// Sends a raw HTTP request, and returns the status code of the reply.
    fn send(&self, request: &str) -> String {
        let (mut stream, mut reply) = (self.connect(), String::new());
        stream.write_all(request.as_bytes()).unwrap();
        stream.shutdown(Shutdown::Write).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply.split(' ').nth(1).unwrap_or_default().to_owned()
    }

    fn post(&self, headers: &str, body: &str) -> String {
        self.send(&format!("POST / HTTP/1.1\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len()))
    }

    #[track_caller]
    fn receives(&self, problem: &Value) {
        assert_eq!(self.post(JSON, &problem.to_string()), "200");
    }
}

/// Returns the browser extension's JSON for a problem of doubling a number. `changes` replace its fields.
fn problem(name: &str, changes: Value) -> Value {
    let mut problem = json!({
        "name": name, "group": "Club", "url": "https://judge.example/7", "memoryLimit": 64, "timeLimit": 1500,
        "tests": [{"input": "21\n", "output": "42\n"}], "testType": "single", "languages": {},
        "input": {"type": "stdin"}, "output": {"type": "stdout"}, "batch": {"id": "one", "size": 2},
    });
    problem.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    problem
}

/// Returns a project in which `listen` has received the problem `A. Twice`.
fn received(flags: &str, changes: Value) -> Project {
    let project = Project::new("");
    Listening::start(&project, "", flags).receives(&problem("A. Twice", changes));
    project
}

fn solve(project: &Project) {
    let body = "writeln!(out, \"{}\", 2 * input.read::<i32>()).unwrap();";
    project.replace("a/src/main.rs", "todo!(\"not solved yet\")", body);
}

fn is_untouched(project: &Project) -> bool {
    std::fs::read_dir(project.path("")).unwrap().next().is_none()
}

#[test]
fn a_problem_has_its_limits_its_address_and_its_judge() {
    let project = received("", json!({"url": "https://atcoder.jp/contests/x/tasks/x_a"}));
    insta::assert_snapshot!("manifest", project.read("a/Cargo.toml"));
}

#[test]
fn a_problem_is_packed_against_its_samples() {
    let project = received("", json!({}));
    solve(&project);
    project.arena("pack").ok().says("1 had a known answer").never_says("C++");
}

#[test]
fn the_opening_files_use_the_named_files() {
    let file = |name: &str| json!({"type": "file", "fileName": name});
    let odd_name = if cfg!(windows) { "SINK; 'in'.txt" } else { "SINK; \"in\".txt" };
    let project = received("--lang both", json!({"input": file(odd_name), "output": file("../out.txt")}));
    solve(&project);
    let body = "int n; cin >> n; cout << 2 * n;";
    project.replace("a/cpp-template/a.cpp", "throw logic_error(\"not solved yet\");", body);
    project.arena("pack").ok().says("Rust and C++ agree");
    assert!(project.read("a/Cargo.toml").contains("output-file = \"out.txt\""));
}

#[test]
fn a_users_judge_is_known_by_its_host() {
    let project = Project::new("//- judges.toml\n[club]\nhosts = [\"judge.example\"]\n");
    Listening::start(&project, "", "").receives(&problem("A. Twice", json!({})));
    assert!(project.read("a/Cargo.toml").contains("\njudge = \"club\""));
}

#[test]
fn a_limit_that_cannot_be_right_gives_way_to_the_usual_one() {
    assert!(received("", json!({"timeLimit": 0})).read("a/Cargo.toml").contains("time-limit = 2 # seconds; the usual"));
}

fn interactive_with_a_sample() -> Project {
    received("", json!({"interactive": true, "tests": [{"input": "<\n", "output": "? 5\n"}]}))
}

#[test]
fn an_interactive_problem_is_packed_untested_and_says_so() {
    let project = interactive_with_a_sample();
    solve(&project);
    project.arena("pack").ok().says("Not tested").says("dist/a.rs");
}

#[test]
fn the_sample_of_an_interactive_problem_is_kept_as_a_transcript() {
    assert_eq!(interactive_with_a_sample().read("a/tests/transcripts/sample-1.out"), "? 5\n");
}

#[test]
fn an_interactive_problem_that_was_never_solved_is_not_packed() {
    received("", json!({"interactive": true})).arena("pack").exits(1).says("not solved yet");
}

#[test]
fn diff_asks_for_an_interactor() {
    received("", json!({"interactive": true})).arena("diff").exits(2).says("has no interactor");
}

#[test]
fn the_opening_main_can_hold_a_talk() {
    let project = received("--derive-cpp", json!({"interactive": true}));
    let body = "writeln!(out, \"?\").unwrap(); let n: i32 = input.read(); writeln!(out, \"{}\", 2 * n).unwrap();";
    project.replace("a/src/main.rs", "todo!(\"not solved yet\")", body);
    let interactor =
        &format!("interactor = {} #", python("input(); print(open(sys.argv[1]).read()); sys.exit(input() != '8')"));
    project.replace("a/Cargo.toml", "# interactor", interactor);
    project.write("a/tests/cases/sample.in", "4\n");
    project.arena("pack").ok().says("agree on 1 case");
}

#[test]
fn once_ends_after_the_whole_batch() {
    let project = Project::new("");
    let mut listening = Listening::start(&project, "", "--once");
    for name in ["A. Twice", "A. Twice", "B. Again"] {
        listening.receives(&problem(name, json!({})));
    }
    listening.running.finish().ok().says("b/src/main.rs");
}

#[test]
fn receiving_a_problem_again_changes_nothing_of_the_users() {
    let project = received("", json!({}));
    let edited = ["a/src/main.rs", "a/tests/cases/sample-1.out"];
    for file in edited {
        project.write(file, "mine\n");
    }
    let listening = Listening::start(&project, "", "");
    listening.receives(&problem("A. Twice", json!({})));
    listening.running.until("keeps its answer").says("already here");
    assert_eq!(edited.map(|file| project.read(file)), ["mine\n"; 2]);
}

/// Returns what `listen` prints for a problem from Codeforces' archive, after receiving it from the contest's page.
fn from_the_archive(sample: &str) -> Output {
    let project = received("", json!({"url": "https://codeforces.com/contest/7/problem/A"}));
    let (url, tests) = ("https://codeforces.net/problemset/problem/7/A", json!([{"input": sample, "output": "42\n"}]));
    let listening = Listening::start(&project, "", "");
    listening.receives(&problem("A. Twice", json!({"url": url, "tests": tests})));
    listening.running.until("A. Twice")
}

#[test]
fn one_problem_at_two_addresses_is_one_package() {
    from_the_archive("21\n").says("already here");
}

#[test]
fn a_likely_twin_with_other_samples_is_another_problem() {
    from_the_archive("5\n").says("a-twice/src/main.rs");
}

#[test]
fn receiving_a_problem_again_adds_new_samples() {
    let project = received("", json!({}));
    let tests = json!([{"input": "1\n", "output": "2\n"}, {"input": "21\n", "output": "42\n"}]);
    Listening::start(&project, "", "").receives(&problem("A. Twice", json!({"tests": tests})));
    assert_eq!(["1", "2"].map(|n| project.read(&format!("a/tests/cases/sample-{n}.in"))), ["21\n", "1\n"]);
}

#[test]
fn another_rounds_problem_gets_another_folder() {
    let project = received("", json!({}));
    Listening::start(&project, "", "").receives(&problem("A. Thrice", json!({})));
    assert!(project.read("a-thrice/Cargo.toml").contains("A. Thrice"));
}

#[test]
fn from_inside_a_problem_the_next_goes_beside_it() {
    let project = received("", json!({}));
    Listening::start(&project, "a/src", "").receives(&problem("B. Again", json!({})));
    assert!(project.path("b/Cargo.toml").exists());
}

#[test]
fn an_odd_name_stays_text_inside_the_workspace() {
    let project = Project::new("");
    let names = ["../../up", "\"\"\"\n[workspace]\u{1b}[2J", "", "fn", "二", "$(touch x)"];
    let listening = Listening::start(&project, "", "");
    for name in names {
        listening.receives(&problem(name, json!({"url": name})));
    }
    let metadata = run(project.command(cargo()).args(["metadata", "--format-version=1"]), "").json();
    let packages = metadata["packages"].as_array().unwrap();
    let folder_above = |package: &Value| {
        std::path::Path::new(package["manifest_path"].as_str()?).ancestors().nth(2)?.canonicalize().ok()
    };
    assert_eq!(
        Vec::from_iter(packages.iter().map(folder_above)),
        vec![project.path("").canonicalize().ok(); names.len()]
    );
}

#[test]
fn a_received_problem_uses_the_template() {
    let project = Project::new("//- mine/src/main.rs\n// my opening\n");
    Listening::start(&project, "", "--template mine").receives(&problem("A. Twice", json!({})));
    assert_eq!(project.read("a/src/main.rs"), "// my opening\n");
}

#[test]
fn a_web_pages_origin_is_refused() {
    let project = Project::new("");
    let (listening, body) = (Listening::start(&project, "", ""), problem("A. Twice", json!({})).to_string());
    for origin in ["https://page.example", "http://localhost", "null"] {
        assert_eq!(listening.post(&format!("{JSON}origin: {origin}\r\n"), &body), "403");
    }
    assert!(is_untouched(&project));
}

#[test]
fn the_extensions_origin_is_taken() {
    let project = Project::new("");
    let headers = "Origin: moz-extension://abc\r\ncontent-type: Application/JSON; charset=utf-8\r\n";
    assert_eq!(Listening::start(&project, "", "").post(headers, &problem("A. B", json!({})).to_string()), "200");
}

#[test]
fn another_content_type_is_refused() {
    let project = Project::new("");
    let (listening, body) = (Listening::start(&project, "", ""), problem("A. Twice", json!({})).to_string());
    for headers in ["", "Content-Type: text/plain; application/json\r\n"] {
        assert_eq!(listening.post(headers, &body), "415");
    }
    assert!(is_untouched(&project));
}

#[test]
fn a_large_request_is_refused_unread() {
    let project = Project::new("");
    let listening = Listening::start(&project, "", "");
    assert_eq!(listening.send(&format!("POST / HTTP/1.1\r\n{JSON}Content-Length: 99999999999\r\n\r\n")), "413");
}

#[test]
fn headers_past_the_limit_are_refused() {
    let project = Project::new("");
    let listening = Listening::start(&project, "", "");
    assert_eq!(listening.post(&format!("Padding: {}\r\n", "x".repeat(20_000)), ""), "431");
}

#[test]
fn the_server_survives_empty_and_broken_requests() {
    let project = Project::new("");
    let listening = Listening::start(&project, "", "--once");
    assert_eq!(listening.send(""), "");
    for request in ["\0\0\r\n\r\n", "POST / HT", &format!("POST / HTTP/1.1\r\n{JSON}Content-Length: 9\r\n\r\n{{")] {
        assert_eq!(listening.send(request), "400");
    }
    for body in ["", "{", "{}", "7", &"[".repeat(100_000)] {
        assert_eq!(listening.post(JSON, body), "400");
    }
    listening.receives(&problem("A. Twice", json!({})));
}

#[test]
fn a_stalled_request_holds_up_no_other_and_is_ended() {
    let project = Project::new("");
    let listening = Listening::start(&project, "", "");
    let mut stalled = listening.connect();
    stalled.write_all(b"POST / HTTP/1.1\r\n").unwrap();
    listening.receives(&problem("A. Twice", json!({})));
    assert!(std::io::read_to_string(stalled).unwrap().contains("408"));
}

#[test]
fn a_port_that_is_taken_is_an_error() {
    let project = Project::new("");
    let listening = Listening::start(&project, "", "");
    project.arena(&format!("listen --port {}", listening.port)).exits(2).says("cannot listen");
}

#[cfg(target_os = "linux")]
#[test]
fn the_server_listens_on_loopback_alone() {
    let project = Project::new("");
    let listening = Listening::start(&project, "", "");
    let (sockets, port) =
        (std::fs::read_to_string("/proc/net/tcp").unwrap(), format!(":{:04X} 00000000:", listening.port));
    let addresses: Vec<_> = sockets.lines().filter_map(|line| line.split_once(&port)?.0.rsplit(' ').next()).collect();
    assert_eq!(addresses, [format!("{:08X}", u32::from_ne_bytes([127, 0, 0, 1]))]);
}

#[test]
fn with_watch_a_round_needs_no_other_command() {
    let project = Project::new("");
    let listening = Listening::start(&project, "", "--watch");
    for name in ["A. Twice", "B. Again"] {
        listening.receives(&problem(name, json!({})));
    }
    solve(&project);
    listening.running.until("Waiting").says("Wrote a/dist/a.rs");
}

/// Whether `target/arena` has the folder of the Cargo build that the proof compares a bundle with.
fn is_prepared(project: &Project) -> bool {
    let builds = std::fs::read_dir(project.path("target/arena")).into_iter().flatten().flatten();
    builds.into_iter().any(|build| build.file_name().to_string_lossy().starts_with("proof"))
}

#[test]
fn a_problem_is_built_when_it_arrives() {
    for flags in ["", "--watch"] {
        let project = Project::new("");
        let listening = Listening::start(&project, "", flags);
        listening.receives(&problem("A. Twice", json!({})));
        wait_until(|| is_prepared(&project));
    }
}
