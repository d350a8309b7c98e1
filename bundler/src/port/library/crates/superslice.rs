// Models of superslice's binary searches and permutations of slices.

impl [T] {
    pub fn lower_bound(&self, wanted: &T) -> usize { self.lower_bound(wanted) }
    pub fn upper_bound(&self, wanted: &T) -> usize { self.upper_bound(wanted) }
    pub fn equal_range(&self, wanted: &T) -> Range<usize> { self.lower_bound(wanted)..self.upper_bound(wanted) }
    pub fn lower_bound_by(&self, order: F) -> usize { self.count_below(&mut order) }
    pub fn upper_bound_by(&self, order: F) -> usize { self.count_up_to(&mut order) }
    pub fn equal_range_by(&self, order: F) -> Range<usize> {
        self.count_below(&mut order)..self.count_up_to(&mut order)
    }
    pub fn lower_bound_by_key(&self, wanted: &K, key: F) -> usize {
        self.count_below(|item: &T| -> Ordering { K::cmp(&key(item), wanted) })
    }
    pub fn upper_bound_by_key(&self, wanted: &K, key: F) -> usize {
        self.count_up_to(|item: &T| -> Ordering { K::cmp(&key(item), wanted) })
    }
    pub fn equal_range_by_key(&self, wanted: &K, key: F) -> Range<usize> {
        let order = |item: &T| -> Ordering { K::cmp(&key(item), wanted) };
        self.count_below(&mut order)..self.count_up_to(&mut order)
    }
    fn count_below(&self, order: F) -> usize { self.first_failing(|item: &T| -> bool { order(item).is_lt() }) }
    fn count_up_to(&self, order: F) -> usize { self.first_failing(|item: &T| -> bool { order(item).is_le() }) }
    pub fn next_permutation(&mut self) -> bool { self.next_permutation() }
    pub fn prev_permutation(&mut self) -> bool { self.prev_permutation() }
}
