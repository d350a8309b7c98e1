//! Tests of translating moves, copies and references.

use super::check;

#[test]
fn a_clone_is_independent() {
    check(
        "
        let mut grid = vec![vec![0; 2]; 2];
        let (before, mut row) = (grid.clone(), grid[0].clone());
        grid[0][0] = 1;
        row[1] = 2;
        show!(grid, before, row);
        ",
    );
}

#[test]
fn an_array_is_copied() {
    check(
        "
        fn bumped(mut items: [i32; 2]) -> [i32; 2] { items[0] += 1; items }
        let mut first = [1, 2];
        let second = first;
        first[1] = 9;
        show!(first, second, bumped(second), second);
        ",
    );
}

#[test]
fn a_move_costs_no_copy() {
    check(
        "
        fn pushed(mut items: Vec<usize>, item: usize) -> Vec<usize> { items.push(item); items }
        let (mut items, mut holder) = (Vec::new(), Some(Vec::new()));
        for item in 0..300_000 {
            items = pushed(items, item);
            holder = holder.map(|held| pushed(held, item));
        }
        show!(items.len(), holder.unwrap().len());
        ",
    );
}

#[test]
fn a_mutable_reference_writes_through() {
    check(
        "
        fn larger<'a>(a: &'a mut i32, b: &'a mut i32) -> &'a mut i32 { if a > b { a } else { b } }
        let (mut a, mut b, mut flags) = (1, 2, vec![false; 2]);
        *larger(&mut a, &mut b) += 10;
        let mut target = &mut a;
        *target += 1;
        target = &mut b;
        *target += 1;
        for flag in &mut flags { std::mem::swap(flag, &mut true); }
        show!(a, b, flags);
        ",
    );
}

#[test]
fn a_borrowed_temporary_lives_long_enough() {
    check(
        r#"
        fn words() -> Vec<String> { vec!["a long enough word to be on the heap".into(), "b".into()] }
        let first = &words()[0];
        let chosen = if first.len() > 1 { &vec![first.len()] } else { &vec![] };
        for c in words()[0].to_uppercase().chars().take(2) { show!(c); }
        for word in words().iter().rev() { show!(word); }
        show!(first, chosen);
        "#,
    );
}

#[test]
fn a_list_may_be_replaced_by_its_own_tail() {
    check(
        "
        struct Node { value: i32, next: Option<Box<Node>> }
        let mut head = None;
        for value in 0..4 { head = Some(Box::new(Node { value, next: head })); }
        let mut reversed = None;
        while let Some(mut node) = head { head = node.next.take(); node.next = reversed; reversed = Some(node); }
        reversed = reversed.unwrap().next;
        let mut cursor = &reversed;
        while let Some(node) = cursor { show!(node.value); cursor = &node.next; }
        ",
    );
}

#[test]
fn a_cursor_walks_down_a_tree() {
    check(
        "
        #[derive(Default)] struct Trie { children: [Option<Box<Trie>>; 2], count: u32 }
        let mut root = Trie::default();
        for path in [[0, 1], [0, 0], [0, 1]] {
            let mut node = &mut root;
            for step in path { node = node.children[step].get_or_insert_with(Default::default); node.count += 1; }
            show!(node.count);
        }
        ",
    );
}

#[test]
fn a_place_can_be_emptied_or_exchanged() {
    check(
        "
        let (mut current, mut next) = (vec![1], vec![2, 3]);
        std::mem::swap(&mut current, &mut next);
        for item in std::mem::take(&mut current) { current.push(item * 2); }
        show!(std::mem::replace(&mut next, current.clone()), next, current);
        ",
    );
}

#[test]
fn references_compare_as_what_they_refer_to() {
    check(
        r#"
        let words = ["b".to_string(), "a".to_string(), "b".to_string()];
        let mut lent: Vec<&String> = words.iter().collect();
        lent.sort();
        lent.dedup();
        show!(lent, words.iter().collect::<HashSet<_>>().len(), words.first() == words.last());
        "#,
    );
}

#[test]
fn a_slice_is_a_view() {
    check(
        "
        fn halve(items: &mut [i32]) {
            if items.len() < 2 { return; }
            let (left, right) = items.split_at_mut(items.len() / 2);
            left[0] += right[0];
            halve(left);
            halve(right);
        }
        let mut items = vec![1, 2, 3, 4, 5];
        halve(&mut items);
        let mut rest = &items[1..];
        while let [first, tail @ ..] = rest { show!(first); rest = tail; }
        ",
    );
}

