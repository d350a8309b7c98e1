//! The conditions that hold on this machine and on the judge's.

use std::collections::BTreeSet;

use super::graph::Graph;
use crate::diagnostic::Result;
use crate::host::cache::{self, Key, Watched};
use crate::host::toolchain::INSTALL_RUST;
use crate::process;
use crate::rust::syntax::predicate::{self, Flag, Truth, parse_flag};
use crate::rust::syntax::token::Token;

/// Whether an option of this name is the compiler's to set.
pub fn describes_target(name: &str) -> bool {
    name.starts_with("target_") || matches!(name, "unix" | "windows" | "debug_assertions" | "panic" | "overflow_checks")
}

/// A target, as an optimised build sees it.
pub struct Platform {
    pub triple: String,
    options: BTreeSet<Flag>,
}

impl Platform {
    /// The target does not have to be installed.
    fn of(graph: &Graph<'_>, triple: &str, flags: &[&str]) -> Result<Self> {
        let (rustc, flags) =
            (&graph.workspace.config.rustc, [flags, &Vec::from_iter(graph.judges_cfg_arguments())].concat());
        let printed = cache::record("target", Key::of((rustc, triple, &flags)), || {
            let mut command = rustc.command();
            command.args(&flags).args(["--print=cfg", "-Cdebug-assertions=off", "-Cpanic=unwind"]);
            command.arg(format!("--target={triple}"));
            let failure = format!("rustc cannot describe the target `{triple}`");
            let printed = process::stdout(&mut command, INSTALL_RUST, &failure)
                .map_err(|error| error.help("`rustc --print target-list` has the names of the targets"))?;
            Ok((printed, Watched::default()))
        })?;
        Ok(Self { triple: triple.to_owned(), options: printed.lines().map(parse_flag).collect() })
    }

    /// Nothing is known of an option that a judge may set by hand, unless its profile does.
    pub fn has(&self, flag: &Flag) -> Option<bool> {
        // Only a nightly compiler prints `overflow_checks`.
        let is_known_if_unset = describes_target(&flag.0) && flag.0 != "overflow_checks";
        Some(self.options.contains(flag)).filter(|&is_set| is_set || is_known_if_unset)
    }

    /// Whether the condition of a `cfg` holds, if that is known.
    pub fn meets(&self, condition: &[Token]) -> Option<bool> {
        match predicate::reduce(condition, &mut |flag, _| self.has(&flag)) {
            Truth::Known(truth) => Some(truth),
            Truth::Open(_) => None,
        }
    }
}

/// A bundle is proven and tested here, and runs at the judge. So only what is the same on both can be decided.
pub struct Targets {
    pub here: Platform,
    pub judge: Platform,
}

impl Targets {
    /// With no triple, the judge has this machine's, without the user's flags.
    pub fn of(graph: &Graph<'_>, judge: Option<&str>) -> Result<Self> {
        let config = &graph.workspace.config;
        Ok(Self {
            here: Platform::of(graph, &config.target, &config.codegen_flags())?,
            judge: Platform::of(graph, judge.unwrap_or(&config.target), &[])?,
        })
    }

    pub fn agree_on(&self, flag: &Flag) -> Option<bool> {
        self.here.has(flag).filter(|&here| self.judge.has(flag) == Some(here))
    }

    /// The option of this name with its value, if both have the same.
    pub fn shared(&self, name: &str) -> Option<&Flag> {
        self.here.options.intersection(&self.judge.options).find(|flag| flag.0 == name)
    }

    /// Whether they differ in nothing but the processor's features.
    pub fn are_one(&self) -> bool {
        self.here.triple == self.judge.triple
    }
}
