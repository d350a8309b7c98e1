// Models of the adaptors that select or number items by position, and so call `nth` on their source. Every call in a
// model is inlined, so a method that may need `nth` twice has a single call of it in a loop. With two calls, the C++
// would double in size with each adaptor in a chain.

struct Enumerate<I> { iter: I, count: usize }

impl Enumerate<I> {
    fn len(&self) -> usize where I: len { self.iter.len() }
    fn count(self) -> usize { self.iter.count() }
    fn next(&mut self) -> Option<(usize, I::Item)> { Some(self.numbered(self.iter.next()?, 0)) }
    fn nth(&mut self, skipped: usize) -> Option<(usize, I::Item)> {
        Some(self.numbered(self.iter.nth(skipped)?, skipped))
    }
    fn numbered(&mut self, item: I::Item, skipped: usize) -> (usize, I::Item) {
        let i = self.count + skipped;
        self.count = i + 1;
        (i, item)
    }
    fn next_back(&mut self) -> Option<(usize, I::Item)> where I: next_back + len {
        let item = self.iter.next_back()?;
        Some((self.count + self.iter.len(), item))
    }
    fn advance(&mut self, count: usize) -> usize {
        let missing = self.iter.advance(count);
        self.count += count - missing;
        missing
    }
    fn advance_back(&mut self, count: usize) -> usize { self.iter.advance_back(count) }
    fn each(self, body: B) {
        let mut i = self.count;
        for item in self.iter {
            body((i, item));
            i += 1;
        }
    }
}

struct Rev<I> { iter: I }

impl Rev<I> {
    fn len(&self) -> usize where I: len { self.iter.len() }
    fn next(&mut self) -> Option<I::Item> { self.iter.next_back() }
    fn next_back(&mut self) -> Option<I::Item> { self.iter.next() }
    fn nth(&mut self, skipped: usize) -> Option<I::Item> { self.iter.nth_back(skipped) }
    fn nth_back(&mut self, skipped: usize) -> Option<I::Item> { self.iter.nth(skipped) }
    fn advance(&mut self, count: usize) -> usize { self.iter.advance_back(count) }
    fn advance_back(&mut self, count: usize) -> usize { self.iter.advance(count) }
}

struct Skip<I> { iter: I, count: usize }

/// A `Fused` source keeps returning `None` at its end, so extra calls on it have no effect. These simpler methods
/// therefore need not make exactly the calls that Rust's do.
impl Skip<I> where I: Fused {
    fn next(&mut self) -> Option<I::Item> {
        let count = self.count;
        self.count = 0;
        self.iter.nth(count)
    }
    fn nth(&mut self, skipped: usize) -> Option<I::Item> { if self.catch_up() { self.iter.nth(skipped) } else { None } }
    fn advance(&mut self, count: usize) -> usize { if self.catch_up() { self.iter.advance(count) } else { count } }
    fn each(mut self, body: B) {
        if self.catch_up() { for item in self.iter { body(item) } }
    }
}

impl Skip<I> {
    fn len(&self) -> usize where I: len { self.iter.len().saturating_sub(self.count) }
    /// Skips the items that are still to be skipped, and returns whether the source had that many.
    fn catch_up(&mut self) -> bool {
        let count = self.count;
        self.count = 0;
        count == 0 || self.iter.nth(count - 1).is_some()
    }
    fn next(&mut self) -> Option<I::Item> {
        let count = self.count;
        self.count = 0;
        if count == 0 { self.iter.next() } else { self.iter.nth(count) }
    }
    fn nth(&mut self, skipped: usize) -> Option<I::Item> {
        loop {
            let is_one_call = skipped <= usize::MAX - self.count;
            let index = if is_one_call { self.count + skipped } else { self.count - 1 };
            self.count = 0;
            let item = self.iter.nth(index);
            if is_one_call || item.is_none() { return item; }
        }
    }
    fn advance(&mut self, count: usize) -> usize {
        let mut left = count;
        loop {
            let wanted = self.count.saturating_add(left);
            let passed = wanted - self.iter.advance(wanted);
            left -= passed.saturating_sub(self.count);
            self.count = self.count.saturating_sub(passed);
            if passed < wanted || left == 0 { return left; }
        }
    }
    fn next_back(&mut self) -> Option<I::Item> where I: next_back + len {
        if self.len() > 0 { self.iter.next_back() } else { None }
    }
    fn advance_back(&mut self, count: usize) -> usize {
        let taken = count.min(self.len());
        self.iter.advance_back(taken);
        count - taken
    }
}

struct Take<I> { iter: I, left: usize }

impl Take<Repeat<T>> {
    fn len(&self) -> usize { self.left }
    fn next_back(&mut self) -> Option<T> { self.next() }
    fn nth_back(&mut self, skipped: usize) -> Option<T> { self.nth(skipped) }
}

impl Take<RepeatWith<F>> {
    fn len(&self) -> usize { self.left }
}

