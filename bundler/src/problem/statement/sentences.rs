//! Turns constraint sentences into declared constraints. A sentence counts as read only if every word of it was.

use super::pattern;
use crate::problem::bound::Bound;
use crate::problem::constraints::{Constraints, Declared, End, Span};
use crate::problem::signature::{Param, Scalar};

/// The constraints of each parameter, and the sentences that were not understood.
pub fn read(lines: &[String], params: &[Param]) -> (Vec<Declared>, Vec<String>) {
    let named = |param: &Param| Declared { name: Some(param.name.clone()), ty: Some(param.ty), ..Declared::default() };
    let (mut declared, mut unread): (Vec<Declared>, _) = (params.iter().map(named).collect(), Vec::new());
    for sentence in sentences(lines) {
        let mut reader = SentenceReader { params, declared: declared.clone(), alias: None };
        match reader.sentence(&sentence).filter(|()| Constraints::new(params, &reader.declared).is_ok()) {
            Some(()) => declared = reader.declared,
            None => unread.push(sentence),
        }
    }
    (declared, unread)
}

fn sentences(lines: &[String]) -> Vec<String> {
    let (mut items, mut is_open) = (Vec::<String>::new(), false);
    for line in lines.iter().filter(|line| !line.starts_with("```")) {
        // A wrapped line may start with a negative number.
        let bullet = pattern!(r"^(?:[-–][^0-9]|[-–]$|[•·◦▪]|[*+]\s|[0-9]+[.)]\s)").is_match(line);
        let text = if bullet { pattern!(r"^(?:[0-9]+)?.").replace(line, "") } else { line.into() };
        let text = text.replace('`', "").replace("**", "");
        is_open &= !bullet && !text.trim().is_empty();
        match items.last_mut() {
            Some(last) if is_open => *last += &format!(" {}", text.trim()),
            _ if text.chars().any(char::is_alphanumeric) => items.push(text.trim().to_owned()),
            _ => continue,
        }
        is_open = !text.trim_end().ends_with('.') && !pattern!(r"inclusive\s*$|<=|≤").is_match(&text);
    }
    let split = |item: &String| {
        pattern!(r"(?-i)([a-z0-9)])\. +([A-Z])")
            .replace_all(item, "$1.\n$2")
            .lines()
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    items.iter().flat_map(split).collect()
}

/// What a sentence is about: the parameters themselves, their elements, or their characters.
#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Whole,
    Elements,
    Characters,
}

#[derive(Clone, Copy, PartialEq)]
enum Verb {
    Be,
    /// Holds this and nothing else.
    ConsistOf,
    Contain,
}

struct SentenceReader<'a> {
    params: &'a [Param],
    declared: Vec<Declared>,
    /// From "where N is the number of elements in a".
    alias: Option<(String, String)>,
}

/// Sets a key that no other sentence has set to something else.
fn set<T: PartialEq + Clone>(key: &mut Option<T>, value: &T) -> Option<()> {
    (*key.get_or_insert_with(|| value.clone()) == *value).then_some(())
}

