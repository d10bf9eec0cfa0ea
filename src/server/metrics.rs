//! `/metrics`, for Prometheus. It tells of every tenant, so it is for instance admins and the config's token.

use actix_web::http::header::AUTHORIZATION;
use actix_web::{HttpRequest, HttpResponse, web};
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::Registry;

use super::upkeep::Upkeep;
use crate::app::App;
use crate::config::MetricsSettings;
use crate::error::{Error, Result};
use crate::identity::Audience;
use crate::store::sha256;
use crate::web::{AppData, authenticate};

pub(super) const PATH: &str = "/metrics";

pub(super) async fn serve(
    app: AppData,
    upkeep: web::Data<Upkeep>,
    settings: web::Data<MetricsSettings>,
    request: HttpRequest,
) -> actix_web::Result<HttpResponse> {
    if !settings.public
        && !has_token(&request, &settings)
        && !authenticate(&app, &request, Audience::Api).await?.principal.is_instance_admin()
    {
        let advice = "Metrics are for an instance admin, or for the token that `metrics.token` sets.";
        return Err(Error::Forbidden(advice.into()).into());
    }
    Ok(HttpResponse::Ok()
        .content_type("application/openmetrics-text; version=1.0.0; charset=utf-8")
        .body(report(&app, &upkeep).await?))
}

/// Compares digests, so that the time it takes tells nothing of the token.
fn has_token(request: &HttpRequest, settings: &MetricsSettings) -> bool {
    let expected = settings.token.as_ref().map(|token| sha256(format!("Bearer {}", token.expose())));
    request.headers().get(AUTHORIZATION).is_some_and(|given| Some(sha256(given)) == expected)
}

async fn report(app: &App, upkeep: &Upkeep) -> Result<String> {
    let (held, refused) = app.load.measure();
    let backlog = match &upkeep.stream {
        Some(stream) => Some(stream.backlog().await?),
        None => None,
    };
    let expiry = upkeep.tls.as_ref().map(|tls| tls.expires_at().map_or(0, |time| time.0.timestamp()));
    let gauges = [
        ("requests_in_progress", "Requests to /mcp that are being served", Some(held.requests as i64)),
        ("request_bytes", "What large bodies and unread replies hold", Some(held.bytes as i64)),
        ("tools", "Tools in the catalog", Some(app.catalog.current().await?.tools.len() as i64)),
        ("activity_log_failing", "1 if the last write failed", Some(app.activities.is_failing().into())),
        (
            "activity_log_bytes",
            "What Activities take up",
            Some(app.activities.extent().await?.activity_bytes),
        ),
        ("activity_stream_backlog", "Activities that have yet to be streamed", backlog),
        ("certificate_expiry_timestamp_seconds", "When the certificate ends, or 0 without one", expiry),
        (
            "disk_free_bytes",
            "Room left for the data folder",
            app.store.dir().free_bytes().map(|free| free as i64),
        ),
    ];

    let mut registry = Registry::default();
    let own = registry.sub_registry_with_prefix("toolgate");
    own.register("build", "The version", Info::new([("version", env!("CARGO_PKG_VERSION"))]));
    own.register("requests_shed", "Requests and replies refused for load", ConstCounter::new(refused));
    app.activities.metrics().register(own);
    register_known(own, gauges);
    register_known(registry.sub_registry_with_prefix("process"), process());
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry).map_err(anyhow::Error::from)?;
    Ok(text)
}

type Reading = (&'static str, &'static str, Option<i64>);

fn register_known(registry: &mut Registry, readings: impl IntoIterator<Item = Reading>) {
    for (name, about, value) in readings {
        if let Some(value) = value {
            registry.register(name, about, ConstGauge::new(value));
        }
    }
}

/// Known on Linux only.
fn process() -> [Reading; 2] {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"));
    let resident = resident.and_then(|kilobytes| kilobytes.trim().parse::<i64>().ok());
    let descriptors = std::fs::read_dir("/proc/self/fd").ok().map(|open| open.count() as i64);
    [
        ("resident_memory_bytes", "Memory in use", resident.map(|kilobytes| kilobytes << 10)),
        ("open_fds", "Open files and connections", descriptors),
    ]
}
