//! Judge profiles: what each online judge accepts, and how it compiles submissions.

mod address;
mod lookup;

use std::collections::BTreeMap;
use std::num::NonZeroU32;

pub use address::Address;
use semver::Version;
use serde::Deserialize;

use crate::diagnostic::{Result, fault};
use crate::host::toolchain::Edition;
use crate::platform::system::System;
use crate::problem::comparison::CompareMode;
use crate::text::wording::{grouped, listed};

/// The Rust target that most judges run, which is assumed for a judge whose profile names none.
const USUAL_TARGET: &str = "x86_64-unknown-linux-gnu";

pub type Profiles = BTreeMap<String, Judge>;

/// The profile of an online judge. A field that is `None` is unknown, so the default is a judge of which nothing is
/// known.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Judge {
    #[serde(skip)]
    pub name: String,
    /// The host names under which the judge's problems are published.
    hosts: Option<Vec<String>>,
    size_limit: Option<usize>,
    size_unit: Option<SizeUnit>,
    accepts_rust: Option<bool>,
    rust_version: Option<ShortVersion>,
    editions: Option<Vec<Edition>>,
    pub target: Option<String>,
    rust_flags: Option<Vec<String>>,
    crates: Option<BTreeMap<String, ProvidedCrate>>,
    cpp_standards: Option<Vec<u32>>,
    /// The C++ standards for which the judge's compiler builds 32-bit programs.
    cpp_32_bit: Option<Vec<u32>>,
    cpp_dialect: Option<CppDialect>,
    cpp_defines: Option<Vec<String>>,
    cpp_flags: Option<Vec<String>>,
    cpp_headers: Option<Vec<String>>,
    takes_class: Option<bool>,
    /// The judge's stack limit in MB, if it does not equal the problem's memory limit.
    stack_limit: Option<NonZeroU32>,
    /// How the judge compares output with the expected answer, unless the problem says otherwise.
    pub compare: Option<CompareMode>,
    /// The most elements that a string or a vector returned by a solution class may have.
    pub return_length: Option<usize>,
    pub unused_code: Option<UnusedCode>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CppDialect {
    #[default]
    Iso,
    Gnu,
}

/// A judge's limit on unused code. A submission breaks it only if its unused code exceeds both this many characters and
/// this percentage of the submission.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnusedCode {
    pub characters: usize,
    pub percent: usize,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum SizeUnit {
    Bytes,
    Characters,
}

/// A version whose minor and patch numbers may be left out, such as `1.89`.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
struct ShortVersion(Version);

impl TryFrom<String> for ShortVersion {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parsed =
            semver::Comparator::parse(&text).map_err(|_| format!("`{text}` is not a version such as \"1.89\""))?;
        Ok(Self(Version::new(parsed.major, parsed.minor.unwrap_or(0), parsed.patch.unwrap_or(0))))
    }
}

#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "expected a version such as \"0.14.0\", or a table with `version` and `features`")]
enum ProvidedCrate {
    Plain(ShortVersion),
    Detailed {
        version: ShortVersion,
        #[serde(default)]
        features: Vec<String>,
    },
}

/// The text that says how a submission exceeds the judge's size limit, with both sizes.
pub struct Excess(pub String);

impl Judge {
    fn overridden_by(self, over: Self) -> Self {
        Self {
            name: self.name,
            hosts: over.hosts.or(self.hosts),
            size_limit: over.size_limit.or(self.size_limit),
            size_unit: over.size_unit.or(self.size_unit),
            accepts_rust: over.accepts_rust.or(self.accepts_rust),
            rust_version: over.rust_version.or(self.rust_version),
            editions: over.editions.or(self.editions),
            target: over.target.or(self.target),
            rust_flags: over.rust_flags.or(self.rust_flags),
            crates: over.crates.or(self.crates),
            cpp_standards: over.cpp_standards.or(self.cpp_standards),
            cpp_32_bit: over.cpp_32_bit.or(self.cpp_32_bit),
            cpp_dialect: over.cpp_dialect.or(self.cpp_dialect),
            cpp_defines: over.cpp_defines.or(self.cpp_defines),
            cpp_flags: over.cpp_flags.or(self.cpp_flags),
            cpp_headers: over.cpp_headers.or(self.cpp_headers),
            takes_class: over.takes_class.or(self.takes_class),
            stack_limit: over.stack_limit.or(self.stack_limit),
            compare: over.compare.or(self.compare),
            return_length: over.return_length.or(self.return_length),
            unused_code: over.unused_code.or(self.unused_code),
        }
    }

    pub fn is_named(&self) -> bool {
        !self.name.is_empty()
    }

    /// Returns the profile for Rust that is never submitted, such as a generator: it has this judge's compiler flags,
    /// and none of its restrictions.
    pub fn for_rust_helpers(&self) -> Self {
        Self { rust_flags: self.rust_flags.clone(), ..Self::default() }
    }

