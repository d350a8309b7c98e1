//! Writes bytes as C++ literals.

pub fn of_byte(byte: u8) -> String {
    format!("'{}'", escaped(byte, b'\''))
}

pub fn of_text(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                // Escape the second of two question marks, since `??` may start a trigraph.
                '?' if text.ends_with('?') => text += "\\?",
                _ if character.is_alphanumeric() => text.push(character),
                _ => text.extend(character.to_string().bytes().map(|byte| escaped(byte, b'"'))),
            }
        }
        text.extend(chunk.invalid().iter().map(|&byte| escaped(byte, b'"')));
    }
    format!("\"{text}\"")
}

fn escaped(byte: u8, mark: u8) -> String {
    match byte {
        b'\n' => "\\n".into(),
        b'\r' => "\\r".into(),
        b'\t' => "\\t".into(),
        _ if byte == mark || byte == b'\\' => format!("\\{}", byte as char),
        b' '..=b'~' => (byte as char).into(),
        // Use octal, which ends after three digits. A hexadecimal escape would swallow any digits that follow it.
        _ => format!("\\{byte:03o}"),
    }
}
