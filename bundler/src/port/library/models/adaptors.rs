// Models of iterator adaptors. Each makes the same calls on its source as Rust's own does, since a closure with effects
// could observe a difference.

impl<I: next> I {
    fn into_iter(self) -> I { self }
    fn by_ref(&mut self) -> &mut I { self }
    fn map(self, f: F) -> Map<I, F> { Map { iter: self, f } }
    fn inspect(self, f: F) -> Inspect<I, F> { Inspect { iter: self, f } }
    fn filter(self, test: F) -> Filter<I, F> { Filter { iter: self, test } }
    fn filter_map(self, f: F) -> FilterMap<I, F> { FilterMap { iter: self, f } }
    fn cloned(self) -> Cloned<I> { Cloned { iter: self } }
    fn copied(self) -> Cloned<I> { Cloned { iter: self } }
    fn enumerate(self) -> Enumerate<I> { Enumerate { iter: self, count: 0 } }
    fn rev(self) -> Rev<I> { Rev { iter: self } }
    fn skip(self, count: usize) -> Skip<I> { Skip { iter: self, count } }
    fn take(self, left: usize) -> Take<I> { Take { iter: self, left } }
    fn step_by(self, step: usize) -> StepBy<I> { StepBy { iter: self, step, is_first: true } }
    fn skip_while(self, test: F) -> SkipWhile<I, F> { SkipWhile { iter: self, test, is_skipping: true } }
    fn take_while(self, test: F) -> TakeWhile<I, F> { TakeWhile { iter: self, test, is_done: false } }
    fn map_while(self, f: F) -> MapWhile<I, F> { MapWhile { iter: self, f } }
    fn scan(self, state: S, f: F) -> Scan<I, S, F> { Scan { iter: self, state, f } }
    fn fuse(self) -> Fuse<I> { Fuse { iter: self, is_done: false } }
    fn peekable(self) -> Peekable<I> { Peekable { iter: self, ahead: None, has_peeked: false } }
    fn cycle(self) -> Cycle<I> { Cycle { start: clone(&self), iter: self } }
    fn flatten(self) -> Flatten<I> { Flatten { iter: self.fuse(), front: None, back: None } }
    fn flat_map(self, f: F) -> Flatten<Map<I, F>> { self.map(f).flatten() }
    fn zip(self, other: U) -> Zip<I, U::IntoIter> { Zip { left: self, right: into_iterator(other) } }
    fn chain(self, other: U) -> Chain<I, U::IntoIter> {
        Chain { first: self, second: into_iterator(other), has_first: true, has_second: true }
    }
}

struct Map<I, F> { iter: I, f: F }

impl Map<I, F> {
    fn len(&self) -> usize where I: len { self.iter.len() }
    fn next(&mut self) -> Option<F::Output> { Some((self.f)(self.iter.next()?)) }
    fn next_back(&mut self) -> Option<F::Output> where I: next_back { Some((self.f)(self.iter.next_back()?)) }
    fn each(self, body: B) { for item in self.iter { body((self.f)(item)) } }
    fn each_back(self, body: B) { for item in backwards(self.iter) { body((self.f)(item)) } }
}

struct Inspect<I, F> { iter: I, f: F }

impl Inspect<I, F> {
    fn len(&self) -> usize where I: len { self.iter.len() }
    fn next(&mut self) -> Option<I::Item> { self.iter.next().inspect(&mut self.f) }
    fn next_back(&mut self) -> Option<I::Item> where I: next_back { self.iter.next_back().inspect(&mut self.f) }
    fn each(self, body: B) {
        for item in self.iter {
            (self.f)(&item);
            body(item);
        }
    }
}

struct Filter<I, F> { iter: I, test: F }

impl Filter<I, F> {
    fn next(&mut self) -> Option<I::Item> { (&mut self.iter).find(&mut self.test) }
    fn next_back(&mut self) -> Option<I::Item> where I: next_back { (&mut self.iter).rfind(&mut self.test) }
    fn each(self, body: B) {
        for item in self.iter {
            if (self.test)(&item) { body(item) }
        }
    }
    fn each_back(self, body: B) {
        for item in backwards(self.iter) {
            if (self.test)(&item) { body(item) }
        }
    }
}

struct FilterMap<I, F> { iter: I, f: F }

impl FilterMap<I, F> {
    fn next(&mut self) -> F::Output { (&mut self.iter).find_map(&mut self.f) }
    fn next_back(&mut self) -> F::Output where I: next_back { (&mut self.iter).rev().find_map(&mut self.f) }
    fn each(self, body: B) {
        for item in self.iter {
            if let Some(value) = (self.f)(item) { body(value) }
        }
    }
}

struct Cloned<I> { iter: I }

impl Cloned<I> {
    fn len(&self) -> usize where I: len { self.iter.len() }
    fn next(&mut self) -> Option<I::Item::Target> { self.iter.next().cloned() }
    fn next_back(&mut self) -> Option<I::Item::Target> where I: next_back { self.iter.next_back().cloned() }
    fn each(self, body: B) { for item in self.iter { body(clone(item)) } }
    fn each_back(self, body: B) { for item in backwards(self.iter) { body(clone(item)) } }
}

