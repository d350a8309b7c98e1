//! The steps from the Rust's tree to the text of the C++.

use super::analyse::{self, Bounds, Calls, Census};
use super::build::{self, Assumptions, Failure, Source};
use super::ir::{Alphabet, Op, Program, validate, walk_exprs};
use super::refusal::Refusal;
use super::ty::{Ty, U8};
use super::{emit, simplify};

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Shape {
    Simplified,
    /// Long, but made by fewer steps that could have a fault.
    AsBuilt,
}

/// The comments at the top of the file.
pub struct Header<'h> {
    pub lines: Vec<String>,
    /// Those that the bundle's published crates ask for.
    pub notices: &'h str,
}

/// It starts from the simplest assumptions, and starts again whenever the program turns out to need more.
pub fn translate(source: &Source<'_>, shape: Shape, header: &Header<'_>) -> Result<String, Refusal> {
    let mut assumptions = Assumptions::default();
    loop {
        let mut program = match build::build(source, &assumptions) {
            Ok(program) => program,
            Err(Failure::Refused(refusal)) => return Err(refusal),
            Err(Failure::Needs(wider)) => {
                assumptions = wider;
                continue;
            }
        };
        for function in program.reachable().into_iter().map(|id| &program.functions[id]) {
            validate(function, &program.types, "build")?;
        }
        let calls = Calls::of(&program);
        analyse::check_output(&program, &calls)?;
        analyse::check_purity(&program, &calls)?;
        analyse::check_thread_locals(&program, &calls)?;
        if shape == Shape::Simplified {
            simplify::simplify(&mut program, &calls)?;
        }
        if assumptions.alphabet == Alphabet::Ascii && makes_latin(&program) {
            assumptions.alphabet = Alphabet::Latin;
            continue;
        }
        let notices = if program.has_third_party_code { header.notices } else { "" };
        return Ok(emit::emit(&program, &calls, source.signature, &(emit::comments(&header.lines) + notices)));
    }
}

/// Whether it casts to a character a byte that may be outside ASCII.
fn makes_latin(program: &Program) -> bool {
    program.reachable().into_iter().map(|id| &program.functions[id]).any(|function| {
        let bounds = Bounds::of(function, &Census::of(function, &program.types), program);
        let mut found = false;
        walk_exprs(&function.body, &mut |expr| {
            found |=
                expr.op == Op::Cast && expr.ty == Ty::Char && expr.args[0].ty == U8 && bounds.most(&expr.args[0]) > 127;
        });
        found
    })
}
