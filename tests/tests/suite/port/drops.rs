//! Tests that the translation calls a hand-written `Drop`, `Clone` or `Hash` exactly when Rust does.

use arena_tests::Project;

use super::strict_gxx;

/// Checks `body` with a type `Noisy` in scope, which prints when it is cloned and when it is dropped.
#[track_caller]
fn check(body: &str) {
    super::check(&format!(
        r#"
        #[derive(Debug)]
        struct Noisy(u32);
        impl Drop for Noisy {{ fn drop(&mut self) {{ print!("-{{}} ", self.0) }} }}
        impl Clone for Noisy {{ fn clone(&self) -> Self {{ print!("+{{}} ", self.0); Noisy(self.0 + 100) }} }}
        {body}
        "#
    ));
}

#[test]
fn variables_end_in_reverse_order() {
    check(
        "
        let a = Noisy(1); { let b = Noisy(2); let c = Noisy(3); } let a = Noisy(4); show!(0);
        ",
    );
}

#[test]
fn fields_and_elements_end_in_order() {
    check(
        r#"
        struct Pair { a: Noisy, b: Vec<Noisy> }
        impl Drop for Pair { fn drop(&mut self) { show!("pair") } }
        let it = (Pair { b: vec![Noisy(1), Noisy(2)], a: Noisy(3) }, [Noisy(4), Noisy(5)], Some(Box::new(Noisy(6))));
        "#,
    );
}

#[test]
fn a_value_that_may_have_moved_ends_once() {
    check(
        r#"
        for i in 0..3 { let a = Noisy(i); if i == 1 { drop(a); show!("moved"); } show!(i); }
        "#,
    );
}

#[test]
fn what_a_partial_move_leaves_ends_with_its_variable() {
    check(
        "
        let pair = (Noisy(1), Noisy(2)); { let (first, _) = pair; } show!(0);
        ",
    );
}

#[test]
fn an_assignment_ends_the_old_value_after_it_makes_the_new() {
    check(
        "
        let mut a = Noisy(1); a = a.clone();
        let mut list = vec![Noisy(2)]; list[0] = Noisy(3);
        let late; show!(0); late = Noisy(4);
        ",
    );
}

#[test]
fn a_temporary_ends_with_its_statement() {
    check(
        "
        show!(Noisy(1).0 + Noisy(2).0); let _ = Noisy(3); Noisy(4); let kept = &Noisy(5); show!(kept);
        ",
    );
}

#[test]
fn a_conditions_temporary_ends_before_its_branch() {
    check(
        "
        if Noisy(1).0 == 1 { show!(0) } match Noisy(2).0 { 2 => show!(1), _ => {} }
        ",
    );
}

#[test]
fn a_jump_ends_the_scopes_that_it_leaves() {
    check(
        "
        fn find(limit: u32) -> Option<u32> {
            let outer = Noisy(9);
            for i in 0..4 { let a = Noisy(i); if i == 0 { continue; } limit.checked_sub(i)?; if i == 2 { break; } }
            Some(outer.0)
        }
        show!(find(0), find(5));
        ",
    );
}

#[test]
fn parameters_end_after_the_functions_variables() {
    check(
        "
        fn take(a: Noisy, _: Noisy, (b, _): (Noisy, Noisy)) { let c = Noisy(0); }
        take(Noisy(1), Noisy(2), (Noisy(3), Noisy(4))); show!(0);
        ",
    );
}

#[test]
fn a_loop_that_is_left_ends_the_items_that_remain() {
    check(
        "
        for it in vec![Noisy(1), Noisy(2), Noisy(3)] { if it.0 == 2 { break; } } show!(0);
        ",
    );
}

#[test]
fn a_vector_ends_what_it_takes_out() {
    check(
        "
        let mut list: Vec<Noisy> = (0..8).map(Noisy).collect();
        list.pop(); list.remove(0); list.swap(0, 1); list.truncate(4); list.retain(|it| it.0 != 1); show!(list);
        list.clear(); show!(0);
        ",
    );
}

