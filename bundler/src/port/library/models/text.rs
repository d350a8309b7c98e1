// Models of `str` and `String`, their search patterns and their iterators. The internal search helpers return
// `usize::MAX` if they find nothing.

impl String {
    fn new() -> Self { blank() }
    fn with_capacity(_: usize) -> Self { blank() }
    fn reserve(&mut self, _: usize) {}
    fn shrink_to_fit(&mut self) {}
    fn as_mut_str(&mut self) -> &mut str { self }
    fn into_owned(self) -> Self { self }
    fn into_boxed_str(self) -> Box<str> { reinterpret(self) }
    fn leak(self) -> &mut str { leaked(self) }
    fn push(&mut self, c: char) { write!(self, "{c}"); }
    fn push_str(&mut self, text: &str) { write!(self, "{text}"); }
    fn add_assign(&mut self, text: &str) { self.push_str(text) }
    fn add(mut self, text: &str) -> Self {
        self.push_str(text);
        self
    }
    fn truncate(&mut self, size: usize) {
        if size < self.len() { self.shorten(size) }
    }
    fn pop(&mut self) -> Option<char> {
        let last = self.chars().next_back()?;
        self.shorten(self.len() - last.len_utf8());
        Some(last)
    }
    fn remove(&mut self, index: usize) -> char {
        let removed = self[index..].chars().next().unwrap();
        self.replace_between(index, index + removed.len_utf8(), "");
        removed
    }
    fn split_off(&mut self, start: usize) -> Self {
        let rest = self[start..].to_owned();
        self.shorten(start);
        rest
    }
    fn replace_range(&mut self, range: R, text: &str) {
        self.replace_between(range.first_index(), range.end_index(self.len()), text)
    }
    fn drain(&mut self, range: R) -> Owned<Vec<char>> {
        let (start, end) = (range.first_index(), range.end_index(self.len()));
        let removed: Vec<char> = self[start..end].chars().collect();
        self.replace_between(start, end, "");
        removed.into_iter()
    }
    fn retain(&mut self, keeps: F) {
        let mut kept = String::new();
        for c in self.chars() {
            if keeps(c) { kept.push(c) }
        }
        *self = kept;
    }
    fn from_utf8(bytes: Vec<u8>) -> Result<String, Error> { Ok(from_utf8(&bytes)?.to_owned()) }
    fn from_utf8_unchecked(bytes: Vec<u8>) -> String where Self: Unicode { text_of(&bytes).to_owned() }
    fn from_str(text: &str) -> Result<String, Infallible> { Ok(text.to_owned()) }
}

impl Box<str> {
    fn into_string(self) -> String { reinterpret(self) }
}

fn from_utf8(bytes: &[u8]) -> Result<&str, Error> { if is_utf8(bytes) { Ok(text_of(bytes)) } else { Err(Error) } }
fn from_utf8_unchecked(bytes: &[u8]) -> &str where (): Unicode { text_of(bytes) }

impl bool {
    fn from_str(text: &str) -> Result<bool, Error> {
        if text == "true" || text == "false" { Ok(text == "true") } else { Err(Error) }
    }
}

impl char {
    fn from_str(text: &str) -> Result<char, Error> {
        let mut chars = text.chars();
        let first = chars.next().ok_or(Error)?;
        if chars.rest.is_empty() { Ok(first) } else { Err(Error) }
    }
}

