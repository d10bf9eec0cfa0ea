//! `/connect/...`: where people connect their own accounts at resources.

use std::sync::Arc;

use actix_web::{HttpRequest, HttpResponse, web};
use serde::Deserialize;
use serde_json::json;

use super::{ACCOUNT, Nothing, Page, Result, Session, form, posted, redirect, require_session};
use crate::activity::Kind;
use crate::app::App;
use crate::catalog::{Auth, Resource};
use crate::error::{self, Error};
use crate::identity::{Owner, Permission};
use crate::sources::credentials::{Callback, Connection};
use crate::web::AppData;

pub(super) fn routes(config: &mut web::ServiceConfig) {
    config
        .service(web::resource("/connect/callback/{server}").get(come_back))
        .service(web::resource("/connect/client/{server}").get(client_document))
        .service(web::resource("/connect/{resource}").get(show).post(start))
        .service(web::resource("/connect/{resource}/disconnect").post(disconnect));
}

/// For the account page. An outside token's connections are listed once they are made.
pub(super) async fn connections(app: &App, session: &Session) -> Result<Vec<Connection>> {
    let shelf = app.gateway.shelf(session.caller(), None).await?;
    let mut connections = Vec::new();
    for owner in owners(app, session).await? {
        let is_outside = owner.outside_issuer().is_some();
        let resources =
            shelf.personal_resources().map(|(resource, usable)| (resource, usable && !is_outside));
        connections.extend(app.credentials.connections(resources, &owner).await?);
    }
    Ok(connections)
}

/// One person's link to one resource, opened by that person.
struct Opened {
    session: Session,
    resource: Arc<Resource>,
    owner: Owner,
}

#[derive(Deserialize)]
struct Addressee {
    #[serde(default, rename = "for")]
    pseudonym: String,
}

impl Opened {
    async fn by(app: &App, request: &HttpRequest, session: Session) -> Result<Self> {
        let Addressee { pseudonym } = form::query(request)?;
        let resource = find(app, request.match_info().query("resource")).await?;
        let mut owners = owners(app, &session).await?.into_iter();
        let found = resource.and_then(|resource| {
            Some((owners.find(|owner| app.credentials.pseudonym(&resource, owner) == pseudonym)?, resource))
        });
        let (owner, resource) = found.ok_or_else(|| {
            Error::Forbidden(format!(
                "This link is for someone else, or is out of date. You are signed in as {}. If it came from \
                 your own client, sign out, and sign in as the user whose token that client has.",
                session.principal.name
            ))
        })?;
        Ok(Self { session, resource, owner })
    }

    async fn page(&self, app: &App) -> Result<Page> {
        let resource = &self.resource;
        let values = json!({
            "csrf": self.session.csrf.token(),
            "user": self.session.principal.name,
            "connection": app.credentials.connection(resource, &self.owner).await?,
            "host": resource.endpoint.as_ref().and_then(|url| url.host_str()),
            "scopes": resource.scopes,
            "importProblem": app.importer.problem(&resource.id).filter(|_| self.may_import()),
        });
        Ok(Page::new("connect.html", values).forms_may_leave())
    }

    fn may_import(&self) -> bool {
        let principal = &self.session.principal;
        principal.can(Permission::ImportMcpTools) && principal.author().check_owns(&self.resource).is_ok()
    }

    async fn record(&self, app: &App, action: &'static str) -> error::Result<()> {
        let mut activity = self.session.caller().activity(Kind::Change, action);
        activity.resource = Some(self.resource.name.clone());
        activity.facts.target_id = Some(self.resource.id.clone());
        app.activities.record(activity).await
    }
}

async fn find(app: &App, resource_id: &str) -> error::Result<Option<Arc<Resource>>> {
    let snapshot = app.catalog.current().await?;
    Ok(snapshot.resource(resource_id).filter(|resource| resource.auth() == Auth::UserOauth).cloned())
}

async fn owners(app: &App, session: &Session) -> error::Result<Vec<Owner>> {
    let user = Owner::of(&session.principal);
    app.store.read(move |db| user.with_aliases(db)).await
}

async fn show(app: AppData, request: HttpRequest) -> Result {
    let opened = Opened::by(&app, &request, require_session(&app, &request).await?).await?;
    Ok(opened.page(&app).await?.respond())
}

async fn start(app: AppData, request: HttpRequest, payload: web::Payload) -> Result {
    let (session, Nothing {}) = posted(&app, &request, payload).await?;
    let opened = Opened::by(&app, &request, session).await?;
    match app.credentials.start_connecting(&opened.resource, &opened.owner).await {
        Ok(url) => Ok(redirect(url.as_str())),
        Err(error) => Ok(opened.page(&app).await?.problem(&error).respond()),
    }
}

async fn come_back(app: AppData, request: HttpRequest, server: web::Path<String>) -> Result {
    let session = require_session(&app, &request).await?;
    let callback: Callback = form::query(&request)?;
    let (resource, owners) = (find(&app, callback.resource_id()).await?, owners(&app, &session).await?);
    let attempt = resource.and_then(|resource| app.credentials.take_attempt(&resource, &owners, &callback));
    let attempt = attempt.ok_or_else(|| {
        Error::Forbidden(
            "This attempt to connect is over, or was not started by you. Open your link again.".into(),
        )
    })?;
    let opened = Opened { session, resource: attempt.resource.clone(), owner: attempt.owner.clone() };
    // On a task of its own, so that the connection is made and recorded even if the browser leaves.
    let finish = async move {
        if let Err(error) = app.credentials.finish_connecting(&attempt, &server, &callback).await {
            return Ok(opened.page(&app).await?.problem(&error).respond());
        }
        opened.record(&app, "connectAccount").await?;
        if opened.may_import() {
            // The page shows what went wrong.
            app.importer.import_first(&opened.resource, &opened.session.caller(), &opened.owner).await.ok();
        }
        Ok(redirect(&app.credentials.connect_path(&opened.resource, &opened.owner)))
    };
    tokio::task::spawn_local(finish).await.map_err(Error::from)?
}

async fn disconnect(app: AppData, request: HttpRequest, payload: web::Payload) -> Result {
    let (session, Nothing {}) = posted(&app, &request, payload).await?;
    let opened = Opened::by(&app, &request, session).await?;
    app.credentials.disconnect(&opened.resource, &opened.owner).await?;
    opened.record(&app, "disconnectAccount").await?;
    Ok(redirect(ACCOUNT))
}

/// Public, since authorization servers fetch it.
async fn client_document(app: AppData, server: web::Path<String>) -> HttpResponse {
    HttpResponse::Ok().json(app.credentials.client_document(&server))
}
