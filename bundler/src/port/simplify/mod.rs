//! Rewrites the IR to read as a person would write it. The IR is already correct without any of these passes.
//!
//! Each pass is small, and returns whether it changed anything. The passes repeat until none does, since each exposes
//! work for the others. The function is validated after each change.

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

/// The limit on rounds of passes in each stage. An iterator chain needs a few rounds per adaptor. Reaching the limit
/// only leaves the C++ longer.
const MOST_ROUNDS: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum PassStage {
    /// The first stage, which breaks up iterators, closures and `Option`s. That works only on one that is held in a
    /// local, so no pass may nest one inside an expression yet.
    Structure,
    /// The second stage, which nests the remaining temporaries into expressions.
    Expressions,
    /// The last stage, which turns counted loops into range-based loops. It comes last because other passes can reason
    /// about a counter and its indexing, which a range-based loop hides.
    Finish,
}

struct PassContext<'p> {
    /// The whole program. Its copy of the function being simplified is out of date until that function is finished.
    program: &'p Program,
    calls: &'p Calls,
    stage: PassStage,
}

type Pass = fn(&mut Function, &PassContext<'_>) -> bool;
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

/// The jump-threading pass. It duplicates code, so it runs only when no other pass can make progress.
const LAST_RESORT: Named = ("thread", thread::run);

pub fn simplify(program: &mut Program, calls: &Calls) -> Result<(), Refusal> {
    simplify_with(program, calls, &PASSES, LAST_RESORT)?;
    if !calls.is_recursive(program.entry) {
        numbers::run(program);
    }
    validate(&program.functions[program.entry], &program.types, "numbers")
}

fn simplify_with(program: &mut Program, calls: &Calls, passes: &[Named], last_resort: Named) -> Result<(), Refusal> {
    // A constant's initialiser has a higher id than the first function that uses it. Going backwards simplifies it
    // first, so that its value helps to simplify that function.
    for id in program.reachable().into_iter().rev() {
        let mut function = program.functions[id].clone();
        for stage in [PassStage::Structure, PassStage::Expressions, PassStage::Finish] {
            let context = PassContext { program, calls, stage };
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

fn run((name, pass): Named, function: &mut Function, context: &PassContext<'_>) -> Result<bool, Refusal> {
    let has_changed = pass(function, context);
    if has_changed {
        validate(function, &context.program.types, name)?;
    }
    Ok(has_changed)
}
