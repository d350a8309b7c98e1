//! Tests of translating raw pointers, and memory that is not yet initialised.

#[track_caller]
fn check(body: &str) {
    super::check(&format!("use std::{{mem::*, ptr}}; unsafe {{ {body} }}"));
}

#[test]
fn a_pointer_steps_through_a_slice() {
    check(
        "
        let mut list = vec![1, 2, 3, 4]; let start = list.as_mut_ptr();
        let old = *start.add(1); *start.add(1) = 9; start.add(3).sub(1).write(8); ptr::swap(start, start.offset(3));
        show!(old, start.add(2).offset_from(start), std::slice::from_raw_parts(start.add(1), 2), list);
        ",
    );
}

#[test]
fn a_write_through_a_pointer_is_seen_by_its_variable() {
    check(
        "
        let mut n = 1; let at = &raw mut n; let old = *at; *at += 1; show!(old, n);
        ",
    );
}

#[test]
fn overlapping_items_are_copied_as_a_whole() {
    check(
        "
        let mut list = [1, 2, 3, 4]; let at = list.as_mut_ptr(); ptr::copy(at, at.add(1), 3); show!(list);
        ",
    );
}

#[test]
fn boxes_are_linked_by_pointers() {
    check(
        "
        struct Node { key: u32, next: *mut Node }
        let mut head: *mut Node = ptr::null_mut();
        for key in 0..3 { head = Box::into_raw(Box::new(Node { key, next: head })) }
        while !head.is_null() { let node = Box::from_raw(head); show!(node.key); head = node.next }
        ",
    );
}

#[test]
fn a_slot_is_written_before_it_is_read() {
    check(
        "
        let mut slots = [MaybeUninit::<u32>::uninit(); 3];
        for (i, slot) in slots.iter_mut().enumerate() { slot.write(i as u32 * 2); }
        show!(slots[2].assume_init(), transmute::<_, [u32; 3]>(slots));
        ",
    );
}

#[test]
fn a_vector_is_given_its_length_before_its_items() {
    check(
        "
        let mut list: Vec<u32> = Vec::with_capacity(3); list.set_len(3); list.fill(4); show!(list);
        ",
    );
}

#[test]
fn a_union_with_one_full_field_holds_that() {
    check(
        r#"
        union Slot { full: ManuallyDrop<String>, empty: () }
        let mut slot = Slot { empty: () }; slot = Slot { full: ManuallyDrop::new("a".into()) };
        show!(ManuallyDrop::into_inner(slot.full));
        "#,
    );
}

#[test]
fn a_closure_calls_itself_through_an_unsafe_cell() {
    check(
        "
        trait Call { fn call(&mut self, n: u32) -> u32; }
        struct Recursive<F: FnMut(&mut dyn Call, u32) -> u32>(std::cell::UnsafeCell<F>);
        impl<F> Recursive<F> where F: FnMut(&mut dyn Call, u32) -> u32 { fn new(f: F) -> Self { Self(f.into()) } }
        impl<F: FnMut(&mut dyn Call, u32) -> u32> Call for Recursive<F> {
            fn call(&mut self, n: u32) -> u32 { unsafe { (*self.0.get())(self, n) } }
        }
        let mut calls = 0;
        let result = Recursive::new(|f, n| { calls += 1;
        if n < 2 { n } else { f.call(n - 1) + f.call(n - 2) } }).call(6);
        show!(result, calls);
        ",
    );
}

#[test]
fn a_node_may_be_marked_as_pinned() {
    check(
        "
        struct Node { key: u8, _pinned: std::marker::PhantomPinned }
        show!(Node { key: 3, _pinned: std::marker::PhantomPinned }.key);
        ",
    );
}

#[test]
fn a_pointer_stays_valid_within_a_capacity_that_was_reserved_exactly() {
    check(
        "
        let mut list = vec![7]; list.reserve_exact(50); let first = list.as_ptr();
        for item in 0..50 { list.push(item) }
        show!(*first);
        ",
    );
}
