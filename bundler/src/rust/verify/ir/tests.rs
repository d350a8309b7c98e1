//! Tests the comparison on pairs of small LLVM modules that differ in one way.

use super::{Image, Module, NotUnderstood, Sharing, Strictness, compare, symbol};
use crate::rust::verify::BUNDLE_FILE;

/// Returns whether two modules are the same program. Each text is the body of `main`, then `---`, then any other
/// definitions. ` / ` stands for a line break.
fn are_same(ours: &str, theirs: &str) -> Result<bool, NotUnderstood> {
    are_same_at(Strictness::Exact, ours, theirs)
}

fn are_same_at(strictness: Strictness, ours: &str, theirs: &str) -> Result<bool, NotUnderstood> {
    let module = |text: &str| {
        let (body, rest) = text.split_once("---").unwrap_or((text, ""));
        let line = |line: &str| format!("{}{}\n", if line.ends_with(':') { "" } else { "  " }, line.trim());
        let body: String = body.split(" / ").map(line).collect();
        format!("{}\ndefine i32 @main(i32 %n) {{\nstart:\n{body}}}\n", rest.trim().replace(" / ", "\n"))
    };
    let (ours, theirs) = (module(ours), module(theirs));
    let image = |text| Ok(Image::new("main", vec![Module::read(text, Sharing::Own)?], "".as_ref(), []));
    Ok(compare(&image(&ours)?, &image(&theirs)?, strictness)?.is_empty())
}

#[test]
fn the_names_of_locals_do_not_count() {
    assert_eq!(are_same("%a = add i32 %n, 1 / ret i32 %a", "%b = add i32 %n, 1 / ret i32 %b"), Ok(true));
}

#[test]
fn which_local_is_used_counts() {
    let with = |used: &str| format!("%a = call i32 @f() / %b = call i32 @f() / ret i32 {used}");
    assert_eq!(are_same(&with("%a"), &with("%b")), Ok(false));
}

#[test]
fn two_slots_are_not_one() {
    let with = |read: &str| {
        format!("%a = alloca i32 / %b = alloca i32 / call void @f(ptr %a) / call void @f(ptr {read}) / ret i32 0")
    };
    assert_eq!(are_same(&with("%b"), &with("%a")), Ok(false));
}

#[test]
fn the_size_of_a_slot_counts() {
    let with = |size: u8| format!("%a = alloca [{size} x i8] / call void @f(ptr %a) / ret i32 0");
    assert_eq!(are_same(&with(4), &with(8)), Ok(false));
}

#[test]
fn the_order_of_blocks_and_empty_ones_do_not_count() {
    let ours = "br i1 true, label %x, label %y / x: / ret i32 1 / y: / ret i32 2";
    let theirs = "br i1 true, label %via, label %y / y: / ret i32 2 / via: / br label %x / x: / ret i32 1";
    assert_eq!(are_same(ours, theirs), Ok(true));
}

#[test]
fn the_order_of_a_branchs_targets_counts() {
    let with = |ways: &str| format!("br i1 true, {ways} / x: / ret i32 1 / y: / ret i32 2");
    assert_eq!(are_same(&with("label %x, label %y"), &with("label %y, label %x")), Ok(false));
}

#[test]
fn which_predecessor_gives_a_phi_which_value_counts() {
    let with = |x: u8, y: u8| {
        format!(
            "br i1 true, label %x, label %y / x: / br label %z / y: / br label %z / \
             z: / %v = phi i32 [ {x}, %x ], [ {y}, %y ] / ret i32 %v"
        )
    };
    assert_eq!([are_same(&with(1, 2), &with(1, 2)), are_same(&with(1, 2), &with(2, 1))], [Ok(true), Ok(false)]);
}

#[test]
fn an_endless_loop_is_not_a_return() {
    assert_eq!(are_same("br label %x / x: / br label %x", "ret i32 0"), Ok(false));
}

#[test]
fn a_store_that_a_call_may_read_counts() {
    let with = |value: u8| {
        format!(
            "%a = alloca [8 x i8] / %b = getelementptr i8, ptr %a, i64 4 / store i8 {value}, ptr %b, align 1 / \
             call void @f(ptr %a) / ret i32 0"
        )
    };
    assert_eq!(are_same(&with(1), &with(2)), Ok(false));
}

#[test]
fn a_volatile_store_counts_although_nothing_reads_it() {
    let with = |value: u8| format!("%a = alloca i8 / store volatile i8 {value}, ptr %a, align 1 / ret i32 0");
    assert_eq!(are_same(&with(1), &with(2)), Ok(false));
}

fn loading_struct(name: &str, field: &str) -> String {
    format!("%v = load {name}, ptr null / call void @f({name} %v) / ret i32 0 --- {name} = type {{ {field} }}")
}

#[test]
fn the_name_of_a_struct_type_does_not_count() {
    assert_eq!(are_same(&loading_struct("%A", "i8"), &loading_struct("%B", "i8")), Ok(true));
}

#[test]
fn the_fields_of_a_struct_type_count() {
    assert_eq!(are_same(&loading_struct("%A", "i8"), &loading_struct("%A", "i16")), Ok(false));
}

