//! Checks that the macro matcher picks the same rule for a call as rustc does.

use std::collections::BTreeSet;
use std::process::Command;

use super::Rules;
use crate::host::toolchain::Edition;
use crate::rust::compiler::messages::compile;
use crate::rust::syntax::lex::lexed_in;

const FRAGMENTS: [&str; 13] =
    ["block", "expr", "ident", "item", "lifetime", "literal", "meta", "pat", "pat_param", "path", "stmt", "ty", "vis"];

const INPUTS: &str = "~ a ~ r#fn ~ _ ~ 'a ~ 1 ~ -1 ~ true ~ \"s\" ~ a::b ~ ::a ~ self ~ crate::a ~ a<b> ~ <a>::b \
    ~ a + b ~ a | b ~ | a ~ a b ~ a, b ~ a = 1 ~ a(b) ~ a { b } ~ a!(b) ~ a.b ~ a..b ~ .. ~ 1..=2 ~ &a ~ &mut a ~ *a \
    ~ *const a ~ !a ~ ! ~ (a, b) ~ [a] ~ [a; 1] ~ { a } ~ mut a ~ ref a ~ a @ 1 ~ const { 1 } ~ let a = 1 ~ |a| b \
    ~ move || a ~ if a { b } else { c } ~ unsafe { a } ~ return ~ a as b ~ dyn a + b ~ impl a ~ fn(a) -> b \
    ~ fn a() {} ~ struct A; ~ pub ~ pub(crate) ~ pub a ~ #[a] b ~ a: b ~ => ~ ; ~ macro ~ else ~ in";

/// Pairs of a fragment specifier and an input, which one macro matches as that fragment and forwards to another.
const FORWARDED: [(&str, &str); 14] = [
    ("block", "{ a }"),
    ("expr", "a"),
    ("expr", "1"),
    ("expr", "-1"),
    ("expr", "a + b"),
    ("ident", "a"),
    ("item", "struct A;"),
    ("literal", "1"),
    ("meta", "a"),
    ("pat", "1"),
    ("path", "a"),
    ("stmt", "1"),
    ("ty", "a"),
    ("vis", "pub"),
];

/// One call of the test macro `first_or_other`, whose first rule has `matcher` and whose second accepts anything. The
/// input may first pass through a macro that forwards it as a fragment.
struct MatcherCase {
    matcher: String,
    forwarded_as: Option<&'static str>,
    input: &'static str,
}

impl MatcherCase {
    fn rules(&self) -> String {
        format!(
            "({}) => {{ compile_error!(\"first\") }}; ($($rest:tt)*) => {{ compile_error!(\"other\") }}",
            self.matcher
        )
    }

    fn forwarder(&self) -> String {
        let (matcher, passed) =
            self.forwarded_as.map_or(("$($x:tt)*".into(), "$($x)*"), |fragment| (format!("$x:{fragment}"), "$x"));
        format!("({matcher}) => {{ first_or_other!({passed}) }}")
    }

    fn takes_first_rule_here(&self, edition: Edition) -> bool {
        let expand = |rules: &str, input: &[_]| {
            let rules = lexed_in(edition, rules);
            Rules::parse(&rules).expand(input, rules[0].at).unwrap().tokens
        };
        let call = expand(&self.forwarder(), &lexed_in(edition, self.input));
        expand(&self.rules(), call[2].inner())[2].inner()[0].text == "\"first\""
    }
}

/// Compiles the cases with rustc, one a line, and returns the error messages of each. The two rules expand to
/// `compile_error!("first")` and `compile_error!("other")`, so the message tells which one matched. Any other text
/// means that rustc rejects the call.
fn rustcs_choices(cases: &[MatcherCase], edition: Edition) -> Vec<BTreeSet<String>> {
    let line = |case: &MatcherCase| {
        let (rules, forwarder, input) = (case.rules(), case.forwarder(), case.input);
        format!(
            "const _: () = {{ macro_rules! first_or_other {{ {rules} }} macro_rules! m {{ {forwarder} }} \
             m!({input}); }};\n"
        )
    };
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("cases.rs"), cases.iter().map(line).collect::<String>()).unwrap();
    let mut rustc = Command::new("rustc");
    rustc.args([
        "--crate-type=lib",
        "--emit=metadata",
        "--error-format=json",
        "--edition",
        &edition.to_string(),
        "--out-dir",
    ]);
    let compiled = compile(rustc.arg(folder.path()).arg(folder.path().join("cases.rs"))).unwrap();
    let mut messages = vec![BTreeSet::new(); cases.len()];
    for error in compiled.errors() {
        messages[error.spans[0].line_start - 1].insert(error.message.clone());
    }
    messages
}

fn check_against_rustc(cases: &[MatcherCase], edition: Edition) {
    let (mut disagreements, mut compared) = (Vec::new(), 0);
    for (case, messages) in cases.iter().zip(rustcs_choices(cases, edition)) {
        let takes_first = match Vec::from_iter(messages.iter().map(String::as_str))[..] {
            ["first"] => true,
            ["other"] => false,
            _ => continue,
        };
        compared += 1;
        if case.takes_first_rule_here(edition) != takes_first {
            disagreements.push(format!(
                "({}) on `{}` as {:?}: rustc takes the {messages:?}",
                case.matcher, case.input, case.forwarded_as
            ));
        }
    }
    assert_eq!(disagreements, [""; 0]);
    assert!(compared > cases.len() / 2, "rustc accepted only {compared} of {} calls", cases.len());
}

fn every_fragment_on(inputs: &[(Option<&'static str>, &'static str)]) -> Vec<MatcherCase> {
    let with = |fragment| {
        inputs.iter().map(move |&(forwarded_as, input)| MatcherCase {
            matcher: format!("$y:{fragment}"),
            forwarded_as,
            input,
        })
    };
    FRAGMENTS.into_iter().flat_map(with).collect()
}

fn written_inputs() -> Vec<MatcherCase> {
    every_fragment_on(&Vec::from_iter(INPUTS.split('~').map(|input| (None, input))))
}

#[test]
fn fragments_match_as_in_2018() {
    check_against_rustc(&written_inputs(), Edition::E2018);
}

#[test]
fn fragments_match_as_in_2021() {
    check_against_rustc(&written_inputs(), Edition::E2021);
}

#[test]
fn fragments_match_as_in_2024() {
    check_against_rustc(&written_inputs(), Edition::E2024);
}

#[test]
fn forwarded_fragments_match_as_in_rustc() {
    check_against_rustc(
        &every_fragment_on(&FORWARDED.map(|(fragment, input)| (Some(fragment), input))),
        Edition::E2021,
    );
}

#[test]
fn repetitions_and_plain_tokens_match_as_in_rustc() {
    let matchers = [
        "$($y:ident),*",
        "$($y:ident),+ $(,)?",
        "$($y:ident $(: $t:ty)?);*",
        "$(a)* b",
        "$(a)? $(b)+",
        "<$y:ty>",
        "$([$($y:tt)*])*",
        "a => $y:expr",
        "$v:vis a",
    ];
    let inputs = [
        "",
        "a",
        "b",
        "a b",
        "a a b b",
        "a, b",
        "a, b,",
        "a: u8; b",
        "<Vec<u8>>",
        "[a] [] [b c]",
        "a => 1",
        "a = > 1",
        "pub a",
    ];
    let with =
        |matcher: &'static str| inputs.map(|input| MatcherCase { matcher: matcher.into(), forwarded_as: None, input });
    check_against_rustc(&matchers.into_iter().flat_map(with).collect::<Vec<_>>(), Edition::E2021);
}
