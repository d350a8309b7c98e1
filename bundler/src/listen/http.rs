//! A minimal HTTP server: reads one POST of JSON within limits of size and time, and refuses requests that come from a
//! web page.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

const MAX_HEAD_BYTES: usize = 16 << 10;
const MAX_HEADERS: usize = 100;
const MAX_BODY_BYTES: usize = 16 << 20;
/// The time allowed for receiving a whole request.
const MAX_TIME: Duration = Duration::from_secs(5);
const EXTENSION_ORIGINS: [&str; 3] = ["chrome-extension://", "moz-extension://", "safari-web-extension://"];

pub const BAD_REQUEST: &str = "400 Bad Request";

pub struct HttpRefusal {
    status: &'static str,
    pub why: String,
}

impl HttpRefusal {
    pub fn new(status: &'static str, why: impl Into<String>) -> Self {
        Self { status, why: why.into() }
    }
}

impl From<io::Error> for HttpRefusal {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::TimedOut | ErrorKind::WouldBlock => {
                Self::new("408 Request Timeout", format!("it took over {} s", MAX_TIME.as_secs()))
            }
            _ => Self::new(BAD_REQUEST, "it broke off"),
        }
    }
}

/// Reads a socket under one overall deadline. A socket's own timeout restarts on each read, so it would not stop a
/// sender that trickles bytes.
struct DeadlineReader<'s> {
    stream: &'s TcpStream,
    deadline: Instant,
}

impl<'s> DeadlineReader<'s> {
    fn new(stream: &'s TcpStream) -> Self {
        Self { stream, deadline: Instant::now() + MAX_TIME }
    }
}

impl Read for DeadlineReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        if left.is_zero() {
            return Err(ErrorKind::TimedOut.into());
        }
        self.stream.set_read_timeout(Some(left))?;
        self.stream.read(buffer)
    }
}

/// Reads one POST request and returns its body. Returns `None` for a connection that sends nothing, such as one that a
/// browser opens ahead of time.
pub fn read_post(mut stream: &TcpStream) -> Result<Option<Vec<u8>>, HttpRefusal> {
    let (mut source, mut bytes, mut chunk) = (DeadlineReader::new(stream), Vec::new(), [0; 4096]);
    while bytes.len() < MAX_HEAD_BYTES {
        match source.read(&mut chunk) {
            Ok(0) | Err(_) if bytes.is_empty() => return Ok(None),
            Ok(0) => return Err(io::Error::from(ErrorKind::UnexpectedEof).into()),
            read => bytes.extend(&chunk[..read?]),
        }
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        let parsed =
            request.parse(&bytes).map_err(|error| HttpRefusal::new(BAD_REQUEST, format!("it is not HTTP: {error}")));
        let httparse::Status::Complete(head) = parsed? else { continue };
        let length = length_if_allowed(&request)?;
        if values(&request, "expect").any(|value| value == "100-continue") {
            stream.write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
        }
        let mut body = vec![0; length];
        bytes[head..].chain(source).read_exact(&mut body)?;
        return Ok(Some(body));
    }
    let why = format!("its headers are over the limit of {} KiB", MAX_HEAD_BYTES >> 10);
    Err(HttpRefusal::new("431 Request Header Fields Too Large", why))
}

/// Returns the values of the request's headers called `name`, in lower case.
fn values(request: &httparse::Request<'_, '_>, name: &str) -> impl Iterator<Item = String> {
    let named = request.headers.iter().filter(move |header| header.name.eq_ignore_ascii_case(name));
    named.map(|header| String::from_utf8_lossy(header.value).trim().to_lowercase())
}

/// Returns the length of the request's body, if the request is a JSON POST that did not come from a web page. A page
/// cannot omit its `Origin` header, and cannot send JSON without a CORS preflight, which is refused too.
fn length_if_allowed(request: &httparse::Request<'_, '_>) -> Result<usize, HttpRefusal> {
    let is_of_extension = |origin: &String| EXTENSION_ORIGINS.iter().any(|scheme| origin.starts_with(scheme));
    if let Some(origin) = values(request, "origin").find(|origin| !is_of_extension(origin)) {
        return Err(HttpRefusal::new("403 Forbidden", format!("it came from a web page, {origin:.100?}")));
    }
    if request.method != Some("POST") {
        return Err(HttpRefusal::new("405 Method Not Allowed", "it is not a POST"));
    }
    let content_type = values(request, "content-type").next().unwrap_or_default();
    if content_type.split(';').next().map(str::trim) != Some("application/json") {
        return Err(HttpRefusal::new("415 Unsupported Media Type", "its content type is not application/json"));
    }
    match values(request, "content-length").next().and_then(|length| length.parse::<u128>().ok()) {
        None => Err(HttpRefusal::new("411 Length Required", "it does not give its length")),
        Some(length) if length <= MAX_BODY_BYTES as u128 => Ok(length as usize),
        Some(_) => Err(HttpRefusal::new(
            "413 Content Too Large",
            format!("it is over the limit of {} MiB", MAX_BODY_BYTES >> 20),
        )),
    }
}

/// The connection on which to answer a request. Write errors are ignored, because the browser extension does not wait
/// for the response.
pub struct Reply(TcpStream);

impl Reply {
    pub(super) fn to(stream: TcpStream) -> Self {
        Self(stream)
    }

    pub fn done(self) {
        self.send("200 OK", "");
    }

    pub fn failed(self) {
        self.send("500 Internal Server Error", "the problem was not saved\n");
    }

    /// Sends an error response, and then drains the socket. Closing it with part of the request unread would reset the
    /// connection, and the response would be lost.
    pub(super) fn refuse(self, refusal: &HttpRefusal) {
        self.send(refusal.status, &format!("{}\n", refusal.why));
        let _ = io::copy(&mut DeadlineReader::new(&self.0), &mut io::sink());
    }

    fn send(&self, status: &str, text: &str) {
        let headers = format!("Content-Type: text/plain\r\nContent-Length: {}\r\nConnection: close", text.len());
        let _ = (&self.0).write_all(format!("HTTP/1.1 {status}\r\n{headers}\r\n\r\n{text}").as_bytes());
        let _ = self.0.shutdown(Shutdown::Write);
    }
}
