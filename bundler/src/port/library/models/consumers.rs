// Models of the methods that consume items from any iterator.

/// Advancing a `Quiet` iterator has no visible effects, so these methods can answer without producing every item.
impl<I: Quiet> I {
    fn count(self) -> usize where I: at { self.size() }
    fn count(self) -> usize where I: len + Counted { self.len() }
    fn last(mut self) -> Option<I::Item> where I: next_back + Counted + Reversible { self.next_back() }
    fn last(mut self) -> Option<I::Item> where I: is_ascending + next_back { self.next_back() }
    fn min(mut self) -> Option<I::Item> where I: is_ascending { self.next() }
    fn max(mut self) -> Option<I::Item> where I: is_ascending + next_back { self.next_back() }
}

// The adaptors below forward `count` and `last` to their source, which may answer without a loop.

impl Skip<I> {
    fn count(mut self) -> usize { if self.catch_up() { self.iter.count() } else { 0 } }
    fn last(mut self) -> Option<I::Item> { if self.catch_up() { self.iter.last() } else { None } }
}

impl Fuse<I> {
    fn count(self) -> usize { if self.is_done { 0 } else { self.iter.count() } }
    fn last(self) -> Option<I::Item> { if self.is_done { None } else { self.iter.last() } }
}

impl Chain<A, B> {
    fn last(self) -> Option<A::Item> {
        let earlier: Option<A::Item> = if self.has_first { self.first.last() } else { None };
        if self.has_second { self.second.last().or(earlier) } else { earlier }
    }
}

impl Flatten<I> {
    fn last(self) -> Option<I::Item::IntoIter::Item> {
        let mut last: Option<I::Item::IntoIter::Item> = None;
        if let Some(inner) = self.front { last = inner.last() }
        for group in self.iter { last = into_iterator(group).last().or(last) }
        if let Some(inner) = self.back { last = inner.last().or(last) }
        last
    }
}

impl Peekable<I> {
    fn count(self) -> usize {
        if self.has_peeked && self.ahead.is_none() { 0 } else { self.has_peeked as usize + self.iter.count() }
    }
    fn last(mut self) -> Option<I::Item> {
        if self.has_peeked && self.ahead.is_none() { return None; }
        let ahead: Option<I::Item> = if self.has_peeked { self.taken() } else { None };
        self.iter.last().or(ahead)
    }
}

impl<I: next> I {
    fn each(mut self, body: B) { while let Some(item) = self.next() { body(item) } }
    fn each_back(mut self, body: B) { while let Some(item) = self.next_back() { body(item) } }
    fn advance(&mut self, count: usize) -> usize { self.advance_by_next(count) }
    fn advance_by_next(&mut self, count: usize) -> usize {
        let mut left = count;
        while left > 0 && self.next().is_some() { left -= 1 }
        left
    }
    fn advance_back(&mut self, count: usize) -> usize {
        let mut left = count;
        while left > 0 && self.next_back().is_some() { left -= 1 }
        left
    }
    fn nth(&mut self, skipped: usize) -> Option<I::Item> {
        if skipped > 0 && self.advance(skipped) > 0 { None } else { self.next() }
    }
    fn nth_back(&mut self, skipped: usize) -> Option<I::Item> {
        if skipped > 0 && self.advance_back(skipped) > 0 { None } else { self.next_back() }
    }
    fn for_each(self, action: F) { for item in self { action(item) } }
    fn count(self) -> usize { self.counted() }
    fn counted(self) -> usize {
        let mut count = 0;
        for _ in self { count += 1 }
        count
    }
    fn last(self) -> Option<I::Item> {
        let mut last: Option<I::Item> = None;
        for item in self { last = Some(item) }
        last
    }
    fn fold(self, start: A, f: F) -> F::Output {
        let mut folded: F::Output = start;
        for item in self { folded = f(folded, item) }
        folded
    }
    fn rfold(self, start: A, f: F) -> F::Output { self.rev().fold(start, f) }
    fn reduce(self, f: F) -> Option<I::Item> {
        let mut reduced: Option<I::Item> = None;
        for item in self { reduced = Some(match reduced { Some(sofar) => f(sofar, item), None => item }) }
        reduced
    }
    fn try_fold(self, start: A, f: F) -> F::Output {
        let mut folded: F::Output::Key = start;
        for item in self { folded = f(folded, item)? }
        F::Output::success(folded)
    }
    fn try_for_each(self, f: F) -> F::Output {
        for item in self { f(item)? }
        F::Output::success(())
    }
    fn sum(self) -> R { R::sum(self) }
    fn product(self) -> R { R::product(self) }
    fn collect(self) -> R { R::from_iter(self) }
    fn unzip(self) -> R { R::from_iter(self) }
    fn partition(self, test: F) -> (R, R) {
        let (mut passed, mut failed) = (R::default(), R::default());
        for item in self {
            if test(&item) { passed.add_item(item) } else { failed.add_item(item) }
        }
        (passed, failed)
    }

