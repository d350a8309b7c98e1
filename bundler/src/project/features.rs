//! The features to build a package with.

/// A selection of Cargo features, as `--features`, `--all-features` and `--no-default-features` make it.
#[derive(Clone, Default, PartialEq, Hash)]
pub struct Features {
    pub listed: Vec<String>,
    pub all: bool,
    pub no_default: bool,
}

impl Features {
    /// Returns the union of two feature selections.
    pub fn with(mut self, other: &Self) -> Self {
        self.listed.extend(other.listed.iter().cloned());
        Self { listed: self.listed, all: self.all || other.all, no_default: self.no_default || other.no_default }
    }

    pub fn flags(&self) -> Vec<String> {
        let mut flags: Vec<String> = self.listed.iter().map(|feature| format!("--features={feature}")).collect();
        if self.all {
            flags.push("--all-features".into());
        }
        if self.no_default {
            flags.push("--no-default-features".into());
        }
        flags
    }
}
