// Models of maps and sets, and of iteration over any container that has cursors. A cursor is a C++ iterator, and
// `*cursor` is an element, or a map's key and value.

impl Keyed<K> {
    fn with_hasher(_: H) -> Self { Self::default() }
    fn drain(&mut self) -> Drain<Self> { take(self).into_iter() }
    fn found(&'a self, key: &Q) -> Option<Cursor<&'a Self>> {
        let found = self.cursor_at(key);
        if found != self.end_cursor() { Some(found) } else { None }
    }
    fn range(&'a self, range: R) -> Entries<&'a Self> {
        let (first, last) = range.cursors(self);
        Entries { first, last, count: 0 }
    }
}

impl Linked<K> {
    fn iter(&'a self) -> Entries<&'a Self> {
        Entries { first: self.first_cursor(), last: self.end_cursor(), count: self.len() }
    }
    fn into_iter(self) -> Drain<Self> { Drain { items: self } }
    fn last_cursor(&'a self) -> Cursor<&'a Self> { self.end_cursor() - 1 }
}

impl<C: Linked> &'a C {
    fn into_iter(self) -> Entries<&'a C> {
        Entries { first: self.first_cursor(), last: self.end_cursor(), count: self.len() }
    }
}

impl<C: Map> Cursor<&'a C> {
    fn item(self) -> (&C::Key, &'a C::Value) { (&(*self).0, &(*self).1) }
    /// Takes the key and the value out of a map's entry. The key is copied, since C++ makes it `const`.
    fn taken(self) -> (C::Key, C::Value) { (duplicate(&(*self).0), (*self).1) }
}

impl Cursor<&'a LinkedList<T>> {
    fn item(self) -> &'a T { &*self }
    fn taken(self) -> T { *self }
}

impl Cursor<&'a C> {
    fn item(self) -> &C::Key { &*self }
    fn taken(self) -> C::Key { duplicate(&*self) }
}

impl Linked<K> {
    fn take_at(&mut self, at: Cursor<&mut Self>) -> Self::Element {
        let removed = at.taken();
        self.erase_at(at);
        removed
    }
    fn pop_first(&mut self) -> Option<Self::Element> where Self: Key {
        if self.is_empty() { None } else { Some(self.take_at(self.first_cursor_mut())) }
    }
    fn pop_last(&mut self) -> Option<Self::Element> where Self: Key {
        if self.is_empty() { None } else { Some(self.take_at(self.last_cursor_mut())) }
    }
}

impl LinkedList<T> {
    fn pop_first(&mut self) -> Option<T> { self.pop_front() }
    fn pop_last(&mut self) -> Option<T> { self.pop_back() }
    fn contains(&self, wanted: &T) -> bool { self.iter().any(|item: &T| -> bool { *item == *wanted }) }
}

