//! Tests of translating shared ownership and interior mutability.

#[track_caller]
fn check(body: &str) {
    super::check(&format!(
        "use std::{{cell::*, rc::*, sync::{{atomic::Ordering::*, atomic::*, *}}}}; use std::rc::Weak; {body}"
    ));
}

#[test]
fn a_write_through_one_owner_is_seen_through_another() {
    check(
        "
        let a = Rc::new(RefCell::new(vec![1])); let b = a.clone();
        let before = b.borrow().len(); a.borrow_mut().push(2); show!(before, b.borrow(), Rc::ptr_eq(&a, &b));
        ",
    );
}

#[test]
fn a_read_of_a_cell_is_not_moved_past_a_write() {
    check(
        "
        fn both(a: &Cell<u32>, b: &Cell<u32>) -> (u32, u32) { let old = a.get(); b.set(old + 1); (old, a.get()) }
        let it = Cell::new(1); show!(both(&it, &it), it.get() + it.replace(7), it.take());
        ",
    );
}

#[test]
fn a_receiver_that_came_from_a_cell_is_a_copy() {
    check(
        "
        #[derive(Clone, Copy)]
        struct Point(u32);
        impl Point { fn after(self, home: &Cell<Point>) -> u32 { home.set(Point(9)); self.0 } }
        let home = Cell::new(Point(1)); show!(home.get().after(&home));
        ",
    );
}

#[test]
fn closures_share_a_cell() {
    check(
        "
        let count = Cell::new(0); let (bump, read) = (|| count.set(count.get() + 1), || count.get());
        let first = read(); bump(); bump(); show!(first, read());
        ",
    );
}

#[test]
fn a_tree_of_shared_nodes_is_changed_in_place() {
    check(
        "
        struct Node { key: i32, sides: [Option<Rc<RefCell<Node>>>; 2] }
        fn insert(at: &mut Option<Rc<RefCell<Node>>>, key: i32) {
            match at {
                Some(node) => { let side = usize::from(key > node.borrow().key);
                insert(&mut node.borrow_mut().sides[side], key) }
                None => *at = Some(Rc::new(RefCell::new(Node { key, sides: [None, None] }))),
            }
        }
        let mut root = None;
        for key in [3, 1, 4, 5, 2] { insert(&mut root, key) }
        let mut queue: VecDeque<_> = root.iter().cloned().collect();
        while let Some(node) = queue.pop_front() {
            show!(node.borrow().key); queue.extend(node.borrow().sides.iter().flatten().cloned())
        }
        ",
    );
}

#[test]
fn owners_are_counted() {
    check(
        "
        let a = Rc::new(5); let b = a.clone(); let moved = b; show!(Rc::strong_count(&a));
        drop(moved); show!(Rc::strong_count(&a), Rc::try_unwrap(a));
        ",
    );
}

#[test]
fn a_shared_value_is_copied_before_it_is_written() {
    check(
        "
        let mut a = Rc::new(vec![1]); let b = a.clone(); Rc::make_mut(&mut a).push(2); show!(a, b, Rc::get_mut(&mut a));
        ",
    );
}

#[test]
fn a_weak_owner_loses_its_value_with_the_last_strong_one() {
    check(
        "
        let a = Rc::new(5); let weak: Weak<i32> = Rc::downgrade(&a);
        show!(weak.upgrade()); drop(a); show!(weak.upgrade());
        ",
    );
}

#[test]
fn text_and_slices_can_be_shared() {
    check(
        r#"
        let text: Rc<str> = "ab".into(); let list: Rc<[u8]> = vec![1, 2].into();
        show!(text.clone(), text.len(), list[1]);
        "#,
    );
}

#[test]
fn locks_and_atomics_are_cells() {
    check(
        "
        static TOTAL: AtomicU64 = AtomicU64::new(1);
        static SEEN: Mutex<Vec<u64>> = Mutex::new(Vec::new());
        let shared = Arc::new(RwLock::new(0));
        for i in 0..3 { SEEN.lock().unwrap().push(TOTAL.fetch_add(i, SeqCst)); *shared.write().unwrap() += 1 }
        show!(TOTAL.load(Relaxed), *SEEN.lock().unwrap(), *shared.read().unwrap());
        ",
    );
}

#[test]
fn a_lazy_value_is_made_once_on_its_first_use() {
    check(
        r#"
        static ONCE: OnceLock<u32> = OnceLock::new();
        static LAZY: LazyLock<Vec<u32>> = LazyLock::new(|| { show!("made"); vec![7] });
        show!(ONCE.get()); show!(ONCE.get_or_init(|| 1), ONCE.get_or_init(|| 2), ONCE.set(3));
        show!(LAZY[0], LAZY.len());
        "#,
    );
}

#[test]
fn a_thread_local_keeps_its_value() {
    check(
        "
        thread_local! { static MEMO: RefCell<Vec<u32>> = RefCell::new(vec![1]);
        static DEPTH: Cell<u32> = const { Cell::new(2) } }
        MEMO.with(|memo| memo.borrow_mut().push(DEPTH.get())); DEPTH.set(5);
        show!(MEMO.with_borrow(|memo| memo.clone()), DEPTH.get());
        ",
    );
}

#[test]
fn each_mention_of_a_constant_cell_is_a_new_one() {
    check(
        "
        const FRESH: Cell<u32> = Cell::new(1); show!(FRESH.replace(2), FRESH.get());
        ",
    );
}
