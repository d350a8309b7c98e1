//! Quotes the commands that the tool prints for the user to paste into a shell.

#[derive(Clone, Copy, PartialEq)]
pub enum Shell {
    Posix,
    /// Any PowerShell: the version that comes with Windows, and the later ones.
    PowerShell,
}

/// The characters that PowerShell treats as a single quote, which include the typographic quotes.
const SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];

impl Shell {
    pub const HERE: Self = if cfg!(windows) { Self::PowerShell } else { Self::Posix };

    /// Returns whether this shell can pass `word` to a program intact. PowerShell before 7.3 drops the double quotes
    /// inside an argument, and no spelling suits both those versions and the later ones.
    pub fn can_pass(self, word: &str) -> bool {
        self == Self::Posix || !(word.is_empty() || word.contains('"') || word.ends_with('\\'))
    }

    /// Spells `word` as one shell argument, in quotes only if it needs them.
    pub fn word(self, word: &str) -> String {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./=:+".contains(c);
        // PowerShell would split an unquoted flag such as `-Ia.b` into two arguments.
        let is_split = self == Self::PowerShell && word.starts_with('-') && word.contains(['.', ':']);
        if !word.is_empty() && word.chars().all(is_plain) && !is_split { word.to_owned() } else { self.quoted(word) }
    }

    pub fn quoted(self, word: &str) -> String {
        let mut quoted = String::from('\'');
        for character in word.chars() {
            match self {
                Self::Posix if character == '\'' => quoted += r"'\''",
                Self::PowerShell if SINGLE_QUOTES.contains(&character) => quoted.extend([character; 2]),
                _ => quoted.push(character),
            }
        }
        quoted + "'"
    }

    /// Returns the `cd` prefix that makes a shell command run in `folder`.
    pub fn enter(self, folder: &str) -> String {
        match self {
            Self::Posix => format!("cd {} && ", self.word(folder)),
            // PowerShell's `cd` reads brackets as a wildcard pattern, and PowerShell before 7 has no `&&`.
            Self::PowerShell if folder.contains(['[', ']', '`']) => format!("cd -LiteralPath {}; ", self.word(folder)),
            Self::PowerShell => format!("cd {}; ", self.word(folder)),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases())]

        #[test]
        fn a_posix_shell_reads_a_word_back(word in "[ -~é’\n]{0,8}") {
            prop_assert_eq!(shlex::split(&Shell::Posix.word(&word)), Some(vec![word]));
        }
    }

    #[test]
    fn a_plain_word_needs_no_quotes() {
        assert_eq!(["--cpp", "C:/a/b.cpp"].map(|word| Shell::PowerShell.word(word)), ["--cpp", "C:/a/b.cpp"]);
    }

    #[test]
    fn powershell_expands_nothing_in_a_word() {
        assert_eq!(["$a", "{1, 2}", "@b"].map(|word| Shell::PowerShell.word(word)), ["'$a'", "'{1, 2}'", "'@b'"]);
    }

    #[test]
    fn powershell_doubles_every_kind_of_single_quote() {
        assert_eq!(Shell::PowerShell.word("it's Bo’s"), "'it''s Bo’’s'");
    }

    #[test]
    fn powershell_gets_a_flag_with_a_dot_in_quotes() {
        assert_eq!(Shell::PowerShell.word("-I../lib"), "'-I../lib'");
    }

    #[test]
    fn powershell_is_not_trusted_with_double_quotes() {
        assert!(!Shell::PowerShell.can_pass("\"01\" 2"));
    }
}
