//! Writes a JSON object into one buffer, from pieces that are mostly JSON text already.

use serde::Serialize;

/// Enough for the keys and the envelope around a payload.
const HEADROOM: usize = 512;

#[must_use]
pub struct Writer {
    buffer: Vec<u8>,
    depth: usize,
}

impl Writer {
    /// `payload` is about how many bytes of values will follow.
    pub fn object(payload: usize) -> Self {
        let mut buffer = Vec::with_capacity(payload + HEADROOM);
        buffer.push(b'{');
        Self { buffer, depth: 1 }
    }

    pub fn message(payload: usize) -> Self {
        Self::object(payload).raw("jsonrpc", r#""2.0""#)
    }

    fn separate(&mut self) {
        if !matches!(self.buffer.last(), Some(b'{' | b'[')) {
            self.buffer.push(b',');
        }
    }

    fn json(mut self, value: &(impl Serialize + ?Sized)) -> Self {
        serde_json::to_writer(&mut self.buffer, value).expect("JSON values serialize");
        self
    }

    fn push(mut self, json: &str) -> Self {
        self.buffer.extend_from_slice(json.as_bytes());
        self
    }

    fn key(mut self, key: &str) -> Self {
        self.separate();
        self.json(key).push(":")
    }

    pub fn raw(self, key: &str, json: &str) -> Self {
        self.key(key).push(json)
    }

    pub fn value(self, key: &str, value: &(impl Serialize + ?Sized)) -> Self {
        self.key(key).json(value)
    }

    pub fn optional(self, key: &str, value: Option<impl Serialize>) -> Self {
        match value {
            Some(value) => self.value(key, &value),
            None => self,
        }
    }

    pub fn text(self, key: &str, text: &str) -> Self {
        let mut writer = self.key(key);
        json_escape_simd::escape_into(text, &mut writer.buffer);
        writer
    }

    pub fn members<'k, 'v>(self, members: impl Iterator<Item = (&'k str, &'v str)>) -> Self {
        members.fold(self, |writer, (key, value)| writer.raw(key, value))
    }

    /// Adds the members of an object that this module or `serde_json` wrote.
    pub fn splice(mut self, object: &str) -> Self {
        let inside = &object[1..object.len() - 1];
        if !inside.is_empty() {
            self.separate();
        }
        self.push(inside)
    }

    pub fn array<'i>(self, key: &str, items: impl IntoIterator<Item = &'i str>) -> Self {
        let add = |mut writer: Self, item| {
            writer.separate();
            writer.push(item)
        };
        items.into_iter().fold(self.key(key).push("["), add).push("]")
    }

    /// The `content` of a tool's result that is one block of text.
    pub fn text_content(self, text: &str) -> Self {
        self.raw("content", r#"[{"type":"text""#).text("text", text).push("}]")
    }

    /// Starts a nested object, which `close` or `finish` ends.
    pub fn open(mut self, key: &str) -> Self {
        self.depth += 1;
        self.key(key).push("{")
    }

    pub fn close(mut self) -> Self {
        self.depth -= 1;
        self.push("}")
    }

    pub fn finish(self) -> String {
        String::from_utf8(self.into_bytes()).expect("every piece was text")
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        self.buffer.extend(std::iter::repeat_n(b'}', self.depth));
        self.buffer
    }
}