#[test]
fn a_value_that_is_forgotten_never_ends() {
    check(
        "
        std::mem::forget(Noisy(1)); let it = std::mem::ManuallyDrop::new(Noisy(2)); show!(it.0);
        ",
    );
}

#[test]
fn replace_and_take_hand_the_old_value_over() {
    check(
        "
        let mut slot = Some(Noisy(1));
        let old = std::mem::replace(&mut slot, Some(Noisy(2))); slot.take(); show!(old);
        ",
    );
}

#[test]
fn a_recursive_type_ends_from_its_root() {
    check(
        "
        enum Tree { Leaf(Noisy), Fork(Box<Tree>, Noisy, Box<Tree>) }
        let leaf = |n| Box::new(Tree::Leaf(Noisy(n)));
        let tree = Tree::Fork(leaf(1), Noisy(2), Box::new(Tree::Fork(leaf(3), Noisy(4), leaf(5)))); show!(0);
        ",
    );
}

#[test]
fn the_last_owner_ends_a_shared_value() {
    check(
        "
        use std::rc::Rc;
        let a = Rc::new(Noisy(1)); let list = vec![a.clone(), a.clone()]; drop(a); show!(0); drop(list); show!(1);
        ",
    );
}

#[test]
fn a_guard_writes_through_its_reference_when_it_ends() {
    check(
        "
        struct Bump<'a>(&'a mut u32);
        impl Drop for Bump<'_> { fn drop(&mut self) { *self.0 += 1 } }
        let mut count = 0; { let _guard = Bump(&mut count); } show!(count);
        ",
    );
}

#[test]
fn a_clone_is_called_for_each_part() {
    check(
        "
        #[derive(Clone, Debug)]
        struct Holder { a: Noisy, b: Option<Box<Noisy>>, c: Vec<Noisy> }
        let it = Holder { a: Noisy(1), b: Some(Box::new(Noisy(2))), c: vec![Noisy(3); 3] }; show!(it.clone());
        ",
    );
}

#[test]
fn a_table_uses_a_hand_written_hash() {
    check(
        "
        struct Key(u32, u32);
        impl PartialEq for Key { fn eq(&self, other: &Key) -> bool { self.0 == other.0 } }
        impl Eq for Key {}
        impl std::hash::Hash for Key { fn hash<H: std::hash::Hasher>(&self, state: &mut H) { self.0.hash(state) } }
        let keys: HashSet<Key> = (0..50).map(|i| Key(i % 5, i)).collect();
        show!(keys.len(), keys.get(&Key(3, 99)).map(|key| key.1));
        ",
    );
}

#[test]
fn a_clone_beside_a_copy_with_bounds_is_called() {
    check(
        "
        struct One<T>(T);
        impl<T: Copy> Copy for One<T> {}
        impl<T: Clone> Clone for One<T> { fn clone(&self) -> Self { show!(1); One(self.0.clone()) } }
        show!(vec![One(String::new()); 2].len());
        ",
    );
}

#[test]
fn an_early_exit_ends_an_operand_before_a_temporary() {
    check(
        "
        impl Noisy { fn nothing(&self) -> Option<u8> { None } }
        (|| Some((Noisy(1), Noisy(2).0, Noisy(3), Noisy(4).nothing()?)))(); show!(0);
        ",
    );
}

#[test]
fn an_operand_ends_first_across_a_block_with_a_variable() {
    check(
        "
        impl Noisy { fn nothing(&self) -> Option<u8> { None } }
        (|| Some((Noisy(1), { let mut n = 2; n += 1; n }, Noisy(4).nothing()?)))(); show!(0);
        ",
    );
}

#[test]
fn an_operand_ends_first_across_the_temporary_of_a_condition() {
    check(
        "
        impl Noisy { fn nothing(&self) -> Option<u8> { None } }
        (|| Some((Noisy(1), if Noisy(2).0 > 1 { 5 } else { 6 }, Noisy(4).nothing()?)))(); show!(0);
        ",
    );
}

#[test]
fn an_early_exit_ends_the_result_of_a_match_before_the_temporaries_that_made_it() {
    check(
        "
        impl Noisy { fn nothing(&self) -> Option<u8> { None } }
        (|| { match Some((Noisy(1), Noisy(2)).0) { Some(it) => it, None => return None }.nothing()?; Some(0) })();
        ",
    );
}

