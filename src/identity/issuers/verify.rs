//! Checks an outside issuer's signed token.

use std::sync::Arc;
use std::time::Duration;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Validation, dangerous};

use super::claims;
use crate::error::{Error, Result};
use crate::identity::{Bearer, Directory};
use crate::json::Object;
use crate::outbound::Outbound;
use crate::time::Timestamp;

const CLOCK_SKEW_SECONDS: u64 = 30;
/// A token is verified again this often, so that it ends soon after its key is withdrawn.
const RECHECK_AFTER: Duration = Duration::from_secs(5 * 60);

pub async fn verify(directory: &Directory, outbound: &Outbound, token: &str) -> Result<Bearer> {
    // Unverified, and used only to choose the keys.
    let unverified =
        dangerous::insecure_decode::<Object>(token).map_err(|_| refused("is not one that Toolgate knows"))?;
    let named = unverified.claims.get("iss").and_then(|issuer| issuer.as_str());
    let issuer = directory.issuers.iter().find(|issuer| Some(issuer.entry.issuer.as_str()) == named);
    let issuer = issuer.ok_or_else(|| refused("comes from an issuer that Toolgate does not trust"))?;

    let header = unverified.header;
    let mut validation = Validation::new(header.alg);
    validation.set_issuer(&[&issuer.entry.issuer]);
    validation.set_audience(&[&issuer.entry.audience]);
    validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
    validation.validate_nbf = true;
    validation.leeway = CLOCK_SKEW_SECONDS;

    // The keys are all public ones, and each verifies only the algorithms of its own family.
    let keys = issuer.keys.get(&issuer.entry, outbound, header.kid.as_deref()).await?;
    let mut problem = "has a signature that does not check out";
    for key in keys.iter().filter(|key| header.kid.is_none() || key.id.is_none() || key.id == header.kid) {
        match jsonwebtoken::decode::<Object>(token, &key.key, &validation).map_err(|error| error.into_kind())
        {
            Ok(verified) => {
                return Ok(Bearer {
                    expires_at: expiry(&verified.claims)?,
                    principal: Arc::new(claims::principal(directory, &issuer.entry, token, verified.claims)?),
                    api: issuer.entry.api,
                });
            }
            Err(ErrorKind::ExpiredSignature) => problem = "has expired",
            Err(ErrorKind::ImmatureSignature) => problem = "is not valid yet",
            Err(ErrorKind::InvalidAudience) => problem = "was issued for another audience",
            Err(ErrorKind::MissingRequiredClaim(_)) => problem = "lacks one of the claims exp, aud and sub",
            Err(_) => {}
        }
    }
    Err(refused(problem))
}

/// The allowance for clock skew lets a token in early, and never keeps one past its end.
fn expiry(claims: &Object) -> Result<Timestamp> {
    let seconds = claims.get("exp").and_then(|exp| exp.as_f64()).unwrap_or_default();
    let now = Timestamp::now();
    let left = Duration::try_from_secs_f64(seconds - now.0.timestamp_micros() as f64 / 1e6);
    Ok(now + left.map_err(|_| refused("has expired"))?.min(RECHECK_AFTER))
}

pub(super) fn refused(problem: &str) -> Error {
    Error::Unauthenticated(format!("The token {problem}."))
}
