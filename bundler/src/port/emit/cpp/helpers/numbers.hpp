//- Steps
// The numbers from `first` to `last` inclusive. It never steps past the limits of T.
template <class T> struct Steps {
    using Distance = conditional_t<(sizeof(T) > 8), unsigned __int128, size_t>;
    T first, last;
    bool has_more, is_descending = false;
    Distance stride = 1;

    Steps(T first, T last, bool has_more = true) : first(first), last(last), has_more(has_more && first <= last) {}
    T operator*() const { return first; }
    void operator++() {
        has_more = first != last;
        first = T(is_descending ? Distance(first) - stride : Distance(first) + stride);
    }
    bool operator!=(const Steps&) const { return has_more; }
    Steps begin() const { return *this; }
    Steps end() const { return *this; }
};
//- Steps.rev
    Steps rev() const {
        Steps steps = *this;
        swap(steps.first, steps.last);
        steps.is_descending = !is_descending;
        return steps;
    }
//- Steps.step_by
    Steps step_by(size_t step) const {
        Steps steps = *this;
        Distance span = is_descending ? Distance(first) - Distance(last) : Distance(last) - Distance(first);
        steps.stride *= step;
        span = span / stride / step * steps.stride;
        steps.last = T(is_descending ? Distance(first) - span : Distance(first) + span);
        return steps;
    }