#[test]
fn a_struct_may_hold_borrows() {
    check(
        r#"
        struct Parser<'a> { rest: &'a str, seen: &'a mut Vec<&'static str> }
        impl<'a> Parser<'a> {
            fn take(&mut self) -> &'a str { self.seen.push("t"); let (a, b) = self.rest.split_at(1); self.rest = b; a }
        }
        let (text, mut seen) = (String::from("xyz"), Vec::new());
        let mut parser = Parser { rest: &text, seen: &mut seen };
        show!((parser.take(), parser.take()), seen);
        "#,
    );
}

#[test]
fn an_element_may_be_added_to_its_own_vector() {
    check(
        "
        let mut items = vec![7];
        for _ in 0..40 { items.push(items[0]); items.insert(0, *items.last().unwrap() + 1); }
        let first = items[0];
        items.retain(|&item| item != first);
        show!(items.len(), items[0]);
        ",
    );
}

#[test]
fn a_part_may_be_moved_out() {
    check(
        r#"
        #[derive(Debug, Clone)] struct Pair { left: String, right: Vec<i32> }
        let pair = Pair { left: "left".into(), right: vec![1] };
        let left = pair.left;
        let other = Pair { left: left.clone(), ..pair };
        let Pair { right, .. } = other.clone();
        show!(left, right, other);
        "#,
    );
}

#[test]
fn a_view_outlasts_the_reference_that_it_was_read_through() {
    check(
        r#"
        fn rest_of(text: &mut &str, items: &mut &[i32]) {
            let (chars, numbers) = (text.char_indices(), items.iter());
            (*text, *items) = ("", &[]);
            show!(chars.last(), numbers.max());
        }
        rest_of(&mut "ab", &mut &[1, 2][..]);
        "#,
    );
}

#[test]
fn a_choice_may_assign_a_value_to_itself() {
    check(
        r#"
        let (mut best, mut longest) = (String::from("m"), vec![1, 2]);
        for (word, items) in [("z", vec![1, 2, 3]), ("a", vec![4])] {
            let word = word.to_string();
            best = if best < word { word } else { best };
            longest = match items.len() { 0 => vec![0], 1 => longest, _ => items };
        }
        show!(best, longest);
        "#,
    );
}

#[test]
fn a_choice_may_assign_a_field_to_itself() {
    check(
        r#"
        let mut pair = (String::from("m"), 1);
        for word in ["z", "a"] {
            let word = word.to_string();
            pair.0 = if pair.0 < word { word } else { pair.0 };
        }
        show!(pair);
        "#,
    );
}

#[test]
fn an_option_may_be_given_its_own_contents() {
    check(
        r#"
        let mut best = Some(vec![5]);
        best = Some(best.unwrap());
        show!(best);
        for items in [vec![7], vec![1]] {
            best = match best {
                Some(old) => Some(if old < items { items } else { old }),
                None => Some(items),
            };
            best = best.map(|same| same);
        }
        show!(best);
        "#,
    );
}

#[test]
fn a_fold_may_keep_what_it_has() {
    check(
        r#"
        let words = || ["b", "zz", "a"].iter().map(|word| word.to_string());
        show!(words().fold(String::new(), |kept, word| if word > kept { word } else { kept }));
        show!(words().reduce(|kept, word| if word > kept { word } else { kept }));
        "#,
    );
}

#[test]
fn a_constant_receiver_outlasts_its_function() {
    check(
        r#"
        fn steps() -> impl Iterator<Item = &'static i32> { [1, -1].iter() }
        fn tail() -> &'static [i64] { [3, 4, 5].split_at(1).1 }
        let words = || ["b", "zz"].iter().map(|word| word.len());
        let (steps, tail, words) = (steps(), tail(), words());
        show!(steps.collect::<Vec<_>>(), tail, words.sum::<usize>());
        "#,
    );
}

#[test]
fn a_reference_to_a_temporary_may_be_borrowed() {
    check(
        r#"
        fn size(items: &&Vec<i32>) -> usize { items.len() }
        show!(size(&&Vec::new()), &[(), ()][..] == Vec::<()>::new());
        "#,
    );
}

#[test]
fn an_array_of_constants_may_be_consumed() {
    check(
        r#"
        show!([None::<String>, None].map(|it| it.is_some()));
        "#,
    );
}

#[test]
fn a_temporary_outlasts_the_loop_that_finds_one_of_its_elements() {
    check(
        r#"
        fn words() -> Vec<String> { vec!["a".repeat(30), "b".into()] }
        show!(words().iter().max_by_key(|word| word.len()));
        if let Some(word) = words().iter().find(|word| word.len() > 1) { show!(word); }
        "#,
    );
}

#[test]
fn a_temporary_outlasts_the_closure_that_keeps_it() {
    check(
        r#"
        let mut kept: Option<&String> = None;
        let mut keep = |word| kept.replace(word).is_some();
        show!((keep(&"a".repeat(30)), kept.take()));
        "#,
    );
}

