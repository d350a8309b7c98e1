//! Tests of arithmetic that Rust defines, and that C++ promotes, converts or leaves undefined.

use super::check;

#[test]
fn narrow_numbers_are_not_promoted() {
    check(
        "
        let (a, b, c) = (200u8, 100u8, u16::MAX);
        show!(!a, !a > b, a << 1, (a << 1) >> 1, a.wrapping_add(b) / 2, c.wrapping_mul(c), -(b as i8) >> 1);
        ",
    );
}

#[test]
fn a_literal_has_the_type_that_rustc_infers() {
    check(
        "
        let wide = 1 << 40;
        let sum: u64 = wide + 3_000_000_000 * 2;
        let shifts = [1, 62].map(|by| 1i64 << by);
        show!(sum, shifts, 0xffff_ffffi64 + 1, -2147483648i32, i64::MIN + 1, u64::MAX / 3);
        ",
    );
}

#[test]
fn casts_between_integers_wrap() {
    check(
        "
        for n in [-1i64, 300, 1 << 31, i64::MIN] {
            show!(n as u8, n as i8, n as u32 as i64, n as i32 as u64, n as usize, n as u128, n as i16 as u32);
        }
        ",
    );
}

#[test]
fn rounding_is_exact_beside_a_half() {
    check(
        "
        for x in [0.49999999999999994, 0.5, -0.3, -2.5, 4503599627370497.0, f64::INFINITY, f64::NAN] {
            show!(x.round(), (x as f32).round(), (x as f32 - 3e-8).round());
        }
        ",
    );
}

/// MinGW's `round` gives wrong results, and the optimiser turns a call of `roundl` into one of `round`.
#[test]
fn rounding_does_without_the_c_librarys_round() {
    let derived = check("for x in [0.5f64, 1.5] { show!(x.round()); }");
    assert!(!derived.contains("round(") && !derived.contains("roundl("), "{derived}");
}

#[test]
fn casts_from_floats_saturate() {
    check(
        "
        for x in [-1.9, 255.5, 1e30, -1e30, f64::NAN, 9223372036854775807.0] {
            show!(x as u8, x as i32, x as i64, x as usize, x as f32 as i128);
        }
        ",
    );
}

#[test]
fn signed_bits_may_be_shifted_out() {
    check(
        "
        let mut bits = -3i32;
        bits <<= 30;
        show!(bits, -1i64 << 63, 0x40i8 << 1, bits >> 31, 1i32 << 31);
        ",
    );
}

#[test]
fn operators_keep_rusts_precedence() {
    check(
        "
        let (a, b, c) = (6, 3, 2);
        show!(a & b == c, a | b ^ c & 1, a + b << c, a - (b - c), a / (b / c), -(-a), !(a < b) == (b > c), a ^ b > c);
        ",
    );
}

#[test]
fn division_truncates() {
    check(
        "
        for (a, b) in [(-7i32, 2), (7, -2), (-7, -2)] { show!(a / b, a % b, a.rem_euclid(b), a.div_euclid(b)); }
        ",
    );
}

#[test]
fn the_widest_numbers_are_computed_and_printed() {
    check(
        r#"
        let (a, b) = (u64::MAX as u128, -170141183460469231731687303715884105728i128);
        show!(a * a, a * a % 1_000_000_007, b, b / 7, u128::MAX, (b >> 100) as i32, "-12".parse::<i128>().ok());
        "#,
    );
}

#[test]
fn single_precision_stays_single() {
    check(
        "
        let (x, n) = (0.1f32, 16_777_217);
        show!(x * 3.0 + 0.7, x as f64, n as f32, (x + 1.0).sqrt(), 7.5f32 % 2.0, 1.0 / 3.0);
        ",
    );
}

#[test]
fn a_nan_is_in_no_order() {
    check(
        "
        let (nan, one) = (f64::NAN, 1.0);
        show!(!(nan < one), !(nan >= one), nan != nan, nan.partial_cmp(&one), (nan, 1) <= (nan, 2));
        ",
    );
}

#[test]
fn truth_values_take_bit_operators() {
    check(
        "
        let (mut flags, mut any) = (vec![false; 2], false);
        flags[0] ^= true;
        any |= flags[0] & !flags[1];
        show!(flags, any, any ^ flags[0], any as i32 + 1, any > flags[1], any.max(flags[1]));
        ",
    );
}

#[test]
fn a_comparison_may_be_settled_by_the_type() {
    check(
        "
        fn test(n: usize, byte: u8) { show!(n >= 0, 0 > n, byte <= 255, (0..9).contains(&n), matches!(byte, 0..)); }
        test(3, 4);
        ",
    );
}

#[test]
fn wrapping_numbers_wrap() {
    check(
        r#"
        use std::num::Wrapping;
        let mut hash = Wrapping(7i32);
        for byte in "wrapping".bytes() { hash = hash * Wrapping(1_000_003) + Wrapping(byte as i32); hash ^= hash >> 7; }
        show!(hash, -hash, hash.0);
        "#,
    );
}

#[test]
fn a_conversion_fails_outside_its_range() {
    check(
        "
        for n in [-1i64, 255, 256, 1 << 40] {
            show!(u8::try_from(n).ok(), usize::try_from(n).is_ok(), i32::try_from(n).unwrap_or(0), i128::from(n));
        }
        ",
    );
}

