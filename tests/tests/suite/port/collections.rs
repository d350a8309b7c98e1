//! Tests of translating the standard collections' methods. `tables.rs` covers those that are entries in a table.

use super::check;

#[test]
fn a_sort_is_stable() {
    check(
        "
        let mut items: Vec<(i32, i32)> = (0..100).map(|n| (n * 7 % 3, n)).collect();
        items.sort_by_key(|item| Reverse(item.0));
        show!(items);
        items.sort_by(|a, b| (a.1 % 2).cmp(&(b.1 % 2)).then_with(|| b.0.cmp(&a.0)));
        show!(items);
        items.sort_by_cached_key(|item| (item.1 % 5).to_string());
        show!(items);
        ",
    );
}

#[test]
fn a_reversed_heap_gives_its_least() {
    check(
        r#"
        let mut heap = BinaryHeap::new();
        heap.extend([(3, "c"), (1, "z"), (1, "a")].map(Reverse));
        while let Some(Reverse((cost, name))) = heap.pop() { show!(cost, name, heap.peek()); }
        "#,
    );
}

#[test]
fn entries_are_made_once() {
    check(
        r#"
        use std::collections::btree_map::Entry;
        let mut groups: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
        let mut counts = BTreeMap::new();
        for word in ["a", "bb", "c", "a"] {
            groups.entry(word.len()).or_default().push(word);
            counts.entry(word).and_modify(|count| *count *= 10).or_insert_with(|| { show!(word); 1 });
        }
        for key in ["a", "z"] {
            match counts.entry(key) {
                Entry::Occupied(old) => show!(old.remove()),
                Entry::Vacant(new) => show!(new.insert(5)),
            }
        }
        show!(groups, counts);
        "#,
    );
}

#[test]
fn a_lookup_inserts_nothing() {
    check(
        r#"
        let ages = HashMap::from([("ann".to_string(), 3)]);
        show!(ages.get("bob").copied().unwrap_or(0), ages["ann"], ages.contains_key(&"annex"[..3]), ages.len());
        "#,
    );
}

#[test]
fn a_tree_is_walked_by_range() {
    check(
        "
        use std::ops::Bound::*;
        let mut tree: BTreeMap<i32, i32> = (0..9).map(|n| (n * 10, n)).collect();
        for (_, value) in tree.range_mut(15..=30) { *value = -1; }
        show!(tree.range(..30).next_back(), tree.range(81..).next(), tree.range((Excluded(60), Unbounded)).count());
        show!(tree.values().rev().collect::<Vec<_>>(), tree.into_keys().last());
        ",
    );
}

#[test]
fn any_hashable_value_is_a_key() {
    check(
        r#"
        #[derive(PartialEq, Eq, Hash, Clone, Copy)] enum Side { Left, Right }
        #[derive(PartialEq, Eq, Hash, Clone)] struct State { side: Side, seen: Vec<bool>, at: Option<(u8, i128, char)> }
        let state = State { side: Side::Left, seen: vec![true], at: Some((1, 2, 'c')) };
        let states = HashSet::from([state.clone(), State { side: Side::Right, ..state.clone() }, state]);
        show!(states.len(), HashSet::from([["a", "b"], ["a", "b"]]).len());
        "#,
    );
}

#[test]
fn sets_combine() {
    check(
        "
        let (a, b) = (BTreeSet::from([1, 2, 3]), BTreeSet::from([3, 4]));
        show!(&a | &b, &a - &b, a.intersection(&b).collect::<Vec<_>>(), a.symmetric_difference(&b).sum::<i32>());
        ",
    );
}

#[test]
fn retain_and_dedup_visit_each_element_once_in_order() {
    check(
        "
        let (mut items, mut visits) = (vec![1, 1, 2, 4, 5, 7], Vec::new());
        items.retain(|&item| { visits.push(item); item != 4 });
        items.dedup_by_key(|item| *item / 2);
        let mut tree = BTreeMap::from([(1, 1), (2, 2)]);
        tree.retain(|key, value| { *value += 5; key % 2 == 0 });
        show!(items, visits, tree);
        ",
    );
}

#[test]
fn a_range_is_taken_out() {
    check(
        r#"
        let mut items: Vec<String> = (0..6).map(|n| n.to_string()).collect();
        show!(items.drain(1..3).rev().collect::<String>(), items);
        items.splice(..1, ["x".to_string(), "y".to_string()]);
        items.drain(4..);
        show!(items);
        "#,
    );
}

#[test]
fn a_sorted_slice_is_searched() {
    check(
        "
        let items = [(1, 'a'), (3, 'b'), (3, 'c'), (8, 'd')];
        show!(items.partition_point(|item| item.0 < 3), items.binary_search_by_key(&8, |item| item.0));
        show!(items.binary_search_by(|item| item.0.cmp(&4)));
        ",
    );
}

#[test]
fn a_queue_has_two_ends() {
    check(
        "
        let mut queue = VecDeque::from([1]);
        while let Some(n) = queue.pop_front() {
            if n < 4 { queue.push_back(n * 2); queue.push_front(n * 5); }
            show!(queue.iter().rev().collect::<Vec<_>>(), queue.get(1));
        }
        ",
    );
}

