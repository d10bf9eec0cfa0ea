//! Files as text, and numbers in sentences.

/// Reads UTF-8, or what a byte order mark announces. None if the bytes are neither.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    (!malformed).then(|| text.into_owned())
}

/// Such as "1 tool" or "7 tools".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
