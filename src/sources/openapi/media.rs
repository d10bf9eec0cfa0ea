//! What a media type says about its content.

use mime::Mime;

pub const JSON: &str = "application/json";
pub const BYTES: &str = "application/octet-stream";
const MAX_NAME_BYTES: usize = 256;

/// Subtypes and suffixes that mean text outside `text/*`.
const TEXT_FORMATS: [&str; 17] = [
    "json",
    "ndjson",
    "jsonl",
    "jsonlines",
    "json-seq",
    "xml",
    "yaml",
    "yml",
    "toml",
    "csv",
    "sql",
    "graphql",
    "javascript",
    "jwt",
    "sdp",
    "pem-file",
    "www-form-urlencoded",
];

/// Reads a media type from a description.
pub fn parse(name: &str) -> Option<Mime> {
    let name = name.trim();
    // The parser takes no space before a parameter, and HTTP does.
    (name.len() <= MAX_NAME_BYTES).then(|| name.replace(" ;", ";").parse().ok()).flatten()
}

/// The `json` of `application/json`, `application/x-json` and `application/problem+json`.
fn format(media_type: &Mime) -> &str {
    media_type.suffix().unwrap_or(media_type.subtype()).as_str().trim_start_matches("x-")
}

pub fn is_json(media_type: &Mime) -> bool {
    format(media_type) == "json" || format(media_type).starts_with("amz-json")
}

pub fn is_form(media_type: &Mime) -> bool {
    media_type.subtype() == mime::WWW_FORM_URLENCODED
}

pub fn is_text(media_type: &Mime) -> bool {
    media_type.type_() == mime::TEXT || is_json(media_type) || TEXT_FORMATS.contains(&format(media_type))
}

pub fn is_range(media_type: &Mime) -> bool {
    media_type.essence_str().contains('*')
}
