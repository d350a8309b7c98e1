//! The flags that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use crate::cpp::HeaderLayout;
use crate::diagnostic::Result;
use crate::diff::{Budget, DEFAULT_TIME, Workload};
use crate::host::toolchain::Edition;
use crate::judge::Judge;
use crate::pack::CppOptions;
use crate::project::{Features, Project, Selection};
use crate::rust::{self, BundleStyle, Licences, Minify, Shaking};
use crate::scaffold::{Languages, Recipe};

#[derive(clap::Args)]
#[command(next_help_heading = "Project")]
pub struct ProjectFlags {
    /// The package to use
    #[arg(short, long, value_name = "NAME")]
    pub package: Option<String>,
    /// The binary to use
    #[arg(long, value_name = "NAME")]
    bin: Option<String>,
    /// The example to use
    #[arg(long, value_name = "NAME", conflicts_with = "bin")]
    example: Option<String>,
    /// The project's Cargo.toml [default: the nearest one]
    #[arg(long, value_name = "FILE")]
    pub manifest_path: Option<PathBuf>,
    /// Features to turn on, separated by commas or spaces
    #[arg(short = 'F', long, value_name = "FEATURES")]
    features: Vec<String>,
    /// Turn on every feature
    #[arg(long)]
    all_features: bool,
    /// Leave the `default` feature off
    #[arg(long)]
    no_default_features: bool,
    /// The judge's profile, such as arena, atcoder, codeforces or kattis; an unknown name lists them all
    #[arg(long, value_name = "NAME")]
    pub judge: Option<String>,
}

impl ProjectFlags {
    pub fn selection(&self) -> Selection {
        Selection {
            manifest_path: self.manifest_path.clone(),
            package: self.package.clone(),
            bin: self.bin.clone(),
            example: self.example.clone(),
            features: Features {
                listed: self.features.clone(),
                all: self.all_features,
                no_default: self.no_default_features,
            },
        }
    }

    pub fn open(&self) -> Result<(Project, Judge)> {
        let project = Project::find(&self.selection())?;
        let judge = project.judge(self.judge.as_deref())?;
        Ok((project, judge))
    }
}

/// The flags that say how the judge compiles a Rust file: its edition, and the crates that it provides.
#[derive(clap::Args)]
#[command(next_help_heading = "Rust")]
pub struct DialectFlags {
    /// The bundle's edition [default: the solution's, or the nearest that the judge has]
    #[arg(long, value_name = "YEAR")]
    edition: Option<Edition>,
    /// Leave out a crate that the judge provides
    #[arg(long, value_name = "CRATE", value_delimiter = ',')]
    exclude: Vec<String>,
}

impl DialectFlags {
    pub fn options(&self, judge: Judge) -> rust::Options {
        rust::Options { judge, edition: self.edition, exclude: self.exclude.clone(), ..Default::default() }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Rust")]
pub struct RustFlags {
    /// Remove white space and comments
    #[arg(long, value_name = "WHAT")]
    minify: Option<Minify>,
    /// Ask the compiler what is used, and leave out the code for other targets
    #[arg(long, conflicts_with_all = ["keep_unused", "no_check"])]
    smallest: bool,
    /// The judge's target, such as x86_64-pc-windows-msvc [default: the profile's, or Linux]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Keep unused code
    #[arg(long)]
    keep_unused: bool,
    /// Carry the full text of every licence
    #[arg(long, alias = "full-licenses")]
    full_licences: bool,
    /// Do not prove that the bundle is the program that Cargo builds
    #[arg(long)]
    no_check: bool,
    #[command(flatten)]
    dialect: DialectFlags,
}

impl RustFlags {
    pub fn options(&self, mut judge: Judge) -> rust::Options {
        judge.target = self.target.clone().or(judge.target);
        let shaking = match (self.keep_unused, self.smallest) {
            (true, _) => Shaking::Off,
            (_, true) => Shaking::Smallest,
            _ => Shaking::ByName,
        };
        let licences = if self.full_licences { Licences::Full } else { Licences::Shortest };
        let style = BundleStyle { minify: self.minify, licences };
        rust::Options { style, shaking, skip_check: self.no_check, ..self.dialect.options(judge) }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "C++")]
pub struct CppFlags {
    /// A folder of your own headers
    #[arg(short = 'I', long = "include", value_name = "DIR")]
    include: Vec<PathBuf>,
    /// The C++ standard, such as 20 [default: the metadata's, the judge's newest, or 17]
    #[arg(long = "std", value_name = "YEAR")]
    standard: Option<u32>,
}

impl CppFlags {
    pub fn options(&self, minify: Option<Minify>, skip_check: bool) -> CppOptions {
        let layout = if minify.is_some() { HeaderLayout::Minified } else { HeaderLayout::AsWritten };
        CppOptions { include: self.include.clone(), standard: self.standard, layout, skip_check }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Testing")]
pub struct TestFlags {
    /// Run only the saved cases
    #[arg(long, conflicts_with_all = ["time", "cases"])]
    saved: bool,
    /// Seconds to spend on generated inputs [default: 1.5]
    #[arg(long, value_name = "S", value_parser = seconds)]
    time: Option<Duration>,
    /// How many cases to run; with --time too, the first to run out ends the search
    #[arg(long, value_name = "N")]
    cases: Option<std::num::NonZeroUsize>,
    /// Repeat the inputs of an earlier run, as far as timing allows
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Build C++ with the address and undefined-behaviour sanitizers, and Rust with debug assertions
    #[arg(long)]
    pub sanitize: bool,
}

impl TestFlags {
    pub fn workload(&self) -> Workload {
        use std::hash::{BuildHasher, RandomState};
        if self.saved {
            return Workload::Saved;
        }
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000);
        let time = self.time.or(self.cases.is_none().then_some(DEFAULT_TIME));
        Workload::Search { budget: Budget { time, cases: self.cases.map(Into::into) }, seed }
    }
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.trim_end_matches('s').parse().ok().filter(|seconds| (0.001..=1e6).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| "expected seconds, from 0.001 to 1000000".into())
}

/// The flags that choose a new problem's languages and template.
#[derive(clap::Args)]
pub struct RecipeFlags {
    /// The languages to solve it in [default: both for `new`, and rust for `listen`]
    #[arg(long, value_name = "LANG")]
    lang: Option<Languages>,
    /// Solve it in Rust alone, and have the C++ derived
    #[arg(long, conflicts_with = "lang")]
    derive_cpp: bool,
    /// Your own opening files and dependencies [default: `template` in the workspace's metadata or your configuration]
    #[arg(long, value_name = "DIR")]
    template: Option<PathBuf>,
}

impl RecipeFlags {
    pub fn recipe(&self, usual: Languages) -> Recipe {
        let languages = if self.derive_cpp { Languages::Derived } else { self.lang.unwrap_or(usual) };
        Recipe { languages, template: self.template.clone() }
    }
}
