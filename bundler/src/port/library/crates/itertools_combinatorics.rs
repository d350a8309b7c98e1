// Models of itertools' products, combinations and permutations. Each yields its results in the lexicographic order of
// the items' positions.

impl<I: Pure> I {
    pub fn cartesian_product(self, other: U) -> Product<I, U::IntoIter> where U::IntoIter: Pure {
        let start = into_iterator(other);
        Product { left: self, current: None, right: clone(&start), start }
    }
    pub fn tuple_combinations(self) -> Pairs<I> { self.pairs() }
    pub fn tuple_combinations(self) -> Triples<I> { Triples { rest: clone(&self).pairs(), first: None, iter: self } }
    fn pairs(self) -> Pairs<I> { Pairs { rest: clone(&self), first: None, iter: self } }
}

impl<I: Pure + Finite> I {
    pub fn permutations(self, size: usize) -> Permutations<I> {
        let pool = self.into_pool();
        let indices = first_indices(pool.size);
        Permutations { has_more: size <= pool.size, pool, indices, size }
    }
    pub fn combinations(self, size: usize) -> Choices<I, Increasing> { self.subsets(size) }
    pub fn combinations_with_replacement(self, size: usize) -> Choices<I, Nondecreasing> {
        let pool = self.into_pool();
        let has_more = size == 0 || pool.size > 0;
        Choices { has_more, pool, indices: filled_vector(0, size), order: Nondecreasing {} }
    }
    pub fn powerset(self) -> Powerset<I> { Powerset { subsets: self.subsets(0) } }
    fn subsets(self, size: usize) -> Choices<I, Increasing> {
        let pool = self.into_pool();
        Choices { has_more: size <= pool.size, pool, indices: first_indices(size), order: Increasing {} }
    }
    fn into_pool(self) -> Pool<I> where I: Rereadable { Pool { size: self.size(), source: Some(self), items: blank() } }
    fn into_pool(self) -> Pool<I> {
        let items: Vec<I::Item> = self.collect();
        Pool { size: items.len(), source: None, items }
    }
}

/// The items that a combination or a permutation chooses from. An indexable source is kept as it is instead of being
/// collected into `items`, since only a few of its items may be needed.
struct Pool<I> { source: Option<I>, items: Vec<I::Item>, size: usize }

impl Pool<I> {
    fn item(&mut self, index: usize) -> I::Item where I: Rereadable {
        let source = self.source.as_mut().unwrap();
        source.at(source.span().0 + index)
    }
    fn item(&mut self, index: usize) -> I::Item { clone(&self.items[index]) }
    fn chosen(&mut self, indices: &Vec<usize>, size: usize) -> Vec<I::Item> {
        let mut chosen: Vec<I::Item> = blank();
        for i in 0..size { chosen.push(self.item(indices[i])) }
        chosen
    }
}

fn first_indices(count: usize) -> Vec<usize> {
    let mut indices: Vec<usize> = filled_vector(0, count);
    indices.count_up();
    indices
}

struct Product<A, B> { left: A, current: Option<A::Item>, right: B, start: B }

impl Product<A, B> {
    fn next(&mut self) -> Option<(A::Item, B::Item)> {
        if let Some(left) = &self.current && let Some(right) = self.right.next() { return Some((clone(left), right)); }
        self.current = None;
        self.right = clone(&self.start);
        let right = self.right.next()?;
        let left = self.left.next()?;
        self.current = Some(clone(&left));
        Some((left, right))
    }
    fn each(self, body: C) where A: Finite {
        if let Some(left) = self.current { for right in self.right { body((clone(&left), right)) } }
        for left in self.left { for right in clone(&self.start) { body((clone(&left), right)) } }
    }
}

struct Pairs<I> { iter: I, first: Option<I::Item>, rest: I }

impl Pairs<I> {
    fn count(self) -> usize {
        ways_to_choose(self.iter.count(), 2) + if self.first.is_some() { self.rest.count() } else { 0 }
    }
    fn next(&mut self) -> Option<(I::Item, I::Item)> {
        loop {
            if let Some(a) = &self.first && let Some(b) = self.rest.next() { return Some((clone(a), b)); }
            self.first = Some(self.iter.next()?);
            self.rest = clone(&self.iter);
        }
    }
    fn each(mut self, body: B) where I: Rereadable {
        if let Some(a) = self.first { for b in self.rest { body((clone(&a), b)) } }
        let (start, end) = self.iter.span();
        for i in start..end { for j in i + 1..end { body((self.iter.at(i), self.iter.at(j))) } }
    }
}

