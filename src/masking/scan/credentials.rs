//! Credentials that are known by their shape.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::Scan;
use super::text::{Text, is_key_byte};
use crate::masking::detectors::{Form, Id, Set};

const PRIVATE_KEY: Id = Id::named("private_key");
const URL_PASSWORD: Id = Id::named("url_password");
const BEARER: Id = Id::named("bearer_token");
const BASIC: Id = Id::named("basic_credentials");
/// A key's check sees no more of it than this.
const MAX_CHECKED_BYTES: usize = 256;
const MAX_ARMOR_LABEL_BYTES: usize = 48;

/// The prefixes of the chosen API keys.
pub(super) struct Prefixes(Vec<(&'static str, Id)>);

impl Prefixes {
    pub fn new(chosen: Set) -> Self {
        Self(chosen.ids().flat_map(|id| id.detector().prefixes().map(move |prefix| (prefix, id))).collect())
    }

    fn identify(&self, rest: &[u8]) -> Option<Id> {
        let is_key = |(prefix, id): &&(&str, Id)| {
            prefix.bytes().zip(rest).all(|(expected, byte)| expected == *byte) && {
                let word = &rest[..key_end(Text(&rest[..rest.len().min(MAX_CHECKED_BYTES)]), 0)];
                matches!(id.detector().form, Form::Key { min_length, .. } if word.len() >= min_length)
                    && (id.detector().check)(word)
            }
        };
        self.0.iter().find(is_key).map(|(_, id)| *id)
    }
}

/// Without the full stop of a sentence.
fn key_end(text: Text, start: usize) -> usize {
    text.run_start(text.run_end(start, is_key_byte), |byte| byte == b'.')
}

impl Scan<'_> {
    pub(super) fn api_key(&mut self, start: usize) -> Option<usize> {
        let text = self.text;
        let id = text.starts_word(start).then(|| self.scanner.prefixes.identify(&text.0[start..]))??;
        self.found(id, start..key_end(text, start))
    }

    /// `Bearer …` and `Basic …`, where what follows is not the next word of a sentence.
    pub(super) fn scheme(&mut self, space: usize) -> Option<usize> {
        let text = self.text;
        let follows = |scheme: &[u8]| {
            space
                .checked_sub(scheme.len())
                .is_some_and(|word| text.0[word..space].eq_ignore_ascii_case(scheme))
        };
        let id =
            [(BEARER, "bearer"), (BASIC, "basic")].into_iter().find(|(_, name)| follows(name.as_bytes()))?.0;
        let start = text.run_end(space, |byte| byte == b' ');
        let length = text.run_end(start, |byte| is_key_byte(byte) || b"~+/=|:".contains(&byte)) - start;
        let value = self.source[start..start + length].trim_end_matches(['.', ':']);
        let is_credential = if id == BASIC {
            // Whole quanta only, since the value may have been cut.
            let quanta = &value[..value.len() / 4 * 4];
            let decoded = STANDARD_NO_PAD.decode(quanta.trim_end_matches('=')).unwrap_or_default();
            decoded.contains(&b':')
                && str::from_utf8(&decoded).is_ok_and(|pair| !pair.contains(char::is_control))
        } else {
            value.len() >= 20
                || value.len() >= 6 && !value.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
        };
        is_credential.then(|| self.found(id, start..start + value.len()))?
    }

    /// The password of `scheme://user:password@host`, which may itself hold an `@`.
    pub(super) fn url_password(&mut self, sign: usize) -> Option<usize> {
        let text = self.text;
        let is_part = |byte: u8| byte > b' ' && !matches!(byte, b'/' | b'"' | b'<' | b'>');
        let user = text.run_start(sign, |byte| is_part(byte) && byte != b'@');
        text.0[..user].ends_with(b"://").then_some(())?;
        let colon = user + memchr::memchr(b':', &text.0[user..sign])?;
        let authority_end = text.run_end(sign, |byte| is_part(byte) && !matches!(byte, b'?' | b','));
        let last_sign = sign + memchr::memrchr(b'@', &text.0[sign..authority_end])?;
        self.found(URL_PASSWORD, colon + 1..last_sign).map(|_| authority_end)
    }

    /// From `-----BEGIN … PRIVATE KEY` to its closing line, or to the end of the text if there is none.
    pub(super) fn private_key(&mut self, begin: usize) -> Option<usize> {
        let text = self.text;
        let label = self.source[begin..].strip_prefix("BEGIN ")?;
        let label = &label[..label.bytes().take(MAX_ARMOR_LABEL_BYTES).position(|byte| byte == b'-')?];
        label.contains("PRIVATE KEY").then_some(())?;
        let end = self.source[begin..].find("-END ").map_or(text.0.len(), |closing| {
            let is_label = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' ';
            text.run_end(text.run_end(begin + closing + 1, is_label), |byte| byte == b'-')
        });
        self.found(PRIVATE_KEY, text.run_start(begin, |byte| byte == b'-')..end)
    }
}
