//! What a redirect may take along.

use http::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use http::{HeaderMap, Method, StatusCode};

use super::{Reach, Request};

/// Turns `request` into the one that the answer redirects to. Returns false if there is none to follow.
pub(super) fn follow(
    request: &mut Request,
    reach: &mut Reach,
    status: StatusCode,
    headers: &HeaderMap,
) -> bool {
    let becomes_get = match status.as_u16() {
        303 => request.method != Method::HEAD,
        307 | 308 => false,
        // Browsers repeat these as a GET, which would report a change as made when it was not.
        301 | 302 if request.method.is_safe() => false,
        _ => return false,
    };
    let location = headers.get(LOCATION).and_then(|location| location.to_str().ok());
    let Some(url) = location.and_then(|location| request.url.join(location).ok()) else { return false };
    if becomes_get {
        request.method = Method::GET;
        request.body = None;
        request.headers.remove(CONTENT_TYPE);
    }
    if url.origin() != request.url.origin() {
        if !request.method.is_safe() || request.body.is_some() {
            return false;
        }
        // Any header may be a credential, and no admin chose the new host.
        request.headers = request.headers.remove(ACCEPT).map(|accept| (ACCEPT, accept)).into_iter().collect();
        if url.host() != request.url.host() {
            *reach = Reach::Public;
        }
    }
    request.url = url;
    true
}
