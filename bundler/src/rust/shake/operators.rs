//! The methods that code calls without naming them.

use crate::rust::context::Name;

/// Each operator or word, with the methods of standard traits that it may stand for.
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