impl SentenceReader<'_> {
    fn sentence(&mut self, sentence: &str) -> Option<()> {
        let sentence =
            sentence.replace(['−', '–'], "-").replace(['‘', '’'], "'").replace('≤', "<=").replace("&lt;", "<");
        let sentence = pattern!(r"[⁰¹²³⁴⁵⁶⁷⁸⁹]+").replace_all(&sentence, |power: &regex::Captures<'_>| {
            let digits = power[0].chars().filter_map(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().position(|known| known == digit));
            format!("^{}", digits.map(|digit| digit.to_string()).collect::<String>())
        });
        let sentence = pattern!(r"<sup>(\w+)</sup>").replace_all(&sentence, "^$1");
        let sentence =
            pattern!(r"^for (?:each|all|every) (?:valid )?\w, (\w+)\[\w\] ").replace(&sentence, "each element of $1 ");
        let sentence = pattern!(r"be (?:either )?0 or 1\.?$").replace(&sentence, "be between 0 and 1");
        let mut sentence = sentence.strip_suffix('.').unwrap_or(&sentence).trim();
        if let Some(found) = pattern!(r"^(.*?),? \(?where (\w+) (?:is|=) (.+?)\)?$").captures(sentence) {
            self.alias = Some((found[2].to_owned(), found[3].to_owned()));
            sentence = found.get(1)?.as_str();
        }
        if let Some(found) = pattern!(r"^([^<]+?) ?<= ?(\w+) ?<= ?(\w+) ?<= ?([^<]+)$").captures(sentence) {
            self.sentence(&format!("{} <= {} <= {}", &found[1], &found[3], &found[4]))?;
            return self.sentence(&format!("{} <= {} <= {}", &found[1], &found[2], &found[3]));
        }
        if let Some(found) = pattern!(r"^([^<]+?) ?<= ?([^<]+?) ?<= ?([^<]+)$").captures(sentence) {
            let subject = pattern!(r"^\|(\w+)\|$").replace(&found[2], "the length of $1");
            return self.sentence(&format!(
                "{} will be between {} and {}",
                pattern!(r"^(\w+)\[\w\]$").replace(&subject, "each element of $1"),
                &found[1],
                &found[3]
            ));
        }
        if let Some(found) =
            pattern!(r"^no two (elements|characters) (?:of|in) (\w+) (?:will be|are) (?:equal|the same|identical)$")
                .captures(sentence)
        {
            return self.sentence(&format!("all {} of {} will be distinct", &found[1], &found[2]));
        }
        // Subject, verb and predicate: "S | will only contain | digits", "n | is | between 1 and 9".
        let found = pattern!(r"^(.+?) (?:(?:will|must|shall) (?:each |both |all )?(only )?(be|contain|have|consist|not contain)|(is|are|contains?|has|have|consists?)) (.+)$").captures(sentence)?;
        let verb = found.get(3).or(found.get(4))?.as_str().to_lowercase();
        let (subject, predicate) =
            (&found[1], format!("{}{}", if verb.starts_with("not") { "no " } else { "" }, &found[5]));

        if let Some(found) =
            pattern!(r"^the (?:length|size|number of (?:elements|characters)) (?:of|in) (.+)$").captures(subject)
        {
            let ((part, names), span) =
                (self.subject(&found[1])?, self.span(&predicate).filter(|(_, rest)| rest.is_empty())?.0);
            return names.iter().try_for_each(|&index| self.set_length(index, part, &span));
        }
        let (part, names) = self.subject(subject)?;
        self.same_size(part, &names, &predicate).or_else(|| self.order(part, &names, &predicate)).or_else(|| {
            let says_only =
                found.get(2).is_some() || verb.starts_with("consist") || pattern!(r"\bonly\b").is_match(&predicate);
            let verb = match &*verb {
                "be" | "is" | "are" => Verb::Be,
                _ if says_only => Verb::ConsistOf,
                _ => Verb::Contain,
            };
            names.iter().try_for_each(|&index| self.content(index, part, &predicate, verb))
        })
    }

    fn subject(&self, text: &str) -> Option<(Subject, Vec<usize>)> {
        // "each character of each element of grid", "the values in a".
        let parts = pattern!(
            r"^(?:(?:each|every|all)(?: of)? )?(?:the )?(?:(characters?|chars?|letters?)|elements?|numbers?|integers?|values?|strings?) (?:of|in) (.+)$"
        );
        match parts.captures(text) {
            Some(found) => {
                let (inner, names) = self.subject(&found[2])?;
                (inner == Subject::Whole || found.get(1).is_some())
                    .then_some((if found.get(1).is_some() { Subject::Characters } else { Subject::Elements }, names))
            }
            None => {
                let list = pattern!(r"^(?:each of|both|all of) ").replace(text, "");
                let names = pattern!(r",? and (?:in |of )?|, ?")
                    .split(&list)
                    .map(|name| self.params.iter().position(|param| param.name == name));
                Some((Subject::Whole, names.collect::<Option<_>>()?))
            }
        }
    }

    fn same_size(&mut self, part: Subject, names: &[usize], predicate: &str) -> Option<()> {
        // "the same length", "an equal number of elements as a", "as many characters as there are elements in a".
        let found = pattern!(r"^(?:of )?(?:exactly )?(?:the same|equal|an equal) (?:number of (?:elements|characters)|lengths?|size)(?: as (?:there are (?:elements|characters) in )?(.+))?$|^(?:exactly )?as many (?:elements|characters) as (?:there are (?:elements|characters) in )?(.+)$").captures(predicate)?;
        let other = found.get(1).or(found.get(2)).map(|name| name.as_str());
        let is_first_row = |name: &str| pattern!(r"^element 0 of |\[0\]$|^the first element").is_match(name);
        match (part, other) {
            (Subject::Elements, other)
                if names.len() == 1
                    && other.is_none_or(|other| is_first_row(other) && other.contains(&self.params[names[0]].name)) =>
            {
                self.declared[names[0]].rectangular = true
            }
            (Subject::Elements, Some(other)) => {
                let span = Span::Exactly(self.end(&format!("len({other})"))?);
                names.iter().try_for_each(|&index| self.set_length(index, part, &span))?;
            }
            (Subject::Whole, _) => {
                let mut all = [
                    other.map_or(Some(Vec::new()), |other| {
                        self.subject(other).filter(|(part, _)| *part == Subject::Whole).map(|(_, names)| names)
                    })?,
                    names.to_vec(),
                ]
                .concat();
                all.sort_by_key(|&index| {
                    self.declared[index].length.is_none() && self.declared[index].same_length_as.is_none()
                });
                let (&model, rest) = all.split_first().filter(|(_, rest)| !rest.is_empty())?;
                rest.iter()
                    .try_for_each(|&index| set(&mut self.declared[index].same_length_as, &self.params[model].name))?;
            }
            _ => return None,
        }
        Some(())
    }

    fn order(&mut self, part: Subject, names: &[usize], predicate: &str) -> Option<()> {
        // "pairwise distinct", "no duplicates", "no repeated characters".
        let distinct = pattern!(r"^(?:(?:pairwise |all )?(?:distinct|unique|different)(?: elements| values| characters)?|no (?:any )?(?:duplicates|(?:duplicate|repeated|equal) (?:elements|values|characters)))$").is_match(predicate);
        // "sorted in strictly increasing order", "non-decreasing".
        let sorted = pattern!(
            r"^(?:sorted )?(?:in )?(strictly )?(non-?decreasing|non-?descending|ascending|increasing)(?: order)?$"
        )
        .captures(predicate);
        (distinct || sorted.is_some()).then_some(())?;
        for &index in names {
            // Of two lists, "distinct" may mean within each or across both. Characters of a list are not its elements.
            let is_bare = part == Subject::Whole && !predicate.contains(' ');
            (!(distinct && (names.len() > 1 || is_bare))
                && (part != Subject::Characters || !self.params[index].ty.is_list))
                .then_some(())?;
            self.declared[index].sorted |= sorted.is_some();
            self.declared[index].distinct |= sorted
                .as_ref()
                .is_none_or(|found| found.get(1).is_some() || found[2].eq_ignore_ascii_case("increasing"));
        }
        Some(())
    }

    fn content(&mut self, index: usize, part: Subject, predicate: &str, verb: Verb) -> Option<()> {
        let (is_being, is_exact) = (verb == Verb::Be, verb != Verb::Contain);
        let ty = self.params[index].ty;
        match self.span(predicate) {
            Some((span, unit)) if unit.is_empty() => (is_being && ty.is_list == (part == Subject::Elements))
                .then(|| set(&mut self.declared[index].range, &span))?,
            Some((span, unit)) => {
                self.set_length(index, part, &span)?;
                let counts_elements = ty.is_list && part == Subject::Whole;
                match pattern!(r"^(?:(elements?|integers?|numbers?|strings?)|characters?)(?: long| in length)?$")
                    .captures(&unit)
                {
                    Some(found) => (found.get(1).is_some() || !counts_elements).then_some(()),
                    None => (!counts_elements).then(|| set(&mut self.declared[index].alphabet, &alphabet(&unit)?))?,
                }
            }
            // "s will contain a digit" does not rule other characters out.
            None if is_exact && (part != Subject::Whole || !is_being || ty.scalar == Scalar::Char) => {
                set(&mut self.declared[index].alphabet, &alphabet(predicate)?)
            }
            None => None,
        }
    }

    fn set_length(&mut self, index: usize, part: Subject, span: &Span) -> Option<()> {
        match part {
            Subject::Whole => set(&mut self.declared[index].length, span),
            Subject::Elements => set(&mut self.declared[index].element_length, span),
            Subject::Characters => None,
        }
    }

    /// `between A and B` or `exactly A`, and the words after it that say what is counted.
    fn span(&self, text: &str) -> Option<(Span, String)> {
        let text = pattern!(r",? \(?inclusive\)?").replace(text, "");
        let text = pattern!(r"^(?:an? (?:integer|number|real number) |of )").replace(&text, "");
        let (low, rest) = match pattern!(r"^(?:between (.+?) and |from (.+?) to )(.+)$").captures(&text) {
            Some(found) => (Some(self.end(found.get(1).or(found.get(2))?.as_str())?), found.get(3)?.as_str()),
            None => (None, text.strip_prefix("exactly ").unwrap_or(&text)),
        };
        let mut cuts =
            [rest.len()].into_iter().chain(rest.rmatch_indices(' ').map(|(at, _)| at).filter(|&at| at < 100));
        let (high, unit) = cuts.find_map(|cut| Some((self.end(&rest[..cut])?, rest[cut..].trim().to_owned())))?;
        Some((low.map_or(Span::Exactly(high.clone()), |low| Span::Between(vec![low, high])), unit))
    }

    fn end(&self, text: &str) -> Option<End> {
        let mut text = pattern!(r"^([0-9,]+) \([0-9^*]+\)$")
            .replace(text.trim(), "$1")
            .replace(['×', '·'], "*")
            .replace(" minus ", " - ")
            .replace(" plus ", " + ");
        if let Some((name, meaning)) = &self.alias {
            text = pattern!(r"\w+")
                .replace_all(
                    &text,
                    |word: &regex::Captures<'_>| {
                        if word[0] == *name { format!("({meaning})") } else { word[0].to_owned() }
                    },
                )
                .into();
        }
        let text =
            pattern!(r"(?:the )?(?:number of (?:elements|characters) (?:in|of)|length of|size of) (\w+)|\|(\w+)\|")
                .replace_all(&text, "len($1$2)");
        let text = pattern!(r"\b[, ]([0-9]{3})\b").replace_all(&text, "$1");
        let bound = Bound::parse(&text, self.params).ok()?;
        let (whole, real) = if bound.names().is_empty() {
            (bound.int(&[]), bound.real(&[]))
        } else {
            return Some(End::Formula(text.into()));
        };
        Some(if whole as f64 == real || real.abs() > 1e15 {
            i64::try_from(whole).map_or(End::Real(real), End::Int)
        } else {
            End::Real(real)
        })
    }
}

