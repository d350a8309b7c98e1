//! Assertions that a bundle behaves like the program that Cargo builds.

use crate::{Output, Project, cargo, run};

impl Project {
    fn cargo_run(&self) -> Output {
        run(self.command(cargo()).args(["run", "--release", "--quiet"]), "")
    }

    /// Checks that the bundle prints what `cargo run --release` does, in three forms: pruned and minified, with unused
    /// code kept, and pruned but readable. Returns the output of the last.
    #[track_caller]
    pub fn bundles_faithfully(&self, flags: &str) -> Output {
        let cargo = self.cargo_run();
        assert_ne!(cargo.ok().stdout, "");
        let bundles = ["--minify all --no-check", "--keep-unused --no-check", ""].map(|mode| {
            let bundle = self.arena(&format!("bundle {mode} {flags}"));
            let edition = bundle.ok().edition();
            let judged = self.judge(&format!("rustc --edition {edition} -Cdebug-assertions=off"), &bundle.stdout, "");
            assert_eq!(judged.stdout, cargo.stdout, "{}", bundle.stdout);
            assert!(
                !bundle.stdout.contains(self.path("").parent().unwrap().to_str().unwrap())
                    && !bundle.stderr.contains("keeps it all")
            );
            bundle
        });
        bundles.into_iter().next_back().unwrap()
    }

    /// Runs `bundle --smallest`, and checks that the bundle is proven and prints what `cargo run --release` does.
    #[track_caller]
    pub fn smallest(&self, flags: &str) -> Output {
        let cargo = self.cargo_run();
        let bundle = self.arena(&format!("bundle --smallest {flags}"));
        assert!(!bundle.ok().says("the same program").stderr.contains("ordinary bundle"), "{}", bundle.stderr);
        // `--smallest` removes the bodies of functions that a release build never calls. Plain `rustc` turns debug
        // assertions on, so this also checks that no assertion calls such a function.
        let judged = self.judge(&format!("rustc --edition {}", bundle.edition()), &bundle.stdout, "");
        assert_eq!((judged.status, &judged.stdout), (0, &cargo.ok().stdout), "{}", bundle.stdout);
        bundle
    }
}

/// Checks a fixture with [`Project::bundles_faithfully`]. The bundle must also be proven, and every name that starts
/// with `unused_` or `Unused` must be gone from it.
#[track_caller]
pub fn check_bundle(fixture: &str) -> Output {
    let bundle = Project::new(fixture).bundles_faithfully("");
    assert!(!bundle.stdout.contains("unused_") && !bundle.stdout.contains("Unused"), "{}", bundle.stdout);
    bundle.says("the same program as `cargo run --release`");
    bundle
}
