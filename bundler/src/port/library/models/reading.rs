// Models of stdin, files and other readers.
//
// A type with the bound `Istream` is a C++ `istream`. Any other reader provides `read`, and also `fill_buf` and
// `consume` if it is buffered.

fn stdin() -> Stdin { blank() }
fn read_to_string(mut reader: R) -> Result<String, IoError> where R: read_to_end {
    let mut text = String::new();
    reader.read_to_string(&mut text)?;
    Ok(text)
}
fn read_to_string(name: P) -> Result<String, IoError> { read_to_string(File::open(name)?) }
fn read(name: P) -> Result<Vec<u8>, IoError> {
    let mut bytes: Vec<u8> = blank();
    File::open(name)?.read_to_end(&mut bytes);
    Ok(bytes)
}

impl Stdin {
    fn new(_: R) -> Self { blank() }
    fn with_capacity(_: usize, _: R) -> Self { blank() }
    fn lock(&self) -> Self { blank() }
    fn read(&mut self, byte: &mut [u8; N]) -> Result<usize, IoError> where N: One {
        if !self.has_input() { return Ok(0); }
        byte[0] = self.read_byte();
        Ok(1)
    }
    /// Reads whatever bytes have arrived on stdin. `cin` is bypassed, since it would block until the buffer is full.
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, IoError> { Ok(read_some(buffer)) }
    fn fill_buf(&mut self) -> Result<&[u8], IoError> { Ok(unread_input()) }
    fn consume(&mut self, count: usize) { skip_input(count) }
}

struct Path { name: String }

impl Path {
    fn new(name: P) -> &Path where P: Text { leaked(Path { name: format!("{name}") }) }
    fn exists(&self) -> bool { file_exists(&self.name) }
}

impl File {
    fn open(path: &Path) -> Result<Self, IoError> { Self::open(&path.name) }
    fn open(name: P) -> Result<Self, IoError> where P: Text {
        let file = open_to_read(&format!("{name}"));
        if file.is_open() { Ok(file) } else { Err(blank()) }
    }
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, IoError> { Ok(self.read_block(buffer)) }
}

impl<S: Istream> S {
    fn read_to_string(&mut self, text: &mut String) -> Result<usize, IoError> where Self: Unicode {
        Ok(self.append_input(text))
    }
    fn read_to_end(&mut self, bytes: &mut Vec<u8>) -> Result<usize, IoError> { Ok(self.append_input(bytes)) }
    fn read_exact(&mut self, buffer: &mut [u8]) -> Result<(), IoError> {
        if self.read_block(buffer) == buffer.len() { Ok(()) } else { Err(blank()) }
    }
    fn read_line(&mut self, line: &mut String) -> Result<usize, IoError> where Self: Unicode {
        let text = self.read_through(b'\n');
        line.push_str(&text);
        Ok(text.len())
    }
    fn read_until(&mut self, end: u8, bytes: &mut Vec<u8>) -> Result<usize, IoError> {
        let text = self.read_through(end);
        bytes.extend_from_slice(text.as_bytes());
        Ok(text.len())
    }
    fn next_line(&mut self) -> Option<String> {
        let mut line = String::new();
        if self.read_bare_line(&mut line) { Some(line) } else { None }
    }
    fn next_byte(&mut self) -> Option<u8> { if self.has_input() { Some(self.read_byte()) } else { None } }
}

/// These methods read one word and parse it. They do not handle a word that does not parse: Rust panics there, and the
/// translation need not reproduce a panic.
impl<S: Istream> S {
    fn parsed_word(&mut self) -> T where T: Extractable {
        let mut word: T = blank();
        self.read_word(&mut word);
        word
    }
    fn parsed_word(&mut self) -> T where T: Float { self.read_float() }
    fn parsed_word(&mut self) -> T where T: Integer + Byte {
        let number: i32 = self.parsed_word();
        number as T
    }
    fn parsed_word(&mut self) -> T {
        let word: String = self.parsed_word();
        T::from_str(&word).unwrap()
    }
    fn word_of_units(&mut self) -> Vec<T> {
        let mut word: Vec<T> = blank();
        self.read_word(&mut word);
        word
    }
}

impl &[u8] {
    fn new(bytes: &[u8]) -> Self { bytes }
    fn fill_buf(&mut self) -> Result<&[u8], IoError> { Ok(*self) }
    fn consume(&mut self, count: usize) { *self = &(*self)[count..] }
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, IoError> { self.read_buffered(buffer) }
}

struct BufReader<R> { inner: R, buffer: Vec<u8>, start: usize, end: usize }

impl BufReader<R> {
    fn new(inner: R) -> Self { Self::with_capacity(8192, inner) }
    fn with_capacity(size: usize, inner: R) -> Self {
        BufReader { inner, buffer: filled_vector(0u8, size), start: 0, end: 0 }
    }
    fn fill_buf(&mut self) -> Result<&[u8], IoError> {
        if self.start == self.end {
            self.end = self.inner.read(&mut self.buffer)?;
            self.start = 0;
        }
        Ok(&self.buffer[self.start..self.end])
    }
    fn consume(&mut self, count: usize) { self.start = self.end.min(self.start + count) }
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, IoError> {
        let is_large = self.start == self.end && buffer.len() >= self.buffer.len();
        if is_large { self.inner.read(buffer) } else { self.read_buffered(buffer) }
    }
}

