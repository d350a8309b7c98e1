// itertools: products, combinations and permutations, each in the lexicographic order of its items' positions.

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
        let pool: Vec<I::Item> = self.collect();
        let indices = first_indices(pool.len());
        Permutations { has_more: size <= pool.len(), pool, indices, size }
    }
    pub fn combinations(self, size: usize) -> Combinations<I> {
        let pool: Vec<I::Item> = self.collect();
        Combinations { has_more: size <= pool.len(), pool, indices: first_indices(size) }
    }
    pub fn combinations_with_replacement(self, size: usize) -> Multisets<I> {
        let pool: Vec<I::Item> = self.collect();
        Multisets { has_more: size == 0 || !pool.is_empty(), pool, indices: filled_vector(0, size) }
    }
    pub fn powerset(self) -> Powerset<I> {
        let pool: Vec<I::Item> = self.collect();
        Powerset { subsets: Combinations { pool, indices: blank(), has_more: true } }
    }
}

fn first_indices(count: usize) -> Vec<usize> {
    let mut indices: Vec<usize> = filled_vector(0, count);
    indices.count_up();
    indices
}

fn chosen(pool: &Vec<T>, indices: &Vec<usize>, size: usize) -> Vec<T> {
    let mut chosen: Vec<T> = blank();
    for i in 0..size { chosen.push(clone(&pool[indices[i]])) }
    chosen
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
    fn next(&mut self) -> Option<(I::Item, I::Item)> {
        loop {
            if let Some(a) = &self.first && let Some(b) = self.rest.next() { return Some((clone(a), b)); }
            self.first = Some(self.iter.next()?);
            self.rest = clone(&self.iter);
        }
    }
    fn each(mut self, body: B) where I: at {
        if let Some(a) = self.first { for b in self.rest { body((clone(&a), b)) } }
        let (start, end) = self.iter.span();
        for i in start..end { for j in i + 1..end { body((self.iter.at(i), self.iter.at(j))) } }
    }
}

struct Triples<I> { iter: I, first: Option<I::Item>, rest: Pairs<I> }

impl Triples<I> {
    fn next(&mut self) -> Option<(I::Item, I::Item, I::Item)> {
        loop {
            if let Some(a) = &self.first && let Some((b, c)) = self.rest.next() { return Some((clone(a), b, c)); }
            self.first = Some(self.iter.next()?);
            self.rest = clone(&self.iter).pairs();
        }
    }
    fn each(mut self, body: B) where I: at {
        if let Some(a) = self.first { for (b, c) in self.rest { body((clone(&a), b, c)) } }
        let (start, end) = self.iter.span();
        for i in start..end {
            for j in i + 1..end { for k in j + 1..end { body((self.iter.at(i), self.iter.at(j), self.iter.at(k))) } }
        }
    }
}

/// `indices` has those of the next item first, and then the others in order.
struct Permutations<I> { pool: Vec<I::Item>, indices: Vec<usize>, size: usize, has_more: bool }

impl Permutations<I> {
    fn next(&mut self) -> Option<Vec<I::Item>> {
        if !self.has_more { return None; }
        let items = chosen(&self.pool, &self.indices, self.size);
        self.has_more = self.indices.next_arrangement(self.size);
        Some(items)
    }
    fn each(mut self, body: B) {
        while self.has_more {
            body(chosen(&self.pool, &self.indices, self.size));
            self.has_more = self.indices.next_arrangement(self.size);
        }
    }
}

struct Combinations<I> { pool: Vec<I::Item>, indices: Vec<usize>, has_more: bool }

impl Combinations<I> {
    fn next(&mut self) -> Option<Vec<I::Item>> {
        if !self.has_more { return None; }
        let items = chosen(&self.pool, &self.indices, self.indices.len());
        self.has_more = self.indices.next_combination(self.pool.len());
        Some(items)
    }
    fn each(mut self, body: B) {
        while self.has_more {
            body(chosen(&self.pool, &self.indices, self.indices.len()));
            self.has_more = self.indices.next_combination(self.pool.len());
        }
    }
}

struct Multisets<I> { pool: Vec<I::Item>, indices: Vec<usize>, has_more: bool }

impl Multisets<I> {
    fn next(&mut self) -> Option<Vec<I::Item>> {
        if !self.has_more { return None; }
        let items = chosen(&self.pool, &self.indices, self.indices.len());
        self.has_more = self.indices.next_multiset(self.pool.len());
        Some(items)
    }
    fn each(mut self, body: B) {
        while self.has_more {
            body(chosen(&self.pool, &self.indices, self.indices.len()));
            self.has_more = self.indices.next_multiset(self.pool.len());
        }
    }
}

struct Powerset<I> { subsets: Combinations<I> }

impl Powerset<I> {
    fn next(&mut self) -> Option<Vec<I::Item>> {
        let size = self.subsets.indices.len();
        if !self.subsets.has_more && size < self.subsets.pool.len() {
            self.subsets.indices = first_indices(size + 1);
            self.subsets.has_more = true;
        }
        self.subsets.next()
    }
}
