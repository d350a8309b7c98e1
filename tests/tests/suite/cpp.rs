//! Tests of expanding the user's C++ headers into one file.

use arena_tests::{Project, run};

/// Checks that the expanded file prints what the original does, with and without `LOCAL` defined. Returns its text.
#[track_caller]
fn check(fixture: &str) -> String {
    let project = Project::new(&format!("//- include/.keep\n{fixture}"));
    let expanded = project.arena("cpp main.cpp -I include").ok().stdout.clone();
    for flag in ["-DLOCAL", "-DJUDGE"] {
        let arguments = ["-std=c++17", "-Iinclude", flag, "main.cpp", "-o", "original.exe"];
        run(project.command("g++").args(arguments), "").ok();
        let original = run(&mut project.command(project.path("original.exe")), "");
        assert_eq!(project.judge(&format!("g++ -std=c++17 {flag}"), &expanded, "").stdout, original.ok().stdout);
    }
    expanded
}

#[test]
fn headers_with_guards_conditions_and_cycles_keep_their_meaning() {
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
fn an_include_in_a_comment_or_a_string_is_left_alone() {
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

fn with_header(header: &str) -> Project {
    Project::new(&format!("//- main.cpp\n\n#include \"lib/a.hpp\"\nint main() {{}}\n//- lib/a.hpp\n{header}"))
}

#[test]
fn errors_name_the_original_header() {
    with_header("#pragma once\n\nint a() { return missing; }\n").arena("cpp main.cpp").exits(2).says("lib/a.hpp:3:");
}

#[test]
fn a_header_that_includes_itself_without_a_guard_is_refused() {
    with_header("#include \"a.hpp\"\n").arena("cpp main.cpp").exits(2).says("includes itself");
}

const CONCEPT: &str = "template <class T> concept Any = true;\n";

#[test]
fn a_concept_compiles_only_for_a_judge_that_has_cpp20() {
    let project = with_header(CONCEPT);
    project.arena("cpp main.cpp").exits(2);
    project.arena("cpp main.cpp --judge codingame").ok().says("C++20");
}

#[test]
fn the_size_limit_holds_without_the_check() {
    let project = with_header(CONCEPT);
    project.write("judges.toml", "arena.size-limit = 10");
    project.arena("cpp main.cpp --judge arena --no-check").exits(1).says("over arena's limit of 10");
}

const SAYS_ONE: &str = "int main() { std::printf(\"%d\", one()); }";
const ONE: &str = "//- one.h\n#pragma once\ninline int one() { return 1; }\n";

/// Checks a fixture as [`check`] does, and that `--no-check` gives the same text. Without that flag, the tool expands
/// the headers again in a safer way if its result differs from the original, which would hide a mistake.
#[track_caller]
fn check_alone(fixture: &str) {
    assert_eq!(Project::new(fixture).arena("cpp main.cpp --no-check").stdout, check(fixture));
}

#[test]
fn a_fallback_for_a_systems_macro_is_no_guard() {
    check_alone(&format!(
        r#"
//- main.cpp
#include <cmath>
#include <cstdio>
#include "pi.h"
#include "one.h"
{SAYS_ONE}
//- pi.h
#ifndef M_PI
#define M_PI 3.14
#include "one.h"
#endif
{ONE}"#
    ));
}

#[test]
fn the_pragma_operator_can_say_once() {
    check_alone(&format!(
        r#"
//- main.cpp
#include <cstdio>
#include "one.h"
#include "one.h"
{SAYS_ONE}
//- one.h
_Pragma ( "once" ) inline int one() {{ return 1; }}
"#
    ));
}

#[test]
fn a_guard_that_is_popped_is_no_longer_defined() {
    check_alone(
        r#"
//- main.cpp
#include <cstdio>
int main() {
#pragma push_macro("G")
#include "g.h"
#pragma pop_macro("G")
#include "g.h"
}
//- g.h
#ifndef G
#define G
std::puts("again");
#endif
"#,
    );
}

#[test]
fn a_header_keeps_its_include_level() {
    check_alone(
        r#"
//- main.cpp
#include <cstdio>
#include "l.h"
int main() { std::printf("%d %d", level, __INCLUDE_LEVEL__); }
//- l.h
#if defined(__INCLUDE_LEVEL__) && __INCLUDE_LEVEL__
int level = __INCLUDE_LEVEL__;
#endif
"#,
    );
}

#[test]
fn the_comparison_with_the_original_finds_a_guard_that_the_compiler_defines() {
    check(&format!(
        r#"
//- main.cpp
#include <cstdio>
#include "g.h"
#include "one.h"
{SAYS_ONE}
//- g.h
#ifndef __GNUC__
#define __GNUC__ 1
#include "one.h"
#endif
{ONE}"#
    ));
}

#[test]
fn a_file_may_include_itself() {
    check(&format!(
        r#"
//- main.cpp
#include <cstdio>
#include "one.h"
#if !__INCLUDE_LEVEL__
#include __FILE__
{SAYS_ONE}
#endif
{ONE}"#
    ));
}

#[test]
fn a_result_that_would_be_another_program_is_refused() {
    let project = Project::new(
        r#"
//- main.cpp
#define LEVEL __INCLUDE_LEVEL__
#include "l.h"
int main() {}
//- l.h

int level = LEVEL;
"#,
    );
    project.arena("cpp main.cpp").exits(2).says("would be another program").says("l.h:2");
}

fn with_wordy_header() -> Project {
    let steps: String =
        (0..40).map(|step| format!("// This only explains.\ninline int step{step}() {{ return {step}; }}\n")).collect();
    let project = Project::new(&format!(
        "//- main.cpp\n#include <cassert>\n#include \"kit.h\"\nint main() {{ return step0(); }} // mine\n\
         //- kit.h\n#define TEXT(x) #x\n{steps}inline void f(int a) {{ assert(a < 1 && TEXT(a + a)); }}\n"
    ));
    project.write("judges.toml", "tight.size-limit = 1800");
    project
}

#[test]
fn the_size_error_names_the_flag_that_fits() {
    with_wordy_header().arena("cpp main.cpp --judge tight").exits(1).says("`--minify libs` would fit");
}

#[test]
fn minifying_leaves_the_main_file_as_it_is() {
    let output = with_wordy_header().arena("cpp main.cpp --judge tight --minify libs");
    output.ok().says("int main() { return step0(); } // mine\n").never_says("explains");
}

#[test]
fn a_header_that_the_judge_has_is_left_to_it() {
    let project = Project::new(&format!(
        "//- main.cpp\n#include <cstdio>\n#include <atcoder/one.h>\n{SAYS_ONE}\n{}",
        ONE.replace("one.h", "lib/atcoder/one.h")
    ));
    let output = project.arena("cpp main.cpp -I lib --judge atcoder");
    assert_eq!(output.ok().says("to provide: atcoder/one.h").stdout, project.read("main.cpp"));
}
