//! The `cfg` options that are set on this machine and on the judge's.

use std::collections::BTreeSet;

use super::graph::CrateGraph;
use crate::diagnostic::Result;
use crate::host::cache::{self, Key, Watched};
use crate::host::toolchain::INSTALL_RUST;
use crate::process;
use crate::rust::syntax::predicate::{self, Flag, Truth, parse_flag};
use crate::rust::syntax::token::Token;

/// Returns whether a `cfg` option of this name is set by the compiler, as `target_os` is, and not by `--cfg`.
pub fn describes_target(name: &str) -> bool {
    name.starts_with("target_") || matches!(name, "unix" | "windows" | "debug_assertions" | "panic" | "overflow_checks")
}

/// A compilation target, with the `cfg` options that a release build for it has.
pub struct Platform {
    pub triple: String,
    options: BTreeSet<Flag>,
}

impl Platform {
    /// Asks rustc for the `cfg` options of the target `triple`, which does not have to be installed.
    fn of(graph: &CrateGraph<'_>, triple: &str, flags: &[&str]) -> Result<Self> {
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

    /// Returns whether a `cfg` option is set. The answer is `None` for an option that a judge might pass with `--cfg`,
    /// unless the judge's profile lists it.
    pub fn has(&self, flag: &Flag) -> Option<bool> {
        // Only a nightly `rustc --print cfg` lists `overflow_checks`, so its absence does not show that it is unset.
        let is_known_if_unset = describes_target(&flag.0) && flag.0 != "overflow_checks";
        Some(self.options.contains(flag)).filter(|&is_set| is_set || is_known_if_unset)
    }

    /// Returns whether the predicate of a `cfg` holds, or `None` if that is not known.
    pub fn meets(&self, condition: &[Token]) -> Option<bool> {
        match predicate::reduce(condition, &mut |flag, _| self.has(&flag)) {
            Truth::Known(truth) => Some(truth),
            Truth::Open(_) => None,
        }
    }
}

/// This machine's platform and the judge's. A bundle is proven and tested on the first and runs on the second, so a
/// `cfg` option can be evaluated in advance only if both agree on it.
pub struct Targets {
    pub here: Platform,
    pub judge: Platform,
}

impl Targets {
    /// Describes both platforms. If `judge` gives no triple, the judge is assumed to have this machine's target,
    /// without the user's rustflags.
    pub fn of(graph: &CrateGraph<'_>, judge: Option<&str>) -> Result<Self> {
        let config = &graph.workspace.config;
        Ok(Self {
            here: Platform::of(graph, &config.target, &config.codegen_flags())?,
            judge: Platform::of(graph, judge.unwrap_or(&config.target), &[])?,
        })
    }

    pub fn agree_on(&self, flag: &Flag) -> Option<bool> {
        self.here.has(flag).filter(|&here| self.judge.has(flag) == Some(here))
    }

    /// Returns the `cfg` option of this name, with its value, if both platforms give it the same value.
    pub fn shared(&self, name: &str) -> Option<&Flag> {
        self.here.options.intersection(&self.judge.options).find(|flag| flag.0 == name)
    }

    /// Returns whether both platforms have the same target triple, and so differ at most in processor features.
    pub fn have_same_triple(&self) -> bool {
        self.here.triple == self.judge.triple
    }
}