/// Cloning a `Bitwise` item has no effects, so these methods can skip items and clone only the result.
impl Cloned<I> where I::Item::Target: Bitwise {
    fn count(self) -> usize { self.iter.count() }
    fn nth(&mut self, skipped: usize) -> Option<I::Item::Target> { self.iter.nth(skipped).cloned() }
    fn advance(&mut self, count: usize) -> usize { self.iter.advance(count) }
    fn advance_back(&mut self, count: usize) -> usize { self.iter.advance_back(count) }
    fn min(self) -> Option<I::Item::Target> { self.iter.min().cloned() }
    fn last(self) -> Option<I::Item::Target> { self.iter.last().cloned() }
    fn max(self) -> Option<I::Item::Target> { self.iter.max().cloned() }
}

struct SkipWhile<I, F> { iter: I, test: F, is_skipping: bool }

impl SkipWhile<I, F> {
    fn next(&mut self) -> Option<I::Item> {
        loop {
            let item = self.iter.next()?;
            self.is_skipping = self.is_skipping && (self.test)(&item);
            if !self.is_skipping { return Some(item); }
        }
    }
    fn each(mut self, body: B) {
        for item in self.iter {
            self.is_skipping = self.is_skipping && (self.test)(&item);
            if !self.is_skipping { body(item) }
        }
    }
}

struct TakeWhile<I, F> { iter: I, test: F, is_done: bool }

impl TakeWhile<I, F> {
    fn next(&mut self) -> Option<I::Item> {
        if self.is_done { return None; }
        let item = self.iter.next()?;
        self.is_done = !(self.test)(&item);
        if self.is_done { None } else { Some(item) }
    }
    fn each(self, body: B) {
        if self.is_done { return; }
        for item in self.iter {
            if !(self.test)(&item) { break; }
            body(item);
        }
    }
}

struct MapWhile<I, F> { iter: I, f: F }

impl MapWhile<I, F> {
    fn next(&mut self) -> F::Output { (self.f)(self.iter.next()?) }
    fn each(self, body: B) {
        for item in self.iter {
            let Some(value) = (self.f)(item) else { break };
            body(value);
        }
    }
}

struct Scan<I, S, F> { iter: I, state: S, f: F }

impl Scan<I, S, F> {
    fn next(&mut self) -> F::Output {
        let item = self.iter.next()?;
        (self.f)(&mut self.state, item)
    }
    fn each(mut self, body: B) {
        for item in self.iter {
            let Some(value) = (self.f)(&mut self.state, item) else { break };
            body(value);
        }
    }
}

struct Fuse<I> { iter: I, is_done: bool }

impl Fuse<I> {
    fn len(&self) -> usize where I: len { if self.is_done { 0 } else { self.iter.len() } }
    fn next(&mut self) -> Option<I::Item> { if self.is_done { None } else { self.noted(self.iter.next()) } }
    fn nth(&mut self, skipped: usize) -> Option<I::Item> {
        if self.is_done { None } else { self.noted(self.iter.nth(skipped)) }
    }
    fn next_back(&mut self) -> Option<I::Item> where I: next_back {
        if self.is_done { None } else { self.noted(self.iter.next_back()) }
    }
    fn noted(&mut self, item: Option<I::Item>) -> Option<I::Item> {
        self.is_done = item.is_none();
        item
    }
    fn each(self, body: B) {
        if !self.is_done { for item in self.iter { body(item) } }
    }
}

struct Peekable<I> { iter: I, ahead: Option<I::Item>, has_peeked: bool }

impl Peekable<I> {
    fn len(&self) -> usize where I: len {
        if !self.has_peeked { self.iter.len() } else if self.ahead.is_some() { self.iter.len() + 1 } else { 0 }
    }
    fn peek(&mut self) -> Option<&I::Item> { self.looked_ahead().as_ref() }
    fn peek_mut(&mut self) -> Option<&mut I::Item> { self.looked_ahead().as_mut() }
    fn looked_ahead(&mut self) -> &mut Option<I::Item> {
        if !self.has_peeked { self.ahead = self.iter.next() }
        self.has_peeked = true;
        &mut self.ahead
    }
    fn next(&mut self) -> Option<I::Item> {
        self.looked_ahead();
        self.taken()
    }
    fn taken(&mut self) -> Option<I::Item> where I::Item: Scalar {
        self.has_peeked = false;
        self.ahead
    }
    fn taken(&mut self) -> Option<I::Item> {
        let item = self.ahead;
        self.ahead = None;
        self.has_peeked = false;
        item
    }
    fn next_if(&mut self, test: F) -> Option<I::Item> { if test(self.peek()?) { self.taken() } else { None } }
    fn next_if_eq(&mut self, wanted: &T) -> Option<I::Item> {
        if *self.peek()? == *wanted { self.taken() } else { None }
    }
    fn nth(&mut self, skipped: usize) -> Option<I::Item> {
        let has_peeked = self.has_peeked;
        if has_peeked && (skipped == 0 || self.ahead.is_none()) { return self.taken(); }
        self.has_peeked = false;
        self.iter.nth(skipped - has_peeked as usize)
    }
    fn next_back(&mut self) -> Option<I::Item> where I: next_back {
        if self.has_peeked && self.ahead.is_none() { return None; }
        let last = self.iter.next_back();
        if last.is_none() && self.has_peeked { self.ahead.take() } else { last }
    }
}
