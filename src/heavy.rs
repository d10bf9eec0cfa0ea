//! Keeps work on a large payload off a worker's event loop, where all its other callers would wait for it.

use std::num::NonZero;
use std::sync::LazyLock;

use tokio::sync::Semaphore;

use crate::error::Result;

/// Work on less takes a millisecond or two at most, so another thread would cost more than it spares.
const LARGE_BYTES: usize = 128 * 1024;

/// More threads than cores would finish no sooner, and would crowd out the workers.
static CORES: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(std::thread::available_parallelism().map_or(1, NonZero::get)));

/// Runs `work`, whose time grows with `bytes`.
pub async fn run<T: Send + 'static>(bytes: usize, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    if bytes < LARGE_BYTES { Ok(work()) } else { Box::pin(on_another_thread(work)).await }
}

async fn on_another_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let core = CORES.acquire().await.expect("the semaphore is never closed");
    // The core goes with the work, which runs on even if its caller leaves.
    let work = move || {
        let _core = core;
        work()
    };
    Ok(tokio::task::spawn_blocking(work).await?)
}