impl Take<I> {
    fn len(&self) -> usize where I: len { self.iter.len().min(self.left) }
    fn next(&mut self) -> Option<I::Item> {
        if self.left == 0 { return None; }
        self.left -= 1;
        self.iter.next()
    }
    fn nth(&mut self, skipped: usize) -> Option<I::Item> {
        let left = self.left;
        self.left = left.saturating_sub(skipped).saturating_sub(1);
        if skipped < left { return self.iter.nth(skipped); }
        if left > 0 { self.iter.nth(left - 1); }
        None
    }
    fn advance(&mut self, count: usize) -> usize {
        let wanted = count.min(self.left);
        let taken = wanted - self.iter.advance(wanted);
        self.left -= taken;
        count - taken
    }
    fn next_back(&mut self) -> Option<I::Item> where I: next_back + len {
        if self.left == 0 { return None; }
        let surplus = self.iter.len().saturating_sub(self.left);
        self.left -= 1;
        self.iter.nth_back(surplus)
    }
    fn nth_back(&mut self, skipped: usize) -> Option<I::Item> {
        let length = self.iter.len();
        if skipped < self.left {
            let surplus = length.saturating_sub(self.left);
            self.left -= skipped + 1;
            return self.iter.nth_back(surplus + skipped);
        }
        if length > 0 { self.iter.nth_back(length - 1); }
        None
    }
    fn each(mut self, body: B) {
        if self.left == 0 { return; }
        for item in self.iter {
            body(item);
            self.left -= 1;
            if self.left == 0 { break; }
        }
    }
}

struct StepBy<I> { iter: I, step: usize, is_first: bool }

impl StepBy<I> {
    fn gap(&self) -> usize { if self.is_first { 0 } else { self.step - 1 } }
    fn len(&self) -> usize where I: len { self.iter.len().saturating_sub(self.gap()).div_ceil(self.step) }
    fn next(&mut self) -> Option<I::Item> { self.nth_near(0) }
    fn nth(&mut self, skipped: usize) -> Option<I::Item> where I: len + Fused, Self: Counted { self.nth_near(skipped) }
    /// Mirrors Rust's `StepBy::nth`, which takes the first item alone and then skips `steps * length` items, in several
    /// calls if that overflows a `usize`. Only the last call of the source's `nth` decides the result, even if an
    /// earlier one returned `None`.
    fn nth(&mut self, skipped: usize) -> Option<I::Item> {
        let mut takes_one_step = !self.is_first && skipped == usize::MAX;
        let (mut steps, mut length) = (skipped.saturating_add(!self.is_first as usize), self.step);
        if self.is_first {
            self.is_first = false;
            let first = self.iter.next();
            if skipped == 0 { return first; }
        }
        loop {
            let mut count = length;
            if takes_one_step {
                takes_one_step = false;
            } else if steps <= usize::MAX / length {
                count = steps * length;
                steps = 0;
            } else {
                let (some_steps, some_length) = (usize::MAX / length, usize::MAX / steps);
                count = (some_steps * length).max(some_length * steps);
                if count == some_steps * length { steps -= some_steps } else { length -= some_length }
            }
            let item = self.iter.nth(count - 1);
            if steps == 0 { return item; }
        }
    }
    fn nth_near(&mut self, skipped: usize) -> Option<I::Item> {
        let gap = self.gap();
        self.is_first = false;
        self.iter.nth(if skipped == 0 { gap } else { skipped.saturating_mul(self.step).saturating_add(gap) })
    }
    fn advance(&mut self, count: usize) -> usize where I: Quiet {
        let (most, mut left) = (usize::MAX / self.step, count);
        loop {
            let missing = self.advance_near(left.min(most));
            left = left.saturating_sub(most);
            if left == 0 || missing > 0 { return left + missing; }
        }
    }
    fn advance_near(&mut self, count: usize) -> usize {
        if count == 0 { return 0; }
        let gap = self.gap();
        self.is_first = false;
        let wanted = (count - 1).saturating_mul(self.step).saturating_add(gap).saturating_add(1);
        let missing = self.iter.advance(wanted);
        if missing == 0 { 0 } else { count - (wanted - missing).saturating_sub(gap).div_ceil(self.step) }
    }
    fn next_back(&mut self) -> Option<I::Item> where I: next_back + len { self.nth_back(0) }
    fn nth_back(&mut self, skipped: usize) -> Option<I::Item> {
        let rest = self.iter.len() % self.step;
        let surplus = if !self.is_first { rest } else if rest == 0 { self.step - 1 } else { rest - 1 };
        let all = if skipped == 0 { surplus } else { skipped.saturating_mul(self.step).saturating_add(surplus) };
        self.iter.nth_back(all)
    }
    fn each(mut self, body: B) where I: each_step {
        if !self.is_first { self.iter.advance(self.step - 1); }
        for item in stepping(self.iter, self.step) { body(item) }
    }
}
