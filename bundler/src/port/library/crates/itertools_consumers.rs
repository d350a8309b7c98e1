// Models of the itertools methods that consume or search an iterator.

impl<I: next> I {
    pub fn collect_vec(self) -> Vec<I::Item> { self.collect() }
    pub fn join(self, separator: &str) -> String { self.joined_by(separator) }
    fn joined_by(self, separator: &str) -> String {
        let mut text = String::new();
        if separator.is_empty() {
            for item in self { write!(text, "{item}"); }
        } else {
            for (i, item) in self.enumerate() { write!(text, "{}{item}", if i > 0 { separator } else { "" }); }
        }
        text
    }
    pub fn format(self, separator: &str) -> Joined<I> where I: Pure { Joined { iter: self, separator } }
    pub fn concat(mut self) -> I::Item {
        let Some(mut all) = self.next() else { return I::Item::default() };
        for part in self { all.extend(part) }
        all
    }
    pub fn fold1(self, f: F) -> Option<I::Item> { self.reduce(f) }
    pub fn dropping(mut self, count: usize) -> I {
        if count > 0 { self.nth(count - 1); }
        self
    }
    pub fn next_tuple(&mut self) -> Option<T> { T::taken_from(self) }
    pub fn collect_tuple(mut self) -> Option<T> {
        let tuple = T::taken_from(&mut self)?;
        if self.next().is_none() { Some(tuple) } else { None }
    }

    pub fn sorted(self) -> Owned<Vec<I::Item>> { self.in_order().into_iter() }
    pub fn sorted_unstable(self) -> Owned<Vec<I::Item>> { self.in_order().into_iter() }
    pub fn sorted_by(self, order: F) -> Owned<Vec<I::Item>> { self.in_order_by(order) }
    pub fn sorted_unstable_by(self, order: F) -> Owned<Vec<I::Item>> { self.in_order_by(order) }
    pub fn sorted_by_key(self, key: F) -> Owned<Vec<I::Item>> { self.in_order_of(key) }
    pub fn sorted_unstable_by_key(self, key: F) -> Owned<Vec<I::Item>> { self.in_order_of(key) }
    pub fn sorted_by_cached_key(self, key: F) -> Owned<Vec<I::Item>> {
        let mut items: Vec<I::Item> = self.collect();
        items.sort_by_cached_key(key);
        items.into_iter()
    }
    pub fn k_smallest(self, count: usize) -> Owned<Vec<I::Item>> where I: Pure + Finite, I::Item: Plain {
        let mut items = self.in_order();
        items.truncate(count);
        items.into_iter()
    }
    fn in_order(self) -> Vec<I::Item> {
        let mut items: Vec<I::Item> = self.collect();
        items.sort();
        items
    }
    fn in_order_by(self, order: F) -> Owned<Vec<I::Item>> {
        let mut items: Vec<I::Item> = self.collect();
        items.sort_by(order);
        items.into_iter()
    }
    fn in_order_of(self, key: F) -> Owned<Vec<I::Item>> {
        let mut items: Vec<I::Item> = self.collect();
        items.sort_by_key(key);
        items.into_iter()
    }

    pub fn counts(self) -> HashMap<I::Item, usize> { self.counts_of_items() }
    pub fn counts_by(self, key: F) -> HashMap<F::Output, usize> { self.map(key).counts_of_items() }
    fn counts_of_items(self) -> HashMap<I::Item, usize> {
        let mut counts: HashMap<I::Item, usize> = blank();
        for item in self { *counts.slot(item) += 1 }
        counts
    }
    pub fn into_group_map(self) -> HashMap<K, Vec<V>> {
        let mut groups: HashMap<K, Vec<V>> = blank();
        for (key, value) in self { groups.slot(key).push(value) }
        groups
    }
    pub fn into_group_map_by(self, key: F) -> HashMap<F::Output, Vec<I::Item>> {
        let mut groups: HashMap<F::Output, Vec<I::Item>> = blank();
        for item in self { groups.slot(key(&item)).push(item) }
        groups
    }

