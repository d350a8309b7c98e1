// Models for iterators with random access: `span` gives the range of their indices, and `at` the item at one. A `for`
// over such an iterator becomes a plain counted loop.

impl Rev<I> {
    fn each(self, body: B) { for item in backwards(self.iter) { body(item) } }
    fn each_back(self, body: B) { for item in self.iter { body(item) } }
}

impl<I: at> I {
    fn each(mut self, body: B) {
        let (start, end) = self.span();
        for i in start..end { body(self.at(i)) }
    }
    fn each_back(mut self, body: B) {
        let (start, end) = self.span();
        for i in (start..end).rev() { body(self.at(i)) }
    }
    fn each_step(mut self, step: usize, body: B) {
        let (start, end) = self.span();
        for i in (start..end).step_by(step) { body(self.at(i)) }
    }
    fn size(&self) -> usize {
        let (start, end) = self.span();
        end.saturating_sub(start)
    }
    /// Returns the index of the item that comes after the first `count` items.
    fn index_after(&self, count: usize) -> usize {
        let start = self.span().0;
        if start == 0 { count } else { start.saturating_add(count) }
    }
}

impl Range<usize> {
    fn span(&self) -> (usize, usize) { (self.start, self.end) }
    fn at(&mut self, index: usize) -> usize { index }
}

impl<I: at> Cloned<I> where I::Item::Target: Bitwise {
    fn span(&self) -> (usize, usize) { self.iter.span() }
    fn at(&mut self, index: usize) -> I::Item::Target { clone(self.iter.at(index)) }
}

impl<I: at> Enumerate<I> {
    fn span(&self) -> (usize, usize) { self.iter.span() }
    fn at(&mut self, index: usize) -> (usize, I::Item) { (self.count + (index - self.span().0), self.iter.at(index)) }
}

impl<I: at + len> Rev<I> {
    fn span(&self) -> (usize, usize) { (0, self.iter.size()) }
    fn at(&mut self, index: usize) -> I::Item { self.iter.at(self.iter.span().1 - 1 - index) }
}

impl<I: at> Skip<I> {
    fn span(&self) -> (usize, usize) { (self.iter.index_after(self.count), self.iter.span().1) }
    fn at(&mut self, index: usize) -> I::Item { self.iter.at(index) }
}

impl<I: at> Take<I> {
    fn span(&self) -> (usize, usize) { (self.iter.span().0, self.iter.span().1.min(self.iter.index_after(self.left))) }
    fn at(&mut self, index: usize) -> I::Item { self.iter.at(index) }
}

impl<A: at, B: at> Zip<A, B> {
    fn span(&self) -> (usize, usize) { (0, self.left.size().min(self.right.size())) }
    fn at(&mut self, index: usize) -> (A::Item, B::Item) {
        (self.left.at(self.left.span().0 + index), self.right.at(self.right.span().0 + index))
    }
}
