// Models of itertools' adaptors.
//
// The versions of itertools differ in how far ahead some adaptors read their source. Those adaptors require a `Pure`
// source, one whose reading has no effects, so that the models need not match any one version.

impl<I: next> I {
    pub fn zip_eq(self, other: U) -> Zip<I, U::IntoIter> { self.zip(other) }
    pub fn positions(self, test: F) -> Positions<I, F> { Positions { iter: self.enumerate(), test } }
    pub fn unique(self) -> Unique<I> { Unique { iter: self, seen: blank() } }
    pub fn unique_by(self, key: F) -> UniqueBy<I, F> { UniqueBy { iter: self, key, seen: blank() } }
    pub fn tuples(self) -> Tuples<I, T> { Tuples { iter: self.fuse() } }
    pub fn take_while_inclusive(self, test: F) -> TakeThrough<I, F> { TakeThrough { iter: self, test, is_done: false } }
    pub fn interleave(self, other: U) -> Interleave<I, U::IntoIter> {
        Interleave { first: self.fuse(), second: into_iterator(other).fuse(), is_seconds_turn: false }
    }
}

impl<I: Pure> I {
    pub fn dedup(self) -> Dedup<I, ()> { Dedup { runs: self.equal_runs(()) } }
    pub fn dedup_by(self, is_same: F) -> Dedup<I, F> { Dedup { runs: self.equal_runs(is_same) } }
    pub fn dedup_with_count(self) -> EqualRuns<I, ()> { self.equal_runs(()) }
    pub fn dedup_by_with_count(self, is_same: F) -> EqualRuns<I, F> { self.equal_runs(is_same) }
    fn equal_runs(self, is_same: F) -> EqualRuns<I, F> {
        EqualRuns { iter: self.fuse(), is_same, ahead: None, has_started: false }
    }
    pub fn tuple_windows(self) -> TupleWindows<I, T> { TupleWindows { iter: self, window: None } }
    pub fn intersperse(self, separator: I::Item) -> Intersperse<I> {
        Intersperse { iter: self.fuse().peekable(), separator, is_separators_turn: false }
    }
    pub fn merge(self, other: U) -> Merge<I, U::IntoIter> where U::IntoIter: Pure {
        Merge { left: self.fuse().peekable(), right: into_iterator(other).fuse().peekable() }
    }
}

pub fn zip(left: A, right: B) -> Zip<A::IntoIter, B::IntoIter> { into_iterator(left).zip(right) }
pub fn zip_eq(left: A, right: B) -> Zip<A::IntoIter, B::IntoIter> { into_iterator(left).zip(right) }
pub fn enumerate(items: I) -> Enumerate<I::IntoIter> { into_iterator(items).enumerate() }
pub fn rev(items: I) -> Rev<I::IntoIter> { into_iterator(items).rev() }
pub fn chain(first: A, second: B) -> Chain<A::IntoIter, B::IntoIter> { into_iterator(first).chain(second) }
pub fn repeat_n(item: T, count: usize) -> RepeatN<T> { repeat_n(item, count) }

struct Positions<I, F> { iter: Enumerate<I>, test: F }

impl Positions<I, F> {
    fn next(&mut self) -> Option<usize> { (&mut self.iter).position_of(&mut self.test) }
    fn next_back(&mut self) -> Option<usize> where I: next_back + len {
        (&mut self.iter).rev().position_of(&mut self.test)
    }
    fn each(self, body: B) {
        for (i, item) in self.iter {
            if (self.test)(item) { body(i) }
        }
    }
}

struct Unique<I> { iter: I, seen: HashSet<I::Item> }

impl Unique<I> {
    fn next(&mut self) -> Option<I::Item> {
        loop {
            let item = self.iter.next()?;
            if self.seen.insert(clone(&item)) { return Some(item); }
        }
    }
    fn next_back(&mut self) -> Option<I::Item> where I: next_back {
        loop {
            let item = self.iter.next_back()?;
            if self.seen.insert(clone(&item)) { return Some(item); }
        }
    }
    fn each(mut self, body: B) {
        for item in self.iter {
            if self.seen.insert(clone(&item)) { body(item) }
        }
    }
}

struct UniqueBy<I, F> { iter: I, key: F, seen: HashSet<F::Output> }

impl UniqueBy<I, F> {
    fn next(&mut self) -> Option<I::Item> {
        loop {
            let item = self.iter.next()?;
            if self.seen.insert((self.key)(&item)) { return Some(item); }
        }
    }
    fn each(mut self, body: B) {
        for item in self.iter {
            if self.seen.insert((self.key)(&item)) { body(item) }
        }
    }
}

/// Yields the length and the first item of each run of consecutive items that `is_same` finds equal to that first item.
/// If `F` is `()`, the items are compared with `==`.
struct EqualRuns<I, F> { iter: Fuse<I>, is_same: F, ahead: Option<I::Item>, has_started: bool }

impl EqualRuns<I, ()> {
    fn goes_on(&mut self, first: &I::Item, item: &I::Item) -> bool { *first == *item }
}