#[test]
fn a_consumed_variable_keeps_the_value_that_a_branch_gives_it() {
    check(
        r#"
        let mut items = vec![1, 2, 3];
        if let Some(last) = items.into_iter().last() { items = vec![last; 3] } else { items = vec![0] }
        show!(vec![0; 5], items);
        "#,
    );
}

#[test]
fn a_loop_owns_the_vector_that_a_branch_chose() {
    check(
        r#"
        fn make(n: i32) -> Option<Vec<i32>> { Some(vec![n]) }
        let (mut a, b) = (vec![1, 2], vec![4]);
        for x in if a.len() == 2 { make(1).unwrap() } else { make(2).unwrap() } { show!(x); }
        for x in if a.len() == 2 { a } else { b } { a = vec![x; 50]; show!(x, a.len()); }
        "#,
    );
}

#[test]
fn a_borrow_of_any_constant_expression_lasts() {
    check(
        r#"
        #[derive(Debug)] struct Row { cells: [i32; 2], width: i32 }
        const ROW: Row = Row { cells: [1, 2], width: 3 };
        const GRID: [[i32; 2]; 1] = [[4, 5]];
        fn indexed() -> Option<&'static [i32]> { Some(&[GRID[0][1], ROW.cells[0], { 3 }][..]) }
        fn updated() -> Option<&'static Row> { Some(&Row { width: 9, ..ROW }) }
        fn ranges() -> Option<&'static [std::ops::Range<i32>]> { Some(&[1..2, 3..5]) }
        fn element(i: usize) -> Option<&'static [i32; 2]> { Some(&[[1, 2], [3, 4]][i]) }
        fn steps() -> Option<&'static [fn(i32) -> i32]> { Some(&[|x| x + 1, |x| x * 2]) }
        fn step() -> Option<&'static dyn Fn(i32) -> i32> { Some(&|x| x + 1) }
        show!(indexed(), updated(), ranges(), element(1), steps().unwrap()[1](4), step().unwrap()(1));
        "#,
    );
}

#[test]
fn a_branch_may_give_a_part_of_a_temporary() {
    check(
        r#"
        for n in 0..3 {
            let part = match n { 0 => &vec![1; 3][1..], 1 => &[7, 8][..], _ => &(0, [n]).1[..] };
            show!(part);
        }
        "#,
    );
}

#[test]
fn what_rust_never_drops_is_not_freed() {
    check(
        r#"
        struct Node(Option<Box<Node>>);
        fn list() -> Box<Node> { (0..300_000).fold(Box::new(Node(None)), |rest, _| Box::new(Node(Some(rest)))) }
        static mut KEPT: Option<Box<Node>> = None;
        unsafe { KEPT = Some(list()) };
        std::mem::forget(list());
        show!(Box::leak(list()).0.is_some());
        "#,
    );
}

#[test]
fn an_assignment_leaves_what_a_wildcard_stands_for() {
    check(
        r#"
        let rows = vec![(1, vec![2], 3)];
        let (mut first, mut last, word) = (0, 0, "a".to_string());
        (first, _, last) = rows[0];
        _ = word;
        show!(first, last, rows, word);
        "#,
    );
}

#[test]
fn an_empty_slice_and_a_block_are_promoted() {
    check(
        r#"
        fn empty() -> &'static mut [i32] { &mut [] }
        fn block() -> &'static [i32] { &{ [1, 2, 3] } }
        show!(empty(), block());
        "#,
    );
}

#[test]
fn arithmetic_on_any_constant_is_promoted() {
    check(
        "
        const PAIR: (u64, u64) = (1, 2);
        fn table<const M: u64>() -> &'static [u64] { &[M * 2, PAIR.0 + 1, M / 2] }
        show!(table::<7>());
        ",
    );
}

#[test]
fn a_division_of_constants_waits_for_its_guard() {
    check(
        "
        const fn zero() -> u64 { let mut n = 3; while n > 0 { n -= 1 } n }
        static ZERO: u64 = zero();
        if ZERO > 0 { for x in &[100 / ZERO, 200 / ZERO, 300 / ZERO] { show!(x); } }
        show!(1);
        ",
    );
}

#[test]
fn an_argument_is_coerced_to_what_the_result_must_be() {
    check(
        "
        #[derive(Debug, Default)]
        struct Node(u8);
        fn emptied(boxed: &mut Box<Node>) -> Node { std::mem::take(boxed) }
        let mut boxed = Box::new(Node(3));
        show!(emptied(&mut boxed), boxed);
        ",
    );
}

#[test]
fn a_default_is_unsized_to_what_the_result_must_be() {
    check(
        "
        fn row(rows: &[Vec<u8>], i: usize) -> &[u8] { rows.get(i).map_or(&[], |row| row) }
        show!(row(&[vec![1, 2]], 0), row(&[], 0));
        ",
    );
}
