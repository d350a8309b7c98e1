//! Decides whether a received problem is one that a package already holds. The URL alone cannot tell: a judge shows one
//! problem at several URLs, and some judges show several problems at one.

use super::names;
use crate::diagnostic::Result;
use crate::judge::{Address, Judge, Profiles};

/// A problem's title and URL, where they are known.
pub type TitleAndUrl<'a> = (Option<&'a str>, Option<&'a str>);

#[derive(Debug, PartialEq)]
pub enum Likeness {
    Same,
    /// The URLs differ but seem to name one problem. It is the same problem if the samples match too.
    Probable,
    Different,
}

pub fn compare(
    (title, url): TitleAndUrl<'_>,
    (other_title, other_url): TitleAndUrl<'_>,
    judges: &Profiles,
) -> Result<Likeness> {
    let Some((url, other_url)) = url.zip(other_url) else {
        let is_same = url == other_url && title.is_some() && title == other_title;
        return Ok(if is_same { Likeness::Same } else { Likeness::Different });
    };
    let (ours, theirs) = (Address::of(url), Address::of(other_url));
    // A translated statement has another title, but keeps the problem's label, such as the `A` of `A. Twice`.
    let is_translation = ours.language != theirs.language && title.map(names::label) == other_title.map(names::label);
    if title != other_title && !is_translation {
        return Ok(Likeness::Different);
    }
    // Hosts are compared by their judge's name, so that a judge's mirrors count as one site.
    let site = |url: &str, address: &Address<'_>| -> Result<String> {
        Ok(Judge::at_address(url, &[judges])?.map_or(address.host.clone(), |judge| judge.name))
    };
    Ok(if url == other_url {
        Likeness::Same
    } else if ours.host.is_empty() || site(url, &ours)? != site(other_url, &theirs)? {
        Likeness::Different
    } else if (&ours.segments, &ours.rest) == (&theirs.segments, &theirs.rest) {
        Likeness::Same
    } else if name_one_problem(&ours.segments, &theirs.segments) {
        Likeness::Probable
    } else {
        Likeness::Different
    })
}

/// Returns whether two URL paths seem to name one problem. Either they have the same numbers and last segment, as
/// `contest/7/problem/A` and `problemset/problem/7/A` do, or one adds a contest to the other, as
/// `contests/x/problems/twice` does to `problems/twice`.
fn name_one_problem(path: &[&str], other: &[&str]) -> bool {
    let numbered = |path: &[&str]| -> Vec<String> {
        path.iter().filter(|segment| segment.contains(|c: char| c.is_ascii_digit())).map(|it| it.to_string()).collect()
    };
    let has_same_end = path.last().zip(other.last()).is_some_and(|(end, other)| end.eq_ignore_ascii_case(other));
    let has_same_numbers = !numbered(path).is_empty() && numbered(path) == numbered(other);
    has_same_end && (has_same_numbers || path.ends_with(other) || other.ends_with(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CONTEST: &str = "https://codeforces.com/contest/7/problem/A";

    fn likeness(title: &str, url: &str) -> Likeness {
        compare((Some("A. Twice"), Some(CONTEST)), (Some(title), Some(url)), &Profiles::new()).unwrap()
    }

    #[test]
    fn a_mirror_of_the_judge_has_the_same_problem() {
        assert_eq!(likeness("A. Twice", "http://m1.codeforces.net/contest/7/problem/A/"), Likeness::Same);
    }

    #[test]
    fn a_language_parameter_does_not_change_the_problem() {
        assert_eq!(likeness("A. Twice", "https://codeforc.es/contest/7/problem/A?locale=en"), Likeness::Same);
    }

    #[test]
    fn a_translated_title_with_the_same_label_is_the_same_problem() {
        assert_eq!(likeness("A. Дважды", &format!("{CONTEST}?locale=ru")), Likeness::Same);
    }

    #[test]
    fn a_translated_title_with_another_label_is_another_problem() {
        assert_eq!(likeness("B. Трижды", &format!("{CONTEST}?locale=ru")), Likeness::Different);
    }

    #[test]
    fn one_page_may_hold_several_problems() {
        assert_eq!(likeness("A. Thrice", CONTEST), Likeness::Different);
    }

    #[test]
    fn the_archive_probably_has_the_contests_problem() {
        assert_eq!(likeness("A. Twice", "https://codeforces.com/problemset/problem/7/A"), Likeness::Probable);
    }

    #[test]
    fn the_same_title_in_another_contest_is_another_problem() {
        assert_eq!(likeness("A. Twice", "https://codeforces.com/contest/8/problem/A"), Likeness::Different);
    }

    #[test]
    fn the_same_path_on_another_site_is_another_problem() {
        assert_eq!(likeness("A. Twice", "https://judge.example/contest/7/problem/A"), Likeness::Different);
    }
}
