//! How a client proves that it is itself: by a secret, by a signed assertion (RFC 7523), or, if public, not at all.

use std::time::Duration;

use aws_lc_rs::constant_time::verify_slices_are_equal;
use jsonwebtoken::{Validation, dangerous};
use serde::Deserialize;

use super::{Client, Keys, Source, document_url, unknown};
use crate::identity::dpop::{ALGORITHMS, SingleUse};
use crate::identity::issuers::{Key, parse_keys};
use crate::identity::oauth::error::Result;
use crate::identity::oauth::{AuthorizationServer, Code, Refusal, consents};
use crate::store::sha256;
use crate::time::Timestamp;

const MAX_ASSERTION_SECONDS: i64 = 60 * 60;
const CLOCK_SKEW_SECONDS: i64 = 30;
/// Assertions that name unknown keys cannot make Toolgate ask more often than this.
const MIN_KEY_FETCH_INTERVAL: Duration = Duration::from_secs(1);

pub struct Credentials {
    pub client_id: Option<String>,
    pub secret: Option<String>,
    pub assertion: Option<String>,
    /// What an assertion's `aud` may be.
    pub audiences: Vec<String>,
}

#[derive(Deserialize)]
struct Assertion {
    sub: String,
    jti: String,
    exp: f64,
    iat: Option<f64>,
}

impl AuthorizationServer {
    pub async fn authenticate(&self, credentials: Credentials) -> Result<Client> {
        let asserted = || {
            Some(dangerous::insecure_decode_claims::<Assertion>(credentials.assertion.as_ref()?).ok()?.sub)
        };
        let id =
            credentials.client_id.clone().or_else(asserted).ok_or_else(|| refused("Send a `client_id`."))?;
        let is_in_use = self.is_in_use(&id).await?;
        // Otherwise a stranger could have Toolgate fetch any URL. Such a client has no grant to present anyway.
        if !is_in_use && (Source::of(&id) == Source::Document || credentials.assertion.is_some()) {
            return Err(Code::InvalidGrant.because("No user has allowed this client. Sign in again."));
        }
        let client = self.client(&id).await?;
        match (&credentials.secret, &credentials.assertion, &client.secret_digest) {
            (Some(_), Some(_), _) => {
                Err(Code::InvalidRequest.because("Send a secret or an assertion, not both."))
            }
            (Some(secret), None, Some(digest))
                if verify_slices_are_equal(&sha256(secret), digest).is_ok() =>
            {
                Ok(client)
            }
            (Some(_), None, _) => Err(refused("The client's secret is wrong.")),
            (None, Some(assertion), _) => {
                self.check_assertion(&client, assertion, &credentials.audiences).await.map(|()| client)
            }
            (None, None, _) if client.is_public => Ok(client),
            (None, None, _) => Err(refused("This client must authenticate.")),
        }
    }

    async fn is_in_use(&self, client_id: &str) -> Result<bool> {
        let id = client_id.to_owned();
        Ok(Source::of(&id) == Source::Configured
            || self.store().read(move |db| consents::exist_for(db, &id)).await?)
    }

    async fn check_assertion(&self, client: &Client, assertion: &str, audiences: &[String]) -> Result<()> {
        let header = jsonwebtoken::decode_header(assertion).ok().filter(|it| ALGORITHMS.contains(&it.alg));
        let header =
            header.ok_or_else(|| refused("The assertion must be a JWT signed with a private key."))?;
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&client.id]);
        validation.set_audience(audiences);
        validation.set_required_spec_claims(&["iss", "sub", "aud", "exp"]);
        validation.sub = Some(client.id.clone());
        validation.validate_nbf = true;
        validation.leeway = CLOCK_SKEW_SECONDS as u64;

        let verify = |keys: Vec<Key>| {
            keys.iter()
                .find_map(|key| jsonwebtoken::decode::<Assertion>(assertion, &key.key, &validation).ok())
        };
        let verified = match verify(self.keys_of(client, None).await?) {
            Some(verified) => Some(verified),
            // The client may have a new key.
            None => verify(self.keys_of(client, Some(MIN_KEY_FETCH_INTERVAL)).await?),
        };
        let latest_end = Timestamp::now().0.timestamp() + MAX_ASSERTION_SECONDS + CLOCK_SKEW_SECONDS;
        let claims = verified.map(|it| it.claims).filter(|claims| claims.exp as i64 <= latest_end).ok_or_else(|| {
            refused(
                "The assertion must be signed with one of the client's keys, have the client as `iss` and `sub`, \
                 this server as `aud`, a `jti`, and an `exp` within an hour.",
            )
        })?;
        let accepted_until = claims.exp as i64 + CLOCK_SKEW_SECONDS;
        let once = SingleUse::new(&client.id, &claims.jti, claims.iat.map(|at| at as i64), accepted_until);
        self.identity.replays.spend("assertion", once).map_err(|error| Code::InvalidClient.blame(error))
    }

    async fn keys_of(&self, client: &Client, max_age: Option<Duration>) -> Result<Vec<Key>> {
        let keys = match client.keys.as_ref().ok_or_else(|| refused("This client has no public keys."))? {
            Keys::Given(jwks) => parse_keys(jwks),
            Keys::At(url, reach) => {
                let url = document_url(url).ok_or_else(unknown)?;
                parse_keys(&*self.documents.get(&url, *reach, max_age).await?)
            }
        };
        keys.map_err(|problem| refused(&problem))
    }
}

fn refused(problem: &str) -> Refusal {
    Code::InvalidClient.because(problem)
}
