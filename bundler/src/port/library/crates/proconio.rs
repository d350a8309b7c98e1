// Models of proconio's types and functions. `desugar` expands its macros, such as `input!`, into calls of these.

struct Usize1 {}
struct Isize1 {}
struct CharsMarker {}
struct BytesMarker {}

impl Usize1 {
    pub fn read(source: &mut S) -> usize { source.one_less() }
}

impl Isize1 {
    pub fn read(source: &mut S) -> isize { source.one_less() }
}

impl CharsMarker {
    pub fn read(source: &mut S) -> Vec<char> { source.word_of_units() }
}

impl BytesMarker {
    pub fn read(source: &mut S) -> Vec<u8> { source.word_of_units() }
}

impl T {
    pub fn read(source: &mut S) -> T { source.parsed_word() }
}

impl<S: parsed_word> S {
    fn one_less(&mut self) -> T where S: Istream {
        let mut word: T = blank();
        self.read_word(&mut word);
        word -= 1;
        word
    }
    fn one_less(&mut self) -> T {
        let number: T = self.parsed_word();
        number - 1
    }
    pub fn is_empty(&mut self) -> bool { !self.has_word() }
    pub fn next_token(&mut self) -> Option<&str> { if self.has_word() { Some(self.kept_word()) } else { None } }
    pub fn next_token_unwrap(&mut self) -> &str { self.kept_word() }
    fn kept_word(&mut self) -> &str {
        let word: String = self.parsed_word();
        leaked(word)
    }
}

pub fn is_stdin_empty() -> bool {
    let mut source: InputWords = blank();
    !source.has_word()
}

/// Reads one line at a time, as proconio's does, so the unread rest of the current line is lost when the source is
/// dropped.
struct LineSource<R> { reader: R, line: Line }

impl LineSource<R> {
    pub fn new(reader: R) -> Self { LineSource { reader, line: blank() } }
    fn from(text: &str) -> LineSource<&[u8]> { LineSource { reader: text.as_bytes(), line: blank() } }
    fn has_word(&mut self) -> bool {
        while !self.line.has_word() {
            let mut text = String::new();
            if self.reader.read_line(&mut text).unwrap() == 0 { return false; }
            self.line = Line { text, used: 0 };
        }
        true
    }
    fn parsed_word(&mut self) -> T {
        self.has_word();
        self.line.parsed_word()
    }
    fn word_of_units(&mut self) -> Vec<T> {
        self.has_word();
        self.line.word_of_units()
    }
}

/// A buffer of words. It holds the current line of a `LineSource`, and also stands for `OnceSource`, with the whole
/// input as one line.
struct Line { text: String, used: usize }

impl Line {
    pub fn new(mut reader: R) -> Self {
        let mut text = String::new();
        reader.read_to_string(&mut text);
        Line { text, used: 0 }
    }
    fn from(text: &str) -> Self { Line { text: text.to_owned(), used: 0 } }
    fn has_word(&self) -> bool {
        let mut rest = &self.text[self.used..];
        has_token(&mut rest)
    }
    fn word(&mut self) -> &str { word_at(&self.text, &mut self.used) }
    fn parsed_word(&mut self) -> T { T::from_str(self.word()).unwrap() }
    fn word_of_units(&mut self) -> Vec<T> { Vec::<T>::from_iter(Units::<T>::over(self.word())) }
}