impl AnyMap<K, V> {
    fn get(&'a self, key: &Q) -> Option<&'a V> { Some(&(*self.found(key)?).1) }
    fn get_key_value(&self, key: &Q) -> Option<(&K, &V)> { Some(self.found(key)?.item()) }
    fn first_key_value(&self) -> Option<(&K, &V)> {
        if self.is_empty() { None } else { Some(self.first_cursor().item()) }
    }
    fn last_key_value(&self) -> Option<(&K, &V)> {
        if self.is_empty() { None } else { Some(self.last_cursor().item()) }
    }
    fn insert(&mut self, key: K, value: V) -> Option<V> {
        if let Some(old) = self.get_mut(&key) { return Some(replace(old, value)); }
        self.slot(key, value);
        None
    }
    fn remove(&mut self, key: &Q) -> Option<V> { Some(self.remove_entry(key)?.1) }
    fn remove_entry(&mut self, key: &Q) -> Option<(K, V)> { Some(self.take_at(self.found_mut(key)?)) }
    fn keys(&self) -> Keys<Entries<&Self>> { Keys { iter: self.iter() } }
    fn values(&'a self) -> Values<Entries<&'a Self>> { Values { iter: self.iter() } }
    fn into_keys(self) -> Keys<Drain<Self>> { Keys { iter: self.into_iter() } }
    fn into_values(self) -> Values<Drain<Self>> { Values { iter: self.into_iter() } }
    fn entry(&mut self, key: K) -> Entry<Self> { Entry { map: self, key } }
    fn first_entry(&mut self) -> Option<Entry<Self>> { Some(self.entry(duplicate(self.first_key_value()?.0))) }
    fn last_entry(&mut self) -> Option<Entry<Self>> { Some(self.entry(duplicate(self.last_key_value()?.0))) }
    fn retain(&mut self, keeps: F) {
        let mut it = self.first_cursor_mut();
        while it != self.end_cursor_mut() {
            if keeps(&(*it).0, &mut (*it).1) { it += 1 } else { it = self.erase_at(it) }
        }
    }
}

/// A map's entry. This one struct also stands for `OccupiedEntry` and `VacantEntry`, and the patterns `Occupied(_)` and
/// `Vacant(_)` call `is_occupied`.
struct Entry<M> { map: &mut M, key: M::Key }

impl Entry<M> {
    fn is_occupied(&self) -> bool { self.map.contains_key(&self.key) }
    fn key(&self) -> &M::Key where M::Key: Distinct {
        if self.is_occupied() { &(*self.map.cursor_at_mut(&self.key)).0 } else { &self.key }
    }
    fn key(&self) -> &M::Key { &self.key }
    fn into_key(self) -> M::Key { self.key }
    fn get(&'a self) -> &'a M::Value { &(*self.map.cursor_at_mut(&self.key)).1 }
    fn into_mut(self) -> &mut M::Value { self.map.slot(self.key) }
    fn insert(self, value: M::Value) -> &mut M::Value { self.map.slot(self.key, value) }
    fn insert(&mut self, value: M::Value) -> M::Value { replace(self.get_mut(), value) }
    fn remove(self) -> M::Value { self.remove_entry().1 }
    fn remove_entry(self) -> (M::Key, M::Value) { self.map.take_at(self.map.cursor_at_mut(&self.key)) }
    fn or_insert(self, value: M::Value) -> &mut M::Value { self.map.slot(self.key, value) }
    fn or_default(self) -> &mut M::Value where M::Value: Blank { self.map.slot(self.key) }
    fn or_default(self) -> &mut M::Value {
        if self.is_occupied() { self.into_mut() } else { self.map.slot(self.key, M::Value::default()) }
    }
    fn or_insert_with(self, make: F) -> &mut M::Value {
        if !self.is_occupied() { self.map.slot(duplicate(&self.key), make()); }
        self.into_mut()
    }
    fn or_insert_with_key(self, make: F) -> &mut M::Value {
        if !self.is_occupied() { self.map.slot(duplicate(&self.key), make(&self.key)); }
        self.into_mut()
    }
    fn and_modify(self, change: F) -> Self {
        if let Some(value) = self.map.get_mut(&self.key) { change(value) }
        self
    }
}

impl AnySet<T> {
    fn get(&self, key: &Q) -> Option<&T> { Some(&*self.found(key)?) }
    fn first(&self) -> Option<&T> { if self.is_empty() { None } else { Some(&*self.first_cursor()) } }
    fn last(&self) -> Option<&T> { if self.is_empty() { None } else { Some(&*self.last_cursor()) } }
    fn take(&mut self, key: &Q) -> Option<T> { Some(self.take_at(self.found_mut(key)?)) }
    fn replace(&mut self, item: T) -> Option<T> {
        let old = self.take(&item);
        self.insert(item);
        old
    }
    fn retain(&mut self, keeps: F) {
        let mut it = self.first_cursor_mut();
        while it != self.end_cursor_mut() {
            if keeps(&*it) { it += 1 } else { it = self.erase_at(it) }
        }
    }
    fn difference(&self, other: &Self) -> Sifted<&Self> { Sifted { iter: self.iter(), other, is_wanted: false } }
    /// Intersects B-tree sets whose items may differ although they compare as equal, so that it matters which set an
    /// item comes from. Rust takes it from `other` only if that set is far smaller and the two ranges overlap.
    fn intersection(&self, other: &Self) -> Sifted<&Self> where Self: Tree, T: Distinct {
        let overlaps = self.first() < other.last() && other.first() < self.last();
        let (own, more) = if overlaps && other.len() <= self.len() / 16 { (other, self) } else { (self, other) };
        Sifted { iter: own.iter(), other: more, is_wanted: true }
    }
    fn intersection(&self, other: &Self) -> Sifted<&Self> {
        let (fewer, more) = if self.len() <= other.len() { (self, other) } else { (other, self) };
        Sifted { iter: fewer.iter(), other: more, is_wanted: true }
    }
}

impl HashSet<T> {
    fn union(&self, other: &Self) -> Chain<Entries<&Self>, Sifted<&Self>> {
        let (fewer, more) = if self.len() < other.len() { (self, other) } else { (other, self) };
        more.iter().chain(fewer.difference(more))
    }
    fn symmetric_difference(&self, other: &Self) -> Chain<Sifted<&Self>, Sifted<&Self>> {
        self.difference(other).chain(other.difference(self))
    }
}

impl BTreeSet<T> {
    fn union(&self, other: &Self) -> Union<&Self> { Union { left: self.iter(), right: other.iter() } }
    fn symmetric_difference(&self, other: &Self) -> Exclusive<&Self> { Exclusive { both: self.union(other) } }
}

impl<S: Set> &S {
    fn bitor(self, other: Self) -> S { S::from_iter(self.union(other).cloned()) }
    fn bitand(self, other: Self) -> S { S::from_iter(self.intersection(other).cloned()) }
    fn bitxor(self, other: Self) -> S { S::from_iter(self.symmetric_difference(other).cloned()) }
    fn sub(self, other: Self) -> S { S::from_iter(self.difference(other).cloned()) }
}

/// Yields the items of one set that `other` contains if `is_wanted`, or else those that it lacks. It models
/// `intersection` and `difference`.
struct Sifted<R> { iter: Entries<R>, other: R, is_wanted: bool }

impl Sifted<&S> {
    fn next(&mut self) -> Option<&S::Key> {
        loop {
            let item = self.iter.next()?;
            if self.other.contains(item) == self.is_wanted { return Some(item); }
        }
    }
    fn each(self, body: B) {
        for item in self.iter {
            if self.other.contains(item) == self.is_wanted { body(item) }
        }
    }
    fn is_ascending(&self) where S: Tree {}
}

struct Union<R> { left: Entries<R>, right: Entries<R> }

impl Union<&S> {
    /// Compares the next items of the two sets. A set that has run out counts as greater.
    fn lead(&self) -> Ordering {
        if self.left.first == self.left.last { return Greater; }
        if self.right.first == self.right.last { Less } else { (*self.left.first).cmp(&*self.right.first) }
    }
    fn next(&mut self) -> Option<&S::Key> {
        let order = self.lead();
        if order.is_eq() { self.right.next(); }
        if order.is_gt() { self.right.next() } else { self.left.next() }
    }
    fn is_ascending(&self) {}
}

struct Exclusive<R> { both: Union<R> }

impl Exclusive<&S> {
    fn next(&mut self) -> Option<&S::Key> {
        while self.both.lead().is_eq() { self.both.next(); }
        self.both.next()
    }
    fn is_ascending(&self) {}
}

/// Iterates between two cursors. `count` is right only for a whole container, which suffices because nothing asks a
/// B-tree's `range` for its length.
struct Entries<R> { first: Cursor<R>, last: Cursor<R>, count: usize }

impl Entries<&'a C> {
    fn len(&self) -> usize { self.count }
    fn count(self) -> usize where C: Tree { self.counted() }
    fn next(&mut self) -> Option<Self::Lent> {
        if self.first == self.last { return None; }
        let item = self.first.item();
        self.first += 1;
        self.count -= 1;
        Some(item)
    }
    fn next_back(&mut self) -> Option<Self::Lent> where C: Ordered {
        if self.first == self.last { return None; }
        self.last -= 1;
        self.count -= 1;
        Some(self.last.item())
    }
    fn each(self, body: B) {
        for it in self.first..self.last { body(it.item()) }
    }
    fn is_ascending(&self) where C: Tree {}
}

struct Drain<C> { items: C }

impl Drain<C> {
    fn len(&self) -> usize { self.items.len() }
    fn next(&mut self) -> Option<C::Element> { self.items.pop_first() }
    fn next_back(&mut self) -> Option<C::Element> where C: Ordered { self.items.pop_last() }
    fn each(mut self, body: B) {
        for it in self.items.first_cursor_mut()..self.items.end_cursor_mut() { body(it.taken()) }
    }
    fn is_ascending(&self) where C: Tree {}
}

struct Keys<I> { iter: I }

impl Keys<I> {
    fn len(&self) -> usize { self.iter.len() }
    fn next(&mut self) -> Option<I::Item::Key> { Some(self.iter.next()?.0) }
    fn next_back(&mut self) -> Option<I::Item::Key> where I: next_back { Some(self.iter.next_back()?.0) }
    fn each(self, body: B) {
        for entry in self.iter { body(entry.0) }
    }
    fn is_ascending(&self) where I: is_ascending {}
}

struct Values<I> { iter: I }

impl Values<I> {
    fn len(&self) -> usize where I: len { self.iter.len() }
    fn last(self) -> Option<I::Item::Value> { Some(self.iter.last()?.1) }
    fn next(&mut self) -> Option<I::Item::Value> { Some(self.iter.next()?.1) }
    fn next_back(&mut self) -> Option<I::Item::Value> where I: next_back { Some(self.iter.next_back()?.1) }
    fn each(self, body: B) {
        for entry in self.iter { body(entry.1) }
    }
}