impl DynRead {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, IoError> {
        for reader in implementors(self) { return reader.read(buffer); }
    }
    fn read_exact(&mut self, buffer: &mut [u8]) -> Result<(), IoError> {
        for reader in implementors(self) { return reader.read_exact(buffer); }
    }
    fn read_to_end(&mut self, bytes: &mut Vec<u8>) -> Result<usize, IoError> {
        for reader in implementors(self) { return reader.read_to_end(bytes); }
    }
    fn read_to_string(&mut self, text: &mut String) -> Result<usize, IoError> {
        for reader in implementors(self) { return reader.read_to_string(text); }
    }
    fn read_line(&mut self, line: &mut String) -> Result<usize, IoError> {
        for reader in implementors(self) { return reader.read_line(line); }
    }
    fn read_until(&mut self, end: u8, bytes: &mut Vec<u8>) -> Result<usize, IoError> {
        for reader in implementors(self) { return reader.read_until(end, bytes); }
    }
    fn fill_buf(&mut self) -> Result<&[u8], IoError> { for reader in implementors(self) { return reader.fill_buf(); } }
    fn consume(&mut self, count: usize) { for reader in implementors(self) { reader.consume(count) } }
    fn next_line(&mut self) -> Option<String> { for reader in implementors(self) { return reader.next_line(); } }
    fn next_byte(&mut self) -> Option<u8> { for reader in implementors(self) { return reader.next_byte(); } }
}

impl<R: fill_buf> R {
    fn read_buffered(&mut self, buffer: &mut [u8]) -> Result<usize, IoError> {
        let ready = self.fill_buf()?;
        let count = ready.len().min(buffer.len());
        buffer[..count].copy_from_slice(&ready[..count]);
        self.consume(count);
        Ok(count)
    }
    fn read_until(&mut self, end: u8, bytes: &mut Vec<u8>) -> Result<usize, IoError> {
        let before = bytes.len();
        loop {
            let ready = self.fill_buf()?;
            let mut count = 0;
            while count < ready.len() && ready[count] != end { count += 1 }
            let is_done = count < ready.len() || ready.is_empty();
            count = ready.len().min(count + 1);
            bytes.extend_from_slice(&ready[..count]);
            self.consume(count);
            if is_done { return Ok(bytes.len() - before); }
        }
    }
    fn read_line(&mut self, line: &mut String) -> Result<usize, IoError> where Self: Unicode {
        let mut bytes: Vec<u8> = blank();
        self.read_until(b'\n', &mut bytes)?;
        line.push_str(text_of(&bytes));
        Ok(bytes.len())
    }
    fn next_line(&mut self) -> Option<String> {
        let mut line = String::new();
        if self.read_line(&mut line).unwrap() == 0 { return None; }
        let mut rest = line.as_str();
        Some(next_line(&mut rest).to_owned())
    }
}

impl<R: Reader> R {
    fn by_ref(&mut self) -> &mut R { self }
    fn lines(self) -> InputLines<R> { InputLines { reader: self } }
    fn bytes(self) -> InputBytes<R> { InputBytes { reader: self } }
    fn split(self, end: u8) -> InputParts<R> { InputParts { reader: self, end } }
}

impl<R: read> R {
    fn next_byte(&mut self) -> Option<u8> {
        let mut byte: Vec<u8> = filled_vector(0u8, 1);
        if self.read(&mut byte).unwrap() == 0 { None } else { Some(byte[0]) }
    }
    fn read_exact(&mut self, buffer: &mut [u8]) -> Result<(), IoError> {
        let mut done = 0;
        while done < buffer.len() {
            let count = self.read(&mut buffer[done..])?;
            if count == 0 { return Err(blank()); }
            done += count;
        }
        Ok(())
    }
    fn read_to_end(&mut self, bytes: &mut Vec<u8>) -> Result<usize, IoError> {
        let (before, mut buffer): (usize, Vec<u8>) = (bytes.len(), filled_vector(0u8, 8192));
        loop {
            let count = self.read(&mut buffer)?;
            if count == 0 { return Ok(bytes.len() - before); }
            bytes.extend_from_slice(&buffer[..count]);
        }
    }
    fn read_to_string(&mut self, text: &mut String) -> Result<usize, IoError> where Self: Unicode {
        let mut bytes: Vec<u8> = blank();
        self.read_to_end(&mut bytes)?;
        text.push_str(text_of(&bytes));
        Ok(bytes.len())
    }
}

struct InputLines<R> { reader: R }

impl InputLines<R> {
    fn next(&mut self) -> Option<Result<String, IoError>> { Some(Ok(self.reader.next_line()?)) }
}

struct InputBytes<R> { reader: R }

impl InputBytes<R> {
    fn next(&mut self) -> Option<Result<u8, IoError>> { Some(Ok(self.reader.next_byte()?)) }
}

struct InputParts<R> { reader: R, end: u8 }

impl InputParts<R> {
    fn next(&mut self) -> Option<Result<Vec<u8>, IoError>> {
        let mut part: Vec<u8> = blank();
        if self.reader.read_until(self.end, &mut part).unwrap() == 0 { return None; }
        if part[part.len() - 1] == self.end { part.drop_back() }
        Some(Ok(part))
    }
}
