//! Selects the C++ helper functions and types that a translation needs beyond C++17, and the standard headers to
//! include.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::lexing::code_words;
use super::unicode::with_tables;

/// The source of the C++ helpers, in sections that each start with `//- name`.
///
/// - A section called `Type.part` has members that are added to `Type` if they are requested by that name, or if the
///   code calls a member called `part`.
/// - A section that defines an operator has a name only so that it can be requested.
/// - The name may be followed by `ascii` or `unicode`, if the helper has a version for each kind of text.
const SECTIONS: [&str; 5] = [
    include_str!("helpers/types.hpp"),
    include_str!("helpers/containers.hpp"),
    include_str!("helpers/numbers.hpp"),
    include_str!("helpers/text.hpp"),
    include_str!("helpers/streams.hpp"),
];

const HEADERS: [(&str, &str); 27] = [
    (
        "algorithm",
        "all_of any_of clamp copy count equal fill find includes is_sorted lexicographical_compare lower_bound max \
        max_element min min_element move_backward next_permutation prev_permutation nth_element none_of \
        partition_point pop_heap remove_if reverse rotate search sort stable_sort swap_ranges unique upper_bound",
    ),
    ("array", "array"),
    ("cassert", "assert"),
    ("cfloat", "DBL_MAX DBL_MIN DBL_EPSILON FLT_MAX FLT_MIN FLT_EPSILON"),
    ("chrono", "chrono"),
    ("climits", "INT_MAX INT_MIN UINT_MAX LLONG_MAX LLONG_MIN ULLONG_MAX"),
    (
        "cmath",
        "abs acos acosh asin asinh atan atan2 atanh cbrtl ceil copysign cos cosh exp exp2 expm1 fabs floor fma fmax \
        fmin fmod hypot isfinite isinf isnan isnormal isunordered log log10 log1p log2 nearbyint pow signbit sin sinh \
        sqrt tan tanh trunc INFINITY NAN",
    ),
    ("cstdint", "int8_t uint8_t uint16_t SIZE_MAX"),
    ("cstdio", "snprintf EOF"),
    ("cstdlib", "abort abs exit getenv size_t strtod strtof"),
    ("cstring", "memcpy memmove"),
    ("deque", "deque"),
    ("functional", "function greater less hash"),
    ("fstream", "fstream"),
    ("iostream", "cin cout cerr ios istream"),
    ("iterator", "back_inserter make_move_iterator next prev"),
    ("map", "map"),
    ("memory", "make_shared make_unique shared_ptr unique_ptr weak_ptr"),
    ("numeric", "accumulate gcd iota lcm"),
    ("optional", "optional nullopt"),
    ("queue", "priority_queue"),
    ("set", "set"),
    ("string", "string to_string getline stoi stoull s"),
    ("string_view", "string_view sv"),
    ("tuple", "tuple tie apply get"),
    ("type_traits", "conditional_t enable_if_t is_convertible_v is_enum_v remove_reference_t"),
    ("unistd.h", "F_OK STDIN_FILENO"),
];
/// The standard headers that have the same name as the only thing that we use from them.
const PLAIN_HEADERS: [&str; 4] = ["list", "unordered_map", "unordered_set", "vector"];
const UTILITIES: &str = "declval exchange forward move pair swap";

struct HelperSection {
    name: &'static str,
    version: Option<&'static str>,
    text: &'static str,
}

static HELPERS: LazyLock<Vec<HelperSection>> = LazyLock::new(|| {
    let sections = SECTIONS.iter().flat_map(|file| file.split("//- ").filter_map(|section| section.split_once('\n')));
    let helper = |(title, text): (&'static str, &'static str)| {
        let (name, version) = title.split_once(' ').map_or((title, None), |(name, version)| (name, Some(version)));
        HelperSection { name, version, text: text.trim_end() }
    };
    sections.map(helper).collect()
});

pub fn is_helper(name: &str) -> bool {
    HELPERS.iter().any(|helper| helper.name == name)
}

/// Returns the source of the helpers that `words` names and of all that they depend on, dependencies first. The
/// identifiers that those helpers use are added to `words`.
pub fn needed(words: &mut BTreeSet<String>, version: &str) -> Vec<String> {
    let mut texts = Vec::new();
    let mut parts = String::new();
    for helper in HELPERS.iter().rev().filter(|helper| helper.version.is_none_or(|own| own == version)) {
        let owner = helper.name.split_once('.').map(|(owner, _)| owner);
        let is_named =
            words.contains(helper.name) || owner.is_some_and(|owner| words.contains(&helper.name[owner.len()..]));
        if !is_named || owner.is_some_and(|owner| !words.contains(owner)) {
            continue;
        }
        if let Some(owner) = owner {
            // An optional member, `Type.part`, may call an earlier one of the same type. So each word in its source is
            // requested as `Type.word` too.
            words.extend(code_words(helper.text).iter().map(|word| format!("{owner}.{word}")));
            parts.insert_str(0, &format!("{}\n", helper.text));
            continue;
        }
        let text = match helper.text.strip_suffix("};") {
            Some(start) => format!("{start}{}}};", std::mem::take(&mut parts)),
            None => helper.text.to_owned(),
        };
        words.extend(code_words(&text));
        texts.insert(0, with_tables(text) + "\n");
    }
    texts
}

pub fn headers(words: &BTreeSet<String>) -> BTreeSet<&'static str> {
    let all = HEADERS.into_iter().chain(PLAIN_HEADERS.map(|name| (name, name))).chain([("utility", UTILITIES)]);
    all.filter(|(_, names)| names.split_whitespace().any(|name| words.contains(name)))
        .map(|(header, _)| header)
        .collect()
}
