//! Warns of C++ that works on the local operating system, and may not work on the judge's.

use super::lines::{self, LogicalLine};
use super::tokens::{CppToken, CppTokenKind};
use crate::diagnostic::origins::Origins;
use crate::diagnostic::{Diagnostic, fault};
use crate::platform::system::System;
use crate::text::WordSet;

const MOST_WARNINGS: usize = 5;

static OF_WINDOWS: WordSet = WordSet::new(
    "<conio.h> <direct.h> <intrin.h> <io.h> <process.h> <tchar.h> <windows.h> __int64 _getchar_nolock _putchar_nolock \
    printf_s scanf_s",
);
static OF_UNIX: WordSet = WordSet::new(
    "<sys/mman.h> <sys/resource.h> <sys/syscall.h> <sys/wait.h> <ucontext.h> fread_unlocked fwrite_unlocked \
    getc_unlocked getchar_unlocked putc_unlocked putchar_unlocked",
);
static TAKING_LONG: WordSet = WordSet::new("__builtin_clzl __builtin_ctzl __builtin_popcountl atol labs stol stoul");
static SYSTEM_MACROS: WordSet =
    WordSet::new("_WIN32 _WIN64 WIN32 __APPLE__ __MINGW32__ __MINGW64__ __linux__ __unix__");

/// Returns a warning for the first use of each construct that differs between the two operating systems. Code inside an
/// `#if`, other than an include guard, is assumed to be system-specific on purpose.
pub fn warnings(text: &[u8], origins: &Origins, here: System, judge: System) -> Vec<Diagnostic> {
    if here == judge {
        return Vec::new();
    }
    let lines = lines::split(text);
    let (mut warnings, mut seen) = (Vec::new(), Vec::new());
    // For each `#if` that is open, whether it is an include guard.
    let mut open: Vec<bool> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let (directive, rest) = line.directive();
        let mut found = Vec::new();
        if directive.starts_with("if") || line.starts_other_branch() {
            found.extend(question_about_system(line, here, judge));
        } else if open.iter().all(|&is_guard| is_guard) {
            found.extend(differences(line, here, judge));
        }
        if directive.starts_with("if") {
            let next = lines[index + 1..].iter().find(|line| !line.is_blank());
            open.push(directive == "ifndef" && next.and_then(LogicalLine::defines) == Some(rest));
        } else if directive == "endif" {
            open.pop();
        }
        for warning in found {
            if !seen.contains(&warning.to_string()) && warnings.len() < MOST_WARNINGS {
                seen.push(warning.to_string());
                warnings.push(warning.at(origins.place((line.index as u32 + 1, 0))));
            }
        }
    }
    warnings
}

fn question_about_system(line: &LogicalLine<'_>, here: System, judge: System) -> Option<Diagnostic> {
    line.code().any(|token| SYSTEM_MACROS.has(word(token))).then(|| {
        fault!("this asks which system it is on: here that is {here}, and the judge runs {judge}")
            .note("only this system's branch can be tested")
    })
}

fn differences(line: &LogicalLine<'_>, here: System, judge: System) -> Vec<Diagnostic> {
    let (lacking, needs) = if judge == System::Windows { (&OF_UNIX, "Unix") } else { (&OF_WINDOWS, "Windows") };
    let lack = |name: &str| {
        fault!("`{name}` needs {needs}, and the judge runs {judge}").help("use the standard library instead")
    };
    if let ("include", header) = line.directive() {
        let plain = header.to_ascii_lowercase().replace('\\', "/");
        let is_standard = plain.starts_with("<bits/") || (plain.starts_with('<') && !plain.contains('/'));
        if lacking.has(&plain) {
            return vec![lack(header)];
        }
        let is_misspelt = judge == System::Linux && is_standard && plain != header;
        return Vec::from_iter(
            is_misspelt.then(|| fault!("Linux will not find `{header}`").help(format!("write `{plain}`"))),
        );
    }
    let (code, mut found) = (Vec::from_iter(line.code()), Vec::new());
    for (index, token) in code.iter().enumerate() {
        if lacking.has(word(token)) {
            found.push(lack(word(token)));
        } else if judge != System::Windows && token.kind == CppTokenKind::Literal && word(token).contains("%I64") {
            found.push(lack("%I64d").help("write `%lld`"));
        } else if long_bits(here) != long_bits(judge) && is_long(&code, index) {
            let (own, theirs) = (long_bits(here), long_bits(judge));
            let warning = fault!("`long` has {own} bits here, and {theirs} on the judge, which runs {judge}");
            found.push(warning.help("use `long long`, with the suffix `LL` and the functions that end in `ll`"));
        }
    }
    found
}

