//! The code that calls a class problem's function, and the protocol that it speaks.
//!
//! Every number is 8 little-endian bytes, and a string or list is its length and then its content. The input is a
//! mode and a time slice in nanoseconds, then for each case its size in bytes and its arguments. The output is, for
//! each case, 1, the answer and the nanoseconds that it took; then 0.

use crate::diagnostic::{Result, fault};
use crate::problem::signature::{Scalar, Signature, Type};
use crate::problem::value::Value;
use crate::toolchain::Edition;
use crate::wording::listed;

pub const CPP_MAIN: &str = include_str!("main.cpp");

#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    /// Answers are sent every few milliseconds.
    Batched = 0,
    /// Each answer is sent at once, so that a crash shows which case it was.
    Careful = 1,
    /// Each case runs in a fork of a process that has run none.
    Isolated = 2,
    /// One case, exactly as the judge calls it.
    Fresh = 3,
}

/// What follows a C++ submission in its translation unit. It includes nothing, because contestants' macros and globals
/// break any header after them. Like the judge's, it is compiled under the macros that the submission leaves defined.
pub fn cpp_call(signature: &Signature) -> String {
    let Signature { class, method, params, returns } = signature;
    let mut body = String::new();
    for (index, param) in params.iter().enumerate() {
        body += &format!(
            "    {} arena_arg{index};\n    {}\n",
            param.ty.cpp("::std::"),
            cpp_transfer("get", &format!("arena_arg{index}"), param.ty)
        );
    }
    let arguments = listed((0..params.len()).map(|index| format!("arena_arg{index}")));
    body += &format!(
        "    auto* arena_object = new {class};\n    {} arena_answer = arena_object->{method}({arguments});\n",
        returns.cpp("::std::")
    );
    body +=
        &format!("    {}\n    if (arena_tidy) delete arena_object;\n", cpp_transfer("put", "arena_answer", *returns));
    let call = include_str!("call.cpp").replace("    // BODY\n", &body);
    format!("\n#line 1 \"the judge's call\"\n{call}")
}

fn cpp_transfer(direction: &str, variable: &str, ty: Type) -> String {
    let function = |scalar| match scalar {
        Scalar::Double => format!("arena_{direction}_real"),
        Scalar::String => format!("arena_{direction}_text"),
        _ => format!("arena_{direction}_whole"),
    };
    let one = |place: &str| match (direction, ty.scalar) {
        ("get", Scalar::String) => format!("{}({place});", function(ty.scalar)),
        ("get", _) => format!("{place} = static_cast<{}>({}());", ty.element(), function(ty.scalar)),
        (_, Scalar::Char) => format!("arena_put_whole(static_cast<unsigned char>({place}));"),
        _ => format!("{}({place});", function(ty.scalar)),
    };
    if !ty.is_list {
        return one(variable);
    }
    let length = if direction == "get" {
        format!("{variable}.resize(arena_get_whole());")
    } else {
        format!("arena_put_whole({variable}.size());")
    };
    format!("{length}\n    for (auto&& arena_item : {variable}) {}", one("arena_item"))
}

/// A Rust submission, one line down and unchanged but for its entry point. `function` is a path from its root.
pub fn rust_program(submission: &str, signature: &Signature, function: &str, edition: Edition) -> Result<String> {
    let function: syn::Path = syn::parse_str(&format!("crate::{function}"))
        .map_err(|_| fault!("`{function}` is not a Rust path").help("write a keyword as `r#name`"))?;
    let parse = |ty: Type| syn::parse_str::<syn::Type>(&ty.rust()).map_err(|error| fault!("{error}"));
    let types = signature.params.iter().map(|param| parse(param.ty)).collect::<Result<Vec<_>>>()?;
    let names: Vec<_> = (0..types.len()).map(|index| quote::format_ident!("arg{index}")).collect();
    let returns = parse(signature.returns)?;
    let call = syn::parse_quote! {
        fn call(input: &mut &[u8], output: &mut Vec<u8>) {
            #(let mut #names: #types = Get::get(input);)*
            Put::<#returns>::put(&#function(#(Lend::lend(&mut #names)),*), output);
        }
    };
    let driver = include_str!("driver.rs.txt").replace("    // CALL\n", &prettyplease::unparse(&call));
    // Edition 2024 demands `unsafe` in two places where compilers before 1.82 reject it.
    let (external, no_mangle) =
        if edition < Edition::E2024 { ("extern", "no_mangle") } else { ("unsafe extern", "unsafe(no_mangle)") };
    let driver =
        driver.replace("    EXTERN ", &format!("    {external} ")).replace("#[NO_MANGLE]", &format!("#[{no_mangle}]"));
    Ok(format!("#![no_main]\n{submission}\n{driver}"))
}

