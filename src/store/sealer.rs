//! Sealed secrets: AES-256-GCM-SIV under a key that is kept outside the database.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, anyhow};
use aws_lc_rs::aead::{AES_256_GCM_SIV, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::{digest, hmac};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use schemars::JsonSchema;
use serde::Deserialize;

pub struct Sealer {
    root: hmac::Key,
    cipher: LessSafeKey,
}

impl Sealer {
    pub(super) fn create(path: &Path) -> anyhow::Result<Self> {
        let key = random_bytes::<32>();
        // A temporary file is private to its owner, and the rename leaves no half-written key.
        let mut file = tempfile::NamedTempFile::new_in(path.parent().context("the key file has no folder")?)?;
        writeln!(file, "{}", hex::encode(key))?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Self::new(&key)
    }

    pub(super) fn read(path: &Path) -> anyhow::Result<Self> {
        let read = || -> anyhow::Result<Self> {
            let key: [u8; 32] = hex::FromHex::from_hex(std::fs::read_to_string(path)?.trim())?;
            Self::new(&key)
        };
        read().with_context(|| format!("cannot read {}, the key to this database's secrets", path.display()))
    }

    fn new(key: &[u8; 32]) -> anyhow::Result<Self> {
        let root = hmac::Key::new(hmac::HMAC_SHA256, key);
        let cipher = UnboundKey::new(&AES_256_GCM_SIV, hmac::sign(&root, b"sealing").as_ref())?;
        Ok(Self { root, cipher: LessSafeKey::new(cipher) })
    }

    /// `context` says what the value is for, such as a row's id. It unseals under no other.
    pub fn seal(&self, context: &str, plain: &[u8]) -> anyhow::Result<Vec<u8>> {
        let nonce = random_bytes::<NONCE_LEN>();
        let mut sealed = Vec::with_capacity(plain.len() + AES_256_GCM_SIV.tag_len() + NONCE_LEN);
        sealed.extend_from_slice(plain);
        self.cipher.seal_in_place_append_tag(
            Nonce::assume_unique_for_key(nonce),
            Aad::from(context),
            &mut sealed,
        )?;
        sealed.extend(nonce);
        Ok(sealed)
    }

    pub fn unseal(&self, context: &str, sealed: &[u8]) -> anyhow::Result<Vec<u8>> {
        let damaged = || anyhow!("a sealed value is damaged, or was sealed with another key");
        let (body, nonce) = sealed.split_last_chunk::<NONCE_LEN>().ok_or_else(damaged)?;
        let mut body = body.to_vec();
        let plain =
            self.cipher.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::from(context), &mut body);
        Ok(plain.map_err(|_| damaged())?.to_vec())
    }

    /// A key for signing one kind of thing, the same across restarts.
    pub fn signing_key(&self, purpose: &str) -> hmac::Key {
        let material = hmac::sign(&self.root, format!("signing {purpose}").as_bytes());
        hmac::Key::new(hmac::HMAC_SHA256, material.as_ref())
    }
}

/// Text that can be read from input, but not printed or serialized by accident.
#[derive(Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// 256 random bits, as text that fits in a URL or a cookie.
    pub fn random() -> Self {
        Self(BASE64_URL_SAFE_NO_PAD.encode(random_bytes::<32>()))
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("[secret]")
    }
}

/// From the system, since aws-lc spends some 40 ms gathering entropy before its first.
pub fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system's random source works");
    bytes
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> [u8; 32] {
    let mut output = [0; 32];
    output.copy_from_slice(digest::digest(&digest::SHA256, bytes.as_ref()).as_ref());
    output
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_unseals_only_with_its_key_and_context() {
        let sealer = Sealer::new(&[1; 32]).unwrap();
        let sealed = sealer.seal("row 1", b"hunter2").unwrap();

        assert_eq!(sealer.unseal("row 1", &sealed).unwrap(), b"hunter2");
        assert!(sealer.unseal("row 2", &sealed).is_err());
        assert!(sealer.unseal("row 1", &sealed[..5]).is_err());
        assert!(Sealer::new(&[2; 32]).unwrap().unseal("row 1", &sealed).is_err());
    }
}
