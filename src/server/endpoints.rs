//! The HTTP server, and what is served where.

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use actix_web::dev::Service;
use actix_web::{HttpResponse, HttpServer, web};
use futures_util::future::{Either, ready};
use tokio::sync::SetOnce;

use super::metrics;
use super::upkeep::Upkeep;
use crate::api::Api;
use crate::app::App;
use crate::config::Settings;
use crate::oauth::serves_any_origin;

const HEALTH_PATH: &str = "/healthz";
/// Longer than clients and proxies keep an idle connection, so that they are the ones to close it.
const KEEP_ALIVE: Duration = Duration::from_secs(100);
/// For a TLS handshake, and then for the head of each request.
const HEAD_TIMEOUT: Duration = Duration::from_secs(5);
const DRAIN_SECONDS: u64 = 30;

pub(super) fn serve(
    app: Arc<App>,
    api: Arc<Api>,
    upkeep: Arc<Upkeep>,
    listener: TcpListener,
    settings: &Settings,
    imported: Arc<SetOnce<()>>,
) -> anyhow::Result<actix_web::dev::Server> {
    let stopping = app.stopping.clone();
    let tls = upkeep.tls.as_ref().map(|tls| tls.server_config()).transpose()?;
    let (upkeep, readers) = (web::Data::from(upkeep), web::Data::new(settings.metrics.clone()));
    let mut server = HttpServer::new(move || {
        let (guard, imported) = (app.clone(), imported.clone());
        actix_web::App::new()
            .app_data(web::Data::from(app.clone()))
            .configure(if app.offer.settings.enabled { crate::mcp::routes } else { |_: &mut _| () })
            .configure(|config| api.routes(config))
            .configure(crate::oauth::routes)
            .configure(crate::pages::routes)
            .service(web::resource(HEALTH_PATH).to(async || HttpResponse::Ok().body("ok\n")))
            .service(
                web::resource(metrics::PATH)
                    .app_data(upkeep.clone())
                    .app_data(readers.clone())
                    .get(metrics::serve),
            )
            .default_service(web::to(crate::pages::deep_link))
            // Requests wait for the first imports, except those for the keys that resources check Toolgate by.
            .wrap_fn(move |request, next| {
                let waits = !imported.initialized() && !request.path().starts_with("/.well-known/");
                let (awaited, response) = (waits.then(|| imported.clone()), next.call(request));
                async move {
                    if let Some(imported) = awaited {
                        imported.wait().await;
                    }
                    response.await
                }
            })
            // Probes name the machine by its address. One learns nothing, and the other needs a token.
            .wrap_fn(move |request, next| {
                match guard.site.check(request.head(), serves_any_origin(request.path())) {
                    Err(refusal) if ![HEALTH_PATH, metrics::PATH].contains(&request.path()) => {
                        Either::Left(ready(Ok(request.error_response(refusal))))
                    }
                    _ => Either::Right(next.call(request)),
                }
            })
    });
    if let Some(workers) = settings.workers {
        server = server.workers(workers.get().into());
    }
    let server = server
        .keep_alive(KEEP_ALIVE)
        .client_request_timeout(HEAD_TIMEOUT)
        .tls_handshake_timeout(HEAD_TIMEOUT)
        .tcp_nodelay(true)
        // Otherwise a handler runs on after its client has left, and MCP's way to cancel is to leave.
        .h1_allow_half_closed(false)
        .shutdown_timeout(DRAIN_SECONDS)
        .shutdown_signal(stopping.cancelled_owned());
    let server = match tls {
        Some(tls) => server.listen_rustls_0_23(listener, tls),
        None => server.listen(listener),
    };
    Ok(server?.run())
}
