//! Tests of `cfg` conditions on the target, which `--smallest` decides, and of code that the judge's system lacks.

use arena_tests::Project;

use crate::common::solution_and_library;

const WINDOWS: &str = "--target x86_64-pc-windows-msvc";

fn printing(call: &str, library: &str) -> Project {
    solution_and_library(&format!("fn main() {{ println!(\"{{}}\", lib::{call}); }}"), library)
}

fn by_system() -> Project {
    printing("name()", "#[cfg(windows)] pub fn name() -> u8 { 111 }\n#[cfg(not(windows))] pub fn name() -> u8 { 222 }")
}

#[cfg(unix)]
fn compiled_as_if_on_windows(project: &Project, bundle: &arena_tests::Output) -> arena_tests::Output {
    project.write("bundle.rs", &bundle.stdout);
    let flags = "-Aexplicit_builtin_cfgs_in_flags --cfg windows --edition 2021 --emit=metadata bundle.rs";
    arena_tests::run(project.command("rustc").args(flags.split(' ')), "")
}

#[test]
fn an_ordinary_bundle_keeps_the_code_for_every_target() {
    by_system().arena(&format!("bundle {WINDOWS}")).ok().says("111").says("222").never_says("compile_error");
}

#[cfg(unix)]
#[test]
fn the_smallest_refuses_to_compile_where_a_decision_would_be_another() {
    let project = by_system();
    let bundle = project.smallest("");
    compiled_as_if_on_windows(&project, bundle.never_says("111")).exits(1).says("bundled for");
}

#[cfg(unix)]
#[test]
fn a_condition_in_a_macro_is_decided_and_guarded() {
    let project = printing(
        "pick!()",
        "#[macro_export] macro_rules! pick {
            () => {{ #[cfg(windows)] let n = 1; #[cfg(not(windows))] let n = 2; n }}
        }",
    );
    compiled_as_if_on_windows(&project, &project.smallest("")).exits(1).says("bundled for");
}

#[test]
fn a_condition_in_unused_code_needs_no_guard() {
    let library =
        "pub fn one() -> u8 { 1 }\n#[cfg(windows)] pub fn other() {}\npub fn third() -> bool {\ncfg!(unix)\n}";
    printing("one()", library).smallest("").never_says("compile_error");
}

#[cfg(unix)]
#[test]
fn what_differs_between_this_machine_and_the_judges_is_left_to_the_judge() {
    by_system().smallest(WINDOWS).says("111").says("222").says("the judge decides the condition at lib/src/lib.rs:1");
}

#[cfg(all(unix, target_pointer_width = "64"))]
#[test]
fn what_is_the_same_on_this_machine_and_the_judges_is_decided() {
    let library = r#"#[cfg(target_pointer_width = "32")] pub fn n() -> u8 { 111 }
        #[cfg(target_pointer_width = "64")] pub fn n() -> u8 { 2 }"#;
    printing("n()", library)
        .smallest("--judge codeforces")
        .never_says("111")
        .says("bundled for x86_64-pc-windows-msvc");
}

#[test]
fn a_function_that_only_the_judge_may_call_keeps_its_body() {
    let library = "pub fn n() -> u8 { if cfg!(ONLINE_JUDGE) { theirs() } else { 1 } } fn theirs() -> u8 { 111 }";
    printing("n()", library).smallest("").says("111");
}

#[cfg(unix)]
fn by_separator() -> Project {
    let library = "const IS_WINDOWS: bool = std::path::MAIN_SEPARATOR != '/';
        pub fn n() -> u8 { if IS_WINDOWS { theirs() } else { 1 } } fn theirs() -> u8 { 111 }";
    printing("n()", library)
}

#[cfg(unix)]
#[test]
fn a_function_that_a_constant_of_the_judges_system_may_choose_keeps_its_body() {
    by_separator().smallest(WINDOWS).says("111");
}

#[cfg(target_os = "linux")]
#[test]
fn a_constant_of_this_system_is_guarded() {
    by_separator().smallest("").never_says("111").says("not(target_os = ");
}

#[test]
fn an_unused_module_needs_no_guard_for_sharing_a_name_with_other_code() {
    let library = "pub fn one() -> u8 { 1 }\npub mod raw {\n#[cfg(windows)] pub fn one() {}\n}";
    printing("one()", library).smallest("").never_says("compile_error");
}

#[test]
fn an_unknown_target_is_an_error() {
    by_system().arena("bundle --target windows").exits(2).says("the target `windows`").says("--print target-list");
}

#[cfg(unix)]
mod for_a_windows_judge {
    use crate::common::solution;
    use arena_tests::Output;

    fn bundled(code: &str) -> Output {
        let bundle = solution(code).arena("bundle --judge codeforces --no-check");
        bundle.ok();
        bundle
    }

    #[test]
    fn a_unix_module_is_warned_of_at_its_line() {
        bundled("fn main() {\n    let _: std::os::fd::RawFd = 0;\n}").says("needs Unix").says("src/main.rs:2");
    }

    #[test]
    fn a_function_that_the_judges_c_library_lacks_is_warned_of() {
        bundled("extern \"C\" { fn getchar_unlocked() -> i32; }\nfn main() { unsafe { getchar_unlocked() }; }")
            .says("needs Unix");
    }

    #[test]
    fn a_unix_device_is_warned_of() {
        bundled("fn main() { std::fs::read(\"/dev/stdin\").ok(); }").says("`/dev/stdin` needs Unix");
    }

    #[test]
    fn a_path_to_what_only_unix_has_is_warned_of() {
        bundled("mod fast { #[cfg(unix)] pub fn read() {} }\nfn main() { fast::read() }")
            .says("`fast::read` needs Unix");
    }

    #[test]
    fn a_call_of_what_only_unix_has_is_warned_of() {
        bundled("#[cfg(unix)] fn read() {}\nfn main() { read() }").says("`read` needs Unix");
    }

    #[test]
    fn unix_code_under_a_condition_is_not_warned_of() {
        let code = "#[cfg(unix)] use std::os::fd::RawFd;
            #[cfg(unix)] fn read() {}
            fn main() { #[cfg(unix)] { let _: RawFd = 0; read() } }";
        bundled(code).never_says("needs Unix");
    }

    #[test]
    fn a_condition_that_comes_out_otherwise_on_the_judge_is_noted() {
        bundled("fn main() {\n    if cfg!(windows) { println!() }\n}")
            .says("src/main.rs:2 comes out otherwise on Windows");
    }

    #[test]
    fn a_condition_that_comes_out_alike_is_not_noted() {
        bundled("#[cfg(not(target_os = \"haiku\"))] fn main() {}").never_says("comes out otherwise");
    }

    #[test]
    fn a_device_that_is_chosen_by_the_system_is_not_warned_of() {
        bundled("fn main() { std::fs::read(if cfg!(unix) { \"/dev/null\" } else { \"NUL\" }).ok(); }")
            .never_says("needs Unix");
    }

    #[test]
    fn unused_unix_code_is_not_warned_of() {
        bundled("fn spare(_: std::os::fd::RawFd) {}\nfn main() {}").never_says("needs Unix");
    }
}

#[cfg(windows)]
mod for_a_linux_judge {
    use crate::common::solution;

    #[test]
    fn a_windows_module_is_warned_of() {
        let project = solution("fn main() { let _: Option<std::os::windows::io::RawHandle> = None; }");
        project.arena("bundle --no-check").ok().says("needs Windows, and the judge runs Linux");
    }

    #[test]
    fn the_smallest_keeps_the_judges_code() {
        super::by_system().smallest("").says("222");
    }
}
