use super::Liveness;
use crate::rust::expand::resolve::ResolvedProgram;
use crate::rust::testing::with_expanded;

/// Returns the numbers of the lines of `code` that have an item or an import which `shake` finds unused.
fn removed_by(shake: fn(&ResolvedProgram<'_>) -> Liveness, code: &str) -> Vec<u32> {
    with_expanded(&[("main", code)], |expanded| {
        let live = shake(expanded.program);
        let mut lines: Vec<u32> =
            expanded.program.nodes.iter().filter(|(id, _)| !live.has(*id)).map(|(_, node)| node.at().line).collect();
        lines.sort_unstable();
        lines.dedup();
        lines
    })
}

fn removed(code: &str) -> Vec<u32> {
    removed_by(|program| Liveness::of(program, &[], None), code)
}

#[test]
fn functions_that_only_call_each_other_go() {
    assert_eq!(removed("fn main() { a() }\nfn a() {}\nfn b() { c() }\nfn c() { b() }"), [3, 4]);
}

#[test]
fn a_method_stays_by_its_name_and_number_of_arguments() {
    let code =
        "struct A; struct B; fn main() { (A, B).0.f(1) }\nimpl A { fn f(&self, _: u8) {} }\nimpl B { fn f(&self) {} }";
    assert_eq!(removed(code), [3]);
}

#[test]
fn an_impl_needs_both_its_trait_and_its_type() {
    let code = "trait T { fn f(&self); } struct A; fn main() { A.f() }\nimpl T for A { fn f(&self) {} }\n\
        struct B; impl T for B { fn f(&self) {} }\ntrait U {} impl U for A {}";
    assert_eq!(removed(code), [3, 4]);
}

#[test]
fn a_drop_stays_with_its_type() {
    assert_eq!(removed("struct A; fn main() { A; }\nimpl Drop for A { fn drop(&mut self) {} }"), [0; 0]);
}

#[test]
fn an_operator_that_is_never_written_goes() {
    let code = "struct A; fn main() { A % A; }\nimpl std::ops::Rem for A { type Output = (); fn rem(self, _: A) {} }\n\
        impl std::ops::Div for A { type Output = (); fn div(self, _: A) {} }";
    assert_eq!(removed(code), [3]);
}

#[test]
fn an_import_stays_for_its_traits_method() {
    let code = "mod a { pub trait T { fn f(&self) {} } impl T for u8 {} }\nuse a::T as _;\nuse std::ops::Neg;\n\
        fn main() { 1u8.f() }";
    assert_eq!(removed(code), [3]);
}

#[test]
fn an_anonymous_import_does_not_hide_one_that_a_glob_brings() {
    let code = "mod a { pub trait T { fn f(&self) {} } impl T for u8 {} }\n\
        mod b { pub trait T { fn g(&self) {} } impl T for u8 {} }\n\
        mod c { pub use crate::b::T as _; }\nuse c::*;\nuse a::T as _;\nfn main() { 1u8.f(); 1u8.g() }";
    assert_eq!(removed(code), [0; 0]);
}

#[test]
fn an_item_in_a_macro_stays_in_every_expansion_or_in_none() {
    let code = "macro_rules! m { ($t:ident) => { struct $t; impl $t {\nfn f() {}\nfn g() {}\n} } }\nm!(A); m!(B);\n\
        fn main() { A::f(); B; }";
    assert_eq!(removed(code), [3]);
}

#[test]
fn what_the_linker_uses_stays() {
    assert_eq!(removed("fn main() {}\n#[no_mangle] fn hook() { helper() }\nfn helper() {}"), [0; 0]);
}

#[test]
fn caution_keeps_every_impl_of_a_used_trait_and_no_other_code() {
    let code = "trait T { fn f(&self) {} } impl T for u8 {} fn main() { 1u8.f() }\nstruct B; impl T for Vec<B> {}\n\
        fn other() {}";
    assert_eq!(
        (removed(code), removed_by(|program| Liveness::cautious(program, &[], None), code)),
        (vec![2, 3], vec![3])
    );
}

#[test]
fn a_constant_that_only_the_pattern_of_a_let_else_names_stays() {
    let code = "fn main() { let a: u8 = 1 else { return }; let &b: &u8 = &1 else { return }; }\n\
        const a: u8 = 0;\nconst b: u8 = 0;";
    assert_eq!(removed(code), [0; 0]);
}

#[test]
fn a_function_with_the_name_of_a_typed_variable_goes() {
    assert_eq!(removed("fn main() { let a: u8 = if true { 1 } else { 2 }; }\nfn a() {}"), [2]);
}
