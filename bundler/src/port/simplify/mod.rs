//! Makes the IR read as a person would write it. What `build` gives is right without any of this.
//!
//! Each pass is small, and says whether it changed anything. They run in turn until none does, since each exposes work
//! for the others. The function is validated after each.

mod conditionals;
mod dead;
mod declarations;
mod drops;
mod each;
mod flags;
mod fold;
mod forward;
mod inline;
mod jumps;
mod moves;
mod numbers;
mod order;
mod printing;
mod reading;
mod split;
#[cfg(test)]
mod tests;
mod thread;

pub use fold::{fold, negation};

use super::analyse::Calls;
use super::ir::{Function, Program, validate};
use super::refusal::Refusal;

/// A chain of adaptors takes a few rounds for each. Stopping early only leaves the C++ longer.
const MOST_ROUNDS: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// Iterators, closures and `Option`s are taken apart, so nothing may hide one inside an expression.
    Structure,
    Expressions,
    /// Counted loops are ranges from here on, which other passes see less of.
    Finish,
}

struct Context<'p> {
    /// Without the body of the function that is being simplified.
    program: &'p Program,
    calls: &'p Calls,
    stage: Stage,
}

type Pass = fn(&mut Function, &Context<'_>) -> bool;
type Named = (&'static str, Pass);

const PASSES: [Named; 14] = [
    ("jumps", jumps::run),
    ("declarations", declarations::run),
    ("forward", forward::run),
    ("flags", flags::run),
    ("fold", fold::run),
    ("split", split::run),
    ("dead", dead::run),
    ("inline", inline::run),
    ("conditionals", conditionals::run),
    ("drops", drops::run),
    ("moves", moves::run),
    ("each", each::run),
    ("reading", reading::run),
    ("printing", printing::run),
];

/// It copies code, so it waits until the others have done all that they can.
const LAST_RESORT: Named = ("thread", thread::run);

pub fn simplify(program: &mut Program, calls: &Calls) -> Result<(), Refusal> {
    simplify_with(program, calls, &PASSES, LAST_RESORT)?;
    if !calls.is_recursive(program.entry) {
        numbers::run(program);
    }
    validate(&program.functions[program.entry], &program.types, "numbers")
}

fn simplify_with(program: &mut Program, calls: &Calls, passes: &[Named], last_resort: Named) -> Result<(), Refusal> {
    // A constant is built after the first function that names it, and what it comes to helps with that function.
    for id in program.reachable().into_iter().rev() {
        let mut function = program.functions[id].clone();
        for stage in [Stage::Structure, Stage::Expressions, Stage::Finish] {
            let context = Context { program, calls, stage };
            for _ in 0..MOST_ROUNDS {
                let mut has_changed = false;
                for &pass in passes {
                    has_changed |= run(pass, &mut function, &context)?;
                }
                if !has_changed && !run(last_resort, &mut function, &context)? {
                    break;
                }
            }
        }
        program.functions[id] = function;
    }
    Ok(())
}

fn run((name, pass): Named, function: &mut Function, context: &Context<'_>) -> Result<bool, Refusal> {
    let has_changed = pass(function, context);
    if has_changed {
        validate(function, &context.program.types, name)?;
    }
    Ok(has_changed)
}