    /// Returns the judge's target triple. A judge whose profile names none is assumed to run Linux: the result is then
    /// `None` on a Linux machine, meaning this machine's own target, and the usual Linux target on any other.
    pub fn rust_target(&self) -> Option<&str> {
        self.target.as_deref().or((System::HERE != System::Linux).then_some(USUAL_TARGET))
    }

    pub fn system(&self) -> System {
        self.rust_target().map_or(System::HERE, System::of_target)
    }

    pub fn rust_flags(&self) -> &[String] {
        self.rust_flags.as_deref().unwrap_or_default()
    }

    pub fn accepts_rust(&self) -> bool {
        self.accepts_rust.unwrap_or(true)
    }

    pub fn rust_version(&self) -> Option<&Version> {
        self.rust_version.as_ref().map(|version| &version.0)
    }

    pub fn accepts_edition(&self, edition: Edition) -> bool {
        self.editions.as_ref().is_none_or(|editions| editions.contains(&edition))
            && self.rust_version().is_none_or(|rust| edition <= Edition::newest_in(rust))
    }

    /// Returns the edition nearest to `own` that the judge accepts. A newer one is preferred, because rustc can migrate
    /// code to a newer edition but not to an older one.
    pub fn edition_for(&self, own: Edition) -> Edition {
        let accepted = || Edition::ALL.into_iter().filter(|&edition| self.accepts_edition(edition));
        accepted().find(|&edition| edition >= own).or(accepted().next_back()).unwrap_or(own)
    }

    /// Returns the version of a crate that the judge provides, and the features that it enables beyond the default
    /// ones.
    pub fn provided(&self, package: &str) -> Option<(&Version, &[String])> {
        Some(match self.crates.as_ref()?.get(package)? {
            ProvidedCrate::Plain(version) => (&version.0, &[]),
            ProvidedCrate::Detailed { version, features } => (&version.0, features),
        })
    }

    /// Returns the C++ standard to compile as: the `requested` one, or else the judge's newest, or else 17. Fails if
    /// the judge does not offer the requested one.
    pub fn cpp_standard(&self, requested: Option<u32>) -> Result<u32> {
        let offered = self.cpp_standards.as_deref().unwrap_or_default();
        match requested {
            Some(requested) if !offered.is_empty() && !offered.contains(&requested) => {
                Err(fault!("{} does not take C++{requested}", self.name).help(format!("it takes {}", listed(offered))))
            }
            _ => Ok(requested.or(offered.iter().max().copied()).unwrap_or(17)),
        }
    }

    /// Fails if the judge's compiler for this C++ standard is 32-bit. C++ that is translated from Rust uses `size_t`
    /// for a 64-bit `usize`, and needs `__int128`.
    pub fn require_64_bits(&self, standard: u32) -> Result<()> {
        let narrow = self.cpp_32_bit.as_deref().unwrap_or_default();
        if !narrow.contains(&standard) {
            return Ok(());
        }
        let error = fault!("derived C++ needs a 64-bit compiler, and {}'s for C++{standard} is 32-bit", self.name);
        Err(match self.cpp_standards.iter().flatten().find(|other| !narrow.contains(other)) {
            Some(other) => error.help(format!("set `cpp-standard = {other}`, and submit it as C++{other}")),
            None => error.help("submit the Rust, or write the C++ yourself"),
        })
    }

    pub fn cpp_dialect(&self) -> CppDialect {
        self.cpp_dialect.unwrap_or_default()
    }

    /// Returns the judge's C++ defines and compiler flags, without `-std`. A profile that lists no flags gets those of
    /// the built-in `arena` judge.
    pub fn cpp_flags(&self) -> Vec<String> {
        let arena = || ["-W", "-Wall", "-Wno-sign-compare", "-O2"].map(String::from).to_vec();
        let defines = self.cpp_defines.iter().flatten().map(|define| format!("-D{define}"));
        defines.chain(self.cpp_flags.clone().unwrap_or_else(arena)).collect()
    }

    /// Returns the headers, and the folders of headers, that the judge provides beside the standard library.
    pub fn cpp_headers(&self) -> &[String] {
        self.cpp_headers.as_deref().unwrap_or_default()
    }

    /// Returns whether a C++ submission is a class whose method the judge calls, instead of a program with `main`.
    pub fn takes_class(&self) -> bool {
        self.takes_class.unwrap_or(false)
    }

    pub fn stack_megabytes(&self) -> Option<f64> {
        self.stack_limit.map(|megabytes| megabytes.get().into())
    }

    pub fn excess(&self, submission: impl AsRef<[u8]>) -> Option<Excess> {
        let submission = submission.as_ref();
        let (size, unit) = match self.size_unit {
            Some(SizeUnit::Characters) => (String::from_utf8_lossy(submission).chars().count(), "characters"),
            _ => (submission.len(), "bytes"),
        };
        let limit = self.size_limit.filter(|&limit| size > limit)?;
        Some(Excess(format!("{} {unit}, over {}'s limit of {}", grouped(size), self.name, grouped(limit))))
    }
}