    pub fn contains(self, wanted: &I::Item) -> bool { self.any(|item: I::Item| -> bool { item == *wanted }) }
    pub fn contains(self, wanted: I::Item) -> bool { self.any(|item: I::Item| -> bool { *item == *wanted }) }
    pub fn find_position(self, test: F) -> Option<(usize, I::Item)> {
        self.enumerate().find(|entry: &(usize, I::Item)| -> bool { test(&entry.1) })
    }
    pub fn all_equal(mut self) -> bool {
        let Some(first) = self.next() else { return true };
        self.all(|item: I::Item| -> bool { first == item })
    }
    pub fn all_unique(self) -> bool {
        let mut seen: HashSet<I::Item> = blank();
        self.all(|item: I::Item| -> bool { seen.insert(item) })
    }

    // Among equal items, `position_min` finds the first and `position_max` the last.
    pub fn position_min(self) -> Option<usize> {
        self.best_position(|old: &I::Item, new: &I::Item| -> bool { old.cmp(new).is_gt() })
    }
    pub fn position_max(self) -> Option<usize> {
        self.best_position(|old: &I::Item, new: &I::Item| -> bool { old.cmp(new).is_le() })
    }
    pub fn position_min_by(self, order: F) -> Option<usize> {
        self.best_position(|old: &I::Item, new: &I::Item| -> bool { order(old, new).is_gt() })
    }
    pub fn position_max_by(self, order: F) -> Option<usize> {
        self.best_position(|old: &I::Item, new: &I::Item| -> bool { order(old, new).is_le() })
    }
    pub fn position_min_by_key(self, key: F) -> Option<usize> where F: Pure, (F::Argument, &I::Item): Same {
        self.best_position(|old: &I::Item, new: &I::Item| -> bool { (&key(old)).cmp(&key(new)).is_gt() })
    }
    pub fn position_max_by_key(self, key: F) -> Option<usize> where F: Pure, (F::Argument, &I::Item): Same {
        self.best_position(|old: &I::Item, new: &I::Item| -> bool { (&key(old)).cmp(&key(new)).is_le() })
    }
    pub fn position_min_by_key(self, key: F) -> Option<usize> {
        self.map(key).best_position(|old: &F::Output, new: &F::Output| -> bool { old.cmp(new).is_gt() })
    }
    pub fn position_max_by_key(self, key: F) -> Option<usize> {
        self.map(key).best_position(|old: &F::Output, new: &F::Output| -> bool { old.cmp(new).is_le() })
    }
    fn best_position(self, gives_way: F) -> Option<usize> {
        let test = |old: &(usize, I::Item), new: &(usize, I::Item)| -> bool { gives_way(&old.1, &new.1) };
        Some(self.enumerate().best(test)?.0)
    }

    pub fn minmax(self) -> MinMaxResult<I::Item> where I::Item: Total + Plain {
        let mut extremes: MinMaxResult<I::Item> = NoElements;
        for item in self {
            extremes = match extremes {
                NoElements => OneElement(item),
                OneElement(only) => if item < only { MinMax(item, only) } else { MinMax(only, item) },
                MinMax(least, most) if item < least => MinMax(item, most),
                MinMax(least, most) => if item < most { MinMax(least, most) } else { MinMax(least, item) },
            }
        }
        extremes
    }
}

pub fn join(items: I, separator: &str) -> String { into_iterator(items).joined_by(separator) }
pub fn sorted(items: I) -> Owned<Vec<I::Item>> { into_iterator(items).in_order().into_iter() }
pub fn min(items: I) -> Option<I::Item> { into_iterator(items).min() }
pub fn max(items: I) -> Option<I::Item> { into_iterator(items).max() }
pub fn any(items: I, test: F) -> bool { into_iterator(items).any(test) }
pub fn all(items: I, test: F) -> bool { into_iterator(items).all(test) }
pub fn equal(left: A, right: B) -> bool { into_iterator(left).iterator_eq(right) }

/// The result of itertools' `format`. `build/debug.rs` formats each item with the options of the whole placeholder. It
/// builds all the text before writing any, so the source iterator must not print.
struct Joined<I> { iter: I, separator: &str }

#[derive(Copy, Debug)]
enum MinMaxResult<T> {
    NoElements,
    OneElement(T),
    MinMax(T, T),
}

impl MinMaxResult<T> {
    pub fn into_option(self) -> Option<(T, T)> {
        match self {
            NoElements => None,
            OneElement(only) => Some((clone(&only), only)),
            MinMax(least, most) => Some((least, most)),
        }
    }
}
