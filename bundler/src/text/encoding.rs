//! Decodes bytes to text and encodes text to bytes, handling byte order marks and line ends.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Decodes bytes in the encoding that their byte order mark names, or else as UTF-8, and converts line ends to LF.
/// Returns `None` if the bytes are malformed.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, is_malformed) = UTF_8.decode(bytes);
    (!is_malformed).then(|| with_line_feeds(&text))
}

/// Decodes bytes as [`decode`] does, but replaces each malformed sequence with U+FFFD.
pub fn decode_lossily(bytes: &[u8]) -> String {
    with_line_feeds(&UTF_8.decode(bytes).0)
}

fn with_line_feeds(text: &str) -> String {
    text.replace(if text.contains('\n') { "\r\n" } else { "\r" }, "\n")
}

/// Converts the line ends of a source file of unknown encoding to LF, and leaves its other bytes alone. A byte order
/// mark is removed, and a file that it marks as UTF-16 is transcoded to UTF-8.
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

/// Encodes text without a byte order mark. UTF-16 is encoded here because encoding_rs can only decode it.
pub fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    if encoding == UTF_16LE {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if encoding == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        encoding.encode(text).0.into_owned()
    }
}
