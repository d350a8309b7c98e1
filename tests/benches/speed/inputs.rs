//! Times the generation and checking of one input from `format.txt`, and compares it with a generator written in C++.

use arena_tests::{Project, tool};

use crate::{command, measure, median};

/// A C++ generator of a random tree with shuffled labels and edges, as a contestant would write it.
const GENERATOR: &str = r#"
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>
int main(int, char** arguments) {
    int n = atoi(arguments[1]);
    std::mt19937 random(1);
    std::vector<int> label(n);
    std::iota(label.begin(), label.end(), 1);
    std::shuffle(label.begin(), label.end(), random);
    std::vector<std::pair<int, int>> edges;
    for (int i = 1; i < n; ++i) edges.emplace_back(label[random() % i], label[i]);
    std::shuffle(edges.begin(), edges.end(), random);
    printf("%d\n", n);
    for (auto [u, v] : edges) printf("%d %d\n", u, v);
}
"#;

const CASES: usize = 20;

pub fn inputs() {
    let project = Project::doubling("", "");
    std::fs::remove_dir_all(project.path("tests")).unwrap();
    project.write("generate.cpp", GENERATOR);
    measure(command(&project, "g++", "-O2 -std=c++17 generate.cpp -o generate"));
    let mut previous = None;
    for vertices in [20_000, 200_000, 2_000_000] {
        let tree = "N\nu_1 v_1\n...\nu_{N-1} v_{N-1}\n\n1 <= u_i, v_i <= N\nThe given graph is a tree.";
        project.write("format.txt", &format!("{tree}\nN = {vertices}\n"));
        let ours = time_per_input(&project);
        let generate = || measure(command(&project, project.path("generate"), &vertices.to_string())).0;
        let plain = median((0..9).map(|_| generate()).collect());
        let growth = previous.map(|smaller| format!(", {:.1} times the last", ours / smaller)).unwrap_or_default();
        println!("tree of {vertices:7}: {ours:6.1} ms, in C++ {plain:6.1} ms: {:3.1}x{growth}", ours / plain);
        previous = Some(ours);
    }
}

/// Returns the milliseconds that `diff` takes for each input. They include starting a solution that reads one number,
/// and a share of the tool's own start-up.
fn time_per_input(project: &Project) -> f64 {
    let arguments = format!("diff --seed 1 --cases {CASES}");
    let cases = project.arena(&format!("{arguments} --json")).ok().json()["cases"].as_f64().unwrap();
    median((0..3).map(|_| measure(command(project, tool(), &arguments)).0).collect()) / cases
}
