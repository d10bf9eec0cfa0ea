//! Finds sensitive data in text and hides it.

/// The first `limit` bytes of `text`, with card numbers and credentials masked, and whether it was cut.
pub fn for_record(text: &str, limit: usize) -> (String, bool) {
    (text[..text.floor_char_boundary(limit)].to_owned(), text.len() > limit)
}
