//! Reads the settings of the user's release build that change a program's behaviour, and that the judge may not share.

use std::path::Path;

use super::Workspace;
use crate::files;
use crate::host::toolchain;

/// The `-C` options among rustc's flags, as names and values. An option without a value has the value `yes`.
pub struct CodegenOptions(Vec<(String, String)>);

impl CodegenOptions {
    pub fn among(flags: &[String]) -> Self {
        let short = toolchain::values_of_flag(flags, "-C", "-C");
        let options = short.chain(toolchain::values_of_flag(flags, "--codegen", "--codegen="));
        let split = |option: &str| {
            let (name, value) = option.split_once('=').unwrap_or((option, "yes"));
            (name.replace('_', "-"), value.to_owned())
        };
        Self(options.map(split).collect())
    }

    /// Returns the value of a codegen option. If the option is repeated, the last value wins, as in rustc.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.0.iter().rev().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn switch(&self, name: &str) -> Option<bool> {
        self.value(name).map(|value| matches!(value, "y" | "yes" | "on" | "true"))
    }

    /// Returns the `target-cpu` and `target-feature` options as `name=value`. They decide `cfg(target_feature)`.
    pub fn of_processor(&self) -> Vec<String> {
        let chosen = self.0.iter().filter(|(name, _)| name == "target-cpu" || name == "target-feature");
        chosen.map(|(name, value)| format!("{name}={value}")).collect()
    }
}

impl Workspace {
    /// Returns whether the release profile has `panic = "abort"`. Cargo does not report this setting, so it is read
    /// where Cargo reads it: the environment, then the configuration files, then the root manifest.
    pub fn release_profile_aborts(&self) -> bool {
        let strategy_in = |file: &Path| {
            let document = files::read_document(file).ok()?;
            Some(document.get("profile")?.get("release")?.get("panic")?.as_str()?.to_owned())
        };
        let in_files = || self.config.files.iter().chain([&self.root_manifest()]).find_map(|file| strategy_in(file));
        std::env::var("CARGO_PROFILE_RELEASE_PANIC").ok().or_else(in_files).is_some_and(|strategy| strategy != "unwind")
    }
}
