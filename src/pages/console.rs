//! The console's files, served to anyone: all that it shows comes from the REST API.
//!
//! Their names have no hashes, so a browser asks again each time, and an ETag spares it the download.

use std::collections::HashMap;
use std::io::Read;
use std::sync::LazyLock;

use actix_web::http::Method;
use actix_web::http::header::{self, AcceptEncoding, Encoding, EntityTag, IfNoneMatch};
use actix_web::{HttpMessage, HttpRequest, HttpResponse, web};
use bytes::Bytes;
use flate2::Compression;
use flate2::read::GzEncoder;
use tokio::sync::OnceCell;

use crate::assets::Console;
use crate::error::{Error, Result};

const SHELL: &str = "index.html";
/// The console's own tests run under it too.
const POLICY: &str = include_str!("../../assets/dist/policy.txt").trim_ascii();

struct File {
    plain: Bytes,
    /// Made when it is first asked for.
    gzipped: OnceCell<Bytes>,
    /// Weak, as it stands for both.
    tag: EntityTag,
}

static FILES: LazyLock<HashMap<String, File>> = LazyLock::new(|| {
    let read = |name: &str| {
        let file = Console::get(name)?;
        let tag = EntityTag::new_weak(hex::encode(&file.metadata.sha256_hash()[..16]));
        Some((name.to_owned(), File { plain: Bytes::from_owner(file.data), gzipped: OnceCell::new(), tag }))
    };
    Console::iter().filter_map(|name| read(&name)).collect()
});

pub(super) fn routes(config: &mut web::ServiceConfig) {
    let shell = async |request: HttpRequest| serve(&request, SHELL).await;
    let file = async |request: HttpRequest| serve(&request, &request.path()[1..]).await;
    config
        .service(web::resource("/").get(shell).head(shell))
        .service(web::resource("/console/{file}").get(file).head(file));
}

/// Answers what no route took. A browser gets the console, which knows its own paths; a program gets a 404.
pub async fn deep_link(request: HttpRequest) -> Result<HttpResponse> {
    let wants_page = |accept: header::Accept| accept.preference() == mime::TEXT_HTML;
    if request.method() == Method::GET && request.get_header().is_some_and(wants_page) {
        return serve(&request, SHELL).await;
    }
    Err(Error::not_found("page"))
}

async fn serve(request: &HttpRequest, name: &str) -> Result<HttpResponse> {
    let file = FILES.get(name).ok_or_else(|| Error::not_found("file"))?;
    let is_known = matches!(
        request.get_header(),
        Some(IfNoneMatch::Items(tags)) if tags.iter().any(|tag| tag.weak_eq(&file.tag))
    );
    let mut response = if is_known { HttpResponse::NotModified() } else { HttpResponse::Ok() };
    response
        .insert_header(header::ETag(file.tag.clone()))
        .insert_header((header::CACHE_CONTROL, "no-cache"))
        .insert_header((header::VARY, "Accept, Accept-Encoding"))
        .insert_header((header::CONTENT_SECURITY_POLICY, POLICY))
        .insert_header((header::X_FRAME_OPTIONS, "DENY"))
        .insert_header((header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .insert_header((header::REFERRER_POLICY, "same-origin"));
    if is_known {
        return Ok(response.finish());
    }
    response.content_type(media_type(name));
    let offered = [Encoding::gzip(), Encoding::identity()];
    let chosen = request.get_header().and_then(|accepted: AcceptEncoding| accepted.negotiate(offered.iter()));
    if chosen != Some(Encoding::gzip()) {
        return Ok(response.body(file.plain.clone()));
    }
    let gzipped = file.gzipped.get_or_try_init(|| gzip(file.plain.clone())).await?;
    Ok(response.insert_header((header::CONTENT_ENCODING, "gzip")).body(gzipped.clone()))
}

async fn gzip(plain: Bytes) -> Result<Bytes> {
    tokio::task::spawn_blocking(move || {
        let mut gzipped = Vec::new();
        GzEncoder::new(&plain[..], Compression::best()).read_to_end(&mut gzipped)?;
        Ok(gzipped.into())
    })
    .await?
}

fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("woff2") => "font/woff2",
        _ => "text/plain; charset=utf-8",
    }
}
