//! Profiles, size limits, provided crates and licences.

use arena_tests::Project;

fn with_published_crates() -> Project {
    let project = Project::new(
        "//- crate main 2021\n//+ one = \"1\"\n//+ two = \"1\"\n//+ dual = \"1\"\nfn main() { println!(\"{}\", one::n() + two::n() + dual::n()); }\n",
    );
    let terms = "Permission is hereby granted, free of charge, to any person obtaining a copy. ".repeat(12);
    for (name, licence) in [("one", "MIT"), ("two", "MIT"), ("dual", "MIT/Apache-2.0")] {
        let mit = format!("MIT License\n\nCopyright (c) 2020 The {name} authors\n\n{terms}");
        let apache = "TERMS AND CONDITIONS FOR USE, REPRODUCTION, AND DISTRIBUTION\nThe long text.";
        let files = [("src/lib.rs", "pub fn n() -> u8 {\n    1\n}"), ("LICENSE-MIT", &mit), ("LICENSE-APACHE", apache)];
        project.publish(name, "1.4.0", &format!("edition = \"2021\"\nlicense = \"{licence}\""), &files);
    }
    project
}

#[test]
fn each_licence_is_carried_once_and_survives_minifying() {
    let project = with_published_crates();
    let bundle = project.arena("bundle --minify all");
    bundle
        .ok()
        .says("// one 1.4.0 (MIT)\n//   Copyright (c) 2020 The one authors")
        .says("// dual 1.4.0 (Apache-2.0)")
        .says("// MIT, for one, two:");
    assert_eq!(
        (bundle.stdout.matches("// Permission").count(), bundle.stdout.matches("Licensed under").count()),
        (1, 1)
    );
    project.arena("bundle --full-licences").says("The long text.");
    assert_eq!(with_published_crates().arena("bundle --minify all").stdout, bundle.stdout);
}

#[test]
fn provided_crates_stay_out_when_their_versions_are_compatible() {
    let project = with_published_crates();
    project.write(
        "judges.toml",
        "[Mine]\neditions = [2024]\nrust-version = \"1.86\"\ncrates = { one = \"1.2\", two = \"2\" }\n",
    );
    let bundle = project.arena("bundle --judge mine --exclude dual");
    bundle.ok().says("edition 2024").says("mod two").says("one 1.4.0").says("Mine has one 1.2.0").says("Rust 1.86");
    assert!(!bundle.stdout.contains("mod one") && !bundle.stdout.contains("mod dual"));
    project.replace("src/main.rs", "one::n", "one::missing");
    project.arena("bundle --judge mine").exits(2).says("missing");
    project.arena("bundle --judge nobody").exits(2).says("atcoder, codeforces");
    project.arena("bundle --exclude three").exits(2).says("dual, one, two");
}

#[test]
fn over_the_limit_names_the_flag_that_fits() {
    let project = with_published_crates();
    let size = project.arena("bundle --minify libs").stdout.len();
    let metadata = format!(
        "[package.metadata.arena]\njudge = \"codeforces\"\njudges.codeforces.size-limit = {size}\n[dependencies]"
    );
    project.replace("Cargo.toml", "[dependencies]", &metadata);
    let refused = project.arena("bundle");
    refused
        .exits(1)
        .says("over codeforces's limit")
        .says("the largest parts: licences")
        .says("`--minify libs` would fit");
    assert_eq!(refused.stdout, "");
    project.arena("bundle --minify libs").ok();
}

#[test]
fn lints_that_cargo_silences_in_a_registry_crate_stay_silent() {
    let project =
        Project::new("//- crate main 2021\n//+ old = \"1\"\nfn main() { println!(\"{}\", old::f(old::E::a)); }\n");
    let code = "pub enum E { a } pub fn f(a: E) -> u8 { let _ = a; 256 }";
    project.publish("old", "1.0.0", "edition = \"2021\"\nlicense = \"0BSD\"", &[("src/lib.rs", code)]);
    assert_eq!(project.judge("rustc --edition 2021", &project.arena("bundle").ok().stdout, "").stdout, "0\n");
}
