// Models of the sources of iteration: sequences, their windows and chunks, and the functions of `std::iter`.
//
// Besides Rust's methods, an iterator's model may have these:
// - `each` and `each_back` implement a `for` loop over the iterator. Their `body` is the loop's real body, so it may
//   `break`.
// - `advance` and `advance_back` skip items, and return how many could not be skipped.
// - `span` gives a range of indices and `at` the item at one. They exist only if no code can tell in which order the
//   items are read.
// - `is_ascending` is never called. It only marks an iterator whose items are sorted.

struct Elements<R> { items: R, indices: Range<usize> }

impl Sequence<T> {
    fn iter(&'a self) -> Elements<&'a Self> { Elements { items: self, indices: 0..self.len() } }
}

impl VecDeque<T> {
    fn range(&'a self, range: R) -> Elements<&'a Self> {
        Elements { items: self, indices: range.first_index()..range.end_index(self.len()) }
    }
}

impl BinaryHeap<T> {
    fn iter(&self) -> Elements<&[T]> { self.elements().iter() }
    fn into_iter(self) -> Owned<Vec<T>> { self.into_vec().into_iter() }
}

impl &BinaryHeap<T> {
    fn into_iter(self) -> Elements<&[T]> { self.iter() }
}

impl &'a VecDeque<T> {
    fn into_iter(self) -> Elements<&'a VecDeque<T>> { self.iter() }
}

impl<S: Contiguous> &'a S {
    fn into_iter(self) -> Elements<&'a [S::Element]> { self.iter() }
}

impl &'a Box<[T]> {
    fn into_iter(self) -> Elements<&'a [T]> { self.iter() }
}

impl Elements<&'a S> {
    fn at(&mut self, index: usize) -> &'a S::Element { &self.items[index] }
    fn as_slice(&self) -> &S { &self.items[self.indices.start..self.indices.end] }
}

impl<T: Integer> Elements<&[T]> {
    fn min(self) -> Option<&T> { if self.indices.is_empty() { None } else { Some(self.as_slice().least()) } }
    fn max(self) -> Option<&T> { if self.indices.is_empty() { None } else { Some(self.as_slice().greatest()) } }
    fn sum(self) -> T where Self: Checked { self.as_slice().total(T::zero()) }
}

struct Owned<C> { items: C, indices: Range<usize> }

impl List<T> {
    fn into_iter(self) -> Owned<Self> {
        let indices = 0..self.len();
        Owned { items: self, indices }
    }
}

impl [T; N] {
    fn into_iter(self) -> Owned<Self> {
        let indices = 0..self.len();
        Owned { items: self, indices }
    }
}

impl Box<[T]> {
    fn into_iter(self) -> Owned<Vec<T>> { self.into_vec().into_iter() }
}

impl Owned<C> {
    fn at(&mut self, index: usize) -> C::Element { self.items[index] }
    fn as_slice(&self) -> &[C::Element] { &self.items[self.indices.start..self.indices.end] }
}

struct Spliced<I> { removed: Owned<Vec<I::Item>> }

impl Spliced<I> {
    fn next(&mut self) -> Option<I::Item> { self.removed.next() }
}

struct Windows<R> { items: R, size: usize, indices: Range<usize> }
struct Chunks<R> { items: R, size: usize, indices: Range<usize> }
struct BackChunks<R> { items: R, size: usize, indices: Range<usize> }

