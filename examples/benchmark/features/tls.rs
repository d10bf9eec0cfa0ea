//! The upstream behind HTTPS: nginx on the load's core, with one port for each version of HTTP.

use std::net::SocketAddr;

use tempfile::TempDir;

use crate::servers::{Server, free_address};
use crate::{Bench, process};

pub struct Front {
    pub http1: SocketAddr,
    pub http2: SocketAddr,
    /// The table of a config that trusts it.
    pub trust: String,
    _running: (Server, TempDir),
}

impl Front {
    pub async fn start(bench: &Bench) -> anyhow::Result<Self> {
        let (folder, http1, http2) = (TempDir::new()?, free_address()?, free_address()?);
        let [certificate, key] = ["certificate.pem", "key.pem"].map(|name| folder.path().join(name));
        let made = rcgen::generate_simple_self_signed([http1.ip().to_string()])?;
        std::fs::write(&certificate, made.cert.pem())?;
        std::fs::write(&key, made.signing_key.serialize_pem())?;
        // A client that falls back to HTTP/1.1 is refused, so that it cannot be measured under the wrong name.
        let directives = format!(
            "listen {http1} ssl; listen {http2} ssl http2; ssl_protocols TLSv1.3;
             ssl_certificate {certificate:?}; ssl_certificate_key {key:?};
             set $way $server_port$server_protocol; if ($way = {}HTTP/1.1) {{ return 505; }}",
            http2.port()
        );
        let nginx = Server::nginx_with(bench.upstream, &directives).await?;
        process::pin(nginx.process.pid(), process::LOAD_CORE)?;
        Ok(Self {
            http1,
            http2,
            trust: format!("[outbound]\nca_file = {certificate:?}\n"),
            _running: (nginx, folder),
        })
    }
}