    fn any(self, test: F) -> bool {
        let mut found = false;
        for item in self {
            if test(item) { found = true; break; }
        }
        found
    }
    fn all(self, test: F) -> bool {
        let mut holds = true;
        for item in self {
            if !test(item) { holds = false; break; }
        }
        holds
    }
    fn find(self, test: F) -> Option<I::Item> {
        let mut found: Option<I::Item> = None;
        for item in self {
            if test(&item) { found = Some(item); break; }
        }
        found
    }
    fn rfind(self, test: F) -> Option<I::Item> { self.rev().find(test) }
    fn find_map(self, f: F) -> F::Output {
        let mut found: F::Output = None;
        for item in self {
            if let Some(value) = f(item) { found = Some(value); break; }
        }
        found
    }
    fn position(self, test: F) -> Option<usize> { self.enumerate().position_of(test) }
    fn rposition(self, test: F) -> Option<usize> { self.enumerate().rev().position_of(test) }
    fn position_of(self, test: F) -> Option<usize> {
        let mut found: Option<usize> = None;
        for (i, item) in self {
            if test(item) { found = Some(i); break; }
        }
        found
    }

    // Among equal items, `min` returns the first and `max` the last.
    fn min(self) -> Option<I::Item> { self.best(|old: &I::Item, new: &I::Item| -> bool { old.cmp(new).is_gt() }) }
    fn max(self) -> Option<I::Item> { self.best(|old: &I::Item, new: &I::Item| -> bool { old.cmp(new).is_le() }) }
    fn min_by(self, order: F) -> Option<I::Item> {
        self.best(|old: &I::Item, new: &I::Item| -> bool { order(old, new).is_gt() })
    }
    fn max_by(self, order: F) -> Option<I::Item> {
        self.best(|old: &I::Item, new: &I::Item| -> bool { order(old, new).is_le() })
    }
    fn min_by_key(self, key: F) -> Option<I::Item> { self.best_by_key(key, true) }
    fn max_by_key(self, key: F) -> Option<I::Item> { self.best_by_key(key, false) }
    fn best(self, gives_way: F) -> Option<I::Item> {
        let mut best: Option<I::Item> = None;
        for item in self {
            if best.is_none() || gives_way(best.as_ref().unwrap(), &item) { best = Some(item) }
        }
        best
    }
    fn best_by_key(self, key_of: F, wants_least: bool) -> Option<I::Item> {
        let mut best: Option<I::Item> = None;
        let mut best_key: F::Output = blank();
        for item in self {
            let key = key_of(&item);
            if best.is_none() || (&best_key).cmp(&key).is_gt() == wants_least {
                best_key = key;
                best = Some(item);
            }
        }
        best
    }
    fn is_sorted(mut self) -> bool {
        let Some(mut last) = self.next() else { return true };
        for item in self {
            if !(last <= item) { return false; }
            last = item;
        }
        true
    }

    // Models are looked up by name and not by trait, and a range has both `Iterator::eq` and `PartialEq::eq`. So
    // `Iterator`'s comparison methods have the prefix `iterator_`.
    fn iterator_eq(self, other: U) -> bool {
        let mut others = into_iterator(other);
        for item in self {
            let Some(other) = others.next() else { return false };
            if item != other { return false; }
        }
        others.next().is_none()
    }
    fn iterator_cmp(self, other: U) -> Ordering {
        let mut others = into_iterator(other);
        for item in self {
            let Some(other) = others.next() else { return Greater };
            let order = (&item).cmp(&other);
            if order.is_ne() { return order; }
        }
        if others.next().is_some() { Less } else { Equal }
    }
    fn iterator_partial_cmp(self, other: U) -> Option<Ordering> {
        let mut others = into_iterator(other);
        for item in self {
            let Some(other) = others.next() else { return Some(Greater) };
            let order = (&item).partial_cmp(&other)?;
            if order.is_ne() { return Some(order); }
        }
        Some(if others.next().is_some() { Less } else { Equal })
    }
    fn iterator_ne(self, other: U) -> bool { !self.iterator_eq(other) }
    fn iterator_lt(self, other: U) -> bool { is_lt(self.iterator_partial_cmp(other)) }
    fn iterator_le(self, other: U) -> bool { is_le(self.iterator_partial_cmp(other)) }
    fn iterator_gt(self, other: U) -> bool { is_gt(self.iterator_partial_cmp(other)) }
    fn iterator_ge(self, other: U) -> bool { is_ge(self.iterator_partial_cmp(other)) }
}

impl<R: Arithmetic> R {
    fn sum(items: I) -> R {
        let mut sum = R::zero();
        for item in items { sum += item }
        sum
    }
    fn product(items: I) -> R {
        let mut product = R::one();
        for item in items { product *= item }
        product
    }
}

/// Sums, multiplies or collects items that are `Option`s or `Result`s, stopping at the first `None` or `Err`.
impl<R: is_success> R {
    fn sum(items: I) -> R where I::Item::Key: Standard {
        let mut sum = R::Key::zero();
        for item in items { sum += item? }
        R::success(sum)
    }
    fn product(items: I) -> R where I::Item::Key: Standard {
        let mut product = R::Key::one();
        for item in items { product *= item? }
        R::success(product)
    }
    fn from_iter(items: I) -> R {
        let mut all = R::Key::default();
        for item in items { all.add_item(item?) }
        R::success(all)
    }
}
