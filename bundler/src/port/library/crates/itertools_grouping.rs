// Models of the itertools methods that group consecutive items, or collect groups into a map.
//
// In itertools, the groups are lazy and share their source. The models build all the groups at once, which no program
// can detect, since the source must be finite and have no effects.

impl<I: Pure + Finite> I {
    pub fn chunk_by(self, key: F) -> Grouped<F::Output, I> where F: Pure, F::Output: Plain { self.grouped(key) }
    pub fn group_by(self, key: F) -> Grouped<F::Output, I> where F: Pure, F::Output: Plain { self.grouped(key) }
    fn grouped(self, key_of: F) -> Grouped<F::Output, I> {
        let mut groups: Vec<(F::Output, Vec<I::Item>)> = blank();
        for item in self {
            let key = key_of(&item);
            if groups.is_empty() || groups[groups.len() - 1].0 != key { groups.push((key, Vec::<I::Item>::new())) }
            groups.last_mut().unwrap().1.push(item);
        }
        Grouped { groups: in_cell(groups.into_iter()) }
    }
    pub fn chunks(self, size: usize) -> Batched<I> {
        let mut groups: Vec<Vec<I::Item>> = blank();
        for (i, item) in self.enumerate() {
            if i % size == 0 { groups.push(Vec::<I::Item>::new()) }
            groups.last_mut().unwrap().push(item);
        }
        Batched { groups: in_cell(groups.into_iter()) }
    }
}

struct Group<I> { items: Owned<Vec<I::Item>> }

impl Group<I> {
    fn next(&mut self) -> Option<I::Item> { self.items.next() }
    fn each(self, body: B) { for item in self.items { body(item) } }
}

struct Grouped<K, I> { groups: Cell<Owned<Vec<(K, Vec<I::Item>)>>> }
struct KeyedGroups<K, I> { source: &Grouped<K, I> }

impl &Grouped<K, I> {
    fn into_iter(self) -> KeyedGroups<K, I> { KeyedGroups { source: self } }
}

impl KeyedGroups<K, I> {
    fn next(&mut self) -> Option<(K, Group<I>)> {
        let (key, items) = interior(&self.source.groups).next()?;
        let group: Group<I> = Group { items: items.into_iter() };
        Some((key, group))
    }
}

struct Batched<I> { groups: Cell<Owned<Vec<Vec<I::Item>>>> }
struct Batches<I> { source: &Batched<I> }

impl &Batched<I> {
    fn into_iter(self) -> Batches<I> { Batches { source: self } }
}

impl Batches<I> {
    fn next(&mut self) -> Option<Group<I>> {
        let group: Group<I> = Group { items: interior(&self.source.groups).next()?.into_iter() };
        Some(group)
    }
}

struct GroupingMap<I> { iter: I }

impl<I: next> I {
    pub fn into_grouping_map(self) -> GroupingMap<I> { GroupingMap { iter: self } }
}

impl GroupingMap<I> {
    pub fn collect(self) -> HashMap<K, C> {
        let mut groups: HashMap<K, C> = blank();
        for (key, value) in self.iter { groups.entry(key).or_default().extend(Some(value)) }
        groups
    }
    pub fn fold(self, start: A, f: F) -> HashMap<K, A> {
        let mut groups: HashMap<K, A> = blank();
        for (key, value) in self.iter {
            let folded = match groups.remove(&key) { Some(folded) => folded, None => clone(&start) };
            let folded: A = f(folded, &key, value);
            groups.insert(key, folded);
        }
        groups
    }
    pub fn reduce(self, f: F) -> HashMap<K, V> { self.reduced(f) }
    pub fn fold_first(self, f: F) -> HashMap<K, V> { self.reduced(f) }
    pub fn sum(self) -> HashMap<K, V> { self.reduced(|a: V, _: &K, b: V| -> V { a + b }) }
    pub fn product(self) -> HashMap<K, V> { self.reduced(|a: V, _: &K, b: V| -> V { a * b }) }
    pub fn min(self) -> HashMap<K, V> { self.reduced(|a: V, _: &K, b: V| -> V { a.min(b) }) }
    pub fn max(self) -> HashMap<K, V> { self.reduced(|a: V, _: &K, b: V| -> V { a.max(b) }) }
    fn reduced(self, f: F) -> HashMap<K, V> {
        let mut groups: HashMap<K, V> = blank();
        for (key, value) in self.iter {
            let value: V = match groups.remove(&key) { Some(old) => f(old, &key, value), None => value };
            groups.insert(key, value);
        }
        groups
    }
}
