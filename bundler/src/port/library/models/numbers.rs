// Models of `Wrapping`, and of the methods of numbers and characters that need more than one C++ expression.

impl<T: Unsigned> T {
    fn rem_euclid(self, other: T) -> T { self % other }
    fn div_euclid(self, other: T) -> T { self / other }
    fn midpoint(self, other: T) -> T { (self & other) + ((self ^ other) >> 1) }
    fn checked_sub(self, other: T) -> Option<T> { if self >= other { Some(self - other) } else { None } }
    fn checked_neg(self) -> Option<T> { if self == 0 { Some(self) } else { None } }
    fn saturating_sub(self, other: T) -> T { self.max(other) - other }
    fn divides_badly(self, other: T) -> bool { other == 0 }
    fn wrapping_div(self, other: T) -> T { self / other }
    fn wrapping_rem(self, other: T) -> T { self % other }
    fn is_negative(self) -> bool { false }
}

impl<T: Integer> T {
    fn min_value() -> T { T::MIN }
    fn max_value() -> T { T::MAX }
    fn cast_signed(self) -> R { self as R }
    fn cast_unsigned(self) -> R { self as R }
    fn is_positive(self) -> bool { self > 0 }
    fn is_negative(self) -> bool { self < 0 }
    fn is_power_of_two(self) -> bool { self != 0 && self & (self - 1) == 0 }
    fn is_multiple_of(self, other: T) -> bool { if other == 0 { self == 0 } else { self % other == 0 } }
    fn next_multiple_of(self, other: T) -> T { self + (other - self % other) % other }
    fn count_zeros(self) -> u32 { (!self).count_ones() }
    fn leading_ones(self) -> u32 { (!self).leading_zeros() }
    fn trailing_ones(self) -> u32 { (!self).trailing_zeros() }
    fn midpoint(self, other: T) -> T {
        let below = (self & other) + ((self ^ other) >> 1);
        if below < 0 && (self ^ other) & 1 != 0 { below + 1 } else { below }
    }
    fn wrapping_abs(self) -> T { if self < 0 { self.wrapping_neg() } else { self } }
    fn wrapping_div(self, other: T) -> T { if other == -1 { self.wrapping_neg() } else { self / other } }
    fn wrapping_rem(self, other: T) -> T { if other == -1 { 0 } else { self % other } }
    fn divides_badly(self, other: T) -> bool { other == 0 || (self == T::MIN && other == -1) }
    fn checked_div(self, other: T) -> Option<T> { if self.divides_badly(other) { None } else { Some(self / other) } }
    fn checked_rem(self, other: T) -> Option<T> { if self.divides_badly(other) { None } else { Some(self % other) } }
    fn checked_rem_euclid(self, other: T) -> Option<T> {
        if self.divides_badly(other) { None } else { Some(self.rem_euclid(other)) }
    }
    fn checked_neg(self) -> Option<T> { if self == T::MIN { None } else { Some(-self) } }
    fn checked_abs(self) -> Option<T> { if self == T::MIN { None } else { Some(self.abs()) } }
    fn checked_shl(self, count: u32) -> Option<T> {
        if count < T::BITS { Some(self.wrapping_shl(count)) } else { None }
    }
    fn checked_shr(self, count: u32) -> Option<T> { if count < T::BITS { Some(self >> count) } else { None } }
    fn checked_ilog2(self) -> Option<u32> { if self > 0 { Some(self.ilog2()) } else { None } }
    fn checked_ilog10(self) -> Option<u32> { if self > 0 { Some(self.ilog10()) } else { None } }
    fn checked_add_signed(self, other: A) -> Option<T> { self.checked_add(other) }
    fn checked_add(self, other: A) -> Option<T> {
        let (sum, overflows) = self.overflowing_add(other);
        if overflows { None } else { Some(sum) }
    }
    fn checked_sub(self, other: T) -> Option<T> {
        let (difference, overflows) = self.overflowing_sub(other);
        if overflows { None } else { Some(difference) }
    }
    fn checked_mul(self, other: T) -> Option<T> {
        let (product, overflows) = self.overflowing_mul(other);
        if overflows { None } else { Some(product) }
    }
    fn overflowing_add(self, other: A) -> (T, bool) {
        let mut sum: T = 0;
        let overflows = self.add_into(other, &mut sum);
        (sum, overflows)
    }
    fn overflowing_sub(self, other: T) -> (T, bool) {
        let mut difference: T = 0;
        let overflows = self.sub_into(other, &mut difference);
        (difference, overflows)
    }
    fn overflowing_mul(self, other: T) -> (T, bool) {
        let mut product: T = 0;
        let overflows = self.mul_into(other, &mut product);
        (product, overflows)
    }
    fn limit(is_negative: bool) -> T { if is_negative { T::MIN } else { T::MAX } }
    fn saturating_add(self, other: A) -> T { self.checked_add(other).unwrap_or(T::limit(other.is_negative())) }
    fn saturating_add_signed(self, other: A) -> T { self.saturating_add(other) }
    fn saturating_sub(self, other: T) -> T { self.checked_sub(other).unwrap_or(T::limit(other > 0)) }
    fn saturating_mul(self, other: T) -> T {
        self.checked_mul(other).unwrap_or(T::limit(self.is_negative() != other.is_negative()))
    }
    fn saturating_pow(self, exponent: u32) -> T {
        self.checked_pow(exponent).unwrap_or(T::limit(self.is_negative() && exponent % 2 == 1))
    }
    fn try_from(value: A) -> Result<T, Infallible> where A: Scalar { Ok(value as T) }
    fn try_from(value: char) -> Result<T, Error> { T::fitted(value as u32) }
    fn try_from(value: A) -> Result<T, Error> where A: Integer { T::fitted(value) }
    fn fitted(value: A) -> Result<T, Error> {
        let fits = value as T as A == value && (value as T).is_negative() == value.is_negative();
        if fits { Ok(value as T) } else { Err(Error) }
    }
}

