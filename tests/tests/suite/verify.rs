//! Tests of `verify` on files that are the project's program, and on files that only look like it.

use arena_tests::{Output, Project};

use crate::common::arena_with;

/// Bundles the fixture, replaces `old` with `new` in the bundle, and runs `verify` on the result.
#[track_caller]
fn after_edit(fixture: &str, old: &str, new: &str) -> Output {
    let project = Project::new(fixture);
    project.arena("bundle --no-check -o submit.rs").ok();
    project.replace("submit.rs", old, new);
    project.arena("verify submit.rs")
}

const SUMS: &str = r#"
//- crate main 2021 lib
fn main() {
    println!("{}", lib::total(&[1, 2, 3]));
}
//- crate lib 2021
pub fn total(numbers: &[u32]) -> u32 {
    let mut sum = 0;
    for number in numbers {
        sum += number * 7;
    }
    sum
}
"#;

#[test]
fn new_names_and_comments_make_no_difference() {
    let verdict = after_edit(SUMS, "total", "/* mine */ added_up");
    assert_eq!(verdict.ok().stdout, "submit.rs is the same program as `cargo run --release`\n");
}

#[test]
fn a_changed_number_is_shown_at_the_users_line() {
    after_edit(SUMS, "* 7", "* 8")
        .exits(1)
        .says("in `lib::total`")
        .says("lib/src/lib.rs:4")
        .says("compare it with submit.rs:");
}

#[test]
fn a_changed_constant_is_blamed_on_the_function_that_uses_it() {
    after_edit(SUMS, "[1, 2, 3]", "[1, 2, 4]").exits(1).says("in `main::main`").says("src/main.rs:2");
}

#[test]
fn a_file_that_does_not_compile_cannot_be_judged() {
    after_edit(SUMS, "* 7", "* seven").exits(2).says("cannot find value `seven`").says("--> submit.rs:");
}

#[test]
fn a_project_that_does_not_compile_cannot_be_judged() {
    let project = Project::new(SUMS);
    project.arena("bundle -o submit.rs").ok();
    project.replace("lib/src/lib.rs", "* 7", "* seven");
    project.arena("verify submit.rs").exits(2).says("Cargo cannot build `lib`").says("it is not known whether");
}

#[test]
fn a_file_as_windows_saves_it_is_the_same() {
    let project = Project::new(SUMS);
    project.write("submit.rs", &format!("\u{feff}{}", project.arena("bundle").ok().stdout.replace('\n', "\r\n")));
    project.arena("verify submit.rs").ok();
}

#[test]
fn a_source_that_an_older_file_replaces_is_built_again() {
    let project = Project::new(SUMS);
    project.write("older.rs", &project.read("lib/src/lib.rs").replace("* 7", "* 9"));
    project.arena("bundle -o submit.rs").ok();
    std::fs::rename(project.path("older.rs"), project.path("lib/src/lib.rs")).unwrap();
    project.arena("verify submit.rs").exits(1);
}

#[test]
fn two_statics_are_not_one() {
    let fixture = "//- crate main 2021\nuse std::sync::atomic::{AtomicU8, Ordering::SeqCst};\n\
        static A: AtomicU8 = AtomicU8::new(0);\nstatic B: AtomicU8 = AtomicU8::new(0);\n\
        fn main() { A.store(1, SeqCst); println!(\"{}\", B.load(SeqCst)); }\n";
    after_edit(fixture, "B.load", "A.load").exits(1);
}

#[test]
fn a_tuple_that_looks_like_a_panics_location_is_compared() {
    let fixture = "//- crate main 2021\nfn main() { println!(\"{:?}\", &(\"main.rs\", 1u32, 2u32)); }\n";
    after_edit(fixture, "2u32", "3u32").exits(1);
}

const SHAPES: &str = r#"
//- crate main 2021 lib
use std::any::Any;
fn main() {
    let boxed: Box<dyn Any> = Box::new(lib::Square);
    println!("{} {} {}", boxed.is::<lib::Square>(), boxed.is::<lib::Circle>(), boxed.is::<u8>());
}
//- crate lib 2021
pub struct Square;
pub struct Circle;
"#;

#[test]
fn the_ids_of_types_may_change() {
    after_edit(SHAPES, "Circle", "Round").ok();
}

#[test]
fn two_types_of_one_shape_are_told_apart() {
    after_edit(SHAPES, "new(lib::Square)", "new(lib::Circle)").exits(1);
}

#[test]
fn the_id_of_a_standard_type_may_not_change() {
    after_edit(SHAPES, "is::<u8>", "is::<i8>").exits(1);
}