pub fn put_number(number: u64, bytes: &mut Vec<u8>) {
    bytes.extend_from_slice(&number.to_le_bytes());
}

pub fn put_case(args: &[Value], bytes: &mut Vec<u8>) {
    let start = bytes.len();
    put_number(0, bytes);
    for arg in args {
        put_value(arg, bytes);
    }
    let size = (bytes.len() - start - 8) as u64;
    bytes[start..start + 8].copy_from_slice(&size.to_le_bytes());
}

fn put_value(value: &Value, bytes: &mut Vec<u8>) {
    match value {
        Value::Int(number) => put_number(*number as u64, bytes),
        Value::Double(number) => put_number(number.to_bits(), bytes),
        Value::Char(character) => put_number((*character).into(), bytes),
        Value::Bool(truth) => put_number((*truth).into(), bytes),
        Value::Text(text) => {
            put_number(text.len() as u64, bytes);
            bytes.extend_from_slice(text);
        }
        Value::List(items) => {
            put_number(items.len() as u64, bytes);
            for item in items {
                put_value(item, bytes);
            }
        }
    }
}

pub struct Answers {
    /// Each whole answer, with its nanoseconds.
    pub given: Vec<(Value, u64)>,
    /// Whether the driver stopped by itself, at the end of the cases or of its time.
    pub is_complete: bool,
}

pub fn get_answers(mut bytes: &[u8], ty: Type) -> Answers {
    let mut given = Vec::new();
    loop {
        match get_number(&mut bytes) {
            Some(1) => match get_value(&mut bytes, ty).zip(get_number(&mut bytes)) {
                Some(answer) => given.push(answer),
                None => return Answers { given, is_complete: false },
            },
            tag => return Answers { given, is_complete: tag == Some(0) },
        }
    }
}

fn get_number(bytes: &mut &[u8]) -> Option<u64> {
    let (number, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(u64::from_le_bytes(*number))
}

fn get_value(bytes: &mut &[u8], ty: Type) -> Option<Value> {
    let number = get_number(bytes)?;
    Some(match ty.scalar {
        _ if ty.is_list => Value::List((0..number).map(|_| get_value(bytes, ty.element())).collect::<Option<_>>()?),
        Scalar::Int | Scalar::Long => Value::Int(number as i64),
        Scalar::Double => Value::Double(f64::from_bits(number)),
        Scalar::Char => Value::Char(char::from_u32(number as u32)?),
        Scalar::Bool => Value::Bool(number != 0),
        Scalar::String => Value::Text(bytes.split_off(..number as usize)?.to_vec()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpp::WORDS_OF_THE_CALL;
    use crate::problem::signature::Param;

    #[test]
    fn a_submission_undefines_every_word_that_the_call_uses() {
        for name in ["int[]", "long[]", "double[]", "String[]", "char", "bool"] {
            let ty = name.parse().unwrap();
            let params = vec![Param { name: "a".into(), ty }];
            let call = cpp_call(&Signature { class: "C".into(), method: "F".into(), params, returns: ty });
            let code = call.split_once("call\"").unwrap().1;
            for word in code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
                let is_shared = word.starts_with(char::is_lowercase) && !word.starts_with("arena");
                assert!(!is_shared || WORDS_OF_THE_CALL.has(word), "{word}");
            }
        }
    }
}
