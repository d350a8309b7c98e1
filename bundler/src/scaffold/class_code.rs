//! Generates the starter code of a class problem, in which the judge calls a method. Only validated identifiers are
//! written into the code.

use heck::ToSnakeCase;

use super::UNSOLVED;
use crate::cpp;
use crate::diagnostic::{Result, fault};
use crate::problem::signature::{Scalar, Signature, Type};
use crate::text::WordSet;
use crate::text::wording::listed;

const CPP_HEADERS: [&str; 6] = ["algorithm", "cmath", "iostream", "stdexcept", "string", "vector"];

/// Names that a C++ parameter cannot have: macros of the standard headers, and names that the class's declaration uses.
static CPP_RESERVED: WordSet =
    WordSet::new("EOF NULL NAN INFINITY BUFSIZ EDOM errno stdin stdout stderr linux unix std string vector");

pub fn is_rust_reserved(name: &str) -> bool {
    name == "gen" || syn::parse_str::<syn::Ident>(name).is_err() && !name.contains('-')
}

/// Returns the method's parameter names after `convert`, each with underscores appended until it is neither reserved
/// nor a duplicate.
fn parameter_names(
    signature: &Signature,
    convert: fn(&str) -> String,
    is_reserved: impl Fn(&str) -> bool,
) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for param in &signature.params {
        let mut name = convert(&param.name);
        while is_reserved(&name) || names.contains(&name) {
            name.push('_');
        }
        names.push(name);
    }
    names
}

fn snake_case(name: &str) -> String {
    Some(name.to_snake_case())
        .filter(|name| name.starts_with(char::is_alphabetic))
        .unwrap_or_else(|| format!("arg{name}"))
}

pub fn function_name(signature: &Signature) -> String {
    let name = snake_case(&signature.method);
    if is_rust_reserved(&name) { name + "_" } else { name }
}

fn parameter_type(ty: Type) -> String {
    match ty.scalar {
        _ if ty.is_list => format!("&[{}]", ty.element().rust()),
        Scalar::String => "&str".into(),
        _ => ty.rust(),
    }
}

/// Returns the name and the text of each starter file under `src`.
pub fn rust_files(signature: &Signature, package: &str) -> Vec<(&'static str, String)> {
    let (function, names) = (function_name(signature), parameter_names(signature, snake_case, is_rust_reserved));
    let params = || signature.params.iter().map(|param| param.ty).zip(&names);
    let library = format!(
        "//! {}\n\npub fn {function}({}) -> {} {{\n    let _ = ({},);\n    todo!()\n}}\n",
        signature.class,
        listed(params().map(|(ty, name)| format!("{name}: {}", parameter_type(ty)))),
        signature.returns.rust(),
        listed(&names),
    );
    let reads: String = params()
        .enumerate()
        .map(|(index, (ty, _))| format!("        let arg{index}: {} = Literal::read(&mut input);\n", ty.rust()))
        .collect();
    let call = listed(
        params().enumerate().map(|(index, (ty, _))| format!("{}arg{index}", if ty.is_sequence() { "&" } else { "" })),
    );
    let main = include_str!("class_main.rs.txt")
        .replace("        // READS\n", &reads)
        .replace("CALL", &format!("{}::{function}({call})", package.replace('-', "_")));

    // Each section of `literal.rs.txt` starts with a `//- TYPE` line, and is kept only if the signature uses that type.
    let types: Vec<Type> = signature.params.iter().map(|param| param.ty).chain([signature.returns]).collect();
    let is_needed = |section: &str| {
        types.iter().any(|ty| if section == "Vec" { ty.is_list } else { ty.element().rust() == section })
    };
    let sections = include_str!("literal.rs.txt").split("//- ").filter_map(|section| section.split_once('\n'));
    let literal = sections.filter(|(name, _)| *name == "always" || is_needed(name)).map(|(_, code)| code).collect();
    vec![
        ("lib.rs", library.replace(",);", if names.len() > 1 { ");" } else { ",);" })),
        ("main.rs", main),
        ("literal.rs", literal),
    ]
}

pub fn cpp_file(signature: &Signature) -> Result<String> {
    let Signature { class, method, params, returns } = signature;
    if let Some(name) = [class, method].into_iter().find(|name| cpp::KEYWORDS.has(name) || class == method) {
        return Err(fault!("`{name}` cannot name this class or method in C++").help("use `--lang rust`"));
    }
    let names = parameter_names(signature, str::to_owned, |name| {
        cpp::KEYWORDS.has(name) || CPP_RESERVED.has(name) || name == "logic_error"
    });
    let declared = listed(params.iter().zip(&names).map(|(param, name)| format!("{} {name}", param.ty)));
    let unused = listed(names.iter().map(|name| format!("(void){name}")));
    let headers: String = CPP_HEADERS.map(|header| format!("#include <{header}>\n")).concat();
    let body = format!("        {unused};\n        throw logic_error({UNSOLVED:?});\n");
    let definition = format!("    {returns} {method}({declared}) {{\n{body}    }}\n");
    Ok(format!("{headers}using namespace std;\n\nclass {class} {{\npublic:\n{definition}}};\n"))
}
