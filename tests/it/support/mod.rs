//! What tests are made of: a running Toolgate, clients for it, and upstreams that record.

mod api;
mod browser;
pub mod expenses;
mod mcp;
pub mod mcp_server;
mod mcp_stream;
mod model_server;
pub mod peers;
mod provider;
mod raw;
pub mod sample;
mod toolgate;
mod upstream;

use std::net::TcpListener;
use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use self::api::{Answer, Api};
pub use self::browser::{Browser, PASSWORD};
pub use self::mcp::{LEGACY, MODERN, Mcp, ToolResult};
pub use self::mcp_stream::Stream;
pub use self::model_server::{Asked, MODEL_KEY, ModelServer, Say, Wire};
pub use self::provider::OidcProvider;
pub use self::raw::RawServer;
pub use self::toolgate::{Setup, Toolgate};
pub use self::upstream::{Received, Reply, Upstream};

/// How long a test waits for something that must happen. Nothing is timed by it.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// A file of the corpus of real descriptions. A test that uses it is ignored by default, and has
/// `corpus` in its name or module, by which `tests/run.sh` skips it where there is none.
pub fn corpus(file: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("TOOLGATE_CORPUS").expect("TOOLGATE_CORPUS names the corpus")).join(file)
}

/// Polls until `check` has something.
pub async fn eventually<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = check().await {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

/// For a server that must be told its port before it starts.
pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// For loopback only. It follows no redirect, and skips loading the system's certificates.
pub fn http_client() -> reqwest::Client {
    let builder = reqwest::Client::builder().no_proxy().tls_certs_only([]);
    builder.redirect(reqwest::redirect::Policy::none()).timeout(PATIENCE).build().unwrap()
}
