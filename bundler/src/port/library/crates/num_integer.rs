// Models of num-integer, for the primitive integer types.

#[derive(Copy, Debug)]
struct ExtendedGcd<T> { gcd: T, x: T, y: T }

impl<T: Integer> T {
    pub fn is_even(&self) -> bool { *self % 2 == 0 }
    pub fn is_odd(&self) -> bool { *self % 2 != 0 }
    pub fn is_multiple_of(&self, other: &T) -> bool { (*self).is_multiple_of(*other) }
    pub fn gcd(&self, other: &T) -> T { (*self).gcd(*other) }
    pub fn lcm(&self, other: &T) -> T { (*self).lcm(*other) }
    pub fn gcd_lcm(&self, other: &T) -> (T, T) { ((*self).gcd(*other), (*self).lcm(*other)) }
    pub fn div_rem(&self, other: &T) -> (T, T) { (*self / *other, *self % *other) }
    pub fn div_floor(&self, other: &T) -> T { (*self).floor_quotient(*other) }
    pub fn mod_floor(&self, other: &T) -> T { (*self).floor_remainder(*other) }
    pub fn div_mod_floor(&self, other: &T) -> (T, T) {
        ((*self).floor_quotient(*other), (*self).floor_remainder(*other))
    }
    pub fn div_ceil(&self, other: &T) -> T { (*self).floor_quotient(*other) + (*self % *other != 0) as T }
    pub fn sqrt(&self) -> T { (*self).isqrt() }
    pub fn cbrt(&self) -> T { (*self).integer_root(3) }
    pub fn nth_root(&self, degree: u32) -> T { (*self).integer_root(degree) }
    pub fn extended_gcd(&self, other: &T) -> ExtendedGcd<T> {
        let (mut gcd, mut x, mut y): (T, T, T) = (*self, 1 as T, 0 as T);
        let (mut rest, mut next_x, mut next_y): (T, T, T) = (*other, 0 as T, 1 as T);
        while rest != 0 {
            let quotient = gcd / rest;
            gcd = exchange(&mut rest, gcd - quotient * rest);
            x = exchange(&mut next_x, x - quotient * next_x);
            y = exchange(&mut next_y, y - quotient * next_y);
        }
        if gcd.is_negative() { ExtendedGcd { gcd: -gcd, x: -x, y: -y } } else { ExtendedGcd { gcd, x, y } }
    }
}

pub fn gcd(a: T, b: T) -> T where T: Integer { a.gcd(b) }
pub fn lcm(a: T, b: T) -> T where T: Integer { a.lcm(b) }
pub fn gcd_lcm(a: T, b: T) -> (T, T) where T: Integer { (a.gcd(b), a.lcm(b)) }
pub fn div_rem(a: T, b: T) -> (T, T) where T: Integer { (a / b, a % b) }
pub fn div_floor(a: T, b: T) -> T where T: Integer { a.floor_quotient(b) }
pub fn mod_floor(a: T, b: T) -> T where T: Integer { a.floor_remainder(b) }
pub fn div_mod_floor(a: T, b: T) -> (T, T) where T: Integer { (a.floor_quotient(b), a.floor_remainder(b)) }
pub fn div_ceil(a: T, b: T) -> T where T: Integer { a.floor_quotient(b) + (a % b != 0) as T }
pub fn sqrt(number: T) -> T where T: Integer { number.isqrt() }
pub fn cbrt(number: T) -> T where T: Integer { number.integer_root(3) }
pub fn nth_root(number: T, degree: u32) -> T where T: Integer { number.integer_root(degree) }

pub fn binomial(n: T, k: T) -> T where T: Integer { ways_to_choose(n, k) }

/// Returns the binomial coefficient. No intermediate value exceeds the result, so it overflows only if the result does.
fn ways_to_choose(mut n: T, k: T) -> T {
    if k > n { return 0; }
    let mut ways: T = 1;
    for i in 1 as T..=k.min(n - k) {
        let common = ways.gcd(i);
        ways = ways / common * (n / (i / common));
        n -= 1;
    }
    ways
}
