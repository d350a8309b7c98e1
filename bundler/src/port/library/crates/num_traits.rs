// Models of num-traits, for the primitive number types.

impl<T: Number> T {
    pub fn zero() -> T { 0u8 as T }
    pub fn one() -> T { 1u8 as T }
    pub fn is_zero(&self) -> bool { *self == 0u8 as T }
    pub fn is_one(&self) -> bool { *self == 1u8 as T }
    pub fn min_value() -> T { T::MIN }
    pub fn max_value() -> T { T::MAX }
    pub fn abs(&self) -> T { (*self).abs() }
    pub fn signum(&self) -> T { (*self).signum() }
    pub fn as_(self) -> R where R: Number { self as R }
    pub fn to_f32(&self) -> Option<f32> where T: Integer { Some(*self as f32) }
    pub fn to_f64(&self) -> Option<f64> { Some(*self as f64) }
}

impl<T: Integer> T {
    pub fn is_positive(&self) -> bool { *self > 0 }
    pub fn is_negative(&self) -> bool { *self < 0 }
    pub fn pow(self, exponent: u32) -> T { self.pow(exponent) }
    pub fn to_i32(&self) -> Option<i32> { i32::fitted(*self).ok() }
    pub fn to_i64(&self) -> Option<i64> { i64::fitted(*self).ok() }
    pub fn to_i128(&self) -> Option<i128> { i128::fitted(*self).ok() }
    pub fn to_isize(&self) -> Option<isize> { isize::fitted(*self).ok() }
    pub fn to_u8(&self) -> Option<u8> { u8::fitted(*self).ok() }
    pub fn to_u32(&self) -> Option<u32> { u32::fitted(*self).ok() }
    pub fn to_u64(&self) -> Option<u64> { u64::fitted(*self).ok() }
    pub fn to_u128(&self) -> Option<u128> { u128::fitted(*self).ok() }
    pub fn to_usize(&self) -> Option<usize> { usize::fitted(*self).ok() }
    pub fn from_i32(number: i32) -> Option<T> { T::fitted(number).ok() }
    pub fn from_i64(number: i64) -> Option<T> { T::fitted(number).ok() }
    pub fn from_u32(number: u32) -> Option<T> { T::fitted(number).ok() }
    pub fn from_u64(number: u64) -> Option<T> { T::fitted(number).ok() }
    pub fn from_usize(number: usize) -> Option<T> { T::fitted(number).ok() }
}

pub fn zero() -> T where T: Number { 0u8 as T }
pub fn one() -> T where T: Number { 1u8 as T }
pub fn abs(number: T) -> T where T: Number { number.abs() }
pub fn signum(number: T) -> T where T: Number { number.signum() }
pub fn abs_sub(a: T, b: T) -> T where T: Integer { if a <= b { 0 } else { a - b } }
pub fn pow(base: T, exponent: usize) -> T where T: Integer { base.long_power(exponent) }
pub fn clamp(number: T, least: T, most: T) -> T where T: Number { number.clamp(least, most) }
