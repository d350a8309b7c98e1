// Models of the methods that any type may have, and of the free functions in `std::mem`, `std::cmp` and similar
// modules.
//
// Any model may also call the built-in functions of `build/builtins.rs`. The head of a `for` loop may also use
// `backwards`, `stepping` and `implementors`, which `build/loops.rs` handles.

impl<T: Scalar> T {
    fn add(self, other: U) -> R { self + other }
    fn sub(self, other: U) -> R { self - other }
    fn mul(self, other: U) -> R { self * other }
    fn div(self, other: U) -> R { self / other }
    fn rem(self, other: U) -> R { self % other }
    fn bitand(self, other: U) -> R { self & other }
    fn bitor(self, other: U) -> R { self | other }
    fn bitxor(self, other: U) -> R { self ^ other }
    fn shl(self, other: U) -> R { self << other }
    fn shr(self, other: U) -> R { self >> other }
    fn neg(self) -> R { -self }
    fn not(self) -> R { !self }
    fn add_assign(&mut self, other: U) { *self += other }
    fn sub_assign(&mut self, other: U) { *self -= other }
    fn mul_assign(&mut self, other: U) { *self *= other }
    fn div_assign(&mut self, other: U) { *self /= other }
    fn rem_assign(&mut self, other: U) { *self %= other }
    fn bitand_assign(&mut self, other: U) { *self &= other }
    fn bitor_assign(&mut self, other: U) { *self |= other }
    fn bitxor_assign(&mut self, other: U) { *self ^= other }
    fn shl_assign(&mut self, other: U) { *self <<= other }
    fn shr_assign(&mut self, other: U) { *self >>= other }
}

impl T {
    fn clone(&self) -> T where T: Sized { clone(self) }
    fn to_owned(&self) -> T where T: Sized { clone(self) }
    fn clone_from(&mut self, source: &T) { *self = clone(source) }
    fn to_string(&self) -> String { format!("{self}") }
    fn into(self) -> R { R::from(self) }
    fn try_into(self) -> Result<R, E> { R::try_from(self) }
    fn eq(&self, other: &Q) -> bool { *self == *other }
    fn ne(&self, other: &Q) -> bool { *self != *other }
    fn lt(&self, other: &Q) -> bool { *self < *other }
    fn le(&self, other: &Q) -> bool { *self <= *other }
    fn gt(&self, other: &Q) -> bool { *self > *other }
    fn ge(&self, other: &Q) -> bool { *self >= *other }
    fn cmp(&self, other: &Q) -> Ordering { total_order(self, other) }
    fn partial_cmp(&self, other: &Q) -> Option<Ordering> { partial_order(self, other) }
    fn default() -> T { derived_default() }
    fn display_fmt(&self, f: &mut String) -> Result<(), Infallible> where T: PassesOptions { write!(f, "{self}") }
    fn debug_fmt(&self, f: &mut String) -> Result<(), Infallible> where T: PassesOptions { write!(f, "{self:?}") }
    // On a tie, `min` returns its first argument and `max` its second.
    fn min(self, other: T) -> T where T: Discrete { lesser(self, other) }
    fn max(self, other: T) -> T where T: Discrete { greater(self, other) }
    fn min(self, other: T) -> T { if other < self { other } else { self } }
    fn max(self, other: T) -> T { if other < self { self } else { other } }
    fn clamp(self, least: T, most: T) -> T where T: Discrete { least.max(self).min(most) }
    fn clamp(self, least: T, most: T) -> T { if self < least { least } else if self > most { most } else { self } }
    fn as_ref(&self) -> &[u8] where T: Text { self.as_bytes() }
    fn as_ref(&self) -> &R { self }
    fn as_mut(&mut self) -> &mut R { self }
    fn borrow(&'a self) -> &'a R { self }
    fn deref(&'a self) -> &'a R { &**self }
}

fn min(a: T, b: T) -> T { T::min(a, b) }
fn max(a: T, b: T) -> T { T::max(a, b) }
fn min_by(a: T, b: T, order: F) -> T { if order(&a, &b).is_le() { a } else { b } }
fn max_by(a: T, b: T, order: F) -> T { if order(&a, &b).is_le() { b } else { a } }
fn min_by_key(a: T, b: T, key: F) -> T { if key(&b) < key(&a) { b } else { a } }
fn max_by_key(a: T, b: T, key: F) -> T { if key(&b) < key(&a) { a } else { b } }
fn identity(value: T) -> T { value }
fn black_box(value: T) -> T { value }
fn forget(value: T) where T: Forgettable + Dropped { leaked(value); }
// The last `forget` below just frees the value, but one of a recursive type is really leaked. Freeing a long linked
// list would recurse deeply, which may be why the program forgets it.
fn forget(value: T) where T: Forgettable + Recursive { leaked(value); }
fn forget(_: T) where T: Forgettable {}
fn take(place: &mut T) -> T { replace(place, T::default()) }

// C++'s `exchange` and `swap` need both sides to have one type, so they serve only `Exchangeable` types. `bool` is not
// one, since the translation stores it as a `char` inside a container.
fn replace(place: &mut T, new: T) -> T where T: Exchangeable { exchange(place, new) }
fn swap(a: &mut T, b: &mut T) where T: Exchangeable { exchange_places(a, b) }

fn replace(place: &mut T, new: T) -> T {
    let old = *place;
    *place = new;
    old
}

fn swap(a: &mut T, b: &mut T) { *b = replace(a, *b) }
