// Models of cells, locks, atomics and lazily initialised values.
//
// The translated program runs one thread at a time, so a lock is a cell. Borrows of a `RefCell` are not tracked, since
// a conflict panics in Rust and the translation need not reproduce a panic. So a guard is a plain reference.

impl Cell<T> {
    fn new(value: T) -> Self { in_cell(value) }
    fn from(value: T) -> Self { in_cell(value) }
    fn into_inner(self) -> T { *interior(&self) }
    fn into_inner(self) -> Result<T, Infallible> { Ok(*interior(&self)) }
    fn get_mut(&mut self) -> &mut T { interior(self) }
    fn get_mut(&mut self) -> Result<&mut T, Infallible> { Ok(interior(self)) }
    fn get(&self) -> T { duplicate(interior(self)) }
    fn get(&self) -> Pointer<T> { self.as_ptr() }
    fn as_ptr(&self) -> Pointer<T> { T::address_mut(interior(self)) }
    fn set(&self, value: T) where T: Inert { *interior(self) = value }
    fn set(&self, value: T) { self.replace(value); }
    fn replace(&self, value: T) -> T { replace(interior(self), value) }
    fn replace_with(&self, make: F) -> T { self.replace(make(interior(self))) }
    fn take(&self) -> T { take(interior(self)) }
    fn update(&self, f: F) { self.set(f(duplicate(interior(self)))) }
    fn swap(&self, other: &Self) { swap(interior(self), interior(other)) }
    fn borrow(&self) -> &T { interior(self) }
    fn borrow_mut(&self) -> &mut T { interior(self) }
    fn lock(&self) -> Result<&mut T, Infallible> { Ok(interior(self)) }
    fn read(&self) -> Result<&T, Infallible> { Ok(interior(self)) }
    fn write(&self) -> Result<&mut T, Infallible> { Ok(interior(self)) }
    fn clone_parts(&self) -> Self { in_cell(clone(interior(self))) }
    fn destruct(&mut self) { drop_in_place(interior(self)) }
}

// These are the methods of atomics. Their parameters of type `O` are memory orderings, which are ignored.
impl<T: Scalar> Cell<T> {
    fn load(&self, _: O) -> T { *interior(self) }
    fn store(&self, value: T, _: O) { self.set(value) }
    fn swap(&self, value: T, _: O) -> T { self.replace(value) }
    fn fetch_add(&self, value: T, _: O) -> T { self.replace((*interior(self)).wrapping_add(value)) }
    fn fetch_sub(&self, value: T, _: O) -> T { self.replace((*interior(self)).wrapping_sub(value)) }
    fn fetch_and(&self, value: T, _: O) -> T { self.replace(*interior(self) & value) }
    fn fetch_or(&self, value: T, _: O) -> T { self.replace(*interior(self) | value) }
    fn fetch_xor(&self, value: T, _: O) -> T { self.replace(*interior(self) ^ value) }
    fn fetch_min(&self, value: T, _: O) -> T { self.replace(value.min(*interior(self))) }
    fn fetch_max(&self, value: T, _: O) -> T { self.replace(value.max(*interior(self))) }
    fn compare_exchange(&self, expected: T, value: T, _: O, _: O) -> Result<T, T> {
        if *interior(self) == expected { Ok(self.replace(value)) } else { Err(*interior(self)) }
    }
}

impl &'a T {
    /// Stands for `Ref::map` and `RefMut::map`, since a guard is a plain reference.
    fn map(guard: Self, f: F) -> F::Output { f(guard) }
}

struct OnceCell<T> { slot: Cell<Option<T>> }

impl OnceCell<T> {
    fn new() -> Self { blank() }
    fn get(&self) -> Option<&T> { interior(&self.slot).as_ref() }
    fn get_mut(&mut self) -> Option<&mut T> { interior(&self.slot).as_mut() }
    fn take(&mut self) -> Option<T> { interior(&self.slot).take() }
    fn into_inner(mut self) -> Option<T> { self.take() }
    fn get_or_init(&self, make: F) -> &T { interior(&self.slot).get_or_insert_with(make) }
    fn set(&self, value: T) -> Result<(), T> {
        if self.get().is_some() { return Err(value); }
        *interior(&self.slot) = Some(value);
        Ok(())
    }
    fn call_once(&self, action: F) { self.get_or_init(action); }
    fn is_completed(&self) -> bool { self.get().is_some() }
}

struct Lazy<T, F> { value: OnceCell<T>, make: Cell<F> }

impl Lazy<T, F> {
    fn new(make: F) -> Self { Lazy { value: blank(), make: in_cell(make) } }
    fn force(lazy: &Self) -> &T { lazy.value.get_or_init(interior(&lazy.make)) }
    fn dereferenced(&self) -> &T { Self::force(self) }
}

/// A `thread_local!` variable, which `desugar` turns into a static. Its value is never dropped.
struct LocalKey<T> { value: OnceCell<T>, make: Box<dyn FnMut() -> T> }

impl LocalKey<T> {
    fn forced(&self) -> &T { self.value.get_or_init(&self.make) }
    fn with(&self, f: F) -> F::Output { f(self.forced()) }
}

impl LocalKey<Cell<T>> {
    fn with_borrow(&self, f: F) -> F::Output { f(interior(self.forced())) }
    fn with_borrow_mut(&self, f: F) -> F::Output { f(interior(self.forced())) }
    fn get(&self) -> T { duplicate(interior(self.forced())) }
    fn take(&self) -> T { self.forced().take() }
    fn replace(&self, value: T) -> T { self.forced().replace(value) }
    /// Sets a thread-local cell. As in Rust, the initialiser does not run if the variable has no value yet.
    fn set(&self, value: T) {
        match self.value.get() { Some(cell) => cell.set(value), None => { self.value.set(in_cell(value)); } }
    }
}