#[test]
fn constants_are_computed() {
    check(
        r#"
        const fn factorial(n: u64) -> u64 { if n == 0 { 1 } else { n * factorial(n - 1) } }
        const SIZE: usize = 2 + 2;
        const TABLE: [u64; SIZE] = {
            let (mut table, mut n) = ([0; SIZE], 0);
            while n < SIZE { table[n] = factorial(n as u64 + 10); n += 1; }
            table
        };
        static NAMES: &[&str] = &["a", "b"];
        show!(TABLE, NAMES, std::f64::consts::PI, u32::BITS);
        "#,
    );
}

#[test]
fn the_type_of_a_constant_may_leave_out_its_lifetimes() {
    check(
        r#"
        type Entry<'a> = (&'a str, fn(&str) -> usize);
        const ENTRY: Entry = ("abc", str::len);
        show!(ENTRY.1(&ENTRY.0.repeat(2)));
        "#,
    );
}

#[test]
fn a_nan_leaves_containers_unordered() {
    check(
        r#"
        let (odd, plain) = (vec![f64::NAN], vec![1.5]);
        show!(odd < plain, odd >= plain, odd.partial_cmp(&plain), vec![0.5] < plain);
        "#,
    );
}

#[test]
fn the_limit_of_a_type_keeps_its_value_in_a_wider_one() {
    check(
        r#"
        show!(i32::MAX as i64, i32::MIN as i64, u32::MAX as usize, i16::MAX as i32);
        "#,
    );
}

#[test]
fn a_character_may_not_fit_a_byte() {
    check(
        r#"
        show!(u8::try_from('a').ok(), u8::try_from('€').ok());
        "#,
    );
}

#[test]
fn a_cast_operand_decides_the_type_of_an_operation() {
    check(
        r#"
        fn id<T>(value: T) -> T { value }
        macro_rules! operate { ($value:expr; $($ty:ty)*) => { $({
            let mut x = !id::<$ty>(6);
            show!(x < $value as $ty, x % $value as $ty, $value as $ty / x, (x ^ $value as $ty).min(x) >> 1);
            x /= $value as $ty;
            show!(x);
        })* } }
        macro_rules! each { ($($value:expr),*) => { $(operate!($value; i8 u8 i32 u32 i64 u64 usize i128);)* } }
        let items = vec![1, 2, 3];
        each!(items.len(), id(true), id('é'), id(3u8), id(-3i16), id(3u32), id(3i32) & 7, id(3i64) & 7, id(3u64) & 7);
        "#,
    );
}

#[test]
fn a_large_literal_is_of_no_wider_type() {
    check(
        r#"
        let (x, y) = (123_456_789u32, 5usize);
        show!(x.wrapping_mul(2654435761) >> 16, !(x | 3_000_000_000), !(x | 0x9e37_79b9), 3_000_000_000u32.min(x));
        show!((y ^ 0x9e37_79b9_7f4a_7c15).min(y), (y as u64 ^ 18_000_000_000_000_000_000).min(3), 1 - 0xffff_ffff_ffff_ffffi128);
        "#,
    );
}

#[test]
fn a_loop_to_the_greatest_wide_number_ends() {
    check(
        r#"
        for n in u128::MAX - 1..=u128::MAX { show!(n); assert!(n > 0); }
        "#,
    );
}

#[test]
fn try_into_may_fail() {
    check(
        r#"
        let (small, large): (Result<i32, _>, Result<u8, _>) = (5usize.try_into(), 300.try_into());
        let wide: i64 = 5i32.try_into().unwrap();
        show!(small.ok(), large.ok(), wide);
        "#,
    );
}

#[test]
fn a_parsed_number_may_be_compared_with_a_success() {
    check(
        r#"
        show!("1".parse::<i32>() == Ok(1), Ok(2) == "1".parse::<i32>(), "x".parse::<i32>() != Ok(0));
        "#,
    );
}

#[test]
fn a_square_that_saturates_compares_nothing_with_itself() {
    check(
        "
        for b in [-3i64, i64::MIN] { show!(b.saturating_mul(b)); }
        ",
    );
}

#[test]
fn a_cast_gives_its_type_to_a_literal_in_a_block() {
    check(
        "
        macro_rules! far { () => {{ 1_000_000_000_000_000_000 }} }
        show!(far!() as i64, -{ show!(0); 5_000_000_000 } as i64, const { 5_000_000_000 } as u64, { 97 } as char);
        show!({ !5u8 } as i64, -5i8 as u32, !0 as u64, { 'a' } as u8, { 1.5 } as i32, { 0.1 } as f32, -1.5f32 as f64);
        ",
    );
}

#[test]
fn a_float_has_the_fewest_digits_that_read_back() {
    check(
        "
        let mut bits = 1u64;
        for i in 0..3000 {
            bits = bits.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            show!(f64::from_bits(bits), f32::from_bits((bits >> 32) as u32), (bits >> 50) as f64 / 1000.0);
            if i < 2047 { show!(f64::from_bits(i << 52), f64::from_bits(i), f32::from_bits((i as u32 % 255) << 23)); }
        }
        ",
    );
}