const ALLOCATOR: &str = r#"
use std::alloc::{GlobalAlloc, Layout, System};
struct Own;
unsafe impl GlobalAlloc for Own {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 { System.alloc(layout) }
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) { System.dealloc(pointer, layout) }
}
#[global_allocator]
static OWN: Own = Own;
"#;

#[test]
fn an_allocator_that_nothing_calls_is_part_of_the_program() {
    let fixture = format!("//- crate main 2021 lib\nuse lib as _;\nfn main() {{}}\n//- crate lib 2021\n{ALLOCATOR}");
    let project = Project::new(&fixture);
    project.write("submit.rs", "fn main() {}");
    project.arena("verify submit.rs").exits(1).says("only one of the two programs has it");
}

#[test]
fn the_allocator_of_a_crate_that_is_not_linked_is_no_part_of_the_program() {
    let project = Project::new(&format!("//- crate main 2021 lib\nfn main() {{}}\n//- crate lib 2021\n{ALLOCATOR}"));
    project.write("submit.rs", "fn main() {}");
    project.arena("verify submit.rs").ok();
}

#[test]
fn assembly_that_differs_is_not_taken_for_equal() {
    let fixture = "//- crate main 2021\nstd::arch::global_asm!(\"/* one */\");\nfn main() {}\n";
    after_edit(fixture, "/* one */", "/* two */").exits(2).says("assembly");
}

const OLD_CLOSURE: &str = r#"
//- crate main 2021 lib
fn main() { println!("{}", lib::pick(lib::Pair { a: 1, b: 2 }, 5)); }
//- crate lib 2018
pub struct Pair { pub a: u32, pub b: u32 }
pub fn pick(pair: Pair, limit: u32) -> u32 {
    if limit == 0 { panic!("no limit") }
    (0..limit).map(|n| n * pair.a + pair.b).sum()
}
"#;

#[test]
fn the_closures_and_panics_of_2018_are_the_same_in_2021() {
    after_edit(OLD_CLOSURE, "pick", "choose").ok();
}

#[test]
fn another_field_does_not_hide_behind_a_closures_captures() {
    after_edit(OLD_CLOSURE, "n * pair.a + pair.b", "n * pair.b + pair.a").exits(1).says("lib/src/lib.rs:4");
}

#[test]
fn another_message_does_not_hide_behind_a_panics_form() {
    after_edit(OLD_CLOSURE, "no limit", "no bound").exits(1).says("lib/src/lib.rs:3");
}

const MOVED_FREE: &str = r#"
//- crate main 2024 lib
fn main() { println!("{}", lib::joined(3)); }
//- crate lib 2021
pub fn joined(count: u32) -> String {
    let numbers: Vec<u32> = (0..count).collect();
    numbers.iter().map(|n| n.to_string()).collect::<Vec<_>>().join(" ")
}
"#;

#[test]
fn memory_that_is_freed_earlier_in_2024_makes_no_difference() {
    after_edit(MOVED_FREE, "joined", "listed").ok();
}

#[test]
fn a_constant_does_not_hide_behind_a_moved_free() {
    after_edit(MOVED_FREE, "\" \"", "\",\"").exits(1).says("lib/src/lib.rs:3");
}

#[test]
fn a_callee_does_not_hide_behind_a_moved_free() {
    after_edit(MOVED_FREE, "n.to_string()", "(n + 1).to_string()").exits(1);
}

#[test]
fn the_text_of_an_assertion_counts_when_the_program_reads_it() {
    let fixture = r#"
//- crate main 2021
fn main() {
    let limit = 1;
    let panic = std::panic::catch_unwind(|| assert!(limit > 2)).unwrap_err();
    println!("{:?}", panic.downcast_ref::<&str>());
}
"#;
    after_edit(fixture, "limit", "bound").exits(1);
}

#[test]
fn a_flag_of_the_users_rustflags_is_part_of_cargos_program() {
    let project = Project::new("//- crate main 2021\nfn main() { println!(\"{}\", cfg!(local)); }\n");
    project.arena("bundle -o submit.rs").ok();
    arena_with(&project, "verify submit.rs", "RUSTFLAGS", "--cfg local").exits(1);
}

#[test]
fn the_edition_is_the_judges() {
    let project = Project::new("//- crate main 2021\nfn main() { let gen = 1; println!(\"{gen}\"); }\n");
    project.write("submit.rs", &project.read("src/main.rs"));
    project.arena("verify submit.rs").ok();
    project.arena("verify submit.rs --judge atcoder").exits(2).says("does not compile in edition 2024");
}