impl<T: Float> T {
    fn sin_cos(self) -> (T, T) { (self.sin(), self.cos()) }
    fn rem_euclid(self, other: T) -> T {
        let rest = self % other;
        if rest < 0.0 { rest + other.abs() } else { rest }
    }
}

impl<T: Unit> T {
    fn make_ascii_lowercase(&mut self) { *self = self.to_ascii_lowercase() }
    fn make_ascii_uppercase(&mut self) { *self = self.to_ascii_uppercase() }
}

impl char {
    fn from_digit(digit: u32, radix: u32) -> Option<char> {
        if digit < radix { Some(Self::digit_for(digit)) } else { None }
    }
    fn try_from(number: u32) -> Result<char, Error> { Self::from_u32(number).ok_or(Error) }
    fn to_digit(self, _: u32) -> Option<u32> where u32: Decimal {
        if self.is_ascii_digit() { Some(self as u32 - '0' as u32) } else { None }
    }
    fn to_digit(self, radix: u32) -> Option<u32> {
        if self.digit_value() < radix { Some(self.digit_value()) } else { None }
    }
    fn from_u32(number: u32) -> Option<char> {
        let is_char = number < 0xd800 || (number >= 0xe000 && number <= 0x10ffff);
        if is_char { Some(Self::from_u32_unchecked(number)) } else { None }
    }
    fn len_utf8(self) -> usize where Self: Ascii { 1 }
    fn len_utf8(self) -> usize {
        let number = self as u32;
        if number < 0x80 { 1 } else if number < 0x800 { 2 } else if number < 0x10000 { 3 } else { 4 }
    }
}

fn from_digit(digit: u32, radix: u32) -> Option<char> { char::from_digit(digit, radix) }
fn from_u32(number: u32) -> Option<char> { char::from_u32(number) }

#[derive(Copy)]
struct Wrapping<T>(T);

impl Wrapping<T> {
    fn add(self, other: O) -> Self { Wrapping(self.0.wrapping_add(other.number())) }
    fn sub(self, other: O) -> Self { Wrapping(self.0.wrapping_sub(other.number())) }
    fn mul(self, other: O) -> Self { Wrapping(self.0.wrapping_mul(other.number())) }
    fn div(self, other: O) -> Self { Wrapping(self.0.wrapping_div(other.number())) }
    fn rem(self, other: O) -> Self { Wrapping(self.0.wrapping_rem(other.number())) }
    fn bitand(self, other: O) -> Self { Wrapping(self.0 & other.number()) }
    fn bitor(self, other: O) -> Self { Wrapping(self.0 | other.number()) }
    fn bitxor(self, other: O) -> Self { Wrapping(self.0 ^ other.number()) }
    fn shl(self, count: O) -> Self { Wrapping(self.0.wrapping_shl(count.number() as u32)) }
    fn shr(self, count: O) -> Self { Wrapping(self.0.wrapping_shr(count.number() as u32)) }
    fn neg(self) -> Self { Wrapping(self.0.wrapping_neg()) }
    fn not(self) -> Self { Wrapping(!self.0) }
    fn number(self) -> T { self.0 }
    fn zero() -> Self { Wrapping(0) }
    fn one() -> Self { Wrapping(1) }
}

impl<T: Integer> T {
    fn number(self) -> T { self }
    fn zero() -> T { 0 }
    fn one() -> T { 1 }
}

impl<T: Float> T {
    fn zero() -> T { -0.0 }
    fn one() -> T { 1.0 }
}
