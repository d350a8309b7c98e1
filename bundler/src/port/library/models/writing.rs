// Models of stdout, files and other writers. `build/format.rs` builds `write!` itself.

fn stdout() -> Stdout { blank() }
fn stderr() -> Stderr { blank() }
fn write(name: P, contents: C) -> Result<(), IoError> {
    let bytes: &[u8] = contents.as_ref();
    File::create(name)?.write_all(bytes)
}

impl BufWriter {
    fn new(_: W) -> Self { open_writer() }
    fn with_capacity(_: usize, _: W) -> Self { open_writer() }
}

impl File {
    fn create(path: &Path) -> Result<Self, IoError> { Self::create(&path.name) }
    fn create(name: P) -> Result<Self, IoError> where P: Text { Ok(open_to_write(&format!("{name}"))) }
    fn flush(&mut self) -> Result<(), IoError> { Ok(self.flush_file()) }
    /// Stands for both `BufWriter::new` and `BufReader::new` on a file, since a C++ file stream is buffered already.
    fn new(file: File) -> Self where Self: Buffer { file }
    fn with_capacity(_: usize, file: File) -> Self { Self::new(file) }
}

impl Stderr {
    fn new(_: W) -> Self { blank() }
    fn flush(&mut self) -> Result<(), IoError> { Ok(()) }
}

impl<W: Ostream> W {
    fn lock(&self) -> W { blank() }
    fn flush(&mut self) -> Result<(), IoError> { Ok(flush_output()) }
    fn write_all(&mut self, bytes: &[u8]) -> Result<(), IoError> { write!(self, "{}", text_of(bytes)) }
    fn write(&mut self, bytes: &[u8]) -> Result<usize, IoError> {
        self.write_all(bytes);
        Ok(bytes.len())
    }
}

impl Vec<u8> {
    fn write_all(&mut self, bytes: &[u8]) -> Result<(), IoError> { Ok(self.extend_from_slice(bytes)) }
    fn flush(&mut self) -> Result<(), IoError> { Ok(()) }
    fn write(&mut self, bytes: &[u8]) -> Result<usize, IoError> {
        self.extend_from_slice(bytes);
        Ok(bytes.len())
    }
}

/// A `BufWriter` around a writer that is not a C++ stream, such as a `Vec<u8>` or a user's type.
struct Buffered<W> { inner: W, pending: Vec<u8>, size: usize }

impl Buffered<W> {
    fn new(inner: W) -> Self { Self::with_capacity(8192, inner) }
    fn with_capacity(size: usize, inner: W) -> Self { Buffered { inner, pending: blank(), size } }
    fn pass_on(&mut self) {
        if !self.pending.is_empty() { self.inner.write_all(&self.pending); }
        self.pending.clear();
    }
    fn write_all(&mut self, bytes: &[u8]) -> Result<(), IoError> {
        if self.pending.len() + bytes.len() > self.size { self.pass_on() }
        if bytes.len() >= self.size { self.inner.write_all(bytes) } else { self.pending.write_all(bytes) }
    }
    fn write(&mut self, bytes: &[u8]) -> Result<usize, IoError> {
        self.write_all(bytes)?;
        Ok(bytes.len())
    }
    fn flush(&mut self) -> Result<(), IoError> {
        self.pass_on();
        self.inner.flush()
    }
    fn destruct(&mut self) { self.pass_on() }
}

impl DynWrite {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, IoError> {
        for writer in implementors(self) { return writer.write(bytes); }
    }
    fn write_all(&mut self, bytes: &[u8]) -> Result<(), IoError> {
        for writer in implementors(self) { return writer.write_all(bytes); }
    }
    fn flush(&mut self) -> Result<(), IoError> { for writer in implementors(self) { return writer.flush(); } }
}

impl DynText {
    fn write_str(&mut self, text: &str) -> Result<(), Infallible> {
        for writer in implementors(self) { return writer.write_str(text); }
    }
}

impl Error {
    fn new(_: K, _: M) -> Self { blank() }
    fn other(_: M) -> Self { blank() }
}

impl<W: write> W {
    fn by_ref(&mut self) -> &mut W { self }
    fn write_fmt(&mut self, text: Arguments) -> Result<(), IoError> { write!(self, "{text}") }
    fn write_all(&mut self, mut bytes: &[u8]) -> Result<(), IoError> {
        while !bytes.is_empty() {
            let count = self.write(bytes)?;
            if count == 0 { return Err(blank()); }
            bytes = &bytes[count..];
        }
        Ok(())
    }
}

impl String {
    fn write_str(&mut self, text: &str) -> Result<(), Infallible> { write!(self, "{text}") }
    fn pad(&mut self, text: &str) -> Result<(), Infallible> where Self: PassesOptions { write!(self, "{text}") }
}

impl<W: write_str> W {
    fn write_char(&mut self, c: char) -> Result<(), Infallible> { write!(self, "{c}") }
    fn write_fmt(&mut self, text: Arguments) -> Result<(), Infallible> { write!(self, "{text}") }
}

/// The result of `format_args!`, held as text that is already formatted.
#[derive(Copy)]
struct Arguments { text: String }

fn format(arguments: Arguments) -> String { arguments.text }