#[test]
fn sequences_compare_by_their_elements() {
    check(
        "
        let (items, array) = (vec![1, 2, 3], [1, 2]);
        show!(items[..2] == array, items[..] > array[..], items == [1, 2, 3], vec![vec![2]].max(vec![items.clone()]));
        ",
    );
}

#[test]
fn a_list_of_two_numbers_is_not_a_size_and_a_value() {
    check(
        r#"
        let (listed, filled, nested) = (vec![3usize, 1], vec![1usize; 3], vec![vec![2usize]; 1]);
        show!(listed, filled, nested, vec![["a", "b"]], vec![vec!["a", "b"]], vec![Vec::<u8>::new()]);
        "#,
    );
}

#[test]
fn sequences_of_different_types_compare_at_any_depth() {
    check(
        r#"
        let rows = vec![vec!["a".to_string()], vec![]];
        show!(rows == vec![vec!["a"], vec![]], rows == [["a"]], vec![vec![1, 2]] != [[1, 2]]);
        "#,
    );
}

#[test]
fn the_last_element_is_taken_if_it_passes_a_test() {
    check(
        "
        let mut stack = vec![1, 5, 7];
        while let Some(top) = stack.pop_if(|top| { *top += 1; *top > 3 }) { show!(top); }
        show!(stack);
        ",
    );
}

#[test]
fn arrays_and_tuples_convert() {
    check(
        r#"
        let (a, b): (String, String) = ["a", "b"].map(String::from).into();
        show!(<[String; 2]>::from((b, a)));
        "#,
    );
}

#[test]
fn an_array_may_repeat_a_constant_that_is_not_copy() {
    check(
        "
        let (mut lists, mut boxes) = ([const { Vec::new() }; 2], [const { None }; 2]);
        lists[0].push(1);
        boxes[1] = Some(Box::new(2));
        show!(lists, boxes);
        ",
    );
}

/// The standard library ships these very instances precompiled. `port` identifies a callee by its symbol, and theirs
/// use an older mangling that lacks the type arguments.
#[test]
fn methods_on_bytes_that_come_compiled_are_translated() {
    check(
        r#"
        let mut bytes = b"arena".to_vec();
        let (view, fixed) = (&bytes[1..], *b"are");
        show!(bytes.starts_with(b"ar"), view.ends_with(b"na"), fixed.starts_with(view));
        let mut letters = view.iter().copied();
        show!(letters.next(), letters.next());
        bytes.reserve(9);
        bytes.copy_within(1..3, 0);
        show!(bytes, "aab".trim_start_matches('a'), "aab".trim_start_matches("a"));
        "#,
    );
}

#[test]
fn a_map_may_be_a_key_of_a_hash_table() {
    check(
        r#"
        show!(HashSet::from([BTreeMap::from([(1, 2)]), BTreeMap::new()]).len());
        "#,
    );
}

#[test]
fn an_index_may_end_at_the_greatest_usize() {
    check(
        r#"
        show!("ab".get(..=usize::MAX), [1, 2].get(..=usize::MAX));
        "#,
    );
}

#[test]
fn a_map_may_hold_functions() {
    check(
        r#"
        let mut steps: BTreeMap<i32, fn(i32) -> i32> = BTreeMap::new();
        steps.entry(1).or_insert(|n| n + 1);
        show!(steps[&1](steps[&1](4)));
        "#,
    );
}

#[test]
fn a_map_may_hold_slices() {
    check(
        r#"
        let (items, mut parts) = (vec![1, 2], BTreeMap::new());
        *parts.entry(1).or_insert(&items[..]) = &items[1..];
        show!(parts[&1]);
        "#,
    );
}

#[test]
fn a_set_of_references_is_searched_for_a_temporary() {
    check(
        r#"
        let items = vec![1u8];
        show!(BTreeSet::from([&items]).contains(&items.clone()));
        "#,
    );
}

/// Checks `body` with a type `Key(number, mark)` that is compared by its number alone, so that the mark shows which of
/// two equal keys was kept.
#[track_caller]
fn check_with_marked_keys(body: &str) {
    let key = "
        #[derive(Debug, Clone, Copy, Eq)] struct Key(i32, char);
        impl PartialEq for Key { fn eq(&self, other: &Key) -> bool { self.0 == other.0 } }
        impl PartialOrd for Key { fn partial_cmp(&self, other: &Key) -> Option<Ordering> { Some(self.cmp(other)) } }
        impl Ord for Key { fn cmp(&self, other: &Key) -> Ordering { self.0.cmp(&other.0) } }
    ";
    check(&format!("{key}{body}"));
}

#[test]
fn an_occupied_entry_has_the_key_of_the_map() {
    check_with_marked_keys(
        r#"
        let mut map = BTreeMap::from([(Key(1, 'b'), 2)]);
        show!(map.entry(Key(1, 'a')).key(), map.entry(Key(2, 'a')).key());
        "#,
    );
}

