// Models of `Rc`, raw pointers, `ManuallyDrop` and `MaybeUninit`.

impl Rc<str> {
    fn from(text: P) -> Self where P: Text { Self::holding(String::from(text)) }
}

impl Rc<[T]> {
    fn from(items: A) -> Self { Self::holding(Vec::<T>::from(items)) }
    fn from_iter(items: I) -> Self { Self::holding(Vec::<T>::from_iter(items)) }
}

impl Rc<T> {
    fn from(value: T) -> Self { Self::new(value) }
    fn as_ref(&self) -> &T { &**self }
    fn as_ptr(owner: &Self) -> Pointer<T> where T: Addressed { &**owner }
    fn get_mut(owner: &mut Self) -> Option<&mut T> where Self: Sole {
        if Self::strong_count(owner) == 1 { Some(&mut **owner) } else { None }
    }
    fn make_mut(owner: &mut Self) -> &mut T where Self: Sole {
        if Self::strong_count(owner) > 1 { *owner = Self::new(clone(&**owner)) }
        &mut **owner
    }
    fn try_unwrap(owner: Self) -> Result<T, Self> {
        if Self::strong_count(&owner) == 1 { Ok(*owner) } else { Err(owner) }
    }
    fn into_inner(owner: Self) -> Option<T> { Self::try_unwrap(owner).ok() }
    fn unwrap_or_clone(owner: Self) -> T { if Self::strong_count(&owner) == 1 { *owner } else { clone(&*owner) } }
    /// Drops one owner of an `Rc`. The last owner moves the value out before dropping it, so that `Weak::upgrade` fails
    /// during that drop, as it does in Rust.
    fn destruct(&mut self) where T: Sized {
        if Self::strong_count(self) != 1 { return self.release(); }
        let mut value = **self;
        self.release();
        drop_in_place(&mut value);
    }
    fn destruct(&mut self) {
        if Self::strong_count(self) == 1 { drop_in_place(&mut **self) }
        self.release();
    }
}

impl Weak<T> {
    fn new() -> Self { blank() }
    fn upgrade(&self) -> Option<Rc<T>> { if self.strong_count() > 0 { Some(self.locked()) } else { None } }
}

fn null() -> Pointer<T> { blank() }
fn null_mut() -> Pointer<T> { blank() }
fn from_ref(target: &T) -> Pointer<T> { target }
fn from_mut(target: &mut T) -> Pointer<T> { target }
fn eq(a: A, b: B) -> bool where A::Target: Sized {
    let first: Pointer<A::Target> = a;
    let second: Pointer<A::Target> = b;
    first == second
}
fn read(source: Pointer<T>) -> T where T: Cheap { source.read() }
fn write(target: Pointer<T>, value: T) { target.write(value) }
fn swap(a: Pointer<T>, b: Pointer<T>) { swap(&mut *a, &mut *b) }
fn copy(source: Pointer<T>, target: Pointer<T>, count: usize) where T: Cheap { source.copy_to(target, count) }
fn copy_nonoverlapping(source: Pointer<T>, target: Pointer<T>, count: usize) where T: Cheap {
    source.copy_to(target, count)
}

impl Pointer<T> {
    fn is_null(self) -> bool { self == null_like(self) }
    fn cast(self) -> R { self as R }
    fn cast_mut(self) -> Self { self }
    fn cast_const(self) -> Self { self }
    /// Reads through a raw pointer, only for types that own no heap memory. For the others, Rust's bitwise copy would
    /// make a second owner of the same memory.
    fn read(self) -> T where T: Cheap { duplicate(&*self) }
    fn write(self, value: T) { overwrite(&mut *self, value) }
    fn replace(self, value: T) -> T { replace(&mut *self, value) }
    fn swap(self, other: Self) { swap(&mut *self, &mut *other) }
    fn as_ref(self) -> Option<&T> { if self.is_null() { None } else { Some(&*self) } }
    fn as_mut(self) -> Option<&mut T> { if self.is_null() { None } else { Some(&mut *self) } }

    // The methods below are those of `NonNull`, which is the same type as a raw pointer here.
    fn new(target: Self) -> Option<Self> { if target.is_null() { None } else { Some(target) } }
    fn new_unchecked(target: Self) -> Self { target }
    fn from(target: Self) -> Self { target }
    fn as_ptr(self) -> Self { self }
    fn as_ref(&self) -> &T { &**self }
    fn as_mut(&mut self) -> &mut T { &mut **self }
}

fn null_like(_: P) -> P { blank() }

impl Vec<T> {
    fn set_len(&mut self, size: usize) where Self: Untouched + Touches, T: Inert { self.resize_blank(size) }
}

#[derive(Copy)]
struct ManuallyDrop<T> { value: T }

impl ManuallyDrop<T> {
    fn new(value: T) -> Self where T: Forgettable { ManuallyDrop { value } }
    fn into_inner(slot: Self) -> T { slot.value }
    fn take(slot: &mut Self) -> T { slot.value }
    fn drop(slot: &mut Self) { drop_in_place(&mut slot.value) }
    fn dereferenced(&'a self) -> &'a T { &self.value }
}

/// Until it is written, a `MaybeUninit` holds C++'s `T()`.
#[derive(Copy)]
struct MaybeUninit<T> { value: T }

impl MaybeUninit<T> {
    fn uninit() -> Self { blank() }
    fn zeroed() -> Self where T: Cheap + Blank { blank() }
    fn new(value: T) -> Self { MaybeUninit { value } }
    fn write(&mut self, value: T) -> &mut T {
        overwrite(&mut self.value, value);
        &mut self.value
    }
    fn as_mut_ptr(&mut self) -> Pointer<T> { &mut self.value }
    fn as_ptr(&self) -> Pointer<T> where Self: Addressed { &self.value }
    fn assume_init(self) -> T { self.value }
    fn assume_init_ref(&self) -> &T { &self.value }
    fn assume_init_mut(&mut self) -> &mut T { &mut self.value }
    fn assume_init_read(&self) -> T where T: Cheap { duplicate(&self.value) }
    fn assume_init_drop(&mut self) { drop_in_place(&mut self.value) }
}

fn transmute(items: [MaybeUninit<T>; N]) -> [T; N] { items.map(|item: MaybeUninit<T>| -> T { item.value }) }
