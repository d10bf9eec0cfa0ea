//! Multipart bodies, and the files that arguments carry.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use mime::Mime;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::body::Entry;
use super::invalid;
use super::style::{self, Escape};
use crate::sources::Failure;
use crate::sources::openapi::media;

pub struct File {
    pub name: Option<String>,
    pub media_type: Option<String>,
    pub bytes: Vec<u8>,
}

impl File {
    /// Reads base64, or a URL such as `data:image/png;name=logo.png;base64,iVBORw0K`.
    pub fn read(argument: &str, text: &str) -> Result<Self, Failure> {
        let (about, data) = split_data_url(text).unwrap_or(("", text));
        let mut about = about.split(';');
        let media_type = about.next().and_then(|name| name.parse::<Mime>().ok());
        let name = about.find_map(|parameter| parameter.strip_prefix("name="));
        let bytes = STANDARD_PAD_INDIFFERENT.decode(data.replace(['\r', '\n'], ""));
        Ok(Self {
            name: name.map(|name| percent_decode_str(name).decode_utf8_lossy().into_owned()),
            media_type: media_type.map(|media_type| media_type.to_string()),
            bytes: bytes.map_err(|_| invalid(argument, "a file's content must be in base64"))?,
        })
    }
}

fn split_data_url(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix("data:")?.split_once(";base64,")
}

/// The media type with its boundary, and the bytes.
pub fn encode(media_type: &str, entries: &[Entry<'_>]) -> Result<(String, Vec<u8>), Failure> {
    // Unguessable, so that no value can hold it.
    let mut parts = Parts { boundary: uuid::Uuid::new_v4().simple().to_string(), bytes: Vec::new() };
    // Servers that stream an upload want to have read the other fields first.
    let (files, others): (Vec<_>, Vec<_>) =
        entries.iter().partition(|entry| entry.field.is_some_and(|field| field.file));
    for entry in others.into_iter().chain(files).filter(|entry| !entry.value.is_null()) {
        parts.add_entry(entry)?;
    }
    let Parts { boundary, mut bytes } = parts;
    bytes.extend(format!("--{boundary}--\r\n").bytes());
    Ok((format!("{media_type}; boundary={boundary}"), bytes))
}

struct Parts {
    boundary: String,
    bytes: Vec<u8>,
}

impl Parts {
    fn add_entry(&mut self, entry: &Entry<'_>) -> Result<(), Failure> {
        let &Entry { name, value, field } = entry;
        let declared_type = field.and_then(|field| field.media_type.as_deref());
        if let Some(notation) = field.and_then(|field| field.notation) {
            style::pairs(name, value, notation, Escape::NOTHING, &mut |name, text| {
                self.add(name, None, declared_type, text.as_bytes());
            });
            return Ok(());
        }
        for item in style::each(value) {
            match item {
                // Where the description does not say which fields are files, a caller still can.
                Value::String(text) if field.map_or(split_data_url(text).is_some(), |field| field.file) => {
                    let file = File::read(entry.argument(), text)?;
                    let media_type = file.media_type.as_deref().or(declared_type).unwrap_or(media::BYTES);
                    self.add(name, Some(file.name.as_deref().unwrap_or(name)), Some(media_type), &file.bytes);
                }
                Value::Object(_) | Value::Array(_) => {
                    self.add(name, None, Some(media::JSON), item.to_string().as_bytes())
                }
                _ => self.add(name, None, declared_type, style::plain(item).as_bytes()),
            }
        }
        Ok(())
    }

    fn add(&mut self, name: &str, file_name: Option<&str>, media_type: Option<&str>, content: &[u8]) {
        let mut head =
            format!("--{}\r\nContent-Disposition: form-data; name={}", self.boundary, quoted(name));
        head.extend(file_name.map(|file_name| format!("; filename={}", quoted(file_name))));
        head.extend(media_type.map(|media_type| format!("\r\nContent-Type: {media_type}")));
        for piece in [head.as_bytes(), b"\r\n\r\n", content, b"\r\n"] {
            self.bytes.extend_from_slice(piece);
        }
    }
}

/// As browsers do it, and with no backslash that a server could take to escape the closing quote.
fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A").replace('\\', "%5C"))
}
