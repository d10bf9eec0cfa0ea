//! Codes from an authenticator app (RFC 6238), and the recovery codes that stand in for them. Each works once.

use anyhow::anyhow;
use rusqlite::OptionalExtension;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use totp_rs::{Builder, Totp};

use super::sessions::Method;
use crate::error::{Error, Result};
use crate::identity::users::User;
use crate::store::{Db, random_bytes, sha256};
use crate::time::Timestamp;

const RECOVERY_CODES: usize = 10;

/// What an authenticator app is given.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Enrolment {
    /// In base 32, for typing in.
    pub secret: String,
    /// The `otpauth:` URI, for a QR code.
    pub uri: String,
}

/// The key counts only once a code has confirmed it.
pub(super) fn enrol(db: &Db<'_>, user: &User) -> Result<Enrolment> {
    if user.has_totp {
        return Err(Error::Conflict("Two-step sign-in is already on. Turn it off first.".into()));
    }
    let key = random_bytes::<20>();
    let sealed = db.sealer.seal(&context(&user.id), &key)?;
    db.execute("REPLACE INTO authenticators VALUES (?, ?, NULL)", (&user.id, sealed))?;
    let totp = generator(&key, &user.name)?;
    let uri = totp.to_url().map_err(|error| anyhow!("cannot write a TOTP URI: {error}"))?;
    Ok(Enrolment { secret: totp.secret().to_base32(), uri })
}

/// Uses the code up. None if it is wrong, or has been used.
pub(super) fn spend(db: &Db<'_>, user_id: &str, code: &str) -> Result<Option<Method>> {
    let code = tidy(code);
    if db.execute("DELETE FROM recovery_codes WHERE user_id = ? AND digest = ?", (user_id, sha256(&code)))?
        > 0
    {
        return Ok(Some(Method::RecoveryCode));
    }
    let select = "SELECT secret FROM authenticators WHERE user_id = ?";
    let Some(sealed) = db.query_row(select, [user_id], |row| row.get::<_, Vec<u8>>(0)).optional()? else {
        return Ok(None);
    };
    let totp = generator(&db.sealer.unseal(&context(user_id), &sealed)?, "")?;
    let Some(step) = totp.check(&code, Timestamp::now().0.timestamp().cast_unsigned()) else {
        return Ok(None);
    };
    let advance =
        "UPDATE authenticators SET last_step = ?1 WHERE user_id = ?2 AND coalesce(last_step, 0) < ?1";
    Ok((db.execute(advance, (step.cast_signed(), user_id))? > 0).then_some(Method::Totp))
}

/// Each has 80 random bits, so a plain digest keeps it safe.
pub(super) fn add_recovery_codes(db: &Db<'_>, user_id: &str) -> Result<Vec<String>> {
    let add = |_| {
        let code = [(); 5].map(|()| hex::encode(random_bytes::<2>())).join("-");
        db.execute("INSERT INTO recovery_codes VALUES (?, ?)", (user_id, sha256(tidy(&code))))?;
        Ok(code)
    };
    (0..RECOVERY_CODES).map(add).collect()
}

pub(super) fn remove(db: &Db<'_>, user_id: &str) -> Result<()> {
    db.execute("DELETE FROM authenticators WHERE user_id = ?", [user_id])?;
    Ok(())
}

/// Six digits every 30 seconds, and one step of clock skew: what every app supports.
fn generator(key: &[u8], name: &str) -> Result<Totp> {
    let builder = Builder::new().with_secret(key).with_issuer(Some("Toolgate"));
    // In the URI a colon ends the issuer.
    let totp = builder.with_account_name(name.replace(':', " ")).build();
    Ok(totp.map_err(|error| anyhow!("a TOTP key is unusable: {error}"))?)
}

/// Apps show codes with spaces, and people type in either case.
fn tidy(code: &str) -> String {
    code.replace(|character: char| !character.is_ascii_alphanumeric(), "").to_ascii_lowercase()
}

fn context(user_id: &str) -> String {
    format!("totp {user_id}")
}
