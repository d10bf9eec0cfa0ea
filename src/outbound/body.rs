//! Reads a reply within a size, and only a few large ones from a server at once, so that memory stays bounded.

use std::sync::{Arc, LazyLock};

use quick_cache::sync::Cache;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use url::Origin;

use super::{Response, SendError};

const LARGE_BYTES: usize = 256 * 1024;
/// For each server, so that a slow one holds up no other. The rest wait, unread.
const MAX_LARGE_AT_ONCE: usize = 8;
const MAX_REMEMBERED_SERVERS: usize = 1024;

static LANES: LazyLock<Cache<Origin, Arc<Semaphore>>> = LazyLock::new(|| Cache::new(MAX_REMEMBERED_SERVERS));

/// Reads a whole body. `limit` counts bytes after decompression.
pub async fn read_body(mut response: Response, limit: usize) -> Result<Vec<u8>, SendError> {
    let announced = response.content_length().unwrap_or(0);
    if announced > limit as u64 {
        return Err(SendError::TooLarge(limit));
    }
    let announced = announced as usize;
    let (mut body, mut lane) = (Vec::with_capacity(announced.min(LARGE_BYTES)), None);
    while let Some(chunk) = response.chunk().await? {
        let length = body.len() + chunk.len();
        if length > limit {
            return Err(SendError::TooLarge(limit));
        }
        if length > LARGE_BYTES && lane.is_none() {
            lane = Some(take_lane(response.url().origin()).await);
            body.reserve_exact(announced.saturating_sub(body.len()));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

async fn take_lane(server: Origin) -> OwnedSemaphorePermit {
    let new = || Ok::<_, std::convert::Infallible>(Arc::new(Semaphore::new(MAX_LARGE_AT_ONCE)));
    let Ok(lanes) = LANES.get_or_insert_with(&server, new);
    lanes.acquire_owned().await.expect("the semaphore is never closed")
}
