//! Tests of dead-code removal: what is removed, and what must stay although nothing names it.

use arena_tests::{Project, check_bundle};

use crate::common::printed_by;

#[test]
fn unused_items_members_and_imports_go() {
    let bundle = check_bundle(
        r#"
//- crate main 2021 lib unused_crate
use lib::{Shape, Square, unused_function};
fn main() { println!("{} {}", Square::new(3).area(), <u8 as lib::Top>::top()); }
fn unused_own() { unused_crate::f() }
//- crate unused_crate 2021
pub fn f() {}
//- crate lib 2021
#![deny(missing_debug_implementations)]
pub mod unused_module { pub fn f() {} }
pub fn unused_function() {}
#[derive(Debug)] pub struct Square(u8);
#[derive(Debug)] pub struct UnusedCircle;
pub trait Shape { fn area(&self) -> u8; fn unused_corners(&self) -> u8; }
impl Square { #[must_use] pub fn new(n: u8) -> Self { Self(n) } pub fn unused_method(&self) {} }
impl UnusedCircle { pub fn new() -> Self { Self } }
impl Shape for Square { fn area(&self) -> u8 { self.0 * self.0 } fn unused_corners(&self) -> u8 { 4 } }
impl From<UnusedCircle> for Square { fn from(_: UnusedCircle) -> Self { Self(0) } }
pub trait Top { fn top() -> Self; fn unused_bottom() -> Self; }
macro_rules! top {
    ($($t:ty)*) => { $(impl Top for $t { fn top() -> $t { <$t>::MAX } fn unused_bottom() -> $t { 0 } })* }
}
top!(u8 u16);
macro_rules! unused_maker { ($n:ident) => { #[derive(Debug)] pub struct $n; } }
unused_maker!(UnusedMade);
thread_local!(static unused_cell: u8 = 0);
"#,
    );
    assert!(!bundle.stdout.contains("must_use") && !bundle.stdout.contains("deny"));
}

#[test]
fn what_the_language_calls_by_itself_stays() {
    check_bundle(
        r#"
//- crate main 2021 lib
use lib::prelude::*;
fn main() {
    let _guard = Guard;
    let mut n: N = "4".parse().unwrap();
    n += N(1) / N(1);
    let total: N = [N(1), N(2)].into_iter().sum();
    println!("{n:x} {total:>WIDTH$x} {} {} {}", n.count_ones(), matches!(7, SEVEN), N(0).weight() + 1u8.doubled());
    println!("{:?} {}", Down(3).rev().collect::<Vec<_>>(), std::collections::HashSet::from([N(1), N(1)]).len());
    println!("{} {}", Tagged::default().name(), unsafe { seed() });
}
extern "C" { fn seed() -> u8; }
//- crate lib 2021
pub mod prelude { pub use crate::{Down, Guard, N, SEVEN, Tagged, WIDTH, ext::{Doubled as _, Weight}}; }
use std::{fmt, ops::*};
pub const SEVEN: u8 = 7;
pub const WIDTH: usize = 4;
#[no_mangle] extern "C" fn seed() -> u8 { 9 }
pub struct Guard;
impl Drop for Guard { fn drop(&mut self) { println!("dropped") } }
#[derive(PartialEq, Eq)] pub struct N(pub u8);
impl N { pub fn weight(&self) -> u8 { 50 } }
impl std::hash::Hash for N { fn hash<H: std::hash::Hasher>(&self, h: &mut H) { h.write_u8(self.0) } }
impl Deref for N { type Target = u8; fn deref(&self) -> &u8 { &self.0 } }
impl Div for N { type Output = N; fn div(self, o: N) -> N { N(self.0 / o.0) } }
impl AddAssign for N { fn add_assign(&mut self, o: N) { self.0 += o.0 } }
impl SubAssign for N { fn sub_assign(&mut self, unused_operand: N) { self.0 = unused_operand.0 } }
impl std::iter::Sum for N { fn sum<I: Iterator<Item = N>>(i: I) -> N { N(i.fold(0, |a, n| a + n.0)) } }
impl std::str::FromStr for N { type Err = (); fn from_str(s: &str) -> Result<N, ()> { Ok(N(s.len() as u8)) } }
impl fmt::LowerHex for N { fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { f.pad("hex") } }
pub struct Down(pub u8);
impl Iterator for Down { type Item = u8; fn next(&mut self) -> Option<u8> { None } }
impl DoubleEndedIterator for Down {
    fn next_back(&mut self) -> Option<u8> { self.0 = self.0.checked_sub(1)?; Some(self.0) }
}
pub struct Tagged<T>(T);
pub struct Inferred;
impl Default for Tagged<Inferred> { fn default() -> Self { Tagged(Inferred) } }
impl<T> Tagged<T> { pub fn name(&self) -> usize { size_of::<T>() } }
mod ext {
    pub trait Weight { fn weight(&self) -> u8 { 1 } }
    fn holder() { impl Weight for crate::N {} }
    pub trait Doubled: Copy + Into<u8> { fn doubled(self) -> u8 { self.into() * 2 } }
    impl<T: Copy + Into<u8>> Doubled for T {}
}
"#,
    );
}

#[test]
fn macros_that_split_tokens_or_repeat_items_are_followed() {
    check_bundle(
        r#"
//- crate main 2021 lib
fn main() { lib::Square::default(); println!("{} {}", lib::used(), lib::pick!(b)); }
//- crate lib 2021
pub struct UnusedBox<T>(T);
macro_rules! angled { (<$t:ty>) => { impl Default for $t { fn default() -> Self { todo!() } } } }
angled!(<UnusedBox<u8>>);
macro_rules! constants { ($($name:ident = $value:expr;)*) => { $(pub fn $name() -> u8 { $value * 2 })* } }
pub struct UnusedRound;
pub struct Square;
macro_rules! each {
    () => {};
    ($t:ident: $n:literal; $($rest:tt)*) => {
        impl Default for $t { fn default() -> Self { println!("{} {} {} {}", $n, 1, 2, 3); $t } }
        each!($($rest)*);
    }
}
each!(UnusedRound: 0; Square: 4;);
constants! { used = 1 + 2; unused_one = 2; unused_two = 3; }
#[macro_export] macro_rules! pick { (a) => { $crate::unused_one() }; (b) => { 2 }; (c) => { $crate::unused_two() }; }
"#,
    );
}

#[test]
fn a_bundle_that_fails_its_check_keeps_more() {
    // The solution never names the type `Only`, so only type inference finds its impl.
    let project = Project::new(
        r#"
//- crate main 2021 lib
fn main() { println!("{}", lib::Size::size(&Vec::new())); }
//- crate lib 2021
pub trait Size { fn size(&self) -> usize; }
pub struct Only(u16);
impl Size for Vec<Only> { fn size(&self) -> usize { size_of::<Only>() } }
"#,
    );
    let bundle = project.arena("bundle");
    assert_eq!(printed_by(&project, bundle.says("the same program")), "2\n");
}

#[test]
fn a_call_is_not_trimmed_of_what_an_untrimmed_one_makes_necessary() {
    Project::new(
        r#"
//- crate main 2021 lib
use lib::T;
fn main() { println!("{}", 1u8.a() + 1u16.a()); }
//- crate lib 2021
pub trait T { fn a(&self) -> u8; fn b(&self) -> u8; }
macro_rules! methods { ($($name:ident;)*) => { $(fn $name(&self) -> u8 { 1 + 2 + 3 + 4 })* } }
macro_rules! whole { ($t:ty) => { impl T for $t { methods! { a; b; } } } }
impl T for u8 { methods! { a; b; } }
whole!(u16);
"#,
    )
    .bundles_faithfully("");
}
