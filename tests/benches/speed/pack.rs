//! Times `pack` after an edit, and compares it with the one compiler run that the edit would need anyway.

use std::process::Command;

use arena_tests::{Project, tool};

use super::{ROUNDS, command, measure, median, new_mark};

const ON_EVERYTHING: &str = "#include <bits/stdc++.h>
using namespace std;
int main() {
    // EDIT
    long long n;
    cin >> n;
    vector<long long> parts{n, n};
    sort(parts.begin(), parts.end());
    map<long long, int> counts;
    for (long long part : parts) counts[part]++;
    cout << counts.begin()->first * counts.begin()->second << endl;
}
";

pub fn pack() {
    let cpp = Project::doubling("", "");
    let edit =
        || cpp.write("a.cpp", &ON_EVERYTHING.replace("// EDIT", &format!("assert(time(0) != {}LL);", new_mark())));
    compare("C++ file", edit, || command(&cpp, tool(), "pack"), "g++ -O2", || command(&cpp, "g++", "-O2 a.cpp -o a"));

    let (game, file, anchor) = (Project::xor_game(), "solution/src/arena.rs", "&str) -> i32 {");
    game.replace("solution/Cargo.toml", "cpp = \"../cpp-template/XorGame.cpp\"", "derive-cpp = true");
    let source = game.read(file);
    let statement = || format!("{anchor} assert!(std::hint::black_box({}u128) > 0);", new_mark());
    let edit = || game.write(file, &source.replace(anchor, &statement()));
    let cargo = || command(&game, "cargo", "build --release");
    compare("derived XorGame", edit, || command(&game, tool(), "pack --saved"), "cargo build", cargo);
}

fn compare(name: &str, edit: impl Fn(), ours: impl Fn() -> Command, other_name: &str, other: impl Fn() -> Command) {
    const WARMING_ROUNDS: usize = 2;
    let (mut packs, mut others) = (Vec::new(), Vec::new());
    for _ in 0..WARMING_ROUNDS + ROUNDS {
        edit();
        packs.push(measure(ours()).0);
        others.push(measure(other()).0);
    }
    let [pack, other] = [packs, others].map(|times| median(times[WARMING_ROUNDS..].to_vec()));
    println!("{name:15} pack {pack:5.0} ms, {other_name} {other:5.0} ms: {:.2}x", pack / other);
}
