// Models of the adaptors that take items from more than one iterator.

struct Cycle<I> { start: I, iter: I }

impl Cycle<I> {
    fn next(&mut self) -> Option<I::Item> {
        if let Some(item) = self.iter.next() { return Some(item); }
        self.iter = clone(&self.start);
        self.iter.next()
    }
    fn advance(&mut self, count: usize) -> usize {
        let mut left = self.iter.advance(count);
        while left > 0 {
            self.iter = clone(&self.start);
            let missing = self.iter.advance(left);
            if missing == left { break; }
            left = missing;
        }
        left
    }
}

struct Flatten<I> { iter: Fuse<I>, front: Option<I::Item::IntoIter>, back: Option<I::Item::IntoIter> }

impl Flatten<I> {
    fn next(&mut self) -> Option<I::Item::IntoIter::Item> {
        loop {
            if let Some(inner) = &mut self.front && let Some(item) = inner.next() { return Some(item); }
            self.front = None;
            let Some(group) = self.iter.next() else { break };
            self.front = Some(into_iterator(group));
        }
        let item = self.back.as_mut()?.next();
        if item.is_none() { self.back = None }
        item
    }
    fn next_back(&mut self) -> Option<I::Item::IntoIter::Item> where I: next_back, I::Item::IntoIter: next_back {
        loop {
            if let Some(inner) = &mut self.back && let Some(item) = inner.next_back() { return Some(item); }
            self.back = None;
            let Some(group) = self.iter.next_back() else { break };
            self.back = Some(into_iterator(group));
        }
        let item = self.front.as_mut()?.next_back();
        if item.is_none() { self.front = None }
        item
    }
    fn nth(&mut self, skipped: usize) -> Option<I::Item::IntoIter::Item> {
        if self.advance(skipped) > 0 { None } else { self.next() }
    }
    fn advance(&mut self, count: usize) -> usize where I::Item::IntoIter: OneShot { self.advance_by_next(count) }
    /// Skips `count` items. Even for a count of 0 it calls `advance` on an inner iterator, as Rust does, because an
    /// inner `Skip` then consumes the items that it skips.
    fn advance(&mut self, count: usize) -> usize {
        let mut left = count;
        loop {
            if let Some(inner) = &mut self.front {
                left = inner.advance(left);
                if left == 0 { return 0; }
            }
            self.front = None;
            let Some(group) = self.iter.next() else { break };
            self.front = Some(into_iterator(group));
        }
        if let Some(inner) = &mut self.back { left = inner.advance(left) }
        if left > 0 { self.back = None }
        left
    }
    fn advance_back(&mut self, count: usize) -> usize {
        let mut left = count;
        while left > 0 {
            if let Some(inner) = &mut self.back { left = inner.advance_back(left) }
            if left == 0 { break; }
            self.back = None;
            let Some(group) = self.iter.next_back() else { break };
            self.back = Some(into_iterator(group));
        }
        if left > 0 && let Some(inner) = &mut self.front { left = inner.advance_back(left) }
        if left > 0 { self.front = None }
        left
    }
    fn count(self) -> usize {
        let mut count = 0;
        if let Some(inner) = self.front { count += inner.count() }
        for group in self.iter { count += into_iterator(group).count() }
        if let Some(inner) = self.back { count += inner.count() }
        count
    }
    fn each(self, body: B) {
        if let Some(inner) = self.front { for item in inner { body(item) } }
        for group in self.iter { for item in group { body(item) } }
        if let Some(inner) = self.back { for item in inner { body(item) } }
    }
}

struct Zip<A, B> { left: A, right: B }

impl Zip<A, B> {
    fn len(&self) -> usize where A: len, B: len { self.left.len().min(self.right.len()) }
    fn next(&mut self) -> Option<(A::Item, B::Item)> { Some((self.left.next()?, self.right.next()?)) }
    fn advance(&mut self, count: usize) -> usize where Self: Quiet {
        self.left.advance(count).max(self.right.advance(count))
    }
    fn next_back(&mut self) -> Option<(A::Item, B::Item)> where A: next_back + len, B: next_back + len {
        let length = self.len();
        self.left.advance_back(self.left.len() - length);
        self.right.advance_back(self.right.len() - length);
        Some((self.left.next_back()?, self.right.next_back()?))
    }
    fn each(mut self, body: C) {
        for left in self.left {
            let Some(right) = self.right.next() else { break };
            body((left, right));
        }
    }
}

/// Once one side of a chain has returned `None` and the other side has been started, the first is never polled again.
struct Chain<A, B> { first: A, second: B, has_first: bool, has_second: bool }

impl Chain<A, B> {
    fn next(&mut self) -> Option<A::Item> {
        if self.has_first && let Some(item) = self.first.next() { return Some(item); }
        self.has_first = false;
        if self.has_second { self.second.next() } else { None }
    }
    fn next_back(&mut self) -> Option<A::Item> where A: next_back, B: next_back {
        if self.has_second && let Some(item) = self.second.next_back() { return Some(item); }
        self.has_second = false;
        if self.has_first { self.first.next_back() } else { None }
    }
    fn nth(&mut self, skipped: usize) -> Option<A::Item> {
        let mut left = skipped;
        if self.has_first {
            left = self.first.advance(skipped);
            if left == 0 && let Some(item) = self.first.next() { return Some(item); }
            self.has_first = false;
        }
        if self.has_second { self.second.nth(left) } else { None }
    }
    fn advance(&mut self, count: usize) -> usize {
        let left = if self.has_first { self.first.advance(count) } else { count };
        if left == 0 { return 0; }
        self.has_first = false;
        if self.has_second { self.second.advance(left) } else { left }
    }
    fn advance_back(&mut self, count: usize) -> usize {
        let left = if self.has_second { self.second.advance_back(count) } else { count };
        if left == 0 { return 0; }
        self.has_second = false;
        if self.has_first { self.first.advance_back(left) } else { left }
    }
    fn count(self) -> usize {
        (if self.has_first { self.first.count() } else { 0 }) + if self.has_second { self.second.count() } else { 0 }
    }
    fn each(self, body: C) {
        if self.has_first { for item in self.first { body(item) } }
        if self.has_second { for item in self.second { body(item) } }
    }
}
