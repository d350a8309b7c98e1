//! Holds a bundle to what Cargo builds.

use crate::{Output, Project, run};

impl Project {
    /// Checks that the bundle prints what `cargo run --release` does, when pruned and minified and when complete.
    /// Returns the readable, pruned one.
    #[track_caller]
    pub fn bundles_faithfully(&self, flags: &str) -> Output {
        let cargo = run(self.command(crate::cargo()).args(["run", "--release", "--quiet"]), "");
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

    /// The readable `--smallest` bundle, which must be proven and print what `cargo run --release` does.
    #[track_caller]
    pub fn smallest(&self, flags: &str) -> Output {
        let cargo = run(self.command(crate::cargo()).args(["run", "--release", "--quiet"]), "");
        let bundle = self.arena(&format!("bundle --smallest {flags}"));
        assert!(!bundle.ok().says("the same program").stderr.contains("ordinary bundle"), "{}", bundle.stderr);
        // With debug assertions, which must not reach a function that has lost its body.
        let judged = self.judge(&format!("rustc --edition {}", bundle.edition()), &bundle.stdout, "");
        assert_eq!((judged.status, &judged.stdout), (0, &cargo.ok().stdout), "{}", bundle.stdout);
        bundle
    }
}

/// Like [`Project::bundles_faithfully`]. The bundle must be proven, and every name that starts with `unused` or
/// `Unused` must be gone.
#[track_caller]
pub fn check_bundle(fixture: &str) -> Output {
    let bundle = Project::new(fixture).bundles_faithfully("");
    assert!(!bundle.stdout.contains("unused_") && !bundle.stdout.contains("Unused"), "{}", bundle.stdout);
    bundle.says("the same program as `cargo run --release`");
    bundle
}
