//! Tests of C++ files as people and their editors save them: with `BEGIN CUT HERE` sections, a test `main` or another
//! encoding.

use arena_tests::{Output, Project};

const CLASS: &str = "struct A { int f(int n) { return n; } };";

fn submitted(code: &str) -> Output {
    let output = Project::class("", "int", code).arena("cpp");
    output.ok().says("compiles and links");
    output
}

#[test]
fn cut_blocks_go() {
    let output = submitted(&format!("// BEGIN CUT HERE\r\n#include \"mine.h\"\r\n  //end cut here \r\n{CLASS}"));
    assert_eq!(output.says("left out 1 `CUT HERE` block").stdout, format!("{CLASS}\n"));
}

#[test]
fn a_block_that_is_not_closed_is_named() {
    submitted(&format!("{CLASS}\n// BEGIN CUT HERE\nanything")).says("has no `END CUT HERE`").says("a.cpp:2");
}

#[test]
fn marks_in_a_raw_string_are_text() {
    submitted(&format!("{CLASS}\nauto text = R\"(\n// BEGIN CUT HERE\nkept\n// END CUT HERE\n)\";")).says("kept");
}

#[test]
fn a_function_that_a_macro_may_name_stays() {
    let class = "#define CALL(n) get##n()\nint get1() { return 1; }\nstruct A { int f(int) { return CALL(1); } };";
    submitted(&format!("{class}\nint main() {{ return get1(); }}"));
}

#[test]
fn a_header_keeps_what_is_between_its_marks() {
    let project = Project::class("", "int", "#include \"kit.h\"");
    project.write("kit.h", &format!("//BEGIN CUT HERE\n{CLASS}\n//END CUT HERE\n"));
    project.arena("cpp").ok();
}

#[test]
fn an_error_after_a_cut_is_at_its_own_line() {
    let code = format!("#line 9 \"A.cpp\"\n// BEGIN CUT HERE\n\n// END CUT HERE\n{CLASS}\nint x = missing;");
    Project::class("", "int", &code).arena("cpp").exits(2).says("a.cpp:6:");
}

#[test]
fn main_goes_with_the_functions_that_only_it_uses() {
    let shared = "int same(int n) { return n; }\nstruct A { int f(int n) { return same(n); } };\n";
    let tests = "\nint test0() { return A().f(same(0)); }\n\nsigned main()\n{\n    return test0() + '}'; // }\n}";
    assert_eq!(
        submitted(&format!("{shared}{tests}")).says("left out `main` at a.cpp:6, and 1 function").stdout,
        shared
    );
}

#[test]
fn a_condition_around_part_of_main_stays_balanced() {
    submitted(&format!("{CLASS}\n#ifdef LOCAL\nint main() {{\n#if 1\nreturn 0;\n#endif\n}}\n#endif"))
        .never_says("return 0");
}

#[test]
fn a_program_keeps_its_main() {
    Project::doubling("", "").arena("cpp").ok().says("int main()");
}

#[test]
fn a_file_for_the_arena_with_no_class_of_its_name_keeps_its_main() {
    let project = Project::new(&format!("//- main.cpp\n{CLASS}\nint main() {{}}\n"));
    project.arena("cpp main.cpp --judge arena").ok().says("is not named after one").says("int main()");
}

#[test]
fn a_file_for_the_arena_that_is_named_after_a_class_is_a_class_file() {
    let project = Project::new(&format!("//- A.cpp\n{CLASS}\nint main() {{}}\n"));
    assert_eq!(project.arena("cpp A.cpp --judge arena").ok().stdout, format!("{CLASS}\n"));
}

#[test]
fn a_macro_that_would_change_the_call_is_undefined() {
    let code = format!("#define int long long\n#define rep for\n{CLASS}\n");
    assert_eq!(submitted(code.trim_end()).stdout, format!("{code}#undef int\n"));
}

#[test]
fn much_unused_code_gets_a_warning() {
    let spare: String =
        (0..20).map(|index| format!("inline int spare{index}(int x) {{ return x + {index}; }}\n")).collect();
    submitted(&format!("{spare}{CLASS}")).says("look unused").says("`spare1");
}

fn with_bytes(bytes: &[u8]) -> Project {
    let project = Project::new("");
    std::fs::write(project.path("a.cpp"), bytes).unwrap();
    project
}

#[test]
fn a_comment_in_any_encoding_passes_through() {
    let project = with_bytes(b"// caf\xe9 \xd6\xd0\r\nint main() {}\r\n");
    project.arena("cpp a.cpp -o out.cpp").ok();
    assert_eq!(std::fs::read(project.path("out.cpp")).unwrap(), b"// caf\xe9 \xd6\xd0\nint main() {}\n");
}

#[test]
fn a_file_in_utf16_is_decoded() {
    let bytes: Vec<u8> = "\u{feff}// é\r\nint main() {}".encode_utf16().flat_map(u16::to_be_bytes).collect();
    assert_eq!(with_bytes(&bytes).arena("cpp a.cpp").ok().stdout, "// é\nint main() {}\n");
}

/// Under WSL, the Linux build of the tool copies through Windows' `clip.exe`.
#[cfg(target_os = "linux")]
#[test]
fn clip_exe_gets_utf16_with_no_mark() {
    let project = with_bytes("// é\n".as_bytes());
    project.write("mock/clip.exe", "#!/bin/sh\ncat > copied\n");
    project.write("mock/pbcopy", "#!/bin/sh\nexit 1\n");
    let setup = "chmod +x mock/*; unset DISPLAY WAYLAND_DISPLAY SSH_TTY SSH_CONNECTION; PATH=$PWD/mock:$PATH";
    project.arena_after(setup, "cpp a.cpp --no-check --copy").ok();
    assert_eq!(std::fs::read(project.path("copied")).unwrap(), b"/\0/\0 \0\xe9\0\n\0");
}
