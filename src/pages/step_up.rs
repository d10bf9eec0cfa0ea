//! `/step-up/...`: where someone whose call was stopped confirms, with a stronger sign-in, that it is them.

use std::time::Duration;

use actix_web::{HttpRequest, web};
use serde_json::json;

use super::{Nothing, Page, Result, Session, posted, require_session, sign_in_path};
use crate::activity::Kind;
use crate::app::App;
use crate::error::Error;
use crate::gateway::Challenge;
use crate::identity::Owner;
use crate::identity::accounts::sessions::{Authentication, Method};
use crate::time::Timestamp;
use crate::web::AppData;

/// An identity provider gives whole seconds, by its own clock.
const CLOCK_SKEW: Duration = Duration::from_secs(5);

pub(super) fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource("/step-up/{link}").get(show).post(confirm));
}

/// The link's challenge, and which of this person's identities it was made for.
async fn open(app: &App, request: &HttpRequest, session: &Session) -> Result<(Owner, Challenge)> {
    let (user, link) = (Owner::of(&session.principal), request.match_info().query("link"));
    let mut owners = app.store.read(move |db| user.with_aliases(db)).await?.into_iter();
    let found = owners
        .find_map(|owner| app.gateway.step_ups.challenge(link, &owner).map(|challenge| (owner, challenge)));
    let name = &session.principal.name;
    let refusal = || {
        Error::Forbidden(format!(
            "This link is for someone else, or is out of date. You are signed in as {name}."
        ))
    };
    Ok(found.ok_or_else(refusal)?)
}

/// When the session was authenticated, if that was strongly enough, and after the call was stopped.
fn meets(authentication: &Authentication, challenge: &Challenge) -> Option<Timestamp> {
    let is_strong = authentication.method != Method::Password
        && (challenge.acr.is_none() || challenge.acr == authentication.acr);
    authentication.time.filter(|time| is_strong && challenge.asked_at <= *time + CLOCK_SKEW)
}

async fn show(app: AppData, request: HttpRequest) -> Result {
    let session = require_session(&app, &request).await?;
    let (_, challenge) = open(&app, &request, &session).await?;
    let acr: String =
        url::form_urlencoded::byte_serialize(challenge.acr.as_deref().unwrap_or_default().as_bytes())
            .collect();
    let values = json!({
        "csrf": session.csrf.token(),
        "user": session.principal.name,
        "policy": challenge.policy,
        "isMet": meets(&session.authentication, &challenge).is_some(),
        "usedPasswordOnly": session.authentication.method == Method::Password,
        "signIn": format!("{}&acr={acr}", sign_in_path(request.path())),
    });
    Ok(Page::new("step-up.html", values).respond())
}

async fn confirm(app: AppData, request: HttpRequest, payload: web::Payload) -> Result {
    let (session, Nothing {}) = posted(&app, &request, payload).await?;
    let (owner, challenge) = open(&app, &request, &session).await?;
    let too_weak = || {
        Error::Forbidden(
            "Sign in again first, with your authenticator code or at your identity provider.".into(),
        )
    };
    let time = meets(&session.authentication, &challenge).ok_or_else(too_weak)?;
    let mut activity = session.caller().activity(Kind::SignIn, "stepUp");
    let about = json!({ "policy": challenge.policy, "authentication": session.authentication });
    app.activities.set_arguments(&mut activity, &about.to_string());
    app.activities.record(activity).await?;
    app.gateway.step_ups.confirm(owner, challenge, time);
    Ok(Page::message("Confirmed", "Go back to your agent, and have it repeat the call.").respond())
}
