//! Expanding the user's headers.

use arena_tests::Project;

/// The expansion behaves as the original does, whether or not `LOCAL` is defined.
#[track_caller]
fn check(fixture: &str) -> String {
    let project = Project::new(&format!("//- include/.keep\n{fixture}"));
    let expanded = project.arena("cpp main.cpp -I include").ok().stdout.clone();
    for flag in ["-DLOCAL", "-DJUDGE"] {
        arena_tests::run(project.command("g++").args(["-std=c++17", "-Iinclude", flag, "main.cpp"]), "").ok();
        let original = arena_tests::run(&mut project.command(project.path("a.out")), "");
        assert_eq!(project.judge(&format!("g++ -std=c++17 {flag}"), &expanded, "").stdout, original.ok().stdout);
    }
    expanded
}

#[test]
fn guards_conditions_and_cycles() {
    let expanded = check(
        r#"
//- main.cpp
#include <cstdio>
#ifdef LOCAL
#include "once.hpp"
#include "guarded.hpp"
#elif 0
#include "absent.hpp"
#endif
#include "./once.hpp"
#include <kit/a>
#include "guarded.hpp"
#include "guarded.hpp"
#define X(n) +n
int main() { std::printf("%d", once() + guarded() + a() + b()
#include "list.inc"
#include "list.inc"
); }
//- once.hpp
/* first */ #pragma once
inline int once() { return 1; }
//- guarded.hpp
#if !defined(GUARDED)
#define GUARDED
#include "once.hpp"
inline int guarded() { return once() + 1; }
#endif
//- include/kit/a
#pragma once
#include "b"
inline int a() { return 4; }
//- include/kit/b
#ifndef B
#define B
#include <kit/a>
#include <kit/b>
inline int b() { return 8; }
#endif
//- list.inc
X(16) // ends in a splice \
"#,
    );
    assert_eq!((expanded.matches("int a()").count(), expanded.matches("int guarded()").count()), (1, 2));
}

#[test]
fn look_alikes_are_left_alone() {
    check(
        r#"
//- main.cpp
#include <cstdio>
int n = 1'000; char quote = '"'; /*
#include "twice.hpp"
*/
const char* text = u8R"x(
#include "twice.hpp"
)" /* )x";
// a comment that goes on \
#include "twice.hpp"
  #  /* here */ include \
  "twice.hpp" // and only here
int main() { std::printf("%d %s %d", n, text, twice); }
//- twice.hpp
int twice = 2;
"#,
    );
}

#[test]
fn errors_name_the_original_header() {
    let project = Project::new(
        "//- main.cpp\n\n#include \"lib/a.hpp\"\nint main() {}\n//- lib/a.hpp\n#pragma once\n\nint a() { return missing; }\n",
    );
    project.arena("cpp main.cpp").exits(2).says("lib/a.hpp:3:");
    project.write("lib/a.hpp", "#include \"a.hpp\"\n");
    project.arena("cpp main.cpp").exits(2).says("includes itself");
    project.write("lib/a.hpp", "template <class T> concept Any = true;\n");
    project.arena("cpp main.cpp").exits(2);
    project.arena("cpp main.cpp --judge codingame").ok().says("C++20");
    project.write("judges.toml", "arena.size-limit = 10");
    project.arena("cpp main.cpp --judge arena --no-check").exits(1).says("over arena's limit of 10");
}
