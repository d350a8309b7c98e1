// Models of `Ordering` and `Reverse`, and of sorting and searching with a closure.

#[derive(Copy)]
enum Ordering {
    Less,
    Equal,
    Greater,
}

impl Ordering {
    fn is_lt(self) -> bool { matches!(self, Less) }
    fn is_eq(self) -> bool { matches!(self, Equal) }
    fn is_gt(self) -> bool { matches!(self, Greater) }
    fn is_ge(self) -> bool { !self.is_lt() }
    fn is_ne(self) -> bool { !self.is_eq() }
    fn is_le(self) -> bool { !self.is_gt() }
    fn reverse(self) -> Self { negated(self) }
    fn then(self, other: Self) -> Self { if self.is_ne() { self } else { other } }
    fn then_with(self, other: F) -> Self { if self.is_ne() { self } else { other() } }
}

#[derive(Copy)]
struct Reverse<T>(T);

// The `order` and `partial_order` methods below implement `cmp` and `partial_cmp` where C++'s own operators would give
// other results.

impl Reverse<T> {
    fn order(&self, other: &Self) -> Ordering { other.0.cmp(&self.0) }
    fn partial_order(&self, other: &Self) -> Option<Ordering> { other.0.partial_cmp(&self.0) }
}

impl<T: Float> T {
    fn partial_order(&self, other: &T) -> Option<Ordering> {
        if self.is_unordered(*other) { None } else { Some(compare(self, other)) }
    }
}

impl<C: Container> C {
    fn order(&self, other: &Self) -> Ordering { self.iter().iterator_cmp(other.iter()) }
    fn partial_order(&self, other: &Self) -> Option<Ordering> { self.iter().iterator_partial_cmp(other.iter()) }
    fn equal_items(&self, other: &D) -> bool { self.len() == other.len() && self.iter().iterator_eq(other.iter()) }
}

// Every sort with a closure, even an unstable one, uses C++'s `stable_sort`. A program may rely on the fact that Rust's
// unstable sorts keep the order of equal elements in short slices. Also, C++'s `sort` may crash if the closure is not a
// consistent order.
impl [T] {
    fn sort_by(&mut self, order: F) { self.sort_with(|a: &T, b: &T| -> bool { order(a, b).is_lt() }) }
    fn sort_by_key(&mut self, key: F) { self.sort_with(|a: &T, b: &T| -> bool { key(a) < key(b) }) }
    fn sort_unstable_by(&mut self, order: F) { self.sort_by(order) }
    fn sort_unstable_by_key(&mut self, key: F) { self.sort_by_key(key) }
    fn sort_by_cached_key(&mut self, key: F) {
        if self.len() < 2 { return; }
        let mut keys: Vec<(F::Output, usize)> = blank();
        for i in 0..self.len() { keys.push((key(&self[i]), i)) }
        keys.sort();
        let mut sorted: Vec<T> = blank();
        for entry in &keys { sorted.push(self[entry.1]) }
        self.swap_with_slice(&mut sorted);
    }
    fn around(&mut self, index: usize) -> (&mut [T], &mut T, &mut [T]) {
        (&mut self[..index], &mut self[index], &mut self[index + 1..])
    }
    fn select_nth_unstable(&mut self, index: usize) -> (&mut [T], &mut T, &mut [T]) {
        self.select(index);
        self.around(index)
    }
    fn select_nth_unstable_by(&mut self, index: usize, order: F) -> (&mut [T], &mut T, &mut [T]) {
        self.select_with(index, |a: &T, b: &T| -> bool { order(a, b).is_lt() });
        self.around(index)
    }
    fn select_nth_unstable_by_key(&mut self, index: usize, key: F) -> (&mut [T], &mut T, &mut [T]) {
        self.select_with(index, |a: &T, b: &T| -> bool { key(a) < key(b) });
        self.around(index)
    }
    fn is_sorted(&self) -> bool { self.iter().is_sorted() }
    fn is_sorted_by_key(&self, key: F) -> bool { self.iter().map(key).is_sorted() }
}

// If several elements match, Rust's binary search finds the last, so these models do too.
impl Sequence<T> {
    fn partition_point(&self, test: F) -> usize { self.first_failing(|item: &T| -> bool { test(item) }) }
    fn binary_search(&self, wanted: &T) -> Result<usize, usize> {
        let end = self.upper_bound(wanted);
        if end > 0 && self[end - 1] >= *wanted { Ok(end - 1) } else { Err(end) }
    }
    fn binary_search_by(&self, order: F) -> Result<usize, usize> {
        let end = self.first_failing(|item: &T| -> bool { order(item).is_le() });
        if end > 0 && order(&self[end - 1]).is_eq() { Ok(end - 1) } else { Err(end) }
    }
    fn binary_search_by_key(&self, wanted: &K, key: F) -> Result<usize, usize> {
        self.binary_search_by(|item: &T| -> Ordering { K::cmp(&key(item), wanted) })
    }
}

// These functions turn the result of `partial_cmp` into that of `<`, `<=`, `>` and `>=`.
fn is_lt(order: Option<Ordering>) -> bool { matches!(order, Some(Less)) }
fn is_le(order: Option<Ordering>) -> bool { matches!(order, Some(Less | Equal)) }
fn is_gt(order: Option<Ordering>) -> bool { matches!(order, Some(Greater)) }
fn is_ge(order: Option<Ordering>) -> bool { matches!(order, Some(Greater | Equal)) }