impl EqualRuns<I, F> {
    fn goes_on(&mut self, first: &I::Item, item: &I::Item) -> bool { (self.is_same)(first, item) }
    fn next(&mut self) -> Option<(usize, I::Item)> {
        self.has_started = true;
        let first = match self.ahead.take() { Some(item) => item, None => self.iter.next()? };
        let mut count = 1;
        while let Some(item) = self.iter.next() {
            if !self.goes_on(&first, &item) {
                self.ahead = Some(item);
                break;
            }
            count += 1;
        }
        Some((count, first))
    }
    fn each(mut self, body: B) where I: Rereadable, I::Item: Cheap {
        if self.has_started {
            while let Some(run) = self.next() { body(run) }
            return;
        }
        let (mut i, end) = self.iter.iter.span();
        while i < end {
            let (start, first) = (i, self.iter.iter.at(i));
            i += 1;
            while i < end && self.goes_on(&first, &self.iter.iter.at(i)) { i += 1 }
            body((i - start, first))
        }
    }
}

struct Dedup<I, F> { runs: EqualRuns<I, F> }

impl Dedup<I, F> {
    fn next(&mut self) -> Option<I::Item> { Some(self.runs.next()?.1) }
    fn each(self, body: B) { for (_, item) in self.runs { body(item) } }
}

impl<T: Plain> Vec<T> {
    fn from_iter(items: Dedup<I, ()>) -> Self where I: Finite, (I::Item, T): Same {
        let mut all = Self::default();
        if let Some(first) = items.runs.ahead { all.push(first) }
        all.extend(items.runs.iter);
        all.dedup();
        all
    }
}

struct TakeThrough<I, F> { iter: I, test: F, is_done: bool }

impl TakeThrough<I, F> {
    fn next(&mut self) -> Option<I::Item> {
        if self.is_done { return None; }
        let item = self.iter.next()?;
        self.is_done = !(self.test)(&item);
        Some(item)
    }
}

struct Interleave<A, B> { first: Fuse<A>, second: Fuse<B>, is_seconds_turn: bool }

impl Interleave<A, B> {
    fn next(&mut self) -> Option<A::Item> {
        self.is_seconds_turn = !self.is_seconds_turn;
        if self.is_seconds_turn && let Some(item) = self.first.next() { return Some(item); }
        if let Some(item) = self.second.next() { Some(item) } else { self.first.next() }
    }
}

struct Intersperse<I> { iter: Peekable<Fuse<I>>, separator: I::Item, is_separators_turn: bool }

impl Intersperse<I> {
    fn next(&mut self) -> Option<I::Item> {
        self.iter.peek()?;
        self.is_separators_turn = !self.is_separators_turn;
        if self.is_separators_turn { self.iter.next() } else { Some(clone(&self.separator)) }
    }
}

struct Merge<A, B> { left: Peekable<Fuse<A>>, right: Peekable<Fuse<B>> }

impl Merge<A, B> {
    fn next(&mut self) -> Option<A::Item> {
        let Some(left) = self.left.peek() else { return self.right.next() };
        let is_right_first = match self.right.peek() { Some(right) => !(*left <= *right), None => false };
        if is_right_first { self.right.next() } else { self.left.next() }
    }
}

struct Tuples<I, T> { iter: Fuse<I> }

impl Tuples<I, T> {
    fn next(&mut self) -> Option<T> { T::taken_from(&mut self.iter) }
}

struct TupleWindows<I, T> { iter: I, window: Option<T> }

impl TupleWindows<I, T> {
    fn next(&mut self) -> Option<T> {
        let window: T = match &self.window {
            Some(last) => last.followed_by(self.iter.next()?),
            None => T::taken_from(&mut self.iter)?,
        };
        self.window = Some(clone(&window));
        Some(window)
    }
    fn each(mut self, body: B) where I: Rereadable {
        if self.window.is_some() {
            while let Some(window) = self.next() { body(window) }
            return;
        }
        let (start, end) = self.iter.span();
        for i in start..end.saturating_sub(T::arity() - 1) { body(T::found_at(&mut self.iter, i)) }
    }
}

// Helpers for building the tuples of one to four items that `tuples`, `tuple_windows` and similar methods yield.

impl (T,) {
    fn arity() -> usize { 1 }
    fn taken_from(items: &mut I) -> Option<Self> { Some((items.next()?,)) }
    fn found_at(items: &mut I, i: usize) -> Self { (items.at(i),) }
    fn followed_by(&self, item: T) -> Self { (item,) }
}

impl (T, T) {
    fn arity() -> usize { 2 }
    fn taken_from(items: &mut I) -> Option<Self> { Some((items.next()?, items.next()?)) }
    fn found_at(items: &mut I, i: usize) -> Self { (items.at(i), items.at(i + 1)) }
    fn followed_by(&self, item: T) -> Self { (clone(&self.1), item) }
}

impl (T, T, T) {
    fn arity() -> usize { 3 }
    fn taken_from(items: &mut I) -> Option<Self> { Some((items.next()?, items.next()?, items.next()?)) }
    fn found_at(items: &mut I, i: usize) -> Self { (items.at(i), items.at(i + 1), items.at(i + 2)) }
    fn followed_by(&self, item: T) -> Self { (clone(&self.1), clone(&self.2), item) }
}

impl (T, T, T, T) {
    fn arity() -> usize { 4 }
    fn taken_from(items: &mut I) -> Option<Self> { Some((items.next()?, items.next()?, items.next()?, items.next()?)) }
    fn found_at(items: &mut I, i: usize) -> Self { (items.at(i), items.at(i + 1), items.at(i + 2), items.at(i + 3)) }
    fn followed_by(&self, item: T) -> Self { (clone(&self.1), clone(&self.2), clone(&self.3), item) }
}
