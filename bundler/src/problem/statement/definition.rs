//! Reads the class name and the method's signature from a TopCoder statement.

use super::pattern;
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::problem::signature::{MAX_PARAMS, Param, Scalar, Signature, Type, is_identifier};
use crate::text::wording::listed;

/// Reads the signature from a statement's lines. `head` is the part before the examples, and `tail` is the rest. The
/// web arena's page gives the parameters' names only in the tail.
pub fn read(head: &[String], tail: &[String], notes: &mut Vec<String>) -> Result<Signature> {
    let everything = [head, tail].concat().join("\n");
    let quoted = |pattern: &regex::Regex| pattern.captures(&everything).map(|found| found[1].replace('`', ""));
    let written = field(head, &["method signature", "signature"])
        .or_else(|| quoted(pattern!(r"public method `?([^·\n(]+\([^)]*\))")));
    let written = written
        .as_deref()
        .and_then(|text| pattern!(r"^(?:public |static )*(.*?)([A-Za-z_][A-Za-z0-9_]*) *\((.*)\)").captures(text));
    let (written_type, written_method, written_params) =
        written.as_ref().map_or((None, None, None), |found| (found.get(1), found.get(2), found.get(3)));
    let declared: Option<Vec<(String, String)>> = written_params
        .map(|list| split(list.as_str()).filter(|param| param != "self").map(|param| type_and_name(&param)).collect());

    let class = field(head, &["class name", "class"]).or_else(|| quoted(pattern!(r"define a public class `?(\w+)")));
    let method = field(head, &["method name", "method"]).or(written_method.map(|name| name.as_str().to_owned()));
    let returns = field(head, &["return type", "returns"])
        .or(written_type.map(|ty| ty.as_str().trim().to_owned()).filter(|ty| !ty.is_empty() && ty != "def"));
    let type_list = field(head, &["arg types", "argument types", "parameter types", "parameters"]);
    let type_list = type_list.map(|list| {
        split(list.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(&list)).collect::<Vec<_>>()
    });
    let types = type_list
        .or(declared.as_ref().map(|params| params.iter().map(|(ty, _)| ty.clone()).collect()))
        .filter(|types| !types.is_empty());
    let (Some(class), Some(method), Some(returns), Some(types)) = (&class, &method, &returns, &types) else {
        let parts = [
            ("class name", class.is_some()),
            ("method name", method.is_some()),
            ("return type", returns.is_some()),
            ("parameter types", types.is_some()),
        ];
        let missing = listed(parts.iter().filter(|(_, found)| !found).map(|(name, _)| name));
        return Err(fault!("cannot find these in the statement: {missing}")
            .help("paste all of it, with its definition; for a standard-input problem, leave out `--from`"));
    };

    let names: Vec<String> = match &declared {
        Some(declared) if declared.len() != types.len() => return Err(contradiction()),
        Some(declared) => declared.iter().map(|(_, name)| name.clone()).collect(),
        None => {
            notes.push("the statement does not name the parameters, so they are arg0, arg1 and so on".into());
            (0..types.len()).map(|index| format!("arg{index}")).collect()
        }
    };
    if let Some(odd) = names.iter().chain([class, method]).find(|name| !is_identifier(name)) {
        return Err(fault!("the definition has {odd:?} where a name should be").help("correct the pasted text"));
    }
    let has_repeats = names.iter().enumerate().any(|(index, name)| names[..index].contains(name));
    if has_repeats || names.len() > MAX_PARAMS {
        return Err(fault!("the method has too many parameters, or two of one name").help("correct the pasted text"));
    }
    let parse = |spelling: &String| spelling.parse::<Type>().map_err(Diagnostic::new);
    let params = names
        .into_iter()
        .zip(types)
        .map(|(name, ty)| Ok(Param { name, ty: parse(ty)? }))
        .collect::<Result<Vec<_>>>()?;
    let has_another_type = |((written, _), param): (&(String, String), &Param)| {
        written.parse::<Type>().is_ok_and(|ty| ty != param.ty && param.ty.scalar != Scalar::Char)
    };
    let has_another_name = written_method.is_some_and(|name| name.as_str() != method);
    if has_another_name || declared.iter().flatten().zip(&params).any(has_another_type) {
        return Err(contradiction());
    }
    Ok(Signature { class: class.clone(), method: method.clone(), params, returns: parse(returns)? })
}

fn contradiction() -> Diagnostic {
    fault!("the method signature does not match the rest of the definition").help("correct the pasted text")
}

/// Returns the value after `Label:`, on the same line or the next, for the first of `labels` that has one.
fn field(lines: &[String], labels: &[&str]) -> Option<String> {
    let plain = |line: &str| {
        let line = line.replace(['*', '`', '\\'], "").replace("&lt;", "<").replace("&gt;", ">");
        line.trim_matches(|c: char| c.is_whitespace() || "-|#•".contains(c)).to_owned()
    };
    labels.iter().find_map(|label| {
        // Search from the end, because the story above the definition may start a line with the same word as the label.
        lines.iter().enumerate().rev().find_map(|(index, line)| {
            let line = plain(line);
            let rest = line.get(label.len()..).filter(|_| line[..label.len()].eq_ignore_ascii_case(label))?;
            let value =
                rest.trim_start_matches(' ').strip_prefix([':', '|', '\t'])?.trim_start_matches(['|', ':', ' ', '\t']);
            let mut below = lines[index + 1..].iter().map(|line| plain(line)).filter(|line| !line.is_empty());
            let mut value = if value.is_empty() { below.next()? } else { value.to_owned() };
            for next in below.take(MAX_PARAMS) {
                if !runs_on(&value, &next) {
                    break;
                }
                value = format!("{value} {next}");
            }
            // Skip an example's answer such as `Returns: 3`, which has the same label as the return type.
            value.starts_with(|c: char| c.is_alphabetic() || c == '(' || c == '_').then_some(value)
        })
    })
}

/// Returns whether `next` continues a list of types or a signature that was wrapped at the end of `line`.
fn runs_on(line: &str, next: &str) -> bool {
    let is_open = line.matches('(').count() > line.matches(')').count();
    let splits_a_type = next.starts_with([',', '<', '[']) || (line.ends_with("long") && next.starts_with("long"));
    let is_rest_of_signature = !line.contains('(') && pattern!(r"^\w+\(.*[,)\w>]$").is_match(next);
    !next.contains(": ") && (is_open || line.ends_with(',') || splits_a_type || is_rest_of_signature)
}

fn split(list: &str) -> impl Iterator<Item = String> {
    list.split(',').map(|part| part.trim().to_owned()).filter(|part| !part.is_empty())
}

/// Splits a parameter into its type and its name. It accepts `vector <int> a`, `int a[]`, `a: int` and Python's bare
/// `a`.
fn type_and_name(param: &str) -> (String, String) {
    if let Some((name, ty)) = param.split_once(':').filter(|_| !param.contains("::")) {
        return (ty.trim().to_owned(), name.trim().to_owned());
    }
    let (param, brackets) = param.strip_suffix("[]").map_or((param, ""), |rest| (rest, "[]"));
    let name = param.rsplit([' ', '\t', '>', ']', '&']).next().unwrap_or(param);
    let ty = param[..param.len() - name.len()].replace('&', "");
    (format!("{}{brackets}", ty.trim().trim_start_matches("const ")), name.to_owned())
}