impl str {
    fn len(&self) -> usize { length(self) }
    fn is_empty(&self) -> bool { length(self) == 0 }
    fn as_str(&self) -> &str { self }
    fn to_owned(&self) -> String { format!("{self}") }
    fn parse(&self) -> Result<T, E> { T::from_str(self) }
    fn from_utf8(bytes: &[u8]) -> Result<&str, Error> { from_utf8(bytes) }
    fn split_at(&self, middle: usize) -> (&str, &str) { (&self[..middle], &self[middle..]) }
    fn index(&'a self, range: R) -> &'a str { &self[range.first_index()..range.end_index(self.len())] }
    fn get(&self, range: R) -> Option<&str> {
        let (start, end) = (range.first_index(), range.end_index(self.len()));
        let is_inside = range.ends_within(self.len()) && start <= end;
        if is_inside && self.can_be_cut(start) && self.can_be_cut(end) { Some(&self[start..end]) } else { None }
    }
    fn can_be_cut(&self, _: usize) -> bool where Self: Ascii { true }
    fn can_be_cut(&self, at: usize) -> bool { self.is_char_boundary(at) }
    fn contains(&self, mut pattern: P) -> bool { pattern.find_in(self) != usize::MAX }
    fn find(&self, mut pattern: P) -> Option<usize> { place_found(pattern.find_in(self)) }
    fn rfind(&self, mut pattern: P) -> Option<usize> { place_found(pattern.find_last_in(self)) }
    fn starts_with(&self, mut pattern: P) -> bool { pattern.find_in(self.first_chars(1)) == 0 }
    fn ends_with(&self, pattern: P) -> bool { self.strip_suffix(pattern).is_some() }
    fn strip_prefix(&self, pattern: P) -> Option<&str> where P: Text {
        if self.starts_with(&pattern) { Some(&self[pattern.size_at(self, 0)..]) } else { None }
    }
    fn strip_suffix(&self, pattern: P) -> Option<&str> where P: Text {
        if self.ends_with(&pattern) { Some(&self[..self.len() - pattern.size_at(self, 0)]) } else { None }
    }
    fn strip_prefix(&self, mut pattern: P) -> Option<&str> {
        let mut rest = self;
        if !rest.is_empty() && pattern.accepts(next_char(&mut rest)) { Some(rest) } else { None }
    }
    fn strip_suffix(&self, mut pattern: P) -> Option<&str> {
        let mut rest = self;
        if !rest.is_empty() && pattern.accepts(last_char(&mut rest)) { Some(rest) } else { None }
    }
    fn split_once(&self, mut pattern: P) -> Option<(&str, &str)> {
        let at = place_found(pattern.find_in(self))?;
        Some((&self[..at], &self[at + pattern.size_at(self, at)..]))
    }
    fn rsplit_once(&self, mut pattern: P) -> Option<(&str, &str)> {
        let at = place_found(pattern.find_last_in(self))?;
        Some((&self[..at], &self[at + pattern.size_at(self, at)..]))
    }
    fn replace(&self, mut pattern: P, new: &str) -> String {
        self.replaced_chars(&mut |c: char| -> bool { pattern.accepts(c) }, new)
    }
    fn trim_start_matches(&self, mut pattern: P) -> &str {
        self.without_leading(&mut |c: char| -> bool { pattern.accepts(c) })
    }
    fn trim_end_matches(&self, mut pattern: P) -> &str {
        self.without_trailing(&mut |c: char| -> bool { pattern.accepts(c) })
    }
    fn trim_matches(&self, pattern: P) -> &str where P: Text {
        self.trim_start_matches(&pattern).trim_end_matches(&pattern)
    }
    fn trim_matches(&self, mut pattern: P) -> &str {
        let rest = self.trim_start_matches(&mut pattern);
        if rest.is_empty() { return rest; }
        // The character at which trimming the start stopped is not tested again, since the pattern may be a closure
        // with effects.
        let first = rest.char_size(0);
        &rest[..first + rest[first..].trim_end_matches(&mut pattern).len()]
    }

    fn chars(&self) -> Units<char> { Units { rest: self } }
    fn bytes(&self) -> Units<u8> { Units { rest: self } }
    fn char_indices(&self) -> CharIndices { CharIndices { chars: self.chars(), offset: 0 } }
    fn lines(&self) -> Lines { Lines { rest: self } }
    fn split_whitespace(&self) -> Words { Words { rest: self } }
    fn split_ascii_whitespace(&self) -> Tokens { Tokens { rest: self } }
    fn split(&self, pattern: P) -> Split<P> {
        Split { rest: Some(self), pattern, is_front_fresh: true, is_back_fresh: true }
    }
    fn rsplit(&self, pattern: P) -> Rev<Split<P>> { self.split(pattern).rev() }
    fn splitn(&self, left: usize, pattern: P) -> SplitN<Split<P>> { SplitN { pieces: self.split(pattern), left } }
    fn rsplitn(&self, left: usize, pattern: P) -> SplitN<Rev<Split<P>>> {
        SplitN { pieces: self.rsplit(pattern), left }
    }
    fn split_terminator(&self, pattern: P) -> SplitTerminator<P> { SplitTerminator { pieces: self.split(pattern) } }
    fn split_inclusive(&self, pattern: P) -> SplitInclusive<P> { SplitInclusive { pieces: self.split(pattern) } }
    fn match_indices(&self, pattern: P) -> MatchIndices<P> { MatchIndices { text: self, pattern, from: 0 } }
    fn matches(&self, pattern: P) -> Values<MatchIndices<P>> { Values { iter: self.match_indices(pattern) } }
}

fn place_found(at: usize) -> Option<usize> { if at != usize::MAX { Some(at) } else { None } }

impl char {
    fn size_at(&self, _: &str, _: usize) -> usize { self.len_utf8() }
}

impl str {
    fn size_at(&self, _: &str, _: usize) -> usize { self.len() }
    fn is_empty_text(&self) -> bool { self.is_empty() }
}

impl<P: Text> P {
    fn find_in(&self, text: &str) -> usize { text.find_text(self) }
    fn find_last_in(&self, text: &str) -> usize { text.find_last_text(self) }
}

impl<P: Function> P {
    fn accepts(&mut self, c: char) -> bool { (*self)(c) }
}

impl [char] {
    fn accepts(&self, c: char) -> bool { self.contains(&c) }
}

impl<P: accepts> P {
    fn find_in(&mut self, text: &str) -> usize { text.find_char(&mut |c: char| -> bool { self.accepts(c) }) }
    fn find_last_in(&mut self, text: &str) -> usize { text.find_last_char(&mut |c: char| -> bool { self.accepts(c) }) }
    fn size_at(&self, text: &str, at: usize) -> usize { text.char_size(at) }
    fn is_empty_text(&self) -> bool { false }
}

impl char {
    fn is_empty_text(&self) -> bool { false }
}

/// Iterates over the bytes or the characters of a string, as `T` is `u8` or `char`.
struct Units<T> { rest: &str }

impl Units<T> {
    fn over(text: &str) -> Self { Units { rest: text } }
}

impl<T: Narrow> Units<T> {
    fn len(&self) -> usize { self.rest.len() }
    fn span(&self) -> (usize, usize) { (0, self.rest.len()) }
    fn at(&mut self, index: usize) -> T { self.rest[index] as T }
    fn next(&mut self) -> Option<T> {
        if self.rest.is_empty() { return None; }
        let first = self.at(0);
        self.rest = &self.rest[1..];
        Some(first)
    }
    fn next_back(&mut self) -> Option<T> {
        if self.rest.is_empty() { return None; }
        let last = self.at(self.len() - 1);
        self.rest = &self.rest[..self.len() - 1];
        Some(last)
    }
    fn advance(&mut self, count: usize) -> usize {
        let taken = count.min(self.len());
        self.rest = &self.rest[taken..];
        count - taken
    }
    fn advance_back(&mut self, count: usize) -> usize {
        let taken = count.min(self.len());
        self.rest = &self.rest[..self.len() - taken];
        count - taken
    }
}

impl Units<char> {
    fn as_str(&self) -> &str { self.rest }
    fn next(&mut self) -> Option<char> { if self.rest.is_empty() { None } else { Some(next_char(&mut self.rest)) } }
    fn next_back(&mut self) -> Option<char> {
        if self.rest.is_empty() { None } else { Some(last_char(&mut self.rest)) }
    }
}

struct CharIndices { chars: Units<char>, offset: usize }

impl CharIndices {
    fn span(&self) -> (usize, usize) where Self: Ascii { self.chars.span() }
    fn at(&mut self, index: usize) -> (usize, char) where Self: Ascii { (self.offset + index, self.chars.at(index)) }
    fn next(&mut self) -> Option<(usize, char)> {
        let (i, c) = (self.offset, self.chars.next()?);
        self.offset += c.len_utf8();
        Some((i, c))
    }
    fn next_back(&mut self) -> Option<(usize, char)> {
        let c = self.chars.next_back()?;
        Some((self.offset + self.chars.rest.len(), c))
    }
}

struct Lines { rest: &str }

impl Lines {
    fn next(&mut self) -> Option<&str> { if self.rest.is_empty() { None } else { Some(next_line(&mut self.rest)) } }
    fn next_back(&mut self) -> Option<&str> {
        if self.rest.is_empty() { None } else { Some(last_line(&mut self.rest)) }
    }
}

struct Words { rest: &str }

impl Words {
    fn next(&mut self) -> Option<&str> { if has_word(&mut self.rest) { Some(next_word(&mut self.rest)) } else { None } }
    fn next_back(&mut self) -> Option<&str> {
        if has_word(&mut self.rest) { Some(last_word(&mut self.rest)) } else { None }
    }
}

struct Tokens { rest: &str }

impl Tokens {
    fn next(&mut self) -> Option<&str> {
        if has_token(&mut self.rest) { Some(next_token(&mut self.rest)) } else { None }
    }
    fn next_back(&mut self) -> Option<&str> {
        if has_token(&mut self.rest) { Some(last_token(&mut self.rest)) } else { None }
    }
}

// Input readers often `transmute` a word iterator to `'static`, to store it beside the buffer that it borrows. In C++,
// moving a short string moves its characters too, which would leave the iterator dangling. So the model iterates over a
// leaked copy.
fn transmute(words: Words) -> Words { Words { rest: leaked(words.rest.to_owned()) } }
fn transmute(words: Tokens) -> Tokens { Tokens { rest: leaked(words.rest.to_owned()) } }

/// Models `str::split`. An empty pattern matches at both ends of the string and between its characters, and the two
/// flags say whether the match at each end is still to come.
struct Split<P> { rest: Option<&str>, pattern: P, is_front_fresh: bool, is_back_fresh: bool }

impl Split<P> {
    fn next_match(&mut self, rest: &str) -> usize {
        if !self.pattern.is_empty_text() { return self.pattern.find_in(rest); }
        if replace(&mut self.is_front_fresh, false) { return 0; }
        if rest.is_empty() { usize::MAX } else { rest.char_size(0) }
    }
    fn next(&mut self) -> Option<&str> {
        let rest = self.rest?;
        let at = self.next_match(rest);
        Some(next_piece(&mut self.rest, at, self.pattern.size_at(rest, at)))
    }
    fn next_back(&mut self) -> Option<&str> {
        let mut rest = self.rest?;
        let at = if !self.pattern.is_empty_text() {
            self.pattern.find_last_in(rest)
        } else if replace(&mut self.is_back_fresh, false) {
            rest.len()
        } else if rest.is_empty() {
            usize::MAX
        } else {
            last_char(&mut rest);
            rest.len()
        };
        Some(last_piece(&mut self.rest, at, self.pattern.size_at(rest, at)))
    }
    fn remainder(&mut self) -> Option<&str> { self.rest.take() }
}

impl Rev<Split<P>> {
    fn remainder(&mut self) -> Option<&str> { self.iter.remainder() }
}

struct SplitN<I> { pieces: I, left: usize }

impl SplitN<I> {
    fn next(&mut self) -> Option<&str> {
        if self.left == 0 { return None; }
        self.left -= 1;
        if self.left == 0 { self.pieces.remainder() } else { self.pieces.next() }
    }
}

struct SplitTerminator<P> { pieces: Split<P> }

impl SplitTerminator<P> {
    fn next(&mut self) -> Option<&str> {
        let piece = self.pieces.next()?;
        if piece.is_empty() && self.pieces.rest.is_none() { None } else { Some(piece) }
    }
}

struct SplitInclusive<P> { pieces: Split<P> }

impl SplitInclusive<P> {
    fn next(&mut self) -> Option<&str> {
        let rest = self.pieces.rest?;
        let at = self.pieces.next_match(rest);
        if at == usize::MAX { return self.pieces.remainder().filter(|last: &&str| -> bool { !last.is_empty() }); }
        Some(next_piece(&mut self.pieces.rest, at + self.pieces.pattern.size_at(rest, at), 0))
    }
}

struct MatchIndices<P> { text: &str, pattern: P, from: usize }

impl MatchIndices<P> {
    fn next(&mut self) -> Option<(usize, &str)> {
        if self.from > self.text.len() { return None; }
        let start = self.from + place_found(self.pattern.find_in(&self.text[self.from..]))?;
        let end = start + self.pattern.size_at(self.text, start);
        // After an empty match, the search resumes one character later, or it would find the same match again.
        self.from = if self.pattern.is_empty_text() { end + self.text.char_size(end).max(1) } else { end };
        Some((start, &self.text[start..end]))
    }
}

/// The result of `char::to_lowercase` or `to_uppercase`. If all text is ASCII, that is the one character in `only`.
/// Otherwise it is up to three characters in `more`.
struct Recased { only: Once<char>, more: String }

impl<T: Ascii + Unit> T {
    fn to_lowercase(self) -> Recased { Recased { only: once(self.to_ascii_lowercase()), more: blank() } }
    fn to_uppercase(self) -> Recased { Recased { only: once(self.to_ascii_uppercase()), more: blank() } }
}

impl char {
    fn to_lowercase(self) -> Recased { Recased { only: blank(), more: self.lowercase() } }
    fn to_uppercase(self) -> Recased { Recased { only: blank(), more: self.uppercase() } }
}

impl Recased {
    fn len(&self) -> usize where Self: Ascii { self.only.len() }
    fn next(&mut self) -> Option<char> where Self: Ascii { self.only.next() }
    fn next_back(&mut self) -> Option<char> where Self: Ascii { self.only.next() }
    fn each(self, body: B) where Self: Ascii { for c in self.only { body(c) } }
    fn len(&self) -> usize { self.more.chars().count() }
    fn next(&mut self) -> Option<char> { if self.more.is_empty() { None } else { Some(self.more.remove(0)) } }
    fn next_back(&mut self) -> Option<char> { self.more.pop() }
    fn each(self, body: B) { for c in self.more.chars() { body(c) } }
    fn remaining_text(&self) -> String where Self: Ascii {
        match self.only.item { Some(c) => format!("{c}"), None => String::new() }
    }
    fn remaining_text(&self) -> String { clone(&self.more) }
}
