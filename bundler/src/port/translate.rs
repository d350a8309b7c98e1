//! Runs the steps from the Rust syntax tree to the C++ text: build the IR, check it, simplify it and emit it.

use super::analyse::{self, Calls, Census, UpperBounds};
use super::build::{self, Assumptions, BuildFailure, BuildInput};
use super::ir::{CharacterRange, Op, Program, validate, walk_exprs};
use super::refusal::Refusal;
use super::ty::{Ty, U8};
use super::{emit, simplify};

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum OutputForm {
    Simplified,
    /// The IR is emitted without simplification. The C++ is long, but fewer passes could have introduced a bug.
    Unsimplified,
}

/// The comments to print at the top of the C++ file.
pub struct FileHeader<'h> {
    pub lines: Vec<String>,
    /// The licence notices that the bundle's published crates require.
    pub notices: &'h str,
}

/// Translates the program to C++ text. Translation starts from the simplest whole-program assumptions, such as that all
/// text is ASCII, and restarts whenever the program turns out to break them.
pub fn translate(source: &BuildInput<'_>, shape: OutputForm, header: &FileHeader<'_>) -> Result<String, Refusal> {
    let mut assumptions = Assumptions::default();
    loop {
        let mut program = match build::build(source, &assumptions) {
            Ok(program) => program,
            Err(BuildFailure::Refused(refusal)) => return Err(refusal),
            Err(BuildFailure::Needs(wider)) => {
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
        if shape == OutputForm::Simplified {
            simplify::simplify(&mut program, &calls)?;
        }
        if assumptions.alphabet == CharacterRange::Ascii && makes_latin(&program) {
            assumptions.alphabet = CharacterRange::Latin;
            continue;
        }
        let notices = if program.has_third_party_code { header.notices } else { "" };
        return Ok(emit::emit(&program, &calls, source.signature, &(emit::comments(&header.lines) + notices)));
    }
}

/// Returns whether the program casts a `u8` that may exceed 127 to a `char`, which gives a character outside ASCII.
fn makes_latin(program: &Program) -> bool {
    program.reachable().into_iter().map(|id| &program.functions[id]).any(|function| {
        let bounds = UpperBounds::of(function, &Census::of(function, &program.types), program);
        let mut found = false;
        walk_exprs(&function.body, &mut |expr| {
            found |= expr.op == Op::Cast
                && expr.ty == Ty::Char
                && expr.args[0].ty == U8
                && bounds.upper_bound(&expr.args[0]) > 127;
        });
        found
    })
}
