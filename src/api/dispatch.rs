//! From a request to its route, whether it came over HTTP or from a `platform` tool.
//!
//! Permissions are checked and changes are recorded here, so no handler can forget either.

use std::sync::Arc;

use actix_web::http::StatusCode as ActixStatus;
use actix_web::http::header::{ALLOW, AUTHORIZATION, CACHE_CONTROL, HeaderValue};
use actix_web::{HttpRequest, HttpResponse, web};
use bytes::Bytes;
use futures_util::future::LocalBoxFuture;
use http::{Method, StatusCode};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::change::Change;
use super::input::RawInput;
use super::reply::Reply;
use super::route::{Access, Context, Route};
use super::streaming::Opening;
use super::{Api, document};
use crate::activity::Via;
use crate::app::App;
use crate::error::{Error, Result};
use crate::identity::accounts::sessions::Session;
use crate::identity::{Audience, Caller};
use crate::outbound::Request;
use crate::sources::MAX_DESCRIPTION_BYTES;
use crate::sources::platform::{Exposure, OwnApi};
use crate::web::{AppData, Problem, authenticate, browser, read_counted};

/// A pasted description must fit.
const MAX_BODY_BYTES: usize = MAX_DESCRIPTION_BYTES;

/// Every answer to a signed-in browser has it, and every change must send it back.
const CSRF_HEADER: &str = "x-csrf-token";

/// A route by its place in the table, with the `{id}` of the request's path.
struct Found {
    index: usize,
    id: String,
}

impl Api {
    pub fn routes(self: &Arc<Self>, config: &mut web::ServiceConfig) {
        config.service(
            web::scope("/api").app_data(web::Data::from(self.clone())).default_service(web::to(over_http)),
        );
    }

    /// The routes at `path`. A fixed path wins over one with an `{id}`.
    fn at<'a>(&'a self, path: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
        let is_fixed = self.routes.iter().any(|route| route.path == path);
        let matching = self
            .routes
            .iter()
            .enumerate()
            .filter_map(move |(index, route)| Some((index, route.matches(path)?)));
        matching.filter(move |(_, id)| id.is_empty() == is_fixed)
    }

    fn find(&self, method: &str, path: &str) -> Option<Found> {
        let (index, id) = self.at(path).find(|(index, _)| self.routes[*index].method == method)?;
        Some(Found { index, id: percent_decode_str(id).decode_utf8_lossy().into_owned() })
    }

    fn app(&self) -> Result<Arc<App>> {
        self.app.upgrade().ok_or_else(|| Error::Unavailable("The server is stopping.".into()))
    }

    /// On a task of its own, so that a change is recorded even if the client leaves halfway.
    async fn run(self: &Arc<Self>, found: Found, caller: Option<Caller>, raw: RawInput) -> Result<Reply> {
        let app = self.app()?;
        let api = self.clone();
        let run = async move {
            let route = &api.routes[found.index];
            let context =
                Context { api: api.clone(), app: app.clone(), caller: caller.clone(), id: found.id.clone() };
            let handle = async || (route.handler)(context, &raw)?.await;
            match caller.filter(|_| route.is_change) {
                Some(caller) => Change::new(&app, route, &caller, &found.id, &raw).make(handle()).await,
                None => handle().await,
            }
        };
        tokio::task::spawn_local(run).await?
    }
}

/// An attempt at a change goes on record even if it is refused.
async fn authorize(app: &App, route: &Route, caller: &Caller, id: &str) -> Result<()> {
    match check_access(route, caller) {
        Err(refusal) if route.is_change => Change::new(app, route, caller, id, &RawInput::default())
            .make(async { Err(refusal) })
            .await
            .map(drop),
        verdict => verdict,
    }
}

fn check_access(route: &Route, caller: &Caller) -> Result<()> {
    match route.access {
        Access::Needs(permission) => caller.principal.require(permission),
        Access::Admin if !caller.principal.holds_everything() => {
            Err(Error::Forbidden("Only an admin can do this.".into()))
        }
        Access::InstanceAdmin if !caller.principal.is_instance_admin() => {
            Err(Error::Forbidden("Only an instance admin can do this.".into()))
        }
        Access::Admin | Access::InstanceAdmin | Access::SignedIn | Access::Public => Ok(()),
    }
}

