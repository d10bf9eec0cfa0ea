//! The load: keep-alive connections that each send a request, check its reply, and send the next.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use futures_util::future::try_join_all;
use memchr::memmem;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

const REPLY_TIMEOUT: Duration = Duration::from_secs(30);
pub const LEGACY_VERSION: &str = "2025-11-25";
pub const JSON_HEADERS: &str =
    "content-type: application/json\r\naccept: application/json, text/event-stream\r\n";

pub fn bearer(token: &str) -> String {
    format!("authorization: Bearer {token}\r\n")
}

/// A request as it goes on the wire, and what its reply must hold.
pub struct Exchange {
    request: Vec<u8>,
    expected: String,
    min_bytes: usize,
}

impl Exchange {
    pub fn http(line: &str, headers: &str, body: &str) -> Self {
        let length = body.len();
        let request =
            format!("{line} HTTP/1.1\r\nhost: localhost\r\n{headers}content-length: {length}\r\n\r\n{body}");
        Self { request: request.into(), expected: String::new(), min_bytes: 0 }
    }

    pub fn mcp(token: &str, method: &str, params: Value) -> Self {
        Self::mcp_at("/mcp", &bearer(token), method, params)
    }

    /// `credentials` are whole header lines.
    pub fn mcp_at(path: &str, credentials: &str, method: &str, mut params: Value) -> Self {
        let name = params["name"].as_str().map(|name| format!("mcp-name: {name}\r\n")).unwrap_or_default();
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": { "name": "benchmark", "version": "1" },
        });
        let headers = format!(
            "{credentials}{JSON_HEADERS}mcp-protocol-version: 2026-07-28\r\nmcp-method: {method}\r\n{name}"
        );
        Self::http(
            &format!("POST {path}"),
            &headers,
            &json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string(),
        )
    }

    pub fn call(token: &str, tool: &str, arguments: Value) -> Self {
        Self::mcp(token, "tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    pub fn expecting(self, expected: String, min_bytes: usize) -> Self {
        Self { expected, min_bytes, ..self }
    }

    pub fn is_answered_by(&self, status: u16, body: &[u8]) -> bool {
        status == 200
            && body.len() >= self.min_bytes
            && memmem::find(body, self.expected.as_bytes()).is_some()
    }

    /// Sends it on a new connection, and returns the status and the body, unchecked.
    pub async fn send_once(&self, address: SocketAddr) -> anyhow::Result<(u16, String)> {
        let mut connection = Connection::open(address).await?;
        let (status, body) = tokio::time::timeout(REPLY_TIMEOUT, connection.send(&self.request)).await??;
        Ok((status, String::from_utf8_lossy(body).into()))
    }
}

pub struct Connection {
    stream: TcpStream,
    buffer: Vec<u8>,
}

impl Connection {
    pub async fn open(address: SocketAddr) -> anyhow::Result<Self> {
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        Ok(Self { stream, buffer: Vec::with_capacity(256 * 1024) })
    }

    /// Fails on a wrong reply.
    pub async fn exchange(&mut self, exchange: &Exchange) -> anyhow::Result<()> {
        let (status, body) = self.send(&exchange.request).await?;
        ensure!(
            exchange.is_answered_by(status, body),
            "a wrong reply, with status {status}: {}",
            String::from_utf8_lossy(&body[..body.len().min(500)])
        );
        Ok(())
    }

    /// Sends a request whose reply is a stream, and reads that up to the expected text.
    pub async fn listen(&mut self, exchange: &Exchange) -> anyhow::Result<()> {
        self.stream.write_all(&exchange.request).await?;
        self.hear(&exchange.expected).await
    }

    pub async fn hear(&mut self, text: &str) -> anyhow::Result<()> {
        self.buffer.clear();
        while memmem::find(&self.buffer, text.as_bytes()).is_none() {
            let read = tokio::time::timeout(REPLY_TIMEOUT, self.stream.read_buf(&mut self.buffer)).await;
            let is_open = matches!(read, Ok(Ok(1..)));
            ensure!(is_open, "a stream never said {text}: {}", String::from_utf8_lossy(&self.buffer));
        }
        Ok(())
    }

    /// A chunked body is returned with its framing.
    async fn send(&mut self, request: &[u8]) -> anyhow::Result<(u16, &[u8])> {
        self.stream.write_all(request).await?;
        self.buffer.clear();
        loop {
            ensure!(self.stream.read_buf(&mut self.buffer).await? > 0, "the server closed the connection");
            let mut headers = [httparse::EMPTY_HEADER; 32];
            let mut response = httparse::Response::new(&mut headers);
            let httparse::Status::Complete(head) = response.parse(&self.buffer)? else { continue };
            let length =
                response.headers.iter().find(|header| header.name.eq_ignore_ascii_case("content-length"));
            let is_whole = match length {
                Some(length) => self.buffer.len() >= head + str::from_utf8(length.value)?.parse::<usize>()?,
                None => response.code == Some(204) || self.buffer.ends_with(b"\r\n0\r\n\r\n"),
            };
            if let Some(status) = response.code.filter(|_| is_whole) {
                return Ok((status, &self.buffer[head..]));
            }
        }
    }
}

/// Returns how long each exchange took. One wrong reply fails the run.
pub async fn run(
    address: SocketAddr,
    exchanges: &[Exchange],
    connections: usize,
    length: Duration,
) -> anyhow::Result<Vec<Duration>> {
    let deadline = Instant::now() + length;
    let one_connection = async |seed: usize| {
        let mut connection = Connection::open(address).await?;
        let (mut random, mut times) = (fastrand::Rng::with_seed(seed as u64), Vec::new());
        loop {
            let (exchange, started) = (&exchanges[random.usize(..exchanges.len())], Instant::now());
            if started >= deadline {
                return anyhow::Ok(times);
            }
            connection.exchange(exchange).await?;
            times.push(started.elapsed());
        }
    };
    let all =
        tokio::time::timeout(length + REPLY_TIMEOUT, try_join_all((0..connections).map(one_connection)));
    Ok(all.await.context("a reply never came")??.concat())
}
