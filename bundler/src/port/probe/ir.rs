//! Compiles the instrumented program, and finds the probe calls in its LLVM IR.

use serde::{Deserialize, Serialize};

use super::captures::{Capture, DebugInfo};
use super::symbol::without_arguments;
use crate::diagnostic::Result;
use crate::host::cache::{self, Key, Watched};
use crate::port::syntax::Id;
use crate::rust::{LoneRustc, Rejection, symbols};

/// A function in the LLVM IR that contains probe calls.
#[derive(Serialize, Deserialize)]
pub struct ProbedFunction {
    pub symbol: String,
    pub path: String,
    pub probes: Vec<Probe>,
    /// If the function is a closure and its debug information could be read, the places that it captures.
    pub captures: Option<Vec<Capture>>,
}

#[derive(Serialize, Deserialize)]
pub struct Probe {
    /// The name of the probe function that was called, such as `value`. They are defined in `prelude.rs.txt`.
    pub kind: String,
    pub id: Id,
    /// The probe's generic arguments after its id, as text.
    pub arguments: Vec<String>,
    /// The symbol of the last call before the probe. For a probe around a call, this is the callee.
    pub after: String,
}

/// Demangles a symbol and drops each turbofish. A function is spelled `f::<T>` in its own symbol but `f<T>` inside a
/// type, and the two must compare equal.
pub fn demangled(symbol: &str) -> String {
    symbols::path(symbol).replace("::<", "<")
}

/// Compiles an instrumented program, and returns its functions that contain probes, or rustc's error. The result is
/// cached.
pub fn compiled_bodies(text: &str, rustc: &LoneRustc) -> Result<Result<Vec<ProbedFunction>, Rejection>> {
    cache::record("probes", Key::of((rustc.key, text)), || {
        Ok((rustc.ir(text)?.map(|ir| bodies(&ir)), Watched::default()))
    })
}

fn bodies(ir: &str) -> Vec<ProbedFunction> {
    let (mut bodies, mut last_call) = (Vec::<ProbedFunction>::new(), "");
    let debug_info = DebugInfo::new(ir);
    for line in ir.lines() {
        if line.starts_with("define ") {
            bodies.pop_if(|body| body.probes.is_empty());
            let symbol = called_symbol(line).unwrap_or_default();
            let captures = debug_info.captures(line);
            bodies.push(ProbedFunction { symbol: symbol.into(), path: String::new(), probes: Vec::new(), captures });
            continue;
        }
        let is_call = line.starts_with("  ") && (line.contains("call ") || line.contains("invoke "));
        let Some(body) = bodies.last_mut().filter(|_| is_call) else { continue };
        let symbol = called_symbol(line).unwrap_or_default();
        if symbol.contains("__probe") || symbol.contains("__known") {
            body.probes.extend(probe(&demangled(symbol), last_call));
        }
        if !symbol.starts_with("llvm.") {
            last_call = symbol;
        }
    }
    bodies.retain(|body| !body.probes.is_empty());
    for body in &mut bodies {
        body.path = demangled(&body.symbol);
    }
    bodies
}

/// Returns the symbol that a line of LLVM IR calls or defines: its first `@name`, if an argument list follows that.
fn called_symbol(line: &str) -> Option<&str> {
    let (name, _) = line.split_once('@')?.1.split_once('(')?;
    (!name.contains(' ')).then(|| name.trim_matches('"'))
}

fn probe(path: &str, after: &str) -> Option<Probe> {
    let path = path.strip_prefix('<').and_then(|path| path.strip_suffix(">::done")).unwrap_or(path);
    let (path, arguments) = without_arguments(path);
    let kind = path.strip_prefix("main::__probe::").or(path.ends_with("::__known").then_some("known"))?;
    let (id, arguments) = arguments.split_first()?;
    let arguments = arguments.iter().map(|&argument| argument.into()).collect();
    Some(Probe { kind: kind.into(), id: id.parse().ok()?, arguments, after: after.into() })
}