struct Triples<I> { iter: I, first: Option<I::Item>, rest: Pairs<I> }

impl Triples<I> {
    fn count(self) -> usize {
        ways_to_choose(self.iter.count(), 3) + if self.first.is_some() { self.rest.count() } else { 0 }
    }
    fn next(&mut self) -> Option<(I::Item, I::Item, I::Item)> {
        loop {
            if let Some(a) = &self.first && let Some((b, c)) = self.rest.next() { return Some((clone(a), b, c)); }
            self.first = Some(self.iter.next()?);
            self.rest = clone(&self.iter).pairs();
        }
    }
    fn each(mut self, body: B) where I: Rereadable {
        if let Some(a) = self.first { for (b, c) in self.rest { body((clone(&a), b, c)) } }
        let (start, end) = self.iter.span();
        for i in start..end {
            for j in i + 1..end { for k in j + 1..end { body((self.iter.at(i), self.iter.at(j), self.iter.at(k))) } }
        }
    }
}

/// Yields the arrangements of `size` items from a pool. The first `size` entries of `indices` give the next
/// arrangement, and the unused indices follow in ascending order.
struct Permutations<I> { pool: Pool<I>, indices: Vec<usize>, size: usize, has_more: bool }

impl Permutations<I> {
    fn count(self) -> usize {
        if !self.has_more { return 0; }
        let mut later: usize = 0;
        for i in 0..self.size {
            later *= self.pool.size - i;
            for j in i + 1..self.pool.size { later += (self.indices[j] > self.indices[i]) as usize }
        }
        later + 1
    }
    fn next(&mut self) -> Option<Vec<I::Item>> {
        if !self.has_more { return None; }
        let items = self.pool.chosen(&self.indices, self.size);
        self.has_more = self.indices.next_arrangement(self.size);
        Some(items)
    }
    fn each(mut self, body: B) {
        while self.has_more {
            body(self.pool.chosen(&self.indices, self.size));
            self.has_more = self.indices.next_arrangement(self.size);
        }
    }
}

struct Choices<I, O> { pool: Pool<I>, indices: Vec<usize>, has_more: bool, order: O }
struct Increasing {}
struct Nondecreasing {}

impl Choices<I, Increasing> {
    fn advance(&mut self) { self.has_more = self.indices.next_combination(self.pool.size) }
    /// Returns the number of ways to choose `size` out of `items` items.
    fn ways(&self, items: usize, size: usize) -> usize { ways_to_choose(items, size) }
}

impl Choices<I, Nondecreasing> {
    fn advance(&mut self) { self.has_more = self.indices.next_multiset(self.pool.size) }
    fn ways(&self, items: usize, size: usize) -> usize { ways_to_choose(items + size - 1, size) }
}

impl Choices<I, O> {
    fn next(&mut self) -> Option<Vec<I::Item>> {
        if !self.has_more { return None; }
        let items = self.pool.chosen(&self.indices, self.indices.len());
        self.advance();
        Some(items)
    }
    fn each(mut self, body: B) {
        while self.has_more {
            body(self.pool.chosen(&self.indices, self.indices.len()));
            self.advance();
        }
    }
    /// Counts the remaining combinations: the next one, plus for each position those that first differ from it at that
    /// position.
    fn count(self) -> usize {
        if !self.has_more { return 0; }
        let (mut count, size): (usize, usize) = (1, self.indices.len());
        for i in 0..size { count += self.ways(self.pool.size - 1 - self.indices[i], size - i) }
        count
    }
}

struct Powerset<I> { subsets: Choices<I, Increasing> }

impl Powerset<I> {
    fn next(&mut self) -> Option<Vec<I::Item>> {
        let size = self.subsets.indices.len();
        if !self.subsets.has_more && size < self.subsets.pool.size {
            self.subsets.indices = first_indices(size + 1);
            self.subsets.has_more = true;
        }
        self.subsets.next()
    }
    fn count(self) -> usize {
        let (mut larger, items): (usize, usize) = (0, self.subsets.pool.size);
        for size in self.subsets.indices.len() + 1..=items { larger += ways_to_choose(items, size) }
        larger + self.subsets.count()
    }
}