impl [T] {
    fn windows(&self, size: usize) -> Windows<&Self> {
        Windows { items: self, size, indices: 0..self.len().saturating_sub(size - 1) }
    }
    fn chunks(&'a self, size: usize) -> Chunks<&'a Self> {
        Chunks { items: self, size, indices: 0..self.len().div_ceil(size) }
    }
    fn chunks_exact(&'a self, size: usize) -> Chunks<&'a Self> {
        Chunks { items: self, size, indices: 0..self.len() / size }
    }
    fn rchunks(&'a self, size: usize) -> BackChunks<&'a Self> {
        BackChunks { items: self, size, indices: 0..self.len().div_ceil(size) }
    }
    fn rchunks_exact(&'a self, size: usize) -> BackChunks<&'a Self> {
        BackChunks { items: self, size, indices: 0..self.len() / size }
    }
    fn split(&'a self, test: F) -> Runs<&'a Self, F> { Runs { items: self, test, next: 0 } }
    fn chunk_by(&'a self, test: F) -> Groups<&'a Self, F> { Groups { items: self, test, next: 0 } }
}

impl Windows<&S> {
    fn at(&mut self, index: usize) -> &S { &self.items[index..index + self.size] }
}

impl Chunks<&'a S> {
    fn at(&mut self, index: usize) -> &'a S {
        let start = index * self.size;
        &self.items[start..start + self.size.min(self.items.len() - start)]
    }
    fn remainder(&self) -> &S { &self.items[self.items.len() - self.items.len() % self.size..] }
}

impl BackChunks<&'a S> {
    fn at(&mut self, index: usize) -> &'a S {
        let end = self.items.len() - index * self.size;
        &self.items[end.saturating_sub(self.size)..end]
    }
}

/// These methods serve every iterator that keeps its position in `indices` and gets its items from `at`, such as
/// `Windows`.
impl<I: Numbered> I {
    fn span(&self) -> (usize, usize) { (self.indices.start, self.indices.end) }
    fn len(&self) -> usize { self.indices.end - self.indices.start }
    fn next(&mut self) -> Option<I::At> { Some(self.at(self.indices.next()?)) }
    fn next_back(&mut self) -> Option<I::At> { Some(self.at(self.indices.next_back()?)) }
    fn advance(&mut self, count: usize) -> usize { self.indices.advance(count) }
    fn advance_back(&mut self, count: usize) -> usize { self.indices.advance_back(count) }
}

/// Models `slice::split`: yields the subslices between the elements that pass a test.
struct Runs<R, F> { items: R, test: F, next: usize }

impl Runs<&'a S, F> {
    fn next(&mut self) -> Option<&'a S> {
        if self.next > self.items.len() { return None; }
        let start = self.next;
        let mut end = start;
        while end < self.items.len() && !(self.test)(&self.items[end]) { end += 1 }
        self.next = end + 1;
        Some(&self.items[start..end])
    }
}

/// Models `slice::chunk_by`: yields the longest subslices in which every two neighbours pass a test.
struct Groups<R, F> { items: R, test: F, next: usize }

impl Groups<&'a S, F> {
    fn next(&mut self) -> Option<&'a S> {
        if self.next == self.items.len() { return None; }
        let start = self.next;
        let mut end = start + 1;
        while end < self.items.len() && (self.test)(&self.items[end - 1], &self.items[end]) { end += 1 }
        self.next = end;
        Some(&self.items[start..end])
    }
}

struct Once<T> { item: Option<T> }

fn once(item: T) -> Once<T> { Once { item: Some(item) } }
fn empty() -> Once<T> { Once { item: None } }

impl Once<T> {
    fn len(&self) -> usize { self.item.is_some() as usize }
    fn next_back(&mut self) -> Option<T> { self.next() }
    fn next(&mut self) -> Option<T> {
        let item = self.item?;
        self.item = None;
        Some(item)
    }
    fn each(self, body: B) {
        if let Some(item) = self.item { body(item) }
    }
}

struct Repeat<T> { item: T }

fn repeat(item: T) -> Repeat<T> { Repeat { item } }

impl Repeat<T> {
    fn next(&mut self) -> Option<T> { Some(clone(&self.item)) }
    fn next_back(&mut self) -> Option<T> { self.next() }
    fn advance(&mut self, _: usize) -> usize { 0 }
}

struct RepeatN<T> { item: T, indices: Range<usize> }

fn repeat_n(item: T, count: usize) -> RepeatN<T> where T: Bitwise { RepeatN { item, indices: 0..count } }

impl RepeatN<T> {
    fn at(&mut self, _: usize) -> T { clone(&self.item) }
}

struct RepeatWith<F> { make: F }

fn repeat_with(make: F) -> RepeatWith<F> { RepeatWith { make } }

impl RepeatWith<F> {
    fn next(&mut self) -> Option<F::Output> { Some((self.make)()) }
}

struct FromFn<F> { make: F }

fn from_fn(make: F) -> FromFn<F> { FromFn { make } }

impl FromFn<F> {
    fn next(&mut self) -> F::Output { (self.make)() }
}

struct Successors<T, F> { upcoming: Option<T>, make: F }

fn successors(upcoming: Option<T>, make: F) -> Successors<T, F> { Successors { upcoming, make } }

impl Successors<T, F> {
    fn next(&mut self) -> Option<T> {
        let current = self.upcoming?;
        self.upcoming = (self.make)(&current);
        Some(current)
    }
}

fn zip(left: A, right: B) -> Zip<A::IntoIter, B::IntoIter> { left.into_iter().zip(right) }

struct DynIterator<T> { make: Box<dyn FnMut() -> Option<T>> }

fn into_dyn(mut iter: I) -> DynIterator<I::Item> {
    DynIterator { make: Box::new(move || -> Option<I::Item> { iter.next() }) }
}

impl DynIterator<T> {
    fn next(&mut self) -> Option<T> { (self.make)() }
}
