use super::{Namespace, NodeId, NodeKind, ResolvedProgram};
use crate::rust::context::BINARY;
use crate::rust::expand::repair::Repairs;
use crate::rust::syntax::lex::code;
use crate::rust::syntax::use_tree::SimplePath;
use crate::rust::testing::{with_expanded, with_expander};

fn place_of(program: &ResolvedProgram<'_>, node: NodeId) -> String {
    format!("{}:{}", program.graph.crates[node.krate].name, program.nodes[node].at().line)
}

/// Resolves `path` as a value at the binary's root, and returns the `crate:line` of each definition that it can mean.
fn meanings(crates: &[(&str, &str)], path: &str) -> Vec<String> {
    with_expanded(crates, |expanded| {
        let (program, root) = (expanded.program, expanded.program.crates[BINARY].root.unwrap());
        let path = SimplePath::of(&code(path, expanded.sources.get(BINARY).root.at));
        program.resolve_path(root, &path, Namespace::Value).nodes().map(|node| place_of(program, node)).collect()
    })
}

fn meanings_in(code: &str, path: &str) -> Vec<String> {
    meanings(&[("main", code)], path)
}

/// Returns, for each macro call in `code`, the `crate:line` of the definition that it resolves to.
fn callees(code: &str) -> Vec<String> {
    with_expanded(&[("main", code)], |expanded| {
        let calls = expanded.program.nodes.values().filter_map(|node| node.call());
        calls
            .flat_map(|call| expanded.program.macros_in(&call.callee))
            .map(|(node, _)| place_of(expanded.program, node))
            .collect()
    })
}

#[test]
fn a_path_leads_through_renamed_imports_into_another_crate() {
    let crates = [
        ("main", "use lib::outer as renamed;"),
        ("lib", "mod inner {\npub fn f() {} }\npub mod outer { pub use crate::inner::f as g; }"),
    ];
    assert_eq!(meanings(&crates, "renamed::g"), ["lib:2"]);
}

#[test]
fn an_item_hides_a_glob() {
    assert_eq!(meanings_in("mod a { pub fn f() {} } use a::*;\nfn f() {}", "f"), ["main:2"]);
}

#[test]
fn an_item_under_an_open_condition_does_not_hide_a_glob() {
    assert_eq!(meanings_in("mod a { pub fn f() {} } use a::*;\n#[cfg(windows)] fn f() {}", "f"), ["main:2", "main:1"]);
}

#[test]
fn a_glob_brings_only_what_is_visible() {
    assert_eq!(meanings_in("mod a { fn f() {} } use a::*;\nmod b { pub fn f() {} } use b::*;", "f"), ["main:2"]);
}

#[test]
fn globs_may_go_in_a_circle() {
    assert_eq!(
        meanings_in("mod a { pub use crate::b::*; }\nmod b { pub use crate::a::*; pub fn f() {} } use a::*;", "f"),
        ["main:2"]
    );
}

fn many_globs_and_a_nested_one() -> String {
    let many: String =
        (0..20).map(|n| format!("mod m{n} {{ use crate::*; pub fn f{n}() {{}} }} use m{n}::*;\n")).collect();
    many + "mod far { pub fn g() {} } mod near { pub use crate::far::*; } use near::*;"
}

#[test]
fn among_many_globs_a_name_is_found_through_one() {
    assert_eq!(meanings_in(&many_globs_and_a_nested_one(), "f6"), ["main:7"]);
}

#[test]
fn among_many_globs_a_name_is_found_through_two() {
    assert_eq!(meanings_in(&many_globs_and_a_nested_one(), "g"), ["main:21"]);
}

#[test]
fn a_type_does_not_hide_a_function() {
    assert_eq!(meanings_in("mod a { pub fn f() {} } use a::*;\nstruct f {}", "f"), ["main:1"]);
}

#[test]
fn an_item_that_a_macro_defines_is_found() {
    assert_eq!(meanings_in("macro_rules! m { ($name:ident) => {\nfn $name() {} } }\nm!(f);", "f"), ["main:2"]);
}

#[test]
fn among_many_globs_a_variant_is_found_behind_its_module() {
    let module = |n| {
        format!("mod m{n} {{ pub use crate::*; pub enum E{n} {{ A{n} }} pub use self::E{n}::*; }} pub use m{n}::*;\n")
    };
    assert_eq!(meanings_in(&(0..20).map(module).collect::<String>(), "m3::A6"), ["main:7"]);
}

#[test]
fn among_many_globs_a_name_is_found_at_the_end_of_a_long_chain() {
    let near: String = (0..20).map(|n| format!("mod m{n} {{}} use m{n}::*; ")).collect();
    let chain: String = (0..100).map(|n| format!("mod c{n} {{ pub use crate::c{}::*; }} ", n + 1)).collect();
    assert_eq!(meanings_in(&format!("{near} {chain} use c0::*;\nmod c100 {{ pub fn f() {{}} }}"), "f"), ["main:2"]);
}

#[test]
fn a_call_takes_the_latest_definition_before_it() {
    let code = "macro_rules! m { () => {} }\nm!();\nmacro_rules! m { () => {} }\nm!();\nmacro_rules! m { () => {} }";
    assert_eq!(callees(code), ["main:1", "main:3"]);
}

#[test]
fn a_macro_leaves_its_module_only_with_macro_use() {
    let code = "#[macro_use] mod a { macro_rules! m { () => {} } }\nmod b { macro_rules! m { () => {} } }\nm!();";
    assert_eq!(callees(code), ["main:1"]);
}

#[test]
fn a_repair_resolves_again_only_its_crate_and_those_that_depend_on_it() {
    let crates = [("main", "use a::f;"), ("a", "pub use b::f;"), ("b", "pub fn f() {}\nmacro_rules! m { () => {} }")];
    with_expander(&crates, |expander| {
        // Resolving a crate again gives its root module new token ids, so an unchanged id shows that it was skipped.
        let roots = |program: &ResolvedProgram<'_>| -> Vec<_> {
            let roots = program.nodes.values().filter(|node| matches!(node.what, NodeKind::Module(_)));
            roots.map(|node| node.anchor().id).collect()
        };
        let (before, mut repairs) = (roots(expander.expanded().program), Repairs::default());
        let middle = expander.expanded().sources.get(BINARY + 1);
        repairs.of(middle.id).insert(middle.root.id, code("fn g() {}", middle.root.at));
        expander.apply(repairs).unwrap();
        expander.resolve().unwrap();
        let is_kept: Vec<bool> =
            before.iter().zip(roots(expander.expanded().program)).map(|(old, new)| *old == new).collect();
        assert_eq!(is_kept, [true, false, false]);
    });
}