#[test]
fn a_semicolon_in_a_string_starts_no_comment() {
    let with = |text: &str| {
        format!("call void @f(ptr @s) / ret i32 0 --- @s = private unnamed_addr constant [3 x i8] c\"{text}\"")
    };
    assert_eq!(are_same(&with("a;b"), &with("a;c")), Ok(false));
}

#[test]
fn an_unknown_instruction_is_compared_word_for_word() {
    assert_eq!(are_same("frobnicate i32 1 / ret i32 0", "frobnicate i32 2 / ret i32 0"), Ok(false));
}

#[test]
fn an_unknown_line_is_not_taken_for_equal() {
    assert!(are_same("ret i32 0 --- novelty 1", "ret i32 0 --- novelty 1").is_err());
}

#[test]
fn metadata_as_an_argument_is_not_taken_for_equal() {
    assert!(are_same("call void @f(metadata !1) / ret i32 0", "call void @f(metadata !1) / ret i32 0").is_err());
}

#[test]
fn an_instance_is_the_same_whichever_crate_made_it() {
    assert!(symbol::is_same_instance("@_RINvCs1_4core4swaphECs2_1a", "@_RINvCs1_4core4swaphECs3_1b"));
}

#[test]
fn items_that_print_alike_are_told_apart() {
    assert!(!symbol::is_same_instance("@_RNvNvCs1_4core5outer5inner", "@_RNvNvCs1_4core5outers_5inner"));
}

const DROP_OF_BYTES: &str = "_RNvXs_NtC5alloc3vecINtNtC5alloc3vec3VechENtNtNtC4core3ops4drop4Drop4drop";

fn calling(symbol: &str) -> String {
    format!("call void @\"{symbol}\"() / ret i32 0")
}

fn legacy_drop_of(owner: &str) -> String {
    let header = format!("_$LT${owner}$LT$T$C$A$GT$$u20$as$u20$core..ops..drop..Drop$GT$");
    format!("_ZN{}{header}4drop17h0123456789abcdefE", header.len())
}

#[test]
fn an_instance_whose_name_lacks_its_types_is_in_doubt() {
    assert!(are_same(&calling(DROP_OF_BYTES), &calling(&legacy_drop_of("alloc..vec..Vec"))).is_err());
}

#[test]
fn a_legacy_symbol_of_another_function_differs() {
    assert_eq!(are_same(&calling(DROP_OF_BYTES), &calling(&legacy_drop_of("alloc..rc..Rc"))), Ok(false));
}

/// Compares two programs that each pass their own file's name to `printer`, a function of `std::io::stdio`.
fn are_same_printing_file_name(printer: &str) -> Result<bool, NotUnderstood> {
    let printing = |file: &str| {
        format!(
            "call void @_ZN3std2io5stdio{}{printer}17h0123456789abcdefE(ptr @pieces) / ret i32 0 --- \
             @pieces = private unnamed_addr constant <{{ ptr }}> <{{ ptr @text }}> / \
             @text = private unnamed_addr constant [{} x i8] c\"{file}\"",
            printer.len(),
            file.len()
        )
    };
    are_same(&printing("main.rs"), &printing(BUNDLE_FILE))
}

#[test]
fn the_file_name_in_a_message_to_stderr_does_not_count() {
    assert_eq!(are_same_printing_file_name("_eprint"), Ok(true));
}

#[test]
fn the_file_name_in_a_message_to_stdout_counts() {
    assert_eq!(are_same_printing_file_name("_print"), Ok(false));
}

#[test]
fn a_librarys_import_pointer_for_windows_does_not_count() {
    assert_eq!(are_same(r#"ret i32 0 --- @"\01__imp__RNvC3lib1N" = global ptr @_RNvC3lib1N"#, "ret i32 0"), Ok(true));
}

/// Returns the IR of a call whose clean-up is two MSVC funclets, the first of which runs the instructions in `work`.
fn with_funclets(work: &str) -> String {
    format!(
        "invoke void @f() to label %done unwind label %first / done: / ret i32 0 / \
        first: / %a = cleanuppad within none [] / {work}cleanupret from %a unwind label %second / \
        second: / %b = cleanuppad within none [] / cleanupret from %b unwind to caller"
    )
}

#[test]
fn funclets_that_only_pass_a_panic_on_do_not_count() {
    assert_eq!(are_same_at(Strictness::FreesMayMove, &with_funclets(""), "call void @f() / ret i32 0"), Ok(true));
}

#[test]
fn a_call_in_a_funclet_counts() {
    let with_call = with_funclets("call void @g() [ \"funclet\"(token %a) ] / ");
    assert_eq!(are_same_at(Strictness::FreesMayMove, &with_call, &with_funclets("")), Ok(false));
}

#[test]
fn printing_a_hooks_info_is_known_by_its_legacy_name_too() {
    let name = "@\"_ZN64_$LT$std..panic..PanicHookInfo$u20$as$u20$core..fmt..Display$GT$3fmt17h0123456789abcdefE\"";
    let body = format!("call void {name}() / ret i32 0 --- declare void {name}()");
    assert_eq!(are_same(&body, &body), Ok(false));
}
