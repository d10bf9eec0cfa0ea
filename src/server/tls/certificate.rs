//! A certificate chain with its key, and when it is good.

use std::sync::Arc;

use anyhow::{Context, ensure};
use chrono::DateTime;
use rustls::crypto::aws_lc_rs;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;
use yasna::{ASN1Error, ASN1ErrorKind, ASN1Result, BERReader, BERReaderSeq};

use crate::time::Timestamp;

#[derive(Debug)]
pub(super) struct Certificate {
    pub key: Arc<CertifiedKey>,
    pub starts_at: Timestamp,
    pub expires_at: Timestamp,
}

impl Certificate {
    pub fn from_pem(chain: &[u8], key: &[u8]) -> anyhow::Result<Self> {
        let chain = CertificateDer::pem_slice_iter(chain).collect::<Result<Vec<_>, _>>().unwrap_or_default();
        ensure!(!chain.is_empty(), "there is no PEM certificate in it");
        let key =
            PrivateKeyDer::from_pem_slice(key).ok().context("the key is not PEM, or has a passphrase")?;
        let key = CertifiedKey::from_der(chain, key, &aws_lc_rs::default_provider())
            .context("the key cannot be used with the first certificate of the chain")?;
        let (starts_at, expires_at) = yasna::parse_der(key.end_entity_cert()?, validity)?;
        Ok(Self { key: key.into(), starts_at, expires_at })
    }
}

/// RFC 5280, section 4.1: the validity follows the version, serial number, algorithm and issuer.
fn validity(certificate: BERReader<'_, '_>) -> ASN1Result<(Timestamp, Timestamp)> {
    let skip_rest = |fields: &mut BERReaderSeq<'_, '_>| -> ASN1Result<()> {
        while fields.read_optional(|field| field.read_der())?.is_some() {}
        Ok(())
    };
    certificate.read_sequence(|parts| {
        let validity = parts.next().read_sequence(|fields| {
            (0..4).try_for_each(|_| fields.next().read_der().map(drop))?;
            let validity =
                fields.next().read_sequence(|ends| Ok((time(ends.next())?, time(ends.next())?)))?;
            skip_rest(fields).map(|()| validity)
        })?;
        skip_rest(parts).map(|()| validity)
    })
}

fn time(field: BERReader<'_, '_>) -> ASN1Result<Timestamp> {
    let seconds = match field.lookahead_tag()? == yasna::tags::TAG_UTCTIME {
        true => field.read_utctime()?.datetime().unix_timestamp(),
        false => field.read_generalized_time()?.datetime().unix_timestamp(),
    };
    DateTime::from_timestamp(seconds, 0).map(Timestamp).ok_or(ASN1Error::new(ASN1ErrorKind::Invalid))
}
