//! Generates, from a class problem's signature, the driver code that calls the solution in C++, Rust or Python.

pub mod protocol;

use std::ffi::OsString;
use std::path::Path;

use proc_macro2::TokenStream;
use quote::quote;

use crate::diagnostic::{Result, fault};
use crate::host::toolchain::{self, Edition};
use crate::problem::signature::{Scalar, Signature, Type};
use crate::text::wording::listed;

pub const CPP_MAIN: &str = include_str!("main.cpp");
/// The crate name and the source of the runtime library that a Rust driver is linked with.
pub const RUST_RUNTIME: (&str, &str) = ("__arena_runtime", include_str!("runtime.rs.txt"));

/// Generates the code that is appended to a C++ submission to call its class. The code includes no header, because
/// contestants' macros and globals break any header after them. Like the judge's own call, it is compiled under the
/// macros that the submission leaves defined.
pub fn cpp_call(signature: &Signature) -> String {
    let Signature { class, method, params, returns } = signature;
    let mut body = String::new();
    for (index, param) in params.iter().enumerate() {
        body += &format!(
            "    {} arena_arg{index};\n    {}\n",
            param.ty.cpp("::std::"),
            cpp_get(&format!("arena_arg{index}"), param.ty)
        );
    }
    let arguments = listed((0..params.len()).map(|index| format!("arena_arg{index}")));
    body += &format!(
        "    auto* arena_object = new {class};\n    {} arena_answer = arena_object->{method}({arguments});\n",
        returns.cpp("::std::")
    );
    body += &format!("    {}\n    if (arena_tidy) delete arena_object;\n", cpp_put("arena_answer", *returns));
    let call = include_str!("call.cpp").replace("    // BODY\n", &body);
    format!("\n#line 1 \"the judge's call\"\n{call}")
}

/// Generates the C++ statements that decode an argument into `variable`.
fn cpp_get(variable: &str, ty: Type) -> String {
    let one = |place: &str| match ty.scalar {
        Scalar::String => format!("arena_get_text({place});"),
        Scalar::Double => format!("{place} = static_cast<{}>(arena_get_real());", ty.element()),
        _ => format!("{place} = static_cast<{}>(arena_get_whole());", ty.element()),
    };
    if !ty.is_list {
        return one(variable);
    }
    format!("{variable}.resize(arena_get_whole());\n    for (auto&& arena_item : {variable}) {}", one("arena_item"))
}

/// Generates the C++ statements that encode `variable` as the answer.
fn cpp_put(variable: &str, ty: Type) -> String {
    let one = |place: &str| match ty.scalar {
        Scalar::String => format!("arena_put_text({place});"),
        Scalar::Double => format!("arena_put_real({place});"),
        Scalar::Char => format!("arena_put_whole(static_cast<unsigned char>({place}));"),
        _ => format!("arena_put_whole({place});"),
    };
    if !ty.is_list {
        return one(variable);
    }
    format!("arena_put_whole({variable}.size());\n    for (auto&& arena_item : {variable}) {}", one("arena_item"))
}

/// How the driver of a Rust program gets control.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    /// The driver is the program's `main`. The submission's own `main`, if it has one, is not compiled.
    InPlaceOfMain,
    /// The driver runs from a static constructor, unless the environment variable [`RUNS_OWN_MAIN`] is set, in which
    /// case the submission's own `main` runs. One build thus serves for both. This is for Unix: on Windows, only some C
    /// runtimes call constructors.
    BeforeMain,
}

pub const RUNS_OWN_MAIN: (&str, &str) = ("CARGO_ARENA_RUNS_OWN_MAIN", "1");

/// Appends a driver module to a Rust submission. One line is put before the submission, for a crate attribute, and the
/// submission's text is unchanged. `function` is the path of the solution from the crate root.
pub fn rust_program(
    submission: &str,
    signature: &Signature,
    function: &str,
    edition: Edition,
    start: Start,
) -> Result<String> {
    let function: syn::Path = syn::parse_str(&format!("crate::{function}"))
        .map_err(|_| fault!("`{function}` is not a Rust path").help("write a keyword as `r#name`"))?;
    let parse = |ty: Type| syn::parse_str::<syn::Type>(&ty.rust()).map_err(|error| fault!("{error}"));
    let types = signature.params.iter().map(|param| parse(param.ty)).collect::<Result<Vec<_>>>()?;
    let names: Vec<_> = (0..types.len()).map(|index| quote::format_ident!("arg{index}")).collect();
    let returns = parse(signature.returns)?;
    let runtime = quote::format_ident!("{}", RUST_RUNTIME.0);
    // Edition 2024 demands `unsafe(..)` around linker attributes, and compilers before 1.82 reject it.
    let for_linker =
        |attribute: TokenStream| if edition < Edition::E2024 { attribute } else { quote!(unsafe(#attribute)) };
    let (first_line, entry) = match start {
        Start::InPlaceOfMain => {
            let no_mangle = for_linker(quote!(no_mangle));
            ("#![no_main]", quote! { #[#no_mangle] extern "C" fn main() -> i32 { runtime::run(call) } })
        }
        Start::BeforeMain => {
            // The loader calls the functions listed in these sections, of Mach-O and of ELF, before it calls `main`.
            let sections = ["__DATA,__mod_init_func,mod_init_funcs", ".init_array"];
            let [apple, elf] = sections.map(|section| for_linker(quote!(link_section = #section)));
            let variable = RUNS_OWN_MAIN.0;
            let entry = quote! {
                #[used]
                #[cfg_attr(target_vendor = "apple", #apple)]
                #[cfg_attr(not(target_vendor = "apple"), #elf)]
                static CONSTRUCTOR: extern "C" fn() = start;

                extern "C" fn start() {
                    runtime::run_and_exit_unless(#variable, call)
                }
            };
            ("", entry)
        }
    };
    let driver = prettyplease::unparse(&syn::parse_quote! {
        mod __arena_driver {
            extern crate #runtime as runtime;
            use self::runtime::{Get, Lend, Put};

            fn call(input: &mut &[u8], output: &mut Vec<u8>) {
                #(let mut #names: #types = Get::get(input);)*
                Put::<#returns>::put(&#function(#(Lend::lend(&mut #names)),*), output);
            }

            #entry
        }
    });
    Ok(format!("{first_line}\n{submission}\n{driver}"))
}

/// Returns the command line that runs a Python reference under the driver. The file must define the problem's class, or
/// else a function: `function` if that is given, or one with the method's name.
pub fn python_command(file: &Path, signature: &Signature, function: Option<&str>) -> Result<Vec<OsString>> {
    let Signature { class, method, params, returns } = signature;
    let names = function.map_or_else(|| vec![method.clone(), signature.rust_function()], |name| vec![name.to_owned()]);
    let params: Vec<String> = params.iter().map(|param| param.ty.rust()).collect();
    let call = serde_json::json!({"class": class, "names": names, "params": params, "returns": returns.rust()});
    let (python, driver) = (toolchain::python()?, include_str!("driver.py"));
    Ok(vec![python.into(), "-c".into(), driver.into(), file.into(), call.to_string().into()])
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
