//! Bytes to text.

/// The text in the encoding that its byte order mark names, or else in UTF-8, with LF line ends.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let line_end = if text.contains('\n') { "\r\n" } else { "\r" };
    (!is_malformed).then(|| text.replace(line_end, "\n"))
}
