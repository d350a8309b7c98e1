//! Bytes to text, and back.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// The text in the encoding that its byte order mark names, or else in UTF-8, with LF line ends.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, is_malformed) = UTF_8.decode(bytes);
    (!is_malformed).then(|| with_line_feeds(&text))
}

/// Likewise, with U+FFFD for each stray byte.
pub fn decode_lossily(bytes: &[u8]) -> String {
    with_line_feeds(&UTF_8.decode(bytes).0)
}

fn with_line_feeds(text: &str) -> String {
    text.replace(if text.contains('\n') { "\r\n" } else { "\r" }, "\n")
}

/// For a source that may be in any encoding: its own bytes with LF line ends, unless a byte order mark names one.
pub fn with_plain_line_ends(bytes: &[u8]) -> Vec<u8> {
    let unmarked = match Encoding::for_bom(bytes) {
        Some((encoding, _)) if encoding != UTF_8 => Cow::Owned(encoding.decode(bytes).0.into_owned().into_bytes()),
        mark => Cow::Borrowed(&bytes[mark.map_or(0, |(_, length)| length)..]),
    };
    let mut plain = Vec::with_capacity(unmarked.len());
    for (index, &byte) in unmarked.iter().enumerate() {
        match byte {
            b'\r' if unmarked.get(index + 1) == Some(&b'\n') => {}
            b'\r' => plain.push(b'\n'),
            _ => plain.push(byte),
        }
    }
    plain
}

/// Without a byte order mark. encoding_rs reads UTF-16, and does not write it.
pub fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    if encoding == UTF_16LE {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if encoding == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        encoding.encode(text).0.into_owned()
    }
}