//- power
template <class T> T power(T base, size_t exponent) {
    T result = 1;
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2 == 1) result *= base;
        if (exponent > 1) base *= base;
    }
    return result;
}
//- checked_power
template <class T> optional<T> checked_power(T base, unsigned exponent) {
    T result = 1;
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2 == 1 && __builtin_mul_overflow(result, base, &result)) return nullopt;
        if (exponent > 1 && __builtin_mul_overflow(base, base, &base)) return nullopt;
    }
    return result;
}
//- float_power
// Raises to a power by squaring, as Rust's `powi` does.
template <class T> T float_power(T base, int exponent) {
    T result = 1;
    for (int rest = exponent; rest != 0; rest /= 2, base *= base) {
        if (rest % 2 != 0) result *= base;
    }
    return exponent < 0 ? 1 / result : result;
}
//- rem_euclid
template <class T> T rem_euclid(T a, T b) {
    T rest = a % b;
    return rest >= 0 ? rest : b < 0 ? rest - b : rest + b;
}
//- div_euclid
template <class T> T div_euclid(T a, T b) { return a % b >= 0 ? a / b : b < 0 ? a / b + 1 : a / b - 1; }
//- count_ones
template <class T> unsigned count_ones(T bits) {
    return __builtin_popcountll(size_t(bits)) + __builtin_popcountll(size_t(bits >> 64));
}
//- leading_zeros
template <class T> unsigned leading_zeros(T bits) {
    if constexpr (sizeof(T) > 8) {
        return bits >> 64 ? leading_zeros(size_t(bits >> 64)) : 64 + leading_zeros(size_t(bits));
    } else {
        return (bits == 0 ? 64 : __builtin_clzll(bits)) - 8 * (8 - sizeof(T));
    }
}
//- trailing_zeros
template <class T> unsigned trailing_zeros(T bits) {
    if constexpr (sizeof(T) > 8) {
        return size_t(bits) ? trailing_zeros(size_t(bits)) : 64 + trailing_zeros(size_t(bits >> 64));
    } else {
        return bits == 0 ? 8 * sizeof(T) : __builtin_ctzll(bits);
    }
}
//- rotate_left
template <class T> T rotate_left(T bits, unsigned count) {
    count %= 8 * sizeof(T);
    return count == 0 ? bits : T((bits << count) | (bits >> (8 * sizeof(T) - count)));
}
//- reverse_groups
// Reverses the order of the groups of `width` bits.
template <class T> T reverse_groups(T bits, unsigned width) {
    T result = 0;
    for (unsigned done = 0; done < 8 * sizeof(T); done += width) {
        result = T((result << width) | ((bits >> done) & ((1u << width) - 1)));
    }
    return result;
}
//- integer_log
template <class T> unsigned integer_log(T value, T base) {
    unsigned exponent = 0;
    for (; value >= base; value /= base) ++exponent;
    return exponent;
}
//- integer_sqrt
template <class T> T integer_sqrt(T value) {
    T root = T(sqrt((long double)value));
    while (root > 0 && root > value / root) --root;
    while (root + 1 <= value / (root + 1)) ++root;
    return root;
}
//- integer_root
// The root of this degree, rounded towards zero.
template <class T> T integer_root(T value, unsigned degree) {
    if (degree == 1 || value == 0) return value;
    auto fits = [&](T root) {
        T rest = value;
        for (unsigned i = 0; i < degree && rest != 0; ++i) rest /= root;
        return rest != 0;
    };
    T root = max<T>(T(pow(fabs((long double)value), 1.0L / degree)), 1);
    while (!fits(root)) --root;
    while (fits(root + 1)) ++root;
    return value > 0 ? root : T(0 - root);
}
//- gcd_of
template <class T> T gcd_of(T a, T b) {
    while (b != 0) a = exchange(b, b < 0 && b == T(-1) ? 0 : a % b);
    return a > 0 ? a : T(0 - a);
}
//- wide_lcm
template <class T> T wide_lcm(T a, T b) {
    T product = a == 0 ? 0 : a / gcd_of(a, b) * b;
    return product > 0 ? product : 0 - product;
}
//- div_floor
template <class T> T div_floor(T a, T b) { return a / b - (a % b != 0 && (a < 0) != (b < 0)); }
//- mod_floor
template <class T> T mod_floor(T a, T b) { return a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0); }
//- saturated
// Converts a float as Rust's `as` does: clamped to the limits, and 0 for a NaN.
template <class T> T saturated(double value, T least, T most) {
    return value != value ? 0 : value <= double(least) ? least : value >= double(most) ? most : T(value);
}
//- rounded
// Replaces `round`, which under MinGW rounds the greatest number below 0.5 to 1.
template <class T> T rounded(T value) {
    T whole = trunc(value);
    return fabs(value - whole) >= 0.5 ? whole + copysign(T(1), value) : whole;
}
//- total_order
// A number that orders floats as `total_cmp` does.
inline long long total_order(double value) {
    long long bits;
    memcpy(&bits, &value, sizeof bits);
    return bits < 0 ? bits ^ LLONG_MAX : bits;
}
//- same_bits
template <class To, class From> To same_bits(From value) {
    To result;
    memcpy(&result, &value, sizeof result);
    return result;
}
//- digit_value
// A digit's value in base 36, or 36 for any other character.
inline unsigned digit_value(char32_t c) {
    if (c >= '0' && c <= '9') return c - '0';
    return (c | 32) >= 'a' && (c | 32) <= 'z' ? (c | 32) - 'a' + 10 : 36;
}
//- parse_integer
template <class T> optional<T> parse_integer(string_view text, unsigned radix = 10) {
    bool is_negative = T(-1) < T(1) && !text.empty() && text[0] == '-';
    if (is_negative || (!text.empty() && text[0] == '+')) text.remove_prefix(1);
    if (text.empty()) return nullopt;
    T value = 0;
    for (char c : text) {
        int digit = digit_value(uint8_t(c));
        if (digit >= int(radix) || __builtin_mul_overflow(value, radix, &value)) return nullopt;
        if (__builtin_add_overflow(value, is_negative ? -digit : digit, &value)) return nullopt;
    }
    return value;
}
//- parsed
// Parses a text that is known to be a valid T.
template <class T> T parsed(string_view text) {
    T value = 0;
    for (char c : text.substr(text[0] < '0')) value = T(10 * value + (text[0] == '-' ? '0' - c : c - '0'));
    return value;
}
//- parse_float
template <class T> optional<T> parse_float(string_view text) {
    // `strtod` also accepts spaces, hexadecimal and `nan(..)`, which Rust rejects.
    if (text.empty() || text.find_first_of(" \t\n\v\f\rxX(") != text.npos) return nullopt;
    string copy(text);
    char* end;
    T value = sizeof(T) == sizeof(float) ? strtof(copy.c_str(), &end) : T(strtod(copy.c_str(), &end));
    return end == copy.c_str() + copy.size() ? optional<T>(value) : nullopt;
}
//- in_radix
template <class T> string in_radix(T value, unsigned radix, const char* digits = "0123456789abcdef") {
    string text;
    do {
        text += digits[size_t(value % radix)];
        value /= radix;
    } while (value != 0);
    return string(text.rbegin(), text.rend());
}
//- wide_text
inline string wide_text(__int128 value) {
    unsigned __int128 bits = value;
    return value < 0 ? "-" + in_radix(-bits, 10) : in_radix(bits, 10);
}
//- with_decimals
inline string with_decimals(double value, int decimals) {
    if (isnan(value)) return "NaN";
    string text(snprintf(nullptr, 0, "%.*f", decimals, value), ' ');
    snprintf(text.data(), text.size() + 1, "%.*f", decimals, value);
    return text;
}
//- with_digits
inline string with_digits(double value, int count) {
    char buffer[99];
    return string(buffer, snprintf(buffer, sizeof buffer, "%.*e", count, value));
}
//- shortest_digits
// The fewest digits that read back as a positive value, and the exponent of the first. Of two that are equally near,
// Rust takes the greater.
template <class T> pair<string, int> shortest_digits(T value) {
    string exact = with_digits(value, 60).erase(1, 1);
    int exponent = stoi(exact.substr(62));
    // Any shorter number that reads back is this long once it has zeros at its end.
    for (int count = !isnormal(value) ? 1 : sizeof(T) == sizeof(float) ? 6 : 15;; ++count) {
        for (bool is_above : {exact[count] >= '5', exact[count] < '5'}) {
            string digits = to_string(stoull(exact.substr(0, count)) + is_above);
            string text = digits + "e" + to_string(exponent + 1 - count);
            if (value != (sizeof(T) == sizeof(float) ? strtof(text.c_str(), 0) : strtod(text.c_str(), 0))) continue;
            return {digits.substr(0, digits.find_last_not_of('0') + 1), exponent + int(digits.size()) - count};
        }
    }
}
//- float_text
// Formats a float as Rust's `{}` does, or for debugging as `{:?}`, which prints 1 as `1.0`.
template <class T> string float_text(T value, bool is_for_debugging = false) {
    if (isnan(value)) return "NaN";
    if (signbit(value)) return "-" + float_text(-value, is_for_debugging);
    if (isinf(value)) return "inf";
    auto [digits, exponent] = value == 0 ? pair("0"s, 0) : shortest_digits(value);
    if (is_for_debugging && (exponent < -4 || exponent >= 16)) {
        return digits.insert(1, digits.size() > 1, '.') + "e" + to_string(exponent);
    }
    if (exponent < 0) return "0." + string(-exponent - 1, '0') + digits;
    if (int(digits.size()) > exponent + 1) return digits.insert(exponent + 1, ".");
    return digits + string(exponent + 1 - digits.size(), '0') + (is_for_debugging ? ".0" : "");
}
//- with_plus
inline string with_plus(string number) { return number[0] == '-' || number == "NaN" ? number : "+" + number; }
//- with_zeros
inline string with_zeros(string number, size_t width, size_t prefix = 0) {
    if (number[0] == '-' || number[0] == '+') ++prefix;
    return number.insert(prefix, width - min(width, number.size()), '0');
}
