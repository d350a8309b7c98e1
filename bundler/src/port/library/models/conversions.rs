// Models of `From`, `TryFrom`, `FromIterator` and `Extend`.

impl R {
    fn from(value: A) -> R where (A, R): Same { value }
    fn from(value: A) -> R where R: Scalar, A: Scalar { value as R }
    fn from(_: A) -> R where R: Erased { blank() }
    fn try_from(value: A) -> Result<R, Infallible> { Ok(R::from(value)) }
}

impl String {
    fn from(text: Box<str>) -> Self { text.into_string() }
    fn from(text: P) -> Self where P: Text { format!("{text}") }
}

impl Option<T> {
    fn from(value: T) -> Self { Some(value) }
}

impl Box<str> {
    fn from(text: P) -> Self where P: Text { String::from(text).into_boxed_str() }
}

impl Box<[T]> {
    fn from(items: A) -> Self {
        let items: Vec<T> = items.into();
        items.into_boxed_slice()
    }
    fn from_iter(items: I) -> Self { Self::from(Vec::<T>::from_iter(items)) }
}

impl Box<T> {
    fn from(value: T) -> Self { boxed(value) }
    fn new(value: T) -> Self { boxed(value) }
    fn leak(owner: Self) -> &mut T { &mut **leaked(owner) }
}

impl Vec<u8> {
    fn from(text: P) -> Self where P: Text { text.into_bytes() }
}

impl Vec<T> {
    fn from(items: &[T]) -> Self { items.to_vec() }
    fn from(items: Box<[T]>) -> Self { items.into_vec() }
    fn from(items: BinaryHeap<T>) -> Self { items.into_vec() }
    /// Collecting a vector's own `into_iter` reuses its buffer, as Rust does.
    fn from_iter(mut rest: Owned<Vec<T>>) -> Self {
        rest.items.truncate(rest.indices.end);
        if rest.indices.start > 0 { rest.items.drain(..rest.indices.start); }
        rest.items
    }
}

impl Collection<T> {
    fn from(items: [T; N]) -> Self where Self: Copyable, T: Cheap { Self::copy_of(&items) }
    fn from(items: A) -> Self { Self::from_iter(items) }
}

impl (T, T) {
    fn from(items: [T; N]) -> Self { (items[0], items[1]) }
}

impl (T, T, T) {
    fn from(items: [T; N]) -> Self { (items[0], items[1], items[2]) }
}

impl [T; N] {
    fn from(parts: (T, T)) -> Self { [parts.0, parts.1] }
    fn from(parts: (T, T, T)) -> Self { [parts.0, parts.1, parts.2] }
    fn try_from(mut items: Vec<T>) -> Result<Self, Vec<T>> {
        let mut array: Self = blank();
        if items.len() != array.len() { return Err(items); }
        array.swap_with_slice(&mut items);
        Ok(array)
    }
    fn try_from(items: &[T]) -> Result<Self, Error> {
        let mut array: Self = blank();
        if items.len() != array.len() { return Err(Error); }
        array.copy_from_slice(items);
        Ok(array)
    }
}

impl String {
    fn from_iter(chars: Cloned<Elements<&[char]>>) -> Self where char: Narrow { Self::copy_of(chars.iter.as_slice()) }
    fn from_iter(chars: Elements<&[char]>) -> Self where char: Narrow { Self::copy_of(chars.as_slice()) }
    fn from_iter(chars: Owned<Vec<char>>) -> Self where char: Narrow { Self::copy_of(chars.as_slice()) }
}

impl<C: Copyable> C {
    fn from_iter(units: Units<T>) -> C where T: Narrow, (T, C::Key): Same { C::copy_of(units.rest) }
    fn from_iter(items: Cloned<Elements<&[T]>>) -> C where C: Container, T: Bitwise, (T, C::Key): Same {
        C::copy_of(items.iter.as_slice())
    }
    fn from_iter(items: Owned<Vec<T>>) -> C where C: Container, T: Cheap, (T, C::Key): Same {
        C::copy_of(items.as_slice())
    }
}

/// Among equal keys, `collect` into a `BTreeMap` or a `BTreeSet` keeps the last, whereas `extend` keeps the first.
impl Tree<K> {
    fn from_iter(items: I) -> Self where K: Distinct {
        let mut all = Self::default();
        for item in items {
            all.remove_key_of(&item);
            all.add_item(item);
        }
        all
    }
    fn remove_key_of(&mut self, item: &K) { self.remove(item); }
    fn remove_key_of(&mut self, item: &(K, V)) { self.remove(&item.0); }
}

impl<C: Extensible> C {
    fn from_iter(items: I) -> C {
        let mut all = C::default();
        all.extend(items);
        all
    }
    fn extend(&mut self, items: I) { for item in items { self.add_item(item) } }
}

impl String {
    fn add_item(&mut self, item: P) { write!(self, "{item}"); }
}

impl () {
    fn add_item(&mut self, _: ()) {}
}

impl (A, B) {
    fn add_item(&mut self, item: (C, D)) {
        self.0.add_item(item.0);
        self.1.add_item(item.1);
    }
}

impl AnyMap<K, V> {
    fn add_item(&mut self, item: (K, V)) { self.insert(item.0, item.1); }
    fn add_item(&mut self, item: (&K, &V)) { self.insert(clone(item.0), clone(item.1)); }
}

impl AnySet<T> {
    fn add_item(&mut self, item: T) { self.insert(item); }
}

impl Queue<T> {
    fn add_item(&mut self, item: T) { self.push_back(item) }
}

impl Collection<T> {
    fn add_item(&mut self, item: T) { self.push(item) }
    fn add_item(&mut self, item: &T) { self.add_item(clone(item)) }
}