#[test]
fn the_operands_of_a_blocks_last_call_end_among_its_temporaries() {
    check(
        "
        impl Noisy { fn nothing(&self) -> Option<u8> { None } }
        (|| { { let _own = 0; (Noisy(1), Noisy(2).0, Noisy(3), Noisy(4).nothing()?) }; Some(0) })();
        ",
    );
}

#[test]
fn an_exit_from_an_if_let_ends_its_scrutinee_before_the_operands_around() {
    check(
        "
        impl Noisy { fn nothing(&self) -> Option<u8> { None } }
        (|| { (Noisy(1), if let Some(_) = Some(Noisy(2).0) { Noisy(3).nothing()? } else { 0 }); Some(0) })();
        ",
    );
}

#[test]
fn a_closure_in_a_scrutinee_ends_its_own_temporaries() {
    check("if let Some(n) = Some((|| Noisy(1).0)()) { show!(n); }");
}

#[test]
fn the_receiver_of_a_blocks_last_call_ends_among_its_temporaries() {
    check(
        "
        impl Noisy { fn nothing(&self) -> Option<u8> { None } fn take(self, _: u8) {} }
        (|| { { let own = Noisy(1); own.take(Noisy(2).nothing()?) }; Some(0) })();
        (|| { { let own = Some(Noisy(3)); own.unwrap_or(Noisy(Noisy(4).nothing()?.into())) }; Some(0) })();
        ",
    );
}

#[test]
fn an_arm_without_braces_ends_its_operands_first() {
    check(
        "
        impl Noisy { fn nothing(&self) -> Option<u8> { None } }
        fn exit_from_a_long_arm(choice: u8) -> Option<u8> {
            match choice {
                _ => (Noisy(1_000_001), Noisy(1_000_002).0, Noisy(1_000_003), Noisy(1_000_004).nothing()?),
            };
            Some(0)
        }
        exit_from_a_long_arm(1);
        ",
    );
}

#[test]
fn before_2024_a_temporary_that_branches_make_outlasts_their_block() {
    let program = r#"struct Noisy(u32);
        impl Drop for Noisy { fn drop(&mut self) { print!("-{} ", self.0) } }
        fn main() { (Noisy(1), { let _own = Noisy(2); (if true { Noisy(3) } else { Noisy(4) }).0 }); }"#;
    let project = Project::new(&format!("//- crate main 2021\n{program}"));
    let derived = project.arena("port --no-check").ok().stdout.clone();
    let rust = project.judge("rustc --edition 2021", program, "");
    assert_eq!(project.judge(&strict_gxx(), &derived, "").stdout, rust.stdout);
}

#[test]
fn an_early_exit_ends_an_extended_temporary_after_the_others() {
    check(
        "
        impl Noisy { fn nothing(&self) -> Option<u8> { None } }
        (|| { let all = (Noisy(1).0, &Noisy(2), Noisy(3), &Noisy(4), Noisy(5).nothing()?); Some(all.0) })(); show!(0);
        ",
    );
}

#[test]
fn what_a_destructuring_assignment_ignores_ends_first() {
    check(
        "
        let mut a = Noisy(1); (a, _) = (Noisy(2), Noisy(3)); show!(0);
        ",
    );
}

#[test]
fn the_temporaries_of_a_let_end_before_its_else() {
    check(
        "
        let 2 = Noisy(1).0 else { return show!(0) };
        ",
    );
}

#[test]
fn a_value_is_moved_into_a_tuple_beside_a_new_one() {
    check(
        "
        let first = Noisy(1); let both = (first, Noisy(2)); let list = [(both.0, Noisy(3))]; show!(0);
        ",
    );
}

#[test]
fn a_blocks_unused_value_ends_after_its_variables() {
    check(
        "
        { let a = Noisy(1); a.clone() };
        match Noisy(2).0 { 2 => { let (b, c) = (Noisy(3), Noisy(4)); c } _ => Noisy(5) };
        show!(0);
        ",
    );
}
