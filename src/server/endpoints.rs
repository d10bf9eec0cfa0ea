//! The HTTP server, and what is served where.

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use actix_web::dev::Service;
use actix_web::{HttpResponse, HttpServer, web};
use futures_util::future::{Either, ready};
use tokio::sync::SetOnce;

use crate::api::Api;
use crate::app::App;
use crate::config::Settings;
use crate::oauth::serves_any_origin;

const HEALTH_PATH: &str = "/healthz";
/// Longer than clients and proxies keep an idle connection, so that they are the ones to close it.
const KEEP_ALIVE: Duration = Duration::from_secs(100);
const DRAIN_SECONDS: u64 = 30;

pub(super) fn serve(
    app: Arc<App>,
    api: Arc<Api>,
    listener: TcpListener,
    settings: &Settings,
    imported: Arc<SetOnce<()>>,
) -> std::io::Result<actix_web::dev::Server> {
    let stopping = app.stopping.clone();
    let mut server = HttpServer::new(move || {
        let (guard, imported) = (app.clone(), imported.clone());
        actix_web::App::new()
            .app_data(web::Data::from(app.clone()))
            .configure(if app.offer.settings.enabled { crate::mcp::routes } else { |_: &mut _| () })
            .configure(|config| api.routes(config))
            .configure(crate::oauth::routes)
            .configure(crate::pages::routes)
            .service(web::resource(HEALTH_PATH).to(async || HttpResponse::Ok().body("ok\n")))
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
            // A health probe names the machine by its address, and learns nothing.
            .wrap_fn(move |request, next| {
                match guard.site.check(request.head(), serves_any_origin(request.path())) {
                    Err(refusal) if request.path() != HEALTH_PATH => {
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
        .tcp_nodelay(true)
        // Otherwise a handler runs on after its client has left, and MCP's way to cancel is to leave.
        .h1_allow_half_closed(false)
        .shutdown_timeout(DRAIN_SECONDS)
        .shutdown_signal(stopping.cancelled_owned());
    Ok(server.listen(listener)?.run())
}