/// The alphabet that a phrase such as "a lowercase letter ('a'-'z') or '?'" lists.
fn alphabet(phrase: &str) -> Option<String> {
    // Characters in parentheses spell out the words before them.
    let phrase = pattern!(r"(?:(?:lower|upper)[- ]?case |english |latin |decimal )*(?:letters?|digits?|spaces?|periods?|dots?|zeroe?s?|ones?) \(('.*?')\)").replace_all(phrase, "$1");
    // One of: a range ('a'-'z', between '0' and '9'), a character ('#'), a string ("abc"), a class (lowercase letters),
    // or a word that adds nothing.
    let piece = pattern!(
        r#"^(?:(?:between )?'([0-9a-z])' ?(?:-|to|through|\.\.) ?'([0-9a-z])'|between '([0-9a-z])' and '([0-9a-z])'|'(.)'s?|"([^"-]+)"|((?:lower|upper)[- ]?case )?(?:english |latin )?(letter|digit|space)s?\b|(?:an?|or|and|either|one|of|the|following|characters?|only|from|set|inclusive|english|alphabet)\b|[ ,:(){}])"#
    );
    let (mut rest, mut spelled) = (&*phrase, String::new());
    while !rest.is_empty() {
        let found = piece.captures(rest)?;
        let text = |index: usize| found.get(index).map(|part| part.as_str());
        spelled += &match (
            text(1).or(text(3)).zip(text(2).or(text(4))),
            text(5).or(text(6)),
            text(8).map(str::to_lowercase).as_deref(),
        ) {
            (Some((first, last)), ..) => Some(format!("{first}-{last}"))
                .filter(|range| crate::problem::constraints::alphabet(range).is_ok_and(|all| !all.contains(&b'-')))?,
            // "the letters 'a', 'b'" names only those.
            (_, _, Some(_))
                if rest[found[0].len()..].trim_start_matches([' ', ':']).starts_with(['\'', '"'])
                    || rest[found[0].len()..].starts_with(" between")
                    || rest[found[0].len()..].starts_with(" from '") =>
            {
                String::new()
            }
            (_, Some("-"), _) => "\0".into(),
            (_, Some(single), _) => single.into(),
            (_, _, Some("digit")) => "0-9".into(),
            (_, _, Some("space")) => " ".into(),
            (_, _, Some(_)) => {
                text(7).map_or("a-zA-Z", |case| if case.to_lowercase().starts_with('l') { "a-z" } else { "A-Z" }).into()
            }
            _ => String::new(),
        };
        rest = &rest[found[0].len()..];
    }
    // At the end, a dash cannot be taken for a range.
    let dash = if spelled.contains('\0') { "-" } else { "" };
    Some(spelled.replace('\0', "") + dash).filter(|spelled| !spelled.is_empty())
}
