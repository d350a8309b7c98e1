//! Tests of bundling `macro_rules!` macros that are used across crates.

use arena_tests::check_bundle;

#[test]
fn a_macro_may_be_exported_in_every_form() {
    check_bundle(
        r#"
//- crate main 2021 a b
#[macro_use] extern crate a;
use b::same as other;
#[macro_export] macro_rules! mine { () => { 0 } }
mod inner { pub fn f() -> u8 { outer!(2) + a::same!() } }
fn helper() -> u8 { 100 }
fn main() {
    println!("{} {} {} {} {} {}", crate::mine!(), other!(), inner::f(), a::own(), helper(), b::made!());
    b::trace!("x");
}
//- crate a 2021
pub fn helper() -> u8 { 1 }
#[macro_export] macro_rules! same { () => { $crate::helper() } }
#[macro_export(local_inner_macros)] macro_rules! outer { ($n:expr) => { hidden!($n) } }
#[macro_export] macro_rules! hidden { ($n:expr) => { $n * same!() } }
#[macro_export] macro_rules! unused_macro { () => { $crate::unused_helper() } }
pub fn unused_helper() {}
pub fn own() -> u8 { same!() + crate::same!() }
//- crate b 2021
pub fn same() {}
#[macro_export] macro_rules! same { () => { 7 } }
macro_rules! make { ($name:ident, $k:expr) => { #[macro_export] macro_rules! $name { () => { $k * 2 } } } }
make!(made, 1 + 2);
#[cfg(debug_assertions)] #[macro_export] macro_rules! trace { ($e:expr) => { println!("{}", $e) } }
#[cfg(not(debug_assertions))] #[macro_export] macro_rules! trace { ($e:expr) => { println!("quiet") } }
"#,
    );
}

#[test]
fn the_solutions_macros_do_not_reach_the_libraries() {
    check_bundle(
        r#"
//- crate main 2021 lib
macro_rules! vec { ($($t:tt)*) => { "mine" } }
macro_rules! n { () => { 1 } }
mod early { pub fn n() -> u8 { n!() } }
#[macro_use] mod leaking { macro_rules! n { () => { 2 } } }
fn main() { println!("{} {} {} {}", vec![], lib::f(), early::n(), n!()); }
//- crate lib 2021
pub fn f() -> usize { vec![1, 2].len() }
"#,
    );
}

#[test]
fn an_exported_macro_means_its_callers_crate_and_features() {
    check_bundle(
        r#"
//- crate main 2021 lib
const N: u8 = 1;
fn main() { println!("{:?} {:?}", lib::here!(), lib::own()); }
//- crate lib 2021
//+ [features]
//+ default = ["on"]
//+ on = []
const N: u8 = 2;
#[macro_export] macro_rules! here { () => { (crate::N, cfg!(feature = "on"), env!("CARGO_PKG_NAME")) } }
pub fn own() -> (u8, bool, &'static str) { here!() }
"#,
    );
}

#[test]
fn paths_and_cfgs_in_a_macros_arguments_keep_their_meaning() {
    check_bundle(
        r#"
//- crate main 2021 lib
const N: u8 = 1;
fn main() { lib::show(); println!("{N} {}", stringify!(a + b-c [ 1 ])); }
//- crate lib 2021 deep
//+ [features]
//+ default = ["on"]
//+ on = []
const N: u8 = 2;
macro_rules! call { ($m:ident :: $name:ident) => { $m::$name } }
macro_rules! shown { ($e:expr) => { println!("{} = {}", stringify!($e), $e) } }
macro_rules! gated { ($f:literal, $i:item) => { #[cfg(feature = $f)] $i } }
macro_rules! either {
    (#[cfg($c:meta)] { $($a:item)* } else { $($b:item)* }) => { $(#[cfg($c)] $a)* $(#[cfg(not($c))] $b)* }
}
gated!("on", fn gated() -> u8 { 3 });
either! {
    #[cfg(feature = "on")] { fn picked() -> u8 { ::deep::N } fn unused_beside() {} }
    else { fn unused_other() {} }
}
mod m { pub fn f() -> u8 { call!(crate::N) + call!(deep::N) } }
pub fn show() { shown!(crate::N + 1); println!("{} {} {}", m::f(), gated(), picked()); }
//- crate deep 2021
pub const N: u8 = 4;
"#,
    );
}

#[test]
fn a_macro_is_re_exported_by_its_bare_name() {
    check_bundle(
        r#"
//- crate main 2021 lib
fn main() { println!(concat!("{} {} {:", "x}"), lib::m::renamed!(), lib::m::same!(), lib::Hex); }
//- crate lib 2021
pub mod m {
    #[macro_export] macro_rules! __inner { () => { 1 } }
    pub use __inner as renamed;
    #[macro_export] macro_rules! same { () => { 2 } }
    pub use same;
}
pub struct Hex;
impl std::fmt::LowerHex for Hex { fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { f.pad("hex") } }
"#,
    );
}
