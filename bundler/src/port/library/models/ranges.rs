// Models of ranges as bounds, as indices and as iterators. Inside a model, a `for` over a literal range such as `a..b`
// becomes a counted loop.

struct Range<T> { start: T, end: T }
struct RangeInclusive<T> { start: T, end: T, is_exhausted: bool }
struct RangeFrom<T> { start: T }
#[derive(Copy)]
struct RangeTo<T> { end: T }
#[derive(Copy)]
struct RangeToInclusive<T> { end: T }

#[derive(Copy)]
enum Bound<T> {
    Included(T),
    Excluded(T),
    Unbounded,
}

impl Bound<T> {
    fn as_ref(&self) -> Bound<&T> {
        match self { Included(end) => Included(end), Excluded(end) => Excluded(end), Unbounded => Unbounded }
    }
}

impl Bound<&T> {
    fn cloned(self) -> Bound<T> {
        match self {
            Included(end) => Included(clone(end)),
            Excluded(end) => Excluded(clone(end)),
            Unbounded => Unbounded,
        }
    }
}

impl Range<T> {
    fn start_bound(&self) -> Bound<&T> { Included(&self.start) }
    fn end_bound(&self) -> Bound<&T> { Excluded(&self.end) }
    fn is_empty(&self) -> bool { !(self.start < self.end) }
}

impl RangeInclusive<T> {
    fn new(start: T, end: T) -> Self { RangeInclusive { start, end, is_exhausted: false } }
    fn start(&self) -> &T { &self.start }
    fn end(&self) -> &T { &self.end }
    fn start_bound(&self) -> Bound<&T> { Included(&self.start) }
    fn end_bound(&self) -> Bound<&T> { if self.is_exhausted { Excluded(&self.end) } else { Included(&self.end) } }
    fn is_empty(&self) -> bool { self.is_exhausted || !(self.start <= self.end) }
    fn into_inner(self) -> (T, T) { (self.start, self.end) }
}

impl RangeFrom<T> {
    fn start_bound(&self) -> Bound<&T> { Included(&self.start) }
    fn end_bound(&self) -> Bound<&T> { Unbounded }
}

impl RangeTo<T> {
    fn start_bound(&self) -> Bound<&T> { Unbounded }
    fn end_bound(&self) -> Bound<&T> { Excluded(&self.end) }
}

impl RangeToInclusive<T> {
    fn start_bound(&self) -> Bound<&T> { Unbounded }
    fn end_bound(&self) -> Bound<&T> { Included(&self.end) }
}

