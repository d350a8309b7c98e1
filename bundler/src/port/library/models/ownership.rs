// Models that clone, drop and hash elements one by one, for element types whose `Clone`, `Drop` or `Hash` C++'s
// containers cannot run by themselves.

impl Collection<T> {
    fn clear(&mut self) { drop(take(self)) }
}

impl Sequence<T> {
    fn destruct(&mut self) { for i in 0..self.len() { drop_in_place(&mut self[i]) } }
}

impl Vec<T> {
    fn destruct(&mut self) { drop_in_place(self.as_mut_slice()) }
    fn extend_from_slice(&mut self, items: &[T]) { for item in items { self.push(clone(item)) } }
}

impl [T; N] {
    fn destruct(&mut self) { drop_in_place(self.as_mut_slice()) }
    fn clone_parts(&self) -> Self {
        let mut items: Self = blank();
        for i in 0..self.len() { items[i] = clone(&self[i]) }
        items
    }
}

impl BinaryHeap<T> {
    fn destruct(&mut self) { drop_in_place(self.elements_mut()) }
}

impl LinkedList<T> {
    fn destruct(&mut self) { for item in self.iter_mut() { drop_in_place(item) } }
}

impl AnyMap<K, V> {
    fn destruct(&mut self) { for value in self.values_mut() { drop_in_place(value) } }
    fn clone_parts(&self) -> Self { Self::from_iter(self) }
}

impl Collection<T> {
    fn clone_parts(&self) -> Self { Self::from_iter(self) }
}

impl Box<[T]> {
    fn clone_parts(&self) -> Self { self.to_vec().into_boxed_slice() }
    fn destruct(&mut self) { drop_in_place(&mut **self) }
}

impl Box<T> {
    fn clone_parts(&self) -> Self { boxed(clone(&**self)) }
    fn destruct(&mut self) { if self.is_filled() { drop_in_place(&mut **self) } }
}

impl [T] {
    fn to_vec(&self) -> Vec<T> { Vec::<T>::from_iter(self) }
    fn clone_from_slice(&mut self, items: &[T]) { for i in 0..self.len() { self[i] = clone(&items[i]) } }
    /// Fills the slice with clones. As in Rust, the last element gets the value itself.
    fn fill(&mut self, value: T) {
        if self.is_empty() { return; }
        for i in 0..self.len() - 1 { self[i] = clone(&value) }
        self[self.len() - 1] = value;
    }
}

impl List<T> {
    fn erase_between(&mut self, start: usize, end: usize) {
        for i in start..end { drop_in_place(&mut self[i]) }
        self.erase_ended(start, end);
    }
    fn resize(&mut self, size: usize, value: T) {
        if size <= self.len() { return self.truncate(size); }
        while self.len() + 1 < size { self.push(clone(&value)) }
        self.push(value);
    }
    fn remove_if(&mut self, test: F) {
        let mut kept = 0;
        for i in 0..self.len() {
            if test(&mut self[i]) {
                drop_in_place(&mut self[i]);
            } else {
                self.swap(kept, i);
                kept += 1;
            }
        }
        self.erase_ended(kept, self.len());
    }
}

fn filled_vector(value: T, size: usize) -> Vec<T> {
    let mut items: Vec<T> = blank();
    items.resize(size, value);
    items
}

/// The hasher that a hand-written `Hash` is run on. Only C++'s hash tables see the result, so it need not match Rust's.
struct Hasher { state: u64 }

fn hash_by_hand(key: &T) -> u64 {
    let mut hasher = Hasher { state: 0 };
    T::hash(key, &mut hasher);
    hasher.state
}

impl Hasher {
    fn mix(&mut self, part: &T) { self.state = self.state.wrapping_mul(3).wrapping_add(hash_of(part)) }
    fn write(&mut self, bytes: &[u8]) { self.mix(bytes) }
    fn write_u8(&mut self, number: u8) { self.mix(&number) }
    fn write_u32(&mut self, number: u32) { self.mix(&number) }
    fn write_u64(&mut self, number: u64) { self.mix(&number) }
    fn write_usize(&mut self, number: usize) { self.mix(&number) }
    fn write_i32(&mut self, number: i32) { self.mix(&number) }
    fn write_i64(&mut self, number: i64) { self.mix(&number) }
}

impl T {
    fn hash(&self, hasher: &mut Hasher) { hasher.mix(self) }
}