fn long_bits(system: System) -> u32 {
    if system == System::Windows { 32 } else { 64 }
}

/// Whether the token at `index` depends on the width of `long`: the type itself, a function such as `labs`, or a
/// shifted literal as in `1L << 40`.
fn is_long(code: &[&CppToken<'_>], index: usize) -> bool {
    let at = |index: Option<usize>| index.and_then(|index| code.get(index)).map_or("", |token| word(token));
    let (own, neighbours) = (at(Some(index)), [at(index.checked_sub(1)), at(Some(index + 1))]);
    if code[index].kind == CppTokenKind::Number {
        return own.matches(['l', 'L']).count() == 1 && neighbours[1] == "<<";
    }
    TAKING_LONG.has(own) || (own == "long" && !neighbours.contains(&"long") && !neighbours.contains(&"double"))
}

fn word<'t>(token: &CppToken<'t>) -> &'t str {
    str::from_utf8(token.text).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::system::System::{Linux, MacOs, Windows};

    fn messages(code: &str, here: System, judge: System) -> Vec<String> {
        warnings(code.as_bytes(), &Origins::default(), here, judge).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn a_header_of_windows_is_missing_on_linux() {
        assert_eq!(
            messages("#include <Windows.h>", Windows, Linux),
            ["`<Windows.h>` needs Windows, and the judge runs Linux"]
        );
    }

    #[test]
    fn a_function_of_unix_is_missing_on_windows() {
        let expected = ["`getchar_unlocked` needs Unix, and the judge runs Windows"];
        assert_eq!(messages("int c = getchar_unlocked();", MacOs, Windows), expected);
    }

    #[test]
    fn linux_minds_how_a_header_is_spelt() {
        assert_eq!(
            messages("#include <bits\\stdc++.h>\n#include <Vector>\n#include <Eigen/Dense>", Windows, Linux).len(),
            2
        );
    }

    #[test]
    fn a_format_of_windows_is_found_in_its_string() {
        assert_eq!(messages("printf(\"%I64d\\n\", n);", Windows, Linux).len(), 1);
    }

    #[test]
    fn each_way_to_get_a_long_is_found() {
        for code in ["long n;", "unsigned long int n;", "auto n = 1L << 40;", "__builtin_popcountl(n);"] {
            assert_eq!(
                messages(code, Linux, Windows),
                ["`long` has 64 bits here, and 32 on the judge, which runs Windows"]
            );
        }
    }

    #[test]
    fn wider_types_are_not_taken_for_a_long() {
        assert!(messages("long long a = 1LL << 40; long double b = 1.0L; // so long", Linux, Windows).is_empty());
    }

    #[test]
    fn a_long_is_the_same_on_macos_and_linux() {
        assert!(messages("long n;", MacOs, Linux).is_empty());
    }

    #[test]
    fn a_difference_is_named_once() {
        assert_eq!(messages("long a;\nlong b;", Windows, Linux).len(), 1);
    }

    #[test]
    fn code_under_a_condition_is_left_alone() {
        assert!(messages("#ifdef _MSC_VER\n#include <intrin.h>\nlong n;\n#endif", Windows, Linux).is_empty());
    }

    #[test]
    fn an_include_guard_is_no_condition() {
        assert_eq!(messages("#ifndef A_H\n\n#define A_H\nlong n;\n#endif", Windows, Linux).len(), 1);
    }

    #[test]
    fn a_question_about_the_system_is_named() {
        let expected = ["this asks which system it is on: here that is Windows, and the judge runs Linux"];
        assert_eq!(messages("#if defined(_WIN32)\n#endif", Windows, Linux), expected);
    }

    #[test]
    fn nothing_differs_on_the_judges_own_system() {
        assert!(messages("#include <windows.h>\nlong n;", Windows, Windows).is_empty());
    }
}
