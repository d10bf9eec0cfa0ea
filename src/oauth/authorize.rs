//! The authorization endpoint, and its consent page.
//!
//! The page's form posts to the same URL, so the request is checked again and nothing is stored in between.

use actix_web::http::StatusCode;
use actix_web::{HttpRequest, HttpResponse, ResponseError, web};
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::answer::{self, error_fields, to_the_end};
use super::params::Params;
use crate::app::App;
use crate::identity::Permission;
use crate::identity::oauth::{Authorization, Client, Code, Redirect, Refusal, Source};
use crate::pages::{self, Page, Session};
use crate::web::AppData;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Decision {
    Allow,
    Deny,
}

#[derive(Deserialize)]
struct Form {
    decision: Decision,
}

/// A request whose client and redirect URI are known to belong together.
struct Visit<'a> {
    app: &'a App,
    request: &'a HttpRequest,
    params: Params,
    client: Client,
    redirect: Redirect,
}

pub(super) async fn ask(app: AppData, request: HttpRequest) -> pages::Result {
    respond(&app, &request, None).await
}

pub(super) async fn decide(app: AppData, request: HttpRequest, payload: web::Payload) -> pages::Result {
    let (_, Form { decision }) = pages::posted(&app, &request, payload).await?;
    to_the_end(async move { respond(&app, &request, Some(decision)).await }).await
}

async fn respond(app: &App, request: &HttpRequest, decision: Option<Decision>) -> pages::Result {
    let params = Params::parse(request.query_string().as_bytes());
    // A stranger must not be able to have a URL fetched. Any other faulty client shows before the sign-in.
    if params.get("client_id").is_ok_and(|id| id.is_some_and(|id| Source::of(&id) == Source::Document)) {
        pages::require_session(app, request).await?;
    }
    let visit = match Visit::open(app, request, params).await {
        Ok(visit) => visit,
        Err(refusal) => return Ok(dead_end(&refusal)),
    };
    let session = pages::require_session(app, request).await?;
    Ok(match visit.answer(&session, decision).await {
        Ok(response) => response,
        // Anyone can make a client. Sending people to its site unasked would make this an open redirector.
        Err(refusal)
            if decision.is_none()
                && !visit.redirect.is_local()
                && visit.client.source != Source::Configured =>
        {
            dead_end(&refusal)
        }
        Err(refusal) => visit.send_back(error_fields(&refusal)),
    })
}

fn dead_end(refusal: &Refusal) -> HttpResponse {
    let status =
        if refusal.code == Code::InvalidClient { StatusCode::BAD_REQUEST } else { refusal.status_code() };
    let values = json!({ "code": refusal.code, "description": refusal.description });
    Page::new("oauth-error.html", values).status(status).respond()
}

impl<'a> Visit<'a> {
    async fn open(app: &'a App, request: &'a HttpRequest, params: Params) -> answer::Result<Self> {
        let client = app.oauth.client(&params.require("client_id")?).await?;
        let redirect = Redirect::choose(&client.redirect_uris, params.get("redirect_uri")?.as_deref())
            .ok_or_else(|| Code::InvalidRequest.because("`redirect_uri` is not one of this client's."))?;
        Ok(Self { app, request, params, client, redirect })
    }

    async fn answer(&self, session: &Session, decision: Option<Decision>) -> answer::Result {
        let (oauth, asked) = (&self.app.oauth, self.read(session)?);
        let prompt = self.params.get("prompt")?.unwrap_or_default();
        let code = match decision {
            Some(Decision::Allow) => Some(oauth.allow(&asked).await?),
            Some(Decision::Deny) => {
                oauth.deny(&asked).await?;
                return Err(Code::AccessDenied.because("The user said no."));
            }
            None if prompt.split(' ').any(|word| word == "consent") => None,
            None => oauth.recall(&asked).await?,
        };
        Ok(code.map_or_else(|| self.consent_page(session, &asked), |code| self.send_back([("code", code)])))
    }

    fn read(&self, session: &Session) -> answer::Result<Authorization<'_>> {
        let params = &self.params;
        params.get("state")?;
        if params.require("response_type")? != "code" {
            return Err(Code::UnsupportedResponseType.because("`response_type` must be code."));
        }
        let is_s256 = params.get("code_challenge_method")?.is_some_and(|method| method == "S256");
        let code_challenge = params.digest("code_challenge")?.filter(|_| is_s256).ok_or_else(|| {
            Code::InvalidRequest.because("Send a PKCE `code_challenge`, with `code_challenge_method=S256`.")
        })?;
        if !self.client.serves(&session.principal.tenant) {
            return Err(Code::UnauthorizedClient.because("This client belongs to another tenant."));
        }
        Ok(Authorization {
            user: session.principal.clone(),
            ip: session.ip,
            client: &self.client,
            redirect: &self.redirect,
            redirect_uri: params.get("redirect_uri")?,
            endpoint: params.endpoint(&self.app.site)?.unwrap_or_default(),
            requested: params.scope()?,
            code_challenge,
            key: params.digest("dpop_jkt")?,
        })
    }

    fn consent_page(&self, session: &Session, asked: &Authorization<'_>) -> HttpResponse {
        let values = json!({
            "csrf": session.csrf.token(),
            "user": asked.user.name,
            "mayConnect": asked.user.can(Permission::UseMcpServer),
            "client": self.client.name,
            "source": self.client.source,
            "publisher": Url::parse(&self.client.id).ok().map(|url| url.authority().to_owned()),
            "destination": self.redirect.destination(),
            "isLocal": self.redirect.is_local(),
            "toolset": asked.endpoint.toolset(),
            "scopes": asked.scope().list(),
        });
        Page::new("consent.html", values).forms_may_leave().respond()
    }

    fn send_back<const N: usize>(&self, fields: [(&str, String); N]) -> HttpResponse {
        let state = self.params.get("state").ok().flatten();
        let mut url = self.redirect.url.clone();
        url.query_pairs_mut()
            .extend_pairs(fields)
            .extend_pairs(state.map(|state| ("state", state)))
            .append_pair("iss", &self.app.site.url_for(self.request));
        pages::redirect(url.as_str())
    }
}
