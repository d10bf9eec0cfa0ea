//! Checks an outside issuer's signed token.

use std::sync::Arc;
use std::time::Duration;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{TokenData, Validation, dangerous};
use serde_json::Value;

use super::{Issuer, TENANT_AUDIENCE, TrustedIssuer, claims};
use crate::error::Result;
use crate::identity::bearer::refused;
use crate::identity::claims::{names, text};
use crate::identity::oauth::Endpoint;
use crate::identity::{Bearer, Directory};
use crate::json::Object;
use crate::outbound::Outbound;
use crate::time::Timestamp;

const CLOCK_SKEW_SECONDS: f64 = 30.0;
/// A token is verified again this often, so that it ends soon after its key is withdrawn.
const RECHECK_AFTER: Duration = Duration::from_secs(5 * 60);

pub(in crate::identity) async fn verify(
    directory: &Directory,
    outbound: &Outbound,
    token: &str,
) -> Result<Bearer> {
    // Unverified, and used only to choose the keys or to refuse.
    let unverified =
        dangerous::insecure_decode::<Object>(token).map_err(|_| refused("is not one that Toolgate knows"))?;
    let (issuer, endpoint) = choose_issuer(directory, &unverified.claims)?;
    check_is_bearer_access_token(&issuer.entry, &unverified)?;

    let header = unverified.header;
    let mut validation = Validation::new(header.alg);
    validation.set_issuer(&[&issuer.entry.issuer]);
    let toolset = endpoint.as_ref().and_then(Endpoint::toolset).map(|name| format!("/{name}"));
    validation.set_audience(&[issuer.entry.audience.clone() + &toolset.unwrap_or_default()]);
    validation.set_required_spec_claims(&["iss", "aud", "sub"]);
    // Times are checked below: they may have fractions, which the library does not read here.
    validation.validate_exp = false;

    // The keys are all public ones, and each verifies only the algorithms of its own family.
    let keys = issuer.keys.get(&issuer.entry, outbound, header.kid.as_deref()).await?;
    let mut problem = "has a signature that does not check out";
    for key in keys.iter().filter(|key| header.kid.is_none() || key.id.is_none() || key.id == header.kid) {
        match jsonwebtoken::decode::<Object>(token, &key.key, &validation).map_err(|error| error.into_kind())
        {
            Ok(verified) => {
                let expires_at = expiry(&verified.claims)?;
                let principal = claims::principal(directory, &issuer.entry, token, verified.claims)?;
                let api = issuer.entry.api && endpoint.is_none();
                return Ok(Bearer { endpoint, ..Bearer::new(Arc::new(principal), api, expires_at) });
            }

            Err(ErrorKind::MissingRequiredClaim(_)) => problem = "lacks one of the claims aud and sub",
            Err(_) => {}
        }
    }
    Err(refused(problem))
}

/// A token for several audiences goes to an entry that an instance admin made, before one that a tenant's did.
/// One for `<audience>/<toolset>`, which is what that toolset's metadata has clients ask for, is confined to it.
fn choose_issuer<'a>(
    directory: &'a Directory,
    claims: &Object,
) -> Result<(&'a TrustedIssuer, Option<Endpoint>)> {
    let (named, audiences) = (text(claims, "iss"), names(claims, "aud"));
    let mut known = directory.issuers.iter().filter(|issuer| Some(&*issuer.entry.issuer) == named).peekable();
    known.peek().ok_or_else(|| refused("comes from an issuer that Toolgate does not trust"))?;
    let meant = known.filter_map(|issuer| {
        let own = &issuer.entry.audience;
        if audiences.contains(own) {
            return Some((&**issuer, None));
        }
        let server = own.strip_suffix("/mcp")?;
        let mut endpoints =
            audiences.iter().filter_map(|audience| Endpoint::at(audience.strip_prefix(server)?));
        Some((&**issuer, Some(endpoints.find(|endpoint| endpoint.toolset().is_some())?)))
    });
    let chosen = meant.min_by_key(|(issuer, _)| issuer.entry.audience.starts_with(TENANT_AUDIENCE));
    chosen.ok_or_else(|| refused("was issued for another audience"))
}

fn check_is_bearer_access_token(issuer: &Issuer, token: &TokenData<Object>) -> Result<()> {
    let has = |claim: &str| token.claims.contains_key(claim);
    if has("cnf") {
        return Err(refused("is bound to a key or a certificate, so it is not a bearer token"));
    }
    // Keycloak says which kind it is in `typ`, and Cognito in `token_use`.
    let stated = text(&token.claims, "typ").or_else(|| text(&token.claims, "token_use"));
    let is_id_token = match stated.map(str::to_ascii_lowercase).as_deref() {
        Some("bearer" | "access") => false,
        Some("id") => true,
        _ => ["nonce", "at_hash", "c_hash", "events"].into_iter().any(has),
    };
    let media_type = token.header.typ.as_deref().unwrap_or("jwt").to_ascii_lowercase();
    match media_type.trim_start_matches("application/") {
        "at+jwt" => Ok(()),
        "jwt" if !is_id_token && !issuer.require_at_jwt => Ok(()),
        _ => Err(refused("is not an access token. An ID token cannot be used as one")),
    }
}

/// The allowance for clock skew lets a token in early, and never keeps one past its end.
fn expiry(claims: &Object) -> Result<Timestamp> {
    let now = Timestamp::now();
    let seconds_until = |time: &Value| Some(time.as_f64()? - now.0.timestamp_micros() as f64 / 1e6);
    if claims
        .get("nbf")
        .is_some_and(|start| seconds_until(start).is_none_or(|seconds| seconds > CLOCK_SKEW_SECONDS))
    {
        return Err(refused("is not valid yet"));
    }
    let left = Duration::try_from_secs_f64(
        claims.get("exp").and_then(seconds_until).ok_or_else(|| refused("lacks the claim exp"))?,
    );
    Ok(now + left.map_err(|_| refused("has expired"))?.min(RECHECK_AFTER))
}
