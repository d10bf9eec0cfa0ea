//! What stands in for a hidden value: `[REDACTED:name]`, or `[REDACTED:name:detail]`.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use aws_lc_rs::hmac;
use memchr::memmem::Finder;

pub(super) const OPENING: &str = "[REDACTED:";
pub(super) const MAX_NAME_BYTES: usize = 40;
/// Letters only, so that a pseudonym never looks like a number. Fourteen of them hold 65 bits.
const PSEUDONYM_LETTERS: usize = 14;
/// The last four characters of a shorter value would give most of it away.
const MIN_CHARACTERS_TO_KEEP_FOUR: usize = 8;

static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(OPENING));

#[derive(Clone, Debug)]
pub enum Style {
    /// `[REDACTED:card]`
    Redact,
    /// `[REDACTED:card:1111]`. Secrets and short values keep nothing.
    LastFour,
    /// `[REDACTED:card:qhzkwmbtrxeoca]`. See [`Style::pseudonym`].
    Pseudonym(Arc<hmac::Key>),
}

impl Style {
    /// Equal values get equal pseudonyms under one key. Whoever has the key can test guesses, so keep it secret.
    pub fn pseudonym(key: &[u8]) -> Self {
        Self::Pseudonym(Arc::new(hmac::Key::new(hmac::HMAC_SHA256, key)))
    }

    pub(super) fn placeholder(&self, name: &str, value: &str) -> String {
        let detail = match self {
            Self::Redact => None,
            Self::LastFour => last_four(value),
            Self::Pseudonym(key) => Some(pseudonym(key, value)),
        };
        match detail {
            Some(detail) => [OPENING, name, ":", &detail, "]"].concat(),
            None => [OPENING, name, "]"].concat(),
        }
    }
}

fn last_four(value: &str) -> Option<String> {
    let characters: String = value.chars().filter(char::is_ascii_alphanumeric).collect();
    (characters.len() >= MIN_CHARACTERS_TO_KEEP_FOUR).then(|| characters[characters.len() - 4..].to_owned())
}

/// Letter case and the grouping of digits do not change it. Dots do: 1.11.1.1 is not 11.1.1.1.
fn pseudonym(key: &hmac::Key, value: &str) -> String {
    let mut plain = value.to_lowercase();
    if !plain.contains('@') {
        plain.retain(|character| !" -()".contains(character));
    }
    let tag = hmac::sign(key, plain.as_bytes());
    tag.as_ref()[..PSEUDONYM_LETTERS].iter().map(|byte| char::from(b'a' + byte % 26)).collect()
}

/// Whether `text` holds a placeholder of any style, as an argument does that would write a masked value back.
/// It reads no escapes, so give it decoded strings.
pub fn holds_placeholder(text: &str) -> bool {
    find_all(text).next().is_some()
}

pub(super) fn find_all(text: &str) -> impl Iterator<Item = Range<usize>> {
    FINDER.find_iter(text.as_bytes()).filter_map(|start| Some(start..start + length_at(&text[start..])?))
}

/// The length of the placeholder that `text` starts with.
pub(super) fn length_at(text: &str) -> Option<usize> {
    let rest = text.strip_prefix(OPENING)?;
    let end = rest.bytes().take(2 * MAX_NAME_BYTES).position(|byte| byte == b']')?;
    rest[..end].splitn(2, ':').all(is_name).then_some(OPENING.len() + end + 1)
}

pub(super) fn is_name(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
}