impl RangeFull {
    fn start_bound(&self) -> Bound<&T> { Unbounded }
    fn end_bound(&self) -> Bound<&T> { Unbounded }
    fn first_index(&self) -> usize { 0 }
    fn end_index(&self, length: usize) -> usize { length }
    fn ends_within(&self, _: usize) -> bool { true }
    fn cursors(&self, tree: &'a C) -> (Cursor<&'a C>, Cursor<&'a C>) { (tree.first_cursor(), tree.end_cursor()) }
}

impl (Bound<T>, Bound<T>) {
    fn start_bound(&self) -> Bound<&T> { self.0.as_ref() }
    fn end_bound(&self) -> Bound<&T> { self.1.as_ref() }
}

impl<R: start_bound> R {
    fn contains(&self, item: &U) -> bool {
        let is_above = match self.start_bound() {
            Included(start) => *start <= *item,
            Excluded(start) => *start < *item,
            Unbounded => true,
        };
        is_above && match self.end_bound() {
            Included(end) => *item <= *end,
            Excluded(end) => *item < *end,
            Unbounded => true,
        }
    }
    fn first_index(&self) -> usize {
        match self.start_bound() {
            Included(start) => *start,
            Excluded(start) => (*start).saturating_add(1),
            Unbounded => 0,
        }
    }
    /// Whether the range ends at or before `length`. Comparing `end_index` would not do, since that wraps for
    /// `..=usize::MAX`.
    fn ends_within(&self, length: usize) -> bool {
        match self.end_bound() { Included(end) => *end < length, Excluded(end) => *end <= length, Unbounded => true }
    }
    fn end_index(&self, length: usize) -> usize {
        match self.end_bound() { Included(end) => *end + 1, Excluded(end) => *end, Unbounded => length }
    }
    fn cursors(&self, tree: &'a C) -> (Cursor<&'a C>, Cursor<&'a C>) {
        let first = match self.start_bound() {
            Included(key) => tree.lower_bound(key),
            Excluded(key) => tree.upper_bound(key),
            Unbounded => tree.first_cursor(),
        };
        let last = match self.end_bound() {
            Included(key) => tree.upper_bound(key),
            Excluded(key) => tree.lower_bound(key),
            Unbounded => tree.end_cursor(),
        };
        (first, last)
    }
}

impl<T: Integer> T {
    fn forward(self, count: usize) -> T { self.wrapping_add(count as T) }
    fn backward(self, count: usize) -> T { self.wrapping_sub(count as T) }
    fn successor(self) -> T { self + 1 }
    fn predecessor(self) -> T { self - 1 }
    /// Returns the distance from `self` up to `end`, saturating at `usize::MAX`.
    fn steps_to(self, end: T) -> usize where T: Wide { end.abs_diff(self).min(usize::MAX as u128) as usize }
    fn steps_to(self, end: T) -> usize where T: Signed { (end as usize).wrapping_sub(self as usize) }
    fn steps_to(self, end: T) -> usize { end as usize - self as usize }
    fn is_valid(self) -> bool { true }
}

/// A range of characters skips the surrogates, U+D800 to U+DFFF, which are not valid `char`s.
impl char {
    fn successor(self) -> char {
        if self as u32 == 0xd7ff { (0xe000 as u32) as char } else { (self as u32 + 1) as char }
    }
    fn predecessor(self) -> char {
        if self as u32 == 0xe000 { (0xd7ff as u32) as char } else { (self as u32 - 1) as char }
    }
    fn is_valid(self) -> bool { (self as u32) < 0xd800 || self as u32 >= 0xe000 }
}

impl Range<T> {
    fn next(&mut self) -> Option<T> {
        if self.start >= self.end { return None; }
        let i = self.start;
        self.start = i.successor();
        Some(i)
    }
    fn next_back(&mut self) -> Option<T> {
        if self.start >= self.end { return None; }
        self.end = self.end.predecessor();
        Some(self.end)
    }
    fn each(self, body: B) {
        for i in self.start..self.end {
            if i.is_valid() { body(i) }
        }
    }
    fn each_back(self, body: B) {
        for i in (self.start..self.end).rev() {
            if i.is_valid() { body(i) }
        }
    }
    fn is_ascending(&self) {}
}

impl<T: Integer> Range<T> {
    fn len(&self) -> usize { self.start.steps_to(self.end.max(self.start)) }
    fn each_step(self, step: usize, body: B) {
        for i in (self.start..self.end).step_by(step) { body(i) }
    }
    fn advance(&mut self, count: usize) -> usize {
        let taken = count.min(self.len());
        self.start = self.start.forward(taken);
        count - taken
    }
    fn advance_back(&mut self, count: usize) -> usize {
        let taken = count.min(self.len());
        self.end = self.end.backward(taken);
        count - taken
    }
}

impl RangeInclusive<T> {
    fn next(&mut self) -> Option<T> {
        if self.is_empty() { return None; }
        let i = self.start;
        if i < self.end { self.start = i.successor() } else { self.is_exhausted = true }
        Some(i)
    }
    fn next_back(&mut self) -> Option<T> {
        if self.is_empty() { return None; }
        let i = self.end;
        if self.start < i { self.end = i.predecessor() } else { self.is_exhausted = true }
        Some(i)
    }
    fn each(self, body: B) {
        if self.is_exhausted { return; }
        for i in self.start..=self.end {
            if i.is_valid() { body(i) }
        }
    }
    fn each_back(self, body: B) {
        if self.is_exhausted { return; }
        for i in (self.start..=self.end).rev() {
            if i.is_valid() { body(i) }
        }
    }
    fn is_ascending(&self) {}
}

impl<T: Integer> RangeInclusive<T> {
    fn len(&self) -> usize { if self.is_empty() { 0 } else { self.start.steps_to(self.end) + 1 } }
    fn each_step(self, step: usize, body: B) {
        if self.is_exhausted { return; }
        for i in (self.start..=self.end).step_by(step) { body(i) }
    }
    fn advance(&mut self, count: usize) -> usize {
        if self.is_empty() { return count; }
        let taken = count.min(self.start.steps_to(self.end));
        self.start = self.start.forward(taken);
        self.is_exhausted = taken < count;
        count - taken - self.is_exhausted as usize
    }
    fn advance_back(&mut self, count: usize) -> usize {
        if self.is_empty() { return count; }
        let taken = count.min(self.start.steps_to(self.end));
        self.end = self.end.backward(taken);
        self.is_exhausted = taken < count;
        count - taken - self.is_exhausted as usize
    }
}

impl<T: Unending> RangeFrom<T> {
    fn next(&mut self) -> Option<T> {
        let i = self.start;
        self.start = i.successor();
        Some(i)
    }
    fn each(self, body: B) {
        let mut i = self.start;
        loop {
            body(i);
            i = i.successor();
        }
    }
}

impl<T: Integer> RangeFrom<T> {
    fn each_step(self, step: usize, body: B) {
        let mut i = self.start;
        loop {
            body(i);
            i = i.forward(step);
        }
    }
    fn advance(&mut self, count: usize) -> usize {
        self.start = self.start.forward(count);
        0
    }
}
