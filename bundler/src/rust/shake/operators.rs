//! Lists the standard trait methods that code calls without naming them, such as `add` for `+` and `from` for `?`.

use crate::rust::context::Name;

/// Pairs of operators or words in the source, and the standard trait methods that they may call. Both sides are lists
/// separated by spaces.
const IMPLIED: &[(&str, &str)] = &[
    ("+", "add"),
    ("-", "sub neg"),
    ("*", "mul deref"),
    ("/", "div"),
    ("%", "rem"),
    ("&", "bitand"),
    ("|", "bitor"),
    ("^", "bitxor"),
    ("!", "not"),
    ("<<", "shl"),
    (">>", "shr"),
    ("+=", "add_assign"),
    ("-=", "sub_assign"),
    ("*=", "mul_assign"),
    ("/=", "div_assign"),
    ("%=", "rem_assign"),
    ("&=", "bitand_assign"),
    ("|=", "bitor_assign"),
    ("^=", "bitxor_assign"),
    ("<<=", "shl_assign"),
    (">>=", "shr_assign"),
    ("== !=", "eq"),
    ("< <= > >=", "partial_cmp"),
    ("[", "index index_mut"),
    (".", "deref deref_mut next drop"),
    ("? into", "from"),
    ("try_into", "try_from"),
    ("for zip chain extend", "into_iter next"),
    ("rev", "next_back"),
    ("collect", "from_iter"),
    ("parse", "from_str"),
    ("unwrap_or_default take", "default"),
    ("to_string format write writeln", "fmt"),
];

pub fn methods_behind(written: &str) -> impl Iterator<Item = Name> {
    let entries = IMPLIED.iter().filter(move |(signs, _)| signs.split(' ').any(|sign| sign == written));
    entries.flat_map(|(_, methods)| methods.split(' '))
}