async fn over_http(
    api: web::Data<Api>,
    app: AppData,
    request: HttpRequest,
    mut payload: web::Payload,
) -> actix_web::Result<HttpResponse> {
    let Some(found) = api.find(request.method().as_str(), request.path()) else {
        return no_route(&api, request.path());
    };
    let route = &api.routes[found.index];
    let (caller, session) = match route.access {
        Access::Public => (None, None),
        _ => identify(&app, &request).await.map(|(caller, session)| (Some(caller), session))?,
    };
    if let Some(caller) = &caller {
        authorize(&app, route, caller, &found.id).await?;
    }
    let place = caller.as_ref().map(|caller| app.load.admit_uncounted(&caller.principal));
    let count = |length| place.iter().try_for_each(|place| place.receive(length));
    let raw = RawInput {
        query: request.query_string().to_owned(),
        body: if route.method == Method::GET {
            Bytes::new()
        } else {
            read_counted(&request, &mut payload, MAX_BODY_BYTES, count).await?
        },
    };
    let principal = caller.as_ref().map(|caller| caller.principal.clone());
    let opening = route.is_stream.then(|| Opening::new(&api.streams, app, request, principal)).transpose()?;
    let reply = api.clone().into_inner().run(found, caller, raw).await?;
    let mut response =
        HttpResponse::build(ActixStatus::from_u16(route.status.as_u16()).unwrap_or(ActixStatus::OK));
    response.insert_header((CACHE_CONTROL, "no-store"));
    if let Some(session) = session {
        response.insert_header((CSRF_HEADER, session.csrf.token()));
    }
    Ok(match (reply, opening) {
        (Reply::Stream(streamed), Some(opening)) => opening.respond(response, streamed),
        (Reply::Json(reply), _) if route.status != StatusCode::NO_CONTENT => response.json(reply),
        _ => response.finish(),
    })
}

pub(super) async fn identify(
    app: &App,
    request: &HttpRequest,
) -> actix_web::Result<(Caller, Option<Session>)> {
    Ok(match session(app, request).await? {
        Some(session) => (Caller { via: Via::Api, ..session.caller() }, Some(session)),
        None => (authenticate(app, request, Audience::Api).await?, None),
    })
}

/// The browser's session, unless the request brings a token. Anything but a GET must show the CSRF token too.
async fn session(app: &App, request: &HttpRequest) -> Result<Option<Session>> {
    if request.headers().contains_key(AUTHORIZATION) {
        return Ok(None);
    }
    let Some(session) = browser::session(app, request).await? else { return Ok(None) };
    if request.method() != actix_web::http::Method::GET {
        let shown = request.headers().get(CSRF_HEADER).and_then(|token| token.to_str().ok());
        session.csrf.check(shown.unwrap_or_default())?;
    }
    Ok(Some(session))
}

fn no_route(api: &Api, path: &str) -> actix_web::Result<HttpResponse> {
    let allowed =
        api.at(path).map(|(index, _)| api.routes[index].method.as_str()).collect::<Vec<_>>().join(", ");
    if allowed.is_empty() {
        return Err(
            Error::NotFound("There is no such endpoint. /api/openapi.json lists them all.".into()).into()
        );
    }
    let mut response =
        Problem::new(ActixStatus::METHOD_NOT_ALLOWED, format!("This endpoint takes {allowed}.")).response();
    response.headers_mut().insert(ALLOW, HeaderValue::try_from(allowed)?);
    Ok(response)
}

impl OwnApi for Arc<Api> {
    fn description(&self) -> Value {
        document::for_tools(&self.routes)
    }

    fn exposure(&self, operation_id: &str) -> Exposure {
        self.routes
            .iter()
            .find(|route| route.operation_id == operation_id)
            .map_or(Exposure::Never, |route| route.exposure)
    }

    fn call<'a>(
        &'a self,
        caller: &'a Caller,
        operation_id: &'a str,
        request: Request,
    ) -> LocalBoxFuture<'a, (StatusCode, String)> {
        let call = async move {
            // An edited path, or an id such as `dpop-requirement`, must not lead to another operation.
            let found = self.find(request.method.as_str(), request.url.path()).filter(|found| {
                let route = &self.routes[found.index];
                route.operation_id == operation_id && route.exposure != Exposure::Never
            });
            let found = found.ok_or_else(|| Error::not_found("endpoint"))?;
            let route = &self.routes[found.index];
            authorize(&*self.app()?, route, caller, &found.id).await?;
            let raw = RawInput {
                query: request.url.query().unwrap_or_default().to_owned(),
                body: request.body.unwrap_or_default(),
            };
            match self.run(found, Some(caller.clone()), raw).await? {
                Reply::Json(reply) => Ok((route.status, reply.to_string())),
                Reply::Stream(_) => Err(Error::not_found("endpoint")),
            }
        };
        Box::pin(async {
            call.await.unwrap_or_else(|error: Error| {
                let problem = Problem::from(&error);
                (StatusCode::from_u16(problem.status).unwrap_or_default(), json!(problem).to_string())
            })
        })
    }
}