#[test]
fn an_intersection_has_the_items_of_the_set_that_rust_takes_them_from() {
    check_with_marked_keys(
        r#"
        let keys = |count, mark| (0..count).map(|number| Key(number, mark)).collect::<BTreeSet<_>>();
        for (first, second) in [(3, 2), (40, 2), (40, 1), (2, 40)] {
            show!(keys(first, 'a').intersection(&keys(second, 'b')).next());
        }
        "#,
    );
}

#[test]
fn dedup_compares_the_later_element_with_the_earlier() {
    check(
        r#"
        #[derive(Debug)] struct Level(i32);
        impl PartialEq for Level { fn eq(&self, other: &Level) -> bool { self.0 <= other.0 } }
        let mut levels = vec![Level(1), Level(2), Level(0)];
        levels.dedup();
        show!(levels);
        "#,
    );
}

#[test]
fn a_small_deque_takes_an_element_anywhere() {
    check(
        r#"
        let mut queues = vec![VecDeque::new(); 2];
        for (number, index) in [0, 0, 2, 1, 1, 4, 0].into_iter().enumerate() { queues[0].insert(index, number.to_string()); }
        show!(queues);
        "#,
    );
}

#[test]
fn the_key_of_a_consumed_map_can_be_changed() {
    check(
        r#"
        for (mut key, mut value) in HashMap::from([(12, 3)]) { key += 1; value += key; show!(key, value); }
        for (mut key, value) in BTreeMap::from([("a".to_string(), 3)]) { key.push('b'); show!(key, value); }
        "#,
    );
}

#[test]
fn a_key_is_looked_up_through_any_references() {
    check(
        r#"
        let (set, tree, keys) = (HashSet::from([3]), BTreeMap::from([(3, 'a'), (9, 'b')]), vec![3, 5]);
        show!(keys.iter().filter(|key| set.contains(key)).count(), [3].iter().max_by_key(|key| tree[key]));
        for key in &keys { show!(tree.range(key..).next(), tree.get(&Box::new(*key)), tree.contains_key(&&key)); }
        "#,
    );
}

#[test]
fn the_rows_of_a_static_are_not_made_on_the_stack() {
    check(
        r#"
        static mut TABLE: [[i32; 4_000_000]; 2] = [[-1; 4_000_000]; 2];
        unsafe { TABLE[1][5] = 3; show!(TABLE[1][5] + TABLE[0][7]); }
        "#,
    );
}

#[test]
fn nothing_is_copied_within_an_empty_vector() {
    check(
        r#"
        let mut items: Vec<i32> = Vec::new();
        items.copy_within(.., 0);
        show!(items);
        "#,
    );
}

#[test]
fn a_list_becomes_an_array_of_its_length() {
    check(
        r#"
        let items = vec![1, 2, 3].into_boxed_slice().into_vec();
        let (front, wrong): ([i32; 2], Result<[i32; 2], _>) = (items[..2].try_into().unwrap(), items.clone().try_into());
        let all: [i32; 3] = items.try_into().unwrap();
        show!(front, wrong, all);
        "#,
    );
}

#[test]
fn an_array_is_filled_again_where_it_is() {
    check(
        "
        static mut TABLE: [[i32; 1500]; 1500] = [[0; 1500]; 1500];
        static mut ROW: [i32; 3_000_000] = [0; 3_000_000];
        unsafe { TABLE = [[-1; 1500]; 1500]; ROW = [7; 3_000_000]; show!(TABLE[1][5] + ROW[9]); }
        ",
    );
}

#[test]
fn references_to_bools_may_be_collected() {
    check(
        "
        let flags = [true, false];
        let mut all: Vec<&bool> = flags.iter().collect();
        std::mem::swap(&mut all[0], &mut &flags[1]);
        show!(all, all[0], all.iter().rev().collect::<Vec<_>>(), all.contains(&&true));
        ",
    );
}

#[test]
fn a_wide_key_may_have_a_shift_of_its_own() {
    check(
        "
        #[derive(Hash, PartialEq, Eq)] struct Bits(u128);
        impl std::ops::Shr<usize> for Bits { type Output = Bits; fn shr(self, n: usize) -> Bits { Bits(self.0 >> n) } }
        show!(HashSet::from([Bits(4) >> 1, Bits(2)]).len());
        ",
    );
}

#[test]
fn the_top_of_a_heap_sinks_once_it_is_changed() {
    check(
        "
        let mut heap = BinaryHeap::from([5, 9, 7]);
        *heap.peek_mut().unwrap() /= 2;
        show!(heap.peek());
        for _ in 0..4 {
            let Some(mut top) = heap.peek_mut() else { break };
            if *top % 2 == 0 { show!(binary_heap::PeekMut::pop(top)); } else { *top -= 3 }
        }
        show!(heap.into_sorted_vec(), BinaryHeap::<u8>::new().peek_mut().is_none());
        ",
    );
}

/// Clang warns of a member access whose value is unused, so the C++ statement must end at the call of `try_emplace`.
#[test]
fn an_entry_whose_value_is_unused_is_only_made() {
    let derived = check("let mut ages = BTreeMap::new(); ages.entry(1).or_insert(4); show!(ages);");
    assert!(derived.contains("try_emplace(1, 4);"), "{derived}");
}
