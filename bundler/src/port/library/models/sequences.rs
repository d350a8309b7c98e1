// Models of slices, vectors, deques, arrays and heaps.

/// A program that takes raw pointers to buffers really reserves capacity, since those pointers must stay valid while
/// the vector grows within it.
impl Vec<T> {
    fn with_capacity(size: usize) -> Self where Self: RawBuffers {
        let mut items: Self = blank();
        items.reserve_room(size);
        items
    }
    fn reserve(&mut self, more: usize) where Self: RawBuffers { self.reserve_growing(self.len() + more) }
    fn reserve_exact(&mut self, more: usize) where Self: RawBuffers { self.reserve_room(self.len() + more) }
}

impl Collection<T> {
    fn new() -> Self { Self::default() }
    // Requests for capacity are ignored, since growing on demand costs only a constant factor.
    fn with_capacity(_: usize) -> Self { Self::default() }
    fn reserve(&mut self, _: usize) {}
    fn reserve_exact(&mut self, _: usize) {}
    fn shrink_to_fit(&mut self) {}
    fn len(&self) -> usize { length(self) }
    fn is_empty(&self) -> bool { length(self) == 0 }
}

impl [T] {
    fn len(&self) -> usize { length(self) }
    fn is_empty(&self) -> bool { length(self) == 0 }
    fn as_slice(&self) -> &[T] { self }
    fn as_mut_slice(&mut self) -> &mut [T] { self }
    fn to_owned(&self) -> Vec<T> { self.to_vec() }
    fn first(&'a self) -> Option<&'a T> { if self.is_empty() { None } else { Some(&self[0]) } }
    fn last(&'a self) -> Option<&'a T> { if self.is_empty() { None } else { Some(&self[self.len() - 1]) } }
    fn get_unchecked(&'a self, index: usize) -> &'a T { &self[index] }
    fn get_unchecked(&'a self, range: R) -> &'a [T] { &self[range] }
    fn index(&'a self, index: usize) -> &'a T { &self[index] }
    fn index(&'a self, range: R) -> &'a [T] where R: first_index {
        &self[range.first_index()..range.end_index(self.len())]
    }
    fn get(&'a self, range: R) -> Option<&'a [T]> where R: first_index {
        let (start, end) = (range.first_index(), range.end_index(self.len()));
        if range.ends_within(self.len()) && start <= end { Some(&self[start..end]) } else { None }
    }
    fn split_at(&'a self, middle: usize) -> (&'a [T], &'a [T]) { (&self[..middle], &self[middle..]) }
    fn split_first(&'a self) -> Option<(&'a T, &'a [T])> {
        if self.is_empty() { None } else { Some((&self[0], &self[1..])) }
    }
    fn split_last(&'a self) -> Option<(&'a T, &'a [T])> {
        if self.is_empty() { None } else { Some((&self[self.len() - 1], &self[..self.len() - 1])) }
    }
    fn copy_within(&mut self, range: R, target: usize) {
        self.copy_between(range.first_index(), range.end_index(self.len()), target)
    }
    fn fill_with(&mut self, make: F) {
        for i in 0..self.len() { self[i] = make() }
    }
}

impl Sequence<T> {
    fn get(&'a self, index: usize) -> Option<&'a T> { if index < self.len() { Some(&self[index]) } else { None } }
}

impl [T; N] {
    fn map(self, f: F) -> [F::Output; N] {
        let mut mapped: [F::Output; N] = blank();
        for i in 0..self.len() { mapped[i] = f(self[i]) }
        mapped
    }
}

fn from_fn(make: F) -> [T; N] {
    let mut items: [T; N] = blank();
    for i in 0..items.len() { items[i] = make(i) }
    items
}

fn default_array() -> [T; N] {
    let mut items: [T; N] = blank();
    for i in 0..items.len() { items[i] = T::default() }
    items
}

impl List<T> {
    fn truncate(&mut self, size: usize) { self.erase_between(size.min(self.len()), self.len()) }
    fn resize_with(&mut self, size: usize, make: F) {
        self.truncate(size);
        while self.len() < size { self.push(make()) }
    }
    fn append(&mut self, other: &mut Self) {
        self.insert_all(self.len(), other);
        other.clear();
    }
    fn taken_between(&mut self, start: usize, end: usize) -> Self {
        let removed = self.moved_between(start, end);
        self.erase_between(start, end);
        removed
    }
    fn split_off(&mut self, start: usize) -> Self { self.taken_between(start, self.len()) }
    fn drain(&mut self, _: RangeFull) -> Owned<Self> { take(self).into_iter() }
    fn drain(&mut self, range: R) -> Owned<Self> {
        self.taken_between(range.first_index(), range.end_index(self.len())).into_iter()
    }
    fn retain(&mut self, keeps: F) { self.remove_if(|item: &T| -> bool { !keeps(item) }) }
    fn retain_mut(&mut self, keeps: F) { self.remove_if(|item: &mut T| -> bool { !keeps(item) }) }
}

impl Vec<T> {
    fn pop(&mut self) -> Option<T> {
        if self.is_empty() { return None; }
        let last = self[self.len() - 1];
        self.drop_back();
        Some(last)
    }
    fn pop_if(&mut self, test: F) -> Option<T> { if test(self.last_mut()?) { self.pop() } else { None } }
    fn remove(&mut self, index: usize) -> T {
        let removed = self[index];
        self.erase(index);
        removed
    }
    fn swap_remove(&mut self, index: usize) -> T {
        self.swap(index, self.len() - 1);
        self.pop().unwrap()
    }
    fn extend_from_within(&mut self, range: R) {
        let copy = self[range].to_vec();
        self.extend_from_slice(&copy);
    }
    /// Replaces a range of the vector immediately. Rust reads the new items later, when the result is dropped, so their
    /// iterator must have no effects.
    fn splice(&mut self, range: R, items: I) -> Spliced<I::IntoIter> where I::IntoIter: Quiet {
        let start = range.first_index();
        let removed = self.drain(range);
        self.insert_all(start, &mut Self::from_iter(items));
        Spliced { removed }
    }
    fn dedup_by(&mut self, is_repeat: F) {
        let mut kept = 0;
        for i in 0..self.len() {
            if kept > 0 && is_repeat(&mut self[i], &mut self[kept - 1]) { continue; }
            self.swap(kept, i);
            kept += 1;
        }
        self.erase_between(kept, self.len());
    }
    fn dedup(&mut self) { self.dedup_by(|a: &mut T, b: &mut T| -> bool { *a == *b }) }
    fn dedup_by_key(&mut self, key: F) { self.dedup_by(|a: &mut T, b: &mut T| -> bool { key(a) == key(b) }) }
    fn into_boxed_slice(self) -> Box<[T]> { reinterpret(self) }
    fn leak(self) -> &mut [T] { leaked(self) }
}

impl Box<[T]> {
    fn into_vec(self) -> Vec<T> { reinterpret(self) }
}

impl Queue<T> {
    fn front(&'a self) -> Option<&'a T> { if self.is_empty() { None } else { Some(self.front_element()) } }
    fn back(&'a self) -> Option<&'a T> { if self.is_empty() { None } else { Some(self.back_element()) } }
    fn pop_front(&mut self) -> Option<T> {
        let first = *self.front_mut()?;
        self.drop_front();
        Some(first)
    }
    fn pop_back(&mut self) -> Option<T> {
        let last = *self.back_mut()?;
        self.drop_back();
        Some(last)
    }
}

impl VecDeque<T> {
    fn remove(&mut self, index: usize) -> Option<T> {
        let removed = *self.get_mut(index)?;
        self.erase(index);
        Some(removed)
    }
    /// Rotates a deque by moving only the shorter side, as Rust does.
    fn rotate_left(&mut self, count: usize) {
        if 2 * count <= self.len() {
            for _ in 0..count { self.push_back(self.pop_front().unwrap()) }
        } else {
            for _ in count..self.len() { self.push_front(self.pop_back().unwrap()) }
        }
    }
    fn rotate_right(&mut self, count: usize) { self.rotate_left(self.len() - count) }
}

impl BinaryHeap<T> {
    fn peek(&self) -> Option<&T> { if self.is_empty() { None } else { Some(self.top()) } }
    fn pop(&mut self) -> Option<T> where T: Cheap {
        let top = duplicate(self.peek()?);
        self.drop_top();
        Some(top)
    }
    fn pop(&mut self) -> Option<T> { if self.is_empty() { None } else { Some(self.take_top()) } }
    fn into_vec(mut self) -> Vec<T> { *self.elements_mut() }
    fn into_sorted_vec(self) -> Vec<T> {
        let mut items = self.into_vec();
        items.sort();
        items
    }
    fn drain(&mut self) -> Owned<Vec<T>> { take(self).into_iter() }
    fn retain(&mut self, keeps: F) {
        for item in take(self) {
            if keeps(&item) { self.push(item) }
        }
    }
}

/// The guard of `BinaryHeap::peek_mut`. It pops the top element, and pushes it back when dropped. The translation may
/// also drop a guard that was moved from, so `top` is a vector, which is then empty and pushes nothing.
struct PeekMut<T> { heap: &mut BinaryHeap<T>, top: Vec<T> }

impl BinaryHeap<T> {
    fn peek_mut(&mut self) -> Option<PeekMut<T>> {
        let mut top: Vec<T> = blank();
        top.push(self.pop()?);
        Some(PeekMut { heap: self, top })
    }
}

impl PeekMut<T> {
    fn dereferenced(&'a self) -> &'a T { &self.top[0] }
    fn pop(mut guard: Self) -> T { guard.top.pop().unwrap() }
    fn destruct(&mut self) { if let Some(top) = self.top.pop() { self.heap.push(top) } }
}

impl [u8] {
    fn to_ascii_lowercase(&self) -> Vec<u8> {
        let mut bytes = self.to_vec();
        bytes.make_ascii_lowercase();
        bytes
    }
    fn to_ascii_uppercase(&self) -> Vec<u8> {
        let mut bytes = self.to_vec();
        bytes.make_ascii_uppercase();
        bytes
    }
}
